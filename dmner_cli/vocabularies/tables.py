"""A user's own entries: JSON lines, a spreadsheet's TSV or CSV, or a list of words."""

import re
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from typing import Any
from unicodedata import normalize

import orjson

from dmner_cli.formats.identifiers import as_curie
from dmner_cli.formats.source import Source
from dmner_cli.records import Entry, canonical_type
from dmner_cli.text.organisms import taxon_curie
from dmner_cli.text.words import fold
from dmner_cli.vocabularies.options import SourceOptions
from dmner_cli.vocabularies.rows import Row, checked_lines, concept, listed, lone_cell, split_rows

_HEADINGS = {
    "name": "name names term terms preferredname preferredterm entityname termname",
    "type": "type types entitytype category class",
    "id": "id ids identifier curie conceptid termid code cui",
    "taxon": "taxon taxid taxonid",
    "synonyms": "synonyms synonym aliases alias",
    "xrefs": "xrefs xref crossreferences",
}
_COLUMNS = {heading: column for column, headings in _HEADINGS.items() for heading in headings.split()}
_UNHEADED = ["name", "type", "id", "taxon"]
_HEADER_WITHIN = 20
_IDENTIFIER = re.compile(r"\w+:\S*\d\S*|[A-Z]{0,4}[-_]?\d{3,}|\d+")
_ADD_HEADER = "start the table with a header row such as name, type, id"


def entry_to_json(entry: Entry) -> dict[str, Any]:
    """An entry as a line of a JSONL dictionary holds it."""
    return {key: list(value) if key == "xrefs" else value for key, value in entry._asdict().items() if value}


def _column(heading: str) -> str:
    return _COLUMNS.get("".join(filter(str.isalnum, heading)).lower(), "")


def _entries(source: Source, line: int, fields: Mapping[str, Any], options: SourceOptions) -> list[Entry]:
    name, kind = " ".join(fields.get("name", "").split()), fields.get("type") or options.default_type
    if not name:
        raise source.fault("this entry has no name; give it one, or remove it", line)
    if not kind:
        raise source.fault(
            f"{name[:60]!r} has no type; give it one, or give one for all: dmner index --type TYPE. "
            f"If this line is a title or a note, remove it",
            line,
        )
    identifier, written = fields.get("id"), fields.get("taxon")
    taxon = taxon_curie(fold(written)) if written else None
    if written and not taxon:
        raise source.fault(
            f"the taxon {written[:60]!r} is not known; write it as 9606 or NCBITaxon:9606", line
        )
    # A bare code may be a laboratory's own, however much it looks like MeSH's.
    identifier = as_curie(identifier) if identifier and ":" in identifier else identifier or None
    names = [name, *fields.get("synonyms", ())]
    return concept(
        names,
        canonical_type(normalize("NFKC", kind), options.type_map),
        identifier,
        taxon,
        fields.get("xrefs", ()),
    )


def read_json(source: Source, options: SourceOptions) -> Iterator[Entry]:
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
            if (column := key.lower()) not in _HEADINGS or item is None:
                continue
            if column in ("synonyms", "xrefs"):
                if not isinstance(item, list) or not all(isinstance(part, str) for part in item):
                    raise source.fault(f'"{key}" is not a list of strings; write it as ["a", "b"]', number)
                fields[column] = [part.strip() for part in item]
            elif type(item) in (str, int):
                fields[column] = str(item).strip()
            else:
                raise source.fault(f'"{key}" is not a string; {shape}', number)
        yield from _entries(source, number, fields, options)


def _is_header(cells: list[str], first: bool) -> bool:
    columns = set(map(_column, filter(None, cells)))
    return "name" in columns and (len(columns - {""}) > 1 or first or columns == {"name"})


def _delimiter(start: list[str], is_csv: bool) -> str:
    """The separator that the header has, or else most rows. A line break stands for none."""
    for line in start:
        for delimiter in "\t,;|":
            if len({_column(cell) for cell in line.split(delimiter)} - {""}) > 1:
                return delimiter
    if any("\t" in line.strip() for line in start):
        return "\t"
    if not is_csv:
        return "\n"
    # Chemical names hold commas far more often than any name holds a semicolon.
    return ";" if 2 * sum(";" in line for line in start) > len(start) else ","


def _columns(source: Source, start: list[Row], options: SourceOptions) -> tuple[list[str], int]:
    """What each column holds, and how many rows come before the entries."""
    width = max(len(list(filter(None, cells))) for _, cells in start)
    above = True
    for count, (number, cells) in enumerate(start, 1):
        columns = list(map(_column, cells))
        if _is_header(cells, above and len(cells) > 1) and (width > 1 or count <= 2):
            if repeated := [column for column in filter(None, columns) if columns.count(column) > 1]:
                raise source.fault(f"two columns could be the {repeated[0]}; rename one of them", number)
            return columns, count
        if above and len(cells) > 1 and {"type", "id"} & set(columns):
            raise source.fault(
                "this header has no column called name or term; rename the one with the names", number
            )
        above = above and len(list(filter(None, cells))) < 2
    for number, cells in start:
        if len(cells) > 1 and _IDENTIFIER.fullmatch(cells[1]):
            raise source.fault(
                f"the second column should be a type, not {cells[1][:60]!r}; {_ADD_HEADER}", number
            )
    ids = [cells[2] for _, cells in start if len(cells) > 2 and cells[2]]
    if len(ids) > 1 and ids[0].replace(" ", "").isalpha() and all(map(_IDENTIFIER.fullmatch, ids[1:])):
        raise source.fault(
            "this looks like a header of other names; call the columns name, type and id", start[0][0]
        )
    return _UNHEADED, 0


def read_table(source: Source, options: SourceOptions, layout: str) -> Iterator[Entry]:
    """Read `layout` "tsv", "csv" or "words"; or "table", which may be any of them."""
    lines = (line for line in checked_lines(source) if line[1].strip() and not _is_comment(line[1]))
    start = list(islice(lines, _HEADER_WITHIN))
    delimiter = {"tsv": "\t", "words": "\n"}.get(layout) or _delimiter(
        [line for _, line in start], layout == "csv"
    )
    if delimiter == "\n":
        rows: Iterator[Row] = ((number, [lone_cell(line).strip()]) for number, line in chain(start, lines))
    else:
        rows = split_rows(source, chain(start, lines), delimiter)
    first = list(islice(rows, _HEADER_WITHIN))
    if not first:
        return
    columns, skipped = _columns(source, first, options)
    for number, cells in chain(first[skipped:], rows):
        if skipped and list(map(_column, cells)) == columns:
            continue  # Concatenated tables repeat their header.
        if any(cells[len(columns) :]):
            remedy = "put quotation marks around a name that holds the separator" if skipped else _ADD_HEADER
            raise source.fault(f"this row has more than {len(columns)} columns; {remedy}", number)
        fields: dict[str, Any] = {
            column: listed(cell) if column in ("synonyms", "xrefs") else cell
            for column, cell in zip(columns, cells, strict=False)
            if cell not in ("-", "#N/A") and (column == "name" or cell.upper() not in ("NA", "N/A", "NULL"))
        }
        yield from _entries(source, number, fields, options)


def _is_comment(line: str) -> bool:
    return line.startswith("#") and not _column(re.split("[\t,;]", line)[0])
