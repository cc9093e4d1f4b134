"""Tables of scores by tools or by people: what a row is about, and which way is better."""

import re
from collections.abc import Collection, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from mtgauge.exceptions import InputError
from mtgauge.feedback import note, warn
from mtgauge.io.languages import LANGUAGE_ROLES
from mtgauge.io.options import ReadOptions, record_titles
from mtgauge.io.segments import segments_of, whole_number
from mtgauge.io.table import TextTable
from mtgauge.io.vocabulary import has_role, word_list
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
    record_titles("scores", table.header or ())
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


# Which way a column of scores is better.

_FAULTS = re.compile(
    "^metric.?x|(?<![a-z])(^mqm|^h?ter|penalt(y|ies)|errors|error.?(count|rate)|edits)(?![a-z])"
)
_ABSENCE = re.compile(r"(?<![a-z])(no(?![.]|.of)|not|without|free|zero|fewer|inv[a-z]*)(?![a-z])")
_STRAYS = 0.25  # the share of an error rate's values that may look unlike the rest


def stated_direction(titles: Iterable[str], options: ReadOptions) -> bool | None:
    """Say whether an option calls higher better under any of a column's names, or None."""
    own = {title.casefold() for title in titles}
    higher, lower = (
        own & set(map(str.casefold, names))
        for names in (options.higher_is_better, options.lower_is_better)
    )
    if higher and lower:
        raise InputError(f"{min(higher)} cannot be better both higher and lower. Give one option.")
    return bool(higher) if higher or lower else None


def specific_names(names: Iterable[str]) -> list[str]:
    """Leave out the names, such as "score", that a metric and people's ratings share by chance."""
    return [name for name in names if not has_role(name, "score")]


def check_named(options: ReadOptions, titles: Collection[str]) -> None:
    """Refuse a direction for scores that are not there, as a mistyped name would go unnoticed."""
    for way, names in (("lower", options.lower_is_better), ("higher", options.higher_is_better)):
        for name in names:
            if name.casefold() not in map(str.casefold, titles):
                remedy = suggestion(name, titles) if titles else "Give them with --scores."
                raise InputError(f"--{way}-is-better: there are no scores named {name!r}. {remedy}")


def counts_faults(title: str) -> bool:
    """Say whether a title names an error rate or a penalty."""
    title = title.lower()
    return _measure(title) in word_list("error-rates") or (
        bool(_FAULTS.search(title)) and not _ABSENCE.search(title)
    )


def higher_is_better(title: str, values: NDArray[np.float64], stated: bool | None) -> bool:
    """Decide by what was `stated`, or else by the title.

    The values count only where a title has two common readings: WMT negates error rates, and
    "mqm" is a penalty to researchers but a mark to the translation industry.
    """
    if stated is not None or not counts_faults(title):
        return stated is not False
    first, _, rest = _measure(title.lower()).partition(" ")
    is_mqm, sizes = first == "mqm" and not _FAULTS.search(rest), np.abs(values)
    negative = sizes[values < 0].sum() / (sizes.sum() or 1)
    # Only a penalty is never negative: MQM's marks and z-scores may be.
    if (is_mqm and negative > 0) or _is_most(negative, title, "both signs"):
        note(f"The {title} scores go below 0, so they are no penalties: higher is better.")
        return True
    if not is_mqm:
        if _measure(title.lower()) not in word_list("error-rates"):
            note(f"Going by its name, lower is better in {title!r}.")
        return False
    top = 100 if values.max() > 1 else 1
    telling = values if top == 100 else values[(values > 0) & (values < 1)]  # 0 and 1 are either
    is_high = (telling > top / 2) & (values.max() <= 100)
    are_marks = len(telling) > 0 and _is_most(is_high.mean(), title, "both small and large values")
    reading = f"marks out of {top}: higher" if are_marks else "penalties: lower"
    note(f"The {title} scores count as {reading} is better.")
    return are_marks


def _is_most(share: float, title: str, doubt: str) -> bool:
    if _STRAYS < share < 1 - _STRAYS:
        raise InputError(
            f"Cannot tell which way {title} is better, as it has {doubt}. Add --lower-is-better "
            f"{title!r} or --higher-is-better {title!r}."
        )
    return share > 0.5


def _measure(title: str) -> str:
    """Reduce "Avg. TER (%)", "ter:cap=true" and "TER-refA" to "ter"."""
    words = re.findall(r"[^\W_]+", re.split(r"[:|(\[]|[-_](?:ref|src)", title)[0])
    return " ".join(word for word in words if word not in word_list("fillers"))
