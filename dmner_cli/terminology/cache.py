"""The cache, which holds only what can be made again, and is kept within a size."""

import hashlib
import os
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from dmner_cli.errors import UsageError
from dmner_cli.storage import checksum

_SHELVES = ("indexes", "lexicons", "names", "checksums")
"""The folders from which entries are evicted. A language model's answers cost money, and stay."""
_LIMIT_VARIABLE, _LIMIT_MB = "DMNER_CACHE_MB", "2000"
_WORTH_REMEMBERING = 1 << 20
_CLOCK_TICK = 2
"""A file this many seconds old cannot change again without its time changing, on any file system."""


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "dmner"


def file_checksum(path: Path, compute: Callable[[Path], str] = checksum) -> str:
    """`compute(path)`, which for a large file is done again only when its size or time has changed."""
    status = path.stat()
    if status.st_size < _WORTH_REMEMBERING or time.time() - status.st_ctime < _CLOCK_TICK:
        return compute(path)
    # Unlike the modification time, the change time cannot be set back, as by `cp -p`.
    state = f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} "
    key = hashlib.sha256(os.fsencode(path.resolve()) + compute.__name__.encode()).hexdigest()[:24]
    memo = cache_folder() / "checksums" / key
    with suppress(OSError, ValueError):
        if (known := memo.read_text()).startswith(state) and known.endswith("\n"):
            return known[len(state) : -1]
    value = compute(path)
    with suppress(OSError):
        memo.parent.mkdir(parents=True, exist_ok=True)
        memo.write_text(f"{state}{value}\n")
    return value


def mark_used(entry: Path) -> None:
    with suppress(OSError):
        os.utime(entry)


def evict(newest: Path) -> None:
    """Remove what was used longest ago, until the cache fits its limit or holds only `newest`."""
    limit = os.environ.get(_LIMIT_VARIABLE) or _LIMIT_MB
    if not limit.isdecimal():
        raise UsageError(f"{_LIMIT_VARIABLE}={limit} is no size; give a whole number of megabytes")
    entries = []
    for entry in (entry for shelf in _SHELVES for entry in (cache_folder() / shelf).glob("[!.]*")):
        with suppress(OSError):  # Another run may be evicting too.
            size = sum(file.stat().st_size for file in (entry, *entry.rglob("*")))
            if entry.suffix != ".lock":
                entries.append((entry.stat().st_mtime, size, entry))
    excess = sum(size for _, size, _ in entries) - int(limit) * 1_000_000
    for _, size, entry in sorted(entries):
        if excess > 0 and entry != newest:
            with suppress(OSError):
                shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
            excess -= size
