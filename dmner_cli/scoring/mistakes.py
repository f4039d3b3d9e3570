"""What went wrong, mention by mention."""

from collections.abc import Callable, Iterator
from typing import Literal, TypedDict

from dmner_cli.records import Entity, Record
from dmner_cli.scoring.alignment import Criteria, align, one_to_one, same_span, same_type

Kind = Literal["miss", "false_alarm", "wrong_boundary", "wrong_type", "wrong_id"]
_CONTEXT = 40


class Mistake(TypedDict):
    id: str
    error: Kind
    gold: Entity | None
    predicted: Entity | None
    start: int
    end: int
    before: str
    text: str
    after: str


def _in_context(record: Record, kind: Kind, gold: Entity | None, predicted: Entity | None) -> Mistake:
    spans = [entity for entity in (gold, predicted) if entity]
    start, end, text = min(s["start"] for s in spans), max(s["end"] for s in spans), record["text"]
    return Mistake(
        id=record["id"],
        error=kind,
        gold=gold,
        predicted=predicted,
        start=start,
        end=end,
        before=text[max(0, start - _CONTEXT) : start],
        text=text[start:end],
        after=text[end : end + _CONTEXT],
    )


def mistakes(gold: Record, predicted: Record, criteria: Criteria) -> Iterator[Mistake]:
    """Each false negative and false positive once, in text order. Two that overlap are told as one."""
    _, missed, spurious = align(gold, predicted, criteria)
    typed = criteria.match != "boundary"
    explanations: list[tuple[Kind, Callable[[Entity, Entity], bool]]] = [
        ("wrong_id", Criteria(criteria.match).accepts),
        ("wrong_type", same_span),
        ("wrong_boundary", lambda ours, theirs: not typed or same_type(ours, theirs)),
    ]
    if criteria.match == "overlap":
        explanations.append(("wrong_type", lambda ours, theirs: True))
    found = []
    for kind, explains in explanations:
        pairs, missed, spurious = one_to_one(missed, spurious, explains)
        found += [_in_context(gold, kind, *pair) for pair in pairs]
    found += [_in_context(gold, "miss", entity, None) for entity in missed]
    found += [_in_context(gold, "false_alarm", None, entity) for entity in spurious]
    return iter(sorted(found, key=lambda mistake: (mistake["start"], mistake["end"])))
