"""What the detector's benchmarks share: running whole processes, and printing tables."""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

DMNER = [sys.executable, "-m", "dmner_cli"]
MODELS = ["default", "fast"]


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """The sum of each process's peak resident memory."""
    cpu: float
    """The seconds of CPU time, in all the processes."""


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--corpora", type=Path, required=True, help="laid out as benchmarks/README.md says")
    parser.add_argument("--work", type=Path, default=Path("build/benchmarks"), help="for intermediate files")
    return parser


def pipeline(*commands: Sequence[str | Path], output: Path = Path(os.devnull)) -> Cost:
    """Run commands joined by pipes."""
    output.parent.mkdir(parents=True, exist_ok=True)
    started = time.perf_counter()
    processes: list[subprocess.Popen[bytes]] = []
    with output.open("wb") as sink:
        for number, command in enumerate(commands, 1):
            source = processes[-1].stdout if processes else None
            target = sink if number == len(commands) else subprocess.PIPE
            processes.append(subprocess.Popen(command, stdin=source or subprocess.DEVNULL, stdout=target))
            if source:
                source.close()
    peak, cpu = 0, 0.0
    for process in processes:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, process.args)
        peak += usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        cpu += usage.ru_utime + usage.ru_stime
    return Cost(time.perf_counter() - started, peak / 1e6, cpu)


def annotate(model: str | Path, source: Path, output: Path = Path(os.devnull)) -> Cost:
    return pipeline([*DMNER, "detect", "-m", model, source], [*DMNER, "match"], output=output)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """In Markdown, a row as soon as it is measured."""
    print("\n| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")
    for row in rows:
        cells = (f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row)
        print("| " + " | ".join(cells) + " |", flush=True)
