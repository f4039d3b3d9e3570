"""The PMID or PMCID that a reference manager keeps in a note or a link, having no field for it."""

import re
from collections.abc import Iterable

_PMID = re.compile(r"(?:PMID:? *|pubmed\.ncbi\.nlm\.nih\.gov/|ncbi\.nlm\.nih\.gov/pubmed/)(\d+)")
_PMCID = re.compile(r"\b(PMC\d+)")
_ANOTHER_PAPER = re.compile(
    r"\b(comment\w*|errat\w+|retract\w+|correct\w+|republished|reprint\w*|reply|concern|summary for"
    r"|updated? (in|of|to)|see|cf|compare|related|similar|duplicate|cited in)\b"
    r"|\b(19|20)\d\d[^;:]{0,8}; ?\d+[(:]",
    re.IGNORECASE,
)


def _is_own(before: str) -> bool:
    """What stands before a paper's own number is nothing, or other labels and their values."""
    words = re.sub(r"\S*$", "", before[-1000:].lstrip("([ "))
    return not _ANOTHER_PAPER.search(words) and (":" in words or len(words.split()) < 2)


def own_ids(notes: Iterable[str]) -> list[str]:
    """PMIDs, then PMCIDs. Those of a comment, an erratum or any other paper are left out."""
    notes = list(notes)
    found = ((note, pattern.search(note)) for pattern in (_PMID, _PMCID) for note in notes)
    return [number[1] for note, number in found if number and _is_own(note[: number.start()])]
