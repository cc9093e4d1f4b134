import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple, Self

from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.io.resources import digest_of_lines
from mtgauge.metric import option
from mtgauge.metrics.limits import Budget, check_length
from mtgauge.metrics.literature.paper_metric import MOST_WORDS, SynonymMetric, f_score
from mtgauge.metrics.references import mean_rows
from mtgauge.metrics.resources.wordnet import WordNet
from mtgauge.metrics.word_metric import WordMetric
from mtgauge.scores import Array
from mtgauge.text.language import LanguagePair
from mtgauge.text.links import places_of

Words = list[str]
Match = tuple[int, int, int]
"""A position in the output, the number of a reference, and a position in that."""

_INEXACT = 0.95
_COMMONNESS = 0.34
_POSITION, _ORDER, _LENGTH_EXPONENT, _MOST_PENALTY = 0.02, 0.15, 1.1, 0.95
_UNMATCHED, _UNMATCHED_COMMONNESS, _MOST_UNMATCHED = 0.15, 0.26, 0.5
_STEPS = 3_000_000


class _Phrase(NamedTuple):
    start: int
    reference: int
    place: int
    length: int


@dataclass(frozen=True, kw_only=True)
class ATEC(SynonymMetric, WordMetric):
    """F-score of matching phrases, weighed by their words' rarity, less penalties for word order.

    A row is `[score, 1]`. Each match is discounted, so even a copy scores below 100.
    """

    name = "atec"
    citation = "after Wong and Kit 2010"
    usual_tokenizer = "13a"
    our_choices = (
        "Words match by stem, synonym or a Wu-Palmer similarity of 0.95, whatever their case. "
        "The paper's LSA similarity is left out.",
        "Rarity is the natural log of the share of references that hold the reference's word.",
        "A distance counts once for each phrase, at its first word. The exponent 1.1 applies to "
        "the phrase's length.",
        "A phrase's penalty is capped at 95% of its weight, as the paper's text says. No penalty "
        "is negative.",
        "Unmatched words are counted in the reference that has the fewest. The corpus score is "
        "the mean of the segments.",
    )

    similarity: float = option(
        0.95, "the Wu-Palmer similarity from which words match", between=(0.5, 1)
    )
    fitted_rarity: Mapping[str, float] | None = field(default=None, repr=False, compare=False)

    def fit(self, corpus: Corpus) -> Self:
        fitted = super().fit(corpus)
        holders: Counter[str] = Counter()
        total = 0
        for references in corpus.segment_references():
            holders.update(word for words in fitted._split(references) for word in set(words))
            total += len(references)
        return replace(fitted, fitted_rarity={w: math.log(total / n) for w, n in holders.items()})

    def _learns_from_texts(self, language: LanguagePair | None) -> bool:
        return True

    def facts(self) -> Mapping[str, object]:
        weights = sorted((self.fitted_rarity or {}).items())
        return {**super().facts(), "idf": digest_of_lines(f"{w!r} {x:.9f}" for w, x in weights)}

    def statistics(self, hypotheses: Sequence[str], corpus: Corpus) -> Array:
        if self.fitted_rarity is None:
            raise InputError("atec weighs words by a corpus. Call its fit() first.")
        outputs, references = self._split(hypotheses), list(corpus.segment_references())
        goals = list(map(self._split, references))
        partners = self._partners([*outputs, *(words for own in goals for words in own)])
        return mean_rows(
            [self._score(*texts, partners) for texts in zip(outputs, goals, strict=True)]
        )

    def _split(self, texts: Sequence[str]) -> list[Words]:
        check_length(self.name, texts, MOST_WORDS, self.tokenizer)
        return self.words(texts, lowercase=True)

    def _partners(self, texts: Sequence[Words]) -> Callable[[str, str], bool]:
        stages = self.matcher(texts).keys.items()
        wordnet = self.thesaurus if isinstance(self.thesaurus, WordNet) else None

        @cache
        def keys(word: str) -> tuple[set[str], dict[str, int]]:
            own = {word, *(f"{n} {key}" for n, stage in stages for key in stage[word].split())}
            return own, _near_ancestors(wordnet, word, self._slack) if wordnet else {}

        def match(word: str, other: str) -> bool:
            (ours, above), (theirs, also_above) = keys(word), keys(other)
            if not ours.isdisjoint(theirs):
                return True
            return wordnet is not None and any(
                above[sense] + also_above[sense] <= self._slack * wordnet.depth(sense)
                for sense in above.keys() & also_above.keys()
            )

        return match

    @property
    def _slack(self) -> float:
        """Wu and Palmer's 2d / (2d + steps) is high enough if steps are at most d times this."""
        return 2 * (1 - self.similarity) / self.similarity + 1e-9

    def _score(
        self, output: Words, references: list[Words], match: Callable[[str, str], bool]
    ) -> float:
        ours = places_of(output)
        matches = {
            (i, r, j)
            for r, reference in enumerate(references)
            for goal, places in places_of(reference).items()
            for word in ours
            if match(word, goal)
            for i in ours[word]
            for j in places
        }
        phrases = list(_longest_first(matches, Budget(self.name, output, _STEPS)))
        if not phrases:
            return 0.0
        information = list(map(self._information, references))
        credit = 0.0
        for phrase in phrases:
            start, r, place, length = phrase
            weight = sum(
                (1 if output[start + n] == references[r][place + n] else _INEXACT)
                - _COMMONNESS / information[r][place + n]
                for n in range(length)
            )
            credit += weight - min(_penalty(phrase, phrases, len(output)), _MOST_PENALTY * weight)
        matched = credit - min(_omissions(phrases, information), _MOST_UNMATCHED * credit)
        recall = matched * len(references) / sum(map(len, references))
        return f_score(matched / len(output), min(recall, 1), 0.5)

    def _information(self, words: Words) -> list[float]:
        times, rarity = Counter(words), self.fitted_rarity or {}
        return [max(1.0, times[word] * rarity.get(word, 0.0)) for word in words]


