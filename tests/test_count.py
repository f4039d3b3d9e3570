import csv
import io
import math
import tracemalloc

import openpyxl
import pytest
from conftest import jsonl, run_dmner
from test_streams import on_terminal

from dmner_cli.context.step import ContextTagger
from dmner_cli.counting.options import CountOptions
from dmner_cli.counting.table import counted
from dmner_cli.errors import UsageError

STATINS = "MESH:D019161"
KNOWN = {
    "atorvastatin": ("Chemical", "MESH:D000069059", "Atorvastatin"),
    "simvastatin": ("Chemical", "MESH:D019821", "Simvastatin"),
    "nystatin": ("Chemical", "MESH:D009761", "Nystatin"),
    "myopathy": ("Disease", "MESH:D009135", "Myopathy"),
    "myopathies": ("Disease", "MESH:D009135", "Myopathy"),
    "rash": ("Disease", "MESH:D005076", "Exanthema"),
    "twinge": ("Disease", None, None),
}


def document(number, text, *relations):
    """Each relation is its two names, its score, and the sentence that supports it."""
    entities = [
        {"start": start, "end": start + len(word), "type": kind, "ids": [curie] * bool(curie), "name": name}
        for word, (kind, curie, name) in KNOWN.items()
        for start in range(len(text))
        if text.lower().startswith(word, start)
    ]
    (record,) = ContextTagger()({"id": number, "text": text, "entities": entities})
    record["relations"] = [
        {
            "type": "Positive_Correlation",
            "ids": [KNOWN[first][1], KNOWN[second][1]],
            "score": score,
            "evidence": {"start": text.index(sentence), "end": text.index(sentence) + len(sentence)},
        }
        for first, second, score, sentence in relations
    ]
    return record


CORPUS = [
    document(
        1,
        "Atorvastatin may cause myopathy. Myopathies hurt. There was no rash.",
        ("atorvastatin", "myopathy", 0.6, "Atorvastatin may cause myopathy."),
    ),
    document(
        2,
        "Myopathy followed simvastatin and atorvastatin. A Twinge too.",
        ("myopathy", "atorvastatin", 0.9, "Myopathy followed simvastatin and atorvastatin."),
        ("simvastatin", "myopathy", 0.7, "Myopathy followed simvastatin and atorvastatin."),
    ),
    document(3, "Nystatin caused a rash and a twinge.", ("nystatin", "rash", 0.8, "Nystatin caused a rash")),
]


def table(*columns, records=CORPUS, **options):
    return [tuple(row[name] for name in columns) for row in counted(records, CountOptions(**options)).dicts()]


def test_concepts_by_documents_with_denials_left_out():
    result = run_dmner("count", stdin=jsonl(*CORPUS))
    assert result.stdout.decode().replace("\t", " ").splitlines() == [
        "type concept name mentions documents examples",
        "Disease MESH:D009135 Myopathy 3 2 1|2",
        "Chemical MESH:D000069059 Atorvastatin 2 2 1|2",
        "Disease  Twinge 2 2 2|3",
        "Chemical MESH:D009761 Nystatin 1 1 3",
        "Chemical MESH:D019821 Simvastatin 1 1 2",
        "Disease MESH:D005076 Exanthema 1 1 3",
    ]
    assert result.stderr == "dmner: note: negated mentions (1) are left out; --context any counts them\n"


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"context": "any"}, {"Myopathy": 3, "Exanthema": 2, "Twinge": 2}),
        ({"context": "negated"}, {"Exanthema": 1}),
        ({"context": "asserted"}, {"Myopathy": 2, "Exanthema": 1, "Twinge": 2}),
        ({"without_context": "uncertain"}, {"Myopathy": 2, "Exanthema": 1, "Twinge": 2}),
        ({"min_documents": 2}, {"Myopathy": 3, "Twinge": 2}),
    ],
)
def test_selection(options, expected):
    assert dict(table("name", "mentions", types="disease", **options)) == expected


def test_pairs_in_a_sentence_with_their_association():
    first, *rest = table("name_1", "name_2", "mentions", "documents", "npmi", pairs=True)
    # Of six sentences, two have the drug, three the disease, and two both.
    assert first == ("Atorvastatin", "Myopathy", 2, 2, round(math.log(2) / math.log(3), 3))
    assert len(rest) == 5


def test_pairs_in_a_document_by_type_and_context():
    options = {"pairs": True, "within": "document", "types": ["Disease", "Chemical"], "under": STATINS}
    expected = {(drug, event) for drug in ("Atorvastatin", "Simvastatin") for event in ("Myopathy", "Twinge")}
    assert set(table("name_1", "name_2", **options)) == expected
    assert table("name_1", "name_2", context="negated", **options) == [("Atorvastatin", "Exanthema")]
    assert table("examples", pairs=True, types=["Chemical", "Chemical"]) == [(["2"],)]


