"""A row for each mention, or for each document and concept, for a spreadsheet."""

import csv
import io
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from dmner_cli.formats.losses import Losses, count_fields
from dmner_cli.records import Entity, Record
from dmner_cli.text.passages import stretches
from dmner_cli.text.sentences import split_sentences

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
_REACH = 500
_FORMULA = re.compile(r"[\s\x00-\x1f]*[=+\-@]")
_SHEET_ROWS = 1_048_576
_CELL_CHARACTERS = 32_767
_WIDTHS = {"text": 28, "mentions": 40, "ids": 20, "concept": 20, "name": 28, "sentence": 120, "taxon": 16}


def _mention_rows(record: Record) -> Iterator[Row]:
    text = record["text"]
    sentences = [span for stretch in stretches(record) for span in split_sentences(text, *stretch)]
    starts, ends = [0, *(start for start, _ in sentences)], [*(end for _, end in sentences), len(text)]
    for entity in record["entities"]:
        start = max(starts[bisect_right(starts, entity["start"]) - 1], entity["start"] - _REACH)
        end = min(ends[bisect_left(ends, entity["end"])], entity["end"] + _REACH)
        fields: dict[str, Any] = {**entity, "ids": "|".join(entity.get("ids", ()))}
        fields["xrefs"] = "|".join(entity.get("xrefs", ()))
        yield [record["id"], *map(fields.get, _FIELDS), text[start:end].strip()]


def concepts(entity: Entity) -> list[tuple[tuple[str, str, str], str | None]]:
    """A key (type, ID, wording) and any preferred name for each concept that a mention names."""
    kind, ids = entity.get("type", ""), entity.get("ids")
    if not ids and (form := entity.get("hgvs")):
        return [((kind, "", f"{entity.get('gene')} {form}"), form)]
    if not ids:
        return [((kind, "", " ".join(entity["text"].casefold().split())), None)]
    return [((kind, one, ""), entity.get("name") if one == ids[0] else None) for one in dict.fromkeys(ids)]


def _concept_rows(record: Record) -> Iterator[Row]:
    found: dict[tuple[str, str, str], list[tuple[str, str | None]]] = {}
    for entity in record["entities"]:
        for key, name in concepts(entity):
            found.setdefault(key, []).append((entity["text"], name))
    for (kind, identifier, _), mentions in found.items():
        texts, names = zip(*mentions, strict=True)
        name = next(filter(None, names), None)
        yield [record["id"], kind, identifier, name, len(texts), "|".join(dict.fromkeys(texts))]


def rows(records: Iterable[Record], unique: bool, losses: Losses) -> Iterator[Row]:
    """The header, then the rows."""
    yield ["id", "type", "concept", "name", "count", "mentions"] if unique else ["id", *_FIELDS, "sentence"]
    for record in records:
        count_fields(record, losses, ("id", "passages"), _FIELDS)
        if record.get("entities"):
            yield from _concept_rows(record) if unique else _mention_rows(record)
        else:
            losses["documents with no mention"] += 1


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
            sheet.set_column(column, column, _WIDTHS.get(name, 12))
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
