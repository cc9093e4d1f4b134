"""Having a metric mark errors, as a rater would."""

import math
from collections.abc import Mapping, Sequence

from mtgauge.corpus import Corpus, References, Texts, output_columns, own_ids
from mtgauge.exceptions import InputError
from mtgauge.judgments import MODEL_PREFIX, Judgment, Judgments
from mtgauge.metric import Metric, check_annotates
from mtgauge.scoring import as_corpus
from mtgauge.scoring.execution import Execution
from mtgauge.scoring.passes import Passes
from mtgauge.scoring.run import SHARD_SEGMENTS, Request
from mtgauge.scoring.validation import check_lengths, check_needs
from mtgauge.text.unicode_forms import normalized


def annotate(
    systems: Mapping[str, Texts],
    references: References | Corpus | None,
    metric: str | Metric,
    sources: Texts | None = None,
    language: str | None = None,
    *,
    rater: str | None = None,
    normalize: str | None = None,
    execution: Execution | None = None,
) -> Judgments:
    """Have a metric mark the errors of each output, and return them as `Judgments`.

    `metric` is one that marks errors, such as "judge:model=NAME" or "xcomet". The rater's name is
    "model:" followed by `rater`, which by default is the model's name. An output on which the
    metric fails gets no judgment, and a warning says so. The other arguments are as for `compare`.
    """
    request = Request.of(metric)
    check_annotates(request.metric)
    form = request.form(normalize)
    corpus = as_corpus(references, sources=sources, language=language)
    outputs = output_columns(systems, corpus)
    check_needs(request.metric, corpus)
    check_lengths(outputs, corpus)
    corpus = corpus.normalized(form)
    outputs = {name: normalized(column, form) for name, column in outputs.items()}
    fitted = request.metric.fit(corpus)
    passes = Passes(outputs, corpus, execution or Execution(), keep_rows=False)
    ids = own_ids(corpus)
    rows = [
        _complete(row, outputs, corpus, ids)._replace(
            rater=MODEL_PREFIX + (rater or row.rater).removeprefix(MODEL_PREFIX)
        )
        for row in passes.annotate(fitted, SHARD_SEGMENTS)
    ]
    if not rows:
        raise InputError(f"{fitted.name} judged no output, so there is nothing to write.")
    has_scale = any(row.score is not None for row in rows) and all(map(math.isfinite, fitted.range))
    return Judgments(
        rows,
        scale=fitted.range if has_scale else None,
        language=_pair(corpus),
        segments=len(next(iter(outputs.values()))),
        higher_is_better={
            row.criterion: False
            for row in rows
            if row.score is not None and not fitted.higher_is_better
        },
    )


def _complete(
    row: Judgment, outputs: Mapping[str, Sequence[str]], corpus: Corpus, ids: Sequence[str] | None
) -> Judgment:
    """Add the texts and labels."""
    at = int(row.segment) - 1
    return row._replace(
        target=outputs[row.system][at],
        source=corpus.sources[at] if corpus.sources else None,
        document=corpus.documents[at] if corpus.documents else None,
        domain=corpus.domains[at] if corpus.domains else None,
        id=ids[at] if ids else None,
    )


def _pair(corpus: Corpus) -> str | None:
    if corpus.language is None or corpus.language.source is None:
        return None
    source, target = corpus.language
    return f"{source}{':' if '-' in f'{source}{target}' else '-'}{target}"
