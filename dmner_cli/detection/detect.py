"""The `detect` filter."""

from collections.abc import Iterable, Iterator
from functools import partial

from dmner_cli.detection.detector import Detector
from dmner_cli.parallel import map_in_order
from dmner_cli.records import OTHER, Entity, Record, in_order
from dmner_cli.text.finder import NameFinder


def detect(
    records: Iterable[Record],
    detector: Detector,
    *,
    always: NameFinder | None = None,
    keep: bool = False,
    threads: int = 1,
) -> Iterator[Record]:
    """Yield each record with its `entities`.

    Where spans overlap, the record's own win if they are kept, then the names in `always`, then the model's.
    A listed name of type `Other` only keeps the model's spans away.
    """
    return map_in_order(partial(_detect_in, detector, always, keep), records, threads)


def _detect_in(detector: Detector, always: NameFinder | None, keep: bool, record: Record) -> Record:
    text = record["text"]
    own = record.get("entities", []) if keep else []
    listed = [
        Entity(start=start, end=end, text=text[start:end], type=entry.type, score=1.0)
        for start, end, entry in (always.find(record) if always else ())
    ]
    entities: list[Entity] = []
    taken = bytearray(len(text))
    for source in own, listed, detector.find(record):
        free = [entity for entity in source if taken.find(1, entity["start"], entity["end"]) < 0]
        for entity in free:
            taken[entity["start"] : entity["end"]] = b"\1" * (entity["end"] - entity["start"])
        entities += free
    result = record.copy()
    result.pop("annotated_types", None)
    result["entities"] = in_order(
        entity for entity in entities if entity.get("type") != OTHER or entity in own
    )
    return result
