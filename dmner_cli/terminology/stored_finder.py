"""Finders for large dictionaries. Their names wait in a cached SQLite file, so that none need be loaded."""

import logging
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path

from dmner_cli.caching import recent
from dmner_cli.errors import DmnerError, first_line
from dmner_cli.records import Entry
from dmner_cli.storage import atomically
from dmner_cli.terminology.cache import cache_folder, evict, mark_used
from dmner_cli.terminology.dictionaries import identity, is_pipe
from dmner_cli.terminology.finder import Filed, NameFinder, search_key

log = logging.getLogger(__name__)

FORMAT_VERSION = 2
_WORTH_CACHING = 50_000
_SCHEMA = """
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
PRAGMA cache_size = -200000;
CREATE TABLE names (key TEXT, place INTEGER, name TEXT, type TEXT, id TEXT, PRIMARY KEY (key, place))
    WITHOUT ROWID;
CREATE TABLE types (type TEXT);
"""
# "!" follows the space, so this gives the key's own entries, and then those that go on from it.
_FROM_KEY = (
    "SELECT key, name, type, id FROM names WHERE key >= :key AND key < :key || '!' ORDER BY key, place"
)


class _StoredFinder(NameFinder):
    def __init__(self, path: Path) -> None:
        self._path = path
        # A file that is never changed in place needs no locks, which network file systems get wrong.
        self._database = sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)
        self._database.execute(f"PRAGMA mmap_size = {1 << 30}")
        self.types = {kind for (kind,) in self._database.execute("SELECT type FROM types")}
        self._look_up = recent(1 << 16)(self._read)  # type: ignore[method-assign]

    def _read(self, key: str) -> Filed | None:
        entries: list[Entry] = []
        try:
            for row in self._database.execute(_FROM_KEY, {"key": key}):
                if row[0] != key:
                    return Filed(entries, True)
                entries.append(Entry(*row[1:]))
        except sqlite3.Error as error:
            raise DmnerError(
                f"{self._path}: this cached dictionary is damaged ({first_line(error)}); delete it"
            ) from error
        return Filed(entries, False) if entries else None


def _store(entries: Sequence[Entry], path: Path) -> None:
    with atomically(path) as draft, closing(sqlite3.connect(draft)) as database:
        database.executescript(_SCHEMA)
        database.executemany(
            "INSERT INTO names VALUES (?, ?, ?, ?, ?)",
            ((search_key(entry.name), place, *entry[:3]) for place, entry in enumerate(entries)),
        )
        database.executemany("INSERT INTO types VALUES (?)", {(entry.type,) for entry in entries})
        database.commit()


def cached_finder(
    sources: Sequence[str], settings: object, read: Callable[[], Sequence[Entry]]
) -> NameFinder:
    """A finder of the entries that `read` gives, which must follow from the `sources` and the `settings`.

    Its entries may lack their `taxon` and `xrefs`.
    """
    if not sources or any(map(is_pipe, sources)):
        return NameFinder(read())
    path = cache_folder() / "names" / f"{identity(sources, FORMAT_VERSION, settings)}.sqlite"
    mark_used(path)
    with suppress(sqlite3.Error):
        if path.is_file():
            return _StoredFinder(path)
    entries = read()
    if len(entries) >= _WORTH_CACHING:
        log.info("filing %s names, for this and later runs", f"{len(entries):,}")
        with suppress(OSError, sqlite3.Error):
            _store(entries, path)
            evict(path)
            return _StoredFinder(path)
    return NameFinder(entries)
