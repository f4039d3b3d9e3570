"""Training text of the kinds that the corpora lack. Its labels are a model's, by way of the patterns."""

import random
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from dmner_cli.records import Record
from recipes.detectors.grammar import TYPES, as_record, expand, sentence_patterns

Lists = Mapping[str, Sequence[str]]

_LETTERS = {kind: letter for letter, kind in TYPES.items()}
# BioRED counts people as a species. The look-ahead keeps out of a mention that is already marked.
_CREATURE = re.compile(r"(?i)\b(patients?|mice|mouse|rats?|human|wom[ae]n|man)\b(?![^«»]*»)")
_FIRST_WORD = re.compile(r"^(«[CD] )?([a-z])(?=[a-z]{2,}\b)")
_SENTENCE_END = re.compile(r"(?<=[a-z»])(?=\. [A-Z«])(?![^«»]*»)")
_SENTENCE_GAP = re.compile(r"(?<=[a-z»)]\.) +(?=[A-Z«])(?![^«»]*»)")
_AFTER_REAGENT = re.compile(r"«[CL] [^«»]*»(?= [a-z])")
_GENE_AND_CHANGE = re.compile(r"(«G \w+»)[ -](«V [A-Z]\w+»)")
_CAPITALS = 0.04
_STAND_INS = {
    "C": "{<Drug>|<Drug>|<Class>|«C <listed_chemical>»}",
    "D": "{<Problem>|<Disease>}",
    "G": "{<FlyGene>|<PlantGene>|<YeastGene>|<MicrobeGene>|<WormGene>|<Joined>|<Deleted>|<Knockdown>}",
    "L": "<Line>",
    "V": "<Variant>",
}
_REPLACEABLE = re.compile(rf"(?<![^ ])«([{''.join(_STAND_INS)}]) [^«»]*»(?=[ ,.])(?! [(«])")


def sentences(count: int, lists: Lists, rng: random.Random) -> Iterator[Record]:
    """Each pattern comes about as often. A record holds up to three sentences of one kind of text."""
    kinds = sentence_patterns()
    for number in range(count):
        [kind] = rng.choices(list(kinds), [len(patterns) for patterns in kinds.values()])
        texts = (expand(pattern, lists, rng) for pattern in rng.sample(kinds[kind], rng.choice((1, 1, 2, 3))))
        opened = (_FIRST_WORD.sub(lambda word: (word[1] or "") + word[2].upper(), text) for text in texts)
        marked = _CREATURE.sub(r"«S \1»", ("\n" if kind == "notes" else " ").join(opened))
        shouted = kind == "notes" and rng.random() < _CAPITALS
        yield as_record(f"{kind}-{number}", marked.upper() if shouted else marked)


def _marked(record: Record) -> str:
    marked, done = "", 0
    for entity in record["entities"]:
        if entity["start"] >= done and entity["type"] in _LETTERS:
            mention = record["text"][entity["start"] : entity["end"]]
            marked += f"{record['text'][done : entity['start']]}«{_LETTERS[entity['type']]} {mention}»"
            done = entity["end"]
    return marked + record["text"][done:]


def recast(abstracts: Iterable[Record], count: int, lists: Lists, rng: random.Random) -> Iterator[Record]:
    """Real sentences with the rarer kinds of name in them, since the patterns' own wordings are few."""

    def stand_in(mention: re.Match[str]) -> str:
        return expand(_STAND_INS[mention[1]], lists, rng) if rng.random() < 0.6 else mention[0]

    texts = (text for record in abstracts for text in _SENTENCE_GAP.split(_marked(record)))
    short = [text for text in texts if len(text) < 220 and _REPLACEABLE.search(text)]
    for number, text in enumerate(rng.sample(short, count)):
        yield as_record(f"recast-{number}", _REPLACEABLE.sub(stand_in, text))


def as_articles(abstracts: Iterable[Record], lists: Lists, rng: random.Random) -> Iterator[Record]:
    """Labelled abstracts with what an article would add: figures, suppliers, and lost superscripts."""

    def sometimes(pattern: str, chance: float) -> str:
        return " " + expand(pattern, lists, rng) if rng.random() < chance else ""

    for record in abstracts:
        marked = _SENTENCE_END.sub(lambda _: sometimes("<aside>", 0.3), _marked(record))
        marked = _AFTER_REAGENT.sub(lambda mention: mention[0] + sometimes("<source>", 0.1), marked)
        yield as_record(record["id"], _GENE_AND_CHANGE.sub(r"\1\2", marked))
