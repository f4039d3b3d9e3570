import csv
import io
import json
import logging

import pytest
from conftest import jsonl, run_dmner

from dmner_cli.errors import InputError, UsageError
from dmner_cli.formats import ReadOptions, read_records
from dmner_cli.formats.relation_tables import read_table
from dmner_cli.formats.writing import encoded, save

CORPUS = """\
7|t|BRAF V600E and aspirin in gout.
7|a|Mice have rs12.
7\t0\t4\tBRAF\tGeneOrGeneProduct\t673
7\t5\t10\tV600E\tSequenceVariant\tp|SUB|V|600|E
7\t15\t22\taspirin\tChemicalEntity\tD001241
7\t26\t30\tgout\tDiseaseOrPhenotypicFeature\tD006073
7\t32\t36\tMice\tOrganismTaxon\t673
7\t42\t46\trs12\tSequenceVariant\trs12
7\tAssociation\tD006073\t673\tNo
7\tPositive_Correlation\tD006073\tp|SUB|V|600|E\tNovel
7\tAssociation\trs12\tD001241
"""
RELATIONS = [
    {"type": "Association", "ids": ["NCBIGene:673", "MESH:D006073"], "novel": False},
    {"type": "Positive_Correlation", "ids": ["tmVar:p|SUB|V|600|E", "MESH:D006073"], "novel": True},
    {"type": "Association", "ids": ["MESH:D001241", "dbSNP:rs12"]},
]
FOUND = {
    "id": "1",
    "text": "BRAF V600E causes melanoma.",
    "year": 2020,
    "entities": [
        {"start": 0, "end": 4, "text": "BRAF", "type": "Gene", "ids": ["NCBIGene:673"]},
        {
            "start": 5,
            "end": 10,
            "text": "V600E",
            "type": "Variant",
            "gene": "NCBIGene:673",
            "hgvs": "p.Val600Glu",
        },
        {
            "start": 18,
            "end": 26,
            "text": "melanoma",
            "type": "Disease",
            "ids": ["MESH:D008545"],
            "name": "Melanoma",
        },
    ],
    "relations": [
        {
            "type": "Positive_Correlation",
            "ids": ["NCBIGene:673:p.Val600Glu", "MESH:D008545"],
            "score": 0.9,
            "evidence": {"start": 0, "end": 27},
        }
    ],
}


def read(path):
    return list(read_records([path], ReadOptions(relations=True)))


@pytest.fixture
def corpus(tmp_path):
    (path := tmp_path / "gold.pubtator").write_text(CORPUS)
    return path


def test_only_those_who_ask_get_a_corpus_relations(corpus):
    assert "relations" not in next(read_records([corpus]))
    converted = run_dmner("convert", corpus)
    assert (converted.records[0]["relations"], converted.stderr) == (RELATIONS, "")


@pytest.mark.parametrize("to", ["pubtator", "bioc-json", "bioc-xml"])
def test_relations_come_back_as_they_were_written(to, corpus, tmp_path, caplog):
    save([*read(corpus), FOUND], path := tmp_path / "copy", to)
    gold, found = read(path)
    assert gold["relations"] == RELATIONS
    lost = {"evidence"} if to == "pubtator" else set()
    assert found["relations"] == [{k: v for k, v in FOUND["relations"][0].items() if k not in lost}]
    assert ('a relation\'s "evidence" (1)' in caplog.text) == bool(lost)


@pytest.mark.parametrize(
    "relation",
    [
        {"infons": {"relation": "CID", "Chemical": "D001241", "Disease": "D006073"}},
        {"infons": {"type": "CID", "entity1": "D006073", "entity2": "D001241"}},
        {"infons": {"type": "CID", "role1": "Chemical|MESH:D001241", "role2": "Disease|MESH:D006073"}},
        {
            "infons": {
                "type": "CID",
                "role1": {"identifier": "MESH:D001241"},
                "role2": {"identifier": "D006073"},
            }
        },
        {"infons": {"type": "CID"}, "nodes": [{"refid": "b"}, {"refid": "a"}]},
    ],
)
def test_each_dialect_of_bioc(relation, tmp_path, caplog):
    annotations = [
        {
            "id": name,
            "infons": {"type": kind, "identifier": curie},
            "locations": [{"offset": at, "length": 4}],
        }
        for name, kind, curie, at in [("a", "Chemical", "D001241", 0), ("b", "Disease", "D006073", 9)]
    ]
    passage = {"offset": 0, "text": "Aspirin, gout", "annotations": annotations}
    document = {"id": "1", "passages": [passage], "relations": [relation, {"nodes": [{"refid": "a"}]}]}
    (path := tmp_path / "in.json").write_text(json.dumps({"documents": [document]}))
    assert read(path)[0]["relations"] == [{"type": "CID", "ids": ["MESH:D001241", "MESH:D006073"]}]
    assert "relations, which dmner leaves out: 1" in caplog.text


@pytest.mark.parametrize("to", ["pubtator", "bioc-xml", "tsv"])
@pytest.mark.parametrize(
    "theirs", ["none", {"a": 1}, [{"head": 0, "tail": 1}], [{"type": "x", "ids": [1, 2]}]]
)
def test_another_tools_relations_are_counted_as_lost(to, theirs, caplog):
    with caplog.at_level(logging.WARNING):
        assert b"".join(encoded([FOUND | {"relations": theirs}], to, relations=to == "tsv"))
    assert '"relations" (1)' in caplog.text


def test_a_table_has_a_row_for_each_relation():
    table = run_dmner("convert", "--relations", "--to", "csv", "--field", "year", stdin=jsonl(FOUND))
    assert list(csv.DictReader(io.StringIO(table.stdout.decode()))) == [
        {"id": "1", "type": "Positive_Correlation", "score": "0.9", "year": "2020"}
        | {"concept1": "NCBIGene:673:p.Val600Glu", "name1": "BRAF p.Val600Glu", "type1": "Variant"}
        | {"concept2": "MESH:D008545", "name2": "Melanoma", "type2": "Disease"}
        | {"start": "0", "end": "27", "sentence": FOUND["text"]}
    ]
    with pytest.raises(UsageError, match="--relations makes a table"):
        next(encoded([FOUND], "jsonl", relations=True))


@pytest.mark.parametrize("to", ["tsv", "csv", "xlsx"])
def test_a_table_reads_back(to, tmp_path):
    save([FOUND], path := tmp_path / f"table.{to}", to, relations=True)
    (relation,) = read_table(path)["1"]["relations"]
    assert relation | {"evidence": {"start": 0, "end": 27}} == FOUND["relations"][0]


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("id,text\n1,gout\n", "no header has"),
        ("id;type;concept1;concept2\n1;Bind;X:1\n", "line 2: .*no concept2"),
    ],
)
def test_a_table_that_is_none_of_relations(content, problem, tmp_path):
    (path := tmp_path / "table.csv").write_text(content)
    with pytest.raises(InputError, match=problem):
        read_table(path)
