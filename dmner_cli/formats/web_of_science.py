"""Web of Science's tagged "Plain text" export. Its tab-delimited one is a table."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from dmner_cli.errors import BadRecord
from dmner_cli.formats.assembly import citation
from dmner_cli.formats.medline import tagged_fields
from dmner_cli.formats.options import ReadOptions
from dmner_cli.formats.source import Draft, Source

_TAGGED = re.compile(r"([A-Z][A-Z0-9])(?:\s|$)")
# Joined files have no line break between one's end and the next one's start.
_FRAME = re.compile(r"(EF\ufeff?)?(FN\s.*)?|VR\s.*")
OPENING = re.compile(r"FN\s(Clarivate|Thomson Reuters|ISI )|PT [A-Z]\s*\n[A-Z][A-Z0-9] ")


def _parse(lines: list[str]) -> dict[str, Any]:
    fields = tagged_fields(lines, _TAGGED)
    if "PT" not in fields or "ER" not in fields:
        raise BadRecord(
            "this Web of Science record does not run from PT to ER, so may be cut short; export it again"
        )
    identifier = next((value for tag in ("PM", "DI", "UT") for value in fields.get(tag, ()) if value), None)
    return citation(identifier, " ".join(fields.get("TI", [])), " ".join(fields.get("AB", [])))


def read(source: Source, options: ReadOptions) -> Iterator[Draft]:
    found = False
    for first, lines in source.blocks(
        lambda line, _: line[:3] == "PT ", lambda line, _: line.rstrip() == "ER"
    ):
        others = [line for line in lines if not _FRAME.fullmatch(line.strip())]
        if any(map(_TAGGED.match, others)) or (others and source.exhausted and not found):
            found = True
            yield Draft(first, "\n".join([*lines, ""]), partial(_parse, lines))
