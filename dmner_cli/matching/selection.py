"""`filter`: keep some of the mentions, or the documents that have them."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from dmner_cli.records import Entity, Record


@dataclass(frozen=True, kw_only=True)
class Selection:
    """A mention is selected when it meets every condition that is set, or with `invert` when it does not."""

    types: Collection[str] | None = None
    ids: Collection[str] | None = None
    """CURIEs, or prefixes that end in a colon, in lower case."""
    min_score: float | None = None
    min_similarity: float | None = None
    linked: bool | None = None
    invert: bool = False

    def selects(self, entity: Entity) -> bool:
        return self.invert != (
            (self.types is None or entity.get("type") in self.types)
            and (self.ids is None or any(name in self.ids for name in _id_names(entity)))
            # A span with no score was not guessed, but one with no similarity was not linked.
            and (self.min_score is None or entity.get("score", 1.0) >= self.min_score)
            and (self.min_similarity is None or entity.get("similarity", -2.0) >= self.min_similarity)
            and (self.linked is None or bool(entity.get("ids")) == self.linked)
        )


def _id_names(entity: Entity) -> Iterator[str]:
    for curie in (*entity.get("ids", ()), *entity.get("xrefs", ())):
        prefix, colon, _ = str(curie).lower().partition(":")
        yield from (str(curie).lower(), prefix + colon)


def filter_mentions(records: Iterable[Record], selection: Selection) -> Iterator[Record]:
    """Every record, with only its selected mentions."""
    for record in records:
        result = record.copy()
        if "entities" in record:
            result["entities"] = list(filter(selection.selects, record["entities"]))
        if selection.types is not None and "annotated_types" in record:
            kinds = record["annotated_types"]
            result["annotated_types"] = [
                kind for kind in kinds if (kind in selection.types) != selection.invert
            ]
        yield result


def filter_documents(
    records: Iterable[Record], selection: Selection, *, invert: bool = False
) -> Iterator[Record]:
    """The records that have a selected mention, or with `invert` those that have none, unchanged."""
    return (record for record in records if any(map(selection.selects, record.get("entities", ()))) != invert)
