import csv
import gzip
import io
import json
import tempfile
from pathlib import Path

import bioc
import openpyxl
import pytest
from bioc import biocjson, biocxml
from conftest import jsonl, run_dmner
from hypothesis import given
from hypothesis import strategies as st

from dmner_cli.formats import read_records
from dmner_cli.formats.writing import encoded, save
from dmner_cli.records import in_order

CORPUS = Path(__file__).parent / "documents" / "corpus.pubtator"
LOSSLESS = ["jsonl", "pubtator", "bioc-xml", "bioc-json", "brat", "label-studio"]


def tagged(text, *mentions, **fields):
    entities = [
        {
            "start": (start := text.index(name)),
            "end": start + len(name),
            "text": name,
            "type": kind,
            "ids": ids,
        }
        for name, kind, ids in mentions
    ]
    return {"id": "d", "text": text, "entities": in_order(entities), **fields}


def through(records, to):
    with tempfile.TemporaryDirectory() as folder:
        save(records, Path(folder) / "out", to)
        return list(read_records([Path(folder) / "out"]))


def written(records, to, **options):
    return b"".join(encoded(records, to, **options)).decode()


@pytest.mark.parametrize("to", LOSSLESS)
def test_a_corpus_comes_back_unchanged(to):
    records = list(read_records([CORPUS]))
    for record in records if to == "brat" else ():
        del record["passages"]
    assert through(records, to) == records


@st.composite
def documents(draw):
    text = "a" + draw(st.text('aé𝛼 .|<&"\n\t\r\x0c\u2028', max_size=20)) + "z"
    edges = [i for i, char in enumerate(text) if not char.isspace()]
    spans = draw(st.lists(st.tuples(st.sampled_from(edges), st.sampled_from(edges)).map(sorted), max_size=4))
    ids = st.sampled_from([[], ["MESH:D001241", "LAB:7"], ["tmVar:c|DEL|1|A"]])
    entities = [
        {"start": a, "end": b + 1, "text": text[a : b + 1], "type": "Lab", "ids": draw(ids)} for a, b in spans
    ]
    cut = draw(st.integers(1, len(text) - 1))
    passages = [{"start": 0, "end": cut, "type": "title"}, {"start": cut + 1, "end": len(text)}]
    return {"id": "../a b:1", "text": text, "entities": in_order(entities), "passages": passages}


@pytest.mark.parametrize("to", LOSSLESS)
@given(record=documents())
def test_offsets_and_ids_survive_any_text(to, record):
    def mentions(record):
        return [(e["start"], e["end"], e["text"].split(), e["type"], e["ids"]) for e in record["entities"]]

    (back,) = through([record], to)
    assert (back["id"], back["text"].split()) == (record["id"], record["text"].split())
    assert mentions(back) == mentions(record)


@pytest.mark.parametrize(("to", "module"), [("bioc-xml", biocxml), ("bioc-json", biocjson)])
def test_the_bioc_package_reads_what_we_write(to, module):
    collection = module.loads(written(read_records([CORPUS]), to))
    bioc.validate(collection)
    (annotation, *_) = collection.documents[0].passages[1].annotations
    assert (annotation.text, annotation.infons) == ("TNF-α", {"type": "Gene", "identifier": "NCBIGene:21926"})


@pytest.mark.parametrize("to", ["bioc-xml", "bioc-json"])
def test_bioc_keeps_what_match_adds(to):
    record = tagged("Gout.", ("Gout", "Disease", ["MESH:D006073"]))
    record["entities"][0] |= {
        "score": 0.5,
        "name": "Gout",
        "similarity": 1.0,
        "votes": 3,
        "xrefs": ["OMIM:138900", "LAB:1"],
    }
    assert through([record], to)[0]["entities"] == record["entities"]


def test_conll_cuts_words_at_mentions_and_keeps_a_mention_in_one_sentence(caplog):
    names = [("IL6", "Gene", []), ("S. Typhi", "Species", []), ("Typhi", "Species", [])]
    lines = written([tagged("hIL6 rose. In S. Typhi too.", *names)], "conll")
    assert lines.replace("\t", " ").split("\n\n") == [
        "h O\nIL6 B-Gene\nrose O\n. O",
        "In O\nS B-Species\n. I-Species\nTyphi I-Species\ntoo O\n. O",
        "",
    ]
    assert "overlapping or blank mentions (1)" in caplog.text


def test_what_a_format_cannot_hold_is_counted():
    record = tagged("Gout\nhurts.", ("Gout", "Disease", []), year=2025)
    record["entities"][0]["score"] = 0.9
    (warning,) = run_dmner("convert", "--to", "pubtator", stdin=jsonl(record, record)).stderr.splitlines()
    assert all(f"{what} (2)" in warning for what in ('"year"', '"score"', "written as spaces"))


REPEATS = tagged(
    "It began. Gout, or podagra, hurts. Skin and lung cancer do too.",
    ("Gout", "Disease", ["MESH:D006073"]),
    ("podagra", "Disease", ["MESH:D006073"]),
    ("hurts", "Disease", []),
    ("Skin and lung cancer", "Disease", ["MESH:D012878", "MESH:D008175"]),
)


@pytest.mark.parametrize(("to", "delimiter"), [("csv", ","), ("tsv", "\t")])
def test_a_row_for_each_mention_with_its_sentence(to, delimiter):
    rows = list(csv.DictReader(io.StringIO(written([REPEATS], to)), delimiter=delimiter))
    assert [(row["text"], row["ids"], row["sentence"]) for row in rows[1::2]] == [
        ("podagra", "MESH:D006073", "Gout, or podagra, hurts."),
        ("Skin and lung cancer", "MESH:D012878|MESH:D008175", "Skin and lung cancer do too."),
    ]


