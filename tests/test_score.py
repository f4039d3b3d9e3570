import random
from itertools import permutations

import pytest
from conftest import jsonl, run_dmner
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics import classification_report
from seqeval.scheme import IOB2
from test_streams import on_terminal

from dmner_cli.errors import DmnerError
from dmner_cli.scoring import Criteria, mistakes, paired, tally
from dmner_cli.scoring.bootstrap import intervals

TEXT = "Aspirin eased severe migraine and gout in mice with TP53 loss."


def record(*mentions, id="doc", **fields):
    entities = [
        {"start": TEXT.index(name), "end": TEXT.index(name) + len(name), "text": name, "ids": ids}
        | ({"type": kind} if kind else {})
        for name, kind, *ids in mentions
    ]
    return {"id": id, "text": TEXT, "entities": entities, **fields}


GOLD = record(
    ("Aspirin", "Chemical", "MESH:D001241"),
    ("migraine", "Disease", "MESH:D008881"),
    ("gout", "Disease", "MESH:D006073", "OMIM:138900"),
    ("mice", "Species"),
    ("TP53", "Gene", "NCBIGene:22059"),
)
PREDICTED = record(
    ("Aspirin", "Gene"),
    ("severe migraine", "Disease", "MESH:D008881"),
    ("gout", "Disease", "OMIM:138900"),
    ("TP53", "Gene", "NCBIGene:7157", "NCBIGene:22059"),
    ("loss", "Disease"),
)


@pytest.fixture
def gold(tmp_path):
    (tmp_path / "gold.jsonl").write_text(jsonl(GOLD))
    return tmp_path / "gold.jsonl"


@pytest.mark.parametrize(
    ("options", "counts"),
    [
        ({}, (2, 3, 3)),
        ({"match": "boundary"}, (3, 2, 2)),
        ({"match": "overlap"}, (3, 2, 2)),
        ({"ids": True}, (1, 2, 3)),
        ({"ids": True, "match": "overlap"}, (2, 1, 2)),
        ({"types": ["Disease"]}, (1, 2, 1)),
    ],
)
def test_counts(options, counts):
    assert tally([GOLD], [PREDICTED], **options).overall == counts


def test_each_gold_record_says_which_types_count():
    gold = [GOLD | {"annotated_types": ["Gene"]}, record(id="other", annotated_types=["Chemical"])]
    assert tally(gold, [PREDICTED, PREDICTED | {"id": "other"}]).by_type == {"Gene": (1, 1, 0)}


def test_untyped_spans():
    gold, spans = [record(("gout", "Disease"))], [record(("gout", None), ("loss", None))]
    assert tally(gold, spans, match="boundary").by_type == {"Disease": (1, 1, 0)}
    assert "--match boundary" in tally(gold, spans).caveat


SPANS = st.lists(st.tuples(st.integers(0, 9), st.integers(1, 5)), max_size=4)


@given(SPANS, SPANS)
def test_overlap_finds_as_many_pairs_as_there_can_be(ours, theirs):
    gold, predicted = (
        {"id": "d", "text": TEXT, "entities": [{"start": a, "end": a + n, "type": "T"} for a, n in spans]}
        for spans in (ours, theirs)
    )
    best = max(
        sum(a < b + m and b < a + n for (a, n), (b, m) in zip(ours, order, strict=False))
        for order in permutations(theirs + [(99, 1)] * (4 - len(theirs)))
    )
    assert tally([gold], [predicted], match="overlap").overall == (best, len(theirs) - best, len(ours) - best)


def test_equal_to_strict_seqeval(tmp_path):
    chance, tags = random.Random(0), ["O", "O", "B-Gene", "I-Gene", "B-Disease", "I-Disease"]
    gold = [chance.choices(tags, k=12) for _ in range(200)]
    predicted = [[tag if chance.random() < 0.8 else chance.choice(tags) for tag in row] for row in gold]
    for name, rows in (("gold", gold), ("pred", predicted)):
        (tmp_path / name).write_text("\n".join("".join(f"w\t{tag}\n" for tag in row) for row in rows))
    theirs = classification_report(gold, predicted, mode="strict", scheme=IOB2, output_dict=True)
    result = run_dmner("score", tmp_path / "gold", tmp_path / "pred")
    assert [row["type"] for row in result.records] == ["Disease", "Gene", "all"]
    for row in result.records:
        rates = theirs.get(row["type"], theirs["micro avg"])
        assert (row["precision"], row["recall"], row["f1"], row["tp"] + row["fn"]) == pytest.approx(
            tuple(rates.values())
        )
    assert "I tags that follow no B" in result.stderr


