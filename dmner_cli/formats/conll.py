"""CoNLL: a token and its tag on each line, and a blank line after each sentence."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from dmner_cli.formats.options import ReadOptions
from dmner_cli.formats.source import BadRecord, Draft, Source
from dmner_cli.formats.validation import quoted

_TAG = re.compile(r"O|([BIESLU])(?:[-_](.+))?")


def _parse(first: int, lines: list[str]) -> dict[str, Any]:
    """Tokens are joined by spaces. An I that continues nothing starts a mention, as in IOB1."""
    tokens: list[str] = []
    entities: list[dict[str, Any]] = []
    position, inside = 0, None
    for number, line in enumerate(lines, first):
        columns = line.rstrip().split("\t") if "\t" in line.rstrip() else line.split()
        tag = _TAG.fullmatch(columns[-1].strip()) if len(columns) > 1 else None
        if _is_comment(line) and not tag and not tokens:
            continue
        if not tag:
            raise BadRecord(
                f"{quoted(line)} is not a token and its tag; end each line with O, B-TYPE or I-TYPE", number
            )
        token = columns[0].strip()
        if not token:
            continue
        tokens.append(token)
        role, type_name, end = tag[1] or "O", tag[2] or "", position + len(token)
        if role in "IEL" and inside == type_name:
            entities[-1]["end"] = end
        elif role != "O":
            entities.append({"start": position, "end": end, "text": None, "type": type_name})
        position, inside = end + 1, type_name if role in "BI" else None
    text = " ".join(tokens)
    return {"text": text, "entities": [e | {"text": text[e["start"] : e["end"]]} for e in entities]}


def _is_comment(line: str) -> bool:
    return line.startswith("#") and not _TAG.fullmatch(line.split()[-1])


def _is_docstart(line: str) -> bool:
    return line.startswith("-DOCSTART-")


def read(source: Source, options: ReadOptions) -> Iterator[Draft]:
    for first, lines in source.blocks(lambda line, block: _is_docstart(line) or _is_docstart(block[0])):
        if not _is_docstart(lines[0]) and not all(map(_is_comment, lines)):
            yield Draft(first, "\n".join([*lines, ""]), partial(_parse, first, lines))
