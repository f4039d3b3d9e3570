"""An Excel workbook with a document a row."""

import logging
from collections.abc import Iterator
from functools import partial
from typing import Any

from dmner_cli.formats.columns import Layout, document, find_header, layout_of, no_header
from dmner_cli.formats.options import ReadOptions
from dmner_cli.formats.source import Draft, Source
from dmner_cli.formats.workbook import sheets
from dmner_cli.validation import quoted

log = logging.getLogger(__name__)


def _parse(source: Source, layout: Layout, cells: list[str], default_id: str | None) -> dict[str, Any]:
    parsed = document(source, layout, cells)
    return parsed | {"id": parsed["id"] or default_id}


def read(source: Source, options: ReadOptions) -> Iterator[Draft]:
    """Every sheet that has the columns."""
    faults: dict[str, Exception] = {}
    any_read = False
    for sheet in sheets(source):
        layout, rows = find_header(source, sheet.rows, lambda row: [layout_of(row[1], options)])
        if layout is None:
            if fault := no_header(source, rows, options):
                faults[sheet.name] = fault
            continue
        for number, cells in rows:
            if cells != layout.header:
                # Each sheet numbers its rows from 1, and ids must differ.
                default_id = source.line_id(f"{sheet.name}:{number}") if any_read else None
                yield Draft(number, "\t".join(cells), partial(_parse, source, layout, cells, default_id))
        any_read = True
    for name, fault in faults.items():
        if not any_read:
            raise fault
        log.warning(
            "%s: the sheet %s has none of the text columns, and is not read", source.name, quoted(name)
        )
