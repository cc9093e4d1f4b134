import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.io.lines import read_lines
from mtgauge.io.resources import digest_of_lines
from mtgauge.metric import current_host, option
from mtgauge.metrics.bleu import BLEU
from mtgauge.metrics.limits import check_length
from mtgauge.metrics.literature.encoder_metric import EncoderMetric, Vectors, Words
from mtgauge.metrics.literature.paper_metric import MOST_WORDS
from mtgauge.metrics.neural_metric import Case
from mtgauge.metrics.resources.parses import text_key
from mtgauge.metrics.word_metric import WordMetric
from mtgauge.phrases import format_count, segments_named
from mtgauge.scores import Array, ratio
from mtgauge.text.columns import without_blank_end
from mtgauge.text.scripts import find_script
from mtgauge.text.tokenizers import get_tokenizer
from mtgauge.text.word_alignments import Links, parse_links

if TYPE_CHECKING:
    from mtgauge.neural.runtime import Runtime

Ranks = NDArray[np.intp]
"""Where each word of the source comes in a translation."""

# The paper's weights, by distance and BLEU's order, for references with this much reordering.
_ALPHAS = {
    ("hamming", 1): 0.2640, ("hamming", 4): 0.0719, ("kendall", 1): 0.4333, ("kendall", 4): 0.2623,
}  # fmt: skip
_REORDERING_OF_ALPHAS = 0.661
_DISTANCES = ("hamming", "kendall")


@dataclass(frozen=True, kw_only=True)
class LRscore(EncoderMetric, WordMetric):
    """BLEU mixed with how closely the output orders the source's words as the reference does.

    A row holds the reordering score, the references' Kendall score against the source's order, 1,
    and BLEU's row.
    """

    name = "lrscore"
    needs = ("reference", "source")
    citation = "after Birch and Osborne 2011"
    usual_tokenizer = "13a"
    options_after_cache = ("truncate", "distance", "order", "alpha")
    our_choices = (
        "Kendall's distance takes the square root, and the brevity penalty uses each reference's "
        "own length, as in Moses.",
        "alpha is theta^k, where k is the references' Kendall score against the source's order. "
        "theta is derived from the paper's weights at k = 0.661.",
        "Without files, two words are aligned if each is the other's most similar in the encoder.",
    )

    distance: str = option(
        "kendall", "how to measure the distance between two word orders", choices=_DISTANCES
    )
    order: int = option(4, "BLEU's longest n-gram", choices=(1, 4))
    alpha: float | None = option(
        None, "the weight of word order; by default the references set it", between=(0, 1)
    )
    alignments: tuple[str, ...] | None = option(
        None, "word alignments in place of the encoder: TEXT=LINKS for each reference and output"
    )
    fitted_ranks: Mapping[tuple[str, str], Ranks] = field(
        default_factory=dict, repr=False, compare=False
    )

    def _runs_model(self) -> bool:
        return not self.alignments

    def fit(self, corpus: Corpus) -> Self:
        fitted = super(LRscore, WordMetric.fit(self, corpus)).fit(corpus)
        if self._runs_model():
            return fitted
        sources = corpus.sources or ()
        fitted = replace(fitted, fitted_ranks=self._read_ranks(sources))
        for name, column in corpus.references.items():
            if lacking := fitted._find_unaligned(sources, column):
                raise InputError(_no_links(f"{segments_named(lacking)} of reference {name}"))
        return fitted

    def facts(self) -> Mapping[str, object]:
        facts = {**super().facts(), **self.tokenizer.facts}
        if not self._runs_model():
            facts["links"] = digest_of_lines(str(r.tolist()) for r in self.fitted_ranks.values())
        return facts

    def joint_statistics(self, outputs: Sequence[Sequence[str]], corpus: Corpus) -> list[Array]:
        if self.fitted_files is None and not self.fitted_ranks:
            return self.fit(corpus).joint_statistics(outputs, corpus)
        groups = self._case_groups(outputs, corpus)
        cases = [case for group in groups for case in group]
        check_length(self.name, [text for case in cases for text in case], MOST_WORDS, str.split)
        for hypotheses in () if self._runs_model() else outputs:
            if lacking := self._find_unaligned(corpus.sources or (), hypotheses):
                current_host.get().flag(_no_links("{segments}"), hypotheses, lacking, refuse=True)
        measured = self.cached_rows(cases) if self._runs_model() else self._look_up(cases)
        sizes = np.array(list(map(len, groups)))
        starts = sizes.cumsum() - sizes
        best, mean = np.maximum.reduceat(measured, starts), np.add.reduceat(measured[:, 2], starts)
        rows = np.column_stack([best[:, _DISTANCES.index(self.distance)], mean / sizes, sizes > 0])
        step = len(outputs)
        for n, hypotheses in enumerate(outputs):
            self.flag_cut(hypotheses, best[n::step, -1])
        lexical = self._bleu("none").joint_statistics(outputs, corpus)
        return [np.hstack([rows[n::step], own]) for n, own in enumerate(lexical)]

    def measure(self, cases: Sequence[Case], runtime: "Runtime") -> Array:
        split = [(self._split(h), _source_words(s), self._split(r)) for h, s, r in cases]
        encoded = self.encode((words for texts in split for words in texts), runtime)
        rows = []
        for texts in split:
            (ours, source, theirs), limits = zip(*(encoded[w] for w in texts), strict=True)
            orders = (ranks(len(source), _closest(source, side)) for side in (ours, theirs))
            rows.append([*_agreement(*orders, lengths=(len(ours), len(theirs))), max(limits)])
        return np.array(rows)

    def reduce(self, totals: Array) -> Array:
        return self._mix(totals, self._bleu("none").reduce(totals[..., 3:]))

    def segment_scores(self, statistics: Array) -> Array:
        return self._mix(statistics, self._bleu("add-k").segment_scores(statistics[..., 3:]))

    def details(self, totals: Array) -> Mapping[str, float]:
        bleu = float(self._bleu("none").reduce(totals[3:]))
        return {"reordering": float(100 * totals[0] / totals[2]), "bleu": bleu}

    def _finalize(self, totals: Array, rows: Array) -> Self:
        return replace(self, alpha=round(float(self._alpha(totals[0])), 6))

    def _mix(self, totals: Array, bleu: Array) -> Array:
        alpha = self._alpha(totals)
        return alpha * 100 * ratio(totals[..., 0], totals[..., 2]) + (1 - alpha) * bleu

    def _alpha(self, totals: Array) -> Array | float:
        if self.alpha is not None:
            return self.alpha
        theta = _ALPHAS[self.distance, self.order] ** (1 / _REORDERING_OF_ALPHAS)
        alpha: Array = np.power(theta, ratio(totals[..., 1], totals[..., 2]))
        return alpha

    def _bleu(self, smooth: str) -> BLEU:
        return BLEU(tokenize=self.tokenize, order=self.order, smooth=smooth)

    def _split(self, text: str) -> Words:
        return tuple(self.tokenizer(text))

    def _read_ranks(self, sources: Sequence[str]) -> dict[tuple[str, str], Ranks]:
        """Read the word orders by source and translation. A pair's first alignment counts."""
        known: dict[tuple[str, str], Ranks] = {}
        for pair in self.alignments or ():
            text_path, equals, path = pair.partition("=")
            if not (text_path and equals and path):
                raise InputError(
                    f"lrscore cannot tell whose alignments {pair!r} holds. Give each text's file "
                    "with its links: alignments=[ref.txt=ref.align,out.txt=out.align]."
                )
            for source, target, links in _read_alignments(path, text_path, sources):
                known.setdefault(_key(source, target), ranks(len(source.split()), links))
        return known

    def _find_unaligned(self, sources: Sequence[str], column: Sequence[str | None]) -> list[int]:
        pairs = enumerate(zip(sources, column, strict=True))
        return [n for n, (s, t) in pairs if t is not None and _key(s, t) not in self.fitted_ranks]

    def _look_up(self, cases: Sequence[Case]) -> Array:
        rows = []
        for output, source, reference in cases:
            orders = (self.fitted_ranks[_key(source, text)] for text in (output, reference))
            lengths = len(self._split(output)), len(self._split(reference))
            rows.append([*_agreement(*orders, lengths=lengths), 0])
        return np.array(rows)


