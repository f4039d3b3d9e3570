"""Predicted mentions and relations against gold ones."""

from dmner_cli.scoring.alignment import Criteria, Match, align
from dmner_cli.scoring.counts import Counts, Scores, count, tally
from dmner_cli.scoring.mistakes import Mistake, mistakes
from dmner_cli.scoring.pairing import paired
from dmner_cli.scoring.relations import RelationScores, tally_relations

__all__ = [
    "Counts",
    "Criteria",
    "Match",
    "Mistake",
    "RelationScores",
    "Scores",
    "align",
    "count",
    "mistakes",
    "paired",
    "tally",
    "tally_relations",
]
