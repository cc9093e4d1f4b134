"""Learning a metric from human judgments, and judging it only on documents that it has not seen."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from mtgauge.corpus import Corpus, References, Texts, output_columns
from mtgauge.exceptions import InputError
from mtgauge.feedback import progress, recorded_warnings, warn
from mtgauge.meta.correlation import data_record
from mtgauge.meta.figures import Level
from mtgauge.meta.levels import segment_level
from mtgauge.meta.panel import Human, Metrics, Panel, direction, gather, with_named_documents
from mtgauge.meta.training import Examples, Predictor, train
from mtgauge.metric import Metric
from mtgauge.metrics.learned import Feature, Learned, LearnedModel, write_head, write_learned
from mtgauge.metrics.meteor import Meteor
from mtgauge.phrases import format_count, join_names, suggestion
from mtgauge.registry import get_metric
from mtgauge.render.results import Result
from mtgauge.scores import Array
from mtgauge.scoring import Execution, as_corpus
from mtgauge.scoring.external_scores import OutsideScores
from mtgauge.scoring.shards import RunHost
from mtgauge.spec import format_signature, parse_spec
from mtgauge.stats.ranks import DEFAULT_ALPHA, DEFAULT_SEED, Significance, plan
from mtgauge.stats.regression import folds_of

if TYPE_CHECKING:
    from mtgauge.metrics.encoder import Encoder

LEARNED = "(learned)"
OBJECTIVES = ("differences", "scores")

_FEWEST_EXAMPLES = 20
_EXAMPLES_A_WEIGHT = 5
_FEWEST_FOR_A_HEAD = 100


@dataclass(frozen=True)
class Fit(Result, blocks="fit_blocks", flat="flat_fit_table"):
    """A learned metric, with its figures on held-out folds beside its features' in `validation`.

    If a head was trained on an encoder, `head` has the encoder's signature, the texts that it
    reads, and the weights.
    """

    model: LearnedModel
    head: tuple[str, tuple[str, ...], Mapping[str, Array]] | None
    validation: Level
    objective: str
    folds: int
    unit: str
    panel: Panel
    warnings: Sequence[str]

    @property
    def best_single(self) -> str | None:
        """The name of the single metric that agrees best with people."""
        return next((name for name in self.validation.places if name != LEARNED), None)

    @property
    def verdict(self) -> str:
        """Two sentences on whether the learned metric beats the best single one."""
        level, single = self.validation, self.best_single
        title, own = level.title, level.figures[LEARNED][level.measure]
        if own.value is None:
            return f"The learned metric's {title} is undefined: {own.reason}."
        start = f"On held-out {self.unit}s the learned metric has a {title} of {own.value:.3f}"
        if single is None:
            return f"{start}."
        test = level.test(LEARNED, single)
        outcome = "no better"
        if test.a == LEARNED and test.delta:
            how = (
                "significantly better"
                if test.p <= DEFAULT_ALPHA
                else "better, but not significantly"
            )
            outcome = f"{how} (p {'<' if test.p < 0.001 else '='} {max(test.p, 0.001):.3f})"
        value = level.figures[single][level.measure].value
        return (
            f"{start}, against {value:.3f} for {level.label(single)}, the best single metric. "
            f"It is {outcome}."
        )

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model for `learned:model=PATH`, and a head's weights beside it."""
        head = write_head(fspath(path), *self.head) if self.head else None
        write_learned(fspath(path), replace(self.model, head=head), self._summary())

    def to_dict(self) -> dict[str, Any]:
        """Return what `mtgauge meta fit --format json` prints."""
        level = self.validation
        return {
            **self._summary(),
            "intercept": self.model.intercept,
            "features": [asdict(feature) for feature in self.model.features],
            "learned": level.record(LEARNED),
            "metrics": [{"metric": name, **level.record(name)} for name in self.panel.metrics],
            "best_single": self.best_single,
            "warnings": list(self.warnings),
        }

    def _summary(self) -> dict[str, Any]:
        how = {"objective": self.objective, "folds": self.folds, "unit": self.unit}
        return {"verdict": self.verdict, **how, "data": data_record(self.panel)}


