"""The options that `compare` and `leaderboard` share: what to test, and the gate."""

import math
from dataclasses import dataclass
from typing import Any

import click

from mtgauge.cli.options import family
from mtgauge.cli.options.measures import split_metric_and_number
from mtgauge.exceptions import InputError


@dataclass(frozen=True)
class Comparing:
    baseline: str | None
    combine: bool
    margins: tuple[str, ...]
    pairs: bool
    fail_if_worse: bool

    def __post_init__(self) -> None:
        if self.fail_if_worse and self.baseline is None:
            raise click.UsageError(
                "--fail-if-worse needs the system to hold to: add --baseline NAME."
            )
        for margin in self.margins:
            _parse_margin(margin)

    @property
    def keywords(self) -> dict[str, Any]:
        """As the library's functions take them."""
        margin = dict(map(_parse_margin, self.margins)) or None
        return {"baseline": self.baseline, "combine": self.combine, "margin": margin}


def _parse_margin(text: str) -> tuple[str, float]:
    metric, loss = split_metric_and_number(text)
    if not 0 < loss < math.inf:
        raise InputError(
            f"Cannot read --margin {text}. Give a loss above 0, as in 0.5 or bleu=0.5."
        )
    return metric, loss


comparing_options = family(
    "comparing",
    Comparing,
    click.option(
        "--baseline", metavar="NAME",
        help="Test each system against this one only, and not against all the others.",
    ),
    click.option(
        "--combine", is_flag=True,
        help="Combine all the metrics and --scores into one ranking, as AutoRank does, and "
        "put it first.",
    ),
    click.option(
        "--margin", "margins", multiple=True, metavar="[METRIC=]LOSS",
        help="Test that each system loses less than this to the baseline, or else to the "
        "best system. Repeat it for several metrics.",
    ),
    click.option("--pairs", is_flag=True, help="Also show the test between every two systems."),
    click.option(
        "--fail-if-worse", is_flag=True,
        help="Exit with 1 if a system is significantly worse than the baseline by any "
        "metric. With --margin, exit with 1 unless each is shown to be within the "
        "margin.",
    ),
)  # fmt: skip
