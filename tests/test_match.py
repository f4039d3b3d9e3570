import json
import re
import select
import subprocess

import pytest
from conftest import DMNER, jsonl, run_dmner
from hypothesis import given
from hypothesis import strategies as st

from dmner_cli.matching.linking import Linker
from dmner_cli.matching.step import MatchOptions
from dmner_cli.terminology.dictionaries import open_dictionary
from dmner_cli.text.coordination import conjuncts

TYPES = {"D": "Disease", "C": "Chemical", "G": "Gene", "S": "Species", "V": "Variant", "L": "CellLine"}
HUMAN, MOUSE, RAT = "NCBITaxon:9606", "NCBITaxon:10090", "NCBITaxon:10116"


def record(marked, **fields):
    """A record from text in which {D:gout} is a disease, and {:gout} a span with no type."""
    text, entities = "", []
    for plain, kind, mention in re.findall(r"([^{]*)(?:\{(\w*):([^}]*)\})?", marked):
        text += plain
        if mention:
            typed = {"type": TYPES.get(kind, kind)} if kind else {}
            entities.append({"start": len(text), "end": len(text + mention)} | typed | fields)
            text += mention
    return {"id": "1", "text": text, "entities": entities}


@pytest.fixture(scope="module")
def default():
    return open_dictionary("default")


@pytest.fixture(scope="module")
def link(default):
    matcher = Linker([default])
    return lambda marked, **fields: matcher.link(record(marked, **fields))["entities"]


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    path = tmp_path_factory.mktemp("lab") / "lab.tsv"
    path.write_text(
        "aspirin\tChemical\tLAB:1\ngout\tDisease\tLAB:2\ncontrols\tOther\nliver\tOrgan\tLAB:3\n"
        "zeta kinase\tGene\tLAB:4\nZK\tGene\tLAB:4\nzinc keeper\tGene\tLAB:5\nZK\tGene\tLAB:5\n"
        "Frz\tGene\tLAB:6\nFRZ\tGene\tLAB:7\n"
    )
    return path


def local_ids(entities):
    return " ".join(
        "+".join(curie.partition(":")[2] for curie in entity["ids"]) or "-" for entity in entities
    )


