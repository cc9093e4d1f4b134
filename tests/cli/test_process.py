"""What only a whole process shows: imports, pipes, signals and the terminal."""

import json
import os
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from random import Random

import pytest

from support import EXAMPLE, FERRY

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes and signals")

MTGAUGE = [sys.executable, "-m", "mtgauge"]
DEMO = [EXAMPLE / "systems", "-r", EXAMPLE / "reference.txt"]


def test_bleu_loads_nothing_heavy_and_no_network_code():
    command = [sys.executable, "-X", "importtime", *MTGAUGE[1:], "score", *DEMO, "-m", "bleu"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in log.splitlines()}
    assert {"numpy", "click"} <= loaded
    assert not loaded & {"rich", "scipy", "regex", "torch", "lxml", "socket", "ssl"}


def test_input_from_pipes(write):
    read_end, write_end = os.pipe()
    os.write(write_end, FERRY.encode())
    os.close(write_end)
    command = [*MTGAUGE, "score", "-", "-r", f"/dev/fd/{read_end}", "--format", "json"]
    done = subprocess.run(command, input=FERRY.encode(), capture_output=True, pass_fds=[read_end])
    os.close(read_end)
    assert [row["score"] for row in json.loads(done.stdout)["scores"]] == [100, 100]


def test_a_closed_pipe_is_no_error_to_report():
    read_end, write_end = os.pipe()
    os.close(read_end)
    done = subprocess.run([*MTGAUGE, "score", *DEMO], stdout=write_end, stderr=subprocess.PIPE)
    os.close(write_end)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.parametrize("redirection", ["2>/dev/full", "2>&-"])
def test_a_broken_standard_error_changes_no_result_or_status(write, redirection):
    if "full" in redirection and not Path("/dev/full").exists():
        pytest.skip("needs /dev/full")

    def run(*arguments):
        shell = ["sh", "-c", f'"$@" {redirection}', "sh"]
        return subprocess.run([*shell, *MTGAUGE, "score", *arguments], stdout=subprocess.PIPE)

    done = run(write("out", ["", FERRY]), "-r", write("ref", [FERRY, FERRY]), "--format", "json")
    assert done.returncode == 0
    assert "empty" in json.loads(done.stdout)["warnings"][0]
    for mistake in (["missing", "-r", "ref"], ["--no-such-option"]):
        done = run(*mistake)
        assert (done.returncode, done.stdout) == (2, b"")


@pytest.mark.parametrize("short_lines", [0, 5000], ids=["main thread", "worker threads"])
def test_ctrl_c_stops_a_long_kernel(write, short_lines):
    """Each long line has nearly as many shifts to try as TER allows, over its whole length."""
    random = Random(1)
    start = [f"w{n}" for n in range(60)]
    output = " ".join(random.sample(start, 60) + ["a"] * 400_000)
    reference = " ".join(start + ["b"] * 400_000)
    write("out", [output] * 60 + ["a"] * short_lines)
    write("ref", [reference] * 60 + ["a"] * short_lines)
    # The warning about the tokeniser tells us that scoring is about to begin.
    command = [*MTGAUGE, "score", "out", "-r", "ref", "-m", "ter", "-m", "bleu", "-l", "zh"]
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # background jobs ignore it
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heed) as process:
        assert "tokenize=zh" in process.stderr.readline()
        time.sleep(1)
        process.send_signal(signal.SIGINT)
        rest = process.stderr.read()
    assert process.returncode == 130
    assert rest.endswith("Interrupted.\n")
    assert "Traceback" not in rest


def test_a_terminal_gets_rich_tables_without_markup(write):
    import pty

    ours, theirs = pty.openpty()
    command = [*MTGAUGE, "score", f"[red]:smile:={write('out', [FERRY])}", "-r", "out"]
    subprocess.run(command, stdout=theirs, check=True, env={**os.environ, "LC_ALL": "C.UTF-8"})
    shown = os.read(ours, 10_000).decode()
    os.close(ours)
    os.close(theirs)
    assert "─" in shown
    assert "[red]:smile:" in shown


def test_the_packages_need_no_import_of_their_own():
    program = "import mtgauge; print(mtgauge.human.rank.__name__, mtgauge.suites.run.__name__)"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout == "rank run\n"
