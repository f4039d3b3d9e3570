"""Ontologies in the OBO flat-file format."""

import re
from collections import defaultdict
from collections.abc import Iterator

from dmner_cli.formats.identifiers import as_curie
from dmner_cli.formats.source import Source
from dmner_cli.records import Entry, canonical_type
from dmner_cli.vocabularies.options import SourceOptions
from dmner_cli.vocabularies.rows import AGAIN, checked_lines, concept

_TYPE_OF_PREFIX = {
    **dict.fromkeys(("MONDO", "DOID", "HP", "Orphanet"), "Disease"),
    "CHEBI": "Chemical",
    "NCBITaxon": "Species",
    "PR": "Gene",
    "Cellosaurus": "CellLine",
    "CLO": "CellLine",
}
_SYNONYM = re.compile(r'"((?:[^"\\]|\\.)*)"\s*([^\[]*)')
_TRAILER = re.compile(r"\s+(?:\{\w+=.*\}\s*)?(?:!.*)?$")
_ESCAPE = re.compile(r"\\(.)")
# A broader or narrower name is another concept's, and the rest are not names at all.
_NOT_A_NAME = {"BROAD", "NARROW", "SMILES", "InChI", "InChIKey", "FORMULA", "obsolete_synonym", "DEPRECATED"}


def _unescaped(value: str) -> str:
    return _ESCAPE.sub(lambda escape: " " if escape[1] in "nWt" else escape[1], value).strip()


def _terms(source: Source) -> Iterator[tuple[int, dict[str, list[str]]]]:
    """Each [Term] stanza's first line and its values by tag."""
    first, tags = 0, defaultdict[str, list[str]](list)
    for number, line in checked_lines(source):
        line = line.strip()
        tag, colon, value = line.partition(":")
        value = value.strip()
        if re.fullmatch(r"\[\w+\]", line):
            if first:
                yield first, tags
            first, tags = number if line == "[Term]" else 0, defaultdict(list)
        elif line and not line.startswith("!"):
            if not colon or (
                value.startswith('"') and tag.endswith(("synonym", "def")) and not _SYNONYM.match(value)
            ):
                raise source.fault(f"this is not a whole line of OBO, which is 'tag: value'; {AGAIN}", number)
            tags[tag].append(value)
    if first:
        yield first, tags


def read_obo(source: Source, options: SourceOptions) -> Iterator[Entry]:
    for line, tags in _terms(source):
        ids, names, obsolete = (
            [_unescaped(_TRAILER.sub("", value)) for value in tags[tag]]
            for tag in ("id", "name", "is_obsolete")
        )
        if "true" in obsolete:
            continue
        if not ids or not (names or len(tags["is_a"]) or tags["xref"] or tags["synonym"]):
            raise source.fault(f"this term has no {'name' if ids else 'id'}; {AGAIN}", line)
        for synonym in filter(None, map(_SYNONYM.match, tags["synonym"] + tags["exact_synonym"])):
            if not _NOT_A_NAME & set(synonym[2].split()):
                names.append(_unescaped(synonym[1]))
        xrefs = [_unescaped(value.split()[0]) for value in tags["xref"] if value]
        xrefs = [as_curie(xref) for xref in xrefs if re.fullmatch(r"[^:]+:(?!//).+", xref)]
        identifier = as_curie(ids[0])
        prefix = identifier.partition(":")[0]
        kind = options.type_map.get(prefix) or options.default_type or _TYPE_OF_PREFIX.get(prefix, prefix)
        yield from concept(names, canonical_type(kind, options.type_map), identifier, xrefs=xrefs)
