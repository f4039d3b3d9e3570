"""One HTML page that needs nothing else. It is written a document at a time; its script does the counting."""

import base64
import hashlib
import html
import re
from collections.abc import Iterable, Iterator
from importlib.resources import files
from string import Template

from dmner_cli.formats.tables import concepts
from dmner_cli.records import Record
from dmner_cli.viewing.links import link
from dmner_cli.viewing.marks import Mark, Marked, Palette, pieces

_STYLES = 10
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_DETAILS = ("score", "similarity", "taxon", "hgvs", "gene", "votes")
_HEADINGS = ("title", "heading", "front", "title_1", "title_2")

_Key = tuple[str, str, str]


def _escaped(value: object) -> str:
    return html.escape(_CONTROL.sub(lambda found: chr(0x2400 + ord(found[0])), str(value)))


def _attributes(**values: object) -> str:
    return "".join(
        f' data-{name}="{_escaped(value)}"' for name, value in values.items() if value not in (None, "")
    )


def _linked(text: str, identifier: str) -> str:
    address = link(identifier)
    return f'<a href="{_escaped(address)}">{_escaped(text)}</a>' if address else _escaped(text)


def _heading(record: Record) -> str:
    name = record["id"]
    # A bare number may be a line number; one that comes with a title is a PMID.
    if re.fullmatch(r"\d{4,9}", name) and any(p.get("type") == "title" for p in record.get("passages", ())):
        return _linked(name, f"PMID:{name}")
    return _linked(name, f"PMC:{name[3:]}" if re.fullmatch(r"PMC\d+", name) else "")


def _opening(mark: Mark, number: int, named: list[int], palette: Palette) -> str:
    fields = dict(mark.entity)
    data = _attributes(
        n=number,
        type=mark.type,
        concepts=" ".join(map(str, named)),
        verdict=mark.verdict,
        **{key: fields.get(key) for key in _DETAILS},
    )
    return f'<mark class="t{palette[mark.type]}" tabindex="0"{data}>'


def _article(document: Marked, palette: Palette) -> str:
    record, marks = document
    numbers: dict[_Key, int] = {}
    names: dict[_Key, str] = {}
    openings = []
    for number, mark in enumerate(marks):
        named = []
        for key, name in concepts(mark.entity):
            named.append(numbers.setdefault(key, len(numbers)))
            names[key] = name or names.get(key) or mark.entity["text"]
        openings.append(_opening(mark, number, named, palette))
    titles = {p["start"] for p in record.get("passages", ()) if p.get("type") in _HEADINGS}

    def paragraph(start: int) -> str:
        return '<p class="title">' if start in titles else "<p>"

    drawn = [f"<article><h2>{_heading(record)}</h2>", paragraph(0)]
    for piece in pieces(document):
        if piece.step == "text":
            drawn.append(_escaped(piece.text))
        elif piece.step == "break":
            drawn.append("</p>" + paragraph(piece.mark))
        elif piece.step == "open":
            opening = openings[piece.mark]
            drawn.append(opening if piece.edge else opening.replace('tabindex="0"', "data-continued", 1))
        else:
            mark = marks[piece.mark]
            label = f"{mark.verdict}: {mark.type}" if mark.verdict in ("missed", "false alarm") else mark.type
            drawn.append((f"<i{_attributes(label=label)}></i>" if piece.edge else "") + "</mark>")
    listed = "".join(
        f"<li><b>{_escaped(names[key])}</b> <span>{_linked(key[1], key[1]) or 'no ID'}</span> "
        f"<em>{_escaped(key[0])}</em></li>"
        for key in numbers
    )
    summary = f"<summary>{len(numbers)} concept{'s' * (len(numbers) != 1)}</summary>"
    return "".join(
        [*drawn, "</p>", f"<details>{summary}<ul>{listed}</ul></details>" * bool(listed), "</article>\n"]
    )


def _asset(name: str) -> str:
    return (files("dmner_cli.viewing") / name).read_text(encoding="utf-8")


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def page(documents: Iterable[Marked], title: str = "dmner") -> Iterator[str]:
    style, script = _asset("page.css"), _asset("page.js")
    # Should any escaping ever fail, the browser still runs only our script, and fetches nothing.
    policy = f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}"
    head, tail = _asset("page.html").split("$documents")
    yield Template(head).substitute(title=_escaped(title), policy=policy, style=style)
    palette = Palette(_STYLES)
    for document in documents:
        yield _article(document, palette)
    yield Template(tail).substitute(script=script)
