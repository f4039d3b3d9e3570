"""The dictionary while it is made: concepts, and which of them have a name."""

import lzma
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from dmner_cli.text.names import name_key, name_words
from dmner_cli.vocabularies.bundled import CORE, TAIL

TYPES = ["Disease", "Gene", "Chemical", "Species", "CellLine", "Other"]  # The earlier wins a tie.
LONGEST = 70  # Longer names are systematic ones, which abstracts do not spell out.


@dataclass(eq=False, slots=True)
class Concept:
    type: str
    id: str
    taxon: str = ""
    xrefs: list[str] = field(default_factory=list)
    core: list[str] = field(default_factory=list)
    tail: list[str] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        return self.core + self.tail

    def has_words_of(self, name: str) -> bool:
        words = sorted(name_words(name))
        return any(sorted(name_words(own)) == words for own in self.names)


class Dictionary:
    def __init__(self) -> None:
        self.concepts: dict[tuple[str, str], Concept] = {}
        self._owners: dict[tuple[str, str], list[Concept]] = {}

    def add(self, kind, identifier, names, *, tail=False, taxon="", xrefs=(), unclaimed=False) -> None:
        """Add names to a concept. With `unclaimed`, only those that no concept of the type has yet."""
        if not (concept := self.concepts.get((kind, identifier))):
            concept = self.concepts[kind, identifier] = Concept(kind, identifier, taxon)
        concept.xrefs += [xref for xref in dict.fromkeys(xrefs) if xref not in (*concept.xrefs, identifier)]
        for name in (" ".join(name.split()) for name in names):
            if not any(map(str.isalpha, name)) or (len(name) > LONGEST and concept.names):
                continue
            owners = self._owners.setdefault((kind, name_key(name)), [])
            # An inverted form, "Disease, Kidney", adds nothing to "Kidney Disease".
            if concept in owners or (unclaimed and owners) or (", " in name and concept.has_words_of(name)):
                continue
            owners.append(concept)
            (concept.tail if tail else concept.core).append(name)

    def extend(self, concept: Concept, names: Iterable[str]) -> None:
        """Give a concept those of some rarer names that are unclaimed."""
        self.add(concept.type, concept.id, names, tail=True, unclaimed=True)

    def of_type(self, kind: str) -> list[Concept]:
        return [concept for concept in self.concepts.values() if concept.type == kind]

    def owners(self, kind: str, name: str) -> Sequence[Concept]:
        return self._owners.get((kind, name_key(name)), ())

    def owner(self, kind: str, *names: str) -> Concept | None:
        """The one concept of a type that has any of these names."""
        owners = {owner for name in names for owner in self.owners(kind, name)}
        return owners.pop() if len(owners) == 1 else None

    def write(self) -> None:
        concepts = sorted(self.concepts.values(), key=lambda concept: TYPES.index(concept.type))
        for path, part in ((CORE, "core"), (TAIL, "tail")):
            with lzma.open(path, "wt", encoding="utf-8", newline="\n", preset=6) as out:
                for concept in concepts:
                    if names := getattr(concept, part):
                        fields = [concept.type, concept.id, concept.taxon, " ".join(concept.xrefs), *names]
                        out.write("\t".join(fields) + "\n")
