"""Find a list's names in text, by longest match."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, count
from typing import NamedTuple

from dmner_cli.caching import recent
from dmner_cli.records import Entry, Record
from dmner_cli.text.lookalikes import fold_lookalikes
from dmner_cli.text.passages import stretches
from dmner_cli.text.words import FUNCTION_WORDS, atoms, cut_words, fold

_SYMBOL_LENGTH = 5
_PLURAL_ENDINGS = re.findall(
    r"(\w+)>(\w*)",
    "s> ses>s xes>x shes>sh ches>ch oes>o ies>y ses>sis ves>f ices>ex ices>ix ae>a i>us a>um ria>rion "
    "mata>ma mice>mouse lice>louse",
)


@recent(1 << 16)
def _key(word: str) -> str:
    """Hyphens and spaces do not tell names apart, but other punctuation does."""
    return " ".join(atoms(word)) or fold(word).strip("-")


@recent(1 << 16)
def _singulars(key: str) -> tuple[str, ...]:
    """Whatever this word could be the plural of, by its ending."""
    if key in FUNCTION_WORDS:
        return ()
    forms = (key.removesuffix(many) + one for many, one in _PLURAL_ENDINGS if key.endswith(many))
    return tuple(form for form in forms if len(form) > 1)


def search_key(name: str) -> str:
    """What a name is filed under: its words' keys, with spaces between."""
    return " ".join(filter(None, map(_key, cut_words(fold_lookalikes(name), 0, len(name))[0])))


class Filed(NamedTuple):
    """What a list holds under one `search_key`."""

    entries: Sequence[Entry]
    goes_on: bool
    """Whether a longer name begins with these words."""


def is_symbol(name: str) -> bool:
    """Such are "WAS" and "mTOR", and so is an element's "Mg", but "Gout" is only capitalised."""
    if len(name) > _SYMBOL_LENGTH or not name.isalpha() or name.islower():
        return False
    return len(name) <= 2 or not name[1:].islower()


def _spells(symbol: str, found: str) -> bool:
    return found in (plain := fold_lookalikes(symbol), f"{plain}s")


class NameFinder:
    """Matches whole words in any letter case, except that a symbol such as "WAS" must keep its own.

    Of entries that share a name, the first wins. The search looks ahead from a word only while the words
    so far begin some name, so its time grows with the text, and not with the number of names.
    """

    _plurals = False

    def __init__(self, entries: Iterable[Entry], *, plurals: bool = False) -> None:
        """With `plurals`, a name's last word may be in the plural, unless that is a listed name too."""
        self._plurals = plurals
        self._entries: dict[str, list[Entry]] = {}
        self._prefixes: set[str] = set()
        self.types: set[str] = set()
        for entry in entries:
            self.types.add(entry.type)
            key = search_key(entry.name)
            self._entries.setdefault(key, []).append(entry)
            while (key := key.rpartition(" ")[0]) and key not in self._prefixes:
                self._prefixes.add(key)

    def _look_up(self, key: str) -> Filed | None:
        goes_on = key in self._prefixes
        return Filed(self._entries.get(key, ()), goes_on) if goes_on or key in self._entries else None

    def find(self, record: Record) -> Iterator[tuple[int, int, Entry]]:
        """Yield start, end and entry for the leftmost longest matches, none crossing a passage's edge."""
        if self.types:
            text = fold_lookalikes(record["text"])
            for start, end in stretches(record):
                yield from self._find(text, start, end)

    def _with_singulars(self, key: str) -> Filed | None:
        filed = self._look_up(key)
        before, space, last = key.rpartition(" ")
        more = [
            entry
            for singular in _singulars(last)
            for entry in self._entries.get(before + space + singular, ())
            if len(singular) > 2 or entry.name.isupper()
        ]
        return (
            Filed([*(filed.entries if filed else ()), *more], bool(filed and filed.goes_on))
            if more
            else filed
        )

    def _find(self, text: str, start: int, end: int) -> Iterator[tuple[int, int, Entry]]:
        words, starts, ends = cut_words(text, start, end)
        keys = list(map(_key, words))
        starts, ends, keys = (
            list(compress(starts, keys)),
            list(compress(ends, keys)),
            list(filter(None, keys)),
        )
        look_up = self._with_singulars if self._plurals else self._look_up
        opening, resume = list(map(look_up, keys)), 0
        for first in compress(count(), opening):
            if first < resume:
                continue
            key, filed, last, longest = keys[first], opening[first], first, None
            while filed:
                for entry in filed.entries:
                    if not is_symbol(entry.name) or _spells(entry.name, text[starts[first] : ends[last]]):
                        longest, resume = (starts[first], ends[last], entry), last + 1
                        break
                last += 1
                if last == len(keys) or not filed.goes_on:
                    break
                key = f"{key} {keys[last]}"
                filed = look_up(key)
            if longest:
                yield longest
