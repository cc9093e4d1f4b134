"""The sequential test, the race, and `compare --adaptive`."""

import math
from collections import Counter
from dataclasses import dataclass
from itertools import product
from typing import ClassVar

import numpy as np
import pytest
from scipy import integrate, stats

import mtgauge
from mtgauge import Corpus, InputError, InputWarning, Metric
from mtgauge.stats.race import Race, cut_passages, shuffled
from mtgauge.stats.sequential import Tally, anytime_p, anytime_reach
from support import EXAMPLE

NAN = math.nan


def test_the_p_value_is_one_over_the_mixture_of_bets():
    terms = np.array([2, 1, -0.5, 3, 1, 1.5, 2, 0.25, 1, 2])
    stakes = stats.norm(scale=1 / math.sqrt(5 * np.mean(terms**2)))
    wealth, _ = integrate.quad(
        lambda stake: (
            math.exp(stake * terms.sum() - stake**2 * (terms @ terms) / 2) * stakes.pdf(stake)
        ),
        *(-5, 5),
    )
    assert anytime_p(terms) == pytest.approx(1 / wealth)
    assert anytime_p(-1000 * terms) == pytest.approx(1 / wealth)
    assert anytime_p(np.zeros(9)) == 1


def test_over_all_signs_a_claim_at_any_look_is_as_rare_as_its_level():
    signs = np.array(list(product([-1, 1], repeat=14)))
    for sizes in (np.ones(14), np.arange(1, 15), 1 / np.arange(1, 15)):
        least = np.min([anytime_p((signs * sizes)[:, :n]) for n in range(1, 15)], axis=0)
        assert all((least <= level).mean() <= level for level in (0.05, 0.2, 0.5))


@pytest.mark.parametrize("tails", ["normal", "heavy", "rare"])
def test_a_thousand_looks_keep_the_error_rate(tails):
    generator, shape = np.random.default_rng(0), (300, 1000)
    terms = {
        "normal": generator.normal(size=shape),
        "heavy": generator.standard_t(1.5, shape),
        "rare": generator.choice([-25, -1, 0, 1, 25], shape, p=[0.01, 0.09, 0.8, 0.09, 0.01]),
    }[tails].astype(float)
    looks = [*range(1, 100), *range(100, 1001, 5)]
    assert np.any([anytime_p(terms[:, :n]) <= 0.05 for n in looks], axis=0).mean() <= 0.06
    # The same looks with a test that is meant for one.
    z_scores = np.abs(terms.cumsum(axis=1)) / np.sqrt((terms**2).cumsum(axis=1) + 1e-9)
    assert (z_scores > 1.96).any(axis=1).mean() > 0.15


def test_an_interval_ends_where_the_test_begins_to_reject():
    generator = np.random.default_rng(0)
    sizes = generator.integers(1, 5, 60).astype(float)
    sums = generator.normal(70 * sizes, 10)
    for step in anytime_reach(sums, sizes, 0.05):
        assert anytime_p(sums - sizes * (sums.sum() / sizes.sum() + step)) == pytest.approx(0.05)
    assert anytime_reach(sums[:5], sizes[:5], 0.05) is None


def test_systems_are_compared_on_what_they_share():
    """The worse system left before the hard segments came, so its plain mean is the higher."""
    tally = Tally(np.array([[90, 80, 10, 20], [85, 75, NAN, NAN]]), np.arange(4))
    assert tally.leads[0, 1] == 5
    assert tally.scores == pytest.approx([50, 45])


def race(values, budget=math.inf, margin=None, seed=0):
    units = np.arange(values.shape[1])
    passages = shuffled(cut_passages(units), np.random.default_rng(seed))
    planner = Race(len(values), [1] * len(units), budget, margin)
    return planner.run(passages, units, lambda systems, at: values[np.ix_(systems, at)])


def noisy(means, segments=400, seed=0):
    generator = np.random.default_rng(seed)
    hardness = generator.normal(0, 20, segments)
    return generator.normal(np.array(means)[:, None] + hardness, 5)


def test_a_race_has_four_stops():
    tally, last = race(noisy([50, 60, 70, 66]))
    assert (last.stop, last.systems) == ("winner", [2])
    counts = tally.judged.sum(axis=1)
    assert counts[0] < counts[3] == counts[2] < 200
    assert last.spent == counts.sum()
    assert race(noisy([70, 70, 50]), margin=4)[1].stop == "margin"
    assert race(noisy([70, 70, 50]))[1].stop == "texts"
    tally, last = race(noisy([70] * 8), budget=500)
    assert (last.stop, len(last.systems)) == ("budget", 2)
    assert 498 <= tally.judged.sum() <= 500


def test_a_system_that_left_without_proof_returns_before_a_winner_is_named():
    stops = set()
    for seed in range(10):
        tally, last = race(noisy([70, 62, 61, 60, 60, 60], seed=seed), budget=400, seed=seed)
        assert (last.stop == "winner") == (tally.beats(0.05)[0].sum() == 5)
        stops.add(last.stop)
    assert "winner" in stops


def test_equal_systems_have_no_winner_with_a_look_after_every_page():
    generator, claims, runs = np.random.default_rng(0), 0, 100
    units = np.repeat(np.arange(50), 3)
    for _ in range(runs):
        # Each system is good in some documents, and has rare grave errors.
        values = generator.normal(size=(2, 50))[:, units] - 25 * (generator.random((2, 150)) < 0.03)
        claims += any(Tally(values[:, :n], units[:n]).beats(0.05).any() for n in range(3, 151, 3))
    assert claims <= 0.06 * runs


