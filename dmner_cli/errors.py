"""The failures that dmner expects. Each message is one line: where, the cause, then the remedy."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_REMEDIES = {
    errno.ENOENT: "check the path",
    errno.EISDIR: "name a file",
    errno.EACCES: "check its permissions",
    **dict.fromkeys(NO_ROOM, "free some space or write elsewhere, then run the command again"),
}


class DmnerError(Exception):
    """Bad data, or any other failure that a user can correct."""


class UsageError(DmnerError):
    """Options that make no sense, alone or together."""


class InputError(DmnerError):
    """A fault at a known place in a user's file."""

    def __init__(self, source: str, line: int | None, problem: str) -> None:
        super().__init__(f"{source}: {problem}" if line is None else f"{source}, line {line}: {problem}")
        self.source = source
        self.line = line


class BadRecord(Exception):
    """A fault in one record, after which reading can go on. It gives the cause, then the remedy."""

    def __init__(self, problem: str, line: int | None = None) -> None:
        super().__init__(problem)
        self.line = line


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Wrap the import of an optional dependency, so that its absence names the extra to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise DmnerError(
            f"{purpose} needs {error.name}, which is not installed; "
            f"install dmner with its '{extra}' extra: pip install '.[{extra}]' in a clone"
        ) from error


def first_line(error: BaseException) -> str:
    """The gist of another library's error, for quoting in one of ours."""
    return str(error).strip().partition("\n")[0].rstrip(". ") or type(error).__name__


def describe(error: BaseException) -> str:
    """Any exception as one line for a user."""
    if isinstance(error, DmnerError):
        return str(error)
    if isinstance(error, OSError) and error.errno:
        remedy = _REMEDIES.get(error.errno)
        return f"{error.filename or 'output'}: {error.strerror}" + (f"; {remedy}" if remedy else "")
    return f"unexpected {type(error).__name__}: {first_line(error)}; DMNER_TRACEBACK=1 shows where"
