"""What every filter shares: the input options, and standard output."""

import functools
import inspect
import logging
import os
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import typer

from dmner_cli.commands.console import console
from dmner_cli.errors import UsageError
from dmner_cli.formats import ReadOptions, json_line
from dmner_cli.formats.options import READERS
from dmner_cli.pipeline import StepOptions
from dmner_cli.validation import check_encoding

log = logging.getLogger(__name__)

_Item = TypeVar("_Item")
_Options = TypeVar("_Options", bound=StepOptions)
_Command = Callable[..., Any]
_CLOSED_PIPE = 141
_CONTROL = re.compile(rb"[\x00-\x08\x0b-\x1f\x7f]|\xc2[\x80-\x9f]")

Files = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="FILE",
        help="Documents in any format that dmner reads, gzipped or not, or a folder or tar archive of "
        "articles. None, or -, is standard input.",
        show_default=False,
    ),
]


def comma_list(value: str | None) -> list[str] | None:
    """The names in an option such as --types A,B."""
    return None if value is None else [name.strip() for name in value.split(",") if name.strip()]


def _reading(
    from_format: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="FORMAT",
            help=f"The input's format, where its start or extension does not tell: {', '.join(READERS)}.",
            autocompletion=lambda: list(READERS),
        ),
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="The input's encoding, if it is not UTF-8.")
    ] = None,
    text_column: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A table's column to read; repeat it for a title and an abstract."),
    ] = None,
    id_column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The table's column with each document's id.")
    ] = None,
    tables: Annotated[
        bool, typer.Option("--tables", help="Read the cells of a JATS article's tables too, as passages.")
    ] = False,
    map_type: Annotated[
        list[str] | None,
        typer.Option(metavar="OLD=NEW", help="Rename a type as it is read; =NEW types untyped mentions."),
    ] = None,
    annotated_types: Annotated[
        str | None,
        typer.Option(
            metavar="A,B",
            help="The types that the input annotates completely. A single one also types bare B/I/O tags.",
        ),
    ] = None,
    on_error: Annotated[
        Literal["stop", "skip"], typer.Option(help="Stop at a bad record, or report it and carry on.")
    ] = "stop",
    rejects: Annotated[Path | None, typer.Option(metavar="FILE", help="Keep bad records here.")] = None,
) -> ReadOptions:
    type_map = {}
    for pair in map_type or ():
        old, _, new = pair.partition("=")
        if not new.strip() or "=" in new:
            raise UsageError(f"--map-type {pair} is not OLD=NEW; give the flag once for each type")
        type_map[old.strip()] = new.strip()
    return ReadOptions(
        format=from_format and from_format.lower(),
        type_map=type_map,
        annotated_types=comma_list(annotated_types),
        encoding=encoding,
        text_columns=text_column or (),
        id_column=id_column,
        tables=tables,
        on_error=on_error,
        rejects=rejects,
    )


def check_unused(flag: str, target: Path | None, others: Iterable[Any]) -> None:
    """Refuse to write over one of the `others`, made or yet to be, or the file on standard input."""
    if target is None or (target.exists() and not target.is_file()):
        return
    named = [item for value in others for item in (value if isinstance(value, list) else [value])]
    in_use = any(
        isinstance(item, Path) and os.path.realpath(item) == os.path.realpath(target) for item in named
    )
    if target.is_file():
        used = [
            Path(item).stat() for item in named if isinstance(item, str | Path) and os.access(item, os.F_OK)
        ]
        in_use = any(os.path.samestat(target.stat(), other) for other in [*used, os.fstat(0)])
    if in_use:
        raise UsageError(f"{flag} would overwrite {target}, which is in use; name another file")


@contextmanager
def _renewed(rejects: Path) -> Iterator[None]:
    """Readers append to the file. What it held goes once the run has ended well, or has added its own."""
    with rejects.open("ab") as file:
        before = os.fstat(file.fileno())
    if os.path.samestat(before, os.fstat(1)):
        raise UsageError(f"--rejects would overwrite {rejects}, which is the output; name another file")
    finished = False
    try:
        yield
        finished = True
    finally:
        if before.st_size and (finished or rejects.stat().st_size > before.st_size):
            with rejects.open("rb") as new, rejects.open("rb+") as whole:
                new.seek(before.st_size)
                shutil.copyfileobj(new, whole)
                whole.truncate()


