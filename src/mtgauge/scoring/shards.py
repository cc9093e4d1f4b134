"""A run of segments, and the scoring of it, whether in this thread or on another machine."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.judgments import Judgment
from mtgauge.metric import Host, Metric, current_host
from mtgauge.scores import Array
from mtgauge.scoring.execution import Execution
from mtgauge.scoring.validation import Findings, inspect_shard

if TYPE_CHECKING:
    from mtgauge.scoring.cluster import Cluster

T = TypeVar("T")
Systems = Mapping[str, Sequence[str]]
ShardResult = tuple[list[list[Array]], Findings]


class Shard(NamedTuple):
    start: int
    outputs: Systems
    corpus: Corpus


class RunHost(Host):
    """Gives metrics the run's settings, and the use of its cluster."""

    def __init__(self, execution: Execution, cluster: "Cluster | None" = None) -> None:
        self.device, self.batch_tokens = execution.device, execution.batch_tokens
        self.cache, self.usage = execution.cache, execution.usage
        self.concurrency = max(execution.concurrency or execution.workers or Host.concurrency, 1)
        self.max_requests = execution.max_requests
        self._execution = execution
        self._cluster = cluster

    def compute(self, function: Callable[..., T], *arguments: object) -> T:
        if self._cluster is None:
            return function(*arguments)
        result: T = self._cluster.call(RunHost(self._execution).run, function, *arguments)
        return result

    def run(self, function: Callable[..., T], *arguments: object) -> T:
        token = current_host.set(self)
        try:
            return function(*arguments)
        finally:
            current_host.reset(token)


class _ShardHost(RunHost):
    """Notes what metrics flag, by system and by the whole corpus's segment numbers."""

    def __init__(
        self, execution: Execution, cluster: "Cluster | None", shard: Shard, findings: Findings
    ) -> None:
        super().__init__(execution, cluster)
        self._shard = shard
        self._findings = findings

    def flag(
        self, problem: str, hypotheses: Sequence[str], positions: Sequence[int], *, refuse: bool
    ) -> None:
        names = (name for name, column in self._shard.outputs.items() if column is hypotheses)
        name = next(names, "an output")
        places = [self._shard.start + position for position in positions]
        if refuse:
            raise InputError(self.describe(problem, name, places, len(places)))
        self._findings.flag(problem, name, places)


def score_shard(
    metrics: Sequence[Metric],
    execution: Execution,
    shard: Shard,
    *,
    inspects: bool = False,
    cluster: "Cluster | None" = None,
) -> ShardResult:
    """The statistics by metric and system, and what is amiss."""
    findings = inspect_shard(shard.outputs, shard.corpus, shard.start) if inspects else Findings()
    host = _ShardHost(execution, cluster, shard, findings)
    outputs = list(shard.outputs.values())
    return [host.run(m.joint_statistics, outputs, shard.corpus) for m in metrics], findings


def annotate_shard(
    metric: Metric, execution: Execution, shard: Shard, cluster: "Cluster | None"
) -> tuple[list[Judgment], Findings]:
    """The metric's judgments, numbered as in the whole corpus, and what is amiss."""
    findings = Findings()
    host = _ShardHost(execution, cluster, shard, findings)
    rows = host.run(lambda: list(metric.annotate(shard.outputs, shard.corpus)))
    length = len(next(iter(shard.outputs.values())))
    for row in rows:
        if row.system not in shard.outputs or row.segment not in range(1, length + 1):
            raise InputError(
                f"{metric.name} has judged segment {row.segment!r} of {row.system!r}, which it was "
                "not given. Keep the systems' names, and count the segments of each call from 1."
            )
    return [row._replace(segment=shard.start + int(row.segment)) for row in rows], findings
