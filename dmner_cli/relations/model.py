"""The weights: two linear models of words, and small networks that weigh them with the excerpt's layout."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dmner_cli.arrays import load_arrays, save_arrays
from dmner_cli.relations.features import Candidates, Floats, chances
from dmner_cli.relations.hashing import Rows

FORMAT_VERSION = 1
STEP = 1 / 64
"""What one unit of a word's stored weight is worth."""

WordWeights = NDArray[np.int8]


class Networks(NamedTuple):
    """Several networks of one hidden layer. The first axis of each array counts them."""

    hidden: Floats
    hidden_bias: Floats
    output: Floats
    output_bias: Floats

    def activations(self, rows: Floats) -> Floats:
        return np.maximum(rows @ self.hidden + self.hidden_bias, 0)

    def logits(self, activations: Floats) -> Floats:
        return np.asarray(activations @ self.output + self.output_bias)

    def predict(self, rows: Floats, pair_kinds: NDArray[np.intp]) -> Floats:
        return np.asarray(chances(self.logits(self.activations(rows)), pair_kinds).mean(0))


def word_chances(weights: WordWeights, rows: Rows, pair_kinds: NDArray[np.intp]) -> Floats:
    return chances(weights.take(rows.T, 0).sum(0, dtype=np.int16) * np.float32(STEP), pair_kinds)


@dataclass(frozen=True)
class RelationModel:
    statements: WordWeights
    concepts: WordWeights
    networks: Networks

    @classmethod
    def load(cls, path: Path) -> "RelationModel":
        names = ["statements", "concepts", *Networks._fields]
        statements, concepts, *layers = load_arrays(path, "relation model", FORMAT_VERSION, names)
        return cls(statements, concepts, Networks(*layers))

    def save(self, path: Path) -> None:
        arrays = {"statements": self.statements, "concepts": self.concepts, **self.networks._asdict()}
        save_arrays(path, FORMAT_VERSION, arrays)

    def predict(self, candidates: Candidates) -> tuple[Floats, Floats]:
        """The chance of each label for each pair, and for each statement by its words alone."""
        kinds = candidates.kinds
        stated = word_chances(self.statements, candidates.statement_rows, kinds[candidates.owners])
        expected = word_chances(self.concepts, candidates.pair_rows, kinds)
        return self.networks.predict(candidates.describe(stated, expected), kinds), stated
