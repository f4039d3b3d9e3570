"""Named arrays in one versioned file. It is a zip archive, whose checksums show any damage."""

import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from tokenize import TokenError
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from dmner_cli.errors import DmnerError, first_line
from dmner_cli.storage import atomically, check_version

_DAMAGE = (
    BadZipFile,
    zlib.error,
    EOFError,
    ValueError,
    KeyError,
    TypeError,
    RuntimeError,
    TokenError,
    OSError,
)


def save_arrays(path: Path, version: int, arrays: Mapping[str, Any]) -> None:
    with atomically(path) as draft, draft.open("wb") as file:
        np.savez_compressed(file, format_version=version, **arrays)


def load_arrays(path: Path, kind: str, version: int, names: Sequence[str]) -> list[NDArray[Any]]:
    with path.open("rb") as file:
        try:
            stored = np.lib.npyio.NpzFile(file, allow_pickle=False)
            check_version(path, kind, int(stored["format_version"]), version)
            return [stored[name] for name in names]
        except _DAMAGE as error:
            raise DmnerError(
                f"{path}: this {kind} is damaged, or is no {kind} ({first_line(error)}); "
                "make or copy it again, or if it came with dmner, reinstall dmner"
            ) from error
