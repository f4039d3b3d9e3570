"""A user's own entries: JSON lines, a workbook, a spreadsheet's TSV or CSV, or a list of words."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice, tee
from typing import Any
from unicodedata import normalize

import orjson

from dmner_cli.formats.cells import Lines
from dmner_cli.formats.identifiers import as_curie
from dmner_cli.formats.source import Source
from dmner_cli.formats.workbook import sheets
from dmner_cli.records import Entry, canonical_type
from dmner_cli.text.organisms import taxon_curie
from dmner_cli.text.words import fold
from dmner_cli.vocabularies.columns import (
    ADD_HEADER,
    HEADINGS,
    IDENTIFIER,
    LISTS,
    Columns,
    by_position,
    field_of,
    find_header,
    is_known_type,
    likely_field,
    warn_of_ignored,
)
from dmner_cli.vocabularies.links import Link
from dmner_cli.vocabularies.options import SourceOptions
from dmner_cli.vocabularies.rows import Row, checked_lines, concept, listed, lone_cell, row_cells, split_rows

log = logging.getLogger(__name__)

_HEADER_WITHIN = 20
_BRACKETED = r"\([^()]*\)|\[[^\[\]]*\]"
_VALUE = re.compile(rf"(?:{_BRACKETED}|[^;\n])+")
_LOCANT = r"(?:\d{1,2}[A-Za-z]?|[A-Za-zα-ω]\d?|\d*(?:alpha|beta|gamma|cis|trans))['′’]{0,3}"
_LOCANTS = rf"(?<![^\W_])(?:{_LOCANT},){{1,20}}{_LOCANT}[-)\]]"
_FIRST_CELL = re.compile(rf"(?:{_LOCANTS}|[^,])*+")
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?-(?:Mar|Sep|Oct|Dec|Nov|Feb|Apr)(?:-\d\d)?")


def entry_to_json(entry: Entry) -> dict[str, Any]:
    """An entry as a line of a JSONL dictionary holds it."""
    return {key: list(value) if key == "xrefs" else value for key, value in entry._asdict().items() if value}


def _own_id(written: str) -> str:
    # A bare code may be a laboratory's own, however much it looks like MeSH's.
    return as_curie(written) if ":" in written else written


def _entries(
    source: Source, line: int, fields: Mapping[str, Any], options: SourceOptions
) -> Iterator[Entry | Link]:
    name, kind = " ".join(fields.get("name", "").split()), fields.get("type") or options.default_type
    if not name:
        raise source.fault("this entry has no name; give it one, or remove it", line)
    if not kind:
        raise source.fault(
            f"{name[:60]!r} has no type; give it one, or give one for all: dmner index --type TYPE. "
            f"If this line is a title or a note, remove it",
            line,
        )
    identifier, written = _own_id(fields.get("id", "")), fields.get("taxon")
    taxon = taxon_curie(fold(written)) if written else None
    if written and not taxon:
        raise source.fault(
            f"the taxon {written[:60]!r} is not known; write it as 9606 or NCBITaxon:9606", line
        )
    yield from concept(
        [name, *fields.get("synonyms", ())],
        canonical_type(normalize("NFKC", kind), options.type_map),
        identifier or None,
        taxon,
        fields.get("xrefs", ()),
    )
    if identifier and fields.get("parents"):
        yield Link(identifier, tuple(map(_own_id, fields["parents"])))


def read_json(source: Source, options: SourceOptions) -> Iterator[Entry | Link]:
    shape = 'write one object a line, as {"name": "aspirin", "type": "Chemical", "id": "MESH:D001241"}'
    for number, line in checked_lines(source):
        if not line.strip():
            continue
        try:
            value = orjson.loads(line)
        except orjson.JSONDecodeError as error:
            raise source.fault(
                f"broken JSON at column {error.colno} ({error.msg}); {shape}", number
            ) from None
        if not isinstance(value, dict):
            raise source.fault(f"this JSON is not an object; {shape}", number)
        fields: dict[str, Any] = {}
        for key, item in value.items():
            if (column := key.lower()) not in HEADINGS or item is None:
                continue
            if column in LISTS:
                if isinstance(item, list) and all(isinstance(part, str) for part in item):
                    fields[column] = [part.strip() for part in item]
                # "parents" may be the user's own key, with any other meaning.
                elif column != "parents":
                    raise source.fault(f'"{key}" is not a list of strings; write it as ["a", "b"]', number)
            elif type(item) in (str, int):
                fields[column] = str(item).strip()
            else:
                raise source.fault(f'"{key}" is not a string; {shape}', number)
        yield from _entries(source, number, fields, options)


def _delimiter(start: list[str], is_csv: bool, options: SourceOptions) -> str:
    """The separator that the header has, or else most rows. A line break stands for none."""
    named = {wanted.lower() for _, wanted in options.columns if not wanted.isdecimal()}
    for line in start:
        for delimiter in "\t,;|":
            cells = [cell.strip(' "') for cell in line.split(delimiter)]
            is_named = len(cells) > 1 and named and named <= set(map(str.lower, cells))
            if is_named or len(set(map(likely_field, cells)) - {""}) > 1:
                return delimiter
    if any("\t" in line.strip() for line in start):
        return "\t"
    if not is_csv and not options.columns:
        return "\n"
    # Chemical names hold commas far more often than any name holds a semicolon.
    return ";" if 2 * sum(";" in re.sub(_BRACKETED, "", line) for line in start) > len(start) else ","


def _has_type(cells: list[str], options: SourceOptions) -> bool:
    """Whether what follows a name's comma is the rest of a row. In a name, a comma is followed by a space."""
    second, *rest = (cell.strip() for cell in cells[1:])
    is_word = re.fullmatch(r"[^\W\d]\w*(?:[ /-]\w+)*\s*", cells[1]) and not cells[0].isdecimal()
    has_id = any(map(IDENTIFIER.fullmatch, [second, *rest[:1]]))
    return bool(not second or is_word or has_id or is_known_type(second, options))


