"""The step from pairwise tests to ranks, and the options of those tests.

A feature tests its pairs in its own way. `decide` then corrects the p-values and names the
winners, and `places` gives ranks and clusters that claim no more than the tests show.
"""

import math
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.phrases import format_count, suggestion
from mtgauge.scores import Array
from mtgauge.stats.significance import FAR_TAIL

Beats: TypeAlias = NDArray[np.bool_]
"""`beats[a, b]` is a's significant win over b."""

DEFAULT_ALPHA = 0.05
DEFAULT_SEED = 12345
TESTS = {"randomisation": "approximate randomisation", "bootstrap": "the paired bootstrap"}
SEQUENTIAL = "sequential"  # the test of an adaptive design, which nobody chooses
UNITS = ("segment", "document")

_FEWEST_RESAMPLES = 5000
_MOST_RESAMPLES = 10_000_000
# The smallest p-value that resampling can give is to be this many times below Holm's threshold.
_HEADROOM = 4


@dataclass(frozen=True)
class Significance:
    """The options of the significance tests. One that is None is chosen to suit the data.

    `test` is "randomisation" or "bootstrap"; some functions offer further tests. `alpha` is the
    accepted chance of any false claim. `resamples` is how many are drawn, and `unit` is what is
    resampled, "segment" or "document". The same `seed` gives the same result. An exact test, such
    as that of a suite, uses no `resamples`, `unit` or `seed`.
    """

    test: str | None = None
    alpha: float = DEFAULT_ALPHA
    resamples: int | None = None
    unit: str | None = None
    seed: int = DEFAULT_SEED

    def __post_init__(self) -> None:
        alpha, count, seed = self.alpha, self.resamples, self.seed
        if not 0.0001 <= alpha <= 0.5:
            raise InputError(f"alpha is {alpha}. Give a value from 0.0001 to 0.5, such as 0.05.")
        if count is not None and (not 1 <= count <= _MOST_RESAMPLES or count != int(count)):
            raise InputError(f"Cannot draw {count:,} resamples. Give 1 to {_MOST_RESAMPLES:,}.")
        if self.unit is not None and self.unit not in UNITS:
            raise InputError(f"Cannot resample by {self.unit!r}. {suggestion(self.unit, UNITS)}")
        if not isinstance(seed, Real) or not 0 <= seed < math.inf or seed != int(seed):
            raise InputError(f"The seed is {seed}. Give a whole number, 0 or more.")


@dataclass(frozen=True)
class Method(Significance):
    """The options with every choice made. With a `baseline`, systems are tested against it only."""

    test: str = "randomisation"
    resamples: int = _FEWEST_RESAMPLES
    unit: str = "segment"
    baseline: str | None = None

    def __str__(self) -> str:
        return f"Tested {describe_method(self)}."


class Difference(NamedTuple):
    """The test of one pair. `ahead` is the one that wins if the difference is significant."""

    a: str
    b: str
    delta: float
    p: float
    ahead: str | None


@dataclass(frozen=True)
class Pair:
    """The test between two systems, with its p-value before and after the correction.

    `delta` is a's score minus b's. `winner` is None unless the difference is significant.
    """

    a: str
    b: str
    delta: float
    p: float
    p_adjusted: float
    winner: str | None


class Place(NamedTuple):
    """A system's best and worst `rank` that the tests allow, and its `cluster`, counted from 1."""

    rank: tuple[int, int]
    cluster: int


def as_significance(given: Significance | None, **keywords: Any) -> Significance:
    """Gather the options of a public function, which takes them as one object or as keywords."""
    from_keywords = Significance(**keywords)
    if given is not None and from_keywords != Significance():
        raise InputError(
            "The options of the test are given twice. Put them all in Significance(), or leave "
            "significance= out."
        )
    return given or from_keywords


def choose_test(options: Significance, tests: Collection[str]) -> str:
    """The test that was asked for, which must be among `tests`; by default the first of them."""
    if options.test is None:
        return next(iter(tests))
    test = options.test.replace("randomization", "randomisation")
    if test not in tests:
        raise InputError(f"There is no test {test!r}. {suggestion(test, tests)}")
    return test


