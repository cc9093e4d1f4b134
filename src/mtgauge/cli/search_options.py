"""The options that change a decoder's search, in place of those in its moses.ini."""

from dataclasses import dataclass

import click

from mtgauge.cli.options import family


@dataclass(frozen=True)
class Search:
    stack: int | None
    distortion_limit: int | None


search_options = family(
    "search",
    Search,
    click.option(
        "--stack", type=click.IntRange(1, 9_999_999), metavar="N",
        help="The decoder's hypotheses for each number of words. [default: moses.ini's, or 200]",
    ),
    click.option(
        "--distortion-limit", type=click.IntRange(-1, 999), metavar="N",
        help="The decoder's longest jump; 0 is monotone, -1 unlimited. [default: moses.ini's]",
    ),
)  # fmt: skip
