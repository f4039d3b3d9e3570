"""brat's standoff files: NAME.txt holds a document, and NAME.ann its mentions."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import count, pairwise
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from dmner_cli.errors import BadRecord, InputError, UsageError
from dmner_cli.formats.identifiers import as_curie
from dmner_cli.formats.losses import Losses, count_fields
from dmner_cli.formats.options import ReadOptions
from dmner_cli.formats.source import DISCONTINUOUS, MISQUOTED, Draft, Source, open_source
from dmner_cli.records import Record
from dmner_cli.validation import check_offsets, quoted

_MENTION = re.compile(r"(T\S*)\t(\S+) (\d{1,12} \d{1,12}(?:;\d{1,12} \d{1,12})*)(?:\t(.*))?")
_REFERENCE = re.compile(r"N\S*\t\S+ (\S+) ([^\t]+)(?:\t(.*))?")
_OTHER_LINE = re.compile(r"[REAM#*]\S*\t")


def sibling(path: Path, extension: str) -> Path | None:
    """NAME.ann for NAME.txt, or the reverse, gzipped or not."""
    stem = Path(path.name.removesuffix(".gz")).stem
    files = (path.parent / (stem + extension + ending) for ending in ("", ".gz"))
    return next(filter(Path.is_file, files), None)


def _parse(source: Source, name: str, text: str, lines: list[tuple[int, str]]) -> dict[str, Any]:
    mentions = {}
    references = []
    for number, line in lines:
        if found := _MENTION.fullmatch(line):
            edges = [int(edge) for edge in re.split("[ ;]", found[3])]
            mentions[found[1], number] = found[2], sorted(zip(edges[::2], edges[1::2], strict=True)), found[4]
        elif found := _REFERENCE.fullmatch(line):
            references.append(found)
        elif _OTHER_LINE.match(line):
            source.relations += line[0] in "RE*"
        elif line.strip():
            raise BadRecord(
                f"{quoted(line)} is not a brat line; write T1, TYPE START END and the text, with tabs",
                number,
            )

    def misquoted(candidate: str) -> int:
        return sum(
            said is not None
            and " ".join(candidate[slice(*piece)] for piece in pieces).split() != said.split()
            for _, pieces, said in mentions.values()
        )

    # brat counts carriage returns, but a copy to Windows adds them after the counting is done.
    text = min(text.replace("\r\n", "\n"), text, key=misquoted)
    source.oddities[MISQUOTED] += misquoted(text)
    entities, by_key = [], {}
    for (key, number), (type_name, pieces, _) in mentions.items():
        start, end = pieces[0][0], max(end for _, end in pieces)
        check_offsets(start, end, text, line=number)
        gaps = (text[left[1] : right[0]] for left, right in pairwise(pieces))
        source.oddities[DISCONTINUOUS] += any(gap.strip() for gap in gaps)
        entity: dict[str, Any] = {
            "start": start,
            "end": end,
            "text": text[start:end],
            "type": type_name,
            "ids": [],
        }
        by_key[key] = entity
        entities.append(entity)
    for key, identifier, preferred in (found.groups() for found in references):
        if key in by_key:
            entity = by_key[key]
            if preferred and not entity["ids"]:
                entity["name"] = preferred
            entity["ids"].append(as_curie(identifier.strip()))
    return {"id": name, "text": text, "entities": entities}


def read(source: Source, options: ReadOptions) -> Iterator[Draft]:
    if source.path is None:
        raise UsageError("brat keeps a document in two files; name the .ann files or their folder")
    text_path = sibling(source.path, ".txt")
    if text_path is None or text_path == source.path:
        raise InputError(
            source.name, None, "brat needs NAME.txt and NAME.ann side by side; copy the other here"
        )
    with open_source(text_path, options.encoding) as text_source:
        text = text_source.text()
        try:
            text_source.check_raw(text, 1)
        except BadRecord as problem:
            raise text_source.fault(str(problem), problem.line) from None
    lines = list(enumerate(re.split("\r\n|\n|\r", annotations := source.text()), 1))
    name = unquote(Path(source.path.name.removesuffix(".gz")).stem)
    yield Draft(1, annotations, partial(_parse, source, name, text, lines))


def _one_line(text: str) -> str:
    return re.sub(r"[\t\r\n]", " ", text)


def _annotations(record: Record, types: set[str], losses: Losses) -> Iterator[str]:
    references = count(1)
    for number, entity in enumerate(record.get("entities", ()), 1):
        type_name = re.sub(r"\s", "_", entity.get("type", "Entity"))
        losses["untyped mentions or spaces in types, written as Entity or _"] += type_name != entity.get(
            "type"
        )
        types.add(type_name)
        # A line of the .ann file cannot hold a line break, so brat cuts the mention there.
        pieces = list(re.compile(r"[^\r\n]+").finditer(record["text"], entity["start"], entity["end"]))
        if not pieces:
            losses["mentions of only a line break"] += 1
            continue
        edges = ";".join(f"{piece.start()} {piece.end()}" for piece in pieces)
        yield f"T{number}\t{type_name} {edges}\t{' '.join(piece[0] for piece in pieces)}\n"
        for position, identifier in enumerate(entity.get("ids", ())):
            name = "" if position else entity.get("name", "")
            yield f"N{next(references)}\tReference T{number} {_one_line(identifier)}\t{_one_line(name)}\n"


def write_folder(records: Iterable[Record], folder: Path, losses: Losses) -> None:
    folder.mkdir()
    types: set[str] = set()
    for record in records:
        count_fields(record, losses, ("id",), ("ids", "name"))
        # Escaped, an id cannot name a path outside the folder, nor a hidden file.
        stem = re.sub(r"^\.", "%2E", quote(record["id"], safe=""))
        name, copies = stem[:200], count(2)
        while (folder / f"{name}.ann").exists():
            name = f"{stem[:200]}~{next(copies)}"
        losses["repeated or overlong ids, changed in the file names"] += name != stem
        (folder / f"{name}.txt").write_bytes(record["text"].encode())
        (folder / f"{name}.ann").write_bytes("".join(_annotations(record, types, losses)).encode())
    sections = ["[entities]", *sorted(types), "[relations]", "[events]", "[attributes]", ""]
    (folder / "annotation.conf").write_bytes("\n".join(sections).encode())