def ranks(length: int, links: Iterable[tuple[int, int]]) -> Ranks:
    """Give the order of the source's words in a translation.

    A word goes where its first partner stands, and one without a partner follows the word before
    it.
    """
    first = dict(sorted(links, reverse=True))
    places = [0]
    for word in range(length):
        places.append(first.get(word, places[-1]))
    return np.argsort(np.argsort(places[1:], kind="stable"))


def _agreement(ours: Ranks, theirs: Ranks, *, lengths: tuple[int, int]) -> list[float]:
    """Hamming's and Kendall's scores after the brevity penalty, and the reference's monotony."""
    brevity = min(1, math.exp(1 - lengths[1] / lengths[0])) if lengths[0] else 0
    hamming = 1 - np.count_nonzero(ours != theirs) / max(len(ours), 1)
    monotony = _kendall(np.arange(len(theirs)), theirs)
    return [brevity * hamming, brevity * _kendall(ours, theirs), monotony]


def _kendall(ours: Ranks, theirs: Ranks) -> float:
    discordant = np.count_nonzero((ours[:, None] < ours) & (theirs[:, None] > theirs))
    return 1 - math.sqrt(discordant / max(math.comb(len(ours), 2), 1))


def _closest(source: Vectors, target: Vectors) -> list[tuple[int, int]]:
    """The pairs of words of which each is the other's most similar."""
    if not (cosines := source @ target.T).size:
        return []
    back = cosines.argmax(axis=0)
    there = enumerate(cosines.argmax(axis=1).tolist())
    return [(i, j) for i, j in there if back[j] == i and cosines[i, j] > 0]


def _source_words(source: str) -> Words:
    script = find_script([source])
    has_spaces = script is None or not script.dominant or script.language == "ko"
    return tuple(get_tokenizer("13a" if has_spaces else "char")(source))


def _key(source: str, target: str) -> tuple[str, str]:
    """Make the key of an alignment. It keeps the source's spaces, which set the number of words."""
    return " ".join(map(text_key, source.split())), text_key(target)


def _no_links(where: str) -> str:
    return (
        f"lrscore has no alignment for {where}. List the file of every reference and system with "
        "its links, as alignments=[ref.txt=ref.align,out.txt=out.align]."
    )


# Word alignments as fast_align and its like write them: a line of `source-target` a segment.


def _read_alignments(
    path: str, text_path: str, sources: Sequence[str]
) -> Iterator[tuple[str, str, Links]]:
    """Each source, its translation in `text_path`, and the links between their words, from 0."""
    lines, targets = (
        without_blank_end(read_lines(name), len(sources)) for name in (path, text_path)
    )
    for name, column in ((text_path, targets), (path, lines)):
        if len(column) != len(sources):
            raise InputError(
                f"{name} has {format_count(len(column), 'line')}, but the source has "
                f"{len(sources):,}. Give one line for each segment, and an empty one where no word "
                "is aligned."
            )
    for number, (source, target, line) in enumerate(zip(sources, targets, lines, strict=True), 1):
        links = parse_links(line, source.split(), target.split(), f"{path}, line {number}")
        yield source, target, links
