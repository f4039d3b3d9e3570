"""An ontology's terms as entries and links, whether they were written in OBO or in OBO Graphs."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from dmner_cli.formats.identifiers import as_curie
from dmner_cli.records import OTHER, Entry, canonical_type
from dmner_cli.vocabularies.links import Link
from dmner_cli.vocabularies.options import SourceOptions
from dmner_cli.vocabularies.rows import concept

log = logging.getLogger(__name__)

UPWARD = {"is_a", "part_of", "BFO:0000050", "has_role", "RO:0000087"}
"""The relations that lead to a broader term."""
NOT_A_NAME = {"BROAD", "NARROW", "SMILES", "InChI", "InChIKey", "FORMULA", "obsolete_synonym", "DEPRECATED"}
"""A broader or narrower name is another concept's, and the rest are not names at all."""
_TYPE_OF_PREFIX = {
    **dict.fromkeys(("MONDO", "DOID", "HP", "Orphanet"), "Disease"),
    **dict.fromkeys(("PR", "HGNC", "NCBIGene"), "Gene"),
    "CHEBI": "Chemical",
    "NCBITaxon": "Species",
    "Cellosaurus": "CellLine",
    "CLO": "CellLine",
}
_OFTEN_IMPORTED = {
    *_TYPE_OF_PREFIX,
    *("BFO", "CARO", "CL", "ECO", "ECTO", "ENVO", "FOODON", "GO", "IAO", "MAXO", "MF", "MFOMD", "NBO", "OBA"),
    *("OBI", "OGMS", "PATO", "PO", "RO", "SO", "UBERON", "UO"),
}
_URLS = (
    re.compile(r"https?://identifiers\.org/([\w.]+)[/:](?:\w+:)?([^/]+)"),
    re.compile(r"https?://(?:www\.)?(omim)\.org/entry/(\d+)"),
    re.compile(r"https?://.*[/#]([A-Z][A-Za-z]+)_([^/#]+)"),
)


class Term(NamedTuple):
    id: str
    names: list[str]
    xrefs: list[str]
    parents: list[str]
    former_ids: list[str]


def term_id(written: str) -> str:
    """A CURIE, also for the URLs that stand for one."""
    if "://" in written and (found := next(filter(None, (url.fullmatch(written) for url in _URLS)), None)):
        written = f"{found[1].upper() if found[1].islower() else found[1]}:{found[2]}"
    return as_curie(written)


def _prefix(identifier: str) -> str:
    return "" if "://" in identifier else identifier.partition(":")[0]


def read_terms(
    where: str, terms: Iterable[Term | Link], ontology: Callable[[], str], options: SourceOptions
) -> Iterator[Entry | Link]:
    """`ontology` gives the file's name for itself, such as mondo.obo, as far as it has been read."""

    def entries(term: Term, given: str | None) -> list[Entry]:
        prefix = _prefix(term.id)
        kind = options.type_map.get(prefix) or given or _TYPE_OF_PREFIX.get(prefix, prefix or OTHER)
        xrefs = [as_curie(xref) for xref in term.xrefs if re.fullmatch(r"[^:]+:(?!//).+", xref)]
        return concept(term.names, canonical_type(kind, options.type_map), term.id, xrefs=xrefs)

    def is_declared(prefix: str) -> bool:
        return prefix.lower() == re.split(r"[-./]", ontology().rpartition("/obo/")[2].lower())[0]

    prefixes: Counter[str] = Counter()
    # --type is for the ontology's own terms, and which those are may be clear only at its end.
    doubtful: list[Term] = []
    for term in terms:
        if isinstance(term, Link):
            yield term
            continue
        prefixes[prefix := _prefix(term.id)] += 1
        if term.parents:
            yield Link(term.id, tuple(map(term_id, term.parents)))
        yield from (Link(term_id(former), (term.id,)) for former in term.former_ids)
        if options.default_type and prefix in _OFTEN_IMPORTED and not is_declared(prefix):
            doubtful.append(term)
        else:
            yield from entries(term, options.default_type)
    own = max(prefixes, key=lambda prefix: (is_declared(prefix), prefixes[prefix]), default="")
    for term in doubtful:
        yield from entries(term, options.default_type if _prefix(term.id) == own else None)
    imported = sorted({_prefix(term.id) for term in doubtful} - {own, *options.type_map})
    if imported and not options.under:
        log.warning(
            "%s: --type is not given to the terms imported from %s; leave them out with --under %s:, "
            "or type them, as in --map-type %s=%s",
            *(where, ", ".join(imported), own, imported[0], options.default_type),
        )
    if prefixes[""] and not options.default_type:
        log.warning("%s: terms with a bare URL for an ID became %s; give --type TYPE", where, OTHER)
