"""Metrics that are set up once, and then called on many small batches, as in a training loop."""

import math
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from mtgauge.corpus import (
    Corpus,
    References,
    Texts,
    column_in_order,
    plain_corpus,
    select_segments,
    text_column,
)
from mtgauge.exceptions import InputError
from mtgauge.feedback import Listener, listening, recording, warn, with_listener
from mtgauge.metric import Metric, finalize, learns_from_texts, looks_back, options_of, runs_model
from mtgauge.metrics.word_metric import WordMetric
from mtgauge.scores import Array
from mtgauge.scoring.execution import Execution
from mtgauge.scoring.run import Metrics, Request, as_list
from mtgauge.scoring.shards import RunHost
from mtgauge.scoring.validation import Findings, check_lengths, check_needs, inspect_shard, is_plain
from mtgauge.text.language import LanguagePair, parse_language
from mtgauge.text.scripts import Script, script_of_segments, with_such_characters
from mtgauge.text.tokenizers import get_tokenizer
from mtgauge.text.unicode_forms import normalized

Outputs: TypeAlias = str | Iterable[str | None]
Languages: TypeAlias = str | Iterable[str | None] | None

_OUTPUT = "the output"
# For the metrics that only one thread may call at a time. Scorers share stemmers and parsers.
_one_at_a_time = threading.RLock()


class _Part(NamedTuple):
    """The segments of a batch that are of one language, or without one, of one script."""

    positions: Sequence[int]
    outputs: Sequence[str]
    corpus: Corpus
    script: Script | None = None


