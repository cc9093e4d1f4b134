"""Nothing is stored that the rater did not mean: by touch, by a double click, or by keys."""

import time

import pytest
from playwright.sync_api import expect

from campaign.hands import (
    PHONE,
    TABLET,
    TARGET,
    finish,
    middle,
    press,
    scores_in,
    wait_until_saved,
    word,
)
from campaign.studies import texts
from mtgauge import Corpus
from mtgauge.campaign.export import read_campaign

LONG = " ".join(f"word{n}" for n in range(400))
devices = pytest.mark.parametrize("device", [PHONE, TABLET], ids=["phone", "tablet"])


def swipe(page, start, end):
    session = page.context.new_cdp_session(page)
    for step in range(9):
        x, y = (a + (b - a) * step / 8 for a, b in zip(start, end, strict=True))
        kind = "touchMove" if step else "touchStart"
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def is_uncovered(locator):
    return locator.evaluate("""(element) => {
      const { x, y, width, height } = element.getBoundingClientRect();
      return document.elementFromPoint(x + width / 2, y + height / 2) === element;
    }""")


@devices
def test_a_tap_near_the_bottom_only_selects(rate, device):
    _, page = rate(LONG, device, protocol="mark")
    for above in (30, 50, 70):
        wanted = device["viewport"]["height"] - above
        page.evaluate("(by) => scrollBy(0, by)", middle(word(page, "word300"))[1] - wanted)
        place = middle(word(page, "word300"))
        page.touchscreen.tap(*place)
        expect(page.locator(".menu")).to_be_in_viewport(ratio=1)
        assert middle(word(page, "word300")) == place
        assert is_uncovered(word(page, "word300"))
        page.get_by_role("button", name="Cancel").tap()
        assert page.locator(".marks li").count() == 0


@devices
def test_a_range_across_lines_takes_two_taps_with_a_scroll_between(rate, device):
    own, page = rate(LONG, device, protocol="mark")
    word(page, "word20").tap()
    assert all(is_uncovered(word(page, f"word{n}")) for n in range(21, 40))
    x, y = middle(word(page, "word36"))
    swipe(page, (x, y), (x, y - 40))
    expect(page.locator(".menu .quote")).to_have_text("word20")
    word(page, "word30").tap()
    page.get_by_role("button", name="Major").tap()
    [error] = finish(own, page)
    assert LONG[error.start : error.end].split() == [f"word{n}" for n in range(20, 31)]


@devices
def test_the_slider_takes_a_tap_and_a_slide_but_no_scroll(rate, device):
    own, page = rate(texts(8, 8), device)
    slider = page.get_by_role("slider")
    slider.tap()
    expect(page.locator(".value")).to_have_text("50")
    box, (x, y) = slider.bounding_box(), middle(slider)
    swipe(page, (x, y), (box["x"] + box["width"], y))
    expect(page.locator(".value")).to_have_text("100")
    left = box["x"] + box["width"] / 4
    swipe(page, (left, y), (left + 5, y - 90))
    page.get_by_role("button", name="Next").dispatch_event("click")
    wait_until_saved(page)
    assert scores_in(own) == [100]


@pytest.mark.parametrize("device", [None, PHONE], ids=["mouse", "finger"])
def test_a_double_click_confirms_one_segment(rate, device):
    own, page = rate(texts(30, 30), device, protocol="mark")
    press(page, "Enter " * 5)  # from here on, each row comes to the place of the one before
    place = middle(page.get_by_role("button", name="No errors", exact=True))
    if device:
        session, now = page.context.new_cdp_session(page), time.time()
        for step, points in enumerate([[{"x": place[0], "y": place[1]}], []] * 2):
            event = {"type": "touchStart" if points else "touchEnd", "touchPoints": points}
            session.send("Input.dispatchTouchEvent", {**event, "timestamp": now + 0.05 * step})
    else:
        page.mouse.dblclick(*place)
    assert page.get_by_role("button", name="No errors", exact=True).evaluate(
        "(button, [x, y]) => button.contains(document.elementFromPoint(x, y))", place
    )
    expect(page.locator("#count")).not_to_contain_text("5 of")
    wait_until_saved(page)
    assert len(read_campaign(own.path)) == 6


def test_moving_on_confirms_nothing(rate):
    own, page = rate(2, protocol="post-edit")
    page.keyboard.type("half")
    press(page, "Alt+ArrowDown")
    expect(page.locator(".badge").first).to_have_text("Not confirmed")
    wait_until_saved(page)
    assert len(read_campaign(own.path)) == 0
    press(page, "Alt+ArrowUp")
    assert page.get_by_role("textbox").input_value().startswith("halfthe")


def test_a_change_that_was_not_confirmed_is_asked_about_at_the_end(rate):
    own, page = rate("one two three")
    press(page, "7 0 Enter")
    page.get_by_role("button", name="Go back to my answers").click()
    expect(page.get_by_role("slider")).to_have_value("70")
    press(page, "5 Alt+ArrowDown")
    expect(page.locator(".message")).to_contain_text("a change that you have not confirmed")
    page.get_by_role("button", name="Show me").click()
    page.get_by_role("button", name="Discard change").click()
    press(page, "Enter")
    page.get_by_role("heading", name="All done").wait_for()
    assert scores_in(own) == [70]


