"""What refinement learns from: the names that a detector found in dev documents, and their right types."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from dmner_cli.errors import DmnerError
from dmner_cli.records import OTHER, Record
from dmner_cli.scoring import paired
from dmner_cli.text.expansions import lookup_names


class DevSpans(NamedTuple):
    types: list[str]
    """The wanted ones."""
    counts: Counter[tuple[str, str]]
    """How often each name, as `match` would look it up, was detected with each right type."""


def read_dev(
    gold: Iterable[Record],
    predicted: Iterable[Record],
    types: Sequence[str] = (),
    names: tuple[str, str] = ("the gold", "the predictions"),
) -> DevSpans:
    """A span's right type is `Other` unless the gold has that very span. No `types` means the gold's."""
    counts: Counter[tuple[str, str]] = Counter()
    present: set[str] = set()
    for truth, found in paired(gold, predicted, names=names):
        right = {
            (entity["start"], entity["end"]): entity["type"]
            for entity in truth.get("entities", ())
            if entity.get("type", OTHER) != OTHER and (not types or entity["type"] in types)
        }
        present.update(right.values())
        for entity, name in zip(found.get("entities", ()), lookup_names(found), strict=True):
            counts[name, right.get((entity["start"], entity["end"]), OTHER)] += 1
    if not present:
        remedy = (
            "check --types" if types else "give annotated documents, and type bare tags with --map-type =TYPE"
        )
        raise DmnerError(f"{names[0]}: the dev set has no mention with a wanted type; {remedy}")
    if not counts:
        raise DmnerError(f"{names[1]}: the dev set has no detected spans; run a detector over {names[0]}")
    return DevSpans(sorted(types or present), counts)
