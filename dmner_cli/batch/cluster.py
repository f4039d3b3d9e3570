"""Workers behind a Dask scheduler."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from distributed import Client, KilledWorker, get_worker

from dmner_cli.batch.work import Outcome, Task, work
from dmner_cli.errors import DmnerError, first_line

log = logging.getLogger(__name__)


def _work(task: Task) -> Outcome:
    # Dask cannot stop a running task. It only marks one whose client has gone.
    worker = get_worker()
    state = worker.state.tasks[worker.get_current_task()]
    return work(task, wanted=lambda: state.state != "cancelled")


def _outcome(address: str, source: Path, done: Future[Outcome]) -> Outcome:
    if done.cancelled():
        problem = f"{address}: the scheduler has gone, or has called off the work; run the command again"
    elif (error := done.exception()) is None:
        return done.result()
    elif isinstance(error, KilledWorker):
        return Outcome(problem=f"{source}: several workers died on this file; check their logs and memory")
    else:
        problem = (
            f"{address}: the cluster could not run dmner ({first_line(error)}); "
            "install the same dmner and Dask for the scheduler and every worker"
        )
    return Outcome(problem=problem, fatal=True)


@contextmanager
def cluster_workers(address: str) -> Iterator[Callable[[Task], Future[Outcome]]]:
    for name in "distributed", "distributed.client":  # They log a traceback beside each failure.
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise DmnerError(
            f"{address}: no Dask scheduler answers here ({first_line(error)}); "
            "give the address that `dask scheduler` printed"
        ) from error

    def submit(task: Task) -> Future[Outcome]:
        result: Future[Outcome] = Future()
        anchored = replace(task, source=task.source.absolute(), plan=task.plan.anchored())
        executor.submit(_work, anchored).add_done_callback(
            lambda done: result.set_result(_outcome(address, task.source, done))
        )
        return result

    with client:
        if not client.nthreads():
            log.warning("%s: the scheduler has no workers yet; waiting for some", address)
        executor = client.get_executor(pure=False)
        yield submit
