"""`dmner view`."""

import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from dmner_cli.commands.streams import Files, check_unused, reads_records, with_progress, write_output
from dmner_cli.errors import UsageError
from dmner_cli.formats import ReadOptions, read_records


def _colour_wanted() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


@reads_records
def view(
    files: Files = None,
    html: Annotated[bool, typer.Option("--html", help="Write one self-contained web page.")] = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write the web page to this file.")
    ] = None,
    gold: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Mark the misses and false alarms against this file.")
    ] = None,
    match: Annotated[
        Literal["exact", "boundary", "overlap"], typer.Option(help="With --gold, what is right, as in score.")
    ] = "exact",
    show_ids: Annotated[
        bool,
        typer.Option("--show-ids", help="In the terminal, add each mention's IDs, id_score and ortholog."),
    ] = False,
    color: Annotated[
        Literal["auto", "always", "never"],
        typer.Option(help="auto colours only a terminal, and not when NO_COLOR is set."),
    ] = "auto",
    title: Annotated[str, typer.Option(metavar="TEXT", help="The web page's title.")] = "Mentions",
    *,
    reading: ReadOptions,
) -> None:
    """Show mentions in their text, in the terminal or as a web page on which to correct them.

    \b
    Examples:
      dmner view out.jsonl
      dmner view out.jsonl --html --gold gold.jsonl > review.html
    """
    from dmner_cli.formats.writing import UntilFault, save_bytes
    from dmner_cli.scoring import Criteria, paired
    from dmner_cli.viewing import highlighted, marked, page

    if gold == Path("-") and gold in (files or [gold]):
        raise UsageError("the documents and --gold cannot both be standard input; name a file for one")
    check_unused("-o", output, [files, gold])
    records = read_records(files, replace(reading, stamp_types=False, may_be_ours=bool(gold)))
    if output or not sys.stdout.isatty():
        records = with_progress(records)
    if gold:
        pairs = paired(
            read_records([gold], reading), records, names=(str(gold), "the input"), skip_unpaired=True
        )
        documents = UntilFault(marked(record, right, Criteria(match)) for right, record in pairs)
    else:
        documents = UntilFault(map(marked, records))
    if output and output != Path("-"):
        save_bytes(documents.then_fault(map(str.encode, page(documents, title))), output)
    elif html or output:
        write_output(documents.then_fault(map(str.encode, page(documents, title))))
    else:
        colour = color == "always" or (color == "auto" and _colour_wanted())
        write_output(
            documents.then_fault(map(str.encode, highlighted(documents, colour=colour, ids=show_ids))),
            styled=True,
        )
