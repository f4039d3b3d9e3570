"""Any vocabulary to entries: choosing its reader by its first lines."""

import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from dmner_cli.errors import DmnerError, InputError, UsageError
from dmner_cli.formats import read_records
from dmner_cli.formats.options import READERS
from dmner_cli.formats.sniffing import refuse_binary
from dmner_cli.formats.source import Source
from dmner_cli.formats.workbook import is_zip
from dmner_cli.records import Entry, Record
from dmner_cli.vocabularies import ctd, genes, mesh, obo, obographs, tables, taxonomy, umls
from dmner_cli.vocabularies.downloads import open_whole, vocabulary_files, whole_name
from dmner_cli.vocabularies.links import Link
from dmner_cli.vocabularies.mentions import read_mentions
from dmner_cli.vocabularies.options import VOCABULARY_FORMATS, SourceOptions

_READERS: dict[str, Callable[[Source, SourceOptions], Iterator[Entry | Link]]] = {
    "entries": tables.read_json,
    **{layout: partial(tables.read_table, layout=layout) for layout in ("tsv", "csv", "words", "table")},
    "xlsx": tables.read_workbook,
    "mesh": mesh.read_mesh,
    "ctd": ctd.read_ctd,
    "obo": obo.read_obo,
    "obographs": obographs.read_obographs,
    "hgnc": genes.read_hgnc,
    "gene-info": genes.read_gene_info,
}
_WITH_COMPANIONS = {"umls": umls.read_umls, "taxonomy": taxonomy.read_taxonomy}
_SIGNATURES = {
    "umls": re.compile(r"\AC\w\d{6}\|[A-Z]{3}\|"),
    "umls-types": re.compile(r"\AC\w\d{6}\|T\d{3}\|"),
    "umls-hierarchy": re.compile(r"\AC\w\d{6}\|(A\d+)?\|(\d+|AUI|CODE|S?CUI|SDUI)\|"),
    "taxonomy-nodes": re.compile(r"\A\d+\t\|\t\d+\t\|\t[a-z ]+\t\|\t"),
    "taxonomy": re.compile(r"\A\d+\t\|\t"),
    "mesh": re.compile(r"\A(?=<)[\s\S]*?<(Descriptor|Supplemental)Record"),
    "gene-info": re.compile(r"\A#tax_id\tGeneID\t"),
    "hgnc": re.compile(r"\A(hgnc_id|HGNC ID)\t"),
    "obo": re.compile(r"\Aformat-version:|^\[Term\]\s*$", re.MULTILINE),
    "ctd": ctd.HEADER,
    "obographs": re.compile(r'\A\{(?:\s*"(?:@context|meta)"[\s\S]*?)?\s*"graphs"\s*:\s*\['),
    "entries": re.compile(r'\A\{ *"(?![^\n]*"(entities|passages|documents|text)"\s*:)'),
    # JSON, BioC, PubTator and CoNLL.
    "documents": re.compile(
        r'\A(\[?\s*\{\s*"|<[\s\S]*?<collection|[^\t|\n]+\|t\||-DOCSTART-|(\S+(\t\S+)*\t(O|[BIS](-\S+)?)\s*\n){2})'
    ),
}
_COMPANIONS = {"umls-types": "MRCONSO.RRF", "umls-hierarchy": "MRCONSO.RRF", "taxonomy-nodes": "names.dmp"}
_PEEK = 8192


def _format(source: Source) -> str:
    if is_zip(source):
        return "xlsx"
    if source.starts_with(b"\xd0\xcf\x11\xe0"):
        raise InputError(source.name, None, "this is an old or encrypted workbook; save it as .xlsx or CSV")
    refuse_binary(source)
    start = source.peek(lambda start: len(start) > _PEEK and "\n" in start).lstrip()
    if start[257:262] == "ustar":
        raise InputError(source.name, None, "this is a tar archive; unpack it, and name the folder")
    for name, signature in _SIGNATURES.items():
        if signature.search(start):
            return name
    ending = Path(source.name.lower().removesuffix(".gz")).suffix
    if ending == ".csv":
        return "csv"
    if ending != ".xml" and any(
        reader.corpus and ending in reader.extensions.split() for reader in READERS.values()
    ):
        return "documents"
    if start.startswith(("<?xml", "<!DOCTYPE", "<rdf:")):
        raise InputError(source.name, None, "this XML is not MeSH; download the vocabulary as OBO or TSV")
    return "table"


def read_vocabulary(path: Path, options: SourceOptions, others: Sequence[Path] = ()) -> Iterator[Entry]:
    """The entries of a file, or of standard input for "-". `others` are the sources named with it."""
    return (each for each in read_with_links(path, options, others) if isinstance(each, Entry))


def read_with_links(
    path: Path, options: SourceOptions, others: Sequence[Path] = ()
) -> Iterator[Entry | Link]:
    named = options.reading.format
    if named and named not in (*VOCABULARY_FORMATS, *READERS):
        choices = ", ".join(dict.fromkeys([*VOCABULARY_FORMATS, *READERS]))
        raise UsageError(f"--from {named} is no format; choose from {choices}")
    # A shell's pattern names every part of a split file, and the first has brought the rest.
    if path != next((other for other in others if whole_name(other) == whole_name(path)), path):
        return
    for file in vocabulary_files(path):
        with open_whole(file, options.reading.encoding) as source:
            found = _format(source)
            if found in _COMPANIONS:
                if len(others) > 1:
                    continue
                raise InputError(source.name, None, f"this file holds no names; give {_COMPANIONS[found]}")
            # JSON lines may be entries or documents, and plain text is a list of words.
            kind = "words" if named == "text" else found if named in (None, "jsonl") else named
            kind = found if found == "xlsx" else kind
            if kind in _WITH_COMPANIONS:
                yield from _WITH_COMPANIONS[kind](source, options, file, others)
            elif kind in _READERS:
                yield from _READERS[kind](source, options)
            else:
                yield from read_mentions(source.name, _documents(source, options), options)


def _documents(source: Source, options: SourceOptions) -> Iterator[Record]:
    reading = replace(options.reading, stamp_types=False)
    if source.path and source.path.is_file():
        yield from read_records([source.path], reading)
        return
    # The start of a pipe has been read already.
    with tempfile.NamedTemporaryFile(prefix="dmner-input-") as copy:
        copy.writelines(source.chunks())
        copy.flush()
        try:
            yield from read_records([copy.name], reading)
        except InputError as error:
            raise DmnerError(str(error).replace(copy.name, source.name)) from None
