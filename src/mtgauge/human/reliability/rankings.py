"""Agreement on rankings, as WMT measures it (Bojar et al. 2016)."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from mtgauge.human.preferences import screens
from mtgauge.human.reliability.figures import Between, Found, RaterValue, why_unshared
from mtgauge.judgments import Judgments, Segment
from mtgauge.stats.agreement import chance_of_ranks, ranking_kappa, share
from mtgauge.stats.positions import numbered


class _Item(NamedTuple):
    """Two outputs of a segment. `rater` is set where each rater's labels are kept apart."""

    segment: Segment
    outputs: tuple[tuple[str, ...], tuple[str, ...]]
    rater: str | None


class _Label(NamedTuple):
    """`sign` is -1, 0 or 1 as the first output was ranked above, with or below the second."""

    rater: str
    sign: int


def on_rankings(judgments: Judgments, between: Between) -> Found:
    """Between raters, every two labels of an item are compared, even two by one rater."""
    items: dict[_Item, list[_Label]] = defaultdict(list)
    for item, label in _labels(judgments):
        items[item._replace(rater=label.rater) if between == "intra" else item].append(label)
    if between == "intra":  # ties are counted in the segments that a rater saw again
        again = {(item.segment, item.rater) for item, own in items.items() if len(own) > 1}
        items = {item: own for item, own in items.items() if (item.segment, item.rater) in again}
    shared = [own for own in items.values() if len(own) > 1]
    if not any(between == "intra" or len({rater for rater, _ in own}) > 1 for own in shared):
        return Found(0, {"kappa": why_unshared(judgments.rows, between)})
    counts = np.array(
        [[[sign for _, sign in own].count(s) for s in (-1, 0, 1)] for own in items.values()]
    )
    labels, ties = counts.sum(axis=1), counts[:, 1]
    agreeing, comparable = (counts * (counts - 1) / 2).sum(axis=1), labels * (labels - 1) / 2
    units = numbered(item.segment for item in items)[1]
    coefficients = {
        "kappa": ranking_kappa(units, agreeing, comparable, ties, labels),
        "percent": share(units, agreeing, comparable),
    }
    totals = {
        "agree": int(agreeing.sum()),
        "comparable": int(comparable.sum()),
        "ties": int(ties.sum()),
        "total": int(labels.sum()),
        "chance": float(chance_of_ranks(ties.sum() / labels.sum())),
    }
    return Found(len(shared), coefficients, _by_rater(shared, between), totals)


def _labels(judgments: Judgments) -> Iterator[tuple[_Item, _Label]]:
    for rows in screens(row for row in judgments if not row.control):
        shown = rows if judgments.ordered_pairs else sorted(rows, key=lambda row: row.systems)
        for one, other in combinations(shown, 2):
            gap = (one.rank or 0) - (other.rank or 0)
            item = _Item(one.segment, (one.systems, other.systems), None)
            yield item, _Label(one.rater, (gap > 0) - (gap < 0))


def _by_rater(shared: Sequence[Sequence[_Label]], between: Between) -> list[RaterValue]:
    sums: Mapping[str, Counter[str]] = defaultdict(Counter)
    for labels in shared:
        signs, exact = Counter(sign for _, sign in labels), Counter(labels)
        raters = Counter(rater for rater, _ in labels)
        for label in labels:
            is_inter = between == "inter"
            same, own = (exact[label], raters[label.rater]) if is_inter else (1, 1)
            sums[label.rater].update(agree=signs[label.sign] - same, pairs=len(labels) - own)
        for rater in raters:
            sums[rater]["items"] += between == "intra" or len(raters) > 1
    return [
        RaterValue(rater, "percent", own["agree"] / own["pairs"], own["items"])
        for rater, own in sums.items()
        if own["pairs"]
    ]
