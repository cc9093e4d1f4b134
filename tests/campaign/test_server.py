"""The rules of safety, and the work of raters and owner, over HTTP."""

import json
import re
import shutil
import signal
import socket
import sqlite3
import threading
import time
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from http.client import HTTPException
from pathlib import Path

import pytest

from campaign.studies import FAULTS, Client, careful, items_of, query, score, texts
from mtgauge import Corpus, InputError, campaign
from mtgauge.campaign import links
from mtgauge.campaign.answers import Submission
from mtgauge.campaign.export import read_campaign
from mtgauge.campaign.rater_session import RaterSession
from mtgauge.campaign.store import connect, settings_of

OWNERS = {
    "progress": None,
    "results": None,
    "downloads/judgments.csv": None,
    "withdrawals": {"name": "rater2"},
    "exclusions": {"name": "rater2"},
    "inclusions": {"name": "rater2"},
    "raters": {"name": "new"},
    "links": {"name": "rater2"},
    "handovers": {"giver": "rater2", "receiver": "rater1"},
}


def test_every_acknowledged_answer_survives_a_kill_under_load(create, serve_apart):
    made = create(400, raters=8)
    study, acknowledged, enough = serve_apart(*made), {}, threading.Event()

    def rate(number):
        with suppress(OSError, HTTPException):
            for item in range(1, made[1].raters[number].items + 1):
                if study.raters[number].answer(item, score(item % 101))[0] == 200:
                    acknowledged[number, item] = score(item % 101)
                if len(acknowledged) >= 300:
                    enough.set()

    with ThreadPoolExecutor(8) as pool:
        raters = [pool.submit(rate, number) for number in range(8)]
        assert enough.wait(60)
        study.process.kill()
    assert [rater.result() for rater in raters] == [None] * 8
    assert 300 <= len(acknowledged) < 1200  # it died in the midst of the work

    again = serve_apart(*made)
    stored = "SELECT rater, number, body FROM items JOIN answers ON answers.id = answer"
    found = {(r["rater"] - 1, r["number"]): json.loads(r["body"]) for r in query(made[0], stored)}
    assert {key: found.get(key) for key in acknowledged} == acknowledged
    assert query(made[0], "PRAGMA integrity_check") == [{"integrity_check": "ok"}]
    done = sum(rater.get("pages/next")["progress"]["done"] for rater in again.raters)
    assert done == len(read_campaign(made[0]))


def test_a_copy_of_the_file_alone_soon_has_the_answers(create, serve_apart, tmp_path):
    made = create()
    assert serve_apart(*made).raters[0].answer(1, score(20))[0] == 200
    copy, deadline = tmp_path / "copy.db", time.monotonic() + 60
    while time.monotonic() < deadline:
        with suppress(InputError):  # it may catch the write halfway
            if len(read_campaign(shutil.copyfile(made[0], copy))):
                break
        time.sleep(0.2)
    assert [row.score for row in read_campaign(copy)] == [20]


def test_a_commit_waits_for_the_disk(create):
    with closing(connect(create()[0])) as db:
        assert db.execute("PRAGMA journal_mode").fetchone()[0] == "wal"
        assert db.execute("PRAGMA synchronous").fetchone()[0] == 2  # FULL


def test_an_answer_is_stored_once_and_a_change_is_appended(study):
    own = study()
    rater, key = own.raters[0], uuid.uuid4().hex
    with ThreadPoolExecutor(6) as pool:
        twins = [Client(own.url, rater.link) for _ in range(6)]
        replies = list(pool.map(lambda twin: twin.answer(1, score(10), key), twins))
    assert replies == [(200, {"progress": {"done": 1, "total": 6}})] * 6
    assert rater.answer(1, score(11), key)[0] == 409
    assert rater.answer(1, score(20))[1]["progress"]["done"] == 1
    assert rater.answer(1, score(10), key)[0] == 200  # a late copy does not undo the change
    assert rater.answer(2, score(30), draft=True)[0] == 200
    stored = query(own.path, "SELECT body FROM answers")
    assert [json.loads(row["body"]) for row in stored] == [score(10), score(20)]
    judgments = read_campaign(own.path)
    assert ([row.score for row in judgments], judgments.left_out) == ([20], {"superseded": 1})
    for statement in ("DELETE FROM answers", "UPDATE answers SET body = ''"):
        with pytest.raises(sqlite3.IntegrityError, match="only appended"):
            query(own.path, statement)


