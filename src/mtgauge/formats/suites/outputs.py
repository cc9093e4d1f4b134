"""What systems hand in for a suite: translations, their lemmas, or a model's scores."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from mtgauge.exceptions import InputError
from mtgauge.formats.files import display_name
from mtgauge.formats.inputs import name_files, read_inputs
from mtgauge.formats.suites import read_suite
from mtgauge.formats.suites.items import Suite
from mtgauge.formats.suites.mucow import LEMMA_SUFFIX
from mtgauge.formats.table import parse_number
from mtgauge.formats.text import read_lines

T = TypeVar("T")


def read_outputs(
    arguments: Sequence[str], suite: Suite, encoding: str | None = None
) -> tuple[dict[str, str], dict[str, Sequence[str]]]:
    """By system, its path and its translations. Each file is read alone, to be counted alone."""
    given = name_files(arguments, not_from_folders=[suite.name]).values()
    lemma_files = [path + LEMMA_SUFFIX for path in given]
    paths = name_files(arguments, not_from_folders=[suite.name, *lemma_files])
    outputs: dict[str, Sequence[str]] = {}
    for name, path in paths.items():
        systems = read_inputs(
            [f"{name}={path}" if "=" not in name else path], encoding=encoding
        ).systems
        outputs |= _unless_twice(systems, outputs, path)
    return paths, outputs


def read_lemmas(
    arguments: Sequence[str], systems: Mapping[str, str], encoding: str | None = None
) -> dict[str, Sequence[str]]:
    """By system: from `SYSTEM=FILE`, from files in order, or from beside each, as in MuCoW."""
    paths = name_files(arguments)
    if not arguments:
        beside = {name: path + LEMMA_SUFFIX for name, path in systems.items()}
        paths = {name: path for name, path in beside.items() if Path(path).is_file()}
    elif list(paths.values()) == list(arguments) and len(paths) == len(systems):
        paths = (
            paths if paths.keys() == systems.keys() else dict(zip(systems, arguments, strict=True))
        )
    return {name: read_lines(path, encoding) for name, path in paths.items()}


def read_scores(
    arguments: Sequence[str], suite_path: str, encoding: str | None = None
) -> dict[str, Sequence[float | None]]:
    """By name, from files with a number a line. A table of ACES may hold those of many metrics."""
    scores: dict[str, Sequence[float | None]] = {}
    for name, path in name_files(arguments, not_from_folders=[suite_path]).items():
        lines = list(read_lines(path, encoding))
        found = (
            read_suite(path, encoding=encoding).scores
            if "good-translation" in lines[0].lower()
            else {name: _numbers(lines, display_name(path))}
        )
        scores |= _unless_twice(found, scores, path)
    return scores


def _numbers(lines: list[str], name: str) -> list[float | None]:
    while lines and not lines[-1]:
        lines.pop()
    return [parse_number(line.strip(), f"{name}, line {n}") for n, line in enumerate(lines, 1)]


def _unless_twice(new: Mapping[str, T], known: Mapping[str, T], path: str) -> Mapping[str, T]:
    if twice := new.keys() & known.keys():
        raise InputError(f"{path}: another file already holds {min(twice)!r}. Rename one of them.")
    return new
