"""The base of the metrics that are made of others."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.metric import Metric, option, runs_model
from mtgauge.metrics.literature.paper_metric import PaperMetric
from mtgauge.registry import get_metric
from mtgauge.scores import Array

_USUAL: Any = ("bleu", "chrf", "ter")  # specs become metrics when the combination is made


@dataclass(frozen=True, kw_only=True)
class Combination(PaperMetric):
    metrics: tuple[Metric, ...] = option(_USUAL, "a list, such as [chrf,bleu:order=2]")

    def __post_init__(self) -> None:
        object.__setattr__(self, "metrics", tuple(map(get_metric, self.metrics)))
        super().__post_init__()
        if not self.metrics:
            raise InputError(f"{self.name} needs metrics. Give a list, as metrics=[chrf,bleu].")

    def inputs(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(role for metric in self.metrics for role in metric.inputs()))

    def fit(self, corpus: Corpus) -> Self:
        return replace(self, metrics=tuple(metric.fit(corpus) for metric in self.metrics))

    def facts(self) -> Mapping[str, object]:
        """Those of the metrics, after their numbers in the list."""
        facts = dict(super().facts())
        for number, metric in enumerate(self.metrics, 1):
            facts |= {f"{number}.{key}": value for key, value in metric.facts().items()}
        return facts

    def statistics(self, hypotheses: Sequence[str], corpus: Corpus) -> Array:
        return self.joint_statistics([hypotheses], corpus)[0]

    def _runs_model(self) -> bool:
        return any(map(runs_model, self.metrics))


def merit(metric: Metric, scores: Array) -> Array:
    """Scores of which the higher is the better."""
    return scores if metric.higher_is_better else -scores
