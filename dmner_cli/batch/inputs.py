"""A batch's inputs: the name of each one's output, and how to tell that one has changed."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from dmner_cli.errors import UsageError
from dmner_cli.formats.brat import sibling
from dmner_cli.formats.bundles import ARCHIVES, brat_files, extensions, files_under
from dmner_cli.formats.options import READERS
from dmner_cli.formats.source import extension
from dmner_cli.storage import checksum

_MAY_BE_READ = ARCHIVES.union(*map(extensions, READERS))


def output_names(inputs: Sequence[Path]) -> dict[str, Path]:
    """Each input under its output's name: `a.jsonl` for `a.xml.gz`, or for a folder `a`."""
    named: dict[str, Path] = {}
    taken: dict[str, Path] = {}
    for path in inputs:
        if str(path) == "-" or (path.exists() and not path.is_file() and not path.is_dir()):
            raise UsageError(
                f"{path}: batch cannot read a pipe; name files, or use: dmner detect | dmner match"
            )
        stem = path.resolve().name if path.is_dir() else Path(path.name.removesuffix(".gz")).stem
        name = f"{stem}.jsonl"
        # Some file systems ignore letter case, and the folder may be copied to one.
        if other := taken.get(name.casefold()):
            raise UsageError(
                f"{other} and {path} would both be written to {name}; "
                "rename one, or run them into different folders"
            )
        named[name] = taken[name.casefold()] = path
    return named


def check_apart(outputs: Iterable[Path], used: Iterable[Path]) -> None:
    """Refuse to write over a file that the batch also reads, or writes for another purpose."""
    places = {os.path.realpath(path) for path in used}
    for output in outputs:
        if os.path.realpath(output) in places:
            raise UsageError(f"batch would overwrite {output}, which is in use; name another folder with -o")


def check_outside(folder: Path, inputs: Iterable[Path]) -> None:
    """Outputs among a folder's articles would change that input on every run."""
    for path in inputs:
        if path.is_dir() and folder.resolve() == path.resolve() and not brat_files(path):
            raise UsageError(f"-o {folder} is an input too; name another folder, such as {folder / 'tagged'}")


def files_behind(path: Path) -> list[Path]:
    """The files behind an input: a folder's, or for brat the two of a document."""
    if path.is_dir() and not brat_files(path):
        return [file for file in files_under(path) if extension(file.name) in _MAY_BE_READ]
    if path.is_dir():
        return sorted(file for file in path.iterdir() if file.is_file() and _other_half(file))
    ending = _other_half(path)
    other = ending and sibling(path, ending)
    return [path, other] if other else [path]


def _other_half(path: Path) -> str | None:
    return {".txt": ".ann", ".ann": ".txt"}.get(Path(path.name.removesuffix(".gz")).suffix)


class Stamp(NamedTuple):
    """Files as they once were. Their sizes and times spare most runs the reading of a whole corpus."""

    looks: list[list[int]]
    contents: list[list[str]]


def _looks(files: list[Path]) -> list[list[int]]:
    # Unlike the modification time, the change time cannot be set back, as by `cp -p`.
    return [[status.st_size, status.st_mtime_ns, status.st_ctime_ns] for status in map(Path.stat, files)]


def stamp(path: Path) -> Stamp:
    files = files_behind(path)
    # A name counts: it decides the format, and is in the ids of records that have none.
    return Stamp(_looks(files), [[file.name, checksum(file)] for file in files])


def is_unchanged(path: Path, before: Stamp) -> bool:
    files = files_behind(path)
    if [file.name for file in files] != [name for name, _ in before.contents]:
        return False
    return _looks(files) == before.looks or stamp(path).contents == before.contents


def size(path: Path) -> int:
    """In bytes. An input that cannot be read has none, and is reported when its turn comes."""
    try:
        return sum(file.stat().st_size for file in files_behind(path))
    except OSError:
        return 0
