"""The choices that a vocabulary's reader takes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from dmner_cli.formats import ReadOptions

VOCABULARY_FORMATS = (
    "entries",
    "tsv",
    "csv",
    "xlsx",
    "words",
    "umls",
    "mesh",
    "ctd",
    "obo",
    "obographs",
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
    under: Sequence[str] = ()
    """Concepts, or prefixes of IDs that end in a colon."""
    columns: Sequence[tuple[str, str]] = ()
    """A field of an entry, and the heading or number of a table's column that holds it."""
    hierarchy: bool = False
    """Whether links are wanted enough to read the files that hold nothing else."""

    @property
    def type_map(self) -> Mapping[str, str]:
        return self.reading.type_map

    @property
    def selects(self) -> bool:
        """Whether a user has asked to leave any entries out."""
        return bool(
            self.types
            or self.taxa
            or self.under
            or self.sources
            or self.semantic_types
            or tuple(self.languages) != ("ENG",)
        )
