"""The concepts that a query could mean, and how each was found. No document is in view here."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace

from dmner_cli.caching import recent
from dmner_cli.matching.mentions import Query
from dmner_cli.matching.search import Fit, Hit, Search
from dmner_cli.matching.spellings import markers
from dmner_cli.terminology.index import Concept
from dmner_cli.terminology.orthologs import human_ortholog, ncbi_gene
from dmner_cli.terminology.usage import Sense, Usage
from dmner_cli.text.names import WORDY, name_key, name_words
from dmner_cli.text.organisms import HUMAN, species_of

_MOST_NEAR, _MOST_CANDIDATES, _MOST_SENSES = 6, 24, 6
_WORTH_RANKING = 0.3
"""How far below the nearest name's cosine another's may be."""
_NEAR_SENSE, _SAME_SENSE = 0.7, 0.8
_RARE_SENSE = 0.04
_LONGEST_SHORT_FORM = 12
_NOTHING_NEAR = 3
"""A symbol so short is like others only by chance."""
_CACHED = 1 << 13


@dataclass(slots=True)
class Candidate:
    hit: Hit
    """The entry that fits best."""
    spelling: str
    """The form of the query under which that was found."""
    species: str | None
    group: object
    """What it has in common with the same gene in other species."""
    fit: Fit = Fit.NONE
    short_fit: Fit = Fit.NONE
    related_fit: Fit = Fit.NONE
    is_induced: bool = False
    is_counterpart: bool = False
    """Whether it stands for another species' gene that has the name."""
    is_namesake: bool = False
    """Whether it is the one gene that is named as a class is: to MeSH, one protein can be a class."""
    near_names: list[str] = field(default_factory=list)
    is_usual_sense: bool = False
    """Whether several documents define the short form as one of its names."""
    senses: list[Sense] = field(default_factory=list)


def _species(hit: Hit) -> str | None:
    return hit.concept.taxon and species_of(hit.concept.taxon)


def _group(hit: Hit) -> object:
    concept = hit.concept
    if concept.taxon:
        homolog = (concept.taxon != HUMAN and human_ortholog(concept)) or ncbi_gene(concept)
        return homolog or concept.id or concept.name
    return concept.id or (hit.dictionary, concept.number)


