import shlex
from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any

import click
from click.core import ParameterSource

from mtgauge import campaign, human
from mtgauge.campaign import tables
from mtgauge.campaign.creation import create_from
from mtgauge.campaign.design import Design
from mtgauge.campaign.design_file import read_design_file, read_labels
from mtgauge.campaign.export import rater_names, require_answers
from mtgauge.campaign.links import DEFAULT_HOST, DEFAULT_PORT, DEFAULT_URL
from mtgauge.campaign.simulation import DEFAULT_RUNS
from mtgauge.cli.help import GroupedCommands
from mtgauge.cli.human import Judged, judged_options
from mtgauge.cli.options import seed_option
from mtgauge.cli.options.campaign import design_options, margin_option
from mtgauge.cli.options.files import file_options
from mtgauge.cli.options.human import unconfirmed_option, unlisted_option
from mtgauge.cli.output import Output, output_option, output_options
from mtgauge.cli.paths import NEW_FILE, check_targets
from mtgauge.cli.session import end_progress, say
from mtgauge.cli.study_file import mark_unused
from mtgauge.exceptions import InputError
from mtgauge.phrases import format_count, suggestion
from mtgauge.scores import Scores
from mtgauge.scoring.external_scores import metrics_named
from mtgauge.stats.ranks import DEFAULT_ALPHA, UNITS
from mtgauge.study.files import StudyFiles
from mtgauge.testsets.files import Files, read_inputs

_file_argument = click.argument("file", metavar="FILE")
_url_option = click.option(
    "--url",
    metavar="ADDRESS",
    help="The address that the link begins with. [default: the campaign's own]",
)
_exclude_option = click.option(
    "--exclude-rater", multiple=True, metavar="NAME",
    help="Leave out a rater's answers; repeatable.",
)  # fmt: skip
_reassign_option = click.option(
    "--reassign/--no-reassign", default=True,
    help="Give the work to the other raters. [default: --reassign]",
)  # fmt: skip


@click.group(
    "campaign", cls=GroupedCommands, short_help="Run a human evaluation in the raters' browsers."
)
def command() -> None:
    """Run a human evaluation: one file holds the texts, the plan and the answers.

    \b
    Example:
      mtgauge campaign create systems/ -s source.txt --raters 3 --hours 6 -o study.db
      mtgauge campaign serve study.db
    """


@command.command(short_help="Plan a campaign, and print a private link for each rater.")
@click.option("-o", "--output", required=True, metavar="FILE", help="The campaign's new file.")
@design_options
@click.option(
    "--url", default=DEFAULT_URL, show_default=True, metavar="ADDRESS",
    help="The address at which raters will reach the server. The links begin with it.",
)  # fmt: skip
@click.option(
    "--format", type=click.Choice(["table", "json", "tsv", "markdown", "latex"]), default="table",
    help="How to print the links and the estimates. [default: table]",
)  # fmt: skip
@file_options
def create(files: Files, output: str, url: str, format: str, **options: Any) -> None:
    """Plan a campaign, and print a private link for each rater and for its owner.

    Each SYSTEM is a file of outputs or a folder of them, as for compare. One TOML file that
    describes the campaign may take their place; options then override what it says.

    \b
    Examples:
      mtgauge campaign create systems/ -s source.txt --protocol esa --raters 3 -o study.db
      mtgauge campaign create systems/ -s source.txt --adaptive --prefill marks.jsonl -o study.db
      mtgauge campaign create study.toml -o study.db
    """
    texts = {name: value for name, value in _drop_unset(vars(files)).items() if value is not False}
    design = _drop_unset(options)
    for labels in {"categories", "causes"} & design.keys():
        design[labels] = read_labels(design[labels], files.encoding)
    if len(files.systems) == 1 and files.systems[0].lower().endswith(".toml"):
        texts_in_file, design_in_file = read_design_file(texts.pop("systems")[0])
        texts, design = (
            texts_in_file | _from_command_line(texts),
            design | design_in_file | _from_command_line(design),
        )
        mark_unused([*vars(files), *design_in_file])
    after = design.pop("after", texts.pop("after", None))
    if after is not None and _from_command_line(texts):
        raise click.UsageError("--after brings its own texts. Leave out the other files.")
    if after is not None:
        mark_unused(vars(files))
    checked = Design(**design)
    created = create_from(after or read_inputs(**{"systems": (), **texts}), checked, output, url)
    Output(format, None).emit(
        data=created.to_dict,
        blocks=lambda: tables.created_blocks(created),
        flat=lambda: [tables.link_table(created), *tables.created_blocks(created)[:2]],
    )
    say("\nKeep the links: the file does not hold them. To begin, run:")
    say(f"  mtgauge campaign serve {shlex.quote(output)}")


