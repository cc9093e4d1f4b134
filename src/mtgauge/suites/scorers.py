"""Scores for the translations of a contrastive suite, from a metric or a translation model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean
from typing import NamedTuple

import numpy as np

from mtgauge._version import __version__
from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.metric import Metric
from mtgauge.registry import get_metric
from mtgauge.scores import Scores
from mtgauge.scoring import Execution, score_systems
from mtgauge.scoring.shards import RunHost
from mtgauge.spec import format_signature, format_spec
from mtgauge.suites.items import Candidates, Item, Suite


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


class LanguagePart(NamedTuple):
    """The translations of one language pair as a system's output, and their `positions`."""

    positions: list[int]
    systems: dict[str, Sequence[str]]
    corpus: Corpus


def language_parts(
    suite: Suite, found: Candidates, metrics: Sequence[str | Metric]
) -> list[LanguagePart]:
    """Make the test sets on which the `metrics` score a suite, and check that they can."""
    unreferenced = next((item for item in suite.items if not item.reference), None)
    for metric in map(get_metric, metrics):
        if unreferenced and "reference" in metric.inputs():
            raise InputError(
                f"{suite.place(unreferenced)}: {metric.name} needs a reference apart from the good "
                "translation, which would always win. Add one, or test a metric that needs none."
            )
    parts = []
    for language, positions in _by_language(found.items).items() if metrics else ():
        items = [found.items[at] for at in positions]
        references = None if unreferenced else [item.reference for item in items]
        corpus = Corpus(references, sources=[item.source for item in items], language=language)
        name = f"the translations for {language}" if language else "the translations"
        parts.append(LanguagePart(positions, {name: [found.texts[at] for at in positions]}, corpus))
    return parts


def metric_scores(
    parts: Sequence[LanguagePart],
    spec: str | Metric,
    normalize: str | None,
    execution: Execution | None,
) -> Scores:
    values = np.zeros(sum(len(part.positions) for part in parts))
    signatures = []
    for positions, systems, corpus in parts:
        by_metric = score_systems(systems, corpus, [spec], normalize=normalize, execution=execution)
        [scores] = (scores for by_name in by_metric.values() for scores in by_name.values())
        values[positions] = np.array(scores.segments, dtype=float)
        signatures.append(scores.signature)
    signature, is_higher = "\n".join(dict.fromkeys(signatures)), get_metric(spec).higher_is_better
    return Scores.from_values(str(spec), values, higher_is_better=is_higher, signature=signature)


def model_scores(found: Candidates, model: str | Model, execution: Execution | None) -> Scores:
    from mtgauge.metrics.prism import PRISM

    model = Model(model) if isinstance(model, str) else model
    has_context = any(item.context for item in found.items)
    if model.context and any(item.context and not item.target_context for item in found.items):
        warn("Some items have a context but no target_context, so theirs goes untranslated.")
    if has_context != model.context:
        warn(
            "Items have context, which the model does not see. Add --with-context to show it."
            if has_context
            else "No item has context, so the model sees single sentences."
        )
    prism = PRISM(model=model.name, against="source", prefix=model.prefix).with_files()
    force = partial(RunHost(execution or Execution()).run, prism.token_log_probabilities)
    values = np.zeros(len(found.texts))
    for language, positions in _by_language(found.items).items():
        cases = [(found.items[at], found.texts[at]) for at in positions]
        rows = _log_probabilities(force, cases, language, with_context=model.context)
        values[positions] = [sum(row) if model.total else fmean(row) for row in rows]
    settings = {"model": model.name, "revision": prism.revision, "prefix": model.prefix}
    facts = {"context": model.context, "total": model.total, **prism.facts()}
    spec = format_spec("model", {key: value for key, value in settings.items() if value})
    signature = format_signature(spec, {**facts, "version": __version__})
    return Scores.from_values(model.name, values, signature=signature)


def _log_probabilities(
    force: Callable[..., list[list[tuple[str, float]]]],
    cases: Sequence[tuple[Item, str]],
    language: str | None,
    *,
    with_context: bool,
) -> list[list[float]]:
    """Give the log-probabilities of each translation's own tokens, including the closing one."""
    sources, contexts = [item.source for item, _ in cases], [""] * len(cases)
    if with_context:
        sources = [" ".join([*item.context, item.source]) for item, _ in cases]
        contexts = [" ".join(item.target_context) for item, _ in cases]
    # A context's own tokens are counted by forcing it alone, less the token that ends it.
    distinct = list(filter(None, dict.fromkeys(contexts)))
    alone = force(distinct, [""] * len(distinct), language)
    skipped = {context: len(row) - 1 for context, row in zip(distinct, alone, strict=True)}
    targets = [f"{context} {text}" for context, (_, text) in zip(contexts, cases, strict=True)]
    kept = [
        row[skipped.get(context, 0) :]
        for context, row in zip(contexts, force(targets, sources, language), strict=True)
    ]
    if not all(kept):
        item, _ = cases[kept.index([])]
        raise InputError(f"Item {item.id}: its context alone fills the model's limit. Shorten it.")
    return [[value for _, value in row] for row in kept]


def _by_language(items: Sequence[Item]) -> dict[str | None, list[int]]:
    positions: dict[str | None, list[int]] = {}
    for at, item in enumerate(items):
        positions.setdefault(item.language or None, []).append(at)
    return positions
