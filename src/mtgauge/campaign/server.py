"""The HTTP interface: the two pages, and what their scripts ask for."""

import asyncio
import logging
import re
import secrets
import sqlite3
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from importlib.resources import files
from pathlib import PurePath
from typing import Any, TypeAlias, TypeVar

from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from mtgauge.campaign import links, roster
from mtgauge.campaign.answers import Answer, Message, RefusalError, Submission
from mtgauge.campaign.overview import Overview
from mtgauge.campaign.rater_session import RaterSession
from mtgauge.campaign.rounds import RoundScheduler
from mtgauge.campaign.store import connect, queries, settings_of
from mtgauge.campaign.store.database import snapshot
from mtgauge.campaign.store.writer import FileLostError, Writer, is_busy
from mtgauge.exceptions import InputError

LARGEST_HEAD = 65_536  # bytes
LARGEST_BODY = 1_000_000  # bytes
RECORD_TIMEOUT = 0.25  # seconds for which a page waits until its sending is on record
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "img-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
# Not from `mimetypes`: on Windows that reads the registry, where scripts are often plain text.
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}

T = TypeVar("T")
M = TypeVar("M", bound=Message)
Endpoint: TypeAlias = Callable[[Request], Awaitable[Response]]

log = logging.getLogger("uvicorn.error")
routes: list[tuple[str, Endpoint, list[str]]] = []


def route(method: str, path: str) -> Callable[[Endpoint], Endpoint]:
    """Register a plain route. FastAPI's own resolve dependencies, which is slow."""

    def register(endpoint: Endpoint) -> Endpoint:
        routes.append((path, endpoint, [method]))
        return endpoint

    return register


class Connection(HttpToolsProtocol):
    """uvicorn's fast HTTP parser, with the limit on headers that only its slow one has."""

    _unfinished = 0  # bytes received since the parser last had something to pass on

    def data_received(self, data: bytes) -> None:
        self._unfinished += len(data)
        super().data_received(data)
        if self._unfinished > LARGEST_HEAD and not self.transport.is_closing():
            self.send_400_response(f"The headers are over the limit of {LARGEST_HEAD:,} bytes.")

    def on_headers_complete(self) -> None:
        self._unfinished = 0
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._unfinished = 0
        super().on_body(body)


class NewRater(Message):
    name: str
    share: bool = True


class RaterName(Message):
    name: str


class HandoverRequest(Message):
    giver: str
    receiver: str


class WithdrawalRequest(Message):
    name: str
    reassign: bool = True


class Service:
    """The open campaign. Reads are quick enough for the event loop; writes wait for the disk."""

    def __init__(self, path: str) -> None:
        self.writer = Writer(path)
        self.reader = connect(path)
        self.settings = settings_of(self.reader)
        self.unfinished: set[asyncio.Task[Any]] = set()  # which the event loop would not keep
        self.overview = Overview(path)
        with snapshot(self.reader):
            self.scheduler = (
                RoundScheduler(self.reader) if self.settings["design"].get("adaptive") else None
            )
        self.files = {
            file.name: (file.read_bytes(), _TYPES[suffix])
            for file in (files(__package__) / "static").iterdir()
            if (suffix := PurePath(file.name).suffix) in _TYPES
        }

    def read(self, request: Request, look: Callable[[RaterSession], T]) -> T:
        with snapshot(self.reader):
            return look(RaterSession(self.reader, self.settings, _digest(request)))

    async def write(self, request: Request, change: Callable[[RaterSession], T]) -> T:
        digest = _digest(request)
        return await self.writer.apply(lambda db: change(RaterSession(db, self.settings, digest)))

    async def provide_work(self, request: Request) -> None:
        """In an adaptive campaign, deal a rater who has run out of work the next share."""
        if (scheduler := self.scheduler) and self.read(request, RaterSession.is_idle):
            with snapshot(self.reader):  # the writer's view may yet be rolled back
                scheduler.catch_up(self.reader)
            await self.write(request, lambda session: session.ask_for_work(scheduler.assign))

    def link(self, name: str, token: str) -> str | None:
        """Make a link by the campaign's --url. Without one, the page knows the address better."""
        url = self.settings["url"]
        return None if url == links.DEFAULT_URL else links.link(url, name, token)

    def require_rater(self, request: Request) -> None:
        RaterSession(self.reader, self.settings, _digest(request))

    def require_owner(self, request: Request) -> None:
        if not secrets.compare_digest(queries.owner_digest(self.reader), _digest(request)):
            raise RefusalError(
                401,
                "This is not the owner's link. `mtgauge campaign replace-link` makes a new one.",
            )


