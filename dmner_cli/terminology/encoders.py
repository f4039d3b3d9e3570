"""Name encoders by name: the bundled one, a trained one, or one from Hugging Face."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

from dmner_cli.storage import BUNDLED_MODELS
from dmner_cli.terminology.subwords import MANIFEST, SubwordEncoder, Vectors

SAPBERT = "cambridgeltl/SapBERT-from-PubMedBERT-fulltext"


class Encoder(Protocol):
    def encode(self, names: Sequence[str]) -> Vectors:
        """A unit vector for each name."""

    def describe(self) -> dict[str, Any]:
        """What tells this encoder from any other."""

    def save(self, folder: Path) -> None:
        """Store what an index needs, beside the description, to have this encoder again."""


def named_encoder(name: str = "default") -> Encoder:
    """`default`, `sapbert`, a folder from `train-encoder`, or a Hugging Face name or folder."""
    folder = BUNDLED_MODELS / "names" if name == "default" else Path(name)
    if name == "default" or (folder / MANIFEST).exists():
        return SubwordEncoder.load(folder)
    from dmner_cli.terminology.transformer import TransformerEncoder

    return TransformerEncoder(SAPBERT if name == "sapbert" else name)


def stored_encoder(folder: Path, description: dict[str, Any]) -> Encoder:
    """The encoder that `save` put in `folder`."""
    if description["kind"] == "subword":
        return SubwordEncoder.load(folder)
    from dmner_cli.terminology.transformer import TransformerEncoder

    name = str(folder) if folder.exists() else description["name"]
    return TransformerEncoder(name, description["revision"], description["pooling"])
