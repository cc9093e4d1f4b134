"""The bases of the metrics from papers, and of those that combine other metrics."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.metric import (
    Metric,
    asks_server,
    count_requests,
    learns_from_texts,
    looks_back,
    option,
    runs_model,
)
from mtgauge.metrics.language_metric import (
    SYNONYMS_HELP,
    WORDNET_HELP,
    LanguageMetric,
    check_one_thesaurus,
    how_to_get_synonyms,
    read_thesaurus,
)
from mtgauge.metrics.lexical_metric import Matcher
from mtgauge.metrics.resources.word_lists import Thesaurus
from mtgauge.registry import get_metric
from mtgauge.scores import Array
from mtgauge.text.base_forms import snowball_version, stemmer
from mtgauge.text.language import LanguagePair
from mtgauge.text.links import STEM, SYNONYM

MOST_WORDS = 1000  # in a segment: these metrics compare every word with every other

_USUAL: Any = ("bleu", "chrf", "ter")  # specs become metrics when the combination is made


@dataclass(frozen=True, kw_only=True)
class PaperMetric(Metric):
    """A metric that is written from its paper. `our_choices` lists where we had to choose."""

    MARK: ClassVar[Mapping[str, object]] = {"basis": "after-the-paper"}

    range: ClassVar[tuple[float, float]] = (0, 100)
    checked_against = "arithmetic from its definition; no original program"
    our_choices: ClassVar[tuple[str, ...]]

    def facts(self) -> Mapping[str, object]:
        return {**self.MARK, **super().facts()}


@dataclass(frozen=True, kw_only=True)
class SynonymMetric(LanguageMetric, PaperMetric):
    uses_stems: ClassVar[bool] = True

    wordnet: str | None = option(None, WORDNET_HELP)
    synonyms: str | None = option(None, SYNONYMS_HELP)

    def __post_init__(self) -> None:
        super().__post_init__()
        check_one_thesaurus(self.name, self.wordnet, self.synonyms)

    @property
    def is_flexible(self) -> bool:
        """Whether words may match that are not equal."""
        return True

    @cached_property
    def thesaurus(self) -> Thesaurus | None:
        return read_thesaurus(self.language, self.wordnet, self.synonyms)

    def fit(self, corpus: Corpus) -> Self:
        if not self.is_flexible:
            return self
        fitted = super().fit(corpus)
        if fitted.thesaurus is None:
            stems = " or stems" * (self.uses_stems and stemmer(fitted.language) is None)
            warn(
                f"{self.name} matches no synonyms{stems} for language={fitted.language}, unlike "
                f"its paper. {how_to_get_synonyms(fitted.language)}"
            )
        return fitted

    def facts(self) -> Mapping[str, object]:
        facts = dict(super().facts())
        if self.is_flexible:
            facts["thesaurus"] = self.thesaurus.name if self.thesaurus else None
        if self.is_flexible and self.uses_stems:
            facts["stemmer"] = stemmer(self.language) and f"snowball-{snowball_version()}"
        return facts

    def matcher(self, texts: Sequence[Sequence[str]]) -> Matcher:
        """What links these lower-case words by their stems, and then by their senses."""
        vocabulary = {word for text in texts for word in text}
        stages = {STEM: stemmer(self.language), SYNONYM: self.thesaurus and self.thesaurus.senses}
        keys = {n: {word: key(word) for word in vocabulary} for n, key in stages.items() if key}
        return Matcher(keys, None)


def f_score(precision: float, recall: float, alpha: float) -> float:
    """The harmonic mean in which recall weighs `alpha`."""
    product = precision * recall
    return product / (alpha * precision + (1 - alpha) * recall) if product else 0.0


@dataclass(frozen=True, kw_only=True)
class Combination(PaperMetric):
    metrics: tuple[Metric, ...] = option(
        _USUAL, "the metrics to combine, as in [chrf,bleu:order=2]"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "metrics", tuple(map(get_metric, self.metrics)))
        if not self.metrics:
            raise InputError(f"{self.name} needs metrics. Give a list, as metrics=[chrf,bleu].")

    def inputs(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(role for metric in self.metrics for role in metric.inputs()))

    def fit(self, corpus: Corpus) -> Self:
        return replace(self, metrics=tuple(metric.fit(corpus) for metric in self.metrics))

    def _learns_from_texts(self, language: LanguagePair | None) -> bool:
        return looks_back(self) or any(learns_from_texts(m, language) for m in self.metrics)

    def facts(self) -> Mapping[str, object]:
        """The facts of the combined metrics, each after its metric's number in the list."""
        facts = dict(super().facts())
        for number, metric in enumerate(self.metrics, 1):
            facts |= {f"{number}.{key}": value for key, value in metric.facts().items()}
        return facts

    def statistics(self, hypotheses: Sequence[str], corpus: Corpus) -> Array:
        return self.joint_statistics([hypotheses], corpus)[0]

    def _runs_model(self) -> bool:
        return any(map(runs_model, self.metrics))

    def _asks_server(self) -> bool:
        return any(map(asks_server, self.metrics))

    def _count_requests(self, outputs: Sequence[Sequence[str]], corpus: Corpus) -> None:
        for metric in self.metrics:
            count_requests(metric, outputs, corpus)


def merit(metric: Metric, scores: Array) -> Array:
    """Turn a metric's scores so that higher is better."""
    return scores if metric.higher_is_better else -scores
