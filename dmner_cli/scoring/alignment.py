"""Which predicted mention answers which gold one, within a document."""

from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from dmner_cli.formats.identifiers import as_curie
from dmner_cli.records import Entity, Record, in_order

Match = Literal["exact", "boundary", "overlap"]


def same_span(gold: Entity, predicted: Entity) -> bool:
    return gold["start"] == predicted["start"] and gold["end"] == predicted["end"]


def same_type(gold: Entity, predicted: Entity) -> bool:
    return gold.get("type") == predicted.get("type")


@dataclass(frozen=True)
class Criteria:
    """What is counted, and what is right."""

    match: Match = "exact"
    ids: bool = False
    types: Collection[str] | None = None
    """None counts each gold record's `annotated_types`, or every type where it has none."""

    def wanted(self, gold: Record) -> Collection[str] | None:
        return gold.get("annotated_types") if self.types is None else self.types

    def counted(self, record: Record, wanted: Collection[str] | None) -> list[Entity]:
        return in_order(
            entity
            for entity in record.get("entities", ())
            if (wanted is None or "type" not in entity or entity["type"] in wanted)
            and (not self.ids or entity.get("ids"))
        )

    def accepts(self, gold: Entity, predicted: Entity) -> bool:
        """Whether two mentions that overlap agree."""
        kind = gold.get("type", "")
        return (
            (self.match == "overlap" or same_span(gold, predicted))
            and (self.match == "boundary" or same_type(gold, predicted))
            and (
                not self.ids
                or as_curie(predicted["ids"][0], kind) in (as_curie(i, kind) for i in gold["ids"])
            )
        )


class Alignment(NamedTuple):
    right: list[tuple[Entity, Entity]]
    missed: list[Entity]
    spurious: list[Entity]


def one_to_one(
    gold: Sequence[Entity], predicted: Sequence[Entity], accepts: Callable[[Entity, Entity], bool]
) -> Alignment:
    """As many acceptable pairs of overlapping mentions as there can be. Both lists are in order."""
    starts = [entity["start"] for entity in predicted]
    options = []
    # The predictions that start before the gold mention in hand, and reach into it.
    begun: list[int] = []
    passed = 0
    for entity in gold:
        inside = range(bisect_left(starts, entity["start"]), bisect_left(starts, entity["end"]))
        begun = [i for i in (*begun, *range(passed, inside.start)) if predicted[i]["end"] > entity["start"]]
        passed = inside.start
        fitting = [i for i in (*begun, *inside) if accepts(entity, predicted[i])]
        options.append(sorted(fitting, key=lambda i: _unlikeness(entity, predicted[i])))
    owner: dict[int, int] = {}
    choice: dict[int, int] = {}
    settled: set[int] = set()
    # The likest pairs go first, so that a tie in number is broken as a reader would break it.
    ranked = [
        (_unlikeness(gold[g], predicted[fitting[0]]), g) for g, fitting in enumerate(options) if fitting
    ]
    for _, g in sorted(ranked):
        _augment(g, options, owner, choice, settled)
    return Alignment(
        [(gold[g], predicted[p]) for g, p in sorted(choice.items())],
        [entity for g, entity in enumerate(gold) if g not in choice],
        [entity for p, entity in enumerate(predicted) if p not in owner],
    )


def _unlikeness(gold: Entity, predicted: Entity) -> tuple[int, bool]:
    apart = abs(gold["start"] - predicted["start"]) + abs(gold["end"] - predicted["end"])
    return apart, not same_type(gold, predicted)


def _augment(
    root: int, options: list[list[int]], owner: dict[int, int], choice: dict[int, int], settled: set[int]
) -> None:
    """Find gold mention `root` a partner, moving others on to their next choices if need be.

    The predictions that a failed search reached are `settled`: no later search can free one.
    """
    reached_from: dict[int, int] = {}
    queue = deque([root])
    while queue:
        g = queue.popleft()
        for p in options[g]:
            if p in reached_from or p in settled:
                continue
            reached_from[p] = g
            if p in owner:
                queue.append(owner[p])
                continue
            free: int | None = p
            while free is not None:
                taker = reached_from[free]
                owner[free] = taker
                given_up, choice[taker] = choice.get(taker), free
                free = given_up
            return
    settled.update(reached_from)


def align(gold: Record, predicted: Record, criteria: Criteria) -> Alignment:
    wanted = criteria.wanted(gold)
    return one_to_one(criteria.counted(gold, wanted), criteria.counted(predicted, wanted), criteria.accepts)
