"""sacreBLEU's classes `BLEU`, `CHRF` and `TER`, with its arguments in its order."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, ClassVar

import numpy as np

from mtgauge.compat.sacrebleu.base import Metric, Streams
from mtgauge.compat.sacrebleu.results import BLEUScore, CHRFScore, TERScore
from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.metric import Metric as CoreMetric
from mtgauge.metrics import bleu, chrf, ter
from mtgauge.phrases import suggestion
from mtgauge.scores import Array
from mtgauge.text.tokenizers import get_tokenizer, warn_if_unsplit

__all__ = ["BLEU", "CHRF", "METRICS", "TER", "BLEUScore", "CHRFScore", "Streams", "TERScore"]

_MODELS = ("spm", "flores101", "flores200", "spBLEU-1K")
_DICTIONARIES = {"ja-mecab": "IPA", "ko-mecab": "KO"}
_TOKENIZER_OF = {"zh": "zh", "ja": "ja-mecab", "ko": "ko-mecab"}


@lru_cache(maxsize=64)
def _cached_metric(kind: type[CoreMetric], **options: Any) -> CoreMetric:
    """Make a metric only once, as checking its options takes longer than scoring a sentence."""
    return kind(**options)


class BLEU(Metric[BLEUScore]):
    """BLEU with the arguments and methods of sacreBLEU's class.

    `trg_lang` chooses the tokeniser for zh, ja and ko, unless `tokenize` names one. `force`
    silences the warnings about tokenised or unsplit text. `references` serve for calls that give
    none.
    """

    SMOOTH_DEFAULTS: ClassVar = {"none": None, "floor": 0.1, "add-k": 1, "exp": None}
    TOKENIZERS = ("none", "zh", "13a", "intl", "char", *_DICTIONARIES, *_MODELS)
    TOKENIZER_DEFAULT = "13a"

    def __init__(
        self,
        lowercase: bool = False,
        force: bool = False,
        tokenize: str | None = None,
        smooth_method: str = "exp",
        smooth_value: float | None = None,
        max_ngram_order: int = 4,
        effective_order: bool = False,
        trg_lang: str = "",
        references: Streams | None = None,
    ) -> None:
        self.lowercase, self._force, self.trg_lang = lowercase, force, trg_lang
        self.smooth_method, self.smooth_value = smooth_method, smooth_value
        self.max_ngram_order, self.effective_order = max_ngram_order, effective_order
        _smoothing(smooth_method, smooth_value)
        chosen = tokenize or _TOKENIZER_OF.get(trg_lang, self.TOKENIZER_DEFAULT)
        self._tokenize, self.tokenizer_signature = _tokenizer(chosen)
        super().__init__(references)

    @property
    def core(self) -> CoreMetric:
        return _cached_metric(
            bleu.BLEU,
            tokenize=self._tokenize,
            order=self.max_ngram_order,
            lowercase=bool(self.lowercase),
            smooth=self.smooth_method,
            smooth_value=_smoothing(self.smooth_method, self.smooth_value),
            effective_order=bool(self.effective_order),
        )

    def tokenizer(self, line: str) -> str:
        """Tokenise a line as this metric does, with spaces between the tokens."""
        return " ".join(get_tokenizer(self._tokenize)(line))

    @staticmethod
    def compute_bleu(
        correct: Sequence[float],
        total: Sequence[float],
        sys_len: int,
        ref_len: int,
        smooth_method: str = "none",
        smooth_value: float | None = None,
        effective_order: bool = False,
        max_ngram_order: int = 4,
    ) -> BLEUScore:
        """Compute BLEU and its parts from the `correct` and `total` n-grams of each order."""
        value = _smoothing(smooth_method, smooth_value) or 0
        brevity = math.exp(min(0, 1 - ref_len / sys_len)) if sys_len else float(not ref_len)
        matches, ngrams = list(correct), list(total)
        precisions: list[float] = []
        unmatched = 0
        for n in range(max_ngram_order if any(matches) else 0):
            if n and smooth_method == "add-k":
                matches[n], ngrams[n] = matches[n] + value, ngrams[n] + value
            if not ngrams[n]:
                break
            unmatched += not matches[n]
            credit = {"exp": 0.5**unmatched, "floor": value}.get(smooth_method, 0)
            precisions.append(100.0 * (matches[n] or credit) / ngrams[n])
        orders = len(precisions) if effective_order else max_ngram_order
        score = 0.0
        if precisions and len(precisions) == orders and all(precisions):
            score = brevity * math.exp(sum(map(math.log, precisions)) / orders)
        precisions += [0.0] * (max_ngram_order - len(precisions))
        return BLEUScore(score, matches, ngrams, precisions, brevity, sys_len, ref_len)

    def score_of(self, totals: Array) -> BLEUScore:
        return self._from_counts(totals.astype(int).tolist())

    def resampled_scores(self, sums: Array) -> Array:
        # In single precision, as there: JSON shows the mean to the last digit.
        return np.array([self._from_counts(list(row)).score for row in sums.astype(np.float32)])

    def _from_counts(self, counts: Sequence[Any]) -> BLEUScore:
        order = self.max_ngram_order
        matches, ngrams = counts[2 : 2 + order], counts[2 + order :]
        options = self.smooth_method, self.smooth_value, self.effective_order, order
        return self.compute_bleu(matches, ngrams, int(counts[0]), int(counts[1]), *options)

    def _inspect(self, hypotheses: Sequence[str], corpus: Corpus) -> None:
        if self._force:
            return
        super()._inspect(hypotheses, corpus)
        if sum(text.endswith(" .") for text in hypotheses) >= 100:
            warn(
                "Many outputs end in a space and a full stop, so they seem to be tokenised, which "
                "changes BLEU. Detokenise them, or set force."
            )

    def _settings(self) -> Mapping[str, Any]:
        value = _smoothing(self.smooth_method, self.smooth_value)
        return {
            "case": "lc" if self.lowercase else "mixed",
            "eff": "yes" if self.effective_order else "no",
            "tok": self.tokenizer_signature,
            "smooth": self.smooth_method + ("" if value is None else f"[{value:.2f}]"),
        }


class CHRF(Metric[CHRFScore]):
    """chrF with the arguments and methods of sacreBLEU's class. `word_order=2` gives chrF++."""

    CHAR_ORDER, WORD_ORDER, BETA = 6, 0, 2

    def __init__(
        self,
        char_order: int = 6,
        word_order: int = 0,
        beta: float = 2,
        lowercase: bool = False,
        whitespace: bool = False,
        eps_smoothing: bool = False,
        references: Streams | None = None,
    ) -> None:
        self.char_order, self.word_order, self.beta = char_order, word_order, beta
        self.lowercase, self.whitespace, self.eps_smoothing = lowercase, whitespace, eps_smoothing
        super().__init__(references)

    @property
    def core(self) -> CoreMetric:
        names = "char_order", "word_order", "beta", "lowercase", "whitespace", "eps_smoothing"
        return _cached_metric(chrf.ChrF, **{name: getattr(self, name) for name in names})

    def score_of(self, totals: Array) -> CHRFScore:
        score = float(self.core.reduce(totals))
        return CHRFScore(score, self.char_order, self.word_order, self.beta)

    def _settings(self) -> Mapping[str, Any]:
        return {
            "case": "lc" if self.lowercase else "mixed",
            "eff": "no" if self.eps_smoothing else "yes",
            "nc": self.char_order,
            "nw": self.word_order,
            "space": "yes" if self.whitespace else "no",
        }


