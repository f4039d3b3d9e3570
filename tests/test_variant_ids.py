import lzma
import re

import pytest

from dmner_cli.errors import DmnerError
from dmner_cli.matching.variants import describe_variants
from dmner_cli.terminology import dbsnp
from dmner_cli.text.sentences import split_sentences

GENES = {"BRAF": 673, "KRAS": 3845, "NRAS": 4893, "EGFR": 1956, "MET": 4233, "OPRM1": 4988, "POLG": 5428}
GENES |= {"MTHFR": 4524, "GJB2": 2706, "MT-ND4": 4538, "ZZZ1": 999_999_991, "ZZZ2": 999_999_992}


def described(marked, own_ids=(), **gene_fields):
    """The variants, which are in braces. Each symbol in GENES is a linked gene."""
    text, variants = re.sub("[{}]", "", marked), []
    for number, found in enumerate(re.finditer("{(.*?)}", marked)):
        start = found.start() - 2 * number
        variants.append({"start": start, "end": start + len(found[1]), "text": found[1], "ids": [*own_ids]})
    genes = [
        {"start": gene.start(), "end": gene.end(), "text": gene[0], "name": gene[0]}
        | {"ids": [f"NCBIGene:{GENES[gene[0]]}"]}
        | gene_fields
        for gene in re.finditer("|".join(GENES), text)
    ]
    describe_variants(text, [start for start, _ in split_sentences(text)], variants, genes)
    return variants


@pytest.mark.parametrize(
    ("marked", "form", "number"),
    [
        ("BRAF {V600E}", "p.Val600Glu", 113488022),
        ("BRAF{V600E} tumours", "p.Val600Glu", 113488022),
        ("BRAF {c.1799T>A}", "c.1799T>A", 113488022),
        ("the EGFR {G719A} allele", "p.Gly719Ala", 121913428),
        ("the OPRM1 {A118G} mutant protein", "c.118A>G", 1799971),
        ("NRAS {G12C}", "p.Gly12Cys", 121913250),
        ("GJB2 {35delG}", "c.35del", 80338939),
        ("KRAS {c.12G>C}", "c.12G>C", None),
        ("ZZZ1 {V600E}", "p.Val600Glu", None),
        ("{V600E} alone", "p.Val600Glu", None),
        ("ZZZ1 {R12W} ({rs77})", "p.Arg12Trp", 77),
        ("MT-ND4 {G11778A}", "m.11778G>A", 199476112),
        ("MTHFR {C677T} in MELAS", "c.677C>T", 1801133),
        ("GJB2 was intact, and mtDNA had {G7444A}", "m.7444G>A", None),
        ("POLG {2241G>T} in mtDNA disease", "c.2241G>T", None),
    ],
)
def test_gene_and_change_give_the_form_and_the_number(marked, form, number):
    variant = described(marked)[0]
    assert variant["hgvs"] == form
    assert variant["ids"] == ([f"dbSNP:rs{number}"] if number else [])
    assert ("id_score" in variant) == bool(variant["ids"])


@pytest.mark.parametrize(
    ("marked", "symbols"),
    [
        ("ZZZ1 {H17R} and {E55K}, and ZZZ2 {Y57S} and {D58G}", "ZZZ1 ZZZ1 ZZZ2 ZZZ2"),
        ("The ZZZ1 mutations ({L54P}, {K68T} and {R65P}) free ZZZ2.", "ZZZ1 ZZZ1 ZZZ1"),
        ("{L54P} and {K68T} in ZZZ1, {R65P} in ZZZ2", "ZZZ1 ZZZ1 ZZZ2"),
        ("ZZZ1 {L54P}, {K68T} and {R65P} in ZZZ2", "ZZZ1 - ZZZ2"),
        ("KRAS was intact. NRAS {G12D} and {G12C} were seen.", "NRAS NRAS"),
        ("KRAS {G12D} and {V600E}", "KRAS -"),
        ("MET amplification or {T790M} causes it.", "-"),
        ("EGFR and MET were read. We saw {T790M}.", "EGFR"),
        ("{L54P} causes it, which ZZZ1 loss also does.", "-"),
        ("ZZZ1 and ZZZ2 were read. We saw {L54P}.", "-"),
        ("ZZZ1 was read. We saw {L54P}.", "ZZZ1"),
    ],
)
def test_a_variant_has_the_gene_that_heads_its_list_or_none_when_unsure(marked, symbols):
    assert " ".join(variant.get("gene_symbol", "-") for variant in described(marked)) == symbols


@pytest.mark.parametrize(
    ("gene", "is_known"),
    [
        ({"ids": ["HGNC:1097"], "name": "B-Raf", "xrefs": ["NCBIGene:673"]}, True),
        ({"ids": ["UMLS:C0812241"], "name": "BRAF gene"}, True),
        ({"ids": ["NCBIGene:109880"], "ortholog": "NCBIGene:673"}, False),
        ({"ids": ["MGI:88190"], "taxon": "NCBITaxon:10090"}, False),
    ],
)
def test_a_human_gene_is_known_by_another_dictionarys_id(gene, is_known):
    assert described("BRAF {V600E}", **gene)[0]["ids"] == ["dbSNP:rs113488022"] * is_known


def test_doubt_about_the_gene_is_doubt_about_the_number():
    sure, doubtful, refused = (described("BRAF {V600E}", id_score=score)[0] for score in (1, 0.7, 0.5))
    assert sure["id_score"] > 0.95
    assert doubtful["id_score"] == pytest.approx(0.7 * sure["id_score"], abs=0.001)
    assert (refused["ids"], refused["gene"]) == ([], "NCBIGene:673")


def test_a_dictionarys_own_id_is_kept():
    assert described("BRAF {V600E}", own_ids=["LAB:7"])[0]["ids"] == ["LAB:7"]


@pytest.mark.parametrize(
    "damage", [lambda data: data[:5000], lambda _: lzma.compress(b"other\n"), lambda _: b""]
)
def test_a_damaged_table_is_an_error_only_where_it_is_needed(tmp_path, monkeypatch, damage):
    (tmp_path / "variants.tsv.xz").write_bytes(damage(dbsnp.TABLE.read_bytes()))
    monkeypatch.setattr(dbsnp, "TABLE", tmp_path / "variants.tsv.xz")
    dbsnp._table.cache_clear()
    assert described("{V600E}")[0]["hgvs"] == "p.Val600Glu"
    assert described("BRAF {rs1}")[0]["ids"] == ["dbSNP:rs1"]
    with pytest.raises(DmnerError, match=r"variants.tsv.xz: cannot be read .*reinstall"):
        described("BRAF {V600E}")
