"""Checked access to the published formats: fields of JSON objects, and of tab-separated lines."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mtgauge.exceptions import InputError
from mtgauge.phrases import format_count, join_names


class Record:
    """A JSON object whose numbers are kept as text, and its place for messages."""

    def __init__(self, value: Any, place: str) -> None:
        if not isinstance(value, dict):
            raise InputError(f"{place}: {value!r:.40} is not a JSON object. Write each as {{...}}.")
        self.fields: dict[str, Any] = value
        self.place = place

    def text(self, key: str, default: str | None = None) -> str:
        value = self.fields.get(key)
        value = default if value is None else value
        if not isinstance(value, str):
            raise self._wrong(key, "a text")
        return value

    def texts(self, key: str, *, required: bool = False) -> list[str]:
        """Return a list of texts, each without the spaces at its ends."""
        values = self.fields.get(key) or []
        is_texts = isinstance(values, list) and all(isinstance(value, str) for value in values)
        if not is_texts or (required and not values):
            raise self._wrong(key, "a list of texts")
        return [value.strip() for value in values]

    def count(self, key: str) -> int | None:
        if self.fields.get(key) is None:
            return None
        if not (match := re.fullmatch(r"(-?[0-9]{1,18})(\.0)?", self.text(key))):
            raise self._wrong(key, "a whole number")
        return int(match[1])

    def records(self, key: str) -> list["Record"]:
        values = self.fields.get(key)
        if not isinstance(values, list) or not values:
            raise self._wrong(key, "a list of objects")
        return [Record(value, self.place) for value in values]

    def _wrong(self, key: str, wanted: str) -> InputError:
        found = f"{self.fields[key]!r:.40}" if key in self.fields else "missing"
        return InputError(f"{self.place}: {key!r} is {found}. Make it {wanted}.")


def tab_rows(lines: Sequence[str], name: str, columns: Sequence[str]) -> list[list[str]]:
    """Split the lines of a file without header or quoting at tabs, skipping blank ones."""
    rows = []
    for number, line in enumerate(lines, 1):
        if not line:
            continue
        rows.append(row := [cell.strip() for cell in line.split("\t")])
        if len(row) != len(columns):
            raise InputError(
                f"{name}, line {number}: found {format_count(len(row), 'field')}. Give "
                f"{len(columns)}, with tabs between them: {join_names(columns)}."
            )
    return rows


def language_in_name(path: str) -> str:
    """The pair with which MuCoW's file names begin, or nothing."""
    match = re.match(r"([a-z]{2}-[a-z]{2})\.", Path(path).name)
    return match[1] if match else ""
