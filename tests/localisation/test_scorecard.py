from pathlib import Path

import numpy as np
import openpyxl
import pytest

import mtgauge
from mtgauge.judgments import ErrorSpan, Judgment, Judgments
from mtgauge.stats.proportions import weighted_count_interval
from support import all_commands

HEADER = "#,Source,Target,Error Category,Severity"


def form(errors, facts=("Word count,1000", "Pass threshold,99"), separator=","):
    rows = [f"{n},Source {n},Ziel {n},{error}" for n, error in enumerate(errors, 1)]
    return [line.replace(",", separator) for line in ["Review", *facts, "", HEADER, *rows]]


def cards(cli, *arguments, **options):
    return cli.json("human", "scorecard", *arguments, **options)["scorecards"]


@pytest.mark.parametrize(
    ("errors", "score", "calibrated", "passed"),
    [
        (["Grammar,Minor"] * 10, 99, 90, True),
        (["Accuracy,Major"] * 2, 99, 90, True),
        (["Accuracy,Major"] * 2 + ["Punctuation,Minor"], 98.9, 89, False),
        (["Accuracy,Critical"], 97.5, 75, False),
    ],
)
def test_the_mqm_councils_example(cli, write, errors, score, calibrated, passed):
    """Ten minor or two major errors in 1,000 words just pass at 99, which is calibrated to 90."""
    [card] = cards(cli, write("lqa.csv", form(errors)), "--calibrate", 90)
    assert (card["words"], card["score"], card["passed"]) == (1000, score, passed)
    assert card["calibrated_score"] == pytest.approx(calibrated)


def test_a_workbook_with_facts_and_remarks(cli, write):
    book = openpyxl.Workbook()
    for row in [
        ["LQA"],
        ["Project", "Ferry", "Language:", "de-DE", "Reviewer", "Ann"],
        ["Word count: 1,200", None, "Engine", "Alpha", "Pass threshold", 0.98],
        [],
        ["#", "Source", "Target", "Error Category", "Severity"],
        *([n, f"s{n}", f"t{n}", "Style", severity] for n, severity in enumerate(
            ["2 - Major", "Preferential", "Minor (1)", "Kudos", "Repeated"], 1)),
        [6, None, None, "Layout", "Info"],
        [7],
    ]:  # fmt: skip
        book.active.append(row)
    book.save(write("lqa.xlsx", ""))
    [card] = cards(cli, "lqa.xlsx")
    expected = {"system": "Alpha", "language": "de-DE", "words": 1200, "penalty": 6, "score": 99.5}
    assert card.items() >= {**expected, "pass_at": 98, "passed": True}.items()
    assert cards(cli, "lqa.xlsx", "--error-weight", "preferential=0.5")[0]["penalty"] == 6.5
    [card] = cards(cli, "lqa.xlsx", "--words", 200, "--pass-at", 97.5)
    assert (card["score"], card["passed"]) == (97, False)
    cli("human", "convert", "lqa.xlsx", "-o", "lqa.jsonl")
    assert [(c["words"], c["score"], c["pass_at"]) for c in cards(cli, "lqa.jsonl")] == [
        (1200, 99.5, 98)
    ]


def test_critical_errors_weights_and_the_gate(cli, write):
    write("a.csv", form(["Terminology/Wrong term,Critical", "Style,Major"], ["Words,100000"]))
    [card] = cards(cli, "a.csv", "--category-weight", "terminology=2", "--error-weight", "major=3")
    assert (card["penalty"], card["passed"], card["reason"]) == (53, False, "1 critical error")
    assert (
        "Failed: a: 1 critical"
        in cli("human", "scorecard", "a.csv", "--fail-unless-passed", status=1).stderr
    )
    cli("human", "scorecard", "a.csv", "--fail-unless-passed", "--allow-critical")


