"""MQM TSV, as Google publishes it: one row an error, with `<v>` and `</v>` around its span."""

import re
from collections.abc import Iterator

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.human.formats import columns
from mtgauge.human.formats.common import (
    Reading,
    check_span,
    read_scores,
)
from mtgauge.io.score_rows import documents_of
from mtgauge.io.table import TextTable
from mtgauge.io.vocabulary import plain_title
from mtgauge.judgments import CRITERIA, OVERALL, ErrorSpan, Judgment, Judgments, Segment
from mtgauge.phrases import join_names

_MOST_ALIKE = 200
MARK = re.compile("</?v>")


def is_mqm(table: TextTable) -> bool:
    return any(re.fullmatch(r"(error)?severity\d*", title) for title in table.titles)


def read_mqm(table: TextTable, reading: Reading) -> Judgments:
    """Read a row for each error. Columns may give its `start` and `end`, and a `score`."""
    systems, raters = columns.systems(table), columns.raters(table, reading)
    documents, domains = documents_of(table), table.optional("domain")
    segments, counts = columns.segments(table, documents), _counts(table)
    columns.warn_of_unread_names(table, segments)
    criteria, units = table.optional("criterion"), table.optional("adaptiveunit")
    # Beside errors, a "rating" or a "quality" may be of anything.
    scores = table.optional("score") if "score" in table.titles else [""] * len(table)
    scale = reading.scale or columns.likely_scale(table.numbers(scores))
    numbers = read_scores(table, scores, scale)
    found: dict[tuple[str, Segment, str, str], Judgment] = {}
    changed, quoted = [], []
    for row, (source, target, span) in enumerate(table.track(_errors(table, reading))):
        key = (systems[row], segments[row], raters[row], criteria[row].lower() or OVERALL)
        if span is None or span.severity != "hotw-test":  # which alters the text
            quoted.append(Judgment(*key, target=target))
        judgment = found.get(key) or Judgment(
            *key, score=numbers[row], source=source, target=target,
            document=documents[row] or None, domain=domains[row] or None,
            adaptive_unit=units[row] or None,
        )  # fmt: skip
        if numbers[row] not in (None, judgment.score):
            if judgment.score is not None:
                raise InputError(
                    f"{table.place(row)}: this output has the score {judgment.score:g} in an "
                    "earlier row. Give it one score. If the column holds each error's points, "
                    "rename it, and set them with --error-weight."
                )
            judgment = judgment._replace(score=numbers[row])
        if span is not None and span.start is not None and span.severity != "hotw-test":
            check_span(span, judgment.source, judgment.target, table.place(row))
            changed += [table.lines[row]] * (target != judgment.target)
        spans = [span] * counts[row] if span else []
        found[key] = judgment._replace(errors=(*(judgment.errors or ()), *spans))
    columns.check_not_pooled(quoted, table.name)
    if unread := [name for name in CRITERIA if table.heading(name, f"{name}score")]:
        warn(
            f"{table.name} lists errors, so its scores for {join_names(unread)} are not read. Give "
            "them in a file of their own."
        )
    if changed:
        warn(
            f"{table.name}, {table.unit} {join_names(changed, most=5)}: the target differs "
            "from that in the segment's first row, so the span may be misplaced."
        )
    return Judgments(list(found.values()), scale)


def _counts(table: TextTable) -> list[int]:
    """Read how often each row's error occurs. A row has one kind of error."""
    if numbered := [title for title in table.titles if re.fullmatch(r".*severity\d+", title)]:
        raise InputError(
            f"{table.name}: the column {table.heading(numbered[-1])!r} is for one of several "
            "errors in a row. Give each error a row of its own, with one column severity."
        )
    counts = table.numbers(table.optional("error-count"))
    for row, count in enumerate(counts):
        if count is not None and not (count.is_integer() and 0 <= count <= _MOST_ALIKE):
            raise InputError(
                f"{table.place(row)}: {count:g} is no count of errors. Give a whole number from 0 "
                f"to {_MOST_ALIKE}."
            )
    return [1 if count is None else int(count) for count in counts]


def _errors(
    table: TextTable, reading: Reading
) -> Iterator[tuple[str | None, str | None, ErrorSpan | None]]:
    """Yield each row's source and target without the marks, and its error if it has one."""
    sources, targets = table.column("source"), table.column("judged-text")
    if marked := table.column("marked-target"):  # filled only beside an error
        marked = [re.sub("(?<=[</])tag>", "v>", cell) for cell in marked]
        targets = [own or plain for own, plain in zip(marked, targets or marked, strict=True)]
    severities = table.optional("severity")
    levels = zip(table.optional("category"), table.optional("subcategory"), strict=True)
    categories = ["/".join(filter(None, labels)) for labels in levels]
    causes, comments = table.optional("cause"), table.optional("comment")
    starts, ends = (table.numbers(table.optional(side)) for side in ("start", "end"))
    for row, (severity, category) in enumerate(zip(severities, categories, strict=True)):
        place = table.place(row)
        source, in_source = _strip_marks(sources[row], place) if sources else (None, None)
        target, in_target = _strip_marks(targets[row], place) if targets else (None, None)
        labels = plain_title(severity), plain_title(category)
        if "noerror" in labels or not (any(labels) or in_source or in_target):
            yield source, target, None
            continue
        given = [None if at is None else int(at) for at in (starts[row], ends[row])]
        start, end = in_target or in_source or given
        span = ErrorSpan(
            reading.severity(severity or "kudos" * (labels[1] == "kudos"), place), start, end,
            side="source" if in_source and not in_target else "target",
            omission="omission" in labels[1] or (start is not None and start == end),
            category=category, cause=causes[row], comment=comments[row],
        )  # fmt: skip
        check_span(span, source, target, place)
        reading.left_out["attention checks"] += span.severity == "hotw-test"
        yield source, target, span


def _strip_marks(cell: str, place: str) -> tuple[str, tuple[int, int] | None]:
    if "v>" not in cell:
        return cell, None
    padded = MARK.sub("", cell)
    text = padded.strip()
    if cell.count("<v>") != cell.count("</v>"):
        warn(f"{place}: a <v> mark lacks its partner, so the span runs to the edge of the text.")
    before, after = cell.partition("<v>"), cell.rpartition("</v>")
    if not before[1] and not after[1]:
        return cell, None
    start = len(MARK.sub("", before[0])) if before[1] else 0
    end = len(MARK.sub("", after[0])) if after[1] else len(padded)
    indent = len(padded) - len(padded.lstrip())
    start, end = (min(max(at - indent, 0), len(text)) for at in (start, end))
    return text, (start, end)
