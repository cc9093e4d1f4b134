"""What all benchmarks share: the data, the clocks, and a table of results against targets."""

import math
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

DATA = Path(os.environ.get("MTGAUGE_DATA", Path(__file__).parents[2] / "shared" / "data"))
PROGRAMS = Path(sys.executable).parent

# A process inherits its parent's peak memory, so a small one starts the command and measures it.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)
kilobytes = usage.ru_maxrss / (1024 if sys.platform == "darwin" else 1)
print(time.perf_counter() - start, kilobytes * 1024 / 1e6, file=sys.stderr)
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").removesuffix("\n").split("\n")


def cpu_times(works: Sequence[Callable[[], Any]], rounds: int) -> list[tuple[float, Any]]:
    """The median CPU seconds and the result of each work.

    They take turns, so that all meet the same noise. Quick ones repeat for 0.1 s each turn.
    """
    times: list[list[float]] = [[] for _ in works]
    results = [None] * len(works)
    for _ in range(rounds):
        for n, work in enumerate(works):
            turn_ends = time.process_time() + 0.1
            while (start := time.process_time()) < turn_ends:
                results[n] = work()
                times[n].append(time.process_time() - start)
    return list(zip(map(statistics.median, times), results, strict=True))


def best_times(
    works: Sequence[Callable[..., Any]], columns: Sequence[list[str]], rounds: int
) -> list[tuple[float, Any]]:
    """The least CPU seconds and the result of each `work(*columns)`, in turns as for `cpu_times`.

    Every run gets new strings, as Python keeps the hash and the UTF-8 of those that were used.
    """
    best: list[tuple[float, Any]] = [(math.inf, None)] * len(works)
    for _ in range(rounds):
        for n, work in enumerate(works):
            turn_ends = time.process_time() + 0.1
            while time.process_time() < turn_ends:
                fresh = ["\n".join(column).split("\n") for column in columns]
                start = time.process_time()
                result = work(*fresh)
                best[n] = min(best[n][0], time.process_time() - start), result
    return best


def run(program: str, *arguments: object) -> Run:
    """Wall time and peak memory of a whole process of a program in this environment."""
    command = [sys.executable, "-c", _LAUNCHER, PROGRAMS / program, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{program} failed:\n{done.stderr}")
    seconds, megabytes = map(float, done.stderr.splitlines()[-1].split())
    return Run(seconds, megabytes, done.stdout)


def median_runs(commands: Sequence[Sequence[Any]], repeats: int) -> list[Run]:
    """The median run of each command. They take turns, so that all meet the same noise."""
    rounds = [[run(*command) for command in commands] for _ in range(repeats)]
    return [sorted(runs)[repeats // 2] for runs in zip(*rounds, strict=True)]


def race(
    work: str,
    ours: Callable[[], float],
    peer: str,
    theirs: Callable[[], float],
    target: float,
    rounds: int = 7,
) -> None:
    """Time two ways to the same score in this process, and report the speed-up."""
    (our_time, score), (their_time, expected) = cpu_times([ours, theirs], rounds)
    require_equal(score, expected)
    report_speedup(work, our_time, peer, their_time, target)


def require_equal(ours: float, theirs: float, tolerance: float = 1e-9) -> None:
    if abs(ours - theirs) > tolerance:
        sys.exit(f"The values differ: ours is {ours!r}, the peer's {theirs!r}.")


def duration(seconds: float) -> str:
    if seconds < 1e-3:
        return f"{seconds * 1e6:.0f} µs"
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.1f} ms"


def report(work: str, ours: str, peer: str, result: str, target: str, met: bool) -> None:
    print(
        f"| {work} | {ours} | {peer} | {result} | {target}{'' if met else ' MISSED'} |", flush=True
    )


def report_speedup(work: str, ours: float, peer: str, theirs: float, target: float) -> None:
    factor = theirs / ours
    shown = f"{factor:,.0f}×" if factor >= 20 else f"{factor:.1f}×"
    report(
        work, duration(ours), f"{peer} {duration(theirs)}", shown, f"{target:g}×", factor >= target
    )


def main(*benchmarks: Callable[[], None]) -> None:
    """Run the benchmarks that the command line names, or all, and print a Markdown table."""
    if not DATA.is_dir():
        sys.exit(f"{DATA} is missing. Set MTGAUGE_DATA to the folder of evaluation data.")
    print("| Work | mtgauge | Peer | Result | Target |\n| --- | --- | --- | --- | --- |")
    for benchmark in benchmarks:
        if benchmark.__name__ in sys.argv[1:] or not sys.argv[1:]:
            benchmark()
