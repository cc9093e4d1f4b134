"""The details of the rater's screen, and the owner's page."""

import resource
from pathlib import Path

from playwright.sync_api import expect

from campaign.hands import TARGET, drag, finish, middle, press, wait_until_saved, word
from campaign.studies import query, score
from mtgauge import Corpus
from mtgauge.campaign.export import read_campaign
from support import require


def test_an_mqm_error_is_a_drag_and_four_keys(rate):
    own, page = rate("👍🏽 the ferry leaves today", protocol="mqm")
    drag(page, middle(word(page, "leaves")), middle(word(page, "ferry")))
    press(page, "2 g r Enter")
    page.get_by_label("Cause of ferry leaves").select_option("Negation")
    page.get_by_label("Comment on ferry leaves").press_sequentially("m 1 s")
    press(page, "Escape s ArrowRight ArrowRight 1 Enter")
    press(page, "s Home 1")
    page.keyboard.type("garbled char")
    press(page, "Enter")
    assert list(map(tuple, finish(own, page))) == [
        ("major", 7, 19, "target", False, "Fluency/Grammar", "Negation", "m 1 s"),
        ("minor", 5, 9, "source", True, "Accuracy/Omission", "", ""),
        ("minor", 0, 2, "target", False, "Fluency/Character encoding", "", ""),
    ]


def test_selections_snap_to_words_graphemes_and_chips(study, visit):
    cases = [
        ("我明天去上海开会", "Home ArrowRight 1", "明天"),
        ("我明天去上海开会", "l Home ArrowRight 1 l", "明"),
        ("Windows تُغادِرُ العبّارة", "Home ArrowLeft Shift+ArrowLeft 1", "تُغادِرُ العبّارة"),
        ("𝒳e\u0301👨‍👩‍👧x", "l End ArrowLeft Shift+ArrowLeft 1 l", "e\u0301👨‍👩‍👧"),
        ('Open <a href="x y">it</a>', "Home ArrowRight 1", '<a href="x y">'),
    ]
    texts, keys, marked = zip(*cases, strict=True)
    corpus = Corpus(sources=texts, documents=["d"] * len(texts))
    own = study(({"a": texts}, corpus), protocol="mark", raters=1)
    page = visit(own.raters[0])
    page.wait_for_selector(".current")
    press(page, " Enter ".join([*keys, ""]))
    page.get_by_role("heading", name="All done").wait_for()
    rows = read_campaign(own.path)
    assert tuple(row.target[e.start : e.end] for row in rows for e in row.errors) == marked


def test_dragging_in_arabic(rate):
    text = "تغادر العبارة الميناء القديم كل صباح"
    own, page = rate(text, protocol="mark")
    start, end = middle(word(page, "العبارة")), middle(word(page, "القديم"))
    assert start[0] > end[0]
    drag(page, start, end)
    press(page, "2")
    [error] = finish(own, page)
    assert text[error.start : error.end] == "العبارة الميناء القديم"


def test_a_tablet_marks_by_taps(rate):
    tablet = {"viewport": {"width": 768, "height": 1024}, "has_touch": True, "is_mobile": True}
    own, page = rate("the ferry leaves at nine", tablet, protocol="mqm")
    word(page, "ferry").tap()
    word(page, "at").tap()
    page.get_by_role("button", name="Minor").tap()
    page.get_by_role("option", name="Awkward").tap()
    assert page.evaluate("document.documentElement.scrollWidth") == 768
    page.get_by_role("button", name="Next").tap()
    page.get_by_role("heading", name="All done").wait_for()
    assert [error[:3] for error in read_campaign(own.path).rows[0].errors] == [("minor", 4, 19)]


def test_undo_removal_gaps_and_a_selection_left_open(rate):
    own, page = rate("one two three", protocol="mark")
    press(page, "Home 1 ArrowRight 2 Control+z Control+z Control+y")
    expect(page.locator(".marks li")).to_have_count(1)
    press(page, "End 2 End Delete End m 1 Home Enter")
    expect(page.locator(".note")).to_contain_text("how severe")
    press(page, "2")  # on a mark, this changes it
    assert [e[:5] for e in finish(own, page)] == [
        ("major", 0, 3, "target", False),
        ("minor", 8, 8, "target", True),
    ]


def test_a_score_starts_unset_and_an_earlier_one_can_be_changed(rate):
    own, page = rate(2)
    press(page, "Enter")
    expect(page.locator(".note")).to_have_text("Give a score.")
    expect(page.get_by_role("slider")).to_have_attribute("aria-valuetext", "not set")
    expect(page.locator(".row")).to_have_count(2)  # the document
    press(page, "1 0 Enter 2 0 Enter")
    expect(page.locator(".done")).to_have_count(0)  # the next page
    press(page, "Alt+ArrowUp")
    expect(page.get_by_role("slider")).to_have_value("20")
    press(page, "2 5")
    wait_until_saved(page)
    assert [row.score for row in read_campaign(own.path)] == [10, 20]  # not yet confirmed
    press(page, "Enter")
    wait_until_saved(page)
    expect(page.locator("#count")).to_have_text("2 of 6 done")
    assert [row.score for row in read_campaign(own.path)] == [10, 25]


