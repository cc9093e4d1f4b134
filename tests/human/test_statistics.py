"""Coefficients against other libraries and published examples, and tests against simulation."""

import krippendorff
import numpy as np
import pytest
from scipy import optimize, stats

import mtgauge
from mtgauge import ErrorSpan, Judgment, Judgments, human
from mtgauge.human.procedures import signed_rank
from mtgauge.stats import preferences


def scored(matrix, system="a"):
    """From [rater, segment], with NaN for a gap."""
    return [
        Judgment(system, segment + 1, f"r{rater}", score=float(score))
        for (rater, segment), score in np.ndenumerate(matrix)
        if not np.isnan(score)
    ]


def figures(rows, kind="inter"):
    found = human.agreement(Judgments(rows)).agreement
    return {figure.measure: figure.value for figure in found if figure.kind == kind}


def cohen(a, b, power):
    """The textbook's, from the table of counts."""
    levels = np.arange(1, 6)
    observed = np.array([[np.mean((a == i) & (b == j)) for j in levels] for i in levels])
    gaps = np.abs(levels[:, None] - levels)
    weights = (gaps > 0) * gaps**power
    return (
        1
        - (weights * observed).sum() / (weights * np.outer(observed.sum(1), observed.sum(0))).sum()
    )


@pytest.mark.parametrize("seed", range(3))
def test_two_raters_and_one_rater_twice(seed):
    generator = np.random.default_rng(seed)
    a = generator.integers(1, 6, 40)
    b = np.clip(a + generator.integers(-1, 3, 40), 1, 5)
    expected = {
        "percent": np.mean(a == b),
        "cohen_kappa": cohen(a, b, 0),
        "linear_weighted_kappa": cohen(a, b, 1),
        "quadratic_weighted_kappa": cohen(a, b, 2),
        "alpha": krippendorff.alpha([a, b], level_of_measurement="interval"),
        "pearson": stats.pearsonr(a, b).statistic,
        "spearman": stats.spearmanr(a, b).statistic,
    }
    rows = scored(np.array([a, b]))
    for found in (figures(rows), figures([row._replace(rater="one") for row in rows], "intra")):
        assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_alpha_with_gaps():
    generator = np.random.default_rng(0)
    matrix = generator.normal(50, 20, 60) + generator.normal(0, 10, (5, 60))
    matrix[generator.random(matrix.shape) < 0.5] = np.nan
    expected = krippendorff.alpha(matrix, level_of_measurement="interval")
    assert figures(scored(matrix))["alpha"] == pytest.approx(expected)


def test_fleiss_kappa():
    """Wikipedia's worked example: fourteen raters, ten subjects, five categories."""
    counts = "0000e 02642 00356 03920 22811 77000 32630 25322 65210 02237"
    matrix = [np.repeat(range(1, 6), [int(n, 16) for n in row]) for row in counts.split()]
    found = figures(scored(np.transpose(matrix)))
    assert (round(found["fleiss_kappa"], 3), round(found["percent"], 3)) == (0.210, 0.378)


def test_intervals_of_agreement_cover_the_truth():
    generator, covered = np.random.default_rng(0), 0
    for _ in range(40):
        matrix = generator.normal(size=80) + generator.normal(size=(2, 80))
        [alpha, *_] = human.agreement(Judgments(scored(matrix))).agreement
        covered += alpha.interval[0] <= 0.5 <= alpha.interval[1]
    assert covered >= 34


def test_agreement_on_spans():
    def marks(rater, *spans):
        return Judgment("a", 1, rater, target="one two three four", errors=spans)

    found = figures(
        [
            marks("x", ErrorSpan("major", 0, 7, category="A"), ErrorSpan("minor", omission=True)),
            marks("y", ErrorSpan("minor", 4, 7, category="A"), ErrorSpan("minor", 14, 18)),
        ]
    )
    expected = {
        "word_overlap": 1 / 4,
        "span_f1": 2 / 4,
        "severity_agreement": 0,
        "category_agreement": 1,
    }
    assert {name: found[name] for name in expected} == expected
    assert figures([marks("x"), marks("y")])["word_overlap"] is None


@pytest.mark.parametrize("alternative", ["greater", "two-sided"])
@pytest.mark.parametrize(
    "differences", [[1, 1, -2, 0, 3], [2, 5, 5, -1, 4, 4], [-1, -2, -3], [3, 1]]
)
def test_small_signed_rank_tests_equal_scipy(differences, alternative):
    expected = stats.wilcoxon(differences, alternative=alternative).pvalue
    assert signed_rank(np.array(differences, float), alternative) == pytest.approx(expected)


def test_trueskill_updates():
    """The figures that the `trueskill` package documents for two new players."""
    variances = np.full((2, 2), (25 / 3) ** 2 + (25 / 300) ** 2)
    means, variances = preferences.trueskill_update(
        np.full((2, 2), 25.0), variances, np.array([False, True]), 25 / 6, 0.1
    )
    assert means.round(3).tolist() == [[29.396, 25], [20.604, 25]]
    assert np.sqrt(variances).round(3).tolist() == [[7.171, 6.458]] * 2


def test_bradley_terry_is_the_most_likely():
    wins = np.random.default_rng(0).integers(0, 9, (5, 5)) * (1.0 - np.eye(5))
    best = optimize.minimize(
        lambda s: (wins * np.logaddexp(0, s[None] - s[:, None])).sum(), np.zeros(5), tol=1e-10
    ).x
    ours = preferences.bradley_terry(wins, np.zeros((5, 5)))
    assert ours == pytest.approx(best - best.mean(), abs=1e-5)


def test_complete_scores_are_tested_as_compare_tests_them():
    values = np.random.default_rng(0).normal([[0], [0.3], [0.4]], size=(3, 60))
    systems = dict(zip("abc", values, strict=True))
    rows = [row for name, own in systems.items() for row in scored(own[None], name)]
    [ours] = human.rank(Judgments(rows)).rankings
    [theirs] = mtgauge.compare({}, scores={"m": systems}).comparisons
    assert [pair.p for pair in ours.pairs] == [pair.p for pair in theirs.pairs]
    for place, standing in zip(ours.systems, theirs.systems, strict=True):
        assert (*place.interval, *place.rank) == pytest.approx((*standing.interval, *standing.rank))


def sparse_study(generator, shares, lead):
    difficulty = generator.normal(size=150)
    values = difficulty + generator.normal([[lead], [0]], 0.7, (2, 150))
    values[generator.random((2, 150)) > np.array(shares)[:, None]] = np.nan
    return Judgments(scored(values[:1], "a") + scored(values[1:], "b"))


@pytest.mark.parametrize("test", ["randomisation", "bootstrap"])
@pytest.mark.parametrize("shares", [(0.3, 0.3), (1, 0.1)])
def test_equal_systems_are_rarely_told_apart_on_different_segments(test, shares):
    generator = np.random.default_rng(1)
    studies = (sparse_study(generator, shares, 0) for _ in range(120))
    pairs = [human.rank(study, test=test, resamples=200).rankings[0].pairs[0] for study in studies]
    assert np.mean([pair.winner is not None for pair in pairs]) <= 0.09


@pytest.mark.parametrize("test", ["randomisation", "bootstrap", "rank-sum", "signed-rank"])
def test_a_real_difference_is_found_on_different_segments(test):
    result = human.rank(sparse_study(np.random.default_rng(2), (0.5, 0.5), 1), test=test)
    assert [(place.system, place.rank) for place in result.systems] == [
        ("a", (1, 1)),
        ("b", (2, 2)),
    ]
