"""The parts of the detectors' recipe that make labels."""

import random
import re
from collections import defaultdict

import numpy as np
import pytest

from dmner_cli.detection.loading import load_detector
from dmner_cli.terminology.usage import Usage
from dmner_cli.terminology.usage_mining import mine_usage
from recipes.detectors.corrections import Corrector
from recipes.detectors.generating import as_articles, sentences
from recipes.detectors.grammar import as_record, word_lists
from recipes.detectors.survey import usual_types

LISTS = defaultdict(lambda: ["Zorb1"], word_lists())


def mentions(entities):
    return [(entity["text"], entity["type"]) for entity in entities]


def test_generated_sentences_keep_no_markup_and_have_exact_offsets():
    for record in sentences(1000, LISTS, random.Random(0)):
        assert not re.search(r"[«»{}|¶]|<[\w:]+>", record["text"])
        assert all(record["text"][e["start"] : e["end"]] == e["text"] for e in record["entities"])


def test_an_abstract_keeps_its_mentions_when_dressed_as_an_article():
    abstract = as_record("1", "«C Aspirin» was given. «G KRAS» «V G12D» was found. " * 20)
    [article] = as_articles([abstract], LISTS, random.Random(0))
    assert mentions(article["entities"]) == mentions(abstract["entities"])
    assert "KRASG12D" in article["text"] and "(" in article["text"]


def test_a_short_form_gets_the_type_of_most_of_its_definitions(tmp_path):
    texts = ["«D marsh cough» («D MC»)"] * 3 + ["a metal cox (MC)"] + ["a wet bog (WB)"] * 2
    records = [as_record("1", text) for text in texts]
    mine_usage(records).save(tmp_path / "usage.npz")
    usual = usual_types((record["text"] for record in records), Usage([tmp_path / "usage.npz"]))
    assert (usual["MC"], usual["WB"]) == ("Disease", "Other")


@pytest.mark.parametrize(
    "marked",
    [
        "«G Pten» rose (Figures S1B and «V S4C»)",
        "«G Pten» in «L FVB/N» litters",
        "«G Pten» («C Promega», cat. no. «V E1910A»)",
        "«G Pten» at the «S arrowhead»",
    ],
)
def test_a_teachers_known_mistakes_are_removed(marked, encoder):
    record = as_record("1", marked)
    document = encoder.encode(record)
    tagged = [entity | {"score": 0.8} for entity in record["entities"]]
    corrector = Corrector(encoder, {"Species": ["arrowhead"]})
    kept, unknown = corrector.correct(document, tagged, np.zeros(len(document.words), bool))
    assert mentions(kept) == [("Pten", "Gene")] and not unknown.any()


@pytest.fixture(scope="module")
def encoder():
    return load_detector("fast").encoder
