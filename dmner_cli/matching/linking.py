"""Link a record's spans: type them, find their candidates, choose with the document in view, describe."""

from collections.abc import Sequence
from functools import cache, partial
from typing import cast

from dmner_cli.caching import recent
from dmner_cli.matching import type_rules
from dmner_cli.matching.choosing import Chooser
from dmner_cli.matching.description import OWN_FIELDS, describe, nearest_concepts, unlink
from dmner_cli.matching.document_evidence import DocumentEvidence
from dmner_cli.matching.mentions import LONGEST_NAME, Mention, read_mention, relate_mentions
from dmner_cli.matching.name_evidence import NameEvidence
from dmner_cli.matching.profiles import CELL_LINE, SPECIES, VARIANT, Profiles
from dmner_cli.matching.ranker import Ranker
from dmner_cli.matching.search import Search
from dmner_cli.matching.species import SpeciesClues
from dmner_cli.matching.step import MatchOptions
from dmner_cli.matching.variants import describe_variants
from dmner_cli.records import OTHER, Entity, Record, in_order
from dmner_cli.terminology.index import Index
from dmner_cli.terminology.usage import BUNDLED_USAGE, Usage
from dmner_cli.text.expansions import Expansions
from dmner_cli.text.sentences import split_sentences

_CACHED = 1 << 15


class Linker:
    """Links records against a stack of indexes, of which the first wins ties."""

    def __init__(
        self, indexes: Sequence[Index], options: MatchOptions | None = None, chooser: type[Chooser] = Chooser
    ) -> None:
        self._options = options = options or MatchOptions()
        self._profiles = Profiles(options.type_map)
        self._search = search = Search(indexes, self._profiles)
        self.types = search.types
        names = NameEvidence(search, Usage([BUNDLED_USAGE, *options.usage]))
        self.chooser = chooser(search, names, Ranker(), options)
        self._nearest_type = recent(_CACHED)(partial(type_rules.nearest_type, search))

    def link(self, record: Record) -> Record:
        """A copy of the record with its spans typed and linked, less those that are dropped."""
        expansions, mentions = Expansions(record), []
        expand = cache(expansions.expand)
        for span in in_order(record.get("entities", ())):
            entity = cast(Entity, {key: value for key, value in span.items() if key not in OWN_FIELDS})
            entity["text"] = record["text"][span["start"] : span["end"]]
            name = expand(entity["text"][:LONGEST_NAME])
            if self._options.rule == "nearest":
                entity["type"] = self._nearest_type(name)
            else:
                entity["type"] = type_rules.combined_type(self._search, name, entity)
            if entity["type"] != OTHER:
                mentions.append(read_mention(self._search, entity, name))
        relate_mentions(self._search, record["text"], mentions, expansions)
        self._link(record["text"], mentions)
        result, wanted = record.copy(), self._options.types
        result["entities"] = [each.entity for each in mentions if not wanted or each.entity["type"] in wanted]
        if wanted and "annotated_types" in record:
            result["annotated_types"] = [kind for kind in record["annotated_types"] if kind in wanted]
        return result

    def link_name(self, record: Record) -> Record:
        """The record with its whole text as one span, of the nearest type in which it is linked, if any."""
        text, variant = record["text"], self._profiles.name(VARIANT.type)
        if not (term := text.strip()):
            return {**record, "entities": []}
        kinds = self._options.types or [*(kind for kind in self.types if kind != OTHER), variant]
        start, name = text.index(term), Expansions({**record, "entities": []}).expand(term[:LONGEST_NAME])
        guess = type_rules.guessed_type(self._search, name, kinds) or kinds[0]
        for kind in [guess] if guess == variant else dict.fromkeys([guess, *kinds]):
            entity = Entity(start=start, end=start + len(term), text=term, type=kind)
            self._link(text, [mention := read_mention(self._search, entity, name)])
            if mention.links or entity["ids"] or ("hgvs" in entity and kind == guess):
                break
        else:
            for key in "type", "taxon", "hgvs":
                entity.pop(key, None)  # type: ignore[misc]
        return {**record, "entities": [entity]}

    def _link(self, text: str, mentions: list[Mention]) -> None:
        """Genes come after the species that they need, and variants after their genes."""
        profiles, document = self._profiles, DocumentEvidence(self._search, text)
        genes = [each for each in mentions if profiles[each.query.type].has_species]
        others = [each for each in mentions if not profiles[each.query.type].has_species]
        variants = [each.entity for each in others if profiles[each.query.type] is VARIANT]
        sentences = [start for start, _ in split_sentences(text)] if genes or variants else []
        self.chooser.choose(others, document)
        if genes:
            self.chooser.choose(genes, document, self._species_clues(text, sentences, genes, others))
        for mention in mentions:
            describe(mention)
            if self._options.top_k:
                mention.entity["candidates"] = nearest_concepts(self._search, mention, self._options.top_k)
        if variants:
            describe_variants(
                text, sentences, variants, [gene.entity for gene in genes if gene.entity["ids"]]
            )
        for variant in variants:
            if variant.get("id_score", 1) < (self._options.min_id_score or 0):
                unlink(variant)

    def _species_clues(
        self, text: str, sentences: list[int], genes: list[Mention], others: list[Mention]
    ) -> SpeciesClues:
        species = [
            (mention.entity["start"], mention.entity["end"], curie)
            for mention in others
            for hit, _ in (mention.links[:1] if self._profiles[mention.query.type] is SPECIES else ())
            for curie in (hit.concept.id or "", *hit.concept.xrefs)
            if curie.startswith("NCBITaxon:")
        ]
        cell_lines = sum(self._profiles[mention.query.type] is CELL_LINE for mention in others)
        symbols = (gene.entity["text"] for gene in genes)
        return SpeciesClues(text, sentences, species, symbols, cell_lines, self._options.taxon)
