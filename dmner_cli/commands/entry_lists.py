"""Read the DICT options of the commands that work on entries, and need no index."""

from collections.abc import Iterable, Mapping

from dmner_cli.records import Entry


def read_entries(
    sources: Iterable[str] | None, type_map: Mapping[str, str], default_type: str | None = None
) -> list[Entry]:
    from dmner_cli.matching import dictionary_entries

    return [
        entry
        for source in sources or ()
        for entry in dictionary_entries(source, default_type=default_type, type_map=type_map)
    ]