def test_a_draft_is_back_after_a_reload_and_in_another_browser(rate, visit):
    own, page = rate("one two three", protocol="esa")
    press(page, "End 2 6 4")
    page.reload()
    wait_until_saved(page)
    for each in (page, visit(own.raters[0])):
        expect(each.locator(f"{TARGET} .major")).to_have_text("three")
        expect(each.get_by_role("slider")).to_have_value("64")
    assert len(read_campaign(own.path)) == 0


def test_work_goes_on_without_a_connection_and_a_lost_reply_stores_once(rate):
    own, page = rate(2)

    def lose_the_reply(route):
        route.fetch()
        route.abort()

    page.route("**/api/items/*", lose_the_reply)
    press(page, "1 Enter 2 Enter")
    expect(page.locator("#trouble")).to_contain_text("kept in this browser")
    page.unroute_all(behavior="ignoreErrors")
    page.context.set_offline(True)
    expect(page.locator(".done")).to_have_count(0)
    press(page, "3 Enter")
    page.close()
    page.context.set_offline(False)
    again = page.context.new_page()
    again.goto(own.raters[0].link)
    expect(again.locator("#count")).to_have_text("3 of 6 done")
    assert [row.score for row in read_campaign(own.path)] == [1, 2, 3]
    assert len(query(own.path, "SELECT * FROM answers")) == 3


def test_a_full_disk_shows_an_error_and_keeps_the_work(create, serve_apart, visit):
    require(hasattr(resource, "prlimit"), "only Linux can limit a running process")
    own = serve_apart(*create(2, raters=1))
    page = visit(own.raters[0])
    page.wait_for_selector(".current")
    full = Path(f"{own.path}-wal").stat().st_size
    usual = resource.prlimit(own.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(own.process.pid, resource.RLIMIT_FSIZE, (full, usual[1]))
    press(page, "7 0 Enter 4")
    expect(page.locator("#trouble")).to_contain_text("disk may be full")
    assert own.raters[0].answer(5, score(1))[0] == 507
    page.reload()
    expect(page.get_by_role("slider")).to_have_value("4")
    expect(page.locator("#saving")).to_have_text("Not saved yet")
    assert len(read_campaign(own.path)) == 0
    resource.prlimit(own.process.pid, resource.RLIMIT_FSIZE, usual)
    wait_until_saved(page)
    assert [row.score for row in read_campaign(own.path)] == [70]


def test_a_held_enter_does_not_pass_the_warning_between_two_parts(rate):
    own, page = rate("one two", criteria=["comprehension", "adequacy"])
    press(page, "3")
    for _ in range(3):
        page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    wait_until_saved(page)
    expect(page.get_by_role("heading", name="This part is finished")).to_be_visible()
    page.get_by_role("button", name="Back").click()
    expect(page.get_by_role("slider")).to_have_value("3")
    assert query(own.path, "SELECT unblinded FROM raters") == [{"unblinded": 0}]


def test_the_enter_that_ends_a_composition_confirms_nothing(rate):
    """Safari sends it after the composition has ended, with only its key code to tell."""
    _, page = rate("one two three", protocol="post-edit")
    page.get_by_role("textbox").dispatch_event("keydown", {"key": "Enter", "keyCode": 229})
    assert page.locator(".current").count() == 1


def test_a_row_opened_while_the_end_is_loading_stays_open(rate):
    own, page = rate("one two three")
    held = []
    page.route("**/api/pages/next", lambda route: held.append(route))
    with page.expect_request("**/api/pages/next"):
        press(page, "7 0 Enter")
    page.get_by_role("button", name="Open this segment").click()
    with page.expect_response("**/api/pages/next"):
        held[0].continue_()
    press(page, "5")
    wait_until_saved(page)
    expect(page.get_by_role("slider")).to_have_value("5")
    assert [row.score for row in read_campaign(own.path)] == [70]


def test_the_tutorial_says_what_is_wrong(rate):
    _, page = rate(2, protocol="mark", tutorial=True)
    press(page, "Home 1 Enter")
    expect(page.locator(".note")).to_contain_text(
        "Mark “fluttered”. You marked something that is no"
    )


def test_a_screen_reader_is_told_the_texts_and_the_selection(rate):
    _, page = rate("the ferry leaves", protocol="esa")
    target = page.get_by_role("application", name="Translation")
    expect(target).to_be_focused()
    expect(target).to_have_accessible_description("eins zwei drei the ferry leaves")
    press(page, "End")
    expect(page.locator("[aria-live]")).to_have_text("leaves")
    press(page, "2")
    expect(page.locator("[aria-live]")).to_contain_text("Marked leaves as major")
    controls = page.locator("button:visible, input:visible").all()
    assert len(controls) == 8  # the mark and its ×, the slider, and five in the row of actions
    for control in controls:
        expect(control).not_to_have_accessible_name("")


def test_text_is_never_markup(study, visit):
    evil = "<img src=x onerror=alert(1)><script>alert(1)</script>&amp;"
    labels = {"title": evil, "instructions": evil, "categories": [evil], "raters": [evil]}
    own = study(({evil: [evil]}, Corpus(sources=[evil])), protocol="mqm", **labels)
    page = visit(own.raters[0])
    expect(page.locator(TARGET)).to_have_text(evil)
    press(page, "Home 1 ArrowDown Enter")
    assert page.locator("body img, body script").count() == 0
    assert finish(own, page)[0].category == evil
    owners = visit(own.owner)
    expect(owners.locator("#results th").get_by_text(evil).first).to_be_visible(timeout=60_000)
    assert owners.locator("body img, body script").count() == 0
