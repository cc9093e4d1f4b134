"""All checks on software strings with a large glossary, beside release 0.1."""

import os
import random
import shutil
import subprocess
import sys
import tarfile
import tempfile
from io import BytesIO
from pathlib import Path

import mtgauge._core
from harness import DATA, duration, lines, main, report

FOLDER = DATA / "wmt22" / "de-en"
RELEASE = "a7f39c2"
STRINGS, TERMS = 100_000, 50_000
PLACEHOLDERS = ["", "", "%s", "%1$s: %2$d", "{name}", "{n, plural, one {# km} other {# km}}"]


def _save(folder: Path, strings: int, terms: int) -> list[str]:
    """Write strings of up to eight words, and terms of one to three from the same sentences."""
    rng = random.Random(0)
    pairs = zip(lines(FOLDER / "source.txt"), lines(FOLDER / "ref.A.txt"), strict=True)
    words = [[[w for w in text.split() if w.isalpha()] or ["a"] for text in own] for own in pairs]
    rows, glossary = [], {}
    for n in range(strings):
        placeholder, length = rng.choice(PLACEHOLDERS), rng.randint(2, 8)
        rows.append([f"{' '.join(side[:length])} {placeholder} {n}" for side in rng.choice(words)])
    while len(glossary) < terms:
        sides, length = rng.choice(words), rng.randint(1, 3)
        source, target = (" ".join(rng.choices(side, k=length)) for side in sides)
        glossary[source] = target
    for name, texts in zip(("source", "output"), zip(*rows, strict=True), strict=True):
        (folder / name).write_text("\n".join(texts), encoding="utf-8")
    entries = "".join(f"{source},{target}\n" for source, target in glossary.items())
    (folder / "terms.csv").write_text(f"de,en\n{entries}", encoding="utf-8")
    return ["errors", "output", "-s", "source", "-l", "de-en", "--glossary", "terms.csv"]


def _seconds(folder: Path, arguments: list[str], source: Path | None = None) -> float:
    """Give the CPU time of a run with all its processes: release 0.1 checks in a second one."""
    # Without `site`, an editable install cannot put itself before the old source.
    path = os.pathsep.join([str(source or Path(mtgauge.__file__).parents[1]), *sys.path])
    command = [sys.executable, *["-S"] * bool(source), "-m", "mtgauge", *arguments, "-o", "result"]
    before = os.times()
    subprocess.run(
        command, cwd=folder, env=os.environ | {"PYTHONPATH": path}, capture_output=True, check=True
    )
    after = os.times()
    return sum(after[2:4]) - sum(before[2:4])


def checks() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        command = ["git", "archive", RELEASE, "src"]
        archive = subprocess.check_output(command, cwd=Path(__file__).parents[1])
        with tarfile.open(fileobj=BytesIO(archive)) as files:
            files.extractall(folder, filter="data")
        shutil.copy(mtgauge._core.__file__, folder / "src" / "mtgauge")
        small = _seconds(folder, _save(folder, STRINGS // 4, TERMS // 4))
        arguments = _save(folder, STRINGS, TERMS)
        ours, theirs = _seconds(folder, arguments), _seconds(folder, arguments, folder / "src")
    report(
        f"All checks, {STRINGS:,} strings and {TERMS:,} terms", duration(ours),
        f"release 0.1 {duration(theirs)}", f"{ours / theirs:.2f}× its time", "at most 1.3×",
        ours <= 1.3 * theirs,
    )  # fmt: skip
    result = f"{ours / small:.1f}× the time for 4× the size"
    report("A quarter of both", duration(small), "", result, "under 5×", ours < 5 * small)


if __name__ == "__main__":
    main(checks)
