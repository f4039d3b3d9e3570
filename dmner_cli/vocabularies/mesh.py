"""MeSH's XML: descriptors (desc2025.xml) and supplementary concepts (supp2025.xml)."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from dmner_cli.formats.source import Source
from dmner_cli.records import OTHER, Entry, canonical_type
from dmner_cli.vocabularies.links import Link, tree_links
from dmner_cli.vocabularies.options import SourceOptions
from dmner_cli.vocabularies.rows import AGAIN, concept

_PROTEINS = ("D12.776", "D08.811")
_MONOCLONAL_ANTIBODIES = "D12.776.124.486.485.114.224"
_HORMONES_AND_CYTOKINES = ("D06", "D12.644", "D23.529", "D27")
_CELL_LINES = "A11.251.210."
_SUPPLEMENTARY_CLASSES = {"1": "Chemical", "3": "Disease", "4": "Species"}
_SPECIES_PROTEIN = re.compile(r" protein, |, (human|mouse|rat)$")
_TREE = re.compile(r"[A-Z](\d\d(\.\d+)*)?")


def tree_types(trees: Sequence[str]) -> list[str]:
    """The types of a descriptor with these tree numbers."""

    def under(*roots: str) -> bool:
        return any(tree.startswith(roots) for tree in trees)

    if under("C", "F03"):
        return ["Disease"]
    if under(*_PROTEINS) and not under(_MONOCLONAL_ANTIBODIES):
        # Insulin and interferon are drugs too.
        return ["Gene", "Chemical"] if under(*_HORMONES_AND_CYTOKINES) else ["Gene"]
    return [
        "Chemical" if under("D") else "Species" if under("B") else "CellLine" if under(_CELL_LINES) else OTHER
    ]


def _texts(record: Element, path: str) -> list[str]:
    return [text for element in record.iterfind(path) if (text := (element.text or "").strip())]


def _types(record: Element, name: str, type_map: Mapping[str, str]) -> list[str]:
    if record.tag == "SupplementalRecord":
        kind = _SUPPLEMENTARY_CLASSES.get(record.get("SCRClass", "1"), OTHER)
        kinds = ["Gene" if kind == "Chemical" and _SPECIES_PROTEIN.search(name) else kind]
    else:
        trees = _texts(record, "TreeNumberList/TreeNumber")
        for root in sorted(filter(_TREE.fullmatch, type_map), key=len, reverse=True):
            if any(tree.startswith(root) for tree in trees):
                return [type_map[root]]
        kinds = tree_types(trees)
    return [canonical_type(kind, type_map) for kind in kinds]


def _entries(source: Source, record: Element, options: SourceOptions) -> Iterator[Entry | Link]:
    code = _texts(record, "DescriptorUI") + _texts(record, "SupplementalRecordUI")
    names = _texts(record, "DescriptorName/String") + _texts(record, "SupplementalRecordName/String")
    if not code or not names:
        raise source.fault(
            f"a {record.tag} before this line has no identifier or no name; download the file again"
        )
    names += _texts(record, "ConceptList/Concept/TermList/Term/String")
    preferred = "ConceptList/Concept[@PreferredConceptYN='Y']"
    xrefs = [f"UMLS:{cui}" for cui in _texts(record, f"{preferred}/ConceptUMLSUI")]
    for number in _texts(record, f"{preferred}//RegistryNumber"):
        for shape, prefix in (
            (r"txid(\d+)", "NCBITaxon"),
            (r"(\d+-\d\d-\d)", "CAS"),
            (r"([\dA-Z]{10})", "UNII"),
        ):
            if found := re.fullmatch(shape, number):
                xrefs.append(f"{prefix}:{found[1]}")
    for kind in _types(record, names[0], options.type_map):
        yield from concept(names, kind, f"MESH:{code[0]}", xrefs=xrefs)
    yield from tree_links(f"MESH:{code[0]}", _texts(record, "TreeNumberList/TreeNumber"))
    headings, actions = (
        # An asterisk marks the main heading.
        tuple(
            f"MESH:{each.lstrip('*')}"
            for each in _texts(record, f"{path}/*/DescriptorReferredTo/DescriptorUI")
        )
        for path in ("HeadingMappedToList", "PharmacologicalActionList")
    )
    if headings or actions:
        yield Link(f"MESH:{code[0]}", headings, actions)


def read_mesh(source: Source, options: SourceOptions) -> Iterator[Entry | Link]:
    parser: Any = XMLPullParser(["end"])
    try:
        for chunk in source.chunks():
            parser.feed(chunk)
            source.line += chunk.count(b"\n")
            for _, element in parser.read_events():
                if element.tag in ("DescriptorRecord", "SupplementalRecord"):
                    yield from _entries(source, element, options)
                    element.clear()
        parser.close()
    except ParseError as error:
        cause = str(error).partition(":")[0]
        raise source.fault(f"broken XML ({cause}); {AGAIN}", error.position[0]) from None
