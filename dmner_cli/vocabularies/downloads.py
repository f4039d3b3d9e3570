"""The files of a download: those that hold its names, their companions, and the parts of a split one."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from glob import escape
from pathlib import Path
from string import ascii_lowercase

from dmner_cli.errors import InputError
from dmner_cli.formats.source import Source, open_source

_IN_A_FOLDER = ("MRCONSO.RRF*", "META/MRCONSO.RRF*", "names.dmp*")
_PART = re.compile(r"(?i)(.+\.RRF)\.a([a-z])(\.gz)?")
_COMPANIONS = {"MRCONSO": ("MRSTY", "MRHIER", "MRREL"), "NAMES.DMP": ("NODES.DMP",)}


def parts(path: Path) -> list[Path]:
    """UMLS ships a large file as NAME.RRF.aa.gz, .ab.gz and so on. Any of those stands for them all."""
    if not (named := _PART.fullmatch(path.name)):
        return [path]
    siblings = sorted(path.parent.glob(escape(named[1]) + ".*"), reverse=True)
    found = {part[2].lower(): other for other in siblings if (part := _PART.fullmatch(other.name))}
    letters = ascii_lowercase[: len(found)]
    if missing := [letter for letter in letters if letter not in found]:
        raise InputError(str(path), None, f"its part .a{missing[0]} is missing; download or copy it again")
    return [found[letter] for letter in letters] or [path]


def whole_name(path: Path) -> Path:
    """The same for all the parts of one file."""
    return path.with_name(part[1]) if (part := _PART.fullmatch(path.name)) else path


@contextmanager
def open_whole(path: Path, encoding: str | None = None) -> Iterator[Source]:
    """Open a file, "-", or all the parts of a split file, which are cut in mid-line and even mid-letter."""

    def chunks() -> Iterator[bytes]:
        for file in files:
            with open_source(file) as part:
                yield from part.chunks()

    if len(files := parts(path)) == 1:
        with open_source(None if str(path) == "-" else path, encoding) as source:
            yield source
        return
    with closing(chunks()) as joined:  # type: ignore[type-var]
        yield Source(whole_name(path), lambda size: next(joined, b""), encoding)


def vocabulary_files(path: Path) -> list[Path]:
    """The file itself, or the vocabulary in an unpacked download."""
    if not path.is_dir():
        return [path]
    for pattern in _IN_A_FOLDER:
        if found := sorted(path.glob(pattern)):
            # The whole comes before its parts, where a user has joined them and kept both.
            return [
                file for file in found if file == min(f for f in found if whole_name(f) == whole_name(file))
            ]
    raise InputError(
        str(path),
        None,
        "this folder is not an index, or has lost its index.json; build it again, or name a file",
    )


def companion(name: str, path: Path, others: Sequence[Path] = ()) -> Path | None:
    """The file whose name starts so, in any case: among the other sources, or else beside `path`."""
    beside = "".join(f"[{letter}{letter.lower()}]" for letter in name) + "*"
    candidates = [*others, *sorted(path.parent.glob(beside))]
    return next((file for file in candidates if file.name.upper().startswith(name) and file.is_file()), None)


def files_read(path: Path) -> list[Path]:
    """Every file whose content decides what is read from a source."""
    files = vocabulary_files(path)
    with open_source(files[0]) as source:
        # A renamed file is still known by its content, and still takes its companions.
        start = source.peek(lambda start: len(start) > 16).lstrip()
    kind = (
        "MRCONSO" if re.match(r"C\w\d{6}\|", start) else "NAMES.DMP" if re.match(r"\d+\t\|\t", start) else ""
    )
    beside = [found for name in _COMPANIONS.get(kind, ()) if (found := companion(name, files[0]))]
    return [part for file in files + beside for part in parts(file)]
