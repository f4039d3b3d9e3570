"""The raw text that the teachers read and label."""

import random
from collections.abc import Iterator
from pathlib import Path

from dmner_cli.formats import read_records
from dmner_cli.records import Record

UNLABELLED = [
    f"unlabelled/{name}.gz" for name in ("abstracts.txt", "pubmed.jsonl", "craft.jsonl", "full-texts.jsonl")
]
# Each is labelled for some types only, or by other guidelines, but is dense in names.
LABELLED = [
    *(f"{name}/train.pubtator.gz" for name in ("bc5cdr", "ncbi-disease", "tmvar3", "gnormplus", "nlm-gene")),
    *(f"{name}/train.pubtator.gz" for name in ("s800", "linnaeus", "bioid")),
    "bc5cdr/dev.pubtator.gz",
    "silver/bc8.pubtator.gz",
    "seth/train.jsonl.gz",
    "chemprot/all.jsonl.gz",
]


def bare(record: Record) -> Record:
    return Record(id=record["id"], text=record["text"], passages=record.get("passages", []))


def raw_records(corpora: Path, files: list[str], held_out: set[str], share: float) -> Iterator[Record]:
    """Each text once. A file of lines has their numbers for ids, and is free of held-out documents."""
    rng, seen = random.Random(0), set()
    for file in files:
        for record in read_records([corpora / file]):
            if ".txt" in file:
                record["id"] = f"line-{record['id']}"
            if record["id"] not in held_out and record["text"] not in seen and rng.random() < share:
                seen.add(record["text"])
                yield bare(record)
