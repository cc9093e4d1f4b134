"""The options that name human judgments, and say how to read and score them."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import click

from mtgauge.cli.options import Decorator, family, together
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
    unlisted: str | None = None
    unconfirmed: bool = False
    words: int | None = None
    pass_at: float | None = None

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


_READING = together(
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
)  # fmt: skip
unlisted_option = click.option(
    "--unlisted", type=click.Choice(["clean", "skipped"]),
    help="Say whether the segments that a list of errors has no row for were clean, or not read.",
)  # fmt: skip
unconfirmed_option = click.option(
    "--unconfirmed", is_flag=True, help="Also count the post-edits that XLIFF marks as unconfirmed."
)
scorecard_options = together(
    click.option(
        "--words", type=click.IntRange(min=1), metavar="N",
        help="The number of words that were reviewed for each scorecard. [default: the form's "
        "count, or else they are counted]",
    ),
    click.option(
        "--pass-at", type=click.FloatRange(0, 100), metavar="SCORE",
        help="The lowest score with which a scorecard passes. [default: the form's, or else 99]",
    ),
)  # fmt: skip


def ratings_options(*extra: Decorator) -> Decorator:
    """Add the options for reading judgments, and the `extra` ones that the command has use for."""
    return family("ratings", Ratings, _READING, *extra)


scoring_options = family(
    "scoring",
    Scoring,
    click.option(
        "--measure", type=click.Choice(["score", "errors", "rank", "post-edit"]),
        help="Which kind of answer to use, if raters gave several. [default: the first listed]",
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


def _human_options(*extra: Decorator) -> Decorator:
    judgments = click.option(
        "--human", "judgments", multiple=True, metavar="FILE",
        help="Human judgments, in any format that `mtgauge human` reads; repeatable.",
    )  # fmt: skip
    ratings = ratings_options(unlisted_option, unconfirmed_option, *extra)
    return family("human", Human, judgments, ratings, scoring_options)


human_options = _human_options()
human_and_scorecard_options = _human_options(scorecard_options)
