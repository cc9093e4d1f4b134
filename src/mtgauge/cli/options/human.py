"""The options that name human judgments, and say how to read and score them."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import click

from mtgauge.cli.options import family
from mtgauge.feedback import warn
from mtgauge.scores import ScoresByMetric
from mtgauge.study.files import parse_scale, parse_weights

if TYPE_CHECKING:
    from mtgauge.judgments import Judgments, Scale
    from mtgauge.study import Study


@dataclass(frozen=True)
class Ratings:
    """How to read judgments, and which of them count."""

    items: str | None
    scale: "Scale | None"
    error_weights: dict[str, float]
    criterion: str | None
    exclude_rater: tuple[str, ...]
    unlisted: str | None
    unconfirmed: bool
    words: int | None
    pass_at: float | None

    @property
    def chosen(self) -> dict[str, Any]:
        """The arguments that the functions of `mtgauge.human` share."""
        return {"criterion": self.criterion, "weights": self.error_weights}

    def warn_of_raters(self, judgments: "Judgments") -> None:
        from mtgauge.human import raters

        if caution := raters(judgments, **self.chosen).caution:
            warn(f"{caution} See mtgauge human raters.")


@dataclass(frozen=True)
class Scoring:
    """How judgments become scores. The fields are arguments of `human_scores` and `rank`."""

    measure: str | None
    standardize: bool
    purpose: str | None
    threshold: float | None


@dataclass(frozen=True)
class Human:
    """`--human` and its companions, for the commands that set people beside metrics."""

    judgments: tuple[str, ...]
    ratings: Ratings
    scoring: Scoring

    @property
    def reading(self) -> dict[str, Any]:
        """The judgments and how to read them, as fields of `StudyFiles`."""
        return {"judgments": self.judgments, **vars(self.ratings)}

    def scores_of(self, study: "Study") -> ScoresByMetric:
        scores = study.human_scores(**vars(self.scoring))
        if study.judgments:
            self.ratings.warn_of_raters(study.judgments)
        return scores

    def scores(self, judgments: "Judgments", segments: int) -> ScoresByMetric:
        from mtgauge.human.scores import human_scores

        scores = human_scores(judgments, segments, **self.ratings.chosen, **vars(self.scoring))
        self.ratings.warn_of_raters(judgments)
        return scores


ratings_options = family(
    "ratings",
    Ratings,
    click.option(
        "--items", metavar="FILE",
        help="For Appraise: a table of batch, item, document, system and segment.",
    ),
    click.option(
        "--scale", metavar="LOW-HIGH",
        callback=lambda _, __, text: None if text is None else parse_scale(text),
        help="The scale of the human scores. [default: 1-5 or 0-100, if they fit]",
    ),
    click.option(
        "--error-weight", "error_weights", multiple=True, metavar="RULE=N",
        callback=lambda _, __, texts: parse_weights(texts),
        help="What an error costs, as in major=10, minor/punctuation=0 or omission=3; repeatable.",
    ),
    click.option("--criterion", metavar="NAME", help="Use the judgments of this criterion only."),
    click.option(
        "--exclude-rater", multiple=True, metavar="NAME",
        help="Leave out a rater's judgments; repeatable.",
    ),
    click.option(
        "--unlisted", type=click.Choice(["clean", "skipped"]),
        help="What the segments are that a list of errors has no row for.",
    ),
    click.option("--unconfirmed", is_flag=True, help="Count XLIFF's unconfirmed post-edits too."),
    click.option(
        "--words", type=click.IntRange(min=1), metavar="N",
        help="For scorecards: the words reviewed of each system. [default: the form's, or counted]",
    ),
    click.option(
        "--pass-at", type=click.FloatRange(0, 100), metavar="SCORE",
        help="For scorecards: the lowest score that passes. [default: the form's, or 99]",
    ),
)  # fmt: skip

scoring_options = family(
    "scoring",
    Scoring,
    click.option(
        "--measure", type=click.Choice(["score", "errors", "rank", "post-edit"]),
        help="The answer that counts, where raters gave several. [default: the first there is]",
    ),
    click.option("--standardize", is_flag=True, help="Turn each rater's scores into z-scores."),
    click.option(
        "--purpose", type=click.Choice(["publishing", "gisting", "post-editing", "downstream"]),
        help="Judge by what matters for this use of the translations.",
    ),
    click.option(
        "--threshold", type=float, metavar="SCORE",
        help="What is good enough for publishing or gisting. [default: 4 of 5, or 75 of 100]",
    ),
)  # fmt: skip

human_options = family(
    "human",
    Human,
    click.option(
        "--human", "judgments", multiple=True, metavar="FILE",
        help="Human judgments, in any format that `mtgauge human` reads; repeatable.",
    ),
    ratings_options,
    scoring_options,
)  # fmt: skip
