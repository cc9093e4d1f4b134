"""Ranking systems by how raters ranked their outputs."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.human.measures import number_in_order, preferences
from mtgauge.human.standings import Place
from mtgauge.judgments import Judgments
from mtgauge.phrases import format_count, join_names
from mtgauge.scores import Array, Mean
from mtgauge.stats.preferences import bradley_terry, expected_wins, share_of_wins, trueskill
from mtgauge.stats.ranks import Method
from mtgauge.stats.significance import Sample, smallest_p, widening

RESAMPLES = 1000
_MOST_CELLS = 50_000_000  # resamples times systems squared


class Model(NamedTuple):
    measure: str
    score: Callable[[Array, Array], Array] | None


MODELS = {
    "expected-wins": Model("expected wins", expected_wins),
    "share-of-wins": Model("share of wins", share_of_wins),
    "bradley-terry": Model("Bradley–Terry log-strength", bradley_terry),
    "trueskill": Model("TrueSkill", None),  # it resamples in its own way
}


def places_by_preferences(
    judgments: Judgments, procedure: str, method: Method, counts: Mapping[str, int]
) -> list[Place]:
    """Score the systems by one of the `MODELS`, and take their ranks from resamples."""
    resamples = method.resamples
    wins_of = Counter(pair.better for pair in preferences(judgments) if not pair.is_tie)
    names = sorted(
        judgments.systems, key=lambda name: (-wins_of[name], name)
    )  # not the rows' order
    if resamples * len(names) ** 2 > _MOST_CELLS:
        raise InputError(
            f"{format_count(resamples, 'resample')} of {len(names):,} systems are too many. Give "
            f"--resamples {_MOST_CELLS // len(names) ** 2} or fewer."
        )
    by_unit = _counts_by_unit(judgments, names, method.unit)
    wins, ties = _wins_and_ties(by_unit.sum(axis=0), len(names))
    if reason := _why_undefined(wins, ties, names, procedure):
        warn(f"The ranking by {MODELS[procedure].measure} is undefined: {reason}")
        return [Place(name, counts[name]) for name in names]
    units, score = by_unit.shape[0], MODELS[procedure].score
    if score is None:
        resampled = trueskill(wins, ties, resamples, method.seed)
        scores = resampled.mean(axis=0)
    else:
        generator = np.random.default_rng(method.seed)
        draws = (generator.integers(units, size=units) for _ in range(resamples))
        totals = np.array([np.bincount(drawn, minlength=units) @ by_unit for drawn in draws])
        scores, resampled = score(wins, ties), score(*_wins_and_ties(totals, len(names)))
        # With few units the bootstrap is too sure of itself.
        sample = Sample(np.zeros((0, units, 2)), np.asarray(by_unit.sum(axis=1)), Mean().reduce)
        strays = (resampled - scores) * widening(sample, method.alpha / 2)
        limits = (-np.inf, np.inf) if procedure == "bradley-terry" else (0, 1)
        resampled = np.clip(scores + strays, *limits)
    if smallest_p(units) > method.alpha:
        warn(
            f"Too little data: with {format_count(units, method.unit)}, no ranks can be told "
            "apart. Add more."
        )
        resampled = np.full_like(resampled, np.nan)
    order = np.argsort(-scores, kind="stable")
    ranges = _rank_ranges(resampled[:, order], method.alpha)
    columns = zip(_intervals(resampled[:, order]), ranges, _clusters(ranges), strict=True)
    return [
        Place(names[n], counts[names[n]], float(scores[n]), *row)
        for n, row in zip(order, columns, strict=True)
    ]


def _counts_by_unit(judgments: Judgments, names: Sequence[str], unit: str) -> Array:
    """Count the outcomes [is_tie, better, worse] of each unit, as rows of a sparse matrix."""
    from scipy.sparse import csr_array

    positions, size = {name: n for n, name in enumerate(names)}, len(names)
    documents = judgments.documents() if unit == "document" else {}
    cells, units = [], []
    for pair in preferences(judgments):
        cells.append((pair.is_tie * size + positions[pair.better]) * size + positions[pair.worse])
        units.append(documents.get(pair.segment, pair.segment))
    distinct, rows = number_in_order(units)
    counts: Array = csr_array((np.ones(len(rows)), (rows, cells)), (len(distinct), 2 * size**2))
    return counts


def _wins_and_ties(totals: Array, systems: int) -> tuple[Array, Array]:
    wins, ties = np.moveaxis(totals.reshape(*totals.shape[:-1], 2, systems, systems), -3, 0)
    return wins, ties + ties.swapaxes(-1, -2)


def _why_undefined(wins: Array, ties: Array, names: Sequence[str], procedure: str) -> str | None:
    def groups(links: Array, connection: str) -> str | None:
        from scipy.sparse.csgraph import connected_components

        count, labels = connected_components(links, connection=connection)
        members = [
            [n for n, at in zip(names, labels, strict=True) if at == g] for g in range(count)
        ]
        smallest = min(members, key=len)
        return join_names(smallest, most=5) if count > 1 else None

    if len(names) < 2:
        return "there is only one system."
    if apart := groups(wins + ties, "weak"):
        return f"{apart} never met the other systems. Rank outputs of both groups together."
    if procedure == "expected-wins" and (apart := groups(wins, "weak")):
        return f"{apart} only tied with the other systems. --procedure share-of-wins counts ties."
    if procedure == "bradley-terry" and (apart := groups(wins + ties, "strong")):
        return (
            f"{apart} won or lost every comparison with the other systems, so the strengths are "
            "infinite. Add rankings, or use --procedure expected-wins."
        )
    return None


def _rank_ranges(resampled: Array, alpha: float) -> list[tuple[int, int]]:
    """Find the central ranks in [resample, system]. Equal or undefined scores widen a range."""
    ours, theirs = resampled[:, :, None], resampled[:, None, :]
    best = np.sort(1 + (theirs > ours + 1e-9).sum(axis=2), axis=0)
    worst = np.sort(resampled.shape[1] - (theirs < ours - 1e-9).sum(axis=2), axis=0)
    tail = int(len(resampled) * alpha / 2)
    return list(zip(best[tail].tolist(), worst[-1 - tail].tolist(), strict=True))


def _intervals(resampled: Array) -> list[tuple[float, float] | None]:
    defined = [column[~np.isnan(column)] for column in resampled.T]
    bounds = [np.quantile(own, [0.025, 0.975]).tolist() if len(own) else None for own in defined]
    return [None if pair is None else (pair[0], pair[1]) for pair in bounds]


def _clusters(ranges: Sequence[tuple[int, int]]) -> list[int]:
    """Number the clusters. One ends where all ranges so far lie wholly above all later ones."""
    starts = [
        max(worst for _, worst in ranges[:n]) < min(best for best, _ in ranges[n:])
        for n in range(1, len(ranges))
    ]
    return [int(number) for number in np.cumsum([True, *starts])]
