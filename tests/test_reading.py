"""Each input format, as its makers write it and as people then save it."""

import gzip
import json
import random
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dmner_cli.errors import DmnerError, InputError
from dmner_cli.formats import ReadOptions, read_records
from dmner_cli.formats.identifiers import identifier_fields
from dmner_cli.formats.source import Source
from dmner_cli.formats.xml_stream import elements

DOCUMENTS = Path(__file__).parent / "documents"
EXPORTS = ["pubmed.xml", "pubmed.nbib", "abstracts.txt", "library.ris", "export.csv"]
CITATIONS = [
    (
        "90000001",
        "Aspirin and BRCA1 in migraine. AIM: To measure TNF-α and Ca2+. RESULTS: Pain fell (p < 0.05).",
    ),
    ("90000002", "A letter on asthma."),
    ("90000003", "Living with Gout Allopurinol lowers urate."),
]


@pytest.fixture
def read(tmp_path):
    def read(content, name="input", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_records([tmp_path / name], ReadOptions(**options)))

    return read


def texts(records):
    return [(record["id"], record["text"]) for record in records]


def passages(record):
    return [(p["type"], record["text"][p["start"] : p["end"]]) for p in record["passages"]]


def mentions(record):
    return [(entity["text"], entity.get("type")) for entity in record["entities"]]


@pytest.mark.parametrize("name", EXPORTS)
def test_every_export_gives_the_same_citations(name):
    records = list(read_records([DOCUMENTS / name]))
    assert texts(records) == CITATIONS
    assert passages(records[2]) == [("title", "Living with Gout"), ("abstract", "Allopurinol lowers urate.")]


SAVINGS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "blank lines": lambda text: f"\n\n{text}\n \n\n".encode(),
    "no last newline": lambda text: text.rstrip("\n").encode(),
    "gzip": lambda text: gzip.compress(text[:99].encode()) + gzip.compress(text[99:].encode()),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", [*EXPORTS, "article.nxml", "corpus.pubtator"])
def test_how_a_file_was_saved_makes_no_difference(read, name, saving):
    saved = SAVINGS[saving]((DOCUMENTS / name).read_text())
    assert read(saved, name if name.endswith("csv") else "input") == list(read_records([DOCUMENTS / name]))


@pytest.mark.parametrize("name", [*EXPORTS, "corpus.pubtator"])
def test_another_encoding_is_refused_until_it_is_named(read, name):
    text = (DOCUMENTS / name).read_text().replace("&#x3b1;", "α")
    for encoding in ("utf-16", "cp1253"):
        with pytest.raises(InputError, match="--encoding"):
            read(text.encode(encoding), name)
        assert read(text.encode(encoding), name, encoding=encoding) == read(text, name)


@pytest.mark.parametrize("name", [*EXPORTS, "corpus.pubtator"])
def test_concatenated_files(read, name):
    text = (DOCUMENTS / name).read_text()
    assert read(f"\ufeff{text}\n\ufeff{text}", name) == read(text, name) * 2


@pytest.mark.parametrize(
    ("name", "cut_after"),
    [
        ("pubmed.xml", "Allopurinol"),
        ("pubmed.nbib", "Allopurinol"),
        ("abstracts.txt", "Allopurinol"),
        ("library.ris", "Allopurinol"),
        ("export.csv", "Living"),
    ],
)
def test_a_cut_file_gives_its_whole_records_and_then_an_error(tmp_path, name, cut_after):
    (tmp_path / name).write_text("".join((DOCUMENTS / name).read_text().partition(cut_after)[:2]))
    records = read_records([tmp_path / name])
    assert texts([next(records), next(records)]) == CITATIONS[:2]
    with pytest.raises(InputError, match=r"line \d+: .*(cut short|ends in the middle)"):
        next(records)


@pytest.mark.parametrize(
    "line",
    [
        "[Gout in the elderly].",
        "{not JSON} but text",
        "<i>BRCA1</i> matters.",
        "<article> is an HTML tag.",
        "Hepatitis B",
        "Vitamin B-12",
        "1. Take aspirin.",
        "1. J Examples. 2025 Jan;1(1):3.",
        "title,abstract",
        "PMID: 123 is cited",
        "a\u2028b\x0cc\x85d\re",
    ],
)
def test_anything_else_is_a_document_a_line(read, line):
    assert texts(read(f"{line}\n\n last \n")) == [("input:1", line), ("input:3", " last ")]


