"""Running a costly metric as a race, on only the outputs that the verdict needs."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from mtgauge.comparison.ranking import with_fitted_scores
from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.feedback import recorded_warnings, warn
from mtgauge.metric import Metric, looks_back
from mtgauge.registry import DEFAULT_METRICS
from mtgauge.scores import Array, Mean, Positions, Raced, Scores, ScoresByMetric, number_labels
from mtgauge.scoring.execution import Execution
from mtgauge.scoring.run import Metrics, Request, as_list, score_systems
from mtgauge.scoring.validation import check_lengths, check_needs
from mtgauge.spec import parse_spec, short_name
from mtgauge.stats.race import Race, cut_passages, shuffled
from mtgauge.stats.ranks import Method

_SEGMENT_LIST = re.compile(r"\bsegments? \d+(?:(?:, | and )\d+(?![\d,]* more))*", re.IGNORECASE)


def check_adaptive(adaptive: bool, budget: int | None, *, has_other_aim: bool) -> None:
    if budget is not None and not adaptive:
        raise InputError("--budget limits an adaptive comparison. Add --adaptive.")
    if adaptive and has_other_aim:
        raise InputError(
            "--adaptive looks for the best system by one metric. Leave out --baseline and "
            "--combine."
        )


def split_metrics(metrics: Metrics | None) -> tuple[str | Metric, list[str | Metric]]:
    """Give the metric that is raced, and those that score everything."""
    wanted = as_list(DEFAULT_METRICS if metrics is None else metrics)
    if not wanted:
        raise InputError("--adaptive needs a metric to run. Name one with -m, and no post-edits.")
    return wanted[0], [metric for metric in wanted if str(metric) != str(wanted[0])]


class MetricRace:
    """One metric, checked and ready to score some systems on some segments at a time."""

    def __init__(
        self,
        metric: str | Metric,
        systems: Mapping[str, Sequence[str]],
        corpus: Corpus,
        normalize: str | None,
        execution: Execution | None,
    ) -> None:
        if not systems:
            raise InputError(
                "--adaptive scores the systems' outputs, so name them. To replay scores that you "
                "have, run mtgauge campaign simulate."
            )
        request = Request.of(metric)
        check_needs(request.metric, corpus)
        check_lengths(systems, corpus)
        if looks_back(request.metric):
            raise InputError(
                f"{request.metric.name} is scaled by all the outputs, so it cannot score only "
                "some. Leave out --adaptive, or name another metric first."
            )
        self.name = request.typed
        self._systems, self._corpus = systems, corpus
        self._execution = execution or Execution()  # one for all rounds, as it adds up their usage
        self._form = request.form(normalize)
        self._metric = request.metric.fit(corpus.normalized(self._form))
        self._sign = 1 if self._metric.higher_is_better else -1
        self._latest = Scores.from_values(self.name, [])

    def add_to(self, others: ScoresByMetric, by_system: dict[str, Scores]) -> ScoresByMetric:
        """Put this metric's scores first. Another tool's of the same name are named apart."""
        results = {self.name: by_system}
        for metric, own in others.items():
            label = f"{metric} (outside)" if metric == self.name else metric
            results[label] = (
                {name: s.renamed(label) for name, s in own.items()} if label != metric else own
            )
        return results

    def run(
        self,
        method: Method,
        documents: Sequence[str] | None,
        budget: int | None,
        margin: float | None,
    ) -> dict[str, Scores]:
        """Race to the stop. A system's scores are missing where they were not needed."""
        segments = np.arange(len(next(iter(self._systems.values()))))
        units = number_labels(documents or ())[1] if method.unit == "document" else segments
        passages = shuffled(cut_passages(units), np.random.default_rng(method.seed))
        limit = math.inf if budget is None else budget
        race = Race(len(self._systems), list(map(len, passages)), limit, margin, method.alpha)
        race.check()
        tally, _ = race.run(passages, units, self._score)
        # A metric that was named as module:Class is found again only under that name.
        typed, signature = parse_spec(self.name).name, f"{self._latest.signature}|design=adaptive"
        if ":" in typed:
            signature = typed + signature.removeprefix(self._metric.name)
        by_system = {}
        for name, values in zip(self._systems, self._sign * tally.values, strict=True):
            if np.isnan(values).all():
                raise InputError(f"{self.name} has no score for {name}. Leave that system out.")
            by_system[name] = replace(
                Scores.from_values(self.name, values, signature=signature),
                reduction=Mean(self._sign > 0, self._metric.range, sampled=True),
                title=short_name(self.name, [self.name]),
                usage=self._latest.usage,
                raced=Raced(values, units, method.unit, segments),
            )
        return with_fitted_scores(by_system)

    def _score(self, systems: Sequence[int], segments: Positions) -> Array:
        """Score one round, as [system, segment] with higher for better."""
        names, places = list(self._systems), segments.tolist()
        outputs = {names[n]: [self._systems[names[n]][at] for at in places] for n in systems}
        part = self._corpus._changed(lambda column: [column[at] for at in places])
        part.ids = None  # they would stand between the numbers of a message
        try:
            with recorded_warnings(pass_on=False) as warnings:
                [results] = score_systems(
                    outputs, part, [self._metric], normalize=self._form, execution=self._execution
                ).values()
        except InputError as error:
            raise InputError(_renumber(str(error), places)) from error
        for message in warnings:
            warn(_renumber(message, places))
        values = np.array([scores.segments for scores in results.values()], dtype=float)
        for scores, own in zip(results.values(), values, strict=True):
            self._latest = scores
            if abs(scores.score - own.mean()) > 1e-6:
                warn(
                    f"With --adaptive, the score of {self._metric.name} is the mean over segments, "
                    "not its usual corpus score. Do not report it as that."
                )
        return values if self._sign > 0 else -values


def _renumber(message: str, places: Sequence[int]) -> str:
    """Let a message about a round name its segments as the whole test set does."""

    def in_test_set(number: re.Match[str]) -> str:
        at = int(number[0]) - 1
        return str(places[at] + 1) if 0 <= at < len(places) else number[0]

    return _SEGMENT_LIST.sub(lambda named: re.sub(r"\d+", in_test_set, named[0]), message)
