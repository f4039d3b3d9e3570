"""One input, as bytes or lines that arrive as soon as they are written, in bounded memory."""

import codecs
import gzip
import io
import logging
import os
import stat
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, cast

from dmner_cli.errors import BadRecord, InputError, UsageError, first_line
from dmner_cli.validation import MAX_CHARACTERS, TOO_LONG

log = logging.getLogger(__name__)

MAX_MARKUP = 4 * MAX_CHARACTERS
"""The room for a record with its tags and mentions."""
OVERFLOW = "\ud800"
"""Stands for a line or block that was too long to keep. No decoded text holds this character."""
MISQUOTED = "mentions that differ from the text at their offsets, which were trusted"
DISCONTINUOUS = "mentions in several pieces, read as one span from the first to the last"
CUT_SHORT = "the file ends in the middle of a record; download or export it again"
MAX_RATIO = 200
"""How many times its own size a workbook or an archive may unpack to. Text packs about tenfold."""
_CHUNK = 1 << 16
_PEEK_LIMIT = 1 << 18


class Draft(NamedTuple):
    """A record that has been cut from its file. Parsing it later lets one place handle every BadRecord."""

    line: int
    raw: str | Callable[[], str]
    parse: Callable[[], dict[str, Any]]
    ordinal: int | None = None
    """Its place among the file's records, where one line may hold many."""


_LineTest = Callable[[str, list[str]], object]


def is_inflated(unpacked: int, packed: int, any_ratio_below: int = 20_000_000) -> bool:
    return unpacked > max(any_ratio_below, MAX_RATIO * packed)


def extension(name: str) -> str:
    """In lower case, with its dot, and less any .gz."""
    _, dot, ending = name.rpartition("/")[2].lower().removesuffix(".gz").rpartition(".")
    return dot + ending if dot else ""


def _is_blank(line: str, block: list[str]) -> bool:
    return not line.strip()


class _Rewindable(io.RawIOBase):
    """A pipe whose start can be looked at. It takes no lock, so a daemon thread may block in it at exit."""

    def __init__(self, read: Callable[[int], bytes]) -> None:
        self._read = read
        self._ended = False
        self.ahead = b""
        self.size = 0

    def _next(self, size: int) -> bytes:
        # A terminal ends once, and a second read would wait for a second Ctrl-D.
        more = b"" if self._ended else self._read(size)
        self._ended = not more
        self.size += len(more)
        return more

    def look_further(self) -> bool:
        more = self._next(_CHUNK)
        self.ahead += more
        return bool(more)

    def starts_with(self, magic: bytes) -> bool:
        while len(self.ahead) < len(magic) and magic.startswith(self.ahead) and self.look_further():
            pass
        return self.ahead.startswith(magic)

    def read(self, size: int = _CHUNK) -> bytes:
        if not self.ahead:
            return self._next(size)
        taken, self.ahead = self.ahead[:size], self.ahead[size:]
        return taken


