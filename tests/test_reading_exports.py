"""What databases, reference managers, spreadsheets and publishers export."""

import json
import re
import shlex

import pytest
from conftest import jsonl, run_dmner
from hypothesis import given
from hypothesis import strategies as st
from test_reading import mentions, passages, read, texts  # noqa: F401
from test_workbook import save

from dmner_cli.errors import DmnerError, InputError
from dmner_cli.formats import ReadOptions, read_records
from dmner_cli.formats.reading import read_source
from dmner_cli.formats.source import Source

# ruff: noqa: F811
PROSE = "The patient came in with a cough that had lasted for three weeks, and took amoxicillin for ten days."
WEB_OF_SCIENCE = (
    "\ufeffFN Clarivate Analytics Web of Science\nVR 1.0\nPT J\nAU Roe, A\n   Poe, B\n"
    "TI Statins and\n   myopathy\nID MUSCLE; PAIN\nAB Muscles ached.\nDI 10.9/x\nPM 71\nUT WOS:1\nER\n\n"
    "PT J\nTI A letter\nUT WOS:2\nER\n\nEF"
)
BIBTEX = """Scopus
EXPORT DATE: 2 May 2024

@string{letter = "A letter"}
@comment{jabref-meta: groups}
@ARTICLE{Roe2020,
  Title = {{S}tatins and
     myopathy},
  abstract = "Muscles ached.", keywords = {a}, keywords = {b},
  note = {PMID: 71}
}
@misc{WOS:2, title = letter, abstract = {[No abstract available]}}
"""
TAGGED_TABLE = (
    "PT\tTI\tID\tAB\tPM\tUT\n"
    "J\tStatins and myopathy\tPAIN\tMuscles ached.\t71\tWOS:1\t\nJ\tA letter\t\t\t\tWOS:2\n"
)
EXPECTED = [("71", "Statins and myopathy Muscles ached."), ("WOS:2", "A letter")]
ROWS = "71{0}Statins and myopathy{0}Muscles ached.\nWOS:2{0}A letter{0}[No abstract available]\n"


@pytest.mark.parametrize(
    "export",
    [
        WEB_OF_SCIENCE,
        BIBTEX,
        TAGGED_TABLE,
        "PMID\tDocument Title\tAbstract Text\n" + ROWS.format("\t"),
        "Title;Statin search\nDate;May\n\npmid;title;abstract\n" + ROWS.format(";"),
        "Abstract,required,\npmid,title,abstract_text\n" + ROWS.format(","),
    ],
    ids=["web-of-science", "bibtex", "tagged", "tabs", "heading", "narrow-heading"],
)
def test_exports_that_only_their_content_names(read, export, caplog):
    assert texts(records := read(export, "saved.txt")) == EXPECTED
    assert [kind for kind, _ in passages(records[0])] == ["title", "abstract"]
    unicode_text = export.replace("\n", "\r\n").encode("utf-16")
    assert read(unicode_text, "saved.txt", encoding="utf-16") == records
    assert not caplog.text


@pytest.mark.parametrize(("export", "cut_after"), [(WEB_OF_SCIENCE, "TI A let"), (BIBTEX, "title = let")])
def test_joined_and_cut_exports(read, export, cut_after):
    assert texts(read(export * 2)) == EXPECTED * 2
    cut = export[: export.index(cut_after) + len(cut_after)]
    with pytest.raises(InputError, match=r"line 1\d: .*cut short"):
        read(cut)
    assert texts(read(cut, on_error="skip")) == EXPECTED[:1]


@pytest.mark.parametrize("name", ["web-of-science", "bibtex"])
def test_prose_is_no_export(read, name):
    with pytest.raises(InputError):
        read("Muscles ached.\n", format=name)


@given(
    st.sampled_from([WEB_OF_SCIENCE, BIBTEX, TAGGED_TABLE]),
    st.integers(0, 300),
    st.text('{}"\\$@\t\n,=#', max_size=6),
)
def test_damage_gives_records_or_a_clear_error(export, at, damage):
    chunks = iter([(export[:at] + damage + export[at:]).encode()])
    try:
        records = list(read_source(Source(None, lambda _: next(chunks, b""), None), ReadOptions()))
    except DmnerError as error:
        assert str(error).startswith("stdin, line ")
    else:
        assert records


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (r"Sj{\"o}gren's in 5% \& 7\% of \textit{E. coli} & ~3", "Sjögren's in 5% & 7% of E. coli & ~3"),
        (
            r"TNF-$\alpha$, Ca$^{2+}$ and CO\textsubscript{2} (p {\textless} 0.05)",
            "TNF-α, Ca2+ and CO2 (p < 0.05)",
        ),
        (r"\texttt{NF}-{\textkappa}B in $\mathit{Apoe}$ \mbox{mice}", "NF-κB in Apoe mice"),
        (r"It cost $5 to $10 for {BRCA1} \_ 50\%", "It cost $5 to $10 for BRCA1 _ 50%"),
        (r"{US}\$5 for M\'eni\`ere or \emph{Tp53}\textsuperscript{-/-}", "US$5 for Ménière or Tp53-/-"),
    ],
)
def test_latex_becomes_text(read, written, meant):
    assert texts(read(f"@article{{k,\n title = {{{written}}}, doi = {{10.9/a\\_b}}}}")) == [
        ("10.9/a_b", meant)
    ]


