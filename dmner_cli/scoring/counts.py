"""Precision, recall and F1, by type and overall."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from dmner_cli import __version__
from dmner_cli.records import Record
from dmner_cli.scoring.alignment import Criteria, Match, align
from dmner_cli.scoring.pairing import paired

ALL = "all"
UNTYPED = "untyped"


class Counts(NamedTuple):
    """True positives, false positives and false negatives. A rate with nothing to count is 0."""

    tp: int = 0
    fp: int = 0
    fn: int = 0

    @property
    def precision(self) -> float:
        return self.tp / (self.tp + self.fp or 1)

    @property
    def recall(self) -> float:
        return self.tp / (self.tp + self.fn or 1)

    @property
    def f1(self) -> float:
        return 2 * self.tp / (2 * self.tp + self.fp + self.fn or 1)


Profile = tuple[tuple[str, Counts], ...]
"""One document's counts, by type."""


def _total(counts: Iterable[Counts]) -> Counts:
    return Counts(*map(sum, zip(*counts, strict=True)))


@dataclass(frozen=True)
class Scores:
    criteria: Criteria
    documents: int
    by_type: dict[str, Counts]
    profiles: Counter[Profile] = field(repr=False)
    """How many documents had each combination of counts, which is all that a bootstrap needs."""
    caveat: str | None
    """Why a score is nil, when the cause seems to lie in the files' labels."""

    @property
    def overall(self) -> Counts:
        return _total(self.by_type.values())

    def rows(self) -> list[dict[str, Any]]:
        """A row for each type, then one for all that also says how they were counted."""
        return self._signed(
            {"type": name, **c._asdict(), "precision": c.precision, "recall": c.recall, "f1": c.f1}
            for name, c in self._with_overall()
        )

    def agreement_rows(self) -> list[dict[str, Any]]:
        """Consistency is the share of the first set that the second has too. F1 treats the two alike."""
        return self._signed(
            {"type": name, "first": c.tp + c.fn, "second": c.tp + c.fp, "both": c.tp}
            | {"consistency": c.recall, "f1": c.f1}
            for name, c in self._with_overall()
        )

    def _with_overall(self) -> list[tuple[str, Counts]]:
        return [*self.by_type.items(), (ALL, self.overall)]

    def _signed(self, unsigned: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
        rows = list(unsigned)
        rows[-1] |= {
            "documents": self.documents,
            "match": self.criteria.match,
            "ids": self.criteria.ids,
            "types": list(self.by_type),
            "version": __version__,
        }
        return rows


def _caveat(gold: set[str], predicted: set[str], criteria: Criteria) -> str | None:
    if not (gold and predicted):
        return f"the {'predicted' if gold else 'gold'} documents have no mentions{' with IDs' * criteria.ids}"
    if criteria.match != "boundary" and (UNTYPED in gold) != (UNTYPED in predicted):
        return (
            f"the {'gold' if UNTYPED in gold else 'predicted'} mentions include untyped ones, which match no "
            "typed one; add --match boundary, or type them with --map-type =TYPE"
        )
    if UNTYPED not in gold | predicted and not gold & predicted:
        return (
            f"the gold's types ({', '.join(sorted(gold))}) and the predicted ones "
            f"({', '.join(sorted(predicted))}) have none in common; rename them with --map-type OLD=NEW"
        )
    if absent := sorted(set(criteria.types or ()) - gold - predicted):
        return f"neither side has a mention of type {', '.join(absent)}; check --types"
    return None


def _merged(profiles: Counter[Profile], name: str) -> Counter[Profile]:
    merged: Counter[Profile] = Counter()
    for profile, documents in profiles.items():
        merged[((name, _total(counts for _, counts in profile)),)] += documents
    return merged


def totals(profiles: Counter[Profile], names: Iterable[str] = ()) -> dict[str, Counts]:
    """The counts of each type, in order. The `names` have a row even with nothing to count."""
    by_type = {name: Counts() for name in names}
    for profile, documents in profiles.items():
        for name, counts in profile:
            by_type[name] = _total([by_type.get(name, Counts()), Counts(*(n * documents for n in counts))])
    return dict(sorted(by_type.items()))


def count(pairs: Iterable[tuple[Record, Record]], criteria: Criteria) -> Scores:
    profiles: Counter[Profile] = Counter()
    kinds: tuple[set[str], set[str]] = (set(), set())
    for pair in pairs:
        right, missed, spurious = align(*pair, criteria)
        here: defaultdict[str, list[int]] = defaultdict(lambda: [0, 0, 0])
        for column, entities in enumerate(([gold for gold, _ in right], spurious, missed)):
            for entity in entities:
                here[entity.get("type", UNTYPED)][column] += 1
        profiles[tuple(sorted((name, Counts(*cells)) for name, cells in here.items()))] += 1
        for seen, record in zip(kinds, pair, strict=True):
            seen.update(entity.get("type", UNTYPED) for entity in criteria.counted(record, None))
    names = {name for profile in profiles for name, _ in profile}
    if criteria.match == "boundary" and UNTYPED not in kinds[0] and len(named := names - {UNTYPED}) == 1:
        # With one type in play, an untyped false alarm is that type's, whose precision is otherwise perfect.
        profiles = _merged(profiles, named.pop())
    caveat = _caveat(*kinds, criteria) if profiles else None
    return Scores(criteria, profiles.total(), totals(profiles, criteria.types or ()), profiles, caveat)


def tally(
    gold: Iterable[Record],
    predicted: Iterable[Record],
    *,
    match: Match = "exact",
    ids: bool = False,
    types: Collection[str] | None = None,
) -> Scores:
    """Pair the documents, and count."""
    return count(paired(gold, predicted), Criteria(match, ids, types))
