"""The options that design a campaign. One that is not given leaves the choice to `Design`."""

import click

from mtgauge.campaign.design import PROTOCOLS, SEVERITIES, SHOWN
from mtgauge.cli.options import together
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
    help="With --adaptive, also stop once each remaining system is shown to be less than this "
    "many points behind the leader.",
)  # fmt: skip

design_options = together(
    click.option(
        "--protocol", metavar=f"[{'|'.join(PROTOCOLS)}]",
        help="What raters do: score, rank or post-edit the outputs, or mark their errors. esa is "
        "marking with a score, and mqm is marking with categories. [default: esa]",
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
        help="The text to show beside the translation. [default: source, or else reference]",
    ),
    click.option(
        "--per-screen", type=int, metavar="N",
        help="How many outputs stand side by side: 2 to 5 to rank, or 2 or 3 to mark. "
        "[default: 5 to rank; 1 to mark]",
    ),
    click.option(
        "--prefill", metavar="FILE",
        help="Suggest the errors that are marked in this file, such as one that annotate wrote. "
        "Raters keep, change or remove them.",
    ),
    click.option(
        "--planted", type=float, metavar="SHARE",
        help="With --prefill, the share of outputs that also get a false suggestion, which tests "
        "the rater. [default: 0.1]",
    ),
    click.option(
        "--severity", "severities", multiple=True, metavar="NAME",
        help=f"A severity that raters may give: {', '.join(SEVERITIES)}. Repeat for several. "
        "[default: minor and major]",
    ),
    click.option(
        "--categories", metavar="FILE", help="Your own categories of error for mqm, one a line."
    ),
    click.option("--causes", metavar="FILE", help="Your own causes of error for mqm, one a line."),
    click.option(
        "--after", metavar="CAMPAIGN",
        help="Evaluate the post-edits of this earlier campaign, in place of any SYSTEM.",
    ),
    click.option("--max-segments", type=int, metavar="N", help="Sample at most N segments."),
    click.option(
        "--hours", type=float, help="Plan at most this many hours of work, for all raters together."
    ),
    click.option(
        "--adaptive", is_flag=True, default=None,
        help="Hand out work in rounds, and only of the systems that can still win.",
    ),
    click.option(
        "--budget", type=int, metavar="N",
        help="With --adaptive, judge at most N outputs. Overlap, repeats and controls come on top.",
    ),
    margin_option,
    click.option(
        "--unit", type=click.Choice(UNITS),
        help="With --adaptive, the unit of the significance test. [default: document, if known]",
    ),
    click.option(
        "--raters", metavar="N|NAMES", callback=_raters,
        help="The number of raters, or their names with commas between. [default: 2]",
    ),
    click.option(
        "--raters-per-item", type=int, metavar="N",
        help="How many raters judge each output. [default: 1]",
    ),
    click.option(
        "--overlap", type=float, metavar="SHARE",
        help="The share of items that go to one more rater, to measure agreement. [default: 0.2]",
    ),
    click.option(
        "--repeats", type=float, metavar="SHARE",
        help="The share of a rater's items that come twice, to measure consistency. "
        "[default: 0.05; 0 for post-edit]",
    ),
    click.option(
        "--controls", type=float, metavar="SHARE",
        help="The share of a rater's items that come again with words spoilt, to test attention. "
        "[default: 0.1; 0 for post-edit]",
    ),
    click.option("--title", metavar="TEXT", help="The heading that raters see."),
    click.option(
        "--instructions", metavar="TEXT",
        help="Your own instructions to the raters, shown after the built-in ones.",
    ),
    click.option(
        "--tutorial/--no-tutorial", default=None,
        help="Have raters pass a few practice items first. [default: --tutorial]",
    ),
    click.option(
        "--seed", type=int, metavar="N",
        help="The same seed gives the same plan, but other links. [default: 12345]",
    ),
)  # fmt: skip
