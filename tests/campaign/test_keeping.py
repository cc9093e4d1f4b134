"""No confirmed answer is lost: in two tabs, by a change of plan, or with the file."""

import json
import os
import re
import shutil
import signal
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from http.client import HTTPException
from pathlib import Path, PureWindowsPath
from random import Random
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from campaign.hands import TARGET, press, scores_in, wait_until_saved
from campaign.studies import careful, items_of, query, score, texts
from mtgauge import campaign
from mtgauge.campaign.export import read_campaign
from mtgauge.campaign.store import writer
from mtgauge.campaign.store.database import checkpoint, connect, file_uri

RUNNING = Path(__file__).parents[1] / "release/stored/0.1/campaign-running.db"
# The links that 0.1 printed for that file.
TOKENS = {
    "A": "1b93b4fc541a17a7bb516578b4174213",
    "B": "375457c550ab74ae10c91809fa4c61dd",
    "C": "68ccd94199d48ebca9f23a31d7bc291f",
    "owner": "9b3ce8e4fe1e06f3f12c99a745736d0b",
}


def slider(page):
    return page.get_by_role("slider")


def stored_scores(own):
    rows = query(own.path, "SELECT body FROM answers ORDER BY id")
    return [json.loads(row["body"])["scores"]["overall"] for row in rows]


def test_a_tab_follows_the_other_and_its_unconfirmed_score_replaces_nothing(rate, visit):
    own, first = rate(2, protocol="esa")
    press(first, "8 0")
    second = visit(own.raters[0], beside=first)
    expect(slider(second)).to_have_value("80")
    press(second, "Home 1 End 2 3 3 Enter")
    expect(slider(first)).to_have_value("33")
    expect(first.locator(".marks li")).to_have_count(2)
    second.reload()  # the first tab has followed, and that has not moved the second
    expect(slider(second)).to_have_attribute("aria-valuetext", "not set")
    first.get_by_role("button", name="To do").click()
    wait_until_saved(first)
    assert [(row.score, len(row.errors)) for row in read_campaign(own.path)] == [(33, 2)]


def test_offline_the_later_tabs_answer_counts(rate, visit):
    own, first = rate(2)
    second = visit(own.raters[0], beside=first)
    second.wait_for_selector(".current")
    first.context.set_offline(True)
    press(first, "7 0 Enter")
    expect(slider(second)).to_have_value("70")
    press(second, "2 0 Enter")
    expect(first.locator(".done")).to_contain_text("✓ 20")
    second.close()
    first.context.set_offline(False)
    wait_until_saved(first)
    assert (stored_scores(own), scores_in(own)) == ([70, 20], [20])


def test_two_devices_keep_both_answers_and_ask(rate, visit):
    own, laptop = rate("one two three")
    phone = visit(own.raters[0])
    phone.wait_for_selector(".current")
    phone.context.set_offline(True)
    press(phone, "2 0 Enter")
    press(laptop, "7 0 Enter")
    laptop.get_by_role("heading", name="All done").wait_for()
    phone.context.set_offline(False)
    expect(phone.locator(".message")).to_contain_text("1 segment has two different answers")
    assert (stored_scores(own), scores_in(own)) == ([70, 20], [70])
    assert read_campaign(own.path).left_out == {"in conflict": 1}
    laptop.reload()  # whichever window is opened next asks
    laptop.get_by_role("button", name="Show me").click()
    expect(laptop.locator(".conflict li b")).to_have_text(["Answer 1: 70", "Answer 2: 20"])
    press(laptop, "5 Enter")
    laptop.get_by_role("button", name="Keep answer 2").click()
    laptop.get_by_role("heading", name="All done").wait_for()
    assert (stored_scores(own), scores_in(own)) == ([70, 20, 20], [20])


