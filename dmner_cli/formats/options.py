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
    also: str = ""
    """Extensions that do not imply the format, but that --from picks in a folder or an archive."""


READERS = {
    "text": Reader("plain", also=".txt"),
    "jsonl": Reader("jsonl", ".jsonl .ndjson .json"),
    "pubtator": Reader("pubtator", ".pubtator", corpus=True, also=".txt"),
    "conll": Reader("conll", ".conll .iob .iob2 .bio", corpus=True, also=".txt .tsv"),
    "json": Reader("json_records", also=".json"),
    "pubmed-xml": Reader("pubmed_xml", also=".xml"),
    "medline": Reader("medline", ".nbib .medline", also=".txt"),
    "abstract-text": Reader("abstract_text", also=".txt"),
    "jats": Reader("jats", ".nxml", also=".xml"),
    "bioc-xml": Reader("bioc_xml", corpus=True, also=".xml"),
    "bioc-json": Reader("bioc", corpus=True, also=".json"),
    "ris": Reader("ris", ".ris", also=".txt"),
    "web-of-science": Reader("web_of_science", ".ciw", also=".txt"),
    "bibtex": Reader("bibtex", ".bib .bibtex"),
    "brat": Reader("brat", ".ann", corpus=True),
    "label-studio": Reader("label_studio", corpus=True, also=".json"),
    "csv": Reader("delimited", ".csv"),
    "tsv": Reader("delimited", ".tsv .tab", also=".txt"),
    "xlsx": Reader("sheets", also=".xlsx"),
    "whole": Reader("whole", also=".txt"),
    "paragraphs": Reader("paragraphs", also=".txt"),
}
TABLES = ("tsv", "csv", "xlsx")
WRITERS = {
    "jsonl": ".jsonl",
    "pubtator": ".pubtator",
    "bioc-xml": ".xml",
    "bioc-json": ".json",
    "brat": "",
    "conll": ".conll",
    "label-studio": "",
    **{name: f".{name}" for name in TABLES},
}
"""Each output format, and the extension that implies it."""


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """How to read documents. Each field up to `rejects` is the flag of the same name."""

    format: str | None = None
    type_map: Mapping[str, str] = field(default_factory=dict)
    annotated_types: Sequence[str] | None = None
    encoding: str | None = None
    text_columns: Sequence[str] = ()
    id_column: str | None = None
    tables: bool = False
    on_error: Literal["stop", "skip"] = "stop"
    rejects: Path | None = None
    """Bad records are appended to this file."""
    dictionary_encoding: str | None = None
    stamp_types: bool = True
    """Give a corpus's records the types of their file. They then wait on disk until the file ends."""
    strict_tags: bool = False
    """In CoNLL, an I that continues no mention starts none."""
    may_be_ours: bool = False
    """The format and encoding are another file's, and do not apply if this one is a filter's output."""
    relations: bool = False
    """Read a corpus's relations. A step does not, so that no gold relation can reach a prediction."""
