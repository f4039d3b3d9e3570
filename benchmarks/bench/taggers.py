"""Rate, start-up, memory and F1 of dmner and its peers, each as whole processes."""

import os
import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from benchmarks.bench.inputs import Bench, apart
from benchmarks.running import DMNER, Cost, annotate, pipeline, print_table
from dmner_cli.formats import json_line, read_records
from dmner_cli.records import BUNDLED_TYPES, Record
from dmner_cli.storage import BUNDLED_DICTIONARIES, checksum

Tagger = Callable[[Path, Path], Cost]
"""Tags one file into another."""

_NOWHERE = Path(os.devnull)
_TYPES = {"bc5cdr": ("Chemical", "Disease"), "biored": BUNDLED_TYPES}
BASELINES = ("baseline", "baseline-int8")
_BASELINE_DOCUMENTS = 30


def label(source: Path, output: Path = _NOWHERE, options: tuple[str, ...] = ()) -> Cost:
    return pipeline([*DMNER, "label", "-d", "default", *options, source], output=output)


def _baseline(source: Path, output: Path) -> Cost:
    return pipeline([sys.executable, "-m", "benchmarks.baseline", source], output=output)


def _int8_baseline(bench: Bench) -> Tagger:
    command, folder = [sys.executable, "-m", "benchmarks.baseline_int8"], bench.work / "baseline-int8"
    if not (folder / "model.onnx").exists():
        pipeline([*command, "export", folder])
    return lambda source, output: pipeline([*command, folder, source], output=output)


def _write_oger_lists(terms: Path, symbols: Path) -> None:
    from dmner_cli.storage import atomically
    from dmner_cli.terminology.dictionaries import dictionary_entries
    from dmner_cli.terminology.finder import is_symbol

    exact, concept, preferred = set(), None, ""
    with atomically(terms) as draft, draft.open("w", encoding="utf-8") as file:
        for entry in dictionary_entries("default"):
            name = entry.name.replace("\\", "\\\\")
            if entry[1:3] != concept:
                concept, preferred = entry[1:3], name
            file.write(f"{entry.id}\t{name}\t{entry.type}\t{preferred}\n")
            if is_symbol(entry.name):
                exact.add(entry.name)
        symbols.write_text("\n".join(sorted(exact)), encoding="utf-8")


def _oger(bench: Bench) -> Tagger:
    stem = f"oger-{checksum(BUNDLED_DICTIONARIES)[:12]}"
    terms, symbols = bench.work / f"{stem}.tsv", bench.work / f"{stem}.symbols"
    if not terms.exists():
        apart(_write_oger_lists, terms, symbols)
    command = [bench.oger, "-m", "benchmarks.oger_tagger", terms, symbols]
    return lambda source, output: pipeline([*command, source], output=output)


def _taggers(bench: Bench) -> Iterator[tuple[str, Tagger]]:
    """Each is run once first, so that no download, and no filling of a cache, is timed."""
    taggers: dict[str, Tagger] = {model: partial(annotate, model) for model in bench.models}
    if "label" in bench.peers:
        taggers["label -d"] = label
        taggers["label -d --abbreviations"] = partial(label, options=("--abbreviations",))
    if "oger" in bench.peers:
        taggers["OGER"] = _oger(bench)
    if "baseline" in bench.peers:
        taggers["baseline"] = _baseline
    if "baseline-int8" in bench.peers:
        taggers["baseline-int8"] = _int8_baseline(bench)
    for name, tagger in taggers.items():
        tagger(bench.sentence, _NOWHERE)
        yield name, tagger


def _f1(bench: Bench, name: str, tagger: Tagger, corpus: str) -> float:
    from dmner_cli.scoring import tally

    most = bench.test_documents
    if name in BASELINES:
        most = min(most or _BASELINE_DOCUMENTS, _BASELINE_DOCUMENTS)
    gold = list(islice(read_records([bench.corpora / corpus / f"{bench.split}.pubtator.gz"]), most))
    for number, record in enumerate(gold, 1):
        record["id"], record["text"] = str(number), record["text"].replace("\n", " ")
    if name in ("OGER", *BASELINES):
        source = bench.write("test.txt", (record["text"] for record in gold))
    else:
        bare = (Record(id=each["id"], text=each["text"], passages=each["passages"]) for each in gold)
        source = bench.write("test.jsonl", (json_line(record).decode().rstrip() for record in bare))
    tagger(source, output := bench.work / "tagged.jsonl")
    # The baseline's labels are those of news (PER, ORG, LOC, MISC), so only its spans can be right.
    match, types = ("boundary", None) if name in BASELINES else ("exact", _TYPES[corpus])
    if name in BASELINES:
        for record in gold:
            record.pop("annotated_types", None)
    return 100 * tally(gold, read_records([output]), match=match, types=types).overall.f1


def rates(bench: Bench) -> None:
    costs, rows = {}, {}
    for name, tagger in _taggers(bench):
        start, whole = tagger(bench.sentence, _NOWHERE), tagger(bench.texts, _NOWHERE)
        costs[name] = start, whole
        rows[name] = [
            _f1(bench, name, tagger, "bc5cdr"),
            _f1(bench, name, tagger, "biored") if name in bench.models else "",
        ]
        print(f"{name}: {whole.seconds:.1f} s", file=sys.stderr)
    baselines = {name: costs[name][1].seconds for name in BASELINES if name in costs}
    header = [
        "Tagger",
        "Abstracts/s",
        *(f"Times the {name}" for name in baselines),
        "Abstracts/s after start-up",
        "Start-up, s",
        "MB",
    ]
    print_table(
        [*header, f"F1, BC5CDR {bench.split}", f"F1, BioRED {bench.split}"],
        (
            [
                name,
                bench.abstracts / whole.seconds,
                *(seconds / whole.seconds for seconds in baselines.values()),
                bench.abstracts / (whole.seconds - start.seconds) if whole.seconds > start.seconds else "",
                start.seconds,
                round(whole.megabytes),
                *rows[name],
            ]
            for name, (start, whole) in costs.items()
        ),
    )
    first, *others = bench.models
    for model in others:
        print(f"\n{model} keeps {rows[model][1] / rows[first][1]:.1%} of {first}'s F1 on BioRED.")
