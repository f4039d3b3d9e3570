"""The checks that make what a reader parsed into a record, whatever its format."""

import codecs
import json
from collections.abc import Mapping
from typing import Any, cast

from dmner_cli.errors import BadRecord, UsageError
from dmner_cli.records import Record, canonical_type, in_order

MAX_CHARACTERS = 16_000_000
TOO_LONG = f"this record is past the limit of {MAX_CHARACTERS:,} characters; split it into smaller documents"
_NUMBER = (int, float)
_FIELD_KINDS: dict[str, tuple[type, ...]] = {
    "type": (str,),
    "name": (str,),
    "hgvs": (str,),
    "score": _NUMBER,
    "similarity": _NUMBER,
}
_COUNT_CODE_POINTS = "offsets count code points from 0 with the end left out, not bytes or UTF-16 units"


def quoted(value: object) -> str:
    """A user's value, short enough for a message."""
    shown = json.dumps(value[:80] if isinstance(value, str) else value, ensure_ascii=False)
    return shown if len(shown) <= 60 else f"{shown[:57]}..."


def check_encoding(flag: str, name: str | None) -> None:
    try:
        "a".encode(name or "utf-8")
        codecs.getincrementaldecoder(name or "utf-8")
    except LookupError:
        raise UsageError(f"{flag} {name} is no text encoding; try utf-8, utf-16, cp1252 or latin-1") from None


def check_offsets(start: int, end: int, text: str, what: str = "entity", line: int | None = None) -> None:
    if not 0 <= start <= end <= len(text):
        raise BadRecord(
            f"{what} offsets {start}-{end} are out of range for a text of {len(text)} characters; "
            + _COUNT_CODE_POINTS,
            line,
        )
    if start == end and what == "entity":
        raise BadRecord(f"entity offsets {start}-{end} cover no text; {_COUNT_CODE_POINTS}", line)


def _spans(record: dict[str, Any], key: str, what: str) -> list[dict[str, Any]]:
    spans = record[key]
    if not isinstance(spans, list) or not all(isinstance(span, dict) for span in spans):
        raise BadRecord(f'"{key}" is {quoted(spans)}; write a list such as [{{"start": 0, "end": 7}}]')
    for span in spans:
        for edge in ("start", "end"):
            offset = span.get(edge)
            if type(offset) is float and offset.is_integer():
                span[edge] = int(offset)
            elif type(offset) is not int:
                found = f"{edge} {quoted(offset)}" if edge in span else f'no "{edge}"'
                raise BadRecord(f'one {what} has {found}; give each a whole number as "start" and "end"')
        check_offsets(span["start"], span["end"], record["text"], what)
    return spans


def _is_names(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(name, str) for name in value)


def _check_entity(entity: dict[str, Any], text: str, type_map: Mapping[str, str]) -> None:
    for key in ("text", "ids", "xrefs", *_FIELD_KINDS):
        if key in entity and entity[key] is None:
            del entity[key]
    covered = text[entity["start"] : entity["end"]]
    if entity.setdefault("text", covered) != covered:
        raise BadRecord(
            f"entity text {quoted(entity['text'])} does not match {quoted(covered)} "
            f"at offsets {entity['start']}-{entity['end']}; {_COUNT_CODE_POINTS}"
        )
    for key, kinds in _FIELD_KINDS.items():
        if key in entity and type(entity[key]) not in kinds:
            wanted = "a number" if kinds is _NUMBER else "a string"
            raise BadRecord(f'an entity\'s "{key}" is {quoted(entity[key])}; write {wanted}')
    for key in ("ids", "xrefs"):
        if key in entity and not _is_names(entity[key]):
            raise BadRecord(
                f'an entity\'s "{key}" is {quoted(entity[key])}; write a list like ["MESH:D001241"]'
            )
    if type_name := canonical_type(entity.get("type", ""), type_map):
        entity["type"] = type_name
    else:
        entity.pop("type", None)


def validated(parsed: dict[str, Any], default_id: str, type_map: Mapping[str, str]) -> Record:
    """Check `parsed`, and complete it in place: an id, each entity's text, canonical types, and order."""
    text = parsed.get("text")
    if not isinstance(text, str):
        found = f'"text" is {quoted(text)}' if "text" in parsed else f'no "text" among {quoted(list(parsed))}'
        raise BadRecord(f'{found}; give each record its document as a string under "text"')
    if len(text) > MAX_CHARACTERS:
        raise BadRecord(TOO_LONG)
    given = parsed.pop("id", None)
    if given is not None and type(given) not in (str, int):
        raise BadRecord(f'"id" is {quoted(given)}; write a string')
    record = {"id": default_id if given in (None, "") else str(given), **parsed}
    for key in ("entities", "passages", "unknown", "annotated_types"):
        if key in record and record[key] is None:
            del record[key]
    if "entities" in record:
        for entity in _spans(record, "entities", "entity"):
            _check_entity(entity, text, type_map)
        record["entities"] = in_order(record["entities"])
    for key, what in (("passages", "passage"), ("unknown", "unknown span")):
        if key in record:
            _spans(record, key, what)
    if "annotated_types" in record:
        types = record["annotated_types"]
        if not _is_names(types):
            raise BadRecord(f'"annotated_types" is {quoted(types)}; write a list such as ["Disease"]')
        record["annotated_types"] = list(dict.fromkeys(canonical_type(name, type_map) for name in types))
    return cast(Record, record)
