"""What was read from a file, laid out for people."""

from collections.abc import Sequence

from mtgauge.formats.contents import Column, Contents, Tags
from mtgauge.formats.extraction import segment_ids
from mtgauge.phrases import counted, listed
from mtgauge.report.tables import Cell, Table, number

_TAG_SHAPES = {"open": "<{}>", "close": "</{}>", "alone": "<{}/>"}


def segment_table(contents: Contents) -> Table:
    columns: list[tuple[str, Sequence[Cell]]] = [("id", segment_ids(contents))]
    for title, labels in (("document", contents.documents), ("domain", contents.domains)):
        if labels:
            columns.append((title, labels))
    for column in contents.columns:
        columns.append((_title(column), [text or "" for text in column.texts]))
        if column.tags and any(column.tags):
            columns.append((f"{column.name} tags", [_shown(tags) for tags in column.tags]))
    if contents.editing_times:
        columns.append(("editing time (ms)", [number(t, 0) for t in contents.editing_times]))
    rows = list(zip(*(cells for _, cells in columns), strict=True))
    return Table([title for title, _ in columns], rows)


def summary(contents: Contents) -> str:
    facts = [contents.format, counted(len(contents), "segment")]
    if contents.source_language:
        facts.append(f"from {contents.source_language}")
    if contents.target_language:
        facts.append(f"into {contents.target_language}")
    roles = listed(map(_title, contents.columns), most=40)
    return f"{contents.name}: {', '.join(facts)}. It holds {roles}."


def _title(column: Column) -> str:
    return column.name if column.name.lower() == column.role else f"{column.name} ({column.role})"


def _shown(tags: Tags) -> str:
    return " ".join(tag.code or _TAG_SHAPES[tag.kind].format(tag.id) for tag in tags)
