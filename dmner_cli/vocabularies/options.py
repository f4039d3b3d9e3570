"""The choices that a vocabulary's reader takes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from dmner_cli.formats import ReadOptions

VOCABULARY_FORMATS = (
    "entries",
    "tsv",
    "csv",
    "words",
    "umls",
    "mesh",
    "ctd",
    "obo",
    "hgnc",
    "gene-info",
    "taxonomy",
)


@dataclass(frozen=True, kw_only=True)
class SourceOptions:
    """How to read a vocabulary, and which of its entries to keep. An empty selection keeps all."""

    reading: ReadOptions = field(default_factory=ReadOptions)
    """The format (a vocabulary's or a document's), the encoding and the type map."""
    default_type: str | None = None
    types: Sequence[str] = ()
    taxa: Sequence[str] = ()
    sources: Sequence[str] = ()
    languages: Sequence[str] = ("ENG",)
    semantic_types: Sequence[str] = ()

    @property
    def type_map(self) -> Mapping[str, str]:
        return self.reading.type_map

    @property
    def selects(self) -> bool:
        """Whether a user has asked to leave any entries out."""
        return bool(
            self.types
            or self.taxa
            or self.sources
            or self.semantic_types
            or tuple(self.languages) != ("ENG",)
        )