@pytest.mark.parametrize(
    "path", ["{engine}/{locale}.csv", "{locale}/{engine}.csv", "{engine}_{locale}.csv"]
)
def test_a_card_for_each_engine_and_locale(cli, write, path):
    majors = {("Alpha", "de"): 0, ("Beta", "de"): 30, ("Alpha", "pt-BR"): 4, ("Beta", "pt-BR"): 3}
    for (engine, locale), count in majors.items():
        name = "forms/" + path.format(engine=engine, locale=locale)
        write(name, form(["Accuracy,Major"] * count, separator=";"))
    found = {(card["system"], card["language"]): card["penalty"] for card in cards(cli, "forms")}
    assert found == {key: 5 * count for key, count in majors.items()}
    assert {card["language"] for card in cards(cli, "forms", "-l", "de")} == {"de"}
    cli("human", "scorecard", "forms", "-o", "cards.xlsx")
    assert list(openpyxl.load_workbook("cards.xlsx")["Winners"].values)[1:] == [
        ("de", "Alpha", "yes", 100, "PASS", "Alpha"),
        ("pt-BR", "Beta", "no", 98.5, "FAIL", None),
    ]


def test_locales_in_rows_and_words_from_the_source(cli, write):
    rows = ["de,A,1,One two – three.,Accuracy,Major", "de,A,2,Four,,", "ja,A,1,東京 OK,,No-error"]
    write("lqa.csv", ["locale,system,segment,source,category,severity", *rows])
    assert [(c["language"], c["words"]) for c in cards(cli, "lqa.csv")] == [("de", 4), ("ja", 3)]
    systems = cli.json("human", "errors", "lqa.csv")["systems"]
    assert [(own["language"], own["spans"]) for own in systems] == [("de", 1), ("ja", 0)]


def test_two_forms_of_one_engine_add_up(cli, write):
    write("first.csv", form(["Style,Major"], ["Engine,A", "Word count,300"]))
    write("second.csv", form(["Style,Minor"], ["Engine,A", "Word count,200"]))
    [card] = cards(cli, "first.csv", "second.csv")
    assert (card["words"], card["penalty"]) == (500, 6)


def test_several_raters_are_averaged():
    def row(segment, rater, *severities):
        errors = tuple(map(ErrorSpan, severities))
        return Judgment("A", segment, rater, errors=errors, source="five words are in here")

    judgments = Judgments([row(1, "Ann", "major"), row(1, "Bo", "minor"), row(2, "Ann")])
    [card] = mtgauge.human.scorecard(judgments, pass_at=70).scorecards
    assert (card.words, card.penalty, card.score, card.passed) == (10, 3, 70, True)


@pytest.mark.parametrize(
    ("facts", "message"),
    [
        ([], "needs a word count"),
        (["Word count,many"], "the word count is 'many'"),
        (["Word count,0"], "above 0"),
        (["Word count,9", "Pass mark,980"], "from 0 to 100"),
    ],
)
def test_bad_forms(cli, write, facts, message):
    assert message in cli.error("human", "scorecard", write("a.csv", form(["Style,Major"], facts)))


def test_the_interval():
    # Garwood's limits of a Poisson count, as tables give them.
    assert weighted_count_interval([], 1) == pytest.approx((0, 3.689), abs=1e-3)
    assert weighted_count_interval([5] * 10, 5) == pytest.approx((5 * 4.795, 5 * 18.39), abs=0.01)
    rng = np.random.default_rng(25)
    for segments in (20, 200):  # a segment has 0.1 minor and 0.03 major errors
        samples = rng.poisson([0.1, 0.03], (500, segments, 2)) @ [1, 5]
        intervals = [weighted_count_interval(sample.tolist(), 5) for sample in samples]
        assert sum(low <= 0.25 * segments <= high for low, high in intervals) >= 475


