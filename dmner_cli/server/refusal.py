"""A request that is not served, and why."""

from starlette.responses import JSONResponse

_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}


class Refusal(Exception):
    def __init__(self, status: int, problem: str) -> None:
        super().__init__(problem)
        self.status = status

    def response(self) -> JSONResponse:
        # The message may quote a lone surrogate from the request.
        problem = str(self).encode(errors="backslashreplace").decode()
        return JSONResponse({"error": problem}, self.status, _HEADERS.get(self.status))
