"""JATS, the XML of PubMed Central's full articles."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from dmner_cli.formats.assembly import Part, assembled
from dmner_cli.formats.options import ReadOptions
from dmner_cli.formats.source import Draft, Source
from dmner_cli.formats.xml_stream import MARK, Element, draft, elements, tag_of, text_of

_LEFT_OUT = {"ref-list", "table", "array", "permissions", "object-id", "alt-text", "ack", "fn-group", "media"}
# These may stand in the middle of a paragraph's sentence, and are read after it.
_FLOATS = {
    *("fig", "fig-group", "table-wrap", "table-wrap-group", "supplementary-material"),
    *("boxed-text", "list", "def-list", "disp-quote", "fn"),
}
_NOT_INLINE = _LEFT_OUT | _FLOATS
_GRIDS = {"table", "array"}
_NOTES = {"fn", "table-fn", "aff", "author-notes", "corresp"}
_BETWEEN = r"[\s,;–—−‐-]"
# A year is part of its sentence: "Smith (2019) found".
_NUMBERS = re.compile(rf"(?:[\[\]()]|{_BETWEEN}|[RS]?(?!(?:19|20)\d\d)\d{{1,4}}+[a-z]?(?!\d))*+")
_RUN = rf"{MARK}(?:{_BETWEEN}*+{MARK})*+"
_BRACKETED = re.compile(rf"\[ ?{_RUN} ?\]|\( ?{_RUN} ?\)")
_MARKS = re.compile(rf"\s?{_RUN}(\w?)")


def _is_mark(node: Element) -> bool:
    """Whether this only points to a reference or a note, by a number or a sign."""
    text = text_of(node)
    if tag_of(node) == "sup":
        return any(map(_is_mark, node.iterfind("{*}xref"))) and bool(_NUMBERS.fullmatch(text))
    kind = node.get("ref-type")
    if kind in _NOTES:
        return len(text) <= 3
    raised = node.find("{*}sup") is not None or next(node.iterancestors("{*}sup"), None) is not None
    return (kind in ("bibr", "ref") or (kind is None and raised)) and bool(_NUMBERS.fullmatch(text))


def _prose(node: Element, left_out: set[str]) -> str:
    """The text less its marks, which would read as part of a name, and the brackets and commas among them."""
    text = text_of(node, left_out, _is_mark)
    if MARK not in text:
        return text
    return _MARKS.sub(lambda run: run[1] and f" {run[1]}", _BRACKETED.sub(MARK, text)).strip()


def _floats(node: Element) -> Iterator[Element]:
    for child in node:
        if tag_of(child) in _FLOATS or tag_of(child) in _GRIDS:
            yield child
        elif tag_of(child) not in _LEFT_OUT:
            yield from _floats(child)


def _parts(node: Element, kind: str, section: str | None, tables: bool) -> Iterator[Part]:
    tag = tag_of(node)
    if tables and tag in _GRIDS:
        # OASIS tables, which JATS allows, call a cell an entry.
        cells = node.iter("{*}th", "{*}td", "{*}entry")
        yield from (Part("cell", _prose(cell, _LEFT_OUT), section) for cell in cells)
    if tag in _LEFT_OUT:
        return
    if tag in ("p", "title", "term", "caption"):
        own = "caption" if tag == "caption" else "heading" if tag == "title" else kind
        yield Part("abstract" if kind == "abstract" else own, _prose(node, _NOT_INLINE), section)
        children = _floats(node)
    else:
        if tag in ("sec", "app") and section is None and (title := node.find("{*}title")) is not None:
            section = _prose(title, set()) or None
        children = iter(node)
    for child in children:
        yield from _parts(child, kind, section, tables)


def _identifier(article: Element) -> str | None:
    found = article.iterfind("{*}front/{*}article-meta/{*}article-id")
    ids = {element.get("pub-id-type"): text_of(element) for element in found}
    pmcid = ids.get("pmcid") or ids.get("pmc")
    return ids.get("pmid") or (pmcid and "PMC" + pmcid.removeprefix("PMC")) or ids.get("doi")


def _parse(article: Element, tables: bool) -> dict[str, Any]:
    meta = "{*}front/{*}article-meta/"
    parts = [
        Part("title", text_of(title, {"xref", "fn"}))
        for name in ("article-title", "subtitle")
        for title in article.iterfind(meta + "{*}title-group/{*}" + name)
    ]
    for abstract in article.iterfind(meta + "{*}abstract"):
        parts += _parts(abstract, "abstract", None, tables)
    for path in ("{*}body", "{*}back/{*}sec", "{*}back/{*}app-group", "{*}floats-group", "{*}floats-wrap"):
        for node in article.iterfind(path):
            parts += _parts(node, "paragraph", None, tables)
    return assembled(_identifier(article), parts, "\n")


def read(source: Source, options: ReadOptions) -> Iterator[Draft]:
    for line, article in elements(source, ["article"], roots=["pmc-articleset"]):
        yield draft(line, article, partial(_parse, tables=options.tables))
