"""Grow and prune a dictionary until it types a detector's dev spans as the gold does."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dmner_cli.ensemble.greedy import GreedyDictionary, Numbers, Vectors, on_grid
from dmner_cli.ensemble.labelled_spans import DevSpans
from dmner_cli.errors import DmnerError
from dmner_cli.records import OTHER, Entry

log = logging.getLogger(__name__)

_NEIGHBOURS = 20
_BLOCK = 4096


@dataclass(frozen=True)
class Settings:
    """The defaults are the paper's."""

    threshold: int = 2
    iterations: int = 20
    batch_size: int = 4096
    seed: int = 1
    near_errors: bool = False
    """Fill up to half of each batch with the knowledge base's nearest names to the spans still mistyped."""
    fragments: bool = False
    """Also offer, as `Other`, the first words and last words of the dictionary's longer names."""


class Iteration(NamedTuple):
    iteration: int
    accuracy: float
    added: int
    removed: int
    entries: int


def _fragments(entries: Iterable[Entry]) -> list[Entry]:
    names: dict[str, None] = {}
    for entry in entries:
        words = entry.name.split()
        for cut in range(1, len(words)):
            names |= dict.fromkeys([" ".join(words[:cut]), " ".join(words[cut:])])
    return [Entry(name, OTHER) for name in names]


class Refinement:
    """One dictionary's refinement. An entry of a type that is not wanted becomes `Other`."""

    def __init__(
        self,
        dev: DevSpans,
        dictionary: Iterable[Entry],
        encode: Callable[[list[str]], Vectors],
    ) -> None:
        self._numbers = {name: number for number, name in enumerate(dict.fromkeys([OTHER, *dev.types]))}
        self._types, self._encode = dev.types, encode
        rows = {name: row for row, name in enumerate(dict.fromkeys(name for name, _ in dev.counts))}
        self._wanted = np.zeros((len(rows), len(self._numbers)), dtype=np.intp)
        for (name, kind), count in dev.counts.items():
            self._wanted[rows[name], self._numbers[kind]] = count
        self._queries = encode(list(rows))
        self._entries = list(dictionary)
        self._greedy = GreedyDictionary(self._queries, self._wanted, *self._encoded(self._entries))

    @property
    def entries(self) -> list[Entry]:
        """The survivors, in the order that breaks ties."""
        return [
            entry if entry.type in self._numbers else Entry(entry.name, OTHER)
            for entry, alive in zip(self._entries, self._greedy.alive, strict=True)
            if alive
        ]

    def run(self, knowledge_base: Sequence[Entry], settings: Settings) -> Iterator[Iteration]:
        """Report the dictionary as it was given, as iteration 0, and then after each batch."""
        held = {entry.type for entries in (self._entries, knowledge_base) for entry in entries}
        if held.isdisjoint(self._types):
            raise DmnerError(
                f"the gold's types are {', '.join(self._types)}, but the dictionary and knowledge base hold "
                f"{', '.join(sorted(held)[:10])}; rename one side with --map-type OLD=NEW"
            )
        random = np.random.default_rng(settings.seed)
        fragments = (
            _fragments(e for e in self._entries if e.type in self._types) if settings.fragments else []
        )
        pool = [*knowledge_base, *fragments]
        yield self._report(0, 0, 0)
        neighbours = self._neighbours(pool, random) if settings.near_errors and settings.iterations else None
        for iteration in range(1, settings.iterations + 1):
            rows = random.choice(len(pool), min(settings.batch_size, len(pool)), replace=False)
            if neighbours is not None:
                mistyped = self._greedy.right < self._wanted.max(axis=1)
                near = random.permutation(np.setdiff1d(neighbours[mistyped], [-1]))[: -(-len(rows) // 2)]
                rows = np.concatenate([near, rows[~np.isin(rows, near)]])[: len(rows)]
            batch = [pool[row] for row in rows]
            added = [batch[row] for row in self._greedy.offer(*self._encoded(batch))]
            self._entries += added
            yield self._report(iteration, len(added), self._greedy.prune(settings.threshold))
        if not self._greedy.alive.any():
            raise DmnerError(
                "refinement removed every entry, as nearly all the detected spans are wrong; "
                "check the spans with dmner score, or give a knowledge base that has other types too"
            )

    def _neighbours(self, pool: Sequence[Entry], random: np.random.Generator) -> Numbers:
        """For each query, the rows of near names that have its commonest right type, padded with -1.

        Each block of the shuffled pool puts forward its nearest, so that the vectors need not be kept.
        """
        found = np.full((len(self._queries), _NEIGHBOURS), -1, dtype=np.intp)
        similarities = np.full(found.shape, -np.inf, dtype=np.float32)
        order, commonest = random.permutation(len(pool)), self._wanted.argmax(axis=1)
        size = min(_BLOCK, -(-len(pool) // _NEIGHBOURS))
        for first in range(0, len(pool), size):
            log.info("searching the knowledge base: %d%%", 100 * first // len(pool))
            rows = order[first : first + size]
            vectors, types = self._encoded([pool[row] for row in rows])
            for kind in np.unique(types):
                queries = np.flatnonzero(commonest == kind)
                block = on_grid(self._queries[queries]) @ on_grid(vectors[types == kind]).T
                best, farthest = block.max(axis=1), similarities[queries].argmin(axis=1)
                nearer = best > similarities[queries, farthest]
                places = queries[nearer], farthest[nearer]
                found[places] = rows[types == kind][block.argmax(axis=1)[nearer]]
                similarities[places] = best[nearer]
        return found

    def _report(self, iteration: int, added: int, removed: int) -> Iteration:
        return Iteration(iteration, self._greedy.accuracy, added, removed, int(self._greedy.alive.sum()))

    def _encoded(self, entries: Sequence[Entry]) -> tuple[Vectors, Numbers]:
        types = np.array([self._numbers.get(entry.type, 0) for entry in entries], dtype=np.intp)
        return self._encode([entry.name for entry in entries]), types
