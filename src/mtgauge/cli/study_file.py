"""The study file, whose values become the defaults of a command's arguments and options."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from functools import partial
from typing import Any, NamedTuple, NoReturn

import click
from click.core import ParameterSource

from mtgauge.cli.session import say
from mtgauge.exceptions import InputError
from mtgauge.phrases import join_names, suggestion
from mtgauge.study import read_listed_pairs
from mtgauge.study.settings import (
    entries,
    has_answers,
    key_name,
    read_settings,
    the_listed_pair,
    wanted_listed,
)
from mtgauge.testsets.files import Files

_USED = "mtgauge.study"  # in click's `meta`: the key that gave each parameter its value
_PAIRS, _GIVEN = "mtgauge.pairs", "mtgauge.given"  # the listed pairs; the command line's values

# The keys at the top of the file. Each is the name of a parameter in the commands that take it.
_DIRECTIONS = ["lower_is_better", "higher_is_better"]
_TEXTS = [field.name for field in fields(Files) if field.name not in _DIRECTIONS]
_MEASURES = """metrics scores normalize workers cluster device batch_tokens cache no_cache
concurrency max_requests glossary""".split()  # noqa: SIM905
_PEOPLE = """judgments items scale error_weights criterion exclude_rater unlisted unconfirmed words
pass_at""".split()  # noqa: SIM905
KEYS = [*_TEXTS, *_DIRECTIONS, *_MEASURES, *_PEOPLE, "suites", "seed", "alpha"]
# The commands that work on the study's test set. In others, as in tune, -r is another text.
_KEYS_BY_COMMAND = {
    **dict.fromkeys(["score", "compare", "leaderboard", "errors", "human", "meta"], KEYS),
    "annotate": [*_TEXTS, *_MEASURES],
    "align": [*_TEXTS, "normalize"],
    "confidence": [*_TEXTS, *_PEOPLE, "seed"],
    "campaign create": [*_TEXTS, "seed"],
    "campaign simulate": KEYS,
    "campaign status": ["exclude_rater"],
    "suite extract": _TEXTS,
    "resegment": _TEXTS,
}


class _Setting(NamedTuple):
    """`key` is as the file has it, for messages."""

    key: str
    value: Any


def apply_study(
    ctx: click.Context,
    file: str,
    named: click.Command,
    rest: Sequence[str],
    commands: Sequence[str],
) -> None:
    """Set the defaults of the `named` command, or of its subcommand that begins the `rest` of the
    arguments. At the end, say which were used."""
    siblings = named.commands if isinstance(named, click.Group) else {}
    command = siblings.get(rest[0], named) if rest else named
    words = [str(each.name) for each in dict.fromkeys([named, command])]
    table = read_settings(file)
    tables = {key: v for key, v in table.items() if key in commands and isinstance(v, dict)}
    top = {key: value for key, value in table.items() if key not in (*tables, "pairs")}
    shared = _shared(top, file, commands)
    ctx.meta[_PAIRS] = pairs = read_listed_pairs(table, file)
    ctx.meta[_GIVEN] = given = _given(command, rest[len(words) - 1 :]) if pairs else {}
    if pairs and "systems" in _keys_of(words) and not given.get("systems"):
        language = given.get("language") or top.get("language")
        is_for_all = words == ["leaderboard"] or (words == ["compare"] and language is None)
        if not is_for_all or len(pairs) == 1:
            number = pairs.index(the_listed_pair(pairs, language))
            own = table["pairs"][number]
            shared |= _shared({"language": own} if isinstance(own, str) else own, file, commands)
            ctx.meta[_PAIRS] = []
    settings = _from_shared(shared, tables.get("campaign", {}), words)
    settings |= _from_tables(tables.get(words[0], {}), words, command, siblings, file)
    used: dict[str, str] = ctx.meta.setdefault(_USED, {})
    defaults: dict[str, Any] = {
        str(param.name): partial(_value, param, settings[str(param.name)], file, used)
        for param in command.params
        if param.name in settings
    }
    for word in reversed(words):
        defaults = {word: defaults}
    ctx.default_map = defaults
    ctx.call_on_close(partial(_say_used, file, used))


def listed_pairs() -> list[dict[str, Any]]:
    """Give the study file's pairs to compare, without the values that the command line gives."""
    ctx = click.get_current_context()
    given = ctx.meta.get(_GIVEN, {})
    if given.get("systems") or not ctx.meta.get(_PAIRS):
        return []
    ctx.meta[_USED]["pairs"] = "pairs"
    return [
        {key: value for key, value in pair.items() if key == "language" or not given.get(key)}
        for pair in wanted_listed(ctx.meta[_PAIRS], ctx.params["language"])
    ]


def _given(command: click.Command, arguments: Sequence[str]) -> dict[str, Any]:
    """Look ahead at the command line. Its faults are for the real parse to report."""
    with command.make_context(command.name, list(arguments), resilient_parsing=True) as ctx:
        return {
            name: value
            for name, value in ctx.params.items()
            if ctx.get_parameter_source(name) is ParameterSource.COMMANDLINE
        }


def _keys_of(words: Sequence[str]) -> Sequence[str]:
    return _KEYS_BY_COMMAND.get(" ".join(words)) or _KEYS_BY_COMMAND.get(words[0], [])


def mark_unused(parameters: Iterable[str]) -> None:
    """The command has no use for what the study file gave these."""
    for name in parameters:
        click.get_current_context().meta.get(_USED, {}).pop(name, None)


