"""Fit the ranker to linked corpora: a softmax over each mention's candidates and "none of them"."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import lightgbm
import numpy as np
from numpy.typing import NDArray

from dmner_cli.matching.choosing import Chooser, Question
from dmner_cli.matching.linking import Linker
from dmner_cli.matching.mentions import Link, Mention
from dmner_cli.matching.ranker import FEATURES, Choice, prior
from dmner_cli.matching.search import Fit
from dmner_cli.records import Record
from dmner_cli.terminology.index import Index
from dmner_cli.trees import Trees

_RISING = """
    similarity long_form_similarity near_names letters_shared same_last_word same_spelling is_preferred
    is_full_name is_namesake is_founding_member is_induced uses gene_uses uses_surplus sense_documents
    sense_share fit short_fit related_fit named_elsewhere spelt_out topic species_in_sentence species_share
    species_mentions species_in_title species_is_latest
""".split()  # noqa: SIM905
_FALLING = """
    words_lost words_added markers_lost markers_added others_in_sentence others_in_title rival_species_share
    added_words_absent
""".split()  # noqa: SIM905
_SETTINGS = {
    "learning_rate": 0.15,
    "num_leaves": 32,
    "max_depth": 6,
    "min_data_in_leaf": 15,
    "min_sum_hessian_in_leaf": 1.0,
    "lambda_l2": 5,
    "feature_fraction": 0.5,
    "max_delta_step": 2,
    "monotone_constraints": [
        (name in _RISING or name.endswith("_lead")) - (name in _FALLING) for name in FEATURES
    ],
    "use_missing": False,
    "deterministic": True,
    "num_threads": 1,
    "verbose": -1,
}
_ROUNDS = 200
_CLASS_SHARE = 0.75
"""Corpora give a family's name the ID of some member. The family is then taken to be this likely right."""
_IS_CLASS = FEATURES.index("is_class")
_OWNS_THE_NAME = [
    FEATURES.index(name) for name in ("is_preferred", "is_full_name", "is_namesake", "is_founding_member")
]


@dataclass
class Example:
    rows: NDArray[np.float32]
    targets: NDArray[np.float64]
    """The probability that each candidate is right."""
    mention: str
    repeats: int = 0
    weight: float = 1.0


def _targets(choice: Choice, gold: Sequence[str]) -> NDArray[np.float64]:
    concepts = [candidate.hit.concept for candidate in choice.candidates]
    right = np.array([concept.id in gold for concept in concepts], float)
    if not right.any():
        right = np.array([not set(gold).isdisjoint(concept.xrefs) for concept in concepts], float)
    right /= max(1, right.sum())
    named = np.array([max(each.fit, each.short_fit) >= Fit.RESPELT for each in choice.candidates], bool)
    classes = named & (choice.rows[:, _IS_CLASS] > 0)
    owners = named & ~classes & choice.rows[:, _OWNS_THE_NAME].any(axis=1)
    if classes.any() and not owners.any():
        right *= 1 - _CLASS_SHARE
        right[classes.argmax()] += _CLASS_SHARE
    return right


class _Observer(Chooser):
    """Answers with the gold, and keeps each choice that has a known answer."""

    gold: Mapping[tuple[int, int], Sequence[str]]
    seen: dict[tuple[Question, tuple[str, ...]], Example]

    def rank(
        self, mentions: Sequence[Mention], asked: Sequence[Question], choices: dict[Question, Choice]
    ) -> list[list[Link]]:
        for mention, question in zip(mentions, asked, strict=True):
            gold = self.gold.get((mention.entity["start"], mention.entity["end"]))
            if gold is None:
                continue
            readings = [[question._replace(query=part) for part in reading] for reading in mention.readings]
            is_list = len(gold) > 1 and readings
            for each in (
                max(readings, key=lambda parts: sum(_targets(choices[part], gold).sum() for part in parts))
                if is_list
                else [question]
            ):
                if (choice := choices[each]).candidates:
                    example = Example(choice.rows, _targets(choice, gold), mention.entity["text"])
                    self.seen.setdefault((each, tuple(gold)), example).repeats += 1
        # Later mentions need only the species, for which the closest fit will do.
        return [
            [Link(each.hit, float(each.fit >= Fit.SHORTENED)) for each in choice.candidates[:1]]
            for choice in choices.values()
        ]


def examples(records: Iterable[Record], index: Index) -> Iterator[Example]:
    """Each record's choices. A mention without `ids` is only context, and an empty list means none."""
    linker = Linker([index], chooser=_Observer)
    observer = linker.chooser
    assert isinstance(observer, _Observer)
    for record in records:
        observer.gold = {
            (each["start"], each["end"]): each["ids"] for each in record["entities"] if "ids" in each
        }
        observer.seen = {}
        # A score of 1 keeps each span's type.
        linker.link({**record, "entities": [{**each, "score": 1.0} for each in record["entities"]]})
        yield from observer.seen.values()


def fit(choices: Sequence[Example], rounds: int = _ROUNDS, **settings: Any) -> Trees:
    sizes = np.array([len(each.targets) for each in choices])
    starts, targets = np.cumsum(sizes) - sizes, np.concatenate([each.targets for each in choices])
    # A name's repeats in a document are not new evidence, but users meet each of them.
    weights = np.repeat([each.weight * each.repeats**0.5 for each in choices], sizes)
    table = np.concatenate([each.rows for each in choices])
    first_guess = prior(table)

    def gradients(scores: NDArray[np.float64], _: object) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        odds = np.exp(first_guess + scores)
        chances = odds / (1 + np.add.reduceat(odds, starts)).repeat(sizes)
        return weights * (chances - targets), weights * np.maximum(chances * (1 - chances), 1e-4)

    rows = lightgbm.Dataset(table, targets)
    return Trees.from_lightgbm(
        lightgbm.train(_SETTINGS | settings | {"objective": gradients}, rows, rounds).dump_model()
    )