@pytest.mark.parametrize(
    ("marked", "ids"),
    [
        # Typesetting, plurals, spelling and misspelling.
        ("{D:lung\n  cancer}, {C:vitamin B(6)}, {C:5‐fluorouracil}", "D008175 D025101 D005472"),
        ("{D:oesophageal tumours} and {D:Alzheimers disease}", "D004938 D000544"),
        ("{D:Parkinsen disease}, {D:diabetis mellitus}, {C:asprin}", "D010300 D003920 D001241"),
        ("{C:amoxicilin} and {C:morphine hydrochloride}", "D000658 D009020"),
        ("{C:Zyprexa}, {C:Prograf} and {C:Temesta}", "D000077152 D016559 D008140"),
        ("{C:gentamicin} and {C:iopanoate}", "D005839 D007480"),
        ("{C:L-thyroxine} and {C:alkaline phosphatase}", "D013974 D000469"),
        # Short forms, in either order, alone or inside a longer mention.
        ("{D:Multiple sclerosis} ({D:MS}) is rare. {D:MS} relapses.", "D009103 D009103 D009103"),
        ("In {D:MS} ({D:mitral stenosis}) the valve narrows.", "D008946 D008946"),
        ("Acute myeloid leukemia (AML) recurs. {D:AMLs} differ.", "D015470"),
        ("{D:Crohn disease (CD)} is chronic.", "D003424"),
        ("We made {C:flurbozate acid} ({C:FA}).", "- -"),
        ("Interleukin (IL) levels: {G:IL-6}", "3569"),
        ("It has been shown to deplete {C:serotonin} ({C:5-HT}).", "D012701 D012701"),
        ("A flurbozate-linked {D:gout} ({D:FLG})", "D006073 D006073"),
        ("{C:Testosterone} ({C:T}) fell in {D:T cell lymphoma}.", "D013739 D013739 D016399"),
        # A drug as the stated cause, anywhere in the document.
        ("{D:Dyskinesias} are common. We saw haloperidol-induced {D:dyskinesia}.", "D004409 D004409"),
        ("{D:Hepatitis} caused by isoniazid, and drug-induced {D:gout}", "D056486 D006073"),
        ("Amphetamine (AMP) was given. AMP-induced {D:psychosis} followed.", "D011605"),
        ("Exercise-induced {D:dyskinesia} and virus-induced {D:hepatitis}", "D020820 D006505"),
        ("After isoniazid-induced {D:hepatitis}, {D:hepatitis} from a virus", "D056486 D006505"),
        # A short form with a number that its long form lacks, and a drug that is listed as its salt.
        ("They had diabetes ({D:T2DM}).", "D003924"),
        ("{C:sildenafil}", "D000068677"),
        # Usage: short forms that the text does not define, and aliases that several genes have.
        ("Her {D:RA} flared, and her {D:CKD} was stable.", "D001172 D051436"),
        ("{G:p21}, {G:PD-1} and {G:COX-2}", "1026 5133 5743"),
        # A short form's usual long form must not lead away from the concept that has the short form.
        ("{G:CD2}, {G:KLF4}, {G:FMRP}, {G:JAK} and {G:AMPK}", "914 9314 2332 JAK AMPK"),
        ("{L:PC3} and {L:HK-2}", "CVCL_0035 CVCL_0302"),
        # A family is not one of its members, and one protein is not a class.
        ("{G:Ras}, {G:tyrosine kinases} and the {G:androgen receptor}", "RAS D011505 367"),
        # Lists.
        ("{D:gastric and pancreatic cancers}", "D013274+D010190"),
        ("{D:cancer of the liver or lung}", "D008113+D008175"),
        ("{D:head and neck cancer}", "D006258"),
        ("{G:SMAD2/3}, {G:IL-4 and -13}, {G:AKT1-3}", "4087+4088 3565+3596 207+208+10000"),
        # Digits and Greek letters.
        ("{G:IL-1α}, {G:IL-1β}, {G:TGF-β2}, {G:interleukin 987}", "3552 3553 7042 -"),
        ("The {G:CAT} and {G:MET} genes", "847 4233"),
        # Species.
        ("{S:S. aureus} is {S:Staphylococcus aureus}.", "1280 1280"),
        ("{S:Entamoeba coli} cysts: {S:E. coli} is harmless.", "110766 110766"),
        ("{S:C. elegans}, {S:D. rerio} and {S:X. laevis}", "6239 7955 8355"),
        ("{S:Cunninghamella elegans} is a fungus, and {S:C. elegans} grows.", "4853 4853"),
        ("{S:E. coli} grew in {S:patients} and {S:mice}.", "562 9606 10090"),
        ("{S:Staphylococcus aureus Cowan} and {S:Cowan} again", "1280 1280"),
        ("{S:horses}, {S:tomato plants} and {S:dengue}", "9796 4081 12637"),
        ("{L:HeLa cells} and {L:MCF7}", "CVCL_0030 CVCL_0031"),
        # Nothing is near.
        ("{D:blue teapot}, {C:XQ-99871}, {S:Blorbus zanthi}, {G:+}", "- - - -"),
    ],
)
def test_mentions_get_their_concepts(link, marked, ids):
    assert local_ids(link(marked)) == ids


@pytest.mark.parametrize(
    ("names", "marked", "ids"),
    [
        (["chronic glomerulonephritis"], "{D:glomerulonephritis}", "0"),
        (["chronic glomerulonephritis", "acute glomerulonephritis"], "{D:glomerulonephritis}", "-"),
        (["Ustilago maydis virus"], "{S:Ustilago maydis}", "-"),
        (["Carex albicans"], "Candida albicans grew, and {S:C. albicans} spread.", "-"),
    ],
)
def test_a_missing_concept_does_not_get_its_neighbours_id(tmp_path, names, marked, ids):
    spans = record(marked)
    kind = spans["entities"][0]["type"]
    (path := tmp_path / "few.tsv").write_text("".join(f"{n}\t{kind}\tX:{at}\n" for at, n in enumerate(names)))
    assert local_ids(Linker([open_dictionary(str(path))]).link(spans)["entities"]) == ids


def test_a_defined_short_form_is_not_the_gene_that_has_it_as_a_symbol(link):
    long, short = local_ids(link("{G:Chloramphenicol acetyltransferase} ({G:CAT})")).split()
    assert long == "D015500" and short in (long, "-")


def test_a_span_keeps_a_type_in_which_its_name_is_nearly_listed(link):
    assert [each["type"] for each in link("{D:von Hippel-Lindau} families")] == ["Disease"]


def test_a_list_on_top_keeps_its_name_whatever_the_cause(tmp_path, default):
    (path := tmp_path / "own.tsv").write_text("dyskinesia\tDisease\tLAB:1\n")
    matcher = Linker([open_dictionary(str(path)), default])
    assert local_ids(matcher.link(record("levodopa-induced {D:dyskinesia}"))["entities"]) == "1"