def _say_used(file: str, used: Mapping[str, str]) -> None:
    if used:
        say(f"Taken from {file}: {join_names(dict.fromkeys(used.values()))}.")


def _shared(table: Mapping[str, Any], file: str, commands: Sequence[str]) -> dict[str, _Setting]:
    settings = {}
    for key, value in table.items():
        name = key_name(key)
        if name not in KEYS:
            known = [*KEYS, *map("[{}]".format, commands)]
            raise InputError(f"{file}: there is no key {key!r}. {suggestion(key, known)}")
        settings[name] = _Setting(key, value)
    return settings


def _from_shared(
    shared: Mapping[str, _Setting], campaign: Mapping[str, Any], words: Sequence[str]
) -> dict[str, _Setting]:
    keys = _keys_of(words)
    settings = {name: setting for name, setting in shared.items() if name in keys}
    if "judgments" in keys and "judgments" not in shared and (file := campaign.get("file")):
        if has_answers(file):
            settings["judgments"] = _Setting("campaign.file", file)
        elif words[0] == "human":
            settings["judgments"] = _Setting("campaign.file", partial(_refuse_unanswered, file))
    if words[0] == "human" and {"scores", "lower_is_better"} <= shared.keys():
        settings["lower_is_better"] = _lower_in_judgments(shared)
    if words[0] == "suite" and words[-1] != "extract" and "suites" in shared:
        settings |= _of_suite(shared["suites"])
    return settings


def _lower_in_judgments(shared: Mapping[str, _Setting]) -> _Setting:
    """Keep the directions that `compare` applies to the judgments, as `human` reads no scores."""
    from mtgauge.io.score_rows import specific_names

    lower, scores = shared["lower_is_better"], entries(shared["scores"].value)
    if "judgments" in shared and any(path in scores for path in entries(shared["judgments"].value)):
        return lower
    return lower._replace(value=specific_names(map(str, entries(lower.value))))


def _refuse_unanswered(campaign: object) -> NoReturn:
    raise InputError(
        f"The study's campaign {campaign} has no answers yet. Run this once the raters have begun, "
        "or name a FILE of judgments."
    )


def _of_suite(suites: _Setting) -> dict[str, _Setting]:
    """The first suite; and the outputs of that one, or of the one that the command line names."""
    pairs = [str(entry).partition("=") for entry in entries(suites.value)]

    def outputs() -> list[str] | None:
        chosen = click.get_current_context().params.get("suite")
        return [systems for suite, _, systems in pairs if suite == chosen and systems] or None

    first = {"suite": suites._replace(value=pairs[0][0])} if pairs else {}
    return first | {"systems": suites._replace(value=outputs)}


def _from_tables(
    table: Mapping[str, Any],
    words: Sequence[str],
    command: click.Command,
    siblings: Mapping[str, click.Command],
    file: str,
) -> dict[str, _Setting]:
    """A group's table is for each subcommand that has the option, and a subcommand's beats it."""
    own = table.get(words[-1]) if siblings else None
    found = [
        (words[:1], k, v) for k, v in table.items() if not (k in siblings and isinstance(v, dict))
    ]
    found += [(words, key, value) for key, value in own.items()] if isinstance(own, dict) else []
    names, settings = _names(command), {}
    if list(words) == ["campaign", "create"]:
        names["file"] = "output"
    for place, key, value in found:
        others = [] if len(place) > 1 else siblings.values()
        known = {*names, *(name for other in others for name in _names(other))}
        plain = key.replace("-", "_")
        if plain not in known and (plain := key_name(key)) not in known:
            remedy = suggestion(key, sorted(known))
            raise InputError(f"{file}: [{'.'.join(place)}] has no key {key!r}. {remedy}")
        if plain in names:
            settings[names[plain]] = _Setting(".".join([*place, key]), value)
    return settings


def _names(command: click.Command) -> dict[str, str]:
    """What a parameter may be called in the file, and what the command calls it."""
    names: dict[str, str] = {}
    for param in command.params:
        flags = [flag[2:].replace("-", "_") for flag in param.opts if flag.startswith("--")]
        names |= dict.fromkeys(flags or [str(param.name)], str(param.name))
    return {key_name(flag): name for flag, name in names.items()} | names


def _value(param: click.Parameter, setting: _Setting, file: str, used: dict[str, str]) -> Any:
    """Called only if the command line leaves the parameter out."""
    value = setting.value() if callable(setting.value) else setting.value
    values = [] if value is None else entries(value)
    is_flag = isinstance(param, click.Option) and param.is_flag
    takes_list = param.multiple or param.nargs == -1
    place = f"{file}: {setting.key} is {value!r:.60}."
    if any(
        isinstance(entry, bool) != is_flag or isinstance(entry, list | dict) for entry in values
    ):
        raise InputError(f"{place} Give {'true or false' if is_flag else 'a text or a number'}.")
    if param.name == "raters" and isinstance(value, list):
        values = [",".join(map(str, values))]
    if not takes_list and len(values) != 1:
        raise InputError(f"{place} Give one value, as on the command line.")
    texts = [entry if is_flag else str(entry) for entry in values]
    try:
        for text in texts:
            param.type.convert(text, None, None)
    except click.BadParameter as error:
        raise InputError(f"{place} {error.message}") from None
    used[str(param.name)] = setting.key
    return texts if takes_list else texts[0]