@pytest.fixture
def log(write):
    """Alpha has 40 points in 8 segments, and Beta 100 in 100."""
    rows = [f"Alpha,{n},Ziel,Accuracy,Major" for n in range(1, 9)]
    rows += [f"Beta,{n},Ziel,Grammar,Minor" for n in range(1, 101)]
    for name in ("Alpha", "Beta"):
        write(f"out/{name}.txt", ["Ziel"] * 200)
    return write("log.csv", ["Engine,Segment,Target,Category,Severity", *rows])


def test_a_list_of_errors_is_not_ranked_as_if_complete(cli, write, log):
    def scores(*options):
        result = cli.json("human", "rank", log, *options)
        places = result["rankings"][0]["systems"]
        return {own["system"]: own["score"] for own in places}, " ".join(result["warnings"])

    assert scores()[0] == {"Alpha": 0.4, "Beta": 1}
    assert "--unlisted skipped" in scores()[1]
    assert scores("--system", "out")[0] == {"Alpha": 0.2, "Beta": 0.5}
    assert scores("--unlisted", "skipped")[0] == {"Alpha": 5, "Beta": 1}
    assert cli.json("human", "errors", log)["systems"][0]["system"] == "Alpha"
    assert (
        "Alpha is significantly better" in mtgauge.human.rank(mtgauge.read_judgments(log)).verdict
    )
    assert "needs a word count" in cli.error("human", "scorecard", log)
    found = cards(cli, log, "--system", "out", "-s", write("source.txt", ["Two words"] * 200))
    assert [(card["words"], card["score"]) for card in found] == [(400, 90), (400, 75)]
    assert mtgauge.load(judgments=log, words=400, pass_at=80).judgments.reviews[0].words == 400


def test_one_list_of_errors_beside_its_source(cli, write):
    write("a.csv", ["Segment,Category,Severity", "2,Style,Major"])
    [card] = cards(cli, "a.csv", "-s", write("source.txt", ["Two words"] * 50))
    assert (card["words"], card["score"]) == (100, 95)


def test_the_report_has_the_cards(cli, write, log):
    options = ["--words", 400, "--pass-at", 80, "--resamples", 200, "--report", "report.html"]
    cli("compare", "out", "-r", write("ref.txt", ["Ziel"] * 200), "--human", log, *options)
    assert "1 of 2 cards passed. Alpha is the best" in Path("report.html").read_text("utf-8")


def test_forms_of_different_samples_are_not_ranked_by_segment(cli, write):
    write("A.csv", form(["Style,Major"], ["Word count,300"]))
    write("B.csv", form(["Style,Major"] * 2, ["Word count,900"]))
    assert "human scorecard compares them" in cli.error("human", "rank", "A.csv", "B.csv")


def test_three_engines_in_five_locales(cli, write):
    locales = {"de": "Ordner", "fr": "dossier", "ja": "フォルダ", "ar": "مجلد", "pt-BR": "pasta"}
    write("terms.csv", [f"en,{','.join(locales)}", f"folder,{','.join(locales.values())}"])
    for locale, term in locales.items():
        for engine, words in {
            "ref": "a b c d",
            "Alpha": "a b c d",
            "Beta": "a b x y",
            "Gamma": "w x y z",
        }.items():
            lost = {("Alpha", "fr"): "%s", ("Gamma", "ja"): term}.get((engine, locale), "?")
            units = "".join(
                f'<trans-unit id="{n}"><source>Open the folder %s {n}</source>'
                f"<target>{f'{term} %s {words} {n}'.replace(lost, '', n == 3)}</target>"
                "</trans-unit>"
                for n in range(20)
            )
            languages = f'source-language="en" target-language="{locale}"'
            write(
                f"{engine}/{locale}.xlf",
                f"<xliff><file {languages}><body>{units}</body></file></xliff>",
            )
    arguments = [
        "leaderboard",
        "Alpha",
        "Beta",
        "Gamma",
        "-r",
        "ref",
        "-m",
        "chrf",
        "--resamples",
        200,
    ]
    cli(*arguments, "--glossary", "terms.csv", "-o", "all.xlsx")
    rows = {row[0]: row[1:] for row in openpyxl.load_workbook("all.xlsx")["Winners"].values}
    assert rows["de"] == ("Alpha", "chrf", "yes", "PASS", None, "Alpha, Beta, Gamma")
    assert rows["fr"][3:] == ("FAIL", "placeholders in 1 segment", "Beta, Gamma")
    assert rows["ja"][-1] == "Alpha, Beta"
    assert len(rows) == 6
    assert "Alpha in fr" in cli(*arguments, "--fail-on", "placeholders", status=1).stderr
    # With review forms, people choose the winner, and a card must pass too.
    for engine, count in {"Alpha": 3, "Beta": 1, "Gamma": 9}.items():
        rows = [f"{n},Accuracy,Major" for n in range(count)]
        write(f"forms/{engine}_de.csv", ["Word count,1000", "Id,Category,Severity", *rows])
    [pair] = cli.json(*arguments, "-l", "de", "--human", "forms")["languages"]
    found = [(own["system"], own["passed"]) for own in pair["acceptance"]]
    assert found == [("Beta", True), ("Alpha", False), ("Gamma", False)]


