"""Warnings that the scores behind a ranking are few, skewed, or from unlike raters."""

from collections.abc import Mapping, Sequence

import numpy as np

from mtgauge.feedback import note, warn
from mtgauge.phrases import format_count, join_names
from mtgauge.scores import Array, Mean, Reduction, Scores
from mtgauge.stats import significance, tails
from mtgauge.stats.ranks import Method
from mtgauge.stats.significance import Pairs, Sample

_FEW_UNITS = 30
_FEW_LINKS = 10
_FEW_UNITS_IF_SKEWED = 100
_SKEWED = 0.25  # the skewness of a mean


def warn_of_unlinked(by_system: Mapping[str, Scores]) -> dict[str, int]:
    """Warn of systems that share no rater with the others, and return each system's group."""
    groups = {name: s.for_raters.group if s.for_raters else 0 for name, s in by_system.items()}
    members = [[n for n in groups if groups[n] == group] for group in sorted(set(groups.values()))]
    if len(members) > 1:
        apart = min(members, key=len)
        others = [name for name in groups if name not in apart]
        warn(
            f"No rater of {join_names(apart, most=5)} also rated "
            f"{join_names(others, most=5, last='or')}, so raters and systems cannot be told apart, "
            "and none of those pairs has a winner. Have the same raters judge every system; "
            "if they did, name them in a column 'rater'."
        )
    return groups


def tell_of_raters(names: Sequence[str], sample: Sample, pairs: Pairs, plain: Array) -> None:
    """Warn if the mix of raters moves a difference by more than its standard error."""
    if not pairs:
        return
    first, second = np.transpose(pairs)
    offsets = plain - sample.reduce(sample.totals)
    moves = offsets[first] - offsets[second]
    excess = np.abs(moves) - significance.standard_errors(sample, pairs) - sample.rounding
    if sample.effective_units < min(_FEW_LINKS, sample.units / 4):
        warn(
            "Few ratings link the raters of one system with those of another, so raters and "
            "systems can hardly be told apart. Have the same raters judge every system."
        )
    if excess.max() <= 0:
        note("The systems had different mixes of raters. The tests allow for that.")
        return
    n = int(excess.argmax())
    warn(
        f"The systems had different mixes of harsh and kind raters, which moves the gap between "
        f"{names[first[n]]} and {names[second[n]]} by {abs(moves[n]):.3g}. The tests and "
        "intervals allow for that, but the plain scores do not. Go by the adjusted ones."
    )


def check_amount(sample: Sample, pairs: int, method: Method, reduction: Reduction) -> str | None:
    """Give the warning that there is too little data, if there is. Else warn of skewed scores."""
    is_sampled = isinstance(reduction, Mean) and reduction.sampled
    units = int(np.count_nonzero(sample.sizes))
    amount = format_count(units, f"judged {method.unit}" if is_sampled else method.unit)
    remedy = f"Have more {method.unit}s judged." if is_sampled else f"Add more {method.unit}s."
    if significance.smallest_p(units) * pairs > method.alpha:
        return f"Too little data: with {amount}, no difference can be significant. {remedy}"
    if sample.effective_units < _FEW_UNITS:
        even = round(sample.effective_units)
        uneven = f" of uneven size, which count as {even} of equal size" * (units >= _FEW_UNITS)
        return (
            f"Too little data to say much: with {amount}{uneven}, only large differences show, "
            f"and the intervals are rough. {remedy}"
        )
    if (
        isinstance(reduction, Mean)
        and sample.effective_units < _FEW_UNITS_IF_SKEWED
        and np.abs(tails.skewness_of_sum(sample.influence)).max() > _SKEWED
    ):
        warn(
            f"The scores are skewed: a few of the {amount} weigh heavily, so the intervals may be "
            f"too short. {remedy}"
        )
    return None


def warn_of_little_data(by_metric: Mapping[str, str], main: str) -> None:
    """Give one of the metrics' warnings: that of the `main` one, which the verdict goes by."""
    if by_metric:
        warn(by_metric.get(main) or next(iter(by_metric.values())))
