"""Mentions that name several things at once: "breast and ovarian cancer", "BRCA1/2"."""

import re

from dmner_cli.text.words import fold

_JOINER = re.compile(r"\s*,?\s+(?:and/or|and|or|&|as well as)\s+|,\s+|\s*/\s*|(?<=\d),(?=\d+$|\d+,)")
_SUFFIX = r"(?:\d{1,3}[A-Za-z]?|[A-Za-z]\d{0,2}|[IVX]{1,4}|alpha|beta|gamma|delta|epsilon)"
_BARE_SUFFIX = re.compile(rf"-?({_SUFFIX})((?: [a-z]+)*)")
_STEMS = {
    "digit": re.compile(r"(.*\D)\d+[A-Za-z]?"),
    "greek": re.compile(r"(.+?)(?:alpha|beta|gamma|delta|epsilon)"),
    "letter": re.compile(r"(.+?)(?:(?<![A-Z])[IVX]{1,4}|[A-Za-z])"),
    "letter and digit": re.compile(r"(.+)[A-Za-z]\d+"),
}
_RANGE = re.compile(r"(.*[A-Za-z][- ]?)(\d)(?:-| to -?)(\d)")
_PREPOSITION = re.compile(r".*\b(?:of|in|to)(?: the)? ")
_COMBINING = re.compile(r"[a-z]{2,}?[oa](?=[a-z]{5})")
_MOST_PARTS = 8
_LONGEST = 150


def _stem(first: str, suffix: str) -> str | None:
    if suffix[0].isdigit():
        kind = "digit"
    elif suffix[-1].isdigit():
        kind = "letter and digit"
    else:
        kind = "greek" if len(suffix) > 3 and suffix.islower() else "letter"
    found = _STEMS[kind].fullmatch(first)
    return found[1] if found else None


def conjuncts(name: str) -> list[list[str]]:
    """The ways to read a name as a list of names, the fullest first. Empty if it is not a list."""
    if len(name) > _LONGEST:
        return []
    name = fold(name)
    if (span := _RANGE.fullmatch(name)) and 1 < int(span[3]) - int(span[2]) < _MOST_PARTS:
        return [[f"{span[1]}{number}" for number in range(int(span[2]), int(span[3]) + 1)]]
    parts = _JOINER.split(name)
    if not 2 <= len(parts) <= _MOST_PARTS or not all(parts):
        return []
    first, *rest = parts
    suffixes = [found for part in rest if (found := _BARE_SUFFIX.fullmatch(part))]
    if len(suffixes) == len(rest) and (stem := _stem(first, suffixes[0][1])):
        head = suffixes[-1][2]
        return [[first + head, *(stem + suffix[1] + head for suffix in suffixes)]]
    *leading, last = parts
    readings = []
    if lead := _PREPOSITION.match(first):  # "cancer of the breast and ovary"
        readings.append([first, *(lead[0] + part.removeprefix("the ") for part in rest)])
    if all(part.endswith("-") for part in leading):  # "hepato- and nephrotoxicity"
        for prefix in (re.match(r"\w+-|hyper|hypo", last), _COMBINING.match(last)):
            if prefix:
                readings.append([*(part[:-1] + last[prefix.end() :] for part in leading), last])
    words = last.split()
    for cut in range(1, len(words)):  # "breast and ovarian cancer"
        readings.append([*(" ".join([part, *words[cut:]]) for part in leading), last])
    words = first.split()
    if len(words) > 1:  # "liver damage and failure"
        readings.append([first, *(" ".join([*words[:-1], part]) for part in rest)])
    return [*readings, parts]
