"""Scores from other tools: a table of system, segment (from 1), and a column for each metric.

A table without a segment column holds system scores, which replace the means. The files
NAME.seg.score and NAME.sys.score of mt-metrics-eval are read too.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.io.files import display_name
from mtgauge.io.grid import NoSuchSheetError
from mtgauge.io.lines import read_lines
from mtgauge.io.table import SUMMARIES, TextTable, is_text, parse_number, read_table
from mtgauge.io.vocabulary import role_of
from mtgauge.phrases import format_count, join_names, suggestion
from mtgauge.registry import BUILT_IN, metric_class
from mtgauge.scores import Scores, ScoresByMetric
from mtgauge.spec import format_signature

_SYSTEM_COLUMNS = ("system", "sys", "system_id", "system name")
_LINE_COLUMNS = ("segment", "seg", "line")
_ID_COLUMNS = ("seg_id", "segment_id", "segment id", "id")
_SEGMENT_COLUMNS = (*_LINE_COLUMNS, *_ID_COLUMNS[:-1])  # without ids in the test set
_LABELS = ("number", "id", "document")  # such as the index that pandas writes
_MOST_SEGMENTS = 50_000_000
_SCORE_FILE = re.compile(r"(.+)\.(seg|sys)\.score(?:\.gz)?")


@dataclass
class _Collected:
    """Values by metric, system and segment; a system's own score is under the segment None."""

    segments: int
    numbers_by_id: dict[str, int]
    values: dict[str, dict[str, dict[int | None, float]]] = field(default_factory=dict)


def read_score_tables(
    paths: Sequence[str],
    *,
    segments: int = 0,
    ids: Sequence[str] | None = None,
    lower_is_better: Collection[str] = (),
    sheet: str | None = None,
    encoding: str | None = None,
) -> ScoresByMetric:
    """The scores in all the tables, for a corpus of `segments` (0 if that is not known)."""
    collected = _Collected(segments, {id: n for n, id in enumerate(ids or (), 1)})
    for path in paths:
        if named := _SCORE_FILE.fullmatch(Path(path).name):
            _read_score_file(path, named[1], named[2] == "seg", collected, encoding)
            continue
        names = _SYSTEM_COLUMNS + _SEGMENT_COLUMNS
        try:
            table = read_table(path, names, sheet=sheet, encoding=encoding)
        except NoSuchSheetError:
            table = read_table(path, names, encoding=encoding)
            warn(f"{table.name} has no sheet {sheet!r}, so the one with scores is read.")
        _read_table(table, collected)
    for metric in lower_is_better:
        if metric not in collected.values:
            remedy = suggestion(metric, collected.values) if paths else "Give them with --scores."
            raise InputError(f"--lower-is-better: there are no scores named {metric!r}. {remedy}")
    length = segments or max(
        (n or 0 for by_system in collected.values.values() for v in by_system.values() for n in v),
        default=0,
    )
    results: ScoresByMetric = {}
    for metric, by_system in collected.values.items():
        higher = metric not in lower_is_better and not _counts_errors(metric, by_system)
        scored = {system: values for system, values in by_system.items() if any(values)}
        if scored:
            results[metric] = _as_scores(metric, scored, length, higher)
    if paths and not results:
        raise InputError(
            f"{join_names(map(display_name, paths))}: there are no segment scores. Give a table "
            "with the columns system, segment and one for each metric."
        )
    if unused := [metric for metric in collected.values if metric not in results]:
        warn(
            f"The system scores of {join_names(unused)} are left out, as there are no segment "
            "scores."
        )
    return results


def _counts_errors(title: str, by_system: dict[str, dict[int | None, float]]) -> bool:
    """Whether it is one of our error rates, also as in HTER, or MetricX. WMT negates those."""
    name = re.split(r"[:|(]|-ref|[ _]score", title.lower())[0].strip()
    kinds = [metric_class(known) for known in (name, name.removeprefix("h")) if known in BUILT_IN]
    is_error = name.startswith("metricx") or any(not kind.higher_is_better for kind in kinds)
    return is_error and sum(sum(values.values()) for values in by_system.values()) >= 0


