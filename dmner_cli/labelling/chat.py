"""A client for the OpenAI chat protocol that talks to one URL: it follows no redirect and uses no proxy."""

import http.client
import logging
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from email.utils import mktime_tz, parsedate_tz
from urllib.parse import urlsplit

import orjson

from dmner_cli import __version__
from dmner_cli.errors import DmnerError, UsageError, first_line

log = logging.getLogger(__name__)

KEY_VARIABLE = "DMNER_LLM_KEY"
_ENDPOINT = "/chat/completions"
_PASSING_FAULTS = {408, 429, 500, 502, 503, 504, 529}
_LONGEST_WAIT = 600
_LARGEST_REPLY = 1 << 20
_CUT_OFF = ("length", "model_length", "content_filter")
_KEPT = "the answers so far are kept, so run the command again"


class Unfinished(Exception):
    """The server gave no whole answer, for the reason given. That says nothing of the text."""


class _Refused(DmnerError):
    """The server does not accept the request as it is."""


class _TryAgain(Exception):
    def __init__(self, problem: str, remedy: str, wait: float | None = None) -> None:
        self.problem, self.remedy, self.wait = problem, remedy, wait


def _seconds_to_wait(retry_after: str | None) -> float | None:
    """The header holds either a number of seconds or a date."""
    if retry_after is None:
        return None
    try:
        return max(0.0, float(retry_after))
    except ValueError:
        date = parsedate_tz(retry_after)
        return max(0.0, mktime_tz(date) - time.time()) if date else None


class ChatServer:
    """`url` is the API's base, such as http://localhost:8080/v1, or its chat endpoint."""

    def __init__(
        self, url: str, model: str | None, *, key: str | None = None, timeout: float = 120, retries: int = 3
    ) -> None:
        try:
            parts = urlsplit(url)
            self._host, self._port = parts.hostname or "", parts.port
            usable = parts.scheme in ("http", "https") and self._host and url.isascii() and " " not in url
        except ValueError:
            usable = False
        if not usable:
            raise UsageError("--llm needs an http or https URL, such as http://localhost:8080/v1")
        if parts.username or parts.password:
            raise UsageError(f"the --llm URL holds a user name or password; put the key in {KEY_VARIABLE}")
        self._key = (key or "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise UsageError(f"{KEY_VARIABLE} holds characters that a key cannot; set it to the key alone")
        path = parts.path.rstrip("/").removesuffix(_ENDPOINT) + _ENDPOINT
        # A query string may hold a secret, so messages leave it out.
        self.name = f"{parts.scheme}://{parts.netloc}{path}"
        self._target = f"{path}?{parts.query}" if parts.query else path
        self._secure = parts.scheme == "https"
        self._model, self._timeout, self._retries = model, timeout, retries
        self._takes_seed = True

    def request(self, conversation: Sequence[tuple[str, str]], seed: int) -> bytes:
        """A request to continue a conversation of (role, content)."""
        messages = [{"role": role, "content": content} for role, content in conversation]
        model = {"model": self._model} if self._model else {}
        return orjson.dumps({**model, "messages": messages, "seed": seed, "temperature": 1})

    def answer(self, request: bytes) -> str:
        # Gemini's and Mistral's servers, among others, refuse a seed, each in its own words.
        with suppress(_Refused):
            if self._takes_seed:
                return self._patient_answer(request)
        self._takes_seed = False
        fields = orjson.loads(request)
        del fields["seed"]
        return self._patient_answer(orjson.dumps(fields))

    def _patient_answer(self, request: bytes) -> str:
        tries = 0
        while True:
            try:
                return self._answer(request)
            except _TryAgain as fault:
                wait = min(2.0**tries, 60) if fault.wait is None else fault.wait
                tries += 1
                if wait > _LONGEST_WAIT:
                    raise DmnerError(
                        f"{self.name}: {fault.problem}, and asks for a wait of {wait:.0f} s; {_KEPT} then"
                    ) from None
                if tries > self._retries:
                    raise DmnerError(
                        f"{self.name}: {fault.problem} (try {tries} of {tries}); {fault.remedy}; {_KEPT}"
                    ) from None
                log.info("%s: %s; trying again in %.0f s", self.name, fault.problem, wait)
                time.sleep(wait)

    def _answer(self, request: bytes) -> str:
        try:
            response, body = self._post(request)
        except TimeoutError:
            raise _TryAgain(f"no answer within {self._timeout:g} s", "raise --llm-timeout") from None
        except (OSError, http.client.HTTPException) as error:
            problem = f"the connection failed: {self._quote(first_line(error))}"
            raise _TryAgain(problem, "check the URL, and that the server is running") from None
        said = self._quote(body.decode(errors="replace"))
        status = f"the server answered with status {response.status}" + (f" ({said})" if said else "")
        if response.status in _PASSING_FAULTS:
            wait = _seconds_to_wait(response.getheader("Retry-After"))
            raise _TryAgain(status, "wait for it to recover, or raise --llm-retries", wait)
        if response.status in (401, 403):
            raise DmnerError(f"{self.name}: {status}; set {KEY_VARIABLE} to a valid key")
        if 300 <= response.status < 400:
            raise DmnerError(f"{self.name}: the server redirects elsewhere; give --llm the final URL")
        if response.status == 400 and b'"content_filter"' in body:  # Azure filters the question too.
            raise Unfinished("content_filter")
        if response.status != 200:
            raise (_Refused if response.status in (400, 422) else DmnerError)(
                f"{self.name}: {status}; check --llm, which usually ends in /v1, and --llm-model"
            )
        try:
            choice = orjson.loads(body)["choices"][0]
            if choice.get("finish_reason") in _CUT_OFF:
                raise Unfinished(choice["finish_reason"])
            if choice["message"].get("refusal"):
                raise Unfinished("refusal")
            content = choice["message"]["content"]
        except (ValueError, LookupError, TypeError, AttributeError):
            content = False
        if content is not None and not isinstance(content, str):
            raise DmnerError(
                f"{self.name}: the reply is not a chat completion ({said or 'it is empty'}); "
                f"check that --llm names an OpenAI-compatible API; {_KEPT}"
            )
        return content or ""

    def _post(self, request: bytes) -> tuple[http.client.HTTPResponse, bytes]:
        deadline = time.monotonic() + self._timeout
        headers = {"Content-Type": "application/json", "User-Agent": f"dmner/{__version__}"}
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        connect = http.client.HTTPSConnection if self._secure else http.client.HTTPConnection
        port = self._port or connect.default_port
        with closing(connect(self._host, port, timeout=self._timeout)) as connection:
            connection.request("POST", self._target, request, headers)
            with connection.getresponse() as response:
                body = b""
                # The socket's time-out is for each read, so a reply that trickles in would never trip it.
                while len(body) < _LARGEST_REPLY and (piece := response.read1(1 << 16)):
                    if time.monotonic() > deadline:
                        raise TimeoutError
                    body += piece
                if response.length and len(body) < _LARGEST_REPLY:
                    raise ConnectionError("the reply was cut short")
                return response, body

    def _quote(self, said: str) -> str:
        """Servers echo a wrong key in their complaint."""
        return " ".join((said.replace(self._key, "***") if self._key else said).split())[:160]
