"""Index a vocabulary of UMLS's size and format, then match against it.

UMLS itself is licensed, so the names are the bundled dictionary's, padded with generated ones: real names
with some words changed for others of their type.
"""

import random
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from dmner_cli.formats import json_line, read_records
from dmner_cli.terminology.dictionaries import dictionary_entries

DMNER = [sys.executable, "-m", "dmner_cli"]
# A child's peak memory starts from its parent's, so the parent must be a small process.
_LAUNCHER = """
import os, subprocess, sys, time
started = time.monotonic()
process = subprocess.Popen(sys.argv[1:], stdout=subprocess.PIPE)
process.stdout.readline()
first = time.monotonic() - started
process.stdout.read()
_, status, usage = os.wait4(process.pid, 0)
print(first, time.monotonic() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e9)
sys.exit(bool(status))
"""
SEMANTIC_TYPES = {
    "Disease": "T047|B2.2.1.2.1|Disease or Syndrome",
    "Gene": "T028|A1.2.3.5|Gene or Genome",
    "Chemical": "T109|A1.4.1.2.1|Organic Chemical",
    "Species": "T204|A1.1.3|Eukaryote",
    "CellLine": "T025|A1.2.3.3|Cell",
    "Other": "T061|B1.3.1.3|Therapeutic or Preventive Procedure",
}


def _concepts() -> Iterator[tuple[str, list[str]]]:
    real, words = [], defaultdict(list)
    for (kind, _), entries in groupby(dictionary_entries("default"), lambda entry: (entry.type, entry.id)):
        real.append((kind, [entry.name.replace("|", " ") for entry in entries]))
        words[kind] += real[-1][1][0].split()
    yield from real
    chance = random.Random(0)
    while True:
        kind, names = chance.choice(real)
        added = " ".join(chance.choices(words[kind], k=2))
        stems = [name.split(" ", 1)[-1] for name in chance.choices(names, k=chance.randint(1, 4))]
        yield kind, list(dict.fromkeys(f"{added} {stem} {chance.choice(words[kind])}" for stem in stems))


def write_umls(folder: Path, size: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    atom = 0
    with (
        (folder / "MRCONSO.RRF").open("w", encoding="utf-8") as names_file,
        (folder / "MRSTY.RRF").open("w", encoding="utf-8") as types_file,
    ):
        for number, (kind, names) in enumerate(_concepts()):
            types_file.write(f"C{number:07}|{SEMANTIC_TYPES[kind]}|AT{number}||\n")
            for rank, name in enumerate(names[: size - atom]):
                atom += 1
                status = "S" if rank else "P"
                names_file.write(
                    f"C{number:07}|ENG|{status}|L{atom:07}|PF|S{atom:07}|Y|A{atom:08}||||MSH|ET|D{number:09}|"
                    f"{name}|0|N||\n"
                )
            if atom == size:
                return


def measured(command: list, **options) -> dict[str, float]:
    """Run a process. Give its seconds to the first line of output and in all, and its peak memory."""
    launched = subprocess.run(
        [sys.executable, "-c", _LAUNCHER, *command], stdout=subprocess.PIPE, check=True, **options
    )
    figures = map(float, launched.stdout.split())
    return {key: round(next(figures), 2) for key in ("first_output_s", "wall_s", "cpu_s", "peak_gb")}


def scale(corpora: Path, work: Path, size: int) -> Iterator[dict]:
    """A second run with the same work folder reuses the index, and only times `match`."""
    folder, index = work / f"umls-{size}", work / f"umls-{size}.idx"
    if not index.exists():
        write_umls(folder, size)
        yield {"step": "index", "names": size} | measured([*DMNER, "index", folder, "-o", index])
    for spans, keys in (("typed", ("start", "end", "type")), ("untyped", ("start", "end"))):
        with (work / "spans.jsonl").open("wb") as file:
            for record in read_records([corpora / "biored/dev.pubtator.gz"]):
                entities = [{key: entity[key] for key in keys} for entity in record["entities"]]
                file.write(json_line({"text": record["text"], "entities": entities}))
        command = [*DMNER, "match", "-d", index, work / "spans.jsonl"]
        yield {"step": f"match, {spans} spans of BioRED dev", "names": size} | measured(command)
