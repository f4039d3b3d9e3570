import json
import os
import random
import resource
import subprocess
import sys
import time

import hnswlib
import numpy as np
import pytest
from conftest import DMNER, jsonl, run_dmner

from dmner_cli.records import Entry
from dmner_cli.terminology.building import build_index
from dmner_cli.terminology.dictionaries import dictionary_entries, load_encoder
from dmner_cli.terminology.index import Index, fingerprint
from dmner_cli.text.names import name_hash

TERMS = (
    "name\ttype\tid\naspirin\tChemical\tLAB:1\ngout\tDisease\tLAB:2\nacetylsalicylic acid\tChemical\tLAB:1\n"
)
SPAN = jsonl({"text": "acetylsalicylic acids", "entities": [{"start": 0, "end": 21}]})


def made_up_names(count):
    chance = random.Random(0)
    syllables = [first + second for first in "bcdfglmnprstvz" for second in "aeiou"]
    return sorted({"".join(chance.choices(syllables, k=5)) for _ in range(count)})


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def linked_id(dictionary, **options):
    return run_dmner("match", "-d", dictionary, stdin=SPAN, **options).records[0]["entities"][0]["ids"]


@pytest.fixture
def terms(tmp_path):
    (tmp_path / "terms.tsv").write_text(TERMS)
    return tmp_path / "terms.tsv"


@pytest.fixture
def index(terms):
    run_dmner("index", terms, "-o", terms.with_suffix(".idx"))
    return terms.with_suffix(".idx")


@pytest.fixture
def many_terms(tmp_path):
    (tmp_path / "many.tsv").write_text(
        TERMS + "".join(f"{name}\tChemical\tX:{name}\n" for name in made_up_names(6000))
    )
    return tmp_path / "many.tsv"


@pytest.fixture
def own_cache(tmp_path):
    return os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")}


def test_an_index_stands_alone_and_says_what_it_holds(terms, index):
    entries = list(dictionary_entries(str(terms)))
    terms.unlink()
    moved = index.rename(index.with_name("moved"))
    (entity,) = run_dmner("match", "-d", moved, stdin=SPAN).records[0]["entities"]
    assert (entity["ids"], entity["name"], entity["type"]) == (["LAB:1"], "aspirin", "Chemical")
    assert list(dictionary_entries(str(moved))) == entries
    (info,) = run_dmner("index", "--info", moved).records
    assert info["types"] == {"Chemical": {"names": 2, "concepts": 1}, "Disease": {"names": 1, "concepts": 1}}
    assert (info["sources"], info["format_version"], info["hierarchy"]) == (["terms.tsv"], 2, False)


def test_sources_merge_by_id_and_come_from_pipes(terms, tmp_path):
    more = jsonl({"name": "ASA", "type": "Chemical", "id": "LAB:1", "xrefs": ["CAS:50-78-2"]})
    run_dmner("index", terms, "-", "--types", "chemical", "-o", tmp_path / "a.idx", stdin=more)
    names = ("aspirin", "acetylsalicylic acid", "ASA")
    assert list(Index(tmp_path / "a.idx").entries()) == [
        Entry(name, "Chemical", "LAB:1", None, ("CAS:50-78-2",)) for name in names
    ]
    run_dmner("index", "--type", "Drug", "-o", tmp_path / "a.idx", stdin=SPAN)
    assert list(Index(tmp_path / "a.idx").entries()) == [Entry("acetylsalicylic acids", "Chemical")]


def test_a_graph_is_repeatable_and_finds_what_exact_search_does(many_terms, tmp_path):
    for name in "ab":
        run_dmner("index", many_terms, "-o", tmp_path / name)
    assert contents(tmp_path / "a") == contents(tmp_path / "b")
    assert list((tmp_path / "a").glob("*.usearch"))
    index, names = Index(tmp_path / "a"), made_up_names(6000)
    queries = index.encoder.encode([name[:-1] for name in names[::60]])
    best = (queries @ index.encoder.encode(names).T).max(axis=1)
    found = [index.search(query, "Chemical", 1)[0][1] for query in queries]
    assert np.isclose(found, best, atol=1e-4).mean() >= 0.99


