"""BibTeX, as reference managers and databases export it. It is parsed an entry at a time."""

import logging
import re
import unicodedata
from collections.abc import Iterator
from functools import cache, partial
from typing import Any

from dmner_cli.errors import BadRecord
from dmner_cli.formats.assembly import citation
from dmner_cli.formats.notes import own_ids
from dmner_cli.formats.options import ReadOptions
from dmner_cli.formats.source import OVERFLOW, Draft, Source

_OPENS = re.compile(r"[ \t]*@[A-Za-z]+[ \t]*[{(]")
ENTRY = re.compile(r"^[ \t]*@[A-Za-z]+[ \t]*\{[^\n,]{0,200},\s*[\w-]+\s*=", re.MULTILINE)
_ESCAPED = re.compile(r"\\([%&#_$])|[{}]")
_COMMAND = re.compile(r"\\[^%&#_$]")
# Most exports leave these signs bare, so a "$" or "%" is text unless it is clearly LaTeX's.
_MATH = re.compile(r"(?<!\\)\$(?=[^$]{0,200}[\\^_]|[^\s\d$]{1,3}\$)([^\s$][^$]{0,200})(?<![\s\\])\$")
_BARE = re.compile(r"(?<!\\)[%$]")
# pylatexenc would drop these in silence, a font's words with it, or give them mathematical letters.
_FONT = re.compile(r"\\(?:text(?:tt|sf|md)|math(?:it|bf|sf|tt|normal)|[mh]box|url)\s*(?=\{)")
_SIGNS = {
    "textless": "<",
    "lt": "<",
    "textgreater": ">",
    "gt": ">",
    "textbar": "|",
    "textunderscore": "_",
    "textquotedbl": '"',
    "textminus": "−",
    "textbraceleft": "{",
    "textbraceright": "}",
}
_GREEK = {
    prefix + spelling: letter
    for small in "αβγδεζηθικλμνξπρστυφχψω"
    for name in [unicodedata.name(small).split()[-1].replace("LAMDA", "LAMBDA")]
    for spelling, letter in ((name.lower(), small), (name.title(), small.upper()))
    for prefix in ("text", "up")
}

# Its faults come back as failed blocks, which we report.
logging.getLogger("bibtexparser").addHandler(logging.NullHandler())


@cache
def _latex() -> tuple[Any, Any]:
    """A converter and its grammar, to which "&", "~" and "--" are plain characters."""
    from pylatexenc import latex2text, latexwalker

    ours, grammar = (
        module.get_default_latex_context_db().filter_context(keep_which=["macros", "environments"])
        for module in (latex2text, latexwalker)
    )
    signs = [latex2text.MacroTextSpec(name, sign) for name, sign in (_SIGNS | _GREEK).items()]
    ours.add_context_category("signs", macros=signs, prepend=True)
    return latex2text.LatexNodes2Text(ours), grammar


def _plain(value: str) -> str:
    value = _FONT.sub("", _MATH.sub(lambda math: "{" + re.sub(r"(?<!\\)[_^]", "", math[1]) + "}", value))
    if not _COMMAND.search(value):
        return _ESCAPED.sub(r"\1", value)
    converter, grammar = _latex()
    try:
        return str(converter.latex_to_text(_BARE.sub(r"\\\g<0>", value), latex_context=grammar))
    except Exception:  # pylatexenc raises whatever a command with the wrong arguments leads it to.
        raise BadRecord("the LaTeX in this title or abstract cannot be read; correct it") from None


def _value(written: str, strings: dict[str, str]) -> str:
    return written[1:-1] if written[:1] in ("{", '"') else strings.get(written.lower(), written)


def _parse(entry: Any, strings: dict[str, str]) -> dict[str, Any]:
    fields = {field.key.lower(): _value(field.value, strings).strip() for field in reversed(entry.fields)}
    names = ["pmid", "pubmed-id", "pubmed_id"]
    if fields.get("eprinttype", "").lower() in ("pubmed", "pmid"):
        names.append("eprint")
    ids = [
        *(fields[name] for name in names if fields.get(name, "").isdecimal()),
        *own_ids(fields.get(name, "") for name in ("note", "url", "pmcid")),
        _ESCAPED.sub(r"\1", fields.get("doi", "")) or entry.key,
    ]
    return citation(ids[0], _plain(fields.get("title", "")), _plain(fields.get("abstract", "")))


def _refuse(problem: str) -> dict[str, Any]:
    raise BadRecord(problem)


def read(source: Source, options: ReadOptions) -> Iterator[Draft]:
    from bibtexparser import model
    from bibtexparser.splitter import Splitter

    strings: dict[str, str] = {}
    found = False
    for first, lines in source.blocks(lambda line, _: _OPENS.match(line), lambda *_: False):
        raw = "\n".join([*lines, ""])
        blocks = Splitter(raw).split().blocks
        found |= any(not isinstance(block, model.ImplicitComment) for block in blocks)
        if OVERFLOW in raw or (source.exhausted and not found):
            yield Draft(
                first, raw, partial(_refuse, "expected an entry such as @article{KEY, ...}; check --from")
            )
        for block in blocks:
            # A repeated field or key is no reason to lose an entry.
            whole = getattr(block, "ignore_error_block", None) or block
            line = first + (block.start_line or 0)
            if isinstance(whole, model.String):
                strings[whole.key.lower()] = _value(whole.value, strings)
            elif isinstance(whole, model.Entry):
                yield Draft(line, f"{whole.raw}\n", partial(_parse, whole, strings))
            elif isinstance(whole, model.ParsingFailedBlock):
                problem = "this BibTeX entry is broken or cut short; match its braces, or export it again"
                yield Draft(line, raw, partial(_refuse, problem))
