"""Workers on this machine. Run as a program, this module is one.

The standard library's pools do not fit: one lost worker breaks them, and theirs outlive a killed parent.
"""

import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from queue import SimpleQueue

from dmner_cli.batch.work import Outcome, Task, work

_ATTEMPTS = 3
# Otherwise these libraries start a thread for each core in each worker.
_NO_THREAD_POOLS = {"OPENBLAS_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}


class _Worker:
    def __init__(self) -> None:
        # Ctrl-C reaches the whole process group. A child inherits this thread's mask, and so leaves it to us.
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        ours, theirs = socket.socketpair()
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                env={**_NO_THREAD_POOLS, **os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
            )
        self.connection = Connection(ours.detach())

    def end(self) -> None:
        self.process.kill()
        self.process.wait()


class _Pool:
    """Each thread that calls `run` drives a process of its own."""

    def __init__(self) -> None:
        self._workers: dict[int, _Worker] = {}
        self._lock = threading.Lock()
        self._closed = False

    def run(self, task: Task) -> Outcome:
        thread = threading.get_ident()
        for _ in range(_ATTEMPTS):
            with self._lock:
                if self._closed:
                    break
                worker = self._workers[thread] = self._workers.get(thread) or _Worker()
            with suppress(EOFError, OSError):
                worker.connection.send(task)
                outcome: Outcome = worker.connection.recv()
                return outcome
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


def _serve() -> None:
    connection = Connection(sys.stdin.fileno())
    tasks: SimpleQueue[Task] = SimpleQueue()

    def receive() -> None:
        # The connection closes however the batch ends, and this thread sees it even in the midst of a file.
        try:
            while True:
                tasks.put(connection.recv())
        finally:
            os._exit(0)

    threading.Thread(target=receive, daemon=True).start()
    with suppress(ConnectionError):
        while True:
            connection.send(work(tasks.get()))


if __name__ == "__main__":
    _serve()
