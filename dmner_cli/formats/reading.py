"""Files to records: choosing a reader, dealing with bad records, and stamping `annotated_types`."""

import logging
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from importlib import import_module
from itertools import groupby
from pathlib import Path

import orjson

from dmner_cli.errors import BadRecord, DmnerError, InputError, UsageError
from dmner_cli.formats.brat import sibling
from dmner_cli.formats.bundles import ARCHIVES, Unread, brat_files, extensions, files_under, is_brat, members
from dmner_cli.formats.options import READERS, TABLES, ReadOptions
from dmner_cli.formats.sniffing import is_other_xml, refuse_binary, sniff
from dmner_cli.formats.source import OVERFLOW, Draft, Source, check_input, extension, open_source
from dmner_cli.formats.workbook import is_zip
from dmner_cli.records import Record, canonical_type, json_line
from dmner_cli.validation import check_encoding, validated

log = logging.getLogger(__name__)

_DEFAULTS = ReadOptions()


def read_records(paths: Sequence[str | Path] | None, options: ReadOptions = _DEFAULTS) -> Iterator[Record]:
    """The documents of each file in turn. No paths, or "-", is standard input."""
    _check(options)
    files: list[Path | None] = []
    for path in paths or ["-"]:
        files += [None] if str(path) == "-" else _expanded(Path(path), options)
    return _read_files(files, options)


def _expanded(path: Path, options: ReadOptions) -> list[Path]:
    """The files that a name stands for. A mistyped last name should not cost the hours of the first files."""
    check_input(path)
    may_be_brat = options.format in (None, "brat")
    if path.is_dir():
        if may_be_brat and (found := brat_files(path)):
            return found
        for file in files_under(path):
            if _is_picked(file, options):
                check_input(file)
        return [path]
    is_text = may_be_brat and path.name.removesuffix(".gz").endswith(".txt")
    return [(is_text and sibling(path, ".ann")) or path]


def _is_picked(file: Path, options: ReadOptions) -> bool:
    return extension(file.name) in extensions(options.format) | ARCHIVES


def _read_files(files: list[Path | None], options: ReadOptions) -> Iterator[Record]:
    for in_pairs, group in groupby(files, lambda file: options.format in (None, "brat") and is_brat(file)):
        if in_pairs:
            # A brat corpus has a file for each document, so its types are those of all its files.
            each = replace(options, stamp_types=False)
            records = (record for file in dict.fromkeys(group) for record in _read_file(file, each))
            yield from _stamped(records, options)
        else:
            for file in group:
                yield from _read_file(file, options)


def _check(options: ReadOptions) -> None:
    if options.format is not None and options.format not in READERS:
        raise UsageError(f"--from {options.format} is no input format; choose from {', '.join(READERS)}")
    check_encoding("--encoding", options.encoding)


def _read_file(path: Path | None, options: ReadOptions) -> Iterator[Record]:
    if path and path.is_dir():
        unread = Unread(str(path), options.format)
        yield from _read_bundle(_sources_under(path, options, unread), read_source, options, unread)
    else:
        with open_source(path, options.encoding) as source:
            yield from read_source(source, options)


def _sources_under(folder: Path, options: ReadOptions, unread: Unread) -> Iterator[Source]:
    for file in files_under(folder):
        if _is_picked(file, options):
            with open_source(file, options.encoding) as source:
                yield source
        else:
            unread.add(file.name)


def read_source(source: Source, options: ReadOptions) -> Iterator[Record]:
    """The documents of one open input, which may be an archive."""
    if source.is_tar():
        unread = Unread(source.name, options.format)
        sources = members(source, extensions(options.format), unread)
        yield from _read_bundle(sources, _read_documents, options, unread)
    else:
        yield from _read_documents(source, options)


def _read_bundle(
    sources: Iterator[Source],
    read: Callable[[Source, ReadOptions], Iterator[Record]],
    options: ReadOptions,
    unread: Unread,
) -> Iterator[Record]:
    any_read = False
    for source in sources:
        if is_other_xml(source):
            unread.add(source.name)
            continue
        any_read = True
        try:
            yield from read(source, options)
        except InputError as fault:
            if options.on_error != "skip":
                raise
            log.warning("%s (the rest of that file is skipped)", fault)
    unread.report(any_read)


def _read_documents(source: Source, options: ReadOptions) -> Iterator[Record]:
    if is_zip(source) and options.format in (None, *TABLES):
        options = replace(options, format="xlsx")
    else:
        refuse_binary(source)
    if options.may_be_ours and options.format != "bioc-json" and source.starts_with(b'{"id":"'):
        options, source.encoding = replace(options, format=None), None
    reader = READERS[name := options.format or sniff(source, options)]
    source.format = name
    drafts = import_module(f"dmner_cli.formats.{reader.module}").read(source, options)
    records = _parsed(source, drafts, options, reader.corpus)
    yield from _stamped(records, options) if reader.corpus else records


def _parsed(source: Source, drafts: Iterator[Draft], options: ReadOptions, corpus: bool) -> Iterator[Record]:
    type_map = dict(options.type_map or {})
    declared = list(dict.fromkeys(canonical_type(name, type_map) for name in options.annotated_types or ()))
    if corpus and len(declared) == 1:
        type_map.setdefault("", declared[0])
    skipped = 0
    for line, raw, parse, ordinal in drafts:
        try:
            if isinstance(raw, str):
                source.check_raw(raw, line)
            record = validated(parse(), source.line_id(ordinal or line), type_map)
        except BadRecord as problem:
            if options.rejects:
                _keep(raw if isinstance(raw, str) else raw(), options.rejects)
            fault = source.fault(
                f"in record {ordinal}, {problem}" if ordinal else str(problem), problem.line or line
            )
            if options.on_error != "skip":
                raise fault from None
            log.warning("%s", fault)
            skipped += 1
            continue
        if options.annotated_types is not None:
            record["annotated_types"] = list(declared)
        yield record
    source.oddities["relations, which dmner leaves out"] = source.relations * options.relations
    for oddity, count in (+source.oddities).items():
        log.warning("%s: %s: %d", source.name, oddity, count)
    if skipped:
        kept = f", kept in {options.rejects}" if options.rejects else ""
        log.warning("%s: skipped %d bad record%s%s", source.name, skipped, "s" * (skipped > 1), kept)


def _keep(raw: str, rejects: Path) -> None:
    """Append a bad record as it stood, so that it can be corrected and read again."""
    if OVERFLOW in raw:
        return
    try:
        with rejects.open("ab") as file:
            file.write(raw.encode(errors="surrogateescape") + b"\n")
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(rejects)) from error


def _stamped(records: Iterator[Record], options: ReadOptions) -> Iterator[Record]:
    """Give each record the types of all. They wait on disk meanwhile, since a pipe cannot be read twice."""
    if not options.stamp_types or options.annotated_types is not None:
        yield from records
        return
    types: set[str] = set()
    fault = None
    with tempfile.SpooledTemporaryFile(1 << 22) as spool:
        try:
            for count, record in enumerate(records, 1):
                types.update(entity.get("type", "") for entity in record.get("entities", ()))
                spool.write(json_line(record))
                log.info("read %d documents", count)
        except DmnerError as error:
            fault = error
        except OSError as error:
            error.filename = error.filename or tempfile.gettempdir()
            raise
        spool.seek(0)
        for line in spool:
            record = orjson.loads(line)
            if types != {""}:
                record.setdefault("annotated_types", sorted(types - {""}))
            yield record
    if fault:
        raise fault
