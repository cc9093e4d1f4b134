"""What the report shows of human judgments: a section, and each answer in the segment browser."""

from collections import defaultdict
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from mtgauge import human
from mtgauge.analysis.diagnosis import Aspect
from mtgauge.exceptions import InputError
from mtgauge.feedback import recorded_warnings, recording
from mtgauge.human import tables
from mtgauge.human.error_rates import NOT_GIVEN, label_of
from mtgauge.human.scorecard_tables import scorecard_blocks
from mtgauge.human.weights import Weights
from mtgauge.judgments import OVERALL, ErrorSpan, Judgment, Judgments
from mtgauge.phrases import format_count
from mtgauge.render.links import Selection, link
from mtgauge.render.tables import Number, Table
from mtgauge.report.blocks import Columns, Fold, Part, Switch, warning_notes
from mtgauge.report.data import ReportData
from mtgauge.scores import Array, Mean, number_labels


def people(report: ReportData) -> list[Part]:
    if report.judgments is None:
        return []
    compared = set(report.systems)
    judgments = report.judgments.where(lambda row: not compared.isdisjoint(row.systems))
    has_errors, has_edits = (
        any(getattr(row, answer) is not None for row in judgments.credited())
        for answer in ("errors", "post_edit")
    )
    parts: list[Part] = [_basis(judgments)]
    with recorded_warnings(pass_on=False):  # the tables say what is undefined
        if has_errors:
            parts += _marked_errors(report, judgments)
        if has_edits:
            parts += tables.effort_blocks(human.effort(judgments))
        if any((row.score, row.rank, row.errors) != (None,) * 3 for row in judgments):
            blocks = tables.agreement_blocks(human.agreement(judgments, weights=report.weights))
            parts.append(Columns([block for block in blocks if isinstance(block, Table)]))
            said = [block for block in blocks if isinstance(block, str)]
            parts += said[:-1] if judgments.models else said  # the basis has named them
        quality = human.raters(judgments, weights=report.weights)
    if quality.caution:
        parts[1:1] = warning_notes([quality.caution])
    if judgments.unnamed_raters.issuperset(judgments.raters):
        return parts
    return [*parts, Fold("The raters", tables.rater_blocks(quality))]


def marked_aspects(report: ReportData) -> list[Aspect]:
    """Give each severity and category of marked error, as spans in 100 judgments, to be tested."""
    judgments = report.judgments
    rows = [
        row
        # An adaptive design stops by what it has seen, which these tests do not allow for.
        for row in (judgments.credited() if judgments and not judgments.is_adaptive else ())
        if row.errors is not None and row.system in report.comparison.outputs
    ]
    weights, aspects = Weights(report.weights), []
    for criterion in dict.fromkeys(row.criterion for row in rows):
        own = [row for row in rows if row.criterion == criterion]
        systems, numbers = number_labels(row.system for row in own)
        segments, places = np.unique([int(row.segment) - 1 for row in own], return_inverse=True)
        judged = np.zeros((len(systems), len(segments)))
        np.add.at(judged, (numbers, places), 1)
        spans: dict[str, Array] = defaultdict(partial(np.zeros_like, judged))
        for row, *cell in zip(own, numbers, places, strict=True):
            for span in weights.real_errors(row):
                for label in {label_of(span, "severity"), label_of(span, "category")} - {NOT_GIVEN}:
                    spans[label][tuple(cell)] += 100
        raters = {name: frozenset(r.rater for r in own if r.system == name) for name in systems}
        for label, counts in sorted(spans.items()):
            by_system = dict(zip(systems, np.stack([counts, judged], axis=-1), strict=True))
            name = label if criterion == OVERALL else f"{criterion}: {label}"
            aspects.append(
                Aspect("marked", name, segments, by_system, Mean().reduce, False, raters)
            )
    return aspects


def scorecards(report: ReportData) -> list[Part]:
    """Show the cards, where errors were marked in a known number of words."""
    if report.judgments is None:
        return []
    judgments = report.judgments.where(lambda row: not set(report.systems).isdisjoint(row.systems))
    if all(row.errors is None for row in judgments.credited()):
        return []
    try:
        with recording(pass_on=False) as said:
            result = human.scorecard(judgments, weights=report.weights)
    except InputError as error:
        return [str(error)]
    categories, *cards, _, _ = blocks = scorecard_blocks(result)
    key, verdict = map(str, blocks[-2:])
    return [
        verdict.splitlines()[-1],
        *cards,
        " ".join([key, *said.notes]),
        Fold("Errors by category", [categories]),
    ]


