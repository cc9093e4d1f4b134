"""Writing a report, and reading its page in the browser."""

import csv
from pathlib import Path

import mtgauge
from support import EXAMPLE, lines

REFERENCES, SOURCES = lines(EXAMPLE / "reference.txt"), lines(EXAMPLE / "source.txt")
SYSTEMS = {path.stem: lines(path) for path in sorted((EXAMPLE / "systems").iterdir())}
# 25 systems with long names, by what tells them apart. Each drops one word in so many.
SHORT = [f"lr{rate}e-4-seed{seed}" for rate in (1, 3, 5, 7, 9) for seed in "ABCDE"]
LONG = {
    f"transformer-big-en-de-finetuned-{name}-beam5-avg": [
        " ".join(word for at, word in enumerate(text.split(), line) if at % (n + 2))
        for line, text in enumerate(REFERENCES)
    ]
    for n, name in enumerate(SHORT)
}


def report(path, systems, references, **options):
    mtgauge.write_report(mtgauge.compare(systems, mtgauge.Corpus(references, **options)), path)
    return path


def cell(page, section, row, column):
    table = page.locator(f"#{section} table:visible").first
    position = table.locator("thead th").all_inner_texts().index(column)
    found = table.locator("tr").filter(has=page.get_by_role("rowheader", name=row, exact=True))
    return found.locator("th, td").nth(position)


def on_page(page):
    return page.locator("#list > li").evaluate_all("all => all.map(i => +i.dataset.segment)")


def shown(page):
    """The numbers of the segments in the browser, over all its pages."""
    numbers = []
    while True:
        numbers += on_page(page)
        if not page.locator("#next").is_visible() or page.locator("#next").is_disabled():
            return numbers
        page.click("#next")


def downloaded(page, button):
    """The rows of the CSV file that a button gives."""
    with page.expect_download() as download:
        button.click()
    with Path(download.value.path()).open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))
