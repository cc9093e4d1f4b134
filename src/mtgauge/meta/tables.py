"""The results of `meta`, laid out for people and for programs."""

from collections.abc import Mapping

from mtgauge.meta.correlation import Correlation
from mtgauge.meta.estimation import Estimation
from mtgauge.meta.figures import LEVEL, Figure, Level
from mtgauge.meta.fitting import Fit
from mtgauge.meta.panel import Panel, direction
from mtgauge.meta.span_agreement import SpanAgreement
from mtgauge.phrases import decimals_for, format_count, join_names, p_value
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
from mtgauge.spec import parse_spec, short_name, without_facts
from mtgauge.stats.ranks import describe_correction, describe_resamples

_WITHIN = {
    "calibrated_accuracy": "accuracy",
    "tau_like": "tau-like",
    "pearson_by_segment": "Pearson",
    "spearman_by_segment": "Spearman",
    "kendall_b_by_segment": "Kendall",
}
_POOLED = {"pearson": "Pearson", "spearman": "Spearman", "kendall_b": "Kendall"}
_BY_SYSTEM = {f"{measure}_by_system": title for measure, title in _POOLED.items()}
_SYSTEMS = {
    "pearson": "Pearson",
    "spearman": "Spearman",
    "kendall": "Kendall",
    "pairwise_accuracy": "accuracy",
    "soft_pairwise_accuracy": "soft accuracy",
}

_TUNED = ("alpha", "beta", "gamma")


def correlation_blocks(result: Correlation, *, pairs: bool = False) -> list[Block]:
    """Lay out a correlation: the tables, the method and then the verdict."""
    blocks: list[Block] = [*level_tables(result)]
    if pairs:
        blocks += tests_tables(result)
    signatures = "\n".join(result.signatures.values())
    return [*blocks, *undefined(result), method_paragraph(result), signatures, result.verdict]


def level_tables(result: Correlation) -> list[Table]:
    """The tables by segment and by system, but for one in which every figure is undefined."""
    segment, has_several = result.segment, len(result.panel.systems) > 1
    within = _WITHIN | {"tau_like_wmt14": "WMT14 tau"} if "wmt14" in segment.measure else _WITHIN
    tables = []
    if len(result.panel.pairs.lead):
        tables.append(_figures_table(segment, within, "Among the outputs of one segment"))
    tables.append(_figures_table(segment, _POOLED, "All outputs pooled"))
    if has_several:
        tables.append(_figures_table(segment, _BY_SYSTEM, "Among the outputs of one system"))
        tables.append(_figures_table(result.system, _SYSTEMS, "Whole systems"))
    return tables


def _figures_table(level: Level, titles: Mapping[str, str], title: str) -> Table:
    """Make a table of measures, with the first one's interval, and ranks if they are by it."""
    is_ranked = level.measure in titles
    first = level.measure if is_ranked else next(iter(titles))
    others = [measure for measure in titles if measure != first]
    names, rows = level.best_first, []
    for name in names:
        figures = level.figures[name]
        row = [
            level.label(name),
            _value(figures[first]),
            interval_text(figures[first].interval, 3),
        ]
        row += _place(level, name) if is_ranked else []
        rows.append([*row, *(_value(figures[measure]) for measure in others)])
    columns = ["metric", titles[first], f"{LEVEL:.0%} interval", *["rank", "cluster"] * is_ranked]
    clusters = [place.cluster for place in level.places.values()] if is_ranked else []
    rules = cluster_rules(clusters)
    return Table([*columns, *(titles[measure] for measure in others)], rows, title, rules)


def tests_tables(result: Correlation) -> list[Table]:
    columns = ["a", "b", "difference", "p", "adjusted p", "winner", "Williams' p"]
    return [
        Table(
            columns,
            [
                [
                    *(level.label(t.a), level.label(t.b), number(t.delta, 3, sign=True)),
                    *(_p(t.p), _p(t.p_adjusted), level.label(t.winner or ""), _p(t.williams_p)),
                ]
                for t in level.tests
            ],
            f"Tests by {kind}, of {level.title}",
        )
        for kind, level in _levels(result).items()
        if level.tests
    ]


def flat_correlation_table(result: Correlation, *, pairs: bool = False) -> Table:
    """Make a table with one value a cell: of the tests with `pairs`, else of the figures."""
    if not pairs:
        return flat_figures_table(_levels(result))
    rows: list[list[Cell]] = [
        [
            *(kind, level.measure, t.a, t.b),
            *map(number, (t.delta, t.p, t.p_adjusted)),
            *(t.winner or "", number(t.williams_p)),
        ]
        for kind, level in _levels(result).items()
        for t in level.tests
    ]
    columns = ["level", "measure", "a", "b", "delta", "p", "p_adjusted", "winner", "williams_p"]
    return Table(columns, rows)


def flat_figures_table(levels: Mapping[str, Level]) -> Table:
    rows: list[list[Cell]] = [
        [name, kind, measure, *map(number, (value, *(bounds or (None, None)))), reason or ""]
        for kind, level in levels.items()
        for name, figures in level.figures.items()
        for measure, (value, bounds, reason) in figures.items()
    ]
    return Table(["metric", "level", "measure", "value", "low", "high", "undefined"], rows)


def undefined(result: Correlation) -> list[str]:
    """Explain why figures are missing from the tables."""
    names_by_reason: dict[str, dict[str, None]] = {}
    for level in _levels(result).values():
        for name in result.panel.metrics:
            for figure in level.figures[name].values():
                if figure.reason:
                    names_by_reason.setdefault(figure.reason, {})[level.label(name)] = None
    lines = [f"Undefined for {join_names(names)}: {why}." for why, names in names_by_reason.items()]
    return ["\n".join(lines)] if lines else []


