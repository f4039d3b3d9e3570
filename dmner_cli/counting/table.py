"""Counting a corpus, and saying what would otherwise surprise in the result."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from dmner_cli.counting.options import CountOptions
from dmner_cli.counting.tallies import ConceptTally, PairTally, RelationTally
from dmner_cli.errors import DmnerError
from dmner_cli.pipeline import warn_of_unknown_types
from dmner_cli.records import BUNDLED_TYPES, Record, canonical_type
from dmner_cli.terminology.ancestry import NOTE
from dmner_cli.text.contexts import contexts

log = logging.getLogger(__name__)


class Table(NamedTuple):
    columns: tuple[str, ...]
    rows: Iterator[list[Any]]

    def dicts(self) -> Iterator[dict[str, Any]]:
        return (dict(zip(self.columns, row, strict=True)) for row in self.rows)


def _remark(options: CountOptions, seen: Counter[str], types: set[str]) -> None:
    if options.relations and seen["mentions"] and not seen["relations"]:
        raise DmnerError("--relations: no record has relations; run dmner relate first")
    if seen["records"] and not seen["entities"] and not seen["relations"]:
        log.warning("no record has mentions; run dmner detect first")
    if not seen["mentions"]:
        return
    bundled = (canonical_type(kind, options.type_map) for kind in BUNDLED_TYPES)
    warn_of_unknown_types(options.types or (), [*bundled, *sorted(types)])
    if (options.under or options.roll_up) and not seen["linked"]:
        log.warning("no mention has an ID, so none is under anything; run dmner match first")
    # `relate` reports no denied relation, with `context` or without.
    if not seen["tagged"] and (options.chooses_context or not options.relations):
        if set(options.context or ()) != {"any"}:
            log.warning("no mention has a context, so denied ones are counted too; run dmner context first")
    elif seen["negated"] and not options.chooses_context and not options.relations:
        log.log(NOTE, "negated mentions (%s) are left out; --context any counts them", f"{seen['negated']:,}")


def counted(records: Iterable[Record], options: CountOptions) -> Table:
    """Read all the records, and give the table."""
    tally = (RelationTally if options.relations else PairTally if options.pairs else ConceptTally)(options)
    seen, types = Counter[str](), set[str]()
    for record in records:
        tally.add(record)
        seen.update(["records", *(key for key in ("entities", "relations") if key in record)])
        for entity in record.get("entities", ()):
            types.add(entity.get("type", ""))
            seen["mentions"] += 1
            seen["linked"] += bool(entity.get("ids"))
            seen["tagged"] += isinstance(entity.get("context"), list)
            seen["negated"] += "negated" in contexts(entity)
    _remark(options, seen, types)
    return Table(tally.COLUMNS, tally.rows())
