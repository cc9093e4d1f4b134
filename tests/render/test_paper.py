"""Tables and figures for a paper."""

import io
import re
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from lxml import etree
from matplotlib.image import imread
from pypdf import PdfReader

import mtgauge
from mtgauge import meta
from support import EXAMPLE, ROOT, compile_latex

TEXTS = [EXAMPLE / "systems", "-r", EXAMPLE / "reference.txt"]
BOARD = ["leaderboard", "-t", ROOT / "examples/formats/engines.csv"]
RATINGS = [ROOT / "examples/judgments/ratings.csv", "--criterion", "adequacy"]
# a and b take turns, with a ahead by 0.1 on average, and c is always behind.
SCORES = {"c": [10.0] * 20, "a_1": [21.0, 19.2] * 10, "b": [19.0, 21.0] * 10}


def compared(**options):
    loss = {
        n: mtgauge.Scores.from_values("loss", [-v for v in own], higher_is_better=False)
        for n, own in SCORES.items()
    }
    return mtgauge.compare({}, scores={"QE": SCORES, "loss": loss}, **options)


def test_the_best_is_bold_and_its_equals_are_marked(tmp_path):
    latex = compared().to_latex(title="50% of the data")
    assert latex[latex.index(r"\toprule") : latex.index(r"\end{tabular}")].splitlines() == [
        r"\toprule",
        r"System & QE $\uparrow$ & loss $\downarrow$ \\",
        r"\midrule",
        r"a\_1 & \textbf{20.10} & \textbf{$-$20.10} \\",
        r"b & 20.00\rlap{$^\dagger$} & $-$20.00\rlap{$^\dagger$} \\",
        r"c & 10.00 & $-$10.00 \\",
        r"\bottomrule",
    ]
    assert r"\caption{50\% of the data. The best is in bold." in latex
    compile_latex([latex, compared(baseline="b").to_latex()], tmp_path)


@pytest.mark.parametrize(
    ("baseline", "column"),
    [
        (None, ["**20.10**", "20.00†", "10.00"]),
        ("b", ["**20.10**", "20.00", "10.00‡"]),
        ("c", ["**20.10**†", "20.00†", "10.00"]),
    ],
)
def test_markdown_against_a_baseline(baseline, column):
    text = compared(baseline=baseline).to_markdown()
    assert [line.split("|")[2].strip() for line in text.splitlines()[2:5]] == column
    assert (f"better than that of {baseline}" in text) == bool(baseline)


def test_the_table_has_autorank_a_label_and_signatures_that_can_be_used_again(cli, write):
    """Both metrics order a, b, c alike, so AutoRank is 1 + 2 × (20.1 − score) / (20.1 − 10)."""
    column = [
        line.split("|")[2].strip() for line in compared(combine=True).to_markdown().splitlines()[:5]
    ]
    assert [column[0], *column[2:]] == ["AutoRank ↓", "**1.0**", "1.0†", "3.0"]
    [ranking] = cli.json("compare", *TEXTS, "-m", "chrf", "--table", "main_results.tex")[
        "comparisons"
    ]
    latex = Path("main_results.tex").read_text("utf-8")
    assert latex.startswith(f"% {ranking['signature']}\n")
    assert r"\label{tab:main-results}" in latex


def test_a_pair_with_a_table_of_its_own_has_its_own_order():
    def pair(**means):
        scores = {name: [mean] * 3 for name, mean in means.items()}
        return mtgauge.compare({}, scores={f"m{n}": scores for n in range(5)})

    board = mtgauge.leaderboard({"de": pair(a=2, b=1), "fr": pair(a=1, b=2)})
    latex = board.to_latex(label="tab:x")
    assert re.findall(r"(?m)^([ab]) &", latex) == ["a", "b", "b", "a"]
    assert re.findall(r"label\{(.*)\}", latex) == ["tab:x", "tab:x-2"]


def test_a_wide_leaderboard_is_divided_between_pairs(tmp_path):
    without_c = mtgauge.compare({}, scores={"QE": {"a_1": SCORES["a_1"], "b": SCORES["b"]}})
    pairs = dict.fromkeys(["de", "fr", "es", "it"], compared()) | {"pt_BR": without_c}
    board = mtgauge.leaderboard(pairs)
    latex = board.to_latex()
    assert latex.count(r"\toprule") == 2
    assert r"\cmidrule(lr){2-3}\cmidrule(lr){4-5}" in latex
    assert r"\multicolumn{1}{c}{pt\_BR}" in latex
    assert "fr loss ↓" in board.to_markdown()
    compile_latex([latex], tmp_path)


@pytest.mark.parametrize("command", [["compare", *TEXTS], BOARD], ids=["compare", "leaderboard"])
def test_the_commands_write_the_table_beside_their_result(cli, write, tmp_path, command):
    plain = cli(*command, "--format", "latex", "--table", "t.tex", "--title", "Our runs").stdout
    cli(*command, "--table", "t.md")
    assert r"\toprule" not in plain  # which needs no package
    assert r"\caption{Our runs." in Path("t.tex").read_text("utf-8")
    assert "chrF ↑" in Path("t.md").read_text("utf-8")
    compile_latex([plain, Path("t.tex").read_text("utf-8")], tmp_path)


