"""Pairwise scores beside fastchrf; minimum error rate training; the phrase-based decoder."""

import json
import tempfile
from functools import partial
from pathlib import Path
from random import Random

import fastchrf
import numpy as np

import mtgauge
from harness import (
    DATA,
    cpu_times,
    duration,
    lines,
    main,
    report,
    report_speedup,
    require_equal,
    run,
)

WMT = DATA / "wmt22" / "de-en"


def pools(count: int, size: int) -> list[list[str]]:
    """Distinct candidates as sampling gives them: each spliced from the systems' outputs."""
    systems = [lines(path) for path in sorted((WMT / "systems").iterdir())]
    random, result = Random(1), []
    for outputs in zip(*systems, strict=True):
        texts = [output.split() for output in outputs]
        if min(len(set(words)) for words in texts) < 14:  # too short to vary this much
            continue
        vocabulary = [word for words in texts for word in words]
        pool: dict[str, None] = {}
        while len(pool) < size:
            front, back = random.choices(texts, k=2)
            cut = random.randrange(len(front))
            words = front[:cut] + back[cut:]
            words[random.randrange(len(words))] = random.choice(vocabulary)
            pool[" ".join(words)] = None
        result.append(list(pool))
        if len(result) == count:
            break
    return result


def pairwise() -> None:
    texts = pools(20, 256)

    def ours(metric: str) -> list[np.ndarray]:
        return [mtgauge.pairwise(pool, metric) for pool in texts]

    [(exact, expected)] = cpu_times([partial(fastchrf.pairwise_chrf, texts, texts)], 1)
    approximate = partial(fastchrf.aggregate_chrf, texts, texts)
    (chrf, matrices), (bleu, _), (rough, _) = cpu_times(
        [partial(ours, "chrf"), partial(ours, "bleu"), approximate], 5
    )
    require_equal(np.abs(np.array(matrices) - expected).max(), 0)
    work = "`mtgauge.pairwise`, {}, 20 pools of 256"
    report_speedup(work.format("chrF"), chrf, "fastchrf, exact", exact, 200)
    report_speedup(work.format("chrF"), chrf, "fastchrf, approximate", rough, 1)
    report(work.format("BLEU"), duration(bleu), "", "", "", True)


def memory() -> None:
    for count, size in ((4, 1024), (500, 128)):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "samples.txt")
            path.write_text("".join(f"{t}\n" for pool in pools(count, size) for t in pool), "utf-8")
            seconds, megabytes, _ = run("mtgauge", "mbr", path, "-n", size)
        work = f"`mtgauge mbr`, {count:,} pools of {size:,}"
        report(work, duration(seconds), "", f"{megabytes:.0f} MB", "200 MB", megabytes < 200)


def tune() -> None:
    """Each feature is a little of the candidate's quality, and much noise."""
    texts, random = pools(500, 101) * 2, np.random.default_rng(1)
    references, texts = [pool[0] for pool in texts], [pool[1:] for pool in texts]
    loadings, scales = random.normal(size=14), np.exp(random.normal(size=14))
    with tempfile.TemporaryDirectory() as folder:
        nbest, reference = Path(folder, "nbest.txt"), Path(folder, "reference.txt")
        reference.write_text("".join(f"{text}\n" for text in references), "utf-8")
        with nbest.open("w", encoding="utf-8") as stream:
            for segment, pool in enumerate(texts):
                quality = mtgauge.pairwise(pool, references=references[segment]) / 40
                rows = scales * (quality * loadings + random.normal(size=(len(pool), 14)))
                for text, row in zip(pool, rows, strict=True):
                    values = " ".join(f"{value:.5f}" for value in row)
                    print(f"{segment} ||| {text} ||| F= {values} ||| {row.sum():.5f}", file=stream)
        seconds, _, output = run("mtgauge", "tune", nbest, "-r", reference, "--format", "json")
    gain = "BLEU {before:.1f} to {after:.1f}".format(**json.loads(output))
    work = "`mtgauge tune`, 1,000 × 100 × 14, 20 restarts"
    report(work, duration(seconds), "", gain, "30 s", seconds < 30)


def decode() -> None:
    model = DATA / "moses" / "model"
    seconds, _, _ = run("mtgauge", "smt", "decode", model / "moses.ini", model / "to-translate.txt")
    report("`mtgauge smt decode`, 5 sentences", duration(seconds), "", "", "10 s", seconds < 10)


if __name__ == "__main__":
    main(pairwise, memory, tune, decode)