def test_relations_under_a_class_with_their_best_sentence():
    rows = table("name_1", "name_2", "documents", "score", "evidence", relations=True, under=STATINS)
    sentence = "Myopathy followed simvastatin and atorvastatin."
    assert rows == [
        ("Atorvastatin", "Myopathy", 2, 0.9, sentence),
        ("Simvastatin", "Myopathy", 1, 0.7, sentence),
    ]


def test_a_relation_has_the_context_of_its_sentence():
    assert table("examples", "score", relations=True, context="uncertain") == [(["1"], 0.6)]
    assert ["1"] not in [row[0] for row in table("examples", relations=True, context="asserted")]


def test_rolling_up_counts_a_document_once():
    assert table("concept", "mentions", "documents", types="Chemical", roll_up=STATINS) == [
        (STATINS, 3, 2),
        ("MESH:D009761", 1, 1),
    ]
    for kind in ("pairs", "relations"):
        rows = table("concept_1", "name_2", "documents", under=STATINS, roll_up=STATINS, **{kind: True})
        assert rows == [(STATINS, "Myopathy", 2)]


def test_a_user_s_hierarchy(tmp_path):
    terms = ["id: LAB:1\nname: muscle trouble", "id: MESH:D009135\nname: myopathy\nis_a: LAB:1"]
    (obo := tmp_path / "lab.obo").write_text(
        "format-version: 1.2\n" + "".join(f"\n[Term]\n{t}\n" for t in terms)
    )
    result = run_dmner(
        "count", "-d", obo, "--roll-up", "muscle trouble", "--to", "jsonl", stdin=jsonl(*CORPUS)
    )
    assert [result.records[0][key] for key in ("concept", "name", "mentions")] == [
        "LAB:1",
        "muscle trouble",
        3,
    ]


def test_a_variant_is_named_with_its_gene_and_another_tool_s_relations_are_borne():
    gene = {"start": 0, "end": 4, "text": "BRAF", "type": "Gene", "ids": ["NCBIGene:673"], "name": "BRAF"}
    variant = {"start": 5, "end": 10, "text": "V600E", "type": "Variant", "gene": "NCBIGene:673"}
    relations = [{"type": "Association", "ids": ["LAB:1", "NCBIGene:673:p.Val600Glu"]}, {"head": 1}, "x"]
    record = {"id": "a", "text": "BRAF V600E", "entities": [gene, variant | {"hgvs": "p.Val600Glu"}]}
    assert table("name_1", "concept_2", records=[record | {"relations": relations}], relations=True) == [
        ("BRAF p.Val600Glu", "LAB:1")
    ]


def test_files_keep_text_as_text(tmp_path):
    record = jsonl({"id": "a", "text": "=SUM(A1)", "entities": [{"start": 0, "end": 8, "context": []}]})
    for name in ("out.csv", "out.xlsx"):
        run_dmner("count", "-o", tmp_path / name, stdin=record)
    assert next(csv.DictReader(io.StringIO((tmp_path / "out.csv").read_text())))["name"] == "'=SUM(A1)"
    cell = openpyxl.load_workbook(tmp_path / "out.xlsx").active["C2"]
    assert (cell.value, cell.data_type) == ("=SUM(A1)", "s")


def test_a_terminal_gets_columns_that_fit():
    lines = on_terminal("count", "--relations", stdin=jsonl(*CORPUS), COLUMNS="100").splitlines()[-3:]
    assert lines[0].startswith(
        "Positive_Correlation  Atorvastatin  Myopathy          2          2   0.90  1|2"
    )
    assert max(map(len, lines)) == 100


def test_a_missing_step_is_named(caplog):
    record = {"id": "a", "text": "gout", "entities": [{"start": 0, "end": 4, "text": "gout"}]}
    assert "run dmner relate first" in run_dmner("count", "--relations", stdin=jsonl(record), status=1).error
    assert (
        table(records=[record], under=STATINS) == table(records=[{"id": "b", "text": ""}], pairs=True) == []
    )
    assert all(f"run dmner {step} first" in caplog.text for step in ("match", "context", "detect"))


@pytest.mark.parametrize(
    "options", [{"pairs": True, "relations": True}, {"within": "document"}, {"context": "denied"}]
)
def test_options_that_make_no_sense(options):
    with pytest.raises(UsageError):
        CountOptions(**options)


def test_memory_does_not_follow_the_documents():
    def peak(count):
        tracemalloc.start()
        table(records=(CORPUS[1] | {"id": f"{n:0100}"} for n in range(count)), pairs=True)
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(1000) < peak(100) + 40_000
