"""Predicted relations against gold ones. A relation is a document, a type, and two IDs in any order."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypedDict

from dmner_cli.formats.identifiers import as_curie
from dmner_cli.formats.relations import concept_ids, evidence_span, relations_of
from dmner_cli.records import Record, Relation
from dmner_cli.scoring.alignment import Criteria
from dmner_cli.scoring.counts import Counts, Profile, Scores, totals
from dmner_cli.scoring.pairing import paired
from dmner_cli.scoring.variant_forms import gold_names

PAIRS = "pairs"
_INDUCES, _POSITIVE = "CID", "Positive_Correlation"


class Claim(NamedTuple):
    relation: Relation
    kinds: set[str]
    """The types of its two concepts, as far as they are known."""
    sentence: str | None


Claims = dict[tuple[frozenset[str], str], Claim]


class Comparison(NamedTuple):
    id: str
    gold: Claims
    predicted: Claims


def _claims(record: Record, names: dict[str, str], wanted: Collection[str] | None) -> Claims:
    kinds: dict[str, set[str]] = {}
    for entity in record.get("entities", ()):
        for curie in concept_ids(entity) if "type" in entity else ():
            kinds.setdefault(curie, set()).add(entity["type"])
    claims: Claims = {}
    for relation in relations_of(record):
        known = [kinds[curie] for curie in relation["ids"] if curie in kinds]
        if wanted is None or not any(each.isdisjoint(wanted) for each in known):
            pair = frozenset(names.get(curie) or as_curie(curie) for curie in relation["ids"])
            span = evidence_span(relation, record["text"])
            both = set().union(*known) if len(known) == 2 else set()
            claims.setdefault(
                (pair, relation["type"]), Claim(relation, both, span and record["text"][slice(*span)])
            )
    return claims


def _as_induced(claims: Claims) -> Claims:
    return {
        (pair, _INDUCES): claim
        for (pair, kind), claim in claims.items()
        if kind == _INDUCES
        or (kind == _POSITIVE and (not claim.kinds or {"Chemical", "Disease"} <= claim.kinds))
    }


def compare(pairs: Iterable[tuple[Record, Record]], types: Collection[str] | None = None) -> list[Comparison]:
    """Each document's relations between concepts of the `types`, or else of the gold's annotated ones."""
    compared = []
    for gold, predicted in pairs:
        ours, theirs = (
            [end for each in relations_of(side) for end in each["ids"]] for side in (gold, predicted)
        )
        names, wanted = gold_names(gold, ours, predicted, theirs), Criteria(types=types).wanted(gold)
        compared.append(Comparison(gold["id"], _claims(gold, {}, wanted), _claims(predicted, names, wanted)))
    # BC5CDR asks one question, whether a chemical induces a disease, and other answers are no mistakes.
    if {kind for each in compared for _, kind in each.gold} == {_INDUCES}:
        return [each._replace(predicted=_as_induced(each.predicted)) for each in compared]
    return compared


@dataclass(frozen=True)
class RelationScores(Scores):
    pairs: Scores
    """The same, whatever the types of the relations."""

    def _with_overall(self) -> list[tuple[str, Counts]]:
        *by_type, overall = super()._with_overall()
        return [*by_type, (PAIRS, self.pairs.overall), overall]

    def _signed(self, unsigned: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
        rows = super()._signed(unsigned)
        rows[-1]["match"] = "relation"
        return rows


def _counts(gold: set[Any], predicted: set[Any]) -> Counts:
    return Counts(len(gold & predicted), len(predicted - gold), len(gold - predicted))


def _caveat(compared: list[Comparison]) -> str | None:
    gold = [claim.relation for each in compared for claim in each.gold.values()]
    predicted = [claim.relation for each in compared for claim in each.predicted.values()]
    if not gold:
        return "the gold documents have no relations"
    if not predicted:
        return "the predicted documents have no relations; run dmner relate on them"
    if predicted == gold and not any("score" in relation for relation in predicted):
        return "the predicted relations are a copy of the gold's; run dmner relate, which replaces them"
    return None


def count_relations(compared: list[Comparison]) -> RelationScores:
    typed: Counter[Profile] = Counter()
    untyped: Counter[Profile] = Counter()
    for _, *sides in compared:
        profile = (
            (kind, _counts(*({pair for pair, own in side if own == kind} for side in sides)))
            for kind in sorted({kind for side in sides for _, kind in side})
        )
        typed[tuple(profile)] += 1
        untyped[((PAIRS, _counts(*({pair for pair, _ in side} for side in sides))),)] += 1
    criteria, documents = Criteria(ids=True), len(compared)
    pairs = Scores(criteria, documents, totals(untyped), untyped, None)
    return RelationScores(
        criteria, documents, totals(typed), typed, _caveat(compared) if compared else None, pairs
    )


def tally_relations(
    gold: Iterable[Record], predicted: Iterable[Record], *, types: Collection[str] | None = None
) -> RelationScores:
    """Pair the documents, and count."""
    return count_relations(compare(paired(gold, predicted), types))


class RelationMistake(TypedDict):
    id: str
    error: Literal["miss", "false_alarm", "wrong_type"]
    gold: Relation | None
    predicted: Relation | None
    text: str | None
    """The prediction's evidence."""


def relation_mistakes(compared: Iterable[Comparison]) -> Iterator[RelationMistake]:
    """Each false negative and false positive once. Two of one pair are told as one."""
    for name, gold, predicted in compared:
        missed: dict[frozenset[str], list[Relation]] = {}
        for key, claim in gold.items():
            if key not in predicted:
                missed.setdefault(key[0], []).append(claim.relation)
        for key, claim in predicted.items():
            if key not in gold:
                right = missed[key[0]].pop() if missed.get(key[0]) else None
                yield RelationMistake(
                    id=name,
                    error="wrong_type" if right else "false_alarm",
                    gold=right,
                    predicted=claim.relation,
                    text=claim.sentence,
                )
        for relations in missed.values():
            for relation in relations:
                yield RelationMistake(id=name, error="miss", gold=relation, predicted=None, text=None)
