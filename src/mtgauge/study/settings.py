"""The TOML files that users write: a study file, and a campaign's design. Both are read here."""

import os
from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, get_type_hints

from mtgauge.exceptions import InputError
from mtgauge.io.detection import open_input
from mtgauge.io.options import ReadOptions
from mtgauge.phrases import suggestion
from mtgauge.text.language import parse_language

FORMAT = 1

# Other names of keys. Most are those of options that may be repeated.
_ALIASES = {
    "human": "judgments",
    **{
        key.removesuffix("s"): key
        for key in (
            *("references", "reference_columns", "system_columns"),
            *("metrics", "error_weights", "suites"),
        )
    },
    "score_tables": "scores",
    "excluded": "exclude_rater",
}
_PATHS = """systems references source documents test_set scores judgments post_edits items after
prefill"""
_FILE_VALUES = ("input_format", "delimiter", "header_row")


def read_settings(path: str) -> dict[str, Any]:
    """Read the file's table, without its key `format`, which is 1 if it is left out."""
    import tomllib

    try:
        with open_input(path, ReadOptions(input_format="text")) as file:
            table = tomllib.loads(file.text())
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(
            f"{path} is not valid TOML: {error}. Put text in quotes, and a Windows path in "
            "'single quotes'."
        ) from None
    if (version := table.pop("format", 1)) != FORMAT:
        raise InputError(
            f"{path} has format = {version!r}, and this release of mtgauge reads format {FORMAT}. "
            "Upgrade mtgauge; an output format belongs in a command's own table."
        )
    return table


def key_name(key: str) -> str:
    """Give the one name of a key that may be written with dashes, or in the singular."""
    name = key.replace("-", "_")
    return _ALIASES.get(name, name)


def entries(value: Any) -> list[Any]:
    """Make a list of a list, of one value alone, or of a table, whose entries become NAME=VALUE."""
    if isinstance(value, Mapping):
        return [f"{name}={each}" for name, own in value.items() for each in entries(own)]
    return list(value) if isinstance(value, list | tuple) else [value]


def check_settings(table: Mapping[str, Any], place: str, *shapes: type) -> dict[str, Any]:
    """Check keys and values against the fields of the classes `shapes`."""
    import msgspec

    types = {name: hint for shape in shapes for name, hint in get_type_hints(shape).items()}
    checked = {}
    for key, value in table.items():
        if (name := key_name(key)) not in types:
            raise InputError(f"{place}: there is no key {key!r}. {suggestion(key, types)}")
        takes_list = getattr(types[name], "__origin__", None) in (list, Sequence)
        try:
            checked[name] = entries(value) if takes_list else value
            msgspec.convert(checked[name], types[name])
        except msgspec.ValidationError as error:
            raise InputError(f"{place}: {key} is {value!r:.60}. {error}. Correct it.") from None
    return checked


def locate_paths(settings: Mapping[str, Any], path: str) -> dict[str, Any]:
    """Make the paths among the settings start at the folder of the file that has them."""
    folder = Path(path).parent

    def locate(entry: str) -> str:
        name, equals, rest = entry.partition("=")
        is_named = equals and not os.path.lexists(folder / entry)
        return f"{name}={folder / rest}" if is_named else str(folder / entry)

    located = dict(settings)
    for key in located.keys() & _PATHS.split():
        value = located[key]
        if key != "test_set" or os.path.lexists(folder / value):  # else a name, as wmt22
            located[key] = list(map(locate, value)) if isinstance(value, list) else locate(value)
    for key in located.keys() & _FILE_VALUES:
        values = map(str, entries(located[key]))
        located[key] = [f"{folder}/{each}" if "=" in each[:-1] else each for each in values]
    return located


def wanted_listed(pairs: Sequence[dict[str, Any]], language: str | None) -> list[dict[str, Any]]:
    """Keep those of a study file's pairs that `language` names."""
    if not pairs or language is None:
        return list(pairs)
    from mtgauge.io.languages import choose_pairs

    wanted = choose_pairs(_by_code(pairs), language, "the study file")
    return [pair for pair, code in zip(pairs, _by_code(pairs), strict=True) if code in wanted]


def the_listed_pair(pairs: Sequence[dict[str, Any]], language: str | None) -> dict[str, Any]:
    from mtgauge.io.languages import choose_one

    found = _by_code(pairs)
    return pairs[list(found).index(choose_one(found, language, "the study file"))]


def _by_code(pairs: Sequence[dict[str, Any]]) -> dict[str, str]:
    from mtgauge.io.languages import pair_code

    found = {pair_code(*parse_language(own["language"])): own["language"] for own in pairs}
    if len(found) < len(pairs):
        raise InputError("The study file lists one language pair twice. Keep one.")
    return found


def has_answers(campaign: object) -> bool:
    """Say whether a study's campaign counts as its judgments, which it does once it has some."""
    is_there = isinstance(campaign, str) and Path(campaign).is_file()
    # By name, as for reading it: a campaign stands above a study, and owns its SQL.
    return is_there and import_module("mtgauge.campaign.export").has_answers(campaign)
