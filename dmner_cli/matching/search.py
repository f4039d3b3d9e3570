"""Find a name's candidates in a stack of dictionaries, with no regard to any document."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from dmner_cli.terminology.index import Concept, Index
from dmner_cli.terminology.subwords import Vectors
from dmner_cli.text.names import WORDY, key_hash, name_hash, name_key, singular
from dmner_cli.text.spellings import misspelt_keys, spellings

_NEIGHBOURS = 16
_MOST_SYNONYMS = 40
_CACHED = 1 << 14
_SYMBOLIC_TYPES = ("Gene", "CellLine", "Variant")


class Hit(NamedTuple):
    """An entry that was found for a name."""

    dictionary: int
    entry: int
    name: str
    concept: Concept
    similarity: float


def _of_type(hits: list[Hit], kind: str) -> list[Hit]:
    own = [hit for hit in hits if hit.concept.type == kind]
    if own or kind != "Chemical":
        return own
    # To MeSH a protein is a chemical too, so its ID suits a span of either type.
    return [hit for hit in hits if hit.concept.type == "Gene" and (hit.concept.id or "").startswith("MESH:D")]


class Search:
    """Hits come in the order of the dictionaries and their entries, unless a method says otherwise."""

    def __init__(self, indexes: Sequence[Index]) -> None:
        self.indexes = indexes
        self.types = list(dict.fromkeys(kind for index in indexes for kind in index.types))
        self.exact = lru_cache(_CACHED)(self._exact)
        self.respelt = lru_cache(_CACHED)(self._respelt)
        self._vector = lru_cache(_CACHED // 4)(self._encode)
        self.worded_synonyms = lru_cache(_CACHED // 4)(self._worded_synonyms)

    def _look_up(self, hashes: Sequence[int]) -> list[Hit]:
        return [
            Hit(number, entry, index.name(entry), index.concept(entry), 1.0)
            for number, index in enumerate(self.indexes)
            for entry in sorted(index.look_up(hashes))
        ]

    def _encode(self, dictionary: int, name: str) -> Vectors:
        vector: Vectors = self.indexes[dictionary].encoder.encode([name])[0]
        return vector

    def _exact(self, name: str) -> list[Hit]:
        """The entries, of any type, whose `name_key` is the name's."""
        return self._look_up([name_hash(name)])

    def _respelt(self, name: str, kind: str) -> tuple[str, list[Hit]]:
        """The first of the name's spellings that entries of this type have, and those entries."""
        # The taxonomy gives "horses" to a family, but an author who writes it means the horse.
        if kind == "Species" and name.islower() and (hits := _of_type(self.exact(singular(name)), kind)):
            return name, hits
        hits = _of_type(self.exact(name), kind)
        if hits and hits[0].dictionary == 0:
            return name, hits
        # A list on top that has "NSAID" still comes before a vocabulary that has "NSAIDs".
        best = (name, hits)
        for spelling in dict.fromkeys(spellings(name, kind)):
            hits = _of_type(self.exact(spelling), kind)
            if hits and (
                not best[1] or (hits[0].dictionary < best[1][0].dictionary and len(spelling) >= len(name) - 2)
            ):
                best = (spelling, hits)
            if best[1] and best[1][0].dictionary == 0:
                break
        return best

    def corrected(self, name: str, kind: str) -> list[Hit]:
        """The entries of which the name could be a misspelling."""
        if kind in _SYMBOLIC_TYPES:
            return []
        hashes = [key_hash(key) for key in misspelt_keys(name, vowels=kind == "Disease")]
        return [
            hit._replace(
                similarity=float(self._vector(hit.dictionary, name) @ self._vector(hit.dictionary, hit.name))
            )
            for hit in self._look_up(hashes)
            if hit.concept.type == kind
        ]

    def near(self, name: str, kind: str, count: int = _NEIGHBOURS, least: float = -2.0) -> list[Hit]:
        """The entries with a type's nearest names, the nearest first, down to a similarity of `least`."""
        hits = []
        for number, index in enumerate(self.indexes):
            if kind in index.types:
                for entry, cosine in index.search(self._vector(number, name), kind, count):
                    if (similarity := min(round(cosine, 5), 1.0)) < least:
                        break
                    for homonym in index.look_up([name_hash(index.name(entry))]):
                        if (concept := index.concept(homonym)).type == kind:
                            hits.append(Hit(number, homonym, index.name(homonym), concept, similarity))
        return sorted(hits, key=lambda hit: (-hit.similarity, hit.dictionary, hit.entry))

    def resembles(self, name: str, hit: Hit, cosine: float) -> bool:
        """Whether a name is this near one of the concept's full names, or there are none to gainsay it."""
        synonyms = self.indexes[hit.dictionary].synonyms(hit.concept, _NEIGHBOURS)
        full = [other for other in synonyms if WORDY.search(other)]
        return not full or any(
            self._vector(hit.dictionary, other) @ self._vector(hit.dictionary, name) >= cosine
            for other in full
        )

    def _worded_synonyms(self, dictionary: int, concept: Concept) -> list[tuple[str, list[str]]]:
        """The `name_key` of each of a concept's first names that has long words, and those words' keys."""
        return [
            (name_key(synonym), keys)
            for synonym in self.indexes[dictionary].synonyms(concept, _MOST_SYNONYMS)
            if (keys := [key for key in map(name_key, synonym.replace("-", " ").split()) if len(key) > 3])
        ]

    def nearest(self, name: str, kinds: Sequence[str]) -> Hit | None:
        """The nearest entry of these types. Of equals, one spelt just as the name is, and then the first."""
        if hits := [hit for hit in self.exact(name) if hit.concept.type in kinds]:
            return min(hits, key=lambda hit: (hit.dictionary, hit.name != name))
        hits = [hit for kind in kinds for hit in self.near(name, kind, 1)]
        return min(hits, key=lambda hit: (-hit.similarity, hit.dictionary, hit.entry), default=None)
