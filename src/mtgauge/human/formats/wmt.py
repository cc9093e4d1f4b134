"""WMT's own files: Direct Assessment, relative ranking, and the scores of mt-metrics-eval."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, groupby
from math import comb
from pathlib import Path

from mtgauge.exceptions import InputError
from mtgauge.human.formats.common import (
    CONTROLS,
    PER_CENT,
    Reading,
    read_scores,
    sharing_systems,
)
from mtgauge.io.segments import segments_of
from mtgauge.io.table import TextTable
from mtgauge.judgments import Judgment, Judgments
from mtgauge.phrases import format_count, join_names

_DA_TYPES = ("SYSTEM", "REPEAT", "BAD_REF", "REF")
_CELL = re.compile(r'"([^"]*)"|(\S+)')
_UNRANKED = -1

Ranked = tuple[str, int]


def read_spaced_table(
    lines: Sequence[str], name: str, header: Sequence[str] | None = None
) -> TextTable:
    """Read a table whose cells are separated by any mix of tabs and spaces."""
    columns: list[list[str]] = [[] for _ in header or ()]
    numbers, distinct = [], dict[str, str]()
    for number, line in enumerate(lines, 1):
        cells = [quoted or bare for quoted, bare in _CELL.findall(line)]
        if not cells or cells == header:
            continue
        if header is None:
            header, columns = cells, [[] for _ in cells]
            continue
        if len(cells) != len(header):
            raise InputError(
                f"{name}, line {number}: there are {format_count(len(cells), 'cell')} for the "
                f"columns {join_names(header)}. Give each one, and quote a name that has a space."
            )
        numbers.append(number)
        for column, cell in zip(columns, cells, strict=True):
            column.append(distinct.setdefault(cell, cell))
    if not numbers:
        raise InputError(f"{name} has no rows of data. Check the step that wrote it.")
    return TextTable(name, "text", header, columns, numbers, "line")


def is_direct_assessment(table: TextTable) -> bool:
    return {"workerid", "sysid", "sid", "type"} <= set(table.titles)


def read_direct_assessment(table: TextTable, reading: Reading) -> Judgments:
    scale = reading.scale or PER_CENT
    scores, types = read_scores(table, table.optional("score"), scale), table.required("type")
    systems, workers = table.required("sysid"), table.required("workerid")
    segments = segments_of(table.required("sid"))
    rows = []
    for n, kind in enumerate(table.track(types)):
        if kind not in _DA_TYPES:
            raise InputError(
                f"{table.place(n)}: the type {kind[:40]!r} is unknown. Write "
                f"{join_names(_DA_TYPES, last='or')}."
            )
        if kind == "REF" or scores[n] is None:
            reading.left_out["reference checks" if kind == "REF" else "without an answer"] += 1
            continue
        reading.left_out[CONTROLS] += kind == "BAD_REF"
        first, *others = sharing_systems(systems[n])
        rows.append(
            Judgment(
                first, segments[n], workers[n], score=scores[n], same_output=tuple(others),
                control=kind == "BAD_REF",
            )
        )  # fmt: skip
    return Judgments(rows, scale)


def is_ranking(table: TextTable) -> bool:
    return {"system1id", "system1rank"} <= set(table.titles)


def read_ranking(table: TextTable, reading: Reading) -> Judgments:
    """Read rankings. A row is a whole ranking of up to five outputs, or one pair of one."""
    judges = table.required("judgeid")
    segments = segments_of(table.required("srcindex", "segmentid"))
    keys = list(zip(table.optional("rankingid"), judges, segments, strict=True))
    rankings = list(_read_ranks(table))
    rows = []
    for (_, judge, segment), group in groupby(range(len(table)), keys.__getitem__):
        numbers = list(group)
        for part, screen in enumerate(_screens([rankings[n] for n in numbers])):
            if len(screen) < 2:
                reading.left_out["without an answer"] += 1
                continue
            name = str(table.lines[numbers[part]])
            for systems, rank in screen:
                first, *others = sharing_systems(systems)
                rows.append(
                    Judgment(first, segment, judge, rank=rank, screen=name, same_output=(*others,))
                )
    return Judgments(rows, ordered_pairs=True)


def _read_ranks(table: TextTable) -> Iterator[tuple[Ranked, ...]]:
    slots = [title[:-4] for title in table.titles if re.fullmatch(r"system\d+rank", title)]
    names = [table.optional(f"{slot}id") for slot in slots]
    ranks = [table.numbers(table.optional(f"{slot}rank")) for slot in slots]
    for row in table.track(range(len(table))):
        given = [(n[row], r[row]) for n, r in zip(names, ranks, strict=True)]
        ranked = [(name, rank) for name, rank in given if rank is not None and rank != _UNRANKED]
        if any(not name or rank < 1 or not rank.is_integer() for name, rank in ranked):
            raise InputError(
                f"{table.place(row)}: a system lacks its name, or its rank is no whole number "
                "from 1. Correct it, or write -1 for an output that was not ranked."
            )
        yield tuple((name, int(rank)) for name, rank in ranked)


def _screens(rows: list[tuple[Ranked, ...]]) -> list[tuple[Ranked, ...]]:
    """Join the rows into the one ranking whose pairs they are, or else leave them apart."""
    outputs = tuple(dict.fromkeys(output for row in rows for output in row))
    is_whole = len(rows) == comb(len(outputs), 2) and len(dict(outputs)) == len(outputs)
    return [outputs] if is_whole and rows == list(combinations(outputs, 2)) else rows


def read_segment_scores(table: TextTable, reading: Reading) -> Judgments:
    """Read a block of lines for each system, in the test set's order. No rater is named."""
    scores = read_scores(table, table.required("score"), reading.scale)
    counts: Counter[str] = Counter()
    rows, rater = [], Path(table.name).name.removesuffix(".seg.score")
    reading.unnamed_raters.add(rater)
    for system, score in zip(table.required("system"), scores, strict=True):
        counts[system] += 1
        if score is not None:
            rows.append(Judgment(system, counts[system], rater, score=score))
    (longest, most), (shortest, fewest) = counts.most_common()[0], counts.most_common()[-1]
    if most != fewest:
        raise InputError(
            f"{table.name} has {most:,} lines for {longest} and {fewest:,} for {shortest}. Give "
            "each system a line for each segment, with None where it was not rated."
        )
    pair = re.match(r"[a-z]{2,3}-[a-z]{2,3}(?:_[A-Z]{2})?(?=\.)", rater)  # as in en-de.mqm
    return Judgments(rows, reading.scale, pair[0] if pair else None, most)
