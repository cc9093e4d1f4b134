"""sacreBLEU's confidence intervals and paired tests, on the very samples that it draws."""

import os
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from mtgauge.compat.sacrebleu.base import Metric
from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.scores import Array

_DRAWS_AT_ONCE = 1 << 20


class Result(NamedTuple):
    """A system's score, its p-value against the baseline, and the bootstrap's mean and margin."""

    score: float
    p_value: float | None = None
    mean: float | None = None
    ci: float | None = None


def seed_from_environment() -> int | None:
    seed = os.environ.get("SACREBLEU_SEED", "12345").strip()
    if seed.lower() != "none" and not seed.isdecimal():
        raise InputError(f"SACREBLEU_SEED is {seed!r}. Set it to a whole number, or to None.")
    return int(seed) if seed.isdecimal() else None


def bootstrap_sums(statistics: Sequence[Array], count: int, seed: int | None) -> list[Array]:
    """For each array [segment, k], its sums [resample, k] over the same draws."""
    generator, matrix = np.random.default_rng(seed), np.hstack(statistics)
    segments = len(matrix)
    sums = []
    for size in _batches(count, segments):
        draws = generator.integers(segments, size=(size, segments))
        sums.append(np.array([np.bincount(row, minlength=segments) for row in draws]) @ matrix)
    return np.hsplit(np.vstack(sums), len(statistics))


def mean_and_margin(scores: Array) -> tuple[float, float]:
    """The mean, and half the width of the middle 95%."""
    ordered, tail = np.sort(scores), len(scores) // 40
    return float(ordered.mean()), float(ordered[-1 - tail] - ordered[tail]) / 2


def paired_bootstrap(
    metric: Metric[Any], statistics: Sequence[Array], count: int, seed: int | None
) -> list[Result]:
    """A result for each system. The first is the baseline."""
    scores = [metric.score_of(rows.sum(axis=0)).score for rows in statistics]
    resampled = list(map(metric.resampled_scores, bootstrap_sums(statistics, count, seed)))
    results = [Result(scores[0], None, *mean_and_margin(resampled[0]))]
    for rows, score, samples in zip(statistics[1:], scores[1:], resampled[1:], strict=True):
        gaps = np.abs(samples - resampled[0])
        p = _p_value(gaps - gaps.mean(), abs(score - scores[0]), rows - statistics[0])
        results.append(Result(score, p, *mean_and_margin(samples)))
    return results


def paired_randomisation(
    metric: Metric[Any], statistics: Sequence[Array], count: int, seed: int | None
) -> list[Result]:
    """A result for each system. The first is the baseline."""
    generator, reduce = np.random.default_rng(seed), metric.core.reduce
    baseline, *totals = (rows.sum(axis=0) for rows in statistics)
    changes = [statistics[0] - rows for rows in statistics[1:]]
    matrix = np.hstack(changes)
    swapped = np.vstack(
        [
            generator.integers(2, size=(size, len(matrix)), dtype=bool) @ matrix
            for size in _batches(count, len(matrix))
        ]
    )
    results = [Result(metric.score_of(baseline).score)]
    for total, change, moved in zip(totals, changes, np.hsplit(swapped, len(totals)), strict=True):
        gaps = np.abs(reduce(total + moved) - reduce(baseline - moved))
        observed = float(abs(reduce(total) - reduce(baseline)))
        results.append(Result(metric.score_of(total).score, _p_value(gaps, observed, change)))
    return results


def _batches(count: int, segments: int) -> Iterator[int]:
    # NumPy draws booleans 32 at a time, so only such batches continue one stream.
    step = 32 * max(1, _DRAWS_AT_ONCE // (32 * segments))
    return (min(step, count - done) for done in range(0, count, step))


def _p_value(gaps: Array, observed: float, changes: Array) -> float:
    """sacreBLEU counts no ties, which would make a system differ significantly from its copy."""
    if not changes.any():
        return 1.0
    p, with_ties = (
        (int(n.sum()) + 1) / (len(gaps) + 1) for n in (gaps > observed, gaps >= observed)
    )
    if p <= 0.05 < with_ties:
        warn(
            f"p = {p:.4f} is significant only because sacreBLEU's test ignores ties; with them it "
            f"is {with_ties:.4f}. mtgauge compare counts them."
        )
    return p
