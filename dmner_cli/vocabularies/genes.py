"""Genes from HGNC's complete set or custom download, and from NCBI's gene_info."""

from collections.abc import Iterator

from dmner_cli.formats.identifiers import as_curie
from dmner_cli.formats.source import Source
from dmner_cli.records import Entry, canonical_type
from dmner_cli.text.organisms import HUMAN
from dmner_cli.vocabularies.options import SourceOptions
from dmner_cli.vocabularies.rows import checked_lines, concept, listed, named_rows

_CUSTOM_COLUMNS = {
    "HGNC ID": "hgnc_id",
    "Approved symbol": "symbol",
    "Approved name": "name",
    "Status": "status",
    "Alias symbols": "alias_symbol",
    "Alias names": "alias_name",
    "Previous symbols": "prev_symbol",
    "Previous name": "prev_name",
    "NCBI Gene ID": "entrez_id",
    "Ensembl gene ID": "ensembl_gene_id",
    "UniProt ID": "uniprot_ids",
    "OMIM ID": "omim_id",
}
_HGNC_NAMES = ("alias_symbol", "alias_name", "prev_symbol", "prev_name")
_HGNC_XREFS = {"hgnc_id": "", "ensembl_gene_id": "Ensembl:", "uniprot_ids": "UniProt:", "omim_id": "OMIM:"}


def _table(source: Source, needed: set[str]) -> Iterator[dict[str, str]]:
    rows = ((number, line.split("\t")) for number, line in checked_lines(source) if line.strip())
    number, header = next(rows, (1, []))
    header = [_CUSTOM_COLUMNS.get(column.partition("(")[0].strip(), column) for column in header]
    if missing := needed - set(header):
        raise source.fault(
            f"the header lacks {', '.join(sorted(missing))}; use the file as it is downloaded", number
        )
    return named_rows(source, header, (row for row in rows if not row[1][0].startswith("#")))


def _hgnc_values(row: dict[str, str], column: str) -> list[str]:
    """The complete set joins values with bars. A custom download uses commas, and quotes names."""
    cell = row.get(column, "").strip('"')
    return listed(cell.replace('", "' if column.endswith("name") else ", ", "|"))


def read_hgnc(source: Source, options: SourceOptions) -> Iterator[Entry]:
    kind = canonical_type("Gene", options.type_map)
    for row in _table(source, {"hgnc_id", "symbol"}):
        if "withdrawn" not in row.get("status", "").lower():
            names = [row["symbol"], row.get("name", "").strip('"')]
            names += [name for column in _HGNC_NAMES for name in _hgnc_values(row, column)]
            xrefs = [
                prefix + value
                for column, prefix in _HGNC_XREFS.items()
                for value in _hgnc_values(row, column)
            ]
            identifier = f"NCBIGene:{row['entrez_id']}" if row.get("entrez_id") else row["hgnc_id"]
            yield from concept(names, kind, identifier, HUMAN, xrefs)


def read_gene_info(source: Source, options: SourceOptions) -> Iterator[Entry]:
    kind = canonical_type("Gene", options.type_map)
    for row in _table(source, {"#tax_id", "GeneID", "Symbol", "Synonyms", "description"}):
        taxon = f"NCBITaxon:{row['#tax_id']}"
        if (options.taxa and taxon not in options.taxa) or row["Symbol"] == "NEWENTRY":
            continue
        if row.get("type_of_gene") == "biological-region":
            continue  # Enhancers and the like, which are most of the human file, are not genes.
        columns = "Symbol description Symbol_from_nomenclature_authority Synonyms LocusTag Other_designations"
        names = [name for column in columns.split() for name in listed(row.get(column, ""))]
        # NCBI writes "HGNC:HGNC:5".
        xrefs = [as_curie(":".join(xref.split(":")[-2:])) for xref in listed(row.get("dbXrefs", ""))]
        yield from concept(names, kind, f"NCBIGene:{row['GeneID']}", taxon, xrefs)