def test_links_are_long_revocable_and_in_neither_the_log_nor_the_file(create, serve_apart):
    study = serve_apart(*create())
    assert study.url.startswith("http://127.0.0.1:")
    old = study.raters[0]
    old.answer(1, score(50))
    old.send("/api/items/1", b"{")
    new = Client(study.url, "/#" + study.owner.get("owner/links", {"name": "rater1"})["token"])
    assert old.send("/api/session")[0] == old.answer(2, score(1))[0] == 401
    assert new.get("pages/next")["progress"]["done"] == 1
    owner = Client(study.url, campaign.replace_link(study.path, "owner"))
    assert study.owner.send("/api/owner/progress")[0] == 401
    assert owner.get("owner/progress")["done"] == 1

    study.process.send_signal(signal.SIGINT)
    log = study.greeting + study.process.stdout.read()
    assert "Traceback" not in log
    assert list(Path(study.path).parent.iterdir()) == [Path(study.path)]
    for client in (*study.raters, new, study.owner, owner):
        assert re.fullmatch("[0-9a-f]{32}", client.token)
        assert client.token not in log
        assert client.token.encode() not in Path(study.path).read_bytes()


def test_endless_headers_are_cut_off(study):
    host, port = study().raters[0].address.split(":")
    with socket.create_connection((host, int(port)), timeout=30) as connection:
        connection.sendall(b"GET / HTTP/1.1\r\nCookie: ".ljust(65_537, b"x"))
        with connection.makefile("rb") as reply:
            assert re.match(rb"(?s)HTTP/1.1 400 .*over the limit", reply.read())


def test_a_rater_reaches_only_own_work(study):
    own = study()
    first, second = own.raters
    for path, body in OWNERS.items():
        assert first.send(f"/api/owner/{path}", body)[0] == 401
    for stranger in (own.owner, Client(own.url, "/#"), Client(own.url, "/#" + "0" * 32)):
        assert stranger.send("/api/pages/1")[0] == stranger.answer(1, score(1))[0] == 401
    second.answer(1, score(77))
    assert [first.answer(item, score(3))[0] for item in range(14)] == [404, *[200] * 6, *[404] * 7]
    judged = [(row.rater, row.score) for row in read_campaign(own.path)]
    assert judged == [("rater1", 3)] * 6 + [("rater2", 77)]


@pytest.mark.parametrize("protocol", ["score", "rank"])
def test_nothing_sent_tells_systems_or_controls(study, protocol):
    own = study(20, protocol=protocol, raters=1, controls=0.3, repeats=0.1)
    rater, kinds = own.raters[0], {item["number"]: item["kind"] for item in items_of(own.path)}
    assert set(kinds.values()) == {"main", "repeat", "control"}
    rater.get("session")
    shapes = set()
    for number in kinds:
        page = rater.get(f"pages/{number}")
        [row] = [row for row in page["rows"] if row.get("item") == number]
        shapes.add(re.sub(r'"text": "[^"]*"|\d+', "", json.dumps([list(page), row])))
    assert len(shapes) == 1
    assert not re.search(f"{'|'.join(FAULTS)}|control|degraded|repeat", "".join(rater.received))


def test_comprehension_comes_first_and_without_source_or_reference(study):
    own = study(criteria=["adequacy", "comprehension"], raters=1)
    rater = own.raters[0]
    rater.get("session")
    rater.work(lambda *_: score(50, "comprehension"), most=11)
    for later in range(13, 25):
        assert rater.send(f"/api/pages/{later}")[0] == 409
        assert rater.answer(later, score(1, "adequacy"))[0] == 409
    rater.work(lambda *_: score(50, "comprehension"), most=1)
    assert rater.get("pages/12")["next"] is None
    assert rater.answer(3, score(60, "comprehension"))[0] == 200
    assert not re.search("QUELLE|REFERENCE", "".join(rater.received))

    page = rater.get("pages/next")
    assert (page["rows"][0]["original"]["text"][:6], page["previous"]) == ("QUELLE", None)
    assert rater.answer(3, score(70, "comprehension"))[0] == 409


