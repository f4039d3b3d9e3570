"""From the model's chances to a record's relations: what is denied goes, and the rest gets its evidence."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import starmap
from typing import Any, NamedTuple

from dmner_cli.records import Entity, Record, Relation, Span
from dmner_cli.relations.excerpts import Concept, Excerpt, Statement, excerpts
from dmner_cli.relations.features import Candidates
from dmner_cli.relations.model import RelationModel
from dmner_cli.relations.scheme import LABELS, NEGATIVE, POSITIVE
from dmner_cli.relations.wording import denies
from dmner_cli.text.contexts import contexts

Pair = tuple[str, str]
Negated = Collection[tuple[int, int]]
_SIGNED = {1: POSITIVE, -1: NEGATIVE}


class Said(NamedTuple):
    """What one sentence says of a pair."""

    sentence: Span
    denies: bool
    refutes: bool
    """Whether it denies this very link, and not just one of the mentions."""
    asserts: bool
    sign: int
    """The sign that it gives in so many words, or 0."""
    knockdown: bool
    support: list[float]
    """The chance of each label, by its words alone."""


def _pair(one: Concept, other: Concept) -> Pair:
    ordered = one.kind != other.kind or one.id < other.id
    return (one.id, other.id) if ordered else (other.id, one.id)


def negated_spans(text: str, entities: Iterable[Entity], kinds: Mapping[str, str]) -> Negated:
    """The offsets of the mentions that stand within a denial."""
    spans = set()
    for entity in (each for each in entities if "negated" in contexts(each)):
        given: Any = entity.get("cues")
        try:
            cues = [text[cue["start"] : cue["end"]] for cue in given if cue["context"] == "negated"]
        except (TypeError, KeyError):  # The keys are another tagger's.
            cues = []
        if not cues or any(denies(cue, kinds.get(entity.get("type", "")) == "D") for cue in cues):
            spans.add((entity["start"], entity["end"]))
    return spans


def _negated_places(concept: Concept, negated: Negated) -> set[int]:
    named = zip(concept.places, concept.mentions, strict=True)
    return {place for place, entity in named if (entity["start"], entity["end"]) in negated}


def _said(excerpt: Excerpt, statement: Statement, denied_places: set[int], support: list[float]) -> Said:
    reading, (start, end, _) = statement.reading, excerpt.sentences[statement.sentence]
    negated = statement.first_place in denied_places or statement.second_place in denied_places
    denies = reading.denied or (negated and not reading.attached)
    asserts = reading.asserts and not denies and not excerpt.questions[statement.sentence]
    return Said(
        Span(start=start, end=end),
        denies,
        reading.denied and reading.plain,
        asserts,
        reading.sign * (asserts and reading.plain),
        reading.reversed,
        support,
    )


def _joint_evidence(excerpt: Excerpt, one: Concept, other: Concept, denied_places: set[int]) -> Span | None:
    """The shortest run of sentences that names both concepts, and denies neither."""
    ones, others = (
        {
            number
            for number, place in zip(each.sentences, each.places, strict=True)
            if place not in denied_places
        }
        for each in (one, other)
    )
    runs = [(abs(a - b), min(a, b), max(a, b)) for a in ones for b in others]
    if not runs:
        return None
    _, first, last = min(runs)
    return Span(start=excerpt.sentences[first].start, end=excerpt.sentences[last].end)


def _settled(relation: Relation, said: list[Said]) -> Iterator[Relation]:
    """The relation as the sentences that name both ends leave it, unless they deny it."""
    verdicts = [each for each in said if each.asserts or each.refutes] or [
        each for each in said if each.denies
    ]
    # An abstract opens with what others believe, and ends with what it found.
    if verdicts and verdicts[-1].denies:
        return
    kind, signs = relation["type"], {each.sign for each in said} - {0}
    # The model leans on what is usual for two concepts, which must not outweigh the text's plain words.
    if len(signs) == 1 and (kind in _SIGNED.values() or all(each.knockdown for each in said)):
        relation["type"] = kind = _SIGNED[signs.pop()]
    if standing := [each for each in said if not each.denies]:
        label = LABELS.index(kind)
        best = max(standing, key=lambda each: each.support[label] - each.support[0] + each.asserts / 2)
        relation["evidence"] = best.sentence
    if "evidence" in relation:
        yield relation


def find_relations(
    record: Record, model: RelationModel, kinds: Mapping[str, str], negated: Negated, min_score: float
) -> list[Relation]:
    """The likeliest first."""
    found: dict[Pair, Relation] = {}
    said: defaultdict[Pair, list[tuple[Excerpt, Statement, set[int], list[float]]]] = defaultdict(list)
    count = 0
    for excerpt in excerpts(record, kinds):
        count += 1
        if not excerpt.pairs:
            continue
        candidates, concepts = Candidates(excerpt), excerpt.concepts
        chances, stated = model.predict(candidates)
        denied = (
            {place for concept in concepts for place in _negated_places(concept, negated)}
            if negated
            else set()
        )
        pairs = [_pair(concepts[a], concepts[b]) for a, b in excerpt.pairs]
        for statement, owner, support in zip(
            candidates.statements, candidates.owners.tolist(), stated.tolist(), strict=True
        ):
            said[pairs[owner]].append((excerpt, statement, denied, support))
        scores, labels = (
            (1 - chances[:, 0].astype(float)).clip(0).round(3).tolist(),
            (chances[:, 1:].argmax(1) + 1).tolist(),
        )
        for pair, (a, b), score, label in zip(pairs, excerpt.pairs, scores, labels, strict=True):
            if score >= min_score and (pair not in found or score > found[pair]["score"]):
                found[pair] = Relation(type=LABELS[label], ids=list(pair), score=score)
                if pair not in said and (run := _joint_evidence(excerpt, concepts[a], concepts[b], denied)):
                    found[pair]["evidence"] = run
    # An abstract has one subject, but in a longer text only a shared sentence ties two concepts.
    kept = (pair for pair in found if count == 1 or pair in said)
    relations = [
        relation for pair in kept for relation in _settled(found[pair], list(starmap(_said, said[pair])))
    ]
    return sorted(relations, key=lambda relation: (-relation["score"], relation["ids"]))
