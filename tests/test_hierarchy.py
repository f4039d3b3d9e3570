import gzip
import json
import logging
import shutil

import pytest
from conftest import ROOT, jsonl, run_dmner
from hypothesis import given
from hypothesis import strategies as st

import dmner
from dmner_cli.errors import DmnerError
from dmner_cli.formats import ReadOptions
from dmner_cli.terminology.dictionaries import identity, index_sources, load_encoder, open_dictionary
from dmner_cli.terminology.hierarchy import open_hierarchy
from dmner_cli.terminology.index import Index
from dmner_cli.terminology.link_table import LinkTable, sorting_links
from dmner_cli.vocabularies.links import Link
from dmner_cli.vocabularies.options import SourceOptions
from dmner_cli.vocabularies.reading import read_vocabulary

TERMS = [
    ("XO:4", "gouty nephropathy", ["XO:2", "XO:3"]),
    ("XO:1", "disease", []),
    ("XO:2", "gout", ["XO:1"]),
    ("XO:3", "Kidney Disease, Chronic", ["XO:1"]),
    ("XO:5", "recessive", ["XO:6"]),
    ("XO:6", "inheritance", ["XO:5"]),
    ("UBERON:1", "kidney", []),
]
OBO = "format-version: 1.2\n" + "".join(
    f"\n[Term]\nid: {own}\nname: {name}\n" + "".join(f'is_a: {each} {{source="x"}} ! a\n' for each in parents)
    for own, name, parents in TERMS
)


def url(curie):
    return "http://purl.obolibrary.org/obo/" + curie.replace(":", "_")


GRAPH = {
    "edges": [
        {"sub": url(own), "pred": "is_a", "obj": url(each)} for own, _, parents in TERMS for each in parents
    ]
    + [{"sub": url("XO:3"), "pred": url("RO:0004026"), "obj": url("UBERON:1")}],
    "nodes": [{"id": url(own), "lbl": name, "type": "CLASS"} for own, name, _ in TERMS]
    + [{"id": url("RO:1"), "lbl": "has site", "type": "PROPERTY"}]
    + [{"id": url("XO:9"), "lbl": "vapours", "type": "CLASS", "meta": {"deprecated": True}}],
}
SOURCES = {
    "obo": OBO,
    "json": json.dumps({"graphs": [GRAPH]}),
    "pretty.json": json.dumps({"graphs": [GRAPH]}, indent=2),
    "tsv": "id\tname\tparents\ttype\n" + "".join(f"{a}\t{b}\t{'; '.join(c)}\tT\n" for a, b, c in TERMS),
    "ctd": "# DiseaseName\tDiseaseID\tParentIDs\tSynonyms\n"
    + "".join(f"{b}\t{a}\t{'|'.join(c)}\t\n" for a, b, c in TERMS),
}


