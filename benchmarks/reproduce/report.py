"""Stage three: match, refine, vote and score, and print the tables as Markdown."""

from collections.abc import Sequence
from pathlib import Path

from benchmarks.reproduce.tables import Tables
from benchmarks.reproduce.work import Work, dmner, load, save

TABLES = [name for name in vars(Tables) if not name.startswith("_")]


def _cell(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(_cell, value))
    return f"{value:.2f}" if isinstance(value, float) else str(value)


def report(work: Work, corpora: Path, names: Sequence[str]) -> None:
    # The bundled name encoder has learnt these corpora's mentions, and this one learns only synonyms.
    encoder = work.folder / "synonyms-encoder"
    if not encoder.exists():
        dmner("train-encoder", "--base", "none", "--steps", 2500, "-o", encoder)
    tables = Tables(work, corpora, str(encoder))
    for name in names:
        print(f"\n## {name.replace('_', ' ').capitalize()}\n", flush=True)
        result = work.folder / "results" / f"{name}.jsonl.gz"
        try:
            if not result.exists():
                save(result, getattr(tables, name)())
        except FileNotFoundError as error:
            print(f"Not run: {error.filename} is missing.")
            continue
        heading, *rows = load(result)
        for row in (heading, ["---"] * len(heading), *rows):
            print("|", " | ".join(map(_cell, row)), "|", flush=True)
