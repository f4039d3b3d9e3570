import pytest
from conftest import jsonl, run_dmner
from test_relation_formats import CORPUS, FOUND, read
from test_streams import on_terminal

from dmner_cli.scoring import tally_relations
from dmner_cli.scoring.alignment import one_to_one
from dmner_cli.scoring.variant_forms import form_as_hgvs

ASPIRIN, GOUT, BRAF = "MESH:D001241", "MESH:D006073", "NCBIGene:673"


@pytest.fixture
def gold(tmp_path):
    (path := tmp_path / "gold.pubtator").write_text(CORPUS)
    return path


def predicted(gold, *relations):
    (record,) = read(gold)
    del record["entities"][1]
    return record | {"relations": [{"type": kind, "ids": ids, "score": 0.5} for kind, *ids in relations]}


GUESSES = (
    ("Bind", GOUT, BRAF),
    ("Positive_Correlation", f"{BRAF}:p.Val600Glu", GOUT),
    ("Positive_Correlation", GOUT, f"{BRAF}:p.Val600Glu"),
    ("Positive_Correlation", ASPIRIN, GOUT),
)


def test_typed_and_bare_pairs(gold):
    rows = run_dmner(
        "score", gold, "--relations", "--bootstrap", stdin=jsonl(predicted(gold, *GUESSES))
    ).records
    assert {row["type"]: (row["tp"], row["fp"], row["fn"]) for row in rows} == {
        "Association": (0, 0, 2),
        "Bind": (0, 1, 0),
        "Positive_Correlation": (1, 1, 0),
        "pairs": (2, 1, 1),
        "all": (1, 2, 2),
    }
    assert [row["f1_ci"] for row in rows] == [pytest.approx([row["f1"]] * 2) for row in rows]


def test_the_mistakes(gold, tmp_path):
    (path := tmp_path / "found.jsonl").write_text(jsonl(predicted(gold, *GUESSES)))
    found = run_dmner("score", gold, path, "--relations", "--errors").records
    assert [each["error"] for each in found] == ["wrong_type", "false_alarm", "miss"]
    assert f"7 false alarm: predicted Positive_Correlation {ASPIRIN} {GOUT}" in on_terminal(
        "score", gold, path, "--relations", "--errors"
    )


def test_induced_diseases_are_positive_correlations_and_nothing_else_counts(gold):
    induced = read(gold)[0] | {"relations": [{"type": "CID", "ids": [ASPIRIN, GOUT]}]}
    others = ("Positive_Correlation", BRAF, GOUT), ("Bind", ASPIRIN, BRAF)
    for kind, counts in ("Positive_Correlation", (1, 0, 0)), ("Negative_Correlation", (0, 0, 1)):
        scores = tally_relations([induced], [predicted(gold, (kind, ASPIRIN, GOUT), *others)])
        assert scores.by_type == {"CID": counts}


def test_types_choose_the_pairs(gold):
    assert tally_relations(read(gold), [predicted(gold, GUESSES[0])], types=["Gene", "Disease"]).overall == (
        0,
        1,
        1,
    )


def test_gold_that_was_passed_through_is_noticed(gold):
    assert "a copy of the gold's" in tally_relations(read(gold), read(gold)).caveat
    assert "run dmner relate" in tally_relations(read(gold), [predicted(gold)]).caveat


def test_a_table_as_the_gold(tmp_path):
    (table := tmp_path / "gold.csv").write_text(
        "ID,Type,Concept1,Concept2\n1,Positive_Correlation,D008545,tmVar:p|SUB|V|600|E\n2,Bind,X:1,X:2\n"
    )
    assert "1 document of" in run_dmner("score", table, "--relations", stdin=jsonl(FOUND), status=1).error
    records = jsonl(FOUND, FOUND | {"id": "3"})
    last = run_dmner("score", table, "--relations", "--unpaired", "skip", stdin=records).records[-1]
    assert (last["tp"], last["fp"], last["fn"]) == (1, 1, 0)


@pytest.mark.parametrize(
    ("form", "hgvs"),
    [
        ("p|SUB|W|492|X", "p.Trp492Ter"),
        ("c|SUB|G|1239+1|A", "c.1239+1G>A"),
        ("c|DEL|4153|A", "c.4153del"),
        ("|INS|118_119|A", "c.118_119insA"),
        ("p|DEL|508|F", "p.Phe508del"),
        ("p|FS|V|311||", "p.Val311fs"),
        ("c|DEL||C", None),
        ("c|Allele|G|111", None),
    ],
)
def test_tmvar_forms(form, hgvs):
    assert form_as_hgvs(f"tmVar:{form}") == hgvs


class Counted(dict):
    looks = 0

    def __getitem__(self, key):
        Counted.looks += 1
        return super().__getitem__(key)


def test_one_long_mention_does_not_make_the_work_quadratic():
    short = [Counted(start=10 * n + 1, end=10 * n + 5) for n in range(1000)]
    long = Counted(start=0, end=10_000)
    right, missed, spurious = one_to_one(short, [long, *short[1:]], lambda gold, predicted: True)
    assert (len(right), missed, spurious) == (1000, [], [])
    assert Counted.looks < 60 * len(short)
