"""A record as the model sees it: words, concepts, and the statements that name two concepts.

The model learnt from abstracts, so a longer text is cut into excerpts of that size, Time stays linear.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple

from dmner_cli.formats.relations import concept_ids
from dmner_cli.records import Entity, Record
from dmner_cli.relations.scheme import KINDS, PAIR_NUMBERS
from dmner_cli.relations.wording import Reading, are_siblings, read, role
from dmner_cli.text.passages import stretches
from dmner_cli.text.sentences import split_sentences

MARGIN = 5
"""Empty words between sentences, so that no window of words reaches into the next."""
_WORD = re.compile(
    r"[-−–]/[-−–]|(?:up|down|over|under|knock\w{0,3})[- ](?:regulat|express|down|out)\w*|"
    r"(?:can)?not be (?:excluded|ruled out)|results in\b|not only|side[- ]effects?|\w+(?:[’']t\b)?|\S"
)
_MOST_CHARACTERS = 4000
_MOST_MENTIONS = 160
_MOST_IDS = 6
_FARTHEST = 60


class Mention(NamedTuple):
    entity: Entity
    kind: str
    ids: Sequence[str]


class Sentence(NamedTuple):
    start: int
    end: int
    mentions: list[Mention]


@dataclass
class Concept:
    id: str
    kind: str
    mentions: list[Entity] = field(default_factory=list)
    places: list[int] = field(default_factory=list)
    """For each mention, its word. Nested mentions share one."""
    sentences: list[int] = field(default_factory=list)
    names: dict[str, None] = field(default_factory=dict)


class Statement(NamedTuple):
    """The nearest mentions of two concepts in one sentence, in the text's order."""

    first: int
    second: int
    first_place: int
    second_place: int
    sentence: int
    reading: Reading


class Excerpt:
    def __init__(self, text: str, sentences: Sequence[Sentence]) -> None:
        self.sentences = sentences
        self.words = [""] * MARGIN
        """In lower case, but for each mention, which is the letter of its kind."""
        self.concepts: list[Concept] = []
        self._numbers: dict[str, int] = {}
        self._sentence_words: list[tuple[int, int]] = []
        named = [self._add(text, number) for number in range(len(sentences))]
        self.roles = "".join(map(role, self.words))
        self.questions = ["q" in self.roles[start:end] for start, end in self._sentence_words]
        """For each sentence, whether it asks or states an aim."""
        ranked = combinations(sorted(enumerate(self.concepts), key=_rank), 2)
        self.pairs = [(a, b) for (a, one), (b, other) in ranked if _can_relate(one, other)]
        self.pair_numbers = {ends: n for n, (a, b) in enumerate(self.pairs) for ends in ((a, b), (b, a))}
        self.statements: list[Statement] = []
        self.siblings: list[tuple[int, int]] = []
        """Concepts that stand in one list or beside each other, and a variant and its gene."""
        for number, held in enumerate(named):
            self._state(number, held)

    def _add(self, text: str, number: int) -> list[tuple[int, int]]:
        """Add a sentence's words, and give the place and the concept of each of its mentions."""
        position, end, mentions = self.sentences[number]
        words, opening, place = self.words, len(self.words), -1
        named: dict[tuple[int, int], None] = {}
        last: Sequence[str] = ()
        for entity, kind, ids in mentions:
            if entity["start"] >= position or place < 0:
                gap = _WORD.findall(text[position : entity["start"]].lower())
                if gap == ["("] and ids and ids == last and text.startswith(")", entity["end"]):
                    position = entity["end"] + 1  # A short form after its long form is no second word.
                else:
                    words += [*gap, kind]
                    place, last = len(words) - 1, ids
            position = max(position, entity["end"])
            for curie in ids:
                if curie not in self._numbers:
                    self._numbers[curie] = len(self.concepts)
                    self.concepts.append(Concept(curie, kind))
                concept = self.concepts[self._numbers[curie]]
                concept.mentions.append(entity)
                concept.places.append(place)
                concept.sentences.append(number)
                concept.names[entity["text"][:200].casefold()] = None
                named[place, self._numbers[curie]] = None
        words += _WORD.findall(text[position:end].lower())
        self._sentence_words.append((opening, len(words)))
        words += [""] * MARGIN
        return list(named)

    def _state(self, sentence: int, named: list[tuple[int, int]]) -> None:
        nearest: dict[tuple[int, int], tuple[int, int, int, int]] = {}
        latest: dict[int, int] = {}
        for place, second in named:
            for first, earlier in latest.items():
                if first != second and 0 < place - earlier <= _FARTHEST:
                    key = (first, second) if first < second else (second, first)
                    if key not in nearest or place - earlier < nearest[key][3] - nearest[key][2]:
                        nearest[key] = first, second, earlier, place
            latest[second] = place
        roles = self.roles
        for first, second, earlier, place in nearest.values():
            kinds = roles[earlier] + roles[place]
            if kinds in ("GV", "VG") or (kinds[0] == kinds[1] and are_siblings(roles[earlier + 1 : place])):
                self.siblings.append((first, second))
            if (first, second) in self.pair_numbers:
                self.statements.append(
                    Statement(first, second, earlier, place, sentence, read(roles, earlier, place))
                )


