"""The human counterparts of other species' genes, by homology."""

import lzma
from bisect import bisect_left
from functools import cache

import numpy as np

from dmner_cli.errors import DmnerError, first_line
from dmner_cli.storage import BUNDLED_DICTIONARIES
from dmner_cli.terminology.index import Concept

ORTHOLOGS = BUNDLED_DICTIONARIES / "orthologs.tsv.xz"
_PREFIX = "NCBIGene:"


@cache
def _columns() -> tuple[memoryview, memoryview]:
    try:
        pairs = np.fromstring(lzma.decompress(ORTHOLOGS.read_bytes()), np.int64, sep=" ").reshape(-1, 2)
    except (lzma.LZMAError, ValueError, FileNotFoundError) as error:
        raise DmnerError(f"{ORTHOLOGS}: cannot be read ({first_line(error)}); reinstall dmner") from error
    return pairs[:, 0].copy().data, pairs[:, 1].copy().data


def ncbi_gene(concept: Concept) -> str | None:
    return next((curie for curie in (concept.id or "", *concept.xrefs) if curie.startswith(_PREFIX)), None)


def human_ortholog(concept: Concept) -> str | None:
    if not (number := (ncbi_gene(concept) or "").removeprefix(_PREFIX)).isdecimal():
        return None
    genes, human = _columns()
    row = bisect_left(genes, int(number))
    return f"{_PREFIX}{human[row]}" if row < len(genes) and genes[row] == int(number) else None
