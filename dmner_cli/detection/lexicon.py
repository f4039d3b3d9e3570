"""A dictionary's names as hashes, and the features that they give each word of a text."""

import logging
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from dmner_cli.caching import recent
from dmner_cli.errors import DmnerError
from dmner_cli.records import Entry
from dmner_cli.text.words import atoms, split_words

log = logging.getLogger(__name__)

# A word's features for one type. Its place in any name comes first, then its place in a name that no
# longer name contains.
WHOLE, FIRST, MIDDLE, LAST = range(4)
LONGEST = 4
TYPICAL = 8  # The word is common in this type's names.
STANDS_FOR = 9  # The word is a short form, whose long form, here or usually, is of this type.
FEATURES_PER_TYPE = 10

_MAX_ATOMS = 12
_MAX_TYPES = 255
_MULTIPLIER = 0x9E3779B97F4A7C15
_64_BITS = (1 << 64) - 1
_TYPICAL_SHARE = 0.4
_BUCKET_BITS = 20
_BLOCK = 4096
"""The places searched at once, which bounds the memory that a long text takes."""

Indices = NDArray[np.int64]


@recent(1 << 16)
def _hash_atom(atom: str) -> int:
    if len(atom) > 3 and atom.endswith("s"):
        atom = atom[:-3] + "y" if atom.endswith("ies") else atom[:-1]
    return int.from_bytes(blake2b(atom.encode(), digest_size=8).digest())


def hash_word(word: str) -> tuple[int, ...]:
    return tuple(map(_hash_atom, atoms(word)))


def _hash_name(parts: Iterable[str]) -> int:
    value = 0
    for atom in parts:
        value = (value * _MULTIPLIER + _hash_atom(atom)) & _64_BITS
    return value


def _keys(hashes: NDArray[np.uint64]) -> Indices:
    """A hash's top 40 bits, above a byte that is left for the number of a type."""
    return (hashes >> np.uint64(24)).astype(np.int64) << 8


def _sorted_once(parts: Iterable[Indices]) -> Indices:
    keys = np.sort(np.concatenate([np.empty(0, np.int64), *parts]))
    return keys[np.diff(keys, prepend=-1) > 0]


