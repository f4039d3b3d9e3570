"""Sentence boundaries, by punctuation."""

import re

_BREAK = re.compile(
    r"""(?<=[.!?])["'”’)\]]*(\s+)(?=["'“‘(\[]?(?:[A-Z0-9]|[a-z]+[A-Z0-9]))|(\n[ \t\r]*\n\s*)"""
)
_NOT_AN_END = re.compile(
    r"(?:\b(?:e\.g|i\.e|et al|vs|cf|ca|approx|[Ff]igs?|[Rr]efs?|[Nn]o|Dr|St|spp?|subsp|var|i\.[pvm]|[cgp])"
    r"|(?:^|[(.])[A-Z])\.$"
)


def split_sentences(text: str, start: int = 0, end: int | None = None) -> list[tuple[int, int]]:
    """The offsets of the sentences of `text[start:end]`. A lone line break ends none."""
    end = len(text) if end is None else end
    sentences = []
    for found in _BREAK.finditer(text, start, end):
        gap_start, gap_end = found.span(found.lastindex or 0)
        if found[1] and _NOT_AN_END.search(text, max(start, gap_start - 10), gap_start):
            continue
        if gap_start > start:
            sentences.append((start, gap_start))
        start = gap_end
    if start < end:
        sentences.append((start, end))
    return sentences
