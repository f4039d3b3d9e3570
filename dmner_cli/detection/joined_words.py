"""Where a gene's symbol is run together with something else, as when a superscript loses its markup.

These cuts belong to model format 2. They only let a mention start or end there: the network still decides.
"""

import re
from collections.abc import Callable

_ONE = "[ACDEFGHIKLMNPQRSTVWY]"
_THREE = "(?:Ala|Arg|Asn|Asp|Cys|Gln|Glu|Gly|His|Ile|Leu|Lys|Met|Phe|Pro|Ser|Thr|Trp|Tyr|Val)"
_DELTA = "(?:Δ|Delta)"
_CHANGE = (
    rf"{_ONE}(?:\d{{2,4}}|(?<=\d.)\d)(?:{_ONE}|X|fsX?\d*|del)"
    rf"|{_THREE}\d{{1,4}}(?:{_THREE}|Ter|del)|rs\d{{4,}}"
)
_ALLELE = "c?KO|KD|KI|OE|WT|wt|[Mm]ut|MUT|null|Tg|fl|[Ff]lox|loxP?|Cre(?:ERT?2?)?|tm[1-9][A-Za-z]*"
_GENE = "(?P<gene>[A-Za-z][A-Za-z0-9]{1,11}?)"
_JOINS = [
    re.compile(pattern)
    for pattern in (
        rf"{_GENE}(?:{_CHANGE}|{_ALLELE})",
        rf"{_GENE}{_DELTA}\w*",
        rf"{_DELTA}{_GENE}",
        rf"(?:si|sh|sg|anti)(?=[A-Z]|p\d)(?!RNA){_GENE}",
    )
]
_LONGEST = 40


def find_cuts(word: str, listed_as: Callable[[str], set[str]]) -> tuple[int, ...]:
    """The offsets that set a listed gene apart within a word that is not itself listed, as TMEM16A is."""
    if not 4 <= len(word) <= _LONGEST or (word.isalpha() and word.islower()):
        return ()
    for join in _JOINS:
        found = join.fullmatch(word)
        if not found or (len(found["gene"]) < 3 and found["gene"].isalpha()):
            continue
        if "Gene" not in listed_as(found["gene"]) or listed_as(word):
            continue
        start, end = found.span("gene")
        if start:
            return (start,)
        # In "sgs1Δexo1Δ", a second gene follows the first's mark.
        rest = word[end + 1 :]
        more = find_cuts(rest, listed_as) if word[end] == "Δ" else ()
        return (end, end + 1, *(end + 1 + cut for cut in more)) if more else (end,)
    return ()
