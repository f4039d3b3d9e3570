"""The full name that a document gives to each of its mentions."""

import re
from bisect import bisect_left

from dmner_cli.records import Record
from dmner_cli.text.abbreviations import find_definitions
from dmner_cli.text.organisms import SHORT_GENUS
from dmner_cli.text.words import fold

_PART = re.compile(r"[^\W_]+")
_GENUS_AND_EPITHET = re.compile(r"\b([A-Z][a-z]{2,})\s+(?=([a-z][a-z-]{2,})\b)")
_BRACKET_OPENS = re.compile(r"\s*[(\[]\s*")
_BRACKETED = re.compile(r"\s*[(\[]([^()\[\]]+)(?:[)\]]|$)")
_LONGEST_NAME = 300


def _is_symbol(name: str) -> bool:
    return 2 <= len(name) <= 10 and " " not in name and not name[1:].islower() and any(map(str.isupper, name))


def _shares_letters(short: str, long: str) -> bool:
    letters = [letter for letter in fold(short).lower() if letter.isalpha()]
    return len(long) > len(short) + 3 and sum(
        letter in fold(long).lower() for letter in letters
    ) >= 0.7 * len(letters)


def _by_initials(text: str, short: str, start: int, end: int) -> int:
    """Where a long form starts: "PPI" fits "pump inhibitor", but stands for "proton pump inhibitor"."""
    letters = short.removesuffix("s").lower()
    words = list(_PART.finditer(text, max(0, end - _LONGEST_NAME // 2), end))[-len(letters) :]
    return min(start, words[0].start()) if "".join(word[0][0] for word in words).lower() == letters else start


class Expansions:
    """One document's short forms, and the genera that it spells out."""

    def __init__(self, record: Record) -> None:
        self._text = text = record["text"]
        self._genera: dict[tuple[str, str], list[str]] | None = None
        self.long_forms: dict[str, str] = {}
        self._ends: dict[str, int] = {}
        self._initials: dict[str, str] = {}
        """As in "testosterone (T)". They count only as whole mentions, and so not in "T cell"."""
        spans = sorted((entity["start"], entity["end"]) for entity in record.get("entities", ()))
        starts_by_end = {end: start for start, end in reversed(spans)}
        for short_span, (start, end) in find_definitions(text) if spans else ():
            # A mention that ends where the long form does knows its start better than the letters do,
            # unless it is only the long form's tail.
            short = text[slice(*short_span)]
            self._define(
                short, min(_by_initials(text, short, start, end), starts_by_end.get(end, start)), end
            )
        # Letters in another order, as in "nephrotoxicity of cisplatin (CN)", still pair two mentions.
        for start, end in spans:
            if bracket := _BRACKET_OPENS.match(text, end):
                following = bisect_left(spans, (bracket.end(), 0))
                if following < len(spans) and spans[following][0] == bracket.end():
                    close = spans[following][1]
                    short, long = text[bracket.end() : close], text[start:end]
                    whole = text[close : close + 1] in (")", "]") and text[start - 1 : start] != "-"
                    if whole and _is_symbol(short) and not _is_symbol(long) and _shares_letters(short, long):
                        self._define(short, start, end)
                    elif whole and short.isupper() and short == long[0].upper() and len(long) > 3:
                        self._initials.setdefault(short, long)

    def _define(self, short: str, start: int, end: int) -> None:
        short, long = fold(short), " ".join(self._text[start:end].split())
        self._ends.setdefault(short, end)
        self.long_forms.setdefault(short, long)
        if short.endswith("s") and short[:-1].isupper():
            self.long_forms.setdefault(short[:-1], long)

    def _long_form(self, word: str) -> str | None:
        word = fold(word)
        return self.long_forms.get(word) or self.long_forms.get(word.removesuffix("s"))

    def long_form_end(self, short: str) -> int | None:
        return self._ends.get(fold(short))

    def expand(self, mention: str) -> str:
        name = " ".join(self._initials.get(mention, mention).split())
        if len(name) > _LONGEST_NAME:
            return name
        if self.long_forms:
            name = self._long_form(name) or name
            # "Wilson disease (WD)" names the disease once, and "severe WD" in full.
            name = _BRACKETED.sub(lambda part: "" if self._long_form(part[1]) else part[0], name) or name
            name = _PART.sub(lambda part: self._long_form(part[0]) or part[0], name)
        if short := SHORT_GENUS.fullmatch(name):
            epithet = short[2].split()[0]
            for genus in self._spelt_out(short[1][0], epithet):
                if genus.startswith(short[1]) and genus != short[1]:
                    return f"{genus} {short[2]}"
        return name

    def _spelt_out(self, initial: str, epithet: str) -> list[str]:
        if self._genera is None:
            self._genera = {}
            for genus, following in dict.fromkeys(_GENUS_AND_EPITHET.findall(self._text)):
                self._genera.setdefault((genus[0], following), []).append(genus)
        return self._genera.get((initial, epithet), [])


def lookup_names(record: Record) -> list[str]:
    """For each entity, the name to look up: its text, with what the document abbreviates spelt out."""
    expansions = Expansions(record)
    return [
        expansions.expand(record["text"][span["start"] : span["end"]]) for span in record.get("entities", ())
    ]
