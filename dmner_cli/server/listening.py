"""The socket, and the server's life on it."""

import errno
import os
import signal
import socket

import uvicorn
from starlette.types import ASGIApp

from dmner_cli.errors import DmnerError, UsageError
from dmner_cli.server.access import Access, is_loopback


def listen(host: str, port: int, token: str | None) -> tuple[socket.socket, Access]:
    """Take the port before the models load, so that one in use is told at once."""
    if token and not (token.isascii() and token.isprintable()):
        raise UsageError("DMNER_TOKEN cannot be sent in a header; use only ASCII letters, digits and signs")
    try:
        # IPv4 first, since every client can reach it.
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
    except (socket.gaierror, UnicodeError):
        raise UsageError(f"--host {host} is not known; give an address, such as 127.0.0.1") from None
    local = is_loopback(str(address[0]))
    if not local and not token:
        raise UsageError(f"other machines can reach {host}; set DMNER_TOKEN to a secret that they must send")
    try:
        listener = socket.create_server(address, family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise DmnerError(f"port {port} is in use; stop what has it, or give another --port") from None
        cause = os.strerror(error.errno or 0)
        raise DmnerError(f"cannot listen on {host}:{port}: {cause}; give another --host or --port") from None
    # Connections inherit this. Without it, each body would wait 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener, Access(host.lower() if local else None, token)


def address_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://{f'[{host}]' if ':' in host else host}:{port}/"


def server_for(app: ASGIApp) -> uvicorn.Server:
    """From now on SIGTERM is an orderly end: running requests finish, and `run` returns."""
    config = uvicorn.Config(
        app,
        log_config=None,
        log_level="critical",
        access_log=False,
        lifespan="off",
        ws="none",
        proxy_headers=False,
    )
    server = uvicorn.Server(config)
    # uvicorn raises the signal again when it has finished, which by default would kill the process.
    signal.signal(signal.SIGTERM, server.handle_exit)
    return server
