"""The three tables. Each keeps its rows, and nothing of a document but its id as an example."""

import math
from abc import ABC, abstractmethod
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import permutations
from operator import attrgetter
from typing import Any, ClassVar

from dmner_cli.counting.concepts import Concept, Concepts, Naming
from dmner_cli.counting.options import CountOptions
from dmner_cli.formats.relations import evidence_span, relation_score, relations_of
from dmner_cli.records import Record
from dmner_cli.text.passages import stretches
from dmner_cli.text.sentences import split_sentences

Key = tuple[Any, ...]
"""A row's concepts, and after them the type of a relation."""
_ENDS = tuple(f"{name}_{end}" for end in (1, 2) for name in ("type", "concept", "name"))
_LONGEST_EVIDENCE = 1000


@dataclass(slots=True)
class Count:
    mentions: int = 0
    documents: int = 0
    units: int = 0
    examples: tuple[str, ...] = ()
    score: float | None = None
    evidence: str | None = None


@dataclass(slots=True)
class _End:
    """One concept's mentions in a sentence or a document."""

    starts: set[int] = field(default_factory=set)
    is_under: bool = False
    is_wanted: bool = False


def _ends(namings: Iterable[Naming]) -> dict[Concept, _End]:
    ends: dict[Concept, _End] = defaultdict(_End)
    for naming in namings:
        if naming.may_partner:
            end = ends[naming.concept]
            end.starts.add(naming.start)
            end.is_under |= naming.is_under
            end.is_wanted |= naming.is_wanted
    return ends


def _described(*concepts: Concept) -> list[str]:
    return [cell for concept in concepts for cell in (concept.type, concept.id, concept.name)]


class Tally(ABC):
    COLUMNS: ClassVar[tuple[str, ...]]

    def __init__(self, options: CountOptions) -> None:
        self._options, self._concepts = options, Concepts(options)
        self._counts: dict[Key, Count] = defaultdict(Count)
        self._type_pairs = set(permutations(options.types or (), 2))

    @abstractmethod
    def _found(self, record: Record, namings: list[Naming]) -> Counter[Key]:
        """The rows that a record adds to, with its mentions of each."""

    @abstractmethod
    def _cells(self, key: Key, count: Count) -> list[Any]: ...

    def add(self, record: Record) -> None:
        for key, mentions in self._found(record, self._concepts.namings(record)).items():
            count = self._counts[key]
            count.mentions += mentions
            count.documents += 1
            if len(count.examples) < self._options.examples and record["id"] not in count.examples:
                count.examples += (record["id"],)

    def rows(self) -> Iterator[list[Any]]:
        """The most widely reported first."""

        def order(item: tuple[Key, Count]) -> Key:
            key, count = item
            return (
                -count.documents,
                -count.mentions,
                -(count.score or 0),
                *(getattr(x, "rank", x) for x in key),
            )

        least = self._options.min_documents
        kept = (
            ((*sorted(key[:2], key=attrgetter("rank")), *key[2:]), count)
            for key, count in self._counts.items()
            if count.documents >= least
        )
        return (self._cells(*item) for item in sorted(kept, key=order))

    def _pairs(self, ends: dict[Concept, _End], others: dict[Concept, _End]) -> dict[Key, int]:
        """The pairs that are asked for, with the mentions of the end that has fewer."""
        found = {}
        for first, end in ends.items():
            for second, other in others.items() if end.is_under else ():
                if first is not second and (end.is_wanted or other.is_wanted) and self._fit(first, second):
                    key = (first, second) if id(first) < id(second) else (second, first)
                    found[key] = min(len(end.starts), len(other.starts))
        return found

    def _fit(self, first: Concept, second: Concept) -> bool:
        types = self._options.types
        if self._type_pairs:
            return (first.type, second.type) in self._type_pairs
        return not types or types[0] in (first.type, second.type)


class ConceptTally(Tally):
    COLUMNS = ("type", "concept", "name", "mentions", "documents", "examples")

    def _found(self, record: Record, namings: list[Naming]) -> Counter[Key]:
        types = self._options.types
        ends = _ends(each for each in namings if each.is_wanted and each.is_under)
        return Counter(
            {(each,): len(end.starts) for each, end in ends.items() if not types or each.type in types}
        )

    def _cells(self, key: Key, count: Count) -> list[Any]:
        return [*_described(*key), count.mentions, count.documents, list(count.examples)]


class PairTally(Tally):
    COLUMNS = (*_ENDS, "mentions", "documents", "npmi", "examples")

    def __init__(self, options: CountOptions) -> None:
        super().__init__(options)
        self._units = 0
        self._units_with = Counter[Concept]()

    def _by_unit(self, record: Record, namings: list[Naming]) -> Sequence[list[Naming]]:
        if self._options.within == "document":
            return [namings]
        starts = [start for part in stretches(record) for start, _ in split_sentences(record["text"], *part)]
        units: list[list[Naming]] = [[] for _ in starts]
        for naming in namings:
            units[max(bisect_right(starts, naming.start) - 1, 0)].append(naming)
        return units

    def _found(self, record: Record, namings: list[Naming]) -> Counter[Key]:
        found = Counter[Key]()
        for ends in map(_ends, self._by_unit(record, namings)):
            self._units += 1
            self._units_with.update(ends.keys())
            for key, mentions in self._pairs(ends, ends).items():
                self._counts[key].units += 1
                found[key] += mentions
        return found

    def _cells(self, key: Key, count: Count) -> list[Any]:
        together = count.units / self._units
        by_chance = math.prod(self._units_with[concept] / self._units for concept in key)
        npmi = math.log(together / by_chance) / -math.log(together) if together < 1 else 1.0
        return [
            *_described(*key),
            count.mentions,
            count.documents,
            round(npmi, 3) + 0.0,
            list(count.examples),
        ]


class RelationTally(Tally):
    COLUMNS = ("relation", *_ENDS, "mentions", "documents", "score", "examples", "evidence")

    def _found(self, record: Record, namings: list[Naming]) -> Counter[Key]:
        by_id, found = defaultdict[str, list[Naming]](list), Counter[Key]()
        for naming in namings:
            by_id[naming.identifier].append(naming)
        in_document, anywhere = (
            _ends(namings),
            {identifier: _ends(each) for identifier, each in by_id.items()},
        )
        for relation in relations_of(record):
            start, end = evidence_span(relation, record["text"]) or (0, 0)
            sides = []
            for identifier in relation["ids"]:
                named = by_id.get(identifier, [])
                # The context that matters is that of the supporting sentence, if it names this end.
                first, last = (bisect_left(named, edge, key=attrgetter("start")) for edge in (start, end))
                if first < last:
                    sides.append(_ends(named[first:last]))
                else:
                    sides.append(
                        anywhere[identifier] if named else _ends(self._concepts.unmentioned(identifier))
                    )
            for pair in self._pairs(sides[0], sides[1]) | self._pairs(sides[1], sides[0]):
                key, score = (*pair, relation["type"]), relation_score(relation)
                found[key] = max(min(len(in_document[concept].starts) for concept in pair), 1)
                count = self._counts[key]
                if count.evidence is None or (score or 0) > (count.score or 0):
                    count.score, count.evidence = (
                        score,
                        record["text"][start : min(end, start + _LONGEST_EVIDENCE)],
                    )
        return found

    def _cells(self, key: Key, count: Count) -> list[Any]:
        numbers = count.mentions, count.documents, count.score
        return [key[2], *_described(*key[:2]), *numbers, list(count.examples), count.evidence]
