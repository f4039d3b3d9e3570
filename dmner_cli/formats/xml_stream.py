"""The records of an XML file, one element at a time. No DTD is loaded and no entity is expanded."""

import html
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from lxml import etree

from dmner_cli.errors import InputError
from dmner_cli.formats.assembly import unwrapped
from dmner_cli.formats.source import CUT_SHORT, MAX_MARKUP, Draft, Source
from dmner_cli.validation import TOO_LONG

Element = etree._Element
_Test = Callable[[Element], bool]

MARK = "\0"
"""Stands for a citation's or a footnote's mark. No XML holds this character."""
_DECLARATION = b"<?xml "
_BEFORE_DECLARATION = re.compile(rb"(?=<\?xml )")
_PADDING = b"\xef\xbb\xbf \t\r\n"
_UNREAD_TAGS = {"annotation", "annotation-xml", "tex-math"}
_SET_APART_TAGS = {"p", "title", "label", "break", "disp-formula", "DispFormula", "xref"}


def tag_of(node: Element) -> str:
    """The name without its namespace, and "" for an entity reference."""
    tag: object = node.tag
    return tag.rpartition("}")[2].rpartition(":")[2] if isinstance(tag, str) else ""


def _gather(node: Element, left_out: Collection[str], is_mark: _Test | None, pieces: list[str]) -> None:
    pieces.append(node.text or "")
    for child in node:
        tag = tag_of(child)
        if not tag:
            # The DTDs that we do not load name characters as HTML does.
            pieces.append(html.unescape(child.text or ""))
        elif tag == "math":
            symbols: list[str] = []
            _gather(child, left_out, None, symbols)
            pieces += [symbol.strip() for symbol in symbols]
        elif is_mark and tag in ("xref", "sup") and is_mark(child):
            pieces.append(MARK)
        elif tag not in left_out and tag not in _UNREAD_TAGS:
            # A cross-reference would otherwise run into the name before it, as in "BRCA1Table 2".
            last = next(filter(None, reversed(pieces)), " ")[-1]
            if tag in _SET_APART_TAGS and (tag != "xref" or last.isalnum()):
                pieces.append(" ")
            _gather(child, left_out, is_mark, pieces)
            pieces.append(" " if tag in _SET_APART_TAGS and tag != "xref" else "")
        pieces.append(child.tail or "")


def text_of(node: Element | None, left_out: Collection[str] = (), is_mark: _Test | None = None) -> str:
    """An element's text without its inline markup or layout, and with MARK for each that `is_mark`."""
    if node is None:
        return ""
    pieces: list[str] = []
    _gather(node, left_out, is_mark, pieces)
    return unwrapped("".join(pieces))


def _pieces(source: Source) -> Iterator[bytes]:
    """The bytes, cut before each XML declaration, where `zcat *.xml.gz` starts another file."""
    recoded = (piece.encode(errors="surrogateescape") for piece in source.decoded())
    held = b""
    for chunk in recoded if source.encoding else source.chunks():
        data = held + chunk
        # Hold back what may be the start of a declaration, or of the byte-order mark before one.
        tail = re.search(rb"(\xef(\xbb\xbf?)?)?(<(\?(x(ml?)?)?)?)?\Z", data[-8:])
        keep = len(data) - len(tail[0] if tail else b"")
        data, held = data[:keep], data[keep:]
        if _DECLARATION in data:
            yield from (piece.removesuffix(b"\xef\xbb\xbf") for piece in _BEFORE_DECLARATION.split(data))
        else:
            yield data
    yield held


class _Document:
    """A parser for one XML document, which starts on the source's current line."""

    def __init__(self, source: Source, tags: Collection[str]) -> None:
        self._source = source
        self._lines_before = source.line - 1
        self._size = 0
        self._parser: Any = etree.XMLPullParser(
            tag=[f"{{*}}{tag}" for tag in tags],
            encoding="utf-8" if source.encoding else None,
            resolve_entities=False,
            load_dtd=False,
            no_network=True,
            remove_comments=True,
            remove_pis=True,
        )
        self.root = ""

    def feed(self, data: bytes | None) -> Iterator[tuple[int, Element]]:
        """The records that `data` completes. None ends the document."""
        with suppress(etree.XMLSyntaxError):
            if data is None:
                self.root = tag_of(self._parser.close())
            else:
                # In memory a tag takes far more room than its letters.
                self._size += len(data) + 30 * data.count(b"<")
                self._parser.feed(data)
        # The log is the better witness: lxml keeps quiet about an unknown entity, which stops the parser,
        # and raises for a namespace that only the DTD declares, which does not.
        fatal = next(iter(self._parser.feed_error_log.filter_from_fatals()), None)
        fault = fatal and self._describe(fatal.message, fatal.line, at_end=data is None)
        if fault and data is None:
            # Closing ends the elements that are still open, and half a record would pass for a whole one.
            raise fault
        for _, element in self._parser.read_events():
            yield self._lines_before + element.sourceline, element
            element.clear()
            while element.getprevious() is not None:
                del element.getparent()[0]
            self._size = 0
        if fault or self._size > MAX_MARKUP:
            raise fault or self._source.fault(TOO_LONG)

    def _describe(self, message: str, line: int, at_end: bool) -> InputError:
        cause = re.split(r", line \d|, (?:use|try|see) |\n", message)[0]
        if "depth" in cause.lower():
            problem = "the XML nests more than 256 deep, as no real document does; check where it came from"
        elif "encoding" in cause.lower() or "UTF-8" in cause:
            problem = self._source.undecodable()
        elif re.search("huge|too long|too big|Buffer size", cause, re.IGNORECASE):
            problem = "one run of text is past the limit of 10 MB for XML; split it into smaller passages"
        else:
            problem = CUT_SHORT if at_end else f"broken XML ({cause}); correct it, or export the file again"
        return self._source.fault(problem, self._lines_before + max(line, 1))


def elements(source: Source, tags: Collection[str], roots: Collection[str]) -> Iterator[tuple[int, Element]]:
    """Each element with one of `tags`, and its line. It is emptied when the next is asked for."""
    document = None
    found = False
    for piece in _pieces(source):
        if document and piece.startswith(_DECLARATION):
            yield from document.feed(None)
            document = None
        if document is None and piece.strip(_PADDING):
            document = _Document(source, tags)
        source.line += piece.count(b"\n")
        for record in document.feed(piece) if document else ():
            found = True
            yield record
    if document:
        yield from document.feed(None)
        if not found and document.root not in roots:
            raise source.fault(f"this <{document.root}> holds no <{next(iter(tags))}>; check --from", 1)


def draft(line: int, element: Element, parse: Callable[[Element], dict[str, Any]]) -> Draft:
    raw = partial(etree.tostring, element, encoding="unicode", with_tail=False)
    return Draft(line, lambda: str(raw()), partial(parse, element))
