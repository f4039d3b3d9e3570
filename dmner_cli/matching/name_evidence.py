"""The ranker's features that need no document: how a candidate's names fit the query, and how it is used.

None depends on a dictionary's IDs, and a figure that varies with its size is also given beside its rivals'.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dmner_cli.caching import recent
from dmner_cli.matching.candidates import Candidate, CandidateFinder
from dmner_cli.matching.mentions import Query
from dmner_cli.matching.search import Fit, Search
from dmner_cli.matching.spellings import markers, other_greek
from dmner_cli.terminology.index import Concept
from dmner_cli.terminology.usage import Usage
from dmner_cli.text.names import WORDY, name_key, name_words, singular
from dmner_cli.text.organisms import SHORT_GENUS
from dmner_cli.text.words import fold

_IDLE_WORDS = frozenset(
    {"disease", "disorder", "syndrome", "protein", "of", "the", "and", "in", "to", "with"}
)
_RARE = 0.1
_CACHED = 1 << 14


class _Own(NamedTuple):
    fit: int
    short_fit: int
    related_fit: int
    similarity: float
    long_form_similarity: float
    near_names: int
    letters_shared: float
    words_lost: int
    words_added: int
    letters_kept: float
    markers_lost: int
    markers_added: int
    same_last_word: bool
    same_spelling: int
    is_preferred: bool
    is_full_name: bool
    is_namesake: bool
    is_founding_member: bool
    is_class: bool
    is_counterpart: bool
    is_induced: bool
    size: float
    uses: float
    sense_documents: float


class _Relative(NamedTuple):
    type: int
    length: int
    words: int
    is_wordy: bool
    is_plural: bool
    is_defined: bool
    name_uses: float
    definitions: float
    homonyms: int
    narrower_rivals: int
    has_class_rival: bool
    has_induced_rival: bool
    sense_share: float
    gene_uses: float
    uses_surplus: float
    """A name that is far commoner than a concept's other names seldom means it."""
    fit_lead: float
    short_fit_lead: float
    similarity_lead: float
    long_form_lead: float
    letters_lead: float
    preferred_lead: float
    size_lead: float
    uses_lead: float
    sense_lead: float


FEATURES = (*_Own._fields, *_Relative._fields)
_COMPARED = [
    _Own._fields.index(name)
    for name in (
        "fit",
        "short_fit",
        "similarity",
        "long_form_similarity",
        "letters_shared",
        "is_preferred",
        "size",
        "uses",
        "sense_documents",
    )
]
_AS_LISTED: dict[str, Any] = {
    **dict.fromkeys(["similarity", "long_form_similarity", "letters_shared", "letters_kept"], 1.0),
    **dict.fromkeys(["near_names", "words_lost", "words_added", "markers_lost", "markers_added"], 0),
    "same_last_word": True,
}
_USES = _Own._fields.index("uses")


class Shortlist(NamedTuple):
    candidates: list[Candidate]
    rows: NDArray[np.float32]
    """Each candidate's `FEATURES`."""
    plain_meaning: object | None
    """The group that the name means in any document, if there is one."""


class _Form(NamedTuple):
    trigrams: frozenset[str]
    words: frozenset[str]
    markers: frozenset[str]
    last_word: str


@recent(_CACHED)
def _form(name: str) -> _Form:
    words = [singular(word) for word in name_words(name)]
    trigrams = (f"<{word}>"[start : start + 3] for word in words for start in range(len(word)))
    return _Form(frozenset(trigrams), frozenset(words) - _IDLE_WORDS, markers(name), "".join(words[-1:]))


def _overlap(first: _Form, second: _Form) -> float:
    return 2 * len(first.trigrams & second.trigrams) / (len(first.trigrams) + len(second.trigrams) or 1)


def _unmatched(words: frozenset[str], others: frozenset[str]) -> int:
    """How many of the words have no form among the others."""
    stems = {other[:5] for other in others}
    return sum(word[:5] not in stems for word in words)


def leads(best: Mapping[object, Sequence[float]]) -> dict[object, list[float]]:
    """How far each of a group's values is ahead of the best rival's, where "none of them" has zero."""
    if len(best) == 1:  # A quicker equal of the rest, for most names.
        return {group: list(values) for group, values in best.items()}
    leaders = [sorted([*column, 0], reverse=True)[:2] for column in zip(*best.values(), strict=True)]
    return {
        group: [
            own - (second if own == first else first)
            for own, (first, second) in zip(values, leaders, strict=True)
        ]
        for group, values in best.items()
    }


