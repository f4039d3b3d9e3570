"""`id_score`, the usage counts and the trees behind them."""

import lightgbm
import numpy as np
import pytest
from conftest import jsonl, run_dmner
from test_match import local_ids, record

import dmner
from dmner_cli.matching.linking import Linker
from dmner_cli.matching.ranker import RANKER, Ranker
from dmner_cli.terminology.dictionaries import open_dictionary
from dmner_cli.training import ranker
from dmner_cli.trees import Trees


def link(marked, **options):
    return dmner.match(record(marked, score=1.0), **options)[0]["entities"]


def test_a_word_that_is_thrown_away_lowers_the_id_score():
    exact, shortened, unknown = link("{C:lithium}, {C:rubidium tartrate}, {C:+}", min_id_score=0)
    assert exact["id_score"] > 0.9 > shortened["id_score"] and "id_score" not in unknown


def test_min_id_score_takes_the_id_in_match_and_the_mention_in_filter():
    marked = jsonl(record("{D:asthma} and {G:p21}"))
    linked = run_dmner("match", stdin=marked)
    sure, doubtful = (each["id_score"] for each in linked.records[0]["entities"])
    between = "--min-id-score", (sure + doubtful) / 2
    assert local_ids(run_dmner("match", *between, stdin=marked).records[0]["entities"]) == "D001249 -"
    assert local_ids(run_dmner("filter", *between, stdin=linked.stdout).records[0]["entities"]) == "D001249"


def test_an_ortholog_is_by_homology_and_not_by_symbol():
    rat, plant = link("Rat {G:Bdnf} and Arabidopsis {G:PHYB}")
    assert (rat["ids"], rat["ortholog"]) == (["NCBIGene:24225"], "NCBIGene:627")
    assert "ortholog" not in plant and "ortholog" not in link("Human {G:BDNF}")[0]


def test_the_bundled_usage_serves_another_dictionary(tmp_path):
    (path := tmp_path / "own.tsv").write_text("rheumatoid arthritis\tDisease\tX:1\ngout\tDisease\tX:2\n")
    assert local_ids(link("Her {D:RA} flared in both joints.", dictionaries=path)) == "1"


def test_a_corpus_of_one_s_own_teaches_a_sense(tmp_path):
    ours = [record("{D:Zoster of the eye} ({D:ZOE}) is rare.")] * 20
    run_dmner("usage", "-o", counts := tmp_path / "ours.usage", stdin=jsonl(*ours))
    (path := tmp_path / "own.tsv").write_text("zoster of the eye\tDisease\tX:1\n")
    assert local_ids(link("He had {D:ZOE}.", dictionaries=path)) == "-"
    taught = run_dmner("match", "-d", path, "--usage", counts, stdin=jsonl(record("He had {D:ZOE}.")))
    assert local_ids(taught.records[0]["entities"]) == "1"

    counts.write_bytes(counts.read_bytes()[:-40])
    assert "usage file is damaged" in run_dmner("match", "-d", path, "--usage", counts, status=1).error
    assert "dmner detect" in run_dmner("usage", "-o", counts, stdin="Untagged.", status=1).error


def test_a_damaged_ranker_is_a_clear_error(tmp_path):
    stored = bytearray(RANKER.read_bytes())
    stored[len(stored) // 2] ^= 1
    (tmp_path / "ranker.npz").write_bytes(stored)
    with pytest.raises(dmner.DmnerError, match="ranker is damaged"):
        Ranker(tmp_path / "ranker.npz").rank([])


def test_trees_give_lightgbm_s_scores(tmp_path):
    rows = np.random.default_rng(0).integers(0, 9, (400, 5)).astype(np.float32)
    data = lightgbm.Dataset(rows, rows[:, 0] * rows[:, 1] - rows[:, 2])
    booster = lightgbm.train({"verbose": -1, "num_threads": 1}, data, 12)
    Trees.from_lightgbm(booster.dump_model()).save(tmp_path / "trees.npz")
    assert Trees.load(tmp_path / "trees.npz").predict(rows) == pytest.approx(booster.predict(rows))


def test_a_ranker_learns_a_corpus_s_choice_and_its_none(tmp_path):
    (path := tmp_path / "own.tsv").write_text("gout\tDisease\tX:1\nrenal colic\tDisease\tX:2\n")
    linked = record("{D:gout} and {D:colic}")
    linked["entities"][0]["ids"], linked["entities"][1]["ids"] = [], ["X:2"]
    examples = list(ranker.examples([linked] * 40, open_dictionary(str(path))))
    ranker.fit(examples, rounds=30).save(tmp_path / "ranker.npz")
    linker = Linker([open_dictionary(str(path))])
    linker.chooser._ranker = Ranker(tmp_path / "ranker.npz")
    gout, colic = linker.link(linked)["entities"]
    assert gout["id_score"] < 0.1 and (colic["ids"], colic["id_score"] > 0.9) == (["X:2"], True)
