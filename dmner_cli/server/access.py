"""Who may ask. Any web page can make its visitor's browser send requests to loopback."""

import hmac
import ipaddress
import re
from typing import NamedTuple

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from dmner_cli.server.refusal import Refusal

_HOST = re.compile(r"(?:\[([^\]]+)\]|([^:]+))(?::\d*)?")
# They hold no one's data, and the page is where the token is typed.
_OPEN = ("/", "/health", "/openapi.json")


def is_loopback(name: str) -> bool:
    try:
        return name == "localhost" or ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False


class Access(NamedTuple):
    loopback_name: str | None
    """The name by which the server was told to listen, if that is on loopback."""
    token: str | None = None

    def check(self, path: str, headers: Headers) -> None:
        host = headers.get("host", "").lower()
        name = (found[1] or found[2]) if (found := _HOST.fullmatch(host)) else ""
        # Another site can point its own name at loopback, and then only the Host gives it away.
        if self.loopback_name and name != self.loopback_name and not is_loopback(name):
            raise Refusal(403, "this server does not answer to that Host; use localhost or its address")
        if (origin := headers.get("origin")) and origin.lower() not in (f"http://{host}", f"https://{host}"):
            raise Refusal(403, "this server takes no requests from another site's Origin; use its own page")
        if self.token and path not in _OPEN:
            scheme, _, given = headers.get("authorization", "").partition(" ")
            right = hmac.compare_digest(given.strip().encode(), self.token.encode())
            if not right or scheme.lower() != "bearer":
                raise Refusal(401, "the token is missing or wrong; send it as Authorization: Bearer TOKEN")

    def guard(self, app: ASGIApp) -> ASGIApp:
        async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
            try:
                self.check(scope["path"], Headers(scope=scope))
            except Refusal as refusal:
                await refusal.response()(scope, receive, send)
            else:
                await app(scope, receive, send)

        return guarded
