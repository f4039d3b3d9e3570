"""Put each of a document's mentions to the ranker, and take its answers."""

from collections.abc import Iterator, Sequence
from statistics import median_low
from typing import NamedTuple

import numpy as np

from dmner_cli.matching import species
from dmner_cli.matching.document_evidence import DocumentEvidence
from dmner_cli.matching.mentions import Link, Mention, Query
from dmner_cli.matching.name_evidence import NameEvidence, Shortlist
from dmner_cli.matching.ranker import Choice, Ranker
from dmner_cli.matching.search import Fit, Search
from dmner_cli.matching.species import Clues, SpeciesClues
from dmner_cli.matching.step import MatchOptions

LEAST_ID_SCORE = 0.5
_TERM_LIST = 20_000
"""A dictionary with fewer names is a user's choice of terms, and a name that it has is always linked."""
_LEAST_AS_LIST, _LIST_MARGIN = 0.25, 0.15


class Question(NamedTuple):
    """All that can differ between a document's mentions, so that each question is asked once."""

    query: Query
    states_cause: bool
    clues: Clues | None


class Chooser:
    def __init__(self, search: Search, names: NameEvidence, ranker: Ranker, options: MatchOptions) -> None:
        self._search, self._names, self._ranker, self._options = search, names, ranker, options
        self._is_term_list = [index.manifest["names"] < _TERM_LIST for index in search.indexes]

    def choose(
        self, mentions: Sequence[Mention], document: DocumentEvidence, organisms: SpeciesClues | None = None
    ) -> None:
        """Give each mention its links. With `organisms`, they are genes."""
        asked = [self._question(mention, organisms) for mention in mentions]
        questions = dict.fromkeys(
            question._replace(query=query)
            for mention, question in zip(mentions, asked, strict=True)
            for query in (mention.query, *(part for reading in mention.readings for part in reading))
        )
        choices = dict(self._choices(list(questions), document, organisms))
        rankings = self.rank(mentions, asked, choices)
        answers = {
            question: self._answer(choices[question], ranking)
            for question, ranking in zip(choices, rankings, strict=True)
        }
        for mention, question in zip(mentions, asked, strict=True):
            readings = [
                [answers[question._replace(query=part)] for part in reading] for reading in mention.readings
            ]
            mention.links = _best_reading(answers[question], readings)
            if organisms and question.clues:
                mention.taxon = organisms.likeliest(question.clues)

    def rank(
        self, mentions: Sequence[Mention], asked: Sequence[Question], choices: dict[Question, Choice]
    ) -> list[list[Link]]:
        """Training overrides this, to see each choice beside its mention."""
        return self._ranker.rank(list(choices.values()))

    def _question(self, mention: Mention, organisms: SpeciesClues | None) -> Question:
        clues = None
        if organisms:
            text, listed = mention.entity["text"], self._search.listed(mention.query.name, mention.query.type)
            has_prefix = bool(listed) and listed[0][1] == text[1:].lstrip("-")
            clues = organisms.around(mention.entity["start"], mention.entity["end"], has_prefix)
        return Question(mention.query, mention.states_cause, clues)

    def _shortlist(self, question: Question, organisms: SpeciesClues | None) -> Shortlist:
        stated = question.clues and question.clues.stated
        taxa = frozenset([stated]) if stated else organisms.taxa if organisms else frozenset()
        return self._names.shortlist(question.query, taxa)

    def _choices(
        self, questions: list[Question], document: DocumentEvidence, organisms: SpeciesClues | None
    ) -> Iterator[tuple[Question, Choice]]:
        shortlists = [self._shortlist(question, organisms) for question in questions]
        document.learn((each.query, shortlist) for each, shortlist in zip(questions, shortlists, strict=True))
        main_species, known = self._names.finder.main_species, {}
        for question, shortlist in zip(questions, shortlists, strict=True):
            (query, states_cause, clues), candidates = question, shortlist.candidates
            if not candidates:
                yield question, Choice([], shortlist.rows)
                continue
            if (key := (query, clues and clues.stated)) not in known:
                known[key] = np.concatenate([shortlist.rows, document.rows(query, shortlist)], 1)
            rest = [(*species.BEYOND_DOUBT, states_cause)] * len(candidates)
            kept = list(range(len(candidates)))
            if organisms and clues:
                kept = [
                    at for at in kept if not clues.stated or candidates[at].species in (clues.stated, None)
                ]
                for at, each in enumerate(candidates):
                    if each.species and not clues.stated:
                        rivals = [
                            other.species
                            for other in candidates
                            if other.species and other.group == each.group
                        ]
                        is_main = each.species == main_species[each.hit.dictionary]
                        rest[at] = (*organisms.row(clues, each.species, is_main, rivals), states_cause)
            rows = np.concatenate([known[key], np.array(rest, np.float32)], 1)
            yield question, Choice([candidates[at] for at in kept], rows[kept])

    def _answer(self, choice: Choice, ranking: list[Link]) -> Link | None:
        least, cosine = self._options.min_id_score, self._options.min_similarity
        if cosine is not None:
            ranking = [link for link in ranking if link.hit.similarity >= cosine]
        elif least is None:
            listed = [each.hit for each in choice.candidates if each.fit >= Fit.RESPELT]
            chosen = [
                link for link in ranking if self._is_term_list[link.hit.dictionary] and link.hit in listed
            ]
            ranking, least = (chosen, 0.0) if chosen else (ranking, LEAST_ID_SCORE)
        return ranking[0] if ranking and round(ranking[0].probability, 3) >= (least or 0) else None


def _best_reading(whole: Link | None, readings: list[list[Link | None]]) -> list[Link]:
    """A reading is as likely as its median part, and the fullest of the likely ones is taken."""
    merits = [median_low(part.probability if part else 0 for part in reading) for reading in readings]
    least = max(_LEAST_AS_LIST, max([*merits, whole.probability if whole else 0]) - _LIST_MARGIN)
    likely = (reading for reading, merit in zip(readings, merits, strict=True) if merit >= least)
    return [link for link in next(likely, [whole]) if link]
