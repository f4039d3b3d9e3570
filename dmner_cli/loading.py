"""A detector by name: a bundled model, a model folder, or a Hugging Face token classifier."""

from collections.abc import Mapping, Sequence
from itertools import chain

from dmner_cli.detection.detector import Detector
from dmner_cli.detection.dictionaries import extended
from dmner_cli.detection.folder import ModelFolder, find_folder
from dmner_cli.detection.sessions import Device
from dmner_cli.errors import UsageError, needs_extra
from dmner_cli.matching import dictionary_entries
from dmner_cli.text.finder import NameFinder


def load_detector(
    model: str = "default",
    dictionaries: Sequence[str] = (),
    *,
    default_type: str | None = None,
    type_map: Mapping[str, str] | None = None,
    device: Device = "cpu",
) -> Detector:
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
            from dmner_cli.training.hub import foreign_detector
        return foreign_detector(model)
    folder = ModelFolder.open(path)
    lexicon = extended(
        folder.lexicon(), dictionaries, default_type=default_type, type_map=type_map, new_types=False
    )
    return folder.detector(lexicon, device)


def load_finder(
    lists: Sequence[str], *, default_type: str | None = None, type_map: Mapping[str, str] | None = None
) -> NameFinder | None:
    """What finds the names of `--always`, if there are any lists."""
    entries = (dictionary_entries(name, default_type=default_type, type_map=type_map) for name in lists)
    return NameFinder(chain.from_iterable(entries)) if lists else None