def _rows_of_names(source: Source, lines: Lines, is_list: bool, options: SourceOptions) -> Iterator[Row]:
    """A CSV file whose first column may have been typed, not exported, and so has no quotation marks."""
    for number, line in lines:
        if '"' in line:
            cells = row_cells(source, number, line, lines, ",")
        else:
            name = found[0] if (found := _FIRST_CELL.match(line)) else ""
            cells = [name, *line[len(name) :].split(",")[1:]]
            if is_list and len(cells) > 1 and not _has_type(cells, options):
                cells = [line]
        if any(cells := [cell.strip() for cell in cells]):
            yield number, cells


def _values(cell: str) -> list[str]:
    """The values in a cell: parted by bars, or else by line breaks or semicolons, but not that in t(9;22)."""
    return listed(cell if "|" in cell else "|".join(_VALUE.findall(cell)))


def _fields(cells: list[str], columns: Columns) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for position, (field, cell) in enumerate(zip(columns.fields, cells, strict=False)):
        if cell in ("", "-", "#N/A") or (field != "name" and cell.upper() in ("NA", "N/A", "NULL")):
            continue
        prefix = columns.prefixes.get(position) if field in ("id", "xrefs") else None
        values = _values(cell) if field in LISTS or prefix else [cell]
        if prefix:
            values = [value if ":" in value else f"{prefix}:{value}" for value in values]
        if field in LISTS:
            fields.setdefault(field, []).extend(values)
        elif field and values:
            fields[field] = values[0]
            fields.setdefault("xrefs", []).extend(values[1:])
    # Of a column for each vocabulary, a row may fill only a later one.
    if "id" not in fields and any(columns.fields[position] == "id" for position in columns.prefixes):
        fields["id"] = next(iter(fields.get("xrefs", ())), "")
    return fields


