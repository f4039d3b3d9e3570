"""Write an index. Names go straight to disk, and a graph leaves memory as soon as it is built."""

import json
import logging
import mmap
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from threading import Event
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray

from dmner_cli import __version__
from dmner_cli.errors import DmnerError
from dmner_cli.hardware import usable_cores
from dmner_cli.records import Entry
from dmner_cli.storage import atomically, check_replaceable
from dmner_cli.terminology.encoders import Encoder
from dmner_cli.terminology.graphs import write_graph
from dmner_cli.terminology.index import FORMAT_VERSION, HIERARCHY, MANIFEST, fingerprint
from dmner_cli.terminology.subwords import Vectors, save_array
from dmner_cli.text.lookalikes import fold_lookalikes
from dmner_cli.text.names import name_hash
from dmner_cli.text.organisms import binomial_alias

log = logging.getLogger(__name__)

_GRAPH_SIZE = 400_000
"""A type with more names gets several graphs: they are quicker to build, and can be built side by side."""
_BATCH = 2048
_MOST_THREADS = 8


class Summary(NamedTuple):
    """What was indexed, in enough detail that a misread list shows."""

    names: int
    concepts: int
    without_id: int
    concepts_by_type: dict[str, int]
    has_hierarchy: bool

    def __str__(self) -> str:
        types = [f"{count:,} {kind[:40]}" for kind, count in Counter(self.concepts_by_type).most_common(8)]
        if more := len(self.concepts_by_type) - len(types):
            types.append(f"types not shown: {more:,}")
        return (
            f"read {self.names:,} name{'s' * (self.names != 1)} "
            f"of {self.concepts:,} concept{'s' * (self.concepts != 1)} ({', '.join(types)}); "
            f"{self.without_id:,} {'entry' if self.without_id == 1 else 'entries'} without an ID; "
            f"{'a' if self.has_hierarchy else 'no'} hierarchy"
        )


