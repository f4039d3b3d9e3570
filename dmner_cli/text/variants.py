"""The variant grammar: what is spelt like a variant, and its normal form in HGVS, with no reference."""

import re
from collections.abc import Iterator
from itertools import product

from dmner_cli.text.words import fold

_AMINO_ACIDS = {
    "A": "Ala alanine",
    "R": "Arg arginine",
    "N": "Asn asparagine",
    "D": "Asp aspartate aspartic",
    "C": "Cys cysteine",
    "Q": "Gln glutamine",
    "E": "Glu glutamate glutamic",
    "G": "Gly glycine",
    "H": "His histidine",
    "I": "Ile isoleucine ileu",
    "L": "Leu leucine",
    "K": "Lys lysine",
    "M": "Met methionine",
    "F": "Phe phenylalanine",
    "P": "Pro proline",
    "S": "Ser serine",
    "T": "Thr threonine",
    "W": "Trp tryptophan tryptophane",
    "Y": "Tyr tyrosine",
    "V": "Val valine",
    "X": "Ter stop term termination nonsense amber ochre opal",
}
THREE_LETTERS = {letter: names.split()[0] for letter, names in _AMINO_ACIDS.items()}
RESIDUES = {name.lower(): letter for letter, names in _AMINO_ACIDS.items() for name in names.split()}
BASES = {
    name: names[0].upper()
    for names in ("adenine adenosine", "cytosine cytidine", "guanine guanosine", "thymine thymidine")
    for name in names.split()
}
_GENETIC_CODE = "FFLLSSSSYYXXCCXWLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG"
_CODONS = dict(zip(map("".join, product("TCAG", repeat=3)), _GENETIC_CODE, strict=True))
_ONE_BASE_APART = ({"A", "G"}, {"A", "T"}, {"C", "G"})
"""The pairs of Ala, Cys, Gly and Thr that one changed base can turn into each other."""

_CODE, _LETTER = "|".join(THREE_LETTERS.values()), "[ACDEFGHIKLMNPQRSTVWY]"
_AMINO = f"(?:{_CODE}|[Ss]top)"
_SYMBOL = f"(?:(?i:{_AMINO})|{_LETTER}|X)"
_NAME = rf"(?i:(?:{'|'.join(sorted(RESIDUES, key=len, reverse=True))})(?: acid| codon)?)"

# Stored models depend on exactly what these patterns and wordings find.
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

_RS_NUMBER = re.compile(r"(?<![a-z])rs[ #:]{0,2}(\d+)(?!\d)", re.IGNORECASE)
_REFERENCE = re.compile(r"\b(?:[NX][MPCGR]_\d+|ENS[TP]\d+|LRG_\d+)(?:\.\d+)?(?:\([\w-]+\))?(?=:)")
_PREFIX = re.compile(r"(?<![A-Za-z])([cgmnpr])(?:\s?\.\s?|(?=[A-Z][a-z]{0,2}\d|\d+[ACGT]>))")
_NOT_A_POSITION = re.compile(r"\b(?:exon|intron|chromosome|domain)s? \d+|\b[35]'|\brs\d+", re.IGNORECASE)
_POSITION = (
    r"(?:IVS ?\d+ ?[-+] ?\d+|"
    r"(?:(?<![A-Za-z\d>])[-+*] ?|(?<=[ACGT(])[-+](?!\d+-[A-Za-z]))?\d+(?: ?[-+] ?\d+)?)"
)
_TOKEN = re.compile(rf"(?P<position>{_POSITION})|[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[A-Z]|[*=]")
_RESIDUE = f"(?:(?i:{_CODE})|{_LETTER})"
_SHIFT = re.compile(rf"({_RESIDUE})(\d+)({_RESIDUE})?fs(?:(?:X|\*|Ter|stop)(\d+|\?)?)?")
_PROTEIN_EDIT = re.compile(rf"({_RESIDUE})(\d+)(?:[-_]({_RESIDUE})(\d+))?(delins|del|dup|ins)({_RESIDUE}*)")
_PROTEIN_DELETION = re.compile(rf"(?:[Dd]elta|del)-?({_RESIDUE})-?(\d+)")
_SITE = r"(?:IVS\d+[-+]\d+|[-*]?\d+(?:[-+]\d+)?)"
_DNA_EDIT = re.compile(
    rf"\+?({_SITE})(?:_({_SITE}))?(del|dup|ins|inv)([ACGT]*|\d+(?:bp)?)(?:ins([ACGT]+))?", re.IGNORECASE
)
_SPELT_EDIT = re.compile(
    r"(?:(?P<before>[ACGT]+) )?(?P<edit>del|dup)(?:etion|lication)(?: of (?:an? )?(?P<after>[ACGT]+))? at "
    r"(?:the )?(?:(?:cDNA|nucleotide|position|nt|base) )+(?P<site>\d+)"
)
_OTHER_EDIT = re.compile(r"del|(?<![a-z])ins|dup|fs|frameshift|repeat|ext", re.IGNORECASE)
_REVERSED = re.compile(r"\b(?:for|instead of|in place of|replac(?:es|ing)(?!.* (?:by|with) ))\b")
_GLOSS = re.compile(r"(?<=[a-z]{4}) \((?:[A-Z]|[A-Z][a-z]{2})\)")
_ROMAN_INTRON = re.compile(r"IVS[- ]?(I{1,3})(?=[-+ ])")
_LONGEST_TRANSCRIPT = 110_000
_PROTEIN_CUE = re.compile(r"amino.acid|codon|residue|missense|mutant|protein|kinase|inhibitor", re.IGNORECASE)
_DNA_CUE = re.compile(
    r"nucleotide|promoter|polymorphi|genotyp|SNP|transition|transversion|mitochondri|mtDNA|tRNA|intron|allele",
    re.IGNORECASE,
)
_LONGEST = 200


