"""The judge in a race, and its marks as suggestions to raters."""

import sqlite3
from contextlib import closing

import mtgauge
from mtgauge import Corpus

JUDGE = "judge:model=m"


def test_a_race_asks_only_what_it_needs_and_with_the_true_context(server):
    lines = range(200)
    faults = {"good": "", "poor": "BAD", "worst": "BAD1 BAD2"}
    systems = {name: [f"line {n} {words}" for n in lines] for name, words in faults.items()}
    corpus = Corpus(sources=[f"Zeile {n}" for n in lines], language="de-en")
    result = mtgauge.compare(systems, corpus, f"{JUDGE},context=1", adaptive=True, budget=300)
    assert "good is the best system" in result.verdict
    [by_system] = result.scores.values()
    assert [round(scores.score, 9) for scores in by_system.values()] == [0, -5, -10]
    # A round has 10 segments. Winning all of 10 has p = 0.06, and all of 20 has p < 0.05 / 3.
    assert by_system["good"].usage.requests == len(server.requests) == 60
    for request in server.requests:
        line = int(request.output.split()[1])
        assert request.texts["context_after"] == [f"Zeile {line + 1}"][: 199 - line]


def test_what_annotate_writes_is_suggested(cli, server, files):
    cli("annotate", *files, "-m", JUDGE, "-o", "marks.jsonl")
    design = ["--protocol", "mqm", "--raters", 1, "--prefill", "marks.jsonl", "--planted", 0]
    assert "Warning" not in cli("campaign", "create", *files, *design, "-o", "study.db").stderr
    with closing(sqlite3.connect("study.db")) as db:
        marks = dict(db.execute("SELECT text, suggestions FROM outputs"))
    assert marks["the BAD ferry"].startswith('[["major",4,7,"target",false,"Terminology/')
    assert marks["the ferry"] == "[]"
