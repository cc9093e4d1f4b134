"""A long job shows that it goes on: as a bar on a terminal, and as lines in a log."""

import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

import mtgauge
from mtgauge.cli import session
from mtgauge.feedback import Listener, listening
from support import FERRY, ROOT


class Recorder(Listener):
    def __init__(self):
        self.steps = []

    def progress(self, task, done, total):
        self.steps.append((task, done, total))


def test_a_log_gets_a_line_now_and_then(monkeypatch, capsys):
    clock = iter(range(0, 10_000, 20))
    monkeypatch.setattr(session, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    log = session.ProgressLog()
    for done in (0, 1, 2, 3, 4, 10):
        log.update("Scoring", done, 10)
    log.update("Scoring", 1, 10)  # a new task of that name starts its own clock
    assert capsys.readouterr().err.splitlines() == [
        "Scoring: 20%, about 3 minutes to go.",  # 8 steps of 20 seconds
        "Scoring: 40%, about 2 minutes to go.",
    ]


@pytest.mark.skipif(os.name != "posix", reason="needs a terminal and a named pipe")
def test_a_terminal_shows_a_step_that_counts_nothing_and_clears_it(write):
    import pty

    os.mkfifo("slow")
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "mtgauge", "score", "slow", "-r", write("ref", [FERRY])]
    environment = {**os.environ, "TERM": "xterm"}
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=environment) as process:
        shown = b""
        while b"Working" not in shown:
            shown += os.read(ours, 1000)
        with open("slow", "w", encoding="utf-8") as pipe:  # noqa: PTH123
            pipe.write(FERRY)
        while b"version=" not in shown:
            shown += os.read(ours, 1000)
    os.close(ours)
    os.close(theirs)
    assert process.returncode == 0
    erased, result = b"\x1b[2K", shown.index(b"system")
    assert shown.rindex(b"Working") < shown.rindex(erased) < result


@pytest.mark.parametrize("name", ["ratings.csv", "mqm.tsv"])
def test_reading_judgments_counts_its_rows(name):
    path = ROOT / "examples/judgments" / name
    rows = len(path.read_text(encoding="utf-8").splitlines()) - 1
    with listening(recorder := Recorder()):
        mtgauge.read_judgments(path)
    assert [step[1:] for step in recorder.steps] == [(n, rows) for n in range(rows + 1)]