def find_variant_patterns(text: str) -> Iterator[tuple[int, int, int]]:
    """The start, end and kind of what is spelt like a variant. The network judges whether it is one."""
    return ((*found.span(), kind) for kind, each in enumerate(_PATTERNS) for found in each.finditer(text))


def rs_numbers(mention: str) -> list[str]:
    return [f"dbSNP:rs{number}" for number in dict.fromkeys(_RS_NUMBER.findall(mention))]


def _three(residue: str) -> str:
    return THREE_LETTERS[RESIDUES.get(residue.lower(), residue)]


def _protein_edit(compact: str) -> str | None:
    if shift := _SHIFT.fullmatch(compact):
        new = _three(shift[3]) if shift[3] else ""
        return f"p.{_three(shift[1])}{shift[2]}{new}fs" + (f"Ter{shift[4]}" if shift[4] else "")
    if deletion := _PROTEIN_DELETION.fullmatch(compact):
        return f"p.{_three(deletion[1])}{deletion[2]}del"
    if edit := _PROTEIN_EDIT.fullmatch(compact):
        site = f"{_three(edit[1])}{edit[2]}" + (f"_{_three(edit[3])}{edit[4]}" if edit[3] else "")
        residues = re.findall("[A-Z][a-z]{2}|[A-Z]", edit[6]) if "ins" in edit[5] else []
        if all(residue.lower() in RESIDUES or residue in THREE_LETTERS for residue in residues):
            return f"p.{site}{edit[5]}{''.join(map(_three, residues))}"
    return None


def _dna_edit(text: str, compact: str) -> str | None:
    """HGVS gives the range that is deleted or duplicated, and not its bases."""
    if spelt := _SPELT_EDIT.fullmatch(text):
        compact = f"{spelt['site']}{spelt['edit']}{spelt['before'] or spelt['after'] or ''}"
    edit = _DNA_EDIT.fullmatch(compact)
    if not edit:
        return None
    start, end, kind, bases, inserted = edit[1], edit[2], edit[3].lower(), edit[4].upper(), edit[5]
    # In "1521-1523del" the hyphen marks a range, and in "444-62del" a place in an intron.
    if (
        not end
        and (span := re.fullmatch(r"(\d+)-(\d+)", start))
        and int(span[2]) > int(span[1])
        and len(bases) != 1
    ):
        start, end = span[1], span[2]
    length = int(bases.removesuffix("BP")) if bases[:1].isdigit() else len(bases)
    if kind == "ins":
        if not bases:
            return None
        kind += bases if bases.isalpha() else f"N[{length}]"
        end = end or (str(int(start) + 1) if start.isdecimal() else None)
    elif not end and length > 1:
        if start.isdecimal():
            end = str(int(start) + length - 1)
        else:
            kind += bases.removesuffix("BP")
    return start + (f"_{end}" if end else "") + kind + (f"ins{inserted.upper()}" if inserted else "")


