"""Which of a name's candidates are near enough to link, and which of those a document means."""

import math
from collections.abc import Callable, Collection
from typing import NamedTuple

from dmner_cli.matching.search import Hit, Search
from dmner_cli.text.names import name_key, name_words, singular
from dmner_cli.text.spellings import markers
from dmner_cli.text.words import fold

_THRESHOLDS = {"Disease": 0.62, "Chemical": 0.85, "Gene": 0.8, "Species": 0.85, "CellLine": 0.95}
_OTHER_THRESHOLD = 0.8
_OVERLAP_WEIGHT = 0.2
_MARKER_PENALTY = 0.1
_UNEXPLAINED_PENALTY = 0.0
_NUMBERED_TYPES = ("Gene", "CellLine", "Chemical", "Species", "Variant")
"""Types in which another number or letter makes another thing."""
_MOST_SYNONYMS = 40


class Found(NamedTuple):
    """What the dictionaries offer for a name of a given type."""

    spelling: str
    hits: list[Hit]
    """Entries that fit the name equally well. Empty when nothing is near enough."""
    is_exact: bool
    confidence: float


def _trigrams(name: str) -> set[str]:
    marked = [f"<{singular(word)}>" for word in name_words(name)]
    return {word[start : start + 3] for word in marked for start in range(len(word) - 2)}


def reranked(name: str, hits: list[Hit]) -> list[tuple[float, Hit]]:
    """Score near names by their cosine, the letters that they share, and whether their numbers agree."""
    trigrams, own_markers = _trigrams(name), markers(name)
    scored = []
    for hit in hits:
        theirs = _trigrams(hit.name)
        overlap = 2 * len(trigrams & theirs) / (len(trigrams) + len(theirs) or 1)
        score = (1 - _OVERLAP_WEIGHT) * hit.similarity + _OVERLAP_WEIGHT * overlap
        other_markers = markers(hit.name)
        if hit.concept.type in _NUMBERED_TYPES:
            score -= other_markers != own_markers
        elif other_markers - own_markers:
            score -= _MARKER_PENALTY
        scored.append((round(score, 5), hit))
    return sorted(scored, key=lambda pair: -pair[0])


def find(search: Search, name: str, kind: str, min_similarity: float | None) -> Found:
    """Look a name up as it is, then respelt, then corrected, and last by similarity."""
    spelling, hits = search.respelt(name, kind)
    if hits:
        return Found(spelling, hits, True, 1.0)
    if not name_words(name) or kind not in search.types:
        return Found(name, [], False, 0.0)
    if hits := [hit for hit in search.corrected(name, kind) if hit.similarity >= (min_similarity or -1)]:
        return Found(name, hits, False, 0.95)
    scored = reranked(name, search.near(name, kind))
    if min_similarity is None:
        scored = [pair for pair in scored if pair[0] >= _THRESHOLDS.get(kind, _OTHER_THRESHOLD)]
    else:
        scored = [pair for pair in scored if pair[1].similarity >= min_similarity]
    best = scored[0][0] if scored else 0.0
    return Found(name, [hit for score, hit in scored if score == best], False, best)


class Context(NamedTuple):
    """What a document offers for settling a name that several concepts share."""

    words: Callable[[], Collection[str]]
    """The `name_key` of each of its words."""
    certain: Collection[str]
    """The IDs that its unambiguous mentions have."""


def _support(search: Search, hit: Hit, name: str, context: Context) -> float:
    """How fully the document spells out another of the concept's names, from 0 to 1."""
    words, own, best = context.words(), name_key(name), 0.0
    for synonym in search.indexes[hit.dictionary].synonyms(hit.concept, _MOST_SYNONYMS):
        parts = [
            key for key in map(name_key, synonym.replace("-", " ").split()) if len(key) > 3 and key != own
        ]
        if parts and name_key(synonym) != own:
            present = sum(part in words for part in parts)
            best = max(best, (present / len(parts)) ** 2 * min(1, 0.4 + 0.3 * present))
    return best


def settle(search: Search, found: Found, taxon: str | None, context: Context) -> Hit:
    """Choose among equal fits: by dictionary, species, context, letter case, preferred name and renown."""
    hits = [hit for hit in found.hits if hit.concept.id] or found.hits
    hits = [hit for hit in hits if hit.dictionary == hits[0].dictionary]
    if taxon:
        hits = [hit for hit in hits if hit.concept.taxon in (taxon, None)] or hits
    if len({hit.concept.number for hit in hits}) == 1:
        return hits[0]
    spelling, key = fold(found.spelling), name_key(found.spelling)

    def merit(hit: Hit) -> float:
        return (
            4.0 * (hit.concept.id in context.certain)
            + 3.0 * _support(search, hit, spelling, context)
            + 1.0 * (fold(hit.name).replace("-", "") == spelling.replace("-", ""))
            + 0.5 * (fold(hit.name) == spelling)
            + 1.5 * (name_key(hit.concept.name) == key)
            + 0.7 * math.log(hit.concept.size)
        )

    return max(hits[:_MOST_SYNONYMS], key=merit)
