"""The `match` step. Nothing heavy is imported until it is loaded."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from dmner_cli.errors import UsageError
from dmner_cli.pipeline import (
    Files,
    Names,
    OnError,
    Step,
    StepOptions,
    as_records,
    check_choice,
    check_range,
    listed,
    warn_of_unknown_types,
    watching_types,
)
from dmner_cli.records import BUNDLED_TYPES, OTHER, Record, canonical_type
from dmner_cli.storage import BUNDLED_DICTIONARIES, BUNDLED_MODELS
from dmner_cli.text.organisms import parse_taxon
from dmner_cli.validation import check_encoding

log = logging.getLogger(__name__)

Rule = Literal["combined", "nearest"]


@dataclass(frozen=True, kw_only=True)
class MatchOptions(StepOptions):
    """Each field is the flag of the same name."""

    dictionaries: Sequence[str] = ()
    types: Sequence[str] | None = None
    rule: Rule = "combined"
    top_k: int = 0
    taxon: str | None = None
    min_similarity: float | None = None
    min_id_score: float | None = None
    usage: Sequence[str] = ()
    dictionary_encoding: str | None = None
    FILES = ("dictionaries", "usage")

    def __post_init__(self) -> None:
        self._set(
            dictionaries=listed(self.dictionaries) or ["default"],
            usage=listed(self.usage),
            types=self._types(self.types) or None,
            taxon=None if self.taxon is None else parse_taxon(str(self.taxon)),
        )
        check_choice("rule", self.rule, Rule)
        check_range("top_k", self.top_k, 0)
        check_range("min_similarity", self.min_similarity, -1, 1)
        check_range("min_id_score", self.min_id_score, 0, 1)
        check_encoding("--dictionary-encoding", self.dictionary_encoding)

    def load(self) -> "Matcher":
        return Matcher(**vars(self))

    def prepare(self) -> None:
        self.load()

    def contents(self) -> object:
        from dmner_cli.matching.ranker import RANKER
        from dmner_cli.terminology.cache import file_checksum
        from dmner_cli.terminology.dictionaries import identity

        bundled = [
            *sorted(BUNDLED_DICTIONARIES.glob("*.*z")),
            *sorted((BUNDLED_MODELS / "names").iterdir()),
            RANKER,
        ]
        return identity(self.dictionaries), list(map(file_checksum, [*bundled, *map(Path, self.usage)]))


class Matcher(Step):
    """Gives spans their types and identifiers, as `dmner match` does. The first dictionary wins ties."""

    def __init__(
        self, dictionaries: Files = "default", *, on_error: OnError = "stop", **options: Any
    ) -> None:
        from dmner_cli.matching.linking import Linker
        from dmner_cli.terminology.dictionaries import open_dictionary

        self.options = own = MatchOptions(dictionaries=listed(dictionaries), **options)
        super().__init__(own, on_error)
        indexes = [open_dictionary(name, own.type_map, own.dictionary_encoding) for name in own.dictionaries]
        self._linker = Linker(indexes, own)
        self._held = [kind for kind in self._linker.types if kind != OTHER]
        if own.rule == "nearest":
            self._check_types()

    def process(self, record: Record) -> Record:
        return self._linker.link(record)

    def run(self, records: Iterable[Record], threads: int = 1) -> Iterator[Record]:
        return map(self.process, watching_types(records, self._compare_types))

    def match_names(self, terms: Names) -> Iterator[Record]:
        """For each term, a record whose one span is the term. It has a type only if it is linked."""
        return self.run_names(as_records(terms, self.on_error))

    def run_names(self, records: Iterable[Record]) -> Iterator[Record]:
        self._check_types()
        self._compare_types(set())
        return map(self._linker.link_name, records)

    def _check_types(self) -> None:
        wanted, held = self.options.types, self._linker.types
        if wanted and not set(wanted) & {*held, canonical_type("Variant", self.type_map)}:
            raise UsageError(
                f"--types {','.join(wanted)} leaves nothing, as the dictionary holds {', '.join(held)}; "
                "name some of those, or give another dictionary"
            )

    def _compare_types(self, seen: set[str]) -> None:
        bundled = [canonical_type(kind, self.type_map) for kind in BUNDLED_TYPES]
        warn_of_unknown_types(self.options.types or (), [*bundled, *self._held, *sorted(seen)])
        seen = seen - {canonical_type("Variant", self.type_map)}
        if self.options.rule == "combined" and self._held and seen and not seen & {"", *self._held}:
            log.warning(
                "the dictionary holds %s and the spans are %s, so few will get an ID; rename one side "
                "(--map-type OLD=NEW), add -d default, or let the dictionary decide (--rule nearest)",
                ", ".join(self._held[:10]),
                ", ".join(sorted(seen)[:10]),
            )
