"""The records that a recipe names."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

import orjson

from dmner_cli.errors import InputError
from dmner_cli.formats import ReadOptions, read_records
from dmner_cli.records import OTHER, Entity, Record, canonical_type
from dmner_cli.terminology.dictionaries import dictionary_entries
from dmner_cli.training.recipe import Corpus, Recipe

log = logging.getLogger(__name__)


class Corpora:
    """Reads each file once, up front, so that bad data is found before any training starts."""

    def __init__(self, recipe: Recipe, folder: Path, reading: ReadOptions) -> None:
        self._folder, self._reading = folder, reading
        self._files: dict[tuple[str, str], list[Record]] = {}
        self.excluded = {
            id_ for name in recipe.exclude for id_ in (folder / name).read_text(encoding="utf-8-sig").split()
        }
        self.short_forms = _read_short_forms(folder / recipe.short_forms) if recipe.short_forms else None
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
            if not (for_training and record["id"] in self.excluded)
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


def _read_short_forms(path: Path) -> dict[str, str]:
    return {entry.name: entry.type for entry in dictionary_entries(str(path))}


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
