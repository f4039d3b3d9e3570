"""BioRED's types of relation, and the kinds of concept that each can join."""

import numpy as np

KINDS = "CGVD"
"""A letter for each of `TYPE_ORDER`: chemical, gene, variant and disease."""
NONE = "None"
ASSOCIATION, POSITIVE, NEGATIVE = "Association", "Positive_Correlation", "Negative_Correlation"
_OF_ANY_PAIR = (NONE, ASSOCIATION, POSITIVE, NEGATIVE)
_OF_CHEMICALS = ("Bind", "Cotreatment", "Comparison", "Drug_Interaction", "Conversion")
LABELS = (*_OF_ANY_PAIR, *_OF_CHEMICALS)

_FURTHER = {"CC": _OF_CHEMICALS, "CG": ("Bind", "Cotreatment"), "GG": ("Bind",)}
PAIRS = ("CC", "CG", "CV", "CD", "GG", "GD", "VV", "VD")
ALLOWED = np.array(
    [[label in (*_OF_ANY_PAIR, *_FURTHER.get(pair, ())) for label in LABELS] for pair in PAIRS]
)
"""For each of `PAIRS`, the labels that it can have."""
PAIR_NUMBERS = {kinds: number for number, pair in enumerate(PAIRS) for kinds in (pair, pair[::-1])}
