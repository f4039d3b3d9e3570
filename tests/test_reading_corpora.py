"""Corpora as their makers really publish them."""

import json

import pytest

from dmner_cli.errors import InputError
from dmner_cli.formats import ReadOptions, read_records

DOCUMENT = "5|t|V600E in melanoma\n5|a|It is common.\n5\t9\t17\tmelanoma\tDisease\tD008545\n"


@pytest.fixture
def read(tmp_path):
    def read(content, name="input.txt", **options):
        (tmp_path / name).write_bytes(content.encode())
        return list(read_records([tmp_path / name], ReadOptions(**options)))

    return read


@pytest.mark.parametrize("heading", ["Skin corpus\n", "# Skin | release 2\r\n\r\nMay 2020\r\n\r\n"])
@pytest.mark.parametrize("options", [{}, {"format": "pubtator"}])
def test_pubtator_under_a_heading(read, heading, options):
    assert read(heading + DOCUMENT, **options) == read(DOCUMENT)


def test_a_document_that_lost_its_title_is_no_heading(read):
    with pytest.raises(InputError, match="line 1"):
        read("4\t0\t4\tGout\tDisease\n\n" + DOCUMENT, format="pubtator")


@pytest.mark.parametrize(
    ("columns", "ids"),
    [
        ("p|SUB|V|600|E\tRSID:113488022", ["dbSNP:rs113488022"]),
        ("\tRSID:113488022|121913227", ["dbSNP:rs113488022", "dbSNP:rs121913227"]),
        ("p|SUB|V|600|E\tRSID:None", ["tmVar:p|SUB|V|600|E"]),
    ],
)
def test_a_column_of_dbsnp_numbers(read, columns, ids):
    (record,) = read(f"{DOCUMENT}5\t0\t5\tV600E\tProteinMutation\t{columns}\n")
    assert record["entities"][0]["ids"] == ids


def test_a_line_of_three_columns_is_left_out_with_a_warning(read, caplog):
    assert read(DOCUMENT + "5\tTranslation T1799A\tV600E\n") == read(DOCUMENT)
    assert "three columns" in caplog.text


@pytest.mark.parametrize(
    ("keys", "infons", "expected"),
    [
        ({"id": "777", "pmid": 123, "pmcid": "PMC777"}, {}, "123"),
        ({"id": "777"}, {"article-id_pmc": "777", "article-id_pmid": "123"}, "123"),
        ({"id": "777"}, {"article-id_pmc": "PMC777"}, "PMC777"),
        ({"id": "PMC777"}, {"article-id_pmc": "777", "article-id_pmid": "123"}, "PMC777"),
        ({"id": "123", "pmcid": "PMC777"}, {}, "123"),
    ],
)
def test_a_bare_pmc_number_is_never_the_id(read, keys, infons, expected):
    document = keys | {"passages": [{"infons": infons, "offset": 0, "text": "Gout"}]}
    assert read(json.dumps({"PubTator3": [document]}))[0]["id"] == expected
