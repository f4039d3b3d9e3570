"""The default name encoder: a name is the sum of vectors for its hashed words, word pairs and n-grams."""

import json
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, pairwise
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from dmner_cli.errors import DmnerError, first_line
from dmner_cli.storage import check_version
from dmner_cli.text.names import name_words, singular

Vectors = NDArray[np.float32]

FORMAT_VERSION = 1
MANIFEST = "encoder.json"
_MOST_LETTERS = 60
_MOST_WORDS = 60


@lru_cache(maxsize=1 << 17)
def _word_features(word: str) -> tuple[int, ...]:
    marked = f"<{word}>".encode()
    grams = (marked[start : start + size] for size in (3, 4) for start in range(len(marked) - size + 1))
    return (crc32(b"=" + marked), *map(crc32, grams))


def name_features(name: str) -> list[int]:
    """The 32-bit hashes that stand for a name. There is always at least one."""
    words = [singular(word[:_MOST_LETTERS]) for word in name_words(name)[:_MOST_WORDS]]
    pairs = (crc32(f"{first} {second}".encode()) for first, second in pairwise(words))
    return [*chain.from_iterable(map(_word_features, words)), *pairs] or [crc32(ascii(name).encode())]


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
        for name, array in (("table", self.table), ("scales", self.scales)):
            save_array(folder / f"{name}.npy", array)
        about = self.about | {"format_version": FORMAT_VERSION}
        (folder / MANIFEST).write_text(json.dumps(about, indent=2, sort_keys=True) + "\n", encoding="utf-8")

    def describe(self) -> dict[str, Any]:
        checksum = crc32(self.scales.tobytes(), crc32(self.table.data))
        return {"kind": "subword", "checksum": f"{checksum:08x}"}

    def encode(self, names: Sequence[str]) -> Vectors:
        """A unit vector for each name, which does not depend on the others."""
        vectors = np.empty((len(names), self.dimensions), np.float32)
        for index, name in enumerate(names):
            rows = np.array(name_features(name)) % len(self.table)
            vectors[index] = self.scales[rows] @ self.table.take(rows, axis=0).astype(np.float32)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
        return vectors


def save_array(path: Path, array: NDArray[Any]) -> None:
    """Like `np.save`, which on a full disk raises an error that does not say so."""
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, np.lib.format.header_data_from_array_1_0(array))
        file.write(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
