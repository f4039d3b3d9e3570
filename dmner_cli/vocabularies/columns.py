"""What each column of a user's table holds: by its heading, by a flag, or by its position."""

import logging
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from dmner_cli.formats.source import Source
from dmner_cli.records import BUNDLED_TYPES, OTHER, canonical_type
from dmner_cli.vocabularies.options import SourceOptions
from dmner_cli.vocabularies.rows import Row

log = logging.getLogger(__name__)

HEADINGS = {
    "name": "name names term terms preferredname preferredterm entityname termname",
    "type": "type types entitytype category class",
    "id": "id ids identifier curie conceptid termid code cui",
    "taxon": "taxon taxid taxonid",
    "synonyms": "synonyms synonym aliases alias",
    "xrefs": "xrefs xref crossreferences",
    "parents": "parents parent parentid parentids broader",
}
LISTS = ("synonyms", "xrefs", "parents")
"""These may have several columns, and several values in a cell."""
IDENTIFIER = re.compile(r"\w+:\S*\d\S*|[A-Z]{0,4}[-_]?\d{3,}|\d+")
_FIELDS = {heading: field for field, headings in HEADINGS.items() for heading in headings.split()}
_UNHEADED = ["name", "type", "id", "taxon"]
_SUBJECT = (
    "drug|disease|gene|protein|chemical|compound|species|concept|entity|term|ontology|lab|internal|local"
)
_VOCABULARIES = {
    "MESH": "mesh",
    "UMLS": "umls",
    "NCBIGene": "entrez|entrezgene|ncbigene",
    "NCBITaxon": "ncbitaxonomy",
    "HP": "hpo?",
    "DOID": "do|doid",
    "SNOMEDCT": "snomed|snomedct",
    "NCIT": "ncit?",
    "PUBCHEM": "pubchem",
    **{
        name: name.lower()
        for name in ("CHEBI", "OMIM", "HGNC", "MONDO", "DRUGBANK", "RXNORM", "MedDRA", "CAS")
    },
    **{
        name: name.lower()
        for name in ("UniProt", "Ensembl", "Cellosaurus", "Orphanet", "ATC", "ICD10", "EFO")
    },
}
_ID_WORD = "(?:ids?|identifiers?|codes?|cui|cid|ui|uniqueid|accession|number|no)"
_LIKELY = {
    "synonyms": re.compile(
        rf"(?:{_SUBJECT}|exact|other)?(?:synonyms?|alias(?:es)?|abbreviations?|acronyms?"
        r"|(?:alt|alternative|alternate|other|brand|trade)(?:names?|terms?))\d*"
    ),
    "name": re.compile(rf"(?:{_SUBJECT}|preferred|generic|canonical|standard)(?:name|term|label)"),
    "id": re.compile(rf"(?:{_SUBJECT}){_ID_WORD}"),
    "xrefs": re.compile(r"xrefs?\d+"),
}
_FLAGS = "--name-column, --type-column, --id-column or --synonym-column"
ADD_HEADER = f"start the table with a header row such as name, type, id, or give dmner index {_FLAGS}"


class Columns(NamedTuple):
    fields: list[str]
    """For each column, a field of an entry, or nothing."""
    header: list[str]
    skipped: int
    """How many rows come before the entries."""
    prefixes: Mapping[int, str]
    """The vocabulary of each column that is named after one."""


def _key(heading: str) -> str:
    return "".join(filter(str.isalnum, heading)).lower()


def field_of(heading: str) -> str:
    return _FIELDS.get(_key(heading), "")


def _vocabulary(heading: str, *, alone: bool = True) -> str:
    endings = f"(?:{_ID_WORD}){'?' * alone}"
    return next(
        (
            name
            for name, spelt in _VOCABULARIES.items()
            if re.fullmatch(f"(?:{spelt}){endings}", _key(heading))
        ),
        "",
    )


def likely_field(heading: str) -> str:
    """A heading's field, also where it is worded freely, as "MeSH ID" or "Synonym 2"."""
    likely = (field for field, shape in _LIKELY.items() if shape.fullmatch(_key(heading)))
    return field_of(heading) or next(likely, "") or ("id" if _vocabulary(heading, alone=False) else "")


def is_known_type(cell: str, options: SourceOptions) -> bool:
    known = (*BUNDLED_TYPES, OTHER, options.default_type, *options.type_map, *options.type_map.values())
    return cell in known or canonical_type(cell) in known


def _is_header(cells: list[str], first: bool) -> bool:
    exact, likely = (set(map(read, filter(None, cells))) for read in (field_of, likely_field))
    return ("name" in likely and len(likely - {""}) > 1) or ("name" in exact and (first or exact == {"name"}))


def _position(wanted: str, header: Sequence[str]) -> int | None:
    keys = list(map(_key, header))
    if wanted in header or _key(wanted) in filter(None, keys):
        return header.index(wanted) if wanted in header else keys.index(_key(wanted))
    return int(wanted) - 1 if _is_number(wanted) else None


