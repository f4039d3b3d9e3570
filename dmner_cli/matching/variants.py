"""A variant's normal form, its gene where that is plain, and its dbSNP number."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from dmner_cli.matching.variant_genes import genes_by_wording
from dmner_cli.records import Entity
from dmner_cli.terminology.dbsnp import RefSnp, refsnps
from dmner_cli.text.variants import rs_numbers, to_hgvs

_REACH = 300
_HUMAN = "NCBITaxon:9606"
_NEW_CLAUSE = re.compile(r"[,;] (?:which|whereas|while|but|and|as|unlike)\b|;|\b(?:and|or|than|versus) $")
_WELL_KNOWN, _DOMINANT = 50, 0.8
"""A change with so many mentions, this share of them in one gene, is not guessed to be another's."""

_MITOCHONDRIAL_NAME = re.compile(r"RNA|^(?:mt|ND\d|COX?[1-3I]|ATP(?:ase ?)?[68]|[Cc]yt)")

# Smoothed shares that were right in tmVar3 train and BioRED train and dev. Where the gold has no number,
# a rare row counts as wrong, and a common one is left out.
_WRITTEN_SCORE, _BRACKETED_SCORE = 0.994, 0.875
_RARE_SCORE, _COMMON_SCORE = 0.85, 0.99
_COMMON = 4
_LOWEST_SCORE = 0.5


def _table_names(gene: Entity) -> set[str]:
    """What the table may call a gene: its NCBI ID or else, from a dictionary with other IDs, its symbol."""
    if numbered := {each for each in (*gene["ids"], *gene.get("xrefs", ())) if each.startswith("NCBIGene:")}:
        return numbered
    if gene.get("taxon", _HUMAN) != _HUMAN:
        return set()
    return {re.sub(r" (?:gene|protein, human)$", "", gene.get("name", "")), gene["text"]}


def _is_mitochondrial(gene: Entity) -> bool:
    return gene.get("name", "").startswith("MT-")


@dataclass
class _Variant:
    entity: Entity
    context: str
    gene: Entity | None = None
    is_beside_gene: bool = False
    form: str | None = field(init=False)

    def __post_init__(self) -> None:
        self.form = to_hgvs(self.entity["text"], self.context)

    @property
    def key(self) -> str:
        return self.form or self.entity["text"]

    @property
    def is_mitochondrial(self) -> bool:
        return (self.form or "").startswith("m.")

    @cached_property
    def known(self) -> list[tuple[RefSnp, str]]:
        """What the table has under each reading of the mention. The context's own reading wins a tie."""
        if not self.form:
            return []
        forms = dict.fromkeys([self.form, *(to_hgvs(self.entity["text"], level=level) for level in "pcm")])
        rows = [(row, form) for form in forms if form for row in refsnps(form)]
        return sorted(rows, key=lambda pair: -pair[0].mentions)

    def known_in(self, gene: Entity) -> list[tuple[RefSnp, str]]:
        names = _table_names(gene)
        return [(row, form) for row, form in self.known if row.gene in names or row.symbol in names]

    def belongs_elsewhere(self, gene: Entity) -> bool:
        """Whether a gene that is only a guess is unlikely."""
        if self.is_mitochondrial:
            return not _is_mitochondrial(gene)
        mentions = {row.id: row.mentions for row, _ in self.known}
        most = max(mentions.values(), default=0)
        own = sum(row.mentions for row, _ in self.known_in(gene)[:1])
        return most >= max(_WELL_KNOWN, _DOMINANT * sum(mentions.values())) and own < (1 - _DOMINANT) * most


def describe_variants(text: str, sentences: list[int], variants: list[Entity], genes: list[Entity]) -> None:
    """Add to each variant. `genes` are the linked ones in order, and `sentences` their start offsets."""
    variants = sorted(variants, key=lambda entity: entity["start"])
    described = [
        _Variant(entity, text[max(0, entity["start"] - _REACH) : entity["end"] + _REACH])
        for entity in variants
    ]
    if genes and variants:
        for variant, (gene, beside) in zip(described, genes_by_wording(text, variants, genes), strict=True):
            if (
                gene
                and len(gene["ids"]) == 1
                and (beside or variant.known_in(gene) or not variant.belongs_elsewhere(gene))
            ):
                variant.gene, variant.is_beside_gene = gene, beside
        _guess_genes(text, sentences, described, genes)
    for variant in described:
        _describe(variant)
    _share_written_numbers(text, described)
    for variant in described:
        _infer_number(variant)


def _only(genes: list[Entity]) -> Entity | None:
    return genes[0] if len({curie for gene in genes for curie in gene["ids"]}) == 1 else None


