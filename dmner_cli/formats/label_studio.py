"""Label Studio: tasks with predictions go out, and its JSON or JSON-MIN export comes back."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import orjson

from dmner_cli import __version__
from dmner_cli.formats import json_stream
from dmner_cli.formats.identifiers import as_curie
from dmner_cli.formats.losses import Losses, count_fields
from dmner_cli.formats.options import ReadOptions
from dmner_cli.formats.source import MISQUOTED, Draft, Source
from dmner_cli.records import Entity, Record
from dmner_cli.validation import check_offsets

_ID = re.compile(r"\d|\w:\w")
_UNANNOTATED = "tasks skipped or not yet annotated, which teach no type"


def _minimal_results(source: Source, task: dict[str, Any]) -> list[dict[str, Any]] | None:
    """JSON-MIN puts each control's regions under that control's name, which the project's owner chose."""
    controls = (value for value in task.values() if isinstance(value, list))
    regions = [
        {"value": value}
        for values in controls
        for value in values
        if isinstance(value, dict) and "labels" in value
    ]
    if regions or task.get("annotation_id") not in (None, "") or task.get("label") == []:
        return regions
    source.oddities[_UNANNOTATED] += 1
    return None


def _results(source: Source, task: dict[str, Any]) -> list[dict[str, Any]] | None:
    """The regions of the latest annotation. None where nobody has said what the task holds."""
    if "data" not in task:
        return _minimal_results(source, task)
    if done := [one for one in task.get("annotations") or () if not one.get("was_cancelled")]:
        source.oddities["tasks with several annotations, of which the latest was read"] += len(done) > 1
        return list(max(reversed(done), key=lambda one: one.get("updated_at") or "")["result"])
    predictions = [one for one in task.get("predictions") or () if isinstance(one, dict)]
    if predictions and not task.get("annotations"):
        source.oddities["tasks that nobody has reviewed, whose predictions were read"] += 1
        return list(predictions[-1]["result"])
    source.oddities[_UNANNOTATED] += 1
    return None


def _entity(source: Source, region: dict[str, Any], label: str, text: str) -> dict[str, Any]:
    value = region["value"]
    start, end, quote = int(value["start"]), int(value["end"]), value.get("text")
    if quote and quote not in (text[start:end], text[start:end].replace("\n", "\\n")):
        # Some releases count as JavaScript does, in UTF-16 units.
        at = len(text[:start].encode("utf-16-le")[: 2 * start].decode("utf-16-le", "ignore"))
        if text.startswith(quote, at):
            start, end = at, at + len(quote)
        else:
            source.oddities[MISQUOTED] += 1
    check_offsets(start, end, text)
    # A mouse often takes a space along with the word.
    if covered := text[start:end].strip():
        start = text.index(covered, start)
        end = start + len(covered)
    # A region's notes hold its IDs, unless they are a curator's words.
    notes = [note.split() for note in (region.get("meta") or {}).get("text") or ()]
    ids = [as_curie(word) for note in notes if all(map(_ID.search, note)) for word in note]
    return {"start": start, "end": end, "text": text[start:end], "type": label, "ids": ids}


def _parse(source: Source, task: Any) -> dict[str, Any]:
    with json_stream.shaped_like('a Label Studio task with its document under "text"'):
        data = task.get("data", task)
        record = {"id": data.get("document", data.get("id", task.get("id"))), "text": data["text"]}
        if "passages" in data:
            record["passages"] = data["passages"]
        regions = _results(source, task)
        record["entities"] = [
            _entity(source, region, label, data["text"])
            for region in regions or ()
            for label in region.get("value", {}).get("labels", ())
        ]
        return record | {"annotated_types": []} if regions is None else record


def read(source: Source, options: ReadOptions) -> Iterator[Draft]:
    in_array = source.peek(str.strip).lstrip().startswith("[")
    return json_stream.drafts(source, "item" * in_array, partial(_parse, source))


def _region(number: int, entity: Entity) -> dict[str, Any]:
    span = {"start": entity["start"], "end": entity["end"], "text": entity["text"]}
    region = {"id": f"m{number}", "from_name": "label", "to_name": "text", "type": "labels"}
    return (
        region
        | {"value": span | {"labels": [entity.get("type", "Entity")]}}
        | ({"score": entity["score"]} if "score" in entity else {})
        | ({"meta": {"text": [" ".join(entity["ids"])]}} if entity.get("ids") else {})
    )


def write(records: Iterable[Record], losses: Losses) -> Iterator[bytes]:
    yield b"["
    for number, record in enumerate(records):
        count_fields(record, losses, ("id", "passages"), ("ids", "score"))
        entities = record.get("entities", [])
        losses["untyped mentions, written as Entity"] += sum("type" not in entity for entity in entities)
        data: dict[str, Any] = {"text": record["text"], "document": record["id"]}
        if "passages" in record:
            data["passages"] = record["passages"]
        prediction: dict[str, Any] = {"model_version": f"dmner {__version__}"}
        # Sorting tasks by this score brings the most doubtful mention to the top.
        if scores := [entity["score"] for entity in entities if "score" in entity]:
            prediction["score"] = min(scores)
        prediction["result"] = [_region(*numbered) for numbered in enumerate(entities, 1)]
        yield (b",\n" if number else b"\n") + orjson.dumps({"data": data, "predictions": [prediction]})
    yield b"\n]\n"
