"""The formats' names, and the choices that a reader takes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple


class Reader(NamedTuple):
    module: str
    extensions: str = ""
    corpus: bool = False
    """Whether it holds mentions but has no place to say which types were annotated."""


READERS = {
    "text": Reader("plain"),
    "jsonl": Reader("jsonl", ".jsonl .ndjson .json"),
    "pubtator": Reader("pubtator", ".pubtator", corpus=True),
    "conll": Reader("conll", ".conll .iob .iob2 .bio", corpus=True),
}


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """How to read documents. Each field but the last is the flag of the same name."""

    format: str | None = None
    type_map: Mapping[str, str] = field(default_factory=dict)
    annotated_types: Sequence[str] | None = None
    encoding: str | None = None
    on_error: Literal["stop", "skip"] = "stop"
    rejects: Path | None = None
    """Bad records are appended to this file."""
    stamp_types: bool = True
    """Give a corpus's records the types of their file. They then wait on disk until the file ends."""
