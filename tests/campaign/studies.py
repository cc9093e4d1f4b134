"""Small campaigns whose right answers are known, and a client for their server."""

import http.client
import json
import sqlite3
import uuid
from contextlib import closing
from urllib.parse import urlsplit

from mtgauge import Corpus

FAULT = "zzz"
# Each system's output has this many faults. No name occurs in any text.
FAULTS = {"Qgood": 0, "Qfair": 1, "Qpoor": 2}
NOUNS = ["ferry", "ticket", "harbour", "timetable", "captain", "island", "cabin"]


def output(segment, faults):
    noun = f"{NOUNS[segment % len(NOUNS)]}{segment}"
    words = ["the", noun, "of", f"line{segment}", "is", f"late{segment}", "again", "today"]
    for at in [2, 6][:faults]:
        words[at] = FAULT
    return " ".join(words)


_REAL = {output(n, faults) for n in range(1, 100) for faults in FAULTS.values()}


def texts(segments, per_document=2):
    numbers = range(1, segments + 1)
    systems = {name: [output(n, faults) for n in numbers] for name, faults in FAULTS.items()}
    corpus = Corpus(
        [f"REFERENCE {n}" for n in numbers],
        sources=[f"QUELLE {n} ist wieder spät" for n in numbers],
        documents=[f"d{(n - 1) // per_document}" for n in numbers],
        language="de-en",
    )
    return systems, corpus


def query(path, sql, *parameters):
    with closing(sqlite3.connect(path)) as db:
        db.row_factory = sqlite3.Row
        return [dict(row) for row in db.execute(sql, parameters)]


def careful(row, _stage):
    """Answer as a rater who counts the faults, and notices a degraded copy."""
    text = row["outputs"][0]["text"]
    return score(90 - 30 * text.count(FAULT) if text in _REAL else 5)


def items_of(path):
    sql = """SELECT items.*, name FROM items JOIN raters ON raters.id = rater WHERE NOT withdrawn
        ORDER BY rater, number"""
    return [{**item, "outputs": json.loads(item["outputs"])} for item in query(path, sql)]


def score(value, criterion="overall"):
    return {"seconds": 3, "scores": {criterion: value}}


class Client:
    """Sends what the page's script would, and keeps all that it `received`."""

    def __init__(self, url, link):
        self.address = urlsplit(url).netloc
        self.token = link.partition("#")[2]
        self.link = f"{url}{urlsplit(link).path}#{self.token}"
        self.received = []

    def send(self, path, body=None):
        """The status and the reply."""
        content = json.dumps(body) if isinstance(body, dict) else body
        with closing(http.client.HTTPConnection(self.address, timeout=60)) as connection:
            headers = {"Authorization": f"Bearer {self.token}"}
            connection.request("GET" if body is None else "POST", path, content, headers)
            response = connection.getresponse()
            self.headers = response.headers
            self.received.append(response.read().decode())
        is_json = self.headers["Content-Type"] == "application/json"
        return response.status, json.loads(self.received[-1]) if is_json else self.received[-1]

    def get(self, path, body=None):
        status, reply = self.send(f"/api/{path}", body)
        assert status == 200, reply
        return reply

    def answer(self, item, answer, key=None, draft=False, **more):
        body = {"key": key or uuid.uuid4().hex, "answer": answer, "draft": draft, **more}
        return self.send(f"/api/items/{item}", body)

    def work(self, judge, most=None):
        """Answer with `judge(row, stage)`, to the end or `most` times."""
        done = 0
        while done != most and (page := self.get("pages/next"))["rows"]:
            for row in page["rows"]:
                if "item" in row and row["answer"] is None and done != most:
                    status, reply = self.answer(row["item"], judge(row, page["stage"]))
                    assert status == 200, reply
                    done += 1
