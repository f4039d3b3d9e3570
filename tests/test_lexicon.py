import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from dmner_cli.detection.lexicon import FIRST, LAST, LONGEST, MIDDLE, TYPICAL, WHOLE, Lexicon, hash_word
from dmner_cli.records import Entry
from dmner_cli.text.words import split_words


def features(lexicon, text):
    return lexicon.features([hash_word(text[start:end]) for start, end in split_words(text)])


def places(lexicon, text, kind, offset=0):
    rows = features(lexicon, text)[:, lexicon.types.index(kind), offset : offset + 4]
    return ["".join(letter for letter, on in zip("WFML", row, strict=True) if on) for row in rows]


LEXICON = Lexicon.from_entries(
    [
        Entry("breast cancer", "Disease"),
        Entry("cancer", "Disease"),
        Entry("Breast Cancer Antigen", "Gene"),
        Entry("IL6", "Gene"),
        Entry("INA", "Gene"),
    ]
)


def test_names_match_whatever_their_case_punctuation_and_number():
    assert places(LEXICON, "Breast cancers", "Disease") == ["F", "WL"]
    assert places(LEXICON, "IL-6 and il6", "Gene") == ["F", "M", "L", "", "W"]


def test_names_are_found_all_through_a_long_text():
    assert places(LEXICON, "breast cancer antigen " * 5000, "Gene") == ["F", "M", "L"] * 5000


def test_names_match_whole_words_only():
    assert places(LEXICON, "in a IL60 xIL6", "Gene") == ["", "", "", ""]


def test_a_name_within_a_longer_one_is_not_longest():
    assert places(LEXICON, "breast cancer antigen", "Disease", LONGEST) == ["", "", ""]
    assert places(LEXICON, "breast cancer antigen", "Gene", LONGEST) == ["F", "M", "L"]


def test_a_word_that_recurs_in_a_type_is_typical_of_it():
    assert features(LEXICON, "cancer")[0, :, TYPICAL].tolist() == [True, False]


def test_saving_and_merging_keep_every_name(tmp_path):
    LEXICON.save(tmp_path / "lexicon.npz")
    more = Lexicon.from_entries([Entry("femur", "Anatomy"), Entry("TP53", "Gene")])
    loaded = Lexicon.load(tmp_path / "lexicon.npz")
    merged = loaded.merged(more, new_types=True)
    assert merged.types == ("Disease", "Gene", "Anatomy")
    assert places(merged, "femur TP53 IL6", "Gene") == ["", "W", "W"]
    assert places(merged, "femur TP53 IL6", "Anatomy") == ["W", "", ""]
    assert not features(loaded.merged(more, new_types=False), "femur").any()


WORDS = st.sampled_from(["ab", "cd", "ef"])


@given(st.lists(st.lists(WORDS, min_size=1, max_size=4), min_size=1), st.lists(WORDS, max_size=12))
def test_features_equal_a_plain_search(names, words):
    lexicon = Lexicon.from_entries(Entry(" ".join(name), "T") for name in names)
    found = [(i, j) for i in range(len(words)) for j in range(i, len(words)) if words[i : j + 1] in names]
    expected = np.zeros((len(words), 8), bool)
    for i, j in found:
        contained = any(a <= i and j <= b and (a, b) != (i, j) for a, b in found)
        for offset in [0] if contained else [0, LONGEST]:
            for at in range(i, j + 1):
                place = WHOLE if i == j else FIRST if at == i else LAST if at == j else MIDDLE
                expected[at, offset + place] = True
    assert (features(lexicon, " ".join(words))[:, 0, :8] == expected).all()
