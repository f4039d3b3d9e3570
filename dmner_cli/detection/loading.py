"""A detector by name: a bundled model, a model folder, or a Hugging Face token classifier."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from dmner_cli.detection.folder import MANIFEST, ModelFolder, find_folder
from dmner_cli.detection.model import DetectionModel
from dmner_cli.detection.sessions import Device
from dmner_cli.detection.user_lexicons import extended
from dmner_cli.errors import UsageError, needs_extra
from dmner_cli.storage import checksum
from dmner_cli.terminology.cache import file_checksum


def load_detector(
    model: str = "default", dictionaries: Sequence[str] = (), *, device: Device = "cpu", **reading: Any
) -> DetectionModel:
    """Load a model, and add the dictionaries' names to its lexicon."""
    path = find_folder(model)
    if path is None:
        if dictionaries:
            raise UsageError(
                f"{model} is no dmner model, so it has no lexicon for -d to add to; use --always"
            )
        if device != "cpu":
            raise UsageError(f"{model} is no dmner model, so it runs only on the CPU; use --device cpu")
        with needs_extra("train", f"{model} is no dmner model folder, and loading it from Hugging Face"):
            from dmner_cli.detection.huggingface import foreign_detector
        return foreign_detector(model)
    folder = ModelFolder.open(path)
    lexicon = extended(folder.lexicon(), dictionaries, new_types=False, version=folder.version, **reading)
    return folder.detector(lexicon, device)


def model_identity(name: str) -> str:
    if folder := find_folder(name):
        return checksum(folder / MANIFEST)  # It holds the other files' checksums, which loading verifies.
    if Path(name).is_dir():
        return "".join(file_checksum(file) for file in sorted(Path(name).iterdir()) if file.is_file())
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(name, "config.json")).parent.name  # The revision.
    except Exception:  # Loading the model fails too, and says why.
        return name
