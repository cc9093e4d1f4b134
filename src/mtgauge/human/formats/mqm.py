"""MQM TSV, as Google publishes it: one row an error, with `<v>` and `</v>` around its span."""

import re
from collections.abc import Iterator

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.human.formats import columns
from mtgauge.human.formats.sheet import Reading, Sheet, check_span, segments_of
from mtgauge.human.formats.validation import warn_of_pooling
from mtgauge.io.table import plain_title
from mtgauge.judgments import CRITERIA, OVERALL, ErrorSpan, Judgment, Judgments, Segment
from mtgauge.phrases import join_names

_MOST_ALIKE = 200
MARK = re.compile("</?v>")


def is_mqm(sheet: Sheet) -> bool:
    return any(re.fullmatch(r"(error)?severity\d*", title) for title in sheet.titles)


def read_mqm(sheet: Sheet, reading: Reading) -> Judgments:
    """Spans may also be given by columns `start` and `end`, and a `score` by a column too."""
    systems, raters = columns.systems(sheet), columns.raters(sheet, reading)
    documents, domains = columns.documents(sheet), sheet.optional(columns.DOMAIN)
    segments, counts = segments_of(sheet.required(columns.SEGMENT), documents), _counts(sheet)
    warn_of_pooling(sheet, segments)
    criteria, scores = sheet.optional(columns.CRITERION), sheet.optional("score")
    scale = reading.scale or columns.likely_scale(sheet.numbers(scores))
    numbers = sheet.numbers(scores, scale)
    found: dict[tuple[str, Segment, str, str], Judgment] = {}
    changed = []
    for row, (source, target, span) in enumerate(sheet.tracked(_errors(sheet, reading))):
        key = (systems[row], segments[row], raters[row], criteria[row].lower() or OVERALL)
        judgment = found.get(key) or Judgment(
            *key, score=numbers[row], source=source, target=target,
            document=documents[row] or None, domain=domains[row] or None,
        )  # fmt: skip
        if numbers[row] not in (None, judgment.score):
            if judgment.score is not None:
                raise InputError(
                    f"{sheet.place(row)}: this output has the score {judgment.score:g} in an "
                    "earlier row. Give it one score. If the column holds each error's points, "
                    "rename it, and set them with --error-weight."
                )
            judgment = judgment._replace(score=numbers[row])
        if span is not None and span.start is not None and span.severity != "hotw-test":
            check_span(span, judgment.source, judgment.target, sheet.place(row))
            changed += [sheet.table.lines[row]] * (target != judgment.target)
        spans = [span] * counts[row] if span else []
        found[key] = judgment._replace(errors=(*(judgment.errors or ()), *spans))
    if unread := [name for name in CRITERIA if sheet.heading(f"{name} {name}score")]:
        warn(
            f"{sheet.name} lists errors, so its scores for {join_names(unread)} are not read. Give "
            "them in a file of their own."
        )
    if changed:
        warn(
            f"{sheet.name}, {sheet.table.unit} {join_names(changed, most=5)}: the target differs "
            "from that in the segment's first row, so the span may be misplaced."
        )
    return Judgments(list(found.values()), scale)


def _counts(sheet: Sheet) -> list[int]:
    """How often each row's error occurs. A row has one kind of error."""
    if numbered := [title for title in sheet.titles if re.fullmatch(r".*severity\d+", title)]:
        raise InputError(
            f"{sheet.name}: the column {sheet.heading(numbered[-1])!r} is for one of several "
            "errors in a row. Give each error a row of its own, with one column severity."
        )
    counts = sheet.numbers(sheet.optional("count errorcount occurrences"))
    for row, count in enumerate(counts):
        if count is not None and not (count.is_integer() and 0 <= count <= _MOST_ALIKE):
            raise InputError(
                f"{sheet.place(row)}: {count:g} is no count of errors. Give a whole number from 0 "
                f"to {_MOST_ALIKE}."
            )
    return [1 if count is None else int(count) for count in counts]


def _errors(
    sheet: Sheet, reading: Reading
) -> Iterator[tuple[str | None, str | None, ErrorSpan | None]]:
    """For each row: its source and target without the marks, and its error if it has one."""
    sources, targets = sheet.column(columns.SOURCE), sheet.column(columns.TARGET)
    severities = sheet.optional(columns.SEVERITY)
    levels = zip(sheet.optional(columns.CATEGORY), sheet.optional(columns.SUBCATEGORY), strict=True)
    categories = ["/".join(filter(None, labels)) for labels in levels]
    causes, comments = sheet.optional("cause"), sheet.optional("comment comments note")
    starts, ends = (sheet.numbers(sheet.optional(side)) for side in ("start", "end"))
    for row, (severity, category) in enumerate(zip(severities, categories, strict=True)):
        place = sheet.place(row)
        source, in_source = _unmarked(sources[row], place) if sources else (None, None)
        target, in_target = _unmarked(targets[row], place) if targets else (None, None)
        labels = plain_title(severity), plain_title(category)
        if "noerror" in labels or not (any(labels) or in_source or in_target):
            yield source, target, None
            continue
        given = [None if at is None else int(at) for at in (starts[row], ends[row])]
        start, end = in_target or in_source or given
        span = ErrorSpan(
            reading.severity(severity, place), start, end,
            side="source" if in_source and not in_target else "target",
            omission="omission" in labels[1] or (start is not None and start == end),
            category=category, cause=causes[row], comment=comments[row],
        )  # fmt: skip
        check_span(span, source, target, place)
        reading.left_out["attention checks"] += span.severity == "hotw-test"
        yield source, target, span


def _unmarked(cell: str, place: str) -> tuple[str, tuple[int, int] | None]:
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
