"""Test suites: our own format and the published ones, told apart by their content."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, BinaryIO

from mtgauge.formats.detection import detect
from mtgauge.formats.encodings import as_utf8
from mtgauge.formats.files import display_name, open_bytes, too_deep
from mtgauge.formats.records import json_values
from mtgauge.formats.suites import aces, dfki, discevalmt, error_lists, mucow, native, winomt
from mtgauge.formats.suites.fields import Record
from mtgauge.formats.suites.items import Suite
from mtgauge.formats.table import table_in
from mtgauge.formats.text import lines_of

# By a key that its items have. The first that fits is taken.
_JSON_READERS = {
    "source_sentence": dfki.read_dfki,
    "src segment": error_lists.read_contrapro,
    "ambig word": error_lists.read_mucow_scoring,
    "errors": error_lists.read_lingeval,
}


def read_suite(path: str, *, sheet: str | None = None, encoding: str | None = None) -> Suite:
    name = display_name(path)
    with open_bytes(path) as stream:
        kind = detect(stream, path)
        if kind == "json":
            return _read_json(stream, name, encoding)
        if kind in ("text", "delimited"):
            first = _first_line(stream)
            if winomt.is_winomt(first):
                return winomt.read_winomt(lines_of(stream, name, encoding), name, encoding)
            if mucow.is_mucow_key(first):
                return mucow.read_mucow_key(lines_of(stream, name, encoding), name, encoding)
        table = table_in(stream, path, kind, _is_column, sheet, encoding)
    if table.find(["good-translation", "incorrect-translation"]) is not None:
        return aces.read_aces(table)
    return native.read_native_table(table)


def _is_column(title: str) -> bool:
    return native.field_of(title) is not None or aces.is_aces_column(title)


def _first_line(stream: BinaryIO) -> str:
    """Its ASCII characters, which are the same in every encoding but for the NULs."""
    line = stream.readline(1 << 16).replace(b"\0", b"").decode("ascii", "ignore")
    stream.seek(0)
    return line.split("\r")[0].strip()


def _read_json(stream: BinaryIO, name: str, encoding: str | None) -> Suite:
    with as_utf8(stream, name, encoding) as utf8:
        text = utf8.read().decode()
    try:
        return _suite_in(json_values(text, name), name)
    except RecursionError:
        raise too_deep(name) from None


def _suite_in(values: Iterator[tuple[int, Any]], name: str) -> Suite:
    """From a file's values after their lines: one that holds all the items, or one for each."""
    head = list(islice(values, 2))
    whole = head[0][1] if len(head) == 1 else None
    if isinstance(whole, dict):
        if discevalmt.is_discevalmt(whole):
            return discevalmt.read_discevalmt(whole, name)
        whole = whole.get("items")
    if isinstance(whole, list):
        records = (Record(value, f"{name}, item {n}") for n, value in enumerate(whole, 1))
    else:
        records = (Record(value, f"{name}, line {line}") for line, value in chain(head, values))
    first = list(islice(records, 1))
    readers = (reader for key, reader in _JSON_READERS.items() if first and key in first[0].fields)
    return next(readers, native.read_native_records)(chain(first, records), name)
