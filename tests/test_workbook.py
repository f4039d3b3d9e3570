"""Excel workbooks, as rows and as documents."""

import gzip
import zipfile
from datetime import datetime

import pytest
import xlsxwriter

from dmner_cli.errors import InputError
from dmner_cli.formats.source import open_source
from dmner_cli.formats.workbook import sheets


def save(path, **tables):
    with xlsxwriter.Workbook(path, {"default_date_format": "d-mmm"}) as book:
        for name, rows in tables.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
            if name == "hidden":
                sheet.hide()
    return path


def rewritten(path, part, change):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in parts.items():
            archive.writestr(name, change(data) if name.endswith(part) else data)
    return path


def rows_of(path):
    with open_source(path) as source:
        return {sheet.name: list(sheet.rows) for sheet in sheets(source)}


def test_cells_are_text_and_rows_keep_their_numbers(tmp_path, caplog):
    rows = [[], [" gout\r\nflare ", None, 31452104, 0.5, datetime(2020, 9, 2), " "]]
    path = save(tmp_path / "a.xlsx", first=rows, hidden=[["x"]], last=[["asthma"]])
    assert rows_of(path) == {
        "first": [(2, ["gout\r\nflare", "", "31452104", "0.5", "2020-09-02"])],
        "last": [(1, ["asthma"])],
    }
    assert 'hidden sheet "hidden"' in caplog.text
    (tmp_path / "a.gz").write_bytes(gzip.compress(path.read_bytes()))
    assert rows_of(tmp_path / "a.gz") == rows_of(path)


def test_a_misstated_size_loses_no_row(tmp_path):
    path = save(tmp_path / "a.xlsx", one=[["a", "b"], ["c", "d"]])
    rewritten(path, "sheet1.xml", lambda xml: xml.replace(b'ref="A1:B2"', b'ref="A1"'))
    assert rows_of(path) == {"one": [(1, ["a", "b"]), (2, ["c", "d"])]}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda xml: xml + b" " * 25_000_000, "unpacks to over"),
        (lambda xml: xml[:-150], "cut short or damaged"),
        (lambda xml: xml.replace(b'<row r="1"', b'<row r="9000000000"'), "past Excel's last"),
    ],
)
def test_a_bad_sheet_is_refused(tmp_path, change, cause):
    with pytest.raises(InputError, match=cause):
        rows_of(rewritten(save(tmp_path / "a.xlsx", one=[["a"]]), "sheet1.xml", change))


def test_another_zip_file_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.docx", "w") as archive:
        archive.writestr("word/document.xml", "<document/>")
    with pytest.raises(InputError, match="pandoc"):
        rows_of(tmp_path / "a.docx")
