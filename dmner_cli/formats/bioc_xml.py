"""BioC's XML."""

import html
import re
from collections.abc import Iterable, Iterator
from typing import Any

from lxml import etree

from dmner_cli.formats import bioc
from dmner_cli.formats.losses import Losses
from dmner_cli.formats.options import ReadOptions
from dmner_cli.formats.source import Draft, Source
from dmner_cli.formats.xml_stream import Element, draft, elements, tag_of
from dmner_cli.records import Record

_LISTS = ("passage", "sentence", "annotation", "relation")
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def _as_json(element: Element) -> dict[str, Any]:
    node: dict[str, Any] = {"infons": {}, "id": None if tag_of(element) == "document" else element.get("id")}
    for child in element:
        tag = tag_of(child)
        if tag in _LISTS:
            node.setdefault(f"{tag}s", []).append(_as_json(child))
        elif tag in ("location", "node"):
            node.setdefault(f"{tag}s", []).append(dict(child.items()))
        elif tag == "infon":
            node["infons"][child.get("key", "")] = child.text
        elif tag in ("id", "offset", "text"):
            inner = (html.unescape(part.text or "") + (part.tail or "") for part in child)
            text = (child.text or "") + "".join(inner)
            node[tag] = text if tag == "text" else text.strip()
    return node


def read(source: Source, options: ReadOptions) -> Iterator[Draft]:
    for line, document in elements(source, ["document"], roots=["collection"]):
        yield draft(
            line,
            document,
            lambda node: bioc.parse_checked(source, {"passages": []} | _as_json(node), options),
        )


def _as_xml(document: dict[str, Any], losses: Losses) -> Element:
    def add(parent: Element, tag: str, text: str | None = None, **attributes: Any) -> Element:
        child = etree.SubElement(parent, tag, {key: str(value) for key, value in attributes.items()})
        if text is not None:
            child.text, replaced = _NOT_XML.subn(" ", text)
            losses["control characters, written as spaces"] += replaced
        return child

    root = etree.Element("document")
    add(root, "id", document["id"])
    for passage in document["passages"]:
        outer = add(root, "passage")
        for key, value in passage["infons"].items():
            add(outer, "infon", value, key=key)
        add(outer, "offset", str(passage["offset"]))
        add(outer, "text", passage["text"])
        for annotation in passage["annotations"]:
            inner = add(outer, "annotation", id=annotation["id"])
            for key, value in annotation["infons"].items():
                add(inner, "infon", value, key=key)
            add(inner, "location", **annotation["locations"][0])
            add(inner, "text", annotation["text"])
    for relation in document["relations"]:
        outer = add(root, "relation", id=relation["id"])
        for key, value in relation["infons"].items():
            add(outer, "infon", value, key=key)
    return root


def write(records: Iterable[Record], losses: Losses) -> Iterator[bytes]:
    yield (
        b'<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE collection SYSTEM "BioC.dtd">\n'
        b"<collection>\n<source>dmner</source>\n<date/>\n<key/>\n"
    )
    for record in records:
        yield etree.tostring(
            _as_xml(bioc.as_document(record, losses), losses), encoding="utf-8", pretty_print=True
        )
    yield b"</collection>\n"
