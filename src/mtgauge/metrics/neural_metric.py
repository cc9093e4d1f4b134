"""The base of the metrics that run a model. It imports PyTorch only for scores that are new."""

import math
import threading
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from importlib.util import find_spec
from typing import TYPE_CHECKING, ClassVar, Self, TypeAlias

import numpy as np

from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError, import_extra
from mtgauge.metric import Metric, current_host, option, options_of
from mtgauge.neural.cache import ScoreCache, cache_key
from mtgauge.neural.files import CONFIG, ModelFiles
from mtgauge.scores import Array
from mtgauge.spec import format_signature, format_spec

if TYPE_CHECKING:
    from mtgauge.neural.runtime import Runtime

Case: TypeAlias = tuple[str, ...]
"""What a model scores: a hypothesis, then its source and one reference where those are inputs."""

Rows: TypeAlias = Array | Sequence[Array]
"""A row of numbers for each case. As a sequence, they may differ in length."""

_Measure: TypeAlias = Callable[[Sequence[Case], "Runtime"], Rows]

# What a model is given at a time. This bounds the memory, and the work that an interruption loses.
_MOST_TEXTS, _MOST_CASES = 2048, 16384
_LIBRARIES = ("torch", "transformers", "huggingface_hub", "sentencepiece", "yaml", "langcodes")

# Tokenisers have state, and a second thread would only load the model twice.
model_lock = threading.RLock()


def model_card(*, name: str, size: str, licence: str) -> Mapping[str, str]:
    return {"name": name, "size": size, "licence": licence}


