"""The results of `mtgauge.human`, laid out for people and for programs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from mtgauge.comparison.ranking import INTERVAL_LEVEL
from mtgauge.comparison.tables import ADJUSTED, pair_rows
from mtgauge.human.error_rates import NOT_GIVEN, ErrorCounts, MarkedErrors
from mtgauge.human.formats.post_edits import COUNTED
from mtgauge.human.post_editing import EDITS, Effort, Work
from mtgauge.human.rater_quality import FLAGS, RaterQuality
from mtgauge.human.reliability import Agreement, Figure, RaterFigure
from mtgauge.human.standings import HumanRanking, Standings
from mtgauge.judgments import OVERALL
from mtgauge.phrases import decimals_for, p_value
from mtgauge.render.links import count
from mtgauge.render.tables import (
    UNDEFINED,
    Block,
    Cell,
    Number,
    Table,
    cluster_rules,
    interval_text,
    number,
    rank_text,
)

_INTERVAL = f"{INTERVAL_LEVEL:.0%} interval"
_JUDGMENTS_KEY = (
    "The column judgments counts ratings, without controls: an output that was rated twice counts "
    "twice, and a rating of an output that several systems share counts for each."
)
_BETWEEN = {"inter": "between raters", "intra": "within a rater"}
_MEASURES = {
    "alpha": "Krippendorff's alpha",
    "percent": "same answer",
    "cohen_kappa": "Cohen's kappa",
    "linear_weighted_kappa": "weighted kappa, linear",
    "quadratic_weighted_kappa": "weighted kappa, quadratic",
    "fleiss_kappa": "Fleiss' kappa",
    "pearson": "Pearson",
    "spearman": "Spearman",
    "kappa": "WMT's kappa",
    "span_f1": "span F1",
    "severity_agreement": "same severity",
    "category_agreement": "same category",
}


def ranking_blocks(result: HumanRanking, *, pairs: bool = False) -> list[Block]:
    blocks: list[Block] = []
    for standings in result.rankings:
        blocks.append(standings_table(standings))
        if pairs and standings.pairs:
            columns = ["a", "b", "difference", "p", "adjusted p", "winner"]
            blocks.append(Table(columns, pair_rows(standings.pairs, _decimals(standings)), "Pairs"))
    return [*blocks, _JUDGMENTS_KEY, *procedure_notes(result)]


def procedure_notes(result: HumanRanking) -> list[str]:
    notes = dict.fromkeys(f"Procedure: {s.procedure}. {s.method}" for s in result.rankings)
    return [*notes, *_model_label(result.rankings[0].judged_by)]


def standings_table(standings: Standings) -> Table:
    places, decimals = standings.systems, _decimals(standings)
    columns: dict[str, Sequence[Cell]] = {
        "system": [place.system for place in places],
        "score": [_number(place.score, decimals) for place in places],
        _INTERVAL: [interval_text(place.interval, decimals) for place in places],
        "raw": [number(place.raw) for place in places],
        ADJUSTED: [number(place.adjusted, decimals) for place in places],
        "rank": [rank_text(place.rank) if place.rank else "undefined" for place in places],
        "cluster": [number(place.cluster, 0) for place in places],
        "judgments": [_count(place.judgments) for place in places],
    }
    if all(place.raw is None for place in places):
        del columns["raw"]
    if all(place.adjusted is None for place in places):
        del columns[ADJUSTED]
    domains = list(places[0].groups or ())
    rows = [
        [*row, *(number((place.groups or {}).get(domain), decimals) for domain in domains)]
        for place, row in zip(places, zip(*columns.values(), strict=True), strict=True)
    ]
    direction = "higher" if standings.higher_is_better else "lower"
    title = _title(f"{standings.measure} ({direction} is better)", standings.criterion)
    return Table([*columns, *domains], rows, title, cluster_rules([p.cluster for p in places]))


def flat_ranking_blocks(result: HumanRanking, *, pairs: bool = False) -> list[Block]:
    """Lay out all criteria in one table with one value a cell: of the pairs, or the systems."""
    rows: list[list[Cell]] = []
    for standings in result.rankings:
        if pairs:
            rows += [[standings.criterion, *row] for row in pair_rows(standings.pairs, 2)]
            continue
        for place in standings.systems:
            values = (place.score, *(place.interval or (None, None)), place.raw)
            values += (*(place.rank or (None, None)), place.cluster, place.judgments)
            rows.append([standings.criterion, place.system, *map(number, values)])
    of_systems = "system score low high raw best_rank worst_rank cluster judgments"
    columns = ("a b delta p p_adjusted winner" if pairs else of_systems).split()
    return [Table(["criterion", *columns], rows), *procedure_notes(result)]


def error_blocks(result: MarkedErrors) -> list[Block]:
    blocks: list[Block] = []
    groups = dict.fromkeys((own.language, own.criterion) for own in result.systems)
    has_several = len({language for language, _ in groups}) > 1
    for group in groups:
        systems = [own for own in result.systems if (own.language, own.criterion) == group]
        tables = [*profile_tables(systems), error_rate_table(systems)]
        blocks += [replace(t, title=f"{group[0]}: {t.title}") if has_several else t for t in tables]
    return [*blocks, *_model_label(result.judged_by), error_key(result)]


def flat_error_table(result: MarkedErrors) -> Table:
    """Give a row for each criterion and system."""
    table = error_rate_table(result.systems)
    rows = [[own.criterion, *row] for own, row in zip(result.systems, table.rows, strict=True)]
    return Table(["criterion", *table.columns], rows)


def error_key(result: MarkedErrors) -> str:
    return f"Rates are per 100 words; an omission counts as a word. Errors weigh: {result.weights}."


def error_rate_table(systems: Sequence[ErrorCounts]) -> Table:
    columns = ["system", "judgments", "spans", "weighted spans", "marked words", "rate"]
    rows: list[list[Cell]] = [
        [
            *(own.system, _count(own.judgments), _count(own.spans), number(own.weighted_spans, 1)),
            *(_count(own.marked_words), number(own.rate, 1)),
            *(number(own.weighted_words, 1), number(own.weighted_rate, 1)),
        ]
        for own in systems
    ]
    title = _title("marked errors", systems[0].criterion)
    return Table([*columns, "weighted words", "weighted rate"], rows, title)


def profile_tables(systems: Sequence[ErrorCounts]) -> list[Table]:
    """Tabulate the spans by severity, category and cause, with a column for each system."""
    tables = []
    for name, field in {
        "severity": "severities",
        "category": "categories",
        "cause": "causes",
    }.items():
        counts = [{k: t.spans for k, t in getattr(own, field).items()} for own in systems]
        totals = {label: sum(c.get(label, 0) for c in counts) for own in counts for label in own}
        rows: list[list[Cell]] = [
            [label, _count(totals[label]), *(_count(own.get(label, 0)) for own in counts)]
            for label in sorted(totals, key=lambda label: -totals[label])
        ]
        title = _title(f"spans by {name}", systems[0].criterion)
        if set(totals) - {NOT_GIVEN}:
            tables.append(Table([name, "all", *(own.system for own in systems)], rows, title))
    return tables


def effort_blocks(result: Effort, *, segments: bool = False) -> list[Block]:
    tables = [_work_table("system", result.systems)]
    if len(result.raters) > 1:
        tables.append(_work_table("editor", result.raters))
    if any(own.kind != COUNTED for own in result.classes):
        rows: list[list[Cell]] = [
            [own.system, own.kind, count(own.segments), count(own.words), number(own.seconds, 0)]
            for own in result.classes
        ]
        columns = ["system", "class", "segments", "source words", "seconds"]
        tables.append(Table(columns, rows, "Segments by class; HTER is of the post-edited MT"))
    if segments:
        tables.append(segment_effort_table(result))
    key = (
        "HTER is the words added, removed or replaced and the blocks moved, per 100 words of the "
        "post-edit; it ignores case. Seconds are by the words of the output, and words an hour "
        "by those of the source."
    )
    return [*tables, key]


def segment_effort_table(result: Effort, *, texts: bool = False) -> Table:
    columns = ["system", "segment", "id", "editor", "class", "match", "words", "seconds"]
    rows: list[list[Cell]] = [
        [
            *(own.system, str(own.segment), own.id or "", own.rater or "", own.kind),
            *(number(own.match_rate, 0), count(own.words), number(own.seconds, 1)),
            *(_count(own.edits), number(own.hter)),
            *(text or "" for text in (own.source, own.output, own.post_edit) if texts),
        ]
        for own in result.segments
    ]
    columns += ["edits", "HTER", *(["source", "output", "post-edit"] if texts else [])]
    return Table(columns, rows, "Effort by segment")


def _work_table(whose: str, work: Mapping[str, Work]) -> Table:
    rows: list[list[Cell]] = [
        [
            *(name, _count(own.post_edits), number(own.hter), number(own.unchanged, 1)),
            *(number(own.seconds_per_word), *map(_count, own.edits.values())),
            number(own.words_per_hour, 0),
        ]
        for name, own in work.items()
    ]
    columns = [
        whose,
        "post-edits",
        "HTER",
        "% unchanged",
        "seconds a word",
        *EDITS,
        "words an hour",
    ]
    return Table(columns, rows, f"Effort by {whose}")


def agreement_blocks(result: Agreement, *, by_rater: bool = False) -> list[Block]:
    blocks: list[Block] = []
    for key in dict.fromkeys(map(_group, result.agreement)):
        kind, criterion, of = key
        figures = [figure for figure in result.agreement if _group(figure) == key]
        title = _title(f"agreement on {of} {_BETWEEN[kind]}", criterion)
        if not figures[0].items:
            blocks.append(f"{title} is undefined: {figures[0].reason}.")
            continue
        rows: list[list[Cell]] = [
            [
                _measure_title(f.measure),
                _number(f.value, 3),
                f.reason or interval_text(f.interval, 3),
            ]
            for f in figures
        ]
        blocks.append(
            Table(["measure", "value", _INTERVAL], rows, f"{title} ({figures[0].items:,} items)")
        )
        if by_rater:
            blocks.append(_rater_table([own for own in result.raters if _group(own) == key]))
    return [*blocks, *_model_label(result.judged_by)]


def flat_agreement_blocks(result: Agreement, *, by_rater: bool = False) -> list[Block]:
    columns = ["kind", "criterion", "of", "measure", "value", "items"]
    if by_rater:
        rows: list[list[Cell]] = [
            [f.rater, *_group(f), f.measure, number(f.value), _count(f.items)]
            for f in result.raters
        ]
        return [Table(["rater", *columns], rows)]
    rows = [
        [*_group(f), f.measure, *map(number, values), f.reason or ""]
        for f in result.agreement
        for values in [(f.value, f.items, *(f.interval or (None, None)))]
    ]
    return [Table([*columns, "low", "high", "reason"], rows)]


def _rater_table(figures: Sequence[RaterFigure]) -> Table:
    rows: dict[str, list[Cell]] = {}
    for figure in figures:
        row = rows.setdefault(figure.rater, [figure.rater, _count(figure.items)])
        row.append(_number(figure.value, 3))
    measures = dict.fromkeys(_measure_title(figure.measure) for figure in figures)
    return Table(["rater", "items", *measures], list(rows.values()))


def rater_blocks(result: RaterQuality) -> list[Block]:
    columns = ["rater", "judgments", "mean", "seconds", "controls", "noticed", "p", "agreement"]
    rows: list[list[Cell]] = [
        [
            *(own.rater, _count(own.judgments), number(own.mean), number(own.seconds, 1)),
            *(_count(own.controls), _count(own.controls_noticed)),
            number(None)
            if own.control_p is None
            else Number(own.control_p, p_value(own.control_p)),
            *(number(own.agreement), ", ".join(own.flags)),
        ]
        for own in result.raters
    ]
    if any(own.suggested or own.planted for own in result.raters):
        columns += ["suggestions kept", "false ones kept"]
        for row, own in zip(rows, result.raters, strict=True):
            row[-1:-1] = [
                f"{own.suggested_kept:,} of {own.suggested:,}",
                f"{own.planted_kept:,} of {own.planted:,}",
            ]
    raised = {flag for own in result.raters for flag in own.flags}
    notes = [f"{flag}: {meaning}." for flag, meaning in FLAGS.items() if flag in raised]
    notes.append("A flagged rater counts until you exclude them." if notes else "No flags.")
    notes.insert(0, "A rater's judgments are their ratings, each counted once, without controls.")
    return [Table([*columns, "flags"], rows, "Raters"), "\n".join(notes)]


def _model_label(judged_by: str) -> list[str]:
    return [] if judged_by == "people" else [f"Model-labelled: the judgments are by {judged_by}."]


def _group(figure: Figure | RaterFigure) -> tuple[str, str, str]:
    return figure.kind, figure.criterion, figure.of


def _measure_title(measure: str) -> str:
    return _MEASURES.get(measure, measure.replace("_", " "))


def _title(text: str, criterion: str) -> str:
    title = text if criterion == OVERALL else f"{criterion}: {text}"
    return title[0].upper() + title[1:]


def _decimals(standings: Standings) -> int:
    decimals = decimals_for(place.score or 0 for place in standings.systems)
    return min(decimals, 3)


def _number(value: float | None, decimals: int) -> Number:
    return UNDEFINED if value is None else number(value, decimals)


def _count(value: int | None) -> Number:
    return number(None) if value is None else count(value)
