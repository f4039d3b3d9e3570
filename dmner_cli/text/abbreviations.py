"""Short forms that a text defines, found by aligning their letters with the words beside them.

The method is Schwartz and Hearst's (2003), applied in both orders.
"""

import re
from typing import NamedTuple

from dmner_cli.text.words import fold

_BRACKET = re.compile(r"[(\[]\s*+([^()\[\];,]{2,100}?)(?<!\s)\s*+(?:[)\]]|[;,]\s)")
_CLAUSE_END = re.compile(r"[.;:!?]\s")
_TOKEN = re.compile(r"\S+")
_REACH = 200


class Definition(NamedTuple):
    """The offsets of a short form and of its long form, where the text pairs them."""

    short: tuple[int, int]
    long: tuple[int, int]


def find_definitions(text: str) -> list[Definition]:
    """Find each "long form (SF)" and "SF (long form)"."""
    definitions = []
    for bracket in _BRACKET.finditer(text):
        start = max(0, bracket.start() - _REACH)
        for clause_end in _CLAUSE_END.finditer(text, start, bracket.start()):
            start = clause_end.end()
        before = [token.span() for token in _TOKEN.finditer(text, start, bracket.start())]
        if not before:
            continue
        inside, last = bracket[1], text[slice(*before[-1])]
        if _is_short_form(inside):
            first = before[-min(len(inside) + 5, 2 * len(inside), len(before))][0]
            offset = _align(inside, text[first : before[-1][1]])
            if offset is not None:
                definitions.append(Definition(bracket.span(1), (first + offset, before[-1][1])))
                continue
        if _is_short_form(last) and not last[1:].islower() and _align(last, inside) == 0:
            definitions.append(Definition(before[-1], bracket.span(1)))
    return definitions


def _is_short_form(text: str) -> bool:
    return (
        2 <= len(text) <= 12
        and len(text.split()) <= 2
        and text[0].isalnum()
        and any(map(str.isalpha, text))
        and not any(sign in text for sign in "=<>%")
    )


def _plain(character: str) -> str:
    """One character for one, so that offsets hold."""
    return fold(character).lower()[:1] or "\xad"


def _align(short: str, long: str) -> int | None:
    """Where in `long` the long form starts: it holds the short form's letters in order, the first leading."""
    letters = [_plain(letter) for letter in short if letter.isalpha()]
    plain = long.lower() if long.isascii() else "".join(map(_plain, long))
    position = len(long)
    for index in reversed(range(len(letters))):
        position = plain.rfind(letters[index], 0, position)
        while index == 0 and position > 0 and long[position - 1].isalpha():
            position = plain.rfind(letters[index], 0, position)
        if position < 0:
            return None
    if not short[0].isalpha():  # "5-FU" stands for all of "5-fluorouracil".
        while position > 0 and not long[position - 1].isspace():
            position -= 1
    found = long[position:]
    return position if len(found) > len(short) + 1 and short not in found.split() else None
