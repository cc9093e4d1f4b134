"""The options that name human judgments, and say how to read and score them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import click

from mtgauge.cli.options import family
from mtgauge.cli.options.files import Files
from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.phrases import suggestion
from mtgauge.scores import ScoresByMetric
from mtgauge.testsets.contents import Inputs

if TYPE_CHECKING:
    from mtgauge.judgments import Judgments, Scale

_NUMBER = r"-?\d+(?:\.\d+)?"


@dataclass(frozen=True)
class Ratings:
    """How to read judgments, and which of them count."""

    items: str | None
    scale: "Scale | None"
    error_weights: dict[str, float]
    criterion: str | None
    excluded: tuple[str, ...]

    @property
    def chosen(self) -> dict[str, Any]:
        """The arguments that the functions of `mtgauge.human` share."""
        return {"criterion": self.criterion, "weights": self.error_weights}

    def read(
        self, paths: Sequence[str], documents: Sequence[str] | None, **how: Any
    ) -> "Judgments":
        """`how` holds the language, the sheet and the encoding."""
        from mtgauge.human.formats import read_judgments

        judgments = read_judgments(
            paths,
            items=self.items,
            documents=documents,
            scale=self.scale,
            severities=[rule.partition("/")[0].strip().lower() for rule in self.error_weights],
            criterion=self.criterion,
            **how,
        )
        return self.without_excluded(judgments)

    def warn_of_raters(self, judgments: "Judgments") -> None:
        from mtgauge.human import raters

        if caution := raters(judgments, **self.chosen).caution:
            warn(f"{caution} See mtgauge human raters.")

    def without_excluded(self, judgments: "Judgments") -> "Judgments":
        if not self.excluded:
            return judgments
        raters = judgments.raters
        for name in self.excluded:
            if name not in raters:
                raise InputError(
                    f"There is no rater {name!r} to exclude. {suggestion(name, raters)}"
                )
        if set(raters) <= set(self.excluded):
            raise InputError("Every rater is excluded. Keep at least one.")
        return judgments.where(lambda row: row.rater not in self.excluded)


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

    def read(self, files: Files, inputs: Inputs) -> "Judgments":
        """The judgments, checked against the texts and numbered as they are."""
        from mtgauge.human.alignment import align_to_corpus

        how = {"language": files.language, "sheet": files.sheet, "encoding": files.encoding}
        judgments = self.ratings.read(self.judgments, inputs.corpus.documents, **how)
        return align_to_corpus(judgments, inputs.corpus, inputs.systems, inputs.ids)

    def scores(self, judgments: "Judgments", segments: int) -> ScoresByMetric:
        from mtgauge.human.scores import human_scores

        scores = human_scores(judgments, segments, **self.ratings.chosen, **vars(self.scoring))
        self.ratings.warn_of_raters(judgments)
        return scores


def _parse_scale(ctx: click.Context, option: click.Parameter, text: str | None) -> "Scale | None":
    if text is None:
        return None
    match = re.fullmatch(rf"({_NUMBER})\s*(?:-|–|:|\.\.)\s*({_NUMBER})", text.strip())
    if not match or float(match[1]) >= float(match[2]):
        raise click.BadParameter(f"{text!r} is not the lowest and the highest score, as in 1-7.")
    return float(match[1]), float(match[2])


def _parse_weights(
    ctx: click.Context, option: click.Parameter, texts: Sequence[str]
) -> dict[str, float]:
    weights = {}
    for text in texts:
        rule, _, weight = text.rpartition("=")
        if not rule or not re.fullmatch(_NUMBER, weight.strip()):
            raise click.BadParameter(f"{text!r} is not a severity or category, = and a number.")
        weights[rule.strip()] = float(weight)
    return weights


ratings_options = family(
    "ratings",
    Ratings,
    click.option(
        "--items", metavar="FILE",
        help="For Appraise: a table of batch, item, document, system and segment.",
    ),
    click.option(
        "--scale", metavar="LOW-HIGH", callback=_parse_scale,
        help="The scale of the human scores. [default: 1-5 or 0-100, if they fit]",
    ),
    click.option(
        "--error-weight", "error_weights", multiple=True, metavar="RULE=N",
        callback=_parse_weights,
        help="What an error costs, as in major=10, minor/punctuation=0 or omission=3; repeatable.",
    ),
    click.option("--criterion", metavar="NAME", help="Use the judgments of this criterion only."),
    click.option(
        "--exclude-rater", "excluded", multiple=True, metavar="NAME",
        help="Leave out a rater's judgments; repeatable.",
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
