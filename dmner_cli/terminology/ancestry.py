"""Which concepts are broader than which, and which concept a user means by an ID or a name."""

import logging
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING

from dmner_cli.caching import recent
from dmner_cli.errors import DmnerError
from dmner_cli.formats.identifiers import as_curie
from dmner_cli.records import OTHER, Entity
from dmner_cli.terminology.link_table import LinkTable
from dmner_cli.text.names import name_hash, singular
from dmner_cli.text.organisms import HUMAN
from dmner_cli.vocabularies.links import PLACE, TREE_NUMBER, Link

if TYPE_CHECKING:
    from dmner_cli.terminology.index import Index

log = logging.getLogger(__name__)

NOTE = logging.WARNING + 1
"""The level of what is always said, though nothing is amiss."""
logging.addLevelName(NOTE, "NOTE")
_IDENTIFIER = re.compile(r"[A-Za-z][\w.-]*:\S*|[A-Z]{1,4}\d{6,}|" + TREE_NUMBER.pattern)
_MOST_ALTERNATIVES = 4
_CACHED = 1 << 16


def _spellings(identifier: str) -> list[str]:
    prefix, colon, local = as_curie(identifier).partition(":")
    forms = identifier, prefix + colon + local, prefix + colon + local.upper(), as_curie(identifier.upper())
    return list(dict.fromkeys([*forms, identifier.replace("_", ":", 1)]))


def _numbers(name: str) -> list[str]:
    """A name as it is, in the singular and in the plural."""
    singulars = re.sub(r"[A-Za-z]+", lambda word: singular(word[0]), name)
    return list(dict.fromkeys([name, singulars, re.sub(r"y$", "ie", name) + "s"]))


def split_concepts(values: Iterable[str]) -> list[str]:
    """The values of an option such as --under. Commas part IDs, but not names, which may hold them."""
    written = []
    for value in values:
        parts = [part.strip() for part in value.split(",") if part.strip()]
        written += parts if parts and all(map(_IDENTIFIER.fullmatch, parts)) else [value.strip()]
    return written


class Vocabulary:
    """One dictionary's part in a hierarchy. Its index is opened only if its links cannot answer."""

    def __init__(self, name: str, links: LinkTable | None, opener: "Callable[[], Index] | None") -> None:
        self.name, self.links, self._opener = name, links, opener

    @cached_property
    def index(self) -> "Index | None":
        return self._opener() if self._opener else None

    def identified(self, spellings: Sequence[str]) -> list[str]:
        """The IDs of the concepts that have one of these as their ID or, failing that, as an xref."""
        found = [each for form in spellings if self.index for each in self.index.concepts_citing(form)]
        ids = [concept.id for concept in found if concept.id]
        return [each for each in ids if each in spellings] or ids

    def named(self, name: str) -> list[str]:
        """The IDs of the concepts with this name, the likeliest first: a broader concept's own name wins."""
        broader = next(filter(None, map(self._broader, [name] if name.isupper() else _numbers(name))), [])
        # Genera have names of every sort: Cancer is a crab.
        if preferred := [each for each in broader if not each.startswith("NCBITaxon:")]:
            return preferred + broader
        return next(filter(None, map(self._indexed, _numbers(name))), []) + broader

    def _broader(self, name: str) -> list[str]:
        pattern = r"[^\w\t\n\x80-\xff]*".join(re.findall(r"[^\W_]+", name))
        links = self.links.labelled(pattern) if self.links and pattern else ()
        return [link.id for link in sorted(links, key=lambda link: link.label != name)]

    def _indexed(self, name: str) -> list[str]:
        if not (index := self.index):
            return []

        def rank(entry: int) -> tuple[bool, ...]:
            concept, held = index.concept(entry), index.name(entry)
            is_synonym = concept.name != held or concept.type == "Species"
            return concept.type == OTHER, concept.taxon not in (None, HUMAN), is_synonym

        entries = sorted(sorted(index.look_up([name_hash(name)])), key=rank)
        return [identifier for entry in entries if (identifier := index.concept(entry).id)]


