"""Workers on this machine."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress

from dmner_cli.batch.work import Outcome, Task, work
from dmner_cli.worker import Worker

_ATTEMPTS = 3


class _Pool:
    """Each thread that calls `run` drives a process of its own."""

    def __init__(self) -> None:
        self._workers: dict[int, Worker] = {}
        self._lock = threading.Lock()
        self._closed = False

    def run(self, task: Task) -> Outcome:
        thread = threading.get_ident()
        for _ in range(_ATTEMPTS):
            with self._lock:
                if self._closed:
                    break
                worker = self._workers[thread] = self._workers.get(thread) or Worker()
            with suppress(EOFError, OSError):
                return worker.call(work, task)
            with self._lock:
                self._workers.pop(thread).end()
        return Outcome(
            problem=f"{task.source}: {_ATTEMPTS} workers died on this file; if memory ran out, lower --jobs"
        )

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for worker in self._workers.values():
                worker.end()


@contextmanager
def local_workers(jobs: int) -> Iterator[Callable[[Task], Future[Outcome]]]:
    pool, threads = _Pool(), ThreadPoolExecutor(jobs)
    try:
        yield lambda task: threads.submit(pool.run, task)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        pool.close()