def documents(*pairs):
    return [{"id": name, "text": text} for name, text in (pair.split("=") for pair in pairs)]


@pytest.mark.parametrize(
    ("gold", "predicted"),
    [
        (["9001=a", "9002=b", "9001=a"], ["9002=b", "9001=a", "9001=a"]),
        (["9001=a", "9002=b"], ["1=a", "2=b"]),
        (["x.conll:1=a", "x.conll:14=b"], ["1=a", "3=b"]),
        (["1=a", "2=b"], ["2=b", "1=a"]),
        (["9001=a\nb\n"], ["9001=a b"]),
    ],
)
def test_documents_pair_by_id_or_position(gold, predicted):
    pairs = list(paired(documents(*gold), documents(*predicted)))
    assert len(pairs) == len(gold) and all(a["text"].split() == b["text"].split() for a, b in pairs)


@pytest.mark.parametrize(
    ("gold", "predicted", "message"),
    [
        (["9001=a", "9002=b"], ["9001=a"], r"1 document of the gold \(first 9002\)"),
        (["9001=a"], ["9002=a"], "do not pair up"),
        (["9001=gout"], ["9001=goat"], 'document 9001 differs from character 2: "ut"'),
        (["x:1=gout"], ["1=goat"], "texts differ"),
    ],
)
def test_documents_that_do_not_pair(gold, predicted, message):
    with pytest.raises(DmnerError, match=message):
        list(paired(documents(*gold), documents(*predicted)))


def test_unpaired_documents_can_be_skipped(gold):
    more = jsonl(record(id="extra"), GOLD)
    assert "--unpaired skip" in run_dmner("score", gold, stdin=more, status=1).error
    result = run_dmner("score", gold, "--unpaired", "skip", stdin=more)
    assert result.records[-1]["f1"] == 1 and "left out" in result.stderr


def test_the_gold_s_format_and_encoding_leave_a_filter_s_output_alone(tmp_path):
    (gold := tmp_path / "gold.txt").write_text("Sjögren B-Disease\n", "cp1252")
    options = "--from", "conll", "--encoding", "cp1252"
    converted = run_dmner("convert", gold, *options).stdout
    assert run_dmner("score", gold, *options, stdin=converted).records[-1]["tp"] == 1


def test_a_terminal_gets_a_table(gold):
    table = on_terminal("score", gold, "--types", "disease", stdin=jsonl(PREDICTED))
    assert "\nDisease   1   2   1      33.33   50.00  40.00\n" in table


def test_errors(gold):
    found = run_dmner("score", gold, "--errors", stdin=jsonl(PREDICTED)).records
    assert [(mistake["error"], mistake["text"]) for mistake in found] == [
        ("wrong_type", "Aspirin"),
        ("wrong_boundary", "severe migraine"),
        ("miss", "mice"),
        ("false_alarm", "loss"),
    ]
    assert found[1]["before"] + found[1]["text"] + found[1]["after"] == TEXT
    assert [m["text"] for m in mistakes(GOLD, PREDICTED, Criteria(ids=True)) if m["error"] == "wrong_id"] == [
        "TP53"
    ]


def test_agreement_is_the_share_of_the_first_set(gold):
    second = jsonl(record(("gout", "Disease"), ("loss", "Disease")))
    row = run_dmner("score", gold, "--agreement", "--bootstrap", stdin=second).records[-1]
    assert (row["first"], row["second"], row["both"], row["consistency"]) == (5, 2, 1, 0.2)
    assert row["consistency_ci"] == [0.2, 0.2]


def test_intervals_resample_documents():
    """Half of 400 documents are all right and half all missed, so recall is a binomial share."""
    gold = [GOLD | {"id": f"d{n}"} for n in range(400)]
    scores = tally(gold, [one if n % 2 else one | {"entities": []} for n, one in enumerate(gold)])
    bounds = intervals(scores, 2000)[-1]
    assert bounds["recall_ci"] == pytest.approx([0.5 - 1.96 * 0.025, 0.5 + 1.96 * 0.025], abs=0.006)
    assert bounds["precision_ci"] == [1, 1]
    assert intervals(scores, 2000)[-1] == bounds
    assert intervals(tally([], []))[-1]["f1_ci"] is None
