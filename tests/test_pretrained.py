"""Hugging Face models that are incomplete, or whose weights are pickled."""

import json
import shutil
from fractions import Fraction

import pytest
import torch
import transformers
from tiny import save_encoder

from dmner_cli.detection.huggingface import foreign_detector, load_encoder
from dmner_cli.errors import DmnerError
from dmner_cli.terminology import pretrained
from dmner_cli.terminology.transformer import TransformerEncoder

LABELS = ["O", "B-Gene", "I-Gene"]


def pickled(folder, **extra):
    model, _ = save_encoder(folder)
    (folder / "model.safetensors").unlink()
    torch.save(model.state_dict() | extra, folder / "pytorch_model.bin")
    return str(folder)


@pytest.mark.parametrize("load", [foreign_detector, TransformerEncoder])
def test_no_tokenizer_files(tmp_path, load):
    save_encoder(tmp_path / "whole", labels=LABELS)
    shutil.copytree(
        tmp_path / "whole", bare := tmp_path / "bare", ignore=shutil.ignore_patterns("tok*", "vocab*")
    )
    with pytest.raises(DmnerError, match="no tokenizer files"):
        load(str(bare))
    shutil.copy(tmp_path / "whole" / "tokenizer.json", bare)
    load(str(bare))


def test_labels_that_name_no_types(tmp_path):
    save_encoder(tmp_path, labels=[f"LABEL_{number}" for number in range(3)])
    with pytest.raises(DmnerError, match="id2label") as refusal:
        foreign_detector(str(tmp_path))
    named = {"id2label": json.loads(str(refusal.value).partition("such as ")[2])}
    config = tmp_path / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | named))
    assert foreign_detector(str(tmp_path)).scheme.types == ("Gene",)


def test_only_a_name_encoder_takes_pickled_weights_and_it_warns(tmp_path, caplog):
    save_encoder(tmp_path / "safe")
    vectors = TransformerEncoder(str(tmp_path / "safe")).encode(["tremor"])
    assert not caplog.text
    name = pickled(tmp_path / "old")
    assert (TransformerEncoder(name).encode(["tremor"]) == vectors).all()
    assert "only pickled weights" in caplog.text
    with pytest.raises(DmnerError, match="safetensors"):
        load_encoder(name)
    with pytest.raises(DmnerError, match="more than tensors"):
        TransformerEncoder(pickled(tmp_path / "odd", share=Fraction(1, 2)))


def test_the_hub_is_not_asked_to_convert_a_model(monkeypatch):
    """The stand-in for the hub has no safetensors. Without our setting, transformers is seen to ask."""
    asked, loading = [], transformers.modeling_utils
    monkeypatch.delenv("DISABLE_SAFETENSORS_CONVERSION", raising=False)
    monkeypatch.setattr(loading, "is_offline_mode", lambda: False)
    monkeypatch.setattr(loading, "cached_file", lambda _, file, **__: None)
    monkeypatch.setattr(
        loading, "auto_conversion", lambda name, **_: asked.append(name) or (None, "main", False)
    )

    def load():
        with pytest.raises(OSError, match="safetensors"):
            loading._get_resolved_checkpoint_files("lab/model", None, None, True, None, False)

    with pretrained.never_converting():
        load()
    assert asked == []
    load()
    assert asked == ["lab/model"]
