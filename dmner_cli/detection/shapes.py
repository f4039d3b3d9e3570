"""What a word's spelling says, apart from any dictionary: its case, and whether it is part of a variant."""

import re
from collections.abc import Iterator

_AMINO = "(?:Ala|Arg|Asn|Asp|Cys|Gln|Glu|Gly|His|Ile|Leu|Lys|Met|Phe|Pro|Ser|Thr|Trp|Tyr|Val|Ter|[Ss]top)"
_RESIDUE = f"(?:(?i:{_AMINO})|[ACDEFGHIKLMNPQRSTVWXY])"
_ARROW = r" ?(?:-{0,2}>|→|⟶) ?"
_PLACE = r"[-+*−]?\d{1,9}(?: ?[-+] ?\d{1,6})?"
_PLACES = rf"{_PLACE}(?:_{_PLACE})?"
_EDIT = r"(?:delins|del|ins|dup|inv)(?: ?[ACGT]{1,60}\b|\d{1,6})?"
_VARIANTS = (
    # DNA changes, and dbSNP numbers.
    rf"(?:[cgmrn]\. ?|IVS ?)?{_PLACES} ?(?:[ACGTacgt](?:{_ARROW}|/)[ACGTacgt]|(?:{_EDIT}){{1,2}})"
    rf"|[cgmrn]\. ?{_PLACES}|[ACGT](?:{_ARROW}|/)[ACGT]|[Rr]s ?\d{{3,12}}",
    # Protein changes.
    rf"(?:p\. ?)?{_RESIDUE}[-(]?\d{{1,5}}\)?(?:_{_RESIDUE}\d{{1,5}})?(?:{_ARROW}|-)?"
    rf"(?:{_RESIDUE}?fs(?:X|\*|Ter)?\d{{0,4}}|{_EDIT}|{_RESIDUE}|\*)"
    rf"|{_AMINO}(?:{_ARROW}|/|-to-){_AMINO}|(?:[Dd]elta|Δ) ?{_RESIDUE}\d{{1,5}}",
)
_PATTERNS = [
    re.compile(rf"(?<![A-Za-z0-9])(?![a-z]{{6}}|\s)(?:{pattern})(?![A-Za-z0-9])") for pattern in _VARIANTS
]
VARIANT_KINDS = len(_PATTERNS)
SHAPE_FEATURES = 8


def shape(word: str, *, spaced: bool) -> tuple[bool, ...]:
    has_digit = any(map(str.isdigit, word))
    return (
        word.islower(),
        word.isupper(),
        word[:1].isupper(),
        word[1:] != word[1:].lower(),
        has_digit,
        has_digit and not word.isdigit(),
        word.isalnum() and len(word) <= 3,
        spaced,
    )


def find_variant_patterns(text: str) -> Iterator[tuple[int, int, int]]:
    """The start, end and kind of what is spelt like a variant. The network judges whether it is one."""
    for kind, pattern in enumerate(_PATTERNS):
        for found in pattern.finditer(text):
            yield *found.span(), kind
