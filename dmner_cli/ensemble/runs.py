"""Read several runs side by side, checking that they hold the same documents."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from dmner_cli.errors import DmnerError
from dmner_cli.records import Record

_EARLY_LINE = re.compile(r"(.+:)?\d{1,3}")
_SPACE = re.compile(r"\s")
_REMEDY = "give runs over the same documents in the same order"


def _comparable(text: str) -> str:
    """Formats differ in how they keep line breaks, which moves no offset."""
    return _SPACE.sub(" ", text.rstrip())


def in_step(runs: Sequence[tuple[str, Iterable[Record]]]) -> Iterator[list[Record]]:
    """Each document's record from every named run. Ids must agree, except in runs that number their lines."""
    names = [name for name, _ in runs]
    identified: list[int] = []
    for count, found in enumerate(zip_longest(*(records for _, records in runs))):
        if None in found:
            longer = next(name for name, record in zip(names, found, strict=True) if record is not None)
            raise DmnerError(
                f"{names[found.index(None)]}: ends after {count} document{'s' * (count != 1)}, "
                f"but {longer} goes on; {_REMEDY}"
            )
        if count == 0:
            identified = [run for run, record in enumerate(found) if not _EARLY_LINE.fullmatch(record["id"])]
        for run in identified[1:]:
            if (theirs := found[run]["id"]) != (ours := found[identified[0]]["id"]):
                raise DmnerError(
                    f"{names[run]}: document {count + 1} is {theirs}, "
                    f"but in {names[identified[0]]} it is {ours}; {_REMEDY}"
                )
        for name, record in zip(names[1:], found[1:], strict=True):
            if record["text"] != found[0]["text"]:
                theirs, ours = _comparable(record["text"]), _comparable(found[0]["text"])
                if theirs != ours:
                    at = next(at for at, (a, b) in enumerate(zip_longest(ours, theirs)) if a != b)
                    raise DmnerError(
                        f"{name}: the text of document {count + 1} differs at character {at}: "
                        f"{theirs[at : at + 20]!a}, but {ours[at : at + 20]!a} in {names[0]}; {_REMEDY}"
                    )
        yield list(found)