@dataclass(frozen=True, kw_only=True)
class Costly(Metric):
    """The number at the output's start, as a penalty."""

    name = "costly"
    higher_is_better = False
    scored: ClassVar[list[str]] = []

    def statistics(self, hypotheses, corpus):
        assert [text.split()[-1] for text in hypotheses] == corpus.references["1"]
        self.scored.extend(hypotheses)
        return np.array([[float(text.split()[0]), 1] for text in hypotheses])


def compare(means, **options):
    Costly.scored.clear()
    values = noisy(means)
    systems = {
        f"s{n}": [f"{v} s{n} {at}" for at, v in enumerate(row)] for n, row in enumerate(values)
    }
    systems |= options.pop("change", lambda _: {})(systems)
    corpus = Corpus(
        [str(at) for at in range(400)],
        documents=[at // 2 for at in range(400)],
        domains=["easy", "easy", "hard", "hard"] * 100,
    )
    return mtgauge.compare(systems, corpus, Costly(), adaptive=True, **options)


def test_a_costly_metric_scores_only_what_the_verdict_needs():
    result = compare([60, 50, 70, 56])
    [ranking] = result.comparisons
    assert result.verdict.startswith("By costly, s1 is the best system.")
    assert [standing.system for standing in ranking.systems] == ["s1", "s3", "s0", "s2"]
    assert len(set(Costly.scored)) == len(Costly.scored) < 1600 / 3
    assert sum(ranking.adaptive.judgments.values()) == len(Costly.scored)
    assert ranking.pair("s1", "s2").delta == pytest.approx(-20, abs=4)
    assert (result.method.test, result.method.unit) == ("sequential", "document")


def test_a_budget_holds_and_the_verdict_names_who_left_without_proof():
    result = compare([50, 50, 51, 52, 52, 52], budget=300)
    assert 280 < len(Costly.scored) <= 300
    unproven = result.comparisons[0].adaptive.unproven
    assert len(unproven) >= 3
    assert f"and {unproven[-1]} were judged less, without proof" in result.verdict
    with pytest.raises(InputError, match=r"too small for one round.* --budget 60 or more"):
        compare([50] * 6, budget=59)
    assert Costly.scored == []


def test_each_domain_is_ranked_on_its_own_part_of_the_race():
    result = compare([50, 52, 70], by="domain")
    scored = Counter((text.split()[1], int(text.split()[2]) % 4 // 2) for text in Costly.scored)
    for number, domain in enumerate(result.domains):
        [ranking] = domain.comparisons
        assert ranking.adaptive.judgments == {f"s{n}": scored[f"s{n}", number] for n in range(3)}
        assert ranking.systems[2].score - ranking.systems[0].score == pytest.approx(20, abs=5)


def test_another_tool_s_scores_of_the_same_name_stay_apart():
    result = compare([50, 70], scores={"costly": {"s0": [2] * 400, "s1": [1] * 400}})
    assert [ranking.metric for ranking in result.comparisons] == ["costly", "costly (outside)"]


def test_a_margin_ends_the_race():
    result = compare([50, 50], margin={"costly": 4})
    assert len(Costly.scored) < 400
    assert "within the margin of 4" in result.verdict
    assert result.comparisons[0].pairs[0].no_worse


def test_a_message_about_a_round_names_the_segment_of_the_test_set():
    def spoil(systems):
        return {"s0": [f"nan s0 {at}" if at == 316 else t for at, t in enumerate(systems["s0"])]}

    with pytest.warns(InputWarning, match=r"no score for 1 segment of s0 \(segment 317\)"):
        compare([50, 50], change=spoil)


def test_the_command_its_report_and_its_refusals(cli, tmp_path):
    texts = ["compare", EXAMPLE / "systems", "-r", EXAMPLE / "reference.txt"]
    result = cli.json(*texts, "--adaptive", "--budget", 50, "--report", tmp_path / "report.html")
    assert "(a sequential test over segments" in (tmp_path / "report.html").read_text()
    chrf, bleu = result["comparisons"]
    assert sum(chrf["adaptive"]["judgments"].values()) <= 50
    assert chrf["signature"].endswith("design=adaptive")
    assert bleu == cli.json(*texts)["comparisons"][1]
    assert any("mean over segments" in warning for warning in result["warnings"])
    assert "For chrf, later segments were judged only" in (tmp_path / "report.html").read_text()
    assert "Add --adaptive" in cli.error(*texts, "--budget", 50)
    assert "Leave out --baseline" in cli.error(*texts, "--adaptive", "--baseline", "forgetful")


def test_each_count_of_judgments_says_what_it_counts(cli):
    texts = [EXAMPLE / "systems", "-r", EXAMPLE / "reference.txt", "-m", "chrf"]
    arguments = ["compare", *texts, "--adaptive", "--budget", 60]
    spent = sum(cli.json(*arguments)["comparisons"][0]["adaptive"]["judgments"].values())
    assert f"with {spent} outputs judged" in cli(*arguments).stdout
    ratings = EXAMPLE.parent / "judgments" / "ratings.csv"
    assert "rated twice counts twice" in cli("human", "rank", ratings).stdout
