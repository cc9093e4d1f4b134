"""Reading files of log-probabilities, tags and ratings, which have one line for each segment."""

import json
import math
from collections.abc import Sequence
from typing import NamedTuple

from mtgauge.exceptions import InputError
from mtgauge.io.files import display_name
from mtgauge.io.lines import read_lines
from mtgauge.io.options import ReadOptions
from mtgauge.io.reading import read_table
from mtgauge.io.table import parse_number
from mtgauge.phrases import format_count, suggestion
from mtgauge.text.columns import without_blank_end

_KEYS = ("log_probabilities", "logprobs", "token_logprobs")
_TAGS = {"OK": False, "BAD": True, "0": False, "1": True}


class TokenScores(NamedTuple):
    """The natural log-probabilities that a model gave to the tokens of one output.

    `values` has one for each of the `tokens`, or for each of the output's words if `tokens` is
    None. One more may follow for the end of the sentence. `place` names their file and line in
    error messages.
    """

    values: Sequence[float]
    tokens: Sequence[str] | None = None
    place: str = ""


def read_log_probabilities(
    path: str, tokens: str | None = None, segments: int = 0, encoding: str | None = None
) -> list[TokenScores]:
    """Read JSON Lines, or lines of numbers with the file of their `tokens`."""
    lines, name = _lines(path, segments, encoding), display_name(path)
    places = [f"{name}, line {number}" for number in range(1, len(lines) + 1)]
    if lines and lines[0].lstrip().startswith("{"):
        if tokens is not None:
            raise InputError(f"{name} holds its own tokens. Leave out --tokens.")
        return list(map(_from_json, lines, places))
    pieces = None if tokens is None else _lines(tokens, 0, encoding)
    if pieces is not None and len(pieces) > len(lines):
        raise InputError(
            f"{name} has {format_count(len(lines), 'line')}, but {tokens} has {len(pieces):,}. "
            "Give both one line a segment."
        )
    rows = None if pieces is None else pieces + [""] * (len(lines) - len(pieces))
    return [
        TokenScores(_numbers(line, place), None if rows is None else rows[n].split(), place)
        for n, (line, place) in enumerate(zip(lines, places, strict=True))
    ]


def read_tags(path: str, segments: int = 0, encoding: str | None = None) -> list[list[bool]]:
    """Read a line of OK and BAD for each segment. True means BAD."""
    rows = []
    for number, line in enumerate(_lines(path, segments, encoding), 1):
        if wrong := [tag for tag in line.upper().split() if tag not in _TAGS]:
            raise InputError(
                f"{display_name(path)}, line {number}: {wrong[0][:40]!r} is no tag. Write OK or "
                "BAD, with spaces between."
            )
        rows.append([_TAGS[tag] for tag in line.upper().split()])
    return rows


def tag_line(tags: Sequence[bool]) -> str:
    return " ".join("BAD" if is_bad else "OK" for is_bad in tags)


def read_segment_numbers(
    path: str, column: str | None = None, segments: int = 0, encoding: str | None = None
) -> list[float | None]:
    """Read one number a line, or the `column` of a table that has a row for each segment."""
    if column is None:
        lines = enumerate(_lines(path, segments, encoding), 1)
        return [parse_number(line.strip(), f"{display_name(path)}, line {n}") for n, line in lines]
    table = read_table(path, [column], ReadOptions(encoding=encoding)).bind("ratings", column)
    if not table.bound:
        remedy = suggestion(column, table.header) if table.header else "Check its first line."
        raise InputError(f"{table.name} has no column {column!r}. {remedy}")
    return table.numbers(table.optional("ratings"))


def _lines(path: str, segments: int, encoding: str | None) -> list[str]:
    return without_blank_end(read_lines(path, encoding), segments)


def _numbers(line: str, place: str) -> list[float]:
    try:
        return [float(cell) for cell in line.split()]
    except ValueError:
        numbers = [parse_number(cell, place) for cell in line.split()]
        return [math.nan if number is None else number for number in numbers]


def _from_json(line: str, place: str) -> TokenScores:
    try:
        record = json.loads(line)
        values, tokens = next(record[key] for key in _KEYS if key in record), record.get("tokens")
        if all(type(value) in (int, float) for value in values) and (
            tokens is None or (isinstance(tokens, list) and all(type(t) is str for t in tokens))
        ):
            return TokenScores(list(map(float, values)), tokens, place)
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError, StopIteration):
        pass
    raise InputError(
        f'{place}: write one object a line, as in {{"tokens": ["Yes", "."], '
        '"log_probabilities": [-0.3, -0.1]}.'
    )
