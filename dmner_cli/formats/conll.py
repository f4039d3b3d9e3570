"""CoNLL: a token and its tag on each line, and a blank line after each sentence."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from dmner_cli.errors import BadRecord
from dmner_cli.formats.losses import Losses, count_fields
from dmner_cli.formats.options import ReadOptions
from dmner_cli.formats.source import Draft, Source
from dmner_cli.records import Entity, Record
from dmner_cli.text.passages import stretches
from dmner_cli.text.sentences import split_sentences
from dmner_cli.text.words import split_words
from dmner_cli.validation import quoted

_STRAY = "I tags that follow no B and count as O (pass an IOB1 file through dmner convert first)"
_TAG = re.compile(r"O|([BIESLU])(?:[-_](.+))?")


def _parse(source: Source, first: int, lines: list[str], strict: bool) -> dict[str, Any]:
    """Tokens are joined by spaces. A stray I starts a mention, as in IOB1, unless `strict`."""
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
        elif role in "IEL" and strict:
            source.oddities[_STRAY] += 1
            role = "O"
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
            yield Draft(
                first, "\n".join([*lines, ""]), partial(_parse, source, first, lines, options.strict_tags)
            )


def _flat(record: Record, losses: Losses) -> list[Entity]:
    """Mentions that do not overlap: of two that do, the earlier or else the longer."""
    kept: list[Entity] = []
    for entity in sorted(record.get("entities", ()), key=lambda entity: (entity["start"], -entity["end"])):
        if (kept and entity["start"] < kept[-1]["end"]) or not split_words(entity["text"]):
            losses["overlapping or blank mentions"] += 1
        else:
            kept.append(entity)
    return kept


def _lines(record: Record, losses: Losses) -> Iterator[str]:
    text, position = record["text"], 0
    ends = [end for stretch in stretches(record) for _, end in split_sentences(text, *stretch)]
    sentence = None
    for entity in [*_flat(record, losses), None]:
        start, end = (entity["start"], entity["end"]) if entity else (len(text), len(text))
        suffix = "-" + re.sub(r"\s", "_", entity["type"]) if entity and "type" in entity else ""
        tagged = [(word, "O") for word in split_words(text, position, start)]
        tagged += [(word, "BI"[n > 0] + suffix) for n, word in enumerate(split_words(text, start, end))]
        for word, tag in tagged:
            here = bisect_right(ends, word[0])
            if sentence not in (None, here) and tag[0] != "I":
                yield "\n"
            sentence = here
            yield f"{text[slice(*word)]}\t{tag}\n"
        position = end
    if sentence is not None:
        yield "\n"


def write(records: Iterable[Record], losses: Losses) -> Iterator[bytes]:
    for record in records:
        count_fields(record, losses, (), ())
        yield "".join(_lines(record, losses)).encode()
