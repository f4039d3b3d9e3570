"""An index on disk: a folder of memory-mapped files, whose graphs are checked when first searched.

index.json      the format version, the counts, the encoder, and each file's size and checksum
names.bin       the entries' names in order, cut at name_edges.npy; name_concepts.npy gives their concepts
concepts.bin    a JSON array of type, ID, taxon and xrefs for each concept, cut at concept_edges.npy
members.npy     the entries in order of concept, cut at member_edges.npy
keys.npy        the sorted `name_hash` of every name and alias; key_entries.npy gives their entries
graph-N.*       the vectors of one type's distinct names, or of a part of them, labelled by entry
encoder/        the name encoder, unless it is on the Hugging Face hub
hierarchy.tsv   the broader concepts, if the sources gave any: see link_table.py
"""

import json
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray

from dmner_cli.caching import recent
from dmner_cli.errors import DmnerError, first_line
from dmner_cli.records import Entry
from dmner_cli.storage import check_version
from dmner_cli.terminology.cache import file_checksum
from dmner_cli.terminology.encoders import Encoder, stored_encoder
from dmner_cli.terminology.graphs import Graph, read_graph
from dmner_cli.terminology.link_table import map_table
from dmner_cli.terminology.subwords import Vectors

FORMAT_VERSION = 2
"""Version 1 has hnswlib's graphs, which must be loaded whole, in place of USearch's."""
MANIFEST = "index.json"
HIERARCHY = "hierarchy.tsv"
_MOST_HOMONYMS = 2000
_FEW_HASHES = 8


class DamagedIndex(DmnerError):
    def __init__(self, path: Path, problem: str) -> None:
        super().__init__(f"{path}: this index is damaged ({problem}); delete it, and build or copy it again")


class Concept(NamedTuple):
    """The entries of one type, ID and taxon. Each entry without an ID is a concept of its own."""

    number: int
    name: str
    type: str
    id: str | None
    taxon: str | None
    xrefs: tuple[str, ...]
    size: int


def fingerprint(path: Path) -> list[int]:
    """A file's size, and a checksum that is as fast as reading it."""
    size = total = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            size += len(block)
            words = np.frombuffer(block + bytes(-len(block) % 8), "<u8")
            total = (total * 31 + int(words.sum())) % (1 << 64)
    return [size, total % ((1 << 53) - 111)]


def _stated_fingerprint(path: Path) -> str:
    return str(fingerprint(path))


def is_index(path: Path) -> bool:
    return (path / MANIFEST).is_file()


