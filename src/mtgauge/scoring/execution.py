"""Where and how metrics run. None of it changes a score."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Execution:
    """`workers` is the number of threads for large inputs; by default one a core, up to four."""

    workers: int | None = None
