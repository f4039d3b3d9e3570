"""The tagger in torch: a Hugging Face encoder, word features added to its embeddings, and a head."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from dmner_cli.detection.huggingface import at_words, without_pooler
from dmner_cli.detection.inputs import TextEncoder
from dmner_cli.detection.model import Scheme
from dmner_cli.training.heads import HEADS

MAX_CONVENTIONS = 64
POOLS_PIECES = "pools_pieces"
"""Set in an encoder's configuration if it reads one vector a word, the mean of its pieces."""


def _positions(words: Tensor, mask: Tensor) -> Tensor:
    """For each piece, the number of its word. What precedes the words is one more, as is the last piece."""
    opens = torch.zeros_like(mask).scatter(1, words, 1).scatter(1, mask.sum(1, keepdim=True) - 1, 1)
    return opens.cumsum(1) - opens[:, :1]


class _QuickDropout(nn.Dropout):
    """Draws eight chances from each random number. torch's own takes a tenth of a step on a CPU."""

    def forward(self, values: Tensor) -> Tensor:
        if not self.training or not self.p or values.is_cuda:
            return super().forward(values)
        drawn = torch.empty(-(-values.numel() // 8), dtype=torch.int64).random_(-(1 << 63), None)
        dropped = round(256 * self.p)
        kept = drawn.view(torch.uint8)[: values.numel()].view(values.shape) >= dropped
        return values * kept.to(values.dtype) * (256 / (256 - dropped))


class Tagger(nn.Module):
    def __init__(self, encoder: Any, feature_count: int, scheme: Scheme) -> None:
        super().__init__()
        self.encoder = encoder
        # At a window's length, plain attention without dropout trains faster on a CPU.
        # It is also the form that the export can trace and fuse.
        encoder.set_attn_implementation("eager")
        for name, module in list(encoder.named_modules()):
            if name.endswith("attention.self.dropout"):
                module.p = 0.0
            elif type(module) is nn.Dropout:
                encoder.set_submodule(name, _QuickDropout(module.p))
        width = encoder.get_input_embeddings().embedding_dim
        self.features = nn.Linear(feature_count, width, bias=False)
        # Convention 0, the one that is exported, stays a zero vector.
        self.conventions = nn.Embedding(MAX_CONVENTIONS, width, padding_idx=0)
        nn.init.zeros_(self.features.weight)
        nn.init.zeros_(self.conventions.weight)
        self.dropout = _QuickDropout(0.1)
        self.head = HEADS[scheme.head](encoder.config.hidden_size, len(scheme.types))

    def move_to(self, device: str) -> None:
        self.to(device)
        if device == "cuda" and self.encoder._supports_sdpa:
            torch.backends.cuda.enable_cudnn_sdp(False)  # It would plan anew for each shape of batch.
            self.encoder.set_attn_implementation("sdpa")

    @torch.no_grad()
    def adopt_convention(self, number: int) -> None:
        """Make this the convention that is exported, by moving its vector into every piece's embedding."""
        shift = self.conventions.weight[number].clone()
        self.encoder.get_input_embeddings().weight += shift
        self.conventions.weight[1:] -= shift

    def read(
        self, pieces: Tensor, features: Tensor, words: Tensor, mask: Tensor, conventions: Tensor | None = None
    ) -> Tensor:
        """The encoder's last state for each piece."""
        embeddings = self.encoder.get_input_embeddings()(pieces) + self.features(features)
        if conventions is not None:
            embeddings = embeddings + self.conventions(conventions)[:, None]
        if not getattr(self.encoder.config, POOLS_PIECES, False):
            states: Tensor = self.encoder(inputs_embeds=embeddings, attention_mask=mask)[0]
            return states
        positions = _positions(words, mask)
        slots = torch.arange(words.shape[1] + 2, device=words.device)
        members = ((positions[:, None] == slots[:, None]) * mask[:, None]).to(embeddings.dtype)
        sizes = members.sum(2, keepdim=True)
        pooled = members / sizes.clamp(min=1) @ embeddings
        return at_words(self.encoder(inputs_embeds=pooled, attention_mask=sizes[:, :, 0] > 0)[0], positions)

    def forward(
        self, pieces: Tensor, features: Tensor, words: Tensor, mask: Tensor, conventions: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """Each word's scores, and the state that gave them."""
        states = at_words(self.read(pieces, features, words, mask, conventions), words)
        return self.head(self.dropout(states)).float(), states


@dataclass
class Model:
    """A tagger, with what turns text into its input and its scores into entities."""

    tagger: Tagger
    scheme: Scheme
    text: TextEncoder
    mask_piece: int
    """The word piece that stands for a hidden one."""
    conventions: tuple[str, ...] = ("",)
    """The names of the rows of `tagger.conventions`."""


def new_encoder(config: Any) -> Any:
    from transformers import AutoModel

    encoder = AutoModel.from_config(deepcopy(config), dtype=torch.float32, trust_remote_code=False)
    return without_pooler(encoder)
