import json
import shlex
import subprocess
from fractions import Fraction

import pytest
from conftest import DMNER, jsonl, run_dmner
from hypothesis import given
from hypothesis import strategies as st

from dmner_cli.ensemble.voting import Election, Voter

TEXT = "Acute renal failure after cisplatin."
FAILURE, ACUTE, DRUG = (6, 19), (0, 19), (26, 35)


def run(*spans, **fields):
    """A record with entities given as ((start, end), type, ids...)."""
    entities = [
        {"start": start, "end": end, "text": TEXT[start:end]}
        | ({"type": kind} if kind else {})
        | ({"ids": ids} if ids else {})
        for (start, end), kind, *ids in spans
    ]
    return {"id": "doc", "text": TEXT, "entities": entities} | fields


def elect(*runs, weights=None, min_votes=None):
    voters = [Voter(str(n), Fraction(weight)) for n, weight in enumerate(weights or [1] * len(runs))]
    entities = Election(voters, min_votes).result(runs)["entities"]
    return [((e["start"], e["end"]), e.get("type"), e["votes"]) for e in entities]


def files(folder, *runs):
    paths = [folder / f"run{number}.jsonl" for number in range(len(runs))]
    for path, records in zip(paths, runs, strict=True):
        path.write_text(jsonl(*records))
    return paths


DISEASE, GENE, LONGER, NOTHING = (
    run((FAILURE, "Disease")),
    run((FAILURE, "Gene")),
    run((ACUTE, "Disease")),
    run(),
)


@pytest.mark.parametrize(
    ("runs", "options", "expected"),
    [
        ([DISEASE, DISEASE, NOTHING], {}, [(FAILURE, "Disease", 2)]),
        ([DISEASE, NOTHING, NOTHING], {}, []),
        ([NOTHING, DISEASE], {}, [(FAILURE, "Disease", 1)]),
        ([GENE, DISEASE, DISEASE], {}, [(FAILURE, "Disease", 2)]),
        ([GENE, DISEASE, NOTHING], {}, [(FAILURE, "Gene", 1)]),
        ([GENE, DISEASE, NOTHING, NOTHING], {}, []),
        ([DISEASE, run((FAILURE, "Other")), NOTHING], {}, []),
        ([run((FAILURE, None)), DISEASE, NOTHING], {}, [(FAILURE, "Disease", 2)]),
        ([run((FAILURE, None)), NOTHING], {}, [(FAILURE, None, 1)]),
        ([DISEASE, NOTHING, NOTHING], {"weights": [2, 1, 1]}, [(FAILURE, "Disease", 1)]),
        ([DISEASE, NOTHING, NOTHING], {"min_votes": 1}, [(FAILURE, "Disease", 1)]),
        ([DISEASE, DISEASE, GENE], {"min_votes": 3}, []),
        ([DISEASE, LONGER], {}, [(ACUTE, "Disease", 1)]),
        ([DISEASE, DISEASE, LONGER], {"min_votes": 1}, [(FAILURE, "Disease", 2)]),
        (
            [run((ACUTE, "Disease"), (FAILURE, "Disease")), LONGER],
            {},
            [(ACUTE, "Disease", 2), (FAILURE, "Disease", 1)],
        ),
        ([DISEASE, *[run(annotated_types=["Chemical"])] * 2], {}, [(FAILURE, "Disease", 1)]),
    ],
)
def test_rules(runs, options, expected):
    assert elect(*runs, **options) == expected


def test_the_commonest_ids_win_with_their_own_name():
    runs = [run((DRUG, "Chemical", *ids)) for ids in ([], [], [], ["X:1"], ["X:2"], ["X:2"])]
    runs[3]["entities"][0]["name"], runs[4]["entities"][0]["name"] = "one", "two"
    (entity,) = Election([Voter("")] * 6).result(runs)["entities"]
    assert (entity["ids"], entity["name"], entity["votes"]) == (["X:2"], "two", 6)


