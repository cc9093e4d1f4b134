import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mtgauge import _core
from mtgauge.corpus import Corpus
from mtgauge.metric import option
from mtgauge.metrics.lexical_metric import LexicalMetric, Matcher, Words
from mtgauge.metrics.limits import check_length
from mtgauge.metrics.references import cap_rates, edit_rate, fewest_edits
from mtgauge.scores import Array
from mtgauge.text.base_forms import stemmer
from mtgauge.text.edits import edit_script
from mtgauge.text.links import STAGES, STEM, Link

_MOST_WORDS = 1_000


class _Costs(NamedTuple):
    """An insertion is an extra word in the output. `phrase` holds the weights w1 to w4."""

    insertion: float
    deletion: float
    substitution: float
    shift: float
    stem: float
    synonym: float
    phrase: tuple[float, float, float, float]

    def of_phrase(self, probability: float, edits: int) -> float:
        w1, w2, w3, w4 = self.phrase
        return max(0, w1 + edits * (w2 * math.log10(probability) + w3 * probability + w4))


_COSTS = {
    "adequacy": _Costs(0.2589, 1.4269, 1.5565, 0.5621, 0, 0, (-0.2307, -0.1469, -0.0784, 0.1771)),
    "hter": _Costs(
        0.516, 0.8897, 1.6363, 0.6867, 0.9575, 0.1647, (1.0366, 0.6519, -0.0083, 1.1122)
    ),
    "unit": _Costs(1, 1, 1, 1, 0, 0, (0, 0, 0, 0)),
}


@dataclass(frozen=True, kw_only=True)
class TERp(LexicalMetric):
    """TER with weighted edits, in which stems, synonyms and paraphrases may stand in.

    A row holds the lowest cost of reaching a reference, and the mean reference length.
    """

    name = "terp"
    range = (0, math.inf)
    higher_is_better = False
    citation = "Snover, Madnani, Dorr and Schwartz 2009"
    checked_against = "TER at unit costs, and arithmetic; not the original program"

    costs: str = option("adequacy", "which set of edit costs to use", choices=tuple(_COSTS))
    cap: bool = option(True, "let no segment score over 100")
    normalized: bool = option(True, "split off punctuation and undo XML escapes, as Tercom does")
    stop_words: bool = option(True, "shift no block that has only function words")

    def reduce(self, totals: Array) -> Array:
        return edit_rate(totals[..., 0], totals[..., 1])

    def split(self, texts: Sequence[str]) -> list[Words]:
        lines = list(map(" ".join, self.words(texts, lowercase=True)))
        if self.normalized:
            lines = _core.join_tokens(lines, _core.Splitting.TERCOM)
        check_length(self.name, lines, _MOST_WORDS, str.split)
        return list(map(str.split, lines))

    def _rows(self, outputs: list[Words], references: list[Words], matcher: Matcher) -> Array:
        stop_words = self._function_words_among(outputs)
        lines, goals = list(map(" ".join, outputs)), list(map(" ".join, references))
        hints = (
            (self._price_links(words, goal, links, matcher), [word in stop_words for word in words])
            for words, goal, links in zip(
                outputs, references, matcher.word_links(lines, goals), strict=True
            )
        )
        costs = _core.terp(lines, goals, hints, *_COSTS[self.costs][:4])
        return np.column_stack([costs, list(map(len, references))])

    def _price_links(
        self, hypothesis: Words, reference: Words, word_links: list[Link], matcher: Matcher
    ) -> list[tuple[int, int, int, int, float]]:
        costs = _COSTS[self.costs]
        substitutes = [
            (j, 1, i, 1, costs.stem if stage == STEM else costs.synonym)
            for j, _, i, _, stage in word_links
        ]
        for (j, goals, i, words, _), probability in matcher.phrase_links(hypothesis, reference):
            edits = edit_script(hypothesis[i : i + words], reference[j : j + goals]).edits
            substitutes.append((j, goals, i, words, costs.of_phrase(min(probability, 1), edits)))
        return substitutes

    def _join(self, corpus: Corpus, by_reference: Sequence[Array]) -> Array:
        rows = fewest_edits(corpus, by_reference)
        return cap_rates(rows) if self.cap else rows

    def _usual_stages(self) -> Sequence[str]:
        return STAGES

    def _uses_function_words(self) -> bool:
        return self.stop_words

    def _stemmer(self) -> Callable[[str], str] | None:
        return stemmer("porter" if self.language == "en" else self.language)
