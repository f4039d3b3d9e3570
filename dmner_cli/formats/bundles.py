"""Folders and tar archives of articles: which of their files are read, and an archive's as a stream."""

import logging
import os
import tarfile
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, Self, cast

from dmner_cli.errors import DmnerError, InputError, first_line
from dmner_cli.formats.options import READERS
from dmner_cli.formats.source import MAX_RATIO, Source, extension, is_inflated

log = logging.getLogger(__name__)

ARCHIVES = {".tar", ".tgz"}
_ARTICLES = {".xml", ".nxml"}
# What an article's package holds beside it, and nobody expects to be read.
_MEDIA = {".pdf", ".jpg", ".jpeg", ".gif", ".png", ".tif", ".tiff", ".eps", ".svg", ".mp4", ".mov", ".avi"}
_ANY_RATIO_BELOW = 100_000_000


def extensions(name: str | None) -> set[str]:
    """The files that --from picks. With no --from only XML, since an article's tables are not documents."""
    if name is None:
        return _ARTICLES
    if name == "brat":  # Its files come in pairs, so cannot be read one at a time.
        return set()
    return {*READERS[name].extensions.split(), *READERS[name].also.split()}


class Unread:
    """The files of a folder or an archive that were passed over."""

    def __init__(self, place: str, name: str | None) -> None:
        self._place, self._name = place, name
        self._counts: Counter[str] = Counter()

    def add(self, file: str) -> None:
        if (ending := extension(file)) not in _MEDIA:
            self._counts[ending or "no extension"] += 1

    def report(self, any_read: bool) -> None:
        held = ", ".join(f"{count} {ending}" for ending, count in self._counts.most_common(5))
        remedy = "--from chooses other files, as --from whole does each .txt"
        if ".ann" in self._counts:
            remedy = "for brat, name the very folder that holds the .ann files, unpacked"
        if not any_read:
            wanted = f"file for --from {self._name}" if self._name else "article in XML"
            raise InputError(self._place, None, f"this holds no {wanted} ({held or 'no text'}); {remedy}")
        if held:
            log.warning("%s: files that were not read: %s; %s", self._place, held, remedy)


def files_under(folder: Path, above: frozenset[str] = frozenset()) -> Iterator[Path]:
    """The files at any depth, in order of name, but for hidden ones and the outputs of a batch."""
    if (real := os.path.realpath(folder)) in above or (above and (folder / ".dmner").is_dir()):
        return
    for path in sorted(folder.iterdir()):
        if not path.name.startswith("."):
            yield from files_under(path, above | {real}) if path.is_dir() else [path]


def is_brat(path: Path | None) -> bool:
    return path is not None and path.name.removesuffix(".gz").endswith(".ann")


def brat_files(folder: Path) -> list[Path]:
    return sorted(file for file in folder.iterdir() if is_brat(file) and file.name[0] != ".")


class _Header(tarfile.TarInfo):
    """tarfile takes a cut or damaged header for the archive's end, and the rest would be lost in silence."""

    @classmethod
    def fromtarfile(cls, archive: Any) -> Self:
        closed, archive.at_end_mark = getattr(archive, "at_end_mark", False), False
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            kind = type(error).__name__
            archive.at_end_mark = kind == "EOFHeaderError"
            if archive.at_end_mark or (closed and kind == "EmptyHeaderError"):
                raise
            raise tarfile.ReadError(first_line(error)) from None


class _Archive:
    """Its faults are no InputError, for which a reader might skip one file and go on."""

    def __init__(self, source: Source) -> None:
        self._source, self._unpacked = source, 0
        source.meter = self.count

    def count(self, size: int) -> None:
        self._unpacked += size
        if is_inflated(self._unpacked, self._source.bytes_read, _ANY_RATIO_BELOW):
            raise DmnerError(
                f"{self._source.name}: this archive unpacks to over {MAX_RATIO} times its size, as articles "
                "do not; if you trust it, unpack it and name the folder"
            )

    def checked(self, action: Any, *arguments: Any, **keywords: Any) -> Any:
        try:
            return action(*arguments, **keywords)
        except (tarfile.TarError, InputError, ValueError) as error:
            raise DmnerError(
                f"{self._source.name}: this archive is cut short or damaged; download or copy it again"
            ) from error


def members(source: Source, wanted: set[str], unread: Unread) -> Iterator[Source]:
    """The `wanted` files of an archive, in its order. Each must be read before the next is asked for."""
    guard = _Archive(source)
    # Reading on past an end mark finds archives that were joined, and reaches the gzip's checksum.
    stream = cast(IO[bytes], source)
    with guard.checked(
        tarfile.open, fileobj=stream, mode="r|", tarinfo=_Header, ignore_zeros=True
    ) as archive:
        while member := guard.checked(archive.next):
            archive.members.clear()
            if member.isdir() or PurePosixPath(member.name).name.startswith("."):
                continue
            if member.isreg() and not member.issparse() and extension(member.name) in wanted:
                read = partial(guard.checked, archive.extractfile(member).read)
                inner = Source(Path(f"{source.name}/{member.name}"), read, source.encoding)
                inner.meter = guard.count
                yield inner
            else:
                unread.add(member.name)
