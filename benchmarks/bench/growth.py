"""How time and memory grow with the input, and the rate with the cores. These use the last model."""

import shutil
from collections.abc import Iterator

from benchmarks.bench.inputs import Bench
from benchmarks.running import DMNER, annotate, pipeline, print_table

_FILES = 8


def scaling(bench: Bench) -> None:
    model, many, long = (
        bench.models[-1],
        bench.sample(10 * bench.share(5)),
        bench.sample(10 * bench.share(20)),
    )
    inputs = {
        f"{len(many) // 10:,} and {len(many):,} abstracts": (many[::10], many),
        f"One document of {len(long) // 10:,} and of {len(long):,} abstracts": (
            [" ".join(long[::10])],
            [" ".join(long)],
        ),
    }

    def rows() -> Iterator[list[object]]:
        for name, pair in inputs.items():
            small, large = (annotate(model, bench.write("scaled.txt", lines)) for lines in pair)
            yield [
                name,
                f"{small.seconds:.1f} and {large.seconds:.1f}",
                large.seconds / small.seconds,
                f"{small.megabytes:,.0f} and {large.megabytes:,.0f}",
                large.megabytes / small.megabytes,
            ]

    print_table([f"Ten times the input, {model}", "Seconds", "Ratio", "MB", "Ratio"], rows())


def batch(bench: Bench) -> None:
    model, texts, folder = bench.models[-1], bench.sample(2 * bench.abstracts), bench.work / "batch"
    files = [bench.write(f"part-{number}.txt", texts[number::_FILES]) for number in range(_FILES)]
    seconds = {}
    for jobs in 1, 2:
        shutil.rmtree(folder, ignore_errors=True)
        command = [*DMNER, "batch", *files, "-o", folder, "-m", model, "--jobs", str(jobs)]
        seconds[jobs] = pipeline(command).seconds
    print_table(
        [f"batch of {len(texts):,} abstracts in {_FILES} files, {model}", "Abstracts/s", "Times one job"],
        ([f"--jobs {jobs}", len(texts) / taken, seconds[1] / taken] for jobs, taken in seconds.items()),
    )
