"""Meta-evaluation: its speed beside a loop over SciPy, and what `estimate` saves."""

import tempfile
import warnings
from pathlib import Path

import numpy as np
from scipy import stats

import mtgauge
from harness import DATA, cpu_times, duration, lines, main, report, require_equal, run
from mtgauge import meta
from mtgauge.stats.pair_agreement import Pairs, accuracies, tie_threshold

WMT23 = DATA / "meta" / "wmt23-en-de"
EDITS = DATA / "post-edits"
SYSTEMS, METRICS, RESAMPLES = 15, 6, 1000
DRAWS = 400


def invented(segments: int) -> np.ndarray:
    """People's scores, with ties, and then each metric's: [side, system, segment]."""
    sides = np.random.default_rng(0).normal(size=(1 + METRICS, SYSTEMS, segments))
    sides[1:] += sides[0]
    sides[0] = (50 + 10 * sides[0]).round()
    return sides


def calibration() -> None:
    human, metric, *_ = invented(2000)

    def calibrated() -> float:
        pairs = Pairs.among(human)
        differences = pairs.differences(metric)
        return accuracies(pairs, differences, tie_threshold(pairs, differences), 2000).mean()

    [(seconds, _)] = cpu_times([calibrated], 5)
    report("Exact tie calibration, 15 × 2,000", duration(seconds), "", "", "1 s", seconds < 1)


def correlate() -> None:
    """The peer does three of our seventeen measures, and is timed on a sample of its resamples."""
    sides, seconds = invented(8000), {}
    with tempfile.TemporaryDirectory() as folder:
        for segments in (2000, 8000):
            human = _table(Path(folder, "human.tsv"), ["score"], sides[:1, :, :segments])
            names = [f"m{n}" for n in range(METRICS)]
            scores = _table(Path(folder, "scores.tsv"), names, sides[1:, :, :segments])
            options = "--human", human, "--scores", scores, "--resamples", RESAMPLES
            seconds[segments] = run("mtgauge", "meta", "correlate", *options).seconds

    def one_resample() -> None:
        drawn = sides[:, :, np.random.default_rng(0).integers(2000, size=2000)]
        for metric in drawn[1:]:
            for measure in (stats.pearsonr, stats.spearmanr, stats.kendalltau):
                measure(metric.ravel(), drawn[0].ravel())

    [(each, _)] = cpu_times([one_resample], 3)
    ours, growth = seconds[2000], seconds[8000] / seconds[2000]
    work = "`meta correlate`, 6 metrics, 15 × 2,000, 1,000 resamples"
    peer = f"SciPy, pooled only, {duration(each * RESAMPLES)}"
    report(work, duration(ours), peer, f"{each * RESAMPLES / ours:.0f}×", "20 s", ours < 20)
    work = "The same on 4 times the segments"
    report(work, duration(seconds[8000]), "", f"{growth:.1f}× the time", "5×", growth < 5)


def _table(path: Path, names: list[str], sides: np.ndarray) -> Path:
    rows = [
        "\t".join([f"s{system}", str(segment + 1), *map(str, sides[:, system, segment])])
        for system, segment in np.ndindex(sides.shape[1:])
    ]
    path.write_text("\n".join(["\t".join(["system", "segment", *names]), *rows]))
    return path


def wmt23() -> None:
    options = [
        *("--scores", WMT23 / "metric-segment-scores.tsv", "--human", WMT23 / "human.tsv"),
        *("--documents", WMT23 / "documents.tsv", "-s", WMT23 / "source.txt"),
    ]
    seconds = run("mtgauge", "meta", "correlate", *options, "--resamples", RESAMPLES).seconds
    report("`meta correlate`, 6 metrics, WMT23", duration(seconds), "", "", "20 s", seconds < 20)
    seconds = run("mtgauge", "meta", "fit", *options).seconds
    report("`meta fit`, 6 metrics, WMT23", duration(seconds), "", "", "", True)


def saving() -> None:
    """Random samples of WMT23's rated segments, against the mean of them all."""
    warnings.simplefilter("ignore", mtgauge.InputWarning)
    tables = mtgauge.load(scores=[WMT23 / "human.tsv", WMT23 / "metric-segment-scores.tsv"]).scores
    rated = np.flatnonzero(~tables["score"]["AIRC"].missing)
    human, comet = (
        {
            name: np.array(scores.segments, dtype=float)[rated]
            for name, scores in tables[key].items()
        }
        for key in ("score", "COMET")
    )
    require_equal(human["AIRC"].mean(), -14.227826086956528)
    sources = np.array(lines(WMT23 / "source.txt"))[rated].tolist()
    documents = np.unique(np.array(lines(WMT23 / "documents.tsv"))[rated], return_inverse=True)[1]
    random = np.random.default_rng(0)
    by_segment = np.arange(len(rated))
    for units, count in ((by_segment, 50), (by_segment, 100), (documents, 10), (documents, 40)):
        corpus, rows = mtgauge.Corpus(sources=sources, documents=units), []
        for _ in range(DRAWS):
            kept = random.permutation(units.max() + 1)[units] < count
            sample = {name: np.where(kept, values, np.nan) for name, values in human.items()}
            for s in meta.estimate({}, corpus, human=sample, scores={"COMET": comet}).systems:
                mean = human[s.system].mean()
                errors = (s.score - mean) ** 2, (s.sample_score - mean) ** 2
                rows.append((s.interval[0] <= mean <= s.interval[1], *errors, s.saved))
        covered, helped, alone, claimed = np.mean(rows, axis=0)
        size = count * len(rated) / (units.max() + 1)
        needed = 1 / (helped / alone * (1 / size - 1 / len(rated)) + 1 / len(rated))
        kind = "documents" if units is documents else "segments"
        work = f"`meta estimate`, {count} of {units.max() + 1} {kind} rated"
        saved = f"saves {needed - size:.0f} a system, and says {claimed:.0f}"
        target, highest = (
            ("95% or a little more", 0.99) if units is documents else ("about 95%", 0.97)
        )
        report(work, f"covers {covered:.1%}", "", saved, target, 0.93 < covered < highest)


def confidence() -> None:
    options = [
        *(EDITS / "dev.mt", "-s", EDITS / "dev.src", "--post-edit", EDITS / "dev.pe"),
        *("--log-probs", EDITS / "word_probas.dev.roen", "--tokens", EDITS / "mt.dev.roen"),
    ]
    seconds = run("mtgauge", "confidence", "train", *options).seconds
    report("`confidence train`, 1,000 segments, 5 folds", duration(seconds), "", "", "", True)


if __name__ == "__main__":
    main(calibration, correlate, wmt23, saving, confidence)