class _Store:
    """Takes entries one by one, and keeps only numbers in memory for each name."""

    def __init__(self, names: BinaryIO) -> None:
        self._names = names
        self.name_edges, self.name_concepts = array("q", [0]), array("I")
        self.hashes, self._alias_hashes, self._alias_entries = array("q"), array("q"), array("I")
        self.without_id = 0
        self.types: dict[str, int] = {}
        self.concept_types = array("I")
        self.prefixes: Counter[str] = Counter()
        self.taxa: Counter[str] = Counter()
        self._numbers: dict[str, int] = {}
        self._rows: list[bytes] = []

    def add(self, entries: Iterable[Entry]) -> None:
        previous, number, hashes, edges = None, 0, self.hashes, self.name_edges
        for entry in entries:
            name, concept = entry.name, entry[1:]
            if concept != previous or not entry.id:
                previous, number = concept, self._concept(entry)
                self.without_id += not entry.id
            hashed = name_hash(name)
            if entry.type == "Species" and (alias := binomial_alias(name)):
                self._add_alias(alias)
            if not name.isascii() and name_hash(folded := fold_lookalikes(name)) != hashed:
                self._add_alias(folded)
            edges.append(edges[-1] + self._names.write(name.encode()))
            self.name_concepts.append(number)
            hashes.append(hashed)
            if len(hashes) % 10_000 == 0:
                log.info("indexing: read %s names", f"{len(hashes):,}")

    def _add_alias(self, alias: str) -> None:
        self._alias_hashes.append(name_hash(alias))
        self._alias_entries.append(len(self.hashes))

    def _concept(self, entry: Entry) -> int:
        key = "\t".join([entry.type, entry.id or f"\t{entry.name}", entry.taxon or ""])
        number = self._numbers.setdefault(key, len(self._rows))
        if number == len(self._rows):
            # orjson's own result holds on to a kilobyte.
            self._rows.append(bytes(memoryview(orjson.dumps(entry[1:]))))
            self.concept_types.append(self.types.setdefault(entry.type, len(self.types)))
            if entry.id and ":" in entry.id:
                self.prefixes[entry.id.partition(":")[0]] += 1
            if entry.taxon:
                self.taxa[entry.taxon] += 1
        elif entry.xrefs:
            *head, xrefs = orjson.loads(self._rows[number])
            merged = [*head, list(dict.fromkeys([*xrefs, *entry.xrefs]))]
            self._rows[number] = bytes(memoryview(orjson.dumps(merged)))
        return number

    def name_types(self) -> NDArray[np.uint32]:
        return np.asarray(self.concept_types, np.uint32).take(self.name_concepts)

    def parts(self) -> list[tuple[str, NDArray[np.uint32]]]:
        """The entries so far, as each graph's type and its share of the distinct names."""
        parts, name_types, hashes = [], self.name_types(), np.asarray(self.hashes)
        for kind, number in self.types.items():
            members = np.flatnonzero(name_types == number).astype(np.uint32)
            # Graphs find duplicates badly, and are best built in a random order, like that of the hashes.
            distinct = members[np.unique(hashes[members], return_index=True)[1]]
            parts += [(kind, part) for part in np.array_split(distinct, -(-len(distinct) // _GRAPH_SIZE))]
        return parts

    def save(self, folder: Path) -> None:
        self._numbers.clear()
        with (folder / "concepts.bin").open("wb") as file:
            concept_edges = np.cumsum([0, *map(file.write, self._rows)])
        self._rows.clear()
        concepts = np.asarray(self.name_concepts)
        keys = np.concatenate([self.hashes, self._alias_hashes])
        entries = np.concatenate([np.arange(len(concepts), dtype=np.uint32), self._alias_entries])
        order = keys.argsort(kind="stable")
        arrays: dict[str, NDArray[Any]] = {
            "name_edges": np.asarray(self.name_edges),
            "name_concepts": concepts,
            "concept_edges": concept_edges,
            "members": concepts.argsort(kind="stable").astype(np.uint32),
            "member_edges": np.concatenate([[0], np.bincount(concepts).cumsum()]).astype(np.uint32),
            "keys": keys[order],
            "key_entries": entries[order],
        }
        for name, values in arrays.items():
            save_array(folder / f"{name}.npy", values)


@contextmanager
def _writing_graphs(
    folder: Path, parts: list[tuple[str, NDArray[np.uint32]]], edges: Sequence[int], encoder: Encoder
) -> Iterator[Callable[[], list[dict[str, Any]]]]:
    """They are written in the background. Yields what waits for them, and describes them."""
    total, done, stop = sum(len(entries) for _, entries in parts), [0] * len(parts), Event()

    def vectors(number: int, names: mmap.mmap) -> Iterator[Vectors]:
        entries = parts[number][1]
        for start in range(0, len(entries), _BATCH):
            if stop.is_set():
                raise CancelledError
            batch = entries[start : start + _BATCH].tolist()
            yield encoder.encode([names[edges[entry] : edges[entry + 1]].decode() for entry in batch])
            done[number] += len(batch)
            log.info("indexing: %d%% of %s distinct names", 100 * sum(done) // total, f"{total:,}")

    def write(number: int) -> dict[str, Any]:
        kind, entries = parts[number]
        with (
            (folder / "names.bin").open("rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as names,
        ):
            path, dimensions = write_graph(folder / f"graph-{number}", entries, vectors(number, names))
        return {"type": kind, "file": path.name, "dimensions": dimensions}

    with ThreadPoolExecutor(min(usable_cores(), _MOST_THREADS)) as pool:
        try:
            largest_first = sorted(range(len(parts)), key=lambda number: -len(parts[number][1]))
            futures = {number: pool.submit(write, number) for number in largest_first}
            yield lambda: [futures[number].result() for number in range(len(parts))]
        finally:
            stop.set()


def _write(
    folder: Path, entries: Iterable[Entry], tail: Iterable[Entry], encoder: Encoder
) -> tuple[dict[str, Any], int]:
    """The manifest's account of the entries, and how many have no ID."""
    with (folder / "names.bin").open("wb") as names:
        store = _Store(names)
        store.add(entries)
        searchable = len(store.hashes)
        names.flush()
        with _writing_graphs(folder, store.parts(), store.name_edges, encoder) as wait_for_graphs:
            store.add(tail)
            if not store.hashes:
                raise DmnerError("there are no entries to index; give a source that has some")
            store.save(folder)
            graphs = wait_for_graphs()
    encoder.save(folder / "encoder")
    counts = np.bincount(store.name_types()).tolist(), np.bincount(store.concept_types).tolist()
    return {
        "names": len(store.hashes),
        "concepts": len(store.concept_types),
        "exact_only_names": len(store.hashes) - searchable,
        "types": {
            kind: {"names": names, "concepts": concepts}
            for kind, names, concepts in zip(store.types, *counts, strict=True)
        },
        "id_prefixes": dict(store.prefixes.most_common(20)),
        "taxa": dict(store.taxa.most_common(20)),
        "encoder": encoder.describe(),
        "graphs": graphs,
    }, store.without_id


def build_index(
    entries: Iterable[Entry],
    path: Path,
    encoder: Encoder,
    *,
    tail: Iterable[Entry] = (),
    sources: Sequence[str] = (),
    hierarchy: Iterable[bytes] = (),
) -> Summary:
    """Write an index at `path`, whole or not at all. The names of `tail` are found only by exact look-up.

    `hierarchy` gives the bytes of a link table, and is not asked for them until the entries have been read.
    """
    check_replaceable(path, "an index", MANIFEST, "files")
    with atomically(path) as folder:
        folder.mkdir()
        manifest = {"format_version": FORMAT_VERSION, "dmner_version": __version__, "sources": list(sources)}
        written, without_id = _write(folder, entries, tail, encoder)
        manifest |= written
        if start := next(pieces := iter(hierarchy), None):
            with (folder / HIERARCHY).open("wb") as table:
                table.writelines(chain([start], pieces))
        files = sorted(file for file in folder.rglob("*") if file.is_file())
        manifest["files"] = {file.relative_to(folder).as_posix(): fingerprint(file) for file in files}
        (folder / MANIFEST).write_text(json.dumps(manifest, indent=1) + "\n", encoding="utf-8")
    by_type = {kind: counts["concepts"] for kind, counts in written["types"].items()}
    return Summary(written["names"], written["concepts"], without_id, by_type, bool(start))
