"""Nearest-neighbour search over unit vectors: the only module that knows USearch and hnswlib."""

from collections.abc import Iterable
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from dmner_cli.errors import DmnerError
from dmner_cli.terminology.subwords import Vectors, save_array

_EXACT_UP_TO = 4096
"""So few vectors are compared one by one as fast as a graph is walked."""
_LINKS, _BUILD_BREADTH, _SEARCH_BREADTH = 16, 40, 128
_SPARE = 6
"""The graph is walked in int8, which can misorder close vectors, so some more are compared exactly."""


class Graph(Protocol):
    def search(self, vector: Vectors, count: int) -> list[tuple[int, float]]:
        """The labels and cosines of up to `count` near vectors, the nearest first."""


def write_graph(stem: Path, labels: NDArray[np.uint32], batches: Iterable[Vectors]) -> tuple[Path, int]:
    """Store vectors under their labels, and return the file and the vectors' width."""
    if len(labels) <= _EXACT_UP_TO:
        vectors = np.concatenate(list(batches))
        # Each row is its label's bits, then its vector.
        save_array(stem.with_suffix(".npy"), np.column_stack([labels.view(np.float32), vectors]))
        return stem.with_suffix(".npy"), vectors.shape[1]
    from usearch.index import Index

    graph, halves = None, []
    for vectors in batches:
        if graph is None:
            graph = Index(
                ndim=vectors.shape[1],
                metric="cos",
                dtype="i8",
                connectivity=_LINKS,
                expansion_add=_BUILD_BREADTH,
                enable_key_lookups=False,
            )
        graph.add(None, _in_bytes(vectors), threads=1)  # Only on one thread is the result always the same.
        halves.append(vectors.astype("<f2"))
    assert graph is not None
    # USearch's own file, whose keys are row numbers, and after it the rows' vectors and then their labels.
    with (path := stem.with_suffix(".usearch")).open("wb") as file:
        file.writelines([graph.save() or b"", *(each.data for each in halves), labels.astype("<u4").data])
    return path, graph.ndim


def _in_bytes(vectors: Vectors) -> NDArray[np.int8]:
    rounded: NDArray[np.int8] = np.rint(vectors * (127 / np.abs(vectors).max(-1, keepdims=True))).astype("i1")
    return rounded


class _ExactGraph:
    def __init__(self, path: Path) -> None:
        rows = np.load(path)
        self._labels, self._vectors = rows[:, 0].copy().view(np.uint32), rows[:, 1:].copy()

    def search(self, vector: Vectors, count: int) -> list[tuple[int, float]]:
        cosines = (self._vectors @ vector).round(6)
        nearest = np.argsort(-cosines, kind="stable")[:count]
        return list(zip(self._labels[nearest].tolist(), cosines[nearest].tolist(), strict=True))


class _MappedGraph:
    """Opens at once, and reads only the pages that a search visits, which all processes share."""

    def __init__(self, path: Path) -> None:
        from usearch.index import Index

        self._graph = Index(enable_key_lookups=False)
        self._graph.view(path)
        self._graph.expansion_search = _SEARCH_BREADTH
        rows, width, file = len(self._graph), self._graph.ndim, np.asarray(np.memmap(path, mode="r"))
        self._labels = file[-4 * rows :].view("<u4")
        self._vectors = file[-(4 + 2 * width) * rows : -4 * rows].view("<f2").reshape(rows, width)

    def search(self, vector: Vectors, count: int) -> list[tuple[int, float]]:
        rows = self._graph.search(_in_bytes(vector), count + _SPARE, threads=1).keys
        found = self._vectors[rows].astype(np.float32)
        cosines = (found * vector).sum(1) / np.sqrt((found * found).sum(1))
        nearest = np.argsort(-cosines, kind="stable")[:count]
        return list(zip(self._labels[rows[nearest]].tolist(), cosines[nearest].tolist(), strict=True))


class _LoadedGraph:
    """Of an index in format 1."""

    def __init__(self, path: Path, dimensions: int) -> None:
        try:
            import hnswlib
        except ImportError as error:
            raise DmnerError(
                f"hnswlib cannot be loaded ({error}); reinstall it: pip install hnswlib"
            ) from error
        self._graph = hnswlib.Index(space="ip", dim=dimensions)
        self._graph.load_index(str(path))
        self._graph.set_ef(_SEARCH_BREADTH)

    def search(self, vector: Vectors, count: int) -> list[tuple[int, float]]:
        count = min(count, self._graph.element_count)
        while count:
            try:
                labels, distances = self._graph.knn_query(vector, k=count, num_threads=1)
            except RuntimeError:  # Fewer than `count` vectors can be reached.
                count //= 2
            else:
                return list(zip(labels[0].tolist(), (1 - distances[0]).tolist(), strict=True))
        return []


def read_graph(path: Path, dimensions: int) -> Graph:
    if path.suffix == ".hnsw":
        return _LoadedGraph(path, dimensions)
    return _ExactGraph(path) if path.suffix == ".npy" else _MappedGraph(path)
