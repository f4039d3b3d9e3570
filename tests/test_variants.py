import pytest
from hypothesis import given
from hypothesis import strategies as st

from dmner_cli.text.variants import rs_numbers, to_hgvs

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
    "m.3243A>G": ["m.3243A>G"],
    "c.1521_1523del": ["c.1521_1523delCTT", "1521-1523del", "c.1521delCTT", "1521del3"],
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


def test_rs_numbers():
    assert rs_numbers("RS 334/rs7412") == ["dbSNP:rs334", "dbSNP:rs7412"]
    assert rs_numbers("carriers 12") == []


@given(
    st.lists(st.sampled_from([*"ACGTVX*=>-+_ ()/", "p.", "c.", "12", "del", "ins", "fs", "Val", "IVS", "bp"]))
)
def test_a_normal_form_is_its_own_normal_form(pieces):
    form = to_hgvs("".join(pieces))
    assert form is None or to_hgvs(form) in (form, None)
