"""Segment numbers from elsewhere, where a test set's segments are left out and renumbered."""

import pytest


@pytest.fixture
def arguments(write):
    """The third of five units has no reference, so the fourth becomes segment 3."""
    units = "".join(
        f'<trans-unit id="{id}"><source>{id}</source><target>{target}</target></trans-unit>'
        for id, target in zip("abcde", ["A", "B", "", "D", "E"], strict=True)
    )
    write("ref.xlf", f'<xliff version="1.2"><file><body>{units}</body></file></xliff>')
    return write("out.txt", list("ABCDE")), "-r", "ref.xlf"


def table(write, segments):
    rows = [f"out,{segment},ann,{10 * n}" for n, segment in enumerate(segments, 1)]
    return write("table.csv", ["system,segment,rater,score", *rows])


@pytest.mark.parametrize("option", ["--scores", "--human"])
def test_numbers_that_may_count_the_gap_are_refused(cli, write, arguments, option):
    message = cli.error("compare", *arguments, option, table(write, [1, 4]))
    assert "Cannot tell which segments" in message
    assert "segment 3 of the test set is left out" in message


@pytest.mark.parametrize(
    ("option", "segments", "mean"),
    [
        ("--scores", [1, 2], 15),
        ("--scores", [1, 2, 3, 4], 25),
        ("--human", [1, 2], 15),
        ("--human", [1, 2, 3, 4], 25),
        ("--human", "ad", 15),
    ],
)
def test_numbers_that_leave_no_doubt_are_taken(cli, write, arguments, option, segments, mean):
    result = cli.json("compare", *arguments, option, table(write, segments))
    assert result["comparisons"][-1]["systems"][0]["score"] == mean
