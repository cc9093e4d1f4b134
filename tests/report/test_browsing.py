"""The view in the address, the search, and the links of a report that holds only a sample."""

import pytest
import sacrebleu
from playwright.sync_api import expect

import mtgauge
from mtgauge.report import browser as browser_data
from report.pages import REFERENCES, SOURCES, SYSTEMS, cell, downloaded, on_page, report, shown
from support import EXAMPLE, FERRY


def state(page):
    controls = "() => [...new FormData(document.getElementById('controls'))]"
    return page.evaluate(controls), page.inner_text("#status"), on_page(page)


def test_back_reload_and_a_pasted_link_restore_the_view(open_page, demo):
    page = open_page(demo)
    steps = [
        cell(page, "error-profiles", "word-for-word", "lexical").get_by_role("button").click,
        lambda: page.select_option("[name=b]", "forgetful"),
        lambda: page.select_option("[name=sort]", "b-leads"),
        lambda: page.select_option("[name=metric]", "bleu"),
        lambda: page.select_option("[name=marks]", "edits"),
        lambda: page.check("[name=all]"),
        lambda: page.locator("[name=search]").press_sequentially("the"),  # one step, not three
        lambda: page.click("#next"),
    ]
    states = [state(page)]
    for step in steps:
        step()
        states.append(state(page))
        assert states[-1] != states[-2]
    page.reload()
    assert state(page) == states[-1]
    pasted = open_page(demo, page.url[page.url.index("#") :])
    assert state(pasted) == states[-1]
    expect(pasted.locator("#status")).to_be_in_viewport()
    for earlier in reversed(states[:-1]):
        page.go_back()
        assert state(page) == earlier


def test_sections_and_menus_are_in_the_address_too(open_page, demo):
    page = open_page(demo, "#segments&search=bridge")
    page.locator("#pairwise-tests select").select_option("bleu")
    page.get_by_role("link", name="Checks").click()
    other = open_page(demo, page.url[page.url.index("#") :])
    assert other.locator("#pairwise-tests figcaption:visible").inner_text().startswith("bleu")
    assert other.input_value("[name=search]") == "bridge"
    expect(other.locator("#checks h2")).to_be_in_viewport()


def test_an_address_that_means_nothing_shows_everything(open_page, demo):
    page = open_page(demo, "#%zz&filter=<b>&a=nobody&sort=x&metric=y&marks=z&page=-3&breakdowns=q")
    assert state(page) == state(open_page(demo))


def test_a_segment_has_a_link(open_page, demo):
    address = (
        open_page(demo).get_by_role("link", name="Segment 7", exact=True).get_attribute("href")
    )
    for own in (address, "#7"):
        page = open_page(demo, own)
        assert on_page(page) == [7]
        expect(page.locator(".segment")).to_be_in_viewport()


def test_a_number_or_an_id_leads_there_under_any_filter(open_page, tmp_path):
    options = {"ids": ["save", "open", "cart.add"], "domains": ["x", "x", "y"]}
    page = open_page(report(tmp_path / "r.html", {"a": [FERRY] * 3}, [FERRY] * 3, **options))
    cell(page, "breakdowns", "x", "segments").get_by_role("button").click()
    for search in ("#3", "cart.add", "#cart.add", "CART.ADD"):
        page.fill("[name=search]", search)
        assert on_page(page) == [3]
        assert page.inner_text("#status") == "Segment 3 is not in the filter “domain: x”."
    page.fill("[name=search]", "#4")
    assert page.inner_text("#status") == "There is no segment 4. The last is 3."
    page.fill("[name=search]", "")
    assert on_page(page) == [1, 2]


def test_another_system_keeps_the_filter_and_its_label_true(open_page, tmp_path):
    systems = {"a": ["at 8", "at 9"], "b": ["at 9", "at 7"], "c": ["at 9", "at 9"]}
    path = report(
        tmp_path / "r.html", systems, ["at 9"] * 2, sources=["um 9"] * 2, language="de-en"
    )
    page = open_page(path)
    for section, row, column, topic in [
        ("checks", "a", "numbers", "numbers"),
        ("breakdowns", "2–4", "a", "missed words of frequency 2–4"),
    ]:
        table = page.locator(f"#{section} figure:visible").last
        at = table.locator("thead th").all_inner_texts().index(column)
        table.locator("tr", has=page.get_by_role("rowheader", name=row)).locator("th, td").nth(
            at
        ).get_by_role("button").click()
        for system, segments in {"a": [1], "c": [], "b": [2]}.items():
            page.select_option("[name=a]", system)
            assert on_page(page) == segments
            assert page.inner_text("#status").endswith(f" · {system}: {topic}")


