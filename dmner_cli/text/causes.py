"""What a text gives as the cause of one of its mentions."""

import re
from typing import NamedTuple

_BEFORE = re.compile(r"([^\s()]+)\)?[-‐‑– ](induced|related|associated)\s+$", re.IGNORECASE)
_AFTER = re.compile(
    r"\s+(?:(induced|caused) by|from|due to|secondary to|owing to|attribut\w+ to)\s+([^\s(),.;]{1,60})"
)
_REACH = 70


class Cause(NamedTuple):
    name: str
    induces: bool
    """Whether the text says "induced" or "caused", and not only "from" or "related"."""


def stated_cause(text: str, start: int, end: int) -> Cause | None:
    """The X of "X-induced MENTION", "MENTION due to X" and their like."""
    if text[start - 4 : start].lower().endswith(("ced ", "ted ")) and (
        before := _BEFORE.search(text[max(0, start - _REACH) : start])
    ):
        return Cause(before[1], before[2].lower() == "induced")
    after = _AFTER.match(text, end)
    return after and Cause(after[2], bool(after[1]))
