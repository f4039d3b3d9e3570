"""Make the bundled dictionary and its orthologs.

    python -m recipes.dictionary WORK_FOLDER --vocabularies FOLDER --corpora FOLDER

Needs pip, apt-get, dpkg-deb, and the packages pyarrow, unearth and zstandard.
"""

import argparse
from pathlib import Path

from dmner_cli.vocabularies.bundled import CORE
from recipes.dictionary.chemicals import add_chebi, add_class_names
from recipes.dictionary.concepts import Dictionary
from recipes.dictionary.diseases import add_disease_ontologies
from recipes.dictionary.drugs import add_drug_synonyms, add_substances
from recipes.dictionary.homology import find_orthologs, read_homologene, write_orthologs
from recipes.dictionary.human_genes import (
    add_families,
    add_human_genes,
    add_mesh_proteins,
    borrow_mouse_names,
)
from recipes.dictionary.mesh import Mesh, add_former_names, add_mesh
from recipes.dictionary.model_genes import add_model_genes, read_model_genes
from recipes.dictionary.organisms import add_cell_lines, add_species
from recipes.dictionary.prose import Prose
from recipes.dictionary.sources import fetch


def main(work: Path, vocabularies: Path, corpora: Path) -> None:
    fetch(work)
    dictionary, mesh, prose = Dictionary(), Mesh(work), Prose(corpora / "unlabelled")

    # Within a type the order matters: a later source mostly adds only the names that are still unclaimed.
    homologene = read_homologene(vocabularies)
    human = add_human_genes(dictionary, work, mesh)
    genes = read_model_genes(work, vocabularies, homologene, mesh)
    orthologs = find_orthologs(work, homologene, genes, human)
    add_families(dictionary, work, human)
    add_mesh_proteins(dictionary, mesh, human)
    borrow_mouse_names(dictionary, genes, orthologs)
    add_model_genes(dictionary, genes, orthologs)

    add_mesh(dictionary, mesh)
    add_former_names(dictionary, work)
    add_disease_ontologies(dictionary, work, mesh, prose)
    add_chebi(dictionary, work, mesh, prose)
    add_drug_synonyms(dictionary, work, prose)
    add_substances(dictionary, work, mesh, prose)
    add_class_names(dictionary, mesh, prose)
    add_species(dictionary, work, mesh, prose)
    add_cell_lines(dictionary, work)

    dictionary.write()
    write_orthologs(orthologs, CORE.with_name("orthologs.tsv.xz"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m recipes.dictionary", description=__doc__.splitlines()[0])
    parser.add_argument("work", type=Path, help="where the pinned packages are unpacked")
    parser.add_argument("--vocabularies", type=Path, required=True, help="NCBI's gene_info and HomoloGene")
    parser.add_argument("--corpora", type=Path, required=True, help="holds unlabelled/, for word counts")
    main(**vars(parser.parse_args()))
