"""JSON, JSON Lines, Parquet and DataFrames as tables. Nested values get names such as `text.en`."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from mtgauge.exceptions import InputError, import_extra
from mtgauge.feedback import note
from mtgauge.io.detection import InputFile
from mtgauge.io.files import DEEPEST, most_unpacked, too_deep, too_packed
from mtgauge.io.frames import frame_named, records_of
from mtgauge.io.grid import Grid, check_extent
from mtgauge.io.vocabulary import has_role, text_role
from mtgauge.phrases import join_names

_SPACE = re.compile(r"\s*")
_TEXTS = ("source", "reference", "output", "target")
# What Chrome's and FormatJS's files have beside the field with the text.
_MESSAGE_FIELDS = {
    "message": {"description", "placeholders", "example", "meaning"},
    "defaultMessage": {"description", "id", "file", "start", "end", "line", "col"},
}


class NotJSONError(InputError):
    """The syntax is wrong, so a file that only began like JSON may be plain text."""


def read_json(file: InputFile) -> Grid:
    text, name = file.text(), file.name
    try:
        numbered = list(json_values(text, name))
        if len(numbered) == 1:
            return _grid(name, "JSON", _records(numbered[0][1], name))
        values, lines = [value for _, value in numbered], [line for line, _ in numbered]
        return _grid(name, "JSON Lines", values)._replace(unit="line", lines=lines)
    except RecursionError:
        raise too_deep(name) from None


def read_parquet(file: InputFile) -> Grid:
    stream, name = file.stream, file.name
    arrow = import_extra("pyarrow", "parquet", f"Reading {name}")
    parquet = import_extra("pyarrow.parquet", "parquet", f"Reading {name}")
    limit = most_unpacked(stream.seek(0, 2))
    records: list[Any] = []
    try:
        table = parquet.ParquetFile(stream)
        groups = map(table.metadata.row_group, range(table.num_row_groups))
        # A value that repeats takes no room in the file, but a place in each row once it is read.
        cells = table.metadata.num_rows * table.metadata.num_columns
        if max(sum(group.total_byte_size for group in groups), 8 * cells) > limit:
            raise too_packed(name)
        for batch in table.iter_batches(256, use_threads=False):
            if (limit := limit - batch.nbytes) < 0:
                raise too_packed(name)
            records += batch.to_pylist()
    except (arrow.ArrowException, OSError) as error:
        raise InputError(f"{name} is not whole Parquet ({error}). Write it again.") from error
    return _grid(name, "Parquet", records)


def read_frame(file: InputFile) -> Grid:
    """Read a DataFrame. Its rows count from 1, as those of a file do."""
    records = records_of(frame_named(file.path), file.name)
    return _grid(file.name, "DataFrame", records)._replace(unit="row")


def json_values(text: str, name: str) -> Iterator[tuple[int, Any]]:
    """Yield the line and the value of each JSON value at the top level. Numbers stay text."""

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
    """Make rows of one JSON value, in any of the usual layouts. Its keys show which."""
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
    return _keyed_records(value, name)


def _are_columns(lists: dict[str, list[Any]], value: dict[str, Any]) -> bool:
    """Tell columns from the lists in a single record, and from those among an interface's texts."""
    others = {key: item for key, item in value.items() if key not in lists}
    if any(text_role(key) in _TEXTS for key, item in others.items() if isinstance(item, str)):
        return False
    beside = sum(1 for _ in flatten(others))
    return any(text_role(key) in _TEXTS for key in lists) or beside < max(map(len, lists.values()))


def _keyed_records(value: dict[str, Any], name: str) -> list[Any]:
    """Read columns by row number, records by id, texts by id, or a single record."""

    def has_roles(fields: dict[str, Any]) -> bool:
        return len({text_role(key) for key in fields} & {"source", "reference", "output"}) > 1 or (
            all(map(text_role, fields))
        )

    items = list(value.values())
    if items and all(isinstance(item, dict) for item in items):
        if all(map(has_roles, items)):
            return [{"id": key, **item} for key, item in value.items()]
        for field, beside in _MESSAGE_FIELDS.items():
            if all(field in item and item.keys() - {field} <= beside for item in items):
                if others := sorted({key for item in items for key in item} - {field}):
                    note(f"{name}: each {field} is read, and not its {join_names(others)}.")
                return [{"id": key, "target": item[field]} for key, item in value.items()]
        has_texts = any(text_role(key) in (*_TEXTS, "language") for key in value)
        if has_texts and all(item.keys() == items[0].keys() for item in items):
            return [{key: item[row] for key, item in value.items()} for row in items[0]]
    if has_roles(value):
        return [value]
    # In Flutter's files, a key with @ describes the text of the same name.
    return [{"id": key, "target": text} for key, text in flatten(value) if key[:1] != "@"]


def _grid(name: str, format: str, records: Sequence[Any]) -> Grid:
    lines = range(1, len(records) + 1)
    try:
        if records and all(isinstance(record, list) for record in records):
            rows = [[text for _, text in flatten(record)] for record in records]
            return Grid(name, format, "record", rows, lines)
        objects = [record if isinstance(record, dict) else {"target": record} for record in records]
        objects = list(map(_with_terms_in_one_cell, objects))
        if lookups := _lookups(objects):
            note(f"{name}: {join_names(lookups)} has other keys in each record, and is left out.")
            objects = [{k: v for k, v in own.items() if k not in lookups} for own in objects]
        flat = [dict(flatten(record)) for record in objects]
    except RecursionError:
        raise too_deep(name) from None
    header = list({key: None for record in flat for key in record})
    check_extent(name, len(flat), len(header), sum(map(len, flat)))
    rows = [[record.get(key, "") for key in header] for record in flat]
    return Grid(name, format, "record", rows, lines, header)


def _with_terms_in_one_cell(record: dict[str, Any]) -> dict[str, Any]:
    """Keep a segment's terms together, as JSON under the title "terms"."""
    for key, item in record.items():
        if isinstance(item, dict | list) and has_role(key, "nested-terms"):
            others = {name: own for name, own in record.items() if name != key}
            return others | {"terms": json.dumps(item, ensure_ascii=False, default=str)}
    return record


def _lookups(records: Sequence[dict[str, Any]]) -> list[str]:
    """Name the nested objects whose keys are data, such as a list of names, and not titles."""
    keys: dict[str, Counter[str]] = {}
    for record in records:
        for field, item in record.items():
            if type(item) is dict and item:
                keys.setdefault(field, Counter()).update(item.keys())
    return [
        field
        for field, counts in keys.items()
        if not (text_role(field) in _TEXTS or "score" in field.lower())
        and 2 * counts.total() <= len(counts) * len(records)
    ]


def flatten(value: Any, path: str = "", depth: int = 0) -> Iterator[tuple[str, str]]:
    """Yield the path and the text of each value in a nested object or list."""
    if depth >= DEEPEST:
        raise RecursionError
    for key, item in value.items() if isinstance(value, dict) else enumerate(value, 1):
        if isinstance(item, str):
            yield f"{path}{key}", item.strip()
        elif isinstance(item, dict | list):
            yield from flatten(item, f"{path}{key}.", depth + 1)
        elif isinstance(item, bytes):
            yield f"{path}{key}", item.decode(errors="replace").strip()
        else:
            yield f"{path}{key}", "" if item is None or item != item else str(item)
