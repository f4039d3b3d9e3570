"""Make dictionaries/variants.tsv.xz from tmVar's table.

python -m recipes.variants tmVarForm2RSID2Freq.txt.gz. Symbols come from the bundled dictionary.
"""

import argparse
import gzip
import lzma
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from dmner_cli.terminology.dbsnp import HEADER, TABLE, table_key
from dmner_cli.text.variants import to_hgvs
from dmner_cli.text.variants.readings import codon_of
from dmner_cli.text.variants.terminals import ONE_BASE_APART
from dmner_cli.vocabularies.bundled import read_bundled

FEWEST = 2
"""A number with one mention is too often wrong."""
OFTEN = 20
"""Among so many mentions of a protein change, some would have been spelt with three letters."""


class Change(NamedTuple):
    old: str
    position: str
    new: str

    @property
    def could_be_bases(self) -> bool:
        return {self.old, self.new} <= set("ACGT")


def read_rows(path: Path) -> Iterator[tuple[list[str], str, list[str], int]]:
    """Each form's parts, with a number, its genes and its count."""
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        for line in lines:
            form, *cells = line.split()
            for cell in cells:
                number, genes, count = (field.partition(":")[2] for field in cell.split("|"))
                yield form.split("|"), number.removeprefix("rs"), genes.split(","), int(count)


def indel_as_hgvs(level: str, kind: str, first: str, second: str, *_: str) -> str | None:
    if kind == "FS":
        return to_hgvs(f"p.{first}{second}fs")
    if level == "p":
        return to_hgvs(f"p.{second}{first}{kind.lower()}")
    return to_hgvs(f"c.{first}{kind.lower()}{second}")


def levels(change: Change, counts: Counter[str], synonyms: dict[Change, Counter[str]]) -> str:
    """Whether a change counts amino acids (p) or bases (c); both if nothing tells. tmVar's own is a guess.

    The same number is often known at both levels, and then one position is the other's codon.
    """
    if not change.could_be_bases:
        return "p"
    if not change.position.isdecimal() or {change.old, change.new} not in ONE_BASE_APART:
        return "c"
    place = int(change.position)
    others = [other for other in synonyms if other != change and other.position.isdecimal()]
    as_bases = any(int(other.position) == codon_of(place) for other in others)
    as_protein = any(other.could_be_bases and codon_of(int(other.position)) == place for other in others)
    if as_bases != as_protein:
        return "c" if as_bases else "p"
    if counts["p"] * OFTEN >= counts.total():
        return "p"
    if any(other.position == change.position and not other.could_be_bases for other in others):
        return "p"
    return "c" if counts.total() >= OFTEN else "cp"


def count_forms(path: Path) -> tuple[dict[str, Counter[str]], dict[str, list[str]]]:
    """How often each HGVS form means each number, and each number's genes."""
    forms: dict[str, Counter[str]] = defaultdict(Counter)
    changes: dict[str, dict[Change, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    genes = {}
    for parts, number, its_genes, count in read_rows(path):
        genes[number] = its_genes
        if parts[1] == "Allele":
            continue
        if parts[1] == "SUB":
            change = Change(parts[2], parts[3].removeprefix("+"), parts[4])
            changes[number][change][parts[0]] += count
        elif form := indel_as_hgvs(*parts):
            forms[table_key(form)][number] += count
    for number, synonyms in changes.items():
        for change, counts in synonyms.items():
            old, position, new = change
            if len(old + new) != 2:
                continue
            for level in levels(change, counts, synonyms):
                if form := to_hgvs(f"p.{old}{position}{new}" if level == "p" else f"c.{position}{old}>{new}"):
                    forms[form][number] += counts.total()
    return forms, genes


def human_symbols() -> dict[str, str]:
    symbols: dict[str, str] = {}
    for tail in (False, True):
        for entry in read_bundled(tail=tail):
            if entry.type == "Gene" and entry.taxon == "NCBITaxon:9606" and entry.id:
                symbols.setdefault(entry.id.removeprefix("NCBIGene:"), entry.name.replace(" ", "_"))
    return symbols


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("-o", "--output", type=Path, default=TABLE)
    arguments = parser.parse_args()
    forms, genes = count_forms(arguments.table)
    symbols, cells = human_symbols(), defaultdict(list)
    for form, counts in forms.items():
        for number, count in counts.most_common():
            for gene in filter(symbols.get, genes[number] if count >= FEWEST else ()):
                key = form.replace("c.", "m.") if symbols[gene].startswith("MT-") else form
                cells[key].append(f"{gene} {symbols[gene]} {number} {count}")
    lines = [HEADER, *("\t".join([key, *cells[key]]) for key in sorted(cells))]
    arguments.output.write_bytes(lzma.compress("".join(f"{line}\n" for line in lines).encode()))


if __name__ == "__main__":
    main()
