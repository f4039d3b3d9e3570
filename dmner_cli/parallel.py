"""Work on items side by side."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import Empty, Queue
from threading import Thread
from typing import Any, TypeVar

from dmner_cli.hardware import usable_cores

Item = TypeVar("Item")
Result = TypeVar("Result")

_ITEMS_FOR_A_FORK = 200
_inherited: list[Any] = []


def map_in_order(work: Callable[[Item], Result], items: Iterable[Item], threads: int) -> Iterator[Result]:
    """Like `map`. A result comes as soon as it is ready, and a failure after all the results before it."""
    if threads == 1:
        yield from map(work, items)
        return
    pending: Queue[Future[Result] | None] = Queue(2 * threads)
    pool = ThreadPoolExecutor(threads)

    def feed() -> None:
        try:
            for item in items:
                pending.put(pool.submit(work, item))
        except BaseException as error:
            failure: Future[Result] = Future()
            failure.set_exception(error)
            pending.put(failure)
        else:
            pending.put(None)

    # A daemon, since it may be blocked on a pipe that never closes.
    Thread(target=feed, daemon=True).start()
    try:
        while (future := pending.get()) is not None:
            yield future.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        with suppress(Empty):  # Makes room, so that the feeder can see that the pool is closed.
            while True:
                pending.get_nowait()


def _work_on(number: int) -> Any:
    work, items = _inherited
    return work(items[number])


def map_in_forks(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """For long lists and work in the interpreter. Only Linux forks safely, so elsewhere this is `map`."""
    forks = min(usable_cores(), len(items) // _ITEMS_FOR_A_FORK)
    if forks < 2 or sys.platform != "linux":
        return list(map(work, items))
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    _inherited[:] = work, items
    try:
        with ProcessPoolExecutor(forks, get_context("fork")) as pool:
            return list(pool.map(_work_on, range(len(items)), chunksize=_ITEMS_FOR_A_FORK // 4))
    finally:
        _inherited.clear()
