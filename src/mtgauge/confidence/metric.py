"""The confidence model's sentence score, as a metric."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from mtgauge.confidence.formats import TokenScores, read_log_probabilities
from mtgauge.confidence.labels import one_each
from mtgauge.confidence.model import ConfidenceModel, Setup, read_confidence
from mtgauge.confidence.prediction import sentences_of, untrained_setup
from mtgauge.confidence.setups import check_signals
from mtgauge.confidence.signals import LOG_PROBABILITIES, POSTERIORS, SOURCE, Signals, collect
from mtgauge.confidence.subwords import match_share
from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.io.models import model_hash
from mtgauge.metric import Metric, option
from mtgauge.metrics.learned import warn_of_other_language
from mtgauge.scores import Array
from mtgauge.text.language import LanguagePair

_OUTPUT = "the output"


class _Parts(NamedTuple):
    model: ConfidenceModel | None
    setup: Setup
    # A shard does not know its segments' numbers, so they are found by their source.
    log_probabilities: Mapping[str, Sequence[TokenScores]]


@dataclass(frozen=True, kw_only=True)
class Confidence(Metric):
    """Estimated quality without a reference, by a model from `mtgauge confidence train`.

    A model of HTER gives 1 - HTER. With no model, it is the mean confidence of the words.
    """

    name = "confidence"
    needs = ("source",)
    citation = "Blatz et al. 2004; Fomicheva et al. 2020"
    checked_against = "nothing: a model is judged by its cross-validation"

    model: str | None = option(None, "the model file that confidence train wrote")
    log_probs: str | None = option(None, "the file of one system's log-probabilities")
    tokens: str | None = option(None, "the file of the subwords that log_probs has numbers for")
    encoder: str | None = option(
        None, "a multilingual encoder or default, to use without a model file"
    )
    prism: str | None = option(None, "a translation model or default, to use without a model file")
    fitted_parts: _Parts | None = field(default=None, repr=False, compare=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.model and (self.encoder or self.prism):
            raise InputError("A confidence model names its own encoder and prism. Leave them out.")

    def inputs(self) -> tuple[str, ...]:
        if self.model and not self.log_probs:
            parts = self.fitted_parts
            setup = parts.setup if parts else read_confidence(self.model).setup
            return self.needs if SOURCE in setup.signals else ()
        return self.needs

    def fit(self, corpus: Corpus) -> Self:
        given = self._log_probabilities(corpus)
        stand_in: dict[str, list[TokenScores]] = {_OUTPUT: []} if given else {}
        signals = Signals(log_probabilities=stand_in, encoder=self.encoder, prism=self.prism)
        if self.model is None:
            if not (given or self.encoder or self.prism):
                raise InputError(
                    "confidence has nothing to go by. Give model=FILE from `mtgauge confidence "
                    "train`, or one of encoder=default, prism=default and log_probs=FILE."
                )
            setup = untrained_setup({_OUTPUT: [""]}, corpus, signals, "auto")
            return replace(self, fitted_parts=_Parts(None, setup, given))
        model = read_confidence(self.model)
        self._check_reach(model.setup)
        check_signals(model.setup, {_OUTPUT: []}, corpus, signals)
        warn_of_other_language(self.model, model.setup.language, corpus)
        return replace(self, fitted_parts=_Parts(model, model.setup, given))

    def _learns_from_texts(self, language: LanguagePair | None) -> bool:
        return self.log_probs is not None

    def facts(self) -> Mapping[str, object]:
        parts = self.fitted_parts
        return {"hash": model_hash(parts.model or parts.setup)} if parts else {}

    def statistics(self, hypotheses: Sequence[str], corpus: Corpus) -> Array:
        if self.fitted_parts is None:
            return self.fit(corpus).statistics(hypotheses, corpus)
        model, setup, given = self.fitted_parts
        rows = zip(corpus.sources or (), hypotheses, strict=True) if given else ()
        signals = Signals(log_probabilities={_OUTPUT: [_nearest(given[s], h) for s, h in rows]})
        sentences = sentences_of(collect(_OUTPUT, hypotheses, corpus, setup, signals), model)
        return np.array([(sentence.score, 1.0) for sentence in sentences])

    def pairwise(
        self, hypotheses: Sequence[str], references: Sequence[str], source: str | None = None
    ) -> Array:
        """It reads no reference, so one column stands for all."""
        column = super().pairwise(hypotheses, references[:1], source)
        return np.repeat(column, len(references), axis=1)

    def _log_probabilities(self, corpus: Corpus) -> dict[str, list[TokenScores]]:
        by_source: dict[str, list[TokenScores]] = {}
        if self.log_probs is not None:
            rows = read_log_probabilities(self.log_probs, self.tokens, len(corpus))
            one_each(rows, len(corpus), "The source", "log-probability line")
            for source, row in zip(corpus.sources or (), rows, strict=True):
                by_source.setdefault(source, []).append(row)
        return by_source

    def _check_reach(self, setup: Setup) -> None:
        detour = (
            "`mtgauge confidence predict --level sentence --format tsv` gives --scores a table."
        )
        if POSTERIORS in setup.signals:
            raise InputError(
                f"{self.model} needs other translations, which -m cannot take. {detour}"
            )
        if LOG_PROBABILITIES in setup.signals and not (setup.prism or self.log_probs):
            raise InputError(
                f"{self.model} needs the MT model's log-probabilities. For one system, add "
                f"log_probs=FILE and any tokens=FILE to the metric. For several, {detour}"
            )


def _nearest(rows: Sequence[TokenScores], hypothesis: str) -> TokenScores:
    """Choose the log-probabilities that fit the hypothesis, for a source that occurs again."""
    return rows[0] if len(rows) == 1 else max(rows, key=lambda row: match_share(row, hypothesis))
