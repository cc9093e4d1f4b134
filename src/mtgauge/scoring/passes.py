"""Going over the corpus shard by shard, so that memory need not grow with it."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from mtgauge.corpus import Corpus, own_ids
from mtgauge.feedback import DOWNLOADING, Listener, listening, note, progress, warn, with_listener
from mtgauge.judgments import Judgment
from mtgauge.metric import Metric, asks_server, runs_model
from mtgauge.phrases import format_count
from mtgauge.scores import Array
from mtgauge.scoring.execution import Execution, map_in_threads
from mtgauge.scoring.shards import Shard, ShardResult, Systems, annotate_shard, score_shard
from mtgauge.scoring.validation import Findings, check_same_facts

if TYPE_CHECKING:
    from mtgauge.scoring.cluster import Cluster

T = TypeVar("T")

# A model's shard is counted in outputs of all systems: enough to sort into even batches, and few
# enough to keep a cluster busy on one test set.
MODEL_SHARD_OUTPUTS = 512
_UNEVEN = 0.01  # of the segments: by so many more may one system lack scores than another
_NOTHING = np.zeros(())


class RunningSum:
    """One system's statistics under one metric, as the shards come in."""

    def __init__(self, segments: int, *, keep_rows: bool) -> None:
        self._segments = segments
        self._keep_rows = keep_rows
        self.totals: Array = _NOTHING
        self.rows: Array | None = None
        self.undefined: list[int] = []
        self.gaps = 0

    def add(self, start: int, rows: Array) -> list[int]:
        """Add a shard's rows. Those with NaN count as 0, and their positions are returned."""
        # On many rows einsum is several times faster than sum(), but it is slow to start.
        sums, undefined = rows[0].copy() if len(rows) == 1 else np.einsum("ij->j", rows), []
        if not math.isfinite(sum(sums.tolist())):
            is_defined = np.asarray(np.isfinite(rows).all(axis=1))
            rows = np.where(is_defined[:, None], rows, 0)
            sums, undefined = rows.sum(axis=0), (start + np.flatnonzero(~is_defined)).tolist()
            self.undefined += undefined if self._keep_rows else []
            self.gaps += len(undefined)
        self.totals = sums if self.totals is _NOTHING else self.totals + sums
        if self._keep_rows and len(rows) == self._segments:
            self.rows = rows
        elif self._keep_rows:
            if self.rows is None:
                self.rows = np.empty((self._segments, rows.shape[1]))
            self.rows[start : start + len(rows)] = rows
        return undefined


Outcome = tuple[list[list[RunningSum]], Findings]


