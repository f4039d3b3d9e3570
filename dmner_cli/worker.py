"""A function in a process of its own. Run as a program, this module is that process.

The standard library's pools do not fit: one lost worker breaks them, and theirs outlive a killed parent.
"""

import gc
import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Otherwise these libraries start a thread for each core in each worker.
_NO_THREAD_POOLS = {"OPENBLAS_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}


class Worker:
    def __init__(self) -> None:
        # Ctrl-C reaches the whole process group. A child inherits this thread's mask, and so leaves it to us.
        before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        ours, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                env={**_NO_THREAD_POOLS, **os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
            )
        self._connection = Connection(ours.detach())
        signal.pthread_sigmask(signal.SIG_SETMASK, before)

    def call(self, function: Callable[[Item], Result], item: Item) -> Result:
        """For one thread at a time. If the process has died, this raises EOFError or OSError."""
        self._connection.send((function, item))
        result: Result = self._connection.recv()
        return result

    def end(self) -> None:
        self._process.kill()
        self._process.wait()


def _serve() -> None:
    gc.set_threshold(100_000)
    connection = Connection(sys.stdin.fileno())
    calls: SimpleQueue[Any] = SimpleQueue()

    def receive() -> None:
        # The connection closes however the parent ends, and this thread sees it even in the midst of a call.
        try:
            while True:
                calls.put(connection.recv())
        finally:
            os._exit(0)

    threading.Thread(target=receive, daemon=True).start()
    with suppress(ConnectionError):
        while True:
            function, item = calls.get()
            connection.send(function(item))


if __name__ == "__main__":
    _serve()
