"""How commands share options, so that each means the same everywhere.

A decorator adds a family of options and hands the command one object for them all.
"""

from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from typing import Any, TypeAlias

import click

Decorator: TypeAlias = Callable[[Callable[..., Any]], Callable[..., Any]]


def together(*options: Decorator) -> Decorator:
    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def family(name: str, holder: Any, *options: Decorator) -> Decorator:
    """Add `options`, and pass their values as the argument `name`, in the dataclass `holder`.

    A field of `holder` that has no option keeps its default.
    """

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(command)
        def gather(**arguments: Any) -> Any:
            values = {f.name: arguments.pop(f.name) for f in fields(holder) if f.name in arguments}
            return command(**arguments, **{name: holder(**values)})

        return together(*options)(gather)

    return decorate


seed_option = click.option(
    "--seed", type=click.IntRange(min=0), default=12345, show_default=True, metavar="N",
    help="The same seed gives the same result.",
)  # fmt: skip
