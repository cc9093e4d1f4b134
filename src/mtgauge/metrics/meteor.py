import math
import string
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import chain
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from mtgauge import _core
from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.io.resources import digest_of_lines
from mtgauge.metric import option
from mtgauge.metrics.lexical_metric import LexicalMetric, Matcher, Words
from mtgauge.metrics.limits import check_length
from mtgauge.metrics.meteor_aligners import align_as_2005, align_as_nltk
from mtgauge.metrics.meteor_parameters import (
    OLDER_VARIANTS,
    TASKS,
    UNTUNED_WEIGHT,
    Parameters,
    parameters_of,
    usual_task,
)
from mtgauge.metrics.meteor_words import Normalizer, nltk_stem
from mtgauge.metrics.references import best_rows
from mtgauge.metrics.resources.word_lists import read_prefixes
from mtgauge.metrics.resources.wordnet import WordNet
from mtgauge.scores import Array, ratio
from mtgauge.text.base_forms import stemmer
from mtgauge.text.links import STAGES, Link

Positions = NDArray[np.int_]

_MOST_WORDS = 2_000
# Initials and common titles keep their full stop where the original's lists are not at hand.
_PREFIXES = dict.fromkeys([*string.ascii_uppercase, "Mr", "Mrs", "Ms", "Dr", "Prof", "St"], False)
_NUMBERS = ("alpha", "beta", "gamma", "delta")


