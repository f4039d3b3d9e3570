"""A statement as tokens. A mention is one token, so no word inside a name can be a cue."""

import re
import unicodedata
from dataclasses import dataclass
from typing import NamedTuple

from dmner_cli.context.english import NUMBER, YEAR, words

# A hyphen that joins words is no token, so that "rule-out" is "rule out".
_TOKEN = re.compile(
    r"(?i:can(?=not\b)|[a-z]+(?=n['’]t\b)|n['’]t\b|(?:do|does|did|is|was|has)(?=nt\b))"
    r"|[^\W\d_]+(?:[\u0300-\u036f]+[^\W\d_]*)*|\d+(?:[.,]\d+)*|(?<=\s)[-–]|[-–](?!\w)|[^\s\-–‐‑\xad\u200b-\u200f\ufeff]|\t"
)
_SPELT = {"n't": "not", "n’t": "not", "nt": "not", "’": "'", "–": "-", "—": "-", "−": "-", "：": ":"}
_SPELT |= dict.fromkeys(words("two three four five six seven eight nine ten eleven twelve"), NUMBER)
_STEMS = {"ca": "can", "wo": "will"}


class Cue(NamedTuple):
    contexts: tuple[str, ...]
    reach: str
    """Where its mentions stand: see `scopes`."""
    own: bool = False
    """A user's cue is taken as it is written, wherever it stands."""


@dataclass(slots=True)
class Token:
    word: str
    start: int
    end: int
    cue: Cue | None = None
    mention: int | None = None
    """Which of the record's runs of overlapping mentions this is."""


def tokenise(text: str, start: int, end: int) -> list[Token]:
    tokens: list[Token] = []
    for found in _TOKEN.finditer(text, start, end):
        word = found[0].lower()
        word = word if word.isascii() else unicodedata.normalize("NFC", word)
        if word == "-" and found.end() == end and text[end - 2 : end + 1 : 2].isalnum():
            continue
        if word[0].isdigit():
            word = YEAR if len(word) == 4 and word[:2] in ("19", "20") else NUMBER
        elif word in _SPELT:
            word = _SPELT[word]
            if word == "not" and tokens:
                tokens[-1].word = _STEMS.get(tokens[-1].word, tokens[-1].word)
        tokens.append(Token(word, *found.span()))
    return tokens
