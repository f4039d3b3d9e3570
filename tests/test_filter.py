import pytest
from conftest import jsonl, run_dmner

from dmner_cli.filtering.step import Filter

GOUT = {
    "start": 0,
    "end": 4,
    "text": "gout",
    "type": "Disease",
    "score": 0.6,
    "ids": ["MESH:D006073"],
    "similarity": 1.0,
}
URATE = {
    "start": 5,
    "end": 10,
    "text": "urate",
    "type": "Chemical",
    "ids": ["LAB:1"],
    "similarity": 0.8,
    "xrefs": ["CAS:1"],
}
ACHE = {"start": 0, "end": 4, "text": "ache", "type": "Disease", "score": 0.9, "ids": []}
RECORDS = [
    {"id": "a", "text": "gout urate", "entities": [GOUT, URATE], "year": 2001},
    {"id": "b", "text": "ache", "entities": [ACHE]},
]


@pytest.mark.parametrize(
    ("flags", "kept"),
    [
        ("--types disease", [[GOUT], [ACHE]]),
        ("--types Disease --min-score 0.7", [[], [ACHE]]),
        ("--min-similarity 0.8", [[GOUT, URATE], []]),
        ("--ids D006073,X:1", [[GOUT], []]),
        ("--ids cas:", [[URATE], []]),
        ("--unlinked", [[], [ACHE]]),
        ("--types Disease --invert", [[URATE], []]),
    ],
)
def test_mentions_are_selected_and_every_record_stays(flags, kept):
    expected = [record | {"entities": entities} for record, entities in zip(RECORDS, kept, strict=True)]
    assert run_dmner("filter", *flags.split(), stdin=jsonl(*RECORDS)).records == expected


def test_documents_are_kept_whole(tmp_path):
    (tmp_path / "ids.txt").write_text("\ufeffLAB:1\r\n\r\n")
    flags = ["filter", "--documents", "--ids-from", tmp_path / "ids.txt"]
    assert run_dmner(*flags, stdin=jsonl(*RECORDS)).records == RECORDS[:1]
    assert run_dmner(*flags, "--invert", stdin=jsonl(*RECORDS)).records == RECORDS[1:]


def test_a_type_that_is_filtered_out_is_no_longer_annotated():
    record = RECORDS[0] | {"annotated_types": ["Chemical", "Disease"]}
    assert run_dmner("filter", "--types", "Disease", stdin=jsonl(record)).records[0]["annotated_types"] == [
        "Disease"
    ]


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({"context": "negated"}, "bc"),
        ({"context": ["Family", "uncertain"]}, "cd"),
        ({"context": "asserted"}, "aef"),
        ({"context": "asserted,uncertain"}, "adef"),
        ({"without_context": "negated"}, "adef"),
        ({"without_context": "any"}, "aef"),
        ({"context": "negated", "without_context": "family"}, "b"),
    ],
)
def test_mentions_are_selected_by_context(options, kept):
    values = [[], ["negated"], ["negated", "family"], ["uncertain"], "not negated", [{"negated": 1}]]
    entities = [{"start": i, "end": i + 1, "context": value} for i, value in enumerate(values)]
    (result,) = Filter(**options)({"text": "abcdef", "entities": entities, "context": {"ward": 7}})
    assert "".join(entity["text"] for entity in result["entities"]) == kept
    assert result["context"] == {"ward": 7}


def test_selecting_by_context_says_what_is_wrong():
    assert "choose from negated" in run_dmner("filter", "--context", "denied", status=2).error
    result = run_dmner("filter", "--without-context", "negated", stdin=jsonl(*RECORDS))
    assert result.records == RECORDS and "run dmner context first" in result.stderr
