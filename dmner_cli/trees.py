"""Boosted trees that LightGBM has fitted, stored as plain arrays and run with numpy."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dmner_cli.arrays import load_arrays, save_arrays

FORMAT_VERSION = 1
_ROWS_AT_ONCE = 512


@dataclass(frozen=True)
class Trees:
    """Node n sends a row to `children[n]`, or past its threshold to the next node. A leaf leads to itself.

    The first `count` nodes are the roots. Rows must be numeric, with no value missing.
    """

    count: int
    features: NDArray[np.intp]
    thresholds: NDArray[np.float32]
    children: NDArray[np.intp]
    values: NDArray[np.float64]

    @classmethod
    def from_lightgbm(cls, model: dict[str, Any]) -> "Trees":
        """`model` is a booster's `dump_model()`."""
        nodes = [tree["tree_structure"] for tree in model["tree_info"]]
        count, rows = len(nodes), []
        for number, node in enumerate(nodes):
            if "leaf_value" in node:
                rows.append((0, np.inf, number, node["leaf_value"]))
            else:
                rows.append((node["split_feature"], node["threshold"], len(nodes), 0.0))
                nodes += [node["left_child"], node["right_child"]]
        features, thresholds, children, values = map(np.array, zip(*rows, strict=True))
        return cls(count, features, thresholds.astype(np.float32), children, values)

    def save(self, path: Path) -> None:
        save_arrays(path, FORMAT_VERSION, {name: getattr(self, name) for name in self.__dataclass_fields__})

    @classmethod
    def load(cls, path: Path, kind: str = "model") -> "Trees":
        """`kind` is what an error calls the file."""
        count, *arrays = load_arrays(path, kind, FORMAT_VERSION, list(cls.__dataclass_fields__))
        return cls(int(count), *arrays)

    @cached_property
    def _depth(self) -> int:
        nodes, depth = np.arange(self.count), 0
        while len(nodes := self.children[nodes[self.children[nodes] != nodes]]):
            nodes, depth = np.concatenate([nodes, nodes + 1]), depth + 1
        return depth

    def predict(self, rows: ArrayLike) -> NDArray[np.float64]:
        """Each row's raw score, which does not depend on the other rows."""
        table = np.ascontiguousarray(rows, np.float32)
        scores = np.empty(len(table))
        for start in range(0, len(table), _ROWS_AT_ONCE):
            part = table[start : start + _ROWS_AT_ONCE]
            offsets = np.arange(0, part.size, part.shape[1])[:, None]
            nodes = np.arange(self.count)[None].repeat(len(part), 0)
            for _ in range(self._depth):
                past = part.take(self.features.take(nodes) + offsets) > self.thresholds.take(nodes)
                nodes = self.children.take(nodes) + past
            scores[start : start + len(part)] = self.values.take(nodes).sum(1)
        return scores
