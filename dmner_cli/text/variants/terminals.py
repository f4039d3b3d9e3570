"""Amino acids and bases. `patterns` is built from them, so a new name here changes what stored models see."""

from itertools import product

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
CODONS = dict(zip(map("".join, product("TCAG", repeat=3)), _GENETIC_CODE, strict=True))
ONE_BASE_APART = ({"A", "G"}, {"A", "T"}, {"C", "G"})
"""The pairs of Ala, Cys, Gly and Thr that one changed base can turn into each other."""

CODE, LETTER = "|".join(THREE_LETTERS.values()), "[ACDEFGHIKLMNPQRSTVWY]"
