import sys
from pathlib import Path
from typing import Annotated

import typer

from dmner_cli.commands.console import console
from dmner_cli.commands.steps import runs_steps
from dmner_cli.errors import DmnerError, UsageError
from dmner_cli.formats import ReadOptions
from dmner_cli.hardware import usable_cores
from dmner_cli.pipeline import StepOptions


@runs_steps
def batch(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE", help="Documents in any format that dmner reads, gzipped or not."),
    ],
    *,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder: a.xml.gz gives DIR/a.jsonl.")
    ],
    jobs: Annotated[
        int | None,
        typer.Option(
            "--jobs",
            "-j",
            min=1,
            metavar="N",
            help="Files to work on at once. By default, one for each core.",
        ),
    ] = None,
    threads: Annotated[
        int | None,
        typer.Option(
            min=1,
            metavar="N",
            help="Records of a file to work on at once. By default 1, or more if jobs are left over.",
        ),
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Use the workers of this Dask scheduler.")
    ] = None,
    steps: list[StepOptions],
    reading: ReadOptions,
) -> None:
    """Run detect and match over many files. Run again, it does only what is left or out of date.

    \b
    Examples:
      dmner batch baseline/*.xml.gz -o tagged
      dmner batch baseline/*.xml.gz -o tagged -m fast -d umls.idx --scheduler tcp://head:8786
    """
    from dmner_cli.batch.plan import Plan
    from dmner_cli.batch.run import batch

    if scheduler is not None and not scheduler.strip():
        raise UsageError("--scheduler is empty; give the address that `dask scheduler` printed")
    if scheduler and jobs:
        raise UsageError("with --scheduler, the cluster's workers are the jobs; leave out --jobs")
    jobs = 1 if scheduler else jobs or usable_cores()
    done = batch(files, output, Plan(steps, reading), jobs=jobs, threads=threads, scheduler=scheduler)
    if done.failed:
        raise DmnerError(
            f"{done.failed:,} of {len(files):,} files failed; correct them, and run the command again"
        )
    if sys.stderr.isatty():
        console.clear()
        print(f"dmner: {done.written:,} written, {done.skipped:,} already finished", file=sys.stderr)