def test_a_save_names_the_version_that_it_replaces(study):
    own = study()
    rater, a, b, c = own.raters[0], "a" * 8, "b" * 8, "c" * 8

    def state(value, key=None, **more):
        found = rater.answer(1, score(value), key, **more)[1]["state"]
        others = [each["answer"]["scores"]["overall"] for each in found["conflicts"]]
        return found["answer"]["scores"]["overall"], others, found["draft"]

    assert state(10, a, replaces="") == (10, [], None)
    assert state(99, replaces="", draft=True) == (10, [], None)  # typed before it was answered
    assert state(20, b, replaces="") == state(20, b, replaces="") == (10, [20], None)
    assert state(21, c, replaces=b) == (10, [21], None)  # the other window corrected itself
    assert state(11, "d" * 8, replaces=a) == (11, [21], None)  # this one has not seen that
    assert rater.get("todo")["conflicts"] == [1]
    assert state(11, replaces="d" * 8, settles=[c]) == (11, [], None)
    assert rater.answer(1, score(50)) == (200, {"progress": {"done": 1, "total": 6}})  # as in 0.1
    assert scores_in(own) == [50]


def test_a_new_rater_never_takes_the_page_that_is_open(study):
    for seed in range(12):
        own = study(8, raters=1, seed=seed)
        own.raters[0].work(careful, most=15)
        page = own.raters[0].get("pages/next")
        in_hand = {row["item"] for row in page["rows"] if "item" in row}
        assert in_hand
        assert campaign.add_rater(own.path, "late")[1] > 0
        assert in_hand <= {i["number"] for i in items_of(own.path) if i["name"] == "rater1"}


def test_work_in_hand_stays_and_answers_that_come_late_are_kept(study, visit):
    own = study(texts(24, 24), raters=2)
    page = visit(own.raters[0])
    with page.expect_response(re.compile(r"/api/pages/\d")):  # the next page, to have it offline
        page.wait_for_selector(".current")
    own.raters[0].answer(30, score(44), draft=True)
    page.context.set_offline(True)
    press(page, "1 1 Enter 2 2 Enter 3 3 Enter 4")
    # Pages have two items. The rater has two in the browser, and a draft on a third.
    assert campaign.hand_on(own.path, "rater1", "rater2") == (30, 6, 0)
    assert [row["draft"] for row in own.raters[0].get("pages/30")["rows"] if row.get("draft")] == [
        score(44)
    ]
    assert campaign.withdraw(own.path, "rater1") == (6, 6, 0)
    page.context.set_offline(False)
    wait_until_saved(page)
    assert [(r.rater, r.score) for r in read_campaign(own.path)] == [
        ("rater1", n) for n in (11, 22, 33)
    ]
    assert len(query(own.path, "SELECT * FROM drafts")) == 2
    assert [(r.done, r.total) for r in campaign.status(own.path).progress.raters] == [
        (3, 3),
        (0, 72),
    ]


def test_what_the_server_refuses_stays_in_the_browser(rate):
    own, page = rate(2)
    refusal = {"status": 404, "json": {"error": "This item is not yours."}}
    page.route("**/api/items/*", lambda route: route.fulfill(**refusal))
    press(page, "7 0 Enter")
    expect(page.locator("#trouble")).to_contain_text("did not take 1 answer. This item is not")
    page.reload()
    expect(page.locator("#saving")).to_have_text("Not all saved")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download it").click()
    [letter] = json.loads(download.value.path().read_text())["answers"]
    assert (letter["item"], letter["answer"]["scores"]) == (1, {"overall": 70})
    page.unroute_all()
    page.reload()
    wait_until_saved(page)
    assert scores_in(own) == [70]


