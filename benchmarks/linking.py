"""Measure linking, a JSON line for each figure: python -m benchmarks.linking --corpora FOLDER [PART]..."""

import argparse
import json
import subprocess
import sys
import time
from collections import Counter
from functools import cache
from pathlib import Path
from zlib import crc32

from benchmarks.linking_scale import DMNER, measured, scale
from benchmarks.reliability import links_on_right_spans, plot_reliability, trust
from dmner_cli.formats import json_line, read_records
from dmner_cli.matching.linking import Linker
from dmner_cli.scoring import tally
from dmner_cli.terminology.dictionaries import dictionary_entries, open_dictionary
from dmner_cli.terminology.index import Index
from dmner_cli.text.expansions import lookup_names
from dmner_cli.text.names import name_hash
from dmner_cli.vocabularies.tables import entry_to_json

LINKED = ["Gene", "Disease", "Chemical", "Species"]
SETS = [
    ("bc5cdr", "Disease"),
    ("bc5cdr", "Chemical"),
    ("ncbi-disease", "Disease"),
    ("gnormplus", "Gene"),
    ("s800", "Species"),
]
PEERS = ["scispacy==0.6.2", "gilda==1.6.1"]
FOLDS = 10


def percent(part, whole):
    return round(100 * part / max(whole, 1), 1)


def only(records, kind):
    return [
        record | {"entities": [entity for entity in record["entities"] if entity["type"] == kind]}
        for record in records
    ]


def outcomes(matcher, records):
    """Each gold mention that has an ID, with "right", "wrong" or "none". To drop or retype it is wrong."""
    for record in records:
        linked = {(span["start"], span["end"]): span for span in matcher.link(record)["entities"]}
        for gold in record["entities"]:
            if gold.get("ids"):
                span = linked.get((gold["start"], gold["end"]), {})
                if span.get("type") == gold["type"] and not span["ids"]:
                    yield gold, "none"
                else:
                    right = span.get("type") == gold["type"] and span["ids"][0] in gold["ids"]
                    yield gold, "right" if right else "wrong"


def shares(results):
    counts = Counter(outcome for _, outcome in results)
    return {"mentions": counts.total()} | {
        key: percent(counts[key], counts.total()) for key in ("right", "wrong", "none")
    }


def fold_of(identifier):
    return crc32(identifier.encode()) % FOLDS


class IndexLessAFold(Index):
    """An index that acts as if a tenth of its concepts had never been in it."""

    fold = 0

    def _kept(self, entry):
        return fold_of(self.concept(entry).id) != self.fold

    def look_up(self, hashes):
        return list(filter(self._kept, super().look_up(hashes)))

    def search(self, vector, kind, count):
        found = super().search(vector, kind, 150)
        return [pair for pair in found if self.look_up([name_hash(self.name(pair[0]))])][:count]