def _read_rows(
    source: Source, rows: Iterator[Row], columns: Columns | None, options: SourceOptions
) -> Iterator[Entry | Link]:
    if not (start := list(islice(rows, _HEADER_WITHIN))):
        return
    columns = columns or by_position(source, start, options)
    warn_of_ignored(source, columns, start)
    headings, width = list(map(field_of, columns.header)), len(columns.fields)
    dates: list[tuple[int, str]] = []
    with_commas: Counter[bool] = Counter()
    for number, cells in chain(start[columns.skipped :], rows):
        # Concatenated tables repeat their header.
        if cells == columns.header or ("name" in headings and list(map(field_of, cells)) == headings):
            continue
        if any(cells[width:]) and (columns.header or not options.columns):
            remedy = "put quotation marks around a name that holds the separator" if headings else ADD_HEADER
            raise source.fault(f"this row has more than {width} columns; {remedy}", number)
        fields = _fields(cells, columns)
        synonyms = fields.get("synonyms", ())
        if not dates:
            dates += [(number, name) for name in (fields.get("name", ""), *synonyms) if _DATE.fullmatch(name)]
        if synonyms:
            with_commas[len(synonyms) == 1 and ", " in synonyms[0]] += 1
        yield from _entries(source, number, fields, options)
    if dates:
        log.warning(
            "%s, line %d: the name %s is a date, as Excel makes of symbols such as SEPT2; "
            "format the column as text, and type it again",
            *(source.name, *dates[0]),
        )
    if with_commas[True] > with_commas[False]:
        log.warning("%s: commas do not part synonyms, as names hold them; part them with ; or |", source.name)


def _header(source: Source, rows: Iterable[Row], options: SourceOptions) -> Columns | None:
    start = list(islice(rows, _HEADER_WITHIN))
    return find_header(source, start, options) if start else None


def read_table(source: Source, options: SourceOptions, layout: str) -> Iterator[Entry | Link]:
    """Read `layout` "tsv", "csv" or "words"; or "table", which may be any of them."""

    def split(lines: Lines) -> Iterator[Row]:
        if delimiter == "\n":
            return ((number, [lone_cell(line).strip()]) for number, line in lines)
        return split_rows(source, lines, delimiter)

    lines: Lines = (line for line in checked_lines(source) if line[1].strip() and not _is_comment(line[1]))
    start = list(islice(lines, _HEADER_WITHIN))
    texts = [line for _, line in start]
    delimiter = {"tsv": "\t", "words": "\n"}.get(layout) or _delimiter(texts, layout == "csv", options)
    ahead, lines = tee(chain(start, lines))
    columns = _header(source, split(ahead), options)
    del ahead  # Or every line would be kept for it.
    if delimiter == "," and not options.columns and (not columns or columns.fields == ["name"]):
        rows = _rows_of_names(
            source,
            lines,
            any("," not in lone_cell(text) or text != lone_cell(text) for text in texts),
            options,
        )
    else:
        rows = split(lines)
    return _read_rows(source, rows, columns, options)


def read_workbook(source: Source, options: SourceOptions) -> Iterator[Entry | Link]:
    """Every sheet is a table. Beside one with a header, a sheet with none is taken for notes."""
    book, is_headed = source.name, False
    unheaded: dict[str, list[Row]] = {}
    for sheet in sheets(source):
        source.name = f'{book}, sheet "{sheet.name}"'
        ahead, rows = tee(row for row in sheet.rows if not _is_comment(row[1][0]))
        columns = _header(source, ahead, options)
        del ahead
        if columns:
            is_headed = True
            yield from _read_rows(source, rows, columns, options)
        elif waiting := list(rows):
            unheaded[source.name] = waiting
        source.name = book
    for source.name, waiting in unheaded.items():
        if is_headed:
            log.warning("%s is not read, as it has no header; give it one, with a name column", source.name)
        else:
            yield from _read_rows(source, iter(waiting), None, options)


def _is_comment(line: str) -> bool:
    if len(line) == 5 and line.startswith("sep="):  # A hint for Excel.
        return True
    return line.startswith("#") and not field_of(re.split("[\t,;]", line)[0])
