"""Measure linking, a JSON line for each figure: python -m benchmarks.linking --corpora FOLDER [PART]..."""

import argparse
import json
import re
import subprocess
import sys
import time
from collections import Counter
from functools import cache
from pathlib import Path
from zlib import crc32

import numpy as np

from benchmarks.linking_scale import DMNER, measured, scale
from dmner_cli.formats import json_line, read_records
from dmner_cli.matching.linking import Linker
from dmner_cli.matching.search import Search
from dmner_cli.matching.step import MatchOptions
from dmner_cli.scoring import tally
from dmner_cli.terminology.dictionaries import dictionary_entries, open_dictionary
from dmner_cli.terminology.index import Index
from dmner_cli.text.expansions import lookup_names
from dmner_cli.text.names import name_hash
from dmner_cli.text.variants import THREE_LETTERS
from dmner_cli.vocabularies.bundled import read_bundled
from dmner_cli.vocabularies.tables import entry_to_json

SETS = [("bc5cdr", "Disease"), ("bc5cdr", "Chemical"), ("gnormplus", "Gene"), ("s800", "Species")]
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


def tmvar_as_hgvs(form):
    """The HGVS of "p|SUB|V|600|E". Without a position or a residue there is none."""
    kind, _, old, position, new = [*form.split("|"), "", ""][:5]
    if kind == "p" and position.isdecimal() and old in THREE_LETTERS and new in THREE_LETTERS:
        return f"p.{THREE_LETTERS[old]}{position}{'=' if old == new else THREE_LETTERS[new]}"
    if kind != "p" and re.fullmatch(r"(IVS|[-+*])?\d+([-+]\d+)?", position) and len(old) == len(new) == 1:
        return f"{kind or 'c'}.{position.removeprefix('+')}{old}>{new}"
    return None


