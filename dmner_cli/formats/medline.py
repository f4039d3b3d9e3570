"""MEDLINE's tagged text, which PubMed exports as "PubMed" format and as .nbib."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from dmner_cli.errors import BadRecord
from dmner_cli.formats.assembly import citation
from dmner_cli.formats.options import ReadOptions
from dmner_cli.formats.source import CUT_SHORT, Draft, Source
from dmner_cli.validation import quoted

_TAGGED = re.compile(r"([A-Z][A-Z0-9]{1,3})\s{0,2}[-–](?:\s|$)")


def tagged_fields(lines: list[str], tagged: re.Pattern[str]) -> dict[str, list[str]]:
    """The values of each tag. A line with no tag continues the one before."""
    fields: dict[str, list[list[str]]] = {}
    value: list[str] = []
    for line in lines:
        if found := tagged.match(line):
            value = []
            fields.setdefault(found[1], []).append(value)
        value.append(line[found.end() if found else 0 :])
    return {tag: [" ".join(value).strip() for value in values] for tag, values in fields.items()}


def _parse(lines: list[str], fields: dict[str, list[str]], cut: bool) -> dict[str, Any]:
    if "PMID" not in fields:
        raise BadRecord(f"expected a line such as 'PMID- 123', and found {quoted(lines[0])}; check --from")
    if cut:
        raise BadRecord(CUT_SHORT)
    title = next((fields[tag][0] for tag in ("TI", "TT", "BTI") if tag in fields), "")
    english = fields.get("OABL", ["eng"])[0] == "eng"
    abstract = fields.get("AB") or (fields.get("OAB", [])[:1] if english else [])
    return citation(fields["PMID"][0], title, " ".join(abstract))


def _ends(line: str, block: list[str]) -> bool:
    return not line.strip() and any(last.startswith("SO  -") for last in block[-3:])


def read(source: Source, options: ReadOptions) -> Iterator[Draft]:
    any_closed = False
    for first, lines in source.blocks(lambda line, block: line.startswith("PMID-"), _ends):
        fields = tagged_fields(lines, _TAGGED)
        # There is no end mark, but PubMed opens with OWN or STAT, and ends with SO or a book's AID.
        closed = "SO" in fields or {"BTI", "AID"} <= fields.keys()
        opened = len(fields) == 1 or "OWN" in fields or "STAT" in fields
        cut = source.exhausted and opened and not closed and (source.ends_mid_line or any_closed)
        any_closed |= closed
        yield Draft(first, "\n".join([*lines, ""]), partial(_parse, lines, fields, cut))