class Hierarchy:
    """The hierarchies of some dictionaries, as one. The first dictionary that has a name decides on it."""

    def __init__(self, vocabularies: Sequence[Vocabulary]) -> None:
        self._vocabularies = vocabularies
        self._tables = [each.links for each in vocabularies if each.links]
        self._link = recent(_CACHED)(self._read_link)
        self.ancestors = recent(_CACHED)(self._ancestors)

    def _read_link(self, identifier: str) -> Link | None:
        if not (links := [link for table in self._tables if (link := table.get(identifier))]):
            return None
        _, parents, classes, labels = zip(*links, strict=True)
        return Link(identifier, sum(parents, ()), sum(classes, ()), next(filter(None, labels), ""))

    def has(self, identifier: str) -> bool:
        """Whether a concept is above or under any other."""
        return self._link(identifier) is not None

    def _above(self, identifier: str) -> tuple[str, ...]:
        link = self._link(identifier)
        return link.parents + link.classes if link else ()

    def _holders(self, nodes: Iterable[str]) -> Iterator[str]:
        """The concepts among some nodes, and those that hold the places among them."""
        for node in nodes:
            if not node.startswith(PLACE):
                yield node
            elif (link := self._link(node)) and link.label:
                yield link.label

    def _ancestors(self, identifier: str) -> frozenset[str]:
        """Every broader concept. Real vocabularies have circles, and a concept is not its own ancestor."""
        reached, waiting = set[str](), list(self._above(identifier))
        while waiting:
            if (node := waiting.pop()) not in reached:
                reached.add(node)
                waiting += link.parents if (link := self._link(node)) else ()
        return frozenset(self._holders(reached)) - {identifier}

    def parents(self, identifier: str) -> list[str]:
        nodes = (self._above(node) if node.startswith(PLACE) else [node] for node in self._above(identifier))
        return [each for each in dict.fromkeys(self._holders(chain(*nodes))) if each != identifier]

    def within(self, identifier: str, roots: Collection[str]) -> list[str]:
        """Those of the `roots` that a concept is, or is under."""
        ancestors = self.ancestors(identifier)
        return [root for root in roots if root == identifier or root in ancestors]

    def concepts(self, entity: Entity) -> list[str]:
        """What to look a mention up by: its IDs, and its xrefs too if the IDs are another vocabulary's."""
        ids = list(map(str, entity.get("ids", ())))
        if any(map(self.has, ids)):
            return ids
        others = [*map(as_curie, ids), *map(str, entity.get("xrefs", ()))]
        return list(dict.fromkeys([*ids, *filter(self.has, others)]))

    def name(self, identifier: str) -> str | None:
        if (link := self._link(identifier)) and link.label:
            return link.label
        indexes = (each.index for each in self._vocabularies)
        concepts = (concept for index in indexes if index for concept in index.concepts_citing(identifier))
        return next((concept.name for concept in concepts if concept.id == identifier), None)

    def resolve(self, written: str, flag: str = "--under") -> str:
        """The ID of the concept that a user wrote. Unless that was its ID, a note says which was taken."""
        spellings = _spellings(written)
        if known := next(filter(self.has, spellings), None):
            return known
        is_id = _IDENTIFIER.fullmatch(written)
        searches = chain(
            [list(self._holders([PLACE + written.removeprefix("MESH:")]))],
            () if is_id else (each.named(written) for each in self._vocabularies),
            (each.identified(spellings) for each in self._vocabularies),
            (each.named(written) for each in self._vocabularies) if is_id else (),
        )
        if not (found := list(dict.fromkeys(next(filter(None, searches), ())))):
            raise DmnerError(
                f"{flag} {written}: no concept in {', '.join(each.name for each in self._vocabularies)} has "
                "this ID or name; look it up with dmner match --names, or give the dictionary that has it"
            )
        # Of two namesakes, as MeSH's Bacteria and the taxonomy's, one may take in the other.
        taken = next((each for each in found[1:] if each in self.ancestors(found[0])), found[0])
        if taken not in spellings:
            others = [each for each in found if not self.within(each, [taken])][:_MOST_ALTERNATIVES]
            choice = f"; give an ID for another: {', '.join(map(self._described, others))}" if others else ""
            log.log(NOTE, "%s %s: took %s%s", flag, written, self._described(taken), choice)
        return taken

    def resolve_all(self, values: Iterable[str], flag: str = "--under") -> list[str]:
        return list(dict.fromkeys(self.resolve(written, flag) for written in split_concepts(values)))

    def _described(self, identifier: str) -> str:
        return f"{identifier} ({name})" if (name := self.name(identifier)) else identifier
