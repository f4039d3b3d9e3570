"""How long a user waits: for a first answer, and for each answer of an open pipeline."""

import statistics
import subprocess
import time
from collections.abc import Iterator

from benchmarks.bench.inputs import Bench
from benchmarks.bench.taggers import label
from benchmarks.running import DMNER, annotate, pipeline, print_table

_REPEATS = 5


def first_use(bench: Bench) -> None:
    """The cache must be empty."""
    costs = {"detect and match, which builds the index": annotate(bench.models[0], bench.sentence)}
    if "label" in bench.peers:
        costs["label -d default, which files the names"] = label(bench.sentence)
    print_table(
        ["First use", "Seconds", "CPU seconds", "MB"],
        ([name, cost.seconds, cost.cpu, round(cost.megabytes)] for name, cost in costs.items()),
    )


def start_up(bench: Bench) -> None:
    costs = {
        f"One sentence, {model}": [annotate(model, bench.sentence) for _ in range(_REPEATS)]
        for model in bench.models
    }
    costs["dmner --help"] = [pipeline([*DMNER, "--help"]) for _ in range(_REPEATS)]
    medians = {name: statistics.median_low(runs) for name, runs in costs.items()}
    print_table(
        [f"Start-up, median of {_REPEATS}", "Seconds", "MB"],
        ([name, cost.seconds, round(cost.megabytes)] for name, cost in medians.items()),
    )


def _waits(model: str, texts: list[str]) -> Iterator[float]:
    pipe = subprocess.PIPE
    with (
        subprocess.Popen([*DMNER, "detect", "-m", model], stdin=pipe, stdout=pipe) as detect,
        subprocess.Popen([*DMNER, "match"], stdin=detect.stdout, stdout=pipe) as match,
        detect.stdin,
    ):
        for text in texts:
            started = time.perf_counter()
            detect.stdin.write(f"{text}\n".encode())
            detect.stdin.flush()
            if not match.stdout.readline():
                raise SystemExit("the open pipeline ended early")
            yield 1000 * (time.perf_counter() - started)


def latency(bench: Bench) -> None:
    texts = bench.sample(bench.share(5))

    def row(model: str) -> list[object]:
        _, *waits = _waits(model, ["This line waits for the start-up.", *texts])
        twentieths = statistics.quantiles(waits, n=20, method="inclusive")
        return [model, twentieths[9], twentieths[18], max(waits)]

    header = [f"Open pipeline, {len(texts)} abstracts", "Median, ms", "p95, ms", "Longest, ms"]
    print_table(header, map(row, bench.models))