def _basis(judgments: Judgments) -> str:
    real = judgments.where(lambda row: not row.control)
    segments, controls = len({row.segment for row in real}), len(judgments) - len(real)
    text = f"This rests on {real}, in {format_count(segments, 'segment')}."
    if real.rater_count is None:
        text += " The files do not name all the raters, so their number is not known."
    if real.models:
        text += f" They are by {real.by_whom}, so the figures are model-labelled."
    if controls:
        text += f" The raters also judged {format_count(controls, 'control')}."
    if any(row.same_output for row in real):
        text += " A judgment counts for every system that gave that output."
    return text


def _marked_errors(report: ReportData, judgments: Judgments) -> list[Part]:
    result = human.errors(judgments, weights=report.weights)
    rates: list[Part] = []
    profiles: dict[str, list[Part]] = {}
    for criterion in dict.fromkeys(own.criterion for own in result.systems):
        systems = [
            s for s in result.systems if s.criterion == criterion and s.system in report.systems
        ]
        rates.append(tables.error_rate_table(systems))
        for table in tables.profile_tables(systems):
            profiles[table.title] = [
                _with_links(table, criterion, report) if report.analysis else table
            ]
    return [*rates, tables.error_key(result), *[Switch("Show", profiles)] * bool(profiles)]


def _with_links(table: Table, criterion: str, report: ReportData) -> Table:
    """Each system's count opens the segments with such an error."""
    weights, field = Weights(report.weights), table.columns[0]
    found: dict[tuple[str, str], set[int]] = defaultdict(set)
    for row in report.judgments.credited() if report.judgments else ():
        for span in weights.real_errors(row) if row.criterion == criterion else ():
            found[row.system, label_of(span, field)].add(int(row.segment) - 1)
    rows = []
    for label, total, *counts in table.rows:
        cells = [label, total]
        for system, count in zip(table.columns[2:], counts, strict=True):
            segments = sorted(found[system, str(label)])
            under = f" under {criterion}" * (criterion != OVERALL)
            title = f"{system}: {field} {label}, marked by {report.marked_by}{under}"
            selection = Selection(title, segments, system, marked=str(label))
            cells.append(link(count, selection) if isinstance(count, Number) else count)
        rows.append(cells)
    return replace(table, rows=rows)


def answers_by_output(report: ReportData) -> dict[tuple[str, int], list[Any]]:
    """For `browser.js`: the answers about each system's output, by segment from 0."""
    weights, answers = Weights(report.weights), defaultdict(list)
    for row in report.judgments.credited() if report.judgments and report.analysis else ():
        if report.analysis and row.system in report.analysis.systems:
            at, sources = int(row.segment) - 1, report.analysis.corpus.sources
            texts = {"target": report.analysis.systems[row.system].outputs[at]}
            texts["source"] = sources[at] if sources else ""
            marks = [_mark(row, span, texts[span.side]) for span in weights.real_errors(row)]
            answers[row.system, at].append([row.rater, _summary(row, bool(marks)), marks])
    return answers


def _summary(row: Judgment, has_marks: bool) -> str:
    answers = [
        row.score is not None and f"{row.score:g}",
        row.rank is not None and f"rank {row.rank}",
        row.errors is not None and not has_marks and "no errors",
        row.post_edit is not None and f"post-edit: {row.post_edit}",
    ]
    criterion = "" if row.criterion == OVERALL else f"{row.criterion} "
    return criterion + ", ".join(answer for answer in answers if answer)


def _mark(row: Judgment, span: ErrorSpan, shown: str) -> list[Any]:
    """Find a marked error in the `shown` text. Raters may have seen other spaces or quotes."""
    judged = (row.source if span.side == "source" else row.target) or shown
    words = "" if span.start is None else judged[span.start : span.end]
    start = max((span.start or 0) - abs(len(judged) - len(shown)), 0)
    start = shown.find(words, start) if words else -1
    place = [start, start + len(words)] if start >= 0 else [0, 0]
    labels = [label_of(span, field) for field in ("severity", "category", "cause")]
    return [span.side, *place, labels, words, span.comment]
