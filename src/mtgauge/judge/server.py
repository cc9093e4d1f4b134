"""Talking to an OpenAI-compatible server: its waits, its refusals, and the fields that it lacks."""

import json
import os
import random
import re
import time
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from textwrap import shorten
from threading import Event, Lock
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from mtgauge.exceptions import ServerError, import_extra
from mtgauge.feedback import note
from mtgauge.metric import Host
from mtgauge.phrases import format_count

# The parts of a request that can be left out, and the words in which servers object to them.
OPTIONAL = {
    "response_format": r"response_format|json_schema|json schema|structured output",
    "temperature": r"temperature",
    "max_tokens": r"max_tokens",
    "max_completion_tokens": r"max_completion_tokens",
    "system": r"system (role|message|prompt)|support '?system|roles must alternate",
}
FIRST_PAUSE = 0.5  # seconds; each further one is twice as long
_TRIES = 4  # for a server that is down or failing
_RATE_LIMITED_TRIES = 8  # in a row, with no answer to any thread: their pauses outlast a minute
_TRUSTED_WAITS = 3  # after so many in vain, we wait longer than the server says
_LONGEST_WAIT = 120  # seconds
_SHORTEST_KEY = 8  # a shorter one is a stand-in, and may be a word of an answer
_RESUME = "The answers so far are in the cache, unless it is off."
# By name, as the client's releases differ in their HTTP library.
_CONNECTION_LOST = ("RemoteProtocolError", "ReadError", "WriteError")
_TOO_LONG = re.compile(r"(?i)context.(length|size|window)|too (long|many tokens)")
_NO_MODEL = re.compile(
    r"(?is)model.*(not.found|not exist|not (a )?valid|not available)|pinned to"
    r"|(unknown|invalid|no such).model|DeploymentNotFound"
)


class Reply(NamedTuple):
    """What a server said, as the cache keeps it. `settings` are those that a failure depends on."""

    content: str
    finish_reason: str
    refusal: str
    model: str
    system_fingerprint: str
    settings: str = ""


class UnansweredError(Exception):
    """The server has failed on one request, or rejected it. Others may fare better."""


class StoppedError(Exception):
    """The run is ending, so the request was not sent."""