def fit(
    systems: Mapping[str, Texts],
    references: References | Corpus | None = None,
    metrics: Metrics = None,
    sources: Texts | None = None,
    language: str | None = None,
    *,
    human: Human,
    scores: OutsideScores | None = None,
    objective: str | None = None,
    tune_meteor: bool = False,
    encoder: str | None = None,
    folds: int = 5,
    seed: int = DEFAULT_SEED,
    normalize: str | None = None,
    execution: Execution | None = None,
) -> Fit:
    """Learn the weighted sum of `metrics` and `scores` that agrees best with people.

    The `objective` is to fit the "differences" between outputs of one segment, or the "scores"
    themselves; the latter is the default if a segment has only one rated output. `tune_meteor` also
    fits METEOR's alpha, beta and gamma. `encoder` names a frozen model on which a small network is
    trained too. The figures come from cross-validation in `folds`. The other arguments are as for
    `correlate`.
    """
    if objective not in (None, *OBJECTIVES):
        raise InputError(f"Cannot fit {objective!r}. {suggestion(str(objective), OBJECTIVES)}")
    with recorded_warnings() as warnings:
        corpus = as_corpus(references, sources=sources, language=language)
        corpus = with_named_documents(corpus, human, scores)
        own = _own_metrics(metrics, bool(scores), tune_meteor)
        reader = _encoder(encoder, systems, corpus)
        method = plan(Significance(seed=seed), 2, corpus.documents)
        panel = gather(systems, corpus, own, human, scores, method.unit, normalize, execution)
        panel.warn_of_unrated()
        objective = objective or ("differences" if panel.has_rivals else "scores")
        examples = _examples(panel, objective, tune_meteor)
        _check_enough(examples, panel, folds, method.unit, needs_head=reader is not None)
        if reader is not None:
            host = RunHost(execution or Execution())
            inputs = host.run(_head_inputs, reader, systems, corpus, panel)
            examples = replace(examples, head_inputs=inputs)
        held_out = np.full(panel.human.shape, np.nan)
        held_out[panel.rated] = _cross_validate(examples, folds, seed)
        validation = segment_level(panel, {LEARNED: held_out, **panel.metrics}, method)
        predictor = train(examples, seed)
    features = _features(panel, predictor, list(map(str, own)))
    model = LearnedModel(corpus.target_language, predictor.linear.intercept, features, None)
    head = (reader.signature, _roles(corpus), predictor.head) if reader and predictor.head else None
    return Fit(model, head, validation, objective, folds, method.unit, panel, warnings)


def _own_metrics(metrics: Metrics, has_scores: bool, tune_meteor: bool) -> list[str | Metric]:
    if metrics is None:
        metrics = ["meteor"] if tune_meteor else [] if has_scores else ["chrf", "bleu", "ter"]
    own = [metrics] if isinstance(metrics, str | Metric) else list(metrics)
    kinds = [type(get_metric(metric)) for metric in own]
    if Learned in kinds:
        raise InputError("One learned metric cannot be part of another. Give its features.")
    return [*own, "meteor"] if tune_meteor and Meteor not in kinds else own


def _encoder(name: str | None, systems: Mapping[str, Texts], corpus: Corpus) -> "Encoder | None":
    if name is None:
        return None
    if not systems or not _roles(corpus):
        raise InputError("An encoder needs texts. Give the systems, and -s or -r or both.")

    from mtgauge.metrics.encoder import Encoder

    return Encoder.named(name)


def _roles(corpus: Corpus) -> tuple[str, ...]:
    return ("source",) * (corpus.sources is not None) + ("reference",) * bool(corpus.references)


