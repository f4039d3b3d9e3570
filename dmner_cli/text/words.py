"""Words: the units on whose edges mentions start and end.

Model folders store hashes of `atoms`, so a change to what these functions return needs a new model format.
"""

import re
import unicodedata
from itertools import accumulate

from dmner_cli.caching import recent

_MARKS = r"\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff\ufe00-\ufe0f\ufe20-\ufe2f"
_INVISIBLE = r"\x00-\x1f\x7f-\x9f\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff"
# These scripts put no space around a Latin name, so each of their characters stands alone.
_UNSPACED = r"\u0e00-\u0eff\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff"
_LETTER = rf"[^\W_{_UNSPACED}]"
_WORD = re.compile(rf"({_LETTER}+(?:[{_MARKS}]+{_LETTER}*|\xad{_LETTER}+)*|[^\s{_INVISIBLE}])")
# Each ASCII pattern is a quicker equal of its namesake, for the text that allows it.
_ASCII_WORD = re.compile(r"([A-Za-z0-9]+|[!-~])")

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho "
    "sigma sigma tau upsilon phi chi psi omega"
)
_PLAIN = str.maketrans(
    {chr(ord("α") + offset): name for offset, name in enumerate(_GREEK.split())}
    | {chr(ord("Α") + offset): name.title() for offset, name in enumerate(_GREEK.split())}
    | dict.fromkeys("‐‑‒–—―−", "-")
    | dict.fromkeys("‘’′`", "'")
    | dict.fromkeys("“”″", '"')
    | dict.fromkeys("→⟶", ">")
    | {"ß": "beta", "∆": "Delta"}
)
_UNSEEN = re.compile(rf"[{_MARKS}]|(?!\s)[{_INVISIBLE}]")
_JOINED_GREEK = "alpha|beta|gamma|delta|epsilon|kappa"
_ATOM = re.compile(rf"\d+|{_JOINED_GREEK}|(?:(?!{_JOINED_GREEK})[^\W\d_])+")
_ASCII_ATOM = re.compile(r"[0-9]+|[a-z]+")
_GREEK_NAME = re.compile(_JOINED_GREEK)

FUNCTION_WORDS = frozenset(
    """
    a about above after against all also although among an and any are as at be because been before being
    between both but by can could did do does due during each either few for from had has have he her here
    his how however i if in into is it its less many may might more most much must neither no nor not of on
    only or other our over per several she should since so some such than that the their them then there
    these they this those though three through thus to two under until up upon us very via was we were what
    when where whereas whether which while who whom whose will with within without would
    """.split()  # noqa: SIM905
)


def split_words(text: str, start: int = 0, end: int | None = None) -> list[tuple[int, int]]:
    """The offsets of each run of letters and digits, and of each other visible character."""
    return [word.span() for word in _WORD.finditer(text, start, len(text) if end is None else end)]


def cut_words(text: str, start: int, end: int) -> tuple[list[str], list[int], list[int]]:
    """The words that `split_words` finds, their starts and their ends. It is the quicker for a whole text."""
    stretch = text[start:end]
    parts = (_ASCII_WORD if stretch.isascii() else _WORD).split(stretch)
    offsets = list(accumulate(map(len, parts), initial=start))
    return parts[1::2], offsets[1:-1:2], offsets[2::2]


def fold(text: str) -> str:
    """Spell typeset text as the corpora and vocabularies do: "TNF‐α" is "TNF-alpha". Case is kept."""
    if text.isascii():
        return text
    # Trade marks would otherwise decompose into letters.
    decomposed = unicodedata.normalize("NFKD", text.replace("™", "®"))
    return _UNSEEN.sub("", decomposed).translate(_PLAIN)


def split_atoms(text: str) -> tuple[str, ...]:
    """`atoms` without the cache, for text that seldom recurs."""
    plain = fold(text).lower()
    return tuple((_ASCII_ATOM if plain.isascii() and not _GREEK_NAME.search(plain) else _ATOM).findall(plain))


_cached_atoms = recent(1 << 16)(split_atoms)


def atoms(word: str) -> tuple[str, ...]:
    """A word's runs of letters and of digits in lower case, so that "IL6" equals "IL-6" and "il 6"."""
    return _cached_atoms(word) if len(word) < 64 else split_atoms(word)