def test_a_row_for_each_concept():
    assert written([REPEATS], "csv", unique=True).splitlines() == [
        "id,type,concept,name,count,mentions,gene_symbol,ortholog,context,id_score",
        "d,Disease,MESH:D006073,,2,Gout|podagra,,,,",
        "d,Disease,,,1,hurts,,,,",
        "d,Disease,MESH:D012878,,1,Skin and lung cancer,,,,",
        "d,Disease,MESH:D008175,,1,Skin and lung cancer,,,,",
    ]


def test_a_variant_s_spellings_are_one_concept():
    record = tagged("V600E or Val600Glu", ("V600E", "Variant", []), ("Val600Glu", "Variant", []))
    for entity in record["entities"]:
        entity["hgvs"] = "p.Val600Glu"
    assert written([record], "csv", unique=True).splitlines()[1:] == [
        "d,Variant,,p.Val600Glu,2,V600E|Val600Glu,,,,"
    ]


def test_later_columns_and_the_record_s_own_fields_go_last(caplog):
    names = [("Braf", "Gene", ["NCBIGene:109880"]), ("V600E", "Variant", []), ("Val600Glu", "Variant", [])]
    record = tagged("Braf V600E, no Val600Glu", *names, year=2021, type=["a", "b"], meta={"open": True})
    gene, first, second = record["entities"]
    gene |= {"name": "BRAF", "ortholog": "NCBIGene:673", "id_score": 0.9}
    first |= {"gene": "NCBIGene:109880", "hgvs": "p.Val600Glu", "context": ["family"], "id_score": "high"}
    second |= {"gene": "NCBIGene:109880", "hgvs": "p.Val600Glu", "context": ["negated", "family"]}

    def ends(unique):
        table = written([record], "tsv", unique=unique, fields=["year", "type", "meta.open", "yaer"])
        return [" ".join(line.split("\t")[6 if unique else 14 :]) for line in table.splitlines()]

    assert ends(unique=False) == [
        "gene_symbol ortholog context id_score year record.type meta.open yaer",
        " NCBIGene:673  0.9 2021 a|b true ",
        "BRAF  family  2021 a|b true ",
        "BRAF  negated|family  2021 a|b true ",
    ]
    assert ends(unique=True) == ends(unique=False)[:3]
    assert "no record has yaer;" in caplog.text and '"year"' not in caplog.text


RISKY = ["=SUM(A1)", "SEPT2", "MARCH1", "-308G>A", "@x", "1e5", "<r>&</r>"]


def test_cells_stay_text_in_csv():
    record = tagged(" ".join(RISKY), *((name, "Gene", []) for name in RISKY))
    rows = list(csv.DictReader(io.StringIO(written([record], "csv"))))
    assert [row["text"] for row in rows[:5]] == ["'=SUM(A1)", "SEPT2", "MARCH1", "'-308G>A", "'@x"]
    assert rows[0]["sentence"].startswith("'=")


def test_cells_stay_text_in_xlsx(tmp_path):
    record = jsonl(tagged(" ".join(RISKY) + " \x01", *((name, "Gene", []) for name in RISKY)))
    run_dmner("convert", "-o", tmp_path / "out.xlsx", stdin=record)
    header, *rows = openpyxl.load_workbook(tmp_path / "out.xlsx").active.iter_rows()
    assert [cell.value for cell in header[1:4]] == ["start", "end", "text"] and rows[0][2].value == 8
    assert [(row[3].value.strip(), row[3].data_type, row[3].number_format) for row in rows] == [
        (name, "s", "@") for name in RISKY
    ]
    assert run_dmner("convert", "--to", "xlsx", stdin=record).stdout == (tmp_path / "out.xlsx").read_bytes()


def test_the_output_s_name_gives_its_format(tmp_path):
    run_dmner("convert", CORPUS, "-o", tmp_path / "out.xml.gz")
    assert gzip.decompress((tmp_path / "out.xml.gz").read_bytes()).startswith(b"<?xml")
    assert "implies no format" in run_dmner("convert", CORPUS, "-o", tmp_path / "out", status=2).error


def test_after_a_bad_record_stdout_is_whole_and_a_named_file_untouched(tmp_path):
    data = jsonl(REPEATS) + "{\n"
    result = run_dmner("convert", "--to", "bioc-json", stdin=data, status=1)
    assert [document["id"] for document in json.loads(result.stdout)["documents"]] == ["d"]
    (output := tmp_path / "out.csv").write_text("earlier")
    assert "line 2" in run_dmner("convert", "-o", output, stdin=data, status=1).error
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.parametrize("command", ["convert", "view"])
def test_the_input_is_never_the_output(tmp_path, command):
    (table := tmp_path / "notes.csv").write_text("id,text\n1,Gout.\n")
    assert "would overwrite" in run_dmner(command, table, "-o", table, status=2).error
    assert table.read_text() == "id,text\n1,Gout.\n"


def test_brat_overwrites_nothing(tmp_path):
    run_dmner("convert", "--to", "brat", "-o", tmp_path, stdin=jsonl(REPEATS, REPEATS))
    assert sorted(path.name for path in tmp_path.glob("*.ann")) == ["d.ann", "d~2.ann"]
    assert "not an empty folder" in run_dmner("convert", "--to", "brat", "-o", tmp_path, status=2).error


def test_label_studio_gets_predictions():
    (task,) = json.loads(written([REPEATS], "label-studio"))
    assert task["data"] == {"text": REPEATS["text"], "document": "d"}
    assert task["predictions"][0]["result"][0] == {
        "id": "m1",
        "from_name": "label",
        "to_name": "text",
        "type": "labels",
        "value": {"start": 10, "end": 14, "text": "Gout", "labels": ["Disease"]},
        "meta": {"text": ["MESH:D006073"]},
    }
