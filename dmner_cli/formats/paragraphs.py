"""Plain text with a document for each paragraph, whose lines are joined again."""

import re
from collections.abc import Iterator
from functools import partial

from dmner_cli.formats.options import ReadOptions
from dmner_cli.formats.source import Draft, Source


def read(source: Source, options: ReadOptions) -> Iterator[Draft]:
    for first, lines in source.blocks(lambda *_: False):
        # The hyphen stays, since nothing tells "cyclophos-phamide" from "aspirin-induced".
        text = re.sub(r"(?<=\w-)\n", "", "\n".join(map(str.strip, lines))).replace("\n", " ")
        yield Draft(first, "\n".join([*lines, ""]), partial(dict, text=text))
