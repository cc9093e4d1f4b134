"""The option that makes a command's metrics human-targeted."""

from collections.abc import Sequence
from pathlib import Path

import click

from mtgauge.cli.measure_options import Measures
from mtgauge.exceptions import InputError
from mtgauge.formats.files import display_name
from mtgauge.formats.inputs import Inputs, line_up, read_inputs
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
    from mtgauge.scoring.post_edits import check_owners

    post_edits: dict[str, list[Sequence[str]]] = {}
    for argument in arguments:
        system, path = _system_and_path(argument, list(inputs.systems))
        lines = _read(path, inputs, encoding)
        if system in inputs.systems:
            lines = _lined_up(lines, display_name(path), inputs.systems[system], system)
        post_edits.setdefault(system, []).append(lines)
    check_owners(inputs.systems, post_edits)
    return post_edits


def _read(path: str, inputs: Inputs, encoding: str | None) -> Sequence[str]:
    """The file's only translation, in any format; by id where both it and the outputs have ids."""
    edited = read_inputs([f"the post-edit={path}"], encoding=encoding)
    texts, *others = edited.systems.values()
    if others:
        raise InputError(
            f"--post-edit {path} holds several translations. Write one out with mtgauge extract."
        )
    if not (inputs.ids and edited.ids) or list(inputs.ids) == list(edited.ids):
        return texts
    by_id = dict(zip(edited.ids, texts, strict=True))
    if len(by_id) < len(texts) or set(inputs.ids) != set(by_id):
        raise InputError(
            f"--post-edit {path} has other ids than the output, or repeats some. Give a post-edit "
            "for each of the output's ids."
        )
    return [by_id[id] for id in inputs.ids]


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


def _lined_up(
    lines: Sequence[str], name: str, outputs: Sequence[str], system: str
) -> Sequence[str]:
    """Blank lines at the end of the output may be missing from the post-edit, and the reverse."""
    lines = line_up({f"the output of {system}": outputs, name: lines})[name]
    return [*lines, *[""] * (len(outputs) - len(lines))] if len(lines) < len(outputs) else lines