def test_the_first_formats_graphs_give_the_same_ids(many_terms, tmp_path):
    run_dmner("index", many_terms, "-o", path := tmp_path / "a")
    terms = "\n".join(f"{name}x" for name in made_up_names(6000)[::300])
    command = "match", "--names", "--min-id-score", "0", "-d", path
    expected = [record["entities"][0]["ids"] for record in run_dmner(*command, stdin=terms).records]

    index = Index(path)
    manifest, (graph,) = (
        index.manifest,
        (each for each in index.manifest["graphs"] if "usearch" in each["file"]),
    )
    names = {
        entry.name: number for number, entry in enumerate(index.entries()) if entry.type == graph["type"]
    }
    old = hnswlib.Index("ip", graph["dimensions"])
    old.init_index(len(names), ef_construction=40)
    old.add_items(index.encoder.encode(list(names)), list(names.values()), num_threads=1)
    (path / graph["file"]).unlink()
    del manifest["files"][graph["file"]]
    graph["file"] = "graph-0.hnsw"
    old.save_index(str(path / graph["file"]))
    manifest["files"][graph["file"]] = fingerprint(path / graph["file"])
    (path / "index.json").write_text(json.dumps(manifest | {"format_version": 1}))
    assert all(expected)
    assert [record["entities"][0]["ids"] for record in run_dmner(*command, stdin=terms).records] == expected


@pytest.mark.parametrize("name", ["notes.txt", "index.json"])
def test_a_folder_with_other_files_is_never_replaced(terms, tmp_path, name):
    run_dmner("index", terms, "-o", tmp_path / "mine")
    (tmp_path / "mine" / name).write_text('{"files": []}')
    assert "not replaced" in run_dmner("index", terms, "-o", tmp_path / "mine", status=1).error


def test_a_failed_build_leaves_the_old_index(terms, index, many_terms):
    before = contents(index)
    assert "no entries are left" in run_dmner("index", terms, "--types", "Gene", "-o", index, status=1).error
    assert "line 5" in run_dmner("index", "-o", index, stdin=TERMS + "\tDisease\n", status=1).error
    assert "is not an index" in run_dmner("index", terms, "-o", terms, status=1).error

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    assert (
        str(index) in run_dmner("index", many_terms, "-o", index, status=1, preexec_fn=limit_file_size).error
    )
    assert contents(index) == before
    assert not list(index.parent.glob(".*"))


@pytest.mark.parametrize("name", ["index.json", "names.bin", "graph-0.npy", "encoder/table.npy"])
def test_damage_is_noticed(index, name):
    data = bytearray((index / name).read_bytes())
    data[-2] ^= 1
    (index / name).write_bytes(data)
    span = jsonl({"text": "aspirin-like", "entities": [{"start": 0, "end": 12}]})
    assert "damaged" in run_dmner("match", "-d", index, stdin=span, status=1).error


def test_a_missing_or_future_index_is_refused(index):
    assert "no such dictionary" in run_dmner("match", "-d", index.with_name("absent"), status=1).error
    (index / "index.json").write_text(json.dumps({"format_version": 99}))
    assert "upgrade dmner" in run_dmner("match", "-d", index, status=1).error


def test_the_cache_follows_the_content_and_mends_itself(terms, tmp_path, own_cache):
    assert linked_id(terms, env=own_cache) == ["LAB:1"]
    next(tmp_path.glob("cache/**/keys.npy")).unlink()
    assert linked_id(terms, env=own_cache) == ["LAB:1"]
    terms.write_text(TERMS.replace("LAB:1", "LAB:9"))
    assert linked_id(terms, env=own_cache) == ["LAB:9"]
    assert (
        "XDG_CACHE_HOME"
        in run_dmner("match", "-d", terms, env=own_cache | {"XDG_CACHE_HOME": str(terms)}, status=1).error
    )


