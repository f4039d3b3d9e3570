"""JATS, the XML of PubMed Central's full articles."""

from collections.abc import Iterator
from typing import Any

from dmner_cli.formats.assembly import Part, assembled
from dmner_cli.formats.options import ReadOptions
from dmner_cli.formats.source import Draft, Source
from dmner_cli.formats.xml_stream import Element, draft, elements, tag_of, text_of

_LEFT_OUT = {"ref-list", "table", "array", "permissions", "object-id", "alt-text", "ack", "fn-group", "media"}
# These may stand in the middle of a paragraph's sentence, and are read after it.
_FLOATS = {
    *("fig", "fig-group", "table-wrap", "table-wrap-group", "supplementary-material"),
    *("boxed-text", "list", "def-list", "disp-quote", "fn"),
}
_NOT_INLINE = _LEFT_OUT | _FLOATS


def _floats(node: Element) -> Iterator[Element]:
    for child in node:
        if tag_of(child) in _FLOATS:
            yield child
        elif tag_of(child) not in _LEFT_OUT:
            yield from _floats(child)


def _parts(node: Element, kind: str, section: str | None) -> Iterator[Part]:
    tag = tag_of(node)
    if tag in _LEFT_OUT:
        return
    if tag in ("p", "title", "term", "caption"):
        own = "caption" if tag == "caption" else "heading" if tag == "title" else kind
        yield Part("abstract" if kind == "abstract" else own, text_of(node, _NOT_INLINE), section)
        children = _floats(node)
    else:
        if tag in ("sec", "app") and section is None:
            section = text_of(node.find("{*}title")) or None
        children = iter(node)
    for child in children:
        yield from _parts(child, kind, section)


def _identifier(article: Element) -> str | None:
    found = article.iterfind("{*}front/{*}article-meta/{*}article-id")
    ids = {element.get("pub-id-type"): text_of(element) for element in found}
    pmcid = ids.get("pmcid") or ids.get("pmc")
    return ids.get("pmid") or (pmcid and "PMC" + pmcid.removeprefix("PMC")) or ids.get("doi")


def _parse(article: Element) -> dict[str, Any]:
    meta = "{*}front/{*}article-meta/"
    parts = [
        Part("title", text_of(title, {"xref", "fn"}))
        for name in ("article-title", "subtitle")
        for title in article.iterfind(meta + "{*}title-group/{*}" + name)
    ]
    for abstract in article.iterfind(meta + "{*}abstract"):
        parts += _parts(abstract, "abstract", None)
    for path in ("{*}body", "{*}back/{*}sec", "{*}back/{*}app-group", "{*}floats-group", "{*}floats-wrap"):
        for node in article.iterfind(path):
            parts += _parts(node, "paragraph", None)
    return assembled(_identifier(article), parts, "\n")


def read(source: Source, options: ReadOptions) -> Iterator[Draft]:
    for line, article in elements(source, ["article"], roots=["pmc-articleset"]):
        yield draft(line, article, _parse)
