"""Making calls on the workers of a Dask cluster, which repeats those that a dead worker leaves."""

import logging
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import cycle
from multiprocessing import resource_tracker
from typing import Any, TypeVar

from mtgauge._version import __version__
from mtgauge.exceptions import InputError, import_extra, install_line
from mtgauge.feedback import recorded_warnings, warn
from mtgauge.scoring.execution import cores, usual_workers

T = TypeVar("T")

_LOOPBACK = "127.0.0.1"
_LARGE_MESSAGE = "distributed.admin.large-graph-warning-threshold"
_TIMEOUT = 30  # seconds, for the scheduler to answer and for its first worker


class Cluster:
    def __init__(self, client: Any, distributed: Any) -> None:
        self._client = client
        self._distributed = distributed
        threads = client.nthreads()
        self._turns = cycle(threads)
        # Two calls for each worker's thread keep all of them busy, and little text on its way.
        self.window = 2 * max(sum(threads.values()), 2)

    def share(self, value: object) -> Any:
        """Send `value` to the cluster once, and return a handle to pass as the first argument."""
        # As a task's result it can be made again if its worker dies; scattered data cannot.
        return self._client.submit(partial(_itself, value), pure=False)

    def call(self, function: Callable[..., T], *arguments: object) -> T:
        """Make the call on some worker, and return its result. Its warnings are issued here."""
        distributed = self._distributed
        shared = [a for a in arguments if isinstance(a, distributed.Future)]
        call = _Call(function, arguments[len(shared) :])
        # Left to itself, Dask would heap the calls on the worker that has what they share.
        place = {"workers": next(self._turns), "allow_other_workers": True} if shared else {}
        try:
            outcome, warnings = self._client.submit(call, *shared, pure=False, **place).result()
        except distributed.KilledWorker as error:
            raise InputError(
                "Several workers in turn died on the same segments, most likely for want of "
                "memory. Give each worker more, or use fewer --workers."
            ) from error
        except (CancelledError, OSError, distributed.client.ClosedClientError) as error:
            raise InputError(
                f"The cluster failed in mid-run ({error}). Check it, and run again."
            ) from error
        for message in warnings:
            warn(message)
        if isinstance(outcome, InputError):
            raise outcome
        result: T = outcome
        return result


class _Call:
    """A call whose arguments Dask does not search for keys of its own, segment by segment."""

    def __init__(self, function: Callable[..., Any], arguments: Sequence[object]) -> None:
        self._function = function
        self._arguments = arguments

    def __call__(self, *shared: object) -> tuple[Any, list[str]]:
        with recorded_warnings(pass_on=False) as warnings:
            try:
                return self._function(*shared, *self._arguments), warnings
            except InputError as error:  # raised, it would be logged with a traceback
                return error, warnings


def _itself(value: T) -> T:
    return value


@contextmanager
def connect(address: str, workers: int | None) -> Iterator[Cluster]:
    """Connect to the scheduler at `address`, or for "local" start a cluster on this machine."""
    distributed = import_extra("distributed", "cluster", "A cluster")
    import dask.config

    with ExitStack() as stack:
        # Dask warns of large messages, but a shard of many systems is one by design.
        stack.enter_context(dask.config.set({_LARGE_MESSAGE: "1 TB"}))
        if address == "local":
            scheduler = stack.enter_context(local_cluster(distributed, workers or usual_workers()))
        else:
            scheduler = address
        try:
            client = distributed.Client(scheduler, timeout=_TIMEOUT, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"Cannot reach a Dask scheduler at {address} ({error}). Give the address that "
                "`dask scheduler` prints, such as tcp://HOST:8786, or local."
            ) from error
        stack.callback(client.close)
        _check_workers(client, address)
        yield Cluster(client, distributed)


@contextmanager
def local_cluster(distributed: Any, workers: int) -> Iterator[Any]:
    import dask.config

    # Dask would give each worker one thread for its matrices, however many cores stand idle.
    threads = os.environ.get("OMP_NUM_THREADS") or str(max(cores() // workers, 1))
    variables = {"OMP_NUM_THREADS": threads, "MKL_NUM_THREADS": threads}
    with (
        _restoring_environment(),  # Dask sets its workers' variables in our own process
        dask.config.set({"distributed.nanny.pre-spawn-environ": variables}),
        ExitStack() as stack,
    ):
        with _blocking_ctrl_c():
            cluster = distributed.LocalCluster(
                n_workers=workers,
                threads_per_worker=1,
                processes=True,
                host=_LOOPBACK,
                dashboard_address=None,
                scheduler_kwargs={"dashboard": False, "dashboard_address": f"{_LOOPBACK}:0"},
                memory_limit=0,  # a model is no data that could be spilled, so a limit only stalls
                silence_logs=logging.CRITICAL,
            )
            stack.enter_context(cluster)
        yield cluster


@contextmanager
def _blocking_ctrl_c() -> Iterator[None]:
    """Block Ctrl-C for the processes that start meanwhile, or each would print a traceback."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # whose start would lift the block
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


@contextmanager
def _restoring_environment() -> Iterator[None]:
    before = dict(os.environ)
    try:
        yield
    finally:
        for name in os.environ.keys() - before.keys():
            del os.environ[name]
        os.environ.update(before)


def _check_workers(client: Any, address: str) -> None:
    try:
        client.wait_for_workers(1, timeout=_TIMEOUT)
    except TimeoutError as error:
        raise InputError(
            f"The cluster at {address} has no workers. Start some with `dask worker {address}`."
        ) from error
    # An expression, for a function of ours could not be sent to a worker that lacks mtgauge.
    versions = client.run(eval, "__import__('mtgauge').__version__", {}, on_error="return")
    for worker, version in versions.items():
        if version != __version__:
            has = f"mtgauge {version}" if isinstance(version, str) else "no mtgauge"
            raise InputError(
                f"The worker {worker} has {has}, but this is {__version__}. Install the same "
                f"on every worker and on the scheduler: {install_line('cluster')}"
            )