class Server:
    """The server of `OPENAI_BASE_URL`, for several threads. `stop` ends their waiting."""

    def __init__(self, model: str, omitted: set[str], host: Host, stop: Event) -> None:
        self._model, self._omitted, self._host, self._stop = model, omitted, host, stop
        address, self._key = _environment()
        self._openai = import_extra("openai", "judge", "judge")
        # We retry ourselves, so that every request is counted and all threads wait together.
        self._client = self._openai.OpenAI(
            base_url=address, api_key=self._key or "none", max_retries=0
        )
        parts = urlsplit(address)  # its user and its query may be secrets
        self._name = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
        self._lock = Lock()
        self._resumes = 0.0  # when the rate limit lets us go on
        self._answers = 0

    def close(self) -> None:
        self._client.close()

    def send(self, request: Mapping[str, Any]) -> Reply:
        """Return the reply to a request. Raise `ServerError` if no other could succeed either."""
        tries, answers = Counter[str](), self._answers
        while True:
            body = self._body(request)
            self._wait_for_turn()
            try:
                # The raw text, as the client's own types would trust a server's answer.
                return self._reply(self._client.post("/chat/completions", body=body, cast_to=str))
            except self._openai.APIStatusError as error:
                if self._answers > answers:  # the rate limit lets others through
                    tries["rate"], answers = 0, self._answers
                self._handle_status(error, body, tries)
            except self._openai.APIConnectionError as error:
                self._handle_no_connection(error, tries)
            except UnansweredError as error:
                self._pause_or_raise(tries, error)

    def _body(self, request: Mapping[str, Any]) -> dict[str, Any]:
        body = {"model": self._model, **request}
        if "max_tokens" in self._omitted and "max_tokens" in body:  # reasoning models' name for it
            body["max_completion_tokens"] = body["max_tokens"]
        if "system" in self._omitted:
            content = "\n\n".join(message["content"] for message in body["messages"])
            body["messages"] = [{"role": "user", "content": content}]
        return {name: value for name, value in body.items() if name not in self._omitted}

    def _wait_for_turn(self) -> None:
        while (seconds := self._resumes - time.monotonic()) > 0 and not self._stop.is_set():
            self._stop.wait(seconds * random.uniform(1, 1.25))  # not all at the same moment
        if self._stop.is_set():
            raise StoppedError
        if not self._host.usage.take_request(limit := self._host.max_requests):
            raise ServerError(
                f"judge has reached the limit of {format_count(limit or 0, 'request')}. {_RESUME} "
                "Run again to go on, or raise --max-requests; --dry-run says how many are left."
            )

    def _reply(self, text: str) -> Reply:
        try:
            completion = json.loads(self._without_key(text))
            [choice, *_] = completion["choices"]
            content, refusal = (choice["message"].get(name) for name in ("content", "refusal"))
            if isinstance(content, list):
                content = "".join(part.get("text") or "" for part in content)
            labels = [completion.get(name) for name in ("model", "system_fingerprint")]
            parts = content, choice.get("finish_reason"), refusal, *labels
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
            raise UnansweredError(
                f"no chat completion from {self._name}: {self._gist(text)}"
            ) from None
        used = completion.get("usage")
        for name in ("prompt_tokens", "completion_tokens") if isinstance(used, dict) else ():
            if type(count := used.get(name)) is int:
                self._host.usage.add(None, **{name: count})
        self._answers += 1
        return Reply(*(str(part or "") for part in parts))

    def _handle_status(self, error: Any, body: Mapping[str, Any], tries: Counter[str]) -> None:
        """Return if the request is to be sent again."""
        status, text = error.status_code, _message(error.body)
        said = f"HTTP {status}: {self._gist(text or error.response.text)}"
        if status == 401 or (status == 400 and re.search("(?i)api.key", text)):
            cause = "rejects the key in OPENAI_API_KEY" if self._key else "wants a key"
            raise ServerError(f"{self._name} {cause}. Set OPENAI_API_KEY to its key.") from None
        if status == 402 or "insufficient_quota" in text:
            raise ServerError(f"The quota at {self._name} is used up ({said}). {_RESUME}") from None
        if status == 429:
            return self._wait_out_rate_limit(error.response.headers, tries, said)
        if status in (400, 422, 500) and (field := _rejected_field(text, body)):
            return self._omit(field)
        if (status < 500 and _NO_MODEL.search(text)) or (status == 404 and "model" in text.lower()):
            raise ServerError(
                f"{self._name} does not know the model {self._model!r} ({said}). Give judge a "
                "model that it serves."
            ) from None
        if status == 403:
            raise ServerError(
                f"{self._name} denies access ({said}). Check that the key in OPENAI_API_KEY is "
                f"right, and may use {self._model!r}."
            ) from None
        if status in (404, 405):
            raise ServerError(
                f"{self._name} has no chat API ({said}). Check OPENAI_BASE_URL, which for most "
                "servers ends in /v1."
            ) from None
        if status >= 500 or status in (408, 409):
            asked = min(_asked_wait(error.response.headers), _LONGEST_WAIT)
            return self._pause_or_raise(tries, UnansweredError(said), asked)
        raise UnansweredError(said) from None

    def _handle_no_connection(self, error: Exception, tries: Counter[str]) -> None:
        cause = error.__cause__ or error
        if type(cause).__name__ == "ReadTimeout":  # it may be paid for, so it is not sent again
            raise UnansweredError("no answer within 10 minutes") from None
        said = self._gist(str(cause) or type(cause).__name__)
        if type(cause).__name__ in _CONNECTION_LOST:
            return self._pause_or_raise(tries, UnansweredError(f"connection lost: {said}"))
        unreachable = ServerError(
            f"Cannot reach {self._name} ({said}). Check OPENAI_BASE_URL, and that the server is "
            f"running. {_RESUME * bool(self._answers)}".strip()
        )
        return self._pause_or_raise(tries, unreachable)

    def _pause_or_raise(self, tries: Counter[str], error: Exception, asked: float = 0) -> None:
        tries["failing"] += 1
        if tries["failing"] >= _TRIES:
            raise error from None
        self._stop.wait(asked or FIRST_PAUSE * 2 ** (tries["failing"] - 1))

    def _wait_out_rate_limit(
        self, headers: Mapping[str, str], tries: Counter[str], said: str
    ) -> None:
        asked, usual = _asked_wait(headers), FIRST_PAUSE * 2 ** tries["rate"]
        seconds = asked if asked and tries["rate"] < _TRUSTED_WAITS else max(asked, usual)
        tries["rate"] += 1
        if seconds > _LONGEST_WAIT or tries["rate"] >= _RATE_LIMITED_TRIES:
            cause = f"asks for a wait of {seconds:,.0f} s" if seconds > _LONGEST_WAIT else "lasts"
            raise ServerError(
                f"The rate limit of {self._name} {cause} ({said}). {_RESUME} Run again later, or "
                "with a lower --concurrency."
            ) from None
        with self._lock:
            if not self._resumes:
                note(
                    f"{self._name} limits the rate of requests, so judge waits when it is told to."
                )
            self._resumes = max(self._resumes, time.monotonic() + seconds)

    def _omit(self, field: str) -> None:
        with self._lock:
            if field not in self._omitted:
                self._omitted.add(field)
                note(f"{self._name} rejects {field} for {self._model}, so judge does without it.")

    def _without_key(self, text: str) -> str:
        return text.replace(self._key, "[key]") if len(self._key) >= _SHORTEST_KEY else text

    def _gist(self, text: str) -> str:
        return shorten(self._without_key(text), 200, placeholder=" …").rstrip(".") or "nothing"


