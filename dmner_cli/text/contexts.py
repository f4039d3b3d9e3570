"""The contexts that a mention can have, and selecting mentions by them."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from dmner_cli.errors import UsageError
from dmner_cli.records import Entity, Record

log = logging.getLogger(__name__)

CONTEXTS = ("negated", "uncertain", "hypothetical", "historical", "family")
ASSERTED = "asserted"
"""What a mention with none of them is selected as."""
ANY = "any"
_JUDGED_AFTER = 1000


def contexts(entity: Entity) -> list[str]:
    """The mention's `context`. The key may be another tagger's, and hold anything."""
    value: object = entity.get("context")
    return [name for name in CONTEXTS if name in value] if value and isinstance(value, list) else []


def context_names(flag: str, names: str | Iterable[str] | None) -> list[str] | None:
    """The checked value of an option that selects by context."""
    if names is None:
        return None
    given = [name.strip().lower() for name in (names.split(",") if isinstance(names, str) else names)]
    known = (*CONTEXTS, ASSERTED, ANY)
    for name in given or [""]:
        if name not in known:
            raise UsageError(f"{flag} {name!r} is not a context; choose from {', '.join(known)}")
    return given


@dataclass(frozen=True)
class ContextSelection:
    """Mentions that have one of the `wanted` contexts, and none of the `unwanted`."""

    wanted: Iterable[str] | None = None
    unwanted: Iterable[str] | None = None

    def selects(self, entity: Entity) -> bool:
        if self.wanted is None and self.unwanted is None:
            return True
        found = set(contexts(entity))
        names = found | {ANY} if found else {ASSERTED}
        # Wanting any context asks for no selection, but not wanting any asks for what is asserted.
        return (
            self.wanted is None or ANY in self.wanted or not names.isdisjoint(self.wanted)
        ) and names.isdisjoint(self.unwanted or ())


def expecting_context(records: Iterable[Record]) -> Iterator[Record]:
    """Pass records through, with a warning if none of their first thousand mentions has been given one."""
    count, records = 0, iter(records)
    for record in records:
        entities = record.get("entities", ())
        tagged = any(isinstance(entity.get("context"), list) for entity in entities)
        count = 0 if tagged else count + len(entities)
        yield record
        if tagged or count >= _JUDGED_AFTER:
            break
    if count:
        log.warning("no mention so far has a context, so all count as asserted; run dmner context first")
    yield from records
