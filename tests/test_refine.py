import json

import pytest
from conftest import jsonl, run_dmner

FOUND = {"asthma": "Disease", "gout": "Disease", "sodium chloride": None, "liver": None}


def document(name, kind, number):
    span = {"start": 3, "end": 3 + len(name)}
    record = {"id": f"doc{number}", "text": f"On {name}."}
    return record | {"entities": [span | {"type": kind}] if kind else []}, record | {"entities": [span]}


@pytest.fixture
def folder(tmp_path):
    gold, found = zip(*(document(*item, n) for n, item in enumerate([*FOUND.items()] * 3)), strict=True)
    (tmp_path / "gold.jsonl").write_text(jsonl(*gold))
    (tmp_path / "found.jsonl").write_text(jsonl(*found))
    (tmp_path / "start.tsv").write_text("asthma\tDisease\tMESH:D001249\nliver\tDisease\n")
    (tmp_path / "kb.tsv").write_text(
        "gout\tDisease\tMESH:D006073\nsodium chloride\tChemical\nlivers\tOther\n"
    )
    (tmp_path / "empty.jsonl").touch()
    return tmp_path


def refine(folder, *options, found="found.jsonl", gold="gold.jsonl", kb="kb.tsv", **more):
    return run_dmner(
        "refine", found, "--gold", gold, "-d", "start.tsv", "--kb", kb, *options, cwd=folder, **more
    )


def test_entries_on_stdout_and_the_report_on_stderr(folder):
    result = refine(folder, found="-", stdin=(folder / "found.jsonl").read_bytes())
    assert sorted(result.records, key=lambda entry: entry["name"]) == [
        {"name": "asthma", "type": "Disease", "id": "MESH:D001249"},
        {"name": "gout", "type": "Disease", "id": "MESH:D006073"},
        {"name": "livers", "type": "Other"},
        {"name": "sodium chloride", "type": "Other"},
    ]
    report = [json.loads(line) for line in result.stderr.splitlines()]
    assert [sum(step[key] for step in report) for key in ("added", "removed")] == [3, 1]
    assert (report[0]["accuracy"], report[-1]["accuracy"], report[0]["seed"]) == (0.5, 1, 1)


def test_match_then_does_what_the_report_says(folder):
    report = refine(folder, "-o", "refined.idx", "--plot", "progress.svg").records
    assert (len(report), report[-1]["accuracy"]) == (21, 1)
    matched = run_dmner("match", "-d", "refined.idx", "--rule", "nearest", "found.jsonl", cwd=folder)
    assert run_dmner("score", "gold.jsonl", "-", stdin=matched.stdout, cwd=folder).records[-1]["f1"] == 1
    assert "Accuracy on the dev spans" in (folder / "progress.svg").read_text()


def test_a_high_threshold_keeps_a_harmful_entry(folder):
    assert {"name": "liver", "type": "Disease"} in refine(folder, "--threshold", 3).records


def test_a_seed_fixes_the_dictionary(folder):
    (folder / "many.tsv").write_text("".join(f"sodium {number}\tChemical\n" for number in range(300)))
    first, again, other = (
        refine(folder, "--batch-size", 5, "--iterations", 1, "--seed", seed, kb="many.tsv").stdout
        for seed in (1, 1, 2)
    )
    assert first == again != other


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"gold": "empty.jsonl", "found": "empty.jsonl"}, "empty.jsonl: the dev set has no mention"),
        ({"gold": "found.jsonl"}, "--map-type =TYPE"),
        ({"found": "empty.jsonl"}, "do not pair up"),
        ({"found": "no-spans.jsonl"}, "no-spans.jsonl: the dev set has no detected spans"),
        ({"kb": "empty.jsonl"}, "empty.jsonl: this holds no entries"),
    ],
)
def test_bad_input(folder, files, message):
    records = map(json.loads, (folder / "found.jsonl").read_text().splitlines())
    (folder / "no-spans.jsonl").write_text(jsonl(*(record | {"entities": []} for record in records)))
    assert message in refine(folder, "-o", "refined.idx", status=1, **files).error
    assert not (folder / "refined.idx").exists()


def test_dictionaries_that_lack_the_gold_types(folder):
    (folder / "other.jsonl").write_text((folder / "gold.jsonl").read_text().replace("Disease", "Illness"))
    assert "--map-type" in refine(folder, gold="other.jsonl", status=1).error


def test_an_unknown_picture_format(folder):
    assert ".png" in refine(folder, "--plot", "progress.txt", status=2).error


def test_near_errors_finds_what_a_small_random_batch_misses(folder):
    filler = "".join(f"syndrome {number}\tDisease\n" for number in range(3000))
    (folder / "large.tsv").write_text(filler + (folder / "kb.tsv").read_text())
    options = ["--batch-size", 6, "--iterations", 3]
    salt = {"name": "sodium chloride", "type": "Other"}
    assert salt not in refine(folder, *options, kb="large.tsv").records
    assert salt in refine(folder, *options, "--near-errors", kb="large.tsv").records


def test_fragments_reject_a_partial_span(folder):
    (folder / "start.tsv").write_text("asthma\tDisease\nliver failure\tDisease\n")
    (folder / "kb.tsv").write_text("gout\tDisease\n")
    assert {"name": "liver", "type": "Other"} in refine(folder, "--fragments").records


def test_a_dictionary_with_nothing_left(folder):
    (folder / "start.tsv").write_text("liver\tDisease\n")
    (folder / "gold.jsonl").write_text(
        (folder / "gold.jsonl").read_text().replace('"start": 3', '"start": 0')
    )
    assert "removed every entry" in refine(folder, "-o", "x.idx", kb="start.tsv", status=1).error
