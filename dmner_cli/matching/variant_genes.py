"""The gene that the wording gives to a variant, or to a list of them."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from dmner_cli.records import Entity

_REACH = 80
_NOUN = r"(?:mutations?|mutants?|variants?|polymorphisms?|SNPs?|alleles?|substitutions?)"
_LIST_JOINT = re.compile(r"[\s,;/+()\[\]]*(?:(?:and|or|and/or)\s[\s(\[]*)?")
_GENE_BEFORE = re.compile(
    rf"\)?(?:\sgene)?(?:(?:\s[a-z-]+)?[\s-]{_NOUN}(?:,?\s(?:including|such as|namely))?)?[\s(\[:,*-]*"
)
_GENE_AFTER = re.compile(
    r"[\s)\]]*(?:(?:\w+\s+)?(?:in|of)\s+(?:(?:exon|intron) \d+ of )?(?:the\s+)?(?:human\s+)?)"
    rf"|[\s-](?:{_NOUN}\s)?"
)


def _lists(text: str, variants: list[Entity]) -> Iterator[list[Entity]]:
    run: list[Entity] = []
    for variant in variants:
        if run and not _joins(_LIST_JOINT, text, run[-1], variant):
            yield run
            run = []
        run.append(variant)
    if run:
        yield run


def _joins(joint: re.Pattern[str], text: str, first: Entity, second: Entity) -> bool:
    start, end = first["end"], second["start"]
    return 0 <= end - start <= _REACH and bool(joint.fullmatch(text, start, end))


def genes_by_wording(
    text: str, variants: list[Entity], genes: list[Entity]
) -> Iterator[tuple[Entity | None, bool]]:
    """For each variant, the gene that heads or closes its list, and whether that gene is right beside it."""
    starts = [gene["start"] for gene in genes]
    lists = list(_lists(text, variants))
    taken = None
    for run, following in zip(lists, [*lists[1:], []], strict=False):
        before, after = bisect_left(starts, run[0]["start"]) - 1, bisect_left(starts, run[-1]["end"])
        head = genes[before] if before >= 0 and _joins(_GENE_BEFORE, text, genes[before], run[0]) else None
        tail = (
            genes[after] if after < len(genes) and _joins(_GENE_AFTER, text, run[-1], genes[after]) else None
        )
        # In "V600E in BRAF, G12D in KRAS" the gene before a variant is the last one's.
        if head and "," in text[head["end"] : run[0]["start"]] and (tail or head is taken):
            head = None
        # In "BRAF V600E KRAS G12D" the gene after a variant is the next one's.
        if head and tail and following and _joins(_GENE_BEFORE, text, tail, following[0]):
            tail = None
        taken = tail
        for variant in run:
            if head and variant is run[0]:
                yield head, True
            elif tail and variant is run[-1]:
                yield tail, True
            elif head and tail and head["ids"] != tail["ids"]:
                yield None, False
            else:
                yield head or tail, False
