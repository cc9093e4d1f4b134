"""Signs that a rater did not take care. They are reasons to look, and exclude nobody."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from statistics import fmean, median
from typing import Any

import numpy as np

from mtgauge.human.measures import Kind, parts, value_of
from mtgauge.human.procedures import signed_rank
from mtgauge.human.reliability import RaterValue, agreement_on_rankings, agreement_with_others
from mtgauge.human.weights import Weights
from mtgauge.judgments import PLANTED, Judgment, Judgments
from mtgauge.phrases import join_names
from mtgauge.render.results import Result
from mtgauge.scores import Array

FLAGS = {
    "failed controls": "did not judge degraded copies significantly worse than their originals",
    "missed checks": "missed most of the planted errors",
    "accepts all": "kept most of the false suggestions",
    "constant": "gave the same answer every time",
    "rushed": "took under a second an item, or under a third of the usual time",
    "outlying": "agrees with the others far less than the usual rater does",
}
_FEWEST = 5  # of anything, for a flag to rest on
_FEWEST_SHARED = 20
_FAR_LESS = {"pearson": 0.4, "percent": 0.25}  # than the median rater


@dataclass(frozen=True)
class Rater:
    """The checks of one rater, and the `flags` that they raise.

    `seconds` is the median time. `control_p` is the one-sided signed-rank test of the `controls`
    against their originals; `controls_noticed` of them were judged worse. `agreement` is the
    correlation with the other raters, or for rankings the share of equal labels. Of the marks that
    were `suggested`, and of the false ones that were `planted`, some were kept as they stood.
    """

    rater: str
    judgments: int
    mean: float | None
    seconds: float | None
    controls: int
    controls_noticed: int
    control_p: float | None
    agreement: float | None
    flags: Sequence[str]
    suggested: int = 0
    suggested_kept: int = 0
    planted: int = 0
    planted_kept: int = 0


@dataclass(frozen=True)
class RaterQuality(Result, blocks="rater_blocks"):
    """The checks of each rater of a study."""

    raters: Sequence[Rater]

    @property
    def flagged(self) -> list[Rater]:
        """The raters who have a flag."""
        return [rater for rater in self.raters if rater.flags]

    @property
    def caution(self) -> str | None:
        """A warning that names the flagged raters, or None if there are none."""
        names = join_names(
            (f"{own.rater} ({', '.join(own.flags)})" for own in self.flagged), most=3
        )
        message = (
            f"Some raters may not have taken care: {names}. They count unless you exclude them."
        )
        return message if names else None

    def to_dict(self) -> dict[str, Any]:
        """Return what `mtgauge human raters --format json` prints."""
        return asdict(self)


@dataclass(frozen=True)
class _Peers:
    """What each rater is held against."""

    seconds: float
    agreement: Mapping[str, float]
    outliers: Sequence[str]


def raters(
    judgments: Judgments,
    *,
    criterion: str | None = None,
    weights: Mapping[str, float] | None = None,
) -> RaterQuality:
    """Check each rater for signs of carelessness, such as failed controls or rushed answers.

    A flag excludes nobody. `criterion` and `weights` are as for `human_scores`.
    """
    costs, found = Weights(weights), parts(judgments, criterion)
    kind = next(iter(found))[1]
    by_rater: dict[str, list[Judgment]] = defaultdict(list)
    shared: dict[str, list[RaterValue]] = defaultdict(list)
    for part in [part for (_, each), part in found.items() if each == kind]:
        for row in part:
            by_rater[row.rater].append(row)
        for own in _agreement(part, kind, costs):
            shared[own.rater].append(own)
    agreement = {name: fmean(own.value or 0 for own in values) for name, values in shared.items()}
    seconds = _median(_median(row.seconds for row in rows) for rows in by_rater.values())
    peers = _Peers(seconds or 0, agreement, _outliers(agreement, shared))
    return RaterQuality([_rater(rows, kind, costs, peers) for rows in by_rater.values()])


def _rater(rows: Sequence[Judgment], kind: Kind, weights: Weights, peers: _Peers) -> Rater:
    def answer(row: Judgment) -> float:
        if kind == "post-edit":
            return float(row.post_edit != row.target)
        return row.rank or 0 if kind == "rank" else value_of(row, kind, weights)

    name, seconds = rows[0].rater, _median(row.seconds for row in rows)
    answers = [answer(row) for row in rows if not row.control]
    margins = _margins(rows, answer) * (1 if kind == "score" else -1)
    p = signed_rank(margins) if len(margins) >= _FEWEST else None
    spans = (span for row in rows for span in row.errors or ())
    checks = [span.category.lower() for span in spans if span.severity == "hotw-test"]
    # To edit every output is no sign of carelessness; to edit none may be.
    is_constant = len(set(answers)) == 1 and not (kind == "post-edit" and answers[0])
    suggestions = _count_suggestions(rows)
    planted = suggestions["planted"]
    applies = [
        p is not None and p >= 0.05,
        len(checks) >= _FEWEST and checks.count("missed") > len(checks) / 2,
        planted >= _FEWEST and suggestions["planted_kept"] > planted / 2,
        len(answers) >= _FEWEST and is_constant,
        len(rows) >= _FEWEST and seconds is not None and seconds < max(1, peers.seconds / 3),
        name in peers.outliers,
    ]
    return Rater(
        rater=name,
        judgments=len(answers),
        mean=fmean(answers) if answers and kind in ("score", "errors") else None,
        seconds=seconds,
        controls=len(margins),
        controls_noticed=int((margins > 0).sum()),
        control_p=p,
        agreement=peers.agreement.get(name),
        flags=[flag for flag, does in zip(FLAGS, applies, strict=True) if does],
        **suggestions,
    )


def _count_suggestions(rows: Sequence[Judgment]) -> Counter[str]:
    """Count the true and the false suggestions, under the names of `Rater`'s fields."""
    counts: Counter[str] = Counter()
    for row in rows:
        for span in row.suggested_errors or ():
            kind = "planted" if span.cause == PLANTED else "suggested"
            severity = "hotw-test" if kind == "planted" else span.severity
            counts[kind] += 1
            counts[f"{kind}_kept"] += any(
                (own.severity, own.start, own.end, own.side) == (severity, *span[1:4])
                and (kind == "planted" or own.category == span.category)
                for own in row.errors or ()
            )
    return counts


