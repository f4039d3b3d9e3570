"""Which of a name's candidates are near enough to link, and which of those a document means."""

import math
import re
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from dmner_cli.matching.search import Hit, Search
from dmner_cli.text.names import name_key, name_words, singular
from dmner_cli.text.organisms import MODEL_TAXA
from dmner_cli.text.spellings import markers
from dmner_cli.text.words import fold

_THRESHOLDS = {"Disease": 0.7, "Chemical": 0.8, "Gene": 0.85, "Species": 0.9, "CellLine": 0.95}
_OTHER_THRESHOLD = 0.75
_NUMBERED_TYPES = ("Gene", "CellLine", "Chemical", "Species", "Variant")
"""Types in which another number or letter makes another thing."""
_RARE = ("MESH:C", "OMIM:")
_IN_DOCUMENT = 0.07
"""What a near concept gains when the document also names it exactly."""
_MOST_HOMONYMS = 40
_IDLE_WORDS = {"disease", "disorder", "syndrome", "of", "the", "and", "in", "to", "with"}
_MOUSE_STYLE = re.compile(r"[A-Z][a-z][a-z\d]{1,8}|[a-z]{2}[a-z\d]{1,3}")


class Found(NamedTuple):
    """What the dictionaries offer for a name of a given type."""

    spelling: str
    hits: list[Hit]
    """Entries that fit the name equally well. Empty when nothing is near enough."""
    is_exact: bool
    confidence: float
    runners_up: Sequence[tuple[float, Hit]] = ()
    """Other near concepts and their scores, which a document could lift to first place."""


def _trigrams(name: str) -> set[str]:
    marked = [f"<{singular(word)}>" for word in name_words(name)]
    return {word[start : start + 3] for word in marked for start in range(len(word) - 2)}


def _overlap(first: set[str], second: set[str]) -> float:
    return 2 * len(first & second) / (len(first) + len(second) or 1)


def _telling_words(name: str) -> set[str]:
    return set(map(singular, name_words(name))) - _IDLE_WORDS


def _are_forms(word: str, other: str) -> bool:
    return min(len(word), len(other)) > 4 and _overlap(_trigrams(word), _trigrams(other)) >= 0.6


def _is_narrower(hit: Hit, name: str) -> bool:
    """Whether the entry has each of the name's words, or a form of it, and more. A gene's often has."""
    if hit.concept.type == "Gene":
        return False
    ours, theirs = _telling_words(name), _telling_words(hit.name)
    return len(theirs) > len(ours) and all(
        any(_are_forms(word, other) for other in theirs - ours) for word in ours - theirs
    )


def reranked(name: str, hits: list[Hit]) -> list[tuple[float, Hit]]:
    """Each near concept's score and nearest name, the best first. The weights were fitted on dev."""
    concepts: dict[tuple[int, int], list[Hit]] = {}
    for hit in hits:
        concepts.setdefault((hit.dictionary, hit.concept.number), []).append(hit)
    own_markers, scored = markers(name), []
    # Beside both "ocular hypertension" and "renal hypertension", plain "hypertension" is neither.
    narrower = [hit for hit, *_ in concepts.values() if _is_narrower(hit, name)]
    for hit, *others in concepts.values():
        concept, score = hit.concept, hit.similarity - 0.14 * (len(narrower) > 1 and hit in narrower)
        if concept.type not in _NUMBERED_TYPES:
            # Several near names are better evidence than one, unless the concept has a great many.
            score += 0.06 * math.log(1 + len(others)) - 0.03 * math.log(concept.size)
            score -= 0.15 * bool(markers(hit.name) - own_markers)
            score -= 0.12 * (concept.id or "").startswith(_RARE)
        elif markers(hit.name) != own_markers and score > 0.5:
            # A drug's code name has no letters in common with its other names, and numbers of its own.
            score -= concept.type != "Chemical" or _overlap(_trigrams(name), _trigrams(hit.name)) > 0.2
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
    threshold = _THRESHOLDS.get(kind, _OTHER_THRESHOLD)
    # In these types no score exceeds the similarity, so the further names matter only as narrower rivals.
    bounded = kind in _NUMBERED_TYPES and min_similarity is None
    hits = search.near(name, kind, least=threshold - _IN_DOCUMENT - 0.001 if bounded else -2.0)
    if bounded and any(_is_narrower(hit, name) for hit in hits):
        hits = search.near(name, kind)
    scored = reranked(name, hits)
    if min_similarity is not None:
        threshold, scored = -math.inf, [pair for pair in scored if pair[1].similarity >= min_similarity]
    best = scored[0][0] if scored else -1.0
    close = [pair for pair in scored if pair[0] + _IN_DOCUMENT >= max(best, threshold)]
    if not scored or best < threshold:
        return Found(name, [], False, 0.0, close)
    # Concepts that share the best name are told apart as they would be for that name itself.
    first = scored[0][1]
    tied = [hit for score, hit in scored if score > best - 0.2 and hit.similarity == first.similarity]
    return Found(name, sorted(tied), False, min(best, 1.0), close)


