"""Equal systems get no winner, whatever their raters, documents, gaps and rounding."""

import random
from dataclasses import dataclass

import numpy as np
import pytest
import scipy.stats

import mtgauge
from mtgauge import Judgment, Judgments, human
from mtgauge.scores import Mean
from mtgauge.stats import significance, tails
from mtgauge.stats.significance import Sample

PENALTIES, CHANCES = np.array([0, 1, 2, 5, 10, 25]), np.array([0.55, 0.2, 0.08, 0.1, 0.05, 0.02])


def with_harsh_rater(lead=0.0, share=0.8, noise=0.0, seed=0):
    """a is truly `lead` better, but a rater who is 15 points harsher judges this `share` of it."""
    generator, rows = np.random.default_rng(seed), []
    for n in range(100):
        raters = ("harsh", "kind") if n < 100 * share else ("kind", "harsh")
        for system, rater in zip("ab", raters, strict=True):
            score = 60 + n % 20 + lead * (system == "a") - 15 * (rater == "harsh")
            rows.append(Judgment(system, n + 1, rater, score=score + generator.normal(0, noise)))
    return Judgments(rows)


def by_documents():
    """b leads by 10 in seven documents, and a in five."""
    return [
        (system, n + 1, f"d{n // 20}", 50 + n % 7 + 10 * ((n < 140) == (system == "b")))
        for n in range(240)
        for system in "ab"
    ]


def winner(result):
    return result.rankings[0].pairs[0].winner


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"standardize": True},
        {"test": "bootstrap"},
        {"test": "rank-sum"},
        {"test": "signed-rank"},
    ],
)
def test_a_harsh_rater_makes_no_winner(options):
    assert winner(human.rank(with_harsh_rater(), **options)) is None


def test_a_harsh_rater_hides_no_winner():
    """The mix of raters costs a 0.6 × 15 = 9 points, and so turns its lead of 4 into -5."""
    judgments = with_harsh_rater(lead=4)
    result = human.rank(judgments)
    first, second = result.systems
    assert (first.system, winner(result)) == ("a", "a")
    assert first.score - second.score == pytest.approx(-5)
    assert first.adjusted - second.adjusted == pytest.approx(4)
    assert "moves the gap between b and a by 9" in result.warnings[0]
    verdict = mtgauge.compare({}, scores=human.human_scores(judgments)).verdict
    assert "a is significantly better than b. Its lead of 4.00" in verdict


def test_a_harsh_rater_makes_no_winner_for_a_purpose():
    rows = [r._replace(criterion=c) for r in with_harsh_rater() for c in ("adequacy", "fluency")]
    assert winner(human.rank(Judgments(rows), purpose="publishing", threshold=60)) is None


@pytest.mark.parametrize("share", [0.8, 0.98])
def test_false_alarms_with_unbalanced_raters(share):
    studies = [with_harsh_rater(share=share, noise=8, seed=seed) for seed in range(100)]
    alarms = sum(winner(human.rank(study, resamples=200)) is not None for study in studies)
    assert alarms <= scipy.stats.binom.ppf(0.99, 100, 0.05)


@pytest.mark.parametrize("options", [{}, {"standardize": True}, {"procedure": "wmt24-esa"}])
def test_one_rater_a_system(options):
    result = human.rank(with_harsh_rater(lead=40, share=1), **options)
    assert winner(result) is None
    assert "raters and systems cannot be told apart" in result.verdict
    assert any("No rater of" in warning for warning in result.warnings)


def test_raters_of_one_segment_each_are_only_noise():
    rows = [r._replace(rater=f"{r.system}{r.segment}") for r in with_harsh_rater(lead=40, share=1)]
    assert winner(human.rank(Judgments(rows))) == "a"


@pytest.mark.parametrize(
    "command",
    ["human rank", "human rank --test signed-rank", "compare --human", "compare --scores"],
)
@pytest.mark.parametrize("first", [0, 2])
def test_documents_in_a_table_are_the_unit(cli, write, command, first):
    """With `first`, the first segment has no row, and so no document."""
    rows = [",".join(map(str, row)) for row in by_documents()[first:]]
    arguments = [*command.split(), write("t.csv", ["system,segment,document,score", *rows])]
    result = cli.json(*arguments)
    assert result.get("comparisons", [result])[0]["pairs"][0]["p"] > 0.5
    assert not any("--unit segment" in warning for warning in result["warnings"])
    apart = cli.json(*arguments, "--unit", "segment")
    assert apart.get("comparisons", [apart])[0]["pairs"][0]["winner"] == "b"


@pytest.mark.parametrize("option", ["--human", "--scores"])
def test_segments_may_be_numbered_within_their_documents(cli, write, option):
    rows = [f"{system},{(n - 1) % 20 + 1},{name},{v}" for system, n, name, v in by_documents()]
    table = write("t.csv", ["system,segment,document,score", *rows])
    [ranking] = cli.json("compare", option, table)["comparisons"]
    assert (ranking["units"], ranking["pairs"][0]["winner"]) == (12, None)


