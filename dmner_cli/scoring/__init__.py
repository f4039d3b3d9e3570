"""Predicted mentions against gold ones."""

from dmner_cli.scoring.alignment import Criteria, Match, align
from dmner_cli.scoring.counts import Counts, Scores, count, tally
from dmner_cli.scoring.mistakes import Mistake, mistakes
from dmner_cli.scoring.pairing import paired

__all__ = [
    "Counts",
    "Criteria",
    "Match",
    "Mistake",
    "Scores",
    "align",
    "count",
    "mistakes",
    "paired",
    "tally",
]