def test_the_search_says_what_it_covers(open_page, demo):
    page = open_page(demo, "#segments&a=forgetful&b=untranslated&search=bridge")
    assert "the outputs of forgetful and untranslated." in page.inner_text("#coverage")
    page.check("[name=all]")
    assert page.inner_text("#coverage").endswith("the references, the labels and all outputs.")


@pytest.mark.parametrize(
    ("language", "right", "wrong"),
    [("zh", "我去上海，开会", "我去北京，开会"), ("en", "he said, “go”", "he said “go”")],
)
def test_an_ngram_is_found_as_it_is_shown(open_page, tmp_path, language, right, wrong):
    systems = {"a": [right, right, "x"], "b": [wrong, wrong, "x"]}
    page = open_page(report(tmp_path / "r.html", systems, [right, right, "x"], language=language))
    listed = page.locator("#head-to-head table").first.locator("tbody th").all_inner_texts()
    assert listed
    for ngram in [*listed, "上 海 ，" if language == "zh" else "said ,"]:
        page.fill("[name=search]", ngram)
        assert on_page(page) == [1, 2]
        assert page.locator("#list mark").count() >= 2
    page.fill("[name=search]", "sa id")
    assert on_page(page) == []


def test_a_list_is_exported_with_all_its_pages(open_page, tmp_path):
    outputs = ['=1+1,"x"\ny', *SYSTEMS["forgetful"][1:]]
    page = open_page(report(tmp_path / "r.html", {"a": outputs}, REFERENCES, sources=SOURCES))
    rows = downloaded(page, page.locator("#export"))
    assert [row["a"] for row in rows] == [f"'{outputs[0]}", *outputs[1:]]
    assert [row["source"] for row in rows] == SOURCES
    expected = sacrebleu.sentence_chrf(outputs[39], [REFERENCES[39]]).score
    assert float(rows[39]["a: chrf"]) == pytest.approx(expected, abs=0.005)
    page.fill("[name=search]", "Brücke")
    assert [row["segment"] for row in downloaded(page, page.locator("#export"))] == ["11", "20"]


_OPEN_ALL = """() => [...document.querySelectorAll("[data-selection]")].map(button => {
    button.click();
    return document.querySelectorAll("#list > li").length;
})"""


def test_no_link_of_a_sampled_report_is_dead(open_page, tmp_path, monkeypatch):
    monkeypatch.setattr(browser_data, "MOST_CHARACTERS", 3000)
    page = open_page(report(tmp_path / "r.html", SYSTEMS, REFERENCES, sources=SOURCES))
    held = shown(page)
    assert len(held) < 40
    opened = page.evaluate(_OPEN_ALL)
    assert len(opened) > 40
    assert min(opened) > 0
    page.fill("[name=search]", f"#{min(set(range(1, 41)) - set(held))}")
    assert "--all-segments" in page.inner_text("#status")


def test_a_sample_keeps_what_the_figures_point_to(open_page, tmp_path, monkeypatch):
    """Only 12 of 400 segments differ, and a sample of 40 would hold about one of them."""
    references = [f"{FERRY} {n}" for n in range(400)]
    systems = {
        name: [FERRY if n % 67 == own else text for n, text in enumerate(references)]
        for own, name in enumerate("ab")
    }
    whole = open_page(report(tmp_path / "all.html", systems, references, language="en"))
    monkeypatch.setattr(browser_data, "MOST_CHARACTERS", 7000)
    page = open_page(report(tmp_path / "r.html", systems, references, language="en"))
    assert "of the 400 segments" in page.inner_text("#segments .notes")
    assert page.evaluate(_OPEN_ALL) == whole.evaluate(_OPEN_ALL) != []


def test_a_report_can_hold_everything(cli, open_page, tmp_path, monkeypatch):
    monkeypatch.setattr(browser_data, "MOST_CHARACTERS", 2000)
    texts, path = [EXAMPLE / "systems", "-r", EXAMPLE / "reference.txt"], tmp_path / "r.html"
    cli("compare", *texts, "--report", path, "--all-segments", "--title", "<b>Spring")
    page = open_page(path)
    assert (page.title(), page.inner_text("h1")) == ("<b>Spring", "<b>Spring")
    assert len(shown(page)) == 40
    comparison = mtgauge.compare(SYSTEMS, REFERENCES)
    mtgauge.leaderboard({"en": comparison}, report=path, all_segments=True)
    frame = open_page(path, "#pair=en&segment=40").frame_locator("iframe")
    expect(frame.locator("#status")).to_have_text("1 of 40 segments")
    expect(frame.locator("#segments p.notes:visible")).to_have_count(0)
