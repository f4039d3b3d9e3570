"""A hierarchy as it is stored: lines in order of ID, which are searched where they lie.

After a header with the format version, each line has the four fields of a `Link`, separated by tabs.
Bars join the IDs in a field. Only concepts that have narrower ones are named.
"""

import lzma
import mmap
import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cache
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from dmner_cli.errors import DmnerError, first_line
from dmner_cli.records import Entry
from dmner_cli.storage import BUNDLED_DICTIONARIES, check_version
from dmner_cli.vocabularies.links import PLACE, Link

FORMAT_VERSION = 1
BUNDLED = BUNDLED_DICTIONARIES / "hierarchy.tsv.xz"
_HEADER = re.compile(rb"#dmner hierarchy (\d+)\n")
_BATCH = 10_000


def _link(line: bytes) -> Link:
    identifier, parents, classes, label = line.decode().split("\t")
    return Link(identifier, _ids(parents), _ids(classes), label)


def _ids(field: str) -> tuple[str, ...]:
    return tuple(field.split("|")) if field else ()


class LinkTable:
    def __init__(self, data: bytes | mmap.mmap, path: Path) -> None:
        if not (header := _HEADER.match(data)) or data[-1:] != b"\n":
            raise DmnerError(f"{path}: this is not a whole hierarchy; build the index again, or reinstall")
        check_version(path, "hierarchy", int(header[1]), FORMAT_VERSION)
        self.data, self._first = data, header.end()

    def get(self, identifier: str) -> Link | None:
        data, wanted = self.data, identifier.encode(errors="replace")
        low, high = self._first, len(data)
        while low < high:
            start = data.rfind(b"\n", 0, (low + high) // 2) + 1
            key, end = data[start : data.find(b"\t", start)], data.find(b"\n", start)
            if key == wanted:
                return _link(data[start:end])
            low, high = (end + 1, high) if key < wanted else (low, start)
        return None

    def labelled(self, pattern: str) -> Iterator[Link]:
        """The concepts whose name fits a pattern, in any case."""
        for found in re.finditer(f"(?i)\t(?:{pattern})\n".encode(errors="replace"), self.data):
            link = _link(self.data[self.data.rfind(b"\n", 0, found.start()) + 1 : found.end() - 1])
            if not link.id.startswith(PLACE):
                yield link

    def __iter__(self) -> Iterator[Link]:
        start = self._first
        while (end := self.data.find(b"\n", start)) > 0:
            yield _link(self.data[start:end])
            start = end + 1


def map_table(path: Path) -> LinkTable:
    with path.open("rb") as file:
        return LinkTable(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), path)


@cache
def bundled_table() -> LinkTable:
    try:
        return LinkTable(lzma.decompress(BUNDLED.read_bytes()), BUNDLED)
    except (lzma.LZMAError, FileNotFoundError) as error:
        raise DmnerError(f"{BUNDLED}: cannot be read ({first_line(error)}); reinstall dmner") from error


class LinkSorter:
    """Takes links in any order, and gives a table's lines. They wait on disk: UMLS has tens of millions."""

    def __init__(self, database: sqlite3.Connection) -> None:
        database.execute("CREATE TABLE links (id, parents, classes, label)")
        self._database = database
        self._waiting: list[tuple[str, str, str, str]] = []
        self._broader: set[str] = set()

    def __bool__(self) -> bool:
        """Whether any concept is under another."""
        return bool(self._broader)

    def add(self, link: Link) -> None:
        identifier, parents, classes, label = link
        row = identifier, "|".join(parents), "|".join(classes), label
        # A cell of a user's table may hold a tab or a line break.
        if not "".join(row).isprintable():
            row = row[0], row[1], row[2], " ".join(label.split())
            if not "".join(row[:3]).isprintable():
                return
        is_place = identifier.startswith(PLACE)
        self._broader.update(above for above in parents + classes if is_place or not above.startswith(PLACE))
        self._waiting.append(row)
        if len(self._waiting) >= _BATCH:
            self._flush()

    def sift(self, items: Iterable[Entry | Link]) -> Iterator[Entry]:
        """Take a reader's links and its concepts' names, and pass its entries on."""
        previous = None
        for item in items:
            if isinstance(item, Link):
                self.add(item)
                continue
            if item.id and item.id != previous:
                self.add(Link(previous := item.id, label=item.name))
            yield item

    def _flush(self) -> None:
        self._database.executemany("INSERT INTO links VALUES (?, ?, ?, ?)", self._waiting)
        self._waiting.clear()

    def lines(self, *, every_name: bool = False) -> Iterator[bytes]:
        """The table, or nothing if there is no hierarchy. `every_name` keeps all concepts, and names them."""
        if not (self or every_name):
            return
        self._flush()
        broader = self._broader
        held = self._database.execute("SELECT id, label FROM links WHERE id GLOB ?", [PLACE + "*"])
        broader.update(concept for place, concept in held if concept and place in broader)
        yield b"#dmner hierarchy %d\n" % FORMAT_VERSION
        rows = self._database.execute("SELECT * FROM links ORDER BY id, rowid")
        for identifier, group in groupby(rows, itemgetter(0)):
            _, *fields, labels = zip(*group, strict=True)
            parents, classes = (
                "|".join(
                    each for each in dict.fromkeys("|".join(field).split("|")) if each and each != identifier
                )
                for field in fields
            )
            is_named = every_name or identifier in broader or identifier.startswith(PLACE)
            if parents or classes or is_named:
                label = next(filter(None, labels), "") if is_named else ""
                yield f"{identifier}\t{parents}\t{classes}\t{label}\n".encode()


@contextmanager
def sorting_links() -> Iterator[LinkSorter]:
    try:
        with closing(sqlite3.connect("")) as database:
            yield LinkSorter(database)
    except sqlite3.OperationalError as error:
        raise DmnerError(
            f"cannot sort the hierarchy ({first_line(error)}); set TMPDIR to a folder with more room"
        ) from error
