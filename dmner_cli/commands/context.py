"""`dmner context`."""

from typing import Annotated

import typer

from dmner_cli.commands.streams import Files, reads_records, with_options, with_reading, write_records
from dmner_cli.context.step import ContextOptions
from dmner_cli.formats import ReadOptions, read_records


def _context_options(
    cues: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILE", help="Cues of your own: a phrase, its context and its direction a line."
        ),
    ] = None,
) -> ContextOptions:
    return ContextOptions(cues=cues or ())


tags_context = with_options("tagging", _context_options)


@reads_records
@tags_context
def context(files: Files = None, *, tagging: ContextOptions, reading: ReadOptions) -> None:
    """Mark mentions that are negated, uncertain, hypothetical, historical or about a relative.

    \b
    Examples:
      dmner detect notes.txt | dmner context | dmner filter --context asserted
      dmner context --cues ward.tsv out.jsonl
    """
    write_records(with_reading(tagging, reading).load().run(read_records(files or (), reading)))
