import json
import random
import shutil
import signal
import subprocess
import time
from collections import Counter
from dataclasses import replace

import numpy as np
import onnx
import pytest
import torch
from conftest import DMNER, ROOT, jsonl, run_dmner
from tiny import DRUGS, corpus, mention, save_encoder

from dmner_cli.detection.folder import ModelFolder, find_folder
from dmner_cli.detection.loading import load_detector
from dmner_cli.errors import DmnerError
from dmner_cli.training import soft_tags
from dmner_cli.training.device import choose_device
from dmner_cli.training.examples import collate, make_examples
from dmner_cli.training.export import load_model
from dmner_cli.training.recipe import Corpus, Phase, Recipe, load_recipe
from dmner_cli.training.run import train
from dmner_cli.training.students import student_of
from dmner_cli.training.swapping import swapped

SENTENCE = "Only quetrix can ease marsh cough in adults ."
BOTH = [("quetrix", "Chemical"), ("marsh cough", "Disease")]
QUICK = ["-d", "none", "--epochs", "12", "--learning-rate", "0.003"]


def found(model, text=SENTENCE):
    return [(e["text"], e.get("type")) for e in load_detector(str(model)).find({"text": text})]


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    path = tmp_path_factory.mktemp("encoder")
    save_encoder(path)
    return path


@pytest.fixture(scope="module")
def trained(encoder, tmp_path_factory):
    """A model, and the run that made it."""
    folder = tmp_path_factory.mktemp("trained")
    lookalikes = {"id": "typeset", "text": "ɣ ꞵ", "entities": []}
    (folder / "dev.jsonl").write_text(jsonl(*corpus(16, seed=1), lookalikes))
    options = ["--base", encoder, "--dev", folder / "dev.jsonl", "-o", folder / "model", *QUICK]
    return folder / "model", run_dmner("train", *options, stdin=jsonl(*corpus()))


@pytest.fixture
def fit(encoder, tmp_path):
    def fit(records, phase=None, **settings):
        (tmp_path / "train.jsonl").write_text(jsonl(*records))
        phase = Phase((Corpus(("train.jsonl",)),), **{"epochs": 12, "learning_rate": 0.003, **(phase or {})})
        recipe = replace(Recipe((phase,), base=str(encoder), dictionaries=("none",)), **settings)
        list(train(recipe, tmp_path / "model", choose_device("cpu"), data=tmp_path))
        return tmp_path / "model"

    return fit


def test_train_reports_each_epoch_and_writes_a_model_that_detects(trained):
    model, result = trained
    assert [report.get("epoch") for report in result.records] == [*range(1, 13), None]
    assert (result.records[-1]["f1"], result.stderr) == (1.0, "")
    (record,) = run_dmner("detect", "-m", model, stdin=SENTENCE).records
    assert [(e["text"], e["type"]) for e in record["entities"]] == BOTH
    assert sorted(path.name for path in model.parent.iterdir()) == ["dev.jsonl", "model"]


def test_the_folder_records_how_it_was_made(trained):
    manifest = json.loads((trained[0] / "model.json").read_text())
    assert manifest["recipe"]["phases"][0]["epochs"] == 12
    assert len(manifest["data_checksums"]["-"]) == 64
    assert manifest["dev"]["fp32"]["f1"] == manifest["dev"]["int8"]["f1"] == 1.0


@pytest.mark.parametrize("kind", ["bert", "roberta", "distilbert"])
def test_any_encoder_trains_and_comes_back_from_its_graph(fit, tmp_path, kind):
    save_encoder(tmp_path / kind, kind)
    folder = ModelFolder.open(fit(corpus(), base=str(tmp_path / kind)))
    assert found(folder.path) == BOTH
    model = load_model(folder)
    document = model.text.encode({"text": SENTENCE})
    inputs = model.text.inputs(document, document.windows[0])
    pieces, features, words = (torch.from_numpy(part)[None] for part in inputs)
    scores = model.tagger.eval()(pieces, features.float(), words, torch.ones_like(pieces))[0][0]
    assert scores.detach().numpy() == pytest.approx(folder.detector().network(inputs), abs=0.3)


