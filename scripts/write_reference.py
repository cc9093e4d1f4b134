"""Write docs/reference/ from the commands' help, the metrics' fields and the docstrings.

Run it after changing any of them. The tests fail while a page is out of date.
"""

import ast
import dataclasses
import inspect
import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

import click

import mtgauge
from mtgauge.cli import cli
from mtgauge.metrics.tables import describe
from mtgauge.phrases import join_names
from mtgauge.registry import BUILT_IN, metric_class

FOLDER = Path(__file__).parents[1] / "docs" / "reference"
MODULES = ["mtgauge", *(f"mtgauge.{name}" for name in (*mtgauge._PACKAGES, "compat.sacrebleu"))]
FEWEST_TO_SHARE = 4  # commands with the same option, before it is described once for all
FRONT_MATTER = """---
# Written by scripts/write_reference.py. Change the source, and run that.
search:
  boost: 0.3 # so that a search shows the topics' pages first
---"""

Option = tuple[str, str]  # its flags and its help


def pages() -> dict[str, str]:
    """Give the text of each page by its file's name."""
    writers = {"commands.md": commands_page, "metrics.md": metrics_page, "python.md": python_page}
    return {name: "\n\n".join([FRONT_MATTER, *write()]) + "\n" for name, write in writers.items()}


def commands_page() -> Iterator[str]:
    contexts = list(contexts_under(click.Context(cli, info_name="mtgauge")))
    uses = Counter(option for context in contexts for option in options_of(context))
    # Of several options with the same flags, only the commonest can go by its name alone.
    commonest = {flags: (flags, text) for (flags, text), _ in reversed(uses.most_common())}
    shared = [option for option in commonest.values() if uses[option] >= FEWEST_TO_SHARE]
    yield "# Commands"
    yield (
        "This page has what `--help` says of each command. Options that many commands take are "
        "described once, under [Shared options](#shared-options). Every option can also stand in "
        "the [study file](../study.md)."
    )
    for context in contexts:
        command, options = context.command, options_of(context)
        is_subcommand = context.parent and context.parent.parent
        yield f"{'###' if is_subcommand else '##'} {context.command_path}"
        usage = " ".join([context.command_path, *command.collect_usage_pieces(context)])
        yield f"```text\n{usage}\n```"
        yield from paragraphs(command.help or "")
        if own := [option for option in options if option not in shared]:
            yield option_table(own)
        if common := [long_flag(flags) for flags, text in options if (flags, text) in shared]:
            yield f"[Shared options](#shared-options): {', '.join(map(code, common))}."
    yield "## Shared options"
    yield option_table(sorted(shared, key=lambda option: long_flag(option[0])))


def contexts_under(context: click.Context) -> Iterator[click.Context]:
    """Give the context of a command, and those of all the commands below it."""
    yield context
    if isinstance(group := context.command, click.Group):
        for name in group.list_commands(context):
            yield from contexts_under(
                click.Context(group.get_command(context, name), context, name)
            )


def options_of(context: click.Context) -> list[Option]:
    options = [param for param in context.command.params if isinstance(param, click.Option)]
    return [record for option in options if (record := option.get_help_record(context))]


def long_flag(flags: str) -> str:
    return (re.findall(r"--[\w-]+", flags) or [flags])[0]


def option_table(options: list[Option]) -> str:
    rows = [[code(flags.replace("|", " / ")), prose(in_words(text))] for flags, text in options]
    return table(["Option", "Meaning"], rows)


def in_words(text: str) -> str:
    """Spell out the ranges in an option's help, which click writes as `1<=x<=9`."""
    text = re.sub(r"(-?\d+)<=x<=(\d+)(?:\.0)?", r"from \1 to \2", text)
    text = re.sub(r"(\d+)<=x<(\d+)", r"from \1 to below \2", text)
    return re.sub(r"\bx>=(\d+)", r"at least \1", text).replace("]  [", "; ")


def metrics_page() -> Iterator[str]:
    yield "# Metrics"
    yield (
        "This page has what `mtgauge metrics` says of each metric. Options follow the metric's "
        "name, as in `-m bleu:order=2,lowercase=true`. "
        "[Scoring](../scoring.md#specs-and-signatures) explains that form."
    )
    for metric in (describe(metric_class(name)) for name in BUILT_IN):
        needs = [f"the {need}" for need in metric["needs"]] or ["only the output"]
        needs += [f"the extra `{extra}`" for extra in (metric["extra"] or "").split(",") if extra]
        yield f"## {metric['name']}"
        yield (
            f"{prose(metric['summary'])} {'Higher' if metric['higher_is_better'] else 'Lower'} is "
            f"better. By default it needs {join_names(needs)}."
        )
        facts = {"Citation": metric["citation"], "Checked against": metric["checked_against"]}
        yield "\n".join(f"- {name}: {prose(fact)}." for name, fact in facts.items() if fact)
        if rows := list(map(metric_option_row, metric["options"])):
            yield table(["Option", "Default", "Meaning"], rows)
        if choices := metric["our_choices"]:
            yield "Where the paper leaves something open, or we depart from it, we chose this:"
            yield "\n".join(f"- {prose(choice)}" for choice in choices)


def metric_option_row(option: dict[str, Any]) -> list[str]:
    choices = f" (one of {', '.join(map(code, option['choices']))})" * bool(option["choices"])
    default = "" if option["default"] in (None, "none", '""', "[]") else code(option["default"])
    return [code(option["name"]), default, prose(option["help"]) + choices]


