"""A paragraph on how the results were obtained, to paste into a paper."""

from collections.abc import Sequence

import numpy as np

from mtgauge._version import __version__
from mtgauge.analysis import Analysis
from mtgauge.comparison import Comparison
from mtgauge.comparison.combined import Combined
from mtgauge.comparison.ranking import INTERVAL_LEVEL, INTERVAL_RESAMPLES, method_of
from mtgauge.metric import Metric
from mtgauge.phrases import format_count, join_names, metric_title
from mtgauge.scores import Scores
from mtgauge.spec import parse_spec, without_facts
from mtgauge.stats.ranks import describe_method
from mtgauge.usage import Usage


def methods_paragraph(comparison: Comparison, analysis: Analysis | None) -> str:
    sentences = [f"We evaluated {describe_data(comparison)} with mtgauge {__version__}."]
    method = comparison.method
    even = [ranking for ranking in comparison.comparisons if not ranking.adaptive]
    if comparison.scores:
        metrics = [_cite(list(by_system.values())) for by_system in comparison.scores.values()]
        sentences.append(f"We report {join_names(metrics)}.")
    if even:
        sentences.append(
            f"Intervals are {INTERVAL_LEVEL:.0%} percentile bootstrap intervals from "
            f"{INTERVAL_RESAMPLES:,} resamples of the {method.unit}s, widened to Student's t for "
            "small samples, and for skew by Hall's transformation."
        )
    if any(ranking.pairs for ranking in even):
        sentences.append(
            f"We tested {describe_method(method)}. The tests are two-sided, and each metric is "
            "corrected on its own. P-values below 0.005 were approximated rather than resampled."
        )
    sentences += [
        f"For {ranking.label}, later segments were judged only for the systems that could still "
        f"win. We tested {describe_method(method_of(ranking, method))}, "
        "and its intervals invert that test (de la Peña, Klass and Lai 2007)."
        for ranking in comparison.comparisons
        if ranking.adaptive
    ]
    if analysis and analysis.corpus.references:
        sentences.append(
            "Word errors were classified automatically after Hjerson (Popović 2011; tokeniser: "
            f"{analysis.method['tokenize']}; base forms: {analysis.method['base_forms']})."
        )
    return " ".join(sentences)


def describe_usage(usage: Usage | None) -> list[str]:
    """Give a paragraph on what was asked of a server, if anything was."""
    if not usage:
        return []
    models = f" The server answered as {join_names(usage.models)}." * bool(usage.models)
    return [f"The judge's usage, for all systems together: {usage}{models}"]


def describe_data(comparison: Comparison) -> str:
    """Say what was evaluated, such as "9 systems on 1,984 segments against 1 reference"."""
    corpus = comparison.corpus
    scored = {name: s.rows for by in comparison.scores.values() for name, s in by.items()}
    systems = comparison.outputs or scored
    length = len(next(iter(systems.values())))
    text = f"{format_count(len(systems), 'system')} on {format_count(length, 'segment')}"
    if corpus.documents:
        text += f" from {format_count(len(set(corpus.documents)), 'document')}"
    return (
        f"{text} against {format_count(len(corpus.references), 'reference')}"
        if corpus.references
        else text
    )


def _cite(of_systems: Sequence[Scores]) -> str:
    scores = of_systems[0]
    name = scores.label.partition(":")[0]
    _, colon, options = without_facts(scores.metric).partition(":")
    metric = scores.reduction
    is_ours = isinstance(metric, Metric) and name.lower() == metric.name
    label = f"{metric_title(name) if is_ours else name}{colon and ' with '}{options}"
    is_judged = scores.is_human or "|origin=model" in scores.signature
    facts = parse_spec(scores.signature).facts if is_judged else {}
    if facts:
        judged = int(np.any([~each.missing for each in of_systems], axis=0).sum())
        how = facts["measure"]
        if facts["raters"].isdecimal():  # else the files did not name them
            how += f", by {format_count(int(facts['raters']), 'rater')}"
        return f"{scores.metric} judgments of {format_count(judged, 'segment')} ({how})"
    if isinstance(metric, Combined):
        return "the mean of the metrics, each scaled as in WMT25's AutoRank"
    origin = metric.citation if isinstance(metric, Metric) else "computed separately"
    return f"{label} ({origin})" if origin else label
