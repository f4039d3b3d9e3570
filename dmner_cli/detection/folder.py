"""The model folder: `model.json`, and the files whose checksums it lists."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from tokenizers import Tokenizer

from dmner_cli.detection.decoding import Scores
from dmner_cli.detection.inputs import FORMAT_VERSION, Inputs, TextEncoder
from dmner_cli.detection.lexicon import Lexicon
from dmner_cli.detection.model import DetectionModel, Scheme
from dmner_cli.detection.sessions import Device, open_session
from dmner_cli.errors import DmnerError, first_line
from dmner_cli.storage import BUNDLED_MODELS, check_version, checksum
from dmner_cli.terminology.cache import file_checksum

MANIFEST = "model.json"
GRAPH = "model.onnx"
_LEXICON = "lexicon.npz"
_TOKENIZER = "tokenizer.json"
_SHORT_FORMS = "short_forms.json"
_BUNDLED = ("default", "fast")


def find_folder(name: str) -> Path | None:
    """The dmner model of this name, or None if the name is for Hugging Face to load."""
    if name in _BUNDLED:
        return BUNDLED_MODELS / name
    path = Path(name)
    if (path / MANIFEST).is_file():
        return path
    could_be_on_hub = not path.exists() and not name.startswith((".", "/", "~")) and name.count("/") <= 1
    if could_be_on_hub or (path / "config.json").is_file():
        return None
    problem = f"this is no model folder, since it has no {MANIFEST}" if path.exists() else "no such model"
    raise DmnerError(
        f"{name}: {problem}; name default, fast, a folder that `dmner train` wrote, or a Hugging Face model"
    )


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, KeyError, TypeError, AttributeError, FileNotFoundError) as error:
        cause = f"{MANIFEST} lacks {error}" if isinstance(error, KeyError) else first_line(error)
        raise DmnerError(f"{path}: the model is damaged ({cause}); copy or train it again") from error


@dataclass(frozen=True)
class ModelFolder:
    path: Path
    manifest: dict[str, Any]
    scheme: Scheme

    @classmethod
    def open(cls, path: Path) -> "ModelFolder":
        with _reading(path):
            manifest = orjson.loads((path / MANIFEST).read_bytes())
            check_version(path, "model", manifest["format_version"], FORMAT_VERSION)
            for name, expected in manifest["checksums"].items():
                if file_checksum(path / Path(name).name) != expected:
                    raise ValueError(f"{name} has changed since it was written")
            return cls(
                path, manifest, Scheme(manifest["head"], tuple(manifest["types"]), manifest["context"])
            )

    @property
    def version(self) -> int:
        return int(self.manifest["format_version"])

    def text_encoder(self, lexicon: Lexicon | None = None) -> TextEncoder:
        with _reading(self.path):
            tokenizer = Tokenizer.from_file(str(self.path / _TOKENIZER))
            has_short_forms = _SHORT_FORMS in self.manifest["checksums"]
            return TextEncoder(
                tokenizer,
                lexicon or self.lexicon(),
                self.manifest["window"],
                self.manifest["question"],
                short_forms=orjson.loads((self.path / _SHORT_FORMS).read_bytes())
                if has_short_forms
                else None,
                version=self.version,
            )

    def describe(self, details: dict[str, Any]) -> None:
        """Record how the model was made."""
        _write_manifest(self.path, self.manifest | details)

    def lexicon(self) -> Lexicon:
        return Lexicon.load(self.path / _LEXICON)

    def detector(self, lexicon: Lexicon | None = None, device: Device = "cpu") -> DetectionModel:
        """Load the graph, with the model's own lexicon or one that extends it."""
        session = open_session(self.path / GRAPH, device)

        def network(inputs: Inputs) -> Scores:
            feed = {
                "pieces": inputs.pieces[None],
                "features": inputs.features[None].astype(np.float32),
                "words": inputs.words[None],
            }
            scores: Scores = session.run(None, feed)[0][0]
            return scores

        return DetectionModel(self.scheme, self.text_encoder(lexicon), network)


def write_folder(path: Path, scheme: Scheme, encoder: TextEncoder) -> None:
    """Complete a folder that already holds the graph."""
    encoder.lexicon.save(path / _LEXICON)
    (path / _TOKENIZER).write_text(encoder.tokenizer.to_str(), encoding="utf-8")
    if encoder.short_forms:
        (path / _SHORT_FORMS).write_bytes(orjson.dumps(encoder.short_forms, option=orjson.OPT_SORT_KEYS))
    manifest = {
        "format_version": encoder.version,
        "head": scheme.head,
        "types": scheme.types,
        "context": scheme.context,
        "window": encoder.window,
        "question": encoder.question,
        "checksums": {file.name: checksum(file) for file in sorted(path.iterdir()) if file.name != MANIFEST},
    }
    _write_manifest(path, manifest)


def _write_manifest(path: Path, manifest: dict[str, Any]) -> None:
    (path / MANIFEST).write_bytes(
        orjson.dumps(manifest, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)
    )