@dataclass(frozen=True, kw_only=True)
class NeuralMetric(Metric):
    """A metric that runs a model. A row is `[score, 1]`, for the best of the references."""

    extra = "neural"
    default_model: ClassVar[Mapping[str, str]]  # from `model_card`
    marker_file: ClassVar[str] = CONFIG  # the file by which its models are known
    options_after_cache: ClassVar[tuple[str, ...]] = ("truncate",)  # options that share cached rows

    model: str = option("", "a Hugging Face name or a folder")
    revision: str | None = option(
        None, "the model's branch, tag or commit; by default the one that is downloaded"
    )
    precision: str = option(
        "fp32",
        "the precision of the model's numbers; the 16-bit ones are for GPUs",
        choices=("fp32", "fp16", "bf16"),
    )
    truncate: bool = option(True, "cut text at the model's limit and warn; if false, refuse it")
    fitted_files: ModelFiles | None = field(default=None, repr=False)

    @abstractmethod
    def measure(self, cases: Sequence[Case], runtime: "Runtime") -> Rows:
        """A row for each case: the model's numbers, then its limit if a text was cut, else 0."""

    def value(self, numbers: Array) -> Array:
        """The scores [case] that the model's numbers [case, k] stand for."""
        return numbers[:, 0]

    @property
    def files(self) -> ModelFiles:
        if self.fitted_files is not None:
            return self.fitted_files
        _require_libraries(self.name)
        return ModelFiles.find(self.model, self.revision, self.marker_file)

    def fit(self, corpus: Corpus) -> Self:
        return self.with_files()

    def with_files(self) -> Self:
        """The metric with its model found, and the version fixed."""
        files = replace(self, fitted_files=None).files  # a folder may have changed
        return replace(self, revision=None if files.is_local else files.version, fitted_files=files)

    def facts(self) -> Mapping[str, object]:
        return {"hash": self.files.version} if self.files.is_local else {}

    def statistics(self, hypotheses: Sequence[str], corpus: Corpus) -> Array:
        return self.joint_statistics([hypotheses], corpus)[0]

    def joint_statistics(self, outputs: Sequence[Sequence[str]], corpus: Corpus) -> list[Array]:
        if self.fitted_files is None:
            return self.fit(corpus).joint_statistics(outputs, corpus)
        scores, limits = self._best_of(self._case_groups(outputs, corpus))
        step = len(outputs)
        for n, hypotheses in enumerate(outputs):
            self.flag_cut(hypotheses, limits[n::step])
        return [np.column_stack([scores[n::step], np.ones(len(corpus))]) for n in range(step)]

    def pairwise(
        self, hypotheses: Sequence[str], references: Sequence[str], source: str | None = None
    ) -> Array:
        corpus = Corpus(references, sources=None if source is None else [source] * len(references))
        metric = self if self.fitted_files else self.fit(corpus)
        contexts = [context for [context] in metric._contexts(corpus)]
        scores, limits = metric.all_pairs(hypotheses, contexts)
        # A long candidate is cut in every pair that it is in, so those that always are get named.
        always = limits.min(axis=1, initial=math.inf)
        self.flag_cut(hypotheses, always if always.any() else limits.max(axis=1, initial=0))
        return scores

    def all_pairs(self, hypotheses: Sequence[str], contexts: Sequence[Case]) -> tuple[Array, Array]:
        """The scores [hypothesis, context], and the limits at which a text of each pair was cut."""
        scores, limits = self._best_of([[(h, *c)] for h in hypotheses for c in contexts])
        shape = len(hypotheses), len(contexts)
        return scores.reshape(shape), limits.reshape(shape)

    def cached_rows(
        self, cases: Sequence[Case], measure: _Measure | None = None, context: Sequence[str] = ()
    ) -> Array:
        """Give each case's row from the cache, or else from `measure`, by default the method.

        `context` is any text beyond the case that its row depends on.
        """
        return np.array(self._uneven_rows(cases, measure, context))

    def _uneven_rows(
        self, cases: Sequence[Case], measure: _Measure | None = None, context: Sequence[str] = ()
    ) -> list[Array]:
        host = current_host.get()
        cache, signature = ScoreCache(host.cache), self._cache_signature()
        if context:
            signature = cache_key(signature, context).hex()
        keys = {case: cache_key(signature, case) for case in dict.fromkeys(cases)}
        rows = cache.get(keys.values())
        for chunk in _chunks([case for case, key in keys.items() if key not in rows]):
            measured = host.compute(self._measure_here, measure, chunk)
            new = {keys[case]: row for case, row in zip(chunk, measured, strict=True)}
            cache.put(new)
            rows |= new
        return [rows[keys[case]] for case in cases]

    def runtime(self) -> "Runtime":
        for library in ("torch", "transformers"):
            import_extra(library, "neural", self.name)
        from mtgauge.neural.runtime import shared_runtime

        host = current_host.get()
        return shared_runtime(host.device, self.precision, host.batch_tokens)

    def flag_cut(self, hypotheses: Sequence[str], limits: Array) -> None:
        if not limits.any():
            return
        problem = f"{self.name} reads at most {limits.max():.0f} tokens at once, and "
        problem += (
            "cut a text in {segments}. Split them, or set truncate=false to refuse them."
            if self.truncate
            else "a text is over that limit in {segments}. Split them, or set truncate=true."
        )
        positions = np.flatnonzero(limits).tolist()
        current_host.get().flag(problem, hypotheses, positions, refuse=not self.truncate)

    def _runs_model(self) -> bool:
        return True

    def _contexts(self, corpus: Corpus) -> list[list[Case]]:
        """For each segment, what its hypothesis is scored against: once for each reference."""
        inputs = self.inputs()
        corpus_has = {"source": corpus.sources is not None, "reference": bool(corpus.references)}
        if lacking := [role for role in inputs if not corpus_has[role]]:
            raise InputError(f"{self.name} needs the {lacking[0]}. Give a Corpus that has it.")
        sources: list[Case] = [()] * len(corpus)
        if "source" in inputs:
            sources = [(source,) for source in corpus.sources or ()]
        if "reference" not in inputs:
            return [[source] for source in sources]
        rows = zip(sources, corpus.segment_references(), strict=True)
        return [[(*source, reference) for reference in references] for source, references in rows]

    def _case_groups(self, outputs: Sequence[Sequence[str]], corpus: Corpus) -> list[list[Case]]:
        """Give each output's cases, one for each reference.

        They come segment by segment, so that texts which the systems share are encoded together.
        """
        return [
            [(hypothesis, *context) for context in contexts]
            for contexts, *hypotheses in zip(self._contexts(corpus), *outputs, strict=True)
            for hypothesis in hypotheses
        ]

    def _best_of(self, groups: Sequence[Sequence[Case]]) -> tuple[Array, Array]:
        """The best score in each group, and the limit at which any of its texts was cut."""
        if not groups:
            return np.empty(0), np.empty(0)
        rows = self._score_rows([case for group in groups for case in group])
        starts = np.cumsum([0, *map(len, groups[:-1])])
        best = (np.maximum if self.higher_is_better else np.minimum).reduceat(rows[:, :-1], starts)
        return self.value(best), np.maximum.reduceat(rows[:, -1], starts)

    def _score_rows(self, cases: Sequence[Case]) -> Array:
        return self.cached_rows(cases)

    def _measure_here(self, measure: _Measure | None, cases: Sequence[Case]) -> Rows:
        with model_lock:
            rows = (measure or self.measure)(cases, self.runtime())
        if not all(np.isfinite(row).all() for row in rows):
            remedy = "Fetch it again." if self.precision == "fp32" else "Use precision=fp32."
            raise InputError(f"{self.model} gives scores that are not numbers. {remedy}")
        return rows

    def _cache_signature(self) -> str:
        names = [o.name for o in options_of(self) if o.name not in self.options_after_cache]
        spec = format_spec(self.name, {name: getattr(self, name) for name in names})
        since = _rows_since(self.files, self.marker_file)
        return format_signature(spec, {**self.facts(), "inputs": self.inputs(), "version": since})


@lru_cache  # `files` is one version of a model, so there is no need to read it for each batch
def _rows_since(files: ModelFiles, marker_file: str) -> str:
    """Name the release that last changed what a model's rows hold. Older rows are not reused."""
    # 0.1 gave these models a leading space, which bert-score does not.
    kind = files.settings(marker_file).get("model_type")
    return "0.2.0" if kind in ("bart", "longformer", "deberta") else "0.1.0"


def _chunks(cases: Sequence[Case]) -> Iterator[list[Case]]:
    chunk: list[Case] = []
    texts: set[str] = set()
    for case in cases:
        if len(texts) >= _MOST_TEXTS or len(chunk) >= _MOST_CASES:
            yield chunk
            chunk, texts = [], set()
        chunk.append(case)
        texts.update(case)
    if chunk:
        yield chunk


def _require_libraries(purpose: str) -> None:
    """Fail early for want of the extra, without the seconds that importing it takes."""
    for library in _LIBRARIES:
        try:
            is_there = find_spec(library) is not None
        except (ImportError, ValueError):
            is_there = False
        if not is_there:
            import_extra(library, "neural", purpose)
