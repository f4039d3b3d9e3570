import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, models

from dmner_cli.detection.decoding import WordSpan
from dmner_cli.detection.inputs import TextEncoder
from dmner_cli.detection.lexicon import EMPTY
from dmner_cli.detection.spelt_variants import complete_hgvs
from dmner_cli.text.variants import THREE_LETTERS, find_hgvs, rs_numbers, to_hgvs

FORMS = {
    "p.Val600Glu": [
        "V600E",
        "p.V600E",
        "p.(Val600Glu)",
        "Val600→Glu",
        "Val-600-->Glu",
        "VAL600GLU",
        "Val(600)Glu",
        "NP_004324.2:p.Val600Glu",
        "valine (Val) to glutamic acid (Glu) at codon 600",
        "glutamate for valine at position 600",
        "codon 600, GTG-->GAG",
    ],
    "p.Arg315Ter": ["R315X", "p.R315*", "Arg315Stop", "p.Arg315Ter", "R315stop"],
    "p.Ser216=": ["S216S", "p.Ser216="],
    "p.Ala149Thr": ["p.A149T", "Ala149Thr"],
    "p.Gly12Cys": ["G12C"],
    "p.Phe508del": ["F508del", "ΔF508", "p.Phe508del", "delF508"],
    "p.Glu746_Ala750del": ["E746_A750del", "E746-A750del"],
    "p.Arg97ProfsTer23": ["p.R97Pfs*23", "p.Arg97ProfsX23"],
    "p.Val311fs": ["V311fs"],
    "c.350G>A": ["c.350G > A", "350G→A", "c.G350A", "NM_000492.4(CFTR):c.350G>A", "G to A at nucleotide 350"],
    "c.677C>T": ["C677T", "677 C/T", "677C-->T", "c.677C>T (p.Ala222Val)"],
    "c.-308G>A": ["-308G>A", "G-308A", "−308 G/A", "G to A at position -308"],
    "c.444-62C>A": ["c.444-62C>A", "c.444 - 62C > A"],
    "c.*12G>A": ["c.*12G>A"],
    "c.IVS2+1G>T": ["IVS2+1G>T", "IVS-II+1 (G>T)", "IVS2 + 1g-->t"],
    "m.3243A>G": ["m.3243A>G", "mt.3243A>G", "mt3243A>G", "chrM:3243A>G"],
    "g.140453136A>T": ["chr7:g.140453136A>T", "chr7:140453136A>T", "NC_000007.13:g.140453136A>T"],
    "r.1555a>u": ["A1555U", "r.1555a>u", "r.(1555A>U)"],
    "r.10_11insu": ["r.10_11insu", "r.10_11insU"],
    "c.31-90del": ["c.31-90del", "c.31-90delTT"],
    "c.640_641insT": ["c.640-641insT"],
    "c.-9insG": ["c.-9insG"],
    "c.[76A>C;83del]": ["c.[76A>C; 83delG]"],
    "p.Ter494Glu": ["p.X494E", "p.*494Glu"],
    "p.Ter494GluextTer12": ["p.*494Eext*12", "Ter494GluextTer12"],
    "p.Lys11del": ["p.Lys11Del", "Lys11Del", "p.K11delK", "LYS11del"],
    "p.Glu746_Thr751delinsAla": ["p.E746_T751delinsA", "E746_T751delinsA", "p.(Glu746_Thr751DelinsAla)"],
    "c.1521_1523del": ["c.1521_1523delCTT", "1521-1523del", "c.1521delCTT", "1521del3", "1521-23delCTT"],
    "c.35del": ["35delG", "c.35del", "deletion of G at nucleotide 35"],
    "c.5266dup": ["c.5266dupC"],
    "c.5382_5383insC": ["5382insC", "c.5382_5383insC"],
    "c.10_12delinsTG": ["c.10_12delAAAinsTG", "c.10_12delinsTG"],
    None: [
        "C>T",
        "rs334",
        "30-bp deletion",
        "G to C at codon 158",
        "A1166",
        "R-4Q",
        "aspirin",
        "H1N1",
        "T47",
    ],
}


@pytest.mark.parametrize(("written", "form"), [(each, form) for form, ways in FORMS.items() for each in ways])
def test_a_variant_has_one_form(written, form):
    assert to_hgvs(written) == form


def test_the_text_tells_bases_from_amino_acids():
    assert to_hgvs("A118G", "the A118G polymorphism") == "c.118A>G"
    assert to_hgvs("A673T", "the missense change A673T") == "p.Ala673Thr"
    assert to_hgvs("A3243G", "A3243G in mitochondrial DNA") == "m.3243A>G"
    assert to_hgvs("1399G>A", "1399G>A causes mtDNA depletion and mitochondrial myopathy") == "c.1399G>A"
    assert to_hgvs("G13C", "the alleles G13D, G13V and G13C") == "p.Gly13Cys"
    assert to_hgvs("A118G", "the mutant protein A118G/N40D") == "c.118A>G"
    assert to_hgvs("C215A", "the inactive mutant C215A") == "p.Cys215Ala"


def test_rs_numbers():
    assert rs_numbers("RS 334/rs7412") == ["dbSNP:rs334", "dbSNP:rs7412"]
    assert rs_numbers("carriers 12") == []


@given(
    st.lists(st.sampled_from([*"ACGTVX*=>-+_ ()/", "p.", "c.", "12", "del", "ins", "fs", "Val", "IVS", "bp"]))
)
def test_a_normal_form_is_its_own_normal_form(pieces):
    form = to_hgvs("".join(pieces))
    assert form is None or to_hgvs(form) in (form, None)


def filled(template, *parts):
    return st.tuples(*parts).map(lambda values: template.format(*values))


