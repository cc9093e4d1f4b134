"""How often people order two systems as a metric does, given the size of its lead.

The curves are those of Kocmi, Zouhar, Federmann and Post (2024), "Navigating the Metrics Maze":
ceiling / (1 + exp(-slope * lead)), with the figures of their package mt-thresholds 1.0.4.
"""

import numpy as np

from mtgauge.metric import Metric, options_of
from mtgauge.scores import Array, Scores

# The ceiling in per cent, and the slope for scores that run to 100.
_CURVES = {
    "bleu": (88.33333333333225, 0.9663926931178954),
    "chrf": (92.999999999972, 1.1142732157139852),
}
_CURVES_OF_MODELS = {
    "lucadiliello/bleurt-20": (98.33333333332963, 1.3727206190931929),
    "unbabel/wmt20-comet-da": (97.33333333332897, 0.7266990738678005),
    "unbabel/wmt22-comet-da": (96.22374133884283, 2.8359194570556636),
    "unbabel/wmt22-cometkiwi-da": (98.88141616584615, 2.719280643871758),
    "unbabel/wmt23-cometkiwi-da-xl": (96.39080593943235, 1.8888877927713834),
    "unbabel/wmt23-cometkiwi-da-xxl": (96.23167242471065, 1.2826577343149304),
    "unbabel/xcomet-xl": (96.56738237041118, 1.4535595865214588),
    "unbabel/xcomet-xxl": (98.93432477039522, 1.1629533711748128),
}
_READERS_OF_MODELS = ("comet", "comet-qe", "xcomet", "bleurt")
_USUAL_TOKENIZERS = ("13a", "zh", "ja-mecab", "ko-mecab")  # sacreBLEU's choices by language


def human_agreement(scores: Scores, differences: Array) -> list[float | None]:
    """Give how often people agree with a lead of each size, or None if that is not known."""
    curve = _curve(scores)
    if curve is None:
        return [None] * len(differences)
    ceiling, slope = curve
    return list((ceiling / 100 / (1 + np.exp(-slope * np.abs(differences)))).tolist())


def _curve(scores: Scores) -> tuple[float, float] | None:
    """Find the curve that was fitted on this very metric. Another tool's scores name no model."""
    metric = scores.reduction
    if not isinstance(metric, Metric) or scores.is_post_edited:
        return None
    if metric.name in _READERS_OF_MODELS:
        curve = _CURVES_OF_MODELS.get(str(getattr(metric, "model", "")).lower())
        return curve and (curve[0], 100 * curve[1])
    if metric.name not in _CURVES:
        return None
    usual = type(metric)()
    changed = {
        o.name for o in options_of(metric) if getattr(metric, o.name) != getattr(usual, o.name)
    }
    has_usual_tokens = getattr(metric, "tokenize", "13a") in _USUAL_TOKENIZERS
    return _CURVES[metric.name] if has_usual_tokens and changed <= {"tokenize"} else None