def application(path: str) -> FastAPI:
    service = Service(path)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        service.reader.close()
        await service.writer.close()

    app = FastAPI(lifespan=lifespan, openapi_url=None, redirect_slashes=False)
    app.state.service = service
    for each in routes:
        app.add_route(*each)
    for kind in (RefusalError, InputError, HTTPException, ValidationError):
        app.add_exception_handler(kind, _refuse)
    for cause in (sqlite3.Error, FileLostError, OSError):
        app.add_exception_handler(cause, _fail)
    return app


@route("POST", "/api/items/{number}")
async def save(request: Request) -> Response:
    _service(request).require_rater(request)
    submission = await _body(request, Submission)
    return _json(
        await _service(request).write(
            request, lambda session: session.save(_number(request), submission)
        )
    )


@route("GET", "/api/pages/next")
async def next_page(request: Request) -> Response:
    await _service(request).provide_work(request)
    return await _page(request, None)


@route("GET", "/api/pages/{number}")
async def page_with_item(request: Request) -> Response:
    return await _page(request, _number(request))


@route("GET", "/api/session")
async def session(request: Request) -> Response:
    return _json(_service(request).read(request, RaterSession.session))


@route("GET", "/api/todo")
async def todo(request: Request) -> Response:
    await _service(request).provide_work(request)
    return _json(_service(request).read(request, RaterSession.todo))


@route("POST", "/api/lessons/{number}")
async def try_lesson(request: Request) -> Response:
    _service(request).require_rater(request)
    answer = await _body(request, Answer)
    return _json(
        await _service(request).write(request, lambda own: own.try_lesson(_number(request), answer))
    )


@route("GET", "/api/owner/progress")
async def progress(request: Request) -> Response:
    return _json(await _owner_service(request).overview.progress())


@route("GET", "/api/owner/results")
async def results(request: Request) -> Response:
    service = _owner_service(request)
    return _json(await service.overview.results(queries.revision(service.reader)))


@route("GET", "/api/owner/downloads/{name}")
async def download(request: Request) -> Response:
    content = await _owner_service(request).overview.download(request.path_params["name"])
    return Response(content, headers=HEADERS, media_type="application/octet-stream")


@route("POST", "/api/owner/raters")
async def add_rater(request: Request) -> Response:
    service, new = _owner_service(request), await _body(request, NewRater)
    token, items = await service.writer.apply(
        lambda db: roster.add_rater(db, new.name, share=new.share)
    )
    return _json({"token": token, "link": service.link(new.name, token), "items": items})


@route("POST", "/api/owner/links")
async def replace_link(request: Request) -> Response:
    service, rater = _owner_service(request), await _body(request, RaterName)
    token = await service.writer.apply(lambda db: roster.replace_link(db, rater.name))
    return _json({"token": token, "link": service.link(rater.name, token)})


@route("POST", "/api/owner/withdrawals")
async def withdraw(request: Request) -> Response:
    return await _withdraw(request, exclude=False)


@route("POST", "/api/owner/exclusions")
async def exclude(request: Request) -> Response:
    return await _withdraw(request, exclude=True)


@route("POST", "/api/owner/inclusions")
async def include(request: Request) -> Response:
    writer, rater = _owner_service(request).writer, await _body(request, RaterName)
    await writer.apply(lambda db: roster.include(db, rater.name))
    return _json({"message": f"The answers of {rater.name} count again."})


