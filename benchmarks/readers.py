"""Reading XLIFF and spreadsheets, beside the bare library's parse of the same file."""

import csv
import tempfile
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path
from xml.sax.saxutils import escape

import xlsxwriter

from harness import DATA, duration, lines, main, median_runs, report

FOLDER = DATA / "wmt22" / "de-en"
SIZES = (25_000, 100_000)

# Each prints the CPU seconds of reading alone, after its imports.
_TIMED = """
import sys, time
{}
start = time.process_time()
result = {}
print(time.process_time() - start)
"""
_OURS = _TIMED.format(
    "import charset_normalizer, pycld2\n"
    "from mtgauge.io import workbook\n"
    "from mtgauge.testsets import assembly, files, table, xliff",
    "files.read_inputs([], test_set=sys.argv[1])",
)
Rows = list[tuple[str, str, str]]


def _rows(count: int) -> Rows:
    """Numbered, so that a workbook cannot share its strings."""
    pairs = zip(lines(FOLDER / "source.txt"), lines(FOLDER / "ref.A.txt"), strict=True)
    return [
        (f"s{n}", f"{a} {n}", f"{b} {n}") for n, (a, b) in enumerate(islice(cycle(pairs), count))
    ]


def _measure(what: str, save: Callable[[Path, Rows], None], peer: str, parse: str) -> None:
    theirs = _TIMED.format(f"import {peer}", parse)
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, str(size)) for size in SIZES]
        for path, size in zip(paths, SIZES, strict=True):
            save(path, _rows(size))
        commands = [("python", "-c", _OURS, path) for path in paths]
        small, large, bare = median_runs([*commands, ("python", "-c", theirs, paths[1])], 3)
    ours, work = float(large.output), f"Read {SIZES[1]:,} segments, {what}"
    ratio = ours / float(bare.output)
    shown = f"{peer} {duration(float(bare.output))}, {bare.megabytes:.0f} MB"
    report(
        work, f"{duration(ours)}, {large.megabytes:.0f} MB", shown, f"{ratio:.1f}× its time",
        "at most 3×", ratio <= 3,
    )  # fmt: skip
    growth = ours / float(small.output), large.megabytes / small.megabytes
    shown = f"{duration(float(small.output))}, {small.megabytes:.0f} MB"
    result = "{:.1f}× the time, {:.1f}× the memory for 4× the size".format(*growth)
    report(f"The same, {SIZES[0]:,} segments", shown, "", result, "under 5×", max(growth) < 5)


def xliff() -> None:
    _measure_xliff("XLIFF", '<trans-unit id="{}">\n<source>{}</source>\n<target>{}</target>\n')


def tagged_xliff() -> None:
    texts = '<source><g id="1">{}</g></source>\n<target><g id="1">{}</g></target>\n'
    _measure_xliff("XLIFF with a tag pair in every text", f'<trans-unit id="{{}}">\n{texts}')


def _measure_xliff(what: str, unit: str) -> None:
    def save(path: Path, rows: Rows) -> None:
        body = "".join(unit.format(*map(escape, row)) + "</trans-unit>\n" for row in rows)
        root = '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">'
        path.write_text(f"{root}<file><body>{body}</body></file></xliff>", encoding="utf-8")

    _measure(what, save, "lxml.etree", "lxml.etree.parse(sys.argv[1])")


def excel() -> None:
    def save(path: Path, rows: Rows) -> None:
        with xlsxwriter.Workbook(path, {"strings_to_formulas": False}) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate([("id", "source", "reference"), *rows]):
                sheet.write_row(number, 0, row)

    parse = "python_calamine.load_workbook(sys.argv[1]).get_sheet_by_index(0).to_python()"
    _measure("Excel", save, "python_calamine", parse)


def comma_separated() -> None:
    def save(path: Path, rows: Rows) -> None:
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("id", "source", "reference"), *rows])

    _measure(
        "CSV", save, "csv", "list(csv.reader(open(sys.argv[1], encoding='utf-8', newline='')))"
    )


if __name__ == "__main__":
    main(xliff, tagged_xliff, excel, comma_separated)
