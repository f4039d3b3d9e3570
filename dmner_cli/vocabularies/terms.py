"""A list of terms or identifiers, one a line."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from dmner_cli.formats.sniffing import refuse_binary
from dmner_cli.formats.source import open_source
from dmner_cli.vocabularies.rows import checked_lines, lone_cell


def read_terms(paths: Sequence[str | Path] | None, encoding: str | None = None) -> Iterator[tuple[str, str]]:
    """Each line's id and text. Blank lines count, so that the results line up with a spreadsheet's rows."""
    for path in paths or ["-"]:
        with open_source(None if str(path) == "-" else Path(path), encoding) as source:
            refuse_binary(source)
            for number, line in checked_lines(source):
                yield source.line_id(number), lone_cell(line)