@pytest.mark.parametrize(
    "prose",
    [
        "We read each title, abstract, and id.\nThen more.\n",
        "Title\tGout\nAuthor\tRoe\n",
        "gout\nlung cancer\n",
    ],
)
def test_prose_and_lists_stay_lines(read, prose, caplog):
    assert [record["text"] for record in read(prose, "a.txt")] == prose.splitlines()
    assert not caplog.text


def test_pmids_that_a_spreadsheet_has_formatted(read, caplog):
    shown = ["31,452,104", "31.452.104", "3.1452104E+07", "31452104.0", "3.15E+07"]
    table = "PMID;title\n" + "".join(f"{pmid};Gout\n" for pmid in shown)
    assert [record["id"] for record in read(table, "t.csv")] == ["31452104"] * 4 + shown[-1:]
    assert "PMIDs rounded" in caplog.text
    assert [record["id"] for record in read(table.replace("PMID", "id"), "t.csv")][:3] == shown[:3]


def test_a_row_is_not_taken_for_a_better_header(read):
    table = 'doc,kind,text\n1,title,Abstract\n2,body,"We read\nid,text,title,abstract,more\nand so on"\n'
    assert len(read(table, "t.csv")) == 2


def test_an_unread_column_of_prose_is_named_with_the_flags_that_read_it(read, caplog):
    table = f'id,title,Case notes,Authors\n1,Cough,"{PROSE}","{PROSE}"\n2,Cold,"{PROSE}",\n'
    assert texts(read(table, "t.csv")) == [("1", "Cough"), ("2", "Cold")]
    (warning,) = caplog.messages
    flags = shlex.split(warning.partition(" add ")[2])
    assert flags[::2] == ["--text-column"] * 2
    assert texts(read(table, "t.csv", text_columns=flags[1::2]))[0] == ("1", f"Cough {PROSE}")
    assert caplog.messages == [warning]


@pytest.mark.parametrize(("name", "mark"), [("t.tsv", "\t"), ("t.csv", ",")])
def test_a_stray_quote_that_swallows_rows(read, caplog, name, mark):
    table = 'id|text\n1|"A real\nbreak, and more"\n2|"Fever\n3|Cough\n4|A cut of 5"\n'.replace("|", mark)
    assert len(read(table, name)) == 2
    (warning,) = caplog.messages
    assert "line 4: a quoted cell runs on to line 6" in warning
    assert len(read(table.replace('"Fever', "Fever"), name)) == 4


def test_web_of_science_quotes_nothing(read):
    table = TAGGED_TABLE.replace("Statins", '"Statins').replace("A letter", 'A letter"')
    assert [identifier for identifier, _ in texts(read(table))] == ["71", "WOS:2"]


def test_wrapped_text_gets_one_warning_whose_remedies_work(read, caplog):
    wrapped = "We followed adults with heart\nfailure who took aspirin-\nlike drugs for a year or\nmore.\n"
    wrapped += "\n\fNone died.\n"
    assert len(read(wrapped * 3)) == 15
    (warning,) = caplog.messages
    assert re.findall(r"--from (\w+)", warning) == ["paragraphs", "whole", "text"]
    assert texts(read(wrapped, format="paragraphs")) == [
        ("input:1", "We followed adults with heart failure who took aspirin-like drugs for a year or more."),
        ("input:6", "None died."),
    ]
    assert (len(read(wrapped, format="whole")), len(read(wrapped, format="text"))) == (1, 5)
    assert caplog.messages == [warning]


def test_a_workbook_of_documents(tmp_path, caplog):
    header = ["PMID", "Title", "Abstract"]
    path = save(
        tmp_path / "a.xlsx",
        about=[["Searched in May"]],
        kept=[["Title", "My search"], [], header, [31000001, "Gout", "It hurts."], [None, "Asthma"]],
        later=[header, [None, "Fever", None, "a note"]],
    )
    expected = [("31000001", "Gout It hurts."), ("a.xlsx:5", "Asthma"), ("a.xlsx:later:2", "Fever")]
    assert texts(read_records([path])) == expected
    assert 'the sheet "about"' in caplog.text
    assert [record["text"] for record in run_dmner("convert", stdin=path.read_bytes()).records] == [
        text for _, text in expected
    ]
    notes = save(tmp_path / "b.xlsx", one=[["case", "note"], ["A1", "Cough"]])
    with pytest.raises(InputError, match="has case, note; name the columns with --text-column"):
        list(read_records([notes]))
    assert texts(read_records([notes], ReadOptions(text_columns=["note"], id_column="case"))) == [
        ("A1", "Cough")
    ]


