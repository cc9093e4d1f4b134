"""What the owner of a table of texts should hear about the way that it was read."""

import re
from collections.abc import Sequence
from itertools import pairwise

from mtgauge.feedback import warn
from mtgauge.formats.column_names import role_of
from mtgauge.formats.contents import UNLABELLED, Contents
from mtgauge.formats.table import TextTable
from mtgauge.phrases import listed

_CLEAR_NAMES = {"source", "reference", "target", "system", "id", "document", "domain"}
_CLEAR_NAMES |= {"src", "ref", "tgt", "mt", "hyp", "hypothesis", "translation"}
_PYTHON_LIST = re.compile(r"""(?s)\[['"].*['"]\]""")


def remark_on(
    table: TextTable,
    contents: Contents,
    titles: Sequence[str],
    roles: Sequence[str],
    named: dict[int, str],
) -> None:
    _report_roles(table, titles, roles, named)
    _report_unlabelled(contents, table, roles)
    if len(table.columns) == 1:
        _report_empty_rows(table)
    for column in contents.columns:
        if all(_PYTHON_LIST.fullmatch(text or "") for text in column.texts):
            warn(
                f"{table.name}: {column.name} holds lists, whose brackets and quotes are read as "
                "text. Give each entry a column of its own, or save the table as JSON or Parquet."
            )


def _report_unlabelled(contents: Contents, table: TextTable, roles: Sequence[str]) -> None:
    for role, labels in (("document", contents.documents), ("domain", contents.domains)):
        if labels and UNLABELLED in labels and "" in (cells := table.columns[roles.index(role)]):
            warn(
                f"{table.place(cells.index(''))}: the {role} is empty. All such rows count as one "
                f"{role}, {UNLABELLED!r}. Give it on every row."
            )


def _report_empty_rows(table: TextTable) -> None:
    """With only one column, an empty row may stand for a missing translation."""
    for row, (line, following) in enumerate(pairwise(table.lines)):
        breaks = table.columns[0][row].count("\n") if table.unit == "line" else 0
        if following - line > 1 + breaks:
            warn(
                f"{table.place(row)}: the empty row below is left out, like any other. If it "
                "stands for a segment, add a column of ids or sources."
            )
            return


def _report_roles(
    table: TextTable, titles: Sequence[str], roles: Sequence[str], named: dict[int, str]
) -> None:
    """Say how the columns were taken, unless their names or the options leave no doubt."""
    if all(
        at in named or (t.lower() in _CLEAR_NAMES and role_of(t) == roles[at])
        for at, t in enumerate(titles)
    ):
        return
    if len(titles) == 1 and table.header:
        return
    by_role: dict[str, list[str]] = {}
    for title, role in zip(titles, roles, strict=True):
        by_role.setdefault(role, []).append(title if table.header else f"column {title}")
    unused = by_role.pop("other", None)
    parts = [
        f"{listed(names)} as {role}{'s' if len(names) > 1 else ''}"
        for role, names in by_role.items()
        if [name.lower() for name in names] != [role]
    ]
    parts = ([f"read {'; '.join(parts)}"] if parts else []) + (
        [f"left out {listed(unused)}"] if unused else []
    )
    start = "" if table.header else f" has no header, so {table.unit} {table.lines[0]} is data"
    warn(
        f"{table.name}{start}: {'; '.join(parts)}. To change that, use --source-column, "
        "--reference-column or --system-column."
    )