@pytest.mark.parametrize("name", ["trained", "default", "fast"])
def test_attention_is_fused_and_weights_fit_seven_bits(trained, name):
    graph = onnx.load((trained[0] if name == "trained" else find_folder(name)) / "model.onnx").graph
    operators = {node.op_type for node in graph.node}
    assert "QAttention" in operators and "Softmax" not in operators
    weights = [
        onnx.numpy_helper.to_array(w) for w in graph.initializer if w.data_type == onnx.TensorProto.INT8
    ]
    assert max(abs(values).max() for values in weights) <= 64


def test_corpora_that_each_annotate_one_type_teach_both(fit):
    assert found(fit(corpus(16, types=["Chemical"]) + corpus(112, seed=1, types=["Disease"]))) == BOTH


@pytest.mark.parametrize("head", ["flat", "span"])
def test_unknown_spans_are_no_negatives(fit, head):
    records = corpus(128)
    for record in records[32:]:
        record["unknown"] = [record["entities"].pop()]
    assert found(fit(records, head=head)) == BOTH


def nested():
    records = corpus()
    for record in records:
        if "cough" in record["text"]:
            record["entities"].append(mention(record["text"], "marsh", "Place"))
        record["annotated_types"] = ["Chemical", "Disease", "Place"]
    return records


def test_soft_tags_are_learnt_in_place_of_labels(fit, trained):
    teacher, records = load_detector(str(trained[0])), corpus()
    for record in records:
        document = teacher.encoder.encode(record)
        chances = np.exp(teacher.network(teacher.encoder.inputs(document, document.windows[0])))
        record["soft_tags"] = soft_tags.packed(chances / chances.sum(1, keepdims=True), teacher.scheme.types)
        for entity in record["entities"]:
            entity["type"] = "Chemical" if entity["type"] == "Disease" else "Disease"
    assert found(fit(records, {"layers": 1, "activation": "relu"})) == BOTH
    records[0]["text"] += " Again"
    with pytest.raises(DmnerError, match="not made for this model's types and words"):
        fit(records)


def test_the_span_head_finds_nested_mentions(fit):
    model = fit(nested(), {"epochs": 25}, head="span")
    assert found(model) == [BOTH[0], ("marsh", "Place"), BOTH[1]]


def test_untyped_finds_boundaries_only(fit):
    assert found(fit(corpus(), head="span", untyped=True)) == [("quetrix", None), ("marsh cough", None)]


def test_what_cannot_be_learnt_or_is_not_declared_is_counted(fit, caplog):
    records = nested()
    records[0]["entities"] = [{"start": 1, "end": 2, "type": "Disease"}]
    del records[0]["annotated_types"]
    fit(records, {"epochs": 0.1})
    overlaps = sum("cough" in record["text"] for record in records[1:])
    assert f"{overlaps} mentions are not learnt, since they overlap" in caplog.text
    assert "1 mentions are not learnt, since they start or end inside a word" in caplog.text
    assert "1 records have no annotated_types" in caplog.text


def test_fine_tuning_adds_a_type_and_keeps_the_others(fit, trained):
    records = [
        {**record, "entities": [mention(record["text"], "adults", "Age")], "annotated_types": ["Age"]}
        for record in corpus()
        if "adults" in record["text"]
    ]
    assert found(fit(records, base=str(trained[0]))) == [*BOTH, ("adults", "Age")]


def test_the_bundled_model_is_the_default_base(tmp_path):
    run_dmner("train", "-o", tmp_path / "model", "--epochs", "1", stdin=jsonl(*corpus(4)))
    assert found(tmp_path / "model", "BRCA1 is mutated in mice.") == [("BRCA1", "Gene"), ("mice", "Species")]