@pytest.fixture(autouse=True)
def _warnings_reach_caplog(monkeypatch):
    monkeypatch.setattr(logging.getLogger("dmner_cli"), "propagate", True)


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))

    def write(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return str(tmp_path / name)

    return write


def indexed(path, *sources, **options):
    index_sources(sources, path, load_encoder(), SourceOptions(hierarchy=True, **options))
    return [entry.id for entry in Index(path).entries()]


def record(*entities):
    spans = [{"start": 0, "end": 1, "text": "x", "type": "T", **entity} for entity in entities]
    return {"id": "1", "text": "x", "entities": spans}


@pytest.mark.parametrize("kind", SOURCES)
def test_a_vocabulary_brings_its_hierarchy(write, kind):
    hierarchy = open_hierarchy([write(f"terms.{kind}", SOURCES[kind])])
    assert hierarchy.parents("XO:4") == ["XO:2", "XO:3"]
    assert hierarchy.ancestors("XO:4") == {"XO:1", "XO:2", "XO:3"}
    assert hierarchy.ancestors("XO:5") == {"XO:6"}
    assert [hierarchy.name(each) for each in ("XO:2", "XO:4", "XO:9")] == ["gout", "gouty nephropathy", None]


@pytest.mark.parametrize(
    ("written", "ids"),
    [
        ("XO:2, XO:3", ["XO:2", "XO:3"]),
        ("xo:2", ["XO:2"]),
        ("UBERON:1", ["UBERON:1"]),
        ("kidney diseases, chronic", ["XO:3"]),
        ("Diseases", ["XO:1"]),
        ("Gouty nephropathies", ["XO:4"]),
    ],
)
def test_a_concept_is_given_by_id_or_by_name(write, caplog, written, ids):
    assert open_hierarchy([write("a.obo", OBO)]).resolve_all([written]) == ids
    assert (f"took {ids[0]} (" in caplog.text) == (":" not in written)


def test_filter_follows_the_hierarchy_of_a_dictionary(write):
    obo = write("a.obo", OBO)
    given = record({"ids": ["XO:4"]}, {"ids": ["XO:3"]}, {"ids": ["L:1"], "xrefs": ["XO:2"]}, {})
    result = run_dmner("filter", "-d", obo, "--under", "gout", stdin=jsonl(given))
    assert result.records[0]["entities"] == given["entities"][::2]
    assert result.stderr == "dmner: note: --under gout: took XO:2 (gout)\n"
    (kept,) = dmner.Filter(under=["XO:2"], dictionaries=obo, invert=True)(given)
    assert kept["entities"] == given["entities"][1::2]


@pytest.mark.parametrize(("entity", "advice"), [({}, "dmner match"), ({"ids": ["L:1"]}, "the same -d")])
def test_filter_warns_when_nothing_could_be_under_anything(write, caplog, entity, advice):
    (result,) = dmner.Filter(under="XO:1", dictionaries=write("a.obo", OBO))(record(entity))
    assert result["entities"] == [] and advice in caplog.text


def test_an_unknown_concept_and_a_missing_hierarchy_are_errors(write):
    for written in "XO:99", "vapours", "":
        with pytest.raises(DmnerError, match=f"--under {written}: no concept in .*a.obo has this ID or name"):
            dmner.Filter(under=written, dictionaries=write("a.obo", OBO))
    flat = str(ROOT / "tests/released/terms.idx")
    with pytest.raises(DmnerError, match=r"terms\.idx: this has no hierarchy"):
        dmner.Filter(under="XO:1", dictionaries=flat)
    assert open_hierarchy([flat, write("a.obo", OBO)]).resolve("gouty nephropathy") == "XO:4"
    with pytest.raises(DmnerError, match="add --under"):
        dmner.Filter(dictionaries=flat)


@pytest.mark.parametrize(
    ("under", "ids"),
    [
        (["XO:1"], "XO:4 XO:1 XO:2 XO:3"),
        (["gout", "UBERON:1"], "XO:4 XO:2 UBERON:1"),
        (["XO:"], "XO:4 XO:1 XO:2 XO:3 XO:5 XO:6"),
    ],
)
def test_only_what_lies_under_a_root_is_indexed(write, tmp_path, under, ids):
    assert indexed(tmp_path / "a.idx", write("a.json", SOURCES["json"]), under=under) == ids.split()


def test_a_branch_is_taken_from_a_pipe_and_keeps_its_hierarchy_in_a_further_index(write, tmp_path):
    result = run_dmner("index", "--under", "XO:2", "-o", tmp_path / "a.idx", stdin=OBO)
    assert result.stderr.endswith("0 entries without an ID; a hierarchy\n")
    assert indexed(tmp_path / "b.idx", str(tmp_path / "a.idx")) == ["XO:4", "XO:2"]
    assert open_hierarchy([str(tmp_path / "b.idx")]).within("XO:4", ["XO:6", "XO:1"]) == ["XO:1"]
    with pytest.raises(DmnerError, match=r"--under XO:99: no concept .*; give a term's ID"):
        indexed(tmp_path / "c.idx", write("a.obo", OBO), under=["XO:99"])


def test_imported_terms_keep_their_own_types(write, tmp_path, caplog):
    write("a.obo", OBO + "\n[Term]\nid: http://identifiers.org/hgnc/1100\nname: BRCA1\n")
    entries = read_vocabulary(tmp_path / "a.obo", SourceOptions(default_type="Disease"))
    assert {entry.id.partition(":")[0]: entry.type for entry in entries} == {
        "XO": "Disease",
        "UBERON": "UBERON",
        "HGNC": "Gene",
    }
    assert "--under XO:" in caplog.text and "--map-type HGNC=Disease" in caplog.text
    mapped = SourceOptions(default_type="Disease", reading=ReadOptions(type_map={"HGNC": "Disease"}))
    assert list(read_vocabulary(tmp_path / "a.obo", mapped))[-1].type == "Disease"
    write("a.obo", OBO.replace("\n", "\nontology: uberon\n", 1))
    assert {entry.type for entry in read_vocabulary(tmp_path / "a.obo", SourceOptions(default_type="A"))} == {
        "A"
    }


def test_a_url_that_is_no_curie_is_no_type(write, tmp_path, caplog):
    write("a.obo", "[Term]\nid: https://example.org/terms/17\nname: gout\n")
    for flag, kind in (None, "Other"), ("Disease", "Disease"):
        (entry,) = read_vocabulary(tmp_path / "a.obo", SourceOptions(default_type=flag))
        assert (entry.id, entry.type) == ("https://example.org/terms/17", kind)
    assert caplog.text.count("give --type") == 1


@pytest.mark.parametrize("harm", ["cut", "shapeless", "deep"])
def test_broken_obo_graphs_are_refused(write, harm):
    content = {
        "cut": SOURCES["json"][:-9],
        "shapeless": '{"graphs": [{"nodes": [7]}]}',
        "deep": '{"graphs": ' + "[" * 999,
    }
    with pytest.raises(DmnerError, match=r"a.json, line 1: .*JSON"):
        open_dictionary(write("a.json", content[harm]))


def descriptor(code, trees=(), actions=(), headings=()):
    kind = "SupplementalRecord" if headings else "Descriptor"

    def cited(tag, codes):
        each = (
            f"<{tag}><DescriptorReferredTo><DescriptorUI>{{}}</DescriptorUI></DescriptorReferredTo></{tag}>"
        )
        return f"<{tag}List>{''.join(map(each.format, codes))}</{tag}List>"

    tag = kind.removesuffix("Record") + "Record"
    return (
        f"<{tag}><{kind}UI>{code}</{kind}UI><{kind}Name><String>name {code}</String></{kind}Name>"
        f"<TreeNumberList>{''.join(f'<TreeNumber>{tree}</TreeNumber>' for tree in trees)}</TreeNumberList>"
        f"{cited('PharmacologicalAction', actions)}{cited('HeadingMappedTo', headings)}</{tag}>"
    )


def test_mesh_is_followed_by_tree_number_and_an_action_is_not_inherited(write, tmp_path):
    descriptors = [
        *(descriptor(*each) for each in [("Face", ["A01"]), ("Sense", ["A09"]), ("Action", ["D27.1"])]),
        *(
            descriptor(*each)
            for each in [("Eye", ["A01.5", "A09.3"]), ("Brow", ["A01.5.7.1"]), ("Use", ["D27"])]
        ),
        descriptor("Drug", ["D03"], ["Action"]),
    ]
    supplement = descriptor("Analogue", headings=["*Drug"])
    indexed(
        tmp_path / "a.idx",
        write("desc.xml", f"<DescriptorRecordSet>{''.join(descriptors)}</DescriptorRecordSet>"),
        write("supp.xml", f"<SupplementalRecordSet>{supplement}</SupplementalRecordSet>"),
    )
    hierarchy = open_hierarchy([str(tmp_path / "a.idx")])
    above = {"Eye": "Face Sense", "Brow": "Face Eye", "Drug": "Action Use", "Analogue": "Drug"}
    for code, codes in above.items():
        assert hierarchy.ancestors(f"MESH:{code}") == {f"MESH:{each}" for each in codes.split()}
    assert hierarchy.parents("MESH:Eye") == ["MESH:Face", "MESH:Sense"]
    assert hierarchy.resolve("A09.3") == "MESH:Eye"


def test_the_taxonomy_s_tree_comes_from_beside_its_names(write):
    names = write(
        "names.dmp", "".join(f"{n}\t|\tTaxon {n}\t|\t\t|\tscientific name\t|\n" for n in (2, 561, 562))
    )
    write(
        "nodes.dmp",
        "".join(f"{a}\t|\t{b}\t|\tno rank\t|\t\t|\n" for a, b in [(1, 1), (2, 1), (561, 2), (562, 561)]),
    )
    assert open_hierarchy([names]).ancestors("NCBITaxon:562") == {f"NCBITaxon:{n}" for n in (1, 2, 561)}


MRCONSO = "".join(f"C000000{n}|ENG|P|L1|PF|S1|Y|A{n}||||MSH|MH|D{n}|Sjögren {n}|0|N||\n" for n in range(1, 5))
MRSTY = "".join(f"C000000{n}|T047|B2|Disease or Syndrome|AT1||\n" for n in range(1, 5))
RELATIONS = {
    "MRHIER.RRF": "C0000002|A22|1|A4|NCI||A4|||\nC0000003|A3|1|A2|MSH||A1.A2|||\n",
    "MRREL.RRF": "".join(
        f"C000000{a}|A{a}|AUI|{relation}|C000000{b}|A{b}|AUI||R1||{source}|{source}|||N||\n"
        for a, relation, b, source in [
            (1, "CHD", 2, "MSH"),
            (2, "PAR", 4, "NCI"),
            (3, "PAR", 2, "MSH"),
            (3, "RB", 4, "MSH"),
        ]
    ),
}


def write_split(write, name, content, *cuts):
    data = content.encode()
    edges = zip((0, *cuts), (*cuts, None), strict=True)
    return [write(f"{name}.a{'abc'[n]}.gz", gzip.compress(data[a:b])) for n, (a, b) in enumerate(edges)]


@pytest.mark.parametrize("name", RELATIONS)
def test_each_umls_source_keeps_its_own_tree(write, tmp_path, name):
    names, _ = write("MRCONSO.RRF", MRCONSO), write("MRSTY.RRF", MRSTY)
    flat = identity([names])
    write_split(write, name, RELATIONS[name], 20)
    assert identity([names]) != flat
    hierarchy = open_hierarchy([str(tmp_path)])
    assert hierarchy.ancestors("UMLS:C0000003") == {"UMLS:C0000001", "UMLS:C0000002"}
    assert hierarchy.ancestors("UMLS:C0000002") == {"UMLS:C0000001", "UMLS:C0000004"}
    indexed(tmp_path / "a.idx", names, str(tmp_path / f"{name}.aa.gz"), sources=["msh"])
    assert open_hierarchy([str(tmp_path / "a.idx")]).parents("UMLS:C0000002") == ["UMLS:C0000001"]


def test_the_parts_of_a_split_file_are_read_once_and_all_count(write, tmp_path):
    write_split(write, "MRSTY.RRF", MRSTY, 50)
    parts = write_split(write, "MRCONSO.RRF", MRCONSO, MRCONSO.encode().index(b"\xb6"), 150)
    for sources in [str(tmp_path)], parts[:1], parts:
        assert indexed(tmp_path / "a.idx", *sources) == [f"UMLS:C000000{n}" for n in range(1, 5)]
    before = identity(parts[:1])
    write("MRCONSO.RRF.ac.gz", gzip.compress(MRCONSO.encode()[150:].replace(b"D4", b"D5")))
    assert identity(parts[:1]) != before
    (tmp_path / "MRCONSO.RRF.ab.gz").unlink()
    with pytest.raises(DmnerError, match=r"part \.ab is missing"):
        indexed(tmp_path / "a.idx", str(tmp_path))


def test_a_damaged_hierarchy_is_refused_or_made_again(write, tmp_path):
    obo = write("a.obo", OBO)
    indexed(tmp_path / "a.idx", obo)
    for folder in tmp_path / "a.idx", open_dictionary(obo).path:
        table = folder / "hierarchy.tsv"
        table.write_bytes(table.read_bytes().replace(b"XO:1", b"XO:7"))
    with pytest.raises(DmnerError, match=r"damaged \(hierarchy.tsv"):
        open_hierarchy([str(tmp_path / "a.idx")])
    cached = open_dictionary(obo)
    shutil.rmtree(cached.path)
    cached.search(cached.encoder.encode(["gouty"])[0], "XO", 1)
    assert open_hierarchy([obo]).parents("XO:2") == ["XO:1"]
    with pytest.raises(DmnerError, match="upgrade dmner"):
        LinkTable(b"#dmner hierarchy 99\n", tmp_path)


@given(st.lists(st.text("aB1:é #", min_size=1, max_size=3), min_size=1, unique=True))
def test_every_stored_link_is_found_and_no_other(ids):
    stored, absent = ids[::2], ids[1::2]
    with sorting_links() as links:
        for each in stored:
            links.add(Link(each, ("root",)))
        table = LinkTable(b"".join(links.lines()), ROOT)
    assert [table.get(each) for each in stored] == [Link(each, ("root",)) for each in stored]
    assert not any(map(table.get, absent))
