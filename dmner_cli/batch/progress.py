"""How far a batch has come. Workers leave a note in their drafts, which serves on one machine or many."""

import os
import time
from contextlib import suppress
from functools import lru_cache
from itertools import accumulate
from pathlib import Path

from dmner_cli.batch.inputs import files_behind

_NOTE = "progress"
_WARM_UP_SECONDS = 2


@lru_cache(maxsize=32)
def _bytes_before(source: Path, draft: Path) -> dict[tuple[int, int], int]:
    """For each file of an input, by device and inode, the size of those before it. Kept for one draft."""
    statuses = [file.stat() for file in (files_behind(source) if source.is_dir() else [source])]
    sizes = accumulate((status.st_size for status in statuses), initial=0)
    return {(status.st_dev, status.st_ino): size for status, size in zip(statuses, sizes, strict=False)}


def _position(source: Path, draft: Path) -> int:
    """How far this process has read an input, whatever its format and compression."""
    before = _bytes_before(source, draft)
    for entry in Path("/dev/fd").glob("*"):
        with suppress(OSError, KeyError):
            status = os.fstat(int(entry.name))
            return before[status.st_dev, status.st_ino] + os.lseek(int(entry.name), 0, os.SEEK_CUR)
    return source.stat().st_size if source.is_file() else 0


def leave_note(draft: Path, name: str, source: Path, records: int) -> None:
    (draft / _NOTE).write_bytes(b"%d %d %s" % (_position(source, draft), records, os.fsencode(name)))


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"


class Progress:
    """Measures by the bytes of input, since nobody knows how many records a file holds until it is read."""

    def __init__(self, drafts: Path, sizes: dict[str, int]) -> None:
        self._drafts, self._sizes = drafts, sizes
        self._open = dict.fromkeys(sizes, (0, 0))
        self._ended_bytes = self._ended_records = 0
        self._start: tuple[float, int] | None = None

    def end(self, name: str, records: int) -> None:
        del self._open[name]
        self._ended_bytes += self._sizes[name]
        self._ended_records += records

    def line(self) -> str:
        for note in self._drafts.glob(f"*/{_NOTE}"):
            with suppress(OSError, ValueError):  # It may be half written, or just gone.
                position, count, written = note.read_bytes().split(b" ", 2)
                # A lost worker's note stays, so the furthest counts.
                if (name := os.fsdecode(written)) in self._open:
                    self._open[name] = max(self._open[name], (int(position), int(count)))
        done = self._ended_bytes + sum(position for position, _ in self._open.values())
        records = self._ended_records + sum(count for _, count in self._open.values())
        total, files = max(1, done, sum(self._sizes.values())), len(self._sizes)
        line = f"{files - len(self._open):,} of {files:,} files, {records:,} records, {100 * done // total}%"
        # The clock starts with the first record, so that loading and a cluster's queue do not count.
        if records and self._start is None:
            self._start = time.monotonic(), done
        if self._start and self._start[1] < done < total:
            elapsed = time.monotonic() - self._start[0]
            if elapsed > _WARM_UP_SECONDS:
                line += f", about {duration((total - done) * elapsed / (done - self._start[1]))} left"
        return line