@pytest.mark.parametrize("event", ["replaced", "deleted", "overwritten"])
def test_nothing_is_acknowledged_once_the_file_is_gone(create, serve_apart, visit, tmp_path, event):
    made = create(2, raters=1)
    old = shutil.copyfile(made[0], tmp_path / "old")
    own = serve_apart(*made)
    assert own.raters[0].answer(1, score(10))[0] == 200
    if event == "overwritten":  # it is told by the answers that it lacks, once the file had them
        own.process.send_signal(signal.SIGINT)
        own.process.wait()
        own = serve_apart(*made)
    page = visit(own.raters[0])
    page.wait_for_selector(".current")
    {
        "replaced": os.replace,
        "overwritten": shutil.copyfile,
        "deleted": lambda _, path: Path(path).unlink(),
    }[event](old, own.path)
    press(page, "2 0 Enter")
    expect(page.locator("#trouble")).to_contain_text(f"file was {event}")
    expect(page.locator("#saving")).to_have_text("Not saved yet")
    assert own.raters[0].answer(3, score(1))[0] == own.owner.send("/api/owner/progress")[0] == 503
    own.process.send_signal(signal.SIGINT)
    log = own.process.stdout.read()
    assert log.count(f"file was {event}") == 1
    if event == "overwritten":
        return
    [rescued] = tmp_path.glob("*.rescued-*.db")
    assert str(rescued) in log
    if event == "replaced":
        assert query(own.path, "SELECT * FROM answers") == []  # the old WAL has not leaked into it
    rescued.replace(own.path)
    serve_apart(*made, port=urlsplit(own.url).port)
    wait_until_saved(page)
    assert scores_in(own) == [10, 20]


def test_half_a_checkpoint_is_not_taken_for_a_copy_onto_the_file(study):
    """A reader holds each checkpoint back, so the file without its WAL is a mix of two states."""
    own = study(100, raters=1)
    with closing(connect(own.path)) as reader, closing(connect(own.path)) as other:
        for item in range(1, 301):
            if item % 40 == 10:
                reader.rollback()
                reader.execute("BEGIN").execute("SELECT * FROM campaign").fetchall()
            assert own.raters[0].answer(item, score(1))[0] == 200
            if item % 40 == 30:
                assert not checkpoint(other)


def test_another_programs_lock_holds_up_only_the_saving(study, monkeypatch):
    """The save waits without end here, so a page that waited behind it would never come."""
    monkeypatch.setattr(writer, "LOCK_TIMEOUT", 3600)
    is_waiting, is_busy = threading.Event(), writer.is_busy
    monkeypatch.setattr(writer, "is_busy", lambda error: is_waiting.set() or is_busy(error))
    own = study()
    with (
        closing(sqlite3.connect(own.path, isolation_level=None)) as db,
        ThreadPoolExecutor() as pool,
    ):
        db.execute("BEGIN IMMEDIATE")
        saving = pool.submit(own.raters[0].answer, 1, score(10))
        try:
            assert is_waiting.wait(60)
            assert own.raters[1].get("pages/next")["rows"]
            assert own.owner.get("owner/progress")["done"] == 0
            assert not saving.done()
        finally:
            db.execute("ROLLBACK")
        assert saving.result()[0] == 200
        db.execute("BEGIN IMMEDIATE")
        monkeypatch.setattr(writer, "LOCK_TIMEOUT", 0)
        assert own.raters[0].answer(2, score(10)) == (
            503,
            {"error": "The campaign's file is busy."},
        )


@pytest.mark.filterwarnings("ignore:.*PurePath.as_uri")  # only a pure path is a Windows one here
def test_a_windows_share_is_spelt_as_sqlite_wants(tmp_path):
    assert file_uri(PureWindowsPath(r"\\host\share\a b.db")) == "file:////host/share/a%20b.db"
    assert file_uri(PureWindowsPath(r"C:\a.db")) == "file:///C:/a.db"
    share = PureWindowsPath(f"/{tmp_path}/a.db")  # here its "host" is the first folder
    with pytest.raises(sqlite3.OperationalError, match="invalid uri authority"):
        sqlite3.connect(share.as_uri(), uri=True)
    sqlite3.connect(file_uri(share), uri=True).close()
    assert (tmp_path / "a.db").exists()


