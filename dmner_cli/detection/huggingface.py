"""Hugging Face encoders and token classifiers. Only safetensors are loaded, and no remote code."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
import transformers
from tokenizers import Tokenizer
from torch import Tensor, nn

from dmner_cli.detection.decoding import OUTSIDE, Scores, begin_tag
from dmner_cli.detection.inputs import MARGIN, Inputs, TextEncoder
from dmner_cli.detection.lexicon import EMPTY
from dmner_cli.detection.model import UNTYPED, DetectionModel, Scheme
from dmner_cli.errors import DmnerError, first_line
from dmner_cli.records import canonical_type
from dmner_cli.terminology.pretrained import check_tokenizer, never_converting

WINDOW = 128
_LABEL = re.compile(r"(?:([BIESLU])(?:[-_]|$))?(.*)")
_UNNAMED = re.compile(r"LABEL_\d+")

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


@contextmanager
def _loading(name: str) -> Iterator[None]:
    try:
        with never_converting():
            yield
    except DmnerError:
        raise
    except Exception as error:  # The libraries raise many kinds, with no common base.
        raise DmnerError(
            f"{name}: this is no dmner model, and Hugging Face could not load it ({first_line(error)}); "
            "check the name and the network, and that the model has safetensors weights"
        ) from error


def at_words(states: Tensor, words: Tensor) -> Tensor:
    """From a row for each piece, the row of each word's first piece."""
    return states.gather(1, words[:, :, None].expand(-1, -1, states.shape[-1]))


def without_pooler(encoder: Any) -> Any:
    if getattr(encoder, "pooler", None) is not None:
        encoder.pooler = None
    return encoder


def load_config(name: str) -> Any:
    with _loading(name):
        return transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)


def load_tokenizer(name: str) -> tuple[Tokenizer, int]:
    """The tokeniser, and its piece for a hidden word."""
    with _loading(name):
        loaded = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        check_tokenizer(name, loaded)
        hidden = loaded.unk_token_id if loaded.mask_token_id is None else loaded.mask_token_id
        return Tokenizer.from_str(loaded.backend_tokenizer.to_str()), hidden or 0


def _load(kind: Any, name: str) -> Any:
    with _loading(name):
        return kind.from_pretrained(name, use_safetensors=True, trust_remote_code=False, dtype=torch.float32)


def load_encoder(name: str) -> Any:
    return without_pooler(_load(transformers.AutoModel, name))


def fitting_window(config: Any, window: int = WINDOW, question: int = 2) -> int:
    """The window, unless the encoder has too few positions for it, its margins and a question."""
    positions = getattr(config, "max_position_embeddings", 512)
    return max(1, min(window, int(positions) - 2 * MARGIN - question - 6))


class ForeignTagger(nn.Module):
    """A token classifier whose labels, in any of IO, BIO, BIOES and BILOU, are read as dmner's tags."""

    def __init__(self, name: str) -> None:
        super().__init__()
        config = load_config(name)
        if not any("TokenClassification" in kind for kind in config.architectures or ()):
            raise DmnerError(
                f"{name}: this is not a token classifier; name one, or train a tagger on it with "
                f"`dmner train --base {name}`"
            )
        if all(_UNNAMED.fullmatch(label) for label in config.id2label.values()):
            raise DmnerError(
                f"{name}: this model's labels are only LABEL_0, LABEL_1 and so on, which name no types; "
                'give them as "id2label" in its config.json, such as {"0": "O", "1": "B-Gene", "2": "I-Gene"}'
            )
        self.classifier = _load(transformers.AutoModelForTokenClassification, name).eval()
        types: list[str] = []
        tags = []
        for _, label in sorted(config.id2label.items()):
            parts = _LABEL.fullmatch(label)
            if parts is None or label in ("O", "0"):
                tags.append(OUTSIDE)
                continue
            kind = canonical_type(parts[2]) if parts[2] else UNTYPED
            if kind not in types:
                types.append(kind)
            tags.append(begin_tag(types.index(kind)) + (parts[1] not in ("B", "S", "U")))
        self.scheme = Scheme("flat", tuple(types), context=False)
        self.to_tags = nn.Buffer(torch.eye(1 + 2 * len(types))[tags])

    def forward(
        self, pieces: Tensor, features: Tensor, words: Tensor, mask: Tensor | None = None, *_: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        """Called as a `Tagger` is."""
        output = self.classifier(input_ids=pieces, attention_mask=mask, output_hidden_states=True)
        chances = (at_words(output.logits, words).float().softmax(-1) @ self.to_tags).float()
        # Some schemes open a mention with I, so I counts as B as far as the word before lacks its type.
        of_type = chances[:, :, 1::2] + chances[:, :, 2::2]
        opening = chances[:, :, 2::2] * (1 - nn.functional.pad(of_type, (0, 0, 1, 0))[:, :-1])
        chances[:, :, 1::2] += opening
        chances[:, :, 2::2] -= opening
        return chances.clamp(min=1e-12).log(), at_words(output.hidden_states[-1], words)


def foreign_detector(name: str) -> DetectionModel:
    tagger = ForeignTagger(name)
    torch.set_num_threads(1)  # Records run side by side instead, as for dmner's own models.

    @torch.inference_mode()
    def network(inputs: Inputs) -> Scores:
        scores: Scores = tagger(*(torch.from_numpy(part)[None] for part in inputs))[0][0].numpy()
        return scores

    window = fitting_window(tagger.classifier.config)
    return DetectionModel(tagger.scheme, TextEncoder(load_tokenizer(name)[0], EMPTY, window), network)
