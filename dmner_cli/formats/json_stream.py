"""JSON that is not laid out a record a line: an array, a collection, or what `jq .` prints."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from dmner_cli.errors import first_line
from dmner_cli.formats.source import CUT_SHORT, MAX_MARKUP, TOO_LONG, BadRecord, Draft, Source


@contextmanager
def shaped_like(description: str) -> Iterator[None]:
    """Wrap code that walks another tool's JSON, where any key may be missing or of the wrong kind."""
    try:
        yield
    except (AttributeError, LookupError, TypeError, ValueError, OverflowError) as error:
        cause = f"no {error}" if isinstance(error, KeyError) else first_line(error)
        raise BadRecord(f"this is not {description} ({cause}); mend it, or check --from") from None


def values(source: Source, path: str) -> Iterator[Any]:
    """Each value at an ijson `path`, as soon as it is complete."""
    import ijson

    complete = ijson.sendable_list()
    parser = ijson.items_coro(complete, path, multiple_values=True)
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
                    parser.send(data)
            except UnicodeError:
                problem = source.undecodable()
            except ijson.JSONError as error:
                problem = f"broken JSON ({first_line(error)}); mend it, or export the file again"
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
        try:
            raw = json.dumps(value, ensure_ascii=False, default=float)
        except RecursionError:
            raise source.fault(
                "the JSON nests deeper than any real document; check where it came from"
            ) from None
        yield Draft(source.line, raw, partial(parse, json.loads(raw)), number)
