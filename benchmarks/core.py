"""BLEU, chrF, TER and `compare`, beside sacreBLEU, bleuscore and fastchrf."""

import json
import re
import sys
import tempfile
import warnings
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import bleuscore
import fastchrf
import numpy as np
import sacrebleu

import mtgauge
from harness import (
    DATA,
    best_times,
    cpu_times,
    duration,
    lines,
    main,
    median_runs,
    report,
    report_speedup,
    require_equal,
    run,
)

FOLDER = DATA / "wmt22" / "de-en"
REFERENCE = FOLDER / "ref.A.txt"
SYSTEM = FOLDER / "systems" / "Online-A.txt"
CHINESE = DATA / "wmt22" / "en-zh"


def sacrebleu_metric(kind: str, **options: Any) -> Any:
    """A new metric, whose tokenisers have forgotten the lines that they have split."""
    metric = getattr(sacrebleu, kind)(**options)
    tokenizer = getattr(metric, "tokenizer", None)
    for own in (tokenizer, getattr(tokenizer, "_post_tokenizer", None)):
        getattr(type(own).__call__, "cache_clear", lambda: None)()
    return metric


def in_process() -> None:
    german = lines(SYSTEM), lines(REFERENCE)
    chinese = lines(CHINESE / "systems" / "Online-W.txt"), lines(CHINESE / "ref.A.txt")

    def ours(spec: str, outputs: list[str], references: list[str]) -> float:
        return mtgauge.score(outputs, references, spec).score

    def theirs(kind: str, options: Any, outputs: list[str], references: list[str]) -> float:
        return sacrebleu_metric(kind, **options).corpus_score(outputs, [references]).score

    def bleuscore_score(outputs: list[str], references: list[str]) -> float:
        return 100 * bleuscore.compute([[r] for r in references], outputs, max_order=4)["bleu"]

    races = [
        ("bleu", german, "sacreBLEU", partial(theirs, "BLEU", {}), 200),
        ("bleu", german, "bleuscore", bleuscore_score, 10),
        ("chrf", german, "sacreBLEU", partial(theirs, "CHRF", {}), 300),
        ("chrf++", german, "sacreBLEU", partial(theirs, "CHRF", {"word_order": 2}), 200),
        ("ter", german, "sacreBLEU", partial(theirs, "TER", {}), 1100),
        (
            "ter:normalized=true",
            german,
            "sacreBLEU",
            partial(theirs, "TER", {"normalized": True}),
            400,
        ),
        ("bleu:tokenize=zh", german, "sacreBLEU", partial(theirs, "BLEU", {"tokenize": "zh"}), 160),
        (
            "bleu:tokenize=zh",
            chinese,
            "sacreBLEU",
            partial(theirs, "BLEU", {"tokenize": "zh"}),
            160,
        ),
        (
            "bleu:tokenize=intl",
            german,
            "sacreBLEU",
            partial(theirs, "BLEU", {"tokenize": "intl"}),
            60,
        ),
    ]
    for spec, texts, name, peer, target in races:
        rounds = 2 if spec.startswith("ter") else 5
        (seconds, score), (slower, expected) = best_times(
            [partial(ours, spec), peer], texts, rounds
        )
        require_equal(score, expected)
        work = f"`mtgauge.score`, {spec}{', English–Chinese' * (texts is chinese)}"
        report_speedup(work, seconds, name, slower, target)


def small_batches() -> None:
    """The time of one call. sacreBLEU's metric is made once, as our `Scorer` is."""
    texts = [column[:: len(column) // 480][:480] for column in (lines(SYSTEM), lines(REFERENCE))]
    bleu, chrf = mtgauge.Scorer("bleu"), mtgauge.Scorer("chrf")

    def in_calls(size: int, call: Any, outputs: list[str], references: list[str]) -> list[Any]:
        starts = range(0, len(outputs), size)
        return [call(outputs[at : at + size], references[at : at + size]) for at in starts]

    def sentences(kind: str, outputs: list[str], references: list[str]) -> list[list[float]]:
        metric = sacrebleu_metric(kind, **({"effective_order": True} if kind == "BLEU" else {}))
        pairs = zip(outputs, references, strict=True)
        return [[metric.sentence_score(output, [goal]).score for output, goal in pairs]]

    def our_score(outputs: list[str], references: list[str]) -> Any:
        return mtgauge.score(outputs, references, "bleu").segments

    def fastchrf_scores(outputs: list[str], references: list[str]) -> list[float]:
        matrices = fastchrf.pairwise_chrf([[text] for text in outputs], [[r] for r in references])
        return [matrix[0][0] for matrix in matrices]

    races = [
        ("`mtgauge.score`, bleu", our_score, 1, "sacreBLEU", partial(sentences, "BLEU"), 1),
        ("`Scorer`, bleu", bleu, 1, "sacreBLEU", partial(sentences, "BLEU"), 3),
        ("`Scorer`, chrf", chrf, 1, "sacreBLEU", partial(sentences, "CHRF"), 10),
        ("`Scorer`, chrf", chrf, 1, "fastchrf", partial(in_calls, 1, fastchrf_scores), 1),
        ("`Scorer`, bleu", bleu, 16, "sacreBLEU", partial(sentences, "BLEU"), 15),
        ("`Scorer`, chrf", chrf, 16, "sacreBLEU", partial(sentences, "CHRF"), 50),
        ("`Scorer`, chrf", chrf, 16, "fastchrf", partial(in_calls, 16, fastchrf_scores), 1),
    ]
    for work, call, size, name, peer, target in races:
        (ours, found), (theirs, expected) = best_times(
            [partial(in_calls, size, call), peer], texts, 5
        )
        require_equal(np.abs(np.concatenate(found) - np.concatenate(expected)).max(), 0)
        calls = len(texts[0]) / size
        report_speedup(f"{work}, {size} a call", ours / calls, name, theirs / calls, target)

    def corpus_score(outputs: list[str], references: list[str]) -> float:
        return 100 * bleuscore.compute([[r] for r in references], outputs, max_order=4)["bleu"]

    # bleuscore has no sentence scores with sacreBLEU's smoothing, so each batch is a corpus.
    works = [mtgauge.Scorer("bleu:smooth=none").corpus_score, corpus_score]
    (ours, found), (theirs, expected) = best_times(
        [partial(in_calls, 16, w) for w in works], texts, 5
    )
    require_equal(np.abs(np.subtract(found, expected)).max(), 0)
    calls = len(texts[0]) / 16
    report_speedup(
        "`Scorer.corpus_score`, bleu, 16 a call", ours / calls, "bleuscore", theirs / calls, 1
    )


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
    warnings.simplefilter("ignore", mtgauge.InputWarning)
    main(in_process, small_batches, paragraphs, compare, start_up, many_lines, long_line)