def test_after_a_killed_build_two_first_runs_both_succeed(many_terms, tmp_path, own_cache):
    (tmp_path / "span.jsonl").write_text(SPAN)
    command = [*DMNER, "match", "-d", many_terms, tmp_path / "span.jsonl"]
    with subprocess.Popen(command, env=own_cache) as doomed:
        while doomed.poll() is None and not list(tmp_path.glob("cache/dmner/indexes/.*/new/names.bin")):
            time.sleep(0.005)
        doomed.kill()
    runs = [subprocess.Popen(command, env=own_cache, stdout=subprocess.PIPE) for _ in range(2)]
    assert [json.loads(run.communicate()[0])["entities"][0]["ids"] for run in runs] == [["LAB:1"]] * 2
    assert sorted(path.suffix for path in (tmp_path / "cache/dmner/indexes").iterdir()) == [".idx", ".lock"]


def test_entries_need_neither_graphs_nor_lxml(terms):
    code = (
        "import sys; sys.modules.update(hnswlib=None, usearch=None, lxml=None);"
        "from dmner_cli.terminology.dictionaries import dictionary_entries;"
        "print(next(dictionary_entries('default')).type, next(dictionary_entries(sys.argv[1])).name)"
    )
    assert subprocess.check_output([sys.executable, "-c", code, terms]) == b"Disease aspirin\n"


def test_a_transformer_encodes_names_and_travels_with_the_index(terms, tmp_path):
    transformers = pytest.importorskip("transformers")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "aspirin", "gout", "acetylsalicylic", "acid"]
    model = tmp_path / "model"
    transformers.set_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    bert = transformers.BertModel(
        transformers.BertConfig(vocab_size=len(words), initializer_range=1.0, **sizes)
    )
    bert.save_pretrained(model)
    transformers.BertTokenizer(vocab={word: number for number, word in enumerate(words)}).save_pretrained(
        model
    )
    run_dmner("index", terms, "--encoder", model, "-o", tmp_path / "a.idx")
    vector = load_encoder(str(model)).encode(["GOUT"])[0]
    model.rename(tmp_path / "gone")
    index = Index(tmp_path / "a.idx")
    assert vector.shape == (16,)
    assert np.allclose(index.encoder.encode(["gout"])[0], vector)
    assert index.search(vector, "Disease", 1)[0][1] == pytest.approx(1, abs=1e-4)


def test_train_encoder_learns_a_mention_that_shares_no_letters_with_its_concept(terms, tmp_path):
    pytest.importorskip("torch")
    terms.write_text(TERMS + "warfarin\tChemical\tLAB:3\ncoumadin\tChemical\tLAB:3\n")
    mention = {"text": "zyxwomq", "entities": [{"start": 0, "end": 7, "type": "Chemical", "ids": ["LAB:3"]}]}
    result = run_dmner(
        "train-encoder", "-d", terms, "-", "--steps", 60, "-o", tmp_path / "encoder", stdin=jsonl(mention)
    )
    assert result.records[-1]["step"] == 60
    run_dmner("index", terms, "--encoder", tmp_path / "encoder", "-o", tmp_path / "a.idx")
    for dictionary, ids in ((terms, []), (tmp_path / "a.idx", ["LAB:3"])):
        matched = run_dmner("match", "-d", dictionary, "--min-similarity", 0.5, stdin=jsonl(mention))
        assert matched.records[0]["entities"][0]["ids"] == ids


def test_a_name_typed_with_a_lookalike_is_found_by_the_letter_that_was_meant(tmp_path):
    build_index([Entry("IFN-ɣ", "Gene", "L:1")], tmp_path / "a.idx", load_encoder())
    assert Index(tmp_path / "a.idx").look_up([name_hash("IFN-gamma")]) == [0]
