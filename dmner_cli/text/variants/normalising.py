"""A variant's normal form in HGVS, from the many ways in which authors write one.

The form has no reference sequence, since a text seldom names one.
"""

import re

from dmner_cli.text.variants.nomenclature import DNA_CHANGE, PROTEIN_CHANGE, RESIDUE, description_end
from dmner_cli.text.variants.readings import assumed_prefix, is_protein
from dmner_cli.text.variants.terminals import BASES, CODE, CODONS, RESIDUES, THREE_LETTERS
from dmner_cli.text.words import fold

_RS_NUMBER = re.compile(r"(?<![a-z])rs[ #:]{0,2}(\d+)(?!\d)", re.IGNORECASE)
_REFERENCE = re.compile(
    r"^(?:[\w.()-]+ ?: ?(?=[cgmnopr]\.)|(?:[NX][MPCGR]_\d+|ENS[TP]\d+|LRG_\d+)(?:\.\d+)?(?:\([\w-]+\))?:)"
)
_CHROMOSOME = re.compile(r"^[Cc]hr(?:\d+|[XY]): ?(?=\d)")
_MITOCHONDRION = re.compile(r"^(?:mt(?:DNA)?[.: ]?|[Cc]hrMT?: ?)(?=\d|[ACGT]\d)")
_PREFIX = re.compile(r"(?<![A-Za-z])([cgmnpr])(?:\s?\.\s?|(?=[A-Z][a-z]{0,2}\d|\d+[ACGT]>))")
_NOT_A_POSITION = re.compile(r"\b(?:exon|intron|chromosome|domain)s? \d+|\b[35]'|\brs\d+", re.IGNORECASE)
_POSITION = (
    r"(?:IVS ?\d+ ?[-+] ?\d+|"
    r"(?:(?<![A-Za-z\d>])[-+*] ?|(?<=[ACGT(])[-+](?!\d+-[A-Za-z]))?\d+(?: ?[-+] ?\d+)?)"
)
_TOKEN = re.compile(rf"(?P<position>{_POSITION})|[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[A-Z]|[*=]")
_ANY_CASE_CODE = re.compile(rf"(?<![A-Za-z])(?i:{CODE})(?=\d)|(?<=\d)(?i:{CODE})(?=fs)")
_PROTEIN_DELETION = re.compile(rf"(?:[Dd]elta|del)-?((?i:{CODE})|[A-Z])-?(\d+)")
_LOST_RESIDUES = re.compile(rf"^(?:((?i:del|dup)){RESIDUE.pattern}*?(?=(?i:ins)|$))?((?i:ins))?")
_SITE = r"(?:IVS\d+[-+]\d+|[-*]?\d+(?:[-+]\d+)?)"
_DNA_EDIT = re.compile(
    rf"\+?({_SITE})(?:_({_SITE}))?(del|dup|ins|inv)([ACGTU]*|\d+(?:bp)?)(?:ins([ACGTU]+))?", re.IGNORECASE
)
_SPELT_EDIT = re.compile(
    r"(?:(?P<before>[ACGT]+) )?(?P<edit>del|dup)(?:etion|lication)(?: of (?:an? )?(?P<after>[ACGT]+))? at "
    r"(?:the )?(?:(?:cDNA|nucleotide|position|nt|base) )+(?P<site>\d+)"
)
_OTHER_EDIT = re.compile(r"del|(?<![a-z])ins|dup|fs|frameshift|repeat|ext", re.IGNORECASE)
_REVERSED = re.compile(r"\b(?:for|instead of|in place of|replac(?:es|ing)(?!.* (?:by|with) ))\b")
_GLOSS = re.compile(r"(?<=[a-z]{4}) \((?:[A-Z]|[A-Z][a-z]{2})\)")
_ROMAN_INTRON = re.compile(r"IVS[- ]?(I{1,3})(?=[-+ ])")
_LONGEST = 200
_LONGEST_HGVS = 2000


def rs_numbers(mention: str) -> list[str]:
    return [f"dbSNP:rs{number}" for number in dict.fromkeys(_RS_NUMBER.findall(mention))]


def _three_letters(residues: str) -> str:
    codes = THREE_LETTERS | {"*": "Ter", "stop": "Ter", "Stop": "Ter", "U": "Sec"}
    return RESIDUE.sub(lambda residue: codes.get(residue[0], residue[0]), residues)


def _protein_change(change: re.Match[str]) -> str:
    """HGVS does not repeat the residues that are deleted or duplicated."""
    edit = _LOST_RESIDUES.sub(lambda kind: "".join(kind.groups("")).lower(), change["edit"], 1)
    place, edit = _three_letters(change["site"]), _three_letters(edit).replace("Ter[", "Xaa[")
    is_silent = re.fullmatch(rf"{re.escape(edit)}\d+", place)
    return place + ("=" if is_silent else re.sub("(?<=fs)Ter$", "", edit))


def _protein_edit(compact: str) -> str | None:
    if deletion := _PROTEIN_DELETION.fullmatch(compact):
        compact = f"{deletion[1]}{deletion[2]}del"
    compact = _ANY_CASE_CODE.sub(lambda code: code[0].title(), re.sub(r"(?<=\d)-(?=[A-Z])", "_", compact))
    change = PROTEIN_CHANGE.fullmatch(compact)
    return _protein_change(change) if change else None


def _is_range(first: int, last: int, deleted: int, prefix: str) -> bool:
    """In "1521-1523del" the hyphen marks a range, and in "c.25-100del" a place in an intron."""
    if last <= first or deleted == 1:
        return False
    if prefix not in ("c", "n", "r") or last - first + 1 in (deleted, 2):
        return True
    return first >= 100 and last < 1.5 * first


