import pytest
from conftest import jsonl, run_dmner
from hypothesis import given
from hypothesis import strategies as st

from dmner_cli.labelling.weak import Labeller, with_phrases
from dmner_cli.records import Entry
from dmner_cli.terminology.finder import NameFinder

TRUSTED = [Entry("cancer", "Disease", "X:1"), Entry("lung cancer", "Disease"), Entry("IL-6", "Gene")]


def shown(record):
    text = record["text"]
    return (
        [(text[e["start"] : e["end"]], e.get("type")) for e in record["entities"]],
        [text[span["start"] : span["end"]] for span in record["unknown"]],
    )


def label(text, trusted=TRUSTED, unknown=(), abbreviations=False, **fields):
    labeller = Labeller(trusted, [Entry(name, "Any") for name in unknown], abbreviations=abbreviations)
    return labeller.label({"id": "1", "text": text, **fields})


@pytest.mark.parametrize(
    ("names", "text", "found"),
    [
        (["lung", "lung cancer", "cancer cells"], "Lung\ncancer cells", ["Lung\ncancer"]),
        (["IL-6", "TNF-alpha"], "IL6, il 6, IL-60 and TNF‐α", ["IL6", "il 6", "TNF‐α"]),
        (["WAS"], "It was WAS.", ["WAS"]),
        (["Mg", "As", "Gout"], "5 mg of Mg, as for gout", ["Mg", "gout"]),
        (["rat"], "The ratio of rats to a rat", ["rat"]),
        (["a b c d", "b c"], "a b c e", ["b c"]),
        (["-", ""], "a - b", []),
    ],
)
def test_finding_names(names, text, found):
    matches = NameFinder(Entry(name, "T") for name in names).find({"id": "1", "text": text})
    assert [text[start:end] for start, end, _ in matches] == found


WORDS = st.lists(st.sampled_from(["ab", "cd", "ef"]), min_size=1, max_size=4).map(tuple)


@given(st.sets(WORDS, max_size=8), st.lists(WORDS, max_size=8))
def test_finding_equals_trying_every_name_at_every_word(names, parts):
    words, expected, first = sum(parts, ()), [], 0
    while first < len(words):
        size = max((len(name) for name in names if words[first : first + len(name)] == name), default=0)
        expected += [(3 * first, 3 * (first + size) - 1)] * bool(size)
        first += size or 1
    finder = NameFinder(Entry(" ".join(name), "T") for name in names)
    assert [match[:2] for match in finder.find({"id": "1", "text": " ".join(words)})] == expected


def test_no_match_crosses_a_passage():
    record = label("The lung cancer", passages=[{"start": 0, "end": 8}, {"start": 9, "end": 15}])
    assert shown(record) == ([("cancer", "Disease")], [])


def test_trusted_and_unknown_names_compete_by_length():
    record = label(
        "Lung cancer, breast cancer and gout.", unknown=["breast cancer", "lung", "gout", "lung cancer"]
    )
    assert shown(record) == ([("Lung cancer", "Disease")], ["breast cancer", "gout"])
    assert record["annotated_types"] == ["Disease", "Gene"]


def test_an_other_entry_is_neither_trusted_nor_unknown():
    record = label("Tropic of Cancer", [*TRUSTED, Entry("Tropic of Cancer", "Other")], unknown=["tropic"])
    assert shown(record) == ([], [])


def test_a_function_word_is_no_name_unless_it_is_in_capitals():
    names = [Entry("or", "Chemical"), Entry("In", "Chemical"), Entry("all", "Disease")]
    assert shown(label("In all or some, ALL returned.", names)) == ([("ALL", "Disease")], [])


def test_gold_wins():
    gold = [{"start": 0, "end": 13, "type": "Complex", "note": "mine"}]
    text = "IL-6 receptor, IL-6 and cancer"
    partial = label(text, unknown=["receptor"], entities=gold)
    assert shown(partial) == ([("IL-6 receptor", "Complex"), ("IL-6", "Gene"), ("cancer", "Disease")], [])
    assert partial["entities"][0] == gold[0]
    complete = label(text, entities=gold, annotated_types=["Complex", "Disease"])
    assert shown(complete) == ([("IL-6 receptor", "Complex"), ("IL-6", "Gene")], [])