def test_documents_of_judgments_reach_the_corpus_and_python(write):
    rows = [",".join(map(str, row)) for row in by_documents()]
    study = mtgauge.load(judgments=write("t.csv", ["system,segment,document,score", *rows]))
    assert study.corpus.documents == [f"d{n // 20}" for n in range(240)]
    assert mtgauge.compare({}, scores=study.human_scores()).comparisons[0].units == 12


def test_skewed_scores():
    """30 segments against 200 others: false alarms, and the coverage of the smaller's interval."""
    generator, alarms, covered = np.random.default_rng(0), [], []
    for seed in range(400):
        rows = np.zeros((2, 230, 2))
        rows[0, :30, 1] = rows[1, 30:, 1] = 1
        rows[..., 0] = rows[..., 1] * generator.choice(PENALTIES, 230, p=CHANCES)
        sample = Sample(rows, rows[0, :, 1], Mean().reduce)
        alarms.append(significance.sign_flip_test(sample, [(0, 1)], 400, seed)[0] <= 0.05)
        own = Sample(rows[:1, :30], np.ones(30), Mean().reduce)
        [(low, high)] = significance.intervals(own, 0.95, 400, seed)
        covered.append(low <= PENALTIES @ CHANCES <= high)
    assert np.mean(alarms) <= 0.06
    assert np.mean(covered) >= 0.93


@dataclass(frozen=True, kw_only=True)
class Patchy(mtgauge.Metric):
    name = "patchy"

    def statistics(self, hypotheses, corpus):
        return np.array([[float(text), 1] for text in hypotheses])


@pytest.mark.parametrize("other", ["nan", "1000"])
def test_nan_is_a_missing_score(other):
    systems = {"bad": ["10"] * 49 + [other], "good": ["90"] * 49 + ["nan"]}
    result = mtgauge.compare(systems, ["r"] * 50, [Patchy()])
    [ranking] = result.comparisons
    assert [(s.system, s.score) for s in ranking.systems] == [("good", 90), ("bad", 10)]
    assert ranking.pairs[0].winner == "good"
    assert "patchy has no score for 1 segment" in result.warnings[0]
    assert result.scores["patchy"]["good"].segments[-1] is None


@pytest.mark.parametrize("test", ["randomisation", "bootstrap"])
def test_rounding_noise_is_a_tie(test):
    scores = {"a": [0.1 + 0.2, -0.3] * 50, "b": [0.3, -0.3] * 50}
    [ranking] = mtgauge.compare({}, scores={"m": scores}, test=test).comparisons
    assert (ranking.pairs[0].delta, ranking.pairs[0].p, ranking.leaders) == (0, 1, ["a", "b"])


@pytest.mark.parametrize("kind", ["score", "z-score", "rank"])
def test_the_order_of_rows_does_not_matter(kind):
    rows = [r._replace(segment=f"s{r.segment}") for r in with_harsh_rater(lead=2, noise=8)]
    if kind == "rank":
        ranks = {"a": lambda n: 1 + n % 3, "b": lambda n: 2}
        rows = [Judgment(s, f"s{n}", "r", rank=ranks[s](n // 2)) for s in "ab" for n in range(50)]
    shuffled = random.Random(0).sample(rows, len(rows))
    one, other = (human.rank(Judgments(r), standardize=kind == "z-score") for r in (rows, shuffled))
    assert one.to_dict() == other.to_dict()


@pytest.mark.parametrize(("wins", "units"), [(12, 12), (13, 14), (27, 30), (70, 100), (580, 1000)])
def test_the_far_tail_of_equal_terms_is_the_sign_test(wins, units):
    [p] = tails.sign_flip_tail(np.ones((1, units)), np.array([2.0 * wins - units]))
    assert p == pytest.approx(scipy.stats.binomtest(wins, units).pvalue, rel=0.05)


def test_the_far_tail_of_uneven_terms_is_near_the_exact_one():
    terms = np.random.default_rng(0).normal(1, 0.8, 18)
    sums = (1 - 2 * (np.arange(2**18)[:, None] >> np.arange(18) & 1)) @ terms
    exact = np.mean(np.abs(sums) >= terms.sum() - 1e-9)
    [ranking] = mtgauge.compare({}, scores={"m": {"a": terms, "b": 0 * terms}}).comparisons
    assert exact < 1 / 2000
    assert ranking.pairs[0].p == pytest.approx(exact, rel=0.25)


def test_many_systems_need_no_more_resamples():
    """Neighbours differ by 0.7 standard errors, and the ends by 42."""
    values = np.random.default_rng(0).normal(np.arange(60)[:, None] / 10, size=(60, 100))
    result = mtgauge.compare({}, scores={"m": {f"s{n}": own for n, own in enumerate(values)}})
    assert result.method.resamples == 5000
    for pair in result.comparisons[0].pairs[::17]:
        expected = scipy.stats.ttest_rel(values[int(pair.a[1:])], values[int(pair.b[1:])]).pvalue
        assert pair.p == pytest.approx(expected, abs=0.08)
        assert pair.winner or expected > 1e-6
        assert not pair.winner or expected < 1e-3
