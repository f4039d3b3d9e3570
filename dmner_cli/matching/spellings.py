"""Other spellings under which a dictionary may hold a name."""

import re
from collections.abc import Iterator

from dmner_cli.caching import recent
from dmner_cli.text.names import name_key, name_words, singular
from dmner_cli.text.organisms import SHORT_GENUS, binomial_alias, find_organisms, initial_alias

_ROMAN = dict(
    zip(["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x"], map(str, range(1, 11)), strict=True)
)
_ARABIC = {number: numeral for numeral, number in _ROMAN.items()}
_GREEK = {"alpha": "a", "beta": "b", "gamma": "g", "delta": "d", "epsilon": "e", "kappa": "k", "zeta": "z"}
_LATIN = {letter: name for name, letter in _GREEK.items()}
_GENE_PADDING = re.compile(
    r"^(?:(?:the|wild-type|mutant|recombinant|soluble|serum|total|phosphorylated) |(?:phospho|anti|pro|p)-)"
    r"|[ -](?:genes?|proteins?|mRNA|cDNA|promoter|locus|transcripts?|antigen|subunit|chain|family)$"
    r"|[ (]*[-+]/[-+]\)?$"
)
_CHEMICAL_PADDING = re.compile(
    r"(?<=[a-z]{4}) (?:(?:di)?hydrochloride|HCl|hydrobromide|(?:di)?sodium|potassium|calcium"
    r"|(?:bi)?sul(?:f|ph)ate|(?:chlor|brom)ide"
    r"|(?:acet|besyl|citr|decano|(?:di)?propion|fumar|glucon|lact|mal|male|mesyl|pamo|phosph|succin|(?:bi)?tartr"
    r"|tosyl)ate|(?:mono|di|tri)hydrate)$"
    r"|^\[\(?\d+\)?[A-Z]\][- ]?|^(?:[DLRSdl]|DL|dl|D,L|\((?:[RS+±-]|RS|\+/-)\))-(?=[A-Za-z]{5})"
)
_SPECIES_PADDING = re.compile(
    r"(?:,? (?:gen|sp|subsp|comb)\. nov\.?)+$| (?:strain|isolate|serotype|serovar|str\.) .*| spp?\.?$"
    r"| (?:plants?|seedlings?|larvae|strains?|isolates?)$"
)
_CELL_LINE_PADDING = re.compile(r"[ -]cells?(?: lines?)?$")
_SPECIES_PREFIX = re.compile(r"(?:hu|rh|si|sh|At|Dm|Ce|Sc|Sp|h|m|r|s|p|c-|x|d|y|z)-?(?=[A-Z][A-Za-z\d])")
_STRAIN = re.compile(r"((?:Candidatus )?[A-Z][a-z]*\.? [a-z]{3,}) (?!.*(?:virus|phage)).+")
_GENE_SUFFIX = re.compile(r"(?:(?<=[a-z]\d)|(?<=[a-z]\d\d))p$|(?<=\d)Delta$")
"""As yeast's proteins and deletions are written."""
_BRACKETED = re.compile(r"\s+\([^()]*\)")
_BRITISH = re.compile(r"[ao](?=e[a-z]{2})|(?<=[a-z]{2}o)u(?=r)")
_VOWELS = "aeiouy"
_LONGEST = 80
_MOST_WORDS = 3
"""In a longer name, the other words bring the encoder near enough in spite of a slip."""


def _unpadded(name: str, *paddings: re.Pattern[str]) -> list[str]:
    forms = [name]
    for padding in paddings:
        while (shorter := padding.sub("", forms[-1], count=1)) != forms[-1]:
            forms.append(shorter)
    return forms[1:]


def without_brackets(name: str) -> list[str]:
    return _unpadded(name, _BRACKETED)


def bare_chemical(name: str) -> list[str]:
    return _unpadded(name, _CHEMICAL_PADDING)


def bare_cell_line(name: str) -> list[str]:
    return _unpadded(name, _BRACKETED, _CELL_LINE_PADDING)


def bare_gene(name: str) -> list[str]:
    forms = [name, *without_brackets(name)]
    if (organism := next(find_organisms(name), None)) and organism[0] == 0:
        forms.append(forms[-1][organism[1] :].strip())
    forms += _unpadded(forms[-1], _GENE_PADDING)
    if affix := _SPECIES_PREFIX.match(forms[-1]) or _GENE_SUFFIX.search(forms[-1]):
        forms.append(forms[-1][: affix.start()] + forms[-1][affix.end() :])
    return forms[1:]


def bare_species(name: str) -> list[str]:
    forms = [name, *_unpadded(name, _BRACKETED, _SPECIES_PADDING)]
    return [*forms[1:], strain[1]] if (strain := _STRAIN.fullmatch(forms[-1])) else forms[1:]


def _reworded(name: str, *tables: dict[str, str]) -> Iterator[str]:
    first, *rest = name_words(name)
    for table in tables:
        if not table.keys().isdisjoint(rest):
            yield " ".join([first, *(table.get(word, word) for word in rest)])


def in_singular(name: str) -> str:
    head, space, last = name.rpartition(" ")
    return head + space + singular(last)


def usual_spellings(name: str) -> Iterator[str]:
    """Number, numerals and British spelling, in which names of every type vary."""
    yield in_singular(name)
    if name[-3:].isalpha() and name[-3:].islower():
        yield name + "s"
    yield from _reworded(name, _ROMAN, _ARABIC)
    if not name.isupper():
        yield (american := _BRITISH.sub("", name).replace("sulph", "sulf"))
        yield in_singular(american)


def other_greek(name: str) -> Iterator[str]:
    return _reworded(name, _GREEK, _LATIN)


def as_acid(name: str) -> Iterator[str]:
    if " " not in name and name.endswith("ate"):
        yield f"{name.removesuffix('ate')}ic acid"


def as_taxon(name: str) -> Iterator[str]:
    if short := SHORT_GENUS.fullmatch(name):
        yield initial_alias(short[1], short[2])
    yield f"common {in_singular(name)}"
    # "Dengue" is short for its virus, but a Latin name before "virus" is the host's.
    if not (short or binomial_alias(name)):
        yield f"{name} virus"


def misspelt_keys(name: str, *, vowels: bool) -> set[str]:
    """The `name_key` of each name that a slip could have turned into this one.

    A slip moves a letter, doubles one or fails to, or drops a vowel. With `vowels`, it may also add or
    change a vowel.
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


@recent(1 << 14)
def markers(name: str) -> frozenset[str]:
    """The numbers and lone letters that tell the members of a family apart, however they are written."""
    words = (_GREEK.get(word, _ROMAN.get(word, word)) for word in name_words(name))
    return frozenset(word for word in words if len(word) == 1 or word.isdigit())
