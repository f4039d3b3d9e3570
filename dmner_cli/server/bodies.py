"""A request's body as records, by its media type."""

import gzip
import io
import json
import math
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Literal

from dmner_cli.errors import BadRecord, DmnerError, first_line
from dmner_cli.formats import ReadOptions
from dmner_cli.formats.options import READERS
from dmner_cli.formats.reading import read_source
from dmner_cli.formats.sniffing import refuse_binary
from dmner_cli.formats.source import Source
from dmner_cli.formats.workbook import is_zip
from dmner_cli.records import Record, json_line
from dmner_cli.server.limits import Limits
from dmner_cli.server.refusal import Refusal
from dmner_cli.validation import check_encoding, quoted, validated
from dmner_cli.vocabularies.rows import checked_lines, lone_cell

JSON, JSONL, TEXT, FILE = "application/json", "application/x-ndjson", "text/plain", "application/octet-stream"
FORMATS = [name for name in READERS if name not in ("brat", "xlsx")]
"""brat's mentions and text are in two files, and a workbook unpacks past the limit on a body."""
_FORMAT_OF: dict[str, str | None] = {
    **dict.fromkeys(
        [JSONL, "application/jsonl", "application/jsonlines", "application/x-jsonlines"], "jsonl"
    ),
    "text/csv": "csv",
    "text/tab-separated-values": "tsv",
    # curl calls any body a form, unless it is told otherwise.
    **dict.fromkeys([JSON, TEXT, FILE, "", "application/x-www-form-urlencoded"]),
    **dict.fromkeys(["application/xml", "text/xml", "application/gzip"]),
}
_GZIP = b"\x1f\x8b"

Shape = Literal["one", "list", "lines"]
"""How the records came, and so how their results go back."""


def too_large(limits: Limits) -> Refusal:
    return Refusal(413, f"the body is past the limit of {limits.megabytes} MB; send it in parts")


def _check_charset(name: str | None) -> None:
    try:
        check_encoding("the charset", name)
    except ValueError:  # Python has a codec called "undefined", which always fails.
        raise BadRecord(f"the charset {quoted(name)} is no text encoding; try utf-8") from None


def _finite(written: str) -> float:
    if not math.isfinite(number := float(written)):
        raise ValueError(f"{written[:20]} is no finite number")
    return number


@dataclass
class Body:
    data: bytes
    media_type: str
    charset: str | None
    format: str | None
    reading: ReadOptions
    limits: Limits

    def records(self, *, names: bool) -> tuple[list[Record], Shape]:
        """All of them, so that a fault is found before any work is done."""
        if self.media_type not in _FORMAT_OF:
            raise Refusal(415, f"{quoted(self.media_type)} is not read; send {JSON}, {JSONL} or {TEXT}")
        if self.format and self.format not in FORMATS:
            raise Refusal(400, f"from={quoted(self.format)} is not known; choose from {', '.join(FORMATS)}")
        try:
            _check_charset(self.charset)
            self._unzip()
            found, shape = self._read(names)
            records = list(islice(found, self.limits.records + 1))
        except (BadRecord, DmnerError) as problem:
            raise Refusal(400, str(problem)) from None
        if len(records) > self.limits.records:
            raise Refusal(
                413, f"the body is past the limit of {self.limits.records:,} records; send it in parts"
            )
        return records, shape

    def _unzip(self) -> None:
        """The readers would do it too, but to any size."""
        if self.data.startswith(_GZIP):
            room = self.limits.megabytes * 10**6
            try:
                self.data = gzip.GzipFile(fileobj=io.BytesIO(self.data)).read(room + 1)
            except (EOFError, gzip.BadGzipFile, zlib.error):
                raise BadRecord("the gzip data is damaged or cut short; send it again") from None
            if len(self.data) > room:
                raise too_large(self.limits)
            if self.data.startswith(_GZIP):
                raise BadRecord("the body is gzipped twice; unzip it once")

    def _read(self, names: bool) -> tuple[Iterator[Record], Shape]:
        if self.media_type == JSON and not self.format:
            value = self._json()
            many = isinstance(value, list)
            return self._checked(value if many else [value], names), "list" if many else "one"
        if self.media_type == TEXT and not self.format and not names:
            return self._checked([{"text": self._text()}], names), "one"
        source = Source(None, io.BytesIO(self.data).read, self.charset or self.reading.encoding)
        source.name = "the body"
        if source.is_tar() or is_zip(source):
            raise Refusal(
                415, "an archive, workbook or Word file is not unpacked; send its files, text or CSV"
            )
        format_ = self.format or _FORMAT_OF[self.media_type]
        if names and not format_:
            refuse_binary(source)
            return (Record(id=str(n), text=lone_cell(line)) for n, line in checked_lines(source)), "lines"
        options = replace(self.reading, format=format_ or self.reading.format, stamp_types=False)
        return read_source(source, options), "lines"

    def _text(self) -> str:
        try:
            return self.data.decode(self.charset or "utf-8").removeprefix("\ufeff")
        except UnicodeError:
            raise BadRecord(
                f"the body is not {self.charset or 'UTF-8'}; name its encoding, as in {TEXT}; charset=cp1252"
            ) from None

    def _json(self) -> Any:
        try:
            return json.loads(self._text(), parse_constant=_finite, parse_float=_finite)
        except (ValueError, RecursionError) as error:
            raise BadRecord(
                f'broken JSON ({first_line(error)}); send {{"text": "..."}}, or many lines as {JSONL}'
            ) from None

    def _checked(self, values: list[Any], names: bool) -> Iterator[Record]:
        for number, value in enumerate(values, 1):
            where = f"record {number}: " if len(values) > 1 else ""
            parsed = {"text": value} if names and isinstance(value, str) else value
            try:
                if not isinstance(parsed, dict):
                    raise BadRecord('this JSON is not an object; write each record as {"text": "..."}')
                json_line(parsed)
                yield validated(parsed, str(number), self.reading.type_map)
            except UnicodeEncodeError:
                raise BadRecord(f"{where}a string holds half of a surrogate pair; send whole ones") from None
            except BadRecord as problem:
                raise BadRecord(f"{where}{problem}") from None
