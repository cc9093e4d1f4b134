"""Our own suite format: a row of a table, or a JSON object, for each item. See docs/suites.md."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from functools import lru_cache
from operator import attrgetter
from typing import Any, TypeAlias
from unicodedata import normalize

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.io.table import TextTable
from mtgauge.phrases import join_names
from mtgauge.suites.fields import Record
from mtgauge.suites.items import UNCATEGORISED, Item, Rules, Suite

VERSION = 1
FIELDS = (
    *("format", "id", "language", "category", "phenomenon", "context", "source"),
    *("pass_words", "fail_words", "pass_lemmas", "fail_lemmas", "pass_regex", "fail_regex"),
    *("pass_translations", "fail_translations", "target_context", "good", "bad", "reference"),
)
_WORD_LISTS = {"pass_words", "fail_words", "pass_lemmas", "fail_lemmas"}
_LISTS = {*_WORD_LISTS, "pass_translations", "fail_translations", "bad"}
_LISTS |= {"context", "target_context"}

Fields: TypeAlias = dict[str, Any]


@lru_cache(4096)
def field_of(title: str) -> str | None:
    """The field that a column holds. A list may go on in columns such as `bad 2`."""
    name = re.sub(r"[\s_-]+", "_", title.strip().lower())
    unnumbered = re.sub(r"[_.]?\d+$", "", name)
    return name if name in FIELDS else unnumbered if unnumbered in _LISTS else None


def read_native_table(table: TextTable) -> Suite:
    titles = [title or f"column {n}" for n, title in enumerate(table.header or (), 1)]
    if (source := table.find("source")) is None:
        raise InputError(
            f"{table.name} is in no suite format that mtgauge knows. A suite of your own needs a "
            "header with source, and columns such as phenomenon, pass_words and fail_words."
        )
    titles[source] = "source"
    rows = zip(*map(table.texts, table.columns), strict=True)
    return _suite(
        table.name, ((table.place(n), zip(titles, row, strict=True)) for n, row in enumerate(rows))
    )


def read_native_records(records: Iterable[Record], name: str) -> Suite:
    return _suite(name, ((record.place, record.fields.items()) for record in records))


def as_records(suite: Suite) -> Iterator[Fields]:
    """What JSON Lines holds for each item: its fields that are not empty."""
    for item in suite.items:
        fields = {"format": VERSION, **item._asdict()}
        for side, rules in (("pass", item.passes), ("fail", item.fails)):
            fields |= {f"{side}_{kind}": rule for kind, rule in rules._asdict().items()}
        yield {key: fields[key] for key in FIELDS if fields[key]} | dict(item.notes)


def as_rows(suite: Suite, *, with_columns: Sequence[str] = ()) -> list[list[str]]:
    """Make a header and a row for each item. `with_columns` are there even if they are empty."""
    records = [dict(_cells(record)) for record in as_records(suite)]
    titles = dict.fromkeys([*with_columns, *(title for record in records for title in record)])
    order = {field: n for n, field in enumerate(FIELDS)}
    header = sorted(titles, key=lambda title: order.get(field_of(title) or "", len(order)))
    return [header, *([record.get(title, "") for title in header] for record in records)]


def _cells(record: Fields) -> Iterator[tuple[str, str]]:
    for key, value in record.items():
        if key in _WORD_LISTS:
            yield key, " | ".join(value)
        elif key in _LISTS:
            yield from ((f"{key} {n}" if n > 1 else key, text) for n, text in enumerate(value, 1))
        elif key.endswith("_regex") and value != value.strip():
            # Cells are trimmed when they are read; an empty group keeps the spaces in.
            yield key, re.sub(r"\A(?=\s)|(?<=\s)\Z", "(?:)", value)
        else:
            yield key, str(value)


def _suite(name: str, rows: Iterable[tuple[str, Iterable[tuple[str, Any]]]]) -> Suite:
    items = [
        _item(n, place, *_fields_and_notes(place, cells))
        for n, (place, cells) in enumerate(rows, 1)
    ]
    for title in dict.fromkeys(title for item in items for title in item.notes):
        near = get_close_matches(title.lower(), FIELDS, n=1, cutoff=0.8)
        if near or title.lower().startswith(("pass", "fail")):
            remedy = f"Did you mean {near[0]}?" if near else "Rules go in such as pass_words."
            warn(f"{name}: {title!r} is no field of a suite, so it is only a note. {remedy}")
    joined = [
        item.id
        for item in items
        for words in (item.passes.words, item.fails.words, item.passes.lemmas, item.fails.lemmas)
        if len(words) == 1 and (", " in words[0] or ";" in words[0])
    ]
    if joined:
        warn(
            f"{name}, item {join_names(dict.fromkeys(joined), most=5)}: words with a comma or a "
            "semicolon between them are one phrase. Put | between alternatives."
        )
    return Suite(
        name, _unify_spellings(_unify_spellings(items, "category", name), "phenomenon", name)
    )


def _unify_spellings(items: list[Item], field: str, name: str) -> list[Item]:
    """Give labels that differ only in case, width or a last full stop their commonest spelling."""
    usual: dict[str, str] = {}
    changes: dict[str, Any] = {}
    for label, _ in Counter(map(attrgetter(field), items)).most_common():
        if usual.setdefault(key := normalize("NFKC", label).lower().rstrip("."), label) != label:
            changes[label] = {field: usual[key]}
            warn(f"{name}: the {field} {label!r} is taken for {usual[key]!r}.")
    if not changes:
        return items
    return [item._replace(**changes.get(getattr(item, field), {})) for item in items]


def _fields_and_notes(place: str, cells: Iterable[tuple[str, Any]]) -> tuple[Fields, Fields]:
    """Divide the filled cells of one item into its fields and its notes."""
    fields: Fields = {}
    notes: Fields = {}
    for title, value in cells:
        if value is None or value == "":
            continue
        if (key := field_of(title)) is None:
            notes[title] = value
        elif key in _LISTS:
            fields.setdefault(key, []).extend(_entries(place, key, value))
        elif not isinstance(value, str):
            raise InputError(f"{place}: {key} is {value!r:.40}. Make it one text.")
        elif key in fields:
            raise InputError(f"{place}: two columns give {key}. Keep one.")
        else:
            fields[key] = value if key.endswith("_regex") else value.strip()
    return fields, notes


def _entries(place: str, key: str, value: Any) -> list[str]:
    if isinstance(value, str):
        value = re.split("[\n|｜]" if key in _WORD_LISTS else "\n", value)
    try:
        return list(filter(None, map(str.strip, value if isinstance(value, list) else [value])))
    except TypeError:
        raise InputError(f"{place}: {key} is {value!r:.40}. Make it a list of texts.") from None


def _item(number: int, place: str, fields: Fields, notes: Mapping[str, str]) -> Item:
    get = fields.get
    if get("format", "1") not in ("1", "1.0"):
        raise InputError(
            f"{place}: the format is {get('format')!r:.20}, and this mtgauge reads format "
            f"{VERSION}. Upgrade mtgauge, or rename the column if it means something else."
        )
    if not get("source"):
        raise InputError(f"{place}: the item has no source. Give the sentence to translate.")
    return Item(
        get("id") or str(number),
        fields["source"],
        get("category") or UNCATEGORISED,
        get("phenomenon") or get("category") or UNCATEGORISED,
        Rules(
            get("pass_words", ()), get("pass_lemmas", ()), get("pass_regex", ""),
            get("pass_translations", ()),
        ),
        Rules(
            get("fail_words", ()), get("fail_lemmas", ()), get("fail_regex", ""),
            get("fail_translations", ()),
        ),
        get("good", ""), get("bad", ()), get("reference", ""),
        get("context", ()), get("target_context", ()), get("language", ""), notes=notes,
    )  # fmt: skip