def _near_ancestors(wordnet: WordNet, word: str, slack: float) -> dict[str, int]:
    """The hypernyms through which a word could be similar enough to another, with their steps."""
    near: dict[str, int] = {}
    for sense in wordnet.senses(word).split():
        for ancestor, steps in wordnet.ancestors(sense).items():
            if steps <= min(slack * wordnet.depth(ancestor), near.get(ancestor, steps)):
                near[ancestor] = steps
    return near


def _longest_first(matches: set[Match], budget: Budget) -> Iterator[_Phrase]:
    """Yield phrases that share no word, longest first, and then those that have moved least."""
    while matches:
        budget.spend(len(matches))
        runs: dict[Match, int] = {}
        by_length = defaultdict(list)
        for i, r, j in sorted(matches, reverse=True):
            runs[i, r, j] = length = runs.get((i + 1, r, j + 1), 0) + 1
            by_length[length].append((abs(i - j), i, r, j))
        length = max(by_length)
        used: set[int | tuple[int, int]] = set()
        for _, i, r, j in sorted(by_length[length]):
            words = [*range(i, i + length), *((r, j + n) for n in range(length))]
            if used.isdisjoint(words):
                used.update(words)
                yield _Phrase(i, r, j, length)
        matches = {(i, r, j) for i, r, j in matches if i not in used and (r, j) not in used}


def _penalty(phrase: _Phrase, phrases: Sequence[_Phrase], output_length: int) -> float:
    alike = [other for other in phrases if other.reference == phrase.reference]
    rank = sum(other.length for other in alike if other.start < phrase.start)
    goal_rank = sum(other.length for other in alike if other.place < phrase.place)
    shortness = max(0.0, 1 - math.pow(phrase.length, _LENGTH_EXPONENT) / output_length)
    return _POSITION * abs(phrase.start - phrase.place) * shortness + _ORDER * abs(rank - goal_rank)


def _omissions(phrases: Sequence[_Phrase], information: Sequence[Sequence[float]]) -> float:
    used = {(p.reference, p.place + n) for p in phrases for n in range(p.length)}
    left = (
        [t for j, t in enumerate(own) if (r, j) not in used] for r, own in enumerate(information)
    )
    return max(0.0, sum(_UNMATCHED - _UNMATCHED_COMMONNESS / t for t in min(left, key=len)))
