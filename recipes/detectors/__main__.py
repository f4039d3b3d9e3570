"""Train a teacher, label raw text with it, and teach the bundled detectors further.

A step whose output is in the work folder is not run again. The new models are written there too: copy them to
`models/`, and the next round, in a new work folder, starts from them.
"""

import argparse
import random
import subprocess
import sys
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain
from pathlib import Path

import orjson

from dmner_cli.detection.folder import ModelFolder, find_folder
from dmner_cli.detection.inputs import FORMAT_VERSION, TextEncoder
from dmner_cli.detection.model import DetectionModel
from dmner_cli.detection.step import Detector
from dmner_cli.detection.user_lexicons import extended
from dmner_cli.formats import read_records
from dmner_cli.records import Record, json_line
from dmner_cli.storage import atomically
from dmner_cli.terminology.dictionaries import dictionary_entries
from dmner_cli.terminology.usage import Usage
from recipes.detectors.choosing import choose
from recipes.detectors.corrections import Corrector
from recipes.detectors.generating import as_articles, recast, sentences
from recipes.detectors.grammar import HERE, as_record, word_lists
from recipes.detectors.names import name_pools
from recipes.detectors.survey import names_in_use, ordinary_words, usual_types
from recipes.detectors.teaching import Panel

# Each source of raw text, how many of its documents are tagged, and how many windows of those are labelled.
RAW = {
    "abstracts": ("unlabelled/abstracts.txt.gz", 4000, 900),
    "pubmed": ("unlabelled/pubmed.jsonl.gz", 2500, 1100),
    "craft": ("unlabelled/craft.jsonl.gz", 30, 900),
    "full-texts": ("unlabelled/full-texts.jsonl.gz", 40, 700),
    "linnaeus": ("linnaeus/train.pubtator.gz", 12, 300),
    "bioid": ("bioid/train.pubtator.gz", 1500, 500),
}
GENERATED, RECAST = 7000, 2500
# The last `fast` model has the rest of the vote.
WITH_TEACHER, WITHOUT_TEACHER = {"teacher": 0.5, "default": 0.3}, {"default": 0.6}
STEPS = "teacher", "tag", "survey", "generate", "choose", "label", "default", "fast"


def _write(path: Path, records: Iterable[object]) -> None:
    with atomically(path) as draft, draft.open("wb") as file:
        file.writelines(map(json_line, records))


def _read(path: Path) -> Iterator[Record]:
    with path.open("rb") as lines:
        yield from map(orjson.loads, lines)


