"""The concepts that a record's mentions are counted as."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from dmner_cli.counting.options import CountOptions
from dmner_cli.formats.relations import TYPE_ORDER, concept_ids
from dmner_cli.formats.tables import gene_symbol, gene_symbols
from dmner_cli.records import Entity, Record
from dmner_cli.text.contexts import ContextSelection

if TYPE_CHECKING:
    from dmner_cli.terminology.hierarchy import Hierarchy


@dataclass(eq=False, slots=True)
class Concept:
    """There is one object for each, which the rows share."""

    id: str
    """Empty for mentions with no ID, which are counted by their type and wording."""
    type: str
    name: str
    is_preferred: bool
    rank: tuple[int, str, str, str]
    """Orders the two ends of a pair, as those of a relation are."""


class Naming(NamedTuple):
    """One mention, as one concept."""

    concept: Concept
    start: int
    identifier: str
    """What the mention is linked to, before any rolling up."""
    is_under: bool
    is_wanted: bool
    """Whether its context is one that is counted."""
    may_partner: bool
    """Whether it can be the other end of a pair. In "A may cause B", B is uncertain and A is not."""


class Concepts:
    def __init__(self, options: CountOptions) -> None:
        self._known: dict[tuple[str, str], Concept] = {}
        self._selection = options.selection
        self._partners = ContextSelection(["asserted"], self._selection.unwanted)
        self._hierarchy: Hierarchy | None = None
        self._under: list[str] = []
        self._broader: list[str] = []
        if options.under or options.roll_up:
            from dmner_cli.terminology.hierarchy import open_hierarchy

            self._hierarchy = open_hierarchy(
                options.dictionaries, options.type_map, options.dictionary_encoding
            )
            self._under = self._hierarchy.resolve_all(options.under, "--under")
            same = options.roll_up == options.under
            self._broader = self._under if same else self._hierarchy.resolve_all(options.roll_up, "--roll-up")

    def _concept(self, identifier: str, kind: str, name: str, is_preferred: bool) -> Concept:
        key = (identifier, "") if identifier else (kind, " ".join(name.casefold().split()))
        if (concept := self._known.get(key)) is None:
            concept = self._known[key] = Concept(
                identifier, "", name, is_preferred, (len(TYPE_ORDER), "", *key)
            )
        if (is_preferred and not concept.is_preferred) or not concept.name:
            concept.name, concept.is_preferred = name, is_preferred
        if kind and not concept.type:
            concept.type = kind
            concept.rank = TYPE_ORDER.index(kind) if kind in TYPE_ORDER else len(TYPE_ORDER), kind, *key
        return concept

    def _placed(self, identifiers: Sequence[str], kind: str) -> tuple[list[Concept], bool]:
        """The broader concepts that these are rolled up to, and whether they are under what was asked for."""
        if not (hierarchy := self._hierarchy):
            return [], True
        roots = dict.fromkeys(root for each in identifiers for root in hierarchy.within(each, self._broader))
        broader = [
            self._known.get((root, "")) or self._concept(root, kind, hierarchy.name(root) or "", True)
            for root in roots
        ]
        return broader, not self._under or any(hierarchy.within(each, self._under) for each in identifiers)

    def _named(self, entity: Entity, symbols: dict[str, str]) -> list[tuple[str, str, bool]]:
        """The ID and a name of each of a mention's concepts, and whether that is its preferred name."""
        ids = list(dict.fromkeys(concept_ids(entity))) or [""]
        if form := entity.get("hgvs"):
            symbol = gene_symbol(entity, symbols)
            return [(each, f"{symbol} {form}" if symbol else form, bool(symbol)) for each in ids]
        name = entity.get("name") if ids[0] else None
        return [
            (ids[0], name or entity["text"], bool(name)),
            *((each, entity["text"], False) for each in ids[1:]),
        ]

    def namings(self, record: Record) -> list[Naming]:
        found, symbols = [], gene_symbols(record)
        for entity in record.get("entities", ()):
            kind, named = entity.get("type", ""), self._named(entity, symbols)
            is_wanted = self._selection.selects(entity)
            may_partner = is_wanted or self._partners.selects(entity)
            for identifier, name, is_preferred in named:
                known_as = (
                    self._hierarchy.concepts(entity) if self._hierarchy and len(named) == 1 else [identifier]
                )
                broader, is_under = self._placed(known_as, kind)
                for concept in broader or [self._concept(identifier, kind, name, is_preferred)]:
                    found.append(
                        Naming(concept, entity["start"], identifier, is_under, is_wanted, may_partner)
                    )
        return found

    def unmentioned(self, identifier: str) -> list[Naming]:
        """For the end of a relation that none of its record's mentions is linked to."""
        broader, is_under = self._placed([identifier], "")
        is_wanted = self._selection.selects({"start": 0, "end": 0})
        concepts = broader or [self._concept(identifier, "", "", False)]
        return [Naming(concept, -1, identifier, is_under, is_wanted, True) for concept in concepts]
