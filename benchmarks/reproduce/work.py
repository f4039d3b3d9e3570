"""The work folder. A file in it is complete or absent, so a stage that finds one need not make it again."""

import gzip
import json
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dmner_cli.records import Record
from dmner_cli.storage import atomically


def dmner(*arguments: object, stdin: bytes = b"") -> bytes:
    command = [sys.executable, "-m", "dmner_cli", *map(str, arguments)]
    return subprocess.run(command, input=stdin, stdout=subprocess.PIPE, check=True).stdout


def parse(lines: bytes) -> list[Any]:
    return [json.loads(line) for line in lines.splitlines()]


def serialise(values: Iterable[object]) -> bytes:
    return "".join(json.dumps(value) + "\n" for value in values).encode()


def load(path: Path) -> list[Any]:
    return parse(gzip.decompress(path.read_bytes()))


def save(path: Path, values: Iterable[object]) -> None:
    with atomically(path) as draft:
        draft.write_bytes(gzip.compress(serialise(values), 6, mtime=0))


@dataclass(frozen=True)
class Work:
    folder: Path

    def data(self, name: str) -> Path:
        return self.folder / "data" / f"{name}.jsonl.gz"

    def spans(self, detector: str, split: str) -> Path:
        """A list of entities for each document, without the text. The split "log" is the training's."""
        return self.folder / "predictions" / f"{detector}.{split}.jsonl.gz"

    def predictions(self, detector: str, corpus: str, split: str) -> list[Record]:
        documents = load(self.data(f"{corpus}.{split}"))
        return [
            {"id": document["id"], "text": document["text"], "entities": entities}
            for document, entities in zip(documents, load(self.spans(detector, split)), strict=True)
        ]
