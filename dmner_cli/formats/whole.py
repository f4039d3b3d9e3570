"""A whole text file as one document."""

from collections.abc import Iterator
from functools import partial

from dmner_cli.formats.options import ReadOptions
from dmner_cli.formats.source import Draft, Source


def read(source: Source, options: ReadOptions) -> Iterator[Draft]:
    if (text := source.text().replace("\r\n", "\n")).strip():
        yield Draft(1, text, partial(dict, id=source.path and source.path.name, text=text))