def ris(*fields):
    return "\n".join(["TY  - JOUR", "TI  - Gout", "DO  - 10.9/own", *fields, "ER  - \n"])


def test_a_tag_between_ris_records_is_passed_over_but_half_a_record_is_not(read):
    assert len(read(ris() + "C1  - Database: Embase\n" + ris() + "NL  - a link\n")) == 2
    with pytest.raises(InputError, match="line 5"):
        read(ris() + ris().removeprefix("TY  - JOUR\n"))


@pytest.mark.parametrize(
    ("fields", "identifier"),
    [
        (["N1  - PMID: 12"], "12"),
        (["N1  - Publisher: Wiley\nPMID: 12\nPMCID: PMC3"], "12"),
        (["UR  - https://pubmed.ncbi.nlm.nih.gov/12/"], "12"),
        (["N1  - Erratum in: Gut. 2020 Jan;69(1):e1. PMID: 99; PMCID: PMC9"], "10.9/own"),
        (["N1  - The same cohort as in PMID 99"], "10.9/own"),
        (["N1  - See https://pubmed.ncbi.nlm.nih.gov/99/", "M2  - PMID: 12"], "12"),
    ],
)
def test_only_a_paper_s_own_pmid_is_its_id(read, fields, identifier):
    assert read(ris(*fields))[0]["id"] == identifier


def test_label_studio_s_minimal_export(read, caplog):
    region = {"start": 0, "end": 4, "text": "Gout", "labels": ["Disease"]}
    tasks = [
        {"text": "Gout", "id": 1, "diseases": [region], "tags": ["mine"], "annotation_id": 1},
        {"text": "Nothing", "id": 2, "annotation_id": 2},
        {"text": "Asthma", "id": 3, "annotation_id": None},
        {"text": "Fever", "id": 4, "annotation_id": ""},
    ]
    records = read(json.dumps(tasks))
    assert mentions(records[0]) == [("Gout", "Disease")]
    assert [record["annotated_types"] for record in records] == [["Disease"], ["Disease"], [], []]
    assert "not yet annotated, which teach no type: 2" in caplog.text


def article(body):
    cited = re.sub(r"#\((.*?)\)#", r'<xref ref-type="bibr">\1</xref>', body)
    return f"<article><front/><body><p>{cited}</p></body></article>"


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("MDM2<sup>#(1)#,#(2)#–4</sup> and p53#(<sup>7</sup>)#-null", "MDM2 and p53-null"),
        ("in gout [#(1)#, #(2)#-#(9)#], [#(3)#] or asthma #([4])#, #([5])#.", "in gout or asthma."),
        ("in gout (#(12)#).#(3)#Next", "in gout. Next"),
        ("Roe (#(2019)#) and (#(Poe et al., 2020)#)", "Roe (2019) and (Poe et al., 2020)"),
        ('Ca<sup>2+</sup> in IL6<xref ref-type="table-fn"><sup>a</sup></xref>', "Ca2+ in IL6"),
        ('Table <xref ref-type="table">2</xref>, m<sup>2</sup>', "Table 2, m2"),
    ],
)
def test_jats_has_no_citation_numbers(read, written, meant):
    assert read(article(written))[0]["text"] == meant


def test_cells_are_passages_on_request():
    table = "<table><tr><th>Drug</th></tr><tr><td>heparin #([1])#</td><td/><td><p>5</p></td></tr></table>"
    data = article(f"Doses<table-wrap><caption><p>Daily.</p></caption>{table}</table-wrap> varied.")
    prose = [("paragraph", "Doses varied."), ("caption", "Daily.")]
    assert passages(run_dmner("convert", stdin=data).records[0]) == prose
    cells = [("cell", text) for text in ("Drug", "heparin", "5")]
    assert passages(run_dmner("convert", "--tables", stdin=data).records[0]) == prose + cells


def test_gold_that_holds_citation_numbers_is_scored_on_its_own_text(tmp_path):
    gold, text = tmp_path / "gold.jsonl", "Patients took metformin 12 for years."
    gold.write_text(
        jsonl(
            {
                "id": "PMC1",
                "text": text,
                "entities": [{"start": 14, "end": 23, "type": "Chemical"}],
                "annotated_types": ["Chemical"],
            }
        )
    )
    tagged = run_dmner("detect", "-m", "fast", gold).stdout
    assert run_dmner("score", gold, "-", stdin=tagged).records[-1]["f1"] == 1
