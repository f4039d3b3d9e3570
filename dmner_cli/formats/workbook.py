"""The rows of an Excel workbook as text, one at a time, for documents and vocabularies alike."""

import logging
import tempfile
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time
from typing import IO, Any, NamedTuple

from dmner_cli.errors import DmnerError, InputError, first_line
from dmner_cli.formats.source import MAX_RATIO, Source, is_inflated

log = logging.getLogger(__name__)

MAX_UNPACKED = 1_000_000_000
_MAX_ROWS = 1_048_576


class Sheet(NamedTuple):
    name: str
    rows: Iterator[tuple[int, list[str]]]
    """Each row that is not blank, with its number. Cells are trimmed, and empty ones at the end dropped."""


def is_zip(source: Source) -> bool:
    """Whether to try `sheets`, which refuses any other kind of ZIP file with a remedy."""
    return source.starts_with(b"PK\x03\x04")


def _too_large(source: Source) -> InputError:
    return InputError(
        source.name,
        None,
        f"this workbook unpacks to over 1 GB, or {MAX_RATIO} times its size; save each sheet as CSV",
    )


@contextmanager
def _seekable(source: Source) -> Iterator[IO[bytes]]:
    """A ZIP file lists its parts at its end, so one that comes by a pipe must be kept until then."""
    if source.path and source.is_file and not source.gzipped:
        with source.path.open("rb") as file:
            yield file
        return
    with tempfile.SpooledTemporaryFile(1 << 24) as spool:
        for chunk in source.chunks():
            spool.write(chunk)
            if spool.tell() > MAX_UNPACKED or is_inflated(spool.tell(), source.bytes_read):
                raise _too_large(source)
        yield spool


@contextmanager
def _parsing(source: Source) -> Iterator[None]:
    """openpyxl passes on whatever a damaged part makes it raise, and warns of styles that we do not read."""
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")
            yield
    except DmnerError:
        raise
    except Exception as error:
        problem = f"this workbook is cut short or damaged ({first_line(error)}); save or copy it again"
        raise InputError(source.name, None, problem) from error


def _check_parts(source: Source, file: IO[bytes]) -> None:
    """zipfile unpacks no more of a part than its listed size, so the list can be trusted."""
    with zipfile.ZipFile(file) as archive:
        parts = archive.infolist()
    if not any(part.filename.startswith("xl/") and "workbook.xml" in part.filename for part in parts):
        raise InputError(
            source.name,
            None,
            "this is a Word or ZIP file, or a workbook that is not .xlsx; unzip it, save it as plain text "
            "or CSV, or get its text first: pandoc FILE.docx -t plain | dmner detect --from whole",
        )
    unpacked = sum(part.file_size for part in parts)
    if unpacked > MAX_UNPACKED or is_inflated(
        unpacked, source.bytes_read if source.gzipped else file.seek(0, 2)
    ):
        raise _too_large(source)


def _text(value: object) -> str:
    from openpyxl.utils.escape import unescape

    if isinstance(value, str):
        return str(unescape(value)).strip()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time.min:
        return value.date().isoformat()
    return "" if value is None else str(value)


def _rows(source: Source, sheet: Any) -> Iterator[tuple[int, list[str]]]:
    # Programs misstate a sheet's size, and openpyxl would stop there.
    sheet.reset_dimensions()
    rows = enumerate(sheet.iter_rows(values_only=True), 1)
    while True:
        with _parsing(source):
            for number, values in rows:
                if number > _MAX_ROWS:
                    raise ValueError(f"a row past Excel's last, {_MAX_ROWS:,}")
                if values.count(None) < len(values) and any(cells := [_text(value) for value in values]):
                    break
            else:
                return
        while not cells[-1]:
            cells.pop()
        source.line = number
        yield number, cells


def sheets(source: Source) -> Iterator[Sheet]:
    """The visible sheets. A formula gives its last result, and a date is written as 2020-09-02."""
    import openpyxl

    with _seekable(source) as file:
        with _parsing(source):
            _check_parts(source, file)
            book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        for sheet in book.worksheets:
            if sheet.sheet_state == "visible":
                yield Sheet(sheet.title, _rows(source, sheet))
            else:
                log.warning('%s: the hidden sheet "%s" is not read; unhide it', source.name, sheet.title)
