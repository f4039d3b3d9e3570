"""Headings such as "Family history:", and lines such as "He denies:", which speak of all below them."""

import re

from dmner_cli.context.bundled import RELATIVES, SEVERAL_RELATIVES
from dmner_cli.context.cues import Cues
from dmner_cli.context.english import words
from dmner_cli.context.findings import Finding
from dmner_cli.context.layout import BULLET, LABEL
from dmner_cli.context.tokens import tokenise

_DECORATION = re.compile(r"[#*=_ \t]*")
_INLINE_LABEL = re.compile(r"(?<=\s)[A-Z][A-Z /-]{2,40}:")
_BLANK_LINE = re.compile(r"\n[ \t\r]*\n")
_BACK_TO_THE_PATIENT = re.compile(
    r"(?i:(?:the )?patient|pt|s?he|today|now|currently|on (?:exam\w*|admission))\b"
)
_OTHER_HEADINGS = words(
    """medications medication meds allergies assessment plan impression examination exam findings diagnosis
    diagnoses results labs vitals history hpi ros systems illness complaint course problems methods
    discussion"""
)
_INTRODUCING = ("forward", "verb", "determiner", "either", "clause", "relative")
_LONGEST_HEADING = 60


class Sections:
    """Follows the headings through one passage's statements."""

    def __init__(self, text: str, cues: Cues, start: int) -> None:
        self._text, self._cues = text, cues
        self._open: list[Finding] = []
        self._filled = self._bulleted = False
        self._last_end = start

    def enter(self, start: int, end: int, first_mention: int) -> tuple[list[Finding], int]:
        """The headings over the next statement, and the offset at which they stop."""
        text = self._text
        gap, self._last_end = text[self._last_end : start], end
        bullet = BULLET.match(text, start, end)
        if self._open and self._filled:
            new_line = "\n" in gap
            resumed = _BACK_TO_THE_PATIENT.match(text, start)
            if _BLANK_LINE.search(gap) or resumed or (self._bulleted and new_line and not bullet):
                self._open = []
        words_start = _DECORATION.match(text, start, end).end()  # type: ignore[union-attr]
        body = self._read_heading(words_start, end, first_mention, bool(bullet), not gap or "\n" in gap)
        if not self._open:
            return [], end
        if body < end and text[body:end].strip(" *\t"):
            self._bulleted = self._bulleted if self._filled else bool(bullet) and body == words_start
            self._filled = True
        headings = self._open
        if (label := _INLINE_LABEL.search(text, body, end)) and not self._is_relative(label[0]):
            self._open = []
            return headings, label.start()
        return headings, end

    def _is_relative(self, label: str) -> bool:
        return any(
            word in RELATIVES or word in SEVERAL_RELATIVES for word in re.findall(r"\w+", label.lower())
        )

    def _read_heading(
        self, start: int, end: int, first_mention: int, bulleted: bool, starts_line: bool
    ) -> int:
        """Open or close a section if the statement starts with a heading, and return where that ends."""
        text = self._text
        label = LABEL.match(text, start, end)
        alone = starts_line and end - start <= _LONGEST_HEADING and text[end - 1] not in ".?!"
        stop = label.end(1) if label else end
        if (label or alone) and first_mention >= stop:
            phrase = tuple(token.word for token in tokenise(text, start, stop) if token.word not in "#*=_")
            if cue := self._cues.headings.get(phrase):
                self._begin([Finding(context, start, stop, []) for context in cue.contexts])
                return label.end() if label else end
            is_heading = label or text[start:stop].isupper() or not _OTHER_HEADINGS.isdisjoint(phrase[-1:])
            if is_heading and not bulleted and not self._is_relative(text[start:stop]):
                self._open = []
        if text[end - 1] == ":" and first_mention >= end:
            tokens = self._cues.joined(tokenise(text, max(start, end - 2 * _LONGEST_HEADING), end))
            found = [
                Finding(context, token.start, token.end, [])
                for token in tokens[-9:]
                if token.cue and token.cue.reach in _INTRODUCING
                for context in token.cue.contexts
            ]
            if found:
                # A relative's name under "Family history" adds to that heading.
                self._begin([*self._open, *found][-4:] if self._is_relative(text[start:end]) else found)
                return end
        return start

    def _begin(self, headings: list[Finding]) -> None:
        self._open, self._filled, self._bulleted = headings, False, False