def python_page() -> Iterator[str]:
    yield "# Functions and classes"
    yield (
        "This page lists the public names of the library, which later releases keep. "
        "[Python](../python.md) shows how they work together. In the signatures, `Texts` is a "
        "list of strings or one string, and `References` are laid out as "
        "[that page says](../python.md#giving-texts). `Metrics` is a metric, its spec, or a list "
        "of those. `Array` is a NumPy array."
    )
    for module in map(import_module, MODULES):
        yield f"## Module {module.__name__}"
        yield from paragraphs(module.__doc__)
        for name in sorted(module.__all__, key=str.lower):
            thing = getattr(module, name)
            yield f"### {module.__name__}.{name}"
            yield f"```{{.python}}\n{declaration(name, thing)}\n```"
            yield from paragraphs(thing.__doc__ or "")
            if members := members_of(thing):
                yield table(["Member", "Meaning"], members)


def declaration(name: str, thing: Any) -> str:
    """Give the head of a function, or that of a class with its fields, as the source has it."""
    if not inspect.isclass(thing):
        return signature(f"def {name}", thing)
    if inspect.isfunction(thing.__init__) and not dataclasses.is_dataclass(thing):
        return signature(f"class {name}", thing.__init__)
    fields = {
        field.target.id: field_of(thing, field)
        for base in reversed(own_bases(thing))
        for field in syntax_of(base).body
        if isinstance(field, ast.AnnAssign) and not field.target.id.startswith("_")
    }
    return "\n    ".join([f"class {name}{':' * bool(fields)}", *fields.values()])


def field_of(thing: Any, field: ast.AnnAssign) -> str:
    """Give a class's field, with the value of its default where the source only names that."""
    if not isinstance(field.value, ast.Name | ast.Call):
        return ast.unparse(field)
    name = field.target.id
    default = getattr(thing, "_field_defaults", {}).get(name) or getattr(thing, name, ...)
    return f"{name}: {ast.unparse(field.annotation)} = {'...' if default is ... else repr(default)}"


def signature(head: str, function: Any) -> str:
    """Give the types as the source spells them, which is shorter than their values print."""
    syntax = syntax_of(function)
    nodes = [node for node in ast.walk(syntax.args) if isinstance(node, ast.arg)]
    types = {node.arg: ast.unparse(node.annotation) for node in nodes if node.annotation}
    parts: list[str] = []
    for name, own in inspect.signature(function).parameters.items():
        if own.kind is own.KEYWORD_ONLY and not any(part.startswith("*") for part in parts):
            parts.append("*")
        stars = {own.VAR_POSITIONAL: "*", own.VAR_KEYWORD: "**"}.get(own.kind, "")
        value = "..." if callable(own.default) else repr(own.default)
        default = "" if own.default is own.empty else f" = {value}"
        parts += [f"{stars}{name}: {types[name]}{default}"] if name in types else []
    result = f" -> {ast.unparse(syntax.returns)}" * (syntax.name != "__init__")
    if len(line := f"{head}({', '.join(parts)}){result}") <= 88:
        return line
    return "\n".join([f"{head}(", *(f"    {part}," for part in parts), f"){result}"])


def members_of(thing: Any) -> list[list[str]]:
    """List the public methods and properties of a class, each with its first paragraph."""
    names = {name for base in own_bases(thing) for name in vars(base) if not name.startswith("_")}
    rows = []
    for name in sorted(names):
        member = inspect.getattr_static(thing, name)
        if isinstance(member, property | cached_property):
            shown = name
        elif inspect.isfunction(member) or isinstance(member, classmethod | staticmethod):
            parameters = inspect.signature(getattr(thing, name)).parameters.values()
            own = [
                "**" * (p.kind is p.VAR_KEYWORD) + p.name for p in parameters if p.name != "self"
            ]
            shown = f"{name}({', '.join(own)})"
        else:
            continue
        summary = (inspect.getdoc(getattr(thing, name)) or "").partition("\n\n")[0]
        rows.append([code(shown), prose(summary)])
    return rows


def own_bases(thing: Any) -> list[type]:
    return [base for base in getattr(thing, "__mro__", ()) if base.__module__.startswith("mtgauge")]


def syntax_of(thing: Any) -> Any:
    return ast.parse(textwrap.dedent(inspect.getsource(thing))).body[0]


def paragraphs(text: str) -> Iterator[str]:
    """Turn a docstring into Markdown. Lines `name: meaning` make a list, and `\\b` keeps lines."""
    for paragraph in inspect.cleandoc(text).split("\n\n"):
        if paragraph.startswith(("\b", " ", ">>>")):
            yield f"```text\n{textwrap.dedent(paragraph.removeprefix(chr(8))).strip(chr(10))}\n```"
        elif paragraph.startswith("- "):
            yield "\n".join(f"- {prose(entry)}" for entry in paragraph[2:].split("\n- "))
        elif re.match(r"[a-z_, ]+: ", paragraph):
            entries = re.findall(
                r"^([a-z_, ]+): (.*(?:\n(?![a-z_][a-z_, ]*: ).*)*)", paragraph, re.M
            )
            yield "\n".join(f"- {code(names)}: {prose(meaning)}" for names, meaning in entries)
        elif paragraph:
            yield prose(paragraph)


def prose(text: str) -> str:
    """Put a text on one line with its flags as code, and escape what would be taken for markup."""
    flag = re.compile(r"(`[^`]*`)|(?<![\w-])--?[a-z][a-z-]*")
    parts = flag.sub(lambda found: found[1] or code(found[0]), " ".join(text.split())).split("`")
    parts[::2] = [re.sub(r"([\\*|]|\b_|_\b)", r"\\\1", p).replace("<", "&lt;") for p in parts[::2]]
    return "`".join(parts)


def code(text: str) -> str:
    return f"`{text}`"


def table(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for name, text in pages().items():
        (FOLDER / name).write_text(text, encoding="utf-8")