class Scorer:
    """One metric or several, set up once and then called on batches of any size.

    A call gives the segment scores as an array. If `metrics` is a list, every method gives a
    dictionary by spec. An output that is None or NaN is scored as an empty one.

    `language` is a pair such as "en-de", or the target alone; a call may name another, or one for
    each segment. Without one, each segment's tokeniser follows the script of its own references.
    `tokenize` sets that option of every metric that has it. Models use no cache, unless an
    `execution` is given.

    Threads may share a scorer, and it can be pickled. Each kind of warning is given once.
    """

    def __init__(
        self,
        metrics: Metrics = "chrf",
        language: str | None = None,
        *,
        tokenize: str | None = None,
        normalize: str | None = None,
        execution: Execution | None = None,
    ) -> None:
        self._is_single = isinstance(metrics, str | Metric)
        self._requests = _with_tokenizer([Request.of(spec) for spec in as_list(metrics)], tokenize)
        forms = {request.form(normalize) for request in self._requests}
        if len(forms) != 1:
            raise InputError("A Scorer takes one metric or more, all with the same `normalize`.")
        [self._form] = forms
        if not isinstance(language, str | None):
            raise InputError("A Scorer has one language. Give one for each segment to the call.")
        self._language = None if language is None else parse_language(language)
        self._execution = execution or Execution(cache=False)
        if self._execution.cluster is not None:
            raise InputError("A Scorer runs in this process. For a cluster use mtgauge.score.")
        self._fitted: dict[tuple[object, ...], Metric] = {}
        self._warned: dict[object, object] = {}

    @property
    def metrics(self) -> dict[str, Metric]:
        """The metrics by spec, as they were asked for."""
        return {request.typed: request.metric for request in self._requests}

    def __repr__(self) -> str:
        return f"<Scorer {' '.join(self.metrics)}>"

    def __getstate__(self) -> dict[str, Any]:
        """A worker finds its own models, and repeats no warning that was given here."""
        return {**vars(self), "_fitted": {}, "_warned": dict.fromkeys(self._warned.copy())}

    def __call__(
        self,
        hypotheses: Outputs,
        references: References | Corpus | None = None,
        sources: Texts | None = None,
        language: Languages = None,
    ) -> Any:
        """Give the score of each segment, or NaN where a model has failed to give one."""
        return self._by_metric(
            _segment_scores, self._read(hypotheses, references, sources, language)
        )

    def corpus_score(
        self,
        hypotheses: Outputs,
        references: References | Corpus | None = None,
        sources: Texts | None = None,
        language: Languages = None,
    ) -> Any:
        """Give the score of the batch as a whole, which is not the mean of its segments' scores."""
        parts = self._read(hypotheses, references, sources, language)
        if not parts:
            raise InputError("There are no segments to score. Give at least one.")
        return self._by_metric(_corpus_score, parts)

    def statistics(
        self,
        hypotheses: Outputs,
        references: References | Corpus | None = None,
        sources: Texts | None = None,
        language: Languages = None,
    ) -> Any:
        """Give each segment's statistics, as an array [segment, k].

        For the corpus score of several batches or processes, add up all their rows and call
        `reduce`.
        """
        parts = self._read(hypotheses, references, sources, language)
        if not parts:
            return self._each(lambda n: np.empty((0, self._width(n))))
        for request in self._requests:
            for part in parts:
                _check_adds_up(request.metric, part.corpus.language)
        return self._by_metric(_rows, parts)

    def reduce(self, totals: Any) -> Any:
        """Give the corpus score for `totals`, which is the sum of all rows of `statistics`."""

        def reduce_one(n: int) -> float:
            own = totals if self._is_single else totals[self._requests[n].typed]
            sums = np.asarray(own, dtype=float)
            if sums.ndim != 1:
                raise InputError("reduce takes one row of sums. Give statistics.sum(axis=0).")
            return float(self._reducer(n).reduce(sums))

        return self._each(reduce_one)

    def _each(self, result: Callable[[int], Any]) -> Any:
        if self._is_single:
            return result(0)
        return {request.typed: result(n) for n, request in enumerate(self._requests)}

    def _by_metric(self, join: Callable[[list["_Scored"]], Any], parts: Sequence[_Part]) -> Any:
        return self._each(lambda n: join([self._score(n, part) for part in parts]))

    def _read(self, outputs: Any, references: Any, sources: Any, language: Any) -> list[_Part]:
        """Check a batch, and divide it by language or script."""
        if isinstance(outputs, str) and isinstance(references, str):
            outputs = text_column(outputs, _OUTPUT)
            references = text_column(references, "the references")
        if (
            sources is None
            and self._form == "none"
            and is_plain(outputs)
            and is_plain(references)
            and len(outputs) == len(references)
        ):
            corpus = plain_corpus(references)
        else:
            outputs, corpus = self._read_and_validate(outputs, references, sources)
        usual = corpus.language or self._language
        if language is None or isinstance(language, str):
            corpus.language = usual = usual if language is None else parse_language(language)
            if usual or not any(map(with_such_characters, corpus.references.values())):
                return [_Part(range(len(outputs)), outputs, corpus)] if outputs else []
            return _divide(outputs, corpus, [None] * len(outputs))
        codes = column_in_order(language, corpus, "the languages")
        if len(codes) != len(outputs):
            raise InputError(
                f"There are {len(codes):,} languages for {len(outputs):,} segments. Give one "
                "string for all, or one for each."
            )
        languages = [usual if is_missing(code) else parse_language(code) for code in codes]
        return _divide(outputs, corpus, languages)

    def _read_and_validate(self, given: Any, references: Any, sources: Any) -> tuple[Any, Corpus]:
        with listening(_Once(self._warned)):
            if not isinstance(references, Corpus):
                references = Corpus(references, sources=sources)
            elif sources is not None:
                raise InputError("A Corpus brings its own sources. Give them to Corpus().")
            entries = column_in_order(given, references, _OUTPUT)
            texts = text_column(["" if is_missing(text) else text for text in entries], _OUTPUT)
        corpus = references.normalized(self._form)
        if not texts and not len(corpus):
            return texts, corpus
        check_lengths({_OUTPUT: texts}, corpus)
        outputs = normalized(texts, self._form)[:]
        self._report(inspect_shard({_OUTPUT: outputs}, corpus, 0))
        return outputs, corpus

    def _score(self, n: int, part: _Part) -> "_Scored":
        corpus = part.corpus
        key = n, corpus.language, part.script, not corpus.references, corpus.sources is None
        metric = self._fitted.get(key)
        if metric is not None and metric.releases_gil and not runs_model(metric):
            return part.positions, metric, metric.statistics(part.outputs, corpus)
        host = _BatchHost(self._execution, part.positions)
        with _one_at_a_time, listening(_Once(self._warned)):
            metric = metric or self._fit(n, part, key)
            rows = np.asarray(host.run(metric.statistics, part.outputs, corpus), dtype=float)
            if looks_back(metric):
                metric = finalize(metric, rows.sum(axis=0, keepdims=True), rows)
        if undefined := np.flatnonzero(~np.isfinite(rows).all(axis=1)).tolist():
            problem = f"{metric.name} has no score for {{segments}}. They get NaN."
            host.flag(problem, part.outputs, undefined, refuse=False)
        self._report(host.findings)
        return part.positions, metric, rows

    def _fit(self, n: int, part: _Part, key: tuple[object, ...]) -> Metric:
        request, corpus = self._requests[n], part.corpus
        check_needs(request.metric, corpus)
        if corpus.language is None:
            corpus.script = part.script
        metric = request.metric.fit(corpus)
        counted = {"references": len(corpus.references)}
        request.sign(metric, {**metric.facts(), **counted}, self._form)
        if learns_from_texts(request.metric, corpus.language):
            warn(_why_refitted(request.metric, corpus.language))
        else:
            self._fitted[key] = metric
        return metric

    def _reducer(self, n: int) -> Metric:
        """The metric as fitted to the language alone, which is the same in every process."""
        metric = self._requests[n].metric
        _check_adds_up(metric, self._language)
        if type(metric).reduce is Metric.reduce:
            return metric
        if (n,) not in self._fitted:
            with _one_at_a_time, recording(pass_on=False):
                self._fitted[n,] = metric.fit(self._sample())
        return self._fitted[n,]

    def _width(self, n: int) -> int:
        metric = self._reducer(n)
        if type(metric).reduce is Metric.reduce and runs_model(metric):
            return 2  # `[value, 1]`, which is known without loading or paying anything
        with _one_at_a_time, recording(pass_on=False):
            fitted = metric.fit(self._sample())
            return int(np.shape(fitted.statistics(["word"], self._sample()))[1])

    def _sample(self) -> Corpus:
        corpus = Corpus([["word"] * 3], sources=["word"])
        corpus.language = self._language
        return corpus

    def _report(self, findings: Findings) -> None:
        for noted in (findings.counts, findings.flags):
            for key in [key for key in noted if not _is_first(self._warned, key[0])]:
                del noted[key]  # type: ignore[arg-type]
        findings.report()


