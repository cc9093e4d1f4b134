"""What the shell offers for values that the commands check themselves."""

import re

import click

from mtgauge.cli.paths import names_a_path
from mtgauge.registry import metric_names


def prepare_for_completion(command: click.Command) -> None:
    """Give each parameter of plain text the type that its placeholder suggests."""
    for subcommand in command.commands.values() if isinstance(command, click.Group) else ():
        prepare_for_completion(subcommand)
    for param in command.params:
        placeholder = param.metavar or ""
        if not isinstance(param.type, click.types.StringParamType):
            continue
        if placeholder == "SPEC":
            param.type = click.Choice(metric_names())
        elif names_a_path(param):
            param.type = click.Path()
        elif choices := re.fullmatch(r"\[(.+\|.+)\]", placeholder):
            param.type = click.Choice(choices[1].split("|"))
