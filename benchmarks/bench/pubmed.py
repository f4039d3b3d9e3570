"""`batch` on a file of PubMed's baseline, XML included, and what that means for all of PubMed."""

import shutil
from collections.abc import Iterator

from benchmarks.bench.inputs import Bench
from benchmarks.running import DMNER, pipeline, print_table

PUBMED_RECORDS = 40_000_000


def baseline_file(bench: Bench) -> None:
    if not bench.pubmed:
        print("\nTo time a file of PubMed's baseline, name it with --pubmed.")
        return
    folder = bench.work / "pubmed"

    def rows() -> Iterator[list[object]]:
        for model in bench.models:
            for steps in (), ("--context", "--relate"):
                shutil.rmtree(folder, ignore_errors=True)
                cost = pipeline([*DMNER, "batch", bench.pubmed, "-o", folder, "-m", model, *steps])
                with next(folder.glob("*.jsonl")).open("rb") as lines:
                    records = sum(1 for _ in lines)
                hours = round(PUBMED_RECORDS * cost.seconds / records / 3600)
                yield [" ".join([model, *steps]), records, round(cost.seconds), records / cost.seconds, hours]

    estimate = f"Core-hours for {PUBMED_RECORDS:,} such records (an estimate)"
    print_table([f"{bench.pubmed.name}, one core", "Records", "Seconds", "Records/s", estimate], rows())
