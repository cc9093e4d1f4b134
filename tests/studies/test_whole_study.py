"""One study from files to verdict, by the command line and a browser alone."""

import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import pytest
import sacrebleu

from campaign.hands import Keys
from support import ROOT, lines

SYSTEMS = ["Claude-3.5", "GPT-4", "ONLINE-B", "Occiglot", "TSU-HITs"]
LINES = slice(150, 190)  # of short posts, which a model scores in seconds
NEURAL = "bertscore:model=google-bert/bert-base-multilingual-cased,layer=3"
STUDY = f"""
systems = "systems"
references = "ref.A.txt"
source = "source.txt"
documents = "documents.tsv"
language = "en-de"
metrics = ["chrf", "{NEURAL}"]
cache = "cache"

[suites]
mtgauge-en-de = "t5-small.txt"

[campaign]
file = "campaign.db"
max_segments = 4
raters-per-item = 2
tutorial = false
port = 0

[compare]
report = "report.html"
"""


@pytest.fixture
def texts(data, neural, write):
    names = ["source.txt", "ref.A.txt", "documents.tsv", *(f"systems/{s}.txt" for s in SYSTEMS)]
    found = {name: lines(data / "wmt24/en-de" / name)[LINES] for name in names}
    for name, own in found.items():
        write(name, own)
    write("t5-small.txt", lines(ROOT / "examples/suites/t5-small.txt"))
    write("mtgauge.toml", STUDY)
    return found


def rate_all(browser, links, scores):
    """Each rater gives each known output its score, and a degraded copy 0."""
    command = [sys.executable, "-m", "mtgauge", "campaign", "serve"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = server.stderr.readline().split()[-1]
            for link in links:
                page = browser.new_page()
                page.goto(f"{address}/#{link.partition('#')[2]}")
                hands = Keys(page)
                while (text := hands.next_text()) is not None:
                    page.get_by_role("slider").focus()
                    hands.slide(scores.get(text.strip(), 0))
                    hands.submit()
                page.close()
        finally:
            server.terminate()


def test_a_whole_study(cli, browser, texts):
    references = texts["ref.A.txt"]
    outputs = {name: texts[f"systems/{name}.txt"] for name in SYSTEMS}
    by_chrf, by_model = cli.json("compare")["comparisons"]
    assert {s["system"]: s["score"] for s in by_chrf["systems"]} == pytest.approx(
        {name: sacrebleu.corpus_chrf(own, [references]).score for name, own in outputs.items()}
    )
    assert by_model["metric"] == NEURAL
    assert all(s["classes"]["lexical"]["count"] for s in cli.json("errors")["systems"])

    # The scripted raters answer with chrF, so what follows from their answers is known.
    scores = {
        text.strip(): round(sacrebleu.sentence_chrf(text, [reference]).score)
        for own in outputs.values()
        for text, reference in zip(own, references, strict=True)
    }
    rate_all(browser, [rater["link"] for rater in cli.json("campaign", "create")["raters"]], scores)
    cli("campaign", "export", "-o", "answers.tsv")
    rated = defaultdict(dict)
    for system, _, _, segment, *_ in (row.split("\t") for row in lines(Path("answers.tsv"))[1:]):
        rated[system][segment] = scores[outputs[system][int(segment) - 1].strip()]
    assert {len(own) for own in rated.values()} == {4}
    assert {s["system"]: s["score"] for s in cli.json("human", "rank")["systems"]} == pytest.approx(
        {name: fmean(rated[name].values()) for name in SYSTEMS}
    )
    assert cli.json("human", "agreement")["agreement"][0]["value"] == pytest.approx(1)
    chrf, model = cli.json("meta", "correlate")["metrics"]
    assert chrf["segment"]["pearson"] > 0.999 > model["segment"]["pearson"]
    [system] = cli.json("suite", "run")["systems"]
    assert system["passed"] + system["failed"] + system["undecided"] == 112

    assert [c["metric"] for c in cli.json("compare")["comparisons"]] == ["chrf", NEURAL, "human"]
    page = browser.new_page()
    page.goto(Path("report.html").resolve().as_uri())
    sections = set(page.locator("nav a").all_inner_texts())
    assert {"Ranking", "People", "Metrics and people", "Error profiles", "Test suites"} <= sections
    assert f"{system['accuracy']:.1f}" in page.inner_text("#test-suites")