def _dna_edit(compact: str, prefix: str) -> str | None:
    """HGVS gives the range that is deleted or duplicated, and not its bases."""
    edit = _DNA_EDIT.fullmatch(compact)
    if not edit:
        return None
    start, end, kind, bases, inserted = edit[1], edit[2], edit[3].lower(), edit[4].upper(), edit[5]
    length = int(bases.removesuffix("BP")) if bases[:1].isdigit() else len(bases)
    span = None if end else re.fullmatch(r"(\d+)-(\d+)", start)
    if span and _is_range(int(span[1]), int(span[2]), 0 if kind == "ins" else length, prefix):
        start, end = span[1], span[2]
    elif span and length > 1 and kind != "ins" and str(int(span[1]) + length - 1).endswith(span[2]):
        start = span[1]  # "1782-83delAG" shortens the range's end.
    if kind == "ins":
        if not bases:
            return None
        kind += bases if bases.isalpha() else f"N[{length}]"
        end = end or (str(int(start) + 1) if start.isdecimal() else None)
    elif not end and length > 1 and start.isdecimal():
        end = str(int(start) + length - 1)
    form = start + (f"_{end}" if end else "") + kind + (f"ins{inserted.upper()}" if inserted else "")
    return form.lower() if prefix == "r" else form


def _dna_change(change: str, prefix: str) -> str:
    """`change` fits DNA_CHANGE."""
    change = re.sub("(?i:del|dup|inv|ins)", lambda edit: edit[0].lower(), change.replace(" ", ""))
    if prefix != "r":
        change = re.sub(r"[acgt]>[acgt]$", lambda bases: bases[0].upper(), change)
    return _dna_edit(change, prefix) or (change.lower() if prefix == "r" and ":" not in change else change)


def _tidied(form: str) -> str:
    """Valid HGVS, with each of its changes in normal form, and not marked as predicted."""
    prefix, body = form[0], form[2:].replace(" ", "")
    change = PROTEIN_CHANGE if prefix == "p" else DNA_CHANGE
    if body[0] + body[-1] == "()" and change.fullmatch(body[1:-1]):
        body = body[1:-1]
    tidy = _protein_change if prefix == "p" else lambda each: _dna_change(each[0], prefix)
    return f"{prefix}.{change.sub(tidy, body)}"


def _substitution(text: str, prefix: str, context: str, level: str) -> str | None:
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
        elif word in CODONS:
            codons.append(word)
        elif (
            word in THREE_LETTERS or word in "*=U" or (word in ("a", "c", "g", "t", "u", "x") and not worded)
        ):
            letters.append(word.upper().replace("*", "X"))
    if len(residues) == 2:
        letters = residues
    elif len(codons) == 2 and not residues and re.search(r"(?i)codon|CD|^\w{3}\W*\d+\W*\w{3}$", text):
        letters = residues = [CODONS[codon] for codon in codons]
    if len(set(positions) if worded else positions) != 1 or len(letters) != 2:
        return None
    old, new = reversed(letters) if _REVERSED.search(text) else letters
    position = positions[0].removeprefix("+")
    are_bases = not residues and prefix != "p" and {old, new} <= set("ACGTU")
    if are_bases and not prefix and re.fullmatch(r"[ACGT]\d+[ACGT]", text):
        are_bases = level != "p" if level else not is_protein(old, position, new, context)
    if are_bases:
        if re.search("codon", text, re.IGNORECASE):
            return None  # Which of the codon's bases changed is not said.
        if "upstream" in text and position.isdecimal():
            position = f"-{position}"
        prefix = prefix or ("r" if "U" in (old, new) else assumed_prefix(position, context, level))
        change = f"{old}>{new}"
        return f"{prefix}.{position}{change.lower() if prefix == 'r' else change}"
    if old not in THREE_LETTERS or new == "U" or prefix not in ("", "p"):
        return None
    position = position.removeprefix("-") if residues else position
    # In "R-4Q" the place is counted back from the mature protein's start.
    if not position.isdecimal() or re.fullmatch(r"[A-Z]-\d+[A-Z]", text):
        return None
    return f"p.{THREE_LETTERS[old]}{position}{'=' if new in (old, '=') else THREE_LETTERS[new]}"


def to_hgvs(mention: str, context: str = "", level: str = "") -> str | None:
    """The normal form, if the mention says what changed and where.

    `level` is "p", "c" or "m", where it is known what a change with no prefix counts, as in "G12C".
    Otherwise `context`, the text around the mention, decides.
    """
    if len(mention) > _LONGEST_HGVS:
        return None
    text = _REFERENCE.sub("", " ".join(fold(mention).split())).lstrip(":")
    text = _CHROMOSOME.sub("g.", _MITOCHONDRION.sub("m.", text))
    if re.match(r"[cgmnopr]\.", text) and description_end(text, 0) == len(text):
        return _tidied(text)
    if len(text) > _LONGEST:
        return None
    prefixes = list(_PREFIX.finditer(text))
    if len(prefixes) > 1:  # "c.1799T>A (p.V600E)" is written by its first form.
        text = text[: prefixes[1].start()]
    prefix, text = prefixes[0][1] if prefixes else "", _PREFIX.sub("", text).strip()
    if not _OTHER_EDIT.search(text):
        return _substitution(text, prefix, context, level)
    compact = re.sub(r"[\s()]", "", text)
    if prefix in ("", "p") and (form := _protein_edit(compact)):
        return f"p.{form}"
    if spelt := _SPELT_EDIT.fullmatch(text):
        compact = f"{spelt['site']}{spelt['edit']}{spelt['before'] or spelt['after'] or ''}"
    form = _dna_edit(compact, prefix) if prefix != "p" else None
    return form and f"{prefix or assumed_prefix(re.split('[_a-z]', form)[0], context, level)}.{form}"
