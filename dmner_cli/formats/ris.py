"""RIS, the export of reference managers and of Embase, Scopus and Ovid."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from dmner_cli.errors import BadRecord
from dmner_cli.formats.assembly import citation
from dmner_cli.formats.medline import tagged_fields
from dmner_cli.formats.notes import own_ids
from dmner_cli.formats.options import ReadOptions
from dmner_cli.formats.source import Draft, Source

_TAGGED = re.compile(r"([A-Z][A-Z0-9])\s{1,2}[-–](?:\s|$)")
# A record that has lost its TY still has one of these, and a tag that Ovid puts between records is none.
_OF_A_RECORD = {"TY", "ER", "TI", "T1", "AB", "N2"}


def _identifier(fields: dict[str, list[str]]) -> str | None:
    """The PMID, else the PMCID, the DOI or the database's number. RIS has no tag for the first two."""

    def values(tags: str) -> list[str]:
        return [value for tag in tags.split() for value in fields.get(tag, ()) if value]

    origin = " ".join(values("DB DP")).lower()
    # Embase keeps the PMID in C5, Scopus in C2, and exports of PubMed itself in AN.
    tags = "PM C5" if "embase" in origin else "PM C2" if "scopus" in origin else "PM"
    if "embase" not in origin and re.search("pubmed|medline|nlm", origin):
        tags += " AN"
    found = [*filter(str.isdecimal, values(tags)), *own_ids(values("AN UR L1 L2 M1 M2 N1 U1 U2 C2"))]
    return next(iter(found + values("DO AN ID U2")), None)


def _parse(lines: list[str]) -> dict[str, Any]:
    fields = tagged_fields(lines, _TAGGED)
    if "TY" not in fields or "ER" not in fields:
        raise BadRecord("this RIS record does not run from TY to ER, so may be cut short; export it again")
    title = next((fields[tag][0] for tag in ("TI", "T1", "CT", "BT") if tag in fields), "")
    return citation(_identifier(fields), title, " ".join(fields.get("AB") or fields.get("N2", [])))


def _has_tag(line: str, tag: str) -> bool:
    return line.startswith(tag) and bool(_TAGGED.match(line))


def read(source: Source, options: ReadOptions) -> Iterator[Draft]:
    found = False
    blocks = source.blocks(lambda line, _: _has_tag(line, "TY"), lambda line, _: _has_tag(line, "ER"))
    for first, lines in blocks:
        # Some publishers put a few untagged lines before the first record, or a number before each.
        tags = {tagged[1] for tagged in map(_TAGGED.match, lines) if tagged}
        if tags & _OF_A_RECORD or (source.exhausted and (not found or "TY  -".startswith(lines[0]))):
            found = True
            yield Draft(first, "\n".join([*lines, ""]), partial(_parse, lines))
