"""Algorithm 1 of the DMNER paper, over unit vectors and type numbers."""

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
Numbers = NDArray[np.intp]

_GRID = 2048
_BLOCK = 1 << 23
_NO_ENTRY = -1


def on_grid(vectors: Vectors) -> Vectors:
    """Round unit vectors to 11 binary places, at which their dot products are exact in single precision.

    "Strictly closer" then never turns on the order in which a matrix product happens to add.
    """
    return (np.round(vectors * _GRID) / _GRID).astype(np.float32)


class GreedyDictionary:
    """A dictionary that knows each query's nearest entry at all times.

    `wanted[q, t]` counts the occurrences of query `q` whose right type is `t`. Entries are numbered in order
    of arrival, and of equally near ones the earliest wins.
    """

    def __init__(self, queries: Vectors, wanted: Numbers, entries: Vectors, types: Numbers) -> None:
        self._queries = on_grid(queries)
        self._wanted = wanted
        # What an entry of each type gains from a query: its right occurrences less its wrong ones.
        self._margin = 2 * wanted - wanted.sum(axis=1, keepdims=True)
        self._entries, self._types = on_grid(entries), types
        self.alive = np.ones(len(entries), dtype=bool)
        self._nearest = np.empty(len(queries), dtype=np.intp)
        self._similarity = np.empty(len(queries), dtype=np.float32)
        self._search(np.arange(len(queries)))

    @property
    def right(self) -> Numbers:
        """For each query, how many of its occurrences its nearest entry types rightly."""
        right = np.zeros(len(self._queries), dtype=np.intp)
        matched = np.flatnonzero(self._nearest != _NO_ENTRY)
        right[matched] = self._wanted[matched, self._types[self._nearest[matched]]]
        return right

    @property
    def accuracy(self) -> float:
        return float(self.right.sum() / self._wanted.sum())

    def offer(self, candidates: Vectors, types: Numbers) -> list[int]:
        """Try the candidates in turn, add each that captures more rightly than wrongly, and say which."""
        candidates = on_grid(candidates)
        added: list[int] = []
        rows = max(1, _BLOCK // len(self._queries))
        for first in range(0, len(candidates), rows):
            similarities = candidates[first : first + rows] @ self._queries.T
            # Adding only brings entries nearer, so a candidate that captures nothing now never will.
            for row in np.flatnonzero((similarities > self._similarity).any(axis=1)):
                captured = np.flatnonzero(similarities[row] > self._similarity)
                if self._margin[captured, types[first + row]].sum() > 0:
                    self._nearest[captured] = len(self._entries) + len(added)
                    self._similarity[captured] = similarities[row, captured]
                    added.append(first + int(row))
        self._entries = np.concatenate([self._entries, candidates[added]])
        self._types = np.concatenate([self._types, types[added]])
        self.alive = np.concatenate([self.alive, np.ones(len(added), dtype=bool)])
        return added

    def prune(self, threshold: int) -> int:
        """Remove, in order, each entry whose wrong captures outnumber its right ones by over `threshold`."""
        removed, reached = 0, 0
        while (matched := np.flatnonzero(self._nearest >= reached)).size:
            owners = self._nearest[matched]
            margins = np.bincount(owners, weights=self._margin[matched, self._types[owners]])
            harmful = np.flatnonzero(margins < -threshold)
            if not harmful.size:
                break
            self.alive[harmful[0]] = False
            self._search(np.flatnonzero(self._nearest == harmful[0]))
            removed, reached = removed + 1, int(harmful[0]) + 1
        return removed

    def _search(self, queries: Numbers) -> None:
        self._nearest[queries], self._similarity[queries] = _NO_ENTRY, -np.inf
        vectors = self._queries[queries]
        rows = max(1, _BLOCK // len(queries))
        for first in range(0, len(self._entries), rows):
            similarities = vectors @ self._entries[first : first + rows].T
            similarities[:, ~self.alive[first : first + rows]] = -np.inf
            best = similarities.max(axis=1)
            nearer = best > self._similarity[queries]
            self._nearest[queries[nearer]] = first + similarities.argmax(axis=1)[nearer]
            self._similarity[queries[nearer]] = best[nearer]