def test_a_short_form_holds_only_in_its_document(link):
    assert link("{D:Wilson disease} ({D:WLD}) and {D:WLD}")[-1]["ids"] == ["MESH:D006527"]
    assert link("{D:WLD} again")[0]["ids"] == []


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("{G:BRCA1} was lost.", [("672", HUMAN)]),
        ("Mice lacking {G:BRCA1} died.", [("12189", MOUSE)]),
        ("Human {G:p53} differs from murine {G:p53}.", [("7157", HUMAN), ("22059", MOUSE)]),
        ("{S:SARS-CoV-2} binds {G:ACE2}.", [("59272", HUMAN)]),
        ("Patients lack {G:Olfr1507}.", [("-", HUMAN)]),
        ("We dosed rats. {G:TNF} rose.", [("24835", RAT)]),
        ("We dosed rats. {G:Tnf} and {G:Olfr1507} rose.", [("24835", RAT), ("290056", RAT)]),
        ("Budding yeast {G:RAD51} was deleted.", [("856831", "NCBITaxon:4932")]),
        ("In zebrafish, {G:shha} is expressed early.", [("30269", "NCBITaxon:7955")]),
        ("{G:Akt} was phosphorylated.", [("207", HUMAN)]),
        ("{G:EGFR} was high in xenografts, and the mice lost weight.", [("1956", HUMAN)]),
    ],
)
def test_a_gene_takes_its_species_from_the_text(link, marked, expected):
    genes = [entity for entity in link(marked) if entity["type"] == "Gene"]
    assert [(local_ids([gene]), gene["taxon"]) for gene in genes] == expected


def test_taxon_is_for_genes_whose_sentence_names_no_species(default):
    marked = record("{G:BRCA1} was lost. Human {G:BRCA1} was added.")
    assert (
        local_ids(run_dmner("match", "--taxon", "mouse", stdin=jsonl(marked)).records[0]["entities"])
        == "12189 672"
    )
    assert "--taxon unicorn" in run_dmner("match", "--taxon", "unicorn", status=2).error


def test_a_variant_gets_a_gene_only_where_it_is_plain(link):
    entities = link("{G:KRAS} {V:G12D} and {V:L858R} in {G:EGFR}. We saw {V:rs334} and {V:p.Gly12Asp}.")
    assert [
        (each["ids"], each.get("hgvs"), each.get("gene")) for each in entities if each["type"] == "Variant"
    ] == [
        (["dbSNP:rs121913529"], "p.Gly12Asp", "NCBIGene:3845"),
        (["dbSNP:rs121434568"], "p.Leu858Arg", "NCBIGene:1956"),
        (["dbSNP:rs334"], None, None),
        (["dbSNP:rs121913529"], "p.Gly12Asp", "NCBIGene:3845"),
    ]


def test_context_and_case_decide_a_shared_name(lab):
    matcher = Linker([open_dictionary(str(lab))])
    marked = ["{G:ZK}, a kinase of the zeta kind", "{G:ZK}, the keeper of zinc", "{G:FRZ} and {G:Frz}"]
    assert [local_ids(matcher.link(record(each))["entities"]) for each in marked] == ["4", "5", "7 6"]


def test_untyped_spans_take_the_dictionarys_type(link):
    entities = link("{:Warfarin}, {:asthma}, {:V600E} and {:hospitals}")
    assert [entity["type"] for entity in entities] == ["Chemical", "Disease", "Variant"]


@pytest.mark.parametrize(("score", "kind"), [(0.4, "Chemical"), (0.99, "Disease")])
def test_the_dictionary_retypes_only_a_doubtful_span(link, score, kind):
    assert link("{D:warfarin}", score=score)[0]["type"] == kind


def test_a_small_list_keeps_what_it_cannot_speak_to(lab):
    matcher = Linker([open_dictionary(str(lab))])
    marked = "{S:mice} {V:V600E} {Device:stent} {D:asthma} {S:controls} {D:liver}"
    kept = matcher.link(record(marked, score=0.9))["entities"]
    assert [entity["type"] for entity in kept] == ["Species", "Variant", "Device", "Disease", "Organ"]
    assert local_ids(kept) == "- - - - 3"
    assert matcher.link(record("{S:controls}", score=1.0))["entities"][0]["type"] == "Species"


def test_the_nearest_rule_ignores_a_spans_own_type(lab):
    marked = record("{C:gouty} {D:aspirin} {D:control} {D:livers}", score=1.0)
    flags = ["--rule", "nearest", "--types", "Disease,Chemical"]
    (result,) = run_dmner("match", "-d", lab, *flags, stdin=jsonl(marked)).records
    assert [(each["text"], each["type"]) for each in result["entities"]] == [
        ("gouty", "Disease"),
        ("aspirin", "Chemical"),
    ]
    assert "holds Chemical" in run_dmner("match", "-d", lab, *flags[:3], "Planet", status=2).error


