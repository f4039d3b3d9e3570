"""The variant grammar: what is spelt like a variant, and its normal form in HGVS."""

from dmner_cli.text.variants.nomenclature import find_hgvs
from dmner_cli.text.variants.normalising import rs_numbers, to_hgvs
from dmner_cli.text.variants.patterns import SPELT_VARIANT, VARIANT_KINDS, find_variant_patterns
from dmner_cli.text.variants.terminals import THREE_LETTERS

__all__ = [
    "SPELT_VARIANT",
    "THREE_LETTERS",
    "VARIANT_KINDS",
    "find_hgvs",
    "find_variant_patterns",
    "rs_numbers",
    "to_hgvs",
]
