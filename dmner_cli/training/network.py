"""The tagger in torch: a Hugging Face encoder, word features added to its embeddings, and a head."""

import re
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from dmner_cli.detection.detector import Scheme
from dmner_cli.detection.encoding import TextEncoder
from dmner_cli.errors import DmnerError
from dmner_cli.training.heads import HEADS

MAX_CONVENTIONS = 64


def at_words(states: Tensor, words: Tensor) -> Tensor:
    """From a row for each piece, the row of each word's first piece."""
    return states.gather(1, words[:, :, None].expand(-1, -1, states.shape[-1]))


class Tagger(nn.Module):
    def __init__(self, encoder: Any, feature_count: int, scheme: Scheme) -> None:
        super().__init__()
        self.encoder = encoder
        width = encoder.get_input_embeddings().embedding_dim
        self.features = nn.Linear(feature_count, width, bias=False)
        # Convention 0, the one that is exported, stays a zero vector.
        self.conventions = nn.Embedding(MAX_CONVENTIONS, width, padding_idx=0)
        nn.init.zeros_(self.features.weight)
        nn.init.zeros_(self.conventions.weight)
        self.dropout = nn.Dropout(0.1)
        self.head = HEADS[scheme.head](encoder.config.hidden_size, len(scheme.types))

    def read(
        self, pieces: Tensor, features: Tensor, mask: Tensor | None = None, conventions: Tensor | None = None
    ) -> Tensor:
        """The encoder's last state for each piece."""
        embeddings = self.encoder.get_input_embeddings()(pieces) + self.features(features)
        if conventions is not None:
            embeddings = embeddings + self.conventions(conventions)[:, None]
        states: Tensor = self.encoder(inputs_embeds=embeddings, attention_mask=mask)[0]
        return states

    def forward(
        self,
        pieces: Tensor,
        features: Tensor,
        words: Tensor,
        mask: Tensor | None = None,
        conventions: Tensor | None = None,
    ) -> tuple[Tensor, Tensor]:
        """Each word's scores, and the state that gave them."""
        states = at_words(self.read(pieces, features, mask, conventions), words)
        return self.head(self.dropout(states)).float(), states


@dataclass
class Model:
    """A tagger, with what turns text into its input and its scores into entities."""

    tagger: Tagger
    scheme: Scheme
    text: TextEncoder
    mask_piece: int
    """The word piece that stands for a hidden one."""


def new_encoder(config: Any, attention: str | None = None) -> Any:
    from transformers import AutoModel

    encoder = AutoModel.from_config(
        deepcopy(config), attn_implementation=attention, dtype=torch.float32, trust_remote_code=False
    )
    return without_pooler(encoder)


def without_pooler(encoder: Any) -> Any:
    if getattr(encoder, "pooler", None) is not None:
        encoder.pooler = None
    return encoder


def thinner(encoder: Any, layers: int | None) -> Any:
    """A copy with evenly spaced layers that include the last: by default, every other one."""
    config = deepcopy(encoder.config)
    depth = config.num_hidden_layers
    layers = layers or max(1, depth // 2)
    if layers > depth:
        raise DmnerError(f"the teacher has only {depth} layers; ask for no more than that")
    config.num_hidden_layers = layers
    student, weights = new_encoder(config), encoder.state_dict()

    def source(name: str) -> str:
        return re.sub(
            r"(?<=\.)\d+(?=\.)", lambda n: str((int(n[0]) + 1) * depth // layers - 1), f".{name}", count=1
        )[1:]

    student.load_state_dict(
        {name: weights.get(source(name), weights.get(name)) for name in student.state_dict()}
    )
    return student
