import os
import subprocess
import sys

import pytest

from support import FERRY, TICKETS


@pytest.fixture
def files(write):
    write("out", ["today the ferries leave at \x1b[31m", TICKETS])
    return "out", "-r", write("ref", [FERRY, TICKETS])


def test_ter_shows_its_shift_and_keeps_text_as_text(cli, files):
    assert cli("align", *files, "-m", "ter", "--segment", 1).stdout.splitlines()[:6] == [
        "Segment 1: 66.67",
        "shift     today (from word 1 to word 6)",
        r"output    the ferries leave  at \x1b[31m today",
        r"reference the ferry   leaves at nine     today",
        r"              S       S         S        ~",
        "          3 matches, 1 shift, 3 substitutions",
    ]


def test_meteor_names_the_stage_of_each_link(cli, files):
    result = cli.json("align", *files, "-m", "meteor:stages=[exact,stem],normalized=false")
    first, second = result["segments"]
    assert [tuple(step.values()) for step in first["steps"]] == [
        ("match", [0], [5]), ("match", [1], [0]), ("stem", [2], [1]), ("stem", [3], [2]),
        ("match", [4], [3]), ("insertion", [5], []), ("deletion", [], [4]),
    ]  # fmt: skip
    assert (second["score"], second["counts"]) == (100, {"match": 6})


def test_the_closest_reference_is_shown_as_a_table(cli, write):
    files = write("out", ["ab"]), "-r", write("far", ["xyz"]), "-r", write("near", ["b"])
    rows = cli("align", *files, "-m", "cer", "--format", "tsv").stdout.splitlines()
    assert rows[1:] == ["1\t1\tinsertion\ta\t", "1\t1\tmatch\tb\tb"]


def test_a_long_segment_is_aligned_without_counting(cli, write):
    result = cli.json("align", write("out", ["a " * 3000]), "-r", write("ref", ["a " * 2000]))
    [segment] = result["segments"]
    assert segment["counts"] == {"match": 2000, "insertion": 1000}
    assert segment["optimal_alignments"] is None
    assert "neither counted nor listed" in result["warnings"][0]


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["-m", "bleu"], "bleu has no alignment"),
        (["--segment", 3], "There is no segment 3"),
        (["-m", "ter", "--list", 2], "one alignment only"),
        (["ref"], "Got 2 systems"),
    ],
)
def test_refusals(cli, files, more, message):
    assert message in cli.error("align", *files, *more)


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
@pytest.mark.parametrize("no_colour", ["", "1"])
def test_a_terminal_gets_colour(files, no_colour):
    import pty

    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "mtgauge", "align", *files]
    subprocess.run(command, stdout=theirs, check=True, env={**os.environ, "NO_COLOR": no_colour})
    shown = os.read(ours, 10_000).decode()
    os.close(ours)
    os.close(theirs)
    assert ("\x1b[33mferries" in shown) == (not no_colour)
