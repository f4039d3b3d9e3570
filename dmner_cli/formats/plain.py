"""Plain text: a document a line."""

from collections.abc import Iterator
from functools import partial

from dmner_cli.formats.options import ReadOptions
from dmner_cli.formats.source import Draft, Source


def read(source: Source, options: ReadOptions) -> Iterator[Draft]:
    for number, line in source.lines():
        if line.strip():
            yield Draft(number, line, partial(dict, text=line))
