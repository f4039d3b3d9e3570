"""Records, the spans in them, and dictionary entries.

Records and entities are plain dicts, so that keys we do not know pass through every filter.
"""

import json
from collections.abc import Iterable, Mapping
from typing import NamedTuple, NotRequired, TypedDict

import orjson

BUNDLED_TYPES = ("Gene", "Variant", "Disease", "Species", "Chemical", "CellLine")
OTHER = "Other"
"""The type of a dictionary entry that says "this is not an entity"."""


class Span(TypedDict):
    """Code points of a record's text, half-open."""

    start: int
    end: int


class Passage(Span):
    type: NotRequired[str]


class Cue(Span):
    context: str


class Candidate(TypedDict):
    id: str | None
    name: str
    type: str
    similarity: float


class Entity(Span, total=False):
    text: str
    type: str
    score: float
    ids: list[str]
    name: str
    similarity: float
    id_score: float
    candidates: list[Candidate]
    xrefs: list[str]
    taxon: str
    ortholog: str
    hgvs: str
    gene: str
    gene_symbol: str
    context: list[str]
    cues: list[Cue]
    votes: int


class Relation(TypedDict):
    type: str
    ids: list[str]
    score: NotRequired[float]
    evidence: NotRequired[Span]
    novel: NotRequired[bool]


class Record(TypedDict):
    id: str
    text: str
    entities: NotRequired[list[Entity]]
    passages: NotRequired[list[Passage]]
    annotated_types: NotRequired[list[str]]
    unknown: NotRequired[list[Span]]
    relations: NotRequired[list[Relation]]


class Entry(NamedTuple):
    """One name in a dictionary. The first name of an ID is its preferred name."""

    name: str
    type: str
    id: str | None = None
    taxon: str | None = None
    xrefs: tuple[str, ...] = ()


def id_score(entity: Entity) -> float | None:
    """The mention's `id_score`, unless it has none or the key is another tagger's and holds no number."""
    value: object = entity.get("id_score")
    return value if isinstance(value, int | float) and not isinstance(value, bool) else None


def in_order(entities: Iterable[Entity]) -> list[Entity]:
    """Entities as a record holds them: by start, then end."""
    return sorted(entities, key=lambda entity: (entity["start"], entity["end"]))


_SPELLINGS = {
    "Gene": "GeneOrGeneProduct Protein GeneProtein FamilyName GGP",
    "Variant": "SequenceVariant Mutation DNAMutation ProteinMutation SNP DNAAllele ProteinAllele "
    "AcidChange OtherMutation",
    "Disease": "DiseaseOrPhenotypicFeature SpecificDisease DiseaseClass CompositeMention Modifier",
    "Species": "OrganismTaxon Organism Taxon",
    "Chemical": "ChemicalEntity SimpleChemical Chem Drug",
    "CellLine": "",
    OTHER: "",
}
_CANONICAL = {
    spelling.lower(): name for name, others in _SPELLINGS.items() for spelling in (name, *others.split())
}


def canonical_type(name: str, type_map: Mapping[str, str] | None = None) -> str:
    """Map a type by the user's `type_map`, or else a common spelling to its bundled type."""
    if type_map and name in type_map:
        return type_map[name]
    common = _CANONICAL.get("".join(filter(str.isalnum, name)).lower(), name)
    return type_map.get(common, common) if type_map else common


def json_line(value: object) -> bytes:
    try:
        return orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY)
    except orjson.JSONEncodeError:
        return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"