def texts_in(svg):
    return {"".join(text.itertext()) for text in etree.fromstring(svg).iter("{*}text")}


@pytest.mark.parametrize(
    ("command", "labels"),
    [
        (["compare", *TEXTS], {"forgetful", "chrF (higher is better)"}),
        (BOARD, {"Alpha", "fr"}),
        (["errors", *TEXTS], {"forgetful", "missing"}),
        (["human", "rank", *RATINGS], {"forgetful"}),
        (
            ["meta", "correlate", *TEXTS, "--resamples", 100, "--human", *RATINGS],
            {"forgetful", "BLEU"},
        ),
    ],
)
def test_the_commands_draw(cli, write, command, labels):
    cli(*command, "--plot", "f.svg", "--title", r"$5 or \$^_$")
    assert texts_in(Path("f.svg").read_bytes()) >= {*labels, r"$5 or \$^_$"}


def test_files_are_grey_reproducible_and_have_their_fonts(cli, write):
    for name in ("f.png", "f.pdf", "again.PDF"):
        cli(*BOARD, "--plot", name)
    assert np.ptp(imread("f.png")[..., :3], axis=-1).max() == 0
    assert Path("f.pdf").read_bytes() == Path("again.PDF").read_bytes()
    [page] = PdfReader("f.pdf").pages
    assert {font.get_object()["/Subtype"] for font in page["/Resources"]["/Font"].values()} == {
        "/Type0"
    }


def test_the_ranking_draws_each_score_on_its_interval():
    comparison = compared()
    axes = comparison.plot().axes[0]
    assert [label.get_text() for label in axes.get_yticklabels()] == ["a_1", "b", "c"]
    assert list(axes.lines[0].get_xdata()) == pytest.approx([20.1, 20, 10])
    drawn = [tuple(line[:, 0]) for line in axes.collections[0].get_segments()]
    assert drawn == [own.interval for own in comparison.comparisons[0].systems]


def test_checkpoints_give_a_curve_with_the_worse_ones_hollow():
    names = ["step-100", "step-3000", "step-200"]
    comparison = mtgauge.compare({}, scores={"QE": dict(zip(names, SCORES.values(), strict=True))})
    curve, _, hollow = comparison.plot().axes[0].lines
    assert curve.get_xydata() == pytest.approx(np.array([[100, 10], [200, 20], [3000, 20.1]]))
    assert (list(hollow.get_xdata()), hollow.get_markerfacecolor()) == ([100], "white")
    assert comparison.plot("ranking").axes[0].get_xlabel() == "QE (higher is better)"


def test_the_scatter_keeps_an_error_rate_on_its_own_scale():
    rows = [
        mtgauge.Judgment(s, n, "r", score=v) for s in SCORES for n, v in enumerate(SCORES[s], 1)
    ]
    scores = {"loss": compared().scores["loss"]}
    result = meta.correlate({}, human=mtgauge.Judgments(rows), scores=scores, resamples=100)
    for level, dots in {"system": 3, "segment": 60}.items():
        [axes] = result.plot(level).axes
        x, y = np.array(axes.collections[0].get_offsets()).T
        assert (len(x), list(x)) == (dots, pytest.approx(list(-y)))
        assert axes.get_title().endswith("r = -1.00")


def test_a_letter_without_a_font_gets_one_warning():
    figure = mtgauge.compare({}, scores={"QE": {"\U0010fffd\U0010fffc a\ufeffb": [1, 2]}}).plot()
    with pytest.warns(mtgauge.InputWarning, match="No font") as caught:
        figure.savefig(io.BytesIO(), format="pdf")
    assert len(caught) == 1


def test_what_cannot_be_written_is_refused(cli, write, monkeypatch):
    assert ".svg, .pdf or .png" in cli.error("compare", "missing.txt", "--plot", "f.jpg")
    assert ".tex or .md" in cli.error("compare", "missing.txt", "--table", "t.docx")
    assert "folder that exists" in cli.error("compare", *TEXTS, "--plot", "no/f.png")
    curve = ["--plot", "f.png", "--plot-kind", "checkpoints", "--table", "t.md"]
    assert "no checkpoints" in cli.error("compare", *TEXTS, *curve)
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert "[plot]" in cli.error("compare", "missing.txt", "--plot", "f.png")
    assert not list(Path().iterdir())


def test_long_numbers_on_an_axis_stand_apart():
    """A judge's MQM scores are negative and close together, so each tick has five characters."""
    scores = {"a": [-0.46, -0.5] * 10, "b": [-0.56, -0.6] * 10, "c": [-0.4, -0.42] * 10}
    figure = mtgauge.compare({}, scores={"judge": scores}).plot()
    figure.draw_without_rendering()
    boxes = [label.get_window_extent() for label in figure.axes[0].get_xticklabels()]
    gaps = [right.x0 - left.x1 for left, right in pairwise(boxes)]
    assert min(gaps) > boxes[0].height / 2
