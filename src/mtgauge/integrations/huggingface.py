"""What the trainers of `transformers` and TRL call. Neither library is imported."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mtgauge.exceptions import InputError
from mtgauge.metric import Metric
from mtgauge.phrases import suggestion
from mtgauge.registry import DEFAULT_METRICS
from mtgauge.scoring.run import Metrics, as_list
from mtgauge.scoring.scorer import Scorer, is_missing


class ComputeMetrics:
    """The `compute_metrics` of a `Seq2SeqTrainer` that has `predict_with_generate=True`.

    It decodes the predictions and the labels, and gives each metric's corpus score under its spec.
    `options` are those of `Scorer`. A metric that needs the source takes it from the inputs, which
    the trainer passes with `include_for_metrics=["inputs"]`.
    """

    def __init__(
        self,
        tokenizer: Any,
        metrics: Metrics = DEFAULT_METRICS,
        language: str | None = None,
        **options: Any,
    ) -> None:
        self._tokenizer = tokenizer
        self._scorer = Scorer(as_list(metrics), language, **options)
        self._batches: list[list[list[str]]] = []

    def __call__(self, prediction: Any, compute_result: bool = True) -> dict[str, float]:
        """Score a trainer's predictions.

        With `batch_eval_metrics`, the trainer asks for the result only with the last batch.
        """
        outputs, labels, *_ = prediction
        inputs = getattr(prediction, "inputs", None)
        given = [outputs, labels] if inputs is None else [outputs, labels, inputs]
        self._batches.append([self._decode(ids) for ids in given])
        if not compute_result:
            return {}
        batches, self._batches = self._batches, []
        columns = [
            [text for part in parts for text in part] for parts in zip(*batches, strict=True)
        ]
        scores: dict[str, float] = self._scorer.corpus_score(*columns)
        return scores

    def _decode(self, ids: Any) -> list[str]:
        if isinstance(ids, Mapping):
            ids = ids["input_ids"]
        if isinstance(ids, tuple):  # what else the model gives comes after them
            ids = ids[0]
        if ids is None or getattr(ids, "ndim", 2) != 2:
            raise InputError(
                "The trainer gave no token ids to decode. Set predict_with_generate=True, and give "
                "the evaluation data its labels."
            )
        # The trainer pads both sides with -100, which no tokeniser knows.
        rows = ids.tolist() if hasattr(ids, "tolist") else ids
        tokens = [[token for token in row if token >= 0] for row in rows]
        return [
            text.strip() for text in self._tokenizer.batch_decode(tokens, skip_special_tokens=True)
        ]


class Reward:
    """A reward function for TRL's trainers: the segment score of each completion.

    An error rate is negated, so that more is always better. The `*_column` arguments name the
    columns of the data set; `source_column` is needed only by a metric that reads the source. A
    row without a reference gets None, which TRL takes as "does not apply". `options` are those of
    `Scorer`.
    """

    def __init__(
        self,
        metric: str | Metric = "chrf",
        language: str | None = None,
        *,
        reference_column: str = "reference",
        source_column: str | None = None,
        language_column: str | None = None,
        **options: Any,
    ) -> None:
        if not isinstance(metric, str | Metric):
            raise InputError("A Reward takes one metric. Give the trainer a Reward for each.")
        self._scorer = Scorer(metric, language, **options)
        [own] = self._scorer.metrics.values()
        self.__name__ = metric if isinstance(metric, str) else own.name  # TRL logs it under this
        self._sign = 1 if own.higher_is_better else -1
        self._needs_reference = "reference" in own.inputs()
        self._columns = reference_column, source_column, language_column

    def __call__(
        self, prompts: Any = None, completions: Sequence[Any] = (), **columns: Any
    ) -> list[float | None]:
        """Give the reward of each completion, which is a text or a list of messages.

        TRL passes the data set's columns by name.
        """
        reference, source, language = self._columns
        wanted = reference if self._needs_reference or reference in columns else None
        references, sources, languages = (
            _column(columns, name, len(completions)) for name in (wanted, source, language)
        )
        rows = range(len(completions))
        if references is not None:
            references = [_text_of(own) if own and _is_chat(own) else own for own in references]
        kept = [at for at in rows if references is None or _is_given(references[at])]
        texts = [_text_of(completion) for completion in completions]
        batch: Any = (c and [c[at] for at in kept] for c in (texts, references, sources, languages))
        scores = np.full(len(rows), math.nan)
        scores[kept] = self._sign * self._scorer(*batch)
        return [None if math.isnan(score) else score for score in scores.tolist()]


def _column(columns: Mapping[str, Any], name: str | None, length: int) -> list[Any] | None:
    if name is None:
        return None
    if name not in columns:
        raise InputError(
            f"The data set has no column {name!r}. {suggestion(name, columns)} Name it to the "
            "Reward, as in reference_column=, and keep remove_unused_columns=False."
        )
    if isinstance(columns[name], str) or len(columns[name]) != length:
        raise InputError(
            f"The column {name!r} is no list of {length:,} entries. Give one for each completion."
        )
    return list(columns[name])


def _is_given(reference: object) -> bool:
    return (
        any(map(_is_given, reference)) if isinstance(reference, list) else not is_missing(reference)
    )


def _is_chat(entry: object) -> bool:
    return isinstance(entry, Mapping) or (isinstance(entry, list) and isinstance(entry[0], Mapping))


def _text_of(completion: Any) -> Any:
    """Give the text of the assistant's last message, or a completion that is no chat as it is."""
    if isinstance(completion, Mapping):
        completion = [completion]
    if not isinstance(completion, list) or (completion and not _is_chat(completion)):
        return completion
    answers = [message for message in completion if message.get("role", "assistant") == "assistant"]
    content = answers[-1].get("content") if answers else None
    if isinstance(content, list):  # of parts, which may be images too
        return "".join(part.get("text") or "" for part in content)
    return content
