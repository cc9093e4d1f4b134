"""The terms of the report's first screen, each explained where it stands."""

from mtgauge.comparison import Comparison
from mtgauge.comparison.combined import Combined
from mtgauge.comparison.ranking import INTERVAL_LEVEL
from mtgauge.metric import Metric
from mtgauge.scores import Scores


def verdict_terms(comparison: Comparison) -> dict[str, str]:
    """Explain the measures, and those words of statistics that the verdict uses."""
    examples = [next(iter(by_system.values())) for by_system in comparison.scores.values()]
    terms = {scores.label: _meaning(scores) for scores in examples}
    risk = f"{100 * comparison.method.alpha:g}%"
    words = {
        "n-gram": "A run of n characters or words.",
        "reference": "A translation, usually by a person, that the outputs are compared with.",
        "significant": f"More than luck: the chance of any false claim is at most {risk}.",
        "top group": "The systems that are not significantly worse than the first.",
        "baseline": "The system that each of the others is tested against.",
        "margin": "The largest loss that was declared bearable.",
    }
    said = f"{comparison.verdict} significant" if _is_tested(comparison) else ""
    said += " ".join(terms.values())
    return terms | {word: meaning for word, meaning in words.items() if word in said}


def ranking_key(comparison: Comparison) -> str:
    key = (
        f"The {INTERVAL_LEVEL:.0%} interval is how far a score might move on other texts of this "
        "kind."
    )
    if not _is_tested(comparison):
        return key
    if comparison.method.baseline is None:
        key += (
            " A rank is the range of places that the tests allow, and each cluster is "
            "significantly better than all below it."
        )
    else:
        key += (
            f" The difference is to the baseline, {comparison.method.baseline}. Its adjusted p is "
            "how often equal systems would differ as much, allowing for the number of tests."
        )
    if any(own.systems[0].adjusted is not None for own in comparison.comparisons):
        key += " A score that is adjusted for raters allows for how harsh the system's raters were."
    return (
        f"{key} Two systems may differ although their intervals overlap, as the tests are paired."
    )


def _is_tested(comparison: Comparison) -> bool:
    return any(ranking.pairs for ranking in comparison.comparisons)


def _meaning(scores: Scores) -> str:
    if isinstance(scores.reduction, Combined):
        return "The mean of the other measures, each brought to one scale."
    if scores.is_human or "|origin=model" in scores.signature:
        return (
            f"The mean of {'people' if scores.is_human else 'a model'}'s judgments of the outputs."
        )
    if not isinstance(scores.reduction, Metric):
        return "Scores that another tool gave."
    summary = " ".join((type(scores.reduction).__doc__ or "").split("\n\n")[0].split())
    return summary + " It is taken against each output's own post-edit." * scores.is_post_edited
