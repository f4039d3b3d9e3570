import json
import shutil
import signal
import subprocess
import sys

import pytest
from conftest import DMNER, ROOT, jsonl, run_dmner
from hypothesis import given
from hypothesis import strategies as st

from dmner_cli.detection.loading import load_detector

SAMPLE = (ROOT / "docs/sample.txt").read_text()


@pytest.fixture(scope="module", params=["default", "fast"])
def detector(request):
    return load_detector(request.param)


def mentions(entities):
    return [(entity["text"], entity["type"]) for entity in entities]


def detected(*options, stdin):
    (record,) = run_dmner("detect", *options, stdin=stdin).records
    return mentions(record["entities"])


def test_all_six_types(detector):
    text = "The KRAS G12D mutation made HeLa cells resistant to paclitaxel, and caused lung cancer in mice."
    assert mentions(detector.find({"text": text})) == [
        ("KRAS", "Gene"),
        ("G12D", "Variant"),
        ("HeLa", "CellLine"),
        ("paclitaxel", "Chemical"),
        ("lung cancer", "Disease"),
        ("mice", "Species"),
    ]


@given(before=st.text(), after=st.text())
def test_offsets_are_exact_in_any_unicode(detector, before, after):
    text = f"{before}. She was treated with methotrexate for years. {after}"
    entities = detector.find({"text": text})
    assert all(text[entity["start"] : entity["end"]] == entity["text"] for entity in entities)
    assert (len(before) + 23, "methotrexate") in [(entity["start"], entity["text"]) for entity in entities]


@pytest.mark.parametrize("joint", [". ", " and "])
def test_nothing_is_truncated(detector, joint):
    text = joint.join(["They had multiple sclerosis for a long time"] * 150)
    assert mentions(detector.find({"text": text})) == [("multiple sclerosis", "Disease")] * 150


@pytest.mark.parametrize("symbol", ["REST", "SET", "IMPACT"])
def test_a_symbol_is_told_from_the_word_that_it_spells(symbol):
    text = f"We cloned the {symbol} gene, and the {symbol.lower()} of the study follows."
    assert mentions(load_detector().find({"text": text})) == [(symbol, "Gene")]


def test_no_mention_crosses_a_passage(detector):
    record = {"text": "A study of lung cancer is reported.", "passages": [{"start": 0, "end": 15}]}
    assert [entity["text"] for entity in detector.find({"text": record["text"]})] == ["lung cancer"]
    assert not any(entity["start"] < 15 < entity["end"] for entity in detector.find(record))


def test_a_result_depends_on_neither_its_neighbours_nor_the_threads():
    records = [{"id": str(number), "text": line} for number, line in enumerate(SAMPLE.splitlines())]
    forwards = run_dmner("detect", "--threads", "1", stdin=jsonl(*records)).stdout.splitlines()
    backwards = run_dmner("detect", "--threads", "3", stdin=jsonl(*records[::-1])).stdout.splitlines()
    assert len(forwards) == len(records) and forwards == backwards[::-1]


def test_an_answer_comes_while_the_pipe_is_open():
    with subprocess.Popen([*DMNER, "detect"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for name in "asthma", "psoriasis":
            process.stdin.write(f"She has {name}.\n".encode())
            process.stdin.flush()
            assert mentions(json.loads(process.stdout.readline())["entities"]) == [(name, "Disease")]


def test_a_closed_pipe_ends_quietly_though_the_input_is_open():
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*DMNER, "detect"], **pipes) as process:
        process.stdout.close()
        process.stdin.write(SAMPLE.encode())
        process.stdin.flush()
        assert (process.wait(), process.stderr.read()) == (141, b"")


def test_an_interrupt_does_not_wait_for_a_long_record():
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*DMNER, "detect", "--threads", "2"], **pipes) as process:
        process.stdin.write(b"Gout.\n" + b"She has asthma. " * 500_000 + b"\n")
        process.stdin.flush()
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stdout.read(), process.stderr.read()) == (130, b"", b"")


def test_records_before_a_bad_one_are_written():
    result = run_dmner("detect", stdin=jsonl(*[{"text": "She has asthma."}] * 9) + '{"text": \n', status=1)
    assert len(result.records) == 9 and "line 10" in result.error


def test_empty_input_and_empty_text():
    assert run_dmner("detect").stdout == b""
    assert detected(stdin=jsonl({"text": " "})) == []


