"""When two spellings are one name.

Indexes store `name_hash`, and encoders hashes of `name_words`: changing either needs a new format version.
"""

import re
from hashlib import blake2b

from dmner_cli.caching import recent
from dmner_cli.text.words import split_atoms

WORDY = re.compile(r"[a-z]{4}")
"""Found in a name that is made of words, and not in a symbol."""
_EMPTY_HASH = blake2b(digest_size=8)
_POSSESSIVE = re.compile(r"['’′`](?<=[^\W\d].)s\b")
_NOT_PLAIN = re.compile(r"['`]|[0-9][^A-Za-z0-9]+[0-9]")
_SIGNS = bytes(code for code in range(128) if not chr(code).isalnum())


def _words(name: str) -> tuple[str, ...]:
    return split_atoms(name if name.isalnum() else _POSSESSIVE.sub("", name))


@recent(1 << 15)
def name_words(name: str) -> tuple[str, ...]:
    """A name's runs of letters and of digits in lower case, less any possessive."""
    return _words(name)


def _key(name: str) -> str:
    if name.isascii() and not _NOT_PLAIN.search(name):  # A quicker equal of the rest, for most names.
        return name.encode().translate(None, _SIGNS).decode().lower() or name
    key = ""
    for word in _words(name):
        # "1,2-diol" is not "12-diol".
        key += f" {word}" if word[0].isdigit() and key[-1:].isdigit() else word
    return key or name


@recent(1 << 15)
def name_key(name: str) -> str:
    """Equal for names that differ only in case, spacing, punctuation or the spelling of a Greek letter."""
    return _key(name)


def name_hash(name: str) -> int:
    """`name_key` in 63 bits, which is enough that two of ten million names are unlikely to collide."""
    return key_hash(_key(name))


def key_hash(key: str) -> int:
    state = _EMPTY_HASH.copy()  # Quicker than a new one.
    state.update(key.encode("utf-8", "replace"))
    return int.from_bytes(state.digest(), "little") >> 1


def singular(word: str) -> str:
    """Undo a regular plural ending. A symbol such as "RAS" is not a plural, though "NSAIDs" is."""
    if len(word) < 4 or not word.endswith("s") or word.endswith(("ss", "us", "is")):
        return word
    if word.endswith("ies"):
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "shes", "xes", "viruses", "toes")) else word[:-1]
