"""The `dmner` program: its commands, and the one place where a failure becomes an exit status."""

import gc
import logging
import os
import sys
from importlib import import_module
from typing import Annotated

import typer

from dmner_cli import __version__
from dmner_cli.commands.console import console
from dmner_cli.commands.signals import unwinding
from dmner_cli.errors import UsageError, describe
from dmner_cli.formats.source import never_read

log = logging.getLogger("dmner_cli")

# Each is a function of the same name in a module of the same name, which imports the library only when run.
_COMMANDS = """
    detect match context relate count batch serve index usage score filter convert view refine vote label
    train distill train_encoder
"""

app = typer.Typer(
    name="dmner",
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _name in _COMMANDS.split():
    app.command(_name.replace("_", "-"))(getattr(import_module(f"dmner_cli.commands.{_name}"), _name))


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"dmner {__version__}")
        raise typer.Exit


@app.callback()
def _dmner(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Find biomedical names in text, and link them to identifiers.

    \b
    Example:
      cat abstracts.txt | dmner detect | dmner match > out.jsonl
    """


def main() -> None:
    # The caches are large and hold no cycles, so frequent collections would only walk them.
    gc.set_threshold(100_000)
    # numpy's idle threads would otherwise spin for a tenth of a second after it loads, and after each use.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    log.addHandler(console)
    log.setLevel(console.level)
    log.propagate = False
    try:
        if sys.stdout is None:
            raise UsageError("standard output is closed; to discard it, send it to /dev/null")
        never_read(sys.stdout.fileno())
        with unwinding():
            app(prog_name="dmner")
    except Exception as error:
        if os.environ.get("DMNER_TRACEBACK"):
            raise
        log.error("%s", describe(error))
        sys.exit(2 if isinstance(error, UsageError) else 1)
    finally:
        console.clear()
