"""The owner of a campaign: from a judge's marks, by way of raters' browsers, to a verdict.

The texts are WMT24's. The judge is a stand-in, and the raters are scripts that know which system
wrote what. So every expected figure follows by arithmetic from what those two were told to do.
"""

import json
import math
import re
from collections import Counter

import pytest
from playwright.sync_api import expect

from campaign.conftest import serve_apart, visit  # noqa: F401
from campaign.hands import Keys
from judge.conftest import server  # noqa: F401
from mtgauge import read_judgments
from support import lines

SCORES = {"GPT-4": 90, "Aya23": 70, "TSU-HITs": 40}
SPOILT = 30  # the score of a text that no system wrote
# The practice items, by their words: what to mark, and how severely.
PRACTICE = [("fluttered", "major"), ("is", "minor"), (None, "major"), None]


def suspect(text):
    """The one word that the judge marks, if any: the first with twelve letters or more."""
    return re.findall(r"\b[^\W\d]{12,}\b", text)[:1]


def mark_the_suspect(request):
    labels = {"severity": "minor", "category": "Terminology"}
    return json.dumps({"errors": [{"text": word, **labels} for word in suspect(request.output)]})


def practise(hands):
    for error in PRACTICE:
        hands.next_text()
        if error:
            hands.mark(error[0], 0, error[1], None)
        hands.slide(75)
        hands.submit()


def rate(hands, scores, most):
    """Remove the suggestions that are not the judge's, and give the score. False at the end."""
    for _ in range(most):
        if hands.next_text() is None:
            return False
        pieces = hands.page.locator(".current .output .text > :not(.gap, .empty)")
        text = "".join(pieces.all_text_contents())
        for mark in hands.page.locator(".marks li").all()[::-1]:
            if [mark.locator(".quote").text_content()] != suspect(text):
                mark.get_by_role("button", name="Remove").click()
        hands.slide(scores.get(text, SPOILT))
        hands.submit()
    return True


def rate_all(raters, scores):
    """Work in turns, until each rater is told that all is done."""
    working = raters
    while working:
        working = [hands for hands in working if rate(hands, scores, most=10)]
    for hands in raters:
        expect(hands.page.get_by_role("heading", name="All done")).to_be_visible()


def sequential_p(sums):
    """The formula in docs/adaptive.md, for the differences summed by document."""
    sums = [each for each in sums if each]
    n, z = len(sums), sum(sums) / math.hypot(*sums)
    return math.sqrt(1 + n / 5) * math.exp(-z * z * n / (2 * n + 10))


def test_from_suggested_marks_to_a_verdict(cli, data, write, server, serve_apart, visit):  # noqa: F811
    folder = data / "wmt24" / "en-de"
    systems = [folder / "systems" / f"{name}.txt" for name in SCORES]
    texts = [*systems, "-s", folder / "source.txt", "--documents", folder / "documents.tsv"]
    texts += ["-l", "en-de"]
    # An output that two systems share gets the better one's score.
    scores = {text: SCORES[file.stem] for file in systems[::-1] for text in lines(file)}

    server.behave = mark_the_suspect
    cli("annotate", *texts, "-m", "judge:model=stand-in", "-o", "marks.jsonl")
    design = ["--adaptive", "--budget", 33, "--prefill", "marks.jsonl", "--raters", "a,b"]
    created = cli.json("campaign", "create", *texts, *design, "-o", "study.db")
    distinct = [set(outputs) for outputs in zip(*map(lines, systems), strict=True)][1:]  # no canary
    assert created["suggested"] == sum(len(suspect(text)) for own in distinct for text in own)
    assert created["planted"] == pytest.approx(0.1 * sum(map(len, distinct)), rel=0.2)
    assert "no answers yet" in cli.error("human", "rank", "study.db")

    own = serve_apart("study.db", created)
    raters = [Keys(visit(rater)) for rater in own.raters]
    for hands in raters:
        practise(hands)
    rate_all(raters, scores)
    # Eleven segments or so cannot prove anything about three systems.
    assert "The budget is spent" in cli("campaign", "status", "study.db").stdout
    cli("campaign", "extend", "study.db", "--budget", 200)
    for hands in raters:
        hands.page.reload()
    rate_all(raters, scores)

    verdict = "By people's judgments, GPT-4 is significantly better than each of the others."
    owner = visit(own.owner)
    assert owner.locator("#results .verdict").first.text_content(timeout=60_000) == verdict
    expect(owner.locator("#summary")).to_contain_text("GPT-4 was shown to be the best")
    assert verdict in cli("campaign", "status", "study.db").stdout.rpartition("Agreement")[2]
    status = cli.json("campaign", "status", "study.db")
    assert status["race"]["stop"] == "winner"
    assert status["race"]["spent"] <= 200
    checks = status["quality"]["raters"]
    assert sum(rater["planted"] for rater in checks) > 0
    assert [rater["planted_kept"] for rater in checks] == [0, 0]
    assert {flag for rater in checks for flag in rater["flags"]} <= {"rushed"}  # scripts are quick

    cli("campaign", "export", "study.db", "-o", "answers.jsonl")
    given = {}
    for row in read_judgments("answers.jsonl").credited():
        assert row.score == scores[row.target]
        assert [row.target[error.start : error.end] for error in row.errors] == suspect(row.target)
        given.setdefault((row.document, row.segment, row.rater), {})[row.system] = row.score
    ranked = cli.json("human", "rank", "answers.jsonl")
    assert [place["system"] for place in ranked["systems"]] == list(SCORES)
    assert len(ranked["pairs"]) == 3
    for pair in ranked["pairs"]:
        sums = Counter()
        for (document, *_), by_system in given.items():
            if {pair["a"], pair["b"]} <= by_system.keys():
                sums[document] += by_system[pair["a"]] - by_system[pair["b"]]
        assert pair["p"] == pytest.approx(sequential_p(sums.values()))

    beside = ["-r", folder / "ref.A.txt", "-m", "chrf", "--human", "study.db"]
    compared = cli.json("compare", *texts, *beside)
    assert compared["verdict"].startswith("By people's judgments, GPT-4 is the best system.")
