"""Measure dmner's speed, and its peers'. Run it on a quiet machine."""

import compileall
import os
import sys
import tempfile
import time
from pathlib import Path

import dmner_cli
from benchmarks.bench import breakdown, growth, pubmed, taggers, waiting
from benchmarks.bench.inputs import Bench
from benchmarks.running import MODELS, annotate, arguments
from dmner_cli.hardware import usable_cores

SECTIONS = {
    "first-use": waiting.first_use,
    "start-up": waiting.start_up,
    "stages": breakdown.stages,
    "network": breakdown.network,
    "latency": waiting.latency,
    "scaling": growth.scaling,
    "batch": growth.batch,
    "pubmed": pubmed.baseline_file,
    "rates": taggers.rates,
}
PEERS = ["label", "oger", *taggers.BASELINES]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}; by default, all")
    parser.add_argument("--abstracts", type=int, default=1000, help="the other sizes follow from this")
    parser.add_argument("--models", nargs="+", default=MODELS, help="scaling and batch use the last")
    parser.add_argument("--peers", nargs="*", default=PEERS, choices=PEERS)
    parser.add_argument("--oger", type=Path, default=Path("build/oger/bin/python"), help="a Python with OGER")
    parser.add_argument("--pubmed", type=Path, help="a file of PubMed's baseline")
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--test-documents", type=int, help="score only so many of each corpus")
    options = vars(parser.parse_args())
    chosen, bench = options.pop("sections") or list(SECTIONS), Bench(**options)
    if unknown := set(chosen) - SECTIONS.keys():
        parser.error(f"there is no section {', '.join(unknown)}; choose from {', '.join(SECTIONS)}")
    if "rates" in chosen and "oger" in bench.peers and not bench.oger.exists():
        parser.error(f"{bench.oger} is missing; run `make bench`, or name another with --oger")

    bench.work.mkdir(parents=True, exist_ok=True)
    compileall.compile_dir(Path(dmner_cli.__file__).parent, quiet=1)  # As pip does when it installs.
    cache_home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    os.environ.setdefault("HF_HOME", str(cache_home / "huggingface"))
    print(f"{bench.abstracts:,} abstracts, {usable_cores()} cores", flush=True)
    with tempfile.TemporaryDirectory(dir=bench.work) as empty:
        if "first-use" in chosen:
            os.environ["XDG_CACHE_HOME"] = str(Path(empty).resolve())
        else:
            annotate(bench.models[0], bench.sentence)
        for name in filter(chosen.__contains__, SECTIONS):
            started = time.monotonic()
            SECTIONS[name](bench)
            print(f"{name} took {time.monotonic() - started:.0f} s", file=sys.stderr, flush=True)


if __name__ == "__main__":
    main()
