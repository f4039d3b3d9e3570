"""The default name encoder: a name is the sum of vectors for its hashed words, word pairs and n-grams."""

import json
from array import array
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from dmner_cli.caching import recent
from dmner_cli.errors import DmnerError, first_line
from dmner_cli.storage import check_version
from dmner_cli.text.names import name_words, singular

Vectors = NDArray[np.float32]

FORMAT_VERSION = 1
MANIFEST = "encoder.json"
_MOST_LETTERS = 60
_MOST_WORDS = 60
_NAMES_AT_ONCE = 16
"""Their rows fit in a CPU's cache."""


@recent(1 << 16)
def _word(word: str) -> tuple[bytes, bytes]:
    """The word in the singular, and its features, packed, since bytes are joined faster than lists."""
    plain = singular(word[:_MOST_LETTERS]).encode()
    marked = b"<%b>" % plain
    grams = [marked[start : start + size] for size in (3, 4) for start in range(len(marked) - size + 1)]
    return plain, array("I", map(crc32, [b"=" + marked, *grams])).tobytes()


def _packed_features(name: str) -> bytes:
    if not (words := name_words(name)[:_MOST_WORDS]):
        return array("I", [crc32(ascii(name).encode())]).tobytes()
    plain, features = zip(*map(_word, words), strict=True)
    return b"".join(features) + array("I", map(crc32, map(b" ".join, pairwise(plain)))).tobytes()


def name_features(name: str) -> list[int]:
    """The 32-bit hashes that stand for a name. There is always at least one."""
    return array("I", _packed_features(name)).tolist()


class SubwordEncoder:
    """A table of int8 rows, each with its own scale."""

    def __init__(self, table: NDArray[np.int8], scales: Vectors, about: dict[str, Any]) -> None:
        self.table = table
        self.scales = scales
        self.about = about
        self.dimensions: int = table.shape[1]

    @classmethod
    def load(cls, folder: Path) -> "SubwordEncoder":
        try:
            about = json.loads((folder / MANIFEST).read_bytes())
            check_version(folder, "name encoder", about["format_version"], FORMAT_VERSION)
            table = np.asarray(np.load(folder / "table.npy", mmap_mode="r"))
            scales = np.load(folder / "scales.npy")
            if table.ndim != 2 or scales.shape != table.shape[:1]:
                raise ValueError("its arrays do not fit together")
        except (FileNotFoundError, ValueError, KeyError, TypeError, EOFError) as error:
            raise DmnerError(
                f"{folder}: this name encoder is damaged ({first_line(error)}); copy or train it again"
            ) from error
        return cls(table, scales, about)

    @classmethod
    def quantised(cls, weights: Vectors, about: dict[str, Any]) -> "SubwordEncoder":
        scales = (np.abs(weights).max(axis=1) / 127).clip(1e-12)
        return cls(np.rint(weights / scales[:, None]).astype(np.int8), scales, about)

    def save(self, folder: Path) -> None:
        folder.mkdir()
        for name, values in (("table", self.table), ("scales", self.scales)):
            save_array(folder / f"{name}.npy", values)
        about = self.about | {"format_version": FORMAT_VERSION}
        (folder / MANIFEST).write_text(json.dumps(about, indent=2, sort_keys=True) + "\n", encoding="utf-8")

    def describe(self) -> dict[str, Any]:
        checksum = crc32(self.scales.tobytes(), crc32(self.table.data))
        return {"kind": "subword", "checksum": f"{checksum:08x}"}

    def encode(self, names: Sequence[str]) -> Vectors:
        """A unit vector for each name, which does not depend on the others."""
        vectors = np.empty((len(names), self.dimensions), np.float32)
        for first in range(0, len(names), _NAMES_AT_ONCE):
            packed = [_packed_features(name) for name in names[first : first + _NAMES_AT_ONCE]]
            rows = np.frombuffer(b"".join(packed), np.uint32) % len(self.table)
            scales, steps, end = self.scales.take(rows), self.table.take(rows, axis=0).astype(np.float32), 0
            for index, features in enumerate(packed, first):
                start, end = end, end + len(features) // rows.itemsize
                scales[start:end].dot(steps[start:end], out=vectors[index])
        vectors /= np.maximum(np.sqrt(np.add.reduce(vectors * vectors, 1, keepdims=True)), 1e-12)
        return vectors


def save_array(path: Path, values: NDArray[Any]) -> None:
    """Like `np.save`, which on a full disk raises an error that does not say so."""
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, np.lib.format.header_data_from_array_1_0(values))
        file.write(np.ascontiguousarray(values).reshape(-1).view(np.uint8).data)
