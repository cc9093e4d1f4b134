"""The HTML report beside compare-mt, the page in Chromium, and the checks' rates on references."""

import shutil
import statistics
import tempfile
import time
import warnings
from pathlib import Path

from playwright.sync_api import sync_playwright

import mtgauge
from harness import DATA, duration, lines, main, median_runs, report, report_speedup, run

FOLDER = DATA / "wmt22" / "de-en"
SYSTEMS = sorted((FOLDER / "systems").iterdir())
FIVE = [path for path in SYSTEMS if path.stem.startswith("Online")]

# From a click or a keystroke until the next frame has been drawn.
_ANSWER_TIMES = """async () => {
  const search = document.querySelector("[name=search]");
  const typing = ["the", "e", ""].map(text => () => {
    search.value = text;
    search.dispatchEvent(new Event("input", {bubbles: true}));
  });
  const figures = [...document.querySelectorAll("[data-selection]")].filter((_, n) => n % 40 == 0);
  const times = [];
  for (const act of [...typing, ...figures.map(figure => () => figure.click())]) {
    const start = performance.now();
    act();
    await new Promise(done => requestAnimationFrame(() => setTimeout(done)));
    times.push((performance.now() - start) / 1000);
  }
  return times;
}"""


def _command(systems: list[Path], page: Path, folder: Path = FOLDER) -> list[object]:
    files = ["-r", folder / "ref.A.txt", "-s", folder / "source.txt", "-l", "de-en"]
    return ["mtgauge", "compare", *systems, *files, "--report", page]


def writing() -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        peer = ["compare-mt", FOLDER / "ref.A.txt", *FIVE, "--output_directory", scratch / "peer"]
        ours, theirs = median_runs([_command(FIVE, scratch / "r.html"), peer], 3)
        report_speedup("The report, 5 systems", ours.seconds, "compare-mt", theirs.seconds, 4)
        for path in (*FIVE, FOLDER / "ref.A.txt", FOLDER / "source.txt"):
            (scratch / path.name).write_bytes(path.read_bytes() * 10)
        large = run(*_command([scratch / path.name for path in FIVE], scratch / "r.html", scratch))
    slower, larger = large.seconds / ours.seconds, large.megabytes / ours.megabytes
    report(
        "The same, ten times the segments",
        f"{duration(large.seconds)}, {large.megabytes:.0f} MB",
        "",
        f"{slower:.1f}× the time, {larger:.1f}× the memory",
        "at most 10×, and 500 MB",
        max(slower, larger) <= 10 and large.megabytes < 500,
    )


def page() -> None:
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        path = Path(name, "r.html")
        run(*_command(SYSTEMS, path))
        size = path.stat().st_size / 1e6
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        openings = []
        for _ in range(5):
            tab = browser.new_page()
            start = time.perf_counter()
            tab.goto(path.as_uri())
            tab.wait_for_selector("#list > li")
            openings.append(time.perf_counter() - start)
        opening, slowest = statistics.median(openings), max(tab.evaluate(_ANSWER_TIMES))
        browser.close()
    report("The report's size, 9 systems", f"{size:.1f} MB", "", "", "6 MB", size < 6)
    report("Until it is usable in Chromium", duration(opening), "", "", "2 s", opening < 2)
    report("The slowest filter or search", duration(slowest), "", "", "200 ms", slowest < 0.2)


def false_alarms() -> None:
    rates: dict[str, list[str]] = {}
    folders = [*sorted((DATA / "wmt22").glob("*-*")), DATA / "wmt24" / "en-de"]
    for folder in folders:
        references = {path.stem: lines(path) for path in sorted(folder.glob("ref.*.txt"))}
        sources = lines(folder / "source.txt")
        with warnings.catch_warnings(action="ignore"):
            found = mtgauge.errors(references, None, sources, folder.name).systems.values()
        for check in next(iter(found)).findings:
            shares = [f"{100 * len(f.findings[check]) / len(sources):.1f}" for f in found]
            rates.setdefault(check, []).append(" / ".join(shares))
    print(f"\n| Check | {' | '.join(f'{f.parent.name} {f.name}' for f in folders)} |")
    print("| --- " * (len(folders) + 1) + "|")
    for check, shares in rates.items():
        print(f"| `{check}` | {' | '.join(shares)} |")


if __name__ == "__main__":
    main(writing, page, false_alarms)