class Benchmark:
    def __init__(self, arguments):
        self.corpora, self.work, self.arguments = arguments.corpora, arguments.work, arguments
        self.records = cache(self._records)

    def path(self, corpus, split=None):
        split = split or self.arguments.split
        # Corpora without a dev split lend their training split, which the encoder does not learn from.
        split = "train" if split == "dev" and corpus in ("gnormplus", "s800", "tmvar3") else split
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
        splits = ["train", "dev"] if self.arguments.split == "test" else ["train"]
        mentions = self.work / "mentions.idx"
        subprocess.run(
            [*DMNER, "index", *(self.path("bc5cdr", split) for split in splits), "-o", mentions], check=True
        )
        result = shares(outcomes(Linker([Index(mentions), default]), only(self.records("bc5cdr"), "Disease")))
        yield {"corpus": "bc5cdr", "type": "Disease", "also_indexed": splits} | result
        for indexes in ([default], [Index(mentions), default]):
            matcher = Linker(indexes, MatchOptions(min_similarity=0))
            result = shares(outcomes(matcher, only(self.records("bc5cdr"), "Disease")))
            yield {
                "corpus": "bc5cdr",
                "type": "Disease",
                "dictionaries": len(indexes),
                "threshold": None,
            } | result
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
        pooled = []
        for corpus, kind in SETS:
            records, removed, others, unrefused = only(self.records(corpus), kind), [], [], []
            for index.fold in range(FOLDS):
                for gold, outcome in outcomes(Linker([index]), records):
                    folds = set(map(fold_of, gold["ids"]))
                    if folds == {index.fold}:
                        removed.append((gold, outcome))
                    elif index.fold == 0 and 0 not in folds:
                        others.append((gold, outcome))
            index.fold = 0
            for gold, outcome in outcomes(Linker([index], MatchOptions(min_similarity=0)), records):
                if 0 not in map(fold_of, gold["ids"]):
                    unrefused.append((gold, outcome))
            pooled += removed
            yield {
                "corpus": corpus,
                "type": kind,
                "removed": shares(removed),
                "others": shares(others),
                "others_with_no_threshold": shares(unrefused),
            }
        yield {"corpus": "all four", "removed": shares(pooled)}

    def variants(self):
        matcher, counts = Linker([open_dictionary("default")]), Counter()
        for record in only(self.records("tmvar3"), "Variant"):
            linked = {(span["start"], span["end"]): span for span in matcher.link(record)["entities"]}
            for gold in record["entities"]:
                for form in [
                    curie for curie in gold.get("ids", []) + gold.get("xrefs", []) if "|SUB|" in curie
                ][:1]:
                    wanted = tmvar_as_hgvs(form.removeprefix("tmVar:"))
                    given = linked.get((gold["start"], gold["end"]), {}).get("hgvs")
                    counts["with" if wanted else "without", wanted == given] += 1
        expressible = counts["with", True] + counts["with", False]
        yield {
            "substitutions": counts.total(),
            "with_an_hgvs_form": expressible,
            "agree_of_those": percent(counts["with", True], expressible),
            "agree_of_all": percent(counts["with", True], counts.total()),
            "rest_given_no_hgvs": percent(counts["without", True], counts.total() - expressible),
        }

    def detected(self, corpus, split=None):
        path = self.work / f"{corpus}.detected.jsonl"
        with path.open("wb") as file:
            subprocess.run([*DMNER, "detect", self.path(corpus, split)], stdout=file, check=True)
        return list(read_records([path]))

    def pipeline(self):
        """`detect | match` on BC5CDR, by span and ID, beside the peers' published predictions."""
        runs = {
            "dmner": list(map(Linker([open_dictionary("default")]).link, self.detected("bc5cdr", "test")))
        }
        for peer in ("dnorm", "tmchem"):
            runs[peer] = list(read_records([self.corpora / f"peers/bc5cdr-test.{peer}.pubtator.gz"]))
        for name, kind in (
            ("dmner", "Disease"),
            ("dnorm", "Disease"),
            ("dmner", "Chemical"),
            ("tmchem", "Chemical"),
        ):
            scores = tally(self.records("bc5cdr", "test"), runs[name], ids=True, types=[kind]).overall
            yield {"system": name, "type": kind} | {
                key: percent(getattr(scores, key), 1) for key in ("precision", "recall", "f1")
            }

    def rules(self):
        """Span and type on BioRED dev, and what `match` costs an abstract."""
        gold, detected = self.records("biored", "dev"), self.detected("biored", "dev")
        yield {"rule": "detector alone", "f1": round(100 * tally(gold, detected).overall.f1, 2)}
        for rule in ("nearest", "combined"):
            matched = map(Linker([open_dictionary("default")], MatchOptions(rule=rule)).link, detected)
            yield {"rule": rule, "f1": round(100 * tally(gold, matched).overall.f1, 2)}
        records, matcher = self.records("biored", "train"), Linker([open_dictionary("default")])
        for record in gold:
            matcher.link(record)
        started = time.process_time()
        for record in records:
            matcher.link(record)
        yield {"cpu_ms_an_abstract": round(1000 * (time.process_time() - started) / len(records), 2)}

    def recall(self):
        """BioRED dev's linked mentions whose nearest entry is as near as comparing all names would find."""
        index, counts = open_dictionary("default"), Counter()
        search, core, vectors = Search([index]), list(read_bundled(tail=False)), {}
        matcher = Linker([index])
        for record in map(matcher.match, self.records("biored", "dev")):
            for span, name in zip(record["entities"], lookup_names(record), strict=True):
                kind = span["type"]
                if not span["ids"] or kind == "Variant":
                    continue
                if search.respelt(name, kind)[1]:
                    counts["looked up"] += 1
                    continue
                if kind not in vectors:
                    vectors[kind] = index.encoder.encode([entry.name for entry in core if entry.type == kind])
                best = np.max(vectors[kind] @ index.encoder.encode([name])[0], initial=-1)
                found = max((hit.similarity for hit in search.near(name, kind)), default=-1)
                counts["found" if found >= best - 1e-4 else "missed"] += 1
        yield {
            "linked_mentions": counts.total(),
            "as_near": percent(counts.total() - counts["missed"], counts.total()),
            "searched_in_a_graph": counts["found"] + counts["missed"],
            "as_near_of_those": percent(counts["found"], counts["found"] + counts["missed"]),
        }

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
    parts = ["accuracy", "unknown", "variants", "rules", "pipeline", "recall", "peers", "scale"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(parts)}; all by default")
    parser.add_argument("--corpora", type=Path, required=True)
    parser.add_argument("--work", type=Path, default=Path("build/linking"))
    parser.add_argument("--split", choices=["test", "dev"], default="test")
    parser.add_argument("--names", type=int, default=8_000_000, help="the size of the scale part")
    parser.add_argument("--peers-python", help="a Python that has scispaCy and Gilda; else one is set up")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"no such part: {', '.join(unknown)}")
    arguments.work.mkdir(parents=True, exist_ok=True)
    benchmark = Benchmark(arguments)
    for part in arguments.parts or parts:
        for row in getattr(benchmark, part)():
            print(json.dumps({"part": part} | row), flush=True)


if __name__ == "__main__":
    main()
