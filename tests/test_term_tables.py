import logging
import zipfile
from datetime import datetime

import pytest
from conftest import run_dmner
from test_workbook import save

from dmner_cli.errors import DmnerError
from dmner_cli.formats import ReadOptions
from dmner_cli.records import Entry
from dmner_cli.terminology.index import Index
from dmner_cli.vocabularies.options import SourceOptions
from dmner_cli.vocabularies.reading import read_vocabulary


@pytest.fixture
def read(tmp_path, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("dmner_cli"), "propagate", True)

    def read(content, name="a.csv", **options):
        caplog.clear()
        if isinstance(content, dict):
            path = save(tmp_path / "a.xlsx", **content)
        else:
            (path := tmp_path / name).write_text(content)
        return list(read_vocabulary(path, SourceOptions(**options)))

    return read


def names(entries):
    return [entry.name for entry in entries]


@pytest.mark.parametrize(
    ("content", "identifier", "xrefs"),
    [
        ("Name,Type,MeSH ID\ngout,Disease,MESH:D006073\n", "MESH:D006073", ()),
        ("Disease name;Type;mesh_id\ngout;Disease;D006073\n", "MESH:D006073", ()),
        ("name,type,MeSH,UMLS CUI\ngout,Disease,D006073,C0018099\n", "MESH:D006073", ("UMLS:C0018099",)),
        ("name,type,MeSH ID,OMIM ID\ngout,Disease,,138900\n", "OMIM:138900", ()),
        ("name,type,MeSH ID,id\ngout,Disease,D006073,L:1\n", "L:1", ("MESH:D006073",)),
        ("name,type,Disease code\ngout,Disease,M10\n", "M10", ()),
    ],
)
def test_an_id_column_is_known_by_its_vocabulary(read, caplog, content, identifier, xrefs):
    assert read(content) == [Entry("gout", "Disease", identifier, None, xrefs)]
    assert not caplog.text


@pytest.mark.parametrize(
    ("header", "cells", "synonyms"),
    [
        ("Synonym 1,Synonym 2,Synonym 3", "CML,,CGL", ["CML", "CGL"]),
        ("synonym,synonym", "CML,CGL", ["CML", "CGL"]),
        ("Abbreviation,Other names", "CML,CGL", ["CML", "CGL"]),
        (
            "synonyms",
            "CML; t(9;22); t(9;22)(q34;q11) leukemia",
            ["CML", "t(9;22)", "t(9;22)(q34;q11) leukemia"],
        ),
        ("synonyms", "t(9;22)", ["t(9;22)"]),
        ("synonyms", "CML|a;b", ["CML", "a;b"]),
        ("synonyms", '"CML\nCGL"', ["CML", "CGL"]),
    ],
)
def test_synonyms_are_parted_by_columns_bars_semicolons_or_lines(read, header, cells, synonyms):
    assert names(read(f"name,type,id,{header}\nleukemia,Disease,L:1,{cells}\n")) == ["leukemia", *synonyms]


def test_synonyms_joined_by_commas_stay_whole_with_a_warning(read, caplog):
    assert names(read("name\ttype\tsynonyms\ngout\tDisease\tpodagra, GT\n")) == ["gout", "podagra, GT"]
    assert "part them with ;" in caplog.text


def test_an_ignored_column_is_named_and_a_flag_reads_it(read, caplog):
    table = "name,type,Patient ID,Also called\ngout,Disease,17,podagra\n"
    assert read(table) == [Entry("gout", "Disease")]
    assert "'Patient ID', 'Also called' are not read" in caplog.text and "--synonym-column" in caplog.text
    assert names(read(table, columns=[("synonyms", "also called")])) == ["gout", "podagra"]
    assert "'Patient ID' is not read" in caplog.text
    with pytest.raises(DmnerError, match="no column is called 'AKA'; choose from name, type"):
        read(table, columns=[("synonyms", "AKA")])


@pytest.mark.parametrize("table", ["Medicine,Used for\nurox,Gout\n", "Compound,Disease\nurox,Gout\n"])
def test_an_unknown_header_gets_a_warning_whose_remedy_works(read, caplog, table):
    assert len(read(table)) == 2 and "--name-column" in caplog.text
    entries = read(table, columns=[("name", table.partition(",")[0])], default_type="Chemical")
    assert entries == [Entry("urox", "Chemical")]


