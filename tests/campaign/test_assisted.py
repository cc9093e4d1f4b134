"""Suggested marks, and translations side by side."""

from collections import Counter, defaultdict
from pathlib import Path

import pytest
from playwright.sync_api import expect

from campaign.hands import TABLET, Finger, Keys, press, wait_until_saved, word
from campaign.studies import FAULT, FAULTS, Client, items_of, output, query, score, texts
from mtgauge import (
    Corpus,
    ErrorSpan,
    InputError,
    InputWarning,
    Judgment,
    Judgments,
    campaign,
    human,
    read_judgments,
    write_judgments,
)
from mtgauge.campaign.export import read_campaign

OPEN = ".output.open .text"


def faults_in(text):
    return [at for at in range(len(text)) if text.startswith(FAULT, at)]


@pytest.fixture
def annotated(tmp_path):
    """Writes a model's judgments of some systems. By default it marks each fault."""

    def marks(text):
        labels = {"category": "fluency/grammar", "comment": "Qpoor again"}
        return tuple(ErrorSpan("critical", at, at + 3, **labels) for at in faults_in(text))

    def annotated(systems, errors=marks):
        rows = [
            Judgment(system, n, "model", errors=errors(text), target=text)
            for system, outputs in systems.items()
            for n, text in enumerate(outputs, 1)
        ]
        write_judgments(Judgments(rows), tmp_path / "marks.jsonl")
        return tmp_path / "marks.jsonl"

    return annotated


def asked_rows(client):
    rows, number = [], "next"
    while number:
        page = client.get(f"pages/{number}")
        rows += [row for row in page["rows"] if "item" in row]
        number = page["next"]
    return rows


def test_suggestions_come_in_the_campaign_s_labels_and_give_no_control_away(study, annotated):
    inputs = texts(40)
    design = {"protocol": "mqm", "raters": 1, "controls": 0.5, "planted": 0}
    own = study(inputs, prefill=annotated(inputs[0]), **design)
    kinds = {item["number"]: item["kind"] for item in items_of(own.path)}
    counts = Counter()
    for row in asked_rows(own.raters[0]):
        text, marks = row["outputs"][0]["text"], row["suggested"]
        assert {text[mark["start"] : mark["end"]] for mark in marks} <= {FAULT}
        assert {(m["severity"], m["category"]) for m in marks} <= {("major", "Fluency/Grammar")}
        if kinds[row["item"]] == "main":
            assert [mark["start"] for mark in marks] == faults_in(text)
        counts[kinds[row["item"]]] += len(marks)
    assert counts["main"] == 120
    assert 20 < counts["control"] < 60  # half the items, without the marks on replaced words
    assert "Qpoor" not in "".join(own.raters[0].received)


def test_false_suggestions_find_out_who_accepts_all_and_cost_no_system(study, annotated, tmp_path):
    inputs = texts(40)
    design = {"protocol": "mark", "raters_per_item": 2, "planted": 0.2}
    own = study(inputs, prefill=annotated(inputs[0]), **design)

    def checks(row, _stage):
        starts = faults_in(row["outputs"][0]["text"])
        return {"seconds": 9, "errors": [m for m in row["suggested"] if m["start"] in starts]}

    own.raters[0].work(checks)
    own.raters[1].work(lambda row, _: {"seconds": 9, "errors": row["suggested"]})
    assert "planted" not in "".join(own.raters[1].received)
    for name in ("export.jsonl", "export.csv"):
        write_judgments(read_campaign(own.path), tmp_path / name)
        judgments = read_judgments(tmp_path / name)
        careful, lazy = human.raters(judgments).raters
        assert (careful.flags, lazy.flags) == ([], ["accepts all"])
        assert 12 < careful.planted == lazy.planted == lazy.planted_kept < 36
        assert (careful.planted_kept, careful.suggested, careful.suggested_kept) == (0, 120, 120)
        assert [place.score for place in human.rank(judgments).systems] == [0, 5, 10]


def test_marks_that_do_not_fit_are_counted_and_a_wrong_file_is_refused(create, annotated, cli):
    systems, _ = inputs = texts(2)

    def odd(text):
        return (
            ErrorSpan("minor"),
            ErrorSpan("major", 0, 3, category="Tone"),
            ErrorSpan("neutral", 0, 3),
        )

    with pytest.warns(InputWarning) as warnings:
        create(
            inputs,
            protocol="mqm",
            categories=["Sense"],
            prefill=annotated({"Qfair": systems["Qfair"]}, odd),
        )
    assert "no judgment of 4 outputs" in str(warnings[0].message)
    assert "2 without a place and 2 of a category that" in str(warnings[1].message)
    for file, message in [
        (
            lambda: annotated({"other": systems["Qfair"]}),
            "marks for none of the campaign's outputs",
        ),
        (lambda: annotated({"Qfair": ["something else"] * 2}), "about another text"),
    ]:
        with pytest.raises(InputError, match=message):
            create(inputs, protocol="esa", prefill=file())
    with pytest.raises(InputError, match="--prefill has no meaning in the protocol score"):
        create(inputs, prefill="marks.jsonl")


def test_a_design_file_finds_the_marks_beside_it(cli, write, annotated):
    systems = {"a": [output(1, 1), output(2, 0)]}
    write("study/marks.jsonl", annotated(systems).read_bytes())
    write("study/a.txt", systems["a"])
    design = ['systems = ["a.txt"]', 'source = "a.txt"', 'prefill = "marks.jsonl"', "raters = 1"]
    Path("marks.jsonl").unlink()
    cli("campaign", "create", write("study/design.toml", design), "-o", "study.db")
    assert "major" in query("study.db", "SELECT suggestions FROM outputs")[0]["suggestions"]


