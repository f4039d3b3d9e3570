"""Made-up exports of any size, for timing the readers."""

import gzip
import io
import random
import string
import tarfile
import textwrap
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import xlsxwriter

_MEGABYTE = 1_000_000
_BOMB_MEGABYTES = 2000


def _documents(count: int, words: int = 200) -> Iterator[tuple[int, str, str]]:
    """A PMID, a title and a text. They differ, so that they pack no better than real ones."""
    chance = random.Random(0)
    known = ["".join(chance.choices(string.ascii_lowercase, k=chance.randint(2, 11))) for _ in range(5000)]
    for pmid in range(30_000_000, 30_000_000 + count):
        yield pmid, " ".join(chance.choices(known, k=12)), " ".join(chance.choices(known, k=words)) + "."


def _text_file(head: str, entry: str, path: Path, count: int) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.write(head)
        for pmid, title, text in _documents(count):
            lines = "\n   ".join(textwrap.wrap(text)) if "{lines}" in entry else ""
            file.write(entry.format(pmid=pmid, title=title, text=text, lines=lines))


def _workbook(path: Path, count: int) -> None:
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([("pmid", "title", "abstract"), *_documents(count)]):
            sheet.write_row(number, 0, row)


def _articles(count: int) -> Iterator[tuple[str, bytes]]:
    for pmid, title, text in _documents(count, words=100):
        meta = f'<article-id pub-id-type="pmid">{pmid}</article-id>'
        meta += f"<title-group><article-title>{title}</article-title></title-group>"
        body = "".join(f'<p>{text} [<xref ref-type="bibr">{number}</xref>]</p>' for number in range(40))
        xml = f"<article><front><article-meta>{meta}</article-meta></front><body>{body}</body></article>"
        yield f"PMC{pmid}.nxml", xml.encode()


def _folder(path: Path, count: int) -> None:
    path.mkdir()
    for name, xml in _articles(count):
        (path / name).write_bytes(xml)


def _archive(path: Path, count: int) -> None:
    with tarfile.open(path, "w:gz", compresslevel=1) as archive:
        for name, xml in _articles(count):
            header = tarfile.TarInfo(name)
            header.size = len(xml)
            archive.addfile(header, io.BytesIO(xml))


def _archive_bomb(path: Path) -> None:
    header = tarfile.TarInfo("padding.bin")
    header.size = _BOMB_MEGABYTES * _MEGABYTE
    path.write_bytes(gzip.compress(header.tobuf()) + gzip.compress(bytes(_MEGABYTE)) * _BOMB_MEGABYTES)


def _workbook_bomb(path: Path) -> None:
    _workbook(path, 1)
    with (
        zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as book,
        book.open("xl/worksheets/sheet2.xml", "w") as sheet,
    ):
        for _ in range(_BOMB_MEGABYTES):
            sheet.write(b" " * _MEGABYTE)


_WEB_OF_SCIENCE = "PT J\nTI {title}\nAB {lines}\nPM {pmid}\nER\n\n"
_BIBTEX = (
    "@article{{k{pmid},\n title = {{{title} in \\textit{{E. coli}}}},\n abstract = {{5\\% {text}}}\n}}\n"
)
EXPORTS: dict[str, tuple[Callable[[Path, int], None], int]] = {
    "web-of-science": (partial(_text_file, "FN Clarivate Analytics Web of Science\n", _WEB_OF_SCIENCE), 1000),
    "tab-delimited": (partial(_text_file, "PT\tTI\tAB\tPM\n", "J\t{title}\t{text}\t{pmid}\n"), 1000),
    "bibtex": (partial(_text_file, "", _BIBTEX), 1000),
    "paragraphs": (partial(_text_file, "", "{lines}\n\n"), 1000),
    "xlsx": (_workbook, 2000),
    "folder": (_folder, 200),
    "archive": (_archive, 200),
}
"""What writes each kind, and its usual number of documents."""
BOMBS = {"an archive": _archive_bomb, "a workbook": _workbook_bomb}
