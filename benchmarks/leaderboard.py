"""A leaderboard of many language pairs, beside one pair's `compare`."""

import csv
import tempfile
from pathlib import Path

import numpy as np

from harness import DATA, duration, lines, main, median_runs, report

WMT22 = DATA / "wmt22/de-en"
SYSTEMS, SEGMENTS = 20, 1000
SOURCES = (
    "af bg ca cs da de el es et fi fr ga hr hu is it lt lv mk nl pl pt ro ru sk sl sq sv tr uk"
)
PAIRS = [f"{source}-en" for source in SOURCES.split()]


def write_study(folder: Path, pairs: list[str]) -> None:
    """Write folders and one table. Each system mixes WMT22's, in proportions of its own."""
    real = np.array([lines(path) for path in sorted((WMT22 / "systems").iterdir())], dtype=object)
    reference = np.array(lines(WMT22 / "ref.A.txt"), dtype=object)
    generator = np.random.default_rng(0)
    names = ["reference", *(f"system-{n}" for n in range(SYSTEMS))]
    shares = generator.dirichlet(np.ones(len(real)), SYSTEMS)
    with (folder / "table.csv").open("w", encoding="utf-8", newline="") as stream:
        table = csv.writer(stream)
        table.writerow(["lp", *names])
        for pair in pairs:
            kept = generator.permutation(len(reference))[:SEGMENTS]
            mixed = (real[generator.choice(len(real), SEGMENTS, p=own), kept] for own in shares)
            columns = [reference[kept], *mixed]
            table.writerows([pair, *row] for row in zip(*columns, strict=True))
            (folder / "pairs" / pair).mkdir(parents=True)
            for name, texts in zip(names, columns, strict=True):
                text = "".join(f"{line}\n" for line in texts)
                (folder / "pairs" / pair / f"{name}.txt").write_text(text, encoding="utf-8")


def many_pairs() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        many, few = Path(scratch, "many"), Path(scratch, "few")
        for folder, pairs in ((many, PAIRS), (few, PAIRS[:10])):
            folder.mkdir()
            write_study(folder, pairs)
        first = many / "pairs" / PAIRS[0]
        commands = [["compare", first, "-r", first / "reference.txt"]]
        commands += [["leaderboard", folder / "pairs"] for folder in (many, few)]
        commands += [["leaderboard", "-t", folder / "table.csv"] for folder in (many, few)]
        one, *runs = median_runs([["mtgauge", *command] for command in commands], 3)
    for layout, (thirty, ten) in {"folders": runs[:2], "one table": runs[2:]}.items():
        work = f"30 pairs of {SYSTEMS} systems, {layout}"
        ours = f"{duration(thirty.seconds)}, {thirty.megabytes:.0f} MB"
        for peer, run, most in (("one pair's compare", one, 20), ("10 pairs", ten, 3.3)):
            factor = thirty.seconds / run.seconds
            theirs = f"{peer} {duration(run.seconds)}, {run.megabytes:.0f} MB"
            report(work, ours, theirs, f"{factor:.1f}× as long", f"at most {most}×", factor <= most)


if __name__ == "__main__":
    main(many_pairs)
