"""What a worker does with a file, on this machine or another: a draft of its output."""

import logging
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from dmner_cli.batch.inputs import stamp
from dmner_cli.batch.outputs import OUTPUT, REJECTS, seal
from dmner_cli.batch.plan import Plan
from dmner_cli.batch.progress import leave_note
from dmner_cli.errors import NO_ROOM, DmnerError, describe
from dmner_cli.formats import json_line, read_records
from dmner_cli.pipeline import Pipeline
from dmner_cli.records import Record

_NOTE_SECONDS = 0.5
_MOST_WARNINGS = 100


@dataclass(frozen=True)
class Task:
    name: str
    source: Path
    drafts: Path
    plan: Plan
    fingerprint: str
    threads: int


@dataclass
class Outcome:
    draft: Path | None = None
    records: int = 0
    warnings: list[str] = field(default_factory=list)
    problem: str | None = None
    fatal: bool = False
    """The problem is not this file's, so the others would meet it too."""


class _Listener(logging.Handler):
    """Keeps each thread's warnings for the file that it works on, since no user sees a worker's log."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._local = threading.local()

    def listen(self, warnings: list[str]) -> None:
        self._local.warnings = warnings
        logging.getLogger("dmner_cli").addHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        warnings = getattr(self._local, "warnings", [])
        # The last place goes to the latest, since a file's count of bad records comes at its end.
        warnings[_MOST_WARNINGS - 1 :] = [record.getMessage()]


_listener = _Listener()


_loading = threading.Lock()
_loaded: dict[str, Pipeline] = {}


def _load(task: Task) -> Pipeline:
    """One model and index for all of a process's files and threads, until a batch wants others."""
    with _loading:
        if task.fingerprint not in _loaded:
            _loaded.clear()
            if task.plan.fingerprint() != task.fingerprint:
                raise DmnerError(
                    "a worker's dmner, model or dictionaries are not those that batch began with; "
                    "make them the same everywhere, then run the command again"
                )
            _loaded[task.fingerprint] = task.plan.load()
        return _loaded[task.fingerprint]


def _results(task: Task, loaded: Pipeline, draft: Path, warnings: list[str]) -> Iterator[Record]:
    reading = task.plan.reading

    def read() -> Iterator[Record]:
        _listener.listen(warnings)  # A step may read on a thread of its own.
        rejects = reading.rejects and draft / REJECTS
        yield from read_records([task.source], replace(reading, stamp_types=False, rejects=rejects))

    return loaded.run(read(), task.threads)


def _write(task: Task, loaded: Pipeline, draft: Path, outcome: Outcome, wanted: Callable[[], bool]) -> None:
    before = stamp(task.source)  # First, so that a change during the work outdates its result.
    next_note = 0.0
    with (draft / OUTPUT).open("wb") as output:
        for record in _results(task, loaded, draft, outcome.warnings):
            output.write(json_line(record))
            outcome.records += 1
            if time.monotonic() > next_note:
                if not wanted():
                    raise DmnerError(f"{task.source}: the work was called off; run the command again")
                leave_note(draft, task.name, task.source, outcome.records)
                next_note = time.monotonic() + _NOTE_SECONDS
    seal(draft, task.fingerprint, before)


def work(task: Task, wanted: Callable[[], bool] = lambda: True) -> Outcome:
    """Make a draft for as long as it is `wanted`. A failure is part of the outcome, and is not raised."""
    from dmner_cli.terminology.index import DamagedIndex

    outcome = Outcome()
    _listener.listen(outcome.warnings)
    try:
        if not task.drafts.is_dir():
            raise DmnerError(
                f"{task.drafts}: a worker cannot see this folder; "
                "keep the inputs and outputs on a disk that every worker has under the same path"
            )
        loaded = _load(task)
        outcome.draft = draft = Path(tempfile.mkdtemp(dir=task.drafts))
    except Exception as error:
        return replace(outcome, problem=describe(error), fatal=True)
    try:
        _write(task, loaded, draft, outcome, wanted)
    except Exception as error:
        (draft / OUTPUT).unlink(missing_ok=True)
        outcome.problem = describe(error)
        if isinstance(error, OSError) and error.errno in NO_ROOM:
            outcome.problem, outcome.fatal = describe(OSError(error.errno, error.strerror, task.name)), True
        elif isinstance(error, DamagedIndex):
            outcome.fatal = True
        elif str(task.source) not in outcome.problem:
            outcome.problem = f"{task.source}: {outcome.problem}"
    kept = str(draft / REJECTS), str(task.plan.reading.rejects)
    return replace(outcome, warnings=[warning.replace(*kept) for warning in outcome.warnings])