def _is_protein(old: str, position: str, new: str, context: str) -> bool:
    """Whether "G12C" and its like, whose letters could be bases, name amino acids."""
    if {old, new} not in _ONE_BASE_APART or not position.isdecimal():
        return False
    if re.search(rf"{THREE_LETTERS[old]}\W?{position}|p\.\s?{old}{position}", context):
        return True
    cues = bool(_PROTEIN_CUE.search(context)) - bool(_DNA_CUE.search(context))
    return int(position) < (1000 if cues > 0 else 100 if cues == 0 else 0)


def _substitution(text: str, prefix: str, context: str) -> str | None:
    """Read any wording that holds just one position and two bases, codons or amino acids."""
    text = _NOT_A_POSITION.sub(" ", re.sub(r"(?<=\d),(?=\d{3}\b)|(?<=[-+])(?<![^\W\d]-) (?=\d)", "", text))
    text = _ROMAN_INTRON.sub(lambda intron: f"IVS{len(intron[1])}", re.sub(r"-*>", ">", _GLOSS.sub("", text)))
    positions, residues, letters, codons = [], [], [], []
    worded = bool(re.search("[a-z]{2,} ", text))
    for token in _TOKEN.finditer(text):
        word = token[0]
        if token["position"]:
            positions.append(word.replace(" ", ""))
        elif word.lower() in RESIDUES:
            residues.append(RESIDUES[word.lower()])
            letters.append(residues[-1])
        elif word.lower() in BASES:
            letters.append(BASES[word.lower()])
        elif word in _CODONS:
            codons.append(word)
        elif (
            word in THREE_LETTERS or word in "*=U" or (word in ("a", "c", "g", "t", "u", "x") and not worded)
        ):
            letters.append(word.upper().replace("*", "X"))
    if len(residues) == 2:
        letters = residues
    elif len(codons) == 2 and not residues and re.search(r"(?i)codon|CD|^\w{3}\W*\d+\W*\w{3}$", text):
        letters = residues = [_CODONS[codon] for codon in codons]
    if len(set(positions) if worded else positions) != 1 or len(letters) != 2:
        return None
    old, new = reversed(letters) if _REVERSED.search(text) else letters
    position = positions[0].removeprefix("+")
    are_bases = not residues and prefix != "p" and {old, new} <= set("ACGTU")
    if are_bases and not prefix and re.fullmatch(r"[ACGT]\d+[ACGT]", text):
        are_bases = not _is_protein(old, position, new, context)
    if are_bases:
        if re.search("codon", text, re.IGNORECASE):
            return None  # Which of the codon's bases changed is not said.
        if "upstream" in text and position.isdecimal():
            position = f"-{position}"
        if not prefix and position.isdecimal() and int(position) > _LONGEST_TRANSCRIPT:
            prefix = "g"
        change = f"{old}>{new}"
        return f"r.{position}{change.lower()}" if prefix == "r" else f"{prefix or 'c'}.{position}{change}"
    if old not in THREE_LETTERS or new == "U" or prefix not in ("", "p"):
        return None
    position = position.removeprefix("-") if residues else position
    # In "R-4Q" the place is counted back from the mature protein's start.
    if not position.isdecimal() or re.fullmatch(r"[A-Z]-\d+[A-Z]", text):
        return None
    return f"p.{THREE_LETTERS[old]}{position}{'=' if new in (old, '=') else THREE_LETTERS[new]}"


def to_hgvs(mention: str, context: str = "") -> str | None:
    """The normal form, if the mention says what changed and where. `context` is the text around it."""
    if len(mention) > _LONGEST:
        return None
    text = " ".join(fold(mention).split())
    text = _REFERENCE.sub("", text).lstrip(":")
    prefixes = _PREFIX.findall(text)
    if len(prefixes) > 1:  # "c.1799T>A (p.V600E)" is written by its first form.
        text = text[: list(_PREFIX.finditer(text))[1].start()]
    prefix, text = prefixes[0] if prefixes else "", _PREFIX.sub("", text).strip()
    if not prefix and re.search("mitochondri|mtDNA", context) and re.search(r"(?<![\d-])\d{4,5}(?!\d)", text):
        nuclear = to_hgvs(mention)
        return nuclear and re.sub(r"^c\.", "m.", nuclear)
    if not _OTHER_EDIT.search(text):
        return _substitution(text, prefix, context)
    compact = re.sub(r"[\s()]", "", text)
    if prefix in ("", "p") and (form := _protein_edit(compact)):
        return form
    form = _dna_edit(text, compact) if prefix != "p" else None
    return form and f"{prefix or 'c'}.{form}"
