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
from mtgauge.human.formats.common import (
    Reading,
    read_scores,
)
from mtgauge.human.formats.jsonl import parse_errors
from mtgauge.human.formats.spreadsheet import rows_from_spreadsheet
from mtgauge.io.score_rows import counts_faults, documents_of, passed_ids
from mtgauge.io.table import TextTable, holds_numbers
from mtgauge.io.vocabulary import has_role, plain_title, titles_of
from mtgauge.judgments import (
    CRITERIA,
    OVERALL,
    PENALTIES,
    Judgment,
    Judgments,
    Scale,
    Segment,
)
from mtgauge.phrases import join_names

_EMPTY = re.compile(r"\(+empty\)+")
_NAMED = (*CRITERIA, *PENALTIES)
_YES = ("true", "yes", "1", "x", "bad", "wahr", "vrai")
_UNITS = {  # in seconds
    **dict.fromkeys(["ms", "msec", "milliseconds"], 0.001),
    **dict.fromkeys(["min", "mins", "minutes"], 60),
    **dict.fromkeys(["h", "hours"], 3600),
}


def read_answer_table(table: TextTable, reading: Reading) -> Judgments:
    scores, scale = _scores(table, reading)
    if not scores and not table.column("rank", "post-edit", "errors"):
        raise InputError(
            f"{table.name} has no column of judgments. Name one score, rank, severity, post_edit, "
            f"or after a criterion: {join_names(CRITERIA, last='or')}."
        )
    documents = documents_of(table)
    segments, rows, empty = columns.segments(table, documents), [], 0
    for number, row in enumerate(table.track(_rows(table, reading, segments, documents))):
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
    columns.check_not_pooled(rows, table.name)
    if not columns.warn_of_unread_names(table, segments) and not table.column("system-name"):
        _warn_of_pooled_systems(table, rows)
    return Judgments(rows_from_spreadsheet(rows), scale)


def _warn_of_pooled_systems(table: TextTable, rows: Sequence[Judgment]) -> None:
    """Where most answers are repeats, the systems are likely in a column with another title."""
    if 2 * len({(row.segment, row.rater, row.criterion) for row in rows}) <= len(rows) > 0:
        warn(
            f"{table.name} has several rows for a segment but no column 'system', so all count for "
            "one system. If a column names the systems, give it with --system-name-column; if the "
            "raters, call it rater."
        )


def _scores(
    table: TextTable, reading: Reading
) -> tuple[dict[str | None, list[float | None]], Scale | None]:
    """Read the scores by criterion, under None for those whose row says which; and their scale."""
    cells: dict[str | None, Sequence[str]] = {}
    synonyms = titles_of("score")
    for role in (synonyms, *([name, f"{name}score"] for name in _NAMED)):
        places = [at for at, title in enumerate(table.titles) if title in role]
        table.check_alike([at for at in places if holds_numbers(table.columns[at])], role[0])
    if (plain := table.column("score")) is not None:
        cells[None] = plain
    others, labels = {}, ["", *map(table.heading, table.bound)]
    for title, column in zip(table.header or (), table.columns, strict=True):
        named = [name for name in _NAMED if plain_title(title) in (name, f"{name}score")]
        if named or title.lower() == reading.criterion:
            cells[named[0] if named else title.lower()] = column
        elif title not in labels and not has_role(title, *columns.SCHEMA) and holds_numbers(column):
            others[title.lower()] = column
    if not cells and not table.column("rank", "post-edit", "errors"):
        return {
            name: read_scores(table, c, reading.scale) for name, c in others.items()
        }, reading.scale
    if others and reading.criterion is None:
        warn(
            f"{table.name}: the numbers in {join_names(others)} are not read. --criterion names "
            "one."
        )
    scores = {name: table.numbers(column) for name, column in cells.items()}
    scales = {
        scale
        for name, column in cells.items()
        for scale in _scales(table, column, name, scores[name], reading.scale)
    }
    return scores, scales.pop() if len(scales) == 1 else None


def _scales(
    table: TextTable,
    cells: Sequence[str],
    name: str | None,
    scores: Sequence[float | None],
    given: Scale | None,
) -> Iterator[Scale | None]:
    """Yield the scale of each criterion in a column, whose scores are checked against it."""
    criteria = table.column("criterion") if name is None else None
    for criterion in dict.fromkeys(map(str.lower, criteria)) if criteria else [name or OVERALL]:
        own, own_scores = cells, scores
        if criteria:
            is_own = [each.lower() == criterion for each in criteria]
            own = [cell if keep else "" for cell, keep in zip(cells, is_own, strict=True)]
            own_scores = list(compress(scores, is_own))
        if not counts_faults(criterion) and any(score is not None for score in own_scores):
            scale = given or columns.likely_scale(own_scores)
            read_scores(table, own, scale)
            yield scale


