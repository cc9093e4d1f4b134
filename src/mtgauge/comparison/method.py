"""How a comparison is made: the test, what it resamples, and how often."""

import math
from dataclasses import dataclass
from numbers import Real

from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.phrases import format_count, suggestion

DEFAULT_SEED = 12345
TESTS = {"randomisation": "approximate randomisation", "bootstrap": "the paired bootstrap"}
UNITS = ("segment", "document")

_FEWEST_RESAMPLES = 5000
_MOST_RESAMPLES = 10_000_000
# The smallest p-value that resampling can give is to be this many times below Holm's threshold.
_HEADROOM = 4


@dataclass(frozen=True)
class Method:
    test: str
    alpha: float
    resamples: int
    unit: str
    seed: int
    baseline: str | None

    def __str__(self) -> str:
        pairs = "all pairs" if self.baseline is None else f"each system against {self.baseline}"
        return (
            f"Tested {pairs} by {TESTS[self.test]} over {self.unit}s ({self.resamples:,} "
            f"resamples, seed {self.seed}), with Holm's correction at alpha = {self.alpha:g}."
        )


def plan(
    systems: int,
    corpus: Corpus,
    baseline: str | None,
    test: str,
    alpha: float,
    resamples: int | None,
    unit: str | None,
    seed: int,
) -> Method:
    """Check the caller's choices, and make those that were left open."""
    test = test.replace("randomization", "randomisation")
    if test not in TESTS:
        raise InputError(f"There is no test {test!r}. {suggestion(test, TESTS)}")
    if not 0.0001 <= alpha <= 0.5:
        raise InputError(f"alpha is {alpha}. Give a value from 0.0001 to 0.5, such as 0.05.")
    if not isinstance(seed, Real) or not 0 <= seed < math.inf or seed != int(seed):
        raise InputError(f"The seed is {seed}. Give a whole number, 0 or more.")
    pairs = math.comb(systems, 2) if baseline is None else systems - 1
    count = _resamples(resamples, pairs, alpha)
    return Method(test, float(alpha), count, _unit(unit, corpus), int(seed), baseline)


def _resamples(asked: int | None, pairs: int, alpha: float) -> int:
    needed = math.ceil(pairs / alpha)
    if asked is None:
        return min(max(_FEWEST_RESAMPLES, _HEADROOM * needed), _MOST_RESAMPLES)
    if not 1 <= asked <= _MOST_RESAMPLES or asked != int(asked):
        raise InputError(f"Cannot draw {asked:,} resamples. Give 1 to {_MOST_RESAMPLES:,}.")
    if asked + 1 < needed:
        warn(
            f"With {format_count(asked, 'resample')} and {format_count(pairs, 'pair')}, no "
            f"difference can be significant after correction. Draw at least {needed:,}, or leave "
            "--resamples out."
        )
    return int(asked)  # 1e4 is a float


def _unit(asked: str | None, corpus: Corpus) -> str:
    if asked is not None and asked not in UNITS:
        raise InputError(f"Cannot resample by {asked!r}. {suggestion(asked, UNITS)}")
    if asked == "document" and corpus.documents is None:
        raise InputError("No documents are known to resample. Give them with --documents FILE.")
    if asked is None and corpus.documents is not None and len(set(corpus.documents)) == 1:
        warn("There is only one document, so its segments are resampled: the result is about it.")
        return "segment"
    return asked or ("segment" if corpus.documents is None else "document")
