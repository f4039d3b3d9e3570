"""A record's text from the parts of an article."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

NO_ABSTRACT = "[No abstract available]"
"""What Scopus exports in place of one."""
_LAYOUT = re.compile(r"[ \t\r\n]+")


class Part(NamedTuple):
    type: str
    text: str
    section: str | None = None


def unwrapped(text: str) -> str:
    """Undo a file's wrapping and indenting. Typeset spaces, such as no-break ones, are part of the text."""
    if "  " in text or "\n" in text or "\t" in text or "\r" in text:
        text = _LAYOUT.sub(" ", text)
    return text.strip()


def assembled(identifier: str | None, parts: Iterable[Part], separator: str = " ") -> dict[str, Any]:
    """Each part that has text becomes a passage. One space after the title gives PubTator's offsets."""
    texts, passages, position = [], [], 0
    for kind, text, section in parts:
        if text:
            passage = {"start": position, "end": position + len(text), "type": kind}
            passages.append(passage | {"section": section} if section else passage)
            texts.append(text)
            position += len(text) + len(separator)
    return {"id": identifier, "text": separator.join(texts), "passages": passages}


def citation(identifier: str | None, title: str, abstract: str) -> dict[str, Any]:
    parts = [Part("title", unwrapped(title)), Part("abstract", unwrapped(abstract))]
    return assembled(identifier, (part for part in parts if part.text != NO_ABSTRACT))