def test_create_takes_the_marks_of_its_language_and_counts_them(cli, write):
    rows = ["en-de,a,1,<v>ein</v> Wort,major", "en-de,a,1,ein <v>Wort</v>,minor"]
    write("marks.csv", ["lp,system,segment,target,severity", *rows, "en-fr,a,1,<v>un</v>,major"])
    texts = write("a.txt", ["ein Wort"]), "-s", write("source.txt", ["a word"]), "-l", "en-de"
    design = "--prefill", "marks.csv", "--planted", 0, "--raters", 1, "-o", "s.db"
    assert "carry 2 suggested marks." in cli("campaign", "create", *texts, *design).stdout


def test_a_rater_keeps_changes_and_removes_suggestions(rate):
    systems = {"a": ["one two three four"]}
    spans = tuple(ErrorSpan("minor", *place) for place in [(0, 3), (4, 7), (8, 13)])
    inputs = systems, Corpus(sources=["eins zwei drei vier"])
    marks = Judgments([Judgment("a", 1, "model", errors=spans)])
    own, page = rate(inputs, protocol="mark", prefill=marks, planted=0)
    expect(page.locator(".panel")).to_contain_text("These marks are suggestions")
    page.get_by_role("button", name="Remove one").click()
    word(page, "two").click()
    press(page, "2")
    wait_until_saved(page)
    page.reload()  # the draft stands, and not the suggestions again
    expect(page.locator(".marks li")).to_have_count(2)
    press(page, "Enter")
    page.get_by_role("heading", name="All done").wait_for()
    [row] = read_campaign(own.path)
    assert row.suggested_errors == spans
    assert row.errors == (ErrorSpan("major", 4, 7), spans[2])


@pytest.mark.parametrize("adaptive", [False, True])
def test_side_by_side_each_output_is_asked_once_in_its_own_column(study, adaptive):
    systems, corpus = texts(60)
    systems |= {"Qtwin": systems["Qgood"], "Qlast": [f"{text} !" for text in systems["Qpoor"]]}
    own = study((systems, corpus), protocol="esa", per_screen=3, controls=0.1, adaptive=adaptive)
    pages = [own.raters[0].get("pages/next")]
    link, _ = campaign.add_rater(own.path, "late")
    pages.append(Client(own.url, link).get("pages/next"))
    for page in pages:
        columns = [row["column"] for row in page["rows"]]
        assert columns in ([0, 1] * 2, [0, 1, 2] * 2)

    def judge(row, _stage):
        text = row["outputs"][0]["text"]
        return {**score(90 - 30 * text.count(FAULT) - 9 * text.endswith("!")), "errors": []}

    for rater in [*own.raters, Client(own.url, link)]:
        rater.work(judge, most=100)
    scores = defaultdict(set)
    for row in read_campaign(own.path).credited():
        scores[row.system].add(row.score)
    assert scores == {"Qgood": {90}, "Qtwin": {90}, "Qfair": {60}, "Qpoor": {30}, "Qlast": {21}}
    main = [item for item in items_of(own.path) if item["kind"] == "main"]
    assert len({item["question"] for item in main}) == len(main)
    # Of five systems two are twins, so a segment has four outputs. A stop withdraws some.
    assert len(main) <= 4 * 60 if adaptive else len(main) == 4 * 60


@pytest.mark.parametrize(("hands", "device"), [(Keys, None), (Finger, TABLET)])
def test_side_by_side_the_source_is_shown_once_with_the_differences(rate, hands, device):
    own, page = rate(texts(2), device, protocol="esa", per_screen=3)
    row, hands = page.locator(".row.current"), hands(page)
    expect(page.locator(".row")).to_have_count(2)
    expect(row.locator(".original")).to_have_text("QUELLE 1 ist wieder spät")
    assert sorted(row.locator(".output .text").all_text_contents()) == sorted(
        output(1, n) for n in range(3)
    )
    assert set(row.locator(".differs").all_text_contents()) == {"of", "again", FAULT}
    assert len({cell.bounding_box()["y"] for cell in row.locator(".output").all()}) == 1
    for _ in range(6):
        text, hands.panel = page.locator(OPEN).text_content(), page.query_selector(".panel")
        if FAULT in text and device:
            word(page, FAULT, OPEN).first.tap()
            page.tap(".menu .major")
        elif FAULT in text:
            press(page, "Home ArrowRight ArrowRight 2")
        hands.slide(90 - 30 * text.count(FAULT))
        hands.submit()
    page.get_by_role("heading", name="All done").wait_for()
    judgments = read_campaign(own.path)
    assert len(judgments) == 6
    for judgment in judgments:
        assert judgment.score == pytest.approx(90 - 30 * FAULTS[judgment.system], abs=1)
        assert [span.start for span in judgment.errors] == faults_in(judgment.target)[:1]


def test_side_by_side_a_mark_in_the_source_belongs_to_the_open_translation(rate):
    own, page = rate(texts(1), protocol="mark", per_screen=3)
    first = page.locator(OPEN).text_content()
    word(page, "spät", ".current .original").click()
    press(page, "2 Enter")
    expect(page.locator(OPEN)).not_to_have_text(first)
    expect(page.locator(".original .major")).to_have_count(0)
    page.locator(".output .text", has_text=first).click()
    expect(page.locator(".original .major")).to_have_text("spät")
    wait_until_saved(page)
    [row] = read_campaign(own.path)
    assert (row.target, row.errors[0].side) == (first, "source")


def test_side_by_side_is_for_two_or_three(create):
    with pytest.raises(InputError, match="from 2 to 3"):
        create(protocol="esa", per_screen=4)
