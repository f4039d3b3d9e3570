"""`dmner count`."""

import shutil
import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args

import typer

from dmner_cli.commands.console import printable
from dmner_cli.commands.streams import (
    Files,
    check_unused,
    comma_list,
    reads_dictionaries,
    with_progress,
    write_output,
)
from dmner_cli.counting.options import CountOptions, Unit
from dmner_cli.errors import UsageError
from dmner_cli.formats import ReadOptions, json_line, read_records

if TYPE_CHECKING:
    from dmner_cli.counting.table import Table

Format = Literal["tsv", "csv", "jsonl", "xlsx", "table"]
_WIDEST_CELL = 40
_FOR_FILES = ("type_1", "type_2", "concept_1", "concept_2")


def _flat(row: list[Any]) -> list[Any]:
    return ["|".join(cell) if isinstance(cell, list) else cell for cell in row]


def _shown(cell: object, width: int) -> str:
    text = f"{cell:.2f}" if isinstance(cell, float) else "" if cell is None else printable(str(cell))
    return text if len(text) <= width else text[: width - 1] + "…"


def _aligned(table: "Table", width: int | None) -> Iterator[bytes]:
    """Columns for reading. Where a terminal is too narrow for them all, pairs go by their names alone."""
    rows = [list(table.columns), *map(_flat, table.rows)]
    columns = []
    for name, *cells in zip(*rows, strict=True):
        shown = [name, *(_shown(cell, sys.maxsize if name == "evidence" else _WIDEST_CELL) for cell in cells)]
        pad = str.rjust if any(isinstance(cell, int | float) for cell in cells) else str.ljust
        widest = 0 if name == "evidence" else max(map(len, shown))
        columns.append([pad(cell, widest) for cell in shown])
    if width and sum(len(column[0]) + 2 for column in columns) > width:
        columns = [column for column in columns if column[0].strip() not in _FOR_FILES]
    for line in zip(*columns, strict=True):
        yield f"{_shown('  '.join(line).rstrip(), width or sys.maxsize)}\n".encode()


def _encoded(table: "Table", to: str) -> Iterator[bytes]:
    from dmner_cli.formats.losses import Losses, report
    from dmner_cli.formats.tables import table_bytes

    if to == "jsonl":
        yield from map(json_line, table.dicts())
    else:
        losses = Losses()
        yield from table_bytes(chain([list(table.columns)], map(_flat, table.rows)), to, losses)
        report(to, losses)


def _format_for(output: Path | None) -> str:
    if output is None:
        return "table" if sys.stdout.isatty() else "tsv"
    ending = Path(output.name.lower().removesuffix(".gz")).suffix[1:]
    if ending not in get_args(Format):
        raise UsageError(f"the name {output} implies no format; add --to with tsv, csv, jsonl or xlsx")
    return ending


@reads_dictionaries
def count(
    files: Files = None,
    pairs: Annotated[bool, typer.Option("--pairs", help="Count concepts that are named together.")] = False,
    within: Annotated[
        Unit | None, typer.Option(help="Where a pair must stand together.  [default: sentence]")
    ] = None,
    relations: Annotated[bool, typer.Option("--relations", help="Count what relate found.")] = False,
    types: Annotated[
        str | None,
        typer.Option(
            metavar="A,B", help="These types. A pair needs an end of type A, or one of A and one of B."
        ),
    ] = None,
    under: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ID|NAME", help="This concept and narrower ones; a pair needs one such end. Repeatable."
        ),
    ] = None,
    roll_up: Annotated[
        list[str] | None,
        typer.Option(metavar="ID|NAME", help="Count narrower concepts as this one. Repeatable."),
    ] = None,
    dictionaries: Annotated[
        list[str] | None,
        typer.Option(
            "-d", "--dictionary", metavar="DICT", help="Follow this hierarchy, not the bundled one."
        ),
    ] = None,
    context: Annotated[
        str | None,
        typer.Option(
            metavar="A,B",
            help="Mentions with one of these contexts, as for filter. Negated ones count only if this "
            "says negated or any.",
        ),
    ] = None,
    without_context: Annotated[
        str | None, typer.Option(metavar="A,B", help="Leave out mentions with these contexts too.")
    ] = None,
    min_documents: Annotated[
        int, typer.Option(metavar="N", min=1, help="Only rows with N documents or more.")
    ] = 1,
    examples: Annotated[int, typer.Option(metavar="N", min=0, help="List the ids of N documents.")] = 3,
    to: Annotated[
        Format | None,
        typer.Option(
            case_sensitive=False, help="By default what -o implies; or table on a terminal, and else tsv."
        ),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write this file.")
    ] = None,
    *,
    reading: ReadOptions,
) -> None:
    """Count concepts, pairs or relations over a whole corpus.

    Mentions that context marked as negated are left out, unless --context asks for them.

    \b
    Examples:
      dmner count --types Disease out.jsonl
      dmner count --pairs --types Chemical,Disease --roll-up statins out.jsonl -o pairs.csv
      dmner relate out.jsonl | dmner count --relations --under MESH:D019161
    """
    from dmner_cli.counting.table import counted
    from dmner_cli.formats.writing import save_bytes

    output = None if output == Path("-") else output
    check_unused("-o", output, [files, dictionaries])
    form, on_terminal = to or _format_for(output), not output and sys.stdout.isatty()
    if form == "xlsx" and on_terminal:
        raise UsageError("xlsx is not for a terminal; name a file with -o")
    options = CountOptions(
        pairs=pairs,
        within=within,
        relations=relations,
        types=comma_list(types),
        under=under or (),
        roll_up=roll_up or (),
        dictionaries=dictionaries or (),
        dictionary_encoding=reading.dictionary_encoding,
        context=comma_list(context),
        without_context=comma_list(without_context),
        min_documents=min_documents,
        examples=examples,
        type_map=reading.type_map,
    )
    table = counted(with_progress(read_records(files, replace(reading, relations=relations))), options)
    width = shutil.get_terminal_size().columns if on_terminal else None
    pieces = _aligned(table, width) if form == "table" else _encoded(table, form)
    if output:
        save_bytes(pieces, output)
    else:
        write_output(pieces)
