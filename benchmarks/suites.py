"""Test suites: 100,000 rule-based items for five systems, against the bare pattern matching."""

import json
import re
import tempfile
import warnings
from dataclasses import replace
from pathlib import Path

from harness import DATA, cpu_times, duration, lines, main, median_runs, report, require_equal
from mtgauge import InputWarning, suites
from mtgauge.suites import write_suite
from mtgauge.suites.items import Rules, Suite

ITEMS = 100_000
TARGET = 3

Systems = dict[str, list[str]]

# The least that a script must do with the same files: no checks, breakdowns, intervals or tests.
BARE_SCRIPT = """
import functools, json, re, sys
items = [json.loads(line) for line in open(sys.argv[1], encoding="utf-8")]
search = functools.cache(lambda pattern: re.compile(pattern or "^(?!)").search)
rules = [(search(item.get("pass_regex")), search(item.get("fail_regex"))) for item in items]
passed = 0
for path in sys.argv[2:]:
    for (right, wrong), text in zip(rules, open(path, encoding="utf-8")):
        text = text.strip()
        passed += bool(right(text)) > bool(wrong(text))
print(passed)
"""


def repeated(suite: Suite, outputs: list[list[str]], size: int) -> tuple[Suite, Systems]:
    """The items over and over, for five systems. No translation comes twice."""
    count = len(suite.items)
    items = [suite.items[n % count]._replace(id=str(n)) for n in range(size)]
    systems = {
        f"system{s}": [f"{outputs[s % len(outputs)][n % count]} s{s}n{n}" for n in range(size)]
        for s in range(5)
    }
    return replace(suite, items=items), systems


def dfki(size: int) -> tuple[Suite, Systems]:
    """DFKI's patterns and real outputs, without the judged translations, which the peer lacks."""
    folder = DATA / "suites" / "dfki"
    suite = suites.read_suite(folder / "items.json")
    items = [
        item._replace(passes=Rules(regex=item.passes.regex), fails=Rules(regex=item.fails.regex))
        for item in suite.items
    ]
    outputs = [lines(path) for path in sorted(folder.glob("hyp.*.txt"))]
    return repeated(replace(suite, items=items), outputs, size)


def passes(suite: Suite, systems: Systems) -> int:
    re.purge()
    return sum(system.total.passed for system in suites.run(suite, systems).systems)


def bare_passes(rules: list[tuple[str, str]], systems: Systems) -> int:
    re.purge()
    patterns = {pattern for rule in rules for pattern in rule}
    search = {pattern: re.compile(pattern or "^(?!)").search for pattern in patterns}
    searches = [(search[right], search[wrong]) for right, wrong in rules]
    return sum(
        bool(right(text)) > bool(wrong(text))
        for texts in systems.values()
        for (right, wrong), text in zip(searches, texts, strict=True)
    )


def report_ratio(work: str, ours: float, peer: str, theirs: float, target: float = TARGET) -> None:
    ratio = ours / theirs
    peer = f"{peer} {duration(theirs)}"
    report(work, duration(ours), peer, f"{ratio:.1f}× the time", f"≤ {target:g}×", ratio <= target)


def patterns() -> None:
    (suite, systems), tenth = dfki(ITEMS), dfki(ITEMS // 10)
    rules = [(item.passes.regex, item.fails.regex) for item in suite.items]
    works = [lambda: passes(suite, systems), lambda: bare_passes(rules, systems)]
    (ours, passed), (bare, expected), (small, _) = cpu_times([*works, lambda: passes(*tenth)], 3)
    require_equal(passed, expected)
    report_ratio("Suite of 100,000 patterns, 5 systems", ours, "bare `re`", bare)
    report_ratio("The same, against 10,000 items", ours, "mtgauge", small, 12)


def words() -> None:
    own = suites.read_suite("mtgauge-de-en")
    items = [
        item
        for item in own.items
        if item.passes.words and item.fails.words and item.category != "numbers"
    ]
    outputs = [[item.good for item in items], [item.bad[0] for item in items]]
    suite, systems = repeated(replace(own, items=items), outputs, ITEMS)

    def as_pattern(rule: Rules) -> str:
        return r"(?i)\b(?:{})\b".format("|".join(map(re.escape, rule.words)).replace(r"\*", r"\w*"))

    rules = [(as_pattern(item.passes), as_pattern(item.fails)) for item in suite.items]
    works = [lambda: passes(suite, systems), lambda: bare_passes(rules, systems)]
    (ours, passed), (bare, expected) = cpu_times(works, 3)
    require_equal(passed, expected)
    report_ratio("Suite of 100,000 word lists, 5 systems", ours, "bare `re`", bare)


def command() -> None:
    suite, systems = dfki(ITEMS)
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("suite.jsonl", *systems)]
        write_suite(suite, files[0])
        for file, texts in zip(files[1:], systems.values(), strict=True):
            file.write_text("\n".join(texts) + "\n", encoding="utf-8")
        commands = [
            ["mtgauge", "suite", "run", *files, "--format", "json"],
            ["python", "-c", BARE_SCRIPT, *files],
        ]
        ours, bare = median_runs(commands, 3)
    passed = sum(system["passed"] for system in json.loads(ours.output)["systems"])
    require_equal(passed, int(bare.output))
    work = f"`suite run` on those patterns, from files ({ours.megabytes:.0f} MB)"
    report_ratio(work, ours.seconds, "a bare script", bare.seconds)


if __name__ == "__main__":
    warnings.simplefilter("ignore", InputWarning)  # of the many undecided items
    main(patterns, words, command)