@given(st.lists(st.text("aé𝛼 \t", max_size=5)), st.integers(1, 7), st.sampled_from(["\n", "\r\n"]))
def test_lines_do_not_depend_on_how_a_pipe_cuts_the_bytes(lines, size, newline):
    data = "".join(line + newline for line in lines).encode()
    chunks = iter([data[i : i + size] for i in range(0, len(data), size)])
    assert list(Source(None, lambda _: next(chunks, b""), None).lines()) == list(enumerate(lines, 1))


@pytest.mark.parametrize("size", range(1, 12))
def test_nor_does_xml(size):
    data = '\ufeff<?xml version="1.0"?>\n<set><a>é</a></set>\n'.encode() * 3
    chunks = iter([data[i : i + size] for i in range(0, len(data), size)])
    found = elements(Source(None, lambda _: next(chunks, b""), None), ["a"], ["set"])
    assert [(line, element.text) for line, element in found] == [(2, "é"), (4, "é"), (6, "é")]


@pytest.mark.parametrize("name", [*EXPORTS, "article.nxml", "corpus.pubtator"])
def test_damage_never_gives_an_unexpected_error(read, name):
    data, chance = (DOCUMENTS / name).read_bytes(), random.Random(0)
    for _ in range(150):
        start = chance.randrange(len(data))
        damaged = data[:start] + chance.choice([b"", b"\n\n", b"\t", b'"', b"\xff", b"\0", b"9" * 30])
        try:
            records = read(damaged + data[start + chance.choice([0, 1, 40, 9999]) :], name)
        except DmnerError:
            continue
        assert all(record["id"] and isinstance(record["text"], str) for record in records)


@pytest.mark.parametrize("name", ["pubmed.xml", "pubmed.nbib", "library.ris", "abstracts.txt"])
def test_no_cut_gives_half_a_record(tmp_path, name):
    data = (DOCUMENTS / name).read_bytes()
    for size in range(data.index(b"A letter"), len(data), 3):
        (tmp_path / name).write_bytes(data[:size])
        records = []
        with suppress(InputError):
            records.extend(read_records([tmp_path / name]))
        assert records and [r["text"] for r in records] == [text for _, text in CITATIONS[: len(records)]]


def test_a_structured_abstract_keeps_its_sections():
    first = next(read_records([DOCUMENTS / "pubmed.xml"]))
    assert [passage.get("section") for passage in first["passages"]] == [None, "AIM", "RESULTS"]


def test_deletions_are_counted_and_give_no_record(read, caplog):
    assert (
        read(
            "<PubmedArticleSet><DeleteCitation><PMID>1</PMID><PMID>2</PMID></DeleteCitation></PubmedArticleSet>"
        )
        == []
    )
    assert "deleted, which give no record: 2" in caplog.text


def test_jats_has_sections_and_captions_but_no_references():
    (record,) = read_records([DOCUMENTS / "article.nxml"])
    assert record["id"] == "PMC9000004"
    assert passages(record) == [
        ("title", "TP53 in glioma"),
        ("abstract", "Background"),
        ("abstract", "Gliomas lose p53."),
        ("heading", "Results"),
        ("paragraph", "Mice lacked MDM2 and TGF-β (Fig. 1) at birth."),
        ("caption", "HeLa cells. Stained for actin."),
        ("heading", "Doses"),
        ("paragraph", "We gave x2 units:"),
        ("paragraph", "cisplatin"),
        ("caption", "Toxicity."),
    ]
    assert record["passages"][-1]["section"] == "Results"


def titled(title, prolog=""):
    article = f"<PMID>1</PMID><Article><ArticleTitle>{title}</ArticleTitle></Article>"
    article = f"<PubmedArticle><MedlineCitation>{article}</MedlineCitation></PubmedArticle>"
    return f"{prolog}<PubmedArticleSet>{article}</PubmedArticleSet>"


def test_xml_loads_no_dtd_and_expands_no_entity(read, tmp_path):
    (tmp_path / "other.txt").write_text("another file's words")
    (tmp_path / "broken.dtd").write_text("<!loading this would fail")
    entity = f'<!ENTITY other SYSTEM "{tmp_path}/other.txt">'
    prolog = f'<!DOCTYPE PubmedArticleSet SYSTEM "{tmp_path}/broken.dtd" [{entity}]>'
    assert texts(read(titled("See &other; here", prolog))) == [("1", "See &other; here")]