def _as_scores(
    metric: str, by_system: dict[str, dict[int | None, float]], length: int, higher: bool
) -> dict[str, Scores]:
    lacking = [system for system, values in by_system.items() if None not in values]
    if 0 < len(lacking) < len(by_system):
        raise InputError(
            f"There is no system score of {metric} for {join_names(lacking)}. Give one for every "
            "system or for none: means and given scores may not be comparable."
        )
    facts = {
        "origin": "outside",
        "better": "higher" if higher else "lower",
        "system_score": "mean" if lacking else "given",
    }
    return {
        system: Scores.from_values(
            metric,
            map(values.get, range(1, length + 1)),
            higher_is_better=higher,
            signature=format_signature(metric, facts),
            system_score=values.get(None),
        )
        for system, values in by_system.items()
    }


def _read_table(table: TextTable, collected: _Collected) -> None:
    system_at, segment_at = table.find(_SYSTEM_COLUMNS), table.find(_SEGMENT_COLUMNS)
    numbers = collected.numbers_by_id
    id_at = None if table.find(_LINE_COLUMNS) is not None else table.find(_ID_COLUMNS)
    if id_at is None or len(numbers) < collected.segments or {*table.columns[id_at]} - {*numbers}:
        numbers = {}
    else:
        segment_at = id_at
    if system_at is None:
        raise InputError(
            f"{table.name}: found no header with a column 'system'. Begin the table with the names "
            "system, segment and one for each metric."
        )
    titles = enumerate(table.header or ())
    metrics = {at: title for at, title in titles if title and at not in (system_at, segment_at)}
    _leave_out_remarks(table, metrics)
    rows = table.rows
    if (
        rows[-1][system_at].lower() in SUMMARIES
        and rows[-1][system_at] not in table.columns[system_at][:-1]
    ):
        warn(f"{table.place(len(rows) - 1)}: {rows.pop()[system_at]} is a summary, and left out.")
    for row, cells in enumerate(rows):
        place, system = table.place(row), cells[system_at]
        if not system:
            raise InputError(f"{place}: the system's name is empty. Give it on every row.")
        segment = None
        if segment_at is not None:
            segment = numbers.get(cell := cells[segment_at]) or _segment(cell, place, collected)
        for at, metric in metrics.items():
            if (value := parse_number(cells[at], f"{place}, column {metric}")) is None:
                continue
            values = collected.values.setdefault(metric, {}).setdefault(system, {})
            if segment in values:
                what = system if segment is None else f"segment {segment} of {system}"
                raise InputError(f"{place}: a second {metric} score for {what}. Keep one.")
            values[segment] = value


def _read_score_file(
    path: str, metric: str, by_segment: bool, collected: _Collected, encoding: str | None
) -> None:
    """Each line has a system and its next score."""
    counts: Counter[str] = Counter()
    for number, line in enumerate(read_lines(path, encoding), 1):
        if not (cells := line.strip().rsplit(maxsplit=1)):
            continue
        place, system = f"{path}, line {number}", cells[0]
        if len(cells) != 2:
            raise InputError(f"{place}: {line[:60]!r} is not a system, a tab and a score.")
        counts[system] += 1
        values = collected.values.setdefault(metric, {}).setdefault(system, {})
        segment = counts[system] if by_segment else None
        if segment in values:
            raise InputError(f"{place}: {system} has this {metric} score already. Keep one.")
        if (value := parse_number(cells[1], place)) is not None:
            values[segment] = value
    expected = collected.segments or max(counts.values(), default=0)
    for system, count in counts.items():
        if by_segment and count != expected:
            raise InputError(
                f"{path} has {format_count(count, 'line')} for {system}, but there are "
                f"{format_count(expected, 'segment')}. Give one for each, with None for no score."
            )


def _leave_out_remarks(table: TextTable, metrics: dict[int, str]) -> None:
    """Drop labels; and columns of words, unless they are all: then the first word is an error."""
    for at in [at for at, title in metrics.items() if role_of(title) in _LABELS]:
        del metrics[at]
    remarks = [at for at in metrics if is_text(table.columns[at])]
    if 0 < len(remarks) < len(metrics):
        names = join_names(metrics.pop(at) for at in remarks)
        warn(f"{table.name}: there are no numbers in {names}, so it is no metric.")


def _segment(cell: str, place: str, collected: _Collected) -> int:
    most = collected.segments or _MOST_SEGMENTS
    digits = cell.removesuffix(".0")
    if not (digits.isdecimal() and len(digits) < 10 and 1 <= int(digits) <= most):
        raise InputError(
            f"{place}: there is no segment {cell!r}. Segments are numbered from 1"
            + (f" to {most:,}." if collected.segments else ".")
        )
    return int(digits)
