"""The annotation server under load, on loopback: python benchmarks/campaign.py

Each rater sends a draft and an answer every second, and fetches pages as the screen does.
"""

import asyncio
import json
import math
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from random import Random
from typing import Any

from harness import DATA, PROGRAMS, duration, lines, main, report
from mtgauge import Corpus, campaign
from mtgauge.campaign.creation import Created
from mtgauge.campaign.export import read_campaign
from mtgauge.campaign.rounds import RoundScheduler
from mtgauge.campaign.store import changing, plan_queries, queries, reading
from mtgauge.feedback import recorded_warnings

WMT24 = DATA / "wmt24" / "en-de"
RATERS = 200
SECONDS = 15
LARGE, SMALL = 100_000, 20_000
ITEMS_PER_SEGMENT = 9.9  # a little under what 8 systems, overlap and checks give


class Connection:
    """HTTP/1.1 by hand, because a client library would cost more than the server does."""

    def __init__(self, port: int, link: str) -> None:
        self._port = port
        self._token = link.partition("#")[2]

    async def __aenter__(self) -> "Connection":
        self._reader, self._writer = await asyncio.open_connection("127.0.0.1", self._port)
        return self

    async def __aexit__(self, *_: object) -> None:
        self._writer.close()

    async def ask(self, path: str, body: Any = None) -> Any:
        content = b"" if body is None else json.dumps(body).encode()
        request = (
            f"{'POST' if content else 'GET'} /api/{path} HTTP/1.1\r\nHost: localhost\r\n"
            f"Authorization: Bearer {self._token}\r\nContent-Length: {len(content)}\r\n\r\n"
        )
        self._writer.write(request.encode() + content)
        head = await self._reader.readuntil(b"\r\n\r\n")
        reply = await self._reader.readexactly(int(head.split(b"content-length:")[1].split()[0]))
        if head.split()[1] != b"200":
            sys.exit(f"{path} failed: {reply.decode()}")
        return json.loads(reply)


def answer(score: int) -> dict[str, Any]:
    return {"seconds": 30, "scores": {"overall": score}, "errors": []}


async def rate(connection: Connection, start: float, times: list[float]) -> None:
    async def timed(due: float, path: str, body: Any = None) -> Any:
        """From when the request was due, so that a server that lags gains no rest by it."""
        await asyncio.sleep(due - time.perf_counter())
        reply = await connection.ask(path, body)
        times.append(time.perf_counter() - due)
        return reply

    async with connection:
        items: list[int] = []
        for second in range(SECONDS):
            if not items:
                page = await timed(start + second, "pages/next")
                items = [row["item"] for row in page["rows"] if "item" in row and not row["answer"]]
            path = f"items/{items.pop(0)}"
            for delay, draft in ((0.33, True), (0.67, False)):
                version = {"key": f"key-{second:04}", "replaces": ""}
                body = {**version, "draft": draft, "answer": answer(100)}
                await timed(start + second + delay, path, body)


async def watch(connection: Connection) -> None:
    async with connection:
        await asyncio.sleep(2)
        await connection.ask("owner/progress")
        await connection.ask("owner/results")


async def crowd(port: int, created: Created) -> list[float]:
    """The time of each request, while the owner has the results worked out."""
    times: list[float] = []
    start = time.perf_counter() + 1
    raters = [
        rate(Connection(port, rater.link), start + number / RATERS, times)
        for number, rater in enumerate(created.raters)
    ]
    await asyncio.gather(*raters, watch(Connection(port, created.owner_link)))
    return times


def half_answered(path: str, items: int, *, adaptive: bool) -> tuple[Created, float]:
    """A campaign of at least so many items, and the seconds that creating it took."""
    size = math.ceil(items / ITEMS_PER_SEGMENT)

    def repeated(file: Path) -> list[str]:
        column = lines(file)[1:]
        return [column[at % len(column)] for at in range(size)]

    systems = {file.stem: repeated(file) for file in sorted((WMT24 / "systems").iterdir())}
    documents = [at // 6 for at in range(size)]
    corpus = Corpus(sources=repeated(WMT24 / "source.txt"), documents=documents, language="en-de")
    start = time.perf_counter()
    with recorded_warnings(pass_on=False):
        created = campaign.create(
            systems, corpus, path, raters=RATERS, tutorial=False, adaptive=adaptive
        )
    seconds = time.perf_counter() - start
    with changing(path) as db:
        if adaptive:
            _race_halfway(db, items)
            return created, seconds
        query = (
            "SELECT items.id FROM items JOIN raters ON raters.id = rater WHERE 2 * number < total"
        )
        rows = [(item, json.dumps(answer(item % 100))) for (item,) in db.execute(query)]
        db.executemany("INSERT INTO answers (item, key, body) VALUES (?, 'earlier', ?)", rows)
    return created, seconds


def _race_halfway(db: sqlite3.Connection, items: int) -> None:
    """Answer half the items. Every rater is then to run out of work within the measured time."""
    scheduler, random, done = RoundScheduler(db), Random(0), 0
    query = "SELECT id FROM items WHERE rater = ? AND answer IS NULL ORDER BY number"
    for name in cycle(queries.raters_by_name(db)):
        rater = queries.raters_by_name(db)[name]
        if done >= items / 2 and rater["id"] == 1:
            return
        for is_last in (False, True):
            unanswered = [item for (item,) in db.execute(query, [rater["id"]])]
            for item in unanswered[: -random.randint(1, SECONDS - 1) if is_last else None]:
                body = json.dumps(answer(random.randrange(100)))
                queries.insert_answer(db, item, "earlier", body, in_conflict=False)
                done += 1
            if not is_last:
                scheduler.catch_up(db)
                scheduler.assign(db, rater)


@contextmanager
def server(path: str) -> Iterator[int]:
    """Its port. It ends by SIGKILL, so that it gets no chance to save anything late."""
    command = [PROGRAMS / "mtgauge", "campaign", "serve", path, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield int(process.stderr.readline().rpartition(":")[2])
        finally:
            process.kill()


def under_load(items: int, *, adaptive: bool = False) -> float:
    """Reports on one campaign, and gives the median time of a request."""
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/study.db"
        created, seconds = half_answered(path, items, adaptive=adaptive)
        before = _rounds(path)
        with server(path) as port:
            times = asyncio.run(crowd(port, created))
        lost = RATERS * SECONDS - sum(row.score == 100 for row in read_campaign(path))
        planned = _rounds(path) - before
    median, high = statistics.median(times), statistics.quantiles(times, n=20)[-1]
    size = f"{sum(created.items.values()):,} items"
    size += f", adaptive, with {planned} rounds planned meanwhile" * adaptive
    if not adaptive:
        report(f"Create {size}", duration(seconds), "", "", "", True)
    report(
        f"{RATERS} raters on {size}, {len(times) / SECONDS:.0f} requests a second",
        f"median {duration(median)}, 95% under {duration(high)}",
        "",
        f"{lost} answers lost",
        "95% under 100 ms, none lost",
        high < 0.1 and lost == 0,
    )
    return median


def _rounds(path: str) -> int:
    with reading(path) as db:
        return len(plan_queries.all_decisions(db))


def load_while_planning() -> None:
    under_load(LARGE, adaptive=True)


def load() -> None:
    small, large = under_load(SMALL), under_load(LARGE)
    work = f"Median request, campaign {LARGE // SMALL} times as large"
    report(work, duration(large), "", f"{large / small:.2f}×", "under 1.5×", large < 1.5 * small)


if __name__ == "__main__":
    main(load, load_while_planning)
