"""Evaluate machine translation: which system is best, and how sure is that?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mtgauge._version import __version__ as __version__

if TYPE_CHECKING:
    from mtgauge.analysis import errors as errors
    from mtgauge.comparison import Comparison as Comparison
    from mtgauge.comparison import compare as compare
    from mtgauge.corpus import Corpus as Corpus
    from mtgauge.exceptions import InputError as InputError
    from mtgauge.exceptions import InputWarning as InputWarning
    from mtgauge.human.formats.reading import read_judgments as read_judgments
    from mtgauge.human.formats.writing import write_judgments as write_judgments
    from mtgauge.judgments import ErrorSpan as ErrorSpan
    from mtgauge.judgments import Judgment as Judgment
    from mtgauge.judgments import Judgments as Judgments
    from mtgauge.leaderboards import Leaderboard as Leaderboard
    from mtgauge.leaderboards import leaderboard as leaderboard
    from mtgauge.metric import Metric as Metric
    from mtgauge.metric import option as option
    from mtgauge.registry import get_metric as get_metric
    from mtgauge.report import write_report as write_report
    from mtgauge.scores import Scores as Scores
    from mtgauge.scoring import Execution as Execution
    from mtgauge.scoring import pairwise as pairwise
    from mtgauge.scoring import score as score
    from mtgauge.scoring.annotation import annotate as annotate
    from mtgauge.scoring.batches import map_batches as map_batches
    from mtgauge.scoring.run import estimate_usage as estimate_usage
    from mtgauge.scoring.scorer import Scorer as Scorer
    from mtgauge.segmentation import resegment as resegment
    from mtgauge.stats.ranks import Significance as Significance
    from mtgauge.study import Study as Study
    from mtgauge.study import load as load

# Each name loads on first use, so that a command pays only for what it needs.
_HOMES = {
    "Comparison": "comparison",
    "Corpus": "corpus",
    "ErrorSpan": "judgments",
    "Execution": "scoring",
    "InputError": "exceptions",
    "InputWarning": "exceptions",
    "Judgment": "judgments",
    "Judgments": "judgments",
    "Leaderboard": "leaderboards",
    "Metric": "metric",
    "Scorer": "scoring.scorer",
    "Scores": "scores",
    "Significance": "stats.ranks",
    "Study": "study",
    "annotate": "scoring.annotation",
    "compare": "comparison",
    "errors": "analysis",
    "estimate_usage": "scoring.run",
    "get_metric": "registry",
    "leaderboard": "leaderboards",
    "load": "study",
    "map_batches": "scoring.batches",
    "option": "metric",
    "pairwise": "scoring",
    "read_judgments": "human.formats.reading",
    "resegment": "segmentation",
    "score": "scoring",
    "write_judgments": "human.formats.writing",
    "write_report": "report",
}
_PACKAGES = ("campaign", "confidence", "human", "integrations", "meta", "smt", "suites", "tuning")
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _PACKAGES:
        return import_module(f"mtgauge.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'mtgauge' has no attribute {name!r}")
    found = globals()[name] = getattr(import_module(f"mtgauge.{_HOMES[name]}"), name)
    return found


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
