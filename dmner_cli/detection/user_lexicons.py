"""Users' dictionaries as lexicons, cached by content."""

import logging
from collections.abc import Iterable
from contextlib import suppress
from functools import reduce
from typing import Any
from zipfile import BadZipFile

from dmner_cli.detection.inputs import FORMAT_VERSION
from dmner_cli.detection.lexicon import Lexicon
from dmner_cli.records import Entry
from dmner_cli.storage import atomically
from dmner_cli.terminology.cache import cache_folder, evict, mark_used
from dmner_cli.terminology.dictionaries import dictionary_entries, identity, is_pipe
from dmner_cli.text.lookalikes import fold_lookalikes

log = logging.getLogger(__name__)

_WORTH_CACHING = 50_000


def _lexicon_of(source: str, version: int, **reading: Any) -> Lexicon:
    entries: Iterable[Entry] = dictionary_entries(source, **reading)
    if version > 1:
        entries = (e if e.name.isascii() else e._replace(name=fold_lookalikes(e.name)) for e in entries)
    if is_pipe(source):
        return Lexicon.from_entries(entries)
    cached = cache_folder() / "lexicons" / f"{identity([source], version, sorted(reading.items()))}.npz"
    mark_used(cached)
    with suppress(OSError, ValueError, EOFError, BadZipFile):
        return Lexicon.load(cached)
    lexicon = Lexicon.from_entries(entries)
    if len(lexicon.keys) >= _WORTH_CACHING:
        with suppress(OSError), atomically(cached) as draft:
            lexicon.save(draft)
        evict(cached)
    return lexicon


def extended(
    lexicon: Lexicon,
    sources: Iterable[str],
    *,
    new_types: bool,
    version: int = FORMAT_VERSION,
    **reading: Any,
) -> Lexicon:
    """Add the names that `dictionary_entries` reads. Only training can teach a model to use `new_types`."""

    def add(known: Lexicon, source: str) -> Lexicon:
        added = _lexicon_of(source, version, **reading)
        if not new_types and (unused := [kind for kind in added.types if kind not in known.types]):
            log.warning(
                "%s: the model's lexicon has no type %s, so those names cannot steer it; "
                "tag them with --always, or rename the type with --map-type",
                source,
                ", ".join(unused),
            )
        return known.merged(added, new_types=new_types)

    return reduce(add, sources, lexicon)