def in_context(found: Found, certain: Collection[str]) -> Found:
    """Prefer a runner-up that the document names exactly elsewhere."""
    if not found.runners_up:
        return found
    named = next((hit for _, hit in found.runners_up if hit.concept.id in certain), None)
    return found._replace(hits=[named]) if named else found


class Context(NamedTuple):
    """What a document offers for settling a name that several concepts share."""

    words: Callable[[], set[str]]
    """The `name_key` of each of its words."""
    certain: Collection[str]
    """The IDs that its unambiguous mentions have."""


def _support(search: Search, hit: Hit, name: str, context: Context) -> float:
    """How fully the document spells out another of the concept's names, from 0 to 1."""
    words, own, best = context.words(), name_key(name), 0.0
    for synonym, keys in search.worded_synonyms(hit.dictionary, hit.concept):
        if synonym != own and not words.isdisjoint(keys):
            parts = [key for key in keys if key != own]
            if present := sum(part in words for part in parts):
                best = max(best, (present / len(parts)) ** 2 * min(1, 0.4 + 0.3 * present))
    return best


def settle(search: Search, found: Found, taxon: str | None, context: Context) -> Hit:
    """Choose among equal fits: by dictionary, species, context, letter case, preferred name and renown."""
    if len(found.hits) == 1:
        return found.hits[0]
    hits = [hit for hit in found.hits if hit.concept.id] or found.hits
    hits = [hit for hit in hits if hit.dictionary == hits[0].dictionary]
    if taxon:
        hits = [hit for hit in hits if hit.concept.taxon in (taxon, None)] or hits
    elif len(taxa := {hit.concept.taxon for hit in hits} - {None}) > 1 and not _MOUSE_STYLE.fullmatch(
        found.spelling
    ):
        # With no word on the species, the dictionary's first is meant.
        first = next(hit.concept.taxon for hit in hits if hit.concept.taxon in taxa)
        hits = [hit for hit in hits if hit.concept.taxon in (first, None)]
    if len({hit.concept.number for hit in hits}) == 1:
        return hits[0]
    spelling, key = fold(found.spelling), name_key(found.spelling)

    def merit(hit: Hit) -> float:
        return (
            4.0 * (hit.concept.id in context.certain)
            + 3.0 * _support(search, hit, spelling, context)
            + 1.0 * (fold(hit.name).replace("-", "") == spelling.replace("-", ""))
            + 0.5 * (fold(hit.name) == spelling)
            + (1.5 if hit.concept.type == "Gene" else 5.0) * (name_key(hit.concept.name) == key)
            + 0.7 * math.log(hit.concept.size)
            + 2.0 * (hit.concept.id in MODEL_TAXA)
        )

    return max(hits[:_MOST_HOMONYMS], key=merit)
