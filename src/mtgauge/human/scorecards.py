"""The MQM scoring model: penalty points over the reviewed words, and a pass or a fail."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from mtgauge.exceptions import InputError
from mtgauge.feedback import note, recorded_warnings, warn
from mtgauge.human.error_rates import label_of
from mtgauge.human.measures import parts
from mtgauge.human.weights import Weights
from mtgauge.judgments import UNNAMED_SYSTEM, ErrorSpan, Judgment, Judgments, Review
from mtgauge.phrases import format_count, join_names
from mtgauge.render.results import Result
from mtgauge.render.tables import Block, Table
from mtgauge.stats.proportions import weighted_count_interval
from mtgauge.text.scripts import count_words

DEFAULT_PASS_MARK = 99.0  # ten minor errors in 1,000 words, as in the MQM Council's example


@dataclass(frozen=True)
class ErrorType:
    """A line of a card: a category's errors by severity, and their penalty points."""

    category: str
    errors: Mapping[str, int]
    penalty: float


@dataclass(frozen=True)
class Scorecard:
    """The MQM score of one system in one language, and whether it passed.

    `score` is 100 less the `penalty` points for each 100 of the `words`.
    `interval` is the 95% interval of the score of all text of which the words are a sample. The
    result `is_settled` if the pass mark lies outside it, or a `critical` error decides.
    """

    system: str
    language: str | None
    words: int
    penalty: float
    score: float
    interval: tuple[float, float]
    pass_at: float
    critical: int
    passed: bool
    is_settled: bool
    reason: str
    calibrated_score: float | None
    categories: Sequence[ErrorType]

    @property
    def name(self) -> str:
        """The system and its language, as in "Alpha in de"."""
        return f"{self.system} in {self.language}" if self.language else self.system


@dataclass(frozen=True)
class Winner:
    """The system with the best card in a language.

    The win `is_clear` if the card's interval lies above all the others', and there are others.
    `tied_with` names the systems that have the same score and the same result.
    """

    language: str | None
    system: str
    passed: bool
    is_clear: bool
    tied_with: Sequence[str]


@dataclass(frozen=True)
class Scorecards(Result):
    """The scorecard of each system in each language, and the `weights` of the errors in words.

    In each language, the cards that pass come first, and then those with the higher score.
    """

    scorecards: Sequence[Scorecard]
    weights: str
    warnings: Sequence[str]

    @property
    def winners(self) -> list[Winner]:
        """The best system of each language."""
        by_language = defaultdict(list)
        for card in self.scorecards:
            by_language[card.language].append(card)
        return [
            Winner(
                language, best.system, best.passed,
                bool(others) and all(best.interval[0] > other.interval[1] for other in others),
                [o.system for o in others if (o.score, o.passed) == (best.score, best.passed)],
            )
            for language, (best, *others) in by_language.items()
        ]  # fmt: skip

    @property
    def failures(self) -> list[str]:
        """A sentence for each card that failed, with the reason."""
        return [f"{card.name}: {card.reason}." for card in self.scorecards if not card.passed]

    def to_dict(self) -> dict[str, Any]:
        """Give the result as `mtgauge human scorecard --format json` prints it."""
        return {**asdict(self), "winners": list(map(asdict, self.winners))}

    def _blocks(self) -> Sequence[Block]:
        from mtgauge.human.scorecard_tables import scorecard_blocks

        return scorecard_blocks(self)

    def _flat_table(self) -> Table:
        from mtgauge.human.scorecard_tables import cards_table

        return cards_table(self, is_flat=True)

    def __repr__(self) -> str:
        return f"<{format_count(len(self.scorecards), 'scorecard')}, {len(self.failures)} failed>"


@dataclass(frozen=True)
class _Model:
    weights: Weights
    words: int | None
    pass_at: float | None
    allow_critical: bool
    calibrate: float | None


def scorecard(
    judgments: Judgments | Iterable[Judgments],
    *,
    words: int | None = None,
    pass_at: float | None = None,
    weights: Mapping[str, float] | None = None,
    category_weights: Mapping[str, float] | None = None,
    allow_critical: bool = False,
    calibrate: float | None = None,
    criterion: str | None = None,
) -> Scorecards:
    """Give each system an MQM score out of 100 and a pass or a fail, from its marked errors.

    `judgments` are those of one language, or a list with those of each language. `criterion` picks
    one where errors were marked under several.

    `words` and `pass_at` replace what a review form states. `weights` set what errors cost, and
    `category_weights` multiply that. A critical error fails, unless `allow_critical`. `calibrate`
    adds a score on a scale whose pass mark is this number.
    """
    if words is not None and words < 1:
        raise InputError(f"The word count is {words}. Give the number of words that were reviewed.")
    costs = Weights(weights, category_weights, is_wmt=False)
    model = _Model(costs, words, pass_at, allow_critical, calibrate)
    with recorded_warnings() as warnings:
        is_one = isinstance(judgments, Judgments) or not isinstance(judgments, Iterable)
        given: Any = [judgments] if is_one else judgments
        cards = [card for own in given for card in _cards(own, criterion, model)]
        if costs.unused:
            warn(f"The weight of {join_names(costs.unused)} applies to no error.")
    return Scorecards(cards, str(costs), warnings)


