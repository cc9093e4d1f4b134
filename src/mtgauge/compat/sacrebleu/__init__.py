"""sacreBLEU 2.6's Python interface: `from mtgauge.compat import sacrebleu`.

Its argument shapes apply here: `references[k][i]` is the k-th reference of `hypotheses[i]`.
"""

from collections.abc import Sequence

from mtgauge.compat.sacrebleu.metrics import BLEU, CHRF, TER, Streams
from mtgauge.compat.sacrebleu.results import VERSION, BLEUScore, CHRFScore, TERScore

__version__ = VERSION
__all__ = [
    "BLEU",
    "CHRF",
    "TER",
    "BLEUScore",
    "CHRFScore",
    "TERScore",
    "corpus_bleu",
    "corpus_chrf",
    "corpus_ter",
    "raw_corpus_bleu",
    "sentence_bleu",
    "sentence_chrf",
    "sentence_ter",
]


def corpus_bleu(
    hypotheses: Sequence[str],
    references: Streams,
    smooth_method: str = "exp",
    smooth_value: float | None = None,
    force: bool = False,
    lowercase: bool = False,
    tokenize: str | None = "13a",
    use_effective_order: bool = False,
) -> BLEUScore:
    """Compute the BLEU of a corpus. `references[k][i]` is the k-th reference of `hypotheses[i]`."""
    bleu = BLEU(lowercase, force, tokenize, smooth_method, smooth_value, 4, use_effective_order)
    return bleu.corpus_score(hypotheses, references)


def raw_corpus_bleu(
    hypotheses: Sequence[str], references: Streams, smooth_value: float | None = 0.1
) -> BLEUScore:
    """Compute the BLEU of tokenised text, with floor smoothing and the effective order."""
    return corpus_bleu(hypotheses, references, "floor", smooth_value, True, False, "none", True)


def sentence_bleu(
    hypothesis: str,
    references: Sequence[str],
    smooth_method: str = "exp",
    smooth_value: float | None = None,
    lowercase: bool = False,
    tokenize: str | None = "13a",
    use_effective_order: bool = True,
) -> BLEUScore:
    """Compute the BLEU of one sentence against a list of its references."""
    bleu = BLEU(lowercase, False, tokenize, smooth_method, smooth_value, 4, use_effective_order)
    return bleu.sentence_score(hypothesis, references)


def corpus_chrf(
    hypotheses: Sequence[str],
    references: Streams,
    char_order: int = 6,
    word_order: int = 0,
    beta: float = 2,
    remove_whitespace: bool = True,
    eps_smoothing: bool = False,
) -> CHRFScore:
    """Compute the chrF of a corpus. `references[k][i]` is the k-th reference of `hypotheses[i]`."""
    chrf = CHRF(char_order, word_order, beta, False, not remove_whitespace, eps_smoothing)
    return chrf.corpus_score(hypotheses, references)


def sentence_chrf(
    hypothesis: str,
    references: Sequence[str],
    char_order: int = 6,
    word_order: int = 0,
    beta: float = 2,
    remove_whitespace: bool = True,
    eps_smoothing: bool = False,
) -> CHRFScore:
    """Compute the chrF of one sentence against a list of its references."""
    chrf = CHRF(char_order, word_order, beta, False, not remove_whitespace, eps_smoothing)
    return chrf.sentence_score(hypothesis, references)


def corpus_ter(
    hypotheses: Sequence[str],
    references: Streams,
    normalized: bool = False,
    no_punct: bool = False,
    asian_support: bool = False,
    case_sensitive: bool = False,
) -> TERScore:
    """Compute the TER of a corpus. `references[k][i]` is the k-th reference of `hypotheses[i]`."""
    ter = TER(normalized, no_punct, asian_support, case_sensitive)
    return ter.corpus_score(hypotheses, references)


def sentence_ter(
    hypothesis: str,
    references: Sequence[str],
    normalized: bool = False,
    no_punct: bool = False,
    asian_support: bool = False,
    case_sensitive: bool = False,
) -> TERScore:
    """Compute the TER of one sentence against a list of its references."""
    ter = TER(normalized, no_punct, asian_support, case_sensitive)
    return ter.sentence_score(hypothesis, references)
