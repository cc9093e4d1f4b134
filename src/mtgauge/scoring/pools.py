"""Running one metric where each segment has a pool of candidates, a few pools at a time."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Self, TypeAlias, TypeVar

import numpy as np

from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.feedback import listening, progress
from mtgauge.metric import Metric, asks_server, current_host, finalize, looks_back, runs_model
from mtgauge.scores import Array, number_labels
from mtgauge.scoring.execution import Execution, map_in_threads
from mtgauge.scoring.passes import PartOf
from mtgauge.scoring.run import Request
from mtgauge.scoring.shards import RunHost
from mtgauge.scoring.validation import Findings, check_needs, check_same_facts
from mtgauge.text.unicode_forms import normalized

if TYPE_CHECKING:
    from mtgauge.scoring.cluster import Cluster

J = TypeVar("J")
R = TypeVar("R")
_Outcome: TypeAlias = tuple[list[R], Findings]

_SHARD_CANDIDATES = 1024  # enough to be worth a thread's turn or a worker's journey


class PoolScorer:
    """A metric, fitted to `corpus`. Within a `with` block it has the use of the cluster."""

    def __init__(
        self,
        metric: str | Metric,
        corpus: Corpus,
        *,
        normalize: str | None = None,
        execution: Execution | None = None,
    ) -> None:
        self._request = Request.of(metric)
        check_needs(self._request.metric, corpus)
        self._form = self._request.form(normalize)
        self.corpus = corpus.normalized(self._form)
        self.metric = self._request.metric.fit(self.corpus)
        self._facts = self.metric.facts()  # loads what it needs, before any thread does
        self._execution = execution or Execution()
        self._cluster: Cluster | None = None
        self._resources = ExitStack()

    def __enter__(self) -> Self:
        if self._execution.cluster is not None:
            from mtgauge.scoring.cluster import connect

            cluster = connect(self._execution.cluster, self._execution.workers)
            self._cluster = self._resources.enter_context(cluster)
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()
        self._cluster = None

    @property
    def sign(self) -> int:
        """What scores are multiplied by, so that more is better."""
        return 1 if self.metric.higher_is_better else -1

    def signature(self, **facts: object) -> str:
        return self._request.sign(self.metric, {**self._facts, **facts}, self._form)

    def normalized(self, texts: Sequence[str]) -> Sequence[str]:
        return normalized(texts, self._form)[:]

    def pairwise(
        self, hypotheses: Sequence[str], references: Sequence[str], source: str | None
    ) -> Array:
        """The scores [hypothesis, reference] of a single pool."""
        goals = self.normalized(references)
        outputs = goals if hypotheses is references else self.normalized(hypotheses)
        host = RunHost(self._execution, self._cluster)
        if runs_model(self.metric):  # it sends the cluster only what its cache lacks
            return host.run(self.metric.pairwise, outputs, goals, source)
        return host.run(host.compute, self.metric.pairwise, outputs, goals, source)

    def statistics(self, texts: Callable[[int], Sequence[str]], count: int) -> list[Array]:
        """Give the rows [candidate, k] of the `texts` of each of the first `count` segments.

        A metric whose scale depends on all the outputs gets that scale in the first call. So read
        `metric` and its signature only after that.
        """

        def job(segment: int) -> tuple[Sequence[str], Corpus]:
            return self.normalized(texts(segment)), self.corpus[segment : segment + 1]

        pools = list(self.map("Scoring the candidates", _statistics, job, count, len(texts(0))))
        if looks_back(self.metric):
            filled = [rows for rows in pools if len(rows)]
            self.metric = finalize(self.metric, _totals_by_place(filled), np.vstack(filled))
        return pools

    def map(
        self,
        task: str,
        work: Callable[[Metric, J], R],
        job: Callable[[int], J],
        count: int,
        pool_size: int,
    ) -> Iterator[R]:
        """`work(metric, job(segment))` for each of `count` segments in turn.

        Jobs are made only as they are needed. Both they and `work` may travel to a cluster.
        """
        metric, execution, cluster = self.metric, self._execution, self._cluster
        size = 1 if runs_model(metric) else max(_SHARD_CANDIDATES // max(pool_size, 1), 1)
        shared = cluster.share((metric, self._facts)) if cluster else None

        def run(start: int) -> _Outcome[R]:
            jobs = {segment: job(segment) for segment in range(start, min(start + size, count))}
            if cluster and not runs_model(metric):
                return cluster.call(_work_on_worker, shared, execution, work, jobs)
            with listening(PartOf(task, start, len(jobs), count)):
                return _work(metric, _PoolHost(execution, cluster), work, jobs)

        threads = cluster.window if cluster else execution.workers if metric.releases_gil else 1
        findings, done = Findings(), 0
        for results, found in map_in_threads(run, range(0, count, size), threads):
            findings.merge(found)
            done += len(results)
            progress(task, done, count)
            yield from results
        findings.report()


class _PoolHost(RunHost):
    """Notes what a metric flags by the pool's segment, where the metric counts candidates."""

    def __init__(self, execution: Execution, cluster: "Cluster | None" = None) -> None:
        super().__init__(execution, cluster)
        self.segment = 0
        self.findings = Findings()

    def flag(
        self, problem: str, hypotheses: Sequence[str], positions: Sequence[int], *, refuse: bool
    ) -> None:
        if refuse:
            raise InputError(self.describe(problem, "the candidates", [self.segment], 1))
        self.findings.flag(problem, "the candidates", [self.segment])


def _work(
    metric: Metric, host: _PoolHost, work: Callable[[Metric, J], R], jobs: Mapping[int, J]
) -> _Outcome[R]:
    results = []
    for segment, job in jobs.items():
        host.segment = segment
        results.append(host.run(work, metric, job))
    return results, host.findings


def _work_on_worker(
    shared: tuple[Metric, Mapping[str, object]],
    execution: Execution,
    work: Callable[[Metric, J], R],
    jobs: Mapping[int, J],
) -> _Outcome[R]:
    check_same_facts(*shared)
    return _work(shared[0], _PoolHost(execution), work, jobs)


def _statistics(metric: Metric, job: tuple[Sequence[str], Corpus]) -> Array:
    texts, segment = job
    distinct, places = number_labels(texts)
    if not distinct:
        return np.empty((0, 0))
    corpus = Corpus(
        {name: [column[0]] * len(distinct) for name, column in segment.references.items()},
        sources=None if segment.sources is None else [segment.sources[0]] * len(distinct),
    )
    corpus.language = segment.language
    rows = np.asarray(metric.statistics(distinct, corpus), dtype=float)
    check_all_scored(metric, distinct, rows)
    return rows[places]


def check_all_scored(metric: Metric, candidates: Sequence[str], rows: Array) -> None:
    """Refuse a pool in which a server's answer is missing. It would win or lose by chance."""
    if asks_server(metric) and np.isnan(rows).any():
        problem = f"{metric.name} has failed in {{segments}}, so none can be chosen. Add retries."
        current_host.get().flag(problem, candidates, [0], refuse=True)


def _totals_by_place(pools: Sequence[Array]) -> Array:
    """The n-th candidates make the n-th system. A pool that has run out repeats its last."""
    places = np.arange(max(map(len, pools)))
    return sum((rows.take(places, axis=0, mode="clip") for rows in pools), start=np.zeros(()))
