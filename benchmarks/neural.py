"""BERTScore and COMET on a CPU, beside bert-score and unbabel-comet, and a run from the cache.

The peers run in the environment that `.ci/neural.sh` sets up. Both sides use one thread, and the
CPU time leaves out loading the model. `agreement [SEGMENTS]` is slow, so it runs only when named.
"""

import csv
import json
import os
import re
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

import mtgauge
from harness import DATA, duration, lines, main, report, report_speedup, require_equal, run
from mtgauge.scoring import score_systems

FOLDER = DATA / "wmt22" / "de-en"
ORACLES = Path(os.environ.get("MTGAUGE_ORACLES", Path(__file__).parents[1] / ".venv-oracles"))
BERTSCORE = "bertscore:model=FacebookAI/roberta-base"
AFRESH = mtgauge.Execution(cache=False, device="cpu")


def sample(count: int) -> dict[str, Any]:
    """So many lines, spread evenly over the test set, of all nine systems."""

    def column(path: Path) -> list[str]:
        texts = lines(path)
        return texts[:: len(texts) // count][:count]

    return {
        "systems": {path.stem: column(path) for path in sorted((FOLDER / "systems").iterdir())},
        "references": column(FOLDER / "ref.A.txt"),
        "sources": column(FOLDER / "source.txt"),
    }


def peer(name: str, texts: dict[str, Any], folder: str = "") -> dict[str, Any]:
    """The CPU seconds and the segment scores of each way to call the peer."""
    if not ORACLES.is_dir():
        sys.exit(f"{ORACLES} is missing. Run .ci/neural.sh, which installs the peers.")
    command = [ORACLES / "bin" / "python", Path(__file__).parent / "peers" / "neural.py", name]
    done = subprocess.run(
        [*command, folder], input=json.dumps(texts), capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        sys.exit(f"The peer failed:\n{done.stderr}")
    return json.loads(done.stdout.splitlines()[-1])


def race(
    work: str,
    spec: str,
    texts: dict[str, Any],
    name: str,
    folder: str = "",
    rounds: int = 2,
    **goal: float,
) -> None:
    """Take turns with one way to call the peer, and compare each side's best run."""
    [(way, target)] = goal.items()
    corpus = mtgauge.Corpus(texts["references"], sources=texts["sources"])
    ours, theirs = [], []
    for _ in range(rounds):
        found = peer(name, {**texts, "way": way}, folder)[way]
        theirs.append(found["seconds"])
        mtgauge.score("Load", "the model", spec, "first", execution=AFRESH)
        start = time.process_time()
        results = score_systems(texts["systems"], corpus, [spec], execution=AFRESH)[spec]
        ours.append(time.process_time() - start)
        scores = np.concatenate([own.segments for own in results.values()])
        require_equal(np.abs(scores - found["scores"]).max(), 0, 1e-5)
    work = f"{work}, 9 systems × {len(corpus)} lines"
    report_speedup(work, min(ours), found["name"], min(theirs), target)


def bertscore() -> None:
    texts = sample(40)
    race("BERTScore, roberta-base", BERTSCORE, texts, "bertscore", single_call=1.3)


def bertscore_by_system() -> None:
    race("BERTScore, roberta-base", BERTSCORE, sample(40), "bertscore", rounds=1, per_system=2.5)


def products() -> None:
    """The share of BERTScore's time in matrix products, and what half precision gains."""
    import torch

    texts = sample(12)
    corpus = mtgauge.Corpus(texts["references"])

    def measure(spec: str) -> tuple[float, Any]:
        start = time.process_time()
        results = score_systems(texts["systems"], corpus, [spec], execution=AFRESH)[spec]
        return time.process_time() - start, np.array([s.segments for s in results.values()])

    mtgauge.score("Load", "the model", BERTSCORE, execution=AFRESH)
    with torch.profiler.profile() as profile, torch.profiler.record_function("all"):
        measure(BERTSCORE)
    times = {event.key: event.self_cpu_time_total for event in profile.key_averages()}
    inside = sum(t for key, t in times.items() if re.search("mm$|linear|dot_product", key))
    share = f"{inside / sum(times.values()):.0%} of the time"
    report("BERTScore's matrix products", share, "", "", "", True)
    if not (torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()):
        report("precision=bf16", "this processor lacks it", "", "", "", True)
        return
    half = f"{BERTSCORE},precision=bf16"
    mtgauge.score("Load", "the model", half, execution=AFRESH)
    (ours, scores), (theirs, expected) = measure(half), measure(BERTSCORE)
    work = f"precision=bf16, within {np.abs(scores - expected).max():.0e}"
    report_speedup(work, ours, "fp32", theirs, 1)


def comet() -> None:
    texts = sample(12)
    with tempfile.TemporaryDirectory() as folder:
        race("COMET, XLM-R base", f"comet:model={folder}", texts, "comet", folder, 1, per_system=2)


def cache() -> None:
    texts = sample(5)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "systems").mkdir()
        files = {f"systems/{name}": column for name, column in texts["systems"].items()}
        for name, column in {**files, "reference": texts["references"]}.items():
            Path(folder, name).write_text("\n".join(column) + "\n", encoding="utf-8")
        arguments = [f"{folder}/systems", "-r", f"{folder}/reference", "--cache", folder]
        first, again = (run("mtgauge", "score", *arguments, "-m", BERTSCORE) for _ in range(2))
    ours, theirs = (f"{duration(r.seconds)}, {r.megabytes:,.0f} MB" for r in (again, first))
    met = again.output == first.output and again.megabytes < first.megabytes / 5
    result = f"{first.seconds / again.seconds:.0f}×"
    report("BERTScore again, whole process", ours, f"first run {theirs}", result, "no model", met)


def agreement(count: int = 460) -> None:
    """Correlation with the human scores of WMT23 en-de, on so many of the rated segments."""
    from scipy.stats import kendalltau, pearsonr

    folder = DATA / "meta" / "wmt23-en-de"
    human, task = (
        {(r["system"], int(r["segment"]) - 1): r for r in csv.DictReader(lines(p), delimiter="\t")}
        for p in (folder / "human.tsv", folder / "metric-segment-scores.tsv")
    )
    rated = sorted({segment for _, segment in human})
    Random(0).shuffle(rated)
    del rated[count:]

    def column(path: Path) -> list[str]:
        texts = lines(path)
        return [texts[segment].removeprefix("\ufeff").rstrip() for segment in rated]

    systems = {path.stem: column(path) for path in sorted((folder / "systems").iterdir())}
    references, sources = column(folder / "ref.A.txt"), column(folder / "source.txt")
    corpus = mtgauge.Corpus(references, sources=sources, language="en-de")

    def table(rows: dict[Any, Any], name: str) -> Any:
        return np.array([[float(rows[system, n][name]) for n in rated] for system in systems])

    specs = ["chrf", "bertscore", "prism:model=google-t5/t5-small,against=source"]
    results = score_systems(systems, corpus, specs)
    ours = {spec: np.array([s.segments for s in results[spec].values()]) for spec in specs}
    theirs = {f"the task's {n}": table(task, n) for n in ("BERTscore", "COMET", "prismRef")}
    people = table(human, "score")
    for name, values in (ours | theirs).items():
        pairs = values.ravel(), people.ravel()
        system = pearsonr(values.mean(axis=1), people.mean(axis=1))[0]
        print(
            f"| {name} | {system:.3f} | {pearsonr(*pairs)[0]:.3f} | {kendalltau(*pairs)[0]:.3f} |"
        )
    gaps = np.abs(ours["bertscore"] - theirs["the task's BERTscore"])
    print(f"BERTScore is within {gaps.max():.1e} of the task's; {(gaps > 1e-5).sum()} over 1e-5.")


if __name__ == "__main__":
    warnings.simplefilter("ignore", mtgauge.InputWarning)
    if sys.argv[1:2] == ["agreement"]:
        agreement(*map(int, sys.argv[2:]))
    else:
        os.environ["OMP_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = "1"
        main(bertscore, bertscore_by_system, products, comet, cache)
