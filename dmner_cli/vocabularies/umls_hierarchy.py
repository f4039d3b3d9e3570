"""The hierarchies of UMLS's sources, from MRHIER.RRF or MRREL.RRF.

Each source's tree is kept apart, as places. Joined at their concepts, they would put nearly everything
under everything, since one source's parent is often another's child.
"""

from collections.abc import Callable, Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from dmner_cli.vocabularies.downloads import open_whole
from dmner_cli.vocabularies.links import PLACE, Link
from dmner_cli.vocabularies.rows import rrf_rows

_STRICT = {"isa", "inverse_isa", "has_tradename", "tradename_of"}
"""Of the loosely broader and narrower relations (RB, RN), those that are a kind of another."""


def _holds(concept: str, place: str) -> tuple[Link, Link]:
    return Link(concept, (place,)), Link(place, label=concept)


def atom_links(cui: str, aui: str) -> tuple[Link, Link]:
    return _holds(f"UMLS:{cui}", PLACE + aui)


def read_paths(path: Path, is_chosen: Callable[[str], bool], above: set[str]) -> Iterator[Link]:
    """MRHIER's links between atoms. Those that are `above` another are collected, for MRCONSO to place."""
    steps: set[str] = set()
    with open_whole(path) as source:
        rows = (row for row in rrf_rows(source, 9) if is_chosen(row[4]))
        for (cui, aui), group in groupby(rows, itemgetter(0, 1)):
            paths = [list(filter(None, (row[6] or row[3]).split("."))) for row in group]
            yield from atom_links(cui, aui)
            yield Link(PLACE + aui, tuple({PLACE + atoms[-1]: None for atoms in paths if atoms}))
            for atoms in paths:
                above.update(atoms)
                while len(atoms) > 1 and (step := f"{atoms[-2]}.{atoms[-1]}") not in steps:
                    steps.add(step)
                    yield Link(PLACE + atoms.pop(), (PLACE + atoms[-1],))


def _narrower_and_broader(row: list[str]) -> tuple[str, str] | None:
    """A row's relation is that of its second concept to its first."""
    first, relation, second, detail = row[0], row[3], row[4], row[7]
    if relation in ("RB", "RN") and (detail in _STRICT or (row[10] == "MSH" and detail.startswith("mapped"))):
        relation = "PAR" if relation == "RB" else "CHD"
    if relation not in ("PAR", "CHD") or first == second or row[14] not in ("N", ""):
        return None
    return (first, second) if relation == "PAR" else (second, first)


def read_relations(path: Path, is_chosen: Callable[[str], bool]) -> Iterator[Link]:
    with open_whole(path) as source:
        for _, rows in groupby(rrf_rows(source, 16), itemgetter(0)):
            links: dict[Link, None] = {}
            for row in rows:
                if (pair := _narrower_and_broader(row)) and is_chosen(row[10]):
                    lower, upper = (f"{PLACE}{row[10]}/{cui}" for cui in pair)
                    found = (
                        Link(lower, (upper,)),
                        *_holds(f"UMLS:{pair[0]}", lower),
                        *_holds(f"UMLS:{pair[1]}", upper),
                    )
                    links.update(dict.fromkeys(found))
            yield from links