def test_version_1_is_left_alone_by_readers_and_becomes_version_2_for_writers(create, tmp_path):
    """The scores are those that were sent to release 0.1, on two documents of four segments."""
    path = str(shutil.copyfile(RUNNING, tmp_path / "running.db"))
    assert query(path, "PRAGMA user_version") == [{"user_version": 1}]
    before, drafts = read_campaign(path), query(path, "SELECT * FROM drafts")
    assert [row.score for row in before] == [81, 82, *range(71, 78), 55]
    assert Path(path).read_bytes() == RUNNING.read_bytes()

    connect(path).close()
    new, schema = create()[0], "SELECT name, sql FROM sqlite_master ORDER BY name"
    for each in (path, new):
        assert query(each, "PRAGMA user_version") == [{"user_version": 2}]
    assert query(path, schema) == query(new, schema)
    after = read_campaign(path)
    assert after == before
    assert after.positions == {n: (n - 1) % 4 + 1 for n in range(1, 9)}
    assert len(drafts) == 1
    assert query(path, "SELECT * FROM drafts") == drafts


def test_a_campaign_of_the_first_release_is_served_on(serve, visit, tmp_path):
    """A has answered two items and drafted a third, and B's open work went to C."""
    path = str(shutil.copyfile(RUNNING, tmp_path / "running.db"))
    links = {
        "raters": [{"link": f"/#{TOKENS[name]}"} for name in "ABC"],
        "owner_link": f"/owner#{TOKENS['owner']}",
    }
    own = serve(path, links)
    assert [(r["done"], r["total"]) for r in own.owner.get("owner/progress")["raters"]] == [
        (2, 12),
        (7, 7),
        (1, 4),
    ]
    campaign.add_rater(path, "D", share=False)
    assert campaign.hand_on(path, "A", "D").kept == 3  # two pages, and a control of one

    page = visit(own.raters[0])
    expect(slider(page)).to_have_value("64")
    expect(page.locator(f"{TARGET} .major")).to_have_text("The")
    # An answer that the script of 0.1 had not yet sent.
    name = f"mtgauge/{own.raters[0].get('session')['campaign']}/A/letter/4/answer"
    letter = {"item": 4, "key": "0" * 20, "draft": False, "answer": {**score(40), "errors": []}}
    page.evaluate(
        "([name, letter]) => localStorage.setItem(name, letter)", [name, json.dumps(letter)]
    )
    page.reload()
    expect(page.locator("#count")).to_have_text("3 of 5 done")
    press(page, "Enter")
    wait_until_saved(page)
    own.raters[2].work(lambda *_: {**score(56), "errors": []})
    assert scores_in(own) == [81, 82, 64, 40, *range(71, 78), 55, 56, 56, 56]


# Notes what the rater sees at each Enter, before the page acts on it.
WITNESS = """addEventListener("keydown", ({ key }) => {
  const slider = document.querySelector(".current .slider:not(.unset) input");
  const text = document.querySelector(".current .output .text")?.textContent;
  if (key === "Enter") window.confirmed = slider && [text, slider.valueAsNumber];
}, true);"""
# Chooses one of two answers in conflict, if the page asks for that.
CHOOSE = """(at) => {
  const option = document.querySelectorAll(".conflict li")[at];
  const text = document.querySelector(".current .output .text")?.textContent;
  option?.querySelector("button").click();
  return option && [text, Number(option.querySelector("b").textContent.split(": ")[1])];
}"""


