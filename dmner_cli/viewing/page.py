"""One HTML page that needs nothing else. It is written a record at a time, and its scripts draw them."""

import base64
import hashlib
import html
import re
from collections.abc import Iterable, Iterator
from graphlib import TopologicalSorter
from importlib.resources import files
from string import Template

from dmner_cli.formats.options import READERS
from dmner_cli.records import BUNDLED_TYPES, json_line
from dmner_cli.text.contexts import CONTEXTS
from dmner_cli.viewing.marks import Marked, Palette, curies, pieces

_STYLES = 10
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_IMPORT = re.compile(r'^import (?:\{[^}]*\} from )?"\./([\w.]+)";\n', re.MULTILINE)
_FOLDER = files("dmner_cli.viewing")


def _escaped(value: str) -> str:
    return html.escape(_CONTROL.sub(lambda found: chr(0x2400 + ord(found[0])), value))


def _data(kind: str, value: object) -> str:
    """With no "<" in it, nothing can end the element."""
    content = json_line(value).decode().rstrip("\n").replace("<", "\\u003c")
    return f'<script type="application/json" class="{kind}">{content}</script>'


def _gold(document: Marked) -> str:
    """What the page needs to judge the mentions anew, whenever they are filtered or corrected."""
    if document.gold is None:
        return ""
    types = document.criteria.wanted(document.gold)
    answers = document.criteria.counted(document.gold, types)
    respelt = {
        f"{entity.get('type', '')} {given}": curie
        for entity in document.record.get("entities", ())
        for given, curie in zip(entity.get("ids", ()), curies(entity), strict=True)
        if given != curie
    }
    gold = {
        "match": document.criteria.match,
        "types": None if types is None else list(types),
        "entities": [answer | {"ids": curies(answer)} for answer in answers],
        "respelt": respelt,
    }
    return _data("gold", gold)


def _without_scripts(document: Marked, palette: Palette) -> str:
    """For a mail program's preview."""
    drawn = []
    for piece in pieces(document):
        if piece.step in ("text", "break"):
            drawn.append(_escaped(piece.text) or "</p><p>")
            continue
        mark = document.marks[piece.mark]
        if piece.step == "open":
            verdict = f' data-verdict="{mark.verdict}"' * bool(mark.verdict)
            drawn.append(f'<mark class="t{palette[mark.type]}"{verdict}>')
        else:
            label = _escaped(" ".join([mark.verdict, mark.type, *mark.entity.get("ids", ())]).strip())
            drawn.append(f'<i data-label="{label}"></i>' * piece.edge + "</mark>")
    heading = _escaped(document.record["id"])
    return f"<noscript><article><h2>{heading}</h2><p>{''.join(drawn)}</p></article></noscript>"


def _script() -> str:
    """The modules as one, each after those that it imports, since a lone file has nowhere to import from.

    So their top-level names must all differ.
    """
    paths = sorted((_FOLDER / "scripts").iterdir(), key=lambda path: path.name)
    sources = {path.name: path.read_text(encoding="utf-8") for path in paths if path.name.endswith(".js")}
    order = TopologicalSorter({name: _IMPORT.findall(source) for name, source in sources.items()})
    joined = "".join(_IMPORT.sub("", sources[name]) for name in order.static_order())
    return re.sub(r"(?m)^export ", "", joined)


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def page(documents: Iterable[Marked], title: str = "dmner", *, served: bool = False) -> Iterator[str]:
    """A page that is `served` sends what is pasted into it to its server."""
    style, script = (_FOLDER / "page.css").read_text(encoding="utf-8"), _script()
    # Should any escaping ever fail, the browser still runs only our script, and fetches from nowhere else.
    policy = f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; img-src data:"
    policy += "; connect-src 'self'" * served
    head, tail = (_FOLDER / "page.html").read_text(encoding="utf-8").split("$documents")
    yield Template(head).substitute(title=_escaped(title), policy=policy, style=style)
    # A ".json" file may be in several formats, which its content tells apart.
    formats = {ending: name for name, reader in READERS.items() for ending in reader.extensions.split()}
    del formats[".json"]
    yield _data(
        "settings",
        {
            "served": served,
            "types": BUNDLED_TYPES,
            "contexts": CONTEXTS,
            "styles": _STYLES,
            "formats": formats,
        },
    )
    palette = Palette(_STYLES)
    for document in documents:
        yield f"{_data('record', document.record)}{_gold(document)}{_without_scripts(document, palette)}\n"
    yield Template(tail).substitute(script=script)