@command.command(short_help="Serve a campaign to its raters.")
@_file_argument
@click.option("--host", default=DEFAULT_HOST, show_default=True, help="The address to listen on.")
@click.option(
    "--port", type=click.IntRange(0, 65535), metavar="N",
    help="The port to listen on; 0 takes any free one. [default: that of the links, if they lead "
    f"to this machine; else {DEFAULT_PORT}]",
)  # fmt: skip
def serve(file: str, host: str, port: int | None) -> None:
    """Serve the campaign in FILE until Ctrl-C. It can be stopped and started again at any time.

    \b
    Example:
      mtgauge campaign serve study.db
    """
    if not host:
        raise click.UsageError("--host is empty. Give an address; 0.0.0.0 stands for all.")
    end_progress()

    def greet(url: str) -> None:
        say(f"Serving {file} at {url}")
        say("Open it by the private links that `campaign create` printed. Ctrl-C stops it.")

    campaign.serve(file, host=host, port=port, ready=greet)


@command.command(short_help="Show the progress and the results so far.")
@_file_argument
@_exclude_option
@output_options
def status(file: str, exclude_rater: tuple[str, ...], output: Output) -> None:
    """Show the progress of the campaign in FILE, its results so far, and the verdict.

    \b
    Example:
      mtgauge campaign status study.db
    """
    if not _from_command_line({"exclude_rater": exclude_rater}):
        # The study file may also name raters of its other judgments.
        exclude_rater = tuple(name for name in rater_names(file) if name in exclude_rater)
    found = campaign.status(file, exclude_raters=exclude_rater)
    output.emit(data=found.to_dict, blocks=lambda: tables.status_blocks(found))


@command.command(short_help="Replay ratings, to see what a design and a budget would find.")
@judged_options(unlisted_option, unconfirmed_option)
@click.option(
    "--budget", required=True, type=click.IntRange(1), metavar="N",
    help="The most outputs that one simulated study may judge.",
)  # fmt: skip
@click.option(
    "--adaptive", is_flag=True,
    help="Simulate an adaptive campaign. Otherwise all systems are judged equally often.",
)  # fmt: skip
@margin_option
@click.option(
    "-m", "--metric", metavar="COLUMN",
    help="Read FILE as a table of metrics' scores, and use this metric's as the ratings.",
)  # fmt: skip
@click.option("--runs", default=DEFAULT_RUNS, show_default=True, help="How many studies to run.")
@click.option(
    "--alpha",
    default=DEFAULT_ALPHA,
    show_default=True,
    help="The accepted chance of a false claim.",
)
@click.option(
    "--unit", type=click.Choice(UNITS),
    help="The unit of the significance test. [default: document, if known]",
)  # fmt: skip
@seed_option
@output_options
def simulate(judged: Judged, metric: str | None, output: Output, **design: Any) -> None:
    """Simulate many studies, to see how often a budget finds the best system.

    Each FILE holds earlier judgments, in which all systems are rated on the same segments.

    \b
    Examples:
      mtgauge campaign simulate ratings.csv --budget 1200 --adaptive --documents documents.tsv
      mtgauge campaign simulate scores.tsv -m comet --budget 1200
    """
    ratings, documents = _read_ratings(judged, metric)
    result = campaign.simulate(ratings, documents=documents, **design)
    output.emit(data=result.to_dict, blocks=lambda: tables.simulation_blocks(result))


