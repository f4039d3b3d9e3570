"""Train teachers, label raw text with them, and teach the bundled detectors further.

A step whose output is in the work folder is not run again. The new models are written there too: copy them to
`models/`, and the next round, in a new work folder, starts from them.
"""

import argparse
import logging
import random
import subprocess
import sys
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, chain
from pathlib import Path

import numpy as np
import orjson

from dmner_cli.detection.folder import ModelFolder, find_folder
from dmner_cli.detection.inputs import TextEncoder
from dmner_cli.detection.step import Detector
from dmner_cli.detection.user_lexicons import extended
from dmner_cli.formats import ReadOptions, read_records
from dmner_cli.parallel import map_in_forks
from dmner_cli.records import Record, json_line
from dmner_cli.scoring import tally
from dmner_cli.storage import atomically
from dmner_cli.terminology.dictionaries import dictionary_entries
from dmner_cli.terminology.usage import Usage
from dmner_cli.training import soft_tags
from dmner_cli.training.device import Device, choose_device
from dmner_cli.training.export import load_model
from dmner_cli.training.network import Model
from dmner_cli.training.recipe import load_recipe
from dmner_cli.training.run import Run
from recipes.detectors.corrections import Corrector
from recipes.detectors.generating import as_articles, recast, sentences
from recipes.detectors.grammar import HERE, as_record, word_lists
from recipes.detectors.names import name_pools
from recipes.detectors.survey import names_in_use, ordinary_words, usual_types
from recipes.detectors.teaching import SCHEME, mentions, taught, vote
from recipes.detectors.texts import LABELLED, UNLABELLED, bare, raw_records

SURVEYED, GENERATED, RECAST = 8000, 24000, 6000
DEV = "biored/dev.pubtator.gz"
# What the teachers label: each part of the text, and in which convention.
BALLOTS = {
    "unlabelled": ("unlabelled", ""),
    "corpora": ("corpora", ""),
    "corpora-ncbi": ("corpora", "ncbi"),
    "dev": ("dev", ""),
}
STEPS = "text", "survey", "generate", "teachers", "label", "default", "fast"


def _write(path: Path, records: Iterable[object]) -> None:
    with atomically(path) as draft, draft.open("wb") as file:
        file.writelines(map(json_line, records))


def _read(path: Path) -> Iterator[Record]:
    with path.open("rb") as lines:
        yield from map(orjson.loads, lines)


