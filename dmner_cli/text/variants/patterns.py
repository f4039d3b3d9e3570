"""What is spelt like a variant, however loosely. Stored models depend on exactly what these find."""

import re
from collections.abc import Iterator

from dmner_cli.text.variants.terminals import BASES, CODE, LETTER, RESIDUES

_AMINO = f"(?:{CODE}|[Ss]top)"
_SYMBOL = f"(?:(?i:{_AMINO})|{LETTER}|X)"
_NAME = rf"(?i:(?:{'|'.join(sorted(RESIDUES, key=len, reverse=True))})(?: acid| codon)?)"

_ARROW, _LONG_ARROW = r" ?(?:-{0,2}>|→|⟶) ?", r" ?(?:-*>|→) ?"
_PLACE = r"[-+*−]?\d{1,9}(?: ?[-+] ?\d{1,6})?"
_PLACES = rf"{_PLACE}(?:_{_PLACE})?"
_EDIT = r"(?:delins|del|ins|dup|inv)(?: ?[ACGT]{1,60}\b|\d{1,6})?"
_DNA = (
    rf"(?:[cgmrn]\. ?|IVS ?)?{_PLACES} ?(?:[ACGTacgt](?:{_ARROW}|/)[ACGTacgt]|(?:{_EDIT}){{1,2}})"
    rf"|[cgmrn]\. ?{_PLACES}|[ACGT](?:{_ARROW}|/)[ACGT]|[Rr]s ?\d{{3,12}}"
)
_PROTEIN = (
    rf"(?:p\. ?)?{_SYMBOL}[-(]?\d{{1,5}}\)?(?:_{_SYMBOL}\d{{1,5}})?(?:{_ARROW}|-)?"
    rf"(?:{_SYMBOL}?fs(?:X|\*|Ter)?\d{{0,4}}|{_EDIT}|{_SYMBOL}|\*)"
    rf"|{_AMINO}(?:{_ARROW}|/|-to-){_AMINO}|(?:[Dd]elta|Δ) ?{_SYMBOL}\d{{1,5}}"
)
_PATTERNS = [
    re.compile(rf"(?<![A-Za-z0-9])(?![a-z]{{6}}|\s)(?:{each})(?![A-Za-z0-9])") for each in (_DNA, _PROTEIN)
]
VARIANT_KINDS = len(_PATTERNS)
_UNIT = rf"(?:{_NAME}|{'|'.join(BASES)}|[ACGT])(?: \([A-Z][A-Za-z]{{0,2}}\))?(?: residue)?"
_BECOMES = rf"(?:[- ](?:to|by|for|with|into)[- ](?:an? )?|{_LONG_ARROW})"
_EVENT = r"(?: point| missense)?(?: substitution| transition| transversion| mutation| change| exchange)"
_COUNTED = r"(?:codon|position|nucleotide|residue|amino acid|base|nt|cDNA) "
_AT = rf" (?:at|in) (?:(?:the )?(?:{_COUNTED}){{1,3}}[-+]?|[-+])\d{{1,6}}(?![-+.,]\d)"
_PAIR, _INDEL = rf"[ACGT](?:/|{_LONG_ARROW})[ACGT]", "(?:deletion|insertion|duplication)"
SPELT_VARIANT = re.compile(
    rf"(?<![\w.])(?:{_UNIT}{_BECOMES}{_UNIT}{_EVENT}?{_AT}"
    rf"|{_NAME}[- ]?\d{{1,5}}(?:{_BECOMES}|[- ]){_NAME}(?![- ]?\d)"
    rf"|(?:IVS ?\d{{1,3}} ?[-+] ?|(?<!\d )[-+])\d{{1,6}}(?: ?{_PAIR}| ?\({_PAIR}\))"
    rf"|\d{{1,6}}(?:\.\d)?[- ]?(?:bp|kb|base[- ]?pair|nucleotide) {_INDEL}(?:/{_INDEL})?)(?!\w)"
)


def find_variant_patterns(text: str) -> Iterator[tuple[int, int, int]]:
    """The start, end and kind of what is spelt like a variant. The network judges whether it is one."""
    return ((*found.span(), kind) for kind, each in enumerate(_PATTERNS) for found in each.finditer(text))