@pytest.mark.parametrize(
    ("scale", "keys", "scores"),
    [
        (100, "1 0 Enter 2 0 Enter Alt+ArrowUp 8 5 Enter 7 5 Enter", [85, 75]),
        (5, "1 2 Enter Alt+ArrowUp 4 Enter 3 Enter", [4, 3]),
    ],
)
def test_correcting_two_scales_takes_the_same_keys_as_answering(rate, scale, keys, scores):
    own, page = rate(2, criteria=["adequacy", "fluency"], scale=scale)
    press(page, keys)
    wait_until_saved(page)
    assert scores_in(own) == scores
    assert page.locator(".current :is(:checked, .slider:not(.unset))").count() == 0


def test_backspace_and_a_pause_between_digits(rate):
    own, page = rate(2)
    page.clock.install()
    page.reload()
    page.wait_for_selector(".current")
    press(page, "9 Backspace")
    expect(page.locator(".value")).to_have_text("not set")
    press(page, "8 5 Enter 8")
    page.clock.fast_forward(30_000)
    press(page, "6 Enter")
    wait_until_saved(page)
    assert scores_in(own) == [85, 86]


@pytest.mark.parametrize(
    ("keys", "score", "severities"),
    [("1 0 0", 100, []), ("9 2", 92, []), ("2 6 4", 64, ["major"]), ("1 1 0 0", 100, ["minor"])],
)
def test_a_score_typed_while_a_word_is_selected(rate, keys, score, severities):
    own, page = rate("one two three", protocol="esa")
    press(page, f"Home {keys}")
    assert [error.severity for error in finish(own, page)] == severities
    assert scores_in(own) == [score]


def test_digits_that_may_be_a_mark_or_a_score_are_asked_about(rate):
    own, page = rate("one two three", protocol="esa")
    press(page, "Home 2 5 Enter")
    expect(page.locator(".note")).to_contain_text("2 marked an error, so the score is 5, not 25.")
    assert [error.severity for error in finish(own, page)] == ["major"]


def test_going_back_while_offline_never_jumps_later(rate):
    own, page = rate(2)
    press(page, "1 Enter 2 Enter")
    expect(page.locator(".done")).to_have_count(0)
    wait_until_saved(page)
    page.reload()  # so that the browser lacks the first page
    text = page.locator(TARGET).text_content()
    page.context.set_offline(True)
    press(page, "Alt+ArrowUp")
    expect(page.locator(".note")).to_contain_text("You cannot go back now")
    page.context.set_offline(False)
    press(page, "3")
    wait_until_saved(page)
    assert page.locator(TARGET).text_content() == text
    press(page, "Enter")
    wait_until_saved(page)
    assert scores_in(own) == [1, 2, 3]


def test_a_part_is_not_finished_while_an_item_is_open(study, visit):
    corpus = Corpus(sources=["eins", "zwei"], documents=["d", "d"])
    own = study(({"a": ["one", "two"]}, corpus), criteria=["comprehension", "adequacy"], raters=1)
    page = visit(own.raters[0])
    page.wait_for_selector(".current")
    press(page, "Alt+ArrowDown 5 Enter")
    expect(page.locator(TARGET)).to_have_text("one")
    press(page, "4 Enter Enter")
    expect(page.get_by_role("heading", name="This part is finished")).to_be_visible()
    assert scores_in(own) == [4, 5]


def test_the_selection_stays_in_view_while_marking_by_keys(rate):
    _, page = rate(f"{LONG} {LONG}", protocol="mark")
    for keys in ("End", "ArrowUp " * 25, "Home"):
        press(page, keys)
        assert is_uncovered(page.locator(".selected"))
        expect(page.locator(".menu")).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize(
    ("language", "text", "direction"),
    [
        ("en-ar", "افتح Microsoft Dynamics Customer Engagement", "rtl"),
        ("en-ar", "Left in English.", "ltr"),
        ("ar-en", "It says تغادر العبارة الميناء القديم", "ltr"),
    ],
)
def test_the_direction_is_the_languages(rate, language, text, direction):
    _, page = rate(({"a": [text]}, Corpus(sources=["x"], language=language)), protocol="post-edit")
    expect(page.get_by_role("textbox")).to_have_attribute("dir", direction)


@pytest.mark.parametrize("scale", [5, 100])
def test_a_phone_has_labels_whole_words_and_folded_instructions(rate, scale):
    _, page = rate(2, PHONE, criteria=["adequacy", "fluency"], scale=scale)
    expect(page.locator("#instructions")).to_be_hidden()
    labels = page.locator(".current [data-label]").evaluate_all(
        "(all) => all.map((each) => getComputedStyle(each, '::before').content)"
    )
    assert labels == ['"Source"', '"Translation"']
    broken = page.locator(".scales").evaluate("""(scales) => {
      const walker = document.createTreeWalker(scales, NodeFilter.SHOW_TEXT);
      const found = [];
      for (let node; (node = walker.nextNode()); ) {
        for (const { 0: word, index } of node.data.matchAll(/\\w+/g)) {
          const range = new Range();
          range.setStart(node, index);
          range.setEnd(node, index + word.length);
          if (range.getClientRects().length > 1) found.push(word);
        }
      }
      return found;
    }""")
    assert broken == []


def test_the_tutorial_uses_the_campaigns_severities_and_scale(rate):
    _, page = rate(2, protocol="esa", severities=["minor", "critical"], scale=5, tutorial=True)
    expect(page.locator(".advice")).to_contain_text(
        "Mark it as critical. Give it a score from 1 to 4."
    )
    word(page, "fluttered").click()
    press(page, "1 2 Enter")
    expect(page.locator(".note")).to_have_text("The severity of “fluttered” should be critical.")
    word(page, "fluttered").click()
    press(page, "2 Enter")
    expect(page.locator(".advice")).to_contain_text("Practice 2")
