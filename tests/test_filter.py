import pytest
from conftest import jsonl, run_dmner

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
