"""The corpora's many spellings of identifiers, as CURIEs."""

import re
from typing import Any

from dmner_cli.formats.losses import Losses
from dmner_cli.records import Entity, canonical_type

_NONE = {"", "-", "-1", "none", "null", "cui-less", "mesh:-1", "mesh:-"}
_SPELLINGS = {
    "MESH": "msh",
    "NCBIGene": "gene geneid entrez entrezgene",
    "NCBITaxon": "tax taxon taxid species ncbitaxonomy",
    "OMIM": "mim",
    "UMLS": "umlscui",
    "CHEBI": "",
    "Cellosaurus": "",
    "dbSNP": "",
}
_PREFIXES = {
    spelling.lower(): prefix
    for prefix, others in _SPELLINGS.items()
    for spelling in (prefix, *others.split())
}
_SHAPES = [
    (re.compile(r"([CD](?:\d{6}|\d{9}))"), "MESH:"),
    (re.compile(r"(C\d{7})"), "UMLS:"),
    (re.compile(r"(?:[Rr][Ss]|RS#:)(\d+)"), "dbSNP:rs"),
    (re.compile(r"(?:RRID:)?CVCL[_:](\w+)"), "Cellosaurus:CVCL_"),
    (re.compile(r"OMIM_(\d+)"), "OMIM:"),
]
# PubTator gives a cell line the number of its species.
_NUMBERED = {"Gene": "NCBIGene", "Species": "NCBITaxon", "CellLine": "NCBITaxon"}
_TMVAR = re.compile(r"(?:tmVar:)?([cpgrmn]?\|[A-Za-z]+\d*\|.*)")
_VARIANT_NOTES = re.compile(r";(?:VariantGroup|RS#|CorrespondingGene|HGVS):")
_TAXON = re.compile(r"\([Tt]ax:(\d+)\)")


def as_curie(identifier: str, type_name: str = "") -> str:
    """One identifier with its usual prefix. One of no known shape is left as it is."""
    for shape, prefix in _SHAPES:
        if found := shape.fullmatch(identifier):
            return prefix + found[1]
    if identifier.isdecimal() and (numbered := _NUMBERED.get(canonical_type(type_name))):
        return f"{numbered}:{identifier}"
    written, colon, local = identifier.partition(":")
    known = _PREFIXES.get(re.sub("[ _]", "", written).lower())
    return f"{known}:{local.strip()}" if colon and known else identifier


def _variant_fields(field: str) -> dict[str, Any]:
    """Read tmVar's "c|SUB|G|1601|A;Gene:3026;RS#:7080536". Its parts all describe one concept."""
    fields: dict[str, Any] = {}
    numbers, forms = [], []
    for part in field.split(";"):
        key, _, value = part.partition(":")
        if form := _TMVAR.fullmatch(part):
            forms.append(f"tmVar:{form[1]}")
        elif key in ("Gene", "CorrespondingGene") and value.isdecimal():
            fields["gene"] = f"NCBIGene:{value}"
        elif key == "HGVS":
            fields["hgvs"] = value
        else:
            numbers += [curie for curie in map(as_curie, part.split(",")) if curie.startswith("dbSNP:")]
    return {"ids": numbers or forms} | ({"xrefs": forms} if numbers and forms else {}) | fields


def identifier_fields(field: str, type_name: str) -> dict[str, Any]:
    """An entity's `ids`, and whatever else a corpus packs beside them."""
    field = field.strip()
    if _TMVAR.match(field) or _VARIANT_NOTES.search(field):
        return _variant_fields(field)
    taxa = _TAXON.findall(field)
    ids = []
    for group in _TAXON.sub("", field).split("|"):
        parts = [part.strip() for part in re.split("[,;+]", group)]
        curies = [as_curie(part, type_name) for part in parts if part.lower() not in _NONE]
        # A user's own identifier may hold one of the separators.
        ids += curies if len(parts) == 1 or all(":" in curie for curie in curies) else [group.strip()]
    one_taxon = len(set(taxa)) == 1 and len(taxa) == len(ids)
    return {"ids": list(dict.fromkeys(ids))} | ({"taxon": f"NCBITaxon:{taxa[0]}"} if one_taxon else {})


def identifier_field(entity: Entity, losses: Losses) -> str:
    """An entity's `ids` in the one field that PubTator and BioC have for them."""
    ids = entity.get("ids", [])
    field = (";" if any("|" in one for one in ids) else "|").join(ids)
    if ids and identifier_fields(field, entity.get("type", ""))["ids"] != ids:
        losses["IDs that will read back otherwise"] += 1
    return field