def with_options(keyword: str, build: Callable[..., object]) -> Callable[[_Command], _Command]:
    """Add the parameters of `build` to a command, which gets what it returns as its argument `keyword`."""
    shared = inspect.signature(build).parameters

    def decorate(command: _Command) -> _Command:
        @functools.wraps(command)
        def extended(**arguments: Any) -> Any:
            built = build(**{name: arguments.pop(name) for name in shared})
            return command(**arguments, **{keyword: built})

        parameters = [
            each.replace(kind=each.KEYWORD_ONLY)
            for own in inspect.signature(command, eval_str=True).parameters.values()
            for each in (shared.values() if own.name == keyword else [own])
        ]
        extended.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        extended.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return extended

    return decorate


def reads_records(command: _Command) -> _Command:
    """Add the shared input options to a command, which gets them as its keyword argument `reading`.

    It goes above any other group of options, so that it sees the files that they name.
    """

    @functools.wraps(command)
    def with_rejects(*, reading: ReadOptions, **arguments: Any) -> None:
        rejects = reading.rejects
        check_unused("--rejects", rejects, arguments.values())
        # /dev/stderr may stand for a job's log, which is not ours to empty.
        is_stream = rejects and (rejects.is_fifo() or rejects.parent in (Path("/dev"), Path("/dev/fd")))
        with _renewed(rejects) if rejects and not is_stream else nullcontext():
            command(**arguments, reading=reading)

    return with_options("reading", _reading)(with_rejects)


def _dictionary_encoding(
    dictionary_encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="The dictionaries' encoding, if it is not UTF-8.")
    ] = None,
) -> str | None:
    check_encoding("--dictionary-encoding", dictionary_encoding)
    return dictionary_encoding


def reads_dictionaries(command: _Command) -> _Command:
    """`reads_records`, for a command that takes a DICT: its `reading` has the `dictionary_encoding` too."""

    @functools.wraps(command)
    def with_encoding(*, reading: ReadOptions, encoded: str | None, **arguments: Any) -> None:
        command(**arguments, reading=replace(reading, dictionary_encoding=encoded))

    own = inspect.signature(command, eval_str=True).parameters.values()
    extra = inspect.Parameter("encoded", inspect.Parameter.KEYWORD_ONLY)
    with_encoding.__signature__ = inspect.Signature([*own, extra])  # type: ignore[attr-defined]
    return with_options("encoded", _dictionary_encoding)(reads_records(with_encoding))


def with_reading(options: _Options, reading: ReadOptions) -> _Options:
    """A step's options, with those that it shares with the input."""
    shared = {name: getattr(reading, name) for name in ("type_map", "dictionary_encoding")}
    return replace(options, **{name: value for name, value in shared.items() if hasattr(options, name)})


def with_progress(records: Iterable[_Item]) -> Iterator[_Item]:
    for count, record in enumerate(records, 1):
        yield record
        log.info("%s record%s", f"{count:,}", "s" * (count > 1))


def write_output(pieces: Iterable[bytes], *, styled: bool = False) -> None:
    """Write each piece as soon as it is made. Only `styled` ones may send a terminal control characters."""
    on_terminal = sys.stdout.isatty()
    for piece in pieces:
        if on_terminal:
            console.clear()
            piece = piece if styled else _CONTROL.sub(lambda found: b"\\u%04x" % found[0][-1], piece)
        # Unbuffered, so that nothing is left for the interpreter to fail on again at exit.
        unwritten = memoryview(piece)
        try:
            while unwritten:
                unwritten = unwritten[os.write(sys.stdout.fileno(), unwritten) :]
        except BrokenPipeError:
            raise typer.Exit(_CLOSED_PIPE) from None


def write_records(records: Iterable[object]) -> None:
    """Write a line of JSON for each record, or for any other value."""
    write_output(map(json_line, with_progress(records)))
