"""TOML files that users write: the study file, and a campaign's design."""

import tomllib
from typing import Any

from mtgauge.exceptions import InputError
from mtgauge.io.lines import read_lines


def read_toml(path: str, format: int) -> dict[str, Any]:
    """The file's table, without its key `format`, which is 1 if it is left out."""
    try:
        table = tomllib.loads("\n".join(read_lines(path)))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(
            f"{path} is not valid TOML: {error}. Put text in quotes, and a Windows path in "
            "'single quotes'."
        ) from None
    if (version := table.pop("format", 1)) != format:
        raise InputError(
            f"{path} has format = {version!r}, and this release of mtgauge reads format {format}. "
            "Upgrade mtgauge; an output format belongs in a command's own table."
        )
    return table
