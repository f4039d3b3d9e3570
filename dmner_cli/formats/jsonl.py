"""dmner's own format: a JSON object a line."""

import json
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

import orjson

from dmner_cli.errors import BadRecord
from dmner_cli.formats.options import ReadOptions
from dmner_cli.formats.source import Draft, Source
from dmner_cli.validation import MAX_CHARACTERS, quoted

_LONG_INTEGER = re.compile(r"[:,\[]\s*-?\d{19}")


def _allowance(start: str) -> int:
    """The mentions of a text within the limit take several times its room, and must still be readable."""
    return MAX_CHARACTERS * (8 if '"start"' in start else 1)


def _writable(value: object) -> bool:
    """orjson reads four times as deep as it writes."""
    try:
        orjson.dumps(value)
    except orjson.JSONEncodeError:
        return False
    return True


def _parse(line: str) -> dict[str, Any]:
    try:
        value = orjson.loads(line)
    except orjson.JSONDecodeError as error:
        rest = line[error.pos :]
        if rest.startswith(("NaN", "Infinity", "-Infinity")):
            raise BadRecord(f"broken JSON: NaN or Infinity at column {error.colno}; write null") from None
        raise BadRecord(
            f"broken JSON at column {error.colno} ({quoted(rest[:12]) if rest else 'it ends too soon'}); "
            "write one whole object a line, or add --from text if this is plain text"
        ) from None
    if not isinstance(value, dict):
        raise BadRecord('this JSON is not an object; write each record as {"text": "..."}')
    if line.count("[") + line.count("{") > 250 and not _writable(value):
        raise BadRecord("the JSON nests more than 250 deep; check where it came from")
    # orjson would round an integer past 64 bits, and a user's own keys must pass through unchanged.
    return json.loads(line) if _LONG_INTEGER.search(line) else value


def read(source: Source, options: ReadOptions) -> Iterator[Draft]:
    for number, line in source.lines(_allowance):
        if line.strip():
            yield Draft(number, line, partial(_parse, line))