def _is_number(column: str) -> bool:
    return bool(re.fullmatch(r"[1-9]\d{0,3}", column))


def _chosen(options: SourceOptions, header: Sequence[str]) -> dict[int, str]:
    found = ((_position(wanted, header), field) for field, wanted in options.columns)
    return {position: field for position, field in found if position is not None}


def _headed(source: Source, row: Row, skipped: int, options: SourceOptions) -> Columns:
    number, header = row
    chosen = _chosen(options, header)
    fields = [chosen.get(position, "") for position in range(max([len(header), *(n + 1 for n in chosen)]))]
    for read in field_of, lambda heading: "id" if _vocabulary(heading) else likely_field(heading):
        taken = set(fields) - set(LISTS)
        for position, heading in enumerate(header):
            if fields[position] or not (field := read(heading)):
                continue
            if field not in taken and (field in LISTS or field not in fields):
                fields[position] = field
            elif field == "id" and _vocabulary(heading):
                fields[position] = "xrefs"
            elif read is field_of and field not in taken:
                raise source.fault(
                    f"two columns could be the {field}; rename one of them, or give dmner index {_FLAGS}",
                    number,
                )
    if "name" not in fields:
        raise source.fault(
            "this header has no column called name or term; rename the one with the names, "
            "or give dmner index --name-column",
            number,
        )
    prefixes = {n: name for n, heading in enumerate(header) if (name := _vocabulary(heading))}
    return Columns(fields, header, skipped, prefixes)


def find_header(source: Source, start: list[Row], options: SourceOptions) -> Columns | None:
    """The header among a table's first rows, under any title."""
    named = [wanted for _, wanted in options.columns if not _is_number(wanted)]
    width = max(len(list(filter(None, cells))) for _, cells in start)
    above = True
    for count, (number, cells) in enumerate(start, 1):
        if named:
            is_header = all(_position(wanted, cells) is not None for wanted in named)
        else:
            is_header = _is_header(cells, above and len(cells) > 1) and (width > 1 or count <= 2)
            is_header = is_header or (
                above and len(cells) > 1 and bool({"type", "id"} & set(map(field_of, cells)))
            )
        if is_header:
            return _headed(source, (number, cells), count, options)
        above = above and len(list(filter(None, cells))) < 2
    return None


def by_position(source: Source, start: list[Row], options: SourceOptions) -> Columns:
    """The columns of a table in which no header was found."""
    number, first = next((row for row in start if len(list(filter(None, row[1]))) > 1), start[0])
    if absent := [wanted for _, wanted in options.columns if _position(wanted, first) is None]:
        raise source.fault(f"no column is called {absent[0]!r}; choose from {', '.join(first)[:200]}", number)
    if chosen := _chosen(options, ()):
        width = max(*(len(cells) for _, cells in start), max(chosen) + 1)
        fields = [chosen.get(position, "") for position in range(width)]
        if "name" not in fields:
            raise source.fault("this table has no header; give --name-column too", number)
        return Columns(fields, [], 0, {})
    for line, cells in start:
        if len(cells) > 1 and IDENTIFIER.fullmatch(cells[1]):
            raise source.fault(
                f"the second column should be a type, not {cells[1][:60]!r}; {ADD_HEADER}", line
            )
    ids = [cells[2] for _, cells in start if len(cells) > 2 and cells[2]]
    if len(ids) > 1 and ids[0].replace(" ", "").isalpha() and all(map(IDENTIFIER.fullmatch, ids[1:])):
        raise source.fault(f"this looks like a header of other names; {ADD_HEADER}", start[0][0])
    if _may_be_header(first, start, options):
        log.warning(
            "%s, line %d: no header is known, so %r is read as a name of the type %r; if that is wrong, give "
            "dmner index %s, or --from words for a name a line",
            *(source.name, number, first[0][:60], first[1][:60], _FLAGS),
        )
    return Columns(_UNHEADED, [], 0, {})


def _may_be_header(first: list[str], start: list[Row], options: SourceOptions) -> bool:
    """A real type is a known one or recurs, and a real name is seldom the word for a type."""
    if len(first) < 2 or not first[1] or any(map(IDENTIFIER.fullmatch, first[2:3])):
        return False
    if re.fullmatch(_SUBJECT, _key(first[0])) or likely_field(first[0]):
        return True
    return not is_known_type(first[1], options) and sum(cells[1:2] == first[1:2] for _, cells in start) < 2


def warn_of_ignored(source: Source, columns: Columns, start: list[Row]) -> None:
    ignored = [
        repr(heading[:60]) if heading else f"number {position + 1}"
        for position, field in enumerate(columns.fields)
        for heading in ["".join(columns.header[position : position + 1])]
        if not field
        and (heading or any(any(cells[position : position + 1]) for _, cells in start[columns.skipped :]))
    ]
    if ignored:
        these = "the column {} is" if len(ignored) == 1 else "the columns {} are"
        log.warning(
            "%s: %s not read; to read one, give dmner index %s",
            source.name,
            these.format(", ".join(ignored)),
            _FLAGS,
        )
