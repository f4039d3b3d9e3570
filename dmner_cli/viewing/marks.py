"""The mentions to show in a document, and how to nest them when they overlap."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from dmner_cli.records import BUNDLED_TYPES, Entity, Record
from dmner_cli.scoring import Criteria, align

Verdict = Literal["", "right", "missed", "false alarm", "not scored"]


class Mark(NamedTuple):
    entity: Entity
    verdict: Verdict = ""

    @property
    def type(self) -> str:
        return self.entity.get("type", "untyped")


class Marked(NamedTuple):
    record: Record
    marks: list[Mark]


class Piece(NamedTuple):
    """One step of drawing a document. A mark that is cut by another opens and closes more than once."""

    step: Literal["text", "open", "close", "break"]
    text: str = ""
    mark: int = -1
    edge: bool = False
    """Whether this is the mark's own start or end, and not a cut."""


def marked(record: Record, gold: Record | None = None, criteria: Criteria | None = None) -> Marked:
    """With `gold`, each mention gets the verdict that `score` gives it, and the misses join them."""
    entities = record.get("entities", [])
    if gold is None:
        marks = [Mark(entity) for entity in entities]
    else:
        right, missed, spurious = align(gold, record, criteria or Criteria())
        verdicts: dict[int, Verdict] = {id(entity): "right" for _, entity in right}
        verdicts.update((id(entity), "false alarm") for entity in spurious)
        marks = [Mark(entity, verdicts.get(id(entity), "not scored")) for entity in entities]
        marks += [Mark(entity, "missed") for entity in missed]
    return Marked(record, sorted(marks, key=lambda mark: (mark.entity["start"], -mark.entity["end"])))


def pieces(document: Marked) -> Iterator[Piece]:
    """The text, with marks that open and close in nested order, and a break where a passage starts."""
    record, marks = document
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
