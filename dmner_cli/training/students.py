"""A smaller copy of a model, for it to teach."""

import re
from copy import deepcopy
from dataclasses import replace
from typing import Any

from torch import nn

from dmner_cli.detection.folder import ModelFolder, find_folder
from dmner_cli.errors import DmnerError
from dmner_cli.training.checkpoints import Weights
from dmner_cli.training.export import load_model
from dmner_cli.training.network import POOLS_PIECES, Model, Tagger, new_encoder
from dmner_cli.training.recipe import Phase

_WIDENING, _NARROWING = "intermediate.dense.", "output.dense."


def student_of(model: Model, phase: Phase) -> Model:
    if phase.student:
        return replace(model, tagger=_earlier_student(model, phase.student))
    tagger = Tagger(_smaller(model.tagger.encoder, phase), model.text.feature_count, model.scheme)
    for name, part in tagger.named_children():
        if name != "encoder":
            _inherit(part, getattr(model.tagger, name).state_dict())
    return replace(model, tagger=tagger)


def _earlier_student(teacher: Model, name: str) -> Tagger:
    """It takes over the teacher's lexicon and conventions, since both read the same input."""
    path = find_folder(name)
    student = load_model(ModelFolder.open(path)) if path else None
    if not student or _reads(student) != _reads(teacher):
        raise DmnerError(
            f"{name} does not have its teacher's types and word pieces, so it cannot be the student; "
            "leave `student` out to make a new one"
        )
    _inherit(student.tagger.conventions, teacher.tagger.conventions.state_dict())
    return student.tagger


def _reads(model: Model) -> object:
    return model.scheme, model.text.lexicon.types, model.text.tokenizer.get_vocab()


def _inherit(student: nn.Module, weights: Weights) -> None:
    """A narrower student takes the first rows and columns of each matrix."""
    student.load_state_dict(
        {name: weights[name][tuple(map(slice, own.shape))] for name, own in student.state_dict().items()}
    )


def _smaller(encoder: Any, phase: Phase) -> Any:
    """A copy with evenly spaced layers that include the last: for `distill`, by default every other one."""
    config, weights = deepcopy(encoder.config), encoder.state_dict()
    depth = config.num_hidden_layers
    usual = max(1, depth // 2) if phase.objective == "distill" else depth
    layers = config.num_hidden_layers = phase.layers or usual
    if layers > depth:
        raise DmnerError(f"the teacher has only {depth} layers; ask for no more than that")
    if phase.width:
        head = config.hidden_size // config.num_attention_heads
        if phase.width % head or phase.width > config.hidden_size:
            raise DmnerError(
                f"no student can be {phase.width} wide; give a multiple of {head} up to {config.hidden_size}"
            )
        config.hidden_size, config.num_attention_heads = phase.width, phase.width // head
    if phase.feed_forward:
        weights |= _strongest_units(weights, phase.feed_forward)
        config.intermediate_size = phase.feed_forward
    if phase.activation:
        config.hidden_act = phase.activation
    if phase.pool_pieces:
        setattr(config, POOLS_PIECES, True)

    def source(name: str) -> str:
        return re.sub(
            r"(?<=\.)\d+(?=\.)", lambda n: str((int(n[0]) + 1) * depth // layers - 1), f".{name}", count=1
        )[1:]

    student = new_encoder(config)
    _inherit(student, {name: weights.get(source(name), weights.get(name)) for name in student.state_dict()})
    return student


def _strongest_units(weights: Weights, count: int) -> Weights:
    """The feed-forward layers, cut down to the units with the largest weights in and out."""
    layers = [name.removesuffix(f"{_WIDENING}bias") for name in weights if name.endswith(f"{_WIDENING}bias")]
    if not layers:
        raise DmnerError("the teacher's feed-forward layers are not laid out as BERT's; leave their width be")
    cut: Weights = {}
    for layer in layers:
        names = f"{layer}{_WIDENING}weight", f"{layer}{_WIDENING}bias", f"{layer}{_NARROWING}weight"
        inward, bias, outward = (weights[name] for name in names)
        if count > len(bias):
            raise DmnerError(
                f"the teacher has only {len(bias)} feed-forward units; ask for no more than that"
            )
        kept = (inward.norm(dim=1) * outward.norm(dim=0)).topk(count).indices.sort().values
        cut.update(zip(names, (inward[kept], bias[kept], outward[:, kept]), strict=True))
    return cut
