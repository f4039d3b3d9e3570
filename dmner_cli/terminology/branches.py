"""The entries that lie under some roots, for `index --under`."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import orjson

from dmner_cli.errors import DmnerError
from dmner_cli.records import Entry
from dmner_cli.terminology.ancestry import Hierarchy, Vocabulary, split_concepts
from dmner_cli.terminology.link_table import LinkSorter, map_table


@contextmanager
def branches(
    groups: Sequence[Iterator[Entry]], links: LinkSorter, under: Sequence[str], sources: Sequence[str]
) -> Iterator[list[Iterator[Entry]]]:
    """What is kept of each group. Entries wait on disk, since a parent may come last and a pipe only once."""

    def kept(path: Path) -> Iterator[Entry]:
        with path.open("rb") as file:
            for name, kind, identifier, taxon, xrefs in map(orjson.loads, file):
                if identifier.lower().startswith(prefixes) or (roots and hierarchy.within(identifier, roots)):
                    yield Entry(name, kind, identifier, taxon, tuple(xrefs))

    written = split_concepts(under)
    prefixes = tuple(each.lower() for each in written if each.endswith(":"))
    concepts = [each for each in written if not each.endswith(":")]
    with tempfile.TemporaryDirectory(prefix="dmner-entries-") as scratch:
        waiting = [Path(scratch) / str(number) for number in range(len(groups))]
        for path, entries in zip(waiting, groups, strict=True):
            with path.open("wb") as file:
                file.writelines(orjson.dumps(tuple(entry)) + b"\n" for entry in entries if entry.id)
        with (table := Path(scratch) / "links").open("wb") as file:
            file.writelines(links.lines(every_name=True))
        hierarchy = Hierarchy([Vocabulary(", ".join(sources), map_table(table), None)])
        try:
            roots = hierarchy.resolve_all(concepts)
        except DmnerError as error:
            remedy = "give a term's ID or its preferred name, or a prefix such as HP:"
            raise DmnerError(f"{str(error).rpartition(';')[0]}; {remedy}") from None
        yield [kept(path) for path in waiting]
