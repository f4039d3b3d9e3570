import gzip

import pytest

from dmner_cli.errors import DmnerError
from dmner_cli.formats import ReadOptions
from dmner_cli.records import Entry
from dmner_cli.terminology.dictionaries import dictionary_entries
from dmner_cli.vocabularies.options import SourceOptions
from dmner_cli.vocabularies.reading import read_vocabulary

CLEAN = [
    Entry("aspirin", "Chemical", "LAB:1"),
    Entry("1,2-diol", "Chemical", "LAB:2"),
    Entry("gout", "Disease"),
]


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_vocabulary(tmp_path / name, SourceOptions(**options)))

    return read


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", "aspirin\tChemical\tLAB:1\n1,2-diol\tChemical\tLAB:2\ngout\tDisease\n"),
        (
            "a.tsv",
            gzip.compress(
                b"name\ttype\tid\naspirin\tDRUG\tLAB:1\n1,2-diol\tchemical\tLAB:2\ngout\tDISEASE\t"
            ),
        ),
        ("a.csv", 'aspirin,Chemical,LAB:1\n"1,2-diol",Chemical,LAB:2\ngout,Disease,\n'),
        ("a.csv", "aspirin;Chemical;LAB:1\r\n1,2-diol;Chemical;LAB:2\r\ngout;Disease;\r\n"),
        (
            "a.csv",
            "\ufeffOur terms, 2024;;;\r\n;;;\r\n ID ;Notes;TYPE;Name\r\n"
            'LAB:1;"two\r\nlines";Chemical;aspirin \r\n'
            ";;;\r\nLAB:2;;Chemical;1,2-diol\r\nN/A;;Disease;gout\r\n",
        ),
        (
            "a.txt",
            'sep=,\nTerm,Type,ID\naspirin,Chemical,LAB:1\n"1,2-diol",Chemical,LAB:2\n'
            "Term,Type,ID\ngout,Disease\n",
        ),
        (
            "a.jsonl",
            '{"name": "aspirin", "type": "Chemical", "id": "LAB:1"}\n\n'
            '{"id": "LAB:2", "type": "Chemical", "name": "1,2-diol"}\n'
            '{"name": "gout", "type": "Disease", "id": null}',
        ),
    ],
)
def test_a_term_list_reads_the_same_however_it_is_saved(read, name, content):
    assert read(name, content) == CLEAN


def test_a_word_list_keeps_its_commas_and_takes_the_given_type(read):
    names = ["1,2-diol", "NA", "2,4-D"]
    assert read("a.txt", '1,2-diol\n\nNA\n"2,4-D"\n', default_type="drug") == [
        Entry(name, "Chemical") for name in names
    ]


def test_a_table_may_have_synonyms_taxa_and_its_own_codes(read):
    entries = read("a.tsv", "name\ttype\tid\ttaxon\tsynonyms\nTrp53\tGene\tC000123\tmouse\tp53|Tp53\n")
    assert entries == [Entry(name, "Gene", "C000123", "NCBITaxon:10090") for name in ("Trp53", "p53", "Tp53")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "aspirin\n", "line 1: 'aspirin' has no type.*--type"),
        ("a.tsv", "aspirin\tLAB:1\n", "line 1: the second column should be a type"),
        ("a.csv", "compound,type\naspirin,Chemical\n", "line 1: this header has no column called name"),
        ("a.csv", "drug,kind,number\na,Chemical,L:1\nb,Chemical,L:2\n", "line 1: this looks like a header"),
        ("a.csv", "name,type\naspirin,Chemical\n1,2-diol,Chemical\n", "line 3: this row has more than 2"),
        ("a.csv", 'name,type\n"aspirin,Chemical\ngout,Disease\n', "line 2: a quoted cell is not closed"),
        ("a.tsv", b"gout\tDisease\ncaf\xe9ine\tChemical\n", "line 2: .*--encoding"),
        ("a.jsonl", '{"name": "a", "type": "T"}\n{"name": "b", "ty', "line 2: broken JSON"),
        ("a.jsonl", '{"name": ["a"], "type": "T"}\n', 'line 1: "name" is not a string'),
        ("a.xlsx", b"PK\x03\x04", "workbook"),
        ("a.tsv.gz", gzip.compress(b"gout\tDisease\n" * 50)[:-9], "cut short"),
    ],
)
def test_a_doubtful_term_list_is_refused_with_its_line(read, name, content, message):
    with pytest.raises(DmnerError, match=message):
        read(name, content)


