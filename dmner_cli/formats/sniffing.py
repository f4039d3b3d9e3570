"""Which format an input is in, by an unmistakable signature or else its extension."""

import re

import orjson

from dmner_cli.formats import bibtex, delimited, web_of_science
from dmner_cli.formats.abstract_text import PMID_LINE
from dmner_cli.formats.options import READERS, ReadOptions
from dmner_cli.formats.pubtator import heading_lines
from dmner_cli.formats.source import Source, extension

_OFFICE = (
    "this is a Word, Excel or ZIP file; save it as plain text, CSV or .xlsx, or get its text first: "
    "pandoc FILE.docx -t plain | dmner detect --from whole"
)
_UTF16 = "this is UTF-16, not UTF-8; add --encoding utf-16"
_NOT_TEXT = {
    b"%PDF-": "this is a PDF; get its text first: pdftotext FILE.pdf - | dmner detect --from whole",
    b"PK\x03\x04": _OFFICE,
    b"\xd0\xcf\x11\xe0": _OFFICE,
    b"{\\rtf": _OFFICE,
    b"BZh91AY": "this is bzip2 data; pipe it through bzcat",
    b"\xfd7zXZ": "this is xz data; pipe it through xzcat",
    b"\x28\xb5\x2f\xfd": "this is zstd data; pipe it through zstdcat",
    b"\xff\xfe": _UTF16,
    b"\xfe\xff": _UTF16,
}
_FIRST_LINE = {
    "pubtator": re.compile(r"[^\t|]{1,200}\|t\|"),
    "conll": re.compile(r"-DOCSTART-|\S+(\t\S+)*\t(O|[BIS](-\S+)?)\s*$"),
    "medline": re.compile(r"PMID- *\d+\s*$"),
    "ris": re.compile(r"TY  - "),
    "csv": re.compile(r'"?PMID"?[,;]"?Title"?[,;]"?Authors"?[,;]'),
}
_XML_ROOTS = {
    **dict.fromkeys(["PubmedArticleSet", "PubmedArticle", "PubmedBookArticle"], "pubmed-xml"),
    **dict.fromkeys(["pmc-articleset", "article", "OAI-PMH"], "jats"),
    "collection": "bioc-xml",
}
_XML_ROOT = re.compile(r"<!DOCTYPE\s+([\w:.-]+)[\s>]|<!--.*?(?:-->|$)|<([A-Za-z][\w:.-]*)[\s>/]", re.DOTALL)
_JSON = re.compile(r'(\[\s*)?\{\s*"[^"]*"\s*:')
_JSON_OPENING = re.compile(r"\[?\s*\{?\s*$")
_JSON_MARKS = {
    "bioc-json": re.compile(r'"(documents|PubTator3)"\s*:\s*\[|"(infons|offset)"\s*:'),
    "label-studio": re.compile(r'"data"\s*:\s*\{|"result"\s*:\s*\[|"annotation_id"\s*:'),
}
_JSON_SETTLED = re.compile(r'"(documents|PubTator3|offset|result|entities|annotation_id)"\s*:|\n\s?[}\]]')
_CITATION = re.compile(r"(\d+[.:] )?[^\n]{2,90}\. (1[89]|20)\d\d( [A-Z][a-z]{2}|[;.:])")


def refuse_binary(source: Source) -> None:
    for magic, problem in _NOT_TEXT.items():
        if source.starts_with(magic) and not (source.encoding and problem == _UTF16):
            raise source.fault(problem)


def _extension(source: Source) -> str:
    return extension(source.path.name) if source.path else ""


def _xml_root(start: str) -> str | None:
    return next((found[1] or found[2] for found in _XML_ROOT.finditer(start) if found.lastindex), None)


def is_other_xml(source: Source) -> bool:
    """Whether this is XML of a kind that holds no documents, as an article's supplement may be."""
    return _extension(source) == ".xml" and _xml_root(source.peek(_xml_root)) not in (None, *_XML_ROOTS)


