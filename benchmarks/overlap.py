"""The overlap metrics beyond BLEU, chrF and TER, beside jiwer, werx, NLTK, cer and sacreBLEU."""

import json
import os
import shutil
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import cer
import jiwer
import sacrebleu
import werx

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
)
from mtgauge.metrics.resources.wordnet import find_wordnet

REFERENCE = DATA / "wmt22" / "de-en" / "ref.A.txt"
SYSTEM = REFERENCE.parent / "systems" / "Online-A.txt"

NLTK_METEOR = """
import sys
from nltk.translate.meteor_score import meteor_score
outputs, references = (open(path, encoding="utf-8").readlines() for path in sys.argv[1:])
scores = [meteor_score([r.split()], h.split()) for h, r in zip(outputs, references)]
print(100 * sum(scores) / len(scores))
"""


def texts() -> tuple[list[str], list[str]]:
    """With plain single spaces, as jiwer splits at no others."""
    outputs, references = (
        [" ".join(line.split()) for line in lines(p)] for p in (SYSTEM, REFERENCE)
    )
    return outputs, references


def our_score(outputs: list[str], references: list[str], metric: str) -> float:
    with warnings.catch_warnings(action="ignore"):  # METEOR says which stages it has
        return mtgauge.score(outputs, references, metric).score


def edit_rates() -> None:
    outputs, references = texts()
    words = [[line.split() for line in side] for side in (outputs, references)]
    peers = [
        ("wer", "jiwer", lambda: 100 * jiwer.wer(references, outputs), 10),
        ("wer", "werx", lambda: 100 * werx.wer(references, outputs), 1),
        ("cer", "jiwer", lambda: 100 * jiwer.cer(references, outputs), 1),
        ("character", "cer", lambda: 100 * cer.calculate_cer_corpus(*words)["mean"], 10),
    ]
    for metric, name, peer, target in peers:
        ours = partial(our_score, outputs, references, metric)
        race(f"`mtgauge.score`, {metric}", ours, name, peer, target, 3)


def meteor() -> None:
    """Whole processes, which load the same WordNet."""
    wordnet = find_wordnet() or sys.exit("This needs WordNet. Run: mtgauge wordnet fetch")
    ours = ["mtgauge", "score", SYSTEM, "-r", REFERENCE, "--format", "json", "-m"]
    with tempfile.TemporaryDirectory() as folder:
        _install_for_nltk(Path(wordnet), Path(folder, "corpora"))
        os.environ["NLTK_DATA"] = folder
        commands = [[*ours, "meteor"], [*ours, "meteor:variant=nltk"]]
        default, variant, peer = median_runs(
            [*commands, ["python", "-c", NLTK_METEOR, SYSTEM, REFERENCE]], 3
        )
    require_equal(json.loads(variant.output)["scores"][0]["score"], float(peer.output))
    for spec, result in (("meteor", default), ("meteor:variant=nltk", variant)):
        report_speedup(f"`mtgauge score -m {spec}`", result.seconds, "NLTK", peer.seconds, 10)


def _install_for_nltk(wordnet: Path, corpora: Path) -> None:
    corpora.mkdir()
    if wordnet.is_file():
        shutil.copy(wordnet, corpora / "wordnet.zip")
        return
    # Debian's package lacks two files that NLTK opens and METEOR has no use for.
    copy = shutil.copytree(wordnet, corpora / "wordnet", ignore_dangling_symlinks=True)
    (copy / "index.sense").touch()
    (copy / "lexnames").write_text("".join(f"{n:02} file{n} 0\n" for n in range(45)))


def beside_chrf() -> None:
    outputs, references = texts()
    metrics = ["ngram", "per", "meteor", "meteor:variant=2005", "terp", "hyter", "nist", "ribes"]
    metrics += ["eed", "gtm"]
    works = [partial(our_score, outputs, references, metric) for metric in metrics]
    *ours, (peer, _) = cpu_times(
        [*works, lambda: sacrebleu.CHRF().corpus_score(outputs, [references])], 3
    )
    for metric, (seconds, _) in zip(metrics, ours, strict=True):
        report_speedup(f"`mtgauge.score`, {metric}", seconds, "sacreBLEU's chrF", peer, 0.5)


def network() -> None:
    """Forty places with two words each make 1.1 × 10^12 paths."""
    reference = " ".join(f"{{a{n} | b{n}}}" for n in range(40))
    output = " ".join(f"{'abx'[n % 3]}{n}" for n in range(40))
    for spec in ("hyter", "hyter:window=4"):
        [(seconds, score)] = cpu_times([partial(our_score, [output], [reference], spec)], 3)
        require_equal(score, 100 * 13 / 40)
        report(f"{spec}, 10^12 paths", duration(seconds), "", "", "0.1 s", seconds < 0.1)


if __name__ == "__main__":
    main(edit_rates, meteor, beside_chrf, network)
