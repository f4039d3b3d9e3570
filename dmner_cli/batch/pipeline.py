"""What a batch does to each file, and a fingerprint of all that decides the result."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from dmner_cli import __version__
from dmner_cli.errors import DmnerError, UsageError
from dmner_cli.formats import ReadOptions
from dmner_cli.steps import DetectFlags, MatchFlags
from dmner_cli.storage import BUNDLED_MODELS, checksum
from dmner_cli.vocabularies.bundled import CORE, TAIL


@dataclass(frozen=True)
class Pipeline:
    detecting: DetectFlags
    linking: MatchFlags
    reading: ReadOptions

    def anchored(self) -> "Pipeline":
        """The same, for a process that has another working folder."""

        def absolute(names: Sequence[str], own: Sequence[str] = ("default",)) -> list[str]:
            return [
                str(Path(name).absolute()) if name not in own and Path(name).exists() else name
                for name in names
            ]

        detecting = replace(
            self.detecting,
            model=absolute([self.detecting.model], ("default", "fast"))[0],
            dictionaries=absolute(self.detecting.dictionaries),
            always=absolute(self.detecting.always),
        )
        linking = replace(self.linking, dictionaries=absolute(self.linking.dictionaries))
        return Pipeline(detecting, linking, self.reading)

    def dictionaries(self) -> list[str]:
        return [*self.detecting.dictionaries, *self.detecting.always, *self.linking.dictionaries]

    def fingerprint(self) -> str:
        """Changes with the release, a flag, or what a model or dictionary holds, but not with its place."""
        contents = {source: _dictionary(source) for source in dict.fromkeys(self.dictionaries())}
        detecting = replace(
            self.detecting,
            model=_model(self.detecting.model),
            dictionaries=[contents[source] for source in self.detecting.dictionaries],
            always=[contents[source] for source in self.detecting.always],
        )
        linking = replace(self.linking, dictionaries=[contents[name] for name in self.linking.dictionaries])
        reading = asdict(self.reading) | {"rejects": bool(self.reading.rejects)}
        parts = [__version__, checksum(BUNDLED_MODELS / "names"), asdict(detecting), asdict(linking), reading]
        return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def _model(name: str) -> str:
    from dmner_cli.detection.folder import MANIFEST, find_folder

    if folder := find_folder(name):
        return checksum(folder / MANIFEST)  # It holds the other files' checksums, which loading verifies.
    if Path(name).is_dir():
        return "".join(checksum(file) for file in sorted(Path(name).iterdir()) if file.is_file())
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(name, "config.json")).parent.name  # The revision.
    except Exception:  # Loading the model fails too, and says why.
        return name


def _dictionary(source: str) -> str:
    from dmner_cli.matching.index import MANIFEST, is_index

    if source == "default":
        return checksum(CORE) + checksum(TAIL)
    path = Path(source)
    if is_index(path):
        return checksum(path / MANIFEST)
    if source != "-" and not path.exists():
        raise DmnerError(f"{source}: there is no such dictionary or index; check the path")
    if not (path.is_file() or path.is_dir()):
        raise UsageError(f"{source}: every worker reads the dictionary, so it cannot be a pipe; name a file")
    from dmner_cli.vocabularies.reading import semantic_types_file, vocabulary_files

    files = vocabulary_files(path)
    if files[0].name.upper().startswith("MRCONSO") and (types := semantic_types_file(files[0])):
        files.append(types)
    # The extension can decide how a file is read.
    return "".join("".join(file.suffixes) + checksum(file) for file in files)
