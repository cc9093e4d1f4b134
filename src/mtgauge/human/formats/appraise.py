"""Appraise's exports of DA, DA+SQM and ESA. They usually have no header.

The columns are login, system, item, item type, source and target language, and score; in newer
files the document and whether the row scores all of it; in ESA the spans; then two times.
"""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from mtgauge.exceptions import InputError
from mtgauge.feedback import note, warn
from mtgauge.human.formats.columns import SCHEMA
from mtgauge.human.formats.common import (
    CONTROLS,
    PER_CENT,
    Reading,
    check_span,
    read_scores,
    sharing_systems,
)
from mtgauge.io.segments import segments_of, whole_number
from mtgauge.io.table import TextTable, holds_numbers
from mtgauge.io.vocabulary import has_role
from mtgauge.judgments import ErrorSpan, Judgment, Judgments, Segment
from mtgauge.phrases import format_count

_FIRST_TITLES = ["login", "system", "item", "type", "srclang", "trglang", "score"]
_TYPES = ("TGT", "BAD", "REF", "CHK")
_TRUE, _FALSE = ("true", "wahr", "vrai"), ("false", "falsch", "faux")


def is_appraise(table: TextTable) -> bool:
    columns = table.columns
    if len(columns) < len(_FIRST_TITLES) or {*columns[3][:5]}.isdisjoint(_TYPES):
        return False
    # In an ordinary table, REF may be a system and BAD a label.
    return (
        not table.titles or table.titles[3] == "itemtype" or not has_role(table.titles[3], *SCHEMA)
    )


def with_titles(table: TextTable) -> TextTable:
    if start := next(n for n, kind in enumerate(table.columns[3]) if kind in _TYPES):
        note(f"{table.place(start)}: what is above is taken for a title.")
        table = table.only(range(start, len(table)))
    first = [column[0] for column in table.columns]
    titles = list(_FIRST_TITLES)
    if len(first) > 8 and first[8].lower() in _TRUE + _FALSE:
        titles += ["document", "whole"]
    elif len(first) == 11 and not holds_numbers(table.columns[7]):
        titles += ["", ""]  # the labels of errors in a pairwise task
    spans = table.columns[len(titles)] if len(titles) < len(first) else [""]
    if spans[0].startswith("["):
        # Newer versions of DA+SQM write the column too, and leave it empty.
        titles += ["spans" if set(spans) != {"[]"} else ""]
    titles += ["start", "end", *[""] * len(first)]
    return replace(table, header=titles[: len(first)])


def read_appraise(table: TextTable, reading: Reading) -> Judgments:
    kept = _answers(table, reading)
    if not kept:
        return Judgments([])
    table = table.only(kept) if len(kept) < len(table) else table
    scale = reading.scale or PER_CENT
    scores = read_scores(table, table.required("score"), scale)
    documents = _each(lambda cell: cell.partition("#")[0], table.optional("document"))
    systems, segments = _systems_and_segments(table, documents, reading)
    logins, types, spans = table.required("login"), table.required("type"), table.column("spans")
    # ESA's clock starts with the first click, so its times say nothing about reading.
    seconds = [None] * len(table) if spans else _seconds(table)
    shown = _split_names(set(systems))
    rows = [
        Judgment(
            shown[systems[n]][0], segments[n], logins[n], score=scores[n], seconds=seconds[n],
            errors=tuple(_spans(spans[n], table, n, reading)) if spans else None,
            document=documents[n] or None, same_output=tuple(shown[systems[n]][1:]),
            control=types[n] == "BAD",
        )
        for n in table.track(range(len(table)))
    ]  # fmt: skip
    undecided = sum(span.severity == "undecided" for row in rows for span in row.errors or ())
    if undecided:
        warn(
            f"{table.name}: {format_count(undecided, 'span')} of severity 'undecided' weigh "
            "nothing."
        )
    title = "line" if table.column("document") else None
    return Judgments(rows, scale, segment_title=title, utf16_spans=bool(spans))


def _split_names(names: set[str]) -> dict[str, list[str]]:
    """Split "a+b" into systems if all occur alone. Else it is one name, as "NLLB+LoRA" is."""
    return {n: parts if names.issuperset(parts := sharing_systems(n)) else [n] for n in names}


def _answers(table: TextTable, reading: Reading) -> list[int]:
    """List the rows that are judgments. ESA writes one for each change, and the last counts."""
    keys = [table.optional(title) for title in ("login", "system", "item", "type", "document")]
    _, systems, _, types, documents = keys
    whole = table.optional("whole")
    ends = table.numbers(table.optional("end")) if table.column("spans") else None
    kept, latest = [], dict[tuple[str, ...], int]()
    for row, kind in enumerate(types):
        if kind not in _TYPES:
            raise InputError(
                f"{table.place(row)}: the item type {kind[:40]!r} is none of Appraise's "
                f"({', '.join(_TYPES)}). Export the file again."
            )
        reason = _why_left_out(systems[row], kind, documents[row], whole[row])
        if reason or kind == "BAD":
            reading.left_out[reason or CONTROLS] += 1
        if not reason and ends is None:
            kept.append(row)
        elif not reason and ends is not None:
            key = tuple(column[row] for column in keys)
            earlier = latest.setdefault(key, row)
            reading.left_out["superseded"] += earlier != row and kind != "BAD"
            if (ends[row] or 0) >= (ends[earlier] or 0):
                latest[key] = row
    return kept or sorted(latest.values())


