"""The results of `meta fit` and `meta estimate`, laid out for people and for programs."""

from mtgauge.meta.estimation import Estimation
from mtgauge.meta.figures import LEVEL
from mtgauge.meta.fitting import Fit
from mtgauge.phrases import counted, decimals_for, listed
from mtgauge.report.comparison_tables import interval_text
from mtgauge.report.meta_tables import POOLED, WITHIN, figures_table, material
from mtgauge.report.tables import Block, Cell, Table, number
from mtgauge.spec import parse_spec, short_name, without_facts

_TUNED = ("alpha", "beta", "gamma")


def fit_blocks(fit: Fit) -> list[Block]:
    titles = WITHIN if fit.validation.measure in WITHIN else POOLED
    how = "differences between outputs of one segment" if fit.objective != "scores" else "scores"
    return [
        _weights_table(fit),
        figures_table(fit.validation, titles, f"On held-out {fit.unit}s, in {fit.folds} folds"),
        f"{material(fit.panel)} The model is fitted to the {how}.",
        fit.verdict,
    ]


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
    return [*blocks, _saving(result)]


def flat_estimation_table(result: Estimation) -> Table:
    """The systems, and then the differences, which have a system to subtract."""
    rows: list[list[Cell]] = []
    for s in result.systems:
        values = s.score, *s.interval, s.sample_score, *s.sample_interval, s.judgments, s.saved
        rows.append([s.system, "", *map(number, values)])
    for p in result.pairs:
        figures = p.delta, *p.interval, p.sample_delta, *p.sample_interval, None, None
        rows.append([p.a, p.b, *map(number, figures)])
    columns = ["score", "low", "high", "sample_score", "sample_low", "sample_high"]
    return Table(["system", "minus", *columns, "judgments", "saved"], rows)


def _saving(result: Estimation) -> str:
    saved, predictors = (
        round(result.saved),
        listed(short_name(name, result.predictors) for name in result.predictors),
    )
    worth = (
        f"are as precise as {result.judgments + saved:,} would be alone, which saves {saved:,}"
        if saved > 0
        else "are no more precise than alone"
    )
    return (
        f"The estimates are for all {counted(result.segments, 'segment')}, if the rated "
        f"{result.unit}s were drawn at random. With {predictors}, "
        f"the {counted(result.judgments, 'judgment')} {worth}."
    )
