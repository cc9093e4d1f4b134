"""Scores for the translations of a contrastive suite, from a metric or a translation model."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from mtgauge._version import __version__
from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.formats.suites.items import Candidates, Item, Suite
from mtgauge.metric import Metric
from mtgauge.registry import get_metric
from mtgauge.scores import Scores
from mtgauge.scoring import Execution, score_systems
from mtgauge.scoring.shards import RunHost
from mtgauge.spec import format_signature, format_spec


@dataclass(frozen=True)
class Model:
    """A translation model's Hugging Face name or folder, and how it scores a translation.

    The score is the mean log-probability of a token, or with `total` the sum. With `context`, the
    model reads the sentences before on both sides, but only the translation itself is scored.
    """

    name: str
    prefix: str | None = None
    context: bool = False
    total: bool = False


def metric_scores(
    suite: Suite, found: Candidates, spec: str | Metric, execution: Execution | None
) -> Scores:
    metric = get_metric(spec)
    unreferenced = next((item for item in suite.items if not item.reference), None)
    if unreferenced and "reference" in metric.inputs():
        raise InputError(
            f"{suite.place(unreferenced)}: {metric.name} needs a reference apart from the good "
            "translation, which would always win. Add one, or test a metric that needs none."
        )
    values = np.zeros(len(found.texts))
    signatures = []
    for language, positions in _by_language(found.items).items():
        items = [found.items[at] for at in positions]
        references = None if unreferenced else [item.reference for item in items]
        corpus = Corpus(references, sources=[item.source for item in items], language=language)
        texts = {
            f"the translations{f' for {language}' if language else ''}": [
                found.texts[at] for at in positions
            ]
        }
        [by_name] = score_systems(texts, corpus, [spec], execution=execution).values()
        [scores] = by_name.values()
        values[positions] = np.array(scores.segments, dtype=float)
        signatures.append(scores.signature)
    signature = "\n".join(dict.fromkeys(signatures))
    return Scores.from_values(
        str(spec), values, higher_is_better=metric.higher_is_better, signature=signature
    )


def model_scores(found: Candidates, model: str | Model, execution: Execution | None) -> Scores:
    from mtgauge.metrics.prism import PRISM

    model = Model(model) if isinstance(model, str) else model
    has_context = any(item.context for item in found.items)
    if has_context != model.context:
        warn(
            "Items have context, which the model does not see. Add --context to show it."
            if has_context
            else "No item has context, so the model sees single sentences."
        )
    prism = PRISM(model=model.name, against="source", prefix=model.prefix).with_files()
    host = RunHost(execution or Execution())
    values = np.zeros(len(found.texts))
    for language, positions in _by_language(found.items).items():

        def force(
            targets: list[str], sources: list[str], pair: str | None = language
        ) -> list[list[float]]:
            rows = host.run(prism.token_log_probabilities, targets, sources, pair)
            return [[value for _, value in row] for row in rows]

        items = [found.items[at] for at in positions]
        before = [" ".join(item.target_context) if model.context else "" for item in items]
        sources = [" ".join([*(i.context if model.context else ()), i.source]) for i in items]
        targets = [f"{b} {found.texts[at]}" for b, at in zip(before, positions, strict=True)]
        # The tokens of the context alone, less the one that ends it, are those to skip.
        contexts = list(filter(None, dict.fromkeys(before)))
        lengths = dict(zip(contexts, map(len, force(contexts, contexts)), strict=True))
        for at, context, row in zip(positions, before, force(targets, sources), strict=True):
            own = row[lengths.get(context, 1) - 1 :]
            values[at] = sum(own) if model.total else fmean(own)
    settings = {"model": model.name, "revision": prism.revision, "prefix": model.prefix}
    facts = {"context": model.context, "total": model.total, **prism.facts()}
    spec = format_spec("model", {key: value for key, value in settings.items() if value})
    signature = format_signature(spec, {**facts, "version": __version__})
    return Scores.from_values(model.name, values, signature=signature)


def _by_language(items: Sequence[Item]) -> dict[str | None, list[int]]:
    positions: dict[str | None, list[int]] = {}
    for at, item in enumerate(items):
        positions.setdefault(item.language or None, []).append(at)
    return positions
