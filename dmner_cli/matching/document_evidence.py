"""The ranker's features that come from the rest of a mention's document."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from dmner_cli.caching import recent
from dmner_cli.matching.candidates import Candidate
from dmner_cli.matching.mentions import Query
from dmner_cli.matching.name_evidence import Shortlist, leads
from dmner_cli.matching.search import Fit, Search
from dmner_cli.terminology.usage import topic_words
from dmner_cli.text.names import WORDY, name_key, singular

FEATURES = (
    "named_elsewhere",
    "spelt_out",
    "topic",
    "named_lead",
    "spelt_out_lead",
    "topic_lead",
    "added_words_absent",
)
_WORD = re.compile(r"[^\W_]{4,40}")


@recent(1 << 15)
def _word_keys(word: str) -> tuple[str, str]:
    return name_key(word), name_key(singular(word))


class DocumentEvidence:
    def __init__(self, search: Search, text: str) -> None:
        self._search, self._text = search, text
        self._names: defaultdict[object, set[str]] = defaultdict(set)

    def learn(self, shortlists: Iterable[tuple[Query, Shortlist]]) -> None:
        """Note the concepts that the document names beyond doubt."""
        for query, shortlist in shortlists:
            if shortlist.plain_meaning is not None:
                self._names[shortlist.plain_meaning].add(name_key(query.name))

    @cached_property
    def _words(self) -> set[str]:
        return set().union(*map(_word_keys, set(_WORD.findall(self._text))))

    @cached_property
    def _topic(self) -> set[int]:
        return topic_words(self._text)

    def _spelt_out(self, candidate: Candidate) -> float:
        """How fully the document has the words of another of the concept's names, from 0 to 1."""
        words, own, best = self._words, name_key(candidate.spelling), 0.0
        for synonym, keys in self._search.worded_synonyms(candidate.hit.dictionary, candidate.hit.concept):
            if synonym != own and not words.isdisjoint(keys):
                parts = [key for key in keys if key != own]
                if present := sum(part in words for part in parts):
                    best = max(best, (present / len(parts)) ** 2 * min(1, 0.4 + 0.3 * present))
        return best

    def _added_words_absent(self, query: Query, candidate: Candidate) -> int:
        """How many words of a near name neither the mention nor the rest of the document has."""
        if candidate.fit != Fit.NEAR:
            return 0
        added = set(_WORD.findall(candidate.hit.name.lower())) - set(_WORD.findall(query.name.lower()))
        return sum(self._words.isdisjoint(_word_keys(word)) for word in added)

    def rows(self, query: Query, shortlist: Shortlist) -> NDArray[np.float32]:
        key, is_symbol = name_key(query.name), not WORDY.search(query.name)
        is_open = is_symbol or shortlist.plain_meaning is None
        best: dict[object, list[float]] = {}
        for each in shortlist.candidates:
            is_named = max(each.fit, each.short_fit) >= Fit.SHORTENED or bool(each.senses)
            values = [
                float(bool(self._names.get(each.group, set()) - {key})),
                self._spelt_out(each) if is_open and is_named and not each.is_counterpart else 0.0,
                max((len(sense.words & self._topic) for sense in each.senses), default=0),
            ]
            best[each.group] = list(map(max, values, best.get(each.group, values)))
        ahead = leads(best)
        rows = [
            [*best[each.group], *ahead[each.group], self._added_words_absent(query, each)]
            for each in shortlist.candidates
        ]
        return np.array(rows, np.float32)
