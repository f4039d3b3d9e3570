"""The UMLS Metathesaurus: names from MRCONSO.RRF, typed by MRSTY.RRF."""

import logging
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path

from dmner_cli.errors import InputError
from dmner_cli.formats.source import Source
from dmner_cli.records import OTHER, Entry, canonical_type
from dmner_cli.vocabularies.downloads import companion, open_whole
from dmner_cli.vocabularies.links import Link
from dmner_cli.vocabularies.options import SourceOptions
from dmner_cli.vocabularies.rows import AGAIN, concept, rrf_rows
from dmner_cli.vocabularies.umls_hierarchy import atom_links, read_paths, read_relations

log = logging.getLogger(__name__)

_CUI, _LAT, _TS, _STT, _ISPREF, _AUI, _SAB, _CODE, _STR, _SUPPRESS = 0, 1, 2, 4, 6, 7, 11, 13, 14, 16
_SEMANTIC_TYPES = {
    "Disease": "T019 T020 T037 T046 T047 T048 T049 T050 T184 T190 T191",
    "Gene": "T028 T116 T126 T192",
    "Chemical": "T103 T104 T109 T110 T111 T114 T115 T118 T119 T120 T121 T122 T123 T124 T125 T127 T129 "
    "T130 T131 T195 T196 T197 T200",
    "Species": "T001 T002 T004 T005 T007 T008 T010 T011 T012 T013 T014 T015 T016 T194 T204",
}
_TYPE_OF = {code: kind for kind, codes in _SEMANTIC_TYPES.items() for code in codes.split()}
_NATURAL_ROLES = {"T123", "T129"}
"""Nearly every protein has one of these, which does not make it a chemical in a corpus's sense."""
_XREF_PREFIXES = {
    "MSH": "MESH:",
    "NCBI": "NCBITaxon:",
    "OMIM": "OMIM:",
    "SNOMEDCT_US": "SNOMEDCT:",
    "RXNORM": "RXNORM:",
    "NCI": "NCIT:",
    "ICD10CM": "ICD10CM:",
    "DRUGBANK": "DRUGBANK:",
    "MDR": "MedDRA:",
    "LNC": "LOINC:",
    "ATC": "ATC:",
    "HGNC": "",
    "HPO": "",
    "GO": "",
}


def _concept_types(path: Path, options: SourceOptions) -> dict[str, tuple[str, ...]]:
    """The dmner types of each selected concept."""
    wanted = {name.lower() for name in options.semantic_types}
    labels: dict[str, str] = {}

    @cache
    def types(codes: str) -> tuple[str, ...]:
        found = codes.split()
        if wanted:
            found = [code for code in found if wanted & {code.lower(), labels[code].lower()}]
        elif "T116" in found:
            found = [code for code in found if code not in _NATURAL_ROLES]
        mapped = [options.type_map.get(code) or options.type_map.get(labels[code]) for code in found]
        # Whoever asks for a semantic type wants its entries, so they must not be Other.
        usual = [_TYPE_OF.get(code) or (labels[code] if wanted else None) for code in found]
        kinds = [kind for kind in mapped if kind] or [
            canonical_type(kind, options.type_map) for kind in usual if kind
        ]
        return tuple(dict.fromkeys(kinds)) or ((OTHER,) if found else ())

    concepts: dict[str, str] = {}
    shared: dict[str, str] = {}
    with open_whole(path) as source:
        for cui, code, _, label, *_ in rrf_rows(source, 6):
            labels[code] = label
            codes = f"{concepts.get(cui, '')} {code}"
            concepts[cui] = shared.setdefault(codes, codes)
    if unknown := wanted - {name.lower() for pair in labels.items() for name in pair}:
        log.warning("%s has no semantic type %s; give codes such as T047", path, ", ".join(sorted(unknown)))
    return {cui: types(codes) for cui, codes in concepts.items()}


def read_umls(
    source: Source, options: SourceOptions, path: Path, others: Sequence[Path]
) -> Iterator[Entry | Link]:
    def is_chosen(name: str) -> bool:
        return not sources or name in sources

    if semantic_types := companion("MRSTY", path, others):
        types_of = _concept_types(semantic_types, options)
    elif not options.default_type or options.semantic_types:
        raise InputError(
            source.name,
            None,
            "MRSTY.RRF, which gives each concept's type, is not beside it; "
            "copy it here from the same release, or name it as a further source",
        )
    sources = {name.upper() for name in options.sources}
    languages = {name.upper() for name in options.languages} - {"ALL"}
    seen: set[str] = set()
    above: set[str] = set()
    if options.hierarchy and (paths := companion("MRHIER", path, others)):
        yield from read_paths(paths, is_chosen, above)
    if options.hierarchy and (relations := companion("MRREL", path, others)):
        yield from read_relations(relations, is_chosen)
    for cui, group in groupby(rrf_rows(source, 18), lambda row: row[_CUI]):
        rows = list(group)
        yield from (link for row in rows if row[_AUI] in above for link in atom_links(cui, row[_AUI]))
        atoms = [row for row in rows if row[_SUPPRESS] in ("N", "")]
        seen.update(row[_SAB] for row in atoms)
        kinds = types_of.get(cui) if semantic_types else (canonical_type(options.default_type or OTHER),)
        if kinds is None:
            raise InputError(
                str(semantic_types),
                None,
                f"{cui}, near line {source.line} of {source.name}, has no semantic type here; "
                f"take both files from one release, and {AGAIN}",
            )
        chosen = [row for row in atoms if (not languages or row[_LAT] in languages) and is_chosen(row[_SAB])]
        chosen.sort(
            key=lambda row: (row[_LAT] != "ENG", row[_TS] != "P", row[_STT] != "PF", row[_ISPREF] != "Y")
        )
        xrefs = [
            _XREF_PREFIXES[row[_SAB]] + row[_CODE]
            for row in atoms
            if row[_SAB] in _XREF_PREFIXES and not row[_CODE].startswith(("NOCODE", "MTHU"))
        ]
        for kind in kinds:
            yield from concept((row[_STR] for row in chosen), kind, f"UMLS:{cui}", xrefs=xrefs)
    if unknown := sources - seen:
        log.warning(
            "%s has no names from %s; its sources include %s",
            source.name,
            ", ".join(sorted(unknown)),
            ", ".join(sorted(seen)[:12]),
        )
