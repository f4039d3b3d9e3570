"""Which species a text is speaking of, and the short ways of naming one."""

import re
from collections.abc import Iterator

from dmner_cli.errors import UsageError
from dmner_cli.text.names import name_key

HUMAN = "NCBITaxon:9606"
_MODEL_ORGANISMS = {
    9606: r"(?<!non-)humans?|Homo sapiens|patients?|wom[ae]n|men|children|probands?",
    10090: r"mouse|mice|murine|Mus musculus",
    10116: r"rats?|Rattus norvegicus",
    7955: r"zebrafish|Danio rerio",
    7227: r"Drosophila(?: melanogaster)?|D\. melanogaster|(?:fruit )?(?:(?<!the )fly|flies)",
    6239: r"(?:Caenorhabditis|C\.) ?elegans",
    4932: r"(?:Saccharomyces|S\.) ?cerevisiae|(?<!fission )yeasts?(?![ -](?:two|2|one)[ -]hybrid)",
    4896: r"(?:Schizosaccharomyces|S\.) ?pombe|fission yeast",
    3702: r"Arabidopsis(?: thaliana)?|A\. thaliana",
    8355: r"Xenopus(?: laevis)?(?! (?:laevis )?oocytes)",
    9031: r"chickens?|chicks?",
    9913: r"(?<!fetal )bovine(?! serum)|cattle",
    9823: r"porcine|(?<!guinea[ -])pigs?",
    9615: r"canine|dogs?",
    562: r"(?:Escherichia|E\.) ?coli",
    4530: r"rice|Oryza sativa",
    4577: r"maize|Zea mays",
    9986: r"rabbits?(?! (?:anti|polyclonal|reticulocyte))",
}
MODEL_TAXA = frozenset(f"NCBITaxon:{number}" for number in _MODEL_ORGANISMS)
_STRAINS = {559292: 4932, 284812: 4896, 83333: 562, 511145: 562, 316407: 562, 386585: 562, 39947: 4530}
"""The reference strains under which NCBI Gene files a model organism's genes."""
_SPECIES_OF = {f"NCBITaxon:{strain}": f"NCBITaxon:{species}" for strain, species in _STRAINS.items()}
_ORGANISM = re.compile(
    r"\b(?=[abcdefhmoprswxyz])(?:"
    + "|".join(f"(?P<taxon{number}>{names})" for number, names in _MODEL_ORGANISMS.items())
    + r")\b",
    re.IGNORECASE,
)
_TAXON = re.compile(r"(?:NCBITaxon[:_]|taxon:|txid)?(\d+)(?:\.0)?", re.IGNORECASE)
_BINOMIAL = re.compile(r"([A-Z])[a-z]{2,} ([a-z][a-z-]{2,})")
SHORT_GENUS = re.compile(r"([A-Z][a-z]{0,5})(?:\.\s*|(?<=[A-Z])\s+)([a-z][a-z-]{2,}\b.*)", re.DOTALL)
"""Matches "E. coli" and "Staph. aureus"."""


def _taxon(found: re.Match[str]) -> str:
    return f"NCBITaxon:{str(found.lastgroup).removeprefix('taxon')}"


def species_of(taxon: str) -> str:
    return _SPECIES_OF.get(taxon, taxon)


def taxon_curie(written: str) -> str | None:
    """The CURIE for a taxon's number, or for the name of a model organism."""
    if number := _TAXON.fullmatch(written.strip()):
        return f"NCBITaxon:{number[1]}"
    named = _ORGANISM.fullmatch(written.strip())
    return _taxon(named) if named else None


def parse_taxon(written: str) -> str:
    if curie := taxon_curie(written):
        return curie
    raise UsageError(
        f"--taxon {written} is not known; give a number from NCBI Taxonomy, such as 10090 for mouse"
    )


def find_organisms(text: str) -> Iterator[tuple[int, int, str]]:
    """The start, end and taxon of each name of a model organism."""
    return ((*found.span(), _taxon(found)) for found in _ORGANISM.finditer(text))


def initial_alias(genus: str, epithet: str) -> str:
    """The name under which an index files "E. coli", which must not be taken for a word "ecoli"."""
    return f"genus initial {genus[0]} {name_key(epithet)}"


def binomial_alias(name: str) -> str | None:
    binomial = _BINOMIAL.fullmatch(name)
    return initial_alias(binomial[1], binomial[2]) if binomial else None
