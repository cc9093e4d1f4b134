"""A campaign described in TOML: the files to read, and the design."""

from dataclasses import fields
from typing import Any, TypedDict

from mtgauge.campaign.design import Design
from mtgauge.exceptions import InputError
from mtgauge.io.lines import read_lines
from mtgauge.study.settings import check_settings, locate_paths, read_settings
from mtgauge.testsets.files import Files


class _Round(TypedDict):
    after: str


class _Lesson(TypedDict):
    source: str
    advice: str
    post_edit: str
    translations: list[str]
    criteria: list[str]
    score: tuple[int, int]
    errors: list[dict[str, Any]]


class _Error(TypedDict):
    text: str
    severity: str
    category: str


def read_design_file(path: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the arguments that name the texts, and those of `Design`."""
    table = check_settings(_in_plural(read_settings(path)), path, Files, _Round, Design)
    for number, lesson in enumerate(table.get("lessons", ()), 1):
        lesson |= check_settings(_in_plural(lesson), f"{path}, lesson {number}", _Lesson)
        for error in lesson.get("errors", ()):
            check_settings(error, f"{path}, lesson {number}", _Error)
    table = locate_paths(table, path)
    design = {each.name: table.pop(each.name) for each in fields(Design) if each.name in table}
    return table, design


def _in_plural(table: dict[str, Any]) -> dict[str, Any]:
    """Rename the key `criterion`, since a campaign may have several."""
    return {"criteria" if key == "criterion" else key: value for key, value in table.items()}


def read_labels(path: str, encoding: str | None = None) -> list[str]:
    """Read categories or causes, one a line."""
    labels = [label for line in read_lines(path, encoding) if (label := line.strip())]
    if not labels:
        raise InputError(f"{path} names nothing. Give one category or cause a line.")
    return labels
