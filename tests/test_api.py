import copy
import re

import numpy as np
import pytest
from conftest import ROOT, jsonl, run_dmner

import dmner

EXAMPLES = ROOT / "docs" / "examples"


def test_the_functions_give_what_the_commands_do():
    documents = dmner.load(EXAMPLES / "pubmed.xml")
    detected = dmner.detect(documents)
    assert detected == run_dmner("detect", EXAMPLES / "pubmed.xml").records
    before = copy.deepcopy(detected)
    options = "--types", "chemical", "--top-k", "2"
    assert (
        dmner.match(detected, types="chemical", top_k=2)
        == run_dmner("match", *options, stdin=jsonl(*detected)).records
    )
    assert detected == before and "entities" not in documents[0]


def test_one_text_is_one_document():
    assert [(r["id"], r["text"]) for r in dmner.detect("Gout.\nAsthma.")] == [("1", "Gout.\nAsthma.")]
    assert dmner.detect([]) == dmner.load([]) == []


def test_another_tagger_s_numbers_and_a_list_of_one_s_own():
    span = {"start": np.int64(0), "end": np.int64(8), "score": np.float32(0.5)}
    (record,) = dmner.match(
        {"text": "Warfarin thins.", "entities": [span]}, dictionaries=EXAMPLES / "terms.tsv"
    )
    assert [(e["text"], e["type"], e["ids"]) for e in record["entities"]] == [
        ("Warfarin", "Chemical", ["LAB:2"])
    ]


def test_score_save_and_view(tmp_path):
    gold, predicted = dmner.load(EXAMPLES / "gold.pubtator"), dmner.load([EXAMPLES / "predicted.jsonl"])
    assert dmner.score(gold, predicted).overall == (6, 1, 2)
    dmner.save(gold, tmp_path / "gold.xml")
    assert dmner.load(tmp_path / "gold.xml") == gold
    page = dmner.view(predicted, gold=gold)
    assert page.count('data-verdict="missed" ') + page.count('data-verdict="missed">') == 2
    assert page._repr_html_().count("<") == 2


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: dmner.view(["Gout.", float("nan")]), "document 2: this is a float"),
        (lambda: dmner.view({"text": "a", "entities": [{"start": 0, "end": 5}]}), "out of range"),
        (lambda: dmner.view(EXAMPLES / "pubmed.xml"), "dmner.load"),
        (lambda: dmner.score([], [], match="fuzzy"), "exact, boundary, overlap"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(dmner.DmnerError, match=message):
        call()


def test_the_manual_has_every_public_name():
    page = (ROOT / "docs" / "api.md").read_text()
    assert [name for name in dmner.__all__ if not re.search(rf"`(dmner\.)?{name}[`(]", page)] == []


def test_findings_are_the_same_from_python_a_pipe_and_batch(tmp_path):
    source = EXAMPLES / "statins.txt"
    piped = run_dmner("detect", source)
    for step in "match", "context", "relate":
        piped = run_dmner(step, stdin=piped.stdout)
    records = dmner.relate(dmner.context(dmner.match(dmner.detect(dmner.load(source)))))
    assert records == piped.records and any(record["relations"] for record in records)
    run_dmner("batch", source, "-o", tmp_path, "--context", "--relate", "-j", "1")
    assert (tmp_path / "statins.jsonl").read_bytes() == piped.stdout
    assert (
        dmner.count(records, relations=True, under="MESH:D019161")
        == run_dmner(
            "count", "--relations", "--under", "MESH:D019161", "--to", "jsonl", stdin=piped.stdout
        ).records
    )
    assert len(dmner.table(records, relations=True)) == sum(len(record["relations"]) for record in records)
    assert dmner.score(records, records, relations=True).overall.f1 == 1
