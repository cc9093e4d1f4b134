"""Single options of a family, for the commands that have no use for all of it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import click

from mtgauge.cli.measure_options import Measures, measure_options
from mtgauge.cli.options import Decorator, family


def borrowed(options: Decorator, *names: str) -> Decorator:
    """Adds those of the `options` whose parameters have these `names`."""
    lent = {p.name: p for p in click.command()(options(lambda **_: None)).params}

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        # Where click's own decorators leave their parameters, the last first.
        vars(command).setdefault("__click_params__", []).extend(lent[n] for n in reversed(names))
        return command

    return decorate


@dataclass(frozen=True, kw_only=True)
class Running:
    normalize: str | None
    workers: int | None
    cluster: str | None
    device: str
    batch_tokens: int | None
    cache: str | None
    no_cache: bool

    @property
    def keywords(self) -> dict[str, Any]:
        """As the library's functions take them."""
        execution = Measures((), (), (), **vars(self)).execution
        return {"normalize": self.normalize, "execution": execution}


running_options = family("running", Running, borrowed(measure_options, *Running.__annotations__))