def _cards(judgments: Judgments, criterion: str | None, model: _Model) -> list[Scorecard]:
    ((first, _), part), *others = parts(judgments, criterion, "errors").items()
    if others:
        warn(f"The scorecard counts the errors under {first} only. --criterion names another.")
    if judgments.is_adaptive:
        warn("The design was adaptive, so the systems' cards rest on different segments.")
    rows = defaultdict(list)
    for row in part.credited():
        rows[row.system].append(row)
    cards = [
        _card(own, [r for r in judgments.reviews if r.system == name], judgments.language, model)
        for name, own in rows.items()
    ]
    return sorted(cards, key=lambda card: (not card.passed, -card.score))


def _card(
    rows: Sequence[Judgment], reviews: Sequence[Review], language: str | None, model: _Model
) -> Scorecard:
    weights, system = model.weights, rows[0].system
    # Each form is a sample of its own. Otherwise a segment counts once, however many judged it.
    are_samples = sum(bool(review.words) for review in reviews) > 1
    segments = defaultdict(list)
    for number, row in enumerate(rows):
        segments[number if are_samples else row.segment].append(row)
    name = join_names(filter(None, [system != UNNAMED_SYSTEM and system, language]), last="in")
    words = model.words or _words(list(segments.values()), reviews, name or "the review")
    mark = _pass_mark(reviews, model, name)
    points = [math.fsum(map(weights.penalty, own)) / len(own) for own in segments.values()]
    shares = [(s, 1 / len(own)) for own in segments.values() for r in own for s in r.errors or ()]
    penalty = math.fsum(points)
    unseen = max(weights(span) for span in (ErrorSpan("major"), *(span for span, _ in shares)))
    fewest, most = weighted_count_interval(points, unseen)
    # Rounded, so that ten points in 1,000 words meet a mark of 99.
    low, score, high = (round(100 - 100 * own / words, 10) for own in (most, penalty, fewest))
    critical = sum(span.severity == "critical" and weights(span) > 0 for span, _ in shares)
    is_barred = critical > 0 and not model.allow_critical
    reasons = [f"{_format_score(score, mark)} is below the pass mark of {mark:g}"] * (score < mark)
    reasons += [format_count(critical, "critical error")] * is_barred
    stretch = model.calibrate is not None and mark < 100 and (100 - model.calibrate) / (100 - mark)
    return Scorecard(
        system, language, words, penalty, score, (low, high), mark, critical,
        passed=not reasons,
        is_settled=is_barred or not low < mark <= high,
        reason=", and ".join(reasons),
        calibrated_score=100 - stretch * (100 - score) if stretch else None,
        categories=_error_types(shares, weights),
    )  # fmt: skip


def _format_score(score: float, mark: float) -> str:
    return f"{score:.2f}" if round(score, 2) < mark else f"{score:.6f}".rstrip("0")


def _words(segments: Sequence[Sequence[Judgment]], reviews: Sequence[Review], name: str) -> int:
    """Take the forms' word counts, or count the words of a review that lists every segment."""
    if reviews and all(review.words for review in reviews):
        return sum(review.words or 0 for review in reviews)
    cause = "only errors are listed, not all that was reviewed"
    if all(review.unlisted == "skipped" for review in reviews):
        cause = "the judgments lack the texts"
        for side in ("source", "target"):
            texts = [getattr(own[0], side) for own in segments]
            if None not in texts and (words := sum(map(count_words, texts))):
                if side == "target":
                    note("There is no source, so the scorecard counts the translations' words.")
                return words
    raise InputError(
        f"The scorecard of {name} needs a word count, and {cause}. Add --words N, or a line "
        "'Word count' above the form's table; or if all was reviewed, give the outputs with "
        "--system and their source with -s."
    )


def _pass_mark(reviews: Sequence[Review], model: _Model, name: str) -> float:
    marks = {review.pass_mark for review in reviews if review.pass_mark is not None}
    marks = marks if model.pass_at is None else {model.pass_at}
    if len(marks) > 1:
        raise InputError(f"The forms of {name} have different pass marks. Choose with --pass-at.")
    if not marks:
        note(f"The pass mark is {DEFAULT_PASS_MARK:g}, as none was given. --pass-at sets it.")
    mark = next(iter(marks), DEFAULT_PASS_MARK)
    if not 0 <= mark <= 100:
        raise InputError(f"The pass mark is {mark:g}. Give a score from 0 to 100 with --pass-at.")
    return mark


def _error_types(shares: Sequence[tuple[ErrorSpan, float]], weights: Weights) -> list[ErrorType]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    points = defaultdict(list)
    for span, share in shares:
        if span.severity != "hotw-test":
            counts[label_of(span, "category")][span.severity] += 1
            points[label_of(span, "category")].append(share * weights(span))
    types = [ErrorType(name, dict(own), math.fsum(points[name])) for name, own in counts.items()]
    return sorted(types, key=lambda own: -own.penalty)
