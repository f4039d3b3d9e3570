"""All that linking does differently for one type of entity than for another."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from dmner_cli.matching import spellings

Forms = Callable[[str], Iterable[str]]


def _none(name: str) -> Iterable[str]:
    return ()


@dataclass(frozen=True)
class Profile:
    type: str
    """The bundled type, whatever a user has renamed it to."""
    code: int
    """What the ranker knows the type by."""
    shortened: Forms = spellings.without_brackets
    """A name with less and less of its padding."""
    respelt: Forms = _none
    """Spellings of a name beyond those that every type has."""
    slips: Literal["none", "letters", "vowels"] = "letters"
    """Which misspellings can be corrected. Among chemicals, another vowel makes an alkene of an alkane."""
    plural_is_singular: bool = False
    """Whether "horses" means the horse, though a dictionary gives the plural to a family."""
    is_listed_padded: bool = True
    """Whether an entry may be the name with padding, as a salt is. A species' strain or virus is not it."""
    classic_first_in: str = ""
    """The prefix of a catalogue that begins with the well-known concepts, which shared names then mean."""
    has_species: bool = False
    has_cause: bool = False
    has_short_names: bool = False
    """Whether a text goes on to use the last words of a name alone, as "cuckoo" or a strain's number."""
    named_after: str | None = None
    """A type from which this one takes names, as genes do from diseases."""
    also_filed_as: str | None = None
    """A type whose MeSH descriptors serve this one too: to MeSH, a protein is a chemical."""


DISEASE = Profile("Disease", 0, slips="vowels", has_cause=True)
CHEMICAL = Profile("Chemical", 1, spellings.bare_chemical, spellings.as_acid, also_filed_as="Gene")
GENE = Profile(
    "Gene", 2, spellings.bare_gene, spellings.other_greek, "none", has_species=True, named_after="Disease"
)
SPECIES = Profile(
    "Species",
    3,
    spellings.bare_species,
    spellings.as_taxon,
    plural_is_singular=True,
    is_listed_padded=False,
    has_short_names=True,
)
CELL_LINE = Profile("CellLine", 4, spellings.bare_cell_line, slips="none", classic_first_in="Cellosaurus:")
VARIANT = Profile("Variant", CELL_LINE.code, slips="none")
_BUNDLED = DISEASE, CHEMICAL, GENE, SPECIES, CELL_LINE, VARIANT


class Profiles:
    """The profile of each type, under the names that `--map-type` gives them."""

    def __init__(self, type_map: Mapping[str, str]) -> None:
        self._type_map = type_map
        self._by_name = {self.name(profile.type): profile for profile in _BUNDLED}
        self._by_name |= {profile.type: profile for profile in _BUNDLED if profile.type not in type_map}

    def __getitem__(self, kind: str) -> Profile:
        """A type of a user's own is ranked as diseases are, whose names are also made of words."""
        return self._by_name.get(kind) or Profile(kind, DISEASE.code)

    def __contains__(self, kind: str) -> bool:
        return kind in self._by_name

    def name(self, bundled_type: str) -> str:
        return self._type_map.get(bundled_type, bundled_type)
