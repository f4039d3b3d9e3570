"""Users' dictionaries as lexicons, cached by content."""

import logging
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import reduce
from hashlib import sha256
from pathlib import Path
from zipfile import BadZipFile

from dmner_cli import __version__
from dmner_cli.detection.lexicon import Lexicon
from dmner_cli.matching import dictionary_entries
from dmner_cli.storage import BUNDLED_DICTIONARIES, atomically, cache_folder, checksum

log = logging.getLogger(__name__)

_WORTH_CACHING = 50_000


def _lexicon_of(source: str, default_type: str | None, type_map: Mapping[str, str]) -> Lexicon:
    entries = dictionary_entries(source, default_type=default_type, type_map=type_map)
    path = BUNDLED_DICTIONARIES if source == "default" else Path(source)
    if not (path.is_file() or path.is_dir()):  # A pipe can be read only once.
        return Lexicon.from_entries(entries)
    key = repr((__version__, checksum(path), default_type, sorted(type_map.items())))
    cached = cache_folder() / "lexicons" / f"{sha256(key.encode()).hexdigest()[:32]}.npz"
    with suppress(OSError, ValueError, EOFError, BadZipFile):
        return Lexicon.load(cached)
    lexicon = Lexicon.from_entries(entries)
    if len(lexicon.keys) >= _WORTH_CACHING:
        with suppress(OSError), atomically(cached) as draft:
            lexicon.save(draft)
    return lexicon


def extended(
    lexicon: Lexicon,
    sources: Iterable[str],
    *,
    default_type: str | None = None,
    type_map: Mapping[str, str] | None = None,
    new_types: bool,
) -> Lexicon:
    """Add each dictionary's names. Only training can teach a model to use `new_types`."""

    def add(known: Lexicon, source: str) -> Lexicon:
        added = _lexicon_of(source, default_type, type_map or {})
        if not new_types and (unused := [kind for kind in added.types if kind not in known.types]):
            log.warning(
                "%s: the model's lexicon has no type %s, so those names cannot steer it; "
                "tag them with --always, or rename the type with --map-type",
                source,
                ", ".join(unused),
            )
        return known.merged(added, new_types=new_types)

    return reduce(add, sources, lexicon)
