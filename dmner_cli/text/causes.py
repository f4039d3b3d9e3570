"""What a text says induced one of its mentions."""

import re

_BEFORE = re.compile(r"([^\s()]+)\)?[-‐‑– ]induced\s+$", re.IGNORECASE)
_AFTER = re.compile(r"\s+(?:induced|caused) by\s+([^\s(),.;]{1,60})")
_REACH = 70


def stated_cause(text: str, start: int, end: int) -> str | None:
    """The X of "X-induced MENTION" or "MENTION induced by X"."""
    before = text[max(0, start - _REACH) : start]
    found = ("induced" in before.lower() and _BEFORE.search(before)) or _AFTER.match(text, end)
    return found[1] if found else None