_Scored: TypeAlias = tuple[Sequence[int], Metric, Array]


class _Once(Listener):
    """Passes on the warnings that are not among those `warned` of."""

    def __init__(self, warned: dict[object, object]) -> None:
        self._warned, self._warn = warned, with_listener(warn)

    def warn(self, message: str) -> None:
        if _is_first(self._warned, message):
            self._warn(message)


class _BatchHost(RunHost):
    """Notes what a metric flags in a part, by the positions in the whole batch."""

    def __init__(self, execution: Execution, positions: Sequence[int]) -> None:
        super().__init__(execution)
        self._positions = positions
        self.findings = Findings()

    def flag(
        self, problem: str, hypotheses: Sequence[str], positions: Sequence[int], *, refuse: bool
    ) -> None:
        places = [self._positions[at] for at in positions]
        if refuse:
            raise InputError(self.describe(problem, _OUTPUT, places, len(places)))
        self.findings.flag(problem, _OUTPUT, places)


def _is_first(seen: dict[object, object], key: object) -> bool:
    """Enter the key, and say whether it is new. Of several threads, only one is told so."""
    mark = object()
    return seen.setdefault(key, mark) is mark


def is_missing(entry: object) -> bool:
    is_nan = isinstance(entry, float) and math.isnan(entry)
    return entry is None or is_nan or type(entry).__name__ == "NAType"  # the last is pandas'


def _with_tokenizer(requests: list[Request], name: str | None) -> list[Request]:
    """Set the tokeniser, and load each that is named, so that a lack shows before training does."""
    takers = [r for r in requests if any(o.name == "tokenize" for o in options_of(r.metric))]
    if name is not None:
        if not takers:
            raise InputError("None of these metrics has a tokeniser. Leave out tokenize=.")
        option: dict[str, Any] = {"tokenize": name}
        changed = [
            replace(r, metric=replace(r.metric, **option)) if r in takers else r for r in requests
        ]
        return _with_tokenizer(changed, None)
    for request in takers:
        if isinstance(request.metric, WordMetric) and request.metric.tokenize != "auto":
            get_tokenizer(request.metric.tokenize)
    return requests


def _why_refitted(metric: Metric, language: LanguagePair | None) -> str:
    needs_language = not learns_from_texts(metric, language or LanguagePair(None, "en"))
    return (
        f"{metric.name} is fitted to each batch anew, so a segment's score can depend on the "
        "others. "
        + ("Give the Scorer a language." if needs_language else "Score a whole test set at once.")
    )


def _check_adds_up(metric: Metric, language: LanguagePair | None) -> None:
    if learns_from_texts(metric, language):
        raise InputError(
            f"Statistics of several batches do not add up: {_why_refitted(metric, language)}"
        )


def _divide(
    outputs: Sequence[str], corpus: Corpus, languages: Sequence[LanguagePair | None]
) -> list[_Part]:
    columns = corpus.references.values()
    scripts = {
        at: script_of_segments([[column[at]] for column in columns], may_mix=True)
        for at in set().union(*map(with_such_characters, columns))
        if languages[at] is None
    }
    groups: dict[tuple[LanguagePair | None, Script | None], list[int]] = {}
    for at, language in enumerate(languages):
        groups.setdefault((language, scripts.get(at)), []).append(at)
    parts = []
    for (language, script), positions in groups.items():
        own = select_segments(corpus, positions)
        own.language = language
        parts.append(_Part(positions, [outputs[at] for at in positions], own, script))
    return parts


def _in_batch_order(scored: Sequence[_Scored], arrays: Sequence[Array]) -> Array:
    if len(arrays) < 2:
        return arrays[0] if arrays else np.empty(0)
    order = np.argsort([at for positions, _, _ in scored for at in positions])
    return np.concatenate(arrays)[order]


def _segment_scores(scored: Sequence[_Scored]) -> Array:
    return _in_batch_order(scored, [metric.segment_scores(rows) for _, metric, rows in scored])


def _rows(scored: Sequence[_Scored]) -> Array:
    """The statistics, with zeros for a segment that has no score, so that it counts nowhere."""
    rows = _in_batch_order(scored, [rows for _, _, rows in scored])
    is_defined = np.isfinite(rows)
    return rows if is_defined.all() else np.where(is_defined.all(axis=1, keepdims=True), rows, 0)


def _corpus_score(scored: Sequence[_Scored]) -> float:
    totals = _rows(scored).sum(axis=0)
    first, *others = (float(metric.reduce(totals)) for _, metric, _ in scored)
    if any(abs(other - first) > 0 for other in others):
        raise InputError(
            f"{scored[0][1].name} has other settings for each language, so these segments have no "
            "joint score. Score each language apart."
        )
    return first
