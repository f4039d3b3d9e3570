"""What every use of a Hugging Face model must check, since transformers would carry on in silence."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from dmner_cli.errors import DmnerError

_NO_CONVERSION = "DISABLE_SAFETENSORS_CONVERSION"
_FEWEST_PIECES = 3


@contextmanager
def never_converting() -> Iterator[None]:
    """For a model with no safetensors, transformers asks the hub's bot to open a pull request on it."""
    before = os.environ.get(_NO_CONVERSION)
    os.environ[_NO_CONVERSION] = "1"
    try:
        yield
    finally:
        if before is None:
            os.environ.pop(_NO_CONVERSION, None)
        else:
            os.environ[_NO_CONVERSION] = before


def has_safetensors(name: str, revision: str | None = None) -> bool:
    from transformers.utils import cached_file

    for file in ("model.safetensors", "model.safetensors.index.json"):
        with suppress(OSError):
            if cached_file(name, file, revision=revision):
                return True
    return False


def check_tokenizer(name: str, tokenizer: Any) -> None:
    """With no files to read, transformers makes a tokenizer to which every word is unknown."""
    if len(tokenizer) - len(tokenizer.all_special_ids) < _FEWEST_PIECES:
        raise DmnerError(
            f"{name}: this model has no tokenizer files, such as tokenizer.json or vocab.txt; "
            "copy them in from the model that it was trained from"
        )
