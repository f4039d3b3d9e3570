"""Nearest-neighbour search over unit vectors: the only module that knows hnswlib."""

import errno
import os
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


class Graph(Protocol):
    def search(self, vector: Vectors, count: int) -> list[tuple[int, float]]:
        """The labels and cosines of up to `count` near vectors, the nearest first."""


def _hnsw(dimensions: int):  # type: ignore[no-untyped-def]
    try:
        import hnswlib
    except ImportError as error:
        raise DmnerError(f"hnswlib cannot be loaded ({error}); reinstall it: pip install hnswlib") from error
    return hnswlib.Index(space="ip", dim=dimensions)


def write_graph(stem: Path, labels: NDArray[np.uint32], batches: Iterable[Vectors]) -> tuple[Path, int]:
    """Store vectors under their labels, and return the file and the vectors' width."""
    if len(labels) <= _EXACT_UP_TO:
        vectors = np.concatenate(list(batches))
        # Each row is its label's bits, then its vector.
        save_array(stem.with_suffix(".npy"), np.column_stack([labels.view(np.float32), vectors]))
        return stem.with_suffix(".npy"), vectors.shape[1]
    graph, done = None, 0
    for vectors in batches:
        if graph is None:
            graph = _hnsw(vectors.shape[1])
            graph.init_index(len(labels), M=_LINKS, ef_construction=_BUILD_BREADTH, random_seed=1)
        # Only on one thread is the result always the same.
        graph.add_items(vectors, labels[done : done + len(vectors)], num_threads=1)
        done += len(vectors)
    assert graph is not None
    path = stem.with_suffix(".hnsw")
    graph.save_index(str(path))
    if not path.exists() or path.stat().st_size != graph.index_file_size():  # hnswlib ignores write errors.
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    return path, graph.dim


class _ExactGraph:
    def __init__(self, path: Path) -> None:
        rows = np.load(path)
        self._labels, self._vectors = rows[:, 0].copy().view(np.uint32), rows[:, 1:].copy()

    def search(self, vector: Vectors, count: int) -> list[tuple[int, float]]:
        cosines = (self._vectors @ vector).round(6)
        nearest = np.argsort(-cosines, kind="stable")[:count]
        return list(zip(self._labels[nearest].tolist(), cosines[nearest].tolist(), strict=True))


class _HnswGraph:
    def __init__(self, path: Path, dimensions: int) -> None:
        self._graph = _hnsw(dimensions)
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
    return _ExactGraph(path) if path.suffix == ".npy" else _HnswGraph(path, dimensions)
