import re

import pytest
from conftest import ROOT, jsonl, run_dmner
from hypothesis import given
from hypothesis import strategies as st

from dmner_cli.context.step import ContextOptions, ContextTagger
from dmner_cli.errors import InputError

LETTERS = {"n": "negated", "u": "uncertain", "h": "hypothetical", "p": "historical", "f": "family"}
CASES = (ROOT / "tests/documents/contexts.txt").read_text(encoding="utf-8").splitlines()[1:]


def marked(case):
    """A record, and the contexts wanted, from text such as "No [fever/n]"."""
    text, entities, wanted = "", [], []
    for number, part in enumerate(re.split(r"\[(.*?)\]", case.replace("\\n", "\n").replace("\\t", "\t"))):
        if number % 2:
            part, _, letters = part.partition("/")
            entities.append({"start": len(text), "end": len(text) + len(part)})
            wanted.append([LETTERS[letter] for letter in letters])
        text += part
    return {"text": text, "entities": entities}, wanted


def contexts_of(record, **options):
    (result,) = ContextTagger(**options)(record)
    return [entity["context"] for entity in result["entities"]]


@pytest.mark.parametrize("case", CASES)
def test_contexts(case):
    record, wanted = marked(case)
    assert contexts_of(record) == wanted


def test_windows_line_ends_change_nothing():
    for case in CASES:
        record, wanted = marked(case.replace("\\n", "\r\n"))
        assert contexts_of(record) == wanted, case


def test_the_command_names_the_words_that_decided_and_keeps_the_rest():
    record, _ = marked("😀 Her aunt doesn’t have [gout]. He has [acne].")
    record["context"] = {"ward": 7}
    record["entities"][1] |= {"context": "old", "cues": [1], "note": "kept"}
    bare = [{"id": "b", "text": "No."}, {"id": "c", "text": "", "entities": []}]
    first, *rest = run_dmner("context", stdin=jsonl(record, *bare)).records
    gout, acne = first["entities"]
    assert [(first["text"][cue["start"] : cue["end"]], cue["context"]) for cue in gout["cues"]] == [
        ("n’t", "negated"),
        ("aunt", "family"),
    ]
    assert (acne["context"], acne["note"], "cues" in acne) == ([], "kept", False)
    assert first["context"] == {"ward": 7} and rest == bare


def test_nested_mentions_share_a_context_and_hide_their_words():
    text = "No lung cancer. Migraine without aura."
    entities = [{"start": a, "end": b} for a, b in [(3, 14), (8, 14), (16, 37), (33, 37)]]
    assert contexts_of({"text": text, "entities": entities}) == [["negated"], ["negated"], [], []]


def test_a_cue_stays_in_its_passage():
    record, _ = marked("A trial without [placebo] [Aspirin] and [heparin]")
    record["passages"] = [{"start": 0, "end": 23}, {"start": 24, "end": len(record["text"])}]
    assert contexts_of(record) == [["negated"], [], []]


@pytest.mark.parametrize("separator", ["\t", ",", ", "])
def test_a_user_s_cues_add_to_the_bundled_ones_and_replace_them(tmp_path, separator):
    lines = [
        "\ufeffphrase|context|direction",
        "# German",
        "Kein|Negated",
        "ø|negated",
        "ausgeschlossen|negated|backward",
        "aber|end",
        "",
        "possible|none",
        "Familienanamnese|family|heading",
    ]
    (file := tmp_path / "cues.tsv").write_text("\r\n".join(lines).replace("|", separator), encoding="utf-8")
    record, wanted = marked(
        "kein [Fieber/n] aber [Husten]. Ø [Ödem/n]. [Gicht/n] ausgeschlossen. Possible [gout], no [rash/n].\n"
        "Familienanamnese: [Krebs/f]"
    )
    assert contexts_of(record, cues=file) == wanted


@pytest.mark.parametrize(
    ("line", "problem"),
    [("kein", "is not a cue"), ("kein\tdenied", "not a context"), ("kein\tnegated\tup", "not a direction")],
)
def test_a_bad_cue_is_named_by_its_line(tmp_path, line, problem):
    (file := tmp_path / "cues.tsv").write_text(f"ohne\tnegated\n{line}\n")
    with pytest.raises(InputError, match=f"cues.tsv, line 2: .*{problem}"):
        ContextTagger(cues=file)


def test_a_header_may_order_the_columns_and_accents_may_be_decomposed(tmp_path):
    (file := tmp_path / "cues.csv").write_text(
        "Context;Phrase\nnegated;ne\u0301gatif pour\n", encoding="utf-8"
    )
    record, wanted = marked("Négatif pour [VIH/n]")
    assert contexts_of(record, cues=file) == wanted
    file.write_text("context,phrase\n")
    with pytest.raises(InputError, match="has no cues"):
        ContextTagger(cues=file)


def test_a_batch_sees_a_change_of_cues(tmp_path):
    (file := tmp_path / "cues.tsv").write_text("kein\tnegated\n")
    before = ContextOptions(cues=[file]).identity()
    file.write_text("kein\tuncertain\n")
    assert ContextOptions(cues=[file]).identity() != before


PIECES = sorted({piece for case in CASES for piece in re.findall(r"\w+|\W", case)} | {"\n", "\r", "İ", "\t"})
MARKS = ["no", "not", "if", "mother", "absent", "(", ")", ",", ":", "-", "?", ".", "\n", "and", "was", " "]


@given(st.lists(st.tuples(st.sampled_from(PIECES) | st.sampled_from(MARKS), st.booleans(), st.booleans())))
def test_any_text_gives_cues_outside_the_mention_and_the_same_result_twice(pieces):
    text, entities = "", []
    for piece, is_mention, spaced in pieces:
        entities += [{"start": len(text), "end": len(text) + len(piece)}] * is_mention
        text += piece + " " * spaced
    (result,) = ContextTagger()({"text": text, "entities": entities})
    assert list(ContextTagger()(result)) == [result]
    for entity in result["entities"]:
        assert [cue["context"] for cue in entity.get("cues", ())] == entity["context"]
        for cue in entity.get("cues", ()):
            assert 0 <= cue["start"] < cue["end"] <= len(text)
            assert cue["end"] <= entity["start"] or cue["start"] >= entity["end"]
