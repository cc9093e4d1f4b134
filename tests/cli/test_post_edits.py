import pytest

from support import BANANAS, FERRY, TICKETS


@pytest.fixture(autouse=True)
def _files(write):
    write("a.txt", [FERRY, TICKETS])
    write("b.txt", [BANANAS, BANANAS])
    write("first", [FERRY, "tickets are sold"])
    write("second", [BANANAS, f"{TICKETS} only today", ""])


def test_the_closest_editor_counts_in_each_segment(cli):
    arguments = "a.txt", "--post-edit", "first", "--post-edit", "a=second", "--segments"
    [row] = cli.json("score", *arguments)["scores"]
    assert (row["metric"], row["label"], row["segments"]) == ("ter", "HTER", [0, 25])
    assert row["score"] == pytest.approx(100 * 2 / 14)
    assert row["signature"].endswith("|post_edits=2")
    again = cli.json("score", *arguments, "-m", row["signature"])
    assert (again["scores"][0]["score"], again["warnings"]) == (row["score"], [])


def test_each_system_meets_only_its_own(cli):
    arguments = "a.txt", "b.txt", "--post-edit", "b=first", "--post-edit", "a=a.txt"
    rows = cli.json("score", *arguments, "-m", "bleu")["scores"]
    assert [(row["system"], row["score"]) for row in rows] == [("a", 100), ("b", 0)]


@pytest.mark.parametrize("form", ["table", "tsv", "markdown"])
def test_labels(cli, form):
    metrics = "-m", "ter", "-m", "bleu", "-m", "meteor"
    shown = cli("score", "a.txt", "--post-edit", "first", *metrics, "--format", form).stdout
    assert all(label in shown for label in ("HTER", "hBLEU", "hMETEOR"))


@pytest.mark.parametrize("name", ["ter", "hter"])
def test_a_gate_knows_both_names(cli, name):
    result = cli("score", "a.txt", "--post-edit", "first", "--fail-under", f"{name}=5", status=1)
    assert "a has HTER 33.3333" in result.stderr


def test_unused_references_are_pointed_out(cli):
    result = cli.json("score", "a.txt", "-r", "b.txt", "--post-edit", "a.txt")
    assert result["scores"][0]["score"] == 0
    assert "not used" in result["warnings"][0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["b.txt", "--post-edit", "first"], "Say whose it is"),
        (["b.txt", "--post-edit", "a=first"], "no post-edit for b"),
        (["--post-edit", "c=first"], "'c', no system"),
        (["--post-edit", "short"], "short: 1 line"),
    ],
)
def test_refusals(cli, write, arguments, message):
    write("short", [FERRY])
    assert message in cli.error("score", "a.txt", *arguments)


def test_a_post_edit_in_a_table_aligns_by_id(cli, write):
    output = write("out.csv", "id,mt\na,one two\nb,three four\n")
    edited = write("edited.csv", "id,translation\nb,three five\na,one two\n")
    [scores] = cli.json("score", output, "--post-edit", edited, "--segments")["scores"]
    assert scores["segments"] == [0, 50]
    write(edited, "id,translation\nc,three five\na,one two\n")
    assert "other ids" in cli.error("score", output, "--post-edit", edited)


def test_compare_by_post_edits(cli, write):
    files = [write("a", ["x y"] * 40), write("b", ["x z"] * 40), "--report", "report.html"]
    edits = ["--post-edit", f"a={write('fixed', ['x y'] * 40)}", "--post-edit", "b=fixed"]
    result = cli.json("compare", *files, *edits)
    assert [standing["score"] for standing in result["comparisons"][0]["systems"]] == [0, 50]
    assert result["verdict"].startswith("By HTER, a is significantly better than b")
    assert [(each["metric"], each["label"]) for each in result["comparisons"]] == [("ter", "HTER")]


def test_unedited_outputs_are_no_evidence_whatever_their_length(cli, write):
    """One system needs an edit in three segments, which a fair coin does once in four."""
    write("a", ["w " * 11] * 12)
    write("b", ["w " * 10] * 12)
    write("edited", ["w " * 10 + "x"] * 3 + ["w " * 10] * 9)
    result = cli.json("compare", "a", "b", "--post-edit", "a=a", "--post-edit", "b=edited")
    assert result["comparisons"][0]["pairs"][0]["p"] == pytest.approx(2 / 2**3, abs=0.02)