def test_a_list_with_no_header_gets_no_warning(read, caplog):
    for table in "asthma,Disease\n", "lung,Organ\nliver,Organ\n", "lung,Organ,L:1\n":
        assert read(table)[0].type in ("Disease", "Organ") and not caplog.text
    assert read("L:1,lung,Organ\n", columns=[("id", "1"), ("name", "2"), ("type", "3")]) == [
        Entry("lung", "Organ", "L:1")
    ]
    assert not caplog.text


@pytest.mark.parametrize("start", ["urox\n", "Name\nurox\n", "sep=,\nurox\n"])
def test_a_single_column_keeps_the_commas_in_its_names(read, start):
    listed = ["N,N-diethylurea", "3',5'-cyclic AMP", "1,2,3-triazole", "Leukemia, Myeloid", "46,XX male"]
    entries = read(start + "\n".join(listed), default_type="Chemical")
    assert entries == [Entry(name, "Chemical") for name in ("urox", *listed)]


def test_a_type_after_a_comma_is_still_a_type(read):
    entries = read(
        "2,4-D\nasthma,Disease\nlung,Organ\nN,N-diethylurea,Solvent,L:1\n", default_type="Chemical"
    )
    assert entries == [
        Entry("2,4-D", "Chemical"),
        Entry("asthma", "Disease"),
        Entry("lung", "Organ"),
        Entry("N,N-diethylurea", "Solvent", "L:1"),
    ]


def test_names_that_all_hold_a_comma_are_read_as_words_on_request(read, caplog):
    table = "Leukemia, Myeloid\nArthritis, Gouty\n"
    assert read(table)[0].type == "Myeloid" and "--from words" in caplog.text
    entries = read(table, default_type="Disease", reading=ReadOptions(format="words"))
    assert names(entries) == table.splitlines()


def test_every_sheet_of_a_workbook_is_read_but_its_notes(read, caplog):
    book = {
        "Notes": [["Kept by the liver group"]],
        "Genes": [["Our genes"], [], ["Entrez ID", "Name", "Type"], [7157, "TP53", "Gene"]],
        "Diseases": [["name", "type", "synonyms"], ["gout", "Disease", "podagra"], ["pain", "Disease"]],
    }
    assert read(book) == [
        Entry("TP53", "Gene", "NCBIGene:7157"),
        *(Entry(name, "Disease") for name in ("gout", "podagra", "pain")),
    ]
    assert 'sheet "Notes" is not read' in caplog.text


def test_a_workbook_s_faults_name_the_sheet_and_row(read, caplog):
    with pytest.raises(DmnerError, match=r'sheet "List", line 1: .*--type'):
        read({"List": [["TP53"]]})
    assert len(read({"List": [["TP53"], [datetime(2020, 9, 2)]]}, default_type="Gene")) == 2
    assert "line 2: the name 2020-09-02 is a date" in caplog.text


def test_index_takes_the_flags_and_says_what_it_read(tmp_path):
    table = "Medicine;Kind;Ref;AKA\nurox;Drug;L:1;UX-1\ngout;Disease;;\n"
    flags = [
        "--name-column",
        "Medicine",
        "--type-column",
        "2",
        "--id-column",
        "Ref",
        "--synonym-column",
        "AKA",
    ]
    result = run_dmner("index", *flags, "-o", "a.idx", stdin=table, cwd=tmp_path)
    assert result.stderr == (
        "dmner: note: a.idx: read 3 names of 2 concepts (1 Chemical, 1 Disease); "
        "1 entry without an ID; no hierarchy\n"
    )
    assert next(Index(tmp_path / "a.idx").entries()) == Entry("urox", "Chemical", "L:1")


def test_a_stray_quotation_mark_is_named_once(read, caplog):
    table = 'name\ttype\n"urox\tChemical\ngout\tDisease\npain"\tDisease\n'
    assert len(read(table, "a.tsv")) == 1 and caplog.text.count("line 2: a quoted cell takes in") == 1
    assert len(read(table.replace('"', ""), "a.tsv")) == 3


def test_a_workbook_that_unpacks_to_a_huge_size_is_refused(tmp_path):
    with zipfile.ZipFile(save(tmp_path / "a.xlsx", List=[["gout"]]), "a", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/padding.xml", bytes(120_000_000))
    with pytest.raises(DmnerError, match="save each sheet as CSV"):
        next(read_vocabulary(tmp_path / "a.xlsx", SourceOptions()))
