"""The tests and intervals, against arithmetic, SciPy and seeded simulations."""

import numpy as np
import pytest
import scipy.stats

import mtgauge
from mtgauge.comparison.ranking import rank_systems
from mtgauge.scores import Mean, Scores, sum_by_label
from mtgauge.stats import significance
from mtgauge.stats.ranks import Difference, Method, Significance, decide, holm, places
from mtgauge.stats.significance import Sample
from support import lines

TESTS = ["randomisation", "bootstrap"]


def sample_of(values):
    rows = np.stack([values, np.ones_like(values)], axis=-1).astype(float)
    return Sample(rows, np.ones(rows.shape[1]), Mean().reduce)


def at_most_five_per_cent(claims):
    """Fails only if so many claims would be a one-in-a-hundred event at a rate of 5%."""
    return sum(claims) <= scipy.stats.binom.ppf(0.99, len(claims), 0.05)


def test_holm():
    adjusted = holm(np.array([0.04, 0.01, 0.03, 0.005, 0.9]))
    assert adjusted == pytest.approx([0.09, 0.04, 0.09, 0.025, 0.9])


def test_ranks_and_clusters():
    p_values = {"ab": 0.5, "ac": 0.001, "ad": 0.001, "bc": 0.5, "bd": 0.001, "cd": 0.001}
    pairs = decide([Difference(a, b, 1, p, a) for (a, b), p in p_values.items()], Significance())
    found = places("abcd", pairs)
    assert found == {"a": ((1, 2), 1), "b": ((1, 3), 1), "c": ((2, 3), 1), "d": ((4, 4), 2)}


def test_a_p_value_of_alpha_is_significant_but_not_by_the_published_rules():
    family = [Difference("a", "b", 1, 0.025, "a"), Difference("a", "c", 1, 0.05, "a")]
    corrected = decide(family, Significance(alpha=0.05))
    assert [(pair.p_adjusted, pair.winner) for pair in corrected] == [(0.05, "a"), (0.05, "a")]
    published = decide(family, Significance(alpha=0.05), as_published=True)
    assert [(pair.p_adjusted, pair.winner) for pair in published] == [(0.025, "a"), (0.05, None)]


def test_the_options_come_as_one_object_or_as_keywords():
    scores = {"m": {"a": [1, 2, 3, 5] * 10, "b": [1, 1, 4, 2] * 10}}
    options = {"test": "bootstrap", "alpha": 0.01, "resamples": 300, "seed": 7}
    result = mtgauge.compare({}, scores=scores, significance=Significance(**options))
    assert result.to_dict()["method"] == {**options, "unit": "segment", "baseline": None}
    assert result.to_dict() == mtgauge.compare({}, scores=scores, **options).to_dict()
    with pytest.raises(mtgauge.InputError, match="given twice"):
        mtgauge.compare({}, scores=scores, alpha=0.1, significance=Significance(seed=1))


def test_randomisation_approaches_the_exact_permutation_test():
    values = np.random.default_rng(1).normal([[0.0], [0.8]], size=(2, 12))
    exact = scipy.stats.permutation_test(
        list(values), lambda a, b: np.mean(a - b), permutation_type="samples", n_resamples=np.inf
    )
    [p] = significance.randomisation_test(sample_of(values), [(0, 1)], 100_000, seed=1)
    assert p == pytest.approx(exact.pvalue, abs=0.004)


@pytest.mark.parametrize("units", [10, 2000])
def test_on_normal_data_the_bootstrap_approaches_students_t(units):
    values = np.random.default_rng(2).normal(size=(2, units))
    [p] = significance.bootstrap_test(sample_of(values), [(0, 1)], 20_000, seed=1)
    assert p == pytest.approx(scipy.stats.ttest_rel(*values).pvalue, abs=0.015)
    bounds = significance.intervals(sample_of(values), 0.95, 20_000, seed=1)[0]
    low, high = scipy.stats.ttest_1samp(values[0], 0).confidence_interval()
    assert np.diff(bounds) == pytest.approx(high - low, rel=0.04)


