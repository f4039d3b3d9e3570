"""One record from several runs' records of the same document."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple, cast

from dmner_cli.records import OTHER, Entity, Record


class Voter(NamedTuple):
    name: str
    weight: Fraction = Fraction(1)


@dataclass
class _Proposal:
    """A span with a type, and the entity of each run that proposes it, by the run's position."""

    start: int
    end: int
    type: str | None
    backers: dict[int, Entity] = field(default_factory=dict)
    absent: list[int] = field(default_factory=list)
    overlapped: bool = False
    kept: bool = False


class Election:
    """Plurality among `voters`, or every span whose backers weigh at least `min_votes`."""

    def __init__(self, voters: Sequence[Voter], min_votes: Fraction | None = None) -> None:
        self._voters, self._min_votes = voters, min_votes

    def result(self, records: Sequence[Record]) -> Record:
        """The first run's record, with the winning entities."""
        winners = [self._entity(proposal) for proposal in self._count(records) if proposal.kept]
        return _holding(records, winners)

    def disagreements(self, records: Sequence[Record]) -> Record:
        """The first run's record, with each proposal that not all runs made alike, won or lost."""
        proposals = self._count(records)
        types: defaultdict[tuple[int, int], set[str | None]] = defaultdict(set)
        for proposal in proposals:
            types[proposal.start, proposal.end].add(proposal.type)
        contested = []
        for proposal in proposals:
            ids = {tuple(ids) for entity in proposal.backers.values() if (ids := entity.get("ids"))}
            reasons = {
                "boundary" if proposal.overlapped else "missing": proposal.absent,
                "type": len(types[proposal.start, proposal.end]) > 1 and len(proposal.backers) < len(records),
                "ids": len(ids) > 1,
            }
            if any(reasons.values()):
                details = {
                    "kept": proposal.kept,
                    "disagreement": [reason for reason, applies in reasons.items() if applies],
                    "runs": [
                        {"run": self._voters[run].name} | ({"ids": entity["ids"]} if "ids" in entity else {})
                        for run, entity in sorted(proposal.backers.items())
                    ],
                }
                contested.append(cast(Entity, {**self._entity(proposal), **details}))
        return _holding(records, contested)

    def _weight(self, runs: Iterable[int]) -> Fraction:
        return sum((self._voters[run].weight for run in runs), Fraction(0))

    def _proposals(self, records: Sequence[Record]) -> Iterator[_Proposal]:
        spans: defaultdict[tuple[int, int], dict[str | None, _Proposal]] = defaultdict(dict)
        for run, record in enumerate(records):
            for entity in record.get("entities", ()):
                start, end, kind = entity["start"], entity["end"], entity.get("type")
                if kind != OTHER:
                    proposal = spans[start, end].setdefault(kind, _Proposal(start, end, kind))
                    proposal.backers.setdefault(run, entity)
        for _, by_type in sorted(spans.items()):
            present = {run for proposal in by_type.values() for run in proposal.backers}
            if None in by_type and len(by_type) > 1:
                untyped = by_type.pop(None)
                leader = max(by_type.values(), key=lambda proposal: self._weight(proposal.backers))
                leader.backers = untyped.backers | leader.backers
            for proposal in by_type.values():
                proposal.absent = [
                    run
                    for run, record in enumerate(records)
                    if run not in present and _looks_for(record, proposal.type)
                ]
                yield proposal

    def _count(self, records: Sequence[Record]) -> list[_Proposal]:
        proposals = list(self._proposals(records))
        rivals: list[list[_Proposal]] = [[] for _ in proposals]
        for index, proposal in enumerate(proposals):
            for later in range(index + 1, len(proposals)):
                other = proposals[later]
                if other.start >= proposal.end:
                    break
                # A run that holds both means them to nest.
                if proposal.backers.keys().isdisjoint(other.backers):
                    rivals[index].append(other)
                    rivals[later].append(proposal)
                    if (other.start, other.end) != (proposal.start, proposal.end):
                        proposal.overlapped = other.overlapped = True

        def rank(index: int) -> tuple[Fraction, int, int]:
            proposal = proposals[index]
            return -self._weight(proposal.backers), proposal.start - proposal.end, min(proposal.backers)

        for index in sorted(range(len(proposals)), key=rank):
            proposal = proposals[index]
            needed = self._weight(proposal.absent) if self._min_votes is None else self._min_votes
            proposal.kept = self._weight(proposal.backers) >= needed and not any(
                r.kept for r in rivals[index]
            )
        return proposals

    def _entity(self, proposal: _Proposal) -> Entity:
        """The whole entity of one backer, so that its name and similarity describe its IDs."""
        by_ids: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
        for run, entity in sorted(proposal.backers.items()):
            by_ids[tuple(entity.get("ids", ()))].append(run)
        ids = max(by_ids, key=lambda ids: (bool(ids), self._weight(by_ids[ids])))
        entity = proposal.backers[by_ids[ids][0]].copy()
        if proposal.type is not None:
            entity["type"] = proposal.type
        entity["votes"] = len(proposal.backers)
        return entity


def _looks_for(record: Record, kind: str | None) -> bool:
    """A tagger of diseases alone has no say on a chemical."""
    return kind is None or not record.get("annotated_types") or kind in record["annotated_types"]


def _holding(records: Sequence[Record], entities: list[Entity]) -> Record:
    record = records[0].copy()
    record["entities"] = entities
    for entity in entities:
        # Another run's copy may have a line break where this text has a space.
        entity["text"] = record["text"][entity["start"] : entity["end"]]
    if all("annotated_types" in run for run in records):
        record["annotated_types"] = sorted({kind for run in records for kind in run["annotated_types"]})
    else:
        record.pop("annotated_types", None)
    return record