@pytest.mark.parametrize(
    ("design", "shown"),
    [
        ({"show": "reference"}, {"REFERENCE"}),
        ({"criteria": ["adequacy", "fluency"]}, {"QUELLE"}),
        ({"criteria": ["fluency"]}, set()),
        ({"protocol": "post-edit", "show": "nothing"}, set()),
    ],
)
def test_only_the_chosen_original_is_sent(study, design, shown):
    rater = study(**design).raters[0]
    rater.get("pages/next")
    assert set(re.findall("QUELLE|REFERENCE", rater.received[0])) == shown


def test_every_reply_has_the_policy(study):
    rater = study().raters[0]
    for path in ("/", "/owner", "/static/rater.js", "/api/session", "/docs", "/static/server.py"):
        status, _ = rater.send(path)
        assert (status == 404) == (path in ("/docs", "/static/server.py"))
        policy = rater.headers["Content-Security-Policy"]
        assert policy.startswith("default-src 'none'; script-src 'self';")
        assert "unsafe" not in policy


def test_bad_requests_get_a_reason_and_store_nothing(study):
    own = study(protocol="mqm", scale=5, show="reference")
    rater = own.raters[0]
    mark = {"severity": "major", "category": "Other", "start": 0, "end": 3}
    good = {**score(3), "errors": [mark]}
    answers = {
        "from 1 to 5": {**good, "scores": {"overall": 6}},
        "overall needs a score": {**good, "scores": {}},
        "not asked for": {**good, "scores": {"overall": 3, "beauty": 1}},
        "valid integer": {**good, "scores": {"overall": True}},
        "lacks 'errors'": score(3),
        "may not have 'text'": {**good, "text": "x"},
        "answer.seconds": {**good, "seconds": float("nan")},
        "answer.system": {**good, "system": "Qgood"},
        "outside its text": {**good, "errors": [{**mark, "end": 500}]},
        "only an omission": {**good, "errors": [{**mark, "end": 0}]},
        "no severity 'fatal'": {**good, "errors": [{**mark, "severity": "fatal"}]},
        "no category ''": {**good, "errors": [{**mark, "category": ""}]},
        "not shown": {**good, "errors": [{**mark, "side": "source"}]},
        "at most 200": {**good, "errors": [mark] * 201},
        "Invalid JSON": {**good, "errors": [{**mark, "comment": "\ud800"}]},
    }
    for reason, answer in answers.items():
        status, reply = rater.answer(1, answer)
        assert status == 422
        assert reason in reply["error"]
    for body in (b"", b"[" * 100_000, b"\xff", b"null"):
        assert rater.send("/api/items/1", body)[0] == 422
    for path in ("pages/-1", "pages/x", f"pages/{10**30}"):
        assert rater.send(f"/api/{path}")[0] == 422
    for body in (b" " * 1_000_001, iter([b" " * 500_001] * 2)):  # the second has no length
        status, reply = rater.send("/api/items/1", body)
        assert (status, reply["error"]) == (
            413,
            "The request is over the limit of 1,000,000 bytes.",
        )
    assert query(own.path, "SELECT * FROM answers") == []
    assert rater.answer(1, good)[0] == 200


def test_the_tutorial_checks_answers_and_comes_first(study):
    rater = study(scale=5, tutorial=True).raters[0]
    assert rater.send("/api/pages/next")[0] == rater.answer(1, score(3))[0] == 409
    assert rater.send("/api/lessons/2", score(1))[0] == 404
    assert rater.get("lessons/1", score(3))["mistakes"] == [
        "The overall score should be from 4 to 5."
    ]
    assert rater.get("session")["passed"] == 0
    assert rater.get("lessons/1", score(5)) == rater.get("lessons/2", score(1)) == {"mistakes": []}
    assert rater.get("pages/next")["rows"]


