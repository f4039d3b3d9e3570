"""Where dmner's own files lie, and how they are written: whole or not at all, and versioned."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from dmner_cli.errors import DmnerError

_PACKAGE = Path(__file__).parent
# A wheel holds the data inside the package, and a clone beside it.
_DATA = _PACKAGE if (_PACKAGE / "models").is_dir() else _PACKAGE.parent
BUNDLED_MODELS = _DATA / "models"
BUNDLED_DICTIONARIES = _DATA / "dictionaries"


@contextmanager
def atomically(target: Path) -> Iterator[Path]:
    """Yield a path at which to make a file or folder, which replaces `target` once it is complete."""
    target = target.resolve()
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        scratch = Path(tempfile.mkdtemp(prefix=f".{target.name}.", suffix=".partial", dir=target.parent))
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(target)) from error
    draft, previous = scratch / "new", scratch / "old"
    try:
        yield draft
        for path in draft.rglob("*") if draft.is_dir() else [draft]:
            if path.is_file():
                with path.open("rb+") as written:
                    os.fsync(written.fileno())
        if draft.is_dir() and target.exists():
            target.rename(previous)
        draft.replace(target)
    except OSError as error:
        error.filename = error.filename or str(target)
        raise
    finally:
        if previous.exists() and not target.exists():
            previous.rename(target)
        shutil.rmtree(scratch, ignore_errors=True)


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
