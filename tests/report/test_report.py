"""The report, driven in Chromium."""

import csv
from pathlib import Path

import sacrebleu

import mtgauge
from mtgauge.report import browser as browser_data
from report.pages import REFERENCES, SOURCES, SYSTEMS, cell, report, shown
from support import EXAMPLE, FERRY


def test_the_verdict_comes_first_and_all_parts_follow(open_page, demo):
    page = open_page(demo)
    assert page.locator("main p").first.inner_text().startswith("By chrf, paraphrasing is the best")
    assert page.locator("h2").all_inner_texts() == page.locator("nav a").all_inner_texts()
    assert page.locator("h2").count() == 10
    expected = sacrebleu.corpus_chrf(SYSTEMS["forgetful"], [REFERENCES]).score
    assert cell(page, "ranking", "forgetful", "score").inner_text() == f"{expected:.2f}"
    assert cell(page, "pairwise-tests", "paraphrasing", "forgetful").inner_text().endswith("*")
    assert "Holm's correction" in page.inner_text("#methods")
    assert page.locator(".chart svg").count() == 5
    assert page.locator("#ranking .bar b").count() == 2 * len(SYSTEMS)


def test_a_count_opens_its_segments_with_the_cause_highlighted(open_page, demo):
    page = open_page(demo)
    cell(page, "checks", "untranslated", "numbers").get_by_role("button").click()
    assert shown(page) == [6, 13, 30]  # where the example garbles a number
    assert page.locator("#list mark").all_inner_texts() == ["45", "54", "12", "21", "30", "3"]
    cell(page, "breakdowns", "news", "segments").get_by_role("button").click()
    assert shown(page) == list(range(11, 21))


def test_every_count_opens_as_many_segments_as_it_says(open_page, demo):
    page = open_page(demo)
    counts = page.evaluate(
        """() => [...document.querySelectorAll("td [data-selection]")].map(button => {
            button.click();
            const column = button.closest("table").rows[0].cells[button.parentElement.cellIndex];
            const cards = [...document.querySelectorAll("#list > li")];
            return [button.closest("section").id, column.textContent, button.textContent,
                    parseInt(document.getElementById("status").textContent),
                    cards.every(card => card.querySelector("mark"))];
        })"""
    )
    assert len(counts) > 150
    for section, column, figure, opened, has_cause in counts:
        if section == "checks" or column == "segments":
            assert opened == int(figure)
        is_group = column == "segment" or (section, column) == ("breakdowns", "segments")
        assert has_cause or is_group, (section, column, figure)


def test_a_class_opens_exactly_the_segments_that_have_it(open_page, tmp_path):
    outputs = [FERRY, "the ferry leaves today", FERRY, "the ferry at nine today"]
    page = open_page(report(tmp_path / "r.html", {"a": outputs}, [FERRY] * 4, language="en"))
    cell(page, "error-profiles", "a", "missing").get_by_role("button").click()
    assert shown(page) == [2, 4]
    assert [text.strip() for text in page.locator("#list .missing").all_inner_texts()] == [
        "at nine",
        "leaves",
    ]
    assert "only one system" in page.inner_text("#verdict")
    assert "no source" in page.inner_text("#verdict")


def test_edits_are_marked_in_code_points(open_page, tmp_path):
    output, reference = "👍🏽 at nine it &amp; we leave", "👍🏽 it & we go at nine"
    page = open_page(report(tmp_path / "r.html", {"a": [output]}, [reference], language="en"))
    page.select_option("[name=marks]", "edits")
    assert page.locator("#list .output .shifted").all_inner_texts() == ["at nine"]
    assert page.locator("#list .substituted").all_inner_texts() == ["go", "leave"]


def test_search_and_sorting(open_page, demo):
    page = open_page(demo)
    page.fill("[name=search]", "BRÜCKE")
    assert shown(page) == [11, 20]
    page.fill("[name=search]", "#7")
    assert shown(page) == [7]
    page.click("#clear")
    page.select_option("[name=a]", "forgetful")
    page.select_option("[name=b]", "word-for-word")
    page.select_option("[name=sort]", "b-leads")
    a, b = (
        [sacrebleu.sentence_chrf(h, [r]).score for h, r in zip(SYSTEMS[n], REFERENCES, strict=True)]
        for n in ("forgetful", "word-for-word")
    )
    assert shown(page)[:10] == sorted(range(1, 41), key=lambda n: a[n - 1] - b[n - 1])[:10]


def test_by_keyboard_alone(open_page, demo):
    page = open_page(demo)
    for _ in range(60):
        page.keyboard.press("Tab")
        if figure := page.evaluate("document.activeElement.dataset.selection"):
            break
    assert figure
    page.keyboard.press("Enter")
    assert page.evaluate("document.activeElement.textContent") == "Segments"
    for _ in range(12):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.id") == "back":
            break
    page.keyboard.press("Enter")
    assert page.evaluate("document.activeElement.dataset.selection") == figure


def test_exports(open_page, tmp_path):
    page = open_page(report(tmp_path / "r.html", {'=1,"a"_b': [FERRY]}, [FERRY]))
    files = {}
    for label in ("CSV", "LaTeX"):
        with page.expect_download() as download:
            page.locator("#ranking").get_by_role("button", name=label).first.click()
        files[label] = Path(download.value.path()).read_text(encoding="utf-8-sig")
    assert list(csv.reader(files["CSV"].splitlines()))[1][:2] == ['\'=1,"a"_b', "100.0"]
    assert r'=1,"a"\_b &  100.00' in files["LaTeX"]


