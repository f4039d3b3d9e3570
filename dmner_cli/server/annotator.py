"""The steps, loaded once. As in a pipe, those after `detect` have a process, and so a core, of their own."""

import logging
import signal
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from threading import Lock
from typing import Any

from dmner_cli.caching import remember_less
from dmner_cli.errors import DmnerError
from dmner_cli.matching.step import Matcher
from dmner_cli.pipeline import Pipeline, Step, StepOptions
from dmner_cli.records import Record
from dmner_cli.server.refusal import Refusal
from dmner_cli.worker import Worker

_ATTEMPTS = 2
_loaded: list[Step] = []
"""In the worker."""


class Annotator:
    def __init__(self, steps: Sequence[StepOptions]) -> None:
        remember_less()
        detecting, *self._later = steps
        self._detector, self._lock = detecting.load(), Lock()
        for options in self._later:
            options.prepare()
        self._worker: Worker | None = self._started()

    def annotate(self, record: Record) -> Record:
        return self._ask(_annotate, self._detector.process(record))

    def match_name(self, record: Record) -> Record:
        return self._ask(_match_name, record)

    def _started(self) -> Worker:
        worker = Worker()
        try:
            _call(worker, _load, self._later)
        except BaseException:
            worker.end()
            raise
        return worker

    def _ask(self, function: Callable[[Record], Record], record: Record) -> Record:
        with self._lock:
            for _ in range(_ATTEMPTS):
                with suppress(EOFError, OSError):
                    self._worker = self._worker or self._started()
                    result: Record = _call(self._worker, function, record)
                    return result
                if self._worker:
                    self._worker.end()
                self._worker = None
        raise Refusal(500, "the process that links died; if memory ran out, send a shorter text")


def _call(worker: Worker, function: Callable[[Any], Any], item: object) -> Any:
    if isinstance(result := worker.call(partial(_caught, function), item), Exception):
        raise result
    return result


def _caught(function: Callable[[Any], object], item: object) -> object:
    """Not every exception can be pickled, and the message of an unexpected one may quote the text."""
    try:
        return function(item)
    except DmnerError as problem:
        return DmnerError(str(problem))
    except Exception as error:
        return RuntimeError(type(error).__name__)


def _load(steps: Sequence[StepOptions]) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # The server first finishes its requests.
    logging.disable()
    remember_less()
    _loaded.extend(options.load() for options in steps)


def _annotate(record: Record) -> Record:
    return next(Pipeline(*_loaded)([record]))


def _match_name(record: Record) -> Record:
    return next(next(step for step in _loaded if isinstance(step, Matcher)).run_names([record]))