def _environment() -> tuple[str, str]:
    """Return the server's address and the key, which a local server may do without."""
    address, key = (os.environ.get(n, "").strip() for n in ("OPENAI_BASE_URL", "OPENAI_API_KEY"))
    if not (address or key):
        raise ServerError(
            "judge has no server to ask. Set OPENAI_API_KEY for OpenAI's, or OPENAI_BASE_URL for "
            "another, such as http://127.0.0.1:8000/v1."
        )
    if not (key.isascii() and key.isprintable()):  # the HTTP library's error would quote it
        raise ServerError("OPENAI_API_KEY holds a character that no key has. Set it again.")
    address = address or "https://api.openai.com/v1"
    with suppress(ValueError):
        parts = urlsplit(address)
        is_plain = address.isprintable() and " " not in address
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and is_plain:
            return address, key
    raise ServerError("OPENAI_BASE_URL is no address. Give one such as http://127.0.0.1:8000/v1.")


def _message(body: object) -> str:
    """Return the words of an error, without the request that some servers quote in it."""
    if isinstance(body, list):
        return " ".join(map(_message, body))
    if isinstance(body, dict):
        names = ("error", "detail", "message", "msg", "param", "loc", "code", "type")
        return " ".join(_message(body[name]) for name in names if body.get(name))
    return "" if body is None else str(body)


def _rejected_field(message: str, body: Mapping[str, Any]) -> str | None:
    """Return the first optional part of the request that an error names."""
    sent = {*body, *(["system"] if len(body["messages"]) > 1 else [])}
    named = [
        (match.start(), field)
        for field, words in OPTIONAL.items()
        if field in sent and (match := re.search(words, message, re.IGNORECASE))
    ]
    return min(named)[1] if named and not _TOO_LONG.search(message) else None


def _asked_wait(headers: Mapping[str, str]) -> float:
    """Return the seconds that the server asks us to wait, or 0."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            return max(0, float(headers[name]) * unit)
    with suppress(KeyError, ValueError):
        return max(0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return 0
