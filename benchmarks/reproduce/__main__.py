"""Reproduce the DMNER paper's experiments: python -m benchmarks.reproduce all --corpora FOLDER

Each stage skips what the work folder already holds, so `train` can run on another machine.
"""

import argparse
import sys
from pathlib import Path

from benchmarks.reproduce.detectors import DETECTORS, train
from benchmarks.reproduce.work import Work


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.reproduce", description=__doc__)
    parser.add_argument("stage", choices=["prepare", "train", "report", "all"])
    parser.add_argument("--corpora", type=Path, help="the corpora folder, for prepare and report")
    parser.add_argument("--work", type=Path, default=Path("build/reproduce"))
    parser.add_argument(
        "--base", default="sentence-transformers/all-MiniLM-L6-v2", help="the general encoder"
    )
    parser.add_argument("--jobs", type=int, default=1, help="how many detectors to train side by side")
    parser.add_argument("--only", metavar="A,B", help=f"train these alone: {', '.join(DETECTORS)}")
    parser.add_argument("--tables", metavar="A,B", help="report these alone")
    arguments = parser.parse_args()
    work, stage = Work(arguments.work), arguments.stage
    names = arguments.only.split(",") if arguments.only else list(DETECTORS)
    if unknown := set(names) - DETECTORS.keys():
        parser.error(f"no such detector: {', '.join(sorted(unknown))}")
    if stage != "train" and not (arguments.corpora and arguments.corpora.is_dir()):
        parser.error("--corpora must name the corpora folder")

    if stage in ("prepare", "all"):
        from benchmarks.reproduce.prepare import prepare

        prepare(work, arguments.corpora)
    if stage in ("train", "all") and not train(work, names, arguments.base, arguments.jobs):
        sys.exit(1)
    if stage in ("report", "all"):
        from benchmarks.reproduce.report import TABLES, report

        tables = arguments.tables.split(",") if arguments.tables else TABLES
        if set(tables) - set(TABLES):
            parser.error(f"--tables must be among {', '.join(TABLES)}")
        report(work, arguments.corpora, tables)


main()
