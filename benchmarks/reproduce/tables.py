"""The tables of the report. Each is a heading row and then rows of F1 scores, on test unless they say dev."""

import random
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

from benchmarks.reproduce.authors import corrected
from benchmarks.reproduce.detectors import DETECTORS, SUPERVISED
from benchmarks.reproduce.method import Method, Split
from benchmarks.reproduce.work import Work, load
from dmner_cli.ensemble.refinement import Settings
from dmner_cli.formats import read_records
from dmner_cli.labelling.weak import Labeller
from dmner_cli.records import Entry
from dmner_cli.terminology.dictionaries import dictionary_entries

Rows = Iterator[list[object]]
Initial = Callable[[int], list[Entry]]

_PAPER_TABLE_1 = {
    "ncbi-disease": (88.12, 88.02, 88.43),
    "bc5cdr-disease": (83.83, 84.10, 84.48),
    "bc2gm": (81.94, 82.15, 82.19),
    "jnlpba": (76.23, 76.37, 76.44),
    "chemdner": (89.55, 89.50, 89.61),
    "bc5cdr-chem": (91.98, 91.92, 92.12),
    "linnaeus": (88.17, 88.35, 88.43),
    "s800": (71.26, 71.76, 71.70),
}


class Tables:
    """A table whose detector has not been trained stops with FileNotFoundError."""

    def __init__(self, work: Work, corpora: Path, encoder: str) -> None:
        self._work, self._corpora, self._encoder = work, corpora, encoder

    @cached_property
    def _method(self) -> Method:
        return Method(self._encoder)

    def _entries(self, name: str) -> list[Entry]:
        return list(dictionary_entries(str(self._corpora / "dmner-paper" / f"{name}.tsv.gz")))

    def _splits(self, detector: str) -> list[Split]:
        corpus = DETECTORS[detector].corpus
        return [
            Split(load(self._work.data(f"{corpus}.{split}")), self._work.predictions(detector, corpus, split))
            for split in ("dev", "test")
        ]

    def _authors(self) -> list[Split]:
        ncbi = self._corpora / "dmner-paper/ncbi"
        return [
            Split(*(list(read_records([ncbi / f"{split}.{kind}.jsonl.gz"])) for kind in ("gold", "pred")))
            for split in ("dev", "test")
        ]

    def _tagged_by(self, entries: list[Entry], corpus: str, **options: bool) -> list[Split]:
        label = Labeller(entries, **options).label
        golds = (load(self._work.data(f"{corpus}.{split}")) for split in ("dev", "test"))
        return [Split(gold, [label({"id": r["id"], "text": r["text"]}) for r in gold]) for gold in golds]

    def _initial(self, setting: str) -> Initial:
        if setting == "unified":
            return lambda seed: self._entries(f"unified/dict.init.{seed}")
        if setting in SUPERVISED:
            return lambda _: list(dictionary_entries(str(self._work.data(f"{setting}.train"))))
        return lambda _: self._entries(f"{setting}/dict.init")

    def authors_spans(self) -> Rows:
        yield from corrected(self._corpora, self._encoder)

    def authors_spans_with_the_bundled_encoder(self) -> Rows:
        yield from corrected(self._corpora, "default")

    def dictionary_match(self) -> Rows:
        yield ["Names", "Corpus", "Dev", "Test"]
        trusted = self._entries("distant/dict.init")
        promoted, anatomy = (
            list(dictionary_entries(str(self._work.data(f"{n}.names")))) for n in ("promoted", "anatomy")
        )
        for title, entries, corpus, short_forms in (
            ("AutoNER's trusted names", trusted, "bc5cdr", False),
            ("+ short forms", trusted, "bc5cdr", True),
            ("+ promoted phrases", trusted + promoted, "bc5cdr", True),
            ("MeSH anatomy", anatomy, "anatem", False),
        ):
            yield [
                title,
                corpus,
                *(split.f1() for split in self._tagged_by(entries, corpus, abbreviations=short_forms)),
            ]

    def candidates(self) -> Rows:
        """Each is refined on half of a dev set and scored on the other half, and then the other way round."""
        yield ["Tagger", "Alone", "Random", "`--fragments`", "`--near-errors`"]
        vocabulary = [entry for entry in self._method.knowledge_base if entry.type in ("Chemical", "Disease")]
        taggers = {
            "The authors' NCBI spans": (self._authors()[0], self._initial("ncbi"), {"match": "boundary"}),
            "Bundled names matched in BC5CDR": (
                self._tagged_by(vocabulary, "bc5cdr")[0],
                self._initial("distant"),
                {},
            ),
        }
        for title, (dev, initial, criteria) in taggers.items():
            first, second = dev.halves()
            row = [title, (first.f1(**criteria) + second.f1(**criteria)) / 2]
            for settings in (Settings(), Settings(fragments=True), Settings(near_errors=True)):
                votes = (
                    self._method.run(a, [b], initial, settings)[0].vote
                    for a, b in ((first, second), (second, first))
                )
                row.append(sum(votes) / 2)
            yield row

    def _table_4(self, splits: list[Split], standard: Initial) -> Rows:
        def drawn(seed: int) -> list[Entry]:
            return random.Random(seed).sample(self._method.knowledge_base, len(standard(seed)))

        yield ["Initial dictionary", "Unrefined", "Refined"]
        for title, initial in {"Random": drawn, "Standard": standard}.items():
            before, after = (
                self._method.run(splits[0], splits[1:], initial, Settings(iterations=n))[0] for n in (0, 20)
            )
            yield [title, before.mean, after.mean]

    def table_4_supervised(self) -> Rows:
        return self._table_4(self._authors(), self._initial("ncbi"))

    def table_4_distant(self) -> Rows:
        return self._table_4(self._splits("distant"), self._initial("distant"))

    def table_4_unified(self) -> Rows:
        return self._table_4(self._splits("unified"), self._initial("unified"))

    def _sweeps(self, splits: list[Split], initial: Initial) -> Rows:
        yield ["Setting", "One dictionary", "Vote"]
        settings = {f"t = {t}": Settings(threshold=t) for t in range(5)}
        for size in (1024, 2048, 8192, 16384):
            settings[f"{81920 // size} batches of {size:,}"] = Settings(
                iterations=81920 // size, batch_size=size
            )
        for title, setting in settings.items():
            (test,) = self._method.run(splits[0], splits[1:], initial, setting)
            yield [title, test.mean, test.vote]

    def sweeps_on_ncbi(self) -> Rows:
        return self._sweeps(self._authors(), self._initial("ncbi"))

    def sweeps_on_bc5cdr_chemicals(self) -> Rows:
        return self._sweeps(self._splits("bc5cdr-chem"), self._initial("bc5cdr-chem"))

    def _without_full_labels(self, setting: str) -> Rows:
        """A typed detector's spans keep their types unless the dictionary knows better."""
        trained = {name: self._splits(name) for name in DETECTORS if name.startswith(setting)}
        yield [
            "Detector",
            "Boundaries, dev",
            "Boundaries",
            "Own types",
            "Unrefined",
            "One dictionary",
            "Vote, dev",
            "Vote",
        ]
        initial = self._initial(setting)
        for name, (dev, test) in trained.items():
            typed = "--untyped" not in DETECTORS[name].options
            rule = "combined" if typed else "nearest"
            (unrefined,) = self._method.run(dev, [test], initial, Settings(iterations=0), rule)
            on_dev, on_test = self._method.run(dev, [dev, test], initial, Settings(fragments=True), rule)
            alone = [dev.f1(match="boundary"), test.f1(match="boundary"), test.f1() if typed else "–"]
            yield [name, *alone, unrefined.mean, on_test.mean, on_dev.vote, on_test.vote]

    def distant_supervision(self) -> Rows:
        return self._without_full_labels("distant")

    def unified_training(self) -> Rows:
        return self._without_full_labels("unified")

    def anatomy(self) -> Rows:
        yield ["Detector", "Dev", "Test"]
        yield ["Trained on the names' matches", *(split.f1() for split in self._splits("anatomy"))]
        splits = self._splits("anatomy-unseen")
        entries = [*dictionary_entries(str(self._work.data("anatomy.names"))), *self._initial("unified")(1)]
        matched = zip(splits, self._method.match(entries, splits), strict=True)
        yield ["The unified detector, typed by the names", *(split.f1(run) for split, run in matched)]

    def table_1(self) -> Rows:
        trained = {name: self._splits(name) for name in SUPERVISED}
        yield ["Set", "Detector", "One dictionary", "Vote", "The paper's three"]
        for name, (dev, test) in trained.items():
            (refined,) = self._method.run(dev, [test], self._initial(name), Settings())
            yield [name, test.f1(), refined.mean, refined.vote, _PAPER_TABLE_1[name]]