def test_a_killed_run_resumes_to_the_same_model(encoder, tmp_path):
    (tmp_path / "train.jsonl").write_text(jsonl(*corpus()))
    arguments = ["train", tmp_path / "train.jsonl", "--base", encoder, *QUICK, "--device", "cpu", "-o"]
    run_dmner(*arguments, tmp_path / "whole")
    with subprocess.Popen([*DMNER, *arguments, tmp_path / "broken"], stdout=subprocess.DEVNULL) as process:
        while not any(tmp_path.glob("broken.checkpoints/*.safetensors")) and process.poll() is None:
            time.sleep(0.005)
        process.kill()
    assert process.returncode == -signal.SIGKILL and not (tmp_path / "broken").exists()
    assert "resuming" in run_dmner(*arguments, tmp_path / "broken").stderr
    assert (tmp_path / "broken/model.onnx").read_bytes() == (tmp_path / "whole/model.onnx").read_bytes()


def test_a_checkpoint_is_not_reused_once_more_is_held_out(encoder, tmp_path, caplog):
    (tmp_path / "train.jsonl").write_text(jsonl(*corpus(8)))
    phase = Phase((Corpus(("train.jsonl",)),), epochs=1)
    recipe = Recipe((phase,), base=str(encoder), dictionaries=("none",), exclude=("held-out.txt",))
    for held_out, reused in ("r0-0", False), ("r0-0", True), ("r0-0 r0-1", False):
        (tmp_path / "held-out.txt").write_text(held_out)
        caplog.clear()
        list(train(recipe, tmp_path / "model", choose_device("cpu"), data=tmp_path, keep_checkpoints=True))
        assert ("taken from its checkpoint" in caplog.text) == reused


def test_raw_text_is_no_negative_whatever_types_it_is_stamped_with(fit):
    raw = [
        {"text": record["text"], "annotated_types": ["Chemical", "Disease"]} for record in corpus(112, seed=1)
    ]
    assert found(fit(corpus(16) + raw)) == BOTH


def test_divergence_keeps_the_checkpoint_and_the_old_model(fit, trained, tmp_path):
    shutil.copytree(trained[0], tmp_path / "model")
    with pytest.raises(DmnerError, match=r"diverged.*last good checkpoint.*lower the learning rate"):
        fit(corpus(), {"learning_rate": 1e4})
    assert any(tmp_path.glob("model.checkpoints/*.safetensors"))
    assert found(tmp_path / "model") == BOTH


@pytest.mark.parametrize(
    ("records", "message"),
    [
        ([], "no text"),
        ([{"text": "Nothing here."}], "no mentions"),
        ([{"text": "pain", "entities": [{"start": 0, "end": 4}]}], "has no type.*--untyped"),
    ],
)
def test_records_that_teach_nothing_are_refused(fit, records, message):
    with pytest.raises(DmnerError, match=message):
        fit(records)


@pytest.mark.parametrize("name", ["thesis.txt", "model.json"])
def test_a_folder_with_other_things_is_never_replaced(fit, trained, tmp_path, name):
    shutil.copytree(trained[0], tmp_path / "model")
    (tmp_path / "model" / name).write_text("{}")
    with pytest.raises(DmnerError, match="not replaced"):
        fit(corpus())


def test_distill_halves_a_dmner_model_on_raw_text(trained, tmp_path):
    text = "\n".join(record["text"] for record in corpus())
    run_dmner("distill", "--teacher", trained[0], "-o", tmp_path / "student", *QUICK, stdin=text)
    assert found(tmp_path / "student") == BOTH
    assert load_model(ModelFolder.open(tmp_path / "student")).tagger.encoder.config.num_hidden_layers == 1


def test_a_narrow_student_that_pools_pieces_detects_and_trains_further(fit, trained):
    shape = {"objective": "distill", "width": 32, "feed_forward": 48, "pool_pieces": True, "epochs": 30}
    student = fit(corpus(), shape, base=str(trained[0]))
    assert found(student) == BOTH
    config = load_model(ModelFolder.open(student)).tagger.encoder.config
    assert (config.hidden_size, config.intermediate_size, config.pools_pieces) == (32, 48, True)
    assert found(fit(corpus(), {"epochs": 1}, base=str(student))) == BOTH


