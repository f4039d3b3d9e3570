"""JSON that is not laid out a record a line: an array, a collection, or what `jq .` prints."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import accumulate
from typing import Any

import ijson

from dmner_cli.errors import BadRecord, first_line
from dmner_cli.formats.source import CUT_SHORT, MAX_MARKUP, Draft, Source
from dmner_cli.validation import MAX_CHARACTERS, TOO_LONG

_MAX_DEPTH = 256
_STEPS = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}


@contextmanager
def shaped_like(description: str) -> Iterator[None]:
    """Wrap code that walks another tool's JSON, where any key may be missing or of the wrong kind."""
    try:
        yield
    except (AttributeError, LookupError, TypeError, ValueError, OverflowError) as error:
        cause = f"no {error}" if isinstance(error, KeyError) else first_line(error)
        raise BadRecord(f"this is not {description} ({cause}); correct it, or check --from") from None


class Guard:
    """Reads ahead of ijson, whose memory is quadratic in the depth, and time in a string's length."""

    def __init__(self) -> None:
        self._events = ijson.sendable_list()
        self._parser = ijson.basic_parse_coro(self._events, multiple_values=True)
        self._depth = self._token = 0

    def check(self, data: bytes, characters: int) -> None:
        with suppress(ijson.JSONError):
            self._parser.send(data)
        self._token = 0 if self._events else self._token + characters
        depths = list(accumulate((_STEPS.get(event, 0) for event, _ in self._events), initial=self._depth))
        self._depth = depths[-1]
        self._events.clear()
        if max(depths) > _MAX_DEPTH:
            raise BadRecord(f"the JSON nests more than {_MAX_DEPTH} deep; check where it came from")
        if self._token > MAX_CHARACTERS:
            raise BadRecord(TOO_LONG)


def values(source: Source, path: str) -> Iterator[Any]:
    """Each value at an ijson `path`, as soon as it is complete."""
    complete = ijson.sendable_list()
    parser, guard = ijson.items_coro(complete, path, multiple_values=True), Guard()
    size, started = 0, False
    for text in source.decoded():
        # A line at a time, so that a fault can be placed.
        for number, piece in enumerate((text if started else text.lstrip("\ufeff \t\r")).split("\n")):
            source.line += number > 0
            started = started or bool(piece.strip())
            size += len(piece)
            problem = TOO_LONG if size > MAX_MARKUP else None
            try:
                if data := b"\n" * (number > 0) + piece.encode():
                    guard.check(data, len(piece))
                    parser.send(data)
            except BadRecord as error:
                problem = str(error)
            except UnicodeError:
                problem = source.undecodable()
            except ijson.JSONError as error:
                problem = f"broken JSON ({first_line(error)}); correct it, or export the file again"
            yield from complete
            if problem:
                raise source.fault(problem)
            size = 0 if complete else size
            complete.clear()
    try:
        if started:
            parser.close()
    except ijson.JSONError:
        raise source.fault(CUT_SHORT) from None


def drafts(source: Source, path: str, parse: Callable[[Any], dict[str, Any]]) -> Iterator[Draft]:
    for number, value in enumerate(values(source, path), 1):
        # ijson gives decimals, and its floats would cost the integers past 64 bits.
        raw = json.dumps(value, ensure_ascii=False, default=float)
        yield Draft(source.line, raw, partial(parse, json.loads(raw)), number)