@command.command(short_help="Write the answers as JSON Lines, CSV, Excel or MQM TSV.")
@_file_argument
@output_option
@click.option(
    "--format", type=click.Choice(["jsonl", "csv", "xlsx", "mqm"]),
    help="The format to write. [default: by the ending of -o, which is .jsonl, .csv, .xlsx or "
    ".tsv; without -o, jsonl]",
)  # fmt: skip
@_exclude_option
def export(
    file: str, output: str | None, format: str | None, exclude_rater: tuple[str, ...]
) -> None:
    """Write the answers of the campaign in FILE, the latest for each item.

    No export is needed for the human commands or for --human, which read FILE itself.

    \b
    Example:
      mtgauge campaign export study.db -o judgments.csv
    """
    from mtgauge.human.formats.writing import WRITERS, write_judgments

    check_targets()
    if format == "xlsx" and output in (None, "-"):
        raise click.UsageError("--format xlsx needs a file to write: add -o FILE.xlsx.")
    if format is None and (output or "").lower().endswith((".txt", ".xlf", "xliff")):
        raise click.UsageError("Text and XLIFF hold post-edits: run `campaign export-edits`.")
    judgments = require_answers(file, exclude_rater)
    if output in (None, "-"):
        text = WRITERS[format or "jsonl"](judgments).removeprefix("\ufeff")
        Output("table", None).write_text(text.removesuffix("\n").split("\n"))
    else:
        write_judgments(judgments, str(output), format)
        say(f"Wrote {format_count(len(judgments), 'judgment')} to {output}")
    if any(row.tagged_post_edit for row in judgments):
        say("post_edit has the words alone. `campaign export-edits` writes the texts with tags.")


@command.command("export-edits", short_help="Write the post-edits as a table, as text or as XLIFF.")
@_file_argument
@click.option(
    "-o", "--output", required=True, metavar="FILE", type=NEW_FILE,
    help="The file to write: a table (.csv or .xlsx), text (.txt), or with --original XLIFF.",
)  # fmt: skip
@click.option("--original", metavar="FILE", help="Put the post-edits into a copy of this XLIFF.")
@click.option("--system", metavar="NAME", help="Write only this system's post-edits.")
@_exclude_option
def export_edits(
    file: str, output: str, original: str | None, system: str | None, exclude_rater: tuple[str, ...]
) -> None:
    """Write the post-edits of the campaign in FILE, with their tags, in the source's order.

    \b
    Example:
      mtgauge campaign export-edits study.db --original job.xlf -o edited.xlf
    """
    check_targets()
    count = campaign.export_edits(
        file, output, original=original, system=system, exclude_raters=exclude_rater
    )
    say(f"Wrote {format_count(count, 'post-edit')} to {output}")


@command.command("add-rater", short_help="Add a rater, and print the link.")
@_file_argument
@click.argument("name")
@click.option(
    "--share/--no-share", default=True,
    help="Take over a fair share of the others' open work. [default: --share]",
)  # fmt: skip
@_url_option
def add_rater(file: str, name: str, share: bool, url: str | None) -> None:
    """Add the rater NAME to the campaign in FILE, and print the link. The server may be running.

    \b
    Example:
      mtgauge campaign add-rater study.db rater4
    """
    link, items = campaign.add_rater(file, name, share=share, url=url)
    say(f"{name} has {format_count(items, 'item')}.")
    _print(link)