def test_markup_and_control_characters_stay_text(open_page, tmp_path):
    evil = "</script><!--<script>alert(1)</script><img src=x onerror=alert(1)> {{7*7}} $x$"
    systems = {evil: [f"{evil}\0\x1b\u2028 \ud800", "iPhone مرحبا بالعالم"], "b\x07": ["b", "b"]}
    options = {"sources": [evil] * 2, "documents": [evil, "d"], "domains": [evil] * 2}
    page = open_page(report(tmp_path / "r.html", systems, {evil: [evil, "مرحبا"]}, **options))
    assert page.locator("img").count() == 0
    assert page.locator("script").count() == 2
    assert evil in page.text_content("#verdict .names")
    first, second = page.locator("#list .output:nth-last-child(2) .text").all()
    assert first.text_content().startswith(f"{evil}␀␛")
    assert second.evaluate("text => getComputedStyle(text).direction") == "rtl"


def test_without_a_reference(cli, open_page, tmp_path):
    path = tmp_path / "r.html"
    result = cli.json(
        "compare", EXAMPLE / "systems", "-s", EXAMPLE / "source.txt", "--report", path
    )
    assert result["comparisons"] == []
    page = open_page(path)
    assert page.locator("h2").all_inner_texts() == [
        *("Verdict", "Strengths and weaknesses", "Checks", "Methods", "Segments")
    ]
    assert "no reference" in page.inner_text("#verdict")
    assert len(shown(page)) == 40


def test_with_outside_scores_alone(open_page, tmp_path):
    comparison = mtgauge.compare({}, scores={"comet": {"a": [0.5, 0.7], "b": [0.1, None]}})
    mtgauge.write_report(comparison, tmp_path / "r.html")
    assert "Only scores were given" in open_page(tmp_path / "r.html").inner_text("#verdict")


def test_a_large_test_set_declares_its_selection(open_page, tmp_path, monkeypatch):
    monkeypatch.setattr(browser_data, "MOST_CHARACTERS", 5000)
    page = open_page(report(tmp_path / "r.html", SYSTEMS, REFERENCES, sources=SOURCES))
    held = shown(page)
    assert 0 < len(held) < 20
    assert f"holds {len(held)} of the 40 segments" in page.inner_text("#segments")
    assert cell(page, "checks", "untranslated", "numbers").inner_text() == "3"
    cell(page, "error-profiles", "forgetful", "missing").get_by_role("button").click()
    assert page.inner_text("#status").startswith(f"{len(shown(page))} of ")


def test_narrow_dark_and_printed(open_page, demo):
    page = open_page(demo, viewport={"width": 360, "height": 700}, color_scheme="dark")

    def brightness():
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        return sum(map(int, colour[4:-1].split(",")))

    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert brightness() < 150
    page.emulate_media(media="print")
    assert brightness() == 3 * 255
    assert not page.locator("nav").is_visible()
    assert page.locator("#pairwise-tests table:visible").count() == 2


def test_a_count_of_marked_errors_opens_their_spans(cli, open_page, tmp_path):
    judgments, path = EXAMPLE.parent / "judgments/mqm.tsv", tmp_path / "report.html"
    texts = [EXAMPLE / "systems", "-r", EXAMPLE / "reference.txt", "-s", EXAMPLE / "source.txt"]
    cli("compare", *texts, "--human", judgments, "--report", path)
    page = open_page(path)
    assert "human penalty (lower is better)" in page.inner_text("#ranking")
    assert cell(page, "people", "word-for-word", "spans").inner_text() == "6"
    row = page.locator("#people .switch tr:visible").filter(has_text="minor")
    row.get_by_role("button", name="3").click()
    assert shown(page) == [1, 4]
    first = page.locator(".segment .output").first
    assert first.locator(".text .minor mark").all_inner_texts() == ["nine clock"]
    assert first.locator(".text .major").all_inner_texts() == ["puts"]
    assert "major Accuracy/Mistranslation “puts”" in first.locator(".answer").inner_text()


def test_ids_can_be_searched_and_inline_tags_stand_in_the_text(cli, open_page, write, tmp_path):
    units = (
        '<trans-unit id="save"><source>Save</source><target>Speichern</target></trans-unit>'
        '<trans-unit id="cart"><source>Add <x id="2" equiv-text="{0}"/> now</source>'
        '<target><g id="1">Jetzt</g> <x id="2"/> dazu</target></trans-unit>'
    )
    write("mt.xlf", f'<xliff version="1.2"><file><body>{units}</body></file></xliff>')
    cli("compare", "mt.xlf", "--report", "report.html")
    page = open_page(tmp_path / "report.html")
    page.fill("[name=search]", "cart")
    page.wait_for_function("document.querySelectorAll('.segment').length === 1")
    assert page.inner_text(".segment h3") == "Segment 2 · cart"
    texts = page.locator(".segment .text").all_text_contents()
    assert texts == ["Add {0} now", "<1>Jetzt</1> <2/> dazu"]


def test_a_shift_is_told_once_and_hides_no_other_warning(tmp_path):
    systems = {
        "late": ["An extra line", *REFERENCES[:-1]],
        "not shifted by a line": [text.replace(".", " .") for text in REFERENCES],
    }
    page = report(tmp_path / "r.html", systems, REFERENCES, language="en").read_text("utf-8")
    verdict = page.partition('<section id="verdict">')[2].partition("</section>")[0]
    assert verdict.count("late looks shifted by a line") == 1
    assert "The text of not shifted by a line looks tokenised" in verdict
