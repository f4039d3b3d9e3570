"""The Comparative Toxicogenomics Database's disease (MEDIC), chemical and gene vocabularies."""

import re
from collections.abc import Iterator

from dmner_cli.formats.identifiers import as_curie
from dmner_cli.formats.source import Source
from dmner_cli.records import Entry, canonical_type
from dmner_cli.vocabularies.links import Link
from dmner_cli.vocabularies.options import SourceOptions
from dmner_cli.vocabularies.rows import checked_lines, concept, listed, named_rows, split_rows

HEADER = re.compile(r"(?m)^(?:# *)?(?:(Disease|Chemical)Name|(Gene)Symbol|(Anatomy)Name)([\t,])\w")
_NAMES = ("MESHSynonyms", "CTDCuratedSynonyms", "Synonyms")
_XREFS = {
    "AltDiseaseIDs": "",
    "AltAnatomyIDs": "",
    "CasRN": "CAS:",
    "DrugBankIDs": "DRUGBANK:",
    "PubChemCID": "PUBCHEM:",
    "UniProtIDs": "UniProt:",
    "PharmGKBIDs": "PharmGKB:",
}


def read_ctd(source: Source, options: SourceOptions) -> Iterator[Entry | Link]:
    lines = checked_lines(source)
    found = next(filter(None, (HEADER.match(line) for _, line in lines)), None)
    header = found.string.lstrip("# ").split(found[4]) if found else []
    subject = (found[1] or found[2] or found[3]) if found else ""
    # CTD's files of associations start with the same columns as its vocabularies.
    if not found or f"{subject}ID" not in header or not set(_NAMES) & set(header):
        raise source.fault("this is not a CTD vocabulary; download CTD_diseases, CTD_chemicals or CTD_genes")
    kind = canonical_type(subject, options.type_map)
    data = (line for line in lines if not line[1].startswith("#"))
    # Quotation marks in CTD's tab-separated files are part of the text.
    tabbed = ((number, line.split("\t")) for number, line in data if line.strip())
    for row in named_rows(source, header, tabbed if found[4] == "\t" else split_rows(source, data, ",")):
        names = [row[header[0]], row.get("GeneName", "")]
        names += [name for column in _NAMES for name in listed(row.get(column, ""))]
        xrefs = [
            prefix + value.removeprefix("DO:").removeprefix("CID:")
            for column, prefix in _XREFS.items()
            for value in listed(row.get(column, ""))
        ]
        identifier = as_curie(row[f"{subject}ID"], subject)
        yield from concept(names, kind, identifier, xrefs=xrefs)
        if parents := listed(row.get("ParentIDs", "")):
            yield Link(identifier, tuple(map(as_curie, parents)))
