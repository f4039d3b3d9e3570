"""CSV and TSV with a document a row, as spreadsheets, PubMed, Scopus and Web of Science save them."""

import logging
import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from dmner_cli.errors import BadRecord
from dmner_cli.formats.cells import cut_row, swallows_rows
from dmner_cli.formats.columns import HEADER_WITHIN, Layout, document, find_header, layout_of, no_header
from dmner_cli.formats.options import ReadOptions
from dmner_cli.formats.source import CUT_SHORT, OVERFLOW, Draft, Source
from dmner_cli.validation import TOO_LONG, quoted

log = logging.getLogger(__name__)

_DELIMITERS = ",;\t|"
_LONGEST_NAME = 80


def _cells(line: str, delimiter: str) -> list[str]:
    """Of a row that has only this line."""
    cells = cut_row(line.replace("\r", " "), iter(()), delimiter)[1]
    return line.split(delimiter) if isinstance(cells, str) else cells


def _has_row_under(source: Source, number: int, delimiter: str) -> bool:
    def below(start: str) -> str:
        return "".join(start.split("\n", number + 1)[number + 1 :]).lstrip("\r\n")

    row = below(source.peek(lambda start: "\n" in below(start))).partition("\n")[0]
    return delimiter in row or row.startswith('"')


def announced_format(source: Source) -> str | None:
    """`csv` or `tsv`, if one of the first lines is unmistakably the header of a table of documents."""
    for number, line in enumerate(source.glance().split("\n", HEADER_WITHIN)[:HEADER_WITHIN]):
        # Prose puts a space after its commas, as in "we searched the title, abstract, and keywords".
        for delimiter in (mark for mark in "\t,;" if re.search(rf"{mark}\S", line[:1000])):
            header = _cells(line.rstrip("\r"), delimiter)
            if max(map(len, header)) > _LONGEST_NAME or not (layout := layout_of(header, ReadOptions())):
                continue
            # "case<TAB>text" is a header, and "Title<TAB>Gout in adults" is not.
            is_clear = len(layout.names) > 1 or (number == 0 and delimiter == "\t" and layout.texts[0][0] > 0)
            if is_clear and _has_row_under(source, number, delimiter):
                return "tsv" if delimiter == "\t" else "csv"
    return None


def _parse(source: Source, layout: Layout, cells: Sequence[str] | str) -> dict[str, Any]:
    if isinstance(cells, str):
        raise BadRecord(cells)
    if any(cell.strip() for cell in cells[len(layout.header) :]):
        raise BadRecord(
            f"this row has {len(cells)} cells and the header {len(layout.header)}; "
            f"put quotes around a cell that holds {quoted(layout.delimiter)}"
        )
    return document(source, layout, cells)


def read(source: Source, options: ReadOptions) -> Iterator[Draft]:
    marks = dict.fromkeys(("\t" if source.format == "tsv" else ",") + _DELIMITERS)
    named = in_cell = False

    def layouts(row: tuple[int, str]) -> list[Layout | None]:
        """Once a row may be the header, the later lines of a quoted cell under it are no rivals."""
        nonlocal named, in_cell
        found = [] if in_cell else [layout_of(_cells(row[1], mark), options, mark) for mark in marks]
        in_cell ^= named and row[1].count('"') % 2 == 1
        named |= any(layout and len(layout.filled) > 1 for layout in found)
        return found

    layout, lines = find_header(source, source.lines(), layouts)
    if layout is None:
        rows = ((n, [cell.strip(' "') for cell in re.split(f"[{_DELIMITERS}]", line)]) for n, line in lines)
        if fault := no_header(source, rows, options):
            raise fault
        return
    for number, line in lines:
        # Web of Science quotes nothing, so a quotation mark there opens no cell.
        unquoted = layout.tagged and layout.delimiter == "\t"
        raw, cells = (line, _cells(line, "\t")) if unquoted else cut_row(line, lines, layout.delimiter)
        if isinstance(cells, list):
            if cells == layout.header or not any(cell.strip() for cell in cells):
                continue
            if source.ends_mid_line and 1 < len(cells) <= max(layout.texts)[0]:
                cells = CUT_SHORT
            elif swallows_rows(raw, cells, layout.delimiter):
                log.warning(
                    "%s, line %d: a quoted cell runs on to line %d, over what look like rows; "
                    "if they are, remove its opening quotation mark",
                    source.name,
                    number,
                    number + raw.count("\n"),
                )
        yield Draft(number, OVERFLOW if cells == TOO_LONG else raw, partial(_parse, source, layout, cells))
