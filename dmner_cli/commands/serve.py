import logging
import os
import sys
from typing import Annotated

import typer

from dmner_cli.commands.console import console
from dmner_cli.commands.steps import runs_steps
from dmner_cli.errors import UsageError, needs_extra
from dmner_cli.formats import ReadOptions
from dmner_cli.hardware import usable_cores
from dmner_cli.pipeline import StepOptions
from dmner_cli.server.limits import Limits

_USUAL = Limits()


@runs_steps
def serve(
    *,
    host: Annotated[
        str, typer.Option(metavar="H", help="The address. Any but loopback needs a token in DMNER_TOKEN.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 takes a free port.")] = 8000,
    threads: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Records to work on at once. By default, one for each core."),
    ] = None,
    max_body: Annotated[
        int, typer.Option(min=1, metavar="MB", help="Refuse a larger request.")
    ] = _USUAL.megabytes,
    max_requests: Annotated[
        int, typer.Option(min=1, metavar="N", help="Refuse more while this many are waiting or running.")
    ] = _USUAL.requests,
    steps: list[StepOptions],
    reading: ReadOptions,
) -> None:
    """Run the pipeline over HTTP, with a page on which to tag and correct.

    \b
    Examples:
      dmner serve --port 8000 -d lab-terms.tsv -d default
      curl localhost:8000/annotate -H 'Content-Type: text/plain' -d 'Aspirin eased the migraine.'
    """
    with needs_extra("serve", "dmner serve"):
        from dmner_cli.server.annotator import Annotator
        from dmner_cli.server.listening import address_of, listen, server_for
        from dmner_cli.server.routes import Service, application

    if reading.rejects or reading.on_error == "skip":
        raise UsageError("a bad record is reported to its sender; leave out --on-error and --rejects")
    listener, access = listen(host, port, os.environ.get("DMNER_TOKEN", "").strip() or None)
    limits = Limits(max_body, max_requests)
    service = Service(Annotator(steps), reading, limits, threads or usable_cores())
    server = server_for(access.guard(application(service, limits)))
    # The library's warnings are about its input, and may quote it.
    logging.getLogger("dmner_cli").setLevel(logging.ERROR)
    console.clear()
    print(f"dmner: listening on {address_of(listener)}", file=sys.stderr, flush=True)
    server.run([listener])
