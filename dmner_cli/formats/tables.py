"""A row for each mention, or for each document and concept, for a spreadsheet."""

import csv
import io
import logging
import re
import tempfile
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from dmner_cli.formats.losses import Losses, count_fields
from dmner_cli.records import Entity, Record, id_score, json_line
from dmner_cli.text.contexts import contexts
from dmner_cli.text.passages import stretches
from dmner_cli.text.sentences import split_sentences

log = logging.getLogger(__name__)

Row = list[Any]

_FIELDS = (
    "start",
    "end",
    "text",
    "type",
    "ids",
    "name",
    "score",
    "similarity",
    "taxon",
    "hgvs",
    "gene",
    "xrefs",
)
# Scripts cut columns by number, so these follow the sentence.
_LATER_FIELDS = ("gene_symbol", "ortholog", "context", "id_score")
_REACH = 500
_FORMULA = re.compile(r"[\s\x00-\x1f]*[=+\-@]")
_SHEET_ROWS = 1_048_576
_CELL_CHARACTERS = 32_767
_WIDTHS = {
    "text": 28,
    "mentions": 40,
    "ids": 20,
    "concept": 20,
    "name": 28,
    "sentence": 120,
    "taxon": 16,
    "evidence": 120,
}


def gene_symbols(record: Record) -> dict[str, str]:
    """The symbols of the genes that a record mentions, by their IDs."""
    genes = [each for each in record.get("entities", ()) if each.get("type") == "Gene" and each.get("ids")]
    written = {gene["ids"][0]: gene["text"] for gene in reversed(genes) if len(gene["ids"]) == 1}
    return written | {gene["ids"][0]: gene["name"] for gene in genes if "name" in gene}


def gene_symbol(variant: Entity, symbols: Mapping[str, str]) -> str | None:
    own: object = variant.get("gene_symbol")
    return own if isinstance(own, str) else symbols.get(str(variant.get("gene")))


def _later_cells(mentions: Sequence[Entity], symbols: Mapping[str, str]) -> Row:
    """For several mentions: the contexts that all of them have, and the best `id_score`."""
    shared = [name for name in contexts(mentions[0]) if all(name in contexts(each) for each in mentions)]
    return [
        next(filter(None, (gene_symbol(each, symbols) for each in mentions)), None),
        next(filter(None, (each.get("ortholog") for each in mentions)), None),
        "|".join(shared),
        max((score for score in map(id_score, mentions) if score is not None), default=None),
    ]


def _mention_rows(record: Record) -> Iterator[Row]:
    text, symbols = record["text"], gene_symbols(record)
    sentences = [span for stretch in stretches(record) for span in split_sentences(text, *stretch)]
    starts, ends = [0, *(start for start, _ in sentences)], [*(end for _, end in sentences), len(text)]
    for entity in record["entities"]:
        start = max(starts[bisect_right(starts, entity["start"]) - 1], entity["start"] - _REACH)
        end = min(ends[bisect_left(ends, entity["end"])], entity["end"] + _REACH)
        fields: dict[str, Any] = {**entity, "ids": "|".join(entity.get("ids", ()))}
        fields["xrefs"] = "|".join(entity.get("xrefs", ()))
        yield [
            record["id"],
            *map(fields.get, _FIELDS),
            text[start:end].strip(),
            *_later_cells([entity], symbols),
        ]


def concepts(entity: Entity) -> list[tuple[tuple[str, str, str], str | None]]:
    """A key (type, ID, wording) and any preferred name for each concept that a mention names."""
    kind, ids = entity.get("type", ""), entity.get("ids")
    if not ids and (form := entity.get("hgvs")):
        return [((kind, "", f"{entity.get('gene')} {form}"), form)]
    if not ids:
        return [((kind, "", " ".join(entity["text"].casefold().split())), None)]
    return [((kind, one, ""), entity.get("name") if one == ids[0] else None) for one in dict.fromkeys(ids)]


def _concept_rows(record: Record) -> Iterator[Row]:
    found: dict[tuple[str, str, str], list[tuple[Entity, str | None]]] = {}
    for entity in record["entities"]:
        for key, name in concepts(entity):
            found.setdefault(key, []).append((entity, name))
    symbols = gene_symbols(record)
    for (kind, identifier, _), named in found.items():
        mentions, names = zip(*named, strict=True)
        name, texts = next(filter(None, names), None), dict.fromkeys(each["text"] for each in mentions)
        later = _later_cells(mentions, symbols)
        yield [record["id"], kind, identifier, name, len(mentions), "|".join(texts), *later]