def test_an_earlier_student_is_taught_further(fit, trained):
    before = load_model(ModelFolder.open(trained[0])).tagger
    phase = {"objective": "distill", "student": str(trained[0]), "epochs": 1}
    after = load_model(ModelFolder.open(fit(corpus(8), phase, base=str(trained[0]), base_share=1.0))).tagger
    assert after.encoder.config.num_hidden_layers == 2
    assert torch.equal(after.head.tags.weight, before.head.tags.weight)
    with pytest.raises(DmnerError, match="cannot be the student"):
        fit(corpus(8), phase | {"student": "fast"}, base=str(trained[0]))


def test_a_folder_of_the_first_format_is_fine_tuned_into_the_present_one(fit, tmp_path):
    (tmp_path / "short.tsv").write_text("MC\tDisease\n")
    model = fit(corpus(), {"epochs": 4}, base=str(ROOT / "tests/released/model"), short_forms="short.tsv")
    assert found(model) == BOTH
    text = ModelFolder.open(model).text_encoder()
    assert (text.version, text.short_forms) == (2, {"MC": "Disease"})


def test_fine_tuning_can_start_from_a_convention_that_the_base_learnt(fit, encoder, tmp_path):
    last_words = corpus(seed=2)
    for record in last_words:
        ill = record["entities"][1]
        ill["start"] = record["text"].rfind(" ", 0, ill["end"]) + 1
    (tmp_path / "other.jsonl").write_text(jsonl(*last_words))
    corpora = Corpus(("train.jsonl",)), Corpus(("other.jsonl",), convention="last")
    base = fit(corpus(), phases=(Phase(corpora, epochs=15, learning_rate=0.003),)).rename(tmp_path / "base")
    assert found(base) == BOTH
    adopted = fit(corpus(1), {"epochs": 1, "learning_rate": 0}, base=str(base), convention="last")
    assert found(adopted) == [("quetrix", "Chemical"), ("cough", "Disease")]
    with pytest.raises(DmnerError, match="no convention 'first'; name one of last"):
        fit(corpus(1), base=str(base), convention="first")


def test_pooling_reads_a_vector_a_word_whatever_the_padding(trained):
    model = student_of(load_model(ModelFolder.open(trained[0])), Phase((), pool_pieces=True))
    records = [{"text": "Unlisted wording"}, {"text": SENTENCE * 3}]
    short, long = make_examples(records, model.text, model.scheme, 0, Counter())
    lengths = []
    model.tagger.encoder.register_forward_hook(lambda _, __, output: lengths.append(output[0].shape[1]))
    alone, padded = (
        model.tagger.eval()(*collate(batch, "cpu").inputs)[0] for batch in ([short], [short, long])
    )
    assert lengths[0] == 4 < len(short.inputs.pieces)
    assert torch.allclose(alone[0], padded[0, :2], atol=1e-5)


@pytest.mark.parametrize(
    ("shape", "message"),
    [
        ({"layers": 9}, "only 2 layers"),
        ({"width": 17}, "multiple of 32"),
        ({"feed_forward": 999}, "only 128"),
    ],
)
def test_a_student_must_fit_inside_its_teacher(trained, shape, message):
    with pytest.raises(DmnerError, match=message):
        student_of(load_model(ModelFolder.open(trained[0])), Phase((), **shape))


@pytest.mark.parametrize(
    "labels",
    [
        ["O", "B-DRUG", "B-DISEASE", "I-DISEASE"],
        ["O", "S-Drug", "B-Disease", "E-Disease"],
        ["O", "Drug", "Disease", "Disease"],
    ],
)
def test_a_hugging_face_tagger_detects_and_teaches(fit, tmp_path, labels):
    model, tokenizer = save_encoder(tmp_path / "tagger", labels=labels)
    inputs = tokenizer(SENTENCE, return_tensors="pt")
    optimiser = torch.optim.Adam(model.parameters(), 0.003)
    for _ in range(40):
        optimiser.zero_grad()
        model(**inputs, labels=torch.tensor([[0, 0, 1, 0, 0, 2, 3, 0, 0, 0, 0]])).loss.backward()
        optimiser.step()
    model.save_pretrained(tmp_path / "tagger")
    assert found(tmp_path / "tagger") == BOTH
    assert (
        found(fit([{"text": SENTENCE}] * 32, {"objective": "distill"}, base=str(tmp_path / "tagger"))) == BOTH
    )