class Index:
    def __init__(self, path: Path, type_map: Mapping[str, str] | None = None) -> None:
        """`type_map` renames the types as they are read."""
        self.path, self._renames = path, type_map or {}
        try:
            self.manifest: dict[str, Any] = json.loads((path / MANIFEST).read_bytes())
            check_version(path, "index", self.manifest["format_version"], FORMAT_VERSION)
            self.types: list[str] = list(dict.fromkeys(map(self._renamed, self.manifest["types"])))
            self.taxa: list[str] = list(self.manifest.get("taxa", ()))
            self._graph_files = [
                (self._renamed(graph["type"]), graph["file"], graph["dimensions"])
                for graph in self.manifest["graphs"]
            ]
            lazy = {file for _, file, _ in self._graph_files}
            self._encoder_description = dict(self.manifest["encoder"])
            for name in {*self.manifest["files"], *lazy}:
                self._verify(name, size_only=name in lazy)
            self._names, self._concepts = self._bytes("names"), self._bytes("concepts")
            self._name_edges, self._concept_edges = self._array("name_edges"), self._array("concept_edges")
            self._members, self._member_edges = self._array("members"), self._array("member_edges")
            self._keys, self._key_entries = self._array("keys"), self._array("key_entries")
            self._name_concepts = self._array("name_concepts")
            self.links = map_table(path / HIERARCHY) if HIERARCHY in self.manifest["files"] else None
        except (FileNotFoundError, ValueError, KeyError, TypeError) as error:
            raise DamagedIndex(path, f"{MANIFEST}: {first_line(error)}") from error
        self._graphs: dict[str, Graph] = {}
        self._concept = recent(1 << 15)(self._read_concept)

    def _renamed(self, kind: str) -> str:
        return self._renames.get(kind, kind)

    def _verify(self, name: str, *, size_only: bool = False) -> None:
        file, expected = self.path / name, self.manifest["files"][name]
        if not file.is_file():
            raise DamagedIndex(self.path, f"{name} is missing")
        if file.stat().st_size != expected[0] or (
            not size_only and file_checksum(file, _stated_fingerprint) != str(expected)
        ):
            raise DamagedIndex(self.path, f"{name} is not as it was written")

    def _array(self, name: str) -> memoryview:
        """A view, since that gives single numbers several times faster than numpy does."""
        return np.load(self.path / f"{name}.npy", mmap_mode="r").data  # type: ignore[no-any-return]

    def _bytes(self, name: str) -> memoryview:
        return np.memmap(self.path / f"{name}.bin", mode="r").data

    @cached_property
    def encoder(self) -> Encoder:
        return stored_encoder(self.path / "encoder", self._encoder_description)

    def name(self, entry: int) -> str:
        return str(self._names[self._name_edges[entry] : self._name_edges[entry + 1]], "utf-8")

    def concept(self, entry: int) -> Concept:
        return self._concept(self._name_concepts[entry])

    def _row(self, number: int) -> Any:
        return orjson.loads(self._concepts[self._concept_edges[number] : self._concept_edges[number + 1]])

    def _read_concept(self, number: int) -> Concept:
        kind, identifier, taxon, xrefs = self._row(number)
        first, end = self._member_edges[number], self._member_edges[number + 1]
        return Concept(
            number,
            self.name(self._members[first]),
            self._renamed(kind),
            identifier,
            taxon,
            tuple(xrefs),
            end - first,
        )

    def concepts_citing(self, identifier: str) -> Iterator[Concept]:
        """The concepts that have this ID or xref. They are in no order of ID, so all are searched."""
        quoted = orjson.dumps(identifier.encode(errors="replace").decode())
        for found in re.finditer(re.escape(quoted), self._concepts):
            concept = self._concept(bisect_right(self._concept_edges, found.start()) - 1)
            if identifier == concept.id or identifier in concept.xrefs:
                yield concept

    def synonyms(self, concept: Concept, most: int) -> list[str]:
        first = self._member_edges[concept.number]
        return [self.name(entry) for entry in self._members[first : first + min(most, concept.size)]]

    def entries(self, *, renamed: bool = True) -> Iterator[Entry]:
        for entry, number in enumerate(self._name_concepts):
            kind, identifier, taxon, xrefs = self._row(number)
            yield Entry(
                self.name(entry), self._renamed(kind) if renamed else kind, identifier, taxon, tuple(xrefs)
            )

    def look_up(self, hashes: Sequence[int]) -> list[int]:
        """The entries that have any of these values of `name_hash`."""
        keys, entries = self._keys, list[int]()
        if len(hashes) > _FEW_HASHES:  # Of many guesses few are there, and numpy sifts them faster.
            held, guesses = np.asarray(keys), np.array(hashes, np.int64)
            hashes = guesses[held.take(held.searchsorted(guesses), mode="clip") == guesses].tolist()
        for wanted in hashes:
            start = end = bisect_left(keys, wanted)
            while end < len(keys) and keys[end] == wanted and end - start < _MOST_HOMONYMS:
                end += 1
            entries += self._key_entries[start:end]
        return entries

    def owners(self, hashes: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Each pair of a concept's number and one of these values of `name_hash` that it has, in order."""
        keys = np.asarray(self._keys)
        starts = keys.searchsorted(hashes)
        sizes = np.minimum(keys.searchsorted(hashes, "right") - starts, _MOST_HOMONYMS)
        rows = np.repeat(starts - sizes.cumsum() + sizes, sizes) + np.arange(sizes.sum())
        concepts = np.asarray(self._name_concepts)[np.asarray(self._key_entries)[rows]].astype(np.int64)
        order = concepts.argsort(kind="stable")
        return concepts[order], keys[rows[order]]

    def _read_graph(self, file: str, dimensions: int) -> Graph:
        self._verify(file)
        return read_graph(self.path / file, dimensions)

    def search(self, vector: Vectors, kind: str, count: int) -> list[tuple[int, float]]:
        """An entry and its cosine for each of a type's `count` nearest distinct names."""
        found = []
        for graph_type, file, dimensions in self._graph_files:
            if graph_type == kind:
                if file not in self._graphs:
                    self._graphs[file] = self._read_graph(file, dimensions)
                found += self._graphs[file].search(vector, count)
        return sorted(found, key=lambda pair: (-pair[1], pair[0]))[:count]

    def info(self) -> dict[str, Any]:
        """What the index holds, without the details of how."""
        size = sum(size for size, _ in self.manifest["files"].values())
        return {key: value for key, value in self.manifest.items() if key not in ("files", "graphs")} | {
            "bytes": size
        }