def atom(cui, name, language="ENG", status="S", source="MSH", code="D1", suppress="N"):
    return f"{cui}|{language}|{status}|L1|PF|S1|Y|A1||||{source}|PT|{code}|{name}|0|{suppress}||\n"


MRCONSO = (
    atom("C0000001", "Podagra", source="NCI", code="C9")
    + atom("C0000001", "Gout", status="P")
    + atom("C0000001", "Gicht", "GER", "P", "MSHGER")
    + atom("C0000001", "Gout NOS", suppress="O")
    + atom("C0000002", "Liver", code="D2")
    + atom("C0000003", "Insulin", code="D3")
)
MRSTY = (
    "C0000001|T047|B2|Disease or Syndrome|AT1||\n"
    "C0000002|T023|A1|Body Part, Organ, or Organ Component|AT2||\n"
    "C0000003|T116|A1|Amino Acid, Peptide, or Protein|AT3||\nC0000003|T121|A1|Pharmacologic Substance|AT4||\n"
)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "Gout:Disease Podagra:Disease Liver:Other Insulin:Gene Insulin:Chemical"),
        ({"sources": ["nci"]}, "Podagra:Disease"),
        ({"languages": ["GER"]}, "Gicht:Disease"),
        ({"semantic_types": ["T121"]}, "Insulin:Chemical"),
        ({"semantic_types": ["T023"], "reading": ReadOptions(type_map={"T023": "Organ"})}, "Liver:Organ"),
    ],
)
def test_umls_is_selected_by_source_language_and_semantic_type(read, tmp_path, options, expected):
    (tmp_path / "MRSTY.RRF").write_text(MRSTY)
    entries = read("MRCONSO.RRF", MRCONSO, **options)
    assert " ".join(f"{entry.name}:{entry.type}" for entry in entries) == expected


def test_umls_is_read_from_its_folder_with_cross_references(tmp_path):
    (tmp_path / "MRSTY.RRF.gz").write_bytes(gzip.compress(MRSTY.encode()))
    (tmp_path / "MRCONSO.RRF").write_text(MRCONSO)
    assert next(dictionary_entries(str(tmp_path))) == Entry(
        "Gout", "Disease", "UMLS:C0000001", None, ("NCIT:C9", "MESH:D1")
    )


def test_umls_needs_a_whole_mrsty(read, tmp_path):
    with pytest.raises(DmnerError, match=r"MRSTY\.RRF.*copy it here"):
        read("MRCONSO.RRF", MRCONSO)
    (tmp_path / "MRSTY.RRF").write_text(MRSTY.partition("\n")[0])
    with pytest.raises(DmnerError, match=r"C0000002.*has no semantic type"):
        read("MRCONSO.RRF", MRCONSO)