def test_short_forms():
    text = "Lung cancer (LC) and heart failure (HF). LC worsens HF."
    assert shown(label(text, abbreviations=True)) == (
        [("Lung cancer", "Disease"), ("LC", "Disease"), ("LC", "Disease")],
        ["HF", "HF"],
    )


def test_phrases_are_collocations_and_words_spelled_like_the_trusted():
    drugs = [Entry(name, "Chemical") for name in ("erythromycin", "streptomycin", "vancomycin")]
    settings = ["ward", "clinic", "home", "hospital", "school", "camp", "office", "prison", "ship"]
    texts = [f"Patients in the {place} were given rest." for place in settings]
    texts += [f"We gave {drug.name} for torsade pointes." for drug in drugs]
    texts += ["Neomycin was used in the ward, with torsade pointes."]
    records = list(with_phrases(label(text, drugs) for text in texts))
    assert shown(records[-1]) == ([], ["Neomycin", "torsade pointes"])
    assert shown(records[-2]) == ([("vancomycin", "Chemical")], ["torsade pointes"])


def test_the_command(tmp_path):
    (tmp_path / "trusted.tsv").write_text("liver\tAnatomy\tUBERON:0002107\n")
    (tmp_path / "maybe.txt").write_text("bile duct\n")
    command = ["label", "-d", tmp_path / "trusted.tsv", "--unknown", tmp_path / "maybe.txt", "--phrases"]
    first = run_dmner(*command, stdin=jsonl({"id": "a", "text": "Liver and bile duct.", "year": 2020}))
    assert first.records == [
        {
            "id": "a",
            "text": "Liver and bile duct.",
            "year": 2020,
            "entities": [
                {"start": 0, "end": 5, "text": "Liver", "type": "Anatomy", "ids": ["UBERON:0002107"]}
            ],
            "annotated_types": ["Anatomy"],
            "unknown": [{"start": 10, "end": 19}],
        }
    ]
    assert run_dmner(*command, stdin=first.stdout).records == first.records
    assert run_dmner(*command).stdout == b""


def test_a_large_dictionary_is_cached_by_content_and_finds_what_a_small_one_does(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "a cache?"))
    rows = (
        "lung\tAnatomy\nlung cancer type 2\tDisease\tX:2\nWAS\tGene\tG:1\nIL6\tGene\tG:2\nIL-6\tGene\tG:3\n"
    )
    small, large = tmp_path / "small.tsv", tmp_path / "large.tsv"
    small.write_text(rows)
    large.write_text(rows + "".join(f"lungfish {number}\tGene\n" for number in range(50_000)))

    def labelled(dictionary):
        text = "Lung cancer type 1, lung cancer type 2, Was, WAS, il 6 and gout."
        return run_dmner("label", "-d", dictionary, stdin=text).records[0]

    expected = labelled(small)
    assert [name for name, _ in shown(expected)[0]] == ["Lung", "lung cancer type 2", "WAS", "il 6"]
    assert labelled(large) == expected
    (cached,) = tmp_path.rglob("*.sqlite")
    written = cached.stat().st_ino
    assert labelled(large) == expected and cached.stat().st_ino == written
    cached.write_bytes(cached.read_bytes()[:100_000])
    assert labelled(large) == expected
    large.write_text(large.read_text() + "gout\tDisease\n")
    assert shown(labelled(large))[0][-1] == ("gout", "Disease")


def test_nothing_to_label_from(tmp_path):
    assert "give -d" in run_dmner("label", status=2).error
    (tmp_path / "empty.tsv").touch()
    assert "empty.tsv" in run_dmner("label", "-d", tmp_path / "empty.tsv", status=1).error
