"""Fitting the relation model.

The corpora answer different questions: BC5CDR says only whether a chemical induces a disease. So a pair's
target is the set of labels that it may have, and the loss is that of their summed probability.
"""

from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array  # type: ignore[import-untyped]

from dmner_cli.relations.features import Candidates, Floats, chances
from dmner_cli.relations.hashing import BITS, Rows
from dmner_cli.relations.model import STEP, Networks, RelationModel, WordWeights, word_chances
from dmner_cli.relations.scheme import LABELS

_FOLDS = 4
_WORD_BATCH, _WORD_EPOCHS = 256, 3
_NETWORKS, _HIDDEN, _NETWORK_BATCH, _NETWORK_EPOCHS = 6, 48, 256, 8
_FEWEST_STEPS = 150
_DROPOUT, _DECAY = 0.2, 0.5


class Weights(NamedTuple):
    """How much an example counts for each part of the model."""

    statements: float = 1
    concepts: float = 1
    networks: float = 1


class Example(NamedTuple):
    document: str
    """The copies of one document share a fold."""
    candidates: Candidates
    labels: NDArray[np.bool_]
    """For each pair, the labels that it may have. All of them, if the corpus does not say."""
    weights: Weights


class Targets(NamedTuple):
    kinds: NDArray[np.intp]
    labels: NDArray[np.bool_]
    weights: Floats

    def take(self, chosen: NDArray[np.intp]) -> "Targets":
        return Targets(self.kinds[chosen], self.labels[chosen], self.weights[chosen])

    def informative(self) -> NDArray[np.intp]:
        return np.flatnonzero((self.weights > 0) & ~self.labels.all(1))

    def gradient(self, logits: Floats) -> Floats:
        predicted = chances(logits, self.kinds)
        allowed = predicted * self.labels
        return np.asarray((predicted - allowed / allowed.sum(-1, keepdims=True)) * self.weights[:, None])


def _joined(parts: Sequence[Targets]) -> Targets:
    return Targets(*map(np.concatenate, zip(*parts, strict=True)))


def _pair_targets(example: Example, weight: float) -> Targets:
    return Targets(example.candidates.kinds, example.labels, np.full(len(example.labels), weight, np.float32))


def _statement_targets(example: Example) -> Targets:
    """Each statement has its pair's labels, and those of a pair that is often named weigh less."""
    owners = example.candidates.owners
    targets = _pair_targets(example, example.weights.statements).take(owners)
    return targets._replace(weights=(targets.weights / np.bincount(owners)[owners] ** 0.5).astype(np.float32))


def _fit_words(
    rows: Sequence[Rows], parts: Sequence[Targets], folds: Sequence[int], rate: float
) -> tuple[WordWeights, list[Floats]]:
    """A linear model of all the examples, and each example's chances by a model that has not seen it."""
    random = np.random.default_rng(0)
    table, targets = np.concatenate(rows), _joined(parts)
    fold_of = np.repeat(folds, list(map(len, rows)))
    useful = random.permutation(targets.informative())
    batches = []
    for fold in range(_FOLDS):
        own = useful[fold_of[useful] == fold]
        for chosen in np.array_split(own, len(own) // _WORD_BATCH + 1):
            used, columns = np.unique(table[chosen], return_inverse=True)
            edges = np.arange(len(chosen) + 1) * table.shape[1]
            present = (table[chosen] > 0).ravel().astype(np.float32)
            matrix = csr_array((present, columns.ravel(), edges), (len(chosen), len(used)))
            batches.append((fold, used, matrix, targets.take(chosen)))

    def fit(left_out: int | None) -> WordWeights:
        """By Adagrad, whose first sum keeps a rare word's weights small."""
        weights, squares = np.zeros((1 << BITS, len(LABELS)), np.float32), np.ones(1 << BITS, np.float32)
        for number in np.concatenate([random.permutation(len(batches)) for _ in range(_WORD_EPOCHS)]):
            fold, used, matrix, wanted = batches[number]
            if fold != left_out:
                current = weights.take(used, 0)
                gradient = matrix.T @ wanted.gradient(matrix @ current)
                squares[used] = summed = squares[used] + np.einsum("ij,ij->i", gradient, gradient)
                weights[used] = current - gradient * (rate / np.sqrt(summed))[:, None]
        return np.asarray(np.rint(weights / STEP).clip(-127, 127), np.int8)

    unseen = np.empty(targets.labels.shape, np.float32)
    for fold in range(_FOLDS):
        unseen[fold_of == fold] = word_chances(
            fit(fold), table[fold_of == fold], targets.kinds[fold_of == fold]
        )
    return fit(None), np.split(unseen, np.cumsum(list(map(len, rows)))[:-1])


def _fit_networks(rows: Floats, targets: Targets) -> Networks:
    """By AdamW, with a rate that falls to nothing."""
    random = np.random.default_rng(0)
    useful = targets.informative()
    centre, spread = rows[useful].mean(0), rows[useful].std(0) + 0.1
    rows = (rows - centre) / spread
    shapes = (rows.shape[1], _HIDDEN), (1, _HIDDEN), (_HIDDEN, len(LABELS)), (1, len(LABELS))
    networks = Networks(*(random.normal(0, 0.07, (_NETWORKS, *shape)).astype(np.float32) for shape in shapes))
    means, squares = ([np.zeros_like(layer) for layer in networks] for _ in range(2))
    epochs = max(_NETWORK_EPOCHS, _FEWEST_STEPS * _NETWORK_BATCH // len(useful))
    order = np.concatenate([random.permutation(useful) for _ in range(epochs)])
    batches = np.array_split(order, len(order) // _NETWORK_BATCH + 1)
    for step, chosen in enumerate(batches, 1):
        batch = rows[chosen]
        batch = batch * (random.random(batch.shape, np.float32) > _DROPOUT) / np.float32(1 - _DROPOUT)
        activations = networks.activations(batch)
        outer = targets.take(chosen).gradient(networks.logits(activations))
        inner = outer @ networks.output.swapaxes(1, 2) * (activations > 0)
        gradients = (
            batch.T @ inner,
            inner.sum(1)[:, None],
            activations.swapaxes(1, 2) @ outer,
            outer.sum(1)[:, None],
        )
        rate = 0.005 * (1 - step / len(batches))
        for layer, gradient, mean, square in zip(networks, gradients, means, squares, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            layer -= rate * (mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-6) + _DECAY * layer)
    hidden = networks.hidden / spread[:, None]
    return networks._replace(hidden=hidden, hidden_bias=networks.hidden_bias - (centre @ hidden)[:, None])


def fit_relation_model(examples: Sequence[Example]) -> RelationModel:
    """The networks learn from the linear models' chances as they are on unseen documents."""
    folds = [crc32(example.document.encode()) % _FOLDS for example in examples]
    statements, stated = _fit_words(
        [example.candidates.statement_rows for example in examples],
        list(map(_statement_targets, examples)),
        folds,
        0.1,
    )
    concepts, expected = _fit_words(
        [example.candidates.pair_rows for example in examples],
        [_pair_targets(example, example.weights.concepts) for example in examples],
        folds,
        0.06,
    )
    kept = [number for number, example in enumerate(examples) if example.weights.networks]
    rows = np.concatenate([examples[n].candidates.describe(stated[n], expected[n]) for n in kept])
    targets = _joined([_pair_targets(examples[n], examples[n].weights.networks) for n in kept])
    return RelationModel(statements, concepts, _fit_networks(rows, targets))
