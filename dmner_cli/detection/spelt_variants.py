"""Variants that are spelt out in words or in HGVS, of which a tagger often finds only a part."""

import re

from dmner_cli.detection.decoding import WordSpan
from dmner_cli.detection.inputs import Document
from dmner_cli.text.variants import SPELT_VARIANT, find_hgvs, to_hgvs

_SCORE = 0.8
"""For a wording in which the tagger found nothing. About four in five are exact in BioRED train."""
_HGVS_SCORE = 0.99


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


def complete_hgvs(document: Document, found: list[WordSpan], kind: int) -> list[WordSpan]:
    """Tag each HGVS description whole, whatever the tagger made of it. `found` must be in order."""
    completed: list[WordSpan] = []
    waiting = found[::-1]
    for start, end in find_hgvs(document.text):
        words = document.words_in(start, end)
        first, last = words.start, words.stop - 1
        if (
            first > last
            or (document.starts[first], document.ends[last]) != (start, end)
            or document.opens_passage[first + 1 : last + 1].any()
            or (completed and completed[-1].last >= first)
        ):
            continue
        while waiting and waiting[-1].last < first:
            completed.append(waiting.pop())
        overlapping = []
        while waiting and waiting[-1].first <= last:
            overlapping.append(waiting.pop())
        whole = WordSpan(first, last, kind, _HGVS_SCORE)
        if overlapping and _goes_on(document, overlapping[0], whole):
            whole = overlapping[0]
        elif overlapping:
            completed += _remnant(document, overlapping[0]._replace(last=first - 1), kind)
            waiting += _remnant(document, overlapping[-1]._replace(first=last + 1), kind)
        completed.append(whole)
    return completed + waiting[::-1]


def _goes_on(document: Document, span: WordSpan, whole: WordSpan) -> bool:
    """Whether the tagger found the description with a tail that the nomenclature lacks, as in "c.35G>A/T"."""
    if (span.first, span.kind) != (whole.first, whole.kind) or span.last <= whole.last:
        return False
    tail = document.text[document.ends[whole.last] : document.ends[span.last]]
    return bool(re.fullmatch(r"[^\s.]*\w|[ .](?:[ACGT]+|X\d+)", tail))


def _remnant(document: Document, span: WordSpan, kind: int) -> list[WordSpan]:
    """What is left of a span beside a description: a name, or another variant, or nothing."""
    words = [at for at in range(span.first, span.last + 1) if document.words[at].isalnum()]
    if not words:
        return []
    text = document.text[document.starts[words[0]] : document.ends[words[-1]]]
    if text.count("(") != text.count(")") or text.islower() or (span.kind == kind and not to_hgvs(text)):
        return []
    return [span._replace(first=words[0], last=words[-1])]
