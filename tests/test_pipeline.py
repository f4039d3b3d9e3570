"""Steps and pipelines from Python, and the options that they share with the commands."""

import itertools
import math

import pytest
from conftest import ROOT, jsonl, run_dmner

import dmner

TERMS = ROOT / "docs" / "examples" / "terms.tsv"
ASTHMA = {"text": "She has asthma.", "entities": [{"start": 8, "end": 14, "type": "Disease"}]}


@pytest.fixture(scope="module")
def pipeline():
    return dmner.Pipeline(dmner.Detector("fast"), dmner.Matcher())


def test_a_pipeline_gives_what_the_commands_do(pipeline):
    texts = ["Aspirin eased the migraine.", "Mice lacking TP53 get cancer."]
    detected = run_dmner("detect", "-m", "fast", stdin="\n".join(texts)).stdout
    assert list(pipeline(texts)) == run_dmner("match", stdin=detected).records


def test_an_endless_input_is_read_only_as_far_as_needed(pipeline):
    numbers = itertools.count()
    results = pipeline(f"Dose {number} of aspirin." for number in numbers)
    assert [record["id"] for record in itertools.islice(results, 3)] == ["1", "2", "3"]
    assert next(numbers) == 3


def test_a_table_is_refused_and_a_gap_in_a_column_can_be_skipped(pipeline):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"abstract": ["Gout.", None, "Asthma."]})
    with pytest.raises(dmner.DmnerError, match="pass one column"):
        dmner.detect(frame)
    with pytest.raises(dmner.DmnerError, match=r"document 2: .*on_error='skip'"):
        list(pipeline(frame["abstract"]))
    records = list(dmner.Pipeline(*pipeline.steps, on_error="skip")(frame["abstract"]))
    table = pandas.DataFrame(dmner.table(records))
    assert table[["id", "ids"]].to_numpy().tolist() == [["1", "MESH:D006073"], ["3", "MESH:D001249"]]


def test_bare_names_are_linked():
    records = dmner.match_names(["warfarin", "", "qqq"], dictionaries=TERMS)
    assert records == run_dmner("match", "--names", "-d", TERMS, stdin="warfarin\n\nqqq\n").records
    assert records[0]["entities"][0]["ids"] == ["LAB:2"]


@pytest.mark.parametrize(
    "options",
    [{"top_k": -1}, {"top_k": 1.5}, {"min_similarity": math.nan}, {"min_similarity": 80}, {"on_error": "x"}],
)
def test_a_value_that_could_only_mislead_is_refused(options):
    with pytest.raises(dmner.DmnerError, match=next(iter(options))):
        dmner.match([], **options)


@pytest.mark.parametrize("form", ["default", "list", "index"])
def test_a_renamed_type_is_linked_with_any_form_of_dictionary(form, tmp_path):
    (terms := tmp_path / "terms.tsv").write_text("asthma\tDisease\tMESH:D001249\n")
    source = {"default": "default", "list": terms, "index": tmp_path / "x.idx"}[form]
    if form == "index":
        run_dmner("index", terms, "-o", source)
    done = run_dmner("match", "-d", source, "--map-type", "Disease=Condition", stdin=jsonl(ASTHMA))
    (entity,) = done.records[0]["entities"]
    assert (entity["type"], entity["ids"], done.stderr) == ("Condition", ["MESH:D001249"], "")


@pytest.mark.parametrize("command", [["match"], ["filter"]])
def test_an_unknown_type_is_named_beside_the_known_ones(command):
    warning = run_dmner(*command, "--types", "Diseases", stdin=jsonl(ASTHMA)).stderr
    assert "type Diseases" in warning and "Variant, Disease," in warning
    assert run_dmner(*command, "--types", "gene", stdin=jsonl(ASTHMA)).stderr == ""


@pytest.mark.parametrize("command", [["match", "-d"], ["detect", "--always"]])
def test_a_dictionary_has_an_encoding_of_its_own(command, tmp_path):
    (terms := tmp_path / "terms.tsv").write_text("name\ttype\tid\nShe\tPronoun\tX:1\n", "utf-16")
    record = jsonl(
        {"text": "She has asthma.", "entities": [{"start": 0, "end": 3}] * (command[0] == "match")}
    )
    assert "--dictionary-encoding" in run_dmner(*command, terms, stdin=record, status=1).error
    done = run_dmner(*command, terms, "--dictionary-encoding", "utf-16", stdin=record)
    assert done.records[0]["entities"][0]["type"] == "Pronoun"
