"""Characters that authors type in place of others which look the same, and which NFKC leaves alone.

Model folders of format 2 store hashes of folded names, so folding more characters needs a new model format.
"""

import re
import unicodedata
from contextlib import suppress
from functools import cache

# Listed, so that the table does not grow with Python's edition of Unicode.
_BLOCKS = (0x80, 0x300), (0x1D00, 0x1F00), (0x2000, 0x2400), (0x2C60, 0x2C80), (0xA720, 0xA7C0)
_NAMED_AS_GREEK = re.compile(r"(?:LATIN (SMALL|CAPITAL) LETTER|APL FUNCTIONAL SYMBOL) ([A-Z]{2,})")
_NAMED_AS_PUNCTUATION = {
    "'": re.compile(r"MODIFIER LETTER (?:APOSTROPHE|PRIME|\w+ COMMA|VERTICAL LINE)|ACUTE ACCENT|.* SALTILLO"),
    "-": re.compile(r"MODIFIER LETTER MINUS SIGN|HYPHEN BULLET"),
}
_NAMED_OTHERWISE = {
    "LATIN SMALL LETTER OPEN E": "ε",
    "LATIN CAPITAL LETTER OPEN E": "ε",
    "LATIN SMALL LETTER KRA": "κ",
    "LATIN LETTER SMALL CAPITAL K": "κ",
    "CYRILLIC SMALL LETTER KA": "κ",
    "LATIN SMALL LETTER RAMS HORN": "γ",
    "LATIN CAPITAL LETTER GAMMA": "γ",
    "LATIN SMALL LETTER Y WITH HOOK": "γ",
    "WHITE UP-POINTING TRIANGLE": "Δ",
    "WHITE UP-POINTING SMALL TRIANGLE": "Δ",
}
_SHAPED_AS_LATIN = {
    "GREEK CAPITAL": "ALPHA:A BETA:B EPSILON:E ZETA:Z ETA:H IOTA:I KAPPA:K MU:M NU:N OMICRON:O RHO:P TAU:T "
    "CHI:X",
    "CYRILLIC CAPITAL": "A:A VE:B IE:E KA:K EM:M EN:H O:O ER:P ES:C TE:T HA:X",
    "CYRILLIC SMALL": "A:a IE:e O:o ER:p ES:c HA:x",
}
# Words that are truly Cyrillic or Greek keep their letters.
_FOREIGN_WORD = re.compile(r"((?<![Ѐ-ӿ])[Ѐ-ӿ]*[БГДЖЗИЙЛПФЦ-Ябгджзийлпфц-я][Ѐ-ӿ]*|[Α-Ω][ά-ώ]{3,})")


@cache
def _table() -> dict[int, str]:
    table = {ord(unicodedata.lookup(name)): plain for name, plain in _NAMED_OTHERWISE.items()}
    for script, pairs in _SHAPED_AS_LATIN.items():
        for name, plain in (pair.split(":") for pair in pairs.split()):
            table[ord(unicodedata.lookup(f"{script} LETTER {name}"))] = plain
    for code in (code for block in _BLOCKS for code in range(*block)):
        name = unicodedata.name(chr(code), "")
        # Icelandic's eth and thorn are not Greek names, so the look-up passes over them.
        if greek := _NAMED_AS_GREEK.fullmatch(name):
            with suppress(KeyError):
                table.setdefault(code, unicodedata.lookup(f"GREEK {greek[1] or 'SMALL'} LETTER {greek[2]}"))
        for plain, pattern in _NAMED_AS_PUNCTUATION.items():
            if pattern.fullmatch(name):
                table[code] = plain
    return table


@cache
def _any_lookalike() -> re.Pattern[str]:
    return re.compile(f"[{''.join(map(chr, _table()))}]")


def fold_lookalikes(text: str) -> str:
    """Put the character that was meant for each look-alike, one for one, so that offsets hold."""
    if text.isascii() or not _any_lookalike().search(text):
        return text
    parts = _FOREIGN_WORD.split(text)
    parts[::2] = [part.translate(_table()) for part in parts[::2]]
    return "".join(parts)