def method_paragraph(result: Correlation) -> str:
    method = result.method
    return (
        f"{describe_data(result.panel)} Accuracy is the share of pairs that a metric orders as "
        "people do; within a segment, with the best threshold for ties. Each cluster is "
        f"significantly better than all below it, by a permutation test over {method.unit}s or "
        f"systems {describe_resamples(method)}, {describe_correction(method.alpha)}."
    )


def describe_data(panel: Panel) -> str:
    measures = {"the human scores": panel.gold.example}
    measures |= {s.label: s for s in (by[panel.systems[0]] for by in panel.scores.values())}
    turned = join_names(name for name, scores in measures.items() if direction(scores) < 0)
    return (
        f"People rated {format_count(panel.outputs, 'output')} of "
        f"{format_count(len(panel.systems), 'system')} in "
        f"{format_count(panel.segments, 'segment')}."
    ) + (f" Lower is better for {turned}, so the sign is turned." if turned else "")


def _levels(result: Correlation) -> dict[str, Level]:
    return {"segment": result.segment, "system": result.system}


def _value(figure: Figure) -> Cell:
    return UNDEFINED if figure.value is None else number(figure.value, 3)


def _place(level: Level, name: str) -> list[Cell]:
    if name not in level.places:
        return ["", ""]
    rank, cluster = level.places[name]
    return [rank_text(rank), number(cluster, 0)]


def _p(p: float | None) -> Number:
    return number(None) if p is None else Number(p, p_value(p))


def fit_blocks(fit: Fit) -> list[Block]:
    titles = _WITHIN if fit.validation.measure in _WITHIN else _POOLED
    how = "differences between outputs of one segment" if fit.objective != "scores" else "scores"
    return [
        _weights_table(fit),
        _figures_table(fit.validation, titles, f"On held-out {fit.unit}s, in {fit.folds} folds"),
        f"{describe_data(fit.panel)} The model is fitted to the {how}.",
        fit.verdict,
    ]


def flat_fit_table(fit: Fit) -> Table:
    return flat_figures_table({"segment": fit.validation})


def _weights_table(fit: Fit) -> Table:
    rows: list[list[Cell]] = []
    for feature in fit.model.features:
        name = without_facts(feature.name)
        if not feature.outside and (spec := parse_spec(feature.signature)).name == "meteor":
            name += f" ({', '.join(f'{key}={spec.options[key]}' for key in _TUNED)})"
        rows.append([name, number(feature.weight, 4)])
    rows += [["head on the encoder", number(1, 4)]] * (fit.head is not None)
    return Table(["feature", "weight"], [*rows, ["intercept", number(fit.model.intercept, 4)]])


def estimation_blocks(result: Estimation) -> list[Block]:
    decimals = decimals_for(system.score for system in result.systems)
    span = f"{LEVEL:.0%} interval"
    systems: list[list[Cell]] = [
        [
            *(s.system, number(s.score, decimals), interval_text(s.interval, decimals)),
            *(number(s.sample_score, decimals), interval_text(s.sample_interval, decimals)),
            *(number(s.judgments, 0), number(s.saved, 0)),
        ]
        for s in result.systems
    ]
    columns = ["estimate", span, "sample alone", span]
    title = f"Human score ({'higher' if result.higher_is_better else 'lower'} is better)"
    blocks: list[Block] = [Table(["system", *columns, "rated", "saved"], systems, title)]
    pairs: list[list[Cell]] = [
        [
            *(p.a, p.b, number(p.delta, decimals, sign=True), interval_text(p.interval, decimals)),
            *(
                number(p.sample_delta, decimals, sign=True),
                interval_text(p.sample_interval, decimals),
            ),
        ]
        for p in result.pairs
    ]
    if pairs:
        blocks.append(Table(["a", "b", *columns], pairs, "Differences, each with its own interval"))
    return [*blocks, _describe_saving(result)]


def flat_estimation_table(result: Estimation) -> Table:
    """Make one table of the systems and their differences, which have a system under `minus`."""
    rows: list[list[Cell]] = []
    for s in result.systems:
        values = s.score, *s.interval, s.sample_score, *s.sample_interval, s.judgments, s.saved
        rows.append([s.system, "", *map(number, values)])
    for p in result.pairs:
        figures = p.delta, *p.interval, p.sample_delta, *p.sample_interval, None, None
        rows.append([p.a, p.b, *map(number, figures)])
    columns = ["score", "low", "high", "sample_score", "sample_low", "sample_high"]
    return Table(["system", "minus", *columns, "judgments", "saved"], rows)


def _describe_saving(result: Estimation) -> str:
    saved, predictors = (
        round(result.saved),
        join_names(short_name(name, result.predictors) for name in result.predictors),
    )
    worth = (
        f"are as precise as {result.judgments + saved:,} would be alone, which saves {saved:,}"
        if saved > 0
        else "are no more precise than alone"
    )
    return (
        f"The estimates are for all {format_count(result.segments, 'segment')}, if the rated "
        f"{result.unit}s were drawn at random. With {predictors}, "
        f"the {format_count(result.judgments, 'judgment')} {worth}."
    )


def span_blocks(result: SpanAgreement) -> list[Block]:
    rows: list[list[Cell]] = [
        [
            own.annotator,
            *(
                UNDEFINED if v is None else number(v, 3)
                for v in (own.precision, own.recall, own.f1)
            ),
            number(own.outputs, 0),
        ]
        for own in result.annotators
    ]
    columns = ["annotator", "precision", "recall", "f1", "outputs"]
    key = (
        f"Characters are counted by the rules of {result.procedure.upper()}; another severity "
        "earns half. People seldom mark alike either, so set these beside a second person's."
    )
    return [Table(columns, rows, "Marked errors against people's"), key]
