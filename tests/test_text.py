from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dmner_cli.text.abbreviations import find_definitions
from dmner_cli.text.names import name_key, name_words
from dmner_cli.text.passages import stretches
from dmner_cli.text.sentences import split_sentences
from dmner_cli.text.words import atoms, fold, split_words


def pieces(text, spans):
    return [text[start:end] for start, end in spans]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("IL-6 (p53).", ["IL", "-", "6", "(", "p53", ")", "."]),
        ("Sjo\u0308gren’s", ["Sjo\u0308gren", "’", "s"]),
        ("cis\xadplatin\u200b dose", ["cis\xadplatin", "dose"]),
        ("服用aspirin后", ["服", "用", "aspirin", "后"]),
        ("a\u2028b\x00c_d", ["a", "b", "c", "_", "d"]),
    ],
)
def test_words(text, words):
    assert pieces(text, split_words(text)) == words


@given(st.text())
def test_words_are_ordered_and_hold_every_letter(text):
    spans = split_words(text)
    assert all(end <= start for (_, end), (start, _) in pairwise(spans))
    assert [c for c in "".join(pieces(text, spans)) if c.isalnum()] == [c for c in text if c.isalnum()]


def test_typeset_text_is_folded():
    assert fold("TNF‐α, Sjögren’s ﬁbrosis, 5 µg, Taxol™") == "TNF-alpha, Sjogren's fibrosis, 5 mug, Taxol®"


@pytest.mark.parametrize("spelling", ["TGFβ1", "tgfbeta1", "TGFbeta1"])
def test_atoms_ignore_how_a_name_is_joined(spelling):
    assert atoms(spelling) == ("tgf", "beta", "1")


@pytest.mark.parametrize(
    "sentences",
    [
        ["We grew E. coli.", "It died (see Fig. 2).", "p53 rose."],
        ["Smith et al. 2020 agree.", "Is c. 35G>A new?", "No."],
    ],
)
def test_sentences(sentences):
    text = " ".join(sentences)
    assert pieces(text, split_sentences(text)) == sentences


def test_only_a_blank_line_ends_a_sentence():
    text = "breast\ncancer\n\nresults"
    assert pieces(text, split_sentences(text)) == ["breast\ncancer", "results"]


@given(st.text(alphabet="aB1.?) \n"))
def test_sentences_lose_no_word(text):
    assert [word for span in split_sentences(text) for word in split_words(text, *span)] == split_words(text)


def test_text_between_passages_is_a_stretch():
    record = {"text": "0123456789", "passages": [{"start": 0, "end": 3}, {"start": 5, "end": 8}]}
    assert stretches(record) == [(0, 3), (3, 5), (5, 8), (8, 10)]


def test_a_short_form_is_found_amid_any_amount_of_space():
    text = "dose (" + " " * 20_000 + "x" * 200 + " of Wilson disease ( WD )"
    assert [pieces(text, found) for found in find_definitions(text)] == [["WD", "Wilson disease"]]


@given(st.text("aBs12 ,-'`_(.", max_size=12))
def test_a_names_key_is_its_words_with_a_space_only_between_numbers(name):
    words = name_words(name)
    joined = (" " * (a[-1:].isdigit() and b[0].isdigit()) + b for a, b in pairwise(("", *words)))
    assert name_key(name) == ("".join(joined) or name)
