"""The `filter` step."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from dmner_cli.errors import UsageError
from dmner_cli.formats.identifiers import as_curie
from dmner_cli.pipeline import (
    OnError,
    Step,
    StepOptions,
    check_range,
    listed,
    warn_of_unknown_types,
    watching_types,
)
from dmner_cli.records import BUNDLED_TYPES, Entity, Record, canonical_type, id_score
from dmner_cli.text.contexts import ContextSelection, context_names, expecting_context
from dmner_cli.validation import check_encoding

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class FilterOptions(StepOptions):
    """Each field is the flag of the same name. A mention is selected when it meets all that are set."""

    types: Sequence[str] | None = None
    ids: Sequence[str] | None = None
    """CURIEs, or prefixes that end in a colon."""
    under: Sequence[str] | None = None
    """IDs or names of concepts in the `dictionaries`."""
    dictionaries: Sequence[str] = ()
    dictionary_encoding: str | None = None
    min_score: float | None = None
    min_similarity: float | None = None
    min_id_score: float | None = None
    linked: bool | None = None
    context: Sequence[str] | None = None
    without_context: Sequence[str] | None = None
    documents: bool = False
    invert: bool = False
    FILES = ("dictionaries",)

    def __post_init__(self) -> None:
        self._set(types=self._types(self.types), ids=None if self.ids is None else listed(self.ids))
        self._set(
            context=context_names("--context", self.context),
            without_context=context_names("--without-context", self.without_context),
        )
        self._set(
            under=None if self.under is None else listed(self.under), dictionaries=listed(self.dictionaries)
        )
        if self.dictionaries and self.under is None:
            raise UsageError("a dictionary only gives --under its hierarchy; add --under ID, or leave it out")
        check_encoding("--dictionary-encoding", self.dictionary_encoding)
        for name in "min_score", "min_similarity", "min_id_score":
            check_range(name, getattr(self, name), 0, 1)

    def load(self) -> "Filter":
        return Filter(**vars(self))

    def contents(self) -> object:
        from dmner_cli.terminology.hierarchy import hierarchy_identity

        return self.under and hierarchy_identity(self.dictionaries)


class _Under:
    """Whether a mention is of one of some concepts, or of a narrower one."""

    def __init__(self, options: FilterOptions) -> None:
        from dmner_cli.terminology.hierarchy import open_hierarchy

        self._hierarchy = open_hierarchy(options.dictionaries, options.type_map, options.dictionary_encoding)
        self._roots = self._hierarchy.resolve_all(options.under or ())

    def selects(self, entity: Entity) -> bool:
        return any(self._hierarchy.within(each, self._roots) for each in self._hierarchy.concepts(entity))

    def watching(self, records: Iterable[Record]) -> Iterator[Record]:
        """Pass records through, and warn if no mention could be under anything."""
        mentions = linked = known = False
        for record in records:
            for entity in () if known else record.get("entities", ()):
                mentions, linked = True, linked or bool(entity.get("ids"))
                known = known or any(map(self._hierarchy.has, self._hierarchy.concepts(entity)))
            yield record
        if mentions and not linked:
            log.warning("--under: no mention has an ID; put dmner match before this command")
        elif linked and not known and all(map(self._hierarchy.has, self._roots)):
            log.warning("--under: no mention's ID is in the hierarchy; give the same -d DICT as to match")


def _id_names(entity: Entity) -> Iterator[str]:
    for curie in (*entity.get("ids", ()), *entity.get("xrefs", ())):
        prefix, colon, _ = str(curie).lower().partition(":")
        yield from (str(curie).lower(), prefix + colon)


def _is_sure(entity: Entity, least: float) -> bool:
    score = id_score(entity)
    return score is not None and score >= least


class Filter(Step):
    """Keeps some of the mentions, or the documents that have them, as `dmner filter` does."""

    def __init__(self, *, on_error: OnError = "stop", **options: Any) -> None:
        self.options = FilterOptions(**options)
        super().__init__(self.options, on_error)
        self._ids = {form.lower() for curie in self.options.ids or () for form in (curie, as_curie(curie))}
        self._under = None if self.options.under is None else _Under(self.options)
        self._context = ContextSelection(self.options.context, self.options.without_context)

    def selects(self, entity: Entity) -> bool:
        wanted = self.options
        return (
            (wanted.types is None or entity.get("type") in wanted.types)
            and (wanted.ids is None or not self._ids.isdisjoint(_id_names(entity)))
            and (self._under is None or self._under.selects(entity))
            # A span with no score was not guessed, but one with no similarity was not linked.
            and (wanted.min_score is None or entity.get("score", 1.0) >= wanted.min_score)
            and (wanted.min_similarity is None or entity.get("similarity", -2.0) >= wanted.min_similarity)
            and (wanted.min_id_score is None or _is_sure(entity, wanted.min_id_score))
            and (wanted.linked is None or bool(entity.get("ids")) == wanted.linked)
            and self._context.selects(entity)
        )

    def process(self, record: Record) -> Record:
        result, types, invert = record.copy(), self.options.types, self.options.invert
        if "entities" in record:
            result["entities"] = [each for each in record["entities"] if self.selects(each) != invert]
        if types is not None and "annotated_types" in record:
            result["annotated_types"] = [
                kind for kind in record["annotated_types"] if (kind in types) != invert
            ]
        return result

    def run(self, records: Iterable[Record], threads: int = 1) -> Iterator[Record]:
        records = watching_types(records, self._compare_types)
        if self.options.context or self.options.without_context:
            records = expecting_context(records)
        if self._under:
            records = self._under.watching(records)
        if not self.options.documents:
            return map(self.process, records)
        return (
            each
            for each in records
            if any(map(self.selects, each.get("entities", ()))) != self.options.invert
        )

    def _compare_types(self, seen: set[str]) -> None:
        bundled = (canonical_type(kind, self.type_map) for kind in BUNDLED_TYPES)
        warn_of_unknown_types(self.options.types or (), [*bundled, *sorted(seen)])
