"""Work on a stream's items side by side, without waiting for the stream."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import Empty, Queue
from threading import Thread
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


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
