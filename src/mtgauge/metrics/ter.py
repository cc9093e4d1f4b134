import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

from mtgauge import _core
from mtgauge._core import Splitting
from mtgauge.corpus import Corpus
from mtgauge.feedback import warn
from mtgauge.metric import option
from mtgauge.metrics.references import cap_rates, edit_rate, fewest_edits
from mtgauge.metrics.word_metric import WordMetric
from mtgauge.scores import Array
from mtgauge.text.edits import EditScript
from mtgauge.text.scripts import WITHOUT_SPACES
from mtgauge.text.tokenizers import TOKEN_LISTS, TextOrNone, are_token_lists, map_texts

_WESTERN_MARKS = '.,?:;!"()'
_ASIAN_MARKS = "、。〈-】〔-〟｡-･・．，？：；！＂（）"


@dataclass(frozen=True, kw_only=True)
class TER(WordMetric):
    """Word edits per 100 reference words, where moving a phrase is one edit.

    A row holds the fewest edits that reach a reference, and the mean reference length. Output
    where all references are empty scores 100.
    """

    name = "ter"
    range = (0, math.inf)
    higher_is_better = False
    citation = "Snover, Dorr, Schwartz, Micciulla and Makhoul 2006"
    checked_against = "sacreBLEU 2.6.0"
    releases_gil = True

    case_sensitive: bool = option(False, "count differences of case")
    normalized: bool = option(False, "split off punctuation and undo XML escapes, as Tercom does")
    no_punct: bool = option(False, "remove punctuation")
    asian_support: bool = option(False, "extend normalized and no_punct to CJK characters")
    cap: bool = option(False, "let no segment score over 100, as in published HTER labels")

    def fit(self, corpus: Corpus) -> Self:
        tercom_splits = self.normalized and self.asian_support and self.tokenize in ("auto", "none")
        written_in = {corpus.target_language, corpus.script and corpus.script.language}
        if tercom_splits and not written_in & (WITHOUT_SPACES - {"zh", "ja"}):
            return replace(self, tokenize="none")
        return super().fit(corpus)

    def statistics(self, hypotheses: Sequence[str], corpus: Corpus) -> Array:
        outputs = self._prepare(hypotheses)
        references = map(self._prepare_reference, corpus.references.values())
        rows = fewest_edits(corpus, [_core.ter(outputs, column) for column in references])
        return cap_rates(rows) if self.cap else rows

    def reduce(self, totals: Array) -> Array:
        return edit_rate(totals[..., 0], totals[..., 1])

    def edit_script(self, hypothesis: str, references: str | Sequence[str]) -> EditScript:
        """The edits that TER counts, against the first of the references that need fewest."""
        corpus = Corpus([references])
        if are_token_lists(zip([hypothesis], corpus.segment_references(), strict=True)):
            warn(TOKEN_LISTS)
        fitted = self.fit(corpus) if self.tokenize == "auto" else self
        [output] = fitted._prepare([hypothesis])
        scripts = [
            EditScript.from_letters(output.split(), goal.split(), *_core.ter_edits(output, goal))
            for goal in fitted._prepare_reference(next(corpus.segment_references()))
        ]
        return min(scripts, key=lambda script: script.edits)

    def _prepare(self, column: Sequence[TextOrNone]) -> Sequence[TextOrNone]:
        """The texts as TER compares them, with spaces between the words."""
        if not self.case_sensitive:
            column = map_texts(str.lower, column)
        if self.tokenize != "none":
            column = self.tokenizer.join(column)
        return self._tercom(column)

    def _prepare_reference(self, column: Sequence[TextOrNone]) -> Sequence[TextOrNone]:
        # sacreBLEU normalises references twice, which splits "it's." further than once does.
        column = self._prepare(column)
        return self._tercom(column) if self.normalized else column

    def _tercom(self, column: Sequence[TextOrNone]) -> Sequence[TextOrNone]:
        """Tercom's optional preparation, as sacreBLEU 2.6.0 does it."""
        if self.normalized:
            splitting = Splitting.TERCOM_ASIAN if self.asian_support else Splitting.TERCOM
            column = _core.join_tokens(column, splitting)
        if self.no_punct:
            marks = re.compile(f"[{_WESTERN_MARKS}{_ASIAN_MARKS * self.asian_support}]")
            column = map_texts(partial(marks.sub, ""), column)
        return column
