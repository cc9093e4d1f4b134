"""BLEU, chrF, TER and `compare`, beside sacreBLEU and bleuscore."""

import json
import re
import sys
import tempfile
import warnings
from functools import partial
from itertools import product
from pathlib import Path

import bleuscore
import sacrebleu

import mtgauge
from harness import (
    DATA,
    cpu_times,
    duration,
    lines,
    main,
    median_runs,
    race,
    report,
    report_speedup,
    require_equal,
    run,
)

FOLDER = DATA / "wmt22" / "de-en"
REFERENCE = FOLDER / "ref.A.txt"
SYSTEM = FOLDER / "systems" / "Online-A.txt"


def in_process() -> None:
    hypotheses, references = lines(SYSTEM), lines(REFERENCE)

    def sacrebleu_score(make: type[sacrebleu.metrics.base.Metric], **options: int) -> float:
        # A new metric each time: an old one would answer from its cache of tokenised lines.
        return make(**options).corpus_score(hypotheses, [references]).score

    def our_score(metric: str) -> float:
        return mtgauge.score(hypotheses, references, metric).score

    peers = {
        "bleu": (partial(sacrebleu_score, sacrebleu.BLEU), 120),
        "chrf": (partial(sacrebleu_score, sacrebleu.CHRF), 200),
        "chrf++": (partial(sacrebleu_score, sacrebleu.CHRF, word_order=2), 150),
        "ter": (partial(sacrebleu_score, sacrebleu.TER), 800),
    }
    for metric, (peer, target) in peers.items():
        race(f"`mtgauge.score`, {metric}", partial(our_score, metric), "sacreBLEU", peer, target, 5)

    def bleuscore_score() -> float:
        return 100 * bleuscore.compute(nested, hypotheses, max_order=4)["bleu"]

    nested = [[reference] for reference in references]
    race("`mtgauge.score`, bleu", partial(our_score, "bleu"), "bleuscore", bleuscore_score, 10)


def paragraphs() -> None:
    folder = DATA / "wmt24" / "en-de"
    references = lines(folder / "ref.A.txt")
    systems = [lines(path) for path in sorted((folder / "systems").iterdir())]

    def our_rows() -> list[object]:
        return [mtgauge.score(system, references, "ter").rows.tolist() for system in systems]

    def their_rows() -> list[object]:
        return [sacrebleu.TER()._extract_corpus_statistics(s, [references]) for s in systems]

    with warnings.catch_warnings(action="ignore"):  # some outputs are empty
        (ours, rows), (theirs, expected) = cpu_times([our_rows, their_rows], 1)
    if rows != expected:
        sys.exit("TER's statistics differ from sacreBLEU's.")
    report_speedup(
        "`mtgauge.score`, ter, 8 systems of WMT24 paragraphs", ours, "sacreBLEU", theirs, 100
    )


def compare() -> None:
    systems = sorted((FOLDER / "systems").iterdir())
    command = ["mtgauge", "compare", *systems, "-r", REFERENCE, "--format", "json"]
    [ours] = median_runs([[*command, "-m", "bleu", "-m", "chrf", "-m", "ter"]], 7)
    # As text, because sacreBLEU fails to write these results as JSON.
    options = ["-m", "bleu", "chrf", "ter", "--paired-bs", "--format", "text", "--width", "8"]
    theirs = run("sacrebleu", REFERENCE, "-i", *systems, *options)
    rankings = json.loads(ours.output)["comparisons"]
    scores = [{s["system"]: s["score"] for s in ranking["systems"]} for ranking in rankings]
    printed = re.findall(r"([\d.]+) \([\d.]+ ±", theirs.output)
    for (system, by_system), expected in zip(product(systems, scores), printed, strict=True):
        require_equal(by_system[system.stem], float(expected), tolerance=1e-8)
    work = "`compare`, 9 systems, 3 metrics, all pairs"
    report_speedup(work, ours.seconds, "`sacrebleu --paired-bs`", theirs.seconds, 100)


def start_up() -> None:
    ours, numpy = median_runs(
        [
            ["mtgauge", "score", SYSTEM, "-r", REFERENCE, "-m", "bleu"],
            ["python", "-c", "import numpy"],
        ],
        41,
    )
    factor = ours.seconds / numpy.seconds
    peer = f"`import numpy` {duration(numpy.seconds)}"
    result = f"{factor:.2f}× its time"
    report("`score -m bleu`", duration(ours.seconds), peer, result, "at most 1.5×", factor <= 1.5)


def many_lines() -> None:
    with tempfile.TemporaryDirectory() as folder:

        def command(count: int, metric: str, workers: int) -> list[object]:
            files = [_repeated(path, count, Path(folder)) for path in (SYSTEM, REFERENCE)]
            options = ["-m", metric, "--workers", workers, "--format", "json"]
            return ["mtgauge", "score", files[0], "-r", files[1], *options]

        for metric in ("bleu", "chrf", "ter"):
            small, large = median_runs([command(n, metric, 2) for n in (200_000, 2_000_000)], 3)
            growth = large.seconds / small.seconds
            report(
                f"`score`, 2,000,000 lines, {metric}",
                f"{duration(large.seconds)}, {large.megabytes:.0f} MB",
                "",
                f"{growth:.1f}× the time of a tenth",
                "linear, 250 MB",
                growth <= 11 and large.megabytes < 250,
            )
        one, two = median_runs([command(2_000_000, "chrf", workers) for workers in (1, 2)], 5)
    require_equal(*(json.loads(r.output)["scores"][0]["score"] for r in (one, two)), tolerance=0)
    report_speedup("The same, chrf, two cores", two.seconds, "one core", one.seconds, 1.5)


def long_line() -> None:
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, path.name) for path in (SYSTEM, REFERENCE)]
        for file, path in zip(files, (SYSTEM, REFERENCE), strict=True):
            file.write_text(" ".join(" ".join(lines(path)).split()[:20_000]), encoding="utf-8")
        for metric in ("bleu", "chrf", "chrf++", "ter"):
            seconds, megabytes, _ = run("mtgauge", "score", files[0], "-r", files[1], "-m", metric)
            ours, met = f"{duration(seconds)}, {megabytes:.0f} MB", seconds < 5 and megabytes < 500
            report(f"`score`, one line of 20,000 words, {metric}", ours, "", "", "5 s, 500 MB", met)


def _repeated(path: Path, count: int, folder: Path) -> Path:
    """A file of `count` lines, which goes through those of `path` again and again."""
    file = folder / f"{count}-{path.name}"
    if not file.exists():
        texts = lines(path)
        with file.open("w", encoding="utf-8") as stream:
            stream.writelines(f"{texts[n % len(texts)]}\n" for n in range(count))
    return file


if __name__ == "__main__":
    main(in_process, paragraphs, compare, start_up, many_lines, long_line)
