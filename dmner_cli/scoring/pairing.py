"""Which gold document goes with which predicted one."""

import logging
import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from itertools import zip_longest
from typing import cast

from dmner_cli.errors import DmnerError
from dmner_cli.records import Record
from dmner_cli.validation import quoted

log = logging.getLogger(__name__)

_EARLY_LINE = re.compile(r"(.+:)?\d{1,3}")


def _check_text(gold: Record, predicted: Record, names: tuple[str, str]) -> None:
    ours, theirs = gold["text"], predicted["text"]
    # Formats differ in whether they keep a line's end, or a line break at all, and neither moves an offset.
    if ours != theirs and re.sub(r"\s", " ", ours.rstrip()) != re.sub(r"\s", " ", theirs.rstrip()):
        at = next(i for i, (a, b) in enumerate(zip_longest(ours, theirs)) if a != b)
        raise DmnerError(
            f"the text of document {gold['id']} differs from character {at}: {quoted(ours[at : at + 20])} "
            f"in {names[0]}, {quoted(theirs[at : at + 20])} in {names[1]}; tag the gold file itself"
        )


def paired(
    gold: Iterable[Record],
    predicted: Iterable[Record],
    *,
    names: tuple[str, str] = ("the gold", "the predictions"),
    skip_unpaired: bool = False,
) -> Iterator[tuple[Record, Record]]:
    """Pair by id, or by position where the ids are line numbers. Only documents out of order are held."""
    waiting: tuple[dict[str, deque[Record]], ...] = ({}, {})
    numbered = False
    for position, both in enumerate(zip_longest(gold, predicted)):
        if position == 0:
            numbered = any(record and _EARLY_LINE.fullmatch(record["id"]) for record in both)
        if numbered and all(both) and both[0]["text"].rstrip() == both[1]["text"].rstrip():
            yield both
            continue
        for side, record in enumerate(both):
            if record is None:
                continue
            if partners := waiting[1 - side].get(record["id"]):
                pair = (partners.popleft(), record) if side else (record, partners.popleft())
                if not partners:
                    del waiting[1 - side][record["id"]]
                _check_text(pair[0], pair[1], names)
                yield pair
            else:
                waiting[side].setdefault(record["id"], deque()).append(record)
    cause = "at the same position the texts differ" if numbered and all(waiting) else "by id"
    _report(waiting, names, cause, skip_unpaired)


def paired_with_table(
    gold: Iterable[Record] | dict[str, Record],
    predicted: Iterable[Record] | dict[str, Record],
    *,
    names: tuple[str, str] = ("the gold", "the predictions"),
    skip_unpaired: bool = False,
) -> Iterator[tuple[Record, Record]]:
    """As `paired`, but a side may be a table of relations, by id. A document with none has no row there."""

    def entry(table: dict[str, Record], name: str) -> Record:
        return table.pop(name, None) or Record(id=name, text="")

    if isinstance(gold, dict) and isinstance(predicted, dict):
        yield from ((entry(gold, name), entry(predicted, name)) for name in gold | predicted)
    elif isinstance(gold, dict):
        yield from ((entry(gold, record["id"]), record) for record in cast(Iterable[Record], predicted))
    elif isinstance(predicted, dict):
        yield from ((record, entry(predicted, record["id"])) for record in gold)
    else:
        yield from paired(gold, predicted, names=names, skip_unpaired=skip_unpaired)
    left = [{name: [name] for name in side} if isinstance(side, dict) else {} for side in (gold, predicted)]
    _report(left, names, "by id", skip_unpaired)


def _report(
    waiting: Sequence[Mapping[str, Sized]], names: tuple[str, str], cause: str, skip_unpaired: bool
) -> None:
    problems = [
        f"{(n := sum(map(len, left.values())))} document{'s' * (n > 1)} of {names[side]} "
        f"(first {next(iter(left))}) found no partner in {names[1 - side]}"
        for side, left in enumerate(waiting)
        if left
    ]
    if problems and not skip_unpaired:
        raise DmnerError(
            f"the documents do not pair up ({cause}): {', and '.join(problems)}; "
            "tag the gold file itself, or add --unpaired skip"
        )
    for problem in problems:
        log.warning("%s; they are left out", problem)
