"""`mtgauge extract`, and users' text in each kind of output."""

from pathlib import Path

import openpyxl
import pytest

TEXTS = ["=1+1", "@SUM(A1)", "007", "<r>a&b</r>", "http://example.com", "\x1b[31m*a*_\\b%"]


@pytest.fixture
def table(write):
    return write(
        "t.csv", ["id,source,ref,old,new", *(f"s{n},{t},r,o,n" for n, t in enumerate(TEXTS))]
    )


def test_records(cli, table):
    assert cli.json("extract", table)["segments"][0] == {
        "id": "s0",
        "source": "=1+1",
        "target": "r",
        "references": {"ref": "r"},
        "systems": {"old": "o", "new": "n"},
    }


def test_a_role_is_written_exactly(cli, table, write):
    cli("extract", table, "--role", "source", "-o", "source.txt")
    assert Path("source.txt").read_text().splitlines() == TEXTS
    assert cli("extract", table, "--role", "NEW").stdout == "n\n" * 6
    assert "--role old or new" in cli.error("extract", table, "--role", "system")
    assert "Did you mean 'source'" in cli.error("extract", table, "--role", "sorce")
    result = cli("extract", write("b.csv", 'mt\n"a\nb"\nc\n'), "--role", "mt")
    assert (result.stdout, "Line breaks" in result.stderr) == ("a b\nc\n", True)


def test_a_mistyped_column(cli, table):
    assert "Did you mean 'new'" in cli.error("score", "-t", table, "--system-column", "nwe")


@pytest.mark.parametrize(
    ("format", "escaped"),
    [("tsv", "\t'=1+1\t"), ("markdown", r"\*a\*"), ("latex", r"b\%"), ("table", r"\x1b[31m")],
)
def test_text_is_no_markup(cli, table, format, escaped):
    shown = cli("extract", table, "--format", format).stdout
    assert escaped in shown
    assert "\x1b" not in shown


def test_text_stays_text_in_a_workbook(cli, table):
    cli("extract", table, "--format", "xlsx", "-o", "out.xlsx")
    cells = openpyxl.load_workbook("out.xlsx")["Results"]["B"][1:]
    assert [cell.value for cell in cells][:5] == TEXTS[:5]
    assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None)}


def test_scores_are_numbers_in_a_workbook(cli, write):
    arguments = "score", write("out", ["a b c"]), "-r", write("ref", ["a b d"]), "-m", "ter"
    cli(*arguments, "--format", "xlsx", "-o", "out.xlsx")
    _, row = openpyxl.load_workbook("out.xlsx")["Results"].values
    assert row[:3] == ("out", "ter", pytest.approx(100 / 3, rel=1e-14))
    assert "-o FILE.xlsx" in cli.error(*arguments, "--format", "xlsx")


def test_a_cell_that_excel_would_cut_is_refused(cli, write):
    assert "32,767" in cli.error("extract", write("long", "a" * 40_000), "-o", "out.xlsx")
    assert not Path("out.xlsx").exists()
