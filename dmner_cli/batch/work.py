"""What a worker does with a file, on this machine or another: a draft of `detect FILE | match`."""

import json
import logging
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from dmner_cli.batch.inputs import stamp
from dmner_cli.batch.outputs import OUTPUT, REJECTS, seal
from dmner_cli.batch.pipeline import Pipeline
from dmner_cli.batch.progress import leave_note
from dmner_cli.errors import DmnerError
from dmner_cli.failures import NO_ROOM, describe
from dmner_cli.formats import json_line, read_records
from dmner_cli.formats.validation import validated
from dmner_cli.records import Record

_NOTE_SECONDS = 0.5
_MOST_WARNINGS = 100


@dataclass(frozen=True)
class Task:
    name: str
    source: Path
    drafts: Path
    pipeline: Pipeline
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


class _Loaded:
    def __init__(self, pipeline: Pipeline, fingerprint: str) -> None:
        if pipeline.fingerprint() != fingerprint:
            raise DmnerError(
                "a worker's dmner, model or dictionaries are not those that batch began with; "
                "make them the same everywhere, then run the command again"
            )
        self.fingerprint = fingerprint
        self.detect = pipeline.detecting.load(pipeline.reading.type_map)
        self.matcher = pipeline.linking.load(pipeline.reading.type_map)


_loading = threading.Lock()
_loaded: _Loaded | None = None


def _load(task: Task) -> _Loaded:
    """One model and index for all of a process's files and threads, until a batch wants others."""
    global _loaded
    with _loading:
        if _loaded is None or _loaded.fingerprint != task.fingerprint:
            _loaded = None
            _loaded = _Loaded(task.pipeline, task.fingerprint)
        return _loaded


def _results(task: Task, loaded: _Loaded, draft: Path, warnings: list[str]) -> Iterator[Record]:
    reading = task.pipeline.reading

    def read() -> Iterator[Record]:
        _listener.listen(warnings)  # `detect` may read on a thread of its own.
        rejects = reading.rejects and draft / REJECTS
        yield from read_records([task.source], replace(reading, stamp_types=False, rejects=rejects))

    def piped(records: Iterable[Record]) -> Iterator[Record]:
        """As `match` would read them, which renames their types."""
        return (validated(json.loads(json_line(each)), each["id"], reading.type_map) for each in records)

    return loaded.matcher.match_all(piped(loaded.detect(read(), threads=task.threads)))


def _write(task: Task, loaded: _Loaded, draft: Path, outcome: Outcome, wanted: Callable[[], bool]) -> None:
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
    from dmner_cli.matching.index import DamagedIndex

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
    kept = str(draft / REJECTS), str(task.pipeline.reading.rejects)
    return replace(outcome, warnings=[warning.replace(*kept) for warning in outcome.warnings])