class Storm:
    """One rater in two tabs and on a second device, while all else goes wrong."""

    def __init__(self, seed, made, serve_apart, visit):
        self.random, self.made, self.serve_apart = Random(seed), made, serve_apart
        self.own = serve_apart(*made)
        rater = self.own.raters[0]
        self.pages = [first := visit(rater), visit(rater, beside=first), visit(rater)]
        for page in self.pages:
            page.add_init_script(WITNESS)
            self.reload(page, force=True)
        self.offline, self.confirmed, self.added = set(), [], 0
        self.scores = self.random.sample(range(11, 100), 89)  # each tells its confirmation apart

    def type(self, page):
        page.keyboard.type(str(self.scores.pop()))

    def answer(self, page):
        if not page.locator(".current").count():  # the rater waits for the network, or is asked
            self.offline.discard(page.context)
            page.context.set_offline(False)
            self.reload(page)
            if page.locator(".message").count():
                page.click(".message button")
                page.wait_for_selector(".current")
        chosen = page.evaluate(CHOOSE, self.random.randrange(2))
        if not chosen:
            self.type(page)
            press(page, "Enter")
        self.confirmed += filter(None, [chosen or page.evaluate("window.confirmed")])

    def move(self, page):
        press(page, self.random.choice(["Alt+ArrowUp", "Alt+ArrowUp", "Alt+ArrowDown"]))

    def click(self, page):
        page.evaluate(
            "document.querySelector('.asked:not(.current) .badge, .message button')?.click()"
        )

    def reload(self, page, force=False):
        if force or page.context not in self.offline:
            page.reload()
            page.wait_for_selector(".current, .message")

    def switch_network(self, page):
        self.offline ^= {page.context}
        page.context.set_offline(page.context in self.offline)

    def lose_a_reply(self, page):
        def lose(route):
            request = route.request
            with suppress(OSError, HTTPException):
                self.own.raters[0].send(urlsplit(request.url).path, request.post_data)
            route.abort()

        page.route("**/api/items/*", lose, times=1)

    def restart(self, _page):
        self.own.process.kill()
        self.own.process.wait()
        self.own = self.serve_apart(*self.made, port=urlsplit(self.own.url).port)

    def change_plan(self, _page):
        self.added += 1
        if self.added % 3 == 1:
            campaign.add_rater(self.own.path, f"late{self.added}")
            return
        if self.added % 3 == 2:
            campaign.hand_on(self.own.path, "rater1", "rater2")
        else:
            campaign.withdraw(self.own.path, "rater1")
        campaign.hand_on(self.own.path, "rater2", "rater1")

    def run(self):
        counts = {
            self.answer: 50,
            self.type: 15,
            self.move: 20,
            self.click: 8,
            self.reload: 6,
            self.switch_network: 10,
            self.lose_a_reply: 4,
            self.restart: 2,
            self.change_plan: 4,
        }
        steps = [step for step, count in counts.items() for _ in range(count)]
        self.random.shuffle(steps)
        for step in steps:
            step(self.random.choice(self.pages))
        for page in self.pages:
            page.context.set_offline(False)
        for page in self.pages:
            expect(page.locator("#saving")).to_have_text(re.compile("^(Saved)?$"))


@pytest.mark.parametrize("seed", [1, 2])
def test_whatever_happens_the_file_has_just_what_was_confirmed(create, serve_apart, visit, seed):
    storm = Storm(seed, create(texts(48, 4), raters=2), serve_apart, visit)
    storm.run()
    answers = query(
        storm.own.path,
        """SELECT text, json_extract(body, '$.scores.overall') AS score,
            answers.id = items.answer OR answers.id IN (SELECT answer FROM conflicts) AS is_alive
        FROM answers JOIN items ON items.id = item JOIN outputs ON outputs.segment = items.segment
            AND system = json_extract(items.outputs, '$[0].systems[0]')""",
    )
    confirmed = list(map(tuple, storm.confirmed))
    assert len(confirmed) > 30
    assert {(row["text"], row["score"]) for row in answers} == set(confirmed)
    # The last word on each output counts, or the rater is still to choose it.
    alive = {(row["text"], row["score"]) for row in answers if row["is_alive"]}
    assert set(dict(confirmed).items()) <= alive
    assert {(row.target, row.score) for row in read_campaign(storm.own.path)} <= alive
