"""Where an identifier's own page is."""

import re
from urllib.parse import quote

_PAGES = {
    "MESH": "https://meshb.nlm.nih.gov/record/ui?ui={}",
    "NCBIGene": "https://www.ncbi.nlm.nih.gov/gene/{}",
    "NCBITaxon": "https://www.ncbi.nlm.nih.gov/Taxonomy/Browser/wwwtax.cgi?id={}",
    "dbSNP": "https://www.ncbi.nlm.nih.gov/snp/{}",
    "OMIM": "https://omim.org/entry/{}",
    "UMLS": "https://uts.nlm.nih.gov/uts/umls/concept/{}",
    "Cellosaurus": "https://www.cellosaurus.org/{}",
    "PMID": "https://pubmed.ncbi.nlm.nih.gov/{}/",
    "PMC": "https://pmc.ncbi.nlm.nih.gov/articles/PMC{}/",
}
_CURIE = re.compile(r"([A-Za-z][\w.]*):([\w./-]+)", re.ASCII)


def link(identifier: str) -> str | None:
    """The address always starts with one of ours. The Bioregistry resolves any other prefix."""
    if not (found := _CURIE.fullmatch(identifier)):
        return None
    return _PAGES.get(found[1], f"https://bioregistry.io/{found[1]}:{{}}").format(quote(found[2]))
