import pytest
from conftest import jsonl, run_dmner

from dmner_cli.errors import DmnerError
from dmner_cli.terminology import link_table
from dmner_cli.terminology.hierarchy import open_hierarchy


@pytest.fixture(scope="module")
def hierarchy():
    return open_hierarchy()


@pytest.mark.parametrize(
    ("root", "members", "others"),
    [
        # Atorvastatin, rosuvastatin and pitavastatin; nystatin and somatostatin.
        ("MESH:D019161", "MESH:D000069059 MESH:D000068718 MESH:C108475", "MESH:D009761 MESH:D013004"),
        # Melanoma, glioblastoma and acute myeloid leukaemia; asthma.
        ("MESH:D009369", "MESH:D008545 MESH:D005909 MESH:D015470", "MESH:D001249"),
        # Adenosine is an anti-arrhythmic, and ticagrelor is filed under it.
        ("MESH:D000889", "MESH:D000241", "MESH:D000077486"),
        # AKT1, AKT2 and the mouse's Akt1; TP53.
        ("FPLX:AKT", "NCBIGene:207 NCBIGene:208 NCBIGene:11651", "NCBIGene:7157"),
        ("NCBITaxon:40674", "NCBITaxon:9606 NCBITaxon:10090", "NCBITaxon:7955"),
        ("NCBITaxon:10239", "NCBITaxon:2697049 NCBITaxon:11676", "NCBITaxon:562"),
        ("MESH:D001419", "NCBITaxon:562", "NCBITaxon:4932"),
    ],
)
def test_what_is_under_a_concept(hierarchy, root, members, others):
    assert [
        each for each in f"{members} {others}".split() if hierarchy.within(each, [root])
    ] == members.split()


@pytest.mark.parametrize(
    ("written", "identifier"),
    [
        ("statins", "MESH:D019161"),
        ("cancer", "MESH:D009369"),
        ("Leukemia, Myeloid", "MESH:D007951"),
        ("C04", "MESH:D009369"),
        ("d009369", "MESH:D009369"),
        ("AKT", "FPLX:AKT"),
        ("TP53", "NCBIGene:7157"),
        ("HGNC:11998", "NCBIGene:7157"),
    ],
)
def test_a_name_or_another_vocabulary_s_id_gives_its_concept(hierarchy, written, identifier):
    assert hierarchy.resolve_all([written]) == [identifier]


def test_an_id_needs_no_index(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    records = [
        {"id": code, "text": "x", "entities": [{"start": 0, "end": 1, "ids": [f"MESH:{code}"]}]}
        for code in ("D000069059", "D009761", "D008545")
    ]
    result = run_dmner("filter", "--documents", "--under", "MESH:D019161,D009369", stdin=jsonl(*records))
    assert [record["id"] for record in result.records] == ["D000069059", "D008545"]
    assert not result.stderr and not list(tmp_path.glob("dmner/indexes/*"))


def test_a_damaged_file_is_a_clear_error(tmp_path, monkeypatch):
    (tmp_path / "cut.xz").write_bytes(link_table.BUNDLED.read_bytes()[:9999])
    monkeypatch.setattr(link_table, "BUNDLED", tmp_path / "cut.xz")
    with pytest.raises(DmnerError, match=r"cut\.xz: cannot be read .*reinstall dmner"):
        link_table.bundled_table.__wrapped__()
