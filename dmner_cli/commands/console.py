"""Standard error: the library's warnings always, and its progress (`log.info`) only on a terminal."""

import logging
import shutil
import sys
import time

_ERASE_LINE = "\r\x1b[K"
_REDRAW_SECONDS = 0.1


def printable(text: str) -> str:
    """Escape line breaks and control characters, which a user's text could aim at the terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


class Console(logging.Handler):
    """Shows a warning or error as a line that stays, and progress as one that the next replaces."""

    def __init__(self) -> None:
        super().__init__(logging.INFO if sys.stderr.isatty() else logging.WARNING)
        self._drawn_at: float | None = None

    def emit(self, record: logging.LogRecord) -> None:
        message = printable(record.getMessage())
        if record.levelno >= logging.WARNING:
            self.clear()
            sys.stderr.write(f"dmner: {record.levelname.lower()}: {message}\n")
        elif self._drawn_at is None or time.monotonic() - self._drawn_at > _REDRAW_SECONDS:
            width = shutil.get_terminal_size().columns
            # Back to the line's start, so that the next command's output overwrites it.
            sys.stderr.write(_ERASE_LINE + f"dmner: {message}"[: width - 1] + "\r")
            self._drawn_at = time.monotonic()
        sys.stderr.flush()

    def clear(self) -> None:
        """Erase the progress line, as before writing data to the same terminal."""
        if self._drawn_at is not None:
            sys.stderr.write(_ERASE_LINE)
            sys.stderr.flush()
            self._drawn_at = None


console = Console()
