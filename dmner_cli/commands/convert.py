"""`dmner convert`."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from dmner_cli.commands.streams import (
    Files,
    check_unused,
    comma_list,
    reads_records,
    with_progress,
    write_output,
)
from dmner_cli.errors import UsageError
from dmner_cli.formats import ReadOptions, read_records
from dmner_cli.formats.options import WRITERS


@reads_records
def convert(
    files: Files = None,
    to: Annotated[
        str | None,
        typer.Option(
            metavar="FORMAT",
            help=f"One of {', '.join(WRITERS)}. By default, what the extension of -o implies, or jsonl.",
            autocompletion=lambda: list(WRITERS),
        ),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="PATH", help="Write this file, or for brat this new folder."),
    ] = None,
    unique: Annotated[
        bool, typer.Option("--unique", help="In a table, a row for each document and concept, with a count.")
    ] = False,
    relations: Annotated[
        bool, typer.Option("--relations", help="In a table, a row for each relation.")
    ] = False,
    field: Annotated[
        list[str] | None,
        typer.Option(metavar="A,B", help="In a table, add these fields of each record, such as year."),
    ] = None,
    *,
    reading: ReadOptions,
) -> None:
    """Write documents with their mentions and relations in another format.

    A warning counts whatever the format cannot hold.

    \b
    Examples:
      dmner convert out.jsonl --to pubtator
      dmner convert out.jsonl --unique -o concepts.xlsx
      dmner convert out.jsonl --field year --to tsv
      dmner convert out.jsonl --relations -o relations.xlsx
    """
    from dmner_cli.formats.writing import encoded, format_for, save

    output = None if output == Path("-") else output
    check_unused("-o", output, [files])
    to = to.lower() if to else format_for(output)
    if to == "xlsx" and not output and sys.stdout.isatty():
        raise UsageError("xlsx is not for a terminal; name a file with -o")
    reading = replace(reading, stamp_types=to == "jsonl", relations=True)
    records = with_progress(read_records(files, reading))
    fields = [name for given in field or () for name in comma_list(given) or ()]
    if output:
        save(records, output, to, unique=unique, fields=fields, relations=relations)
    else:
        write_output(encoded(records, to, unique=unique, fields=fields, relations=relations))
