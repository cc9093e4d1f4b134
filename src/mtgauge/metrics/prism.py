from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from mtgauge.corpus import Corpus, Texts, text_column
from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.metric import option
from mtgauge.metrics.neural_metric import Case, NeuralMetric, model_card, model_lock
from mtgauge.neural.files import CONFIG
from mtgauge.neural.languages import short_code
from mtgauge.phrases import format_count, join_names
from mtgauge.scores import Array

if TYPE_CHECKING:
    from mtgauge.neural.prism import ForcedOutput
    from mtgauge.neural.runtime import Runtime

_PROMPTED = ("t5", "mt5", "umt5", "longt5")  # a prefix tells them what to do
_AT_ONCE = 512  # segments, for token log-probabilities


@dataclass(frozen=True, kw_only=True)
class PRISM(NeuralMetric):
    """How likely a translation model finds the output, given the reference or else the source.

    The score is the mean natural log-probability of a token, and depends on the model. Against a
    reference both directions are averaged. An empty output is its end-of-sentence token.
    """

    name = "prism"
    range = (-np.inf, 0)
    citation = "Thompson and Post 2020"
    checked_against = (
        "nmtscore 0.3.3 on small random models, so only the architecture: not the default "
        "model's weights, and the numbers are not those of the paper's own model"
    )
    default_model = model_card(name="facebook/m2m100_418M", size="1.9 GB", licence="MIT")

    model: str = option(default_model["name"], "a translation model's Hugging Face name or folder")
    against: str = option(
        "auto",
        "the text that the model reads; auto takes the reference if there is one",
        choices=("auto", "reference", "source"),
    )
    source_language: str | None = option(None, "the source's language; by default that of -l")
    target_language: str | None = option(None, "the output's language; by default that of -l")
    prefix: str | None = option(
        None, "a text to put before the input; by default T5's own for the languages"
    )

    def inputs(self) -> tuple[str, ...]:
        return () if self.against == "auto" else (self.against,)

    def fit(self, corpus: Corpus) -> Self:
        against = self.against
        if against == "auto":
            if not corpus.references and corpus.sources is None:
                raise InputError("prism needs a reference or the source. Give it with -r or -s.")
            against = "reference" if corpus.references else "source"
        source, target = corpus.language or (None, None)
        metric = replace(
            self.with_files(),
            against=against,
            source_language=(self.source_language or source) if against == "source" else None,
            target_language=self.target_language or target,
        )
        return replace(metric, prefix=metric._prefix())

    def measure(self, cases: Sequence[Case], runtime: "Runtime") -> Array:
        pairs = [(given, hypothesis) for hypothesis, given in cases]
        if self.against == "reference":
            pairs += [(hypothesis, given) for hypothesis, given in cases]
        rows = np.array(
            [(f.log_probabilities.mean(), f.cut_at) for f in self._force(pairs, runtime)]
        )
        means, limits = rows.reshape(-1, len(cases), 2).transpose(2, 0, 1)
        return np.column_stack([means.mean(axis=0), limits.max(axis=0)])

    def token_log_probabilities(
        self, hypotheses: Texts, sources: Texts, language: str | None = None
    ) -> list[list[tuple[str, float]]]:
        """Each output's tokens, the end of the sentence too, with their natural log-probabilities.

        Their mean is the segment's score against the source.
        """
        outputs = text_column(hypotheses, "the output")
        corpus = Corpus(sources=sources, language=language)
        if len(outputs) != len(corpus):
            raise InputError(
                f"There are {format_count(len(outputs), 'output')} for "
                f"{format_count(len(corpus), 'source')}. Give one for each."
            )
        metric = replace(self, against="source").fit(corpus)
        pairs = list(zip(corpus.sources or (), outputs, strict=True))
        forced: list[ForcedOutput] = []
        for start in range(0, len(pairs), _AT_ONCE):
            with model_lock:
                forced += metric._force(pairs[start : start + _AT_ONCE], metric.runtime())
        metric.flag_cut(outputs, np.array([f.cut_at for f in forced]))
        return [list(zip(f.tokens, f.log_probabilities.tolist(), strict=True)) for f in forced]

    def _force(self, pairs: Sequence[tuple[str, str]], runtime: "Runtime") -> list["ForcedOutput"]:
        from mtgauge.neural.prism import Translator

        given = self.source_language if self.against == "source" else self.target_language
        translator = runtime.load_once(Translator, self.files)
        return translator.force(pairs, given, self.target_language, self.prefix or "")

    def _prefix(self) -> str | None:
        config = self.files.settings(CONFIG)
        kind = config.get("model_type")
        if self.against == "reference" and kind in ("marian", *_PROMPTED):
            warn(
                f"Against a reference, prism has {self.model} paraphrase, which only a "
                "multilingual model does well. For others, use against=source."
            )
        if self.prefix is not None or kind not in _PROMPTED:
            return self.prefix
        tasks = {
            task.removeprefix("translation_").replace("_to_", "-"): settings["prefix"]
            for task, settings in (config.get("task_specific_params") or {}).items()
            if task.startswith("translation_") and "prefix" in settings
        }
        given = self.source_language if self.against == "source" else self.target_language
        pair = "-".join(short_code(tag) for tag in (given, self.target_language) if tag)
        if pair in tasks:
            return str(tasks[pair])
        own = f"Its own are for {join_names(tasks)}, with against=source and -l. " if tasks else ""
        raise InputError(
            f"{self.model} needs a prefix that says what to translate"
            f"{f', and has none for {pair}' if '-' in pair else ''}. {own}"
            'Or give one, as in prefix="translate English to German: ".'
        )