@command.command("replace-link", short_help="Revoke a link, and print a new one.")
@_file_argument
@click.argument("name")
@_url_option
def replace_link(file: str, name: str, url: str | None) -> None:
    """Replace the link of the rater NAME in the campaign FILE. The name "owner" is your own.

    The old link stops working, and the work done stays.

    \b
    Example:
      mtgauge campaign replace-link study.db owner
    """
    _print(campaign.replace_link(file, name, url=url))


@command.command("hand-on", short_help="Give one rater's unfinished work to another.")
@_file_argument
@click.argument("giver")
@click.argument("receiver")
def hand_on(file: str, giver: str, receiver: str) -> None:
    """Give the unanswered items of the rater GIVER to the rater RECEIVER, in the campaign FILE.

    Pages that GIVER's browser has already loaded stay with GIVER.

    \b
    Example:
      mtgauge campaign hand-on study.db rater2 rater4
    """
    _print(campaign.hand_on(file, giver, receiver))


@command.command(short_help="Take all open work from a rater who has dropped out.")
@_file_argument
@click.argument("name")
@_reassign_option
def withdraw(file: str, name: str, reassign: bool) -> None:
    """Take all open work from the rater NAME in the campaign FILE. The answers so far still count.

    \b
    Example:
      mtgauge campaign withdraw study.db rater2
    """
    _print(campaign.withdraw(file, name, reassign=reassign))


@command.command(short_help="Stop counting a rater's answers, and give that work out again.")
@_file_argument
@click.argument("name")
@_reassign_option
def exclude(file: str, name: str, reassign: bool) -> None:
    """Leave the rater NAME out of all results of the campaign in FILE. The answers stay there.

    \b
    Example:
      mtgauge campaign exclude study.db rater2
    """
    _print(campaign.exclude(file, name, reassign=reassign))


@command.command(short_help="Count an excluded rater's answers again.")
@_file_argument
@click.argument("name")
def include(file: str, name: str) -> None:
    """Count the answers of the excluded rater NAME in the campaign FILE again.

    Work that went to other raters stays with them.

    \b
    Example:
      mtgauge campaign include study.db rater2
    """
    campaign.include(file, name)
    _print(f"The answers of {name} count again.")


@command.command(short_help="Raise an adaptive campaign's budget, so that it goes on.")
@_file_argument
@click.option(
    "--budget", required=True, type=click.IntRange(1), metavar="N",
    help="The most outputs to judge in all, with those that are judged already.",
)  # fmt: skip
def extend(file: str, budget: int) -> None:
    """Raise the budget of the adaptive campaign in FILE. The server may be running.

    The campaign's test holds however long it runs, so you may do this after seeing the results.

    \b
    Example:
      mtgauge campaign extend study.db --budget 2000
    """
    budget = campaign.extend(file, budget)
    _print(f"The budget is now {budget:,} outputs. Raters who had finished must reload their page.")


def _print(result: object) -> None:
    Output("table", None).write(str(result))


def _read_ratings(
    judged: Judged, metric: str | None
) -> tuple[Mapping[str, Scores], Sequence[str] | None]:
    """Read people's scores under the first criterion or a `metric`'s, and the documents."""
    if metric is None:
        from mtgauge.human.alignment import number_ids

        scores = human.human_scores(number_ids(judged.read_judgments()), **judged.ratings.chosen)
        return next(iter(scores.values())), None  # which know their documents
    texts = {field.name: getattr(judged, field.name) for field in fields(Files)}
    study = StudyFiles(**texts, scores=judged.judgments).load()
    if not (named := metrics_named(metric, study.scores)):
        raise InputError(f"There are no scores of {metric!r}. {suggestion(metric, study.scores)}")
    return study.scores[named[0]], study.corpus.documents


def _drop_unset(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value not in (None, ())}


def _from_command_line(options: Mapping[str, Any]) -> dict[str, Any]:
    """Leave out the options that only the folder's study file gave."""
    origin, from_study = (
        click.get_current_context().get_parameter_source,
        ParameterSource.DEFAULT_MAP,
    )
    return {name: value for name, value in options.items() if origin(name) != from_study}