def test_an_encoder_is_no_tagger(encoder):
    with pytest.raises(DmnerError, match="not a token classifier"):
        load_detector(str(encoder))


RECIPE = """
base = "{base}"
dictionaries = ["{folder}/names.tsv"]
exclude = ["held-out.txt"]
dev = [{{ files = ["dev.jsonl"] }}]

[[phases]]
name = "adapt"
objective = "masked-words"
epochs = 1
corpora = [{{ files = ["a.jsonl"], types = [] }}]

[[phases]]
epochs = 12
evaluations = 1
learning_rate = 3e-3
corpora = [
    {{ files = ["a.jsonl"], swapped_copies = 1 }},
    {{ files = ["b.jsonl"], convention = "last word only", weight = 2 }},
]

[[phases]]
name = "student"
objective = "distill"
epochs = 6
evaluations = 1
learning_rate = 1e-3
corpora = [{{ files = ["b.jsonl"], types = [] }}]
"""


def test_a_recipe_runs_its_phases_and_ends_on_the_untagged_convention(encoder, tmp_path):
    other = corpus(seed=2)
    for record in other:
        ill = record["entities"][1]
        ill["start"] = record["text"].rfind(" ", 0, ill["end"]) + 1
    held_out = {"id": "secret", "text": "x", "entities": [{"start": 0, "end": 1, "type": "Leak"}]}
    for name, records in {"a": [*corpus(), held_out], "b": other, "dev": corpus(16, seed=1)}.items():
        (tmp_path / f"{name}.jsonl").write_text(jsonl(*records))
    (tmp_path / "held-out.txt").write_text("secret\n")
    (tmp_path / "names.tsv").write_text("pexolate\tChemical\nblue gout\tDisease\n")
    (tmp_path / "recipe.toml").write_text(RECIPE.format(base=encoder, folder=tmp_path))
    reports = run_dmner("train", "--recipe", tmp_path / "recipe.toml", "-o", tmp_path / "model").records
    assert [report["phase"] for report in reports] == ["adapt", "train", "student", "export"]
    assert reports[-1]["f1"] == 1.0
    assert ModelFolder.open(tmp_path / "model").scheme.types == ("Chemical", "Disease")
    assert found(tmp_path / "model", "Then pexolate caused blue gout .") == [
        ("pexolate", "Chemical"),
        ("blue gout", "Disease"),
    ]


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        ("phases = [{ corpora = [{ files = ['gone'] }] }]", "gone is missing"),
        (
            "phases = [{ epoch = 1, corpora = [{ files = ['r'] }] }]",
            r"unknown key phases\[1\].epoch .expected epochs",
        ),
        ("phases = [{ corpora = [{ files = 'r' }] }]", "should be a list"),
        ("phases = [{ batch_size = 0, corpora = [{ files = ['r'] }] }]", "batch_size is 0, outside"),
        ("head = 'round'\nphases = [{ corpora = [{ files = ['r'] }] }]", "should be 'flat' or 'span'"),
        ("base = 'default'", "phases is missing"),
        ("base = \n", "line 1"),
    ],
)
def test_a_bad_recipe_is_refused(tmp_path, recipe, message):
    (tmp_path / "r").write_text(recipe)
    with pytest.raises(DmnerError, match=message):
        load_recipe(tmp_path / "r", tmp_path)


def test_swapping_keeps_each_mention_and_passage_on_its_words():
    records = [{**record, "passages": [{"start": 0, "end": len(record["text"])}]} for record in corpus()]
    copies = list(swapped(records, {"Disease": ["ague"]}, random.Random(0)))
    assert 10 < len(copies) < len(records)
    for copy in copies:
        drug, ill = (copy["text"][entity["start"] : entity["end"]] for entity in copy["entities"])
        assert drug in DRUGS and ill == "ague"
        assert copy["passages"] == [{"start": 0, "end": len(copy["text"])}]
