"""Do raters agree, with each other and with themselves?"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, get_args

from mtgauge.comparison.method import DEFAULT_SEED
from mtgauge.exceptions import InputError
from mtgauge.feedback import recorded_warnings, warn
from mtgauge.human.measures import Kind, parts
from mtgauge.human.reliability.figures import Between, Found
from mtgauge.human.reliability.rankings import on_rankings
from mtgauge.human.reliability.scores import on_scores
from mtgauge.human.reliability.spans import on_spans
from mtgauge.human.weights import Weights
from mtgauge.judgments import Judgments
from mtgauge.phrases import listed

_NO_VARIATION = "the answers do not vary"


@dataclass(frozen=True)
class Figure:
    """One measure, `of` "scores", "penalties", "spans" or "rankings", over so many `items`.

    Where `value` is None, `reason` says why. `counts` holds what WMT prints beside its kappa.
    """

    kind: Between
    criterion: str
    of: str
    measure: str
    value: float | None
    interval: tuple[float, float] | None
    items: int
    reason: str | None
    counts: Mapping[str, float]


@dataclass(frozen=True)
class RaterFigure:
    kind: Between
    criterion: str
    of: str
    rater: str
    measure: str
    value: float | None
    items: int


@dataclass(frozen=True)
class Agreement:
    agreement: Sequence[Figure]
    raters: Sequence[RaterFigure]
    warnings: Sequence[str]

    def to_dict(self) -> dict[str, Any]:
        """What `mtgauge human agreement --format json` prints."""
        return asdict(self)


def agreement(
    judgments: Judgments,
    *,
    criterion: str | None = None,
    weights: Mapping[str, float] | None = None,
    seed: int = DEFAULT_SEED,
) -> Agreement:
    """Every measure that suits the answers, between raters ("inter") and within one ("intra")."""
    costs, figures, raters = Weights(weights), list[Figure](), list[RaterFigure]()
    found = parts(judgments, criterion)
    with recorded_warnings() as warnings:
        for between in get_args(Between):
            for (name, kind), part in found.items():
                has_scores = (name, "score") in found
                for of, result in _results(part, kind, costs, between, has_scores=has_scores):
                    figures += _figures(result, between, name, of, seed)
                    raters += [RaterFigure(between, name, of, *own) for own in result.raters]
        if not figures:
            raise InputError(
                "Agreement needs scores, rankings or marked errors, and there are only post-edits. "
                "mtgauge human effort compares the editors."
            )
        _explain_undefined(figures)
    return Agreement(figures, raters, warnings)


def _results(
    part: Judgments, kind: Kind, weights: Weights, between: Between, *, has_scores: bool
) -> Iterator[tuple[str, Found]]:
    if kind == "rank":
        yield "rankings", on_rankings(part, between)
    if kind == "score" or (kind == "errors" and not has_scores):
        yield "scores" if has_scores else "penalties", on_scores(part.rows, kind, weights, between)
    if kind == "errors":
        yield "spans", on_spans(part.rows, weights, between)


def _figures(
    found: Found, between: Between, criterion: str, of: str, seed: int
) -> Iterator[Figure]:
    for measure, coefficient in found.coefficients.items():
        if isinstance(coefficient, str):
            value, interval, reason = None, None, coefficient
        else:
            value, reason = coefficient.value, _NO_VARIATION
            interval = None if value is None else coefficient.interval(seed)
        yield Figure(
            between, criterion, of, measure, value, interval, found.items,
            reason if value is None else None, found.counts,
        )  # fmt: skip


def _explain_undefined(figures: Sequence[Figure]) -> None:
    """Few studies repeat items within a rater, so that alone is worth no warning."""
    undefined: dict[str, dict[str, None]] = defaultdict(dict)
    for figure in figures:
        if figure.reason and figure.kind == "inter":
            undefined[figure.reason][figure.measure] = None
    for reason, measures in undefined.items():
        verb = "is" if len(measures) == 1 else "are"
        warn(f"Between raters, {listed(measures)} {verb} undefined: {reason}.")