class Source:
    def __init__(self, path: Path | None, read: Callable[[int], bytes], encoding: str | None) -> None:
        self.path = path
        self.name = "stdin" if path is None else str(path)
        self.encoding = encoding
        self.format = ""
        self.line = 1
        """How far reading has come."""
        self.oddities: Counter[str] = Counter()
        """What a reader made the best of, to be counted in a warning at the end."""
        self.relations = 0
        self.exhausted = False
        """Whether the block in hand was ended by the end of the file."""
        self.ends_mid_line = False
        self.meter: Callable[[int], None] = lambda size: None
        """Is told the size of each piece that is unzipped."""
        self._damage = ""
        self._stream = self._packed = _Rewindable(read)
        self.gzipped = self._stream.starts_with(b"\x1f\x8b")
        if self.gzipped:
            unzipped = gzip.GzipFile(fileobj=cast(Any, self._stream), mode="rb")
            self._stream = _Rewindable(partial(self._unzip, unzipped))

    @property
    def is_file(self) -> bool:
        """As against a pipe, or a member of an archive."""
        return self.path is not None and os.path.isfile(self.path)  # noqa: PTH113 (Path's raises for a long name)

    @property
    def bytes_read(self) -> int:
        """So far, and before any gzip is undone."""
        return self._packed.size

    def _unzip(self, unzipped: gzip.GzipFile, size: int) -> bytes:
        if not self._damage:
            try:
                piece = unzipped.read1(size)
                self.meter(len(piece))
                return piece
            except EOFError:
                self._damage = "cut short"
            except (gzip.BadGzipFile, zlib.error) as error:
                self._damage = f"damaged ({first_line(error)})"
        raise self.fault(f"the gzip data is {self._damage}; download or copy the file again")

    def fault(self, problem: str, line: int | None = None) -> InputError:
        return InputError(self.name, line or self.line, problem)

    def line_id(self, line: int | str) -> str:
        """The id of a document that has none of its own."""
        return (
            str(line) if self.path is None else f"{self.path.name.encode(errors='replace').decode()}:{line}"
        )

    def starts_with(self, magic: bytes) -> bool:
        return self._stream.starts_with(magic)

    def is_tar(self) -> bool:
        stream = self._stream
        with suppress(InputError):
            while len(stream.ahead) < 263 and b"\n" not in stream.ahead and stream.look_further():
                pass
        return stream.ahead[257:263] in (b"ustar\0", b"ustar ") and b"\0" in stream.ahead[100:257]

    def _start(self) -> str:
        return self._stream.ahead.decode(self.encoding or "utf-8", "ignore").lstrip("\ufeff")

    def peek(self, enough: Callable[[str], object]) -> str:
        """The start of the text, unconsumed: as much as satisfies `enough`, within a limit."""
        while True:
            if enough(start := self._start()):
                return start
            # The whole records before a gzip's cut come first; reading on meets the fault again.
            with suppress(InputError):
                if len(self._stream.ahead) <= _PEEK_LIMIT and self._stream.look_further():
                    continue
            return start if "\n" in start else start.replace("\r", "\n")

    def glance(self) -> str:
        """The start of a file. Of a pipe, only what has come: its writer may be waiting for our answer."""
        return self.peek(lambda start: not self.is_file or start.count("\n") > 50)

    def read(self, size: int) -> bytes:
        return self._stream.read(size)

    def chunks(self) -> Iterator[bytes]:
        while chunk := self._stream.read():
            yield chunk

    def decoded(self) -> Iterator[str]:
        """The text, piece by piece. A byte that does not decode becomes a lone surrogate, for `check_raw`."""
        decoder = codecs.getincrementaldecoder(self.encoding or "utf-8")("surrogateescape")
        try:
            yield from map(decoder.decode, self.chunks())
            yield decoder.decode(b"", final=True)
        except UnicodeError as error:
            raise self.fault(self.undecodable()) from error

    def lines(self, allowance: Callable[[str], int] | None = None) -> Iterator[tuple[int, str]]:
        """Numbered lines without their ends. One past the limit, or its `allowance`, comes as OVERFLOW."""
        self.peek(lambda start: "\n" in start)
        newline = "\r" if "\r" in (start := self._start()) and "\n" not in start else "\n"
        pieces: list[str] = []
        size, limit, overflowed = 0, MAX_CHARACTERS, False
        for piece in self.decoded():
            *ended, rest = piece.split(newline)
            for last in ended:
                if not overflowed:
                    # Concatenated files have a byte-order mark at the start of each.
                    yield self.line, "".join([*pieces, last]).lstrip("\ufeff").rstrip("\r\n")
                pieces, size, limit, overflowed = [], 0, MAX_CHARACTERS, False
                self.line += 1
            if rest and not overflowed:
                pieces.append(rest)
                size += len(rest)
                # The slack is for the syntax around a text that is itself just within the limit.
                if size > limit + _CHUNK and allowance and limit == MAX_CHARACTERS:
                    limit = allowance("".join(pieces))
                if size > limit + _CHUNK:
                    pieces, overflowed = [], True
                    yield self.line, OVERFLOW
        if pieces:
            self.ends_mid_line = True
            yield self.line, "".join(pieces).lstrip("\ufeff").rstrip("\r\n")

    def blocks(self, starts: _LineTest, ends: _LineTest = _is_blank) -> Iterator[tuple[int, list[str]]]:
        """Runs of lines, with the number of their first. Each test is given a line and the run before it."""
        block: list[str] = []
        first = size = 0
        for number, line in self.lines():
            if block and starts(line, block):
                if size <= MAX_MARKUP:
                    yield first, block
                block, size = [], 0
            blank = not line.strip()
            if blank and not block:
                continue
            first, last = first if block else number, ends(line, block)
            if size <= MAX_MARKUP and not (blank and last):
                block.append(line)
                # Each line costs memory of its own, however short.
                size += len(line) + 16 if line != OVERFLOW else MAX_MARKUP + 1
                if size > MAX_MARKUP:
                    del block[1:]
                    yield first, [OVERFLOW]
            if last:
                if size <= MAX_MARKUP:
                    yield first, block
                block, size = [], 0
        self.exhausted = True
        if block and size <= MAX_MARKUP:
            yield first, block

    def text(self) -> str:
        """All that is left, or OVERFLOW."""
        pieces, size = [], 0
        for piece in self.decoded():
            pieces.append(piece)
            size += len(piece)
            if size > MAX_CHARACTERS + _CHUNK:
                return OVERFLOW
        return "".join(pieces).removeprefix("\ufeff")

    def check_raw(self, raw: str, first: int) -> None:
        """Refuse a record in which decoding left a mark."""
        if raw.isascii():
            return
        try:
            raw.encode()
        except UnicodeEncodeError as error:
            if raw[error.start] == OVERFLOW:
                raise BadRecord(TOO_LONG) from None
            raise BadRecord(self.undecodable(), first + raw.count("\n", 0, error.start)) from None

    def undecodable(self) -> str:
        return (
            f"these bytes are not {self.encoding or 'UTF-8'}; "
            "name the file's encoding, as in --encoding cp1252, or save it as UTF-8"
        )


_outputs: list[os.stat_result] = []


def never_read(descriptor: int) -> None:
    """Refuse from now on to read the file behind this output, which would grow until the disk is full."""
    if stat.S_ISREG((status := os.fstat(descriptor)).st_mode):
        _outputs.append(status)


def check_input(path: Path | None) -> None:
    """Refuse a file, or standard input for None, that is missing or is the output."""
    status = os.fstat(0) if path is None else path.stat()
    if any(os.path.samestat(status, output) for output in _outputs):
        raise UsageError(f"{path or 'stdin'}: this input is also the output; write to another file")


@contextmanager
def open_source(path: Path | None, encoding: str | None = None) -> Iterator[Source]:
    """Open a file, or standard input for None."""
    check_input(path)
    with io.FileIO(0, closefd=False) if path is None else io.FileIO(path) as file:
        if file.isatty():
            log.warning("reading from the keyboard, since no file is named; Ctrl-D ends the input")
        yield Source(path, file.read, encoding)
