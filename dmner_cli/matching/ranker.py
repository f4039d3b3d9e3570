"""Choose among candidates: boosted trees score each, and "none of them" scores zero."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dmner_cli.matching import document_evidence, name_evidence, species
from dmner_cli.matching.candidates import Candidate
from dmner_cli.matching.mentions import Link
from dmner_cli.storage import BUNDLED_MODELS
from dmner_cli.trees import Trees

RANKER = BUNDLED_MODELS / "ranker.npz"
FEATURES = (*name_evidence.FEATURES, *document_evidence.FEATURES, *species.FEATURES, "states_cause")
_SENSE_LEAD, _USES_LEAD = map(FEATURES.index, ("sense_lead", "uses_lead"))
_USES_SHARE = 0.4
_CAUTION = 0.88
"""The trees are too sure on documents that they have not seen. This power of the odds suits BioRED dev."""


class Choice(NamedTuple):
    """One question for the ranker."""

    candidates: Sequence[Candidate]
    rows: NDArray[np.float32]


def prior(rows: NDArray[np.float32]) -> NDArray[np.floating]:
    """The log odds that the trees start from: each sense and concept as likely as texts make it."""
    return np.minimum(rows[:, _SENSE_LEAD], 0) + _USES_SHARE * np.minimum(rows[:, _USES_LEAD], 0)


class Ranker:
    def __init__(self, path: Path = RANKER) -> None:
        self._path = path

    @cached_property
    def _trees(self) -> Trees:
        return Trees.load(self._path, "ranker")

    def rank(self, choices: Sequence[Choice]) -> list[list[Link]]:
        """Each choice's candidates, the likeliest first."""
        rows = [choice.rows for choice in choices if choice.candidates]
        table = np.concatenate([np.empty((0, len(FEATURES)), np.float32), *rows])
        odds = iter(np.exp(prior(table) + self._trees.predict(table)).tolist())
        rankings = []
        for choice in choices:
            own = [(candidate.hit, next(odds)) for candidate in choice.candidates]
            total = 1 + sum(each for _, each in own)
            links = (Link(hit, 1 / (1 + ((total - each) / each) ** _CAUTION)) for hit, each in own)
            rankings.append(sorted(links, key=lambda link: -link.probability))
        return rankings