class NameEvidence:
    def __init__(self, search: Search, usage: Usage) -> None:
        self._search, self._usage = search, usage
        self.finder = CandidateFinder(search, usage)
        self.shortlist = recent(_CACHED)(self._shortlist)
        self._plain_names = recent(_CACHED)(self._find_plain_names)

    def _find_plain_names(self, dictionary: int, concept: Concept) -> dict[str, int]:
        kind = self._search.profiles[concept.type].type
        return self._usage.plain_names(self._search.indexes[dictionary], concept, kind)

    def _own(self, query: Query, candidate: Candidate) -> _Own:
        search, hit = self._search, candidate.hit
        concept, key = hit.concept, name_key(candidate.spelling)
        ours, theirs = _form(query.name), _form(hit.name)
        is_by_short_form = candidate.fit < Fit.SHORTENED <= candidate.short_fit
        if is_by_short_form and candidate.near_names:
            theirs = _form(candidate.near_names[0])
        symbol, written, entry = name_key(concept.name), fold(candidate.spelling), fold(hit.name)
        # The name's own uses would only confirm whichever concept the dictionary gives it to.
        own = key if candidate.fit or candidate.short_fit else None
        uses = sum(count for name, count in self._plain_names(hit.dictionary, concept).items() if name != own)
        row = _Own(
            fit=candidate.fit,
            short_fit=candidate.short_fit,
            related_fit=candidate.related_fit,
            similarity=hit.similarity if candidate.fit and not is_by_short_form else 0,
            long_form_similarity=search.resemblance(query.name, hit) if is_by_short_form else hit.similarity,
            near_names=len(candidate.near_names),
            letters_shared=max(
                _overlap(ours, other) for other in (theirs, *map(_form, candidate.near_names[:4]))
            ),
            words_lost=_unmatched(ours.words, theirs.words),
            words_added=_unmatched(theirs.words, ours.words),
            letters_kept=len(name_key(hit.name))
            / max(1, len(name_key(query.short_form if is_by_short_form else query.name))),
            markers_lost=len(ours.markers - theirs.markers),
            markers_added=len(theirs.markers - ours.markers),
            same_last_word=ours.last_word == theirs.last_word,
            same_spelling=(entry.replace("-", "") == written.replace("-", "")) + (entry == written),
            is_preferred=symbol in (name_key(hit.name), name_key(query.short_form)),
            is_full_name=search.is_full_name(hit),
            is_namesake=candidate.is_namesake,
            is_founding_member=bool(name_words(written))
            and symbol[:-1] in (key, *map(name_key, other_greek(written))),
            is_class=self.finder.is_class(hit),
            is_counterpart=candidate.is_counterpart,
            is_induced=candidate.is_induced,
            size=math.log(concept.size),
            uses=math.log1p(uses),
            sense_documents=math.log1p(sum(sense.documents for sense in candidate.senses)),
        )
        # A usual sense, a correction or a salt fits as a listed name does, however unlike the two look.
        if candidate.is_usual_sense and row.fit < Fit.RESPELT:
            return row._replace(fit=Fit.EXACT, same_spelling=2, is_preferred=False, **_AS_LISTED)
        is_unlike = row.fit in (Fit.CORRECTED, Fit.SHORTENED) and 0 < row.similarity < 1
        return row._replace(**_AS_LISTED) if is_unlike else row

    def _usual_species(self, candidates: list[Candidate]) -> list[Candidate]:
        """A genus is left unexplained only where readers know it, so rarely named species are no rivals."""
        uses = [sum(self._plain_names(each.hit.dictionary, each.hit.concept).values()) for each in candidates]
        return [each for each, count in zip(candidates, uses, strict=True) if count >= _RARE * max(uses)]

    def _shortlist(self, query: Query, taxa: frozenset[str]) -> Shortlist:
        candidates = self.finder.find(query, taxa)
        if SHORT_GENUS.fullmatch(query.name) and all(each.fit >= Fit.RESPELT for each in candidates):
            candidates = self._usual_species(candidates)
        if not candidates:
            return Shortlist([], np.empty((0, len(FEATURES)), np.float32), None)
        own = [self._own(query, candidate) for candidate in candidates]
        # A gene is as well known, and fits as well, as it does in any species.
        rows_of = defaultdict(list)
        for candidate, row in zip(candidates, own, strict=True):
            rows_of[candidate.group].append([row[column] for column in _COMPARED])
        best = {group: list(map(max, zip(*rows, strict=True))) for group, rows in rows_of.items()}
        ahead = leads(best)
        close = {each.group for each in candidates if each.fit >= Fit.RESPELT}
        profile = self._search.profiles[query.type]
        definitions = sum(sense.documents for sense in self.finder.senses(query))
        name_uses = math.log1p(self._usage.documents(query.name, profile.type))
        shared = (
            profile.code,
            len(query.name),
            len(name_words(query.name)),
            bool(WORDY.search(query.name)),
            singular(query.name) != query.name,
            bool(query.short_form),
            name_uses,
            math.log1p(definitions),
            len(close),
            sum(row.words_added > 0 == row.words_lost for row in own),
            any(row.is_class and max(row.fit, row.short_fit) >= Fit.RESPELT for row in own),
            any(row.is_induced for row in own),
        )
        rows = []
        for candidate, row in zip(candidates, own, strict=True):
            values = best[candidate.group]
            share = math.expm1(values[-1]) / max(1, definitions)
            uses = values[_COMPARED.index(_USES)]
            rows.append((*row, *shared, share, uses, uses - name_uses, *ahead[candidate.group]))
        is_plain = len(close) == 1 and (len(query.name) > 3 or bool(query.short_form))
        return Shortlist(candidates, np.array(rows, np.float32), close.pop() if is_plain else None)
