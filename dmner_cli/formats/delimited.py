"""CSV and TSV with a document a row, as spreadsheets and PubMed save them."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple

from dmner_cli.errors import BadRecord
from dmner_cli.formats.assembly import Part, assembled
from dmner_cli.formats.cells import Lines, cut_row
from dmner_cli.formats.options import ReadOptions
from dmner_cli.formats.source import CUT_SHORT, OVERFLOW, Draft, Source
from dmner_cli.validation import TOO_LONG, quoted

_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 30
# With the names that Web of Science and Zotero give them.
_CITATION_COLUMNS = ("title", "articletitle", "abstract", "abstractnote")
_ID_COLUMNS = ("pmid", "pubmedid", "id", "pmcid", "doi")
# pandas writes a column of PMIDs as floats once one is missing.
_WHOLE_FLOAT = re.compile(r"(?<=^\d{7})\.0$|(?<=^\d{8})\.0$")


class _Layout(NamedTuple):
    delimiter: str
    header: list[str]
    texts: list[int]
    id: int | None


def _key(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).casefold()


def _layout(line: str, delimiter: str, options: ReadOptions) -> _Layout | None:
    """How to read the rows under `line`, if it is a header with the columns that are wanted."""
    cells = cut_row(line.replace("\r", " "), iter(()), delimiter)[1]
    header = line.split(delimiter) if isinstance(cells, str) else cells
    names = [_key(cell) for cell in header]
    usual = ["text"] if "text" in names else [name for name in _CITATION_COLUMNS if name in names]
    texts = [_key(name) for name in options.text_columns] or usual
    ids = [_key(options.id_column)] if options.id_column else [n for n in _ID_COLUMNS if n in names][:1]
    if not texts or not {*texts, *ids} <= {*names}:
        return None
    return _Layout(
        delimiter, header, [names.index(name) for name in texts], names.index(ids[0]) if ids else None
    )


def _find_header(source: Source, lines: Lines, options: ReadOptions) -> tuple[_Layout, Lines] | None:
    """The first row that names the columns. One that names only one may be a title, so is the last resort."""
    seen: list[tuple[int, str]] = []
    alone = None
    own = "\t" if source.format == "tsv" else ","
    for number, line in islice(lines, _HEADER_WITHIN):
        seen.append((number, line))
        for layout in filter(None, (_layout(line, mark, options) for mark in own + _DELIMITERS)):
            if sum(bool(cell.strip()) for cell in layout.header) > 1:
                return layout, lines
            alone = alone or (layout, len(seen))
    if alone:
        return alone[0], chain(seen[alone[1] :], lines)
    rows = [(n, re.split(f"[{_DELIMITERS}]", line)) for n, line in seen if line.strip(_DELIMITERS + ' "')]
    if not rows:
        return None
    number, cells = next((row for row in rows if sum(map(bool, row[1])) > 1), rows[0])
    found = ", ".join(cell.strip(' "') for cell in cells)[:200]
    wanted = [*(options.text_columns or ["text, title or abstract"]), *filter(None, [options.id_column])]
    raise source.fault(
        f"no header has a column named {' and one named '.join(wanted)}, and this row has {found}; "
        "name the columns with --text-column, once for each, and --id-column",
        number,
    )


def _parse(source: Source, layout: _Layout, cells: Sequence[str] | str) -> dict[str, Any]:
    if isinstance(cells, str):
        raise BadRecord(cells)
    if any(cell.strip() for cell in cells[len(layout.header) :]):
        raise BadRecord(
            f"this row has {len(cells)} cells and the header {len(layout.header)}; "
            f"put quotes around a cell that holds {quoted(layout.delimiter)}"
        )
    cells = [cell.strip() for cell in cells] + [""] * len(layout.header)
    identifier = None if layout.id is None else _WHOLE_FLOAT.sub("", cells[layout.id])
    source.oddities["rows with no text"] += not any(cells[i] for i in layout.texts)
    return assembled(identifier, [Part(layout.header[i].strip().lower(), cells[i]) for i in layout.texts])


def read(source: Source, options: ReadOptions) -> Iterator[Draft]:
    if not (found := _find_header(source, source.lines(), options)):
        return
    layout, lines = found
    for number, line in lines:
        raw, cells = cut_row(line, lines, layout.delimiter)
        if isinstance(cells, list):
            if cells == layout.header or not any(cell.strip() for cell in cells):
                continue
            if source.ends_mid_line and 1 < len(cells) <= max(layout.texts):
                cells = CUT_SHORT
        yield Draft(number, OVERFLOW if cells == TOO_LONG else raw, partial(_parse, source, layout, cells))