@dataclass(frozen=True, kw_only=True)
class Meteor(LexicalMetric):
    """F-score of words matched by form, stem, synonym or paraphrase, less a penalty for disorder.

    A row holds the weight of all words of the output and of the best reference, the weight matched
    in each, the chunks, the matched words, then the segment's score and 1 for NLTK's mean.
    """

    name = "meteor"
    range = (0, 100)
    citation = "Denkowski and Lavie 2014; Banerjee and Lavie 2005"
    checked_against = "Meteor 1.5 and NLTK 3.10.4"

    variant: str = option(
        "1.5", "which program's aligner and formula to use", choices=("1.5", "2005", "nltk")
    )
    task: str = option(
        "auto", "which of Meteor 1.5's published parameters to use", choices=("auto", *TASKS)
    )
    alpha: float | None = option(None, "the weight of recall against precision", between=(0, 1))
    beta: float | None = option(
        None, "the exponent of the penalty for disorder", between=(0, math.inf)
    )
    gamma: float | None = option(
        None, "the largest share of the score that this penalty takes", between=(0, 1)
    )
    delta: float | None = option(
        None, "the weight of content words against function words", between=(0, 1)
    )
    normalized: bool | None = option(
        None, "prepare the text with Meteor's normaliser; by default true, except for nltk"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        older = self.variant != "1.5"
        is_nltk = self.variant == "nltk"
        unusable = {
            "task": older and self.task != "auto",
            "paraphrases": older and (self.paraphrases or self.uses("paraphrase")),
            "resources": is_nltk and self.resources,
            "synonyms": is_nltk and self.synonyms,
        }
        for name in filter(unusable.__getitem__, unusable):
            raise InputError(f"meteor:variant={self.variant} takes no {name}. Use variant=1.5.")

    def fit(self, corpus: Corpus) -> Self:
        fitted = super().fit(corpus)
        return replace(
            fitted,
            task=fitted._task,
            normalized=self.variant != "nltk" if self.normalized is None else self.normalized,
            **{name: getattr(fitted._settings, name) for name in _NUMBERS},
        )

    def facts(self) -> Mapping[str, object]:
        facts = dict(super().facts())
        if self.normalized and self._prefixes != _PREFIXES:
            facts["prefixes"] = f"meteor:{digest_of_lines(map(str, self._prefixes.items()))}"
        return facts

    def reduce(self, totals: Array) -> Array:
        if self.variant == "nltk":
            return ratio(totals[..., 6], totals[..., 7])
        return self._score(totals)

    def rescore(self, statistics: Array) -> Array:
        """Give the segment scores of rows that were counted under another alpha, beta or gamma."""
        return self._score(statistics)

    def details(self, totals: Array) -> Mapping[str, float]:
        precision, recall, penalty = (100 * float(part) for part in self._parts(totals))
        counts = {"matches": float(totals[5]), "chunks": float(totals[4])}
        return {"precision": precision, "recall": recall, "penalty": penalty, **counts}

    def split(self, texts: Sequence[str]) -> list[Words]:
        if not self.normalized:
            split = self.words(texts, lowercase=True)
        elif self.tokenize == "none":
            split = list(map(self._normalizer, texts))
        else:
            split = [self._normalizer(" ".join(words)) for words in self.words(texts)]
        too_long = [" ".join(words) for words in split if len(words) > _MOST_WORDS]
        check_length(self.name, too_long, _MOST_WORDS, str.split)
        return split

    def alignments(
        self, segments: Sequence[tuple[str, Sequence[str]]]
    ) -> Iterator[tuple[Words, Words, list[Link]]]:
        """For each output with its references: its words, the best reference's, and the links."""
        split = [self.split([hypothesis, *references]) for hypothesis, references in segments]
        matcher = self.matcher([words for texts in split for words in texts])
        for output, *goals in split:
            scores = self.reduce(self._rows([output] * len(goals), goals, matcher))
            best = goals[int(scores.argmax())]
            yield output, best, self._align([output], [best], matcher)[0]

    def matcher(self, texts: Sequence[Words]) -> Matcher:
        return Matcher({}, None) if self.variant == "nltk" else super().matcher(texts)

    def _align(
        self, outputs: list[Words], references: list[Words], matcher: Matcher
    ) -> list[list[Link]]:
        pairs = zip(outputs, references, strict=True)
        if self.variant == "nltk":
            stem = self._stemmer() if self.uses("stem") else None
            wordnet = self._thesaurus if self.uses("synonym") else None
            synonyms = cache(wordnet.nltk_synonyms) if isinstance(wordnet, WordNet) else None
            return [align_as_nltk(*pair, stem, synonyms) for pair in pairs]
        lines, goals = list(map(" ".join, outputs)), list(map(" ".join, references))
        inexact = zip(pairs, matcher.word_links(lines, goals), strict=True)
        if self.variant == "2005":
            return [align_as_2005(*pair, links) for pair, links in inexact]
        offered = (
            links + [link for link, _ in matcher.phrase_links(*pair)] for pair, links in inexact
        )
        return _core.meteor(lines, goals, offered)

    def _rows(self, outputs: list[Words], references: list[Words], matcher: Matcher) -> Array:
        alignments = self._align(outputs, references, matcher)
        rows = self._counts(outputs, references, alignments)
        return np.column_stack([rows, self._score(rows), np.ones(len(rows))])

    def _join(self, corpus: Corpus, by_reference: Sequence[Array]) -> Array:
        return best_rows(self, corpus, by_reference)

    def _counts(
        self, outputs: list[Words], references: list[Words], alignments: list[list[Link]]
    ) -> Array:
        segments = np.repeat(np.arange(len(outputs)), list(map(len, alignments)))
        fields = np.fromiter(chain.from_iterable(chain.from_iterable(alignments)), int)
        j, goals, i, words, stages = fields.reshape(-1, 5).T

        def sum_by_segment(values: NDArray[Any]) -> NDArray[Any]:
            return np.bincount(segments, values, minlength=len(outputs))

        weight, linked = self._weights(outputs, segments, i, words)
        goal_weight, goal_linked = self._weights(references, segments, j, goals)
        credit = np.array([w or UNTUNED_WEIGHT for w in self._settings.weights])[stages]
        begins_chunk = np.ones(len(segments))
        begins_chunk[1:] = np.any(
            [np.diff(segments), np.diff(i) - words[:-1], np.diff(j) - goals[:-1]], axis=0
        )
        chunks, matched = sum_by_segment(begins_chunk), sum_by_segment(words + goals)
        if self.variant == "1.5":
            lengths = [len(a) + len(b) for a, b in zip(outputs, references, strict=True)]
            chunks[(chunks == 1) & (matched == lengths)] = 0
        credits = sum_by_segment(credit * linked), sum_by_segment(credit * goal_linked)
        return np.column_stack([weight, goal_weight, *credits, chunks, matched / 2])

    def _weights(
        self, texts: list[Words], segments: Positions, starts: Positions, lengths: Positions
    ) -> tuple[Array, Array]:
        """The weight of all the words of each text, and of each span in one of them."""
        is_function_word = self._function_words_among(texts).__contains__
        before = np.cumsum([0, *map(is_function_word, chain.from_iterable(texts))])
        edges, delta = np.cumsum([0, *map(len, texts)]), self._settings.delta

        def weight(first: Positions, last: Positions) -> Array:
            function_words = before[last] - before[first]
            total: Array = (1.0 - delta) * function_words + delta * (last - first - function_words)
            return total

        firsts = edges[segments] + starts
        return weight(edges[:-1], edges[1:]), weight(firsts, firsts + lengths)

    def _parts(self, totals: Array) -> tuple[Array, Array, Array]:
        """Precision, recall and the penalty, as fractions."""
        fragmentation = ratio(totals[..., 4], totals[..., 5])
        penalty = np.where(
            fragmentation > 0, self._settings.gamma * fragmentation**self._settings.beta, 0
        )
        return ratio(totals[..., 2], totals[..., 0]), ratio(totals[..., 3], totals[..., 1]), penalty

    def _score(self, totals: Array) -> Array:
        (precision, recall, penalty), alpha = self._parts(totals), self._settings.alpha
        f_score = ratio(precision * recall, alpha * precision + (1 - alpha) * recall)
        return 100 * f_score * (1 - penalty)

    @property
    def _task(self) -> str:
        is_open = self.variant == "1.5" and self.task == "auto"
        return usual_task(self.language) if is_open else self.task

    @cached_property
    def _settings(self) -> Parameters:
        """The published parameters, but for those that are given as options."""
        usual = OLDER_VARIANTS
        if self.variant == "1.5":
            usual = parameters_of(self._task, self.language)
        given = {name: value for name in _NUMBERS if (value := getattr(self, name)) is not None}
        return usual._replace(**given)

    @cached_property
    def _prefixes(self) -> Mapping[str, bool]:
        path = self._resource("prefixes")
        return read_prefixes(path) if path else _PREFIXES

    @cached_property
    def _normalizer(self) -> Normalizer:
        return Normalizer(self.language, self._prefixes)

    def _usual_stages(self) -> Sequence[str]:
        stages = [s for s, weight in zip(STAGES, self._settings.weights, strict=True) if weight]
        return [stage for stage in stages if stage != "synonym" or self.language == "en"]

    def _uses_function_words(self) -> bool:
        return self._settings.delta != 0.5

    def _stemmer(self) -> Callable[[str], str] | None:
        if self.variant == "nltk":  # whatever the language
            return nltk_stem
        return stemmer(
            "porter" if (self.variant, self.language) == ("2005", "en") else self.language
        )

    def _stemmer_name(self) -> str:
        return "porter-nltk" if self.variant == "nltk" else super()._stemmer_name()
