"""Refine, match and vote in one process, so that the knowledge base is read and encoded only once."""

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import numpy as np

from dmner_cli.ensemble.labelled_spans import read_dev
from dmner_cli.ensemble.refinement import Refinement, Settings
from dmner_cli.ensemble.voting import Election, Voter
from dmner_cli.matching.linking import Linker
from dmner_cli.matching.step import MatchOptions
from dmner_cli.records import Entry, Record
from dmner_cli.scoring import tally
from dmner_cli.terminology.building import build_index
from dmner_cli.terminology.dictionaries import dictionary_entries, load_encoder
from dmner_cli.terminology.index import Index

SEEDS = (1, 2, 3)


class Split(NamedTuple):
    gold: list[Record]
    spans: list[Record]

    def f1(self, records: list[Record] | None = None, **criteria: str) -> float:
        return 100 * tally(self.gold, records or self.spans, **criteria).overall.f1

    def halves(self) -> tuple["Split", "Split"]:
        middle = len(self.gold) // 2
        return Split(self.gold[:middle], self.spans[:middle]), Split(self.gold[middle:], self.spans[middle:])


class Outcome(NamedTuple):
    """F1 on one split."""

    each: list[float]
    vote: float

    @property
    def mean(self) -> float:
        return mean(self.each)


class Method:
    def __init__(self, encoder: str) -> None:
        self._encoder = load_encoder(encoder)

    @cached_property
    def knowledge_base(self) -> list[Entry]:
        return list(dictionary_entries("default"))

    @cached_property
    def _known(self) -> tuple[dict[str, int], np.ndarray]:
        names = list(dict.fromkeys(entry.name for entry in self.knowledge_base))
        return {name: row for row, name in enumerate(names)}, self._encoder.encode(names)

    def encode(self, names: Sequence[str]) -> np.ndarray:
        known, table = self._known
        rows = np.array([known.get(name, -1) for name in names], dtype=np.intp)
        vectors = table[rows]
        vectors[rows < 0] = self._encoder.encode([name for name in names if name not in known])
        return vectors

    def save(self, folder: Path) -> None:
        self._encoder.save(folder)

    def describe(self) -> dict[str, object]:
        return self._encoder.describe()

    def refine(self, dev: Split, initial: list[Entry], settings: Settings) -> list[Entry]:
        refinement = Refinement(read_dev(*dev), initial, self.encode)
        for _ in refinement.run(self.knowledge_base, settings):
            pass
        return refinement.entries

    def match(
        self, entries: list[Entry], splits: Sequence[Split], rule: str = "nearest"
    ) -> list[list[Record]]:
        with tempfile.TemporaryDirectory() as scratch:
            build_index(entries, Path(scratch) / "x.idx", self)
            matcher = Linker([Index(Path(scratch) / "x.idx")], MatchOptions(rule=rule))
            return [list(map(matcher.match, split.spans)) for split in splits]

    def run(
        self,
        dev: Split,
        splits: Sequence[Split],
        initial: Callable[[int], list[Entry]],
        settings: Settings,
        rule: str = "nearest",
    ) -> list[Outcome]:
        """Refine each seed's `initial` dictionary on `dev`, and score each and their vote on the splits."""
        refined = (self.refine(dev, initial(seed), replace(settings, seed=seed)) for seed in SEEDS)
        runs = [self.match(entries, splits, rule) for entries in refined]
        election = Election([Voter(str(seed)) for seed in SEEDS])
        return [
            Outcome(list(map(split.f1, each)), split.f1(list(map(election.result, zip(*each, strict=True)))))
            for split, each in zip(splits, zip(*runs, strict=True), strict=True)
        ]
