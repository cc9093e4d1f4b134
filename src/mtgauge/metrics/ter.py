import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from mtgauge import _core
from mtgauge.corpus import Corpus
from mtgauge.feedback import warn
from mtgauge.metric import option
from mtgauge.metrics.references import cap_rates, edit_rate, fewest_edits
from mtgauge.metrics.word_metric import WordMetric
from mtgauge.scores import Array
from mtgauge.text.edits import EditScript
from mtgauge.text.tokenizers import TOKEN_LISTS, TextOrNone, are_token_lists, map_texts

_ESCAPES = [("\n-", ""), ("\n", " "), ("&quot;", '"'), ("&amp;", "&"), ("&lt;", "<"), ("&gt;", ">")]
_SYMBOLS = {ord(symbol): f" {symbol} " for symbol in '!"#$%&()*+/:;<=>?@[\\]^_`{|}~'}
_WESTERN_MARKS = dict.fromkeys(map(ord, '.,?:;!"()'))
_ASIAN_MARKS = "、。〈-】〔-〟｡-･・．，？：；！＂（）"
# Kana are missing because the original's rules for them never match.
_IDEOGRAPHS = "\u2e80-\u2eff\u31c0-\u31ef\u3200-\u4dbf\u4e00-\u9fff\uf900-\ufaff\ufe30-\ufe4f"


@dataclass(frozen=True, kw_only=True)
class TER(WordMetric):
    """Word edits, block shifts among them, per 100 reference words.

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
        if tercom_splits and (not corpus.script or corpus.script.language in ("zh", "ja", "ko")):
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
            tokenizer = self.tokenizer
            column = map_texts(lambda text: " ".join(tokenizer(text)), column)
        return map_texts(self._tercom, column) if self.normalized or self.no_punct else column

    def _prepare_reference(self, column: Sequence[TextOrNone]) -> Sequence[TextOrNone]:
        # sacreBLEU normalises references twice, which splits "it's." further than once does.
        column = self._prepare(column)
        return map_texts(self._tercom, column) if self.normalized else column

    def _tercom(self, text: str) -> str:
        if self.normalized:
            text = normalize(text.rstrip(), asian=self.asian_support)
        if self.no_punct:
            text = _remove_punctuation(text, asian=self.asian_support)
        return " ".join(text.split())


# Tercom's optional preparation of text for TER, as sacreBLEU 2.6.0 does it.


def normalize(text: str, *, asian: bool) -> str:
    """Undo XML escapes; split off punctuation and possessives, and with `asian` ideographs too."""
    for escaped, plain in _ESCAPES:
        text = text.replace(escaped, plain)
    text = f" {text} ".translate(_SYMBOLS).replace("'s ", " 's ")
    text = re.sub(r"([^0-9])([.,])", r"\1 \2 ", text)
    text = re.sub(r"([.,])([^0-9])", r" \1 \2", text)
    text = re.sub(r"(?<=[0-9])-", " - ", text)
    return re.sub(f"[{_IDEOGRAPHS}{_ASIAN_MARKS}]", r" \g<0> ", text) if asian else text


def _remove_punctuation(text: str, *, asian: bool) -> str:
    text = text.translate(_WESTERN_MARKS)
    return re.sub(f"[{_ASIAN_MARKS}]", "", text) if asian else text
