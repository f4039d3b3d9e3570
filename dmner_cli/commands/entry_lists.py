"""Read the DICT options of the commands that work on entries, and need no index."""

from collections.abc import Iterable, Mapping

from dmner_cli.errors import DmnerError
from dmner_cli.records import Entry


def read_entries(
    sources: Iterable[str] | None, type_map: Mapping[str, str], default_type: str | None = None
) -> list[Entry]:
    from dmner_cli.matching import dictionary_entries

    entries: list[Entry] = []
    for source in sources or ():
        before = len(entries)
        entries += dictionary_entries(source, default_type=default_type, type_map=type_map)
        if len(entries) == before:
            raise DmnerError(
                f"{source}: this holds no entries; give a vocabulary, a list of names, or annotated documents"
            )
    return entries
