"""dmner's records in a JSON array, or spread over lines."""

from collections.abc import Iterator
from typing import Any

from dmner_cli.errors import BadRecord
from dmner_cli.formats import json_stream
from dmner_cli.formats.options import ReadOptions
from dmner_cli.formats.source import Draft, Source


def _parse(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise BadRecord('this JSON is not an object; write each record as {"text": "..."}')
    return value


def read(source: Source, options: ReadOptions) -> Iterator[Draft]:
    return json_stream.drafts(source, "item" * source.peek(str.strip).lstrip().startswith("["), _parse)
