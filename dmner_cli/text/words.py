"""Words: the units on whose edges mentions start and end.

Model folders store hashes of `atoms`, so a change to what these functions return needs a new model format.
"""

import re
import unicodedata
from functools import lru_cache

_MARKS = r"\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff\ufe00-\ufe0f\ufe20-\ufe2f"
_INVISIBLE = r"\x00-\x1f\x7f-\x9f\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff"
# These scripts put no space around a Latin name, so each of their characters stands alone.
_UNSPACED = r"\u0e00-\u0eff\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff"
_LETTER = rf"[^\W_{_UNSPACED}]"
_WORD = re.compile(rf"{_LETTER}+(?:[{_MARKS}]+{_LETTER}*|\xad{_LETTER}+)*|[^\s{_INVISIBLE}]")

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


def split_words(text: str, start: int = 0, end: int | None = None) -> list[tuple[int, int]]:
    """The offsets of each run of letters and digits, and of each other visible character."""
    return [word.span() for word in _WORD.finditer(text, start, len(text) if end is None else end)]


def fold(text: str) -> str:
    """Spell typeset text as the corpora and vocabularies do: "TNF‐α" is "TNF-alpha". Case is kept."""
    if text.isascii():
        return text
    # Trade marks would otherwise decompose into letters.
    decomposed = unicodedata.normalize("NFKD", text.replace("™", "®"))
    return _UNSEEN.sub("", decomposed).translate(_PLAIN)


@lru_cache(maxsize=1 << 16)
def _atoms(word: str) -> tuple[str, ...]:
    return tuple(_ATOM.findall(fold(word).lower()))


def atoms(word: str) -> tuple[str, ...]:
    """A word's runs of letters and of digits in lower case, so that "IL6" equals "IL-6" and "il 6"."""
    return _atoms(word) if len(word) < 64 else _atoms.__wrapped__(word)
