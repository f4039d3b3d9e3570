"""Find a list's names in text, by longest match."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from dmner_cli.records import Entry, Record
from dmner_cli.text.passages import stretches
from dmner_cli.text.words import atoms, fold, split_words

_SYMBOL_LENGTH = 5


@lru_cache(maxsize=1 << 16)
def _key(word: str) -> str:
    """Hyphens and spaces do not tell names apart, but other punctuation does."""
    return " ".join(atoms(word)) or fold(word).strip("-")


@lru_cache(maxsize=1 << 16)
def _keys(token: str) -> str:
    return " ".join(filter(None, (_key(token[start:end]) for start, end in split_words(token))))


def _is_symbol(name: str) -> bool:
    """Such are "WAS" and "mTOR", and so is an element's "Mg", but "Gout" is only capitalised."""
    if len(name) > _SYMBOL_LENGTH or not name.isalpha() or name.islower():
        return False
    return len(name) <= 2 or not name[1:].islower()


class NameFinder:
    """Matches whole words in any letter case, except that a symbol such as "WAS" must keep its own.

    Of entries that share a name, the first wins. The search looks ahead from a word only while the words
    so far begin some name, so its time grows with the text, and not with the number of names.
    """

    def __init__(self, entries: Iterable[Entry]) -> None:
        self._entries: dict[str, list[Entry]] = {}
        self._prefixes: set[str] = set()
        for entry in entries:
            name = " ".join(filter(None, map(_keys, entry.name.split())))
            self._entries.setdefault(name, []).append(entry)
            while (name := name.rpartition(" ")[0]) and name not in self._prefixes:
                self._prefixes.add(name)

    def find(self, record: Record) -> Iterator[tuple[int, int, Entry]]:
        """Yield start, end and entry for the leftmost longest matches, none crossing a passage's edge."""
        for start, end in stretches(record):
            yield from self._find(record["text"], start, end)

    def _find(self, text: str, start: int, end: int) -> Iterator[tuple[int, int, Entry]]:
        words = [(*word, key) for word in split_words(text, start, end) if (key := _key(text[slice(*word)]))]
        first = 0
        while first < len(words):
            start, _, name = words[first]
            last, resume, longest = first, first + 1, None
            while True:
                end = words[last][1]
                last += 1
                for entry in self._entries.get(name, ()):
                    if not _is_symbol(entry.name) or entry.name == text[start:end]:
                        longest, resume = (start, end, entry), last
                        break
                if last == len(words) or name not in self._prefixes:
                    break
                name = f"{name} {words[last][2]}"
            if longest:
                yield longest
            first = resume
