"""`match`: give each span its type and identifiers, with the whole document in view."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache, partial
from typing import cast

from dmner_cli.matching import ranking, rules
from dmner_cli.matching.mentions import Mention, follow_causes, follow_long_forms
from dmner_cli.matching.ranking import Context, Found
from dmner_cli.matching.search import Hit, Search
from dmner_cli.matching.species import SpeciesClues
from dmner_cli.matching.step import MatchOptions
from dmner_cli.matching.variants import describe_variants
from dmner_cli.records import OTHER, Candidate, Entity, Record, in_order
from dmner_cli.terminology.index import Index
from dmner_cli.text.coordination import conjuncts
from dmner_cli.text.expansions import Expansions
from dmner_cli.text.names import name_key, singular
from dmner_cli.text.organisms import HUMAN, SHORT_GENUS
from dmner_cli.text.sentences import split_sentences

_OWN_FIELDS = {"ids", "name", "similarity", "candidates", "xrefs", "taxon", "hgvs", "gene"}
_WORD = re.compile(r"[^\W_]{4,40}")
_LONGEST_NAME = 1000
_RELATED, _RELATED_GENE = 0.55, 0.25
_MOST_HOMONYMS = 12
_CACHED = 1 << 15


@lru_cache(_CACHED)
def _word_keys(word: str) -> tuple[str, str]:
    return name_key(word), name_key(singular(word))


class Linker:
    """Links records against a stack of indexes, of which the first wins ties."""

    def __init__(self, indexes: Sequence[Index], options: MatchOptions | None = None) -> None:
        self._search = Search(indexes)
        self.types = self._search.types
        self._options = options = options or MatchOptions()
        self._find = lru_cache(_CACHED)(
            partial(ranking.find, self._search, min_similarity=options.min_similarity)
        )
        self._meanings = lru_cache(_CACHED)(self._find_meanings)
        self._nearest_type = lru_cache(_CACHED)(partial(rules.nearest_type, self._search))

    def link(self, record: Record) -> Record:
        """A copy of the record with its spans typed and linked, less those that are dropped."""
        expansions, mentions = Expansions(record), []
        for span in in_order(record.get("entities", ())):
            entity = cast(Entity, {key: value for key, value in span.items() if key not in _OWN_FIELDS})
            entity["text"] = record["text"][span["start"] : span["end"]]
            name = expansions.expand(entity["text"][:_LONGEST_NAME])
            if self._options.rule == "nearest":
                entity["type"] = self._nearest_type(name)
            else:
                entity["type"] = rules.combined_type(self._search, name, entity)
            if entity["type"] != OTHER:
                mentions.append(self._mention(entity, name))
        follow_long_forms(mentions, expansions)
        follow_causes(self._search, record["text"], mentions, expansions)
        self._link(record["text"], mentions)
        result, wanted = record.copy(), self._options.types
        result["entities"] = [each.entity for each in mentions if not wanted or each.entity["type"] in wanted]
        if wanted and "annotated_types" in record:
            result["annotated_types"] = [kind for kind in record["annotated_types"] if kind in wanted]
        return result

    def link_name(self, record: Record) -> Record:
        """The record with its whole text as one span, which has a type only if it is linked."""
        kinds = self._options.types or [*(kind for kind in self._search.types if kind != OTHER), "Variant"]
        text, record = record["text"], {**record, "entities": []}
        if term := text.strip():
            start = text.index(term)
            entity = Entity(start=start, end=start + len(term), text=term)
            record["entities"] = [entity]
            name = Expansions(record).expand(term[:_LONGEST_NAME])
            entity["type"] = self._term_type(name, kinds)
            mention = self._mention(entity, name)
            self._link(text, [mention])
            if not (mention.hits or entity["ids"] or "hgvs" in entity):
                del entity["type"]
                entity.pop("taxon", None)
        return record

    def _term_type(self, name: str, kinds: Sequence[str]) -> str:
        """The nearest type, or else one in which the name can be linked."""
        guess = rules.guessed_type(self._search, name, kinds) or kinds[0]
        return next(
            (
                kind
                for kind in (guess, *kinds)
                if kind == "Variant" == guess or any(part.hits for part in self._parts(name, kind))
            ),
            guess,
        )

    def _mention(self, entity: Entity, name: str) -> Mention:
        written = " ".join(entity["text"][:_LONGEST_NAME].split())
        return Mention(entity, name, self._meanings(name, written, entity["type"]))

    def _find_meanings(self, name: str, written: str, kind: str) -> list[Found]:
        parts = self._parts(name, kind)
        # "C. albicans" after "Candida albicans" is no other genus's, whatever the dictionary lacks.
        is_short_form = name != written and not (kind == "Species" and SHORT_GENUS.fullmatch(written))
        if is_short_form and len(parts) < 2 and self._search.respelt(written, kind)[1]:
            return self._reconciled(self._find(written, kind), parts, name, kind)
        return parts

    def _reconciled(self, symbol: Found, parts: list[Found], name: str, kind: str) -> list[Found]:
        """What a short form means when it is in the dictionary too. Its long form `name` gave `parts`."""
        hits = [hit for part in parts for hit in part.hits]
        if parts and parts[0].is_exact:
            ids = {hit.concept.id for hit in symbol.hits}
            if both := [hit for hit in hits if hit.concept.id in ids]:
                return [parts[0]._replace(hits=both)]
            # The long form may name only a family, which has no species, and the symbol one gene of it.
            if any(hit.concept.taxon for hit in hits) or not any(hit.concept.taxon for hit in symbol.hits):
                return parts
        # Authors word a long form freely, a gene's above all, and keep the symbol.
        least = _RELATED_GENE if kind == "Gene" and not hits else _RELATED
        related = [hit for hit in symbol.hits[:_MOST_HOMONYMS] if self._search.resembles(name, hit, least)]
        return [symbol._replace(hits=related)] if related else parts

    def _parts(self, name: str, kind: str) -> list[Found]:
        whole = self._find(name, kind)
        if not whole.is_exact and kind != "Variant":
            readings = [[self._find(part, kind) for part in reading] for reading in conjuncts(name)]
            # A reading is as good as its worst part, and the fullest of the good ones is taken.
            merits = [min(part.confidence for part in reading) for reading in readings]
            least = max(max(merits, default=0) - 0.1, whole.confidence - 0.15)
            for reading, merit in zip(readings, merits, strict=True):
                if merit >= least and all(part.hits for part in reading):
                    return reading
        return [whole] if whole.hits or whole.runners_up else []

    def _link(self, text: str, mentions: list[Mention]) -> None:
        @cache
        def words() -> set[str]:
            return set().union(*map(_word_keys, _WORD.findall(text)))

        certain: set[str] = set()
        for part in (part for mention in mentions for part in mention.parts if part.is_exact):
            # One gene in two species is no ambiguity.
            if len({hit.concept.name.lower() for hit in part.hits}) == 1:
                certain.update(hit.concept.id or "" for hit in part.hits)
        for mention in mentions:
            parts = (ranking.in_context(part, certain) for part in mention.parts)
            mention.parts = [part for part in parts if part.hits]
        context, settled = Context(words, certain), {}

        def settle(found: Found, taxon: str | None = None) -> Hit:
            key = (found.spelling, found.hits[0], taxon)
            if key not in settled:
                settled[key] = self._in_species(ranking.settle(self._search, found, taxon, context), taxon)
            return settled[key]

        genes = [mention for mention in mentions if mention.entity["type"] == "Gene"]
        variants = [mention.entity for mention in mentions if mention.entity["type"] == "Variant"]
        for mention in mentions:
            if mention.entity["type"] != "Gene":
                self._describe(mention, [settle(part) for part in mention.parts])
        self._follow_species([mention for mention in mentions if mention.entity["type"] == "Species"])
        if not genes and not variants:
            return
        sentences = [start for start, _ in split_sentences(text)]
        species = [
            (mention.entity["start"], mention.entity["end"], curie)
            for mention in mentions
            for hit in mention.hits[:1]
            for curie in (hit.concept.id or "", *hit.concept.xrefs)
            if curie.startswith("NCBITaxon:")
        ]
        clues = SpeciesClues(text, sentences, species, self._options.taxon)
        for gene in genes:
            offered = {hit.concept.taxon for part in gene.parts for hit in part.hits}
            symbol = gene.parts[0].spelling if gene.parts else ""
            taxon = clues.taxon(gene.entity["start"], gene.entity["end"], symbol, offered)
            hits = [settle(part, taxon) for part in gene.parts]
            # Only a human gene may stand in for another species' that is missing.
            if taxon or symbol.isupper():
                hits = [self._in_species(hit, HUMAN) if self._is_foreign(hit, taxon) else hit for hit in hits]
                hits = [hit for hit in hits if not self._is_foreign(hit, taxon)]
            self._describe(gene, hits, taxon)
        describe_variants(text, sentences, variants, [gene.entity for gene in genes if gene.entity["ids"]])

    def _is_foreign(self, hit: Hit, taxon: str | None) -> bool:
        """Whether a dictionary that is mostly of human genes gave one that is neither human nor `taxon`'s."""
        mostly_human = self._search.indexes[hit.dictionary].taxa[:1] == [HUMAN]
        return mostly_human and hit.concept.taxon not in (HUMAN, taxon, None)

    def _follow_species(self, mentions: list[Mention]) -> None:
        """Give "cuckoo" or a strain's name the species of the fuller mentions that hold it, if they agree."""
        fuller: dict[str, dict[str | None, Hit]] = {}
        for mention in mentions:
            if len(mention.hits) == 1:
                words = mention.entity["text"][:_LONGEST_NAME].split()
                for cut in range(1, min(len(words), 5)):
                    key = name_key(singular(" ".join(words[cut:])))
                    fuller.setdefault(key, {})[mention.hits[0].concept.id] = mention.hits[0]
        for mention in mentions:
            if not mention.hits and len(species := fuller.get(name_key(singular(mention.name)), {})) == 1:
                self._describe(mention, list(species.values()))

    def _in_species(self, hit: Hit, taxon: str | None) -> Hit:
        """The gene of the same symbol in the wanted species, if a dictionary has it."""
        if taxon and hit.concept.taxon not in (taxon, None):
            for other in self._search.exact(hit.concept.name):
                same_symbol = name_key(other.concept.name) == name_key(hit.concept.name)
                if same_symbol and (other.concept.taxon, other.concept.type) == (taxon, hit.concept.type):
                    return other._replace(similarity=hit.similarity)
        return hit

    def _describe(self, mention: Mention, hits: list[Hit], taxon: str | None = None) -> None:
        entity, mention.hits = mention.entity, hits
        hits = [hit for hit in hits if hit.concept.id] or hits
        entity["ids"] = list(dict.fromkeys(hit.concept.id for hit in hits if hit.concept.id))
        if hits:
            concept = hits[0].concept
            entity["name"], entity["similarity"] = concept.name, round(hits[0].similarity, 4)
            if concept.xrefs:
                entity["xrefs"] = list(concept.xrefs)
            taxon = taxon or concept.taxon
        if taxon:
            entity["taxon"] = taxon
        if self._options.top_k:
            entity["candidates"] = self._candidates(mention, hits)

    def _candidates(self, mention: Mention, chosen: list[Hit]) -> list[Candidate]:
        """The linked concept, then the other nearest ones of any type."""
        search, count = self._search, self._options.top_k
        hits = [*(hit for part in mention.parts for hit in part.hits), *search.exact(mention.name)]
        # One concept may hold many of the nearest names.
        hits += [hit for kind in search.types for hit in search.near(mention.name, kind, 4 * count + 8)]
        candidates: dict[tuple[str, str], Candidate] = {}
        for hit in [*chosen[:1], *sorted(hits, key=lambda hit: -hit.similarity)]:
            concept = hit.concept
            candidate = Candidate(
                id=concept.id, name=concept.name, type=concept.type, similarity=round(hit.similarity, 4)
            )
            candidates.setdefault((concept.type, concept.id or concept.name), candidate)
        return list(candidates.values())[:count]