class TER(Metric[TERScore]):
    """TER with the arguments and methods of sacreBLEU's class."""

    def __init__(
        self,
        normalized: bool = False,
        no_punct: bool = False,
        asian_support: bool = False,
        case_sensitive: bool = False,
        references: Streams | None = None,
    ) -> None:
        self.normalized, self.no_punct = normalized, no_punct
        self.asian_support, self.case_sensitive = asian_support, case_sensitive
        super().__init__(references)

    @property
    def core(self) -> CoreMetric:
        names = "normalized", "no_punct", "asian_support", "case_sensitive"
        return _cached_metric(
            ter.TER, tokenize="none", **{name: getattr(self, name) for name in names}
        )

    def score_of(self, totals: Array) -> TERScore:
        return TERScore(float(self.core.reduce(totals)), *totals.tolist())

    def _inspect(self, hypotheses: Sequence[str], corpus: Corpus) -> None:
        if not (self.normalized and self.asian_support):
            remedy = "For Chinese and Japanese, set both normalized and asian_support."
            warn_if_unsplit("TER", corpus.script, remedy)

    def _settings(self) -> Mapping[str, Any]:
        return {
            "case": "mixed" if self.case_sensitive else "lc",
            "tok": "tercom",
            "norm": bool(self.normalized),
            "punct": not self.no_punct,
            "asian": bool(self.asian_support),
        }


METRICS: dict[str, type[BLEU | CHRF | TER]] = {"BLEU": BLEU, "CHRF": CHRF, "TER": TER}


def _smoothing(method: str, value: float | None) -> float | None:
    """Give the smoothing value that applies, or None for a method that takes none."""
    if method not in BLEU.SMOOTH_DEFAULTS:
        raise InputError(
            f"There is no smoothing {method!r}. {suggestion(method, BLEU.SMOOTH_DEFAULTS)}"
        )
    default = BLEU.SMOOTH_DEFAULTS[method]
    return default if value is None or default is None else value


def _tokenizer(name: str) -> tuple[str, str]:
    """Our name for one of sacreBLEU's tokenisers, and the one in its signatures."""
    if name not in BLEU.TOKENIZERS:
        raise InputError(f"There is no tokeniser {name!r}. {suggestion(name, BLEU.TOKENIZERS)}")
    if name in _DICTIONARIES:
        return name, f"{name}-{get_tokenizer(name).facts['mecab']}-{_DICTIONARIES[name]}"
    if name not in _MODELS:
        return name, name

    from mtgauge.text.downloads import describe_model, fetch_model

    return f"spm:{fetch_model(name)}", describe_model(name)["signature"]
