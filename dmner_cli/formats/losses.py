"""Counting what an output format cannot hold."""

import logging
from collections import Counter
from collections.abc import Collection

from dmner_cli.records import Record

log = logging.getLogger(__name__)

Losses = Counter[str]
"""Each key completes "this format cannot hold ..."."""


def count_fields(
    record: Record, losses: Losses, of_record: Collection[str], of_entity: Collection[str]
) -> None:
    """Count the keys beyond the text, the offsets, the type and those that the format is said to hold."""
    for key, value in record.items():
        if key not in ("text", "entities", *of_record) and value not in (None, []):
            losses[f'"{key}"'] += 1
    for entity in record.get("entities", ()):
        for key, value in entity.items():
            if key not in ("start", "end", "text", "type", *of_entity) and value not in (None, []):
                losses[f'"{key}"'] += 1


def report(to: str, losses: Losses) -> None:
    if +losses:
        log.warning("%s cannot hold %s", to, ", ".join(f"{what} ({n})" for what, n in (+losses).items()))
