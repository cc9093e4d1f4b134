"""Judgments as the rows of a spreadsheet, where people take a plain mean by system, and back."""

from collections import defaultdict
from collections.abc import Sequence

from mtgauge.judgments import Judgment

_CONTROL, _REPEAT = " (control)", " (repeat)"


def rows_for_spreadsheet(rows: Sequence[Judgment]) -> list[Judgment]:
    """Give each system that shares an output a row, and name controls and repeats apart."""
    screens = defaultdict(set)
    for row in rows:
        screens[row.rater, row.segment, row.screen].add(row.system)
    seen, laid_out = set(), []
    for row in rows:
        if row.control:
            laid_out.append(row._replace(system=row.system + _CONTROL))
            continue
        # An output may be ranked again beside others, which is no repeat.
        beside = row.screen and frozenset(screens[row.rater, row.segment, row.screen])
        parts = tuple(part is None for part in (row.score, row.errors, row.post_edit))
        question = (row.system, row.segment, row.rater, row.criterion, beside, parts)
        if question in seen:
            laid_out.append(row._replace(system=row.system + _REPEAT))
            continue
        seen.add(question)
        for system in row.systems:
            others = tuple(other for other in row.systems if other != system)
            laid_out.append(row._replace(system=system, same_output=others))
    return laid_out


def rows_from_spreadsheet(rows: Sequence[Judgment]) -> list[Judgment]:
    """Undo `rows_for_spreadsheet`, also after the rows were sorted. Other rows stay as they are."""
    if not any(row.same_output or row.system.endswith((_CONTROL, _REPEAT)) for row in rows):
        return list(rows)
    answered = {(row.system, row.segment, row.rater) for row in rows}
    controlled = {
        (r.system.removesuffix(_CONTROL), r.segment, r.criterion) for r in rows if r.control
    }
    leaders: dict[object, str] = {}  # for a shared output, the system that stands for all
    first_rows: dict[object, str] = {}  # for an answer about one, the system of its first row
    restored = []
    for row in rows:
        plain = row.system.removesuffix(_CONTROL if row.control else _REPEAT)
        is_apart = plain != row.system and (
            row.control or (plain, row.segment, row.rater) in answered
        )
        own = row._replace(system=plain) if is_apart else row
        if own.same_output and not own.control:
            output = (frozenset(own.systems), own.segment, own.criterion)
            answer = (output, own.rater, own.screen)
            if not is_apart and first_rows.setdefault(answer, row.system) != row.system:
                continue
            # A control finds its original by the system's name.
            named = [s for s in own.systems if (s, own.segment, own.criterion) in controlled]
            leader = leaders.setdefault(output, next(iter(named), own.system))
            own = own._replace(
                system=leader, same_output=tuple(s for s in own.systems if s != leader)
            )
        restored.append(own)
    return restored