@pytest.mark.parametrize(("documents", "size"), [(8, 1), (60, 1), (25, 8)])
def test_equal_systems_rarely_differ_and_intervals_cover(documents, size):
    """Three systems with a true mean of 0, each of which happens to suit some documents."""
    generator = np.random.default_rng(documents)
    claims, bootstrap_claims, covered = [], [], []
    for trial in range(400):
        labels = np.repeat(np.arange(documents), generator.integers(1, 2 * size, documents))
        values = generator.normal(size=(3, documents))[:, labels]
        values += generator.normal(size=(3, len(labels))) + generator.normal(size=len(labels))
        by_system = {str(n): Scores.from_values("m", row) for n, row in enumerate(values)}
        method = Method("randomisation", 0.05, 600, "document", trial)
        ranking = rank_systems(by_system, method, list(labels))
        claims.append(any(pair.winner for pair in ranking.pairs))
        covered += [low <= 0 <= high for low, high in (s.interval for s in ranking.systems)]
        # The intervals do not depend on the test, so the other test runs without them.
        rows = np.stack([sum_by_label(own.rows, labels)[1] for own in by_system.values()])
        sample = Sample(rows, rows[0, :, 1], Mean().reduce)
        p_values = significance.bootstrap_test(sample, [(0, 1), (0, 2), (1, 2)], 600, trial, 0.05)
        bootstrap_claims.append(holm(p_values).min() <= 0.05)
    assert at_most_five_per_cent(claims)
    assert at_most_five_per_cent(bootstrap_claims)
    assert 0.93 <= np.mean(covered) <= 0.97


@pytest.mark.parametrize("test", TESTS)
@pytest.mark.parametrize("metric", ["bleu", "chrf", "ter"])
def test_on_real_statistics(data, test, metric):
    """Samples of 200 segments, with all of WMT22 de-en as the population."""
    folder = data / "wmt22" / "de-en"
    good, similar, poor = (
        mtgauge.score(
            lines(folder / "systems" / f"{name}.txt"), lines(folder / "ref.A.txt"), metric
        )
        for name in ("Online-A", "Online-W", "LT22")
    )
    check = getattr(significance, f"{test}_test")
    generator = np.random.default_rng(3)
    claims, found = [], []
    for trial in range(300):
        # Two equal systems: a coin decides, for each segment, which gets whose output.
        rows = np.stack([good.rows, similar.rows, poor.rows])[:, generator.integers(1984, size=200)]
        swapped = generator.random(200) < 0.5
        rows[:2, swapped] = rows[1::-1, swapped]
        sample = Sample(rows, np.ones(200), good.reduction.reduce)
        null, real = check(sample, [(0, 1), (0, 2)], 400, trial)
        claims.append(null <= 0.05)
        found.append(real <= 0.05)
    assert at_most_five_per_cent(claims)
    assert np.mean(found) > 0.95


@pytest.mark.parametrize("metric", ["bleu", "chrf", "ter"])
@pytest.mark.parametrize("unit", ["segment", "document"])
def test_intervals_cover_the_score_of_a_real_population(data, metric, unit):
    folder = data / "wmt24" / "en-de"
    whole = mtgauge.score(lines(folder / "systems/GPT-4.txt"), lines(folder / "ref.A.txt"), metric)
    labels = lines(folder / "documents.tsv") if unit == "document" else range(998)
    rows, sizes = (sum_by_label(values, labels)[1] for values in (whole.rows, np.ones(998)))
    generator = np.random.default_rng(4)
    covered = []
    for trial in range(1000):
        drawn = generator.integers(len(rows), size=200)
        sample = Sample(rows[None, drawn], sizes[drawn], whole.reduction.reduce)
        [(low, high)] = significance.intervals(sample, 0.95, 400, trial)
        covered.append(low <= whole.score <= high)
    assert 0.92 <= np.mean(covered) <= 0.98
