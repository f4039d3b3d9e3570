"""Variants that are spelt out over several words, of which a tagger often finds only a part."""

from dmner_cli.detection.decoding import WordSpan
from dmner_cli.detection.inputs import Document
from dmner_cli.text.variants import SPELT_VARIANT

_SCORE = 0.8
"""For a wording in which the tagger found nothing. About four in five are exact in BioRED train."""


def complete_variants(document: Document, found: list[WordSpan], kind: int) -> list[WordSpan]:
    """Tag each such wording as `kind`, in place of the spans inside it. `found` must be in order."""
    if all(span.kind != kind for span in found):
        return found  # Most texts are not about variants, and are spared the search.
    completed, done = [], 0
    for wording in SPELT_VARIANT.finditer(document.text):
        words = document.words_in(*wording.span())
        first, last = words.start, words.stop - 1
        while done < len(found) and found[done].last < first:
            completed.append(found[done])
            done += 1
        stop = done
        while stop < len(found) and found[stop].first <= last:
            stop += 1
        inside = found[done:stop]
        if document.opens_passage[first + 1 : last + 1].any() or any(
            span.first < first or span.last > last for span in inside
        ):
            continue
        score = max((span.score for span in inside if span.kind == kind), default=_SCORE)
        completed.append(WordSpan(first, last, kind, score))
        done = stop
    return completed + found[done:]