@dataclass(frozen=True)
class Lexicon:
    """Ignores case, punctuation and plurals. Names of more than twelve words are left out."""

    types: tuple[str, ...]
    keys: Indices

    @classmethod
    def from_entries(cls, entries: Iterable[Entry]) -> "Lexicon":
        hashes: dict[str, array[int]] = defaultdict(lambda: array("Q"))
        uses: dict[str, Counter[str]] = defaultdict(Counter)
        for count, (name, kind, *_) in enumerate(entries):
            if count % 10_000 == 0:
                log.info("adding names to the lexicon: %s", f"{count:,}")
            parts = [atom for start, end in split_words(name) for atom in atoms(name[start:end])]
            if len(name) < 2 or len(parts) > _MAX_ATOMS or all(map(str.isdigit, parts)):
                continue
            hashes[kind].append(_hash_name(parts))
            uses[kind].update(atom for atom in parts if len(atom) > 3 and atom.isalpha())
        if len(hashes) > _MAX_TYPES:
            raise DmnerError(f"a lexicon holds {_MAX_TYPES} types at most; merge some with --map-type")
        total = sum(uses.values(), Counter[str]())
        for kind, counts in uses.items():
            typical = (atom for atom, n in counts.items() if n >= max(2, _TYPICAL_SHARE * total[atom]))
            hashes[kind].extend(_hash_atom(atom) ^ _64_BITS for atom in typical)
        types = tuple(sorted(hashes))
        keys = (_keys(np.array(hashes[kind], np.uint64)) | number for number, kind in enumerate(types))
        return cls(types, _sorted_once(keys))

    def merged(self, other: "Lexicon", *, new_types: bool) -> "Lexicon":
        """Add another's names. Those of types that this one lacks are dropped unless `new_types`."""
        added = (kind for kind in other.types if new_types and kind not in self.types)
        types = (*self.types, *added)
        if len(types) > _MAX_TYPES:
            raise DmnerError(f"a lexicon holds {_MAX_TYPES} types at most; merge some with --map-type")
        renumbered = np.array([types.index(kind) if kind in types else -1 for kind in other.types], np.int64)
        numbers = renumbered[other.keys & 0xFF]
        return Lexicon(types, _sorted_once([self.keys, (other.keys & ~0xFF | numbers)[numbers >= 0]]))

    def emptied(self) -> "Lexicon":
        """No names, but the same types, whose order a network has learnt."""
        return Lexicon(self.types, self.keys[:0])

    def save(self, path: Path) -> None:
        # The gaps between sorted keys, a byte position at a time, deflate to about three bytes a name.
        planes = np.diff(self.keys, prepend=0).astype("<i8").view(np.uint8).reshape(-1, 8).T.copy()
        with path.open("wb") as file:
            np.savez_compressed(file, types=np.array(self.types, str), planes=planes)

    @classmethod
    def load(cls, path: Path) -> "Lexicon":
        with np.load(path, allow_pickle=False) as stored:
            gaps = np.ascontiguousarray(stored["planes"].T).view("<i8").ravel()
            return cls(tuple(stored["types"].tolist()), np.cumsum(gaps))

    def types_of(self, word: str) -> set[str]:
        """The types that list this one word as a name."""
        value = _hash_name(atoms(word))
        return {self.types[kind] for kind in self._look_up(np.array([value], np.uint64))[1]}

    def features(self, words: Sequence[tuple[int, ...]]) -> NDArray[np.bool_]:
        """For words as `hash_word` gives them, an array of words by types by features."""
        features = np.zeros((len(words), len(self.types), FEATURES_PER_TYPE), bool)
        hashes = np.fromiter(chain.from_iterable(words), np.uint64)
        if not len(hashes) or not len(self.keys):
            return features
        word_of = np.repeat(np.arange(len(words)), np.fromiter(map(len, words), np.int64))
        found, kind = self._look_up(~hashes)
        features[word_of[found], kind, TYPICAL] = True

        first, last, kind = self._find_names(hashes, word_of)
        _mark_places(features[:, :, :LONGEST], first, last, kind)
        reach = np.full(len(words) + 1, -1)
        np.maximum.at(reach, first + 1, last)
        longest = (reach[first + 1] == last) & (np.maximum.accumulate(reach)[first] < last)
        _mark_places(features[:, :, LONGEST:], first[longest], last[longest], kind[longest])
        return features

    def _find_names(self, hashes: NDArray[np.uint64], word_of: Indices) -> tuple[Indices, Indices, Indices]:
        """The first word, last word and type of each name that starts and ends on word edges."""
        is_edge = np.zeros(len(hashes) + _MAX_ATOMS, bool)
        is_edge[0] = is_edge[len(hashes)] = True
        is_edge[1 : len(hashes)] = word_of[1:] != word_of[:-1]
        padded, matches = np.concatenate([hashes, np.zeros(_MAX_ATOMS, np.uint64)]), []
        for start in range(0, len(hashes), _BLOCK):
            stop = min(start + _BLOCK, len(hashes))
            # Row n has the hash of the n + 1 atoms from each place.
            runs = np.empty((_MAX_ATOMS, stop - start), np.uint64)
            on_edges = np.empty(runs.shape, bool)
            for extra in range(_MAX_ATOMS):
                runs[extra] = padded[start + extra : stop + extra]
                if extra:
                    runs[extra] += runs[extra - 1] * np.uint64(_MULTIPLIER)
                on_edges[extra] = is_edge[start + extra + 1 : stop + extra + 1]
            places = np.flatnonzero(on_edges & is_edge[start:stop])
            found, kind = self._look_up(runs.ravel()[places])
            extras, first = np.divmod(places[found], stop - start)
            matches.append((word_of[start + first], word_of[start + first + extras], kind))
        first, last, kind = map(np.concatenate, zip(*matches, strict=True))
        return first, last, kind

    @cached_property
    def _buckets(self) -> NDArray[np.int32]:
        """Where the keys of each top 20 bits start. A binary search would wait on memory at every step."""
        sizes = np.bincount(self.keys >> (48 - _BUCKET_BITS), minlength=1 << _BUCKET_BITS)
        return np.concatenate([[0], sizes.cumsum()]).astype(np.int32)

    def _look_up(self, hashes: NDArray[np.uint64]) -> tuple[Indices, Indices]:
        """The position of each hash that is present, once for each of its types, and that type."""
        wanted = _keys(hashes)
        buckets = wanted >> (48 - _BUCKET_BITS)
        low = self._buckets.take(buckets).astype(np.int64)
        sizes = self._buckets.take(buckets + 1) - low
        positions, keys = np.repeat(np.arange(len(hashes)), sizes), self.keys.take(_ranges(low, sizes))
        equal = keys & ~0xFF == wanted[positions]
        return positions[equal], keys[equal] & 0xFF


EMPTY = Lexicon((), np.empty(0, np.int64))


def _ranges(starts: Indices, lengths: Indices) -> Indices:
    """Several `arange`s, end to end."""
    return np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())


def _mark_places(features: NDArray[np.bool_], first: Indices, last: Indices, kind: Indices) -> None:
    alone = first == last
    features[first[alone], kind[alone], WHOLE] = True
    first, last, kind = first[~alone], last[~alone], kind[~alone]
    features[first, kind, FIRST] = True
    features[last, kind, LAST] = True
    between = last - first - 1
    features[_ranges(first + 1, between), np.repeat(kind, between), MIDDLE] = True
