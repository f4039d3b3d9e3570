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
)


def read(source: Source, options: ReadOptions) -> Iterator[Draft]:
    doubtful = options.format is None
    for number, line in source.lines():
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