def _guess_genes(text: str, sentences: list[int], variants: list[_Variant], genes: list[Entity]) -> None:
    """Where the wording gives none: the variant's gene elsewhere, the table's, or the only one near."""
    starts = [gene["start"] for gene in genes]
    distinct = {tuple(gene["ids"]): gene for gene in reversed(genes)}.values()
    by_name = {name: gene for gene in distinct if len(gene["ids"]) == 1 for name in _table_names(gene)}
    sole = _only(genes)

    def spread() -> None:
        owners: dict[str, dict[str, Entity]] = {}
        for variant in variants:
            if variant.gene:
                owners.setdefault(variant.key, {})[variant.gene["ids"][0]] = variant.gene
        for variant in variants:
            variant.gene = variant.gene or _only(list(owners.get(variant.key, {}).values()))

    def could_own(gene: Entity, variant: _Variant) -> bool:
        follows = 0 <= gene["start"] - variant.entity["end"] <= _REACH
        is_apart = follows and _NEW_CLAUSE.search(text, variant.entity["end"], gene["start"])
        return not is_apart and not variant.belongs_elsewhere(gene)

    spread()
    for variant in variants:
        if variant.gene:
            continue
        listed = [
            gene for row, _ in variant.known if (gene := by_name.get(row.gene) or by_name.get(row.symbol))
        ]
        start = variant.entity["start"]
        sentence = bisect_right(sentences, start)
        first = max(sentences[sentence - 1] if sentence else 0, start - _REACH)
        last = min(sentences[sentence] if sentence < len(sentences) else len(text), start + _REACH)
        nearby = genes[bisect_left(starts, first) : bisect_left(starts, last)]
        near = {gene["ids"][0] for gene in nearby}
        if listed:
            gene = _only(listed) or _only([gene for gene in listed if gene["ids"][0] in near])
            variant.gene = gene if gene and not variant.belongs_elsewhere(gene) else None
        elif (gene := sole or _only(nearby)) and could_own(gene, variant):
            variant.gene = gene
    spread()


def _form_in(gene: Entity, variant: _Variant) -> str | None:
    """The gene may show what a change with no prefix counts."""
    mention = variant.entity["text"]
    if _is_mitochondrial(gene):
        is_protein = (variant.form or "").startswith("p.")
        return variant.form if is_protein else to_hgvs(mention, level="m")
    if known := variant.known_in(gene):
        return known[0][1]
    is_nuclear = variant.is_beside_gene and not _MITOCHONDRIAL_NAME.search(gene["text"])
    return to_hgvs(mention, level="c") if is_nuclear and variant.is_mitochondrial else variant.form


def _describe(variant: _Variant) -> None:
    entity, gene = variant.entity, variant.gene
    entity.pop("gene_symbol", None)
    if gene:
        variant.form = _form_in(gene, variant)
    if variant.form:
        entity["hgvs"] = variant.form
    if gene:
        entity["gene"] = gene["ids"][0]
        if "name" in gene:
            entity["gene_symbol"] = gene["name"]
    if numbers := rs_numbers(entity["text"]):
        if entity["ids"][:1] != numbers[:1]:
            for stale in ("name", "similarity", "xrefs"):
                entity.pop(stale, None)  # type: ignore[misc]
        entity["ids"], entity["id_score"] = numbers, _WRITTEN_SCORE


def _infer_number(variant: _Variant) -> None:
    if variant.gene and (known := variant.known_in(variant.gene)):
        best = known[0][0]
        share = best.mentions / sum({row.id: row.mentions for row, _ in reversed(known)}.values())
        score = _COMMON_SCORE if best.mentions >= _COMMON else _RARE_SCORE
        _offer(variant.entity, best.id, score * share * variant.gene.get("id_score", 1))


def _offer(entity: Entity, number: str, score: float) -> None:
    """A dictionary's own ID is kept."""
    if not entity["ids"] and score >= _LOWEST_SCORE:
        entity["ids"], entity["id_score"] = [number], round(score, 3)


def _share_written_numbers(text: str, variants: list[_Variant]) -> None:
    """After "C677T (rs1801133)" or "rs1801133 (C677T)", that change in that gene has that number."""
    written: dict[tuple[str, str | None], set[str]] = {}
    for first, second in pairwise(variants):
        between = text[first.entity["end"] : second.entity["start"]]
        if between in ("(", " (", " [") and text.startswith((")", "]"), second.entity["end"]):
            for change, number in (first, second), (second, first):
                if change.form:
                    key = change.form, change.entity.get("gene")
                    written.setdefault(key, set()).update(rs_numbers(number.entity["text"]))
    for variant in variants:
        numbers = written.get((variant.key, variant.entity.get("gene")), set())
        if len(numbers) == 1:
            _offer(variant.entity, min(numbers), _BRACKETED_SCORE)
