"""The syntax of metric specs and signatures: `name:option=value,...|fact=value|...`.

The name may be `module:Class`. A list is bracketed. A value that holds one of `,|[]` is quoted,
with its own quotes doubled.
"""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from mtgauge.exceptions import InputError

# A quote opens a string only at the start of a value, so a path may hold an apostrophe.
_PIECE = re.compile(r"""(?<![^=\[,])(?:"(?:[^"]|"")*"|'(?:[^']|'')*')|.""", re.DOTALL)
# A class of the user's own, as module:Class or file.py:Class, and what parts it from its options.
_OWN_CLASS = re.compile(r"\s*([\w.]+|[^=,|]+\.py):([A-Z_]\w*)\s*(?:[:,]|$)")
_NEEDS_QUOTES = re.compile(r"""[,|\[\]"]|^['\s]|\s$|^$|='""")
_LONGEST_NAME = 40


class Spec(NamedTuple):
    """The values are as written; `unquote` and `split_list` read them."""

    name: str
    options: dict[str, str]
    facts: dict[str, str]


def parse_spec(text: str) -> Spec:
    spec, *facts = _split(text.strip(), "|")
    name, _, options = spec.partition(":")
    if own := _OWN_CLASS.match(spec):
        name, options = f"{own[1]}:{own[2]}", spec[own.end() :]
    return Spec(
        name.strip(),
        _assignments(_split(options, ",") if options.strip() else [], text),
        {key: unquote(value) for key, value in _assignments(facts, text).items()},
    )


def without_facts(signature: str) -> str:
    return signature.partition("|")[0]


def short_name(spec: str, among: Iterable[str]) -> str:
    """For headings and sentences. A long spec keeps only the options that set it apart."""
    if len(plain := without_facts(spec)) <= _LONGEST_NAME:
        return plain
    try:
        name, own, _ = parse_spec(plain)
        is_namesake = re.compile(rf"{re.escape(name)}([:,|]|$)").match
        namesakes = [parse_spec(s).options for s in among if is_namesake(s)]
    except InputError:  # no spec, but the title of a column of scores
        return plain
    kept = [f"{k}={v}" for k, v in own.items() if any(other.get(k) != v for other in namesakes)]
    return f"{name}:{','.join(kept)}" if kept else name


def format_spec(name: str, options: Mapping[str, object]) -> str:
    assignments = ",".join(f"{key}={format_value(value)}" for key, value in options.items())
    return f"{name}:{assignments}" if assignments else name


def format_signature(spec: str, facts: Mapping[str, object]) -> str:
    return "|".join([spec, *[f"{key}={format_value(value)}" for key, value in facts.items()]])


def format_value(value: object) -> str:
    if type(value) is int or (type(value) is str and value.replace(".", "").isalnum()):
        return str(value)  # as nearly all are, in every signature
    if value is None or isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, tuple | list):
        return f"[{','.join(map(format_value, value))}]"
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    text = str(value)
    if _NEEDS_QUOTES.search(text):
        return '"{}"'.format(text.replace('"', '""'))
    return text


def unquote(value: str) -> str:
    if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'":
        return value[1:-1].replace(value[0] * 2, value[0])
    return value


def split_list(value: str) -> list[str]:
    """The items of `[a,b:x=1,y=2]`. A bare `y=2` is an option of the spec before it."""
    if not (value.startswith("[") and value.endswith("]")):
        return [value]
    items: list[str] = []
    for item in filter(None, map(str.strip, _split(value[1:-1], ","))):
        if items and ":" in items[-1] and re.match(r"[\w-]+=", item):
            items[-1] += f",{item}"
        else:
            items.append(item)
    return items


def _split(text: str, separator: str) -> list[str]:
    """Split outside quotes and brackets."""
    if not re.search(r"""[\[\]"']""", text):
        return text.split(separator)
    parts, depth = [""], 0
    for piece in _PIECE.findall(text):
        depth += (piece == "[") - (piece == "]")
        if piece == separator and depth == 0:
            parts.append("")
        else:
            parts[-1] += piece
    if depth != 0:
        raise InputError(f"The brackets in {text!r} do not match. Close them, or quote the value.")
    return parts


def _assignments(items: list[str], text: str) -> dict[str, str]:
    values: dict[str, str] = {}
    for item in items:
        key, equals, value = map(str.strip, item.partition("="))
        if not equals or not key:
            raise InputError(
                f"Cannot read {item!r} in the metric {text!r}. Write name:option=value,... as in "
                "bleu:order=2,lowercase=true, and give each metric its own -m."
            )
        if key in values:
            raise InputError(f"The metric {text!r} sets {key} twice. Keep one.")
        values[key] = value
    return values
