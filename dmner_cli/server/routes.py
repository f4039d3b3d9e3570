"""What each address answers. The event loop only moves bytes, so that no work holds up /health."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from email.message import Message
from functools import partial
from typing import Any, cast

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from dmner_cli import __version__
from dmner_cli.errors import DmnerError
from dmner_cli.formats import ReadOptions
from dmner_cli.records import Record, json_line
from dmner_cli.server.annotator import Annotator
from dmner_cli.server.bodies import JSON, JSONL, Body, too_large
from dmner_cli.server.limits import Limits
from dmner_cli.server.openapi import description
from dmner_cli.server.refusal import Refusal
from dmner_cli.validation import quoted
from dmner_cli.viewing import page

log = logging.getLogger(__name__)

_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff", "X-Frame-Options": "DENY"}


class Service:
    def __init__(self, annotator: Annotator, reading: ReadOptions, limits: Limits, threads: int) -> None:
        self._annotator, self._reading, self._limits, self._threads = annotator, reading, limits, threads
        # One to spare, so that a long document never has them all, nor a wait for a step's lock idles a core.
        self._pool = ThreadPoolExecutor(threads + 1)
        self.admitted = 0

    async def answer(self, request: Request, *, names: bool) -> Response:
        if self.admitted >= self._limits.requests:
            return Refusal(503, f"the server has its limit of {self.admitted} requests; try again").response()
        self.admitted += 1
        try:
            return await self._results(request, names)
        except Refusal as refusal:
            return refusal.response()
        except DmnerError as problem:
            return Refusal(400, str(problem)).response()
        except ClientDisconnect:
            return Response(status_code=400)
        except Exception as error:
            # Its message may quote the text, which is never logged.
            log.error("a request failed with an unexpected %s", type(error).__name__)
            return Refusal(
                500, f"unexpected {type(error).__name__}; try this text on the commands"
            ).response()
        finally:
            self.admitted -= 1

    async def _results(self, request: Request, names: bool) -> Response:
        in_thread: Callable[..., Awaitable[Any]] = partial(
            asyncio.get_running_loop().run_in_executor, self._pool
        )
        body = await self._body(request)
        records, shape = await in_thread(partial(body.records, names=names))
        work = self._annotator.match_name if names else self._annotator.annotate
        lines = [b""] * len(records)
        todo = enumerate(records)

        def line(record: Record) -> bytes:
            return json_line(work(record))

        # A record at a time, so that other requests get their turns, and one that is given up costs no more.
        async def worker() -> None:
            for number, record in todo:
                if await request.is_disconnected():
                    raise ClientDisconnect
                lines[number] = await in_thread(line, record)

        await asyncio.gather(*(worker() for _ in records[: self._threads]))
        content = b"[%b]\n" % b",".join(lines) if shape == "list" else b"".join(lines)
        return Response(content, headers=_HEADERS, media_type=JSONL if shape == "lines" else JSON)

    async def _body(self, request: Request) -> Body:
        if unknown := [name for name in request.query_params if name != "from"]:
            raise Refusal(400, f"{quoted(unknown[0])} is no parameter; the steps' flags go to dmner serve")
        room, data = self._limits.megabytes * 10**6, bytearray()
        if int(request.headers.get("content-length", 0)) > room:
            raise too_large(self._limits)
        try:
            async with asyncio.timeout(self._limits.upload_seconds):
                async for chunk in request.stream():
                    data += chunk
                    if len(data) > room:
                        raise too_large(self._limits)
        except TimeoutError:
            raise Refusal(
                408, f"the body took over {self._limits.upload_seconds} s; send it in parts"
            ) from None
        header = Message()
        header["content-type"] = content_type = request.headers.get("content-type", "")
        media_type, charset = content_type.partition(";")[0].strip().lower(), header.get_content_charset()
        return Body(
            bytes(data), media_type, charset, request.query_params.get("from"), self._reading, self._limits
        )


async def _no_route(request: Request, error: Exception) -> Response:
    miss = cast(HTTPException, error)
    problem = f"{miss.detail.lower()}; POST to /annotate or /names, or GET /, /health or /openapi.json"
    return JSONResponse({"error": problem}, miss.status_code, miss.headers)


def application(service: Service, limits: Limits) -> Starlette:
    def fixed(path: str, content: bytes, media_type: str) -> Route:
        async def get(request: Request) -> Response:
            return Response(content, headers=_HEADERS, media_type=media_type)

        return Route(path, get)

    async def health(request: Request) -> Response:
        return JSONResponse({"status": "ok", "version": __version__, "requests": service.admitted})

    routes = [
        fixed("/", "".join(page([], served=True)).encode(), "text/html"),
        fixed("/openapi.json", json_line(description(limits)), JSON),
        Route("/health", health),
        Route("/annotate", partial(service.answer, names=False), methods=["POST"]),
        Route("/names", partial(service.answer, names=True), methods=["POST"]),
    ]
    return Starlette(routes=routes, exception_handlers={HTTPException: _no_route})
