import bz2
import re
from collections.abc import Sequence
from dataclasses import dataclass

from mtgauge import _core
from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.metric import option
from mtgauge.metrics.limits import check_length
from mtgauge.metrics.literature.paper_metric import MOST_WORDS, SynonymMetric
from mtgauge.metrics.references import mean_rows
from mtgauge.scores import Array

_WORD = re.compile(r"([^\W_]+)")


@dataclass(frozen=True, kw_only=True)
class NCD(SynonymMetric):
    """How little the output adds to the compressed reference: MT-NCD, or MT-mNCD.

    A row is `[score, 1]`. A compressor has overheads, so even a copy scores below 100.
    """

    name = "ncd"
    citation = "after Dobrinkat et al. 2010"
    our_choices = (
        "Texts are compressed as UTF-8 by bzip2 at level 9, and joined without a separator.",
        "Scores are kept between 0 and 100, and an empty output scores 0.",
        "mNCD aligns runs of letters and digits as Meteor 1.5 does, with Snowball's stems. "
        "The rest of the reference stays as it is.",
    )

    variant: str = option(
        "ncd", "mncd first adapts the reference by stems and synonyms", choices=("ncd", "mncd")
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.is_flexible and (self.wordnet or self.synonyms):
            raise InputError("ncd uses synonyms only as mNCD. Add variant=mncd.")

    @property
    def is_flexible(self) -> bool:
        return self.variant == "mncd"

    def statistics(self, hypotheses: Sequence[str], corpus: Corpus) -> Array:
        references = list(corpus.segment_references())
        if self.is_flexible:
            pairs = [(h, r) for h, own in zip(hypotheses, references, strict=True) for r in own]
            adapted = iter(self._adapt_references(pairs))
            references = [[next(adapted) for _ in own] for own in references]
        return mean_rows(list(map(_similarity, hypotheses, references)))

    def _adapt_references(self, pairs: Sequence[tuple[str, str]]) -> list[str]:
        """Each reference with its words rewritten as their partners in the output."""
        for column in zip(*pairs, strict=True):
            check_length(self.name, column, MOST_WORDS, _WORD.findall)
        ours, theirs = ([_words(pair[side]) for pair in pairs] for side in (0, 1))
        lines, goal_lines = (list(map(" ".join, side)) for side in (ours, theirs))
        inexact = self.matcher(ours + theirs).word_links(lines, goal_lines)
        aligned = _core.meteor(lines, goal_lines, iter(inexact))
        adapted = []
        for (_, reference), words, goals, links in zip(pairs, ours, theirs, aligned, strict=True):
            pieces = _WORD.split(reference)  # the words are at the odd places
            for j, _, i, _, _ in links:
                if words[i] != goals[j]:
                    pieces[2 * j + 1] = words[i]
            adapted.append("".join(pieces))
        return adapted


def _words(text: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(text)]


def _size(text: str) -> int:
    return len(bz2.compress(text.encode(errors="surrogatepass")))


def _similarity(output: str, references: Sequence[str]) -> float:
    if not output.strip():
        return 0.0
    own, sizes = _size(output), list(map(_size, references))
    if len(references) == 1:
        added = _size(output + references[0]) - min(own, sizes[0])
    else:
        together = "".join(references)
        closest = min(_size(reference + output) for reference in references)
        added = max(_size(output + together) - _size(together), closest - own)
    return min(max(1 - added / max(own, min(sizes)), 0.0), 1.0)
