"""Human-targeted metrics: each system is scored against post-edits of its own output."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from mtgauge.corpus import Corpus, Texts, text_column
from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.phrases import metric_title
from mtgauge.registry import get_metric
from mtgauge.scores import Scores, ScoresByMetric
from mtgauge.scoring.execution import Execution
from mtgauge.scoring.run import score_systems
from mtgauge.spec import format_signature, parse_spec, without_facts

_FACT = "post_edits"


def score_post_edits(
    systems: Mapping[str, Sequence[str]],
    post_edits: Mapping[str, Sequence[Texts]],
    corpus: Corpus,
    metrics: Iterable[str] = ("ter",),
    *,
    normalize: str | None = None,
    execution: Execution | None = None,
) -> ScoresByMetric:
    """Score each system against its post-edits, under titles such as "HTER" and "hBLEU".

    `post_edits[system]` holds a whole post-edit from each editor, and in each segment the one that
    scores best counts. `corpus` gives the sources and the language; its references are not used.
    Each result keeps its spec as its `metric`.
    """
    specs = {typed: _without_our_fact(typed) for typed in metrics}
    for metric in map(get_metric, specs):
        if "reference" not in (metric.inputs() or metric.needs):
            raise InputError(
                f"{metric.name} uses no reference, and so no post-edit. Score it apart."
            )
    if corpus.references:
        warn("The post-edits take the place of the references, which are not used.")
    results: ScoresByMetric = {}
    for name, outputs in systems.items():
        by_editor = [
            score_systems(
                {name: outputs},
                _with_reference(corpus, texts, f"{number} (a post-edit of {name})"),
                specs.values(),
                normalize=normalize,
                execution=execution,
            )
            for number, texts in enumerate(post_edits[name], 1)
        ]
        for typed, spec in specs.items():
            scores = _choose_closest_editor([scored[spec][name] for scored in by_editor], typed)
            results.setdefault(scores.label, {})[name] = scores
    return results


def _with_reference(corpus: Corpus, texts: Texts, name: str) -> Corpus:
    targeted = Corpus({name: text_column(texts, name)}, sources=corpus.sources)
    targeted.language, targeted.documents = corpus.language, corpus.documents
    targeted.preparation = corpus.preparation
    return targeted


def _choose_closest_editor(by_editor: Sequence[Scores], typed: str) -> Scores:
    first = by_editor[0]
    rows = np.stack([scores.rows for scores in by_editor])
    merit = first.reduction.segment_scores(rows) * (1 if first.reduction.higher_is_better else -1)
    chosen = rows[merit.argmax(axis=0), np.arange(rows.shape[1])]
    claimed = parse_spec(typed).facts.get(_FACT)
    if claimed not in (None, str(len(by_editor))):
        warn(f"The signature says {_FACT}={claimed} (here {len(by_editor)}), so scores may differ.")
    signature = format_signature(first.signature, {_FACT: len(by_editor)})
    named = replace(first, metric=typed, title=_title(typed), signature=signature)
    return replace(named, totals=chosen.sum(axis=0), statistics=chosen)


def _without_our_fact(typed: str) -> str:
    claimed = parse_spec(typed).facts.get(_FACT)
    return typed.replace(f"|{_FACT}={claimed}", "")


def _title(typed: str) -> str:
    name = get_metric(typed).name
    _, colon, options = without_facts(typed).partition(":")
    return f"{'H' if name in ('ter', 'terp') else 'h'}{metric_title(name)}{colon}{options}"