def _why_left_out(system: str, kind: str, document: str, whole: str) -> str | None:
    name, _, tags = document.partition("#")
    # A real document may be a tutorial on something. Appraise's own are named as their system is.
    if "tutorial" in system or ("tutorial" in name and re.fullmatch(r"\w+-tutorial\d*", name)):
        return "tutorial"
    if whole.lower() in _TRUE:
        return "for whole documents"
    if re.search(r"(^|#)dup(licate)?\d*(#|$)", tags):
        return "duplicate"
    if "incomplete" in tags.split("#") and kind != "BAD":
        return "incomplete"
    return "canary" if name == "canary" else "reference checks" if kind == "REF" else None


def _systems_and_segments(
    table: TextTable, documents: Sequence[str], reading: Reading
) -> tuple[Sequence[str], Sequence[Segment]]:
    """Give each row's system and segment. Campaigns differ in what an item counts."""
    systems, items = table.required("system"), _items(table)
    if reading.items is not None:
        return _from_items(table, reading.items, documents)
    if not table.column("document"):
        return systems, segments_of(items)
    tags = table.optional("document")[0].split("#")[1:]
    if any(systems[0].endswith(tag) for tag in tags):
        warn(
            f"{table.name}: its item numbers are positions in a rater's batch, so it is unknown "
            "which outputs are of one segment. Give --items FILE to compare them in pairs."
        )
        names = zip(documents, table.required("login"), items, strict=True)
        return systems, [":".join(parts) for parts in names]
    if reading.documents is not None:
        return systems, _lines(table, documents, reading.documents)
    return systems, _each(":".join, list(zip(documents, items, strict=True)))


def _items(table: TextTable) -> list[str]:
    """Read the items as whole numbers, which a spreadsheet may have saved as 7.0."""
    return _each(lambda cell: re.sub(r"[.,]0+$", "", cell), table.required("item"))


def _lines(table: TextTable, documents: Sequence[str], of_test_set: Sequence[str]) -> list[int]:
    """Place the items. They count from 0 or 1, in the test set or their document, as fits."""
    starts = {name: line for line, name in reversed(list(enumerate(of_test_set)))}
    items = [-9 if n is None else n for n in _each(whole_number, table.required("item"))]
    misfit = 0
    for offsets in ({}, starts):
        for first in (0, 1):
            lines = [offsets.get(d, 0) + n - first for d, n in zip(documents, items, strict=True)]
            fits = [
                0 <= line < len(of_test_set) and of_test_set[line] == name
                for line, name in zip(lines, documents, strict=True)
            ]
            if all(fits):
                return [line + 1 for line in lines]
            misfit = max(misfit, fits.index(False))
    raise InputError(
        f"{table.place(misfit)}: item {table.required('item')[misfit]} is not in the document "
        f"{documents[misfit]!r} of --documents. Give this test set's documents file, whole, or "
        "map the items with --items."
    )


def _from_items(
    table: TextTable, items: TextTable, documents: Sequence[str]
) -> tuple[list[str], list[Segment]]:
    keys = zip(
        _each(whole_number, items.required("batch")),
        _items(items),
        items.required("document"),
        strict=True,
    )
    values = zip(items.required("system-name"), segments_of(items.required("segment")), strict=True)
    known = dict(zip(keys, values, strict=True))
    cells = zip(table.required("login"), _items(table), table.required("document"), strict=True)
    found = [known.get((_batch(login), item, document)) for login, item, document in cells]
    exported, types = table.required("system"), table.required("type")
    names = {system: entry[0] for system, entry in zip(exported, found, strict=True) if entry}
    places: list[tuple[str, Segment]] = []
    for row, entry in enumerate(found):
        if entry is None and types[row] != "BAD":
            raise InputError(
                f"{table.place(row)}: {items.name} lacks this item. Give the file that belongs to "
                "this campaign, with the columns batch, item, document, system and segment."
            )
        places.append(entry or (names.get(exported[row], exported[row]), f"{documents[row]}:?"))
    return [system for system, _ in places], [segment for _, segment in places]


def _batch(login: str) -> int | None:
    return int(login[-2:], 16) if re.fullmatch(".*[0-9a-f]{2}", login) else None


def _seconds(table: TextTable) -> Sequence[float | None]:
    starts, ends = (table.numbers(table.optional(title)) for title in ("start", "end"))
    return [b - a if a and b and b > a else None for a, b in zip(starts, ends, strict=True)]


def _spans(cell: str, table: TextTable, row: int, reading: Reading) -> Iterator[ErrorSpan]:
    if cell == "[]":
        return
    place = table.place(row)
    try:
        for record in json.loads(cell):
            kind = record.get("error_type") or ""
            span = ErrorSpan(
                reading.severity(record["severity"], place),
                category=kind if isinstance(kind, str) else "/".join(kind),
                omission=record["start_i"] == "missing",
            )
            if not span.omission:  # Appraise includes the end
                span = span._replace(start=int(record["start_i"]), end=int(record["end_i"]) + 1)
            check_span(span, None, None, place)
            yield span
    except InputError:
        raise
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError):
        raise InputError(
            f"{place}: cannot read the spans {cell[:60]!r}. Give a JSON list of objects with "
            "start_i, end_i and severity."
        ) from None


def _each(function: Callable[[Any], Any], cells: Sequence[Any]) -> list[Any]:
    """Map the cells, with one call for each distinct one, so that equal results are shared."""
    results = {cell: function(cell) for cell in set(cells)}
    return [results[cell] for cell in cells]
