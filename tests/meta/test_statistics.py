"""The measures against SciPy and against their definitions, and the error rates of the tests."""

from itertools import combinations, product

import numpy as np
import pytest
from scipy import optimize, stats

from mtgauge import meta
from mtgauge.stats import correlation
from mtgauge.stats.control_variates import estimate_total
from mtgauge.stats.pair_agreement import Pairs, accuracies, chances_of_luck, tie_threshold
from mtgauge.stats.regression import fit_linear, fit_logistic, folds_of

ORACLES = {"pearson": stats.pearsonr, "spearman": stats.spearmanr, "kendall_b": stats.kendalltau}


def named(matrix):
    return {f"s{n}": row for n, row in enumerate(matrix)}


def correlate(human, resamples=50, **metrics):
    scores = {name: named(values) for name, values in metrics.items()}
    return meta.correlate({}, human=named(human), scores=scores, resamples=resamples)


def mean_over_rows(oracle, xs, ys, fewest):
    rows = [(x[~np.isnan(y)], y[~np.isnan(y)]) for x, y in zip(xs, ys, strict=True)]
    varied = [(x, y) for x, y in rows if len(x) >= fewest and np.ptp(x) and np.ptp(y)]
    return np.mean([oracle(x, y)[0] for x, y in varied])


@pytest.mark.parametrize("seed", range(6))
def test_correlations_equal_scipys_with_ties_and_gaps(seed):
    random = np.random.default_rng(seed)
    human = random.integers(2 + 20 * (seed % 3), size=(5, 30)).astype(float)
    metric = (human + random.normal(size=human.shape) * 9).round(seed % 2) + 1e6
    human[random.random(human.shape) < 0.3] = np.nan
    [found] = correlate(human, metric=metric).to_dict()["metrics"]
    rated = ~np.isnan(human)
    for name, oracle in ORACLES.items():
        expected = {
            name: oracle(metric[rated], human[rated])[0],
            f"{name}_by_segment": mean_over_rows(oracle, metric.T, human.T, 2),
            f"{name}_by_system": mean_over_rows(oracle, metric, human, 3),
        }
        assert {key: found["segment"][key] for key in expected} == pytest.approx(expected)
        by_system = oracle(metric.mean(axis=1), np.nanmean(human, axis=1))[0]
        assert found["system"][name.removesuffix("_b")] == pytest.approx(by_system)


@pytest.mark.parametrize("seed", range(20))
def test_tie_calibration_equals_trying_every_threshold(seed):
    random = np.random.default_rng(seed)
    human = random.integers(3, size=(4, 12)).astype(float)
    metric = (2 * human + random.normal(size=human.shape)).round(seed % 3)
    human[random.random(human.shape) < 0.2] = np.nan

    def accuracy(threshold):
        shares = []
        for h, m in zip(human.T, metric.T, strict=True):
            right = [
                np.sign(h[a] - h[b]) == np.sign(m[a] - m[b]) * (abs(m[a] - m[b]) > threshold)
                for a, b in combinations(np.flatnonzero(~np.isnan(h)), 2)
            ]
            shares += [np.mean(right)] if right else []
        return np.mean(shares)

    pairs = Pairs.among(human)
    differences = pairs.differences(metric)
    found = accuracies(pairs, differences, tie_threshold(pairs, differences), 12)
    assert np.nanmean(found) == pytest.approx(max(map(accuracy, {0, *np.abs(differences)})))


def test_chances_of_luck_equal_the_exact_permutation_test():
    scores = np.random.default_rng(0).normal(size=(3, 9))
    signs = np.array(list(product([-1, 1], repeat=9)))
    exact = [np.mean(signs @ (a - b) >= np.sum(a - b)) for a, b in combinations(scores, 2)]
    assert chances_of_luck(scores[None], 20_000, 1)[0] == pytest.approx(exact, abs=0.012)
    assert chances_of_luck(np.ones((1, 2, 9)), 100, 1).item() == 0.5


def test_williams_test_by_arithmetic():
    # With r = .6, .4 and .5 between: |R| = .47, so t = .2 √(49 × 1.5 / (2 × .47 × 49/47 + .25/8)).
    t = 0.2 * (73.5 / 1.01125) ** 0.5
    assert correlation.williams_test(0.6, 0.4, 0.5, 50) == pytest.approx(2 * stats.t.sf(t, 47))


