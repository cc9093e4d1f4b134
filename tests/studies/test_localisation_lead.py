"""A localisation lead goes from two engines in five locales to a scorecard, without glue.

The scores are sacreBLEU's. The findings are the faults that were written into the example's files,
and the cards follow from the MQM scoring model by arithmetic.
"""

import csv
import shutil
from pathlib import Path
from xml.etree import ElementTree

import openpyxl
import pytest
import sacrebleu

from support import ROOT

LOCALES = ["de-DE", "fr-CA", "ja-JP", "pt-BR", "pt-PT"]
# The minor, major and critical errors on each form, of 600 words.
ERRORS = {
    "Alpha": [(1, 0, 0), (0, 0, 0), (1, 2, 1), (1, 0, 0), (1, 3, 0)],
    "Beta": [(1, 2, 1), (0, 3, 0), (1, 0, 0), (1, 0, 0), (1, 1, 0)],
}


def targets(path):
    return [element.text for element in ElementTree.parse(path).iterfind(".//{*}target")]


def rows(path, sheet):
    titles, *cells = openpyxl.load_workbook(path)[sheet].values
    return [dict(zip(titles, row, strict=True)) for row in cells]


def save_as_reviewers_do(engine):
    """Put an engine's forms into one workbook, with a sheet for each locale."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for locale in LOCALES:
        sheet = book.create_sheet(locale)
        for row in csv.reader(
            Path(f"reviews/{engine}_{locale}.csv").read_text("utf-8").split("\n")
        ):
            sheet.append([int(cell) if cell.isdecimal() else cell for cell in row])
    book.save(f"{engine}.xlsx")
    return f"{engine}.xlsx"


@pytest.mark.usefixtures("write")
def test_five_locales_to_a_scorecard(cli, tmp_path):
    shutil.copytree(ROOT / "examples" / "localisation", tmp_path, dirs_exist_ok=True)

    # Which engine for which locale?
    board = cli.json("leaderboard", "engines", "-r", "approved", "-m", "chrf")
    assert [pair["language"] for pair in board["languages"]] == LOCALES
    for locale, pair in zip(LOCALES, board["languages"], strict=True):
        reference = [targets(f"approved/{locale}.xlf")]
        assert {own["system"]: own["score"] for own in pair["comparisons"][0]["systems"]} == {
            engine: pytest.approx(
                sacrebleu.corpus_chrf(targets(f"engines/{engine}/{locale}.xlf"), reference).score
            )
            for engine in ERRORS
        }
    assert "Use Alpha for de-DE, fr-CA and pt-BR; Beta for ja-JP and pt-PT" in board["verdict"]

    # The checks, of all locales at once.
    cli("errors", "engines", "--glossary", "glossary.csv", "-o", "findings.xlsx")
    found = {
        (row["language"], row["system"], row["check"], row["id"])
        for row in rows("findings.xlsx", "Findings")
    }
    assert found == {
        ("de-DE", "Beta", "negation", "wind"),
        ("de-DE", "Beta", "terminology", "show"),
        *(("fr-CA", "Beta", "terminology", id) for id in ("seats", "delay", "pets")),
        ("ja-JP", "Alpha", "placeholders", "seats"),
        ("ja-JP", "Alpha", "terminology", "show"),
        ("ja-JP", "Beta", "negation", "pets"),  # the false alarm that the tutorial explains
        *(("pt-PT", "Alpha", "terminology", id) for id in ("show", "seats", "delay")),
        ("pt-PT", "Beta", "numbers", "refund"),
    }
    # The source has "ticket" twice and "ferry" three times.
    compliance = [row["% compliance"] for row in rows("findings.xlsx", "Terminology")]
    assert compliance == [100 * (5 - missed) / 5 for missed in (0, 1, 0, 3, 1, 0, 0, 0, 3, 0)]
    app = ["res", "-s", "res/values/strings.xml", "--fail-on", "placeholders"]
    failed = [line for line in cli("errors", *app, status=1).stderr.split("\n") if "Fail" in line]
    assert failed == [
        "Failed: ja: placeholders flags strings in segment 1 (booked).",
        "Failed: pt-rBR: placeholders flags strings in segment 3 (tickets[other]).",
    ]

    # The scorecard, from the reviewers' workbooks.
    forms = list(map(save_as_reviewers_do, ERRORS))
    cli("human", "scorecard", *forms, "-o", "cards.xlsx", "--fail-unless-passed", status=1)
    expected = {}
    for engine, counts in ERRORS.items():
        for locale, (minor, major, critical) in zip(LOCALES, counts, strict=True):
            points = minor + 5 * major + 25 * critical
            result = "PASS" if points <= 6 and not critical else "FAIL"  # 6 in 600 words give 99
            expected[engine, locale] = pytest.approx(100 - 100 * points / 600), result
    cards = rows("cards.xlsx", "Scorecards")
    assert {(c["system"], c["language"]): (c["score"], c["result"]) for c in cards} == expected
    winners = [row["winner"] for row in rows("cards.xlsx", "Winners")]
    assert winners == ["Alpha", "Alpha", "Beta", "Alpha and Beta (tie)", "Beta"]

    # All of it in one workbook.
    texts = ["engines", "-r", "approved", "-m", "chrf", "--glossary", "glossary.csv"]
    cli("leaderboard", *texts, "--human", "reviews", "-o", "locales.xlsx")
    sheets = ["Winners", "Pass or fail", "Over all pairs", "Scores", "Notes"]
    assert openpyxl.load_workbook("locales.xlsx").sheetnames == sheets
    assert [row["winner"] for row in rows("locales.xlsx", "Winners")] == winners
    passes = rows("locales.xlsx", "Pass or fail")
    assert {(p["system"], p["language"]): (p["scorecard"], p["result"]) for p in passes} == expected
