"""A batch's folder. Workers write only drafts, and the one batch that holds the lock puts them in place.

NAME.jsonl                an output
.dmner/lock
.dmner/NAME.jsonl.json    its receipt: the format version, the pipeline, the input, and its own checksum
.dmner/NAME.jsonl.rejects the input's bad records, if they are to be kept
.dmner/drafts/RUN/        a folder for each attempt at a file
"""

import json
import logging
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from dmner_cli.batch.inputs import Stamp, is_unchanged
from dmner_cli.errors import DmnerError
from dmner_cli.storage import check_version, checksum

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
OUTPUT, REJECTS, _RECEIPT = "output", "rejects", "receipt"
"""The files of a draft."""
_OWN = ".dmner"


def _looks(output: Path) -> list[int]:
    status = output.stat()
    return [status.st_size, status.st_mtime_ns]


def seal(draft: Path, fingerprint: str, source: Stamp) -> None:
    """Give a complete draft its receipt, and have it all reach the disk."""
    receipt = {
        "format_version": FORMAT_VERSION,
        "pipeline": fingerprint,
        "input": source._asdict(),
        "output": {"looks": _looks(draft / OUTPUT), "checksum": checksum(draft / OUTPUT)},
    }
    (draft / _RECEIPT).write_text(json.dumps(receipt) + "\n", encoding="ascii")
    for path in draft.iterdir():
        with path.open("rb+") as file:
            os.fsync(file.fileno())


@dataclass(frozen=True)
class Outputs:
    path: Path
    drafts: Path
    """This run's own, so a worker that is left from another run has nowhere to write."""

    def _receipt(self, name: str) -> Path:
        return self.path / _OWN / f"{name}.json"

    def rejects(self, name: str) -> Path:
        return self.path / _OWN / f"{name}.rejects"

    def is_finished(self, name: str, source: Path, fingerprint: str) -> bool:
        """Whether the output is what this pipeline made of the input as it is now."""
        output, receipt = self.path / name, self._receipt(name)
        if output.exists() and not (output.is_file() and receipt.exists()):
            raise DmnerError(
                f"{output}: batch did not write this, so it is not replaced; remove it, or write elsewhere"
            )
        try:
            stored: dict[str, Any] = json.loads(receipt.read_bytes())
            check_version(receipt, "receipt", stored["format_version"], FORMAT_VERSION)
            written = stored["output"]
            return bool(
                stored["pipeline"] == fingerprint
                and is_unchanged(source, Stamp(**stored["input"]))
                and (_looks(output) == written["looks"] or checksum(output) == written["checksum"])
            )
        except (OSError, ValueError, KeyError, TypeError):
            return False

    def commit(self, name: str, draft: Path) -> None:
        if (draft / REJECTS).exists():
            (draft / REJECTS).replace(self.rejects(name))
        else:
            self.rejects(name).unlink(missing_ok=True)
        # The output goes last. So one that can be seen has its receipt, and is never made again, while a
        # receipt that is left without its output matches nothing.
        (draft / _RECEIPT).replace(self._receipt(name))
        (draft / OUTPUT).replace(self.path / name)
        shutil.rmtree(draft, ignore_errors=True)


@contextmanager
def open_outputs(path: Path) -> Iterator[Outputs]:
    """Take the folder for this run. The system frees the lock however the process ends."""
    if path.exists() and not path.is_dir():
        raise DmnerError(f"{path}: this is not a folder; name one with -o")
    drafts = path / _OWN / "drafts"
    drafts.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path / _OWN / "lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        log.warning("%s: another batch is writing here; waiting for it to end", path)
        lock.acquire()
    try:
        shutil.rmtree(drafts, ignore_errors=True)
        drafts.mkdir(exist_ok=True)
        yield Outputs(path, Path(tempfile.mkdtemp(dir=drafts)).absolute())
    finally:
        shutil.rmtree(drafts, ignore_errors=True)
        lock.release()
