"""What the owner's page shows, worked out where it cannot hold up the raters.

Run as a program, this prints the results of the campaign that it is given.
"""

import asyncio
import json
import os
import sys
from dataclasses import asdict
from typing import Any

from mtgauge.campaign.answers import RefusalError
from mtgauge.campaign.state import progress_in, status
from mtgauge.campaign.store import reading
from mtgauge.campaign.tables import result_sections
from mtgauge.feedback import recorded_warnings
from mtgauge.render.tables import Block, Number


class Overview:
    def __init__(self, path: str) -> None:
        self._path = path
        self._lock = asyncio.Lock()
        self._known: tuple[object, Any] | None = None

    async def progress(self) -> dict[str, Any]:
        def look() -> dict[str, Any]:
            with reading(self._path) as db:
                progress = progress_in(db)
            return {**progress.to_dict(), "summary": str(progress)}

        return await asyncio.to_thread(look)

    async def results(self, state: object) -> Any:
        """Anew only if `state` has changed. A thread would compete for the interpreter's lock."""
        async with self._lock:
            if self._known is None or self._known[0] != state:
                process = await asyncio.create_subprocess_exec(
                    *(sys.executable, "-P", "-m", __name__, self._path),
                    stdout=asyncio.subprocess.PIPE,
                    env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
                )
                printed, _ = await process.communicate()
                if process.returncode:
                    raise RefusalError(500, "The results failed. The server's terminal says why.")
                self._known = state, json.loads(printed)
            return self._known[1]


def _results(path: str) -> dict[str, list[Any]]:
    with recorded_warnings(pass_on=False):
        found = status(path)
    sections = {title: [*map(_as_data, blocks)] for title, blocks in result_sections(found).items()}
    # The section begins with one table for each criterion.
    for at, standings in enumerate(found.ranking.rankings if found.ranking else ()):
        sections["Ranking"][at]["intervals"] = [
            place.interval and [place.interval[0], place.score, place.interval[1]]
            for place in standings.systems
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
    print(json.dumps(_results(sys.argv[1])))
