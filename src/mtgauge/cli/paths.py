"""The parameters that name files, and the check of those to be written before any work is done."""

# os.path answers False where pathlib raises, as for a name that is too long.
# ruff: noqa: PTH110, PTH112, PTH113, PTH120, PTH121

import os
import re

import click

from mtgauge.exceptions import InputError

_PATH = re.compile(r"FILE|FOLDER|SYSTEM|SUITE|NBEST|MODEL|CAMPAIGN|\.INI")


class _Target(click.types.StringParamType):
    pass


# The types of the options that name a file to write.
NEW_FILE = _Target()
UPDATED_FILE = _Target()  # it may be one that the command reads


def names_a_path(param: click.Parameter) -> bool:
    """Whether its placeholder suggests so."""
    return isinstance(param, click.Argument) or bool(_PATH.search(param.metavar or ""))


def check_targets() -> None:
    """A mistyped folder would waste the running command's work, and a mistyped name lose a file."""
    ctx = click.get_current_context()
    params = [param for param in ctx.command.params if names_a_path(param)]
    for param in params:
        target = ctx.params[str(param.name)]
        if not isinstance(param.type, _Target) or target in (None, "-"):
            continue
        folder = os.path.dirname(target) or "."
        if os.path.isdir(target) or not os.path.isdir(folder):
            raise InputError(f"Cannot write {target}. Name a file in a folder that exists.")
        for other in params if param.type is NEW_FILE else ():
            if other is not param and _clashes(target, other, ctx.params[str(other.name)]):
                role = other.opts[-1] if isinstance(other, click.Option) else "an argument"
                raise InputError(
                    f"{param.opts[-1]} {target} would replace the file that is given as {role}. "
                    "Choose another name."
                )


def _clashes(target: str, other: click.Parameter, value: str | tuple[str, ...] | None) -> bool:
    if not os.path.exists(target):
        return isinstance(other.type, _Target) and value == target
    texts = value if isinstance(value, tuple) else [value or ""]
    paths = {path for text in texts for path in (text, *text.split("=", 1))}  # or NAME=FILE
    return any(os.path.isfile(path) and os.path.samefile(target, path) for path in paths)
