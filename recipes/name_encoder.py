"""Train the bundled name encoder: python recipes/name_encoder.py CORPORA WORK_FOLDER -o models/names

It learns the bundled dictionary's synonyms first, and then the corpora's linked mentions beside them.
"""

import argparse
import subprocess
import sys
from pathlib import Path

from dmner_cli.formats import json_line, read_records

SPLITS = [
    "bc5cdr/train",
    "bc5cdr/dev",
    "biored/train",
    "ncbi-disease/train",
    "ncbi-disease/dev",
    "silver/bc8",
]
TRAIN = [sys.executable, "-m", "dmner_cli", "train-encoder"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("-o", "--output", required=True)
    parser.add_argument("--steps", default="1000")
    parser.add_argument("--hold-out-dev", action="store_true", help="keep BC5CDR dev for choosing settings")
    arguments = parser.parse_args()
    corpora, work = arguments.corpora, arguments.work
    unseen = {
        pmid for name in ("test-ids.txt", "dev-ids.txt") for pmid in (corpora / name).read_text().split()
    }
    if arguments.hold_out_dev:
        unseen.update(record["id"] for record in read_records([corpora / "bc5cdr/dev.pubtator.gz"]))
    work.mkdir(parents=True, exist_ok=True)
    with (work / "mentions.jsonl").open("wb") as mentions:
        for record in read_records([corpora / f"{split}.pubtator.gz" for split in SPLITS]):
            if record["id"] not in unseen:
                mentions.write(json_line(record))
    if not (work / "synonyms").exists():
        subprocess.run([*TRAIN, "--base", "none", "--steps", "2500", "-o", work / "synonyms"], check=True)
    second = ["--base", work / "synonyms", "--steps", arguments.steps, work / "mentions.jsonl"]
    subprocess.run([*TRAIN, *second, "-o", arguments.output], check=True)


if __name__ == "__main__":
    main()