def either(*templates):
    return st.sampled_from(templates)


NUMBER = st.integers(1, 99_999)
BASES = st.text("ACGT", min_size=1, max_size=8)
# Offsets are the smaller number, as they nearly always are, since "1521-1523" is read as a range.
POINT = filled("{}{}{}", either("", "-", "*"), st.integers(200, 9999), either("", "+1", "-2", "+104", "-?"))
SPAN = filled("{}_{}", POINT, POINT) | filled("({}_{})_({}_?)", POINT, POINT, POINT)
INSERTED = BASES | filled("N[{}]", NUMBER) | filled("{}_{}inv", NUMBER, NUMBER) | filled("[{};4_9]", BASES)
DNA_CHANGE = st.one_of(
    filled("{}{}", POINT, either("A>G", "C>T", "=", "=/T>C", "del", "dup")),
    filled("{}{}", SPAN, either("del", "dup", "inv", "=", "|gom", "[14]", "[(60_80)]")),
    filled("{}{}{}", SPAN, either("ins", "delins"), INSERTED),
    filled("{}{}[{}]", POINT, BASES, NUMBER),
)
RESIDUE = either(*sorted(set(THREE_LETTERS.values()) - {"Ter"}))
RESIDUES = st.lists(RESIDUE, min_size=1, max_size=4).map("".join)
SITE = filled("{}{}", RESIDUE, NUMBER)
PROTEIN_CHANGE = st.one_of(
    st.tuples(SITE, RESIDUE).filter(lambda pair: pair[1] not in pair[0]).map("".join),
    filled("{}{}", SITE, either("Ter", "=", "?", "del", "dup", "fs", "ext-5", "[10]", "=/del")),
    filled("{}{}fsTer{}", SITE, RESIDUE, NUMBER | st.just("?")),
    filled("Ter{}{}extTer{}", NUMBER, RESIDUE, NUMBER | st.just("?")),
    filled("{}_{}{}", SITE, SITE, either("del", "dup") | filled("{}{}", either("ins", "delins"), RESIDUES)),
)


def descriptions(prefix, change):
    shapes = either("{0}", "{0}", "[{0};{1}]", "[{0}];[{1}]", "{0}(;){1}", "[{0}];[=]", "[({0})];[({1})]")
    return st.builds(lambda shape, *changes: f"{prefix}.{shape.format(*changes)}", shapes, change, change)


DESCRIPTION = st.one_of(
    *(descriptions(prefix, DNA_CHANGE) for prefix in "cgmn"),
    descriptions("r", DNA_CHANGE.map(lambda change: change.replace("T", "U").lower())),
    descriptions("p", PROTEIN_CHANGE),
)


@pytest.fixture(scope="module")
def tagged():
    """The variants and genes after `complete_hgvs`, given the parts that a tagger found."""
    encoder = TextEncoder(Tokenizer(models.WordLevel({"?": 0}, unk_token="?")), EMPTY, window=512)

    def complete(text, **parts):
        document, found = encoder.encode({"text": text}), []
        for name, part in parts.items():
            words = document.words_in(text.index(part), text.index(part) + len(part))
            found.append(WordSpan(words.start, words.stop - 1, int(name == "gene"), 0.7))
        spans = complete_hgvs(document, found, 0)
        return [text[document.starts[span.first] : document.ends[span.last]] for span in spans]

    return complete


@given(DESCRIPTION, either("We saw {}.", "It ({}) is rare", "NM_000546.6(TP53):{}, twice", "{}; 5 had it"))
def test_valid_hgvs_is_tagged_whole_and_is_its_own_normal_form(tagged, form, sentence):
    assert tagged(sentence.format(form)) == [form]
    assert to_hgvs(form) == form


@given(PROTEIN_CHANGE, either("p.{}", "p.({})"))
def test_one_letter_and_predicted_forms_are_found_and_spelt_out(tagged, change, shape):
    short = change.replace("Ter", "*")
    for letter, code in THREE_LETTERS.items():
        short = short.replace(code, letter)
    assert tagged(f"with {shape.format(short)} in") == [shape.format(short)]
    assert to_hgvs(shape.format(short)) == f"p.{change}"


@pytest.mark.parametrize(
    ("text", "parts", "whole"),
    [
        ("EGFR exon 19 deletions", {"gene": "EGFR exon"}, ["EGFR", "exon 19 deletions"]),
        ("Exon 20 insertion or exon 14 skipping", {}, ["Exon 20 insertion", "exon 14 skipping"]),
        ("NM_1.6(TP53):c.743G>A", {"variant": "NM_1.6(TP53):c.743G>A"}, ["c.743G>A"]),
        ("c.743G>A (p.R248Q)", {"variant": "c.743G>A (p.R248"}, ["c.743G>A", "p.R248Q"]),
        ("L858R/exon 19 deletion", {"variant": "L858R/exon 19"}, ["L858R", "exon 19 deletion"]),
        ("KRAS c.35G>A/T", {"gene": "KRAS", "variant": "c.35G>A/T"}, ["KRAS", "c.35G>A/T"]),
    ],
)
def test_a_description_replaces_the_parts_that_a_tagger_found(tagged, text, parts, whole):
    assert tagged(text, **parts) == whole


def test_what_only_resembles_hgvs_is_not_found():
    assert find_hgvs("See p.12, p.0.05, p.=0.01, n.= 4, c.1900, i.p.G12D, Fig.2A>B, exon 19 and p.S12.") == []


def test_an_allele_that_is_never_closed_does_not_stall_the_search():
    assert find_hgvs("c.[" + "1_2delinsAA;" * 5000 + " p.[" + "A1delinsAAAA;" * 5000) == []