def _rows(
    table: TextTable, reading: Reading, segments: Sequence[Segment], documents: Sequence[str]
) -> Iterator[Judgment]:
    """Yield each row as a judgment, but for its scores."""
    systems, raters = columns.systems(table), columns.raters(table, reading)
    criteria = [name.lower() or OVERALL for name in table.optional("criterion")]
    ranks = _ranks(table)
    screens = table.column("screen") or _screens(
        table, ranks, systems, list(zip(segments, raters, criteria, strict=True))
    )
    seconds = _seconds(table)
    post_edits, sources, targets = map(table.optional, ("post-edit", "source", "judged-text"))
    texts = [*map(table.texts, (post_edits, sources, targets)), documents]
    errors, shared, controls, domains = map(
        table.optional, ("errors", "sameoutput", "control", "domain")
    )
    tagged = table.texts(table.optional("taggedpostedit"))
    suggested, units = table.optional("suggestederrors"), table.optional("adaptiveunit")
    ids, domains = passed_ids(table), table.texts(domains)
    for n, (post_edit, source, target, document) in enumerate(zip(*texts, strict=True)):
        row = Judgment(
            systems[n], segments[n], raters[n], criteria[n], None, ranks[n],
            None if ranks[n] is None else screens[n], None, _text_from_cell(post_edit), seconds[n],
            source or None, _text_from_cell(target), document or None, domains[n] or None,
            tuple(map(str, _json(shared[n], table, n))) if shared[n] else (),
            controls[n].lower() in _YES, ids[n] or None, tagged[n] or None,
            adaptive_unit=units[n] or None,
        )  # fmt: skip
        if errors[n]:
            spans = parse_errors(_json(errors[n], table, n), row, reading, table.place(n))
            row = row._replace(errors=spans)
        if suggested[n]:
            spans = parse_errors(_json(suggested[n], table, n), row, reading, table.place(n))
            row = row._replace(suggested_errors=spans)
        yield row


def text_cell(text: str) -> str:
    """Give the cell for an output or a post-edit. An empty cell is a text that is not known."""
    return f"({text})" if _EMPTY.fullmatch(text) else text or "(empty)"


def _text_from_cell(cell: str) -> str | None:
    """Undo `text_cell`."""
    if cell == "(empty)":
        return ""
    return cell[1:-1] if _EMPTY.fullmatch(cell) else cell or None


def _seconds(table: TextTable) -> list[float | None]:
    """Read the times in seconds. A title such as "Time (ms)" may name another unit."""
    times, title = table.optional("seconds"), table.heading("seconds")
    if any(":" in cell for cell in times):  # 1:30 may be minutes, hours or the time of day
        warn(f"{table.name}: the column {title!r} is not read. Give the time spent in seconds.")
        return [None] * len(table)
    unit = next((_UNITS[w] for w in re.findall("[a-z]+", title.lower()) if w in _UNITS), 1)
    return [None if time is None else time * unit for time in table.numbers(times)]


def _ranks(table: TextTable) -> list[int | None]:
    ranks = table.numbers(table.optional("rank"))
    for row, rank in enumerate(ranks):
        if rank is not None and (rank < 1 or not rank.is_integer()):
            raise InputError(
                f"{table.place(row)}: {rank:g} is no rank. Give 1 to the best output, 2 to the "
                "next, and the same number to equal ones."
            )
    return [None if rank is None else int(rank) for rank in ranks]


def _screens(
    table: TextTable, ranks: Sequence[int | None], systems: Sequence[str], tasks: Sequence[object]
) -> list[str]:
    """Number the screens: one for a rater and segment, and another if the systems come again."""
    seen: Counter[tuple[object, str]] = Counter()
    members: dict[tuple[object, int], list[int]] = defaultdict(list)
    for row, task in enumerate(tasks):
        if ranks[row] is not None:
            members[task, seen[task, systems[row]]].append(row)
            seen[task, systems[row]] += 1
    screens = [""] * len(table)
    for number, ((task, _), rows) in enumerate(members.items(), 1):
        if len(rows) != len(members[task, 0]):
            raise InputError(
                f"{table.place(rows[0])}: this rater has ranked {systems[rows[0]]} in this segment "
                "before. Add a column 'screen' that says which rows were ranked together."
            )
        for row in rows:
            screens[row] = str(number)
    return screens


def _json(cell: str, table: TextTable, row: int) -> list[Any]:
    try:
        value = json.loads(cell)
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, list):
        raise InputError(
            f"{table.place(row)}: {cell[:40]!r} is not a JSON list. Write one, or if the column "
            "holds a count, name it penalty."
        )
    return value
