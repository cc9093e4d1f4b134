"""Real worker processes on 127.0.0.1."""

import os
import signal
import socket
import sys
from dataclasses import dataclass
from importlib.util import find_spec

import numpy as np
import pytest

import mtgauge
from mtgauge.feedback import Listener, listening, recorded_warnings
from mtgauge.scoring import cluster, passes, run, score_systems
from support import EXAMPLE, lines, require

REFERENCES = lines(EXAMPLE / "reference.txt")
SYSTEMS = {path.stem: lines(path) for path in sorted((EXAMPLE / "systems").iterdir())}
SYSTEMS["odd"] = [*REFERENCES[:21], "", *REFERENCES[22:33], "the " * 50, *REFERENCES[34:]]


@pytest.fixture(scope="module")
def workers():
    """A client of a cluster of two, which runs name by its address."""
    require(find_spec("distributed"), "install the cluster extra")
    import distributed

    with cluster.local_cluster(distributed, 2) as local, distributed.Client(local) as client:
        yield client


@pytest.fixture(autouse=True)
def small_shards(monkeypatch):
    monkeypatch.setattr(run, "SHARD_SEGMENTS", 2)
    monkeypatch.setattr(passes, "MODEL_SHARD_OUTPUTS", 10)


def results(metrics, systems=SYSTEMS, **settings):
    with recorded_warnings(pass_on=False) as warnings:
        by_metric = score_systems(
            systems, mtgauge.Corpus(REFERENCES), metrics, execution=mtgauge.Execution(**settings)
        )
    scores = [s for by_system in by_metric.values() for s in by_system.values()]
    return [(s.signature, s.score, s.segments) for s in scores], warnings


def test_a_model_is_loaded_once_a_worker_and_gives_the_same_scores(workers, spec, measured):
    metrics, address = ["chrf", f"{spec},idf=true", "ter"], workers.scheduler.address
    there, warnings = results(metrics, cluster=address)
    assert not measured
    here, expected_warnings = results(metrics, cache=False)
    assert warnings == expected_warnings
    assert any("of odd (segment 34)" in warning for warning in warnings)
    for ours, expected in zip(there, here, strict=True):
        assert ours[0] == expected[0]
        assert ours[2] == pytest.approx(expected[2], abs=1e-6)

    def loads():
        runtime = sys.modules.get("mtgauge.neural.runtime")
        return runtime._load_once.cache_info().misses if runtime else 0

    assert list(workers.run(loads).values()) == [1, 1]
    measured.clear()
    assert results(metrics) == (there, warnings)  # the cache is here, not with the workers
    assert not measured


def test_bad_input_on_a_worker_is_named_by_its_place_in_the_corpus(workers):
    systems = {"huge": [*REFERENCES[:30], "a" * 1_000_001, *REFERENCES[31:]]}
    with pytest.raises(mtgauge.InputError, match="Segment 31 of huge"):
        results(["bleu"], systems, cluster=workers.scheduler.address)


def test_both_workers_get_shards(workers):
    @dataclass(frozen=True, kw_only=True)
    class Process(mtgauge.Metric):
        name = "process"

        def statistics(self, hypotheses, corpus):
            return np.array([[os.getpid(), 1]] * len(hypotheses))

    [(_, _, segments), *_], _ = results([Process()], cluster=workers.scheduler.address)
    assert set(segments) == set(workers.run(os.getpid).values())


def test_a_worker_with_other_files_is_refused(workers):
    @dataclass(frozen=True, kw_only=True)
    class Fickle(mtgauge.Metric):
        name = "fickle"

        def facts(self):
            return {"dictionary": os.getpid()}

        def statistics(self, hypotheses, corpus):
            return np.ones((len(hypotheses), 2))

    with pytest.raises(mtgauge.InputError, match="Give every worker the same files"):
        results([Fickle()], cluster=workers.scheduler.address)


def test_a_worker_with_another_version_is_refused(workers, monkeypatch):
    monkeypatch.setattr(cluster, "__version__", "0.0.0")
    with pytest.raises(mtgauge.InputError, match=r"but this is 0\.0\.0"):
        results(["bleu"], cluster=workers.scheduler.address)


def test_everything_listens_on_the_loopback_only(workers):
    import psutil

    processes = [psutil.Process(pid) for pid in [os.getpid(), *workers.run(os.getpid).values()]]
    connections = [connection for process in processes for connection in process.net_connections()]
    assert {c.laddr.ip for c in connections if c.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
    assert not hasattr(workers.cluster.scheduler, "bokeh_application")


@pytest.mark.parametrize("with_model", [False, True])
def test_results_survive_a_worker_killed_in_mid_run(workers, with_model, request):
    metrics = [request.getfixturevalue("spec")] if with_model else ["ter", "bleu", "chrf++"]
    workers.wait_for_workers(2)
    victims = sorted(workers.run(os.getpid).values())[-1:]

    class Killer(Listener):
        def progress(self, task, done, total):
            if victims and 0 < done < total / 2 and ("bertscore" in task) == with_model:
                os.kill(victims.pop(), signal.SIGKILL)

    with listening(Killer()):
        there, _ = results(metrics, cluster=workers.scheduler.address, cache=False)
    assert not victims
    for ours, expected in zip(there, results(metrics, cache=False)[0], strict=True):
        assert ours[2] == pytest.approx(expected[2], rel=0, abs=1e-6 * with_model)


@pytest.mark.usefixtures("workers")
def test_a_local_cluster_from_the_command_line(cli):
    arguments = ["compare", EXAMPLE / "systems", "-r", EXAMPLE / "reference.txt"]
    environment = dict(os.environ)
    assert cli.json(*arguments, "--cluster", "local", "--workers", 2) == cli.json(*arguments)
    assert dict(os.environ) == environment


@pytest.mark.usefixtures("workers")
def test_no_scheduler_at_the_address(monkeypatch):
    monkeypatch.setattr(cluster, "_TIMEOUT", 0.5)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(mtgauge.InputError, match="Cannot reach a Dask scheduler"):
            results(["bleu"], cluster=f"tcp://127.0.0.1:{deaf.getsockname()[1]}")
