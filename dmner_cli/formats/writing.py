"""Records to any output format."""

import gzip
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Generic, TypeVar

from dmner_cli.errors import InputError, UsageError
from dmner_cli.formats import brat, relation_tables, tables
from dmner_cli.formats.losses import Losses, report
from dmner_cli.formats.options import READERS, TABLES, WRITERS
from dmner_cli.records import Record, json_line
from dmner_cli.storage import atomically

_Item = TypeVar("_Item")


def format_for(path: Path | None) -> str:
    """The output format that a file's name implies."""
    if path is None:
        return "jsonl"
    ending = Path(path.name.lower().removesuffix(".gz")).suffix
    if name := next((name for name, extension in WRITERS.items() if ending and extension == ending), None):
        return name
    raise UsageError(f"the name {path} implies no format; add --to with one of {', '.join(WRITERS)}")


@dataclass(frozen=True)
class Columns:
    """What a table holds. Each field is a flag of `convert`."""

    unique: bool = False
    fields: Sequence[str] = ()
    relations: bool = False

    def check(self, to: str) -> None:
        if to not in WRITERS:
            raise UsageError(f"--to {to} is no output format; choose from {', '.join(WRITERS)}")
        asked = {
            "--unique makes a table": self.unique,
            "--field adds a column to a table": self.fields,
            "--relations makes a table (PubTator and BioC hold them without it)": self.relations,
        }
        if to not in TABLES and (flag := next(filter(asked.get, asked), None)):
            raise UsageError(f"{flag}; add --to with one of {', '.join(TABLES)}")
        if self.unique and self.relations:
            raise UsageError("--unique and --relations make different tables; give one of them")

    def rows(self, records: Iterable[Record], losses: Losses) -> Iterator[tables.Row]:
        if self.relations:
            return relation_tables.rows(records, losses, self.fields)
        return tables.rows(records, self.unique, losses, self.fields)


def _pieces(records: Iterable[Record], to: str, columns: Columns, losses: Losses) -> Iterator[bytes]:
    if to == "jsonl":
        yield from map(json_line, records)
    elif to in TABLES:
        yield from tables.table_bytes(columns.rows(records, losses), to, losses)
    else:
        yield from import_module(f"dmner_cli.formats.{READERS[to].module}").write(records, losses)


def encoded(
    records: Iterable[Record],
    to: str,
    *,
    unique: bool = False,
    fields: Sequence[str] = (),
    relations: bool = False,
) -> Iterator[bytes]:
    """The bytes of `records` in a format. After a bad record the earlier ones still make a whole file."""
    (columns := Columns(unique, fields, relations)).check(to)
    if to == "brat":
        raise UsageError("brat keeps each document in two files; name a folder with -o")
    losses = Losses()
    readable = UntilFault(records)
    yield from readable.then_fault(_pieces(readable, to, columns, losses))
    report(to, losses)


class UntilFault(Generic[_Item]):
    """Records that end early, not abruptly, at a bad one: a writer can close its file before it is raised."""

    def __init__(self, records: Iterable[_Item]) -> None:
        self._records = records
        self._fault: InputError | None = None

    def __iter__(self) -> Iterator[_Item]:
        try:
            yield from self._records
        except InputError as error:
            self._fault = error

    def then_fault(self, output: Iterable[bytes]) -> Iterator[bytes]:
        yield from output
        if self._fault:
            raise self._fault


def save_bytes(pieces: Iterable[bytes], path: Path) -> None:
    """Write a file whole or not at all, gzipped if its name ends in .gz."""
    if path.is_dir():
        raise UsageError(f"{path} is a folder; name a file with -o")
    # A device or a named pipe is written to, never replaced.
    special = path.exists() and not path.is_file()
    with (
        nullcontext(path) if special else atomically(path) as draft,
        draft.open("wb") as file,
        gzip.GzipFile("", "wb", 6, file, mtime=0) if path.suffix == ".gz" else file as output,
    ):
        output.writelines(pieces)


def save(
    records: Iterable[Record],
    path: Path,
    to: str,
    *,
    unique: bool = False,
    fields: Sequence[str] = (),
    relations: bool = False,
) -> None:
    """Write a file, or brat's folder, whole or not at all."""
    Columns(unique, fields, relations).check(to)
    if to != "brat":
        save_bytes(encoded(records, to, unique=unique, fields=fields, relations=relations), path)
        return
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise UsageError(f"{path} is not an empty folder, and may hold somebody's work; name a new one")
    losses = Losses()
    with atomically(path) as draft:
        brat.write_folder(records, draft, losses)
    report(to, losses)
