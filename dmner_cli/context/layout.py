"""Cutting text into statements: sentences, and the lines and numbered items of a note."""

import re
from collections.abc import Iterator

from dmner_cli.context.english import words
from dmner_cli.text.words import FUNCTION_WORDS

# Notes are often in lower case or lack a space, so this cuts at more full stops than `split_sentences` does.
_EDGE = re.compile(r"[.!?\n\r\u2028•]")
_ABBREVIATED = re.compile(
    r"(?:\b(?:e\.g|i\.e|al|vs|cf|ca|approx|[Ff]igs?|[Rr]efs?|Dr|Mrs?|Ms|St|spp?|subsp|var|pt|hx|incl|esp|neg)"
    r"|\.[a-zA-Z]|(?<![\w/])[a-zA-Z])\Z"
)
_SPACED = re.compile(r"""["'”’)\]]*\s""")
_GLUED = re.compile(r"\d{1,2}[.)]\s?[A-Za-z]|[A-Z][a-z]|(?:no|denies)\b")
_NEW_SENTENCE = re.compile(r"\s+(?:[A-Z][a-z]*\s|[A-Z][a-z]+:)")
_ANSWER = re.compile(r"\s*(?:no|none|n|never|denied|denies|yes|y)\b[ \t]*(?:[.,;\r\n]|\Z)", re.IGNORECASE)
_SPACE = re.compile(r"\s*")
_ANSWERED = re.compile(r"[:?=\t-]\s*\w+\Z")
_LAST_WORD = re.compile(r"(?:[A-Za-z]+|,)\Z")
_FIRST_WORD = re.compile(r"[A-Za-z]*")
_DANGLING = (FUNCTION_WORDS - words("a i it her one two three then there before")) | words(
    ", denies denied possible probable suspected"
)
_CONTINUING = words("or and nor of")
_LONG_LINE, _FULL_LINE = 18, 60

BULLET = re.compile(r"[ \t]*(?:[-*•·–+o☐☑☒]\s|[-*•]|\(?\d{1,2}[.)](?!\d)|\[.?\]|\([-+]\))\s*")
LABEL = re.compile(r"([^\W\d_][\w /&'()-]{0,45}?)[ \t*]*:")


def _is_wrapped(text: str, line_start: int, line_end: int, following: int) -> bool:
    """Whether a line ends only because the page does."""
    line = text[max(line_start, line_end - 2 * _FULL_LINE) : line_end].strip()
    gap = text[line_end:following]
    if max(gap.count("\n"), gap.count("\r")) > 1 or BULLET.match(text, following) or line.endswith(":"):
        return False
    label = LABEL.match(text, following)
    if _ANSWERED.search(line[-20:]) or (label and len(label[1].split()) < 4):
        return False
    first = _FIRST_WORD.match(text, following)[0]  # type: ignore[index]
    last = _LAST_WORD.search(line[-20:])
    if first in _CONTINUING or (last and last[0].lower() in _DANGLING):
        return True
    return len(line) >= (_LONG_LINE if first.islower() and not line.islower() else _FULL_LINE)


def _ends_sentence(text: str, at: int) -> bool:
    if text[at] == "?":
        return at > 0 and not text[at - 1].isspace() and not _ANSWER.match(text, at + 1)
    if text[at] != ".":
        return True
    spaced = _SPACED.match(text, at + 1)
    if not spaced and not _GLUED.match(text, at + 1):
        return False
    before = text[max(0, at - 8) : at]
    if short := _ABBREVIATED.search(before):
        # "Hepatitis B. She" and "p.o. No" end a sentence; "E. coli" and "Dr. Smith" do not.
        return len(short[0].lstrip(".")) == 1 and bool(_NEW_SENTENCE.match(text, at + 1))
    return bool(spaced) or not (before[-1:].isdigit() and text[at + 1].isdigit())


def statements(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The offsets of each, with its closing mark and without the space before it."""
    line_start = start = _SPACE.match(text, start, end).end()  # type: ignore[union-attr]
    passed = start
    for edge in _EDGE.finditer(text, start, end):
        at = edge.start()
        is_line = edge[0] in "\n\r\u2028"
        if at < passed or not (is_line or _ends_sentence(text, at)):
            continue
        passed = _SPACE.match(text, at + 1, end).end()  # type: ignore[union-attr]
        if not is_line or not _is_wrapped(text, line_start, at, passed):
            yield start, at if is_line else at + 1
            start = passed
        if is_line or "\n" in text[at:passed]:
            line_start = passed
    if start < end:
        yield start, end