def _rank(numbered: tuple[int, Concept]) -> tuple[int, int]:
    return KINDS.index(numbered[1].kind), -len(numbered[1].places)


def _can_relate(one: Concept, other: Concept) -> bool:
    """Two IDs under one name, or of names that only occur within each other, are one thing."""
    return (
        one.kind + other.kind in PAIR_NUMBERS
        and one.names.keys().isdisjoint(other.names)
        and one.places != other.places
    )


def _mentions(record: Record, kinds: Mapping[str, str]) -> list[Mention]:
    entities = [entity for entity in record.get("entities", ()) if entity.get("type") in kinds]
    # One mention of a variant may give its dbSNP number, and another only its change.
    numbered = {
        f"{entity.get('gene')}:{entity['hgvs']}": entity["ids"][0]
        for entity in entities
        if "hgvs" in entity and entity.get("ids")
    }
    mentions = []
    for entity in sorted(entities, key=lambda entity: (entity["start"], -entity["end"])):
        ids = dict.fromkeys(numbered.get(curie, curie) for curie in concept_ids(entity)[:_MOST_IDS] if curie)
        mentions.append(Mention(entity, kinds[entity["type"]], list(ids)))
    return mentions


def _sentences(record: Record, mentions: list[Mention]) -> Iterator[Sentence]:
    """No sentence ends within a mention, and one with too many mentions is cut."""
    text, taken, reach = record["text"], 0, 0
    held: list[Mention] = []
    opening = None
    for start, end in (span for stretch in stretches(record) for span in split_sentences(text, *stretch)):
        opening = start if opening is None else opening
        while taken < len(mentions) and (entity := mentions[taken].entity)["start"] < end:
            if len(held) == _MOST_MENTIONS // 2:
                yield Sentence(opening, reach, held)
                opening, held, reach = entity["start"], [], 0
            held.append(mentions[taken])
            taken, reach = taken + 1, max(reach, entity["end"])
        if reach <= end:
            if held or not text[opening:end].isspace():
                yield Sentence(opening, end, held)
            opening, held = None, []
    if opening is not None:
        yield Sentence(opening, reach, held)


def excerpts(record: Record, kinds: Mapping[str, str]) -> Iterator[Excerpt]:
    """`kinds` gives the letter of each type of mention that can be related."""
    group: list[Sentence] = []
    count = 0
    for sentence in _sentences(record, _mentions(record, kinds)):
        size = sum(len(mention.ids) or 1 for mention in sentence.mentions)
        if group and (count + size > _MOST_MENTIONS or sentence.end - group[0].start > _MOST_CHARACTERS):
            yield Excerpt(record["text"], group)
            group, count = [], 0
        group.append(sentence)
        count += size
    if group:
        yield Excerpt(record["text"], group)
