"""What these metrics have in common: the mark that they carry, and their use of WordNet."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.formats.word_lists import read_synonym_list
from mtgauge.formats.wordnet_graph import read_wordnet_graph
from mtgauge.formats.wordnet_places import find_wordnet
from mtgauge.metric import Metric, option
from mtgauge.metrics.lexical_metric import Matcher, language_of
from mtgauge.text.links import STEM, SYNONYM
from mtgauge.text.stems import snowball_version, stemmer
from mtgauge.text.synonyms import Thesaurus

MOST_WORDS = 1000  # in a segment: these metrics compare every word with every other


@dataclass(frozen=True, kw_only=True)
class PaperMetric(Metric):
    """`our_choices` says what the paper leaves open, and where we depart from it."""

    MARK: ClassVar[Mapping[str, object]] = {"basis": "after-the-paper"}

    range: ClassVar[tuple[float, float]] = (0, 100)
    checked_against = "arithmetic from its definition; no original program"
    our_choices: ClassVar[tuple[str, ...]]

    def facts(self) -> Mapping[str, object]:
        return {**self.MARK, **super().facts()}


@dataclass(frozen=True, kw_only=True)
class LanguageMetric(PaperMetric):
    language: str = option("auto", "the target's code; auto goes by -l, or by the references")

    def fit(self, corpus: Corpus) -> Self:
        placed = replace(self, language=language_of(self.name, self.language, corpus))
        return super(LanguageMetric, placed).fit(corpus)


@dataclass(frozen=True, kw_only=True)
class SynonymMetric(LanguageMetric):
    uses_stems: ClassVar[bool] = True

    wordnet: str | None = option(None, "WordNet's folder or zip file; by default it is looked for")
    synonyms: str | None = option(None, "a file with a group of synonyms a line, in its place")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.wordnet is not None and self.synonyms is not None:
            raise InputError(
                f"{self.name} takes synonyms from one place. Drop wordnet or synonyms."
            )

    @property
    def is_flexible(self) -> bool:
        """Whether words may match that are not equal."""
        return True

    @cached_property
    def thesaurus(self) -> Thesaurus | None:
        if self.synonyms is not None:
            return read_synonym_list(self.synonyms)
        place = self.wordnet or (find_wordnet() if self.language == "en" else None)
        return read_wordnet_graph(place) if place else None

    def fit(self, corpus: Corpus) -> Self:
        if not self.is_flexible:
            return self
        fitted = super().fit(corpus)
        if fitted.thesaurus is None:
            fetch = "run `mtgauge wordnet fetch`, or " * (fitted.language == "en")
            stems = " or stems" * (self.uses_stems and stemmer(fitted.language) is None)
            warn(
                f"{self.name} matches no synonyms{stems} for language={fitted.language}, unlike "
                f"its paper. For synonyms, {fetch}set wordnet=FOLDER or synonyms=FILE."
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
