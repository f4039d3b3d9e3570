"""A batch from start to end: what is left to do, who does it, and what becomes of each draft."""

import logging
import shutil
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from queue import Empty, SimpleQueue

from dmner_cli.batch.inputs import check_apart, check_outside, output_names, size
from dmner_cli.batch.outputs import REJECTS, Outputs, open_outputs
from dmner_cli.batch.plan import Plan
from dmner_cli.batch.progress import Progress
from dmner_cli.batch.work import Outcome, Task
from dmner_cli.errors import DmnerError, needs_extra
from dmner_cli.formats import read_records

log = logging.getLogger(__name__)

_PROGRESS_SECONDS = 0.5

Submit = Callable[[Task], Future[Outcome]]


@dataclass(frozen=True)
class Summary:
    written: int
    skipped: int
    failed: int


def _workers(plan: Plan, jobs: int, scheduler: str | None) -> AbstractContextManager[Submit]:
    if scheduler:
        with needs_extra("cluster", "--scheduler"):
            from dmner_cli.batch.cluster import cluster_workers
        return cluster_workers(scheduler)
    from dmner_cli.batch.local import local_workers

    # A first index is built here, with its progress in view, and not by a worker while the rest wait.
    for step in plan.steps:
        step.prepare()
    return local_workers(jobs)


def _carry_out(tasks: list[Task], submit: Submit, outputs: Outputs) -> dict[str, Path | None]:
    """Put each draft in place as it comes, and return where each file that failed has its rejects."""
    sizes = {task.name: size(task.source) for task in tasks}
    progress = Progress(outputs.drafts, sizes)
    ended: SimpleQueue[Future[Outcome]] = SimpleQueue()
    # The largest first, so that no worker is left alone with one at the end.
    names = {submit(task): task.name for task in sorted(tasks, key=lambda task: -sizes[task.name])}
    for future in names:
        future.add_done_callback(ended.put)
    failed, warned, next_line = {}, set(), 0.0
    while names:
        if log.isEnabledFor(logging.INFO) and time.monotonic() > next_line:
            log.info("%s", progress.line())
            next_line = time.monotonic() + _PROGRESS_SECONDS
        try:
            future = ended.get(timeout=_PROGRESS_SECONDS)
        except Empty:
            continue
        name, outcome = names.pop(future), future.result()
        progress.end(name, outcome.records)
        for warning in outcome.warnings:
            if warning not in warned:  # Every worker has the same to say of a dictionary.
                warned.add(warning)
                log.warning("%s", warning)
        if outcome.fatal:
            raise DmnerError(outcome.problem)
        if outcome.draft and not outcome.problem:
            outputs.commit(name, outcome.draft)
        else:
            log.error("%s", outcome.problem)
            failed[name] = outcome.draft and outcome.draft / REJECTS
    return failed


def _append(parts: Iterable[Path | None], target: Path) -> None:
    with target.open("ab") as whole:
        for part in parts:
            if part and part.exists():
                with part.open("rb") as file:
                    shutil.copyfileobj(file, whole)


def batch(
    inputs: Sequence[Path],
    folder: Path,
    plan: Plan,
    *,
    jobs: int = 1,
    threads: int | None = None,
    scheduler: str | None = None,
) -> Summary:
    """Bring each input's output up to date, with `jobs` processes or on a Dask `scheduler`.

    A bad file is logged and counted. Any other failure is raised, and what was finished before it stays.
    """
    sources, rejects = output_names(inputs), plan.reading.rejects
    used = [*inputs, *(Path(file) for step in plan.steps for file in step.files()), *filter(None, [rejects])]
    check_apart((folder / name for name in sources), used)
    check_outside(folder, inputs)
    read_records(None, plan.reading)  # Checks the options once for all files, and reads nothing.
    fingerprint = plan.fingerprint()
    with open_outputs(folder) as outputs:
        pending = {}
        for count, (name, source) in enumerate(sources.items()):
            log.info("checked %s of %s files", f"{count:,}", f"{len(sources):,}")
            if not outputs.is_finished(name, source, fingerprint):
                pending[name] = source
        failed = {}
        if pending:
            threads = threads or max(1, jobs // len(pending))
            tasks = [Task(*each, outputs.drafts, plan, fingerprint, threads) for each in pending.items()]
            with _workers(plan, jobs, scheduler) as submit:
                failed = _carry_out(tasks, submit, outputs)
        if rejects:
            _append((failed.get(name, outputs.rejects(name)) for name in sources), rejects)
    return Summary(len(pending) - len(failed), len(sources) - len(pending), len(failed))
