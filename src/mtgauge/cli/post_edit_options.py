"""The option that makes a command's metrics human-targeted."""

from collections.abc import Sequence
from pathlib import Path

import click

from mtgauge.cli.measure_options import Measures
from mtgauge.exceptions import InputError
from mtgauge.formats.inputs import Inputs
from mtgauge.scores import ScoresByMetric

post_edit_option = click.option(
    "--post-edit", "post_edits", multiple=True, metavar="[SYSTEM=]FILE",
    help="A post-edit of a system's output, as its reference: TER becomes HTER, and is the default "
    "metric. Repeat for several systems or editors.",
)  # fmt: skip


def targeted_scores(
    arguments: Sequence[str], inputs: Inputs, measures: Measures, encoding: str | None
) -> ScoresByMetric:
    """The scores of the chosen metrics against the post-edits that `arguments` name."""
    from mtgauge.scoring.post_edits import score_post_edits

    return score_post_edits(
        inputs.systems,
        read_post_edits(arguments, inputs, encoding),
        inputs.corpus,
        measures.metrics or ["ter"],
        normalize=measures.normalize,
        execution=measures.execution,
    )


def read_post_edits(
    arguments: Sequence[str], inputs: Inputs, encoding: str | None
) -> dict[str, list[Sequence[str]]]:
    """For each system, a whole post-edit from each editor."""
    from mtgauge.formats.post_edit import read_post_edit
    from mtgauge.scoring.post_edits import check_owners

    post_edits: dict[str, list[Sequence[str]]] = {}
    for argument in arguments:
        system, path = _system_and_path(argument, list(inputs.systems))
        lines = read_post_edit(path, inputs, system, encoding) if system in inputs.systems else []
        post_edits.setdefault(system, []).append(lines)
    check_owners(inputs.systems, post_edits)
    return post_edits


def _system_and_path(argument: str, systems: Sequence[str]) -> tuple[str, str]:
    for system in systems:
        if argument.startswith(f"{system}="):
            return system, argument.removeprefix(f"{system}=")
    name, equals, path = argument.partition("=")
    if equals and not Path(argument).exists():
        return name, path
    if len(systems) != 1:
        raise InputError(
            f"--post-edit {argument}: a post-edit belongs to one system's output. Say whose it is: "
            f"--post-edit {systems[0] if systems else 'SYSTEM'}={argument}"
        )
    return systems[0], argument
