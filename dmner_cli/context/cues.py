"""Cue phrases, bundled and the user's, and finding them among a statement's tokens."""

import csv
import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import product
from typing import Any, NamedTuple

from dmner_cli.context import bundled
from dmner_cli.context.english import NUMBER, YEAR, is_adverb
from dmner_cli.context.tokens import Cue, Token, tokenise
from dmner_cli.errors import InputError
from dmner_cli.text.contexts import CONTEXTS
from dmner_cli.text.words import FUNCTION_WORDS
from dmner_cli.validation import quoted
from dmner_cli.vocabularies.terms import read_terms

DIRECTIONS = ("forward", "backward", "either", "heading")
END = Cue((), "end")
_NOTHING = Cue((), "none")
_CHOICE = re.compile(r"\{([^{}]*)\}")
_LETTERS = re.compile(r"[^\W\d_]+")
_MARKS = re.compile(r"[?☐]|[(\[][ -][)\]]|n['’]t| (?:19|20)\d\d")
_MOST_SKIPPED = 3

Phrase = tuple[str, ...]


class Rule(NamedTuple):
    phrase: Phrase
    cue: Cue


def _cue(kinds: Iterable[str], reach: str) -> Cue:
    kinds = tuple(kinds)
    return END if "end" in kinds else _NOTHING if "none" in kinds else Cue(kinds, reach)


@cache
def _phrase(text: str) -> Phrase:
    special = {"#": (NUMBER,), YEAR: (YEAR,)}
    return special.get(text) or tuple(token.word for token in tokenise(text, 0, len(text)))


def _bundled_rules() -> Iterator[Rule]:
    for (kinds, reach), listing in bundled.CUES.items():
        cue = _cue(kinds.split(), reach)
        for pattern in re.split(r"[,\n]", re.sub(r"\|\n\s*", "|", listing)):
            parts = [
                [sum(map(_phrase, choice.split()), ()) for choice in part.split("|")]
                for part in _CHOICE.split(pattern)
            ]
            yield from (Rule(phrase, cue) for chosen in product(*parts) if (phrase := sum(chosen, ())))


def read_cues(file: str) -> list[Rule]:
    """A user's file of phrase, context and direction, with tabs or commas between."""
    rules: dict[tuple[Phrase, str], list[str]] = {}
    columns = ["phrase", "context", "direction"]
    for number, line in read_terms([file]):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        delimiter = next((mark for mark in "\t,;" if mark in line), "\t")
        cells = [
            cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        ]
        if "context" in (names := [cell.lower() for cell in cells]) and {"phrase", "cue"} & set(names):
            columns = ["phrase" if name == "cue" else name for name in names]
            continue
        if not any(cells):
            continue
        row = dict(zip(columns, cells, strict=False))
        text, kind = row.get("phrase", ""), row.get("context", "").lower()
        direction = row.get("direction", "").lower() or "forward"
        phrase = tuple(token.word for token in tokenise(text, 0, len(text)))
        if not phrase or not kind:
            problem = f"{quoted(line)} is not a cue; write a phrase, a tab, then its context"
        elif kind not in (*CONTEXTS, "none", "end"):
            problem = f"{quoted(kind)} is not a context; choose from {', '.join(CONTEXTS)}, none, end"
        elif direction not in DIRECTIONS:
            problem = f"{quoted(direction)} is not a direction; choose from {', '.join(DIRECTIONS)}"
        else:
            rules.setdefault((phrase, direction), []).append(kind)
            continue
        raise InputError(file, int(number.rpartition(":")[2]), problem)
    if not rules:
        raise InputError(file, None, "this has no cues; write a phrase, a tab and its context on each line")
    for phrase, direction in list(rules):
        if direction == "backward" and rules.get((phrase, "forward")) == rules[phrase, direction]:
            rules[phrase, "either"] = rules.pop((phrase, direction))
    return [Rule(phrase, _cue(dict.fromkeys(kinds), way)) for (phrase, way), kinds in rules.items()]


class Cues:
    """The bundled cues, and then a user's, which replace those of the same phrase."""

    def __init__(self, own: Iterable[Rule] = ()) -> None:
        self.headings: dict[Phrase, Cue] = {}
        self._trie: dict[str, Any] = {}
        self._keys = {*bundled.NO_ANSWERS, "cannot", "non", "free", "should", "dont", "doesnt", "didnt"}
        self._always_look = False
        for phrase, cue in _bundled_rules():
            self._add(phrase, cue)
        for phrase, cue in own:
            self._add(phrase, cue, replacing=True)
            self._always_look |= not all(word.isalpha() and word.isascii() for word in phrase)

    def _add(self, phrase: Phrase, cue: Cue, replacing: bool = False) -> None:
        if cue.reach == "heading":
            self.headings[phrase] = cue
            return
        node = self._trie
        for word in phrase:
            node = node.setdefault(word, {})
        if replacing:
            cue = cue._replace(own=True) if cue.contexts else cue
            if cue is _NOTHING:
                self.headings.pop(phrase, None)
        node[""] = cue
        if cue.contexts and self._keys.isdisjoint(phrase) and YEAR not in phrase:
            self._keys.add(
                max(phrase, key=lambda word: (word.isalpha(), word not in FUNCTION_WORDS, len(word)))
            )

    def may_be_in(self, text: str) -> bool:
        """A quick test, which spares most statements the work of being cut into tokens."""
        text = text.lower()
        return (
            self._always_look
            or not self._keys.isdisjoint(_LETTERS.findall(text))
            or bool(_MARKS.search(text))
        )

    def joined(self, tokens: list[Token]) -> list[Token]:
        """The tokens, with the words of each cue made into one."""
        result, at = [], 0
        while at < len(tokens):
            token = tokens[at]
            if token.word in self._trie and (found := self._longest(tokens, at)):
                last, cue = found
                word = " ".join(each.word for each in tokens[at : last + 1])
                token, at = Token(word, token.start, tokens[last].end, cue=cue), last
            result.append(token)
            at += 1
        return result

    def _longest(self, tokens: list[Token], first: int) -> tuple[int, Cue] | None:
        node, found, skipped = self._trie, None, 0
        for at in range(first, len(tokens)):
            word = tokens[at].word
            if word in node or (word == YEAR and (word := NUMBER) in node):
                node = node[word]
                if "" in node:
                    found = at, node[""]
            elif skipped < _MOST_SKIPPED and (word in ("be", "been") or is_adverb(word)):
                skipped += 1
            else:
                break
        return found