def _cell(value: Any) -> Any:
    if isinstance(value, list) and all(type(item) in (str, int, float) for item in value):
        return "|".join(map(str, value))
    return json_line(value).decode().strip() if isinstance(value, bool | list | dict) else value


def _own_value(record: Mapping[str, Any], field: str) -> Any:
    if field in record:
        return record[field]
    outer, _, inner = field.partition(".")
    return _own_value(record[outer], inner) if isinstance(record.get(outer), dict) else None


class OwnFields:
    """The last columns of a table: fields of the record itself, such as `year` or `meta.journal`."""

    def __init__(self, fields: Iterable[str]) -> None:
        self.fields = list(dict.fromkeys(fields))
        self._unseen = dict.fromkeys(self.fields)

    def after(self, header: Sequence[str]) -> Row:
        return [*header, *(f"record.{field}" if field in header else field for field in self.fields)]

    def cells(self, record: Record) -> Row:
        values = {field: _own_value(record, field) for field in self.fields}
        self._unseen = {field: None for field in self._unseen if values[field] is None}
        return [_cell(value) for value in values.values()]

    def warn_of_unseen(self) -> None:
        if self._unseen:
            log.warning("--field: no record has %s; check its spelling and case", ", ".join(self._unseen))


def rows(
    records: Iterable[Record], unique: bool, losses: Losses, fields: Iterable[str] = ()
) -> Iterator[Row]:
    """The header, then the rows."""
    own = OwnFields(fields)
    header = (
        ["id", "type", "concept", "name", "count", "mentions"] if unique else ["id", *_FIELDS, "sentence"]
    )
    yield own.after([*header, *_LATER_FIELDS])
    for record in records:
        count_fields(record, losses, ("id", "passages", *own.fields), (*_FIELDS, *_LATER_FIELDS))
        last = own.cells(record)
        if record.get("entities"):
            yield from (row + last for row in (_concept_rows if unique else _mention_rows)(record))
        else:
            losses["documents with no mention"] += 1
    own.warn_of_unseen()


def _inert(cell: object, losses: Losses) -> object:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    if cell is None or isinstance(cell, int | float):
        return cell
    text = re.sub(r"\r\n|[\t\r\n]", " ", str(cell))
    if _FORMULA.match(text):
        losses["cells that start like a formula, written after an apostrophe (xlsx needs none)"] += 1
        return f"'{text}"
    return text


def write_delimited(table: Iterable[Row], delimiter: str, losses: Losses) -> Iterator[bytes]:
    for row in table:
        line = io.StringIO()
        csv.writer(line, delimiter=delimiter, lineterminator="\n").writerow(_inert(c, losses) for c in row)
        yield line.getvalue().encode()


def write_xlsx(table: Iterator[Row], path: Path, losses: Losses) -> None:
    """Text goes in cells of type and format text, so SEPT2 is no date and =SUM(A1) no formula."""
    import xlsxwriter

    book = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True})
    # A fixed date keeps the bytes the same from run to run.
    book.set_properties({"created": datetime(2000, 1, 1)})
    as_text, bold = book.add_format({"num_format": "@"}), book.add_format({"bold": True})
    header = next(table)

    def new_sheet() -> Any:
        sheet = book.add_worksheet()
        for column, name in enumerate(header):
            sheet.set_column(column, column, _WIDTHS.get(re.sub(r"_[12]$", "", name), 12))
        sheet.write_row(0, 0, header, bold)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, 0, len(header) - 1)
        return sheet

    sheet, number = new_sheet(), 0
    for row in table:
        number += 1
        if number == _SHEET_ROWS:
            sheet, number = new_sheet(), 1
        for column, cell in enumerate(row):
            if isinstance(cell, int | float):
                sheet.write_number(number, column, cell)
            elif cell:
                text = str(cell)[: _CELL_CHARACTERS - 1]
                losses["cells past Excel's length, cut short"] += text != str(cell)
                # XlsxWriter takes a string between these tags for its own XML, and does not escape it.
                sheet.write_string(number, column, text + " " * text.endswith("</r>"), as_text)
    try:
        book.close()
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from None


def table_bytes(table: Iterator[Row], to: str, losses: Losses) -> Iterator[bytes]:
    """A header and rows as csv, tsv or xlsx."""
    if to != "xlsx":
        yield from write_delimited(table, ",\t"[to == "tsv"], losses)
        return
    with tempfile.TemporaryDirectory() as folder:
        write_xlsx(table, book := Path(folder) / "book", losses)
        with book.open("rb") as file:
            yield from iter(lambda: file.read(1 << 16), b"")
