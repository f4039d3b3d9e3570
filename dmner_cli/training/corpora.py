"""The records that a recipe names, and copies of them with other names in place of their mentions."""

import logging
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

import orjson

from dmner_cli.errors import InputError
from dmner_cli.formats import ReadOptions, read_records
from dmner_cli.records import OTHER, Entity, Entry, Passage, Record, Span, canonical_type
from dmner_cli.training.recipe import Corpus, Recipe

log = logging.getLogger(__name__)

_SWAP_CHANCE = 0.5
_SWAP_NAME_LENGTH = 32


class Corpora:
    """Reads each file once, up front, so that bad data is found before any training starts."""

    def __init__(self, recipe: Recipe, folder: Path, reading: ReadOptions) -> None:
        self._folder, self._reading = folder, reading
        self._files: dict[tuple[str, str], list[Record]] = {}
        self._excluded = {
            id_ for name in recipe.exclude for id_ in (folder / name).read_text(encoding="utf-8-sig").split()
        }
        self.checksums: dict[str, str] = {}
        """Of each file's records as they were read, so that a pipe or a gzipped copy has one too."""
        for corpus in (*recipe.dev, *(corpus for phase in recipe.phases for corpus in phase.corpora)):
            for name in corpus.files:
                self._read(name, corpus.map_type)

    def _read(self, name: str, type_map: dict[str, str]) -> list[Record]:
        key = name, repr(type_map)
        if key not in self._files:
            log.info("reading %s", name)
            options = replace(self._reading, type_map={**self._reading.type_map, **type_map})
            self._files[key] = list(read_records([name if name == "-" else self._folder / name], options))
            digest = sha256()
            for record in self._files[key]:
                digest.update(orjson.dumps(record, option=orjson.OPT_SORT_KEYS))
            self.checksums[name] = digest.hexdigest()
        return self._files[key]

    def records(self, corpus: Corpus, *, for_training: bool = True) -> list[Record]:
        records = (record for name in corpus.files for record in self._read(name, corpus.map_type))
        return [
            _restricted(record, corpus.types)
            for record in records
            if not (for_training and record["id"] in self._excluded)
        ]

    def types(self, corpus: Corpus) -> set[str]:
        """The types of a corpus's mentions, which must all have one."""
        found = set()
        for name in corpus.files:
            for record in self.records(replace(corpus, files=(name,))):
                for entity in record.get("entities", ()):
                    if "type" not in entity:
                        raise InputError(
                            "stdin" if name == "-" else name,
                            None,
                            f"a mention in record {record['id']} has no type; give each one a type, "
                            "or learn boundaries alone with --untyped",
                        )
                    found.add(entity["type"])
        return found - {OTHER}


def _restricted(record: Record, types: Sequence[str] | None) -> Record:
    if types is None:
        return record
    wanted = [canonical_type(kind) for kind in types]
    # Bare B/I/O tags are of the corpus's one type.
    typed = (
        Entity(type=wanted[0], **e) if "type" not in e and len(wanted) == 1 else e
        for e in record.get("entities", ())
    )
    return {**record, "entities": [e for e in typed if e.get("type") in wanted], "annotated_types": wanted}


def swap_names(entries: Iterable[Entry]) -> dict[str, list[str]]:
    """For each type, the dictionary's names that could stand in a sentence."""
    names = defaultdict(list)
    for name, kind, *_ in entries:
        if len(name) <= _SWAP_NAME_LENGTH and ", " not in name:
            names[kind].append(name)
    return dict(names)


def swapped(
    records: Iterable[Record], names: Mapping[str, list[str]], rng: random.Random
) -> Iterator[Record]:
    """Copies in which about half of the mentions, each throughout its document, bear a dictionary's name."""
    for record in records:
        text, length, at = record["text"], 0, 0
        parts, entities = [], []
        shifts = [(0, 0)]
        chosen: dict[str, str] = {}
        for entity in record.get("entities", ()):
            start, end, kind = entity["start"], entity["end"], entity.get("type", "")
            if start < at:
                continue
            old = text[start:end]
            if old not in chosen:
                chosen[old] = old
                if kind in names and rng.random() < _SWAP_CHANCE:
                    chosen[old] = _like(old, names[kind], rng)
            parts += [text[at:start], chosen[old]]
            length += start - at + len(chosen[old])
            entities.append(Entity(start=length - len(chosen[old]), end=length, type=kind))
            at = end
            shifts.append((end, length - end))

        def moved(offset: int, shifts: list[tuple[int, int]] = shifts) -> int:
            return offset + next(shift for after, shift in reversed(shifts) if after <= offset)

        if any(old != new for old, new in chosen.items()):
            yield {
                **record,
                "text": "".join([*parts, text[at:]]),
                "entities": entities,
                "passages": [
                    Passage(start=moved(p["start"]), end=moved(p["end"])) for p in record.get("passages", ())
                ],
                "unknown": [
                    Span(start=moved(s["start"]), end=moved(s["end"])) for s in record.get("unknown", ())
                ],
            }


def _like(old: str, names: list[str], rng: random.Random) -> str:
    """A name of about the same length and case, so that a symbol replaces a symbol."""
    new = min(rng.choices(names, k=4), key=lambda name: abs(len(name) - len(old)))
    if old[:1].islower() and new.istitle():
        return new.lower()
    return new
