"""The bundled dictionary: a concept a line, as type, ID, taxon, cross-references, then its names."""

import lzma
from collections.abc import Iterator

from dmner_cli.errors import DmnerError, first_line
from dmner_cli.records import Entry
from dmner_cli.storage import BUNDLED_DICTIONARIES

CORE = BUNDLED_DICTIONARIES / "core.tsv.xz"
"""Names that are searched by similarity."""
TAIL = BUNDLED_DICTIONARIES / "tail.tsv.xz"
"""Rarer names, too many for a graph that is built on first use: they are only looked up."""


def read_bundled(*, tail: bool) -> Iterator[Entry]:
    path = TAIL if tail else CORE
    try:
        with lzma.open(path, "rt", encoding="utf-8", newline="\n") as lines:
            for line in lines:
                kind, identifier, taxon, xrefs, *names = line[:-1].split("\t")
                concept = (kind, identifier or None, taxon or None, tuple(xrefs.split()))
                for name in names:
                    yield Entry(name, *concept)
    except (lzma.LZMAError, EOFError, FileNotFoundError) as error:
        raise DmnerError(f"{path}: cannot be read ({first_line(error)}); reinstall dmner") from error
