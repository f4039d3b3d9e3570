"""The HGVS nomenclature, with those older spellings that cannot be mistaken for anything else."""

import re

from dmner_cli.text.variants.terminals import CODE, LETTER


def _range(point: str) -> str:
    bound = rf"(?:{point}|\({point}(?:_{point})?\))"
    return f"{bound}(?:_{bound})?"


_NUMBER = r"\d{1,9}+"
_COUNT = r"\[(?:\d++|\?|\([\d?_]++\))\]"
_COUNTS = rf"{_COUNT}(?:;{_COUNT})?"

_BASES = "(?:[ACGTUNBDHKMRSVWY]++|[acgtun]++)"
_POSITIONS = _range(rf"(?:[-−*]?{_NUMBER}(?:[-−+](?:{_NUMBER}|\?))?|\?|[pq]ter|cen)")
_PIECE = rf"(?:(?:[A-Z]{{2,4}}_?\d++(?:\.\d++)?:[cgmn]\.)?{_POSITIONS}(?:inv)?|{_BASES}(?:{_COUNT})?)"
_LOST = rf"(?:{_NUMBER}(?:bp)?|{_BASES})?"
_DNA_EDIT = (
    rf"(?:{_BASES} ?[>→] ?{_BASES}|(?:(?i:del){_LOST})?(?i:ins)(?:\[(?:{_PIECE};?)++\]|{_PIECE})"
    rf"|(?i:del|dup|inv){_LOST}|(?:{_BASES}?{_COUNTS})++|\|(?:gom|lom|met=))"
)
DNA_CHANGE = re.compile(rf"{_POSITIONS}(?:(?:{_BASES}?=//?)?{_DNA_EDIT}|{_BASES}?=)")

_RESIDUE = rf"(?>{CODE}|Sec|Pyl|Xaa|[Ss]top|{LETTER}|[UX*])"
_STOP = rf"(?:Ter|[Ss]top|[X*])(?:{_NUMBER}|\?)?"
_ADDED = rf"(?:{_RESIDUE}++(?:{_COUNT}|{_NUMBER})?|{_NUMBER}|\({_NUMBER}\))"
_PROTEIN_EDIT = (
    rf"(?:(?:(?i:del){_RESIDUE}*?)?(?i:ins){_ADDED}|(?i:del|dup){_RESIDUE}*+"
    rf"|{_RESIDUE}?(?:fs(?:{_STOP})?|ext(?:-{_NUMBER}|{_STOP})?)|{_RESIDUE}(?:\^{_RESIDUE})*+|{_COUNTS}|\?)"
)
_RESIDUE_POSITIONS = _range(rf"(?:[A-Z*](?:[a-z]{{2}})?{_NUMBER}|\?)")
PROTEIN_CHANGE = re.compile(
    rf"(?=[(?]|{_RESIDUE}\d)(?P<site>{_RESIDUE_POSITIONS})(?P<edit>(?:=//?)?{_PROTEIN_EDIT}|=)"
)
RESIDUE = re.compile(_RESIDUE)

_WHOLE_SEQUENCE = re.compile(r"(?:=|spl\??|0\??|\?)(?! ?[.,]?\d)")
_CLOSERS = {"(": ")", "[": "]"}
_WITHIN_AN_ALLELE = re.compile(r"[;,] ?|\(;\)")
_BETWEEN_ALLELES = re.compile(r"(?<=\]); ?(?=\[)|\(;\)")
# These start at their rarest character, since the search for a literal is quick.
_PREFIX = re.compile(r"\.(?<=[cgmnopr]\.)(?<![a-z.][a-z]\.)(?!\s)")
_EXON = re.compile(
    r"x(?<=\b[Ee]x)(?:ons?[- ]?\d{1,3}(?:[-–]\d{1,3})?[- ]?(?:(?:deletion|insertion|duplication)s?|skipping)"
    r"|(?:on ?)?\d{1,3} ?(?:[Dd]el|[Ii]ns))\b"
)


def description_end(text: str, start: int) -> int:
    """Where the description ends whose prefix, such as "c.", is at `start`. It is 0 if there is none."""
    change = PROTEIN_CHANGE if text[start] == "p" else DNA_CHANGE
    at, end = start + 2, 0
    closers: list[str] = []
    while True:
        if found := change.match(text, at) or _WHOLE_SEQUENCE.match(text, at):
            at = found.end()
            while closers and text.startswith(closers[-1], at):
                at += len(closers.pop())
            if not closers and not text[at : at + 1].isalnum():
                end = at
            if not (joint := (_WITHIN_AN_ALLELE if closers else _BETWEEN_ALLELES).match(text, at)):
                return end
            at = joint.end()
        elif len(closers) < 2 and (closer := _CLOSERS.get(text[at : at + 1])):
            closers.append(closer)
            at += 1
        else:
            return end


def find_hgvs(text: str) -> list[tuple[int, int]]:
    """The start and end of each HGVS description, less its reference, and of each change to a whole exon."""
    starts = (dot.start() - 1 for dot in _PREFIX.finditer(text))
    found = [(start, end) for start in starts if (end := description_end(text, start))]
    return sorted(found + [(exon.start() - 1, exon.end()) for exon in _EXON.finditer(text)])
