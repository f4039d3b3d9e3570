"""Labelled text from patterns.

In a pattern, `<name>` is an item of a list, `{a|b}` is either, and `«G text»` is a mention, by its type's
letter, or with `?` a span that is left unknown. `<:shape>` is a made-up code, whose signs `_SHAPES` gives.
`¶` is a line break.
"""

import random
import re
import string
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path

from dmner_cli.records import BUNDLED_TYPES, Entity, Record, Span

HERE = Path(__file__).parent
TYPES = {"G": "Gene", "V": "Variant", "D": "Disease", "S": "Species", "C": "Chemical", "L": "CellLine"}

_SHAPES = {
    "#": string.digits,
    "%": string.digits[1:],
    "@": string.ascii_uppercase,
    "~": string.ascii_lowercase,
    "!": "ACGT",
}
_CHOICE = re.compile(r"\{([^{}]*)\}")
_SLOT = re.compile(r"<(\w+|:[^<>]+)>")
_MENTION = re.compile(r"«(.) ([^«»]*)»")


def word_lists() -> dict[str, list[str]]:
    lists = tomllib.loads((HERE / "words.toml").read_text(encoding="utf-8"))
    return {name: re.split(r"; |\n", items.strip()) for name, items in lists.items()}


def sentence_patterns() -> dict[str, list[str]]:
    kinds = tomllib.loads((HERE / "sentences.toml").read_text(encoding="utf-8"))
    return {
        kind: [line.replace("¶", "\n") for line in lines.strip().split("\n")] for kind, lines in kinds.items()
    }


def expand(pattern: str, lists: Mapping[str, Sequence[str]], rng: random.Random) -> str:
    """One text of the pattern, with its mentions still marked."""

    def fill(slot: re.Match[str]) -> str:
        if slot[1].startswith(":"):
            return "".join(rng.choice(_SHAPES.get(sign, sign)) for sign in slot[1][1:])
        return expand(rng.choice(lists[slot[1]]), lists, rng)

    while _CHOICE.search(pattern):
        pattern = _CHOICE.sub(lambda choice: rng.choice(choice[1].split("|")), pattern)
    return _SLOT.sub(fill, pattern)


def as_record(name: str, marked: str) -> Record:
    text, entities, unknown = "", [], []
    parts = _MENTION.split(marked)
    for before, letter, mention in zip(parts[:-1:3], parts[1::3], parts[2::3], strict=True):
        start, text = len(text) + len(before), text + before + mention
        if letter in TYPES:
            entities.append(Entity(start=start, end=len(text), text=mention, type=TYPES[letter]))
        else:
            unknown.append(Span(start=start, end=len(text)))
    return Record(
        id=name, text=text + parts[-1], entities=entities, unknown=unknown, annotated_types=[*BUNDLED_TYPES]
    )