class Benchmark:
    def __init__(self, arguments):
        self.corpora, self.work, self.arguments = arguments.corpora, arguments.work, arguments
        self.records = cache(self._records)

    def path(self, corpus, split=None):
        split = split or self.arguments.split
        # Corpora without a dev split lend their training split. Only BioRED dev is new to the ranker.
        split = "train" if split == "dev" and corpus in ("gnormplus", "s800", "nlm-gene") else split
        return self.corpora / corpus / f"{split}.pubtator.gz"

    def _records(self, corpus, split=None):
        return list(read_records([self.path(corpus, split)]))

    def accuracy(self):
        """Top-1 on gold spans and types."""
        default = open_dictionary("default")
        for corpus, kind in SETS:
            started = time.process_time()
            result = shares(outcomes(Linker([default]), only(self.records(corpus), kind)))
            yield (
                {"corpus": corpus, "type": kind} | result | {"cpu_s": round(time.process_time() - started, 1)}
            )
        ids = {entry.id for entry in dictionary_entries("default")}
        for corpus, kind in SETS:
            gold = [
                span["ids"]
                for each in only(self.records(corpus), kind)
                for span in each["entities"]
                if span.get("ids")
            ]
            held = sum(not ids.isdisjoint(wanted) for wanted in gold)
            yield {"corpus": corpus, "type": kind, "gold_id_in_dictionary": percent(held, len(gold))}

    def unknown(self):
        """Take out each tenth of the concepts in turn, so that every mention is once without its concept."""
        index = IndexLessAFold(open_dictionary("default").path)
        for corpus, kind in SETS:
            records, removed = only(self.records(corpus), kind), []
            for index.fold in range(FOLDS):
                results = outcomes(Linker([index]), records)
                removed += [each for each in results if set(map(fold_of, each[0]["ids"])) == {index.fold}]
            yield {"corpus": corpus, "type": kind} | shares(removed)

    def detected(self, corpus):
        path = self.work / f"{corpus}.{self.arguments.split}.detected.jsonl"
        if not (self.arguments.reuse and path.exists()):
            with path.open("wb") as file:
                subprocess.run([*DMNER, "detect", self.path(corpus)], stdout=file, check=True)
        return list(read_records([path]))

    def pipeline(self):
        """`detect | match` by span and ID, and how well `id_score` tells BioRED's right links."""
        linker = Linker([open_dictionary("default")])
        runs = {
            name: list(map(linker.link, self.detected(name))) for name in ("biored", "nlm-gene", "bc5cdr")
        }
        rows = [("biored", LINKED), ("biored", ["Gene"]), ("nlm-gene", ["Gene"])]
        for corpus, kinds in [*rows, ("bc5cdr", ["Disease"]), ("bc5cdr", ["Chemical"])]:
            scores = tally(self.records(corpus), runs[corpus], ids=True, types=kinds).overall
            yield {"corpus": corpus, "types": kinds, "f1": percent(scores.f1, 1)}
        for peer, kind in [("dnorm", "Disease"), ("tmchem", "Chemical")] * (self.arguments.split == "test"):
            theirs = read_records([self.corpora / f"peers/bc5cdr-test.{peer}.pubtator.gz"])
            scores = tally(self.records("bc5cdr"), theirs, ids=True, types=[kind]).overall
            yield {"system": peer, "type": kind, "f1": percent(scores.f1, 1)}
        links = list(links_on_right_spans(self.records("biored"), runs["biored"]))
        for kinds in LINKED, *([kind] for kind in LINKED):
            yield {"corpus": "biored", "types": kinds} | trust([link for link in links if link.type in kinds])
        if self.arguments.plot:
            plot_reliability(links, self.arguments.plot)

    def dictionaries(self):
        """Gold spans with vocabularies that the ranker has never seen."""
        for kind, corpus, source in (
            ("Disease", "ncbi-disease", self.arguments.medic),
            ("Gene", "gnormplus", self.arguments.hgnc),
        ):
            for name in [corpus, "biored"] if source else ():
                result = shares(outcomes(Linker([open_dictionary(source)]), only(self.records(name), kind)))
                yield {"dictionary": Path(source).name, "corpus": name, "type": kind} | result

    def peers(self):
        """The same mentions and, type by type, the same entries. The peers also get dmner's long forms."""
        python = self.arguments.peers_python
        if not python:
            python = self.work / "peers/bin/python"
            subprocess.run([sys.executable, "-m", "venv", self.work / "peers"], check=True)
            subprocess.run([python, "-m", "pip", "install", "--quiet", *PEERS], check=True)
        entries, names, out = (self.work / name for name in ("entries.jsonl", "names.json", "peer.json"))
        for corpus, kind in SETS:
            records = only(self.records(corpus), kind)
            with entries.open("wb") as file:
                file.writelines(
                    json_line(entry_to_json(entry))
                    for entry in dictionary_entries("default")
                    if entry.type == kind
                )
            gold = [
                (span["text"], long_form, span["ids"])
                for record in records
                for span, long_form in zip(record["entities"], lookup_names(record), strict=True)
                if span.get("ids")
            ]
            names.write_text(json.dumps(sorted({name for mention in gold for name in mention[:2]})))
            for peer in ("scispacy", "gilda"):
                cost = measured(
                    [python, Path(__file__).with_name("linking_peers.py"), peer, entries, names, out]
                )
                result = json.loads(out.read_bytes())
                ids = result["ids"]
                yield {
                    "system": peer,
                    "type": kind,
                    "right": percent(sum(ids[text] in wanted for text, _, wanted in gold), len(gold)),
                    "right_with_long_forms": percent(
                        sum((ids[long] or ids[text]) in wanted for text, long, wanted in gold), len(gold)
                    ),
                    "peak_gb": cost["peak_gb"],
                } | result["times"]
            (self.work / "spans.jsonl").write_bytes(b"".join(map(json_line, records)))
            yield {"system": "dmner", "type": kind} | measured([*DMNER, "match", self.work / "spans.jsonl"])

    def scale(self):
        return scale(self.corpora, self.work, self.arguments.names)


def main():
    parts = ["accuracy", "pipeline", "dictionaries", "unknown", "peers", "scale"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts", nargs="*", metavar="PART", help=f"of {', '.join(parts)}; by default the first three"
    )
    parser.add_argument("--corpora", type=Path, required=True)
    parser.add_argument("--work", type=Path, default=Path("build/linking"))
    parser.add_argument("--split", choices=["test", "dev"], default="test")
    parser.add_argument("--medic", help="CTD's disease vocabulary, for the dictionaries part")
    parser.add_argument("--hgnc", help="HGNC's complete set, likewise")
    parser.add_argument("--plot", type=Path, help="draw the reliability of id_score in this file")
    parser.add_argument("--reuse", action="store_true", help="keep the spans that an earlier run detected")
    parser.add_argument("--names", type=int, default=8_000_000, help="the size of the scale part")
    parser.add_argument("--peers-python", help="a Python that has scispaCy and Gilda; else one is set up")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"no such part: {', '.join(unknown)}")
    arguments.work.mkdir(parents=True, exist_ok=True)
    benchmark = Benchmark(arguments)
    for part in arguments.parts or parts[:3]:
        for row in getattr(benchmark, part)():
            print(json.dumps({"part": part} | row), flush=True)


if __name__ == "__main__":
    main()