def test_a_vendor_names_a_form_only_if_asked(cli, write):
    """The vendor may have reviewed all the engines, whose cards must not be added up."""
    for name, vendor in (("Alpha", "Acme"), ("Beta", "Bolt")):
        write(f"forms/{name}.csv", form(["Style,Major"], [f"Vendor,{vendor}", "Word count,500"]))
    result = cli.json("human", "scorecard", "forms")
    assert [card["system"] for card in result["scorecards"]] == ["Alpha", "Beta"]
    assert "add --system-name-column Vendor" in result["notes"][0]
    assert result["winners"][0]["tied_with"] == ["Beta"]
    named = cards(cli, "forms", "--system-name-column", "Vendor")
    assert [card["system"] for card in named] == ["Acme", "Bolt"]


def test_only_commands_with_scorecards_have_their_options():
    def having(flag):
        commands = all_commands().items()
        return {name for name, own in commands if any(flag in each.opts for each in own.params)}

    assert having("--pass-at") == {"compare", "leaderboard", "human scorecard"}
    assert not having("--unlisted") & {"human effort", "human raters", "meta spans"}
    assert not having("--unconfirmed") & {"human scorecard", "human errors", "meta spans"}


def test_of_tied_winners_one_may_pass(cli, write):
    """Both outputs differ from the reference in one letter, but only one has lost a placeholder."""
    write("source.txt", ["Hello {x} y"])
    write("ref.txt", ["Hallo {x} y"])
    systems = write("a.txt", ["Hallo {q} y"]), write("b.txt", ["Hallo {x} q"])
    texts = [*systems, "-r", "ref.txt", "-s", "source.txt", "-l", "en-de", "-m", "wer"]
    cli("leaderboard", *texts, "--fail-on", "placeholders", "-o", "all.xlsx", status=1)
    [_, row] = openpyxl.load_workbook("all.xlsx")["Winners"].values
    assert row[1:] == ("a and b (tie)", "wer", "no", "PASS", "a: placeholders in 1 segment", "b")


def test_the_verdict_says_where_the_best_system_fails(cli, write):
    """In German, `near` has the fewest edits but has lost the placeholder."""
    write("source.txt", ["Hello {x} and good day"])
    for language, near in {"de": "a b c d", "fr": "a b c d {x} e"}.items():
        write(f"ref/{language}.txt", ["a b c d {x}"])
        write(f"near/{language}.txt", [near])
        write(f"far/{language}.txt", ["{x} q r s t"])
    texts = ["near", "far", "-r", "ref", "-s", "source.txt", "-m", "wer"]
    for only in ([], ["-l", "de"]):
        board = cli.json("leaderboard", *texts, *only, "--fail-on", "placeholders", status=1)
        assert "these do not pass: near in de." in board["verdict"]
    assert "not pass" not in cli.json("leaderboard", *texts)["verdict"]
