"""What format 2 changed in how a model reads text, and that format 1 reads it as it did."""

from collections import Counter

import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer

from dmner_cli.detection.inputs import LEXICON_COLUMN, PATTERN_COLUMNS, TextEncoder
from dmner_cli.detection.lexicon import FEATURES_PER_TYPE, FIRST, STANDS_FOR, WHOLE, Lexicon
from dmner_cli.formats import conll
from dmner_cli.records import Entry
from dmner_cli.terminology.finder import NameFinder

GENES = ["KRAS", "TME", "TMEM16A", "H3", "BDNF", "sgs1", "exo1", "recA", "Pten", "RNA", "CCR5", "PPAR gamma"]
LEXICON = Lexicon.from_entries([*(Entry(name, "Gene") for name in GENES), Entry("6-MP", "Chemical")])
TOKENIZER = Tokenizer.from_file(str(ROOT / "tests/released/model/tokenizer.json"))
NEW = TextEncoder(TOKENIZER, LEXICON, 16, short_forms={"MP": "Chemical"})
OLD = TextEncoder(TOKENIZER, LEXICON, 16, version=1)


def marked(encoder, text, kind, feature):
    document = encoder.encode({"text": text})
    column = LEXICON_COLUMN + FEATURES_PER_TYPE * LEXICON.types.index(kind) + feature
    return [word for word, mark in zip(document.words, document.features[:, column], strict=True) if mark]


@pytest.mark.parametrize(
    "parts",
    [
        "KRAS G12D",
        "H3 K27M",
        "BDNF Val66Met",
        "sgs1 Δ",
        "sgs1 Δ exo1 Δ",
        "Δ recA",
        "CCR5 Δ32",
        "sh KRAS",
        "Pten flox",
        "TMEM16A",
        "HEK293T",
        "siRNA",
        "ΔF508",
    ],
)
def test_a_word_is_cut_around_a_listed_gene_unless_it_is_listed_itself(parts):
    word = parts.replace(" ", "")
    assert NEW.encode({"text": word}).words == parts.split()
    assert OLD.encode({"text": word}).words == [word]


def test_the_parts_of_a_word_have_features_of_their_own():
    assert marked(NEW, "with KRASG12D", "Gene", WHOLE) == ["KRAS"]
    features = NEW.encode({"text": "with KRASG12D"}).features
    assert features[:, PATTERN_COLUMNS].any(1).tolist() == [False, False, True]


@given(
    st.lists(st.sampled_from(["KRASG12D", "sgs1Δexo1Δ", "ɣ", "ʼ", " ", "\n\n", "5. ", "A"])),
    st.integers(0, 40),
)
def test_cut_words_keep_their_offsets_passages_and_windows(parts, edge):
    text = "".join(parts)
    edge = min(edge, len(text))
    document = NEW.encode({"text": text, "passages": [{"start": 0, "end": edge}]})
    spans = list(zip(document.starts, document.ends, strict=True))
    assert [document.text[start:end] for start, end in spans] == document.words
    assert "".join(document.given[start:end] for start, end in spans) == "".join(text.split())
    assert [word for window in document.windows for word in document.words[window.tagged]] == document.words
    assert document.opens_passage[document.starts >= edge][:1].all()


def test_lookalikes_are_folded_for_look_up():
    assert marked(NEW, "PPARɣ", "Gene", WHOLE) == ["PPARγ"]
    assert marked(OLD, "PPARɣ", "Gene", WHOLE) == []


def test_a_list_number_is_no_part_of_a_name():
    assert marked(NEW, "6-MP", "Chemical", FIRST) == marked(OLD, "6. MP", "Chemical", FIRST) == ["6"]
    assert marked(NEW, "6. MP", "Chemical", FIRST) == []


def test_a_short_form_has_its_usual_type_unless_the_text_defines_it():
    assert marked(NEW, "MP was given", "Chemical", STANDS_FOR) == ["MP"]
    assert marked(NEW, "The motor plate (MP) and its MP", "Chemical", STANDS_FOR) == []


@pytest.mark.parametrize(
    ("name", "text", "wanted"),
    [
        ("wobble disease", "two Wobble diseases", ["Wobble diseases"]),
        ("fen allergy", "fen allergies", ["fen allergies"]),
        ("bog virus", "bog viruses", ["bog viruses"]),
        ("marsh stenosis", "marsh stenoses", ["marsh stenoses"]),
        ("vertebra", "vertebrae", ["vertebrae"]),
        ("PPI", "PPIs, PPIS and ppis", ["PPIs"]),
        ("RA", "RAS", []),
        ("vitamin A", "a vitamin as such", []),
        ("doe", "it does", []),
        ("wobble disease", "wobbles disease", []),
        ("IFN-γ", "IFN-ɣ", ["IFN-ɣ"]),
    ],
)
def test_a_listed_name_is_found_in_the_plural_and_with_lookalikes(name, text, wanted):
    found = NameFinder([Entry(name, "T")], plurals=True).find({"text": text})
    assert [text[start:end] for start, end, _ in found] == wanted


def test_a_listed_plural_keeps_its_own_type():
    finder = NameFinder([Entry("aid", "Device"), Entry("aids", "Disease")], plurals=True)
    assert [entry.type for *_, entry in finder.find({"text": "aids"})] == ["Disease"]


def test_conll_cuts_a_word_only_where_a_mention_does():
    record = {"id": "1", "text": "KRASG12D siKRAS", "entities": [{"start": 0, "end": 4, "text": "KRAS"}]}
    assert b"".join(conll.write([record], Counter())) == b"KRAS\tB\nG12D\tO\nsiKRAS\tO\n\n"