def plan(
    options: Significance,
    systems: int,
    documents: Sequence[str] | None,
    *,
    tests: Collection[str] = TESTS,
    baseline: str | None = None,
    computes_tail: bool = False,
) -> Method:
    """Make the choices that were left open. `documents` label the segments, if they are known.

    A test that `computes_tail` needs no more resamples for many pairs than for few.
    """
    pairs = math.comb(systems, 2) if baseline is None else systems - 1
    chosen: dict[str, Any] = {
        "test": choose_test(options, tests),
        "alpha": float(options.alpha),
        "resamples": _resamples(options, pairs, computes_tail),
        "unit": _unit(options.unit, documents),
        "seed": int(options.seed),
        "baseline": baseline,
    }
    return Method(**vars(options) | chosen)


def decide(
    differences: Sequence[Difference], options: Significance, *, as_published: bool = False
) -> list[Pair]:
    """Correct one family of tests by Holm's method. A pair has a winner where p is at most alpha.

    With `as_published` it follows WMT's scripts instead: no correction, and p below alpha.
    """
    p_values = np.array([difference.p for difference in differences], dtype=float)
    adjusted = p_values if as_published else holm(p_values)
    is_significant = adjusted < options.alpha if as_published else adjusted <= options.alpha
    return [
        Pair(d.a, d.b, float(d.delta), float(d.p), p_adjusted, d.ahead if is_clear else None)
        for d, p_adjusted, is_clear in zip(
            differences, adjusted.tolist(), is_significant, strict=True
        )
    ]


def holm(p_values: Array) -> Array:
    """Holm's adjustment. Rejecting where it is at most alpha makes any false claim that rare."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(p_values), 0, -1))
    return np.minimum(adjusted, 1.0)


def clusters(beats: Beats) -> list[int]:
    """Number the clusters of systems sorted best first. One ends where all above beat all below."""
    starts = [beats[:position, position:].all() for position in range(len(beats))]
    return [int(number) for number in np.cumsum(starts)]


def places(
    best_first: Sequence[str],
    pairs: Iterable[Pair],
    find_clusters: Callable[[Beats], list[int]] = clusters,
) -> dict[str, Place]:
    """Each system's range of ranks and its cluster, from the pairs that have a winner."""
    positions, count = {name: n for n, name in enumerate(best_first)}, len(best_first)
    beats = np.zeros((count, count), dtype=bool)
    for pair in pairs:
        if pair.winner is not None:
            loser = pair.b if pair.winner == pair.a else pair.a
            beats[positions[pair.winner], positions[loser]] = True
    ranks = zip((1 + beats.sum(axis=0)).tolist(), (count - beats.sum(axis=1)).tolist(), strict=True)
    return dict(zip(best_first, map(Place, ranks, find_clusters(beats)), strict=True))


def describe_method(method: Method) -> str:
    """Say what was tested and how, in words that follow "We tested"."""
    pairs = "all pairs" if method.baseline is None else f"each system against {method.baseline}"
    if method.test in TESTS:
        test = f"{TESTS[method.test]} over {method.unit}s {describe_resamples(method)}"
    elif method.test == SEQUENTIAL:
        test = f"a sequential test on their shared {method.unit}s, which holds at every look"
    else:
        test = f"the two-sided {method.test} test on {method.unit}s"
    return f"{pairs} by {test}, {describe_correction(method.alpha)}"


def describe_resamples(method: Method) -> str:
    return f"({method.resamples:,} resamples, seed {method.seed})"


def describe_correction(alpha: float) -> str:
    return f"with Holm's correction at alpha = {alpha:g}"


def _resamples(options: Significance, pairs: int, computes_tail: bool) -> int:
    asked, needed = options.resamples, math.ceil(pairs / options.alpha)
    if computes_tail:
        needed = min(needed, round(1 / FAR_TAIL))
    if asked is None:
        return min(max(_FEWEST_RESAMPLES, _HEADROOM * needed), _MOST_RESAMPLES)
    if asked + 1 < needed:
        which = "only a very clear difference" if computes_tail else "no difference"
        warn(
            f"With {format_count(asked, 'resample')} and {format_count(pairs, 'pair')}, {which} "
            f"can be significant after correction. Draw at least {needed:,}, or leave "
            "--resamples out."
        )
    return int(asked)  # 1e4 is a float


def _unit(asked: str | None, documents: Sequence[str] | None) -> str:
    if asked == "document" and documents is None:
        raise InputError("No documents are known to resample. Give them with --documents FILE.")
    if asked is None and documents is not None and len(set(documents)) == 1:
        warn("There is only one document, so its segments are resampled: the result is about it.")
        return "segment"
    return asked or ("segment" if documents is None else "document")
