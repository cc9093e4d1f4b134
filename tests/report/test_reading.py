"""What the report says, how it fits 25 long names on a screen and on paper, and its exports."""

import html
import io
import re
from dataclasses import replace

import pytest
from pypdf import PdfReader

import mtgauge
from mtgauge.usage import Usage
from report.pages import LONG, REFERENCES, SHORT, SOURCES, SYSTEMS, downloaded, on_page, report
from support import EXAMPLE, FERRY, compile_latex

TEXTS = [EXAMPLE / "systems", "-r", EXAMPLE / "reference.txt", "-s", EXAMPLE / "source.txt"]


@pytest.fixture(scope="module")
def wide(tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "wide.html"
    return report(path, LONG, REFERENCES, sources=SOURCES, language="de-en")


def test_the_report_and_errors_say_the_same_of_each_system(cli, open_page, tmp_path):
    cli("compare", *TEXTS, "--report", tmp_path / "r.html")
    page, printed = open_page(tmp_path / "r.html"), cli("errors", *TEXTS).stdout
    said = page.locator(".profile li > span").evaluate_all(
        "all => all.map(span => span.firstChild.textContent.trim())"
    )
    assert said == re.findall(r"(?m)^  (?:Worse|Better): (.*)", printed)
    own = page.locator(".profile", has=page.locator("summary b", has_text="forgetful"))
    own.locator("li", has_text="It omits more words").get_by_role("button").first.click()
    assert page.input_value("[name=a]") == "forgetful"
    assert all(card.locator(".missing mark").count() for card in page.locator(".segment").all())
    assert len(on_page(page)) == 20


def test_marked_errors_are_among_the_weaknesses(open_page, tmp_path):
    omission = mtgauge.ErrorSpan("major", 0, 3, category="Accuracy/Omission")
    rows = [
        mtgauge.Judgment(system, n, rater, errors=(omission,) * (system != "b" and n <= 15))
        for system, rater in {"a": "ann", "b": "ann", "c": "bob"}.items()
        for n in range(1, 21)
    ]
    comparison = mtgauge.compare({name: [FERRY] * 20 for name in "abc"}, [FERRY] * 20)
    mtgauge.write_report(comparison, tmp_path / "r.html", judgments=mtgauge.Judgments(rows))
    page = open_page(tmp_path / "r.html")
    sentence = "It has more errors marked as Accuracy/Omission than b: 75.0 in 100 judgments"
    page.locator(".profile li", has_text=sentence).get_by_role("button").click()
    assert on_page(page) == list(range(1, 16))
    assert page.locator("#list .major mark").all_inner_texts() == ["the"] * 15
    # Its one rater may be the harsher.
    assert "Nothing that was tested sets c apart" in page.inner_text("#strengths-and-weaknesses")


def test_the_first_screen_explains_its_terms(open_page, demo):
    page = open_page(demo)
    assert {"chrf", "bleu", "n-gram", "significant"} <= {
        *page.locator("#verdict dt").all_inner_texts()
    }
    key = page.locator("#ranking > p").first.inner_text()
    assert all(term in key for term in ("95% interval is", "A rank is", "each cluster is"))


@pytest.mark.parametrize(("raters", "claim"), [(["rater", "ann"], True), (["note", "x"], False)])
def test_raters_are_counted_only_if_they_are_named(cli, write, open_page, tmp_path, raters, claim):
    rows = [f"{name},{n},{n},{raters[1]}" for name in SYSTEMS for n in range(1, 41)]
    write("h.csv", [f"system,segment,score,{raters[0].replace('note', 'comment')}", *rows])
    cli("compare", *TEXTS, "--human", "h.csv", "--report", "r.html")
    page = open_page(tmp_path / "r.html")
    assert ("by 1 rater" in page.inner_text("#people")) == claim
    assert ("by 1 rater" in page.inner_text("#methods")) == claim
    assert ("raters=1" in page.inner_text("#methods")) == claim


def test_a_judge_s_usage_is_stated(open_page, tmp_path):
    scores = mtgauge.Scores.from_values("judge", [1, 2])
    used = replace(scores, usage=Usage(7, 3, 0, 1200, 80, ["m-1"]))
    mtgauge.write_report(mtgauge.compare({}, scores={"judge": {"a": used}}), tmp_path / "r.html")
    text = open_page(tmp_path / "r.html").inner_text("#methods")
    assert "Sent 7 requests, which used 1,200 prompt tokens" in text
    assert "answered as m-1" in text


def test_csv_has_bounds_as_numbers_and_the_matrix_its_significance(open_page, tmp_path):
    low = [-10 - n % 7 / 3 for n in range(30)]
    scores = {"a": [score + 5 for score in low], "b": low, "c": low}
    comparison = mtgauge.compare({}, scores={"qe": scores})
    mtgauge.write_report(comparison, tmp_path / "r.html")
    page = open_page(tmp_path / "r.html")
    [first, *_] = downloaded(page, page.locator("#ranking [data-export=csv]"))
    bounds = tuple(float(first[f"95% interval {side}"]) for side in ("low", "high"))
    assert bounds == comparison.comparisons[0].systems[0].interval
    _, b, _ = downloaded(page, page.locator("#pairwise-tests [data-export=csv]").first)
    assert float(b["a"]) == pytest.approx(-5)
    assert [b[f"{name}: significant"] for name in "abc"] == ["yes", "", "no"]


def test_each_exported_latex_table_compiles(cli, tmp_path, wide):
    """The report has every kind of table, and a system's name every special character."""
    odd = f"[a_b] & 5% #1 $x^2$ {{~}} \\q <é|ß> *={EXAMPLE / 'systems/forgetful.txt'}"
    people = ["--human", EXAMPLE.parent / "judgments/mqm.tsv"]
    cli("compare", odd, *TEXTS, *people, "--report", tmp_path / "r.html")
    board = ["-t", EXAMPLE.parent / "formats/engines.csv", "--report", tmp_path / "b.html"]
    cli("leaderboard", *board)
    pages = "".join(path.read_text("utf-8") for path in (*tmp_path.glob("*.html"), wide))
    tables = list(map(html.unescape, re.findall(r'data-export="tex" data-text="([^"]*)"', pages)))
    assert sum(r"\toprule" in table for table in tables) == 3
    assert len(tables) > 200
    compile_latex(tables, tmp_path)


@pytest.mark.parametrize("width", [1280, 390])
def test_long_names_are_told_apart_on_any_screen(open_page, wide, width):
    page = open_page(wide, viewport={"width": width, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    names = page.locator("#ranking table").first.locator("tbody th")
    assert sorted(names.all_inner_texts()) == SHORT
    assert names.evaluate_all("all => all.every(name => name.scrollWidth <= name.clientWidth)")
    assert sorted(names.locator("bdi").evaluate_all("all => all.map(n => n.title)")) == list(LONG)
    labels = page.locator("#error-profiles svg").first.locator(".left text").all_text_contents()
    assert sorted(labels) == SHORT
    assert page.locator("#pairwise-tests table").first.bounding_box()["width"] < 1400
    is_in_its_row = """all => all.map(dot => {
        const [own, row] = [dot, dot.closest("tr")].map(it => it.getBoundingClientRect());
        return row.top <= own.top && own.bottom <= row.bottom && own.right <= innerWidth;
    })"""
    assert page.locator("#ranking .bar b").evaluate_all(is_in_its_row) == [True] * 50


def printed(page):
    pdf = page.pdf(format="A4", margin=dict.fromkeys(["top", "right", "bottom", "left"], "15mm"))
    return "\n".join(own.extract_text() for own in PdfReader(io.BytesIO(pdf)).pages)


def test_print_has_every_column_and_no_segments_unless_chosen(open_page, wide):
    page = open_page(wide, viewport={"width": 680, "height": 1000})  # A4 within its margins
    figures = page.locator("#pairwise-tests .option > figure td.n").all_text_contents()
    assert len(figures) == 2 * 25 * 24
    text = printed(page)
    matrices = text[text.index("the row's score") : text.index("Error pro")]
    assert sorted(re.findall(r"[-+]\d+\.\d\d\*?", matrices)) == sorted(figures)
    assert all(name in "".join(text.split()).replace("ﬁ", "fi") for name in LONG)
    assert "Segment 1" not in text
    page.emulate_media(media="print")
    fits = "all => all.every(table => table.offsetWidth <= table.parentElement.offsetWidth + 1)"
    assert page.locator("table:visible").evaluate_all(fits)
    page.emulate_media(media="null")
    assert page.locator("#pairwise-tests table:visible").count() == 1
    page.fill("[name=search]", "#12")
    assert "Segment 12" in printed(page)
