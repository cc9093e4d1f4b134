"""What the owner's page shows, worked out where it cannot hold up the raters.

Run as a program with a campaign and "results" or one of `DOWNLOADS`, this prints that.
"""

import asyncio
import json
import os
import sys
from dataclasses import asdict
from typing import Any

from mtgauge.campaign.answers import RefusalError
from mtgauge.campaign.export import require_answers
from mtgauge.campaign.post_edits import edits_table, read_edits
from mtgauge.campaign.state import progress_in, status
from mtgauge.campaign.store import queries, reading
from mtgauge.campaign.tables import VERDICT, rater_cautions, result_sections
from mtgauge.exceptions import InputError
from mtgauge.feedback import recorded_warnings
from mtgauge.render.tables import Block, Number

DOWNLOADS = ("judgments.xlsx", "judgments.csv", "judgments.jsonl", "errors.tsv", "post-edits.xlsx")
_REFUSED = 3  # the program's exit status when it has printed a reason


class Overview:
    def __init__(self, path: str) -> None:
        self._path = path
        self._lock = asyncio.Lock()
        self._known: tuple[str, Any] | None = None

    async def progress(self) -> dict[str, Any]:
        def look() -> dict[str, Any]:
            with reading(self._path) as db:
                progress, revision = progress_in(db), queries.revision(db)
            return {**progress.to_dict(), "summary": str(progress), "revision": revision}

        return await asyncio.to_thread(look)

    async def results(self, revision: str) -> Any:
        """Give the results, which are worked out anew only if the `revision` has changed."""
        async with self._lock:
            if self._known is None or self._known[0] != revision:
                self._known = revision, json.loads(await self._run("results"))
            return self._known[1]

    async def download(self, name: str) -> bytes:
        if name not in DOWNLOADS:
            raise RefusalError(404, f"There is no such file. Choose among {', '.join(DOWNLOADS)}.")
        async with self._lock:
            return await self._run(name)

    async def _run(self, task: str) -> bytes:
        """Run this module in a process. A thread would compete for the interpreter's lock."""
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", __name__, self._path, task),
            stdout=asyncio.subprocess.PIPE,
            env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
        )
        printed, _ = await process.communicate()
        if process.returncode == _REFUSED:
            raise RefusalError(409, printed.decode())
        if process.returncode:
            raise RefusalError(500, "The results failed. The server's terminal says why.")
        return printed


def _content(path: str, task: str) -> bytes:
    from mtgauge.human.formats.writing import encode_judgments, format_by_name

    if task == "results":
        return json.dumps(_results(path)).encode()
    if task == "post-edits.xlsx":
        return edits_table(read_edits(path), "xlsx")
    return encode_judgments(require_answers(path), format_by_name(task))


def _results(path: str) -> dict[str, list[Any]]:
    found = status(path)
    sections = {title: [*map(_as_data, blocks)] for title, blocks in result_sections(found).items()}
    # The section begins with one table for each criterion.
    for at, standings in enumerate(found.ranking.rankings if found.ranking else ()):
        sections["Ranking"][at]["intervals"] = [
            place.interval and [place.interval[0], place.score, place.interval[1]]
            for place in standings.systems
        ]
    if VERDICT in sections:
        cautions = rater_cautions(found)
        sections[VERDICT] = [
            f"⚠ {text}" if text in cautions else text for text in sections[VERDICT]
        ]
    return sections | ({"Notes": list(found.warnings)} if found.warnings else {})


def _as_data(block: Block) -> Any:
    if isinstance(block, str):
        return block
    rows = [[c.shown if isinstance(c, Number) else c for c in row] for row in block.rows]
    return {**asdict(block), "rows": rows, "numeric": block.numeric}


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(10)
    try:
        with recorded_warnings(pass_on=False):
            sys.stdout.buffer.write(_content(*sys.argv[1:]))
    except InputError as error:
        sys.stdout.buffer.write(str(error).encode(errors="replace"))
        sys.exit(_REFUSED)