def test_what_only_a_dtd_would_declare(read):
    assert texts(read(titled('<a xlink:href="x">Gout</a> <mml:math> <mml:mi>x</mml:mi></mml:math>'))) == [
        ("1", "Gout x")
    ]
    with pytest.raises(InputError, match=r"line 2: broken XML \(Entity 'nbsp' not defined"):
        read(titled("\nGout&nbsp;hurts"))


def test_runaway_xml_is_refused(read):
    with pytest.raises(InputError, match="nests more than 256 deep"):
        read(titled("<i>" * 100_000 + "</i>" * 100_000))
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    with pytest.raises(InputError, match="XML"):
        read(titled("&e12;", f'<!DOCTYPE PubmedArticleSet [<!ENTITY e0 "ha">{entities}]>'))


@pytest.mark.parametrize(
    ("start", "hint"),
    [
        (b"%PDF-1.7\n", "pdftotext"),
        (b"PK\x03\x04\x14\x00", "workbook is cut short"),
        (b"\xd0\xcf\x11\xe0\xa1", "Word"),
        (b"abstracts/" + bytes(500), "tar archive"),
        (b'<?xml version="1.0"?>\n<eSearchResult/>', "<eSearchResult>"),
        (b"<!DOCTYPE html>\n<html>", "<html>"),
    ],
)
def test_other_kinds_of_file_are_refused_with_a_hint(read, start, hint):
    with pytest.raises(InputError, match=hint):
        read(start)


def test_pubtator():
    first, empty, last = read_records([DOCUMENTS / "corpus.pubtator"])
    assert passages(first)[1] == ("abstract", "TNF-α rose in mice with V600E and rs123.")
    assert [(e["type"], e["ids"]) for e in first["entities"]] == [
        ("Chemical", ["MESH:D001241"]),
        ("Disease", ["MESH:D001943", "MESH:D010051"]),
        ("Gene", ["NCBIGene:21926"]),
        ("Species", ["NCBITaxon:10090"]),
        ("Variant", ["tmVar:p|SUB|V|600|E"]),
        ("Variant", ["dbSNP:rs123"]),
    ]
    assert (empty["text"], empty["entities"]) == ("A letter with no mention.", [])
    assert empty["annotated_types"] == ["Chemical", "Disease", "Gene", "Species", "Variant"]
    assert last["entities"][0]["ids"] == []


def test_a_corpus_is_trusted_on_offsets(read, caplog):
    (record,) = read("1|t|Gout and asthma\n1|a|\n1\t0\t4\tgoat\tDisease\n1\t10\t16\tasthma\tDisease\n")
    assert mentions(record) == [("Gout", "Disease"), ("sthma", "Disease")]
    assert "which were trusted: 2" in caplog.text


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("1\t0\t99\tGout\tDisease", "out of range"),
        ("1 0 4 Gout Disease", "separated by tabs"),
        ("1\t0\tfour\tGout\tDisease", "not a PubTator line"),
        ("1\t0.0\t4\tGout\tDisease", "not a PubTator line"),
        ("2\t0\t4\tGout\tDisease", "stands within"),
    ],
)
def test_bad_pubtator_lines(read, line, cause):
    with pytest.raises(InputError, match=f"line 3: .*{cause}"):
        read(f"1|t|Gout\n1|a|It hurts.\n{line}\n")


@pytest.mark.parametrize(
    ("field", "kind", "fields"),
    [
        (" D007153+OMIM:312080 ", "Disease", {"ids": ["MESH:D007153", "OMIM:312080"]}),
        ("D002544|-1", "Disease", {"ids": ["MESH:D002544"]}),
        ("D020258|D020258", "Disease", {"ids": ["MESH:D020258"]}),
        ("C000657245,C0004057", "Disease", {"ids": ["MESH:C000657245", "UMLS:C0004057"]}),
        ("1030;1029,7", "GeneOrGeneProduct", {"ids": ["NCBIGene:1030", "NCBIGene:1029", "NCBIGene:7"]}),
        ("386463(Tax:10090)", "Gene", {"ids": ["NCBIGene:386463"], "taxon": "NCBITaxon:10090"}),
        ("CVCL:0030", "CellLine", {"ids": ["Cellosaurus:CVCL_0030"]}),
        ("LAB:Ca2+ion", "Chemical", {"ids": ["LAB:Ca2+ion"]}),
        ("c|SUB|G|360+1|C", "Variant", {"ids": ["tmVar:c|SUB|G|360+1|C"]}),
        (
            "p|SUB|V|600|E;Gene:673;RS#:113488022;VariantGroup:0",
            "ProteinMutation",
            {"ids": ["dbSNP:rs113488022"], "xrefs": ["tmVar:p|SUB|V|600|E"], "gene": "NCBIGene:673"},
        ),
    ],
)
def test_identifiers(field, kind, fields):
    assert identifier_fields(field, kind) == fields


