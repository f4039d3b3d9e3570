"""PubTator: a title line, an abstract line, then a tab-separated line for each mention or relation."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import pairwise
from typing import Any

from dmner_cli.errors import BadRecord
from dmner_cli.formats.identifiers import identifier_field, identifier_fields
from dmner_cli.formats.losses import Losses, count_fields
from dmner_cli.formats.options import ReadOptions
from dmner_cli.formats.relations import CorpusEnds, relations_of, written_notes
from dmner_cli.formats.source import MISQUOTED, Draft, Source
from dmner_cli.records import Record
from dmner_cli.validation import check_offsets, quoted

_TEXT_LINE = re.compile(r"([^\t|]+)\|([a-z_]+)\|")
_PASSAGE_TYPES = {"t": "title", "a": "abstract"}
_BREAK = re.compile(r"[\t\n\r\x0b\x0c\x1c-\x1e\x85\u2028\u2029]")
_OFFSET = re.compile(r"\s*-?\d{1,12}\s*")
_RSID = re.compile(r"(?:RSID|RS#): *(?:rs)?(\d+(?:[,|]\d+)*)", re.IGNORECASE)
_HEADING_WITHIN = 30


def heading_lines(start: str) -> int | None:
    """How many lines, such as the corpus's name, stand above the first document. None if none is in sight."""
    lines = start.split("\n", _HEADING_WITHIN + 2)
    for count, (line, following) in enumerate(pairwise(lines)):
        if found := _TEXT_LINE.match(line):
            opens = found[2] == "t" and following.startswith((f"{found[1]}|a|", f"{found[1]}\t"))
            return count if opens else None
        if line.strip().count("\t") > 2:
            break
    return None


def _is_title(line: str, block: list[str]) -> bool:
    return bool((found := _TEXT_LINE.match(line)) and found[2] == "t")


def _mention(source: Source, fields: list[str], text: str, number: int) -> dict[str, Any]:
    start, end = int(fields[1]), int(fields[2])
    if start < len(text) < end == start + len(fields[3]) and fields[3] in text:
        # Offsets that have drifted, as in tmVar3, push a text's last mention over its end.
        end = len(text)
    check_offsets(start, end, text, line=number)
    source.oddities[MISQUOTED] += fields[3].split() != text[start:end].split()
    type_name = fields[4].strip() if len(fields) > 4 else ""
    entity = {"start": start, "end": end, "text": text[start:end], "type": type_name}
    field = fields[5].strip() if len(fields) > 5 else ""
    # tmVar 2 gives the dbSNP number a column of its own.
    numbers = [n for cell in fields[6:] for group in _RSID.findall(cell) for n in re.split("[,|]", group)]
    return entity | identifier_fields(";RS#:".join([field, *numbers]), type_name)


def _parse(source: Source, options: ReadOptions, first: int, lines: list[str]) -> dict[str, Any]:
    heading = _TEXT_LINE.match(lines[0])
    if not heading:
        raise BadRecord(
            f"expected a PubTator title line, ID|t|TITLE, and found {quoted(lines[0])}; "
            "remove any blank line within a document, or name another format with --from"
        )
    identifier = heading[1].strip()
    text, position, passages, entities = "", 0, [], []
    stated = []
    for number, line in enumerate(lines, first):
        found, fields = _TEXT_LINE.match(line), line.split("\t")
        is_mention = len(fields) >= 4 and all(map(_OFFSET.fullmatch, fields[1:3]))
        is_relation = len(fields) >= 4 and fields[1][:1].isalpha()
        is_note = len(fields) == 3 and fields[1][:1].isalpha() and not _OFFSET.fullmatch(fields[2])
        if not (found or is_mention or is_relation or is_note):
            raise BadRecord(
                f"{quoted(line)} is not a PubTator line; "
                "a mention is ID, start, end, text, type and identifier, separated by tabs",
                number,
            )
        if (owner := found[1] if found else fields[0]).strip() != identifier:
            raise BadRecord(
                f"a line of document {quoted(owner)} stands within {quoted(identifier)}; "
                "start each document with its ID|t|TITLE line",
                number,
            )
        if found:
            passage = line[found.end() :]
            if passage:
                text = text.ljust(position) + passage
                kind = _PASSAGE_TYPES.get(found[2], found[2])
                passages.append({"start": position, "end": len(text), "type": kind})
            position += len(passage) + 1
        elif is_mention:
            entities.append(_mention(source, fields, text, number))
        elif is_note:
            source.oddities["lines of three columns, neither mention nor relation, which were left out"] += 1
        elif fields[2].strip() and fields[3].strip():
            stated.append(fields)
        else:
            source.relations += 1
    record = {"id": identifier, "text": text, "passages": passages, "entities": entities}
    if options.relations and stated:
        ends = CorpusEnds(entities)
        return record | {"relations": [ends.relation(row[1], row[2:4], row[4:]) for row in stated]}
    return record


def read(source: Source, options: ReadOptions) -> Iterator[Draft]:
    heading = heading_lines(source.glance()) or 0
    for first, lines in source.blocks(_is_title):
        if first > heading:
            yield Draft(first, "\n".join([*lines, ""]), partial(_parse, source, options, first, lines))


def _title_end(record: Record, text: str, losses: Losses) -> int:
    """Where the title stops. The format puts one space between it and the abstract, which holds the rest."""
    passages = record.get("passages", [])
    end = len(text[: passages[0]["end"]].rstrip()) if passages else len(text)
    if (
        text[end : end + 1] != " "
        or end + 1 == len(text)
        or any(entity["start"] <= end < entity["end"] for entity in record.get("entities", ()))
    ):
        end = len(text)
    losses["passages beyond a title and an abstract"] += max(len(passages) - 1 - (end < len(text)), 0)
    return end


def write(records: Iterable[Record], losses: Losses) -> Iterator[bytes]:
    for record in records:
        count_fields(record, losses, ("id", "passages", "relations"), ("ids",))
        text, replaced = _BREAK.subn(" ", record["text"])
        losses["line breaks and tabs, written as spaces"] += replaced
        identifier = _BREAK.sub("_", record["id"].replace("|", "_"))
        losses["ids with | or a tab, written with _"] += identifier != record["id"]
        end = _title_end(record, text, losses)
        lines = [f"{identifier}|t|{text[:end]}", f"{identifier}|a|{text[end + 1 :]}"]
        for entity in record.get("entities", ()):
            start, end = entity["start"], entity["end"]
            cells = [
                start,
                end,
                text[start:end],
                entity.get("type", ""),
                identifier_field(entity, losses) or "-",
            ]
            lines.append("\t".join([identifier, *(_BREAK.sub(" ", str(cell)) for cell in cells)]))
        for relation in relations_of(record, losses):
            row = [relation["type"], *relation["ids"], *written_notes(relation, losses).values()]
            if row[0][:1].isalpha():
                lines.append("\t".join([identifier, *(_BREAK.sub(" ", cell) for cell in row)]))
            else:
                losses["relations whose type starts with no letter"] += 1
        yield "\n".join([*lines, "", ""]).encode()
