"""Two vendors who deliver in different shapes, and one review of both."""

import json

import pytest

# Twenty source words in all, so that a minor error costs 5 points of the score.
SOURCE = {"open": "Open the invoice and check all the amounts in it", "pay": "Pay " * 10}
APPROVED = {
    "de-DE": {"open": "Rechnung öffnen und prüfen", "pay": "Jetzt bezahlen"},
    "fr-FR": {"open": "Ouvrez et vérifiez la facture", "pay": "Payez maintenant"},
}
REVIEW = [
    "Review of the billing screens",
    "",
    "Vendor,Locale,String ID,Category,Severity",
    "Acme,de-DE,open,Style,Minor",
    "Lingo,de-DE,pay,Accuracy,Major",
    "Lingo,fr-FR,pay,Style,Minor",
]
SCORECARD = ["human", "scorecard", "review.csv", "-s", "en.json"]
BY_VENDOR = [*SCORECARD, "--system-name-column", "Vendor"]


@pytest.fixture(autouse=True)
def files(write):
    """Both vendors deliver the approved texts: one in rows, and one in a column for each locale."""
    write("en.json", [json.dumps(SOURCE)])
    write("review.csv", REVIEW)
    for locale, texts in APPROVED.items():
        write(f"approved/{locale}.json", [json.dumps(texts)])
    rows = [f"{key},{code},{text}" for code, own in APPROVED.items() for key, text in own.items()]
    write("vendors/Acme.csv", ["Key,Locale,Translation", *rows])
    rows = [",".join([k, SOURCE[k], *(own[k] for own in APPROVED.values())]) for k in SOURCE]
    write("vendors/Lingo.csv", ["Key,English,German,French", *reversed(rows)])


def scores(result):
    return {(card["language"], card["system"]): card["score"] for card in result["scorecards"]}


def test_the_errors_of_two_vendors_are_not_added_up(cli):
    assert "add --system-name-column 'Vendor'" in cli.error(*SCORECARD)


def test_a_vendor_without_errors_is_not_passed_over_in_silence(cli):
    result = cli.json(*BY_VENDOR)
    assert ("fr-FR", "Acme") not in scores(result)
    assert any("Acme cannot win without a row" in own for own in result["warnings"])
    assert not result["winners"][1]["is_clear"]


@pytest.mark.parametrize("outputs", [[], ["--system", "vendors"]])
def test_a_vendor_without_errors_scores_100(cli, outputs):
    assert scores(cli.json(*BY_VENDOR, *outputs, "--unlisted", "clean")) == {
        ("de-DE", "Acme"): 95,
        ("de-DE", "Lingo"): 75,
        ("fr-FR", "Acme"): 100,
        ("fr-FR", "Lingo"): 95,
    }


def test_a_column_for_each_locale_beside_references_that_name_no_source(cli):
    output = cli("leaderboard", "vendors", "-r", "approved").stdout
    rows = [line.split() for line in output.splitlines()]
    assert ["Lingo", "100.00*", "100.00*"] in rows


@pytest.mark.parametrize(
    "names", [("de.po", "approved/de-DE.json"), ("approved/de-DE.json", "de.po")]
)
def test_the_context_of_a_po_entry_is_the_key_of_a_string(cli, write, names):
    entries = [
        f'msgctxt "{key}"\nmsgid "{SOURCE[key]}"\nmsgstr "{text}"\n'
        for key, text in reversed(APPROVED["de-DE"].items())
    ]
    write("de.po", entries)
    assert "100.00" in cli("score", names[0], "-r", names[1], "-m", "chrf").stdout


def test_workbooks_that_spell_their_locales_differently_stay_two_systems(cli, write):
    for locale, texts in APPROVED.items():
        write(f"engine/{locale}/strings.json", [json.dumps(texts)])
    result = cli.json("leaderboard", "vendors", "engine", "-r", "approved")
    assert all(name in json.dumps(result["languages"][0]) for name in ('"Acme"', '"Lingo"'))


def test_a_review_that_names_no_system_says_which_option_helps(cli):
    error = cli.error("leaderboard", "vendors", "-r", "approved", "--human", "review.csv")
    assert "--system-name-column" in error