def test_the_first_dictionary_wins_ties(lab, default):
    marked, own = record("{C:Aspirin} {C:warfarin}"), open_dictionary(str(lab))
    assert local_ids(Linker([own, default]).link(marked)["entities"]) == "1 D014859"
    assert local_ids(Linker([default, own]).link(marked)["entities"]) == "D001241 D014859"


def test_a_dictionary_of_other_types_gets_a_warning(lab):
    result = run_dmner("match", "-d", lab, stdin=jsonl(record("{S:mice}")))
    assert "--map-type" in result.stderr
    assert result.records[0]["entities"][0]["ids"] == []


def test_match_replaces_only_its_own_fields(default):
    stale = record("{D:blue teapot} {D:gout}", ids=["X:1"], name="x", taxon="X:2", note=[1]) | {"year": 2001}
    first = run_dmner("match", "--top-k", 3, stdin=jsonl(stale))
    teapot, gout = first.records[0]["entities"]
    assert (teapot["ids"], teapot["note"], first.records[0]["year"]) == ([], [1], 2001)
    assert not {"name", "taxon", "similarity"} & teapot.keys()
    assert gout["candidates"][0] == {
        "id": "MESH:D006073",
        "name": "Gout",
        "type": "Disease",
        "similarity": 1.0,
    }
    assert len({candidate["id"] for candidate in gout["candidates"]}) == 3
    assert run_dmner("match", "--top-k", 3, stdin=first.stdout).stdout == first.stdout


def test_an_open_pipeline_answers_each_line(default):
    pipes = {"stdout": subprocess.PIPE, "bufsize": 0}
    with (
        subprocess.Popen([*DMNER, "detect"], stdin=subprocess.PIPE, **pipes) as detect,
        subprocess.Popen([*DMNER, "match"], stdin=detect.stdout, **pipes) as match,
        detect.stdin,
    ):
        for name, identifier in ("asthma", "MESH:D001249"), ("psoriasis", "MESH:D011565"):
            detect.stdin.write(f"She has {name}.\n".encode())
            assert select.select([match.stdout], [], [], 60)[0], "no answer while the input is open"
            assert [each["ids"] for each in json.loads(match.stdout.readline())["entities"]] == [[identifier]]


def test_names_links_a_column_row_for_row(default):
    result = run_dmner(
        "match", "--names", stdin='\ufeff gout\r\n\r\nblue teapot\r\n"Diabetes Mellitus, Type 2"\r\n'
    )
    assert [(each["id"], local_ids(each["entities"])) for each in result.records] == [
        ("1", "D006073"),
        ("2", ""),
        ("3", "-"),
        ("4", "D003924"),
    ]


def test_min_similarity_links_however_low_the_id_score(default):
    marked = record("{D:blue teapot}")
    assert Linker([default], MatchOptions(min_similarity=0)).link(marked)["entities"][0]["ids"]


def test_a_shared_stem_is_read_into_each_part():
    assert conjuncts("hypo- or hyperkalemia")[0] == ["hypokalemia", "hyperkalemia"]
    assert conjuncts("PKCα/β") == [["PKCalpha", "PKCbeta"]]
    assert conjuncts("D1 and D2 receptors")[0] == ["D1 receptors", "D2 receptors"]


PIECES = [
    "gout",
    "BRCA1",
    "/2",
    " and ",
    "(",
    ")",
    "WD",
    "E. coli",
    "V600E",
    " ",
    "\n",
    "\u200c",
    "α",
    "😀",
    "mice",
    "-",
]


@given(st.lists(st.sampled_from(PIECES), min_size=1), st.data())
def test_any_span_keeps_its_offsets_and_ignores_earlier_records(default, link, pieces, data):
    text = "".join(pieces)
    start = data.draw(st.integers(0, len(text) - 1))
    end = data.draw(st.integers(start + 1, len(text)))
    marked = f"{text[:start]}{{{data.draw(st.sampled_from(list(TYPES)))}:{text[start:end]}}}{text[end:]}"
    (entity,) = link(marked, score=1.0)
    assert (entity["start"], entity["end"], entity["text"]) == (start, end, text[start:end])
    assert Linker([default]).link(record(marked, score=1.0))["entities"] == [entity]


def test_a_doubtful_protein_is_not_made_a_chemical(link):
    entities = link("{G:antithrombin} and {G:warfarin}", score=0.3)
    assert [entity["type"] for entity in entities] == ["Gene", "Chemical"]
