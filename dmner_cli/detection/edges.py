"""Repair the edges that word-by-word tags leave: part of a name, half a bracket, or a dangling "and"."""

from collections.abc import Sequence

from dmner_cli.detection.decoding import WordSpan
from dmner_cli.detection.inputs import Document

_CLOSERS = {"(": ")", "[": "]"}
_NEVER_AT_AN_EDGE = {"and", "or", "of", "the", "to", "into", "with", ",", ";", ":", "/"}
_NEVER_FIRST = _NEVER_AT_AN_EDGE | {")", "]"}
_NEVER_LAST = _NEVER_AT_AN_EDGE | {"(", "["}
_LOWEST_SCORE = 0.5  # Chosen on BioRED dev, where it also balances precision and recall.
_SURE = 0.9
_GROWN_SCORE = 0.6


def extend_to_names(document: Document, found: list[WordSpan], types: Sequence[str]) -> list[WordSpan]:
    """Widen a doubtful span to the lexicon's name of its type that holds it. `found` must be in order."""
    grown: list[WordSpan] = []
    for number, span in enumerate(found):
        if grown and span.last <= grown[-1].last:
            continue
        name = document.listed_name(span.first, types[span.kind]) if span.score < _SURE else None
        if name and {"(", ")", ","}.isdisjoint(document.words[name]):
            first, last = name.start, name.stop - 1
            # Spans have a word each at least, so no others can reach the name.
            near = (*grown[-len(document.words[name]) :], *found[number : number + name.stop - first])
            inside = [other for other in near if other.last >= first and other.first <= last]
            fits = all(other.first >= first and other.last <= last for other in inside)
            if fits and not document.opens_passage[first + 1 : last + 1].any():
                while grown and grown[-1].first >= first:
                    grown.pop()
                score = max(_GROWN_SCORE, *(other.score for other in inside if other.kind == span.kind))
                span = WordSpan(first, last, span.kind, score)
        grown.append(span)
    return grown


def repair_edges(document: Document, found: list[WordSpan]) -> list[WordSpan]:
    """Also drops the doubtful spans. `found` must be in order and not overlap, and so is the result."""

    def word(at: int) -> str:
        return document.words[at] if 0 <= at < len(document.words) else ""

    def joins(at: int) -> bool:
        """Whether a mention may hold both this word and the one before."""
        return not document.opens_passage[at]

    def is_stray_closer(first: int, last: int) -> bool:
        return word(last) == ")" and all(word(at) != "(" for at in range(first, last))

    repaired: list[WordSpan] = []
    for number, (first, last, kind, score) in enumerate(found):
        while first <= last and word(first) in _NEVER_FIRST:
            first += 1
        while first <= last and (word(last) in _NEVER_LAST or is_stray_closer(first, last)):
            last -= 1
        if last == first + 1 and word(first).isupper() and word(last) in ("gene", "genes"):
            last -= 1  # The symbol alone is the name.
        words = document.words[first : last + 1]
        if not any(map(str.isalnum, "".join(words))):
            continue
        next_taken = number + 1 < len(found) and found[number + 1].first == last + 1
        for opener, closer in _CLOSERS.items():
            surplus = words.count(opener) - words.count(closer)
            if surplus > 0 and word(last + 1) == closer and joins(last + 1) and not next_taken:
                last, next_taken = last + 1, True
            elif surplus < 0 and word(first - 1) == opener and joins(first):
                if repaired and repaired[-1].last >= first - 1:
                    continue
                first -= 1
                # As in "tumour necrosis factor (TNF)-alpha", the name began before the bracket.
                if repaired and repaired[-1].last == first - 1 and joins(first):
                    first = repaired.pop().first
        repaired.append(WordSpan(first, last, kind, score))
    return [span for span in repaired if span.score >= _LOWEST_SCORE]
