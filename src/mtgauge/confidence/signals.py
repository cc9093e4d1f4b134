"""What can be known of an output without a reference, as numbers for words, gaps and sentences."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from mtgauge.analysis.checks import CHECKS, Checker
from mtgauge.analysis.checks.segment import Segment, Setting
from mtgauge.confidence.formats import TokenScores
from mtgauge.confidence.labels import Words, one_each
from mtgauge.confidence.model import Setup
from mtgauge.confidence.posteriors import Posteriors, posteriors, weights_of
from mtgauge.confidence.subwords import by_word
from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.feedback import progress, warn
from mtgauge.phrases import segments_named
from mtgauge.registry import get_metric
from mtgauge.scores import Array
from mtgauge.text.scripts import WITHOUT_SPACES
from mtgauge.text.tokenizers import get_tokenizer

if TYPE_CHECKING:
    from mtgauge.tuning.nbest import Pool

SOURCE, LOG_PROBABILITIES = "source", "log-probabilities"
POSTERIORS, SIMILARITY = "posteriors", "similarity"
WORD_CONFIDENCES = ("probability", "posterior", "similarity")  # these columns run from 0 to 1

_PREFIX = 4  # letters that a word shares with a cognate


@dataclass(frozen=True, kw_only=True)
class Signals:
    """What a confidence model may use apart from the texts. The mappings are by system.

    `log_probabilities` are those that the MT model gave its output, one `TokenScores` a segment.
    `nbest` has n-best lists from `tuning.read_nbest`, whose candidates weigh `exp(nbest_scale *
    score)`. `others` are other systems' outputs, which serve in place of an n-best list; a system
    is never compared with itself. `prism` names a translation model that computes the
    log-probabilities, and `encoder` a multilingual encoder. Either may be "default".
    """

    log_probabilities: Mapping[str, Sequence[TokenScores]] = field(default_factory=dict)
    nbest: "Mapping[str, Iterable[Pool]]" = field(default_factory=dict)
    nbest_scale: float = 1.0
    others: Mapping[str, Sequence[str]] = field(default_factory=dict)
    prism: str | None = None
    encoder: str | None = None


@dataclass
class Evidence:
    """The signals as named columns, sentence after sentence. n words have n + 1 gaps."""

    words: list[Words]
    of_words: dict[str, Array] = field(default_factory=dict)
    of_gaps: dict[str, Array] = field(default_factory=dict)
    of_sentences: dict[str, Array] = field(default_factory=dict)
    posteriors: list[Posteriors] = field(default_factory=list)

    @classmethod
    def concatenate(cls, parts: Sequence["Evidence"]) -> "Evidence":
        def columns(tables: list[dict[str, Array]]) -> dict[str, Array]:
            return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}

        return cls(
            [sentence for part in parts for sentence in part.words],
            columns([part.of_words for part in parts]),
            columns([part.of_gaps for part in parts]),
            columns([part.of_sentences for part in parts]),
            [found for part in parts for found in part.posteriors],
        )

    def parts(self, size: int) -> Iterator["Evidence"]:
        """Split the evidence into parts of `size` sentences."""
        edges = np.cumsum([0, *map(len, self.words)]).tolist()
        for start in range(0, len(self.words), size):
            stop = min(start + size, len(self.words))
            first, last = edges[start], edges[stop]
            yield Evidence(
                self.words[start:stop],
                {name: values[first:last] for name, values in self.of_words.items()},
                {
                    name: values[first + start : last + stop]
                    for name, values in self.of_gaps.items()
                },
                {name: values[start:stop] for name, values in self.of_sentences.items()},
                self.posteriors[start:stop],
            )


def collect(
    name: str, outputs: Sequence[str], corpus: Corpus, setup: Setup, signals: Signals
) -> Evidence:
    """Compute the signals that the `setup` names, for one system."""
    evidence = Evidence(list(map(get_tokenizer(setup.tokenize), outputs)))
    sources = corpus.sources if SOURCE in setup.signals else None
    _add_shapes(evidence)
    _add_checks(evidence, outputs, sources, setup)
    if sources is not None:
        source_words = _source_words(sources, setup.source_language)
        _add_overlap(evidence, source_words, sources)
        if setup.encoder is not None:
            _add_similarity(evidence, outputs, source_words, setup.encoder)
    if setup.prism is not None:
        _add_log_probabilities(
            evidence, name, outputs, _force_decode(outputs, corpus, setup), is_given=False
        )
    elif LOG_PROBABILITIES in setup.signals:
        _add_log_probabilities(
            evidence, name, outputs, signals.log_probabilities[name], is_given=True
        )
    if POSTERIORS in setup.signals:
        _add_posteriors(evidence, name, setup, signals)
    return evidence


def _column(rows: Iterable[Iterable[Any]]) -> Array:
    return np.fromiter(chain.from_iterable(rows), dtype=float)


def _add_shapes(evidence: Evidence) -> None:
    words = list(chain.from_iterable(evidence.words))
    times = [Counter(word.lower() for word in sentence) for sentence in evidence.words]
    evidence.of_words |= {
        "letters": np.log([len(word) for word in words]),
        "punctuation": _column([(not any(map(str.isalnum, word)) for word in words)]),
        "digits": _column([(any(map(str.isdigit, word)) for word in words)]),
        "capital": _column(
            (n > 0 and w[0].isupper() for n, w in enumerate(s)) for s in evidence.words
        ),
        "repeated": _column(
            (len(word) > 3 and counts[word.lower()] > 1 for word in sentence)
            for sentence, counts in zip(evidence.words, times, strict=True)
        ),
    }
    evidence.of_sentences |= {
        "length": np.log1p([len(sentence) for sentence in evidence.words]),
        "variety": np.array([len(counts) / max(counts.total(), 1) for counts in times]),
    }


def _add_checks(
    evidence: Evidence, outputs: Sequence[str], sources: Sequence[str] | None, setup: Setup
) -> None:
    checker = Checker(Setting(sources is not None, setup.source_language, setup.language))
    found = []
    for at, output in enumerate(outputs):
        found.append(checker(Segment(sources[at] if sources else "", output)))
        progress("Checking", at + 1, len(outputs))
    for check in CHECKS:
        evidence.of_sentences[f"check {check}"] = _column([(check in spans for spans in found)])
    flagged = []
    for text, words, spans in zip(outputs, evidence.words, found, strict=True):
        marked, at = np.zeros(len(text) + 1, dtype=bool), 0
        for span in chain.from_iterable(spans.values()):
            marked[span.start : span.end] |= span.side == "output"
        for word in words:
            at = max(text.find(word, at), at) if spans else 0
            flagged.append(marked[min(at, len(text))])
            at += len(word)
    evidence.of_words["flagged"] = _column([flagged])


def _source_words(sources: Sequence[str], language: str | None) -> list[Words]:
    return list(map(get_tokenizer("char" if language in WITHOUT_SPACES else "13a"), sources))


def _add_overlap(evidence: Evidence, source_words: Sequence[Words], sources: Sequence[str]) -> None:
    copied, cognate, letters, ratios = [], [], [], []
    for words, theirs, source in zip(evidence.words, source_words, sources, strict=True):
        known = {word.lower() for word in (*theirs, *source.split())}
        starts = {word[:_PREFIX] for word in known if len(word) >= _PREFIX}
        copied.append([word.lower() in known for word in words])
        cognate.append([word.lower()[:_PREFIX] in starts for word in words])
        letters.append((sum(map(len, words)) + 1) / (sum(map(len, theirs)) + 1))
        ratios.append((len(words) + 1) / (len(theirs) + 1))
    evidence.of_words |= {"copied": _column(copied), "cognate": _column(cognate)}
    evidence.of_sentences |= {
        "word ratio": np.log(ratios),
        "letter ratio": np.log(letters),
        "letter ratio squared": np.minimum(np.log(letters) ** 2, 1),
    }


def _add_similarity(
    evidence: Evidence, outputs: Sequence[str], source_words: Sequence[Words], encoder: str
) -> None:
    from mtgauge.metrics.encoder import Encoder

    pairs = list(zip(evidence.words, source_words, strict=True))
    found = Encoder.named(encoder).similarities(outputs, pairs)

    def fill_unread(values: Array) -> Array:
        """Give the words that the encoder did not read the mean of the others."""
        known = values[~np.isnan(values)]
        return np.nan_to_num(values, nan=known.mean() if len(known) else 0)

    evidence.of_words["similarity"] = _column(fill_unread(each.of_output) for each in found)
    covered = [
        fill_unread(each.of_source) if len(each.of_source) else np.zeros(1) for each in found
    ]
    evidence.of_sentences |= {
        "sentence similarity": np.array([each.sentence for each in found]),
        "source covered": np.array([values.mean() for values in covered]),
        "least covered": np.array([values.min() for values in covered]),
    }


def _force_decode(outputs: Sequence[str], corpus: Corpus, setup: Setup) -> list[TokenScores]:
    prism: Any = get_metric(setup.prism or "prism")
    rows = prism.token_log_probabilities(outputs, corpus.sources)
    return [TokenScores([value for _, value in row], [token for token, _ in row]) for row in rows]


def _add_log_probabilities(
    evidence: Evidence,
    name: str,
    outputs: Sequence[str],
    scores: Sequence[TokenScores],
    *,
    is_given: bool,
) -> None:
    one_each(scores, len(outputs), name, "log-probability line")
    found = [
        by_word(
            row._replace(place=row.place or f"Segment {n} of {name}"), text, words, strict=is_given
        )
        for n, (row, text, words) in enumerate(zip(scores, outputs, evidence.words, strict=True), 1)
    ]
    if is_given and (inexact := [n for n, each in enumerate(found) if not each.is_exact]):
        warn(f"In {segments_named(inexact)} of {name}, the tokens only nearly spell the output.")
    total, least = _column(each.total for each in found), _column(each.least for each in found)
    evidence.of_words |= {
        "probability": np.exp(total),
        # On this scale, near certainty differs from certainty.
        "doubt": np.log(0.01 - total),
        "greatest doubt": np.log(0.01 - least),
        "first doubt": np.log(0.01 - _column(each.first for each in found)),
        "pieces": np.log(_column(each.pieces for each in found)),
    }
    means = np.array([each.mean for each in found])
    evidence.of_sentences |= {
        "mean log-probability": np.maximum(means, -10),
        "mean doubt": np.log(0.01 - means),
        "doubt at the end": np.log(0.01 - np.array([each.end for each in found])),
    }


def _add_posteriors(evidence: Evidence, name: str, setup: Setup, signals: Signals) -> None:
    tokenizer, count = get_tokenizer(setup.tokenize), len(evidence.words)
    pools: Iterable[tuple[Sequence[str], Array | None]]
    if name in signals.nbest:
        pools = ((pool.texts, pool.scores) for pool in signals.nbest[name])
    else:
        columns = [
            one_each(c, count, name, f"segment of {n}")
            for n, c in signals.others.items()
            if n != name
        ]
        pools = ((texts, None) for texts in zip(*columns, strict=True))
    found, remaining = evidence.posteriors, iter(pools)
    for words, (texts, scores) in zip(evidence.words, remaining, strict=False):
        alternatives = [tokenizer(text.lower()) for text in texts]
        weights = weights_of(scores, len(texts), signals.nbest_scale)
        found.append(posteriors([word.lower() for word in words], alternatives, weights))
        progress("Computing posteriors", len(found), count)
    if (given := len(found) + sum(1 for _ in remaining)) != count:
        raise InputError(
            f"{name} has {count:,} segments, but its n-best list has {given:,}. Give the list "
            "for the same source text."
        )
    evidence.of_words["posterior"] = _column(each.words for each in found)
    for order in (1, 2, 4):
        evidence.of_words[f"{order}-gram posterior"] = _column(p.covering(order) for p in found)
    evidence.of_gaps["gap posterior"] = _column(each.gaps for each in found)
