"""The options that `compare` and `leaderboard` share: what to test, and the gate."""

import math
from dataclasses import dataclass
from typing import Any

import click

from mtgauge.cli.options import family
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
    metric, _, loss = text.rpartition("=")
    try:
        if 0 < float(loss) < math.inf:
            return metric, float(loss)
    except ValueError:
        pass
    raise InputError(f"Cannot read --margin {text}. Give a loss above 0, as in 0.5 or bleu=0.5.")


comparing_options = family(
    "comparing",
    Comparing,
    click.option("--baseline", metavar="NAME", help="Test each system against this one only."),
    click.option(
        "--combine", is_flag=True, help="Rank by all the metrics and --scores together, and first."
    ),
    click.option(
        "--margin", "margins", multiple=True, metavar="[METRIC=]LOSS",
        help="Test that a system is no worse than the baseline, or the best, by this much; "
        "repeatable.",
    ),
    click.option("--pairs", is_flag=True, help="Show the test of every two systems too."),
    click.option(
        "--fail-if-worse", is_flag=True,
        help="Exit with 1 if a system is significantly worse than the baseline by any metric; "
        "with --margin, unless it is shown to be within that.",
    ),
)  # fmt: skip
