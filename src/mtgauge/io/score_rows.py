"""Whose score a row is, and for which segment: alike for other tools' scores and for people's."""

from collections.abc import Sequence

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.io.languages import LANGUAGE_ROLES
from mtgauge.io.options import ReadOptions
from mtgauge.io.segments import segments_of, whole_number
from mtgauge.io.table import TextTable
from mtgauge.io.vocabulary import word_list
from mtgauge.judgments import Segment
from mtgauge.phrases import suggestion

# The roles of the columns that say what a row is about, and so hold no scores.
LABELS = (
    *("system-name", "segment", "id", "row-number", "rater", "document", "file", "domain"),
    *LANGUAGE_ROLES,
)
_SEGMENT = ("segment", "id", "document")  # a document may be one segment


def bind_labels(table: TextTable, options: ReadOptions) -> TextTable:
    """Give the columns that options name their roles, and leave out the rows of sums."""
    table = table.bind("system-name", options.system_name_column)
    if (named := options.system_name_column) and table.find("system-name") is None:
        remedy = suggestion(named, table.header or ())
        raise InputError(f"--system-name-column: {table.name} has no {named!r}. {remedy}")
    table = table.bind("segment", options.id_column).bind("document", options.document_column)
    return _without_summaries(table.bind("domain", options.domain_column))


def documents_of(table: TextTable) -> Sequence[str]:
    """Give each row's document, or nothing.

    A `file` may as well be a system's or a rater's. It counts where nothing else tells rows apart.
    """
    if named := table.column("document"):
        return table.texts(named)
    if files := table.column("file"):
        roles = ("system-name", "segment", "rater", "criterion")
        keys = list(zip(*map(table.optional, roles), strict=True))
        if len({*zip(files, keys, strict=True)}) > len(set(keys)):
            return files
    return [""] * len(table)


def segment_title(table: TextTable) -> str:
    """Return the title of the column that names the segments, or nothing."""
    return "id" if "segment" in table.bound else table.heading(*_SEGMENT)


def segments_in(table: TextTable, documents: Sequence[str]) -> Sequence[Segment]:
    cells = table.texts(table.required(*_SEGMENT))
    if table.heading("segment").lower() == "index" and "0" in cells:  # as pandas counts
        numbers = [whole_number(cell) for cell in cells]
        return [cell if n is None else n + 1 for cell, n in zip(cells, numbers, strict=True)]
    return segments_of(cells, documents)


def passed_ids(table: TextTable) -> Sequence[str]:
    """Give the ids that stand beside the segments' numbers, or nothing."""
    is_beside = table.find("id") != table.find(*_SEGMENT)
    return table.texts(table.optional("id")) if is_beside else [""] * len(table)


def _without_summaries(table: TextTable) -> TextTable:
    """Leave out rows such as "Average" among numbered segments, and one for the system "Total"."""
    if table.find("segment") is None:  # in a table of systems, one may be called "average"
        return table
    segments, systems = table.optional("segment"), table.optional("system-name")
    words = {cell for cell in set(segments) if cell and whole_number(cell) is None}
    sums = words if all(map(_is_summary, words)) else set()
    totals = {name for name in set(systems) if _is_summary(name) and systems.count(name) == 1}
    rows = [n for n in range(len(table)) if segments[n] in sums or systems[n] in totals]
    if not 0 < len(rows) < len(table):
        return table
    warn(f"{table.place(rows[0])}: this row sums up others. It is left out, like any such row.")
    return table.only(sorted(set(range(len(table))).difference(rows)))


def _is_summary(cell: str) -> bool:
    return cell.lower().rstrip(":") in word_list("summaries")
