"""Ctrl-C, `kill` and a closed terminal all unwind a command, so that its drafts are removed."""

import os
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from dmner_cli.commands.console import console

_INTERRUPTED = 130
_ECHO_SECONDS = 1


def _end(number: int) -> None:
    """An ordinary exit would wait for the worker threads, and a long record can take them minutes."""
    with suppress(OSError):
        console.clear()
    if number != signal.SIGINT:
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)
    os._exit(128 + number)


@contextmanager
def unwinding() -> Iterator[None]:
    received: list[int] = []
    process, patient_until = os.getpid(), 0.0

    def interrupt(number: int, _: object) -> None:
        nonlocal patient_until
        # `timeout` and a closing terminal signal twice in a row. A later signal means at once.
        if time.monotonic() < patient_until:
            return
        if received or os.getpid() != process:
            _end(number)
        received.append(number)
        patient_until = time.monotonic() + _ECHO_SECONDS
        raise KeyboardInterrupt

    # What nohup or a shell has us ignore stays ignored.
    before = {
        number: signal.signal(number, interrupt)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
        if signal.getsignal(number) is not signal.SIG_IGN
    }
    try:
        yield
    except SystemExit as ending:
        if ending.code == _INTERRUPTED:
            received.append(signal.SIGINT)
        raise
    finally:
        # Whatever is being raised: a library that is interrupted as it loads may call that an ImportError.
        if received:
            _end(received[0])
        for number, handler in before.items():
            signal.signal(number, handler)