@given(st.sets(st.tuples(st.integers(0, 9), st.integers(1, 5), st.sampled_from("AB"))))
def test_runs_that_agree_come_out_unchanged(spans):
    spans = [((start, start + length), kind) for start, length, kind in sorted(spans)]
    assert elect(*[run(*spans)] * 3) == [(*span, 3) for span in spans]
    assert Election([Voter("")] * 3).disagreements([run(*spans)] * 3)["entities"] == []


def test_process_substitutions_and_other_formats(tmp_path):
    (first,) = files(tmp_path, [run((FAILURE, "Disease"), (DRUG, "Chemical"), note="mine")])
    (tmp_path / "other.pubtator").write_text(f"doc|t|{TEXT}\ndoc\t0\t19\tAcute renal failure\tDisease\n\n")
    command = f"{shlex.join(DMNER)} vote <(cat {first}) <(cat other.pubtator) - --weights 0.1,0.3,0.2"
    done = subprocess.run(
        ["bash", "-c", command], input=first.read_bytes(), cwd=tmp_path, capture_output=True, check=True
    )
    record = json.loads(done.stdout)
    assert [(e["text"], e["votes"]) for e in record["entities"]] == [
        ("Acute renal failure", 1),
        ("cisplatin", 2),
    ]
    assert record["note"] == "mine"


def test_writes_before_the_input_ends(tmp_path):
    (path,) = files(tmp_path, [DISEASE, DISEASE])
    with subprocess.Popen(
        [*DMNER, "vote", path, "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:
        process.stdin.write(jsonl(DISEASE).encode())
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["entities"][0]["votes"] == 2
        process.communicate(jsonl(DISEASE).encode())
    assert process.returncode == 0


def test_disagreements(tmp_path):
    paths = files(
        tmp_path,
        [DISEASE, run((FAILURE, "Disease"), (DRUG, "Chemical", "X:1"))],
        [DISEASE, run((FAILURE, "Gene"), (DRUG, "Chemical", "X:2"))],
        [DISEASE, run((ACUTE, "Disease"))],
    )
    (record,) = run_dmner("vote", *paths, "--disagreements").records
    assert [(e["text"], e["type"], e["kept"], e["disagreement"]) for e in record["entities"]] == [
        ("Acute renal failure", "Disease", False, ["boundary"]),
        ("renal failure", "Disease", True, ["boundary", "type"]),
        ("renal failure", "Gene", False, ["boundary", "type"]),
        ("cisplatin", "Chemical", True, ["missing", "ids"]),
    ]
    assert record["entities"][-1]["runs"] == [
        {"run": str(paths[0]), "ids": ["X:1"]},
        {"run": str(paths[1]), "ids": ["X:2"]},
    ]


ONE, TWO, THREE = ({"id": f"PMC{n}", "text": f"Text {n}."} for n in (1, 2, 3))


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ([ONE, THREE, TWO], "same documents in the same order"),
        ([ONE], "ends after 1 document"),
        ([ONE, TWO | {"text": "Text two."}, THREE], "differs at character 5"),
    ],
)
def test_runs_that_differ(tmp_path, second, message):
    result = run_dmner("vote", *files(tmp_path, [ONE, TWO, THREE], second), status=1)
    assert message in result.error and "run1.jsonl" in result.error
    assert [record["id"] for record in result.records] == ["PMC1"]


def test_line_numbers_pair_by_position(tmp_path):
    paths = files(tmp_path, [ONE, TWO], [{"text": ONE["text"]}, {"text": TWO["text"]}])
    assert [record["id"] for record in run_dmner("vote", *paths).records] == ["PMC1", "PMC2"]


@pytest.mark.parametrize(
    "arguments",
    ["a", "- -", "a b --weights 1", "a b --weights 1,nan", "a b --weights 1,-1", "a b --min-votes 3"],
)
def test_bad_usage(arguments):
    assert run_dmner("vote", *arguments.split(), status=2).error
