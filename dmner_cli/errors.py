"""The failures that dmner expects. Each message is one line: where, the cause, then the remedy."""

from collections.abc import Iterator
from contextlib import contextmanager


class DmnerError(Exception):
    """Bad data, or any other failure that a user can mend."""


class UsageError(DmnerError):
    """Options that make no sense, alone or together."""


class InputError(DmnerError):
    """A fault at a known place in a user's file."""

    def __init__(self, source: str, line: int | None, problem: str) -> None:
        super().__init__(f"{source}: {problem}" if line is None else f"{source}, line {line}: {problem}")
        self.source = source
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
