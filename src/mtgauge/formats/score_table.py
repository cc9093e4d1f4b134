"""Scores from other tools: a table of system, segment (from 1), and a column for each metric.

A table without a segment column holds system scores, which replace the means.
"""

import csv
import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.formats.files import display_name
from mtgauge.formats.text import read_lines
from mtgauge.phrases import listed, suggestion
from mtgauge.scores import Scores, ScoresByMetric
from mtgauge.spec import format_signature

_SYSTEM_COLUMNS = ("system", "sys", "system_id", "system name")
_SEGMENT_COLUMNS = ("segment", "seg", "seg_id", "segment_id", "segment id", "line")
_MISSING = ("", "na", "n/a", "#n/a", "nan", "none", "null", "-")
_ERROR_RATES = ("ter", "hter", "wer", "cer", "per")
_MOST_SEGMENTS = 50_000_000


@dataclass
class _Collected:
    """Values by metric, system and segment; a system's own score is under the segment None."""

    segments: int
    values: dict[str, dict[str, dict[int | None, float]]] = field(default_factory=dict)


def read_score_tables(
    paths: Sequence[str],
    *,
    segments: int = 0,
    lower_is_better: Collection[str] = (),
    encoding: str | None = None,
) -> ScoresByMetric:
    """The scores in all the tables, for a corpus of `segments` (0 if that is not known)."""
    collected = _Collected(segments)
    for path in paths:
        _read_table(path, encoding, collected)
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
        higher = metric not in lower_is_better and metric.lower() not in _ERROR_RATES
        scored = {system: values for system, values in by_system.items() if any(values)}
        if scored:
            results[metric] = _as_scores(metric, scored, length, higher)
    if paths and not results:
        raise InputError(
            f"{listed(map(display_name, paths))}: there are no segment scores. Give a table with "
            "the columns system, segment and one for each metric."
        )
    if unused := [metric for metric in collected.values if metric not in results]:
        warn(f"The system scores of {listed(unused)} are left out, as there are no segment scores.")
    return results


def _as_scores(
    metric: str, by_system: dict[str, dict[int | None, float]], length: int, higher: bool
) -> dict[str, Scores]:
    lacking = [system for system, values in by_system.items() if None not in values]
    if 0 < len(lacking) < len(by_system):
        raise InputError(
            f"There is no system score of {metric} for {listed(lacking)}. Give one for every "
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


def _read_table(path: str, encoding: str | None, collected: _Collected) -> None:
    name = display_name(path)
    rows = _rows(read_lines(path, encoding), name)
    _, header = next(rows)
    system_at, segment_at = _find(header, _SYSTEM_COLUMNS), _find(header, _SEGMENT_COLUMNS)
    metrics = {at: title for at, title in enumerate(header) if at not in (system_at, segment_at)}
    for line, cells in rows:
        place = f"{name}, line {line}"
        if any(cells[len(header) :]):
            raise InputError(
                f"{place}: there are {len(cells)} cells under {len(header)} column names. "
                "Quote any cell that holds the separator."
            )
        cells += [""] * (len(header) - len(cells))
        system = cells[system_at or 0]
        if not system:
            raise InputError(f"{place}: the system's name is empty. Give it on every row.")
        segment = None if segment_at is None else _segment(cells[segment_at], place, collected)
        for at, metric in metrics.items():
            if not metric or cells[at].lower() in _MISSING:
                continue
            values = collected.values.setdefault(metric, {}).setdefault(system, {})
            if segment in values:
                what = system if segment is None else f"segment {segment} of {system}"
                raise InputError(f"{place}: a second {metric} score for {what}. Keep one.")
            values[segment] = _number(cells[at], f"{place}, column {metric}")


def _rows(lines: Sequence[str], name: str) -> Iterator[tuple[int, list[str]]]:
    """The rows with their line numbers, from the header on. A title may stand above that."""
    for start, line in enumerate(lines[:20]):
        for separator in "\t;,":
            cells = [cell.strip(' "') for cell in line.split(separator)]
            if len(cells) > 1 and _find(cells, _SYSTEM_COLUMNS) is not None:
                reader = csv.reader(lines[start:], delimiter=separator)
                try:
                    for row in reader:
                        if any(row := [cell.strip() for cell in row]):
                            yield start + reader.line_num, row
                except csv.Error as error:
                    place = f"{name}, line {start + reader.line_num}"
                    raise InputError(f"{place}: {error}. Check the quotes before it.") from error
                return
    raise InputError(
        f"{name}: found no header with a column 'system'. Begin the table with the names system, "
        "segment and one for each metric, separated by tabs or commas."
    )


def _find(header: Sequence[str], names: Sequence[str]) -> int | None:
    return next((at for at, title in enumerate(header) if title.lower() in names), None)


def _segment(cell: str, place: str, collected: _Collected) -> int:
    most = collected.segments or _MOST_SEGMENTS
    digits = cell.removesuffix(".0")
    if not (digits.isdecimal() and len(digits) < 10 and 1 <= int(digits) <= most):
        raise InputError(
            f"{place}: there is no segment {cell!r}. Segments are numbered from 1"
            + (f" to {most:,}." if collected.segments else ".")
        )
    return int(digits)


def _number(cell: str, place: str) -> float:
    try:
        if math.isfinite(number := float(cell.replace(",", ".").replace("−", "-"))):
            return number
    except ValueError:
        pass
    raise InputError(
        f"{place}: {cell[:40]!r} is not a finite number. Leave a missing score empty, and remove "
        "any column that holds no scores."
    )
