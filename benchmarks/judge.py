"""The judge against a stand-in server on 127.0.0.1, which answers after a fixed delay."""

import asyncio
import json
import os
import re
import tempfile
import threading
from pathlib import Path

from harness import DATA, duration, lines, main, report, run

OUTPUTS, AT_ONCE, DELAY = 2000, 32, 0.2


class StandIn:
    """It costs next to no CPU time, so the clock shows the client."""

    def __init__(self) -> None:
        self.requests = 0
        loop = asyncio.new_event_loop()
        server = loop.run_until_complete(asyncio.start_server(self._serve, "127.0.0.1", 0))
        self.address = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"
        threading.Thread(target=loop.run_forever, daemon=True).start()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        error = {"text": "the", "severity": "minor", "category": "Fluency/Grammar"}
        message = {"role": "assistant", "content": json.dumps({"errors": [error]})}
        body = json.dumps({"choices": [{"finish_reason": "stop", "message": message}]})
        head = f"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
        try:
            while True:
                headers = await reader.readuntil(b"\r\n\r\n")
                await reader.readexactly(int(re.findall(rb"(?i)content-length: (\d+)", headers)[0]))
                self.requests += 1
                await asyncio.sleep(DELAY)
                writer.write(f"{head}\r\n\r\n{body}".encode())
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()


def throughput() -> None:
    """Wall time of the whole process, from an empty cache and then from a full one."""
    server, folder = StandIn(), DATA / "wmt22" / "de-en"
    os.environ.update(OPENAI_BASE_URL=server.address, OPENAI_API_KEY="none", NO_PROXY="127.0.0.1")
    sources = lines(folder / "source.txt")
    systems = map(lines, sorted((folder / "systems").iterdir()))
    pairs = [*dict.fromkeys(pair for own in systems for pair in zip(sources, own, strict=True))]
    with tempfile.TemporaryDirectory() as scratch:
        source, output = Path(scratch, "source.txt"), Path(scratch, "output.txt")
        for path, texts in zip((source, output), zip(*pairs[:OUTPUTS], strict=True), strict=True):
            path.write_text("".join(f"{text}\n" for text in texts), encoding="utf-8")
        command = ["mtgauge", "score", output, "-s", source, "-l", "de-en", "-m", "judge:model=m"]
        command += ["--concurrency", AT_ONCE, "--cache", scratch]
        first, sent = run(*command), server.requests
        again = run(*command)
    ideal, resent = OUTPUTS * DELAY / AT_ONCE, server.requests - sent
    factor = first.seconds / ideal
    report(
        f"Judge, {sent:,} requests, {AT_ONCE} at once", duration(first.seconds),
        f"the ideal {duration(ideal)}", f"{factor:.2f}× as long", "1.3×",
        factor <= 1.3 and sent == OUTPUTS,
    )  # fmt: skip
    report("The same again", duration(again.seconds), "", f"{resent} requests", "0", not resent)


if __name__ == "__main__":
    main(throughput)
