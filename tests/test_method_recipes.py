"""Run the shell blocks of docs/method-recipes.md, with a tiny encoder and knowledge base."""

import json
import re
import shlex
import subprocess

import pytest
from conftest import DMNER, ROOT, jsonl
from tiny import DRUGS, ILLS, corpus, mention, save_encoder

PAGE = (ROOT / "docs/method-recipes.md").read_text()
RECIPES = dict(re.findall(r"^## (.+?)\n.*?```sh\n(.*?)```", PAGE, re.DOTALL | re.MULTILINE))
SENTENCE = "Only quetrix can ease marsh cough in adults ."
BOTH = [("quetrix", "Chemical"), ("marsh cough", "Disease")]


def follow(title, folder):
    script = RECIPES[title].replace("sentence-transformers/all-MiniLM-L6-v2", "encoder -d none")
    script = script.replace(" default ", " kb.tsv ").replace(
        "-o with-anatomy", "-o with-anatomy --base merged"
    )
    script = script.replace("dmner train", "dmner train --epochs 12 --learning-rate 0.003")
    script = script.replace("dmner ", f"{shlex.join(DMNER)} ")
    subprocess.run(["bash", "-euo", "pipefail", "-c", script], cwd=folder, check=True)
    (record,) = map(json.loads, (folder / "out.jsonl").read_text().splitlines())
    return [(entity["text"], entity["type"]) for entity in record["entities"]]


def overeager(record):
    wrong = [mention(record["text"], "adults", "")] if "adults" in record["text"] else []
    spans = record["entities"] + wrong
    return {"text": record["text"], "entities": [{"start": s["start"], "end": s["end"]} for s in spans]}


def conll(record):
    return "".join(f"{word}\t{'B' if word in DRUGS else 'O'}\n" for word in record["text"].split()) + "\n"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recipes")
    save_encoder(folder / "encoder")
    new = {"text": SENTENCE, "entities": [mention(SENTENCE, *pair) for pair in BOTH]}
    files = {
        "train.jsonl": jsonl(*corpus()),
        "dev.jsonl": jsonl(*corpus(16, seed=1)),
        "dev.tagged.jsonl": jsonl(*map(overeager, corpus(16, seed=1))),
        "new.tagged.jsonl": jsonl(overeager(new)),
        "new.txt": SENTENCE,
        "abstracts.txt": "".join(record["text"] + "\n" for record in corpus()),
        "kb.tsv": "adult\tSpecies\nquetrix\tChemical\n",
        # The list lacks quetrix, so only a detector that generalises will find it.
        "terms.tsv": "".join(f"{name}\tChemical\n" for name in DRUGS if name != "quetrix")
        + "".join(f"{name}\tDisease\n" for name in ILLS),
        "drugs.conll": "".join(map(conll, corpus(seed=2))),
        "diseases.jsonl": jsonl(*corpus(seed=3, types=["Disease"])),
        "organs.txt": "adults\n",
    }
    for name, content in files.items():
        (folder / name).write_text(content)
    return folder


@pytest.fixture(scope="module")
def merged(folder):
    return follow("Merge corpora with different types", folder)


def test_every_recipe_is_run():
    assert len(RECIPES) == PAGE.count("```sh") == 4


def test_correct_another_tagger(folder):
    assert follow("Correct another tagger", folder) == BOTH


def test_train_from_a_dictionary_alone(folder):
    assert follow("Train from a dictionary alone", folder) == BOTH


def test_merge_corpora(merged):
    assert merged == BOTH


def test_add_a_new_type(folder, merged):
    assert follow("Add a new type", folder) == [*BOTH, ("adults", "Anatomy")]
