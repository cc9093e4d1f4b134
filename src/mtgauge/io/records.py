"""JSON, JSON Lines and Parquet as tables. What is nested gets names such as `translation.en`."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO

from mtgauge.exceptions import InputError, import_extra
from mtgauge.io.decoding import as_utf8
from mtgauge.io.files import DEEPEST, most_unpacked, too_deep, too_packed
from mtgauge.io.grid import Grid, check_extent
from mtgauge.io.vocabulary import role_of
from mtgauge.phrases import join_names

_SPACE = re.compile(r"\s*")
_TEXTS = ("source", "reference", "system", "target")
_MESSAGE = ("message", "defaultMessage")  # beside a description, in Chrome's and FormatJS's files


class NotJSONError(InputError):
    """The syntax is wrong, so a file that only began like JSON may be plain text."""


def read_json(stream: BinaryIO, name: str, encoding: str | None) -> Grid:
    with as_utf8(stream, name, encoding) as utf8:
        text = utf8.read().decode()
    try:
        numbered = list(json_values(text, name))
        if len(numbered) == 1:
            return _grid(name, "JSON", _records(numbered[0][1], name))
        values, lines = [value for _, value in numbered], [line for line, _ in numbered]
        return _grid(name, "JSON Lines", values)._replace(unit="line", lines=lines)
    except RecursionError:
        raise too_deep(name) from None


def read_parquet(stream: BinaryIO, name: str) -> Grid:
    arrow = import_extra("pyarrow", "parquet", f"Reading {name}")
    parquet = import_extra("pyarrow.parquet", "parquet", f"Reading {name}")
    limit = most_unpacked(stream.seek(0, 2))
    records: list[Any] = []
    try:
        file = parquet.ParquetFile(stream)
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        # A value that repeats takes no room in the file, but a place in each row once it is read.
        cells = file.metadata.num_rows * file.metadata.num_columns
        if max(sum(group.total_byte_size for group in groups), 8 * cells) > limit:
            raise too_packed(name)
        for batch in file.iter_batches(256, use_threads=False):
            if (limit := limit - batch.nbytes) < 0:
                raise too_packed(name)
            records += batch.to_pylist()
    except (arrow.ArrowException, OSError) as error:
        raise InputError(f"{name} is not whole Parquet ({error}). Write it again.") from error
    return _grid(name, "Parquet", records)


def json_values(text: str, name: str) -> Iterator[tuple[int, Any]]:
    """Each value at the top level, after its line. Numbers keep their spelling."""

    def as_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(fields := dict(pairs)) < len(pairs):
            [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
            raise InputError(f"{name}: an object from line {line} on has two {key!r}. Keep one.")
        return fields

    decoder = json.JSONDecoder(
        parse_float=str, parse_int=str, parse_constant=lambda _: None, object_pairs_hook=as_object
    )
    line, start, end = 1, 0, 0
    while (space := _SPACE.match(text, end)) and space.end() < len(text):
        line, start = line + text.count("\n", start, space.end()), space.end()
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise NotJSONError(
                f"{name}, line {error.lineno}: the JSON is broken at column {error.colno} "
                f"({error.msg}), before {text[error.pos : error.pos + 20]!r}. "
                "Mend it there; JSON allows no comments and no comma before a closing bracket."
            ) from None
        yield line, value


def _records(value: Any, name: str) -> list[Any]:
    """The rows of one JSON value, in any of the usual layouts."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    lists = {key: item for key, item in value.items() if isinstance(item, list) and item}
    tables = [key for key, item in lists.items() if isinstance(item[0], dict)]
    if len(tables) > 1:
        raise InputError(f"{name} holds the lists {join_names(tables)}. Keep one in a file.")
    if tables:
        return lists[tables[0]]
    if "columns" in lists and "data" in lists:  # pandas' "split"
        return [value["columns"], *value["data"]]
    if lists and _are_columns(lists, value):
        if len({len(item) for item in lists.values()}) > 1:
            counts = join_names(f"{len(item):,} in {key}" for key, item in lists.items())
            raise InputError(f"{name}: the lists differ in length: {counts}. Make them equal.")
        return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
    return _keyed_records(value)


def _are_columns(lists: dict[str, list[Any]], value: dict[str, Any]) -> bool:
    """They are not in a single record with several references, nor among an interface's texts."""
    others = {key: item for key, item in value.items() if key not in lists}
    if any(role_of(key) in _TEXTS for key, item in others.items() if isinstance(item, str)):
        return False
    beside = sum(1 for _ in _flat(others, "", 0))
    return any(role_of(key) in _TEXTS for key in lists) or beside < max(map(len, lists.values()))


def _keyed_records(value: dict[str, Any]) -> list[Any]:
    """An object of columns by row number, of records by id, of texts by id, or a single record."""

    def has_roles(fields: dict[str, Any]) -> bool:
        return len({role_of(key) for key in fields} & {"source", "reference", "system"}) > 1 or (
            all(map(role_of, fields))
        )

    items = list(value.values())
    if items and all(isinstance(item, dict) for item in items):
        if all(map(has_roles, items)):
            return [{"id": key, **item} for key, item in value.items()]
        for field in (name for name in _MESSAGE if all(name in item for item in items)):
            return [{"id": key, "target": item[field]} for key, item in value.items()]
        has_texts = any(role_of(key) in (*_TEXTS, "language") for key in value)
        if has_texts and all(item.keys() == items[0].keys() for item in items):
            return [{key: item[row] for key, item in value.items()} for row in items[0]]
    if has_roles(value):
        return [value]
    # In Flutter's files, a key with @ describes the text of the same name.
    return [{"id": key, "target": text} for key, text in _flat(value, "", 0) if key[:1] != "@"]


def _grid(name: str, format: str, records: Sequence[Any]) -> Grid:
    lines = range(1, len(records) + 1)
    try:
        if records and all(isinstance(record, list) for record in records):
            rows = [[text for _, text in _flat(record, "", 0)] for record in records]
            return Grid(name, format, "record", rows, lines)
        flat = [dict(_flat(r if isinstance(r, dict) else {"target": r}, "", 0)) for r in records]
    except RecursionError:
        raise too_deep(name) from None
    header = list({key: None for record in flat for key in record})
    check_extent(name, len(flat), len(header), sum(map(len, flat)))
    rows = [[record.get(key, "") for key in header] for record in flat]
    return Grid(name, format, "record", rows, lines, header)


def _flat(value: Any, path: str, depth: int) -> Iterator[tuple[str, str]]:
    if depth >= DEEPEST:
        raise RecursionError
    for key, item in value.items() if isinstance(value, dict) else enumerate(value, 1):
        if isinstance(item, str):
            yield f"{path}{key}", item.strip()
        elif isinstance(item, dict | list):
            yield from _flat(item, f"{path}{key}.", depth + 1)
        elif isinstance(item, bytes):
            yield f"{path}{key}", item.decode(errors="replace").strip()
        else:
            yield f"{path}{key}", "" if item is None or item != item else str(item)
