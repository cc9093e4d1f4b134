"""One real server with a small model. It tests the transport: such a model cannot judge."""

import socket
import subprocess
import sys
import time
from contextlib import suppress
from importlib.util import find_spec
from urllib.request import ProxyHandler, build_opener

import pytest

from support import EXAMPLE, lines, require

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
PATIENCE = 600  # seconds for it to start


@pytest.fixture
def real_server(neural, server, monkeypatch, tmp_path):
    require(find_spec("accelerate"), "run .ci/neural.sh")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", MODEL]
    command += ["--host", "127.0.0.1", "--port", str(port), "--device", "cpu", "--dtype", "float32"]
    log, deadline = tmp_path / "server.log", time.monotonic() + PATIENCE
    with (
        log.open("wb") as stream,
        subprocess.Popen(command, stdout=stream, stderr=stream) as process,
    ):
        try:
            while not is_up(port):
                assert process.poll() is None, log.read_text()
                assert time.monotonic() < deadline, log.read_text()
                time.sleep(0.3)
            monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{port}/v1")
            monkeypatch.delenv("OPENAI_API_KEY")
            yield
        finally:
            process.kill()


def is_up(port):
    direct = build_opener(ProxyHandler({}))
    with suppress(OSError), direct.open(f"http://127.0.0.1:{port}/health", timeout=5):
        return True
    return False


@pytest.mark.usefixtures("real_server")
def test_scoring_through_transformers_serve(cli, write):
    output = write("output.txt", lines(EXAMPLE / "systems" / "forgetful.txt")[:3])
    texts = [output, "-s", write("source.txt", lines(EXAMPLE / "source.txt")[:3]), "-l", "de-en"]
    spec = f"judge:model={MODEL},protocol=da,max_tokens=24,retries=0"
    first, again = (cli.json("score", *texts, "-m", spec, "--segments") for _ in range(2))
    scores = first["scores"][0]["segments"]
    assert [0 <= score <= 100 for score in scores] == [True] * 3
    assert first["usage"]["requests"] == 3
    assert first["usage"]["prompt_tokens"] > 300
    assert first["usage"]["models"] == [f"{MODEL}@main"]
    assert (again["scores"][0]["segments"], again["usage"]["requests"]) == (scores, 0)
    assert "does not know the model 'other'" in cli.error(
        "score", *texts, "-m", "judge:model=other"
    )
