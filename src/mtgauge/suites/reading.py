"""Test suites: our own format and the published ones, told apart by their content."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

from mtgauge.exceptions import InputError
from mtgauge.io.detection import InputFile, open_input
from mtgauge.io.files import display_name, name_files, too_deep
from mtgauge.io.lines import lines_of, read_lines
from mtgauge.io.options import ReadOptions
from mtgauge.io.reading import table_in
from mtgauge.io.records import json_values
from mtgauge.io.table import parse_number
from mtgauge.io.vocabulary import has_role
from mtgauge.suites import aces, json_formats, mucow, native, winomt
from mtgauge.suites.fields import Record
from mtgauge.suites.items import Suite
from mtgauge.testsets.files import read_inputs
from mtgauge.text.columns import without_blank_end

T = TypeVar("T")

# By a key that its items have. The first that fits is taken.
_JSON_READERS = {
    "source_sentence": json_formats.read_dfki,
    "src segment": json_formats.read_contrapro,
    "ambig word": json_formats.read_mucow_scoring,
    "errors": json_formats.read_lingeval,
}


def read_suite(path: str, options: ReadOptions) -> Suite:
    with open_input(path, options) as file:
        name, encoding = file.name, options.encoding
        if file.kind == "json":
            return _read_json(file)
        first = re.split(rb"[\r\n]", file.start)[0].decode("ascii", "ignore").strip()
        if file.kind in ("text", "delimited") and winomt.is_winomt(first):
            return winomt.read_winomt(lines_of(file.stream, name, encoding), name, encoding)
        if file.kind in ("text", "delimited") and mucow.is_mucow_key(first):
            return mucow.read_mucow_key(lines_of(file.stream, name, encoding), name, encoding)
        table = table_in(file, _is_column)
    if table.find("good-translation", "incorrect-translation") is not None:
        return aces.read_aces(table)
    return native.read_native_table(table)


def _is_column(title: str) -> bool:
    return (
        native.field_of(title) is not None
        or has_role(title, "source")
        or aces.is_aces_column(title)
    )


def _read_json(file: InputFile) -> Suite:
    try:
        return _suite_in(json_values(file.text(), file.name), file.name)
    except RecursionError:
        raise too_deep(file.name) from None


def _suite_in(values: Iterator[tuple[int, Any]], name: str) -> Suite:
    """Read a suite from JSON values and their lines: one with all the items, or one for each."""
    head = list(islice(values, 2))
    whole = head[0][1] if len(head) == 1 else None
    if isinstance(whole, dict):
        if json_formats.is_discevalmt(whole):
            return json_formats.read_discevalmt(whole, name)
        whole = whole.get("items")
    if isinstance(whole, list):
        records = (Record(value, f"{name}, item {n}") for n, value in enumerate(whole, 1))
    else:
        records = (Record(value, f"{name}, line {line}") for line, value in chain(head, values))
    first = list(islice(records, 1))
    readers = (reader for key, reader in _JSON_READERS.items() if first and key in first[0].fields)
    return next(readers, native.read_native_records)(chain(first, records), name)


# What systems hand in for a suite: translations, their lemmas, or a model's scores.


def read_outputs(
    arguments: Sequence[str], suite: Suite, encoding: str | None = None
) -> tuple[dict[str, str], dict[str, Sequence[str]]]:
    """Return the systems' paths and translations. The files may differ in length."""
    given = name_files(arguments, not_from_folders=[suite.name]).values()
    lemma_files = [path + mucow.LEMMA_SUFFIX for path in given]
    paths = name_files(arguments, not_from_folders=[suite.name, *lemma_files])
    outputs: dict[str, Sequence[str]] = {}
    for name, path in paths.items():
        systems = read_inputs(
            [f"{name}={path}" if "=" not in name else path], encoding=encoding
        ).systems
        outputs |= _check_new_names(systems, outputs, path)
    return paths, outputs


def read_lemmas(
    arguments: Sequence[str], systems: Mapping[str, str], encoding: str | None = None
) -> dict[str, Sequence[str]]:
    """Read each system's lemmas: from `SYSTEM=FILE`, from files in order, or beside its output."""
    paths = name_files(arguments)
    if not arguments:
        beside = {name: path + mucow.LEMMA_SUFFIX for name, path in systems.items()}
        paths = {name: path for name, path in beside.items() if Path(path).is_file()}
    elif list(paths.values()) == list(arguments) and len(paths) == len(systems):
        paths = (
            paths if paths.keys() == systems.keys() else dict(zip(systems, arguments, strict=True))
        )
    return {name: read_lines(path, encoding) for name, path in paths.items()}


def read_scores(
    arguments: Sequence[str], suite_path: str, encoding: str | None = None
) -> dict[str, Sequence[float | None]]:
    """Read scores by name, from files with a number a line or from tables of ACES."""
    scores: dict[str, Sequence[float | None]] = {}
    for name, path in name_files(arguments, not_from_folders=[suite_path]).items():
        lines = read_lines(path, encoding)
        found = (
            read_suite(path, ReadOptions(encoding=encoding)).scores
            if "good-translation" in lines[0].lower()
            else {name: _numbers(lines, display_name(path))}
        )
        scores |= _check_new_names(found, scores, path)
    return scores


def _numbers(lines: Sequence[str], name: str) -> list[float | None]:
    numbered = enumerate(without_blank_end(lines), 1)
    return [parse_number(line.strip(), f"{name}, line {n}") for n, line in numbered]


def _check_new_names(new: Mapping[str, T], known: Mapping[str, T], path: str) -> Mapping[str, T]:
    if twice := new.keys() & known.keys():
        raise InputError(f"{path}: another file already holds {min(twice)!r}. Rename one of them.")
    return new