def _head_inputs(
    encoder: "Encoder", systems: Mapping[str, Texts], corpus: Corpus, panel: Panel
) -> NDArray[Any]:
    rows = []
    for name, rated in zip(panel.systems, panel.rated, strict=True):
        # An empty text costs next to nothing, and keeps the segments' numbers in warnings right.
        texts = zip(output_columns(systems, corpus)[name], rated, strict=True)
        outputs = [text if is_rated else "" for text, is_rated in texts]
        rows.append(encoder.head_inputs(outputs, corpus, _roles(corpus))[rated])
    return np.vstack(rows)


def _examples(panel: Panel, objective: str, tune_meteor: bool) -> Examples:
    rated, meteors = panel.rated, {}
    columns: list[Array] = []
    for name, by_system in panel.scores.items():
        example = by_system[panel.systems[0]]
        if tune_meteor and isinstance(example.reduction, Meteor):
            rows = np.array([by_system[system].rows for system in panel.systems])
            meteors[len(columns)] = example.reduction, rows[rated]
        columns.append(direction(example) * panel.metrics[name][rated])
    pairs, leads = None, None
    if objective == "differences":
        if not len(panel.pairs.lead):
            raise InputError("No segment has two rated outputs. Fit with --objective scores.")
        position = (np.cumsum(rated) - 1).reshape(rated.shape)
        segment, first, second, leads = panel.pairs
        pairs = position[[first, second], segment]
    units = np.broadcast_to(panel.units, rated.shape)[rated]
    return Examples(np.transpose(columns), panel.human[rated], units, pairs, leads, meteors, None)


def _check_enough(
    examples: Examples, panel: Panel, folds: int, unit: str, *, needs_head: bool
) -> None:
    if not 2 <= folds <= 100:
        raise InputError(f"Cannot make {format_count(folds, 'fold')}. Give 2 to 100.")
    ordered, weights = examples.ordered, len(panel.metrics) + 3 * len(examples.meteors)
    count = len(examples.human) if ordered is None else ordered.shape[1]
    least = max(_FEWEST_EXAMPLES, _EXAMPLES_A_WEIGHT * weights, _FEWEST_FOR_A_HEAD * needs_head)
    if count < least:
        found = format_count(count, "rated output" if ordered is None else "untied pair")
        raise InputError(
            f"There are too few examples to fit: {found}, and this model needs at least {least}. "
            "Have more rated, or fit a smaller model."
        )
    if (units := len(np.unique(examples.units))) < (needed := folds + 2 * needs_head):
        raise InputError(
            f"There are too few examples to fit: {format_count(units, unit)} are rated, and "
            f"{folds} folds need {needed}. Have more rated, or give fewer --folds."
        )
    spreads = np.ptp(examples.features, axis=0)
    if constant := [name for name, s in zip(panel.metrics, spreads, strict=True) if s == 0]:
        warn(f"The scores of {join_names(constant)} are constant, and get no weight.")
    if unit == "segment":
        warn(
            "The folds are split by segment. If segments come in documents, give --documents, or "
            "the figures may flatter."
        )


def _cross_validate(examples: Examples, count: int, seed: int) -> Array:
    folds, predictions = folds_of(examples.units, count, seed), np.empty(len(examples.human))
    for fold in range(count):
        predictor = train(examples.where(folds != fold), seed)
        predictions[folds == fold] = predictor.predict(examples.where(folds == fold))
        progress("Cross-validating", fold + 1, count)
    return predictions


def _features(panel: Panel, predictor: Predictor, own: Collection[str]) -> tuple[Feature, ...]:
    features = []
    for at, (name, by_system) in enumerate(panel.scores.items()):
        signature = by_system[panel.systems[0]].signature
        if at in predictor.meteors:
            signature = format_signature(str(predictor.meteors[at]), parse_spec(signature).facts)
        column = name if name in own else name.removesuffix(" (outside)")
        features.append(
            Feature(column, signature, name not in own, predictor.linear.weights.item(at))
        )
    return tuple(features)
