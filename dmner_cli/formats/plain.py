"""Plain text: a document a line."""

import logging
import re
from collections.abc import Iterator
from functools import partial

from dmner_cli.formats.options import ReadOptions
from dmner_cli.formats.source import Draft, Source

log = logging.getLogger(__name__)

# Lines of formats whose files need not start with an unmistakable one.
_TELLTALE = re.compile(
    r"(?P<medline>PMID- \d+$)|(?P<abstract_text>PMID: \d+ *(\[.*)?$)|(?P<ris>TY  - )"
    r"|(?P<pubtator>\w{1,30}\|t\|)|(?P<conll>\S+( \S+){0,3} [BI]-[A-Za-z_]{3,}$)"
    r"|(?P<bibtex>@[A-Za-z]+\{[^\s,]+,$)|(?P<web_of_science>UT WOS:)"
)
_RUNS_ON = re.compile(r"\s*[a-z]{2,}\b")
_SENTENCE_END = re.compile(r"[.?!](\s|$)")
_WRAPPED_WITHIN = 500


class _Wrapping:
    """Watches a file's first lines for sentences that run on from one to the next, as a PDF's do."""

    def __init__(self) -> None:
        self._previous = ""
        self._lines = self._run_on = 0

    def shows_at(self, line: str) -> bool:
        previous, self._previous = self._previous, line.rstrip()
        self._lines += bool(previous)
        unfinished = 20 <= len(previous) <= 200 and (previous[-1].isalnum() or previous[-1] in ",-")
        if not (unfinished and previous.count(" ") >= 3 and _RUNS_ON.match(line)):
            return False
        self._run_on += 1
        # A list of names in lower case runs on too, but no sentence ever ends in it.
        return 4 * self._run_on >= self._lines and bool(_SENTENCE_END.search(line))


def read(source: Source, options: ReadOptions) -> Iterator[Draft]:
    doubtful = options.format is None
    wrapping = _Wrapping() if doubtful else None
    for number, line in source.lines():
        if wrapping and doubtful and number < _WRAPPED_WITHIN and wrapping.shows_at(line):
            wrapping = None
            log.warning(
                "%s is read as a document a line, but a sentence runs on into line %d; "
                "add --from paragraphs or --from whole, or --from text if each line does stand alone",
                source.name,
                number,
            )
        if doubtful and (found := _TELLTALE.match(line)):
            doubtful = False
            log.warning(
                "%s is read as a document a line, but line %d suggests --from %s; --from text says it is not",
                source.name,
                number,
                str(found.lastgroup).replace("_", "-"),
            )
        if line.strip():
            yield Draft(number, line, partial(dict, text=line))
