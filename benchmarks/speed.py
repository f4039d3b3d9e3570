"""Rates, start-up times and memory of whole processes. Run it on a quiet machine."""

import gzip
import os
import statistics
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.running import DMNER, MODELS, annotate, arguments, pipeline, print_table

REPEATS = 5


def start_up(work: Path) -> Iterator[list[object]]:
    sentence = work / "sentence.txt"
    sentence.write_text("Cisplatin induced apoptosis in HeLa cells through p53, and kidney injury in mice.\n")
    yield ["First use, which builds the default index", *annotate("default", sentence)]
    for name, run in {
        "One sentence": lambda: annotate("default", sentence),
        "dmner --help": lambda: pipeline([*DMNER, "--help"]),
    }.items():
        yield [f"{name}, median of {REPEATS}", *statistics.median_low(run() for _ in range(REPEATS))]


def rates(abstracts: Path, count: int) -> Iterator[list[object]]:
    costs = {model: annotate(model, abstracts) for model in MODELS}
    baseline = costs["baseline"] = pipeline([sys.executable, "-m", "benchmarks.baseline", abstracts])
    for name, (seconds, megabytes) in costs.items():
        yield [name, count / seconds, baseline.seconds / seconds, round(megabytes)]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--abstracts", type=int, default=1000)
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    with gzip.open(options.corpora / "unlabelled/abstracts.txt.gz") as file:
        lines = file.readlines()
    abstracts = options.work / "abstracts.txt"
    abstracts.write_bytes(b"".join(lines[:: len(lines) // options.abstracts][: options.abstracts]))

    cache_home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    os.environ.setdefault("HF_HOME", str(cache_home / "huggingface"))
    # Once, so that downloading the baseline's model is not timed.
    pipeline([sys.executable, "-m", "benchmarks.baseline", os.devnull])
    with tempfile.TemporaryDirectory(dir=options.work) as cache:
        os.environ["XDG_CACHE_HOME"] = str(Path(cache).resolve())
        print_table(["Start-up", "Seconds", "MB"], start_up(options.work))
        print_table(
            ["Tagger", "Abstracts a second", "Times the baseline", "MB"], rates(abstracts, options.abstracts)
        )


if __name__ == "__main__":
    main()
