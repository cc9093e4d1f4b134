"""Tables with a row for each system and segment, and a column that names the system."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.formats.contents import Column, Contents
from mtgauge.formats.table import TextTable

_Segment = dict[str, int]
"""Each system's row."""


def one_column_a_system(contents: Contents, systems: Sequence[str], table: TextTable) -> Contents:
    outputs = contents.of("system") or contents.of("target")
    if not outputs:
        raise InputError(
            f"{table.name} names a system on each row, but has no column of output. Name it with "
            "--system-column; if the table holds scores, give it with --scores."
        )
    if len(outputs) > 1:
        raise InputError(
            f"{table.name} names a system on each row, but has several columns of output. Choose "
            "one with --system-column."
        )
    shared = [column for column in contents.columns if column is not outputs[0]]
    segments = _segments(contents.ids, shared, systems, table)
    columns = [joined for column in shared if (joined := _joined(column, segments, table))]
    for name in dict.fromkeys(systems):
        texts = [outputs[0].texts[rows[name]] if name in rows else None for rows in segments]
        columns.append(Column(name, "system", texts))
    return replace(contents.taken([min(rows.values()) for rows in segments]), columns=columns)


def _segments(
    ids: Sequence[str] | None, shared: Sequence[Column], systems: Sequence[str], table: TextTable
) -> list[_Segment]:
    """Rows are of one segment if they share its id, or else its source or reference."""
    if ids:
        seen = set()
        for row, (system, id) in enumerate(zip(systems, ids, strict=True)):
            if (system, id) in seen:
                raise InputError(
                    f"{table.place(row)}: a second row for {id} of {system}. Keep one."
                )
            seen.add((system, id))
        return _grouped(ids, systems)
    if not shared:
        return _grouped([""] * len(systems), systems)
    # A source may come twice, with another reference. A post-edit differs on every row.
    by_all = _grouped(list(zip(*(column.texts for column in shared), strict=True)), systems)
    return min(by_all, _grouped(shared[0].texts, systems), key=len)


def _grouped(keys: Sequence[Hashable], systems: Sequence[str]) -> list[_Segment]:
    """The same key again, for the same system, is another segment."""
    seen: Counter[tuple[str, Hashable]] = Counter()
    segments: dict[tuple[Hashable, int], _Segment] = {}
    for row, (system, key) in enumerate(zip(systems, keys, strict=True)):
        seen[system, key] += 1
        segments.setdefault((key, seen[system, key]), {})[system] = row
    return list(segments.values())


def _joined(column: Column, segments: Sequence[_Segment], table: TextTable) -> Column | None:
    """The text that a segment's rows share. None if each system has its own reference."""
    texts = []
    for rows in segments:
        first, *others = [row for row in rows.values() if column.texts[row]] or rows.values()
        texts.append(column.texts[first])
        if (other := next((r for r in others if column.differs(r, texts[-1])), None)) is None:
            continue
        cause = (
            f"{table.place(other)}: the {column.name} differs from that in {table.unit} "
            f"{table.lines[first]}, which is of the same segment"
        )
        if column.role == "source":
            raise InputError(f"{cause}. Give each segment an id of its own.")
        warn(
            f"{cause}, so the column is no reference for all systems and is left out. If each "
            f"output has its own post-edit, mtgauge human rank {table.name} compares their HTER."
        )
        return None
    return replace(column, texts=texts)
