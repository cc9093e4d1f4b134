"""The options that design a campaign. One that is not given leaves the choice to `Design`."""

from collections.abc import Callable
from typing import Any

import click

from mtgauge.campaign.design import PROTOCOLS, SEVERITIES, SHOWN
from mtgauge.judgments import CRITERIA
from mtgauge.stats.ranks import UNITS


def _raters(_: click.Context, __: click.Parameter, text: str | None) -> int | list[str] | None:
    if text is None:
        return None
    try:
        return int(text)
    except ValueError:
        return [name.strip() for name in text.split(",")]


def _scale(_: click.Context, __: click.Parameter, text: str | None) -> int | None:
    tops = {None: None, "1-5": 5, "5": 5, "0-100": 100, "100": 100}
    if text not in tops:
        raise click.BadParameter(f"{text!r} is no scale of a campaign. Give 1-5 or 0-100.")
    return tops[text]


margin_option = click.option(
    "--margin", type=float, metavar="LOSS",
    help="With --adaptive: also stop once the rest are shown to be within this of the leader.",
)  # fmt: skip

_OPTIONS = (
    click.option(
        "--protocol", metavar=f"[{'|'.join(PROTOCOLS)}]",
        help="What raters do. mark is errors with severities, esa adds a score to that, and mqm "
        "categories. [default: esa]",
    ),
    click.option(
        "--criterion", "criteria", multiple=True, metavar="NAME",
        help=f"What to judge: {', '.join(CRITERIA)} (the default). Repeat for several.",
    ),
    click.option(
        "--scale", metavar="[1-5|0-100]", callback=_scale,
        help="The scale of the scores. With mark or mqm, it adds a score. [default: 0-100]",
    ),
    click.option(
        "--show", metavar=f"[{'|'.join(SHOWN)}]",
        help="What stands beside the translation. [default: the first that there is]",
    ),
    click.option(
        "--per-screen", type=int, metavar="N",
        help="Rank 2 to 5 outputs at a time [default: 5], or mark 2 or 3 side by side.",
    ),
    click.option(
        "--prefill", metavar="FILE",
        help="Judgments whose marks are suggested, for raters to keep, change or remove.",
    ),
    click.option(
        "--planted", type=float, metavar="SHARE",
        help="With --prefill: the outputs that get a false suggestion too. [default: 0.1]",
    ),
    click.option(
        "--severity", "severities", multiple=True, metavar="NAME",
        help=f"Of {', '.join(SEVERITIES)}; repeatable. [default: minor and major]",
    ),
    click.option("--categories", metavar="FILE", help="Your own scheme for mqm, one a line."),
    click.option("--causes", metavar="FILE", help="Your own causes of errors, one a line."),
    click.option(
        "--after", metavar="CAMPAIGN",
        help="In place of SYSTEMs, take the post-edits of this campaign: a second round.",
    ),
    click.option("--max-segments", type=int, metavar="N", help="Sample at most this many."),
    click.option("--hours", type=float, help="Sample for this much work, of all raters together."),
    click.option(
        "--adaptive", is_flag=True, default=None,
        help="Hand out work in rounds, and only of the systems that can still win.",
    ),
    click.option(
        "--budget", type=int, metavar="N",
        help="With --adaptive: judge at most this many outputs. Overlap and checks come on top.",
    ),
    margin_option,
    click.option(
        "--unit", type=click.Choice(UNITS),
        help="With --adaptive: what to test over. [default: documents, if known]",
    ),
    click.option(
        "--raters", metavar="N|NAMES", callback=_raters,
        help="How many, or their names with commas between. [default: 2]",
    ),
    click.option("--raters-per-item", type=int, metavar="N", help="[default: 1]"),
    click.option(
        "--overlap", type=float, metavar="SHARE",
        help="Of the items, those that one more rater gets. [default: 0.2]",
    ),
    click.option(
        "--repeats", type=float, metavar="SHARE",
        help="Of a rater's items, those that come twice. [default: 0.05; 0 for post-edit]",
    ),
    click.option(
        "--controls", type=float, metavar="SHARE",
        help="Those that also come degraded. [default: 0.1; 0 for post-edit]",
    ),
    click.option("--title", metavar="TEXT", help="The heading that raters see."),
    click.option("--instructions", metavar="TEXT", help="Your own, shown after ours."),
    click.option("--tutorial/--no-tutorial", default=None, help="[default: --tutorial]"),
    click.option(
        "--seed", type=int, metavar="N",
        help="The same seed gives the same plan, but other links. [default: 12345]",
    ),
)  # fmt: skip


def design_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command
