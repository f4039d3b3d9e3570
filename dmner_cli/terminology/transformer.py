"""A Hugging Face model as the name encoder."""

import json
import logging
from collections.abc import Sequence
from pathlib import Path
from pickle import UnpicklingError
from threading import Lock
from typing import Any

import numpy as np

from dmner_cli.errors import DmnerError, first_line, needs_extra
from dmner_cli.terminology.pretrained import check_tokenizer, has_safetensors, never_converting
from dmner_cli.terminology.subwords import Vectors

with needs_extra("train", "a Hugging Face name encoder"):
    import torch
    import transformers
    from transformers.utils import cached_file

log = logging.getLogger(__name__)

_MOST_TOKENS = 25
_BATCH = 128


class TransformerEncoder:
    """As for SapBERT: lower case, 25 tokens and the first token's vector, unless the model wants the mean."""

    def __init__(self, name: str, revision: str | None = None, pooling: str | None = None) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self._name = name
        self._is_local = Path(name).is_dir()
        source: dict[str, Any] = {"revision": revision, "trust_remote_code": False}
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(name, **source)
            check_tokenizer(name, self._tokenizer)
            is_safe = has_safetensors(name, revision)
            with never_converting():
                self._model = transformers.AutoModel.from_pretrained(
                    name, dtype=torch.float32, use_safetensors=is_safe, weights_only=True, **source
                ).eval()
        except UnpicklingError as error:
            raise DmnerError(
                f"{name}: these pickled weights are damaged or hold more than tensors, and are not loaded; "
                "choose a model with safetensors weights"
            ) from error
        except (OSError, ValueError) as error:
            raise DmnerError(
                f"{name}: cannot load this name encoder ({first_line(error)}); "
                "check the name and the network, or give a folder"
            ) from error
        if not is_safe:
            log.warning(
                "%s has only pickled weights, which were read as tensors alone (torch's weights_only); "
                "a model with safetensors weights is safer",
                name,
            )
        self._revision = revision or self._commit()
        self._pooling = pooling or self._declared_pooling()
        self._model.to("cuda" if torch.cuda.is_available() else "cpu")
        self._lock = Lock()

    def _commit(self) -> str | None:
        """The hub's cache keeps a model's files in a folder named after its commit."""
        return None if self._is_local else Path(str(cached_file(self._name, "config.json"))).parent.name

    def _declared_pooling(self) -> str:
        try:
            path = cached_file(self._name, "1_Pooling/config.json", revision=self._revision)
        except OSError:
            return "first"
        settings = json.loads(Path(str(path)).read_bytes())
        return (
            "mean"
            if settings.get("pooling_mode_mean_tokens") or settings.get("pooling_mode") == "mean"
            else "first"
        )

    def describe(self) -> dict[str, Any]:
        return {
            "kind": "huggingface",
            "name": self._name,
            "revision": self._revision,
            "pooling": self._pooling,
        }

    def save(self, folder: Path) -> None:
        # A folder has no revision to pin, and may be moved or retrained.
        if self._is_local:
            self._model.save_pretrained(folder)
            self._tokenizer.save_pretrained(folder)

    def encode(self, names: Sequence[str]) -> Vectors:
        vectors = np.empty((len(names), self._model.config.hidden_size), np.float32)
        by_length = sorted(range(len(names)), key=lambda index: len(names[index]))
        for start in range(0, len(names), _BATCH):
            batch = by_length[start : start + _BATCH]
            with self._lock, torch.inference_mode():
                inputs = self._tokenizer(
                    [names[index][:1000].lower() for index in batch],
                    padding=True,
                    truncation=True,
                    max_length=_MOST_TOKENS,
                    return_tensors="pt",
                ).to(self._model.device)
                states = self._model(**inputs).last_hidden_state
                if self._pooling == "mean":
                    pooled = (states * inputs["attention_mask"].unsqueeze(-1)).sum(dim=1)
                else:
                    pooled = states[:, 0]
                vectors[batch] = torch.nn.functional.normalize(pooled).cpu().numpy()
        return vectors