class Round:
    def __init__(self, corpora: Path, work: Path, base: str | None, scale: int) -> None:
        self.work, self.base, self.scale = work, base, scale
        self.made = work / "round"
        self.made.mkdir(parents=True, exist_ok=True)
        for source in corpora.resolve().iterdir():  # The recipes find all their files in one folder.
            if not (work / source.name).exists():
                (work / source.name).symlink_to(source)
        self.held_out = {
            id_ for name in ("test", "dev") for id_ in (work / f"{name}-ids.txt").read_text().split()
        }

    def _train(self, name: str, *options: str) -> None:
        if not (self.work / name).exists():
            recipe = HERE.parent.resolve() / f"{name}.toml"
            command = ["train", "--recipe", recipe, "--data", ".", "-o", name, "--keep-checkpoints", *options]
            subprocess.run([sys.executable, "-m", "dmner_cli", *command], cwd=self.work, check=True)

    def teacher(self) -> None:
        self._train("teacher", *(["--base", self.base] if self.base else []))

    def tag(self) -> None:
        detector = Detector("fast")
        for name, (file, count, _) in RAW.items():
            if not (target := self.made / f"{name}.fast.jsonl").exists():
                records = list(read_records([self.work / file]))
                sample = random.Random(0).sample(records, min(len(records), self.scale * count))
                _write(target, detector(sample))

    def _tagged(self, *names: str) -> Iterator[Record]:
        records = (record for name in names for record in _read(self.made / f"{name}.fast.jsonl"))
        return (record for record in records if record["id"] not in self.held_out)

    def survey(self) -> None:
        if not (self.made / "usage.json").exists():
            raw = read_records([self.work / file for file, *_ in RAW.values() if "unlabelled" in file])
            usage = {
                "names": names_in_use(self._tagged(*RAW)),
                "short_forms": usual_types((record["text"] for record in raw), Usage()),
                "ordinary": ordinary_words(self.work, self.held_out),
            }
            rows = (f"{word}\t{kind}\n" for word, kind in usage["short_forms"].items())
            (self.made / "short-forms.tsv").write_text("".join(rows), encoding="utf-8")
            _write(self.made / "usage.json", [usage])

    @cached_property
    def _usage(self) -> dict:
        return orjson.loads((self.made / "usage.json").read_bytes())

    def generate(self) -> None:
        for name in "articles", "notes":
            passages = (HERE / f"dev-{name}.txt").read_text(encoding="utf-8").strip().split("\n\n")
            _write(
                self.made / f"dev-{name}.jsonl", (as_record(str(n), text) for n, text in enumerate(passages))
            )
        if not (self.made / "sentences.jsonl").exists():
            lists, rng = (
                name_pools(dictionary_entries("default"), self._usage) | word_lists(),
                random.Random(0),
            )
            files = [self.work / "biored/train.pubtator.gz", self.work / "silver/bc8.pubtator.gz"]
            gold = [record for record in read_records(files) if record["id"] not in self.held_out]
            _write(self.made / "as-articles.jsonl", as_articles(gold, lists, rng))
            made = chain(sentences(self.scale * GENERATED, lists, rng), recast(gold, RECAST, lists, rng))
            _write(self.made / "sentences.jsonl", made)

    @cached_property
    def _student(self) -> TextEncoder:
        """Reads text as the new models will, so that its windows are theirs."""
        last = ModelFolder.open(find_folder("default")).text_encoder()
        lexicon = extended(last.lexicon.emptied(), ["default"], new_types=True, type_map={}, encoding=None)
        return TextEncoder(last.tokenizer, lexicon, last.window, short_forms=self._usage["short_forms"])

    def choose(self) -> None:
        if not (self.made / "chosen.jsonl").exists():
            rng = random.Random(0)
            each = (
                choose(list(self._tagged(name)), self.scale * count, self._student, rng)
                for name, (*_, count) in RAW.items()
            )
            _write(self.made / "chosen.jsonl", (chosen for source in each for chosen in source))

    def voter(self, name: str) -> DetectionModel:
        """The model, with the student's lexicon, so that both cut the same words."""
        model = ModelFolder.open(find_folder(name)).detector(self._student.lexicon)
        model.encoder.version = FORMAT_VERSION
        return model

    def label(self) -> None:
        if not (self.made / "taught.jsonl").exists():
            teacher = self.work / "teacher"
            weights = WITH_TEACHER if teacher.exists() else WITHOUT_TEACHER
            voters = [(self.voter(str(teacher) if k == "teacher" else k), w) for k, w in weights.items()]
            panel = Panel(voters, self._student, Corrector(self._student, self._usage["ordinary"]))
            _write(
                self.made / "taught.jsonl", (panel.label(*each) for each in _read(self.made / "chosen.jsonl"))
            )

    def default(self) -> None:
        self._train("default")

    def fast(self) -> None:
        self._train("fast")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m recipes.detectors", description=__doc__)
    parser.add_argument("corpora", type=Path, help="laid out as benchmarks/README.md says")
    parser.add_argument("work", type=Path)
    parser.add_argument(
        "--base", help="the teacher's encoder, such as a biomedical BERT, or an earlier teacher"
    )
    parser.add_argument("--scale", type=int, default=1, help="label and generate this many times the text")
    parser.add_argument(
        "--steps",
        nargs="+",
        choices=STEPS,
        default=STEPS,
        help="without `teacher`, the labels are a vote of the last two detectors",
    )
    options = parser.parse_args()
    is_folder = options.base and Path(options.base).exists()
    base = str(Path(options.base).resolve()) if is_folder else options.base
    this_round = Round(options.corpora, options.work.resolve(), base, options.scale)
    for step in options.steps:
        getattr(this_round, step)()


if __name__ == "__main__":
    main()