@route("POST", "/api/owner/handovers")
async def hand_on(request: Request) -> Response:
    writer, asked = _owner_service(request).writer, await _body(request, HandoverRequest)
    handover = await writer.apply(lambda db: roster.hand_on(db, asked.giver, asked.receiver))
    return _json({"message": str(handover)})


@route("GET", "/")
async def rater_page(request: Request) -> Response:
    return _file(request, "rater.html")


@route("GET", "/owner")
async def owner_page(request: Request) -> Response:
    return _file(request, "owner.html")


@route("GET", "/static/{name}")
async def static(request: Request) -> Response:
    return _file(request, request.path_params["name"])


def _file(request: Request, name: str) -> Response:
    if name not in _service(request).files:
        raise HTTPException(404)
    content, kind = _service(request).files[name]
    return Response(content, headers=HEADERS, media_type=kind)


async def _withdraw(request: Request, *, exclude: bool) -> Response:
    writer, asked = _owner_service(request).writer, await _body(request, WithdrawalRequest)
    withdrawal = await writer.apply(
        lambda db: roster.withdraw(db, asked.name, reassign=asked.reassign, exclude=exclude)
    )
    return _json({"message": str(withdrawal)})


async def _page(request: Request, number: int | None) -> Response:
    """Send a page. Only one that ends comprehension must be on record before it goes out.

    Any other goes out also while the file is locked or the disk is full, so that work goes on.
    """

    def look(session: RaterSession) -> tuple[dict[str, Any], bool, bool]:
        page = session.page(number)
        return page, session.would_unblind(page), session.is_sent(number)

    async def record(item: int) -> None:
        # Without the record the page may go to another rater, but its answers are still kept.
        with suppress(RefusalError, FileLostError, sqlite3.Error, OSError):
            await service.write(request, lambda session: session.mark_sent(item))

    service = _service(request)
    page, unblinds, is_sent = service.read(request, look)
    if unblinds:
        page = await service.write(request, lambda session: session.unblinding_page(number))
    elif not is_sent:
        first = next(row["item"] for row in page["rows"] if "item" in row)
        task = asyncio.create_task(record(first))
        service.unfinished.add(task)
        task.add_done_callback(service.unfinished.discard)
        await asyncio.wait([task], timeout=RECORD_TIMEOUT)
    return _json(page)


def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


def _owner_service(request: Request) -> Service:
    _service(request).require_owner(request)
    _service(request).writer.check_file()
    return _service(request)


def _number(request: Request) -> int:
    if not re.fullmatch("[0-9]{1,9}", number := request.path_params["number"]):
        raise RefusalError(422, "The address does not end in the number of an item or lesson.")
    return int(number)


def _digest(request: Request) -> bytes:
    return links.digest(request.headers.get("authorization", "").removeprefix("Bearer "))


async def _body(request: Request, model: type[M]) -> M:
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > LARGEST_BODY:
                raise RefusalError(413, f"The request is over the limit of {LARGEST_BODY:,} bytes.")
    except ClientDisconnect:
        raise RefusalError(400, "The request was cut short. Send it again.") from None
    return model.model_validate_json(body)


def _json(content: Any, status: int = 200) -> Response:
    return JSONResponse(content, status, HEADERS)


async def _refuse(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return _json({"error": f"{error.detail}."}, error.status_code)
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))[:100] or "its body"
        return _json({"error": f"The request is not valid at {place}: {first['msg']}."}, 422)
    return _json({"error": str(error)}, error.status if isinstance(error, RefusalError) else 422)


async def _fail(_: Request, error: Exception) -> Response:
    if isinstance(error, FileLostError):
        return _json({"error": str(error)}, 503)
    if is_busy(error):
        log.error("Another program has locked the campaign's file. Close it there.")
        return _json({"error": "The campaign's file is busy."}, 503)
    log.error("Cannot use the campaign's file: %s. Check the disk's free space.", error)
    return _json(
        {"error": "The server cannot save: its disk may be full. Tell the organiser."}, 507
    )
