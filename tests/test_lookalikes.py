import pytest

from dmner_cli.text.lookalikes import fold_lookalikes


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("PPARɣ", "PPARγ"),
        ("ɑ-synuclein", "α-synuclein"),
        ("IL-1ꞵ", "IL-1β"),
        ("APOE ɛ4", "APOE ε4"),
        ("NF-ĸ\N{GREEK CAPITAL LETTER BETA}", "NF-κB"),
        ("Crohnʼs", "Crohn's"),
        ("Wilms´ tumour", "Wilms' tumour"),
        ("BR\N{CYRILLIC CAPITAL LETTER ES}A1", "BRCA1"),
    ],
)
def test_a_lookalike_becomes_the_character_meant(typed, meant):
    assert fold_lookalikes(typed) == meant


@pytest.mark.parametrize("text", ["TNF-α and ΔF508", "Sjögren, Þórður", "язва желудка", "Καρκίνος"])
def test_other_text_is_left_alone(text):
    assert fold_lookalikes(text) == text


def test_offsets_hold():
    text = "".join(map(chr, range(0xD800)))
    assert len(fold_lookalikes(text)) == len(text)
