"""A vocabulary's lines and rows, each with its number, and the entries that a row gives."""

import logging
import re
from collections.abc import Iterable, Iterator

from dmner_cli.errors import BadRecord
from dmner_cli.formats.cells import Lines, cut_row, swallows_rows
from dmner_cli.formats.source import Source
from dmner_cli.records import Entry

log = logging.getLogger(__name__)

Row = tuple[int, list[str]]
_STRAY_QUOTE = "a quoted cell takes in lines that look like rows; if the quotation mark is stray, remove it"
AGAIN = "if the file is cut short, download it again"


def checked_lines(source: Source) -> Iterator[tuple[int, str]]:
    for number, line in source.lines():
        try:
            source.check_raw(line, number)
        except BadRecord as problem:
            raise source.fault(str(problem), number) from None
        if "\0" in line:
            raise source.fault("this is not text; save it as CSV or TSV in UTF-8, or add --encoding", number)
        yield number, line


def row_cells(source: Source, number: int, line: str, lines: Lines, delimiter: str) -> list[str]:
    """The cells of the row that starts with this line. A quoted cell may take further `lines`."""
    raw, cells = cut_row(line, lines, delimiter)
    if isinstance(cells, str):
        raise source.fault(cells, number)
    # The first rows are cut twice, to find the header.
    if swallows_rows(raw, cells, delimiter) and not source.oddities[_STRAY_QUOTE]:
        source.oddities[_STRAY_QUOTE] += 1
        log.warning("%s, line %d: %s", source.name, number, _STRAY_QUOTE)
    return cells


def split_rows(source: Source, lines: Iterable[tuple[int, str]], delimiter: str) -> Iterator[Row]:
    """The cells of each row that is not blank, unquoted and trimmed."""
    lines = iter(lines)
    for number, line in lines:
        if any(cells := [cell.strip() for cell in row_cells(source, number, line, lines, delimiter)]):
            yield number, cells


def lone_cell(line: str) -> str:
    """A line of one column, less the quotation marks that a spreadsheet puts around a comma."""
    quoted = re.fullmatch(r'\s*"((?:[^"]|"")*)"\s*', line)
    return quoted[1].replace('""', '"') if quoted else line


def named_rows(source: Source, header: list[str], rows: Iterable[Row]) -> Iterator[dict[str, str]]:
    """The rows of a table that a program wrote, in which every row has every column."""
    for number, cells in rows:
        if len(cells) != len(header):
            raise source.fault(
                f"this row has {len(cells)} columns and the header {len(header)}; {AGAIN}", number
            )
        yield dict(zip(header, cells, strict=True))


def rrf_rows(source: Source, columns: int) -> Iterator[list[str]]:
    """The rows of one of UMLS's files."""
    for number, line in checked_lines(source):
        cells = line.split("|")
        if len(cells) == columns + 1 and not cells[-1].strip():
            yield cells
        elif line.strip():
            raise source.fault(f"this row does not have {columns} fields that each end in |; {AGAIN}", number)


def listed(cell: str, separator: str = "|") -> list[str]:
    """The values in a cell that holds several. NCBI writes a dash for none."""
    return [value for part in cell.split(separator) if (value := part.strip()) not in ("", "-")]


def concept(
    names: Iterable[str],
    kind: str,
    identifier: str | None,
    taxon: str | None = None,
    xrefs: Iterable[str] = (),
) -> list[Entry]:
    """An entry for each distinct name of one concept, the preferred name first."""
    others = tuple(xref for xref in dict.fromkeys(xrefs) if xref != identifier)
    return [Entry(name, kind, identifier, taxon, others) for name in dict.fromkeys(names) if name]
