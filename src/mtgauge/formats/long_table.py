"""Tables with a row for each system and segment, and a column that names the system."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from mtgauge.exceptions import InputError
from mtgauge.formats.contents import Column, Contents
from mtgauge.formats.table import TextTable


def one_column_a_system(contents: Contents, systems: Sequence[str], table: TextTable) -> Contents:
    """Rows are of one segment if they share its id, or else its source or reference."""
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
    keys = contents.ids or (shared[0].texts if shared else [""] * len(systems))
    seen: Counter[tuple[str, object]] = Counter()
    first_rows: dict[object, int] = {}
    texts: dict[str, dict[object, str | None]] = {}
    for row, (system, key) in enumerate(zip(systems, keys, strict=True)):
        if contents.ids and seen[system, key]:
            raise InputError(f"{table.place(row)}: a second row for {key} of {system}. Keep one.")
        seen[system, key] += 1
        segment = key, seen[system, key]  # the same source may come again
        first_rows.setdefault(segment, row)
        texts.setdefault(system, {})[segment] = outputs[0].texts[row]
    segments = replace(contents, columns=shared).taken(list(first_rows.values()))
    columns = [Column(name, "system", [*map(by.get, first_rows)]) for name, by in texts.items()]
    return replace(segments, columns=[*segments.columns, *columns])
