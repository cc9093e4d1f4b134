"""What the shell offers for values that the commands check themselves."""

import re

import click

from mtgauge.registry import metric_names

_PATH = re.compile(r"FILE|FOLDER|SYSTEM|SUITE|NBEST|MODEL|CAMPAIGN|\.INI")


def prepare_for_completion(command: click.Command) -> None:
    """Give each parameter of plain text the type that its placeholder suggests."""
    for subcommand in command.commands.values() if isinstance(command, click.Group) else ():
        prepare_for_completion(subcommand)
    for param in command.params:
        placeholder = param.metavar or ""
        if param.type is not click.STRING:
            continue
        if placeholder == "SPEC":
            param.type = click.Choice(metric_names())
        elif _PATH.search(placeholder) or isinstance(param, click.Argument):
            param.type = click.Path()
        elif choices := re.fullmatch(r"\[(.+\|.+)\]", placeholder):
            param.type = click.Choice(choices[1].split("|"))