def test_identical_outputs_are_asked_once_and_credited_to_all(study):
    systems = {"a": ["one", "two"], "b": ["one", "deux"], "c": ["one", "two"]}
    own = study((systems, Corpus(["1", "2"], documents=["d", "d"])), raters=1)
    own.raters[0].work(lambda row, _: score(len(row["outputs"][0]["text"])))
    judgments = read_campaign(own.path)
    assert len(judgments) == 3
    credited = {(row.system, row.segment): row.score for row in judgments.credited()}
    assert credited == {(s, n): len(t) for s in systems for n, t in enumerate(systems[s], 1)}


def test_the_status_ranks_and_flags_the_rater_who_misses_the_controls(study):
    own = study(20, raters=2, overlap=0.5, controls=0.3, repeats=0.1)
    own.raters[0].work(careful)
    own.raters[1].work(lambda *_: score(50))
    found = campaign.status(own.path)
    assert [place.system for place in found.ranking.systems] == list(FAULTS)
    [flagged] = found.quality.flagged
    assert (flagged.rater, list(flagged.flags)) == ("rater2", ["failed controls", "constant"])
    assert found.quality.raters[0].controls == found.quality.raters[0].controls_noticed > 10


def test_handing_on_loses_nothing_and_keeps_what_was_answered(study):
    own = study(20, raters=3, overlap=0.5, controls=0.2)
    first, second, _ = own.raters
    first.work(careful, most=20)
    before = items_of(own.path)
    handover = campaign.hand_on(own.path, "rater1", "rater2")
    assert sum(handover) == sum(i["name"] == "rater1" and i["answer"] is None for i in before)
    assert all(handover)
    assert campaign.hand_on(own.path, "rater1", "rater3").moved == handover.kept
    assert first.get("pages/next")["progress"] == {"done": 20, "total": 20}
    assert first.send("/api/pages/21")[0] == 404
    second.work(careful)
    after = items_of(own.path)
    assert all(item["answer"] for item in after if item["name"] == "rater2")
    mains = [(i["name"], i["question"]) for i in after if i["kind"] == "main"]
    assert len(set(mains)) == len(mains)
    # The receivers may have got more, to overlap with the others.
    held = Counter(question for _, question in mains)
    assert held >= Counter(item["question"] for item in before if item["kind"] == "main")


def test_comprehension_is_not_handed_to_one_who_saw_the_source(study):
    own = study(criteria=["comprehension", "adequacy"], raters=3)
    own.raters[0].work(lambda _, stage: score(5, ["comprehension", "adequacy"][stage]))
    assert campaign.hand_on(own.path, "rater2", "rater1").kept == 4
    assert campaign.hand_on(own.path, "rater2", "rater3").moved == 4
    own.raters[2].work(lambda *_: score(5, "comprehension"), most=8)
    assert "QUELLE" not in "".join(own.raters[2].received)


def test_a_new_rater_takes_a_fair_share_in_whole_passages(create):
    path, _ = create(60, raters=2)
    assert campaign.add_rater(path, "idle", share=False)[1] == 0
    assert campaign.add_rater(path, "new")[1] == 60
    assert [rater.total for rater in campaign.status(path).progress.raters] == [60, 60, 0, 60]
    assert len({(item["name"], item["segment"]) for item in items_of(path)}) == 60


def test_a_request_takes_as_many_steps_in_a_large_campaign_as_in_a_small_one(create):
    def steps(segments):
        path, created = create(texts(segments, 1), raters=1)
        counted = []
        with closing(connect(path)) as db:
            earlier = f"SELECT id, 'k', '0' FROM items WHERE id < {2 * segments}"
            db.execute(f"INSERT INTO answers (item, key, body) {earlier}")
            db.set_progress_handler(lambda: counted.append(1), 1)
            session = RaterSession(db, settings_of(db), links.digest(created.raters[0].link[-32:]))
            item = session.page(None)["rows"][0]["item"]
            session.save(item, Submission.model_validate({"key": "k" * 8, "answer": score(1)}))
        return len(counted)

    assert 0 < steps(1000) <= 1.05 * steps(10)
