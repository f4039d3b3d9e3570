"""The mentions to show in a document, and how to nest them when they overlap."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from dmner_cli.formats.identifiers import as_curie
from dmner_cli.records import BUNDLED_TYPES, Entity, Record
from dmner_cli.scoring import Criteria, align

Verdict = Literal["", "right", "wrong ID", "no ID", "missed", "false alarm", "not scored"]


class Mark(NamedTuple):
    entity: Entity
    verdict: Verdict = ""
    gold: Entity | None = None
    """The gold mention that it answers."""

    @property
    def type(self) -> str:
        return self.entity.get("type", "untyped")


class Marked(NamedTuple):
    record: Record
    marks: list[Mark]
    gold: Record | None = None
    criteria: Criteria = Criteria()


class Piece(NamedTuple):
    """One step of drawing a document. A mark that is cut by another opens and closes more than once."""

    step: Literal["text", "open", "close", "break"]
    text: str = ""
    mark: int = -1
    edge: bool = False
    """Whether this is the mark's own start or end, and not a cut."""


def curies(entity: Entity) -> list[str]:
    """The mention's IDs, as `score` compares them."""
    return [as_curie(identifier, entity.get("type", "")) for identifier in entity.get("ids", ())]


def _link_verdict(gold: Entity, entity: Entity) -> Verdict:
    """Of a mention whose span is right. One with no `ids` at all has not been through `match`."""
    if not gold.get("ids") or "ids" not in entity:
        return "right"
    if not entity["ids"]:
        return "no ID"
    return "right" if curies(entity)[0] in curies(gold) else "wrong ID"


def marked(record: Record, gold: Record | None = None, criteria: Criteria | None = None) -> Marked:
    """With `gold`, each mention gets the verdict that `score` gives it, and the misses join them."""
    entities, criteria = record.get("entities", []), criteria or Criteria()
    if gold is None:
        marks = [Mark(entity) for entity in entities]
    else:
        right, missed, spurious = align(gold, record, criteria)
        judged = {id(entity): Mark(entity, _link_verdict(answer, entity), answer) for answer, entity in right}
        judged.update((id(entity), Mark(entity, "false alarm")) for entity in spurious)
        marks = [judged.get(id(entity), Mark(entity, "not scored")) for entity in entities]
        marks += [Mark(entity, "missed") for entity in missed]
    marks.sort(key=lambda mark: (mark.entity["start"], -mark.entity["end"]))
    return Marked(record, marks, gold, criteria)


def pieces(document: Marked) -> Iterator[Piece]:
    """The text, with marks that open and close in nested order, and a break where a passage starts."""
    record, marks = document.record, document.marks
    starts: dict[int, list[int]] = {}
    for number, mark in enumerate(marks):
        starts.setdefault(mark.entity["start"], []).append(number)
    ends = [min(mark.entity["end"], len(record["text"])) for mark in marks]
    breaks = {passage["start"] for passage in record.get("passages", ())} - {0}
    stack: list[int] = []
    position = 0
    for edge in sorted({*starts, *ends, *breaks, len(record["text"])}):
        if edge > position:
            yield Piece("text", record["text"][position:edge])
        position = edge
        depth = next((depth for depth, number in enumerate(stack) if ends[number] <= edge), len(stack))
        stack, closing = stack[:depth], stack[depth:]
        for number in reversed(closing):
            yield Piece("close", mark=number, edge=ends[number] <= edge)
        going_on = [number for number in closing if ends[number] > edge]
        if edge in breaks and not stack and not going_on:
            yield Piece("break", mark=edge)
        for number in going_on + starts.get(edge, []):
            if ends[number] > edge:
                stack.append(number)
                yield Piece("open", mark=number, edge=number not in going_on)


class Palette:
    """Numbers the types' styles. The bundled types always have the same ones."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._numbers = {name: number for number, name in enumerate(BUNDLED_TYPES)}

    def __getitem__(self, name: str) -> int:
        return self._numbers.setdefault(name, len(self._numbers)) % self._size
