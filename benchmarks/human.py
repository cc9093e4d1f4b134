"""Ranking by human judgments: the public sets beside SciPy's import, and a million judgments."""

import tempfile
from pathlib import Path

import numpy as np

from harness import DATA, duration, main, median_runs, report, run

RANK = ("mtgauge", "human", "rank")
ESA23, ESA24 = DATA / "esa/wmt23-en-de-esa1", DATA / "esa/wmt24-en-hi"
RANKINGS = DATA / "ranking/wmt16-de-en/wmt16.deu-eng.csv"
SETS = {
    "MQM, TED": [DATA / "mqm/ted-en-de/mqm_ted_ende.tsv"],
    "MQM, three raters": [DATA / "mqm/sxs23-en-de/ratings.tsv"],
    "DA": [DATA / "da/wmt21-xh-zu/ad-good-raw.csv", "-l", "xh-zu", "--procedure", "wmt21-da"],
    "DA+SQM": [*DATA.glob("da-sqm/wmt-slt23/*.csv"), "--procedure", "appraise"],
    "ESA, WMT23": [ESA23 / "240315rc5ESA.scores.csv", "--items", ESA23 / "items.tsv"],
    "ESA, WMT24": [
        *(ESA24 / "wave2.csv", "--documents", ESA24 / "documents.tsv"),
        *("--procedure", "wmt24-esa"),
    ],
    "rankings": [RANKINGS],
}


def public_sets() -> None:
    commands = [("python", "-c", "import scipy.stats"), *((*RANK, *a) for a in SETS.values())]
    scipy, *runs = median_runs(commands, 3)
    name, slowest = max(zip(SETS, runs, strict=True), key=lambda item: item[1].seconds)
    factor = slowest.seconds / scipy.seconds
    peer = f"`import scipy.stats` {duration(scipy.seconds)}"
    work = f"`human rank`, slowest of {len(SETS)} sets ({name})"
    report(work, duration(slowest.seconds), peer, f"{factor:.1f}× as long", "3×", factor < 3)


def trueskill() -> None:
    seconds = run(*RANK, RANKINGS, "--procedure", "trueskill").seconds
    report("TrueSkill, 1,000 runs", duration(seconds), "", "", "60 s", seconds < 60)


def _write(path: Path, judgments: int, layout: str) -> Path:
    """Ten systems, with two raters for each output."""
    scores = np.random.default_rng(0).integers(0, 101, judgments).tolist()
    with path.open("w") as file:
        file.write("system,segment,rater,score\n" if layout == "table" else "")
        for n, score in enumerate(scores):
            system, segment, rater = f"system{n % 10}", n // 20 + 1, f"rater{n // 10 % 200}"
            if layout == "table":
                file.write(f"{system},{segment},{rater},{score}\n")
            else:
                place = f"{segment},TGT,eng,deu,{score},document{segment // 10},False,[]"
                file.write(f"{rater},{system},{place},{1.7e9 + n:.3f},{1.7e9 + n + 9.5:.3f}\n")
    return path


def a_million() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for layout in ("table", "Appraise"):
            tenth, whole = (
                run(*RANK, _write(Path(folder, "in.csv"), n, layout)) for n in (10**5, 10**6)
            )
            growth = whole.seconds / tenth.seconds
            report(
                f"`human rank`, a million judgments ({layout})",
                f"{duration(whole.seconds)}, {whole.megabytes:.0f} MB",
                f"a tenth of them {duration(tenth.seconds)}",
                f"{growth:.1f}× as long",
                "linear, 1 GB",
                growth < 13 and whole.megabytes < 1000,
            )


if __name__ == "__main__":
    main(public_sets, trueskill, a_million)
