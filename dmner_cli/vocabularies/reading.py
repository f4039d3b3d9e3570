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
from dmner_cli.formats.source import Source, open_source
from dmner_cli.records import Entry, Record
from dmner_cli.vocabularies import ctd, genes, mesh, obo, tables, taxonomy, umls
from dmner_cli.vocabularies.mentions import read_mentions
from dmner_cli.vocabularies.options import VOCABULARY_FORMATS, SourceOptions

_READERS: dict[str, Callable[[Source, SourceOptions], Iterator[Entry]]] = {
    "entries": tables.read_json,
    **{layout: partial(tables.read_table, layout=layout) for layout in ("tsv", "csv", "words", "table")},
    "mesh": mesh.read_mesh,
    "ctd": ctd.read_ctd,
    "obo": obo.read_obo,
    "hgnc": genes.read_hgnc,
    "gene-info": genes.read_gene_info,
    "taxonomy": taxonomy.read_taxonomy,
}
_SIGNATURES = {
    "umls": re.compile(r"\AC\w\d{6}\|[A-Z]{3}\|"),
    "umls-types": re.compile(r"\AC\w\d{6}\|T\d{3}\|"),
    "taxonomy-nodes": re.compile(r"\A\d+\t\|\t\d+\t\|\t[a-z ]+\t\|\t"),
    "taxonomy": re.compile(r"\A\d+\t\|\t"),
    "mesh": re.compile(r"\A(?=<)[\s\S]*?<(Descriptor|Supplemental)Record"),
    "gene-info": re.compile(r"\A#tax_id\tGeneID\t"),
    "hgnc": re.compile(r"\A(hgnc_id|HGNC ID)\t"),
    "obo": re.compile(r"\Aformat-version:|^\[Term\]\s*$", re.MULTILINE),
    "ctd": ctd.HEADER,
    "entries": re.compile(r'\A\{ *"(?![^\n]*"(entities|passages|documents|text)"\s*:)'),
    # JSON, BioC, PubTator and CoNLL.
    "documents": re.compile(
        r'\A(\[?\s*\{\s*"|<[\s\S]*?<collection|[^\t|\n]+\|t\||-DOCSTART-|(\S+(\t\S+)*\t(O|[BIS](-\S+)?)\s*\n){2})'
    ),
}
_COMPANIONS = {"umls-types": "MRCONSO.RRF", "taxonomy-nodes": "names.dmp"}
_IN_A_FOLDER = ("MRCONSO.RRF*", "META/MRCONSO.RRF*", "names.dmp*")
_PEEK = 8192


def _format(source: Source) -> str:
    if source.starts_with(b"PK\x03\x04") or source.starts_with(b"\xd0\xcf\x11\xe0"):
        raise InputError(source.name, None, "this is a workbook or an archive; save it as CSV, or unpack it")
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


def vocabulary_files(path: Path) -> list[Path]:
    """The file itself, or the vocabulary in an unpacked download."""
    if not path.is_dir():
        return [path]
    for pattern in _IN_A_FOLDER:
        if found := sorted(path.glob(pattern)):
            return found
    raise InputError(
        str(path),
        None,
        "this folder is not an index, or has lost its index.json; build it again, or name a file",
    )


def semantic_types_file(path: Path, others: Sequence[Path] = ()) -> Path | None:
    """The MRSTY.RRF that is among the other sources, or else beside a MRCONSO.RRF."""
    candidates = [*others, *sorted(path.parent.glob("[Mm][Rr][Ss][Tt][Yy]*"))]
    return next(
        (other for other in candidates if other.name.upper().startswith("MRSTY") and other.is_file()), None
    )


def read_vocabulary(path: Path, options: SourceOptions, others: Sequence[Path] = ()) -> Iterator[Entry]:
    """The entries of a file, or of standard input for "-". `others` are the sources named with it."""
    named = options.reading.format
    if named and named not in (*VOCABULARY_FORMATS, *READERS):
        choices = ", ".join(dict.fromkeys([*VOCABULARY_FORMATS, *READERS]))
        raise UsageError(f"--from {named} is no format; choose from {choices}")
    for file in vocabulary_files(path):
        with open_source(None if str(file) == "-" else file, options.reading.encoding) as source:
            found = _format(source)
            if found in _COMPANIONS:
                if len(others) > 1:
                    continue
                raise InputError(source.name, None, f"this file holds no names; give {_COMPANIONS[found]}")
            # JSON lines may be entries or documents, and plain text is a list of words.
            kind = "words" if named == "text" else found if named in (None, "jsonl") else named
            if kind == "umls":
                yield from umls.read_umls(source, options, semantic_types_file(file, others))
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