def _margins(rows: Sequence[Judgment], answer: Callable[[Judgment], float]) -> Array:
    """Subtract the answer about each control from that about its original."""
    controls = [row for row in rows if row.control]
    originals = defaultdict(list)
    for row in rows if controls else ():
        for key in () if row.control else _original_keys(row):
            originals[key].append(answer(row))
    margins = []
    for row in controls:
        if own := next((originals[key] for key in _original_keys(row) if key in originals), None):
            margins.append(fmean(own) - answer(row))
    return np.array(margins, dtype=float)


def _original_keys(row: Judgment) -> list[object]:
    """List the keys by which a control finds its original, the closest match first.

    Failing that, it is held against the others of its screen, or the system's others in its
    document.
    """
    if row.screen is not None:
        return [(row.screen, row.system), row.screen]
    exact = (row.criterion, row.system, row.segment)
    return [exact, (row.criterion, row.system, None, row.document)] if row.document else [exact]


def _agreement(part: Judgments, kind: Kind, weights: Weights) -> list[RaterValue]:
    if kind == "post-edit":
        return []
    if kind == "rank":
        return list(agreement_on_rankings(part, "inter").raters)
    found = agreement_with_others(part.rows, kind, weights)
    return [own for own in found if own.measure == "pearson" and own.value is not None]


def _outliers(agreement: Mapping[str, float], shared: Mapping[str, list[RaterValue]]) -> list[str]:
    sure = {n: v for n, v in agreement.items() if sum(o.items for o in shared[n]) >= _FEWEST_SHARED}
    if len(sure) < 3:  # of two who disagree, neither is the odd one
        return []
    usual = median(sure.values())
    return [name for name, own in sure.items() if own < usual - _FAR_LESS[shared[name][0].measure]]


def _median(values: Iterable[float | None]) -> float | None:
    given = [value for value in values if value is not None]
    return median(given) if given else None