def test_fishers_interval_equals_scipys():
    x, y = np.random.default_rng(0).normal(size=(2, 12))
    expected = stats.pearsonr(x, x + y)
    found = correlation.fisher_interval(expected[0], 12, "pearson", 0.95)
    assert found == pytest.approx(np.array(expected.confidence_interval()))


def test_equal_metrics_are_rarely_told_apart_and_intervals_cover(monkeypatch):
    """Both metrics correlate √½ with people, and each segment has a difficulty that all share."""
    random, alarms, covered = np.random.default_rng(0), [], []
    pearson = 0.5**0.5
    truth = {
        "pearson": pearson,
        "spearman": 6 / np.pi * np.arcsin(pearson / 2),
        "kendall_b": 0.5,
        "tau_like": 0.5,
    }
    # What is not looked at here would take half of the time.
    monkeypatch.setattr("mtgauge.meta.levels.MEASURES", ("calibrated_accuracy", *truth))
    monkeypatch.setattr("mtgauge.meta.correlation.system_level", lambda *_: None)
    monkeypatch.setattr("mtgauge.meta.correlation._warn_of_wrong_directions", lambda *_: None)
    for _ in range(100):
        human, *noises = random.normal(size=(3, 3, 60)) + random.normal(size=(3, 1, 60))
        level = correlate(human, 200, a=human + noises[0], b=10 * (human + noises[1])).segment
        alarms.append(level.test("a", "b").winner is not None)
        for figures in level.figures.values():
            bounds = [(figures[measure].interval, value) for measure, value in truth.items()]
            covered.append([low <= value <= high for (low, high), value in bounds])
    assert np.mean(alarms) <= 0.09
    assert np.mean(covered, axis=0) == pytest.approx([0.95] * 4, abs=0.04)


@pytest.mark.parametrize("measure", ["calibrated_accuracy", "pearson", "kendall_b_by_system"])
def test_a_copy_is_no_different_and_a_better_metric_is_found(measure):
    human, noise = np.random.default_rng(0).normal(size=(2, 4, 80))
    scores = {
        "poor": human + 3 * noise,
        "good": human + noise / 2,
        "copy": 64 * (human + noise / 2),
    }
    level = meta.correlate(
        {}, human=named(human), scores={n: named(v) for n, v in scores.items()}, rank_by=measure
    ).segment
    assert (level.test("good", "copy").p, level.test("good", "copy").williams_p) == (1, 1)
    assert level.places == {"good": ((1, 2), 1), "copy": ((1, 2), 1), "poor": ((3, 3), 2)}
    assert level.test("good", "poor").williams_p < 1e-6


@pytest.mark.parametrize("sizes", [[1] * 9, [1, 3, 2, 1, 5, 1, 2, 2, 4]])
def test_the_estimate_averages_to_the_total_over_all_possible_samples(sizes):
    random = np.random.default_rng(0)
    predictors = random.normal(size=(9, 2))
    values = np.exp(predictors[:, 0]) * sizes + random.normal(size=9)
    totals = [
        estimate_total(
            np.where(np.isin(range(9), sample), values, np.nan), np.array(sizes, float), predictors
        ).total
        for sample in combinations(range(9), 4)
    ]
    assert np.mean(totals) == pytest.approx(values.sum(), abs=1e-9)


def test_regressions_find_their_optimum():
    random = np.random.default_rng(0)
    x = random.normal(size=(200, 3)) * [1, 50, 0] + [3, -7, 0.1]
    y = x[:, 0] - x[:, 1] / 50 + random.normal(size=200)
    design = np.column_stack([x[:, :2], np.ones(200)])
    a, b, c = np.linalg.lstsq(design, y, rcond=None)[0]
    linear = fit_linear(x, y, 1e-9)
    assert [*linear.weights, linear.intercept] == pytest.approx([a, b, 0, c])

    signs = np.where(y > 3, 1, -1)
    a, b, c = optimize.minimize(lambda w: np.logaddexp(0, -signs * (design @ w)).sum(), [0] * 3).x
    logistic = fit_logistic(x, y > 3, 1e-9)
    assert [*logistic.weights, logistic.intercept] == pytest.approx([a, b, 0, c], rel=1e-3)


def test_folds_keep_groups_whole_and_are_even():
    groups = np.random.default_rng(0).integers(60, size=500)
    folds = folds_of(groups, 5, 1)
    assert len(set(zip(groups, folds, strict=True))) == len(set(groups))
    assert np.bincount(folds) == pytest.approx([100] * 5, abs=4)
