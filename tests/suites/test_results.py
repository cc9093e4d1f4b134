"""Accuracies, intervals, tests, and how they are shown."""

from pathlib import Path

import numpy as np
import pytest
from lxml import html
from scipy.stats import binomtest

from mtgauge import suites
from mtgauge.report.page import write_page
from mtgauge.report.suite_section import suite_section
from mtgauge.stats.proportions import mean_interval, sign_test, wilson_interval
from mtgauge.suites.items import Item, Rules, Suite


def run(groups, **systems):
    """Each system is a string of p for pass, f for fail, u for undecided and c for conflict."""
    items = [
        Item(str(n), "s", *group, Rules(regex="[pc]"), Rules(regex="[fc]"))
        for n, group in enumerate(groups)
    ]
    return suites.run(Suite("s", items), {name: list(text) for name, text in systems.items()})


def test_micro_and_macro_averages():
    [system] = run(["Ax"] * 4 + ["Ay"] * 2 + ["Bx", "Bz", "Bz"], a="pppfpufuc").to_dict()["systems"]
    assert [system[key] for key in ("passed", "failed", "undecided", "conflicts")] == [4, 2, 3, 1]
    assert system["accuracy"] == pytest.approx(100 * 4 / 6)
    accuracies = {name: tally["accuracy"] for name, tally in system["phenomena"].items()}
    assert accuracies == {"A: x": 75, "y": 100, "B: x": 0, "z": None}
    assert system["macro"]["categories"]["accuracy"] == pytest.approx((80 + 0) / 2)
    assert system["macro"]["phenomena"]["accuracy"] == pytest.approx((75 + 100 + 0) / 3)


def test_pairs_rest_on_the_items_decided_for_both():
    result = run(["Ax"] * 10 + ["Bx"] * 2, worse="ffffffffpupp", better="ppppppppppfu")
    overall, in_a, in_b = result.pairs
    assert (overall.a, overall.items, overall.only_a, overall.only_b) == ("better", 10, 8, 1)
    assert (overall.delta, overall.p) == pytest.approx((70, 2 * (1 + 9) / 2**9))
    assert (in_a.p, in_a.p_adjusted, in_b.p) == pytest.approx((2 / 2**8, 4 / 2**8, 1))
    assert (overall.winner, in_a.winner, in_b.winner) == ("better", "better", None)


def test_a_system_against_its_copy_and_against_nothing():
    copy, nothing, _ = run(["Ax"] * 3, a="ppf", b="ppf", c="uuu").pairs
    assert (copy.delta, copy.p, copy.winner) == (0, 1, None)
    assert (nothing.b, nothing.items, nothing.delta, nothing.winner) == ("c", 0, None, None)


@pytest.mark.parametrize(("k", "n"), [(0, 1), (0, 16), (5, 5), (3, 10), (480, 1000), (2986, 3791)])
def test_the_formulas_against_scipy(k, n):
    test = binomtest(k, n)
    assert wilson_interval(k, n) == pytest.approx(tuple(test.proportion_ci(method="wilson")))
    assert sign_test(k, n - k) == pytest.approx(test.pvalue, rel=1e-6)


@pytest.mark.parametrize("sizes", [[16] * 7, [1, 2, 3, 5] * 10, [3, 300], [1] * 30])
def test_the_macro_interval_covers_the_truth(sizes):
    generator = np.random.default_rng(0)
    shares = generator.uniform(0.5, 1, len(sizes))
    samples = generator.binomial(sizes, shares, (1000, len(sizes))).tolist()
    intervals = [mean_interval(list(zip(passed, sizes, strict=True))) for passed in samples]
    assert np.mean([low <= shares.mean() <= high for low, high in intervals]) >= 0.93


def test_the_macro_interval_is_no_wider_than_it_needs():
    margin = 1.96 * (0.5 * 0.5 / 40_000) ** 0.5  # that of one share of all the items
    assert mean_interval([(5000, 10000)] * 4) == pytest.approx(
        (0.5 - margin, 0.5 + margin), abs=1e-5
    )


def test_the_flat_table(cli, write):
    write("s.csv", ["source,category,pass_words,fail_words", "s,A,p,f", "s,B,p,f"])
    rows = cli("suite", "run", "s.csv", write("a", ["p", "f"]), "--format", "tsv").stdout
    table = [row.split("\t") for row in rows.splitlines()]
    assert table[1][:8] == ["a", "all", "", "1", "1", "0", "0", "50.0"]
    assert table[3][:8] == ["a", "category", "B", "0", "1", "0", "0", "0.0"]


def test_the_report_shows_failures_as_text(cli, write):
    write("s.csv", ["source,category,pass_words,fail_words", "s,<i>A,p,f", "s,B,p,f"])
    write("a", ["<script>f</script>", "p"])
    write("b", ["p", "?"])
    cli("suite", "run", "s.csv", "a", "b", "--report", "r.html")
    page = html.fromstring(Path("r.html").read_bytes())
    rows = [[c.text_content() for c in row] for row in page.xpath("//*[@id='items']//tbody/tr")]
    assert rows == [
        ["1", "s", "a", "<script>f</script>", "fail", "against: f"],
        ["2", "s", "b", "?", "undecided", "no rule applies"],
    ]
    assert not page.xpath("//main//script | //main//i")


@pytest.mark.usefixtures("write")
def test_the_result_as_one_section_of_another_page():
    write_page({"Test suite": suite_section(run(["Ax", "By"], a="pf", b="uu"))}, "all", "r.html")
    [section] = html.fromstring(Path("r.html").read_bytes()).xpath("//section")
    assert "a passes 1 of 2 decided items (50.0%)" in section.text_content()