MESH = """<?xml version="1.0"?>
<!DOCTYPE DescriptorRecordSet SYSTEM "nlmdescriptorrecordset.dtd">
<DescriptorRecordSet><DescriptorRecord>
<DescriptorUI>D006073</DescriptorUI><DescriptorName><String>Gout</String></DescriptorName>
<SeeRelatedList><DescriptorUI>D9</DescriptorUI><DescriptorName><String>Urate</String></DescriptorName></SeeRelatedList>
<TreeNumberList><TreeNumber>C05.550</TreeNumber></TreeNumberList>
<ConceptList><Concept PreferredConceptYN="Y"><ConceptUMLSUI>C0018099</ConceptUMLSUI>
<TermList><Term><String>Podagra</String></Term></TermList></Concept></ConceptList>
</DescriptorRecord></DescriptorRecordSet>
"""
SUPPLEMENT = """<SupplementalRecordSet><SupplementalRecord SCRClass="3">
<SupplementalRecordUI>C500001</SupplementalRecordUI>
<SupplementalRecordName><String>Rare gout</String></SupplementalRecordName>
</SupplementalRecord></SupplementalRecordSet>
"""
CTD = """# A comment, with "quotes
# Fields:
# DiseaseName\tDiseaseID\tAltDiseaseIDs\tDefinition\tSynonyms\tSlimMappings
#
Gout\tMESH:D006073\tDO:DOID:13189|OMIM:1\t"Sore" joints\tPodagra\tMetabolic
"""
OBO = r"""format-version: 1.2

[Term]
id: MONDO:0005393 ! gout
name: gout
synonym: "the \"rich\" disease" EXACT [PMID:1]
synonym: "arthritis" BROAD []
xref: MSH:D006073 {source="x"}

[Term]
id: MONDO:0000002
name: obsolete vapours
is_obsolete: true

[Typedef]
id: part_of
name: part of
"""
HGNC = """hgnc_id\tsymbol\tname\tstatus\talias_symbol\tentrez_id\tuniprot_ids
HGNC:1\tOLD\tgone\tEntry Withdrawn\t\t\t
HGNC:11998\tTP53\ttumor protein p53\tApproved\t"p53|LFS1"\t7157\tP04637
"""
GENE_INFO = """#tax_id\tGeneID\tSymbol\tLocusTag\tSynonyms\tdbXrefs\tdescription\tFeature_type
10090\t1\tNEWENTRY\t-\t-\t-\tA placeholder\t-
10090\t22059\tTrp53\t-\tp53\tMGI:MGI:98834|MIM:1\t-\t-
"""
TAXONOMY = """562\t|\tE. coli Migula\t|\t\t|\tauthority\t|
562\t|\tBacillus coli\t|\t\t|\tsynonym\t|
562\t|\tEscherichia coli\t|\t\t|\tscientific name\t|
"""


@pytest.mark.parametrize(
    ("content", "names", "concept"),
    [
        (MESH, ["Gout", "Podagra"], ("Disease", "MESH:D006073", None, ("UMLS:C0018099",))),
        (SUPPLEMENT, ["Rare gout"], ("Disease", "MESH:C500001", None, ())),
        (CTD, ["Gout", "Podagra"], ("Disease", "MESH:D006073", None, ("DOID:13189", "OMIM:1"))),
        (OBO, ["gout", 'the "rich" disease'], ("Disease", "MONDO:0005393", None, ("MESH:D006073",))),
        (
            HGNC,
            ["TP53", "tumor protein p53", "p53", "LFS1"],
            ("Gene", "NCBIGene:7157", "NCBITaxon:9606", ("HGNC:11998", "UniProt:P04637")),
        ),
        (GENE_INFO, ["Trp53", "p53"], ("Gene", "NCBIGene:22059", "NCBITaxon:10090", ("MGI:98834", "OMIM:1"))),
        (TAXONOMY, ["Escherichia coli", "Bacillus coli"], ("Species", "NCBITaxon:562", None, ())),
    ],
)
def test_a_vocabulary_is_known_by_its_content(read, content, names, concept):
    expected = [Entry(name, *concept) for name in names]
    assert read("download", content) == expected
    assert read("download.gz", gzip.compress(content.replace("\n", "\r\n").encode())) == expected


@pytest.mark.parametrize(
    ("content", "last", "line"),
    [
        (MESH, "Podag", 8),
        (CTD, "Podag", 5),
        (OBO, "rich", 6),
        (HGNC, "LFS1", 3),
        (GENE_INFO, "98834", 3),
        (TAXONOMY, "scientific", 3),
        (MRCONSO, "Liver", 5),
    ],
)
def test_a_cut_vocabulary_is_named_with_its_line(read, tmp_path, content, last, line):
    (tmp_path / "MRSTY.RRF").write_text(MRSTY)
    with pytest.raises(DmnerError, match=f"download, line {line}: .*download it again"):
        read("download", content[: content.index(last) + len(last)])


def test_documents_give_their_mentions_and_long_forms_commonest_first(read):
    document = (
        "1|t|Urate gout (UG)\n1|a|Pains pain; eye and ear pain\n1\t12\t14\tUG\tDisease\tD000001\n"
        "1\t16\t21\tPains\tDisease\tD000002\n1\t28\t44\teye and ear pain\tDisease\tD000003|D000004\n"
    )
    entries = read("a.txt", document + "\n2|t|Pains\n2|a|.\n2\t0\t5\tPains\tDisease\tD000002\n")
    assert [(entry.name, entry.id) for entry in entries] == [
        ("Pains", "MESH:D000002"),
        ("Urate gout", "MESH:D000001"),
        ("UG", "MESH:D000001"),
    ]
