"""A variant's normal form, its rs number, and its gene where the text makes that plain."""

import re
from bisect import bisect_left, bisect_right

from dmner_cli.records import Entity
from dmner_cli.text.variants import rs_numbers, to_hgvs

_GENE_BEFORE = re.compile(r"[\s(:,-]*(?:(?:gene|mutation|variant|polymorphism)[\s(:,]*)?")
_GENE_AFTER = re.compile(r"[\s)]*(?:\w+\s+)?(?:in|of)\s+(?:exon \d+ of )?(?:the\s+)?")
_REACH = 300


def describe_variants(text: str, sentences: list[int], variants: list[Entity], genes: list[Entity]) -> None:
    """Add to each variant. `genes` are the linked ones in order, and `sentences` their start offsets."""
    starts = [gene["start"] for gene in genes]
    owners: dict[str, set[str]] = {}
    for variant in variants:
        start, end = variant["start"], variant["end"]
        if numbers := rs_numbers(variant["text"]):
            if variant["ids"][:1] != numbers[:1]:
                for stale in ("name", "similarity", "xrefs"):
                    variant.pop(stale, None)  # type: ignore[misc]
            variant["ids"] = numbers
        if form := to_hgvs(variant["text"], text[max(0, start - _REACH) : end + _REACH]):
            variant["hgvs"] = form
        sentence = bisect_right(sentences, start)
        first = bisect_left(starts, max(sentences[sentence - 1] if sentence else 0, start - _REACH))
        last = bisect_left(
            starts, min(sentences[sentence] if sentence < len(sentences) else len(text), end + _REACH)
        )
        nearby = genes[first:last]
        before = [
            gene
            for gene in nearby
            if gene["end"] <= start and _GENE_BEFORE.fullmatch(text, gene["end"], start)
        ]
        after = [
            gene
            for gene in nearby
            if gene["start"] >= end and _GENE_AFTER.fullmatch(text, end, gene["start"])
        ]
        # In "V600E in BRAF, G12D in KRAS" the gene before a variant is the last one's.
        if after and before and "," in text[before[0]["end"] : start]:
            before = []
        named = {curie for gene in before or after or nearby for curie in gene["ids"]}
        if len(named) == 1:
            variant["gene"] = named.pop()
            owners.setdefault(variant.get("hgvs", variant["text"]), set()).add(variant["gene"])
    everywhere = {curie for gene in genes for curie in gene["ids"]}
    for variant in variants:
        named = owners.get(variant.get("hgvs", variant["text"]), everywhere)
        if "gene" not in variant and len(named) == 1:
            (variant["gene"],) = named
