"""The table of systems by metrics for a paper, of one language pair or of several."""

from collections.abc import Mapping, Sequence

from mtgauge.comparison.combined import as_autorank
from mtgauge.comparison.ranking import Ranking, method_of
from mtgauge.phrases import decimals_for, metric_title
from mtgauge.registry import BUILT_IN
from mtgauge.render.paper import PaperTable, mark_score
from mtgauge.render.tables import Cell, number
from mtgauge.stats.ranks import SEQUENTIAL, TESTS, Method, describe_correction

_TESTS = TESTS | {SEQUENTIAL: "a sequential test"}


def paper_table(
    systems: Sequence[str],
    rankings: Sequence[tuple[Ranking, Method]],
    signatures: str,
    groups: Sequence[str] = (),
    decimals: Mapping[str, int] | None = None,
) -> PaperTable:
    """Give each ranking a column.

    With several language pairs, `groups` names that of each, and `decimals` are by metric.
    """
    columns = [_column(own, method, (decimals or {}).get(own.metric)) for own, method in rankings]
    rows: list[list[Cell]] = [
        [name, *(column.get(name, "–") for column in columns)]
        for name in dict.fromkeys(systems)
        if any(name in column for column in columns)
    ]
    titles = [_heading(ranking) for ranking, _ in rankings]
    key = _key([method_of(*own) for own in rankings if own[0].pairs], bool(groups))
    title = "The systems' scores"
    return PaperTable(
        ["System", *titles], rows, title, groups=groups, key=key, signatures=signatures
    )


def paper_label(label: str, signature: str) -> str:
    """Spell one of our metrics as papers do. The title of others' scores stays as it is."""
    name, colon, options = label.partition(":")
    is_ours = "|origin=" not in signature and name in BUILT_IN
    return metric_title(name) + colon + options if is_ours else label


def _is_combined(ranking: Ranking) -> bool:
    """Tell the ranking of --combine, which papers report as AutoRank."""
    return "|scaling=autorank" in ranking.signature


def _heading(ranking: Ranking) -> str:
    if _is_combined(ranking):
        return "AutoRank ↓"
    arrow = "↑" if ranking.higher_is_better else "↓"
    return f"{paper_label(ranking.label, ranking.signature)} {arrow}"


def _column(ranking: Ranking, method: Method, decimals: int | None) -> dict[str, Cell]:
    scores = {standing.system: standing.score for standing in ranking.systems}
    decimals = decimals or decimals_for(scores.values())
    if _is_combined(ranking):
        scores, decimals = as_autorank(scores), 1
    leaders = ranking.leaders if ranking.pairs else []
    if method.baseline is None:
        marks = {name: "†" for name in ranking.top if ranking.pairs and name not in leaders}
    else:
        marks = {
            pair.a: "†" if pair.winner == pair.a else "‡" for pair in ranking.pairs if pair.winner
        }
    return {
        name: mark_score(number(score, decimals), is_best=name in leaders, mark=marks.get(name, ""))
        for name, score in scores.items()
    }


def _key(methods: Sequence[Method], has_pairs: bool) -> str:
    """Explain the marks. In a pair that lacks the baseline, the systems met each other."""
    if not methods:
        return ""
    baseline = next((method.baseline for method in methods if method.baseline), None)
    tied = "† marks the other scores that are not significantly worse"
    marks = (
        f"† marks a score significantly better than that of {baseline}, and ‡ a worse one"
        if baseline
        else tied
    )
    if baseline and not all(method.baseline for method in methods):
        marks += f"; in a pair without {baseline}, {tied}"
    tests = " or ".join(dict.fromkeys(f"{_TESTS[own.test]} over {own.unit}s" for own in methods))
    test = f"{tests}, {describe_correction(methods[0].alpha)}"
    return f"The best is in bold. {marks} ({test}, for each {'column' if has_pairs else 'metric'})."