class Round:
    def __init__(self, options: argparse.Namespace) -> None:
        corpora, work, self.recipes = options.corpora, options.work.resolve(), options.recipes.resolve()
        self.work, self.share, self.voters = work, options.share, options.voters
        teacher, student = (
            tomllib.loads((self.recipes / f"{n}.toml").read_text()) for n in ("teacher", "default")
        )
        self.bases = options.bases or [teacher["base"]]
        taught = {
            file for phase in student["phases"] for corpus in phase["corpora"] for file in corpus["files"]
        }
        self.ballots = {k: v for k, v in BALLOTS.items() if k == "dev" or f"round/taught-{k}.jsonl" in taught}
        self.made = work / "round"
        self.made.mkdir(parents=True, exist_ok=True)
        for source in corpora.resolve().iterdir():  # The recipes find all their files in one folder.
            if not (work / source.name).exists():
                (work / source.name).symlink_to(source)
        self.held_out = {
            id_ for name in ("test", "dev") for id_ in (work / f"{name}-ids.txt").read_text().split()
        }

    def _missing(self, name: str) -> Path | None:
        return None if (self.made / name).exists() else self.made / name

    def text(self) -> None:
        for name, files in ("unlabelled", UNLABELLED), ("corpora", LABELLED):
            if target := self._missing(f"{name}.jsonl"):
                _write(target, raw_records(self.work, files, self.held_out, self.share))
        _write(self.made / "dev.jsonl", map(bare, read_records([self.work / DEV])))

    def survey(self) -> None:
        if target := self._missing("usage.json"):
            raw = list(_read(self.made / "unlabelled.jsonl"))
            usage = {
                "names": names_in_use(
                    Detector("fast")(random.Random(0).sample(raw, min(len(raw), SURVEYED)))
                ),
                "short_forms": usual_types((record["text"] for record in raw), Usage()),
                "ordinary": ordinary_words(self.work, self.held_out),
            }
            rows = (f"{word}\t{kind}\n" for word, kind in usage["short_forms"].items())
            (self.made / "short-forms.tsv").write_text("".join(rows), encoding="utf-8")
            _write(target, [usage])

    @cached_property
    def _usage(self) -> dict:
        return orjson.loads((self.made / "usage.json").read_bytes())

    def generate(self) -> None:
        for name in "articles", "notes":
            passages = (HERE / f"dev-{name}.txt").read_text(encoding="utf-8").strip().split("\n\n")
            _write(
                self.made / f"dev-{name}.jsonl", (as_record(str(n), text) for n, text in enumerate(passages))
            )
        if target := self._missing("sentences.jsonl"):
            lists = name_pools(dictionary_entries("default"), self._usage) | word_lists()
            rng = random.Random(0)
            files = [self.work / "biored/train.pubtator.gz", self.work / "silver/bc8.pubtator.gz"]
            gold = [record for record in read_records(files) if record["id"] not in self.held_out]
            _write(self.made / "as-articles.jsonl", as_articles(gold, lists, rng))
            _write(target, chain(sentences(GENERATED, lists, rng), recast(gold, RECAST, lists, rng)))

    def teachers(self) -> None:
        """Only their votes are kept, and their checkpoints."""
        device = choose_device()
        for base in self.bases:
            name = Path(base).name
            if target := self._missing(f"{name}.votes.npz"):
                recipe = replace(load_recipe(self.recipes / "teacher.toml", self.work), base=base)
                (checkpoints := self.work / f"{name}.checkpoints").mkdir(exist_ok=True)
                run = Run(recipe, self.work, ReadOptions(), device, checkpoints)
                for report in run.phases():
                    print(name, report, flush=True)
                self._keep_votes(target, run.model, device)
        for voter in self.voters:
            if target := self._missing(f"{Path(voter).name}.votes.npz"):
                model = load_model(ModelFolder.open(find_folder(voter)))
                own = model.text  # With the round's lexicon, it cuts the same words as the others.
                model.text = TextEncoder(
                    own.tokenizer, self._student.lexicon, own.window, short_forms=own.short_forms
                )
                self._keep_votes(target, model, device)

    def _keep_votes(self, target: Path, model: Model, device: Device) -> None:
        votes = {
            ballot: vote(model, list(_read(self.made / f"{part}.jsonl")), convention, device)
            for ballot, (part, convention) in self.ballots.items()
        }
        with atomically(target) as draft, draft.open("wb") as file:
            np.savez(file, **votes)

    @cached_property
    def _student(self) -> TextEncoder:
        """Cuts the same words as the teachers and the new models, since it has their lexicon."""
        last = ModelFolder.open(find_folder("default")).text_encoder()
        lexicon = extended(last.lexicon.emptied(), ["default"], new_types=True, type_map={}, encoding=None)
        return TextEncoder(last.tokenizer, lexicon, last.window, short_forms=self._usage["short_forms"])

    def _labelled(self, ballot: str) -> list[Record]:
        records, student = list(_read(self.made / f"{BALLOTS[ballot][0]}.jsonl")), self._student
        votes = [
            np.load(self.made / f"{Path(base).name}.votes.npz")[ballot] for base in self.bases + self.voters
        ]
        edges = list(accumulate(map_in_forks(lambda r: len(student.encode(r).words), records), initial=0))
        assert all(len(each) == edges[-1] for each in votes)
        corrector = Corrector(student, self._usage["ordinary"])

        def label(number: int) -> Record:
            record, words = records[number], slice(*edges[number : number + 2])
            document, chances = student.encode(record), np.mean([v[words] for v in votes], 0, np.float32)
            if ballot == "dev":
                return record | {"entities": mentions(document, chances)}
            if BALLOTS[ballot][1]:  # The corrections follow BioRED's guidelines.
                return record | {soft_tags.FIELD: soft_tags.packed(chances, SCHEME.types)}
            return taught(record, document, chances, corrector)

        return map_in_forks(label, range(len(records)))

    def label(self) -> None:
        for ballot in self.ballots:
            if target := self._missing(f"taught-{ballot}.jsonl"):
                _write(target, self._labelled(ballot))
        scores = tally(read_records([self.work / DEV]), read_records([self.made / "taught-dev.jsonl"]))
        print(f"The teachers' vote scores {100 * scores.overall.f1:.2f} on {DEV}", flush=True)

    def _train(self, name: str) -> None:
        if not (self.work / name).exists():
            recipe = self.recipes / f"{name}.toml"
            command = ["train", "--recipe", recipe, "--data", ".", "-o", name, "--keep-checkpoints"]
            subprocess.run([sys.executable, "-m", "dmner_cli", *command], cwd=self.work, check=True)

    def default(self) -> None:
        self._train("default")

    def fast(self) -> None:
        self._train("fast")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m recipes.detectors", description=__doc__)
    parser.add_argument("corpora", type=Path, help="laid out as benchmarks/README.md says")
    parser.add_argument("work", type=Path)
    parser.add_argument("--recipes", type=Path, default=HERE.parent, help="for a CPU, recipes/small")
    parser.add_argument("--bases", nargs="+", help="the teachers' encoders, such as a biomedical BERT")
    parser.add_argument("--voters", nargs="+", default=[], help="dmner models that vote beside the teachers")
    parser.add_argument("--share", type=float, default=1, help="of the raw text; on a CPU, try 0.05")
    parser.add_argument("--steps", nargs="+", choices=STEPS, default=STEPS)
    options = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("dmner_cli.training").setLevel(logging.INFO)
    this_round = Round(options)
    for step in options.steps:
        getattr(this_round, step)()


if __name__ == "__main__":
    main()
