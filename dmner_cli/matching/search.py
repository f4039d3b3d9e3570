"""Find a name's entries in a stack of dictionaries, with no regard to any document."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from dmner_cli.caching import recent
from dmner_cli.matching.profiles import Profiles
from dmner_cli.matching.spellings import in_singular, misspelt_keys, usual_spellings
from dmner_cli.terminology.index import Concept, Index
from dmner_cli.terminology.subwords import Vectors
from dmner_cli.text.lookalikes import fold_lookalikes
from dmner_cli.text.names import WORDY, key_hash, name_hash, name_key, name_words
from dmner_cli.text.words import fold

_NEIGHBOURS = 16
_MOST_SYNONYMS = 40
_MOST_WORDS = 8
_CACHED = 1 << 14
_LONGEST_RESPELT = 240


class Fit(IntEnum):
    """How an entry was found for a name, from the loosest way to the closest."""

    NONE, NEAR, PART, CORRECTED, SHORTENED, RESPELT, EXACT = range(7)


class Hit(NamedTuple):
    """An entry that was found for a name."""

    dictionary: int
    entry: int
    name: str
    concept: Concept
    similarity: float


class Search:
    """Hits come in the order of the dictionaries and their entries, unless a method says otherwise."""

    def __init__(self, indexes: Sequence[Index], profiles: Profiles) -> None:
        self.indexes, self.profiles = indexes, profiles
        self.types = list(dict.fromkeys(kind for index in indexes for kind in index.types))
        self.exact = recent(_CACHED)(self._exact)
        self.listed = recent(_CACHED)(self._listed)
        self._full_names = recent(_CACHED // 8)(self._full_name_vectors)
        self._vector = recent(_CACHED // 4)(self._encode)
        self.worded_synonyms = recent(_CACHED // 4)(self._worded_synonyms)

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

    def _of_type(self, name: str, kind: str) -> list[Hit]:
        hits = self.exact(name)
        own = [hit for hit in hits if hit.concept.type == kind]
        if own or not hits or not (other := self.profiles[kind].also_filed_as):
            return own
        other = self.profiles.name(other)
        return [
            hit for hit in hits if hit.concept.type == other and (hit.concept.id or "").startswith("MESH:D")
        ]

    def _listed(self, name: str, kind: str) -> list[tuple[Fit, str, Hit]]:
        """The entries of this type under any of the name's spellings, each with that spelling."""
        profile, found, tried = self.profiles[kind], [], set[str]()
        if profile.plural_is_singular and name.islower() and self._of_type(in_singular(name), kind):
            name = in_singular(name)
        forms = [(Fit.EXACT, name)]
        plain = fold(fold_lookalikes(name))
        for form in filter(
            name_words, [plain, *profile.shortened(plain)] if len(name) <= _LONGEST_RESPELT else ()
        ):
            forms.append((Fit.EXACT if form is plain else Fit.SHORTENED, form))
            fit = min(Fit.RESPELT, forms[-1][0])
            forms += [(fit, other) for other in (*usual_spellings(form), *profile.respelt(form))]
        for fit, form in forms:
            if form not in tried:
                tried.add(form)
                found += [(fit, form, hit) for hit in self._of_type(form, kind)]
        return found

    def is_full_name(self, hit: Hit) -> bool:
        """Whether this is the first of its concept's names that is made of words."""
        names = filter(WORDY.search, self.indexes[hit.dictionary].synonyms(hit.concept, 2))
        return name_key(next(names, "")) == name_key(hit.name)

    def similarity(self, name: str, hit: Hit) -> float:
        return float(self._vector(hit.dictionary, name) @ self._vector(hit.dictionary, hit.name))

    def parts(self, name: str, kind: str) -> list[Hit]:
        """The entries for the longest start of the name that is listed, and for the longest end."""
        words, hits = name.split(), list[Hit]()
        cuts = range(1, len(words) if len(words) <= _MOST_WORDS else 0)
        for forms in (words[cut:] for cut in cuts), (words[:-cut] for cut in cuts):
            hits += next(
                filter(None, (self._of_type(in_singular(" ".join(form)), kind) for form in forms)), []
            )
        return [hit._replace(similarity=self.similarity(name, hit)) for hit in hits[:_NEIGHBOURS]]

    def corrected(self, name: str, kind: str) -> list[Hit]:
        """The entries of which the name could be a misspelling."""
        if (slips := self.profiles[kind].slips) == "none":
            return []
        hashes = [key_hash(key) for key in misspelt_keys(name, vowels=slips == "vowels")]
        return [
            hit._replace(similarity=self.similarity(name, hit))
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

    def _full_name_vectors(self, dictionary: int, concept: Concept) -> Vectors:
        synonyms = self.indexes[dictionary].synonyms(concept, _NEIGHBOURS)
        return self.indexes[dictionary].encoder.encode([other for other in synonyms if WORDY.search(other)])

    def resemblance(self, name: str, hit: Hit) -> float:
        """The cosine between a name and the nearest of a concept's full names, or -1 if it has none."""
        cosines = self._full_names(hit.dictionary, hit.concept) @ self._vector(hit.dictionary, name)
        return float(cosines.max(initial=-1))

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
