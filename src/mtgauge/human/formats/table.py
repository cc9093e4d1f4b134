"""Any table with a row for each judgment, among them the CSV that we write."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import compress
from typing import Any

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.human.formats import columns
from mtgauge.human.formats.jsonl import parse_errors
from mtgauge.human.formats.sheet import Reading, Sheet, segments_of, whole_number
from mtgauge.human.formats.validation import warn_of_pooling
from mtgauge.io.table import is_text, plain_title
from mtgauge.judgments import (
    CRITERIA,
    OVERALL,
    PENALTIES,
    Judgment,
    Judgments,
    Scale,
    Segment,
    counts_faults,
)
from mtgauge.phrases import join_names
from mtgauge.text.formulas import plain_text

_EMPTY = re.compile(r"\(+empty\)+")
_NAMED = (*CRITERIA, *PENALTIES)
_YES = ("true", "yes", "1", "x", "bad", "wahr", "vrai")
_UNITS = {  # in seconds
    **dict.fromkeys(["ms", "msec", "milliseconds"], 0.001),
    **dict.fromkeys(["min", "mins", "minutes"], 60),
    **dict.fromkeys(["h", "hours"], 3600),
}


def read_long_table(sheet: Sheet, reading: Reading) -> Judgments:
    scores, scale = _scores(sheet, reading)
    if not scores and not sheet.column(f"{columns.RANK} {columns.POST_EDIT} errors"):
        raise InputError(
            f"{sheet.name} has no column of judgments. Name one score, rank, severity, post_edit, "
            f"or after a criterion: {join_names(CRITERIA, last='or')}."
        )
    documents = columns.documents(sheet)
    segments, rows, empty = _segments(sheet, documents), [], 0
    for number, row in enumerate(sheet.tracked(_rows(sheet, reading, segments, documents))):
        given = [(name, v[number]) for name, v in scores.items() if v[number] is not None]
        if given and given[0][0] is None:
            row = row._replace(score=given.pop(0)[1])
        if (row.score, row.rank, row.errors, row.post_edit) != (None,) * 4:
            rows.append(row)
        elif not given:
            empty += 1
        bare = row._replace(rank=None, screen=None, errors=None, post_edit=None) if given else row
        rows += [bare._replace(criterion=str(name), score=score) for name, score in given]
    reading.left_out["without an answer"] += empty
    if not warn_of_pooling(sheet, segments) and not sheet.column(columns.SYSTEM):
        _warn_of_pooled_systems(sheet, rows)
    return Judgments(rows, scale)


def _warn_of_pooled_systems(sheet: Sheet, rows: Sequence[Judgment]) -> None:
    """Where most answers are repeats, the systems are likely in a column with another title."""
    if 2 * len({(row.segment, row.rater, row.criterion) for row in rows}) <= len(rows) > 0:
        warn(
            f"{sheet.name} has several rows for a segment but no column 'system', so all count for "
            "one system. If a column names the systems or the raters, call it system or rater."
        )


def _scores(
    sheet: Sheet, reading: Reading
) -> tuple[dict[str | None, list[float | None]], Scale | None]:
    """The scores by criterion, under None for those whose row says which; and their scale."""
    cells: dict[str | None, Sequence[str]] = {}
    synonyms = columns.SCORE.split()
    for role in (synonyms, *([name, f"{name}score"] for name in _NAMED)):
        places = [at for at, title in enumerate(sheet.titles) if title in role]
        sheet.check_alike([at for at in places if _is_numeric(sheet.table.columns[at])], role[0])
    if (plain := sheet.column(columns.SCORE)) is not None:
        cells[None] = plain
    others = {}
    for title, column in zip(sheet.table.header or (), sheet.table.columns, strict=True):
        named = [name for name in _NAMED if plain_title(title) in (name, f"{name}score")]
        if named or title.lower() == reading.criterion:
            cells[named[0] if named else title.lower()] = column
        elif not columns.is_known_title(title) and title and _is_numeric(column):
            others[title.lower()] = column
    if not cells and not sheet.column(f"{columns.RANK} {columns.POST_EDIT} errors"):
        return {name: sheet.numbers(c, reading.scale) for name, c in others.items()}, reading.scale
    if others and reading.criterion is None:
        warn(
            f"{sheet.name}: the numbers in {join_names(others)} are not read. --criterion names "
            "one."
        )
    scores = {name: sheet.numbers(column) for name, column in cells.items()}
    scales = {
        scale
        for name, column in cells.items()
        for scale in _scales(sheet, column, name, scores[name], reading.scale)
    }
    return scores, scales.pop() if len(scales) == 1 else None


def _scales(
    sheet: Sheet,
    cells: Sequence[str],
    name: str | None,
    scores: Sequence[float | None],
    given: Scale | None,
) -> Iterator[Scale | None]:
    """The scale of each criterion in a column, whose scores are checked against it."""
    criteria = sheet.column(columns.CRITERION) if name is None else None
    for criterion in dict.fromkeys(map(str.lower, criteria)) if criteria else [name or OVERALL]:
        own, own_scores = cells, scores
        if criteria:
            is_own = [each.lower() == criterion for each in criteria]
            own = [cell if keep else "" for cell, keep in zip(cells, is_own, strict=True)]
            own_scores = list(compress(scores, is_own))
        if not counts_faults(criterion) and any(score is not None for score in own_scores):
            scale = given or columns.likely_scale(own_scores)
            sheet.numbers(own, scale)
            yield scale


def _is_numeric(cells: Sequence[str]) -> bool:
    starts = [cell.lstrip("+-−.,")[:1].isdigit() for cell in cells[:100] if cell]
    return not is_text(cells[:100]) and sum(starts) > len(starts) / 2


def _rows(
    sheet: Sheet, reading: Reading, segments: Sequence[Segment], documents: Sequence[str]
) -> Iterator[Judgment]:
    """Each row as a judgment, but for its scores."""
    systems, raters = _texts(columns.systems(sheet)), _texts(columns.raters(sheet, reading))
    criteria = [name.lower() or OVERALL for name in sheet.optional(columns.CRITERION)]
    ranks = _ranks(sheet)
    screens = sheet.column("screen") or _screens(
        sheet, ranks, systems, list(zip(segments, raters, criteria, strict=True))
    )
    seconds = _seconds(sheet)
    post_edits, sources, targets = map(
        sheet.optional, (columns.POST_EDIT, columns.SOURCE, columns.TARGET)
    )
    texts = map(_texts, (post_edits, sources, targets, documents))
    errors, shared, controls, domains = map(
        sheet.optional, ("errors", "sameoutput", "control", columns.DOMAIN)
    )
    has_ids = "id" in sheet.titles and "segment" in sheet.titles
    ids = _texts(sheet.optional("id" if has_ids else ""))
    for n, (post_edit, source, target, document) in enumerate(zip(*texts, strict=True)):
        row = Judgment(
            systems[n], segments[n], raters[n], criteria[n], None, ranks[n],
            None if ranks[n] is None else screens[n], None, _known(post_edit), seconds[n],
            source or None, _known(target), document or None, domains[n] or None,
            tuple(map(str, _json(shared[n], sheet, n))) if shared[n] else (),
            controls[n].lower() in _YES, ids[n] or None,
        )  # fmt: skip
        if errors[n]:
            spans = parse_errors(_json(errors[n], sheet, n), row, reading, sheet.place(n))
            row = row._replace(errors=spans)
        yield row


def text_cell(text: str) -> str:
    """Give the cell for an output or a post-edit. An empty cell is a text that is not known."""
    return f"({text})" if _EMPTY.fullmatch(text) else text or "(empty)"


def _known(cell: str) -> str | None:
    """Undo `text_cell`."""
    if cell == "(empty)":
        return ""
    return cell[1:-1] if _EMPTY.fullmatch(cell) else cell or None


def _texts(cells: Sequence[str]) -> list[str]:
    return [plain_text(cell) if cell[:1] == "'" else cell for cell in cells]


def _segments(sheet: Sheet, documents: Sequence[str]) -> Sequence[Segment]:
    cells = sheet.required(columns.SEGMENT)
    if cells is sheet.column("index") and "0" in cells:  # as pandas counts
        numbers = [whole_number(cell) for cell in cells]
        return [cell if n is None else n + 1 for cell, n in zip(cells, numbers, strict=True)]
    return segments_of(cells, documents)


def _seconds(sheet: Sheet) -> list[float | None]:
    """A title such as "Time (ms)" may name another unit."""
    times, title = sheet.optional(columns.SECONDS), sheet.heading(columns.SECONDS)
    if any(":" in cell for cell in times):  # 1:30 may be minutes, hours or the time of day
        warn(f"{sheet.name}: the column {title!r} is not read. Give the time spent in seconds.")
        return [None] * len(sheet)
    unit = next((_UNITS[w] for w in re.findall("[a-z]+", title.lower()) if w in _UNITS), 1)
    return [None if time is None else time * unit for time in sheet.numbers(times)]


def _ranks(sheet: Sheet) -> list[int | None]:
    ranks = sheet.numbers(sheet.optional(columns.RANK))
    for row, rank in enumerate(ranks):
        if rank is not None and (rank < 1 or not rank.is_integer()):
            raise InputError(
                f"{sheet.place(row)}: {rank:g} is no rank. Give 1 to the best output, 2 to the "
                "next, and the same number to equal ones."
            )
    return [None if rank is None else int(rank) for rank in ranks]


def _screens(
    sheet: Sheet, ranks: Sequence[int | None], systems: Sequence[str], tasks: Sequence[object]
) -> list[str]:
    """What a rater ranked in a segment was one screen; the same systems again are another."""
    seen: Counter[tuple[object, str]] = Counter()
    members: dict[tuple[object, int], list[int]] = defaultdict(list)
    for row, task in enumerate(tasks):
        if ranks[row] is not None:
            members[task, seen[task, systems[row]]].append(row)
            seen[task, systems[row]] += 1
    screens = [""] * len(sheet)
    for number, ((task, _), rows) in enumerate(members.items(), 1):
        if len(rows) != len(members[task, 0]):
            raise InputError(
                f"{sheet.place(rows[0])}: this rater has ranked {systems[rows[0]]} in this segment "
                "before. Add a column 'screen' that says which rows were ranked together."
            )
        for row in rows:
            screens[row] = str(number)
    return screens


def _json(cell: str, sheet: Sheet, row: int) -> list[Any]:
    try:
        value = json.loads(cell)
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, list):
        raise InputError(
            f"{sheet.place(row)}: {cell[:40]!r} is not a JSON list. Write one, or if the column "
            "holds a count, name it penalty."
        )
    return value
