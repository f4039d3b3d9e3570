"""Other spellings under which a dictionary may hold a name."""

import re
from collections.abc import Iterator

from dmner_cli.text.names import name_key, name_words, singular
from dmner_cli.text.organisms import SHORT_GENUS, binomial_alias, find_organisms, initial_alias
from dmner_cli.text.words import fold

_ROMAN = dict(
    zip(["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x"], map(str, range(1, 11)), strict=True)
)
_ARABIC = {number: numeral for numeral, number in _ROMAN.items()}
_GREEK = {"alpha": "a", "beta": "b", "gamma": "g", "delta": "d", "epsilon": "e", "kappa": "k", "zeta": "z"}
_LATIN = {letter: name for name, letter in _GREEK.items()}
_PADDING = {
    "Gene": re.compile(
        r"^(?:(?:the|wild-type|mutant|recombinant|soluble|serum|total|phosphorylated) "
        r"|(?:phospho|anti|pro|p)-)"
        r"|[ -](?:genes?|proteins?|mRNA|cDNA|promoter|locus|transcripts?|antigen|subunit|chain)$"
        r"|[ (]*[-+]/[-+]\)?$"
    ),
    "Chemical": re.compile(
        r" (?:(?:di)?hydrochloride|HCl|hydrobromide|sulfate|sulphate|sodium"
        r"|maleate|mesylate|tartrate|citrate)$"
        r"|^\[\(?\d+\)?[A-Z]\][- ]?| (?:mono|di|tri)hydrate$| (?:fumarate|besylate|dipropionate)$"
        r"|^(?:[DLRSdl]|DL|dl|D,L|\((?:[RS+±-]|RS|\+/-)\))-(?=[A-Za-z]{5})"
    ),
    "Species": re.compile(
        r"(?:,? (?:gen|sp|subsp|comb)\. nov\.?)+$| (?:strain|isolate|serotype|serovar|str\.) .*| spp?\.?$"
        r"| (?:plants?|seedlings?|larvae|strains?|isolates?)$"
    ),
    "CellLine": re.compile(r"[ -]cells?(?: lines?)?$"),
}
_SPECIES_PREFIX = re.compile(r"(?:hu|rh|h|m|r|s|p|c-|x|d|y)-?(?=[A-Z][A-Za-z\d])")
_STRAIN = re.compile(r"((?:Candidatus )?[A-Z][a-z]*\.? [a-z]{3,}) (?!.*(?:virus|phage)).+")
_BRACKETED = re.compile(r"\s*\([^()]*\)")
_BRITISH = re.compile(r"[ao](?=e[a-z]{2})|(?<=[a-z]{2}o)u(?=r)")
_VOWELS = "aeiouy"
_LONGEST = 80
_MOST_WORDS = 3
"""In a longer name, the other words bring the encoder near enough in spite of a slip."""


def _unpadded(name: str, kind: str) -> Iterator[str]:
    """The name, then less and less of it."""
    yield name
    if (shorter := _BRACKETED.sub("", name)) != name and kind != "Chemical" and " (" in name:
        yield (name := shorter)
    if kind == "Gene" and (organism := next(find_organisms(name), None)) and organism[0] == 0:
        yield (name := name[organism[1] :].strip())
    while kind in _PADDING and (shorter := _PADDING[kind].sub("", name, count=1)) != name:
        yield (name := shorter)
    if kind == "Gene" and (prefix := _SPECIES_PREFIX.match(name)):
        yield name[prefix.end() :]
    if kind == "Gene" and re.fullmatch(r"[A-Z][a-z]{2}\d+p", name):  # A yeast gene's protein.
        yield name[:-1]
    if kind == "Species" and (strain := _STRAIN.fullmatch(name)):
        yield strain[1]


def spellings(name: str, kind: str) -> Iterator[str]:
    """Spellings that mean the same as a name of this type, the surest first."""
    if len(name) > 3 * _LONGEST:
        return
    for form in filter(name_words, _unpadded(fold(name), kind)):
        yield form
        *head, last = form.split()
        yield " ".join([*head, singular(last)])
        if last.isalpha() and last.islower():
            yield form + "s"
        words = name_words(form)
        if len(words) > 1:
            for table in (_ROMAN, _ARABIC, *((_GREEK, _LATIN) if kind == "Gene" else ())):
                yield " ".join([words[0], *(table.get(word, word) for word in words[1:])])
        if not form.isupper():
            yield _BRITISH.sub("", form).replace("sulph", "sulf")
        if kind == "Chemical" and not head and last.endswith("ate"):
            yield f"{last.removesuffix('ate')}ic acid"
        if kind == "Species":
            if short := SHORT_GENUS.fullmatch(form):
                yield initial_alias(short[1], short[2])
            yield f"common {' '.join([*head, singular(last)])}"
            # "Dengue" is short for its virus, but a Latin name before "virus" is the host's.
            if not (short or binomial_alias(form)):
                yield f"{form} virus"


def misspelt_keys(name: str, *, vowels: bool) -> set[str]:
    """The `name_key` of each name that a slip could have turned into this one.

    A slip moves a letter, doubles one or fails to, or drops a vowel. With `vowels`, it may also add or
    change a vowel, which among chemicals would make an alkene of an alkane.
    """
    key, keys = name_key(name), set[str]()
    if not 6 <= len(key) <= _LONGEST or name.isupper() or len(name_words(name)) > _MOST_WORDS:
        return keys
    for word in name_words(name):
        if len(word) < 5 or not word.isalpha():
            continue
        before, _, after = key.partition(word)
        edits = {word + "e", word.removesuffix("e")}
        for place in range(1, len(word)):
            start, letter, end = word[:place], word[place], word[place + 1 :]
            edits |= {start + end[:1] + letter + end[1:], start + letter * 2 + end}
            edits.update(start + vowel + letter + end for vowel in _VOWELS if len(word) > 5)
            if start.endswith(letter):
                edits.add(start + end)
            if vowels:
                edits |= {start + end[:2] + letter + end[2:], start + end[1:2] + letter + end[:1] + end[2:]}
                if letter in _VOWELS and len(word) > 6:
                    edits.update(start + vowel + end for vowel in ["", *_VOWELS])
        keys.update(before + edit + after for edit in edits)
    return keys - {key}


def markers(name: str) -> frozenset[str]:
    """The numbers and lone letters that tell the members of a family apart, however they are written."""
    words = (_GREEK.get(word, _ROMAN.get(word, word)) for word in name_words(name))
    return frozenset(word for word in words if len(word) == 1 or word.isdigit())
