"""Where and how metrics run. None of it changes a score, but for a model's rounding errors."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Execution:
    """Settings for large or slow jobs.

    `workers` is the number of threads, or of a local cluster's processes; by default one a core, up
    to four. `cluster` is "local" or the address of a Dask scheduler.

    The rest is for metrics that run a model. `device` is "auto", "cpu", "mps", "cuda" or "cuda:N".
    `batch_tokens` limits a batch; by default it suits the device. `cache` is the folder for their
    scores, true for the usual one, or false for none.
    """

    workers: int | None = None
    cluster: str | None = None
    device: str = "auto"
    batch_tokens: int | None = None
    cache: str | bool = True