OWN = {"text": "She has asthma and gout.", "year": 2020, "annotated_types": ["Ill"]}
OWN["entities"] = [{"start": 8, "end": 14, "type": "Ill", "note": "mine"}]


def test_entities_are_replaced_and_other_keys_pass():
    (record,) = run_dmner("detect", stdin=jsonl(OWN)).records
    assert mentions(record["entities"]) == [("asthma", "Disease"), ("gout", "Disease")]
    assert record["year"] == 2020 and "annotated_types" not in record


def test_keep_adds_to_the_entities():
    (record,) = run_dmner("detect", "--keep", stdin=jsonl(OWN)).records
    assert mentions(record["entities"]) == [("asthma", "Ill"), ("gout", "Disease")]
    assert record["entities"][0]["note"] == "mine"


def test_always_tags_a_list_over_the_model(tmp_path):
    (tmp_path / "organs.txt").write_text("lung\nleft femur\n")
    found = detected(
        "--always",
        tmp_path / "organs.txt",
        "--type",
        "Organ",
        stdin="Lung cancer and gout in the left femurs.",
    )
    assert found == [("Lung", "Organ"), ("gout", "Disease"), ("left femurs", "Organ")]


@pytest.mark.parametrize("option", ["--always", "-d"])
def test_an_empty_list_of_names_is_an_error(tmp_path, option):
    (tmp_path / "organs.txt").touch()
    result = run_dmner("detect", option, tmp_path / "organs.txt", "--type", "Organ", stdin="Gout.", status=1)
    assert result.stdout == b""
    assert "organs.txt: this holds no entries" in result.error


def test_a_listed_name_of_type_other_is_never_tagged(tmp_path):
    (tmp_path / "stop.tsv").write_text("asthma\tOther\n")
    assert detected("--always", tmp_path / "stop.tsv", stdin=OWN["text"]) == [("gout", "Disease")]


def test_detect_leaves_no_usage_reports(tmp_path, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert detected(stdin="She has gout.") and {each.name for each in tmp_path.iterdir()} <= {"dmner"}


@pytest.mark.parametrize("option", ["-d", "--always"])
def test_a_dictionary_cannot_take_the_input(option):
    assert "standard input" in run_dmner("detect", option, "-", stdin="gout\tDisease\n", status=2).error


@pytest.mark.parametrize("kind", ["Gene", "Chemical"])
def test_a_dictionary_steers_the_model(tmp_path, kind):
    (tmp_path / "names.tsv").write_text(f"vorlak\t{kind}\n")
    assert detected("-d", tmp_path / "names.tsv", stdin="We studied the role of vorlak.") == [
        ("vorlak", kind)
    ]


def test_names_of_a_type_that_the_model_lacks_get_a_warning(tmp_path):
    (tmp_path / "names.tsv").write_text("femur\tOrgan\n")
    assert "no type Organ" in run_dmner("detect", "-d", tmp_path / "names.tsv").stderr


def from_the_future(content):
    return json.dumps(json.loads(content) | {"format_version": 99}).encode()


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("model.onnx", lambda content: content[:1000], "damaged (model.onnx has changed"),
        ("lexicon.npz", None, "damaged"),
        ("model.json", lambda content: content[:50], "damaged"),
        ("model.json", lambda content: b"[]", "damaged"),
        ("model.json", None, "no model folder"),
        ("model.json", from_the_future, "format version 99, and this dmner reads up to 2; upgrade dmner"),
    ],
)
def test_a_bad_model_is_named(tmp_path, name, change, message):
    file = shutil.copytree(ROOT / "models/fast", tmp_path / "model") / name
    if change:
        file.write_bytes(change(file.read_bytes()))
    else:
        file.unlink()
    error = run_dmner("detect", "-m", file.parent, status=1).error
    assert str(file.parent) in error and message in error


def test_a_missing_model_is_named(tmp_path):
    assert "no such model" in run_dmner("detect", "-m", tmp_path / "gone", status=1).error


@pytest.mark.parametrize(
    ("arguments", "status"),
    [(["detect"], 0), (["detect", "-m", "some/tagger"], 1), (["train", "-o", "x"], 1)],
)
def test_without_torch(tmp_path, arguments, status):
    program = "import sys; sys.modules['torch'] = None; from dmner_cli.commands.app import main; main()"
    command = [sys.executable, "-c", program, *arguments]
    done = subprocess.run(command, input="Gout.", text=True, capture_output=True, cwd=tmp_path)
    assert (done.returncode, done.stderr.count("'train' extra")) == (status, status)
