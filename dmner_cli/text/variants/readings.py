"""What a change with no prefix counts, by the text around it: amino acids, or the bases of which sequence."""

import re

from dmner_cli.text.variants.terminals import CODE, LETTER, ONE_BASE_APART, THREE_LETTERS

_LONGEST_TRANSCRIPT = 110_000
_MITOCHONDRIAL_GENOME = 16_569
_LONGEST_USUAL_PROTEIN = 5_000
_PROTEIN_CUE = re.compile(
    r"amino.acid|codon|residue|missense|mutant|mutagenesis|protein|kinase|inhibitor|[a-z]nib\b", re.IGNORECASE
)
_DNA_CUE = re.compile(
    r"nucleotide|promoter|polymorphi|genotyp|SNP|transition|transversion|mitochondri|mtDNA|tRNA|intron|allele",
    re.IGNORECASE,
)
# Nuclear genes cause the depletion of mtDNA, and much else that is mitochondrial.
_MITOCHONDRIAL_CUE = re.compile(
    r"(?:mtDNA|[Mm]itochondrial (?:DNA|genome|genes?|mutations?|(?:1[26]S )?[rt]RNA))"
    r"(?![- ](?:depletion|deletions|copy|content|maintenance|replication|polymerase|damage))"
    r"|[Hh](?:etero|omo)plasm|\b(?:MELAS|MERRF|LHON|MT-[A-Z])"
)
_CHANGE = rf"(?:{CODE}|{LETTER})\d{{1,5}}(?:{CODE}|{LETTER}|X)\b"
_LIST = re.compile(rf"\b{_CHANGE}(?:(?:,? (?:and|or) |, ?|/){_CHANGE})+")
_PLAINLY_PROTEIN = re.compile(rf"\b(?![ACGT]\d+[ACGT]\b)(?=\D+(\d+)){_CHANGE}")
_PLAINLY_DNA = re.compile(r"(?<![-+\d])(\d{1,6}) ?[ACGT] ?(?:-*>|→) ?[ACGT]")


def codon_of(position: int) -> int:
    return (position + 2) // 3


def is_protein(old: str, position: str, new: str, context: str) -> bool:
    """Whether "G12C" and its like, whose letters could be bases, name amino acids."""
    place, natural = int(position), {old, new} in ONE_BASE_APART
    if re.search(rf"{THREE_LETTERS[old]}\W?{position}(?!\d)|p\.\s?{old}{position}(?!\d)", context):
        return True
    # Other pairs are made in the laboratory, where nearly every residue is changed to alanine.
    if not (natural or new == "A") or place > _LONGEST_USUAL_PROTEIN:
        return False
    if codon_of(place) in map(int, _PLAINLY_PROTEIN.findall(context)):
        return False
    if any(codon_of(int(base)) == place for base in _PLAINLY_DNA.findall(context)):
        return natural
    lists = _LIST.findall(context)
    if any(f"{old}{position}{new}" in each and _PLAINLY_PROTEIN.search(each) for each in lists):
        return True
    cues = bool(_PROTEIN_CUE.search(context)) - bool(_DNA_CUE.search(context))
    return place < (1000 if cues > 0 else 100 if cues == 0 and natural else 0)


def assumed_prefix(position: str, context: str, level: str) -> str:
    """For a change of bases."""
    if not position.isdecimal():
        return "c"
    if int(position) > _LONGEST_TRANSCRIPT:
        return "g"
    is_mitochondrial = level == "m" if level else _MITOCHONDRIAL_CUE.search(context)
    return "m" if is_mitochondrial and int(position) <= _MITOCHONDRIAL_GENOME else "c"