def test_conll_schemes(read):
    tags = "-DOCSTART- O\n\nIL NN B-protein\n2 CD E-protein\n# SYM O\nTNF NN S-protein\n\n"
    first, second = read(tags + "# note\ngout NN I-DISEASE\n")
    assert (first["text"], mentions(first)) == ("IL 2 # TNF", [("IL 2", "Gene"), ("TNF", "Gene")])
    assert mentions(second) == [("gout", "Disease")]


@pytest.mark.parametrize("options", [{"annotated_types": ["Gene"]}, {"type_map": {"": "Gene"}}])
def test_bare_tags_can_be_given_a_type(read, options):
    tags = "IL\tB\n2\tI\nTNF\tB\n"
    assert mentions(read(tags)[0]) == [("IL 2", None), ("TNF", None)]
    assert "annotated_types" not in read(tags)[0]
    (record,) = read(tags, **options)
    assert (mentions(record), record["annotated_types"]) == ([("IL 2", "Gene"), ("TNF", "Gene")], ["Gene"])


def annotation(text, *places, **infons):
    return {"infons": infons, "text": text, "locations": [{"offset": o, "length": n} for o, n in places]}


BIOC = {
    "id": "7",
    "passages": [
        {"offset": 0, "text": "α or β gout", "annotations": [annotation("gout", (9, 4), type="Disease")]},
        {
            "offset": 14,
            "sentences": [{"offset": 14, "text": "Skin and lung cancer."}],
            "annotations": [
                annotation("Skin cancer", (14, 4), (28, 6), type="Disease", identifier="D012878"),
                annotation("lung cancer", (23, 11), type="Disease", CompositeRole="IndividualMention"),
            ],
        },
    ],
}


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "wrapped",
    [BIOC, [BIOC], {"documents": [BIOC]}, [{"source": "PMC", "documents": [BIOC]}], {"PubTator3": [BIOC]}],
)
def test_bioc_json_however_it_is_wrapped(read, wrapped, indent):
    records = read((json.dumps(wrapped, indent=indent) + "\n") * 2)
    assert texts(records) == [("7", "α or β gout   Skin and lung cancer.")] * 2
    assert mentions(records[0]) == [("gout", "Disease"), ("Skin and lung cancer", "Disease")]


def test_records_in_an_array_or_spread_over_lines(read):
    records = [{"id": "a", "text": "Gout.", "data": {"n": 2**70}}, {"id": "b", "text": "é", "entities": []}]
    assert read(json.dumps(records)) == read("".join(json.dumps(r, indent=2) for r in records)) == records
    assert texts(read(json.dumps([{"text": "x"}, {"text": "y"}]))) == [("input:1", "x"), ("input:2", "y")]


@pytest.mark.parametrize("wrapping", ["%s", "[%s]"])
def test_runaway_json_is_refused(read, wrapping):
    with pytest.raises(InputError, match="nests more than 25"):
        read(wrapping % f'{{"text": "a", "x": {"[" * 1000}{"]" * 1000}}}')


def test_broken_json_gives_the_records_before_it(tmp_path):
    (tmp_path / "cut").write_text('[\n{"text": "a"},\n{"text": "b"} {')
    records = read_records([tmp_path / "cut"])
    assert [next(records)["text"], next(records)["text"]] == ["a", "b"]
    with pytest.raises(InputError, match="line 3: broken JSON"):
        next(records)


def region(start, end, text, label):
    return {"type": "labels", "value": {"start": start, "end": end, "text": text, "labels": [label]}}


