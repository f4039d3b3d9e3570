"""Name encoders by name: the bundled one, a trained one, or one from Hugging Face."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

from dmner_cli.matching.subwords import MANIFEST, SubwordEncoder, Vectors
from dmner_cli.storage import BUNDLED_MODELS

SAPBERT = "cambridgeltl/SapBERT-from-PubMedBERT-fulltext"


class Encoder(Protocol):
    def encode(self, names: Sequence[str]) -> Vectors:
        """A unit vector for each name."""

    def describe(self) -> dict[str, Any]:
        """What tells this encoder from any other."""

    def save(self, folder: Path) -> None:
        """Store what an index needs, beside the description, to have this encoder again."""


def load_encoder(name: str = "default") -> Encoder:
    """`default`, `sapbert`, a folder from `train-encoder`, an index, or a Hugging Face name or folder."""
    folder = BUNDLED_MODELS / "names" if name == "default" else Path(name)
    if name == "default" or (folder / MANIFEST).exists():
        return SubwordEncoder.load(folder)
    if (folder / "index.json").exists():
        from dmner_cli.matching.index import Index

        return Index(folder).encoder
    from dmner_cli.matching.transformer import TransformerEncoder

    return TransformerEncoder(SAPBERT if name == "sapbert" else name)


def stored_encoder(folder: Path, description: dict[str, Any]) -> Encoder:
    """The encoder that `save` put in `folder`."""
    if description["kind"] == "subword":
        return SubwordEncoder.load(folder)
    from dmner_cli.matching.transformer import TransformerEncoder

    name = str(folder) if folder.exists() else description["name"]
    return TransformerEncoder(name, description["revision"], description["pooling"])
