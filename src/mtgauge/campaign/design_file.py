"""A campaign described in TOML: the files to read, and the design."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mtgauge.exceptions import InputError
from mtgauge.io.lines import read_lines
from mtgauge.io.settings import read_toml
from mtgauge.phrases import suggestion

FORMAT = 1

_TEXT, _TEXTS, _WHOLE, _NUMBER = "text in quotes", "a list of texts", "a whole number", "a number"
_FILE_KEYS = {
    **dict.fromkeys(["systems", "references", "reference_columns", "system_columns"], _TEXTS),
    **dict.fromkeys(["source", "documents", "test_set", "language", "encoding", "sheet"], _TEXT),
    **dict.fromkeys(["source_column", "id_column", "document_column", "domain_column"], _TEXT),
    "after": _TEXT,
}
_DESIGN_KEYS = {
    **dict.fromkeys(["protocol", "show", "title", "instructions"], _TEXT),
    **dict.fromkeys(["criteria", "severities", "categories", "causes"], _TEXTS),
    **dict.fromkeys(["scale", "per_screen", "raters_per_item", "max_segments", "seed"], _WHOLE),
    **dict.fromkeys(["overlap", "repeats", "controls", "hours"], _NUMBER),
    "raters": "a number or a list of names",
    "tutorial": "true or false",
    "lessons": "a list of tables",
}
_LESSON_KEYS = {
    **dict.fromkeys(["source", "advice", "post_edit"], _TEXT),
    **dict.fromkeys(["translations", "criteria"], _TEXTS),
    "score": "a range such as [70, 100]",
    "errors": "a list of tables",
}
_PLURALS = {  # a study file takes the options' own names too
    "criterion": "criteria",
    **{name: f"{name}s" for name in ("reference", "reference_column", "system_column")},
}
_ERROR_KEYS = dict.fromkeys(["text", "severity", "category"], _TEXT)


def _is_list_of(value: Any, *types: type) -> bool:
    return isinstance(value, list) and all(type(entry) in types for entry in value)


_TESTS: dict[str, Any] = {
    _TEXT: lambda value: isinstance(value, str),
    _TEXTS: lambda value: _is_list_of(value, str),
    _WHOLE: lambda value: type(value) is int,
    _NUMBER: lambda value: type(value) in (int, float),
    "a number or a list of names": lambda value: type(value) is int or _is_list_of(value, str),
    "true or false": lambda value: isinstance(value, bool),
    "a list of tables": lambda value: _is_list_of(value, dict),
    "a range such as [70, 100]": lambda value: _is_list_of(value, int) and len(value) == 2,
}


def read_design_file(path: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """The arguments that name the texts, and those of `Design`. Paths start at the file's own."""
    table = _checked(read_toml(path, FORMAT), _FILE_KEYS | _DESIGN_KEYS, path)
    for number, lesson in enumerate(table.get("lessons", ()), 1):
        lesson |= _checked(lesson, _LESSON_KEYS, f"{path}, lesson {number}")
        for error_table in lesson.get("errors", ()):
            _checked(error_table, _ERROR_KEYS, f"{path}, lesson {number}")
    files = {key: table.pop(key) for key in _FILE_KEYS if key in table}
    return _located(files, Path(path).parent), table


def read_labels(path: str, encoding: str | None = None) -> list[str]:
    """Categories or causes, one a line."""
    labels = [label for line in read_lines(path, encoding) if (label := line.strip())]
    if not labels:
        raise InputError(f"{path} names nothing. Give one category or cause a line.")
    return labels


def _checked(table: Mapping[str, Any], kinds: Mapping[str, str], place: str) -> dict[str, Any]:
    checked = {}
    for written, value in table.items():
        key = written.replace("-", "_")
        if (key := _PLURALS.get(key, key)) not in kinds:
            raise InputError(f"{place}: there is no key {written!r}. {suggestion(key, kinds)}")
        checked[key] = [value] if kinds[key] == _TEXTS and isinstance(value, str) else value
        if not _TESTS[kinds[key]](checked[key]):
            raise InputError(f"{place}: {written} is {value!r:.60}. Give {kinds[key]}.")
    return checked


def _located(files: dict[str, Any], folder: Path) -> dict[str, Any]:
    def locate(entry: str) -> str:
        name, equals, path = entry.partition("=")
        is_named = equals and not os.path.lexists(folder / entry)
        return f"{name}={folder / path}" if is_named else str(folder / entry)

    for key in files.keys() & {"systems", "references"}:
        files[key] = [locate(entry) for entry in files[key]]
    for key in files.keys() & {"source", "documents", "after", "test_set"}:
        if key != "test_set" or os.path.lexists(folder / files[key]):  # else a name, as wmt22
            files[key] = str(folder / files[key])
    return files