def test_label_studio_gives_the_latest_correction(read):
    annotations = [
        {"updated_at": "2025-02", "result": [region(2, 7, " gout", "Disease"), {"type": "relation"}]},
        {"updated_at": "2025-01", "result": [region(0, 1, "𝛼", "Gene")]},
        {"updated_at": "2025-03", "was_cancelled": True, "result": []},
    ]
    tasks = [
        {
            "id": 1,
            "annotations": annotations,
            "predictions": [3],
            "data": {"text": "𝛼 gout", "document": "d"},
        },
        {"id": 2, "annotations": annotations[2:], "data": {"text": "asthma"}},
    ]
    corrected, skipped = read(json.dumps(tasks))
    assert (corrected["id"], mentions(corrected)) == ("d", [("gout", "Disease")])
    assert (corrected["annotated_types"], skipped["annotated_types"]) == (["Disease"], [])
    minimal = [
        {"text": "gout", "id": 1, "label": [region(0, 4, "gout", "Disease")["value"]], "annotation_id": 1}
    ]
    assert mentions(read(json.dumps(minimal))[0]) == [("gout", "Disease")]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_brat_corpus_is_stamped_as_a_whole(tmp_path, newline):
    files = {
        "a.txt": "Title\nbreast\ncancer",
        "a.ann": "T1\tDisease 6 12;13 19\tbreast cancer\nN1\tReference T1 MESH:D001943\tBreast Neoplasms\n",
        "b.txt": "TP53",
        "b.ann": "T1\tProtein 0 4\tTP53\n#1\tAnnotatorNotes T1\tcheck\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text, newline=newline)
    first, second = read_records([tmp_path])
    assert (mentions(first), first["entities"][0]["ids"]) == (
        [("breast\ncancer", "Disease")],
        ["MESH:D001943"],
    )
    assert second["annotated_types"] == ["Disease", "Gene"]
    assert list(read_records(sorted(tmp_path.iterdir()))) == [first, second]
    (tmp_path / "b.txt").unlink()
    with pytest.raises(InputError, match="side by side"):
        list(read_records([tmp_path]))


@pytest.mark.parametrize(
    "table",
    [
        'Key,Body Text\n1,"Gout, ""acute"";\nbad"\n2,Asthma\n',
        'sep=;\nKEY;body_text\n1;"Gout, ""acute"";\nbad"\n;\n2;Asthma\n',
        'Body text,,\n\n, Key , Body Text\n,1, "Gout, ""acute"";\nbad"\n,,\n,2,Asthma,\n',
        'key\tbody text\n1\t"Gout, ""acute"";\nbad"\nkey\tbody text\n2\tAsthma',
    ],
)
def test_tables_as_spreadsheets_save_them(read, table):
    records = read(table, "t.csv", text_columns=["Body Text"], id_column="key")
    assert texts(records) == [("1", 'Gout, "acute";\nbad'), ("2", "Asthma")]


def test_a_script_s_tsv_needs_no_quoting(read):
    assert texts(read('id\ttext\n1\t"Gout" hurts, a lot\n', "t.tsv")) == [("1", '"Gout" hurts, a lot')]


def test_a_table_s_faults_name_their_cause(read):
    with pytest.raises(InputError, match=r"line 2: .*has key, body; name the columns with --text-column"):
        read("My list\nkey,body\n1,Gout\n", "t.csv")
    with pytest.raises(InputError, match="line 2: this row has 3 cells and the header 2"):
        read("id,text\n1,Gout, acute\n", "t.csv")


def test_rows_that_lack_something(read, caplog):
    assert texts(read("pmid,text\n90000001.0,\n,Gout\n", "t.csv")) == [("90000001", ""), ("t.csv:3", "Gout")]
    assert "rows with no text: 1" in caplog.text


def test_ris_with_lines_between_its_records(read):
    ovid = "1.\nTY  - JOUR\nDB  - Ovid MEDLINE(R)\nAN  - 123\nT1  - Gout\nER  - \nThe full text is online.\n"
    assert texts(read(ovid * 2, "ovid.ris")) == [("123", "Gout")] * 2


def test_tags_pasted_from_a_page(read):
    assert texts(read("PMID- 1\nTI  - Gout.\nAB\xa0\xa0–\xa0It hurts.\n")) == [("1", "Gout. It hurts.")]


@pytest.mark.parametrize(
    ("text", "name"), [("It O\ngout B-Disease\n", "conll"), ("Provider: X\n\nTY  - JOUR\nER  - \n", "ris")]
)
def test_a_format_that_shows_late_is_suggested(read, caplog, text, name):
    assert read(text, format="text") and not caplog.text
    assert read(text) == read(text, format="text") and f"suggests --from {name}" in caplog.text
    assert len(read(text, format=name)) == 1


def test_a_whole_file(read):
    assert texts(read("\ufeffOne.\r\n\r\nTwo.\r\n", "note.txt", format="whole")) == [
        ("note.txt", "One.\n\nTwo.\n")
    ]