def _xml_format(source: Source, first: str) -> str | None:
    declared = first.startswith(("<?xml", "<!DOCTYPE")) or _extension(source) in (".xml", ".nxml")
    root = _xml_root(source.peek(_xml_root) if declared else first + "\n")
    if root in _XML_ROOTS and (
        declared or root != "article" or re.search("xmlns|-type=|<front|^<article>$", first)
    ):
        return _XML_ROOTS[root]
    if declared:
        raise source.fault(
            f"this XML{f' (<{root}>)' if root else ''} is not PubMed's, JATS or BioC; "
            "export one of those, or add --from text to read its lines as they are"
        )
    return None


def _is_record(line: str) -> bool:
    try:
        return "text" in orjson.loads(line)
    except orjson.JSONDecodeError:
        return False


def _json_format(source: Source, first: str) -> str | None:
    a_line_each = first.startswith("{") and _JSON.match(first)
    if a_line_each and _is_record(first):
        return "jsonl"
    if a_line_each and (first.endswith("}") or _extension(source) == ".jsonl"):
        start = first
    elif _JSON.match(first) or _JSON_OPENING.match(first):
        start = first if a_line_each and '"text"' in first else source.peek(_JSON_SETTLED.search).lstrip()
        if not _JSON.match(start):
            return "json" if re.fullmatch(r"\[\s*\]\s*", start) else None
    else:
        return "json" if first == "[]" else None
    # Whichever tool's key comes first decides. After a record's own keys, any other is its user's.
    own = start.partition('"entities"')[0]
    if re.match(r'[^{]*\{[^{]*"text"\s*:', own) and '"annotation_id"' not in own:
        own = ""
    marks = [(found.start(), name) for name, mark in _JSON_MARKS.items() if (found := mark.search(own))]
    return min(marks)[1] if marks else "jsonl" if a_line_each else "json"


def _is_abstract_text(source: Source, first: str) -> bool:
    """A short paragraph that cites a journal, or in a file any numbered one, and later a PMID line."""
    if len(first) > 100 or not (_CITATION.match(first) or (source.path and re.match(r"\d+[.:] ", first))):
        return False

    def opens_with_paragraph(start: str) -> bool:
        return not all(map(str.strip, start.lstrip().split("\n", 5)[:-1]))

    start = source.peek(lambda start: opens_with_paragraph(start) or start.lstrip().count("\n") >= 5)
    return opens_with_paragraph(start) and bool(PMID_LINE.search(source.peek(PMID_LINE.search)))


def _format_below(source: Source, named: str | None) -> str | None:
    """A format that shows in the first few lines, perhaps under a heading."""
    start = source.glance()
    if web_of_science.OPENING.match(start.lstrip()):
        return "web-of-science"
    if named:
        return None
    if heading_lines(start):
        return "pubtator"
    if (entry := bibtex.ENTRY.search(start)) and start.count("\n", 0, entry.start()) < 30:
        return "bibtex"
    return delimited.announced_format(source)


def sniff(source: Source, options: ReadOptions) -> str:
    ending = _extension(source)
    named = next((name for name, reader in READERS.items() if ending in reader.extensions.split()), None)
    if (options.text_columns or options.id_column) and named not in ("csv", "tsv") and ending in ("", ".txt"):
        named = "csv"
    start = source.peek(lambda start: "\n" in start.lstrip()).lstrip()
    first = re.split("[\r\n]", start, maxsplit=1)[0].rstrip()
    if named == "brat" or not first:
        return named or "text"
    if re.search(r"\0{8}|^(.\0){4}|^(\0.){4}", first[:300]):
        raise source.fault(
            "this is binary data, such as a damaged tar archive, or UTF-16; unpack it, or add --encoding"
        )
    for name, signature in _FIRST_LINE.items():
        if signature.match(first):
            return name
    if first[0] == "<" and (markup := _xml_format(source, first)):
        return markup
    if first[0] in "[{" and (notation := _json_format(source, first)):
        return notation
    if named is None and _is_abstract_text(source, first):
        return "abstract-text"
    return _format_below(source, named) or named or "text"