class CandidateFinder:
    def __init__(self, search: Search, usage: Usage) -> None:
        self._search, self._usage = search, usage
        self._unlisted = recent(_CACHED)(self._find_unlisted)
        self._meanings = recent(_CACHED)(self._find_meanings)
        self._namesakes = recent(_CACHED)(self._find_namesakes)
        self.main_species = [index.taxa and species_of(index.taxa[0]) for index in search.indexes]
        """Of each dictionary: that of a gene in a text that names none."""

    def is_class(self, hit: Hit) -> bool:
        """Whether this is a family or a kind of protein, in a dictionary whose genes have species."""
        has_species = self._search.profiles[hit.concept.type].has_species
        return has_species and not hit.concept.taxon and bool(self.main_species[hit.dictionary])

    def senses(self, query: Query) -> list[Sense]:
        """What other documents define a short form as, if its own does not."""
        is_short = len(query.name) <= _LONGEST_SHORT_FORM and not WORDY.search(query.name[1:])
        senses = self._usage.senses(query.name) if is_short and not query.short_form else []
        return [sense for sense in senses if sense.documents >= _RARE_SENSE * senses[0].documents]

    def find(self, query: Query, taxa: Collection[str]) -> list[Candidate]:
        """`taxa` are the species that the document names, if the type has species."""
        search, kind = self._search, query.type
        found: dict[object, Candidate] = {}

        def is_wanted(hit: Hit) -> bool:
            return (own := _species(hit)) is None or own in taxa or own == self.main_species[hit.dictionary]

        def wanted(rows: list[tuple[Fit, str, Hit]]) -> list[tuple[Fit, str, Hit]]:
            """Another species' gene is a candidate only where there is no other."""
            if not search.profiles[kind].has_species:
                return rows
            return self._without_lone_classes([row for row in rows if is_wanted(row[2])] or rows)

        def candidate(hit: Hit, spelling: str) -> Candidate:
            key = (
                (hit.concept.id, hit.concept.taxon)
                if hit.concept.id
                else (hit.dictionary, hit.concept.number)
            )
            if key not in found:
                found[key] = Candidate(hit, spelling, _species(hit), _group(hit))
            return found[key]

        listed = wanted(search.listed(query.name, kind))
        catalogue = search.profiles[kind].classic_first_in
        if catalogue and all((hit.concept.id or "").startswith(catalogue) for _, _, hit in listed):
            listed = sorted(listed, key=lambda row: (row[0] < Fit.RESPELT, *row[2][:2]))[:1]
        rows = listed
        if not any(fit >= Fit.RESPELT and is_wanted(hit) for fit, _, hit in listed):
            rows = listed + self._unlisted(query.name, kind)
        for fit, spelling, hit in rows:
            each = candidate(hit, spelling)
            if fit > each.fit or (fit == each.fit > Fit.NEAR and hit.name == spelling):
                each.hit, each.spelling, each.fit = hit, spelling, fit
            if fit == Fit.NEAR:
                each.near_names.append(hit.name)
        for fit, spelling, hit in wanted(search.listed(query.short_form, kind)) if query.short_form else ():
            each = candidate(hit, spelling)
            if each.fit < Fit.SHORTENED and fit > each.short_fit:
                each.hit, each.spelling = hit, spelling
            each.short_fit = max(each.short_fit, fit)
        for fit, spelling, hit in wanted(self._meanings(query.related, kind, True)) if query.related else ():
            candidate(hit, spelling).related_fit = fit
        for _, spelling, hit in self._meanings(query.induced, kind, False) if query.induced else ():
            candidate(hit, spelling).is_induced = True
        for sense in self.senses(query)[:_MOST_SENSES]:
            meanings = self._meanings(sense.long_form, kind, sense.type == search.profiles[kind].type)
            for fit, spelling, hit in self._bearers(sense, wanted(meanings), listed):
                if is_wanted(hit) and sense not in (each := candidate(hit, spelling)).senses:
                    each.senses.append(sense)
                    each.is_usual_sense |= fit >= Fit.RESPELT and sense.documents > 1
        for each in [each for each in found.values() if self.is_class(each.hit)]:
            for hit in filter(is_wanted, self._namesakes(each.hit.dictionary, each.hit.concept)):
                gene = candidate(
                    hit._replace(name=each.hit.name, similarity=each.hit.similarity), each.spelling
                )
                gene.is_namesake = True
                gene.fit, gene.short_fit = max(gene.fit, each.fit), max(gene.short_fit, each.short_fit)
        kept = _shortlist(found.values(), listed)
        for each in kept.copy():
            for hit in self._counterparts(each, taxa) if each.species else ():
                if (hit.concept.id, hit.concept.taxon) not in found:
                    found[hit.concept.id, hit.concept.taxon] = each
                    kept.append(replace(each, hit=hit, species=_species(hit), is_counterpart=True))
        return kept

    def _bearers(
        self, sense: Sense, meanings: list[tuple[Fit, str, Hit]], listed: list[tuple[Fit, str, Hit]]
    ) -> list[tuple[Fit, str, Hit]]:
        """Vocabularies file one thing twice, so a sense goes first to a concept that has the short form."""
        named = [row for row in listed if row[0] >= Fit.RESPELT]
        if not meanings or not {row[2].concept for row in named}.isdisjoint(
            row[2].concept for row in meanings
        ):
            return meanings
        classes = [row for row in named if self.is_class(row[2])]
        if classes and all(self.is_class(hit) for _, _, hit in meanings):
            return classes[:1]
        alike = [row for row in named if self._search.resemblance(sense.long_form, row[2]) >= _SAME_SENSE]
        # Genes have many loose aliases, and one of those is no reason to pass over the short form's owners.
        return alike or [
            row
            for row in meanings
            if not (named and row[2].concept.taxon) or self._search.is_full_name(row[2])
        ]

    def _without_lone_classes(self, rows: list[tuple[Fit, str, Hit]]) -> list[tuple[Fit, str, Hit]]:
        """A gene's full or numbered name means the gene, though a vocabulary has a class for its product."""
        genes = {
            (fit, _group(hit))
            for fit, _, hit in rows
            if hit.concept.taxon and WORDY.search(hit.name)
            if any(map(str.isdigit, hit.name)) or self._search.is_full_name(hit)
        }
        if len({group for _, group in genes}) != 1:
            return rows
        best = max(fit for fit, _ in genes)
        return [row for row in rows if not (self.is_class(row[2]) and row[0] <= best)]

    def _find_unlisted(self, name: str, kind: str) -> list[tuple[Fit, str, Hit]]:
        search = self._search
        is_too_short = len(name_key(name)) <= _NOTHING_NEAR and not WORDY.search(name)
        if is_too_short or not name_words(name) or kind not in search.types:
            return []
        near = search.near(name, kind)
        nearest = list(dict.fromkeys(hit.concept for hit in near))[:_MOST_NEAR]
        near = [
            hit
            for hit in near
            if hit.concept in nearest and hit.similarity > near[0].similarity - _WORTH_RANKING
        ]
        key, words, profile = name_key(name), name_words(name), search.profiles[kind]
        if profile.is_listed_padded:
            padded = [hit for hit in near if key in map(name_key, profile.shortened(hit.name.lower()))]
        else:
            near, padded = [hit for hit in near if name_words(hit.name)[: len(words)] != words], []
        found = (
            (Fit.SHORTENED, padded),
            (Fit.CORRECTED, search.corrected(name, kind)),
            (Fit.NEAR, near),
            (Fit.PART, search.parts(name, kind)),
        )
        return [(fit, name, hit) for fit, hits in found for hit in hits]

    def _find_meanings(self, name: str, kind: str, loosely: bool) -> list[tuple[Fit, str, Hit]]:
        """The entries that fit a name best, for a name that is not the mention's own."""
        if listed := self._search.listed(name, kind):
            best = max(fit for fit, _, _ in listed)
            return [row for row in listed if row[0] == best]
        near = self._search.near(name, kind, 1, _NEAR_SENSE) if loosely and name_words(name) else []
        return [(Fit.NEAR, name, hit) for hit in near if markers(hit.name) == markers(name)]

    def _find_namesakes(self, dictionary: int, concept: Concept) -> list[Hit]:
        """The gene, in each species, whose full name is one of a class's names, unless there are several."""
        search = self._search
        hits = [
            hit
            for name in search.indexes[dictionary].synonyms(concept, _MOST_CANDIDATES)
            for hit in search.exact(name)
            if hit.concept.taxon and hit.concept.type == concept.type and search.is_full_name(hit)
        ]
        groups = {_group(hit) for hit in hits if _species(hit) == self.main_species[hit.dictionary]}
        return [hit for hit in hits if _group(hit) in groups] if len(groups) == 1 else []

    def _counterparts(self, candidate: Candidate, taxa: Collection[str]) -> Iterable[Hit]:
        """The same gene in the document's species. It has the symbol, as its own or as a homolog's alias."""
        concept = candidate.hit.concept
        for hit in self._search.exact(concept.name) if taxa else ():
            if hit.concept.type == concept.type and _species(hit) in taxa:
                is_namesake = name_key(hit.concept.name) == name_key(concept.name)
                if _group(hit) == candidate.group or (is_namesake and not human_ortholog(hit.concept)):
                    yield hit._replace(similarity=candidate.hit.similarity, name=candidate.hit.name)


def _shortlist(found: Iterable[Candidate], listed: list[tuple[Fit, str, Hit]]) -> list[Candidate]:
    """The first dictionary that has a name keeps it, and an entry with an ID comes before one without."""
    close = [hit for fit, _, hit in listed if fit >= Fit.RESPELT]
    first = min((hit.dictionary for hit in close if hit.concept.id), default=None)
    kept, owners = [], dict[str, int]()
    for each in sorted(found, key=lambda each: (not each.hit.concept.id, each.hit.dictionary)):
        rank = each.hit.dictionary if each.hit.concept.id else -1
        if owners.setdefault(name_key(each.hit.name), rank) == rank and (first is None or rank == first):
            kept.append(each)
    return sorted(kept, key=lambda each: -max(each.fit, each.short_fit, Fit.PART * bool(each.senses)))[
        :_MOST_CANDIDATES
    ]