class Passes:
    """Runs the metrics over a corpus: one pass for the quick ones, and then one for each model.

    The first pass also checks the texts. So bad input fails before hours are spent, and only one
    model is in memory at a time.
    """

    def __init__(
        self, systems: Systems, corpus: Corpus, execution: Execution, *, keep_rows: bool
    ) -> None:
        self._systems = systems
        self._corpus = corpus
        self._execution = execution
        self._keep_rows = keep_rows
        self._length = len(next(iter(systems.values())))
        self._cluster: Cluster | None = None

    def run(self, metrics: Sequence[Metric], shard_segments: int) -> Outcome:
        """Give the sums by metric and system, and report and return what is amiss in the texts."""
        is_small = self._length <= shard_segments and self._execution.cluster is None
        if is_small and not any(map(runs_model, metrics)):
            # For one sentence, the threads and generators would take longer than all the rest.
            shard = self._shard(0, shard_segments)
            result = score_shard(metrics, self._execution, shard, inspects=True)
            progress("Scoring", self._length, self._length)
            return self._add_up(metrics, [(0, result)])
        with self._connect():
            quick, findings = self._run_quick_metrics(
                [m for m in metrics if not runs_model(m)], shard_segments
            )
            return [
                self._run_model(m) if runs_model(m) else quick.pop(0) for m in metrics
            ], findings

    def annotate(self, metric: Metric, shard_segments: int) -> list[Judgment]:
        """The metric's judgments, by system and segment. Outputs that have none are reported."""
        rows: list[Judgment] = []
        findings, task = Findings(), f"Annotating with {metric.name}"
        with self._connect():
            self._run_quick_metrics([], shard_segments)
            work = partial(annotate_shard, metric, self._execution, cluster=self._cluster)
            for _, (own, found) in self._shards(task, *self._for_model(task, metric, work)):
                rows += own
                findings.merge(found)
        judged = {(row.system, row.segment) for row in rows}
        gaps = {
            name: [at for at in range(self._length) if (name, at + 1) not in judged]
            for name in self._systems
        }
        for name in filter(gaps.get, gaps):
            findings.flag(f"{metric.name} has no judgment of {{segments}}.", name, gaps[name])
        findings.report(own_ids(self._corpus))
        self._warn_of_uneven_gaps(metric, {name: len(own) for name, own in gaps.items()})
        order = {name: n for n, name in enumerate(self._systems)}
        return sorted(rows, key=lambda row: (order[row.system], row.segment))

    @contextmanager
    def _connect(self) -> Iterator[None]:
        if self._execution.cluster is None:
            yield
            return

        from mtgauge.scoring.cluster import connect

        with connect(self._execution.cluster, self._execution.workers) as self._cluster:
            yield

    def _run_quick_metrics(self, metrics: Sequence[Metric], size: int) -> Outcome:
        execution, cluster = self._execution, self._cluster
        score: Callable[[Shard], ShardResult]
        if cluster and metrics:
            shared = cluster.share((metrics, [metric.facts() for metric in metrics]))
            score = partial(cluster.call, _score_on_worker, shared, execution)
            threads: int | None = cluster.window
        else:
            score = partial(score_shard, metrics, execution, inspects=True)
            threads = execution.workers if all(m.releases_gil for m in metrics) else 1
        return self._pass("Scoring", score, metrics, size, threads)

    def _run_model(self, metric: Metric) -> list[RunningSum]:
        """Run one model's pass. The cache is read here, so a cluster is given only what is new."""
        task = f"Scoring with {metric.name}"
        work = partial(score_shard, [metric], self._execution, cluster=self._cluster)
        score, size, threads = self._for_model(task, metric, work)
        [sums], _ = self._pass(task, score, [metric], size, threads)
        gaps = {name: own.gaps for name, own in zip(self._systems, sums, strict=True)}
        self._warn_of_uneven_gaps(metric, gaps)
        return sums

    def _for_model(
        self, task: str, metric: Metric, work: Callable[[Shard], T]
    ) -> tuple[Callable[[Shard], T], int, int]:
        """Return `work` with its progress shown, and a model's size of shard and its threads."""

        def with_progress(shard: Shard) -> T:
            with listening(PartOf(task, shard.start, len(shard.corpus), self._length)):
                return work(shard)

        progress(task, 0, self._length)
        if asks_server(metric):  # at the end of each shard, all would wait for the slowest answer
            return with_progress, self._length, 1
        size = max(MODEL_SHARD_OUTPUTS // len(self._systems), 1)
        return with_progress, size, self._cluster.window if self._cluster else 1

    def _warn_of_uneven_gaps(self, metric: Metric, gaps: Mapping[str, int]) -> None:
        most, least = max(gaps, key=gaps.__getitem__), min(gaps, key=gaps.__getitem__)
        if gaps[most] - gaps[least] > _UNEVEN * self._length:
            warn(
                f"The failures of {metric.name} fall unevenly on the systems: "
                f"{format_count(gaps[most], 'output')} of {most}, but {gaps[least]:,} of {least}. "
                "If a model fails on the worst outputs, their system looks better than it is, so "
                "read those outputs."
            )

    def _pass(
        self,
        task: str,
        score: Callable[[Shard], ShardResult],
        metrics: Sequence[Metric],
        size: int,
        threads: int | None,
    ) -> Outcome:
        return self._add_up(metrics, self._shards(task, score, size, threads))

    def _add_up(
        self, metrics: Sequence[Metric], results: Iterable[tuple[int, ShardResult]]
    ) -> Outcome:
        length = self._length
        sums = [
            [RunningSum(length, keep_rows=self._keep_rows) for _ in self._systems] for _ in metrics
        ]
        findings = Findings()
        for start, (statistics, found) in results:
            for metric, by_system, own in zip(metrics, sums, statistics, strict=True):
                for name, running, rows in zip(self._systems, by_system, own, strict=True):
                    if undefined := running.add(start, np.asarray(rows, dtype=float)):
                        problem = f"{metric.name} has no score for {{segments}}. They are left out."
                        findings.flag(problem, name, undefined)
            findings.merge(found)
        if findings:
            findings.report(own_ids(self._corpus))
        return sums, findings

    def _shards(
        self, task: str, work: Callable[[Shard], T], size: int, threads: int | None
    ) -> Iterator[tuple[int, T]]:
        """Yield the start of each shard in turn, and the result of `work` on it."""
        starts = range(0, self._length, size)
        results = map_in_threads(lambda start: work(self._shard(start, size)), starts, threads)
        for start, result in zip(starts, results, strict=True):
            yield start, result
            progress(task, min(start + size, self._length), self._length)

    def _shard(self, start: int, size: int) -> Shard:
        part = slice(start, start + size)
        outputs = {name: column[part] for name, column in self._systems.items()}
        return Shard(start, outputs, self._corpus[part])


class PartOf(Listener):
    """Shows the progress within a shard as part of the whole pass's."""

    def __init__(self, task: str, start: int, size: int, length: int) -> None:
        self._warn = with_listener(warn)
        self._note = with_listener(note)
        self._progress = with_listener(progress)
        self._task, self._start, self._size, self._length = task, start, size, length

    def warn(self, message: str) -> None:
        self._warn(message)

    def note(self, message: str) -> None:
        self._note(message)

    def progress(self, task: str, done: int, total: int) -> None:
        if not task.startswith(DOWNLOADING):
            done = self._start + self._size * done // max(total, 1)
            task, total = self._task, self._length
        self._progress(task, done, total)


def _score_on_worker(
    shared: tuple[Sequence[Metric], Sequence[Any]], execution: Execution, shard: Shard
) -> ShardResult:
    metrics, all_facts = shared
    for metric, facts in zip(metrics, all_facts, strict=True):
        check_same_facts(metric, facts)
    return score_shard(metrics, execution, shard, inspects=True)
