"""The dbSNP numbers that PubMed's abstracts mean by a change in a human gene.

After a header, each line is a change in HGVS, then a cell for each gene and number, the commonest first.
"""

import lzma
import re
from functools import cache
from typing import NamedTuple

from dmner_cli.errors import DmnerError, first_line
from dmner_cli.storage import BUNDLED_DICTIONARIES

TABLE = BUNDLED_DICTIONARIES / "variants.tsv.xz"
HEADER = "dmner variants 1"


class RefSnp(NamedTuple):
    gene: str
    symbol: str
    id: str
    mentions: int


def table_key(hgvs: str) -> str:
    """A frameshift is filed by its first residue, and places in a gene are filed as "c." however counted."""
    return re.sub(r"^g\.", "c.", re.sub(r"(?<=\d)[A-Za-z]*fs.*", "fs", hgvs))


@cache
def _table() -> dict[str, str]:
    try:
        header, *lines = lzma.decompress(TABLE.read_bytes()).decode().splitlines()
        if header != HEADER:
            raise ValueError("not a table of variants in this version's format")
        return dict(line.split("\t", 1) for line in lines)
    except (lzma.LZMAError, OSError, ValueError) as error:
        raise DmnerError(f"{TABLE}: cannot be read ({first_line(error)}); reinstall dmner") from error


def refsnps(hgvs: str) -> list[RefSnp]:
    """Each gene that is known to have this change. The first call reads the table."""
    cells = _table().get(table_key(hgvs))
    return [
        RefSnp(f"NCBIGene:{gene}", symbol, f"dbSNP:rs{number}", int(mentions))
        for gene, symbol, number, mentions in map(str.split, cells.split("\t") if cells else ())
    ]
