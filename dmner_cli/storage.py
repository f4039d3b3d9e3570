"""Where dmner's own files lie, and how they are written: whole or not at all, and versioned."""

import fcntl
import hashlib
import json
import os
import re
import shutil
import tempfile
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from dmner_cli.errors import DmnerError

_PACKAGE = Path(__file__).parent
# A wheel holds the data inside the package, and a clone beside it.
_DATA = _PACKAGE if (_PACKAGE / "models").is_dir() else _PACKAGE.parent
BUNDLED_MODELS = _DATA / "models"
BUNDLED_DICTIONARIES = _DATA / "dictionaries"

_SCRATCH = re.compile(r"\.(.+)\.\w{8}\.partial")
_DRAFT, _PREVIOUS, _LOCK, _NEW_LOCK = "new", "old", "lock", "lock.new"
_DAY = 24 * 3600


def _remove(scratch: Path, target: Path) -> None:
    """Remove a scratch folder. If it was stopped in the midst of the swap, the previous folder goes back."""
    if (scratch / _DRAFT).exists() and (scratch / _PREVIOUS).exists() and not target.exists():
        (scratch / _PREVIOUS).rename(target)
    shutil.rmtree(scratch, ignore_errors=True)


def _clear_abandoned(folder: Path) -> None:
    """Remove the scratch folders of runs that were killed. A live run holds the lock in its own."""
    for scratch in folder.glob(".*.partial"):
        with suppress(OSError):
            named, held = _SCRATCH.fullmatch(scratch.name), {path.name for path in scratch.iterdir()}
            if not named or scratch.is_symlink() or held - {_DRAFT, _PREVIOUS, _LOCK, _NEW_LOCK}:
                continue
            if _LOCK in held:
                with (scratch / _LOCK).open("rb+") as lock:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    _remove(scratch, folder / named[1])
            elif time.time() - scratch.stat().st_mtime > _DAY:  # Release 0.2 took no lock.
                _remove(scratch, folder / named[1])


@contextmanager
def _scratch(target: Path) -> Iterator[Path]:
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        _clear_abandoned(target.parent)
        scratch = Path(tempfile.mkdtemp(prefix=f".{target.name}.", suffix=".partial", dir=target.parent))
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(target)) from error
    try:
        with (scratch / _NEW_LOCK).open("wb") as lock:
            # On a file system with no locks, no other run can take this one either.
            with suppress(OSError):
                fcntl.flock(lock, fcntl.LOCK_EX)
            (scratch / _NEW_LOCK).rename(scratch / _LOCK)
            yield scratch
    finally:
        _remove(scratch, target)


@contextmanager
def atomically(target: Path) -> Iterator[Path]:
    """Yield a path at which to make a file or folder, which replaces `target` once it is complete."""
    target = target.resolve()
    with _scratch(target) as scratch:
        draft = scratch / _DRAFT
        try:
            yield draft
            for path in draft.rglob("*") if draft.is_dir() else [draft]:
                if path.is_file():
                    with path.open("rb+") as written:
                        os.fsync(written.fileno())
            if draft.is_dir() and target.exists():
                target.rename(scratch / _PREVIOUS)
            draft.replace(target)
        except OSError as error:
            error.filename = error.filename or str(target)
            raise


def check_replaceable(path: Path, kind: str, manifest: str, files: str | Collection[str]) -> None:
    """Refuse a path that holds anything but this `kind` of thing, since writing there would delete it.

    `files` are the names beside the manifest, or the key under which it lists them.
    """
    own: set[str] = set()
    with suppress(OSError, ValueError, KeyError, TypeError):
        stored = json.loads((path / manifest).read_bytes())
        if "format_version" in stored:
            own = {manifest, *(stored[files] if isinstance(files, str) else files)}
    held = (file.relative_to(path).as_posix() for file in path.rglob("*") if not file.is_dir())
    if path.is_file() or any(name not in own for name in held):
        raise DmnerError(
            f"{path}: this is not {kind}, or holds other files too, so it is not replaced; "
            "remove it, or write elsewhere"
        )


def check_version(path: Path, kind: str, found: int, supported: int) -> None:
    """Refuse a stored `kind` of thing (a model, an index) that a later release wrote."""
    if found > supported:
        raise DmnerError(
            f"{path}: this {kind} has format version {found}, and this dmner reads up to {supported}; "
            "upgrade dmner"
        )


def checksum(path: Path) -> str:
    """The SHA-256 of a file, or of the checksums of a folder's files."""
    if path.is_dir():
        return hashlib.sha256("".join(map(checksum, sorted(path.iterdir()))).encode()).hexdigest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
