"""How texts use names: how many documents have each, and what each short form is defined as.

The counts are keyed by names, never by IDs, so they serve any dictionary.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from dmner_cli.arrays import load_arrays, save_arrays
from dmner_cli.caching import recent
from dmner_cli.storage import BUNDLED_DICTIONARIES
from dmner_cli.terminology.index import Concept, Index
from dmner_cli.text.names import name_hash, name_key

FORMAT_VERSION = 1
BUNDLED_USAGE = BUNDLED_DICTIONARIES / "usage.npz"
_TOPIC_WORD = re.compile(r"[a-z]{4,}")
_STEM = 6


@recent(1 << 15)
def _topic_word(word: str) -> int:
    return crc32(word[:_STEM].encode()) % 0xFFFF + 1


def topic_words(text: str) -> set[int]:
    """The stems of a text's longer words, hashed to 16 bits that are never all zero."""
    return set(map(_topic_word, set(_TOPIC_WORD.findall(text.lower()))))


class Sense(NamedTuple):
    long_form: str
    type: str
    documents: int
    words: frozenset[int]
    """The `topic_words` that are most typical of the documents that define it."""


@dataclass(frozen=True)
class UsageTable:
    """One corpus's counts. Rows are sorted by `name_hash`, and a type is a position in `types`."""

    types: NDArray[np.str_]
    names: NDArray[np.int64]
    name_types: NDArray[np.uint16]
    name_counts: NDArray[np.uint32]
    short_forms: NDArray[np.int64]
    sense_types: NDArray[np.uint16]
    sense_counts: NDArray[np.uint32]
    sense_words: NDArray[np.uint16]
    long_forms: NDArray[np.uint8]
    long_form_edges: NDArray[np.int64]

    def save(self, path: Path) -> None:
        save_arrays(path, FORMAT_VERSION, vars(self))

    @classmethod
    def load(cls, path: Path) -> "UsageTable":
        return cls(*load_arrays(path, "usage file", FORMAT_VERSION, list(cls.__dataclass_fields__)))

    def documents(self, hashed: int, kind: str) -> int:
        rows = _rows(self.names, hashed)
        return sum(int(self.name_counts[row]) for row in rows if self.types[self.name_types[row]] == kind)

    def senses(self, hashed: int) -> Iterator[Sense]:
        for row in _rows(self.short_forms, hashed):
            yield Sense(
                self.long_forms[slice(*self.long_form_edges[row : row + 2])].tobytes().decode(),
                str(self.types[self.sense_types[row]]),
                int(self.sense_counts[row]),
                frozenset(self.sense_words[row].tolist()) - {0},
            )


def _rows(hashes: NDArray[Any], wanted: int) -> range:
    view = hashes.data
    return range(first := bisect_left(view, wanted), bisect_right(view, wanted, first))


class Usage:
    """The sum of several corpora's counts."""

    def __init__(self, paths: Sequence[str | Path] = (BUNDLED_USAGE,)) -> None:
        self._tables = [UsageTable.load(Path(path)) for path in paths]
        self._used: dict[Index, tuple[NDArray[np.int64], NDArray[np.int64]]] = {}

    def documents(self, name: str, kind: str) -> int:
        """How many documents have this name as a mention of this type."""
        return sum(table.documents(name_hash(name), kind) for table in self._tables)

    def senses(self, short_form: str) -> list[Sense]:
        """The commonest first."""
        senses = (sense for table in self._tables for sense in table.senses(name_hash(short_form)))
        return sorted(senses, key=lambda sense: -sense.documents)

    def plain_names(self, index: Index, concept: Concept, kind: str) -> dict[str, int]:
        """The documents for each `name_key` that is the concept's preferred one, or no rival's."""
        if index not in self._used:
            self._used[index] = index.owners(np.unique(np.concatenate([each.names for each in self._tables])))
        concepts, hashes = self._used[index]
        counts = {}
        for row in _rows(concepts, concept.number):
            hashed = int(hashes[row])
            if count := sum(table.documents(hashed, kind) for table in self._tables):
                owners = {index.concept(entry): entry for entry in index.look_up([hashed])}
                key = name_key(index.name(owners.pop(concept))) if concept in owners else ""
                rivals = (
                    other for other in owners if (other.type, other.taxon) == (concept.type, concept.taxon)
                )
                if key == name_key(concept.name) or not any(rivals):
                    counts[key] = count
        return counts
