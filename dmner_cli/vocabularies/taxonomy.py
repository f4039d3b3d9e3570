"""NCBI Taxonomy's names.dmp, and the tree in nodes.dmp."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from dmner_cli.formats.source import Source, open_source
from dmner_cli.records import Entry, canonical_type
from dmner_cli.vocabularies.downloads import companion
from dmner_cli.vocabularies.links import Link
from dmner_cli.vocabularies.options import SourceOptions
from dmner_cli.vocabularies.rows import AGAIN, checked_lines, concept

# Citations, specimen numbers and the names of other taxa.
_NOT_NAMES = {"authority", "type material", "in-part", "includes", "blast name"}
_ROOT = "1"


def _rows(source: Source) -> Iterator[list[str]]:
    for number, line in checked_lines(source):
        cells = line.rstrip().removesuffix("\t|").split("\t|\t")
        if len(cells) == 4 and line.rstrip().endswith("\t|") and cells[0].isdecimal():
            yield cells
        elif line.strip():
            raise source.fault(f"this is not a row of names.dmp, which has four fields; {AGAIN}", number)


def _links(path: Path) -> Iterator[Link]:
    with open_source(path) as source:
        for number, line in checked_lines(source):
            cells = line.split("\t|\t", 2)
            if len(cells) == 3 and line.rstrip().endswith("\t|") and (cells[0] + cells[1]).isdecimal():
                yield Link(f"NCBITaxon:{cells[0]}", (f"NCBITaxon:{cells[1]}",))
            elif line.strip():
                raise source.fault(f"this is not a row of nodes.dmp; {AGAIN}", number)


def read_taxonomy(
    source: Source, options: SourceOptions, path: Path, others: Sequence[Path]
) -> Iterator[Entry | Link]:
    if options.hierarchy and (nodes := companion("NODES.DMP", path, others)):
        yield from _links(nodes)
    kind = canonical_type("Species", options.type_map)
    for number, group in groupby(_rows(source), lambda row: row[0]):
        rows = sorted(group, key=lambda row: row[3] != "scientific name")
        if number != _ROOT:
            yield from concept(
                (row[1] for row in rows if row[3] not in _NOT_NAMES), kind, f"NCBITaxon:{number}"
            )
