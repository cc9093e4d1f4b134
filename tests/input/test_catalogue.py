"""Test sets by name, on a cache that the test fills. sacreBLEU looks for it when imported."""

import json
import os
import subprocess
import sys
from urllib.error import URLError

import pytest
import sacrebleu

from mtgauge import __version__
from support import BANANAS, FERRY, TICKETS


def document(id, language, domain, text, output):
    parts = [("src", 'lang="de"', f"Quelle {id}"), ("ref", 'lang="en" translator="A"', text)]
    parts += [("ref", 'lang="en" translator="B"', BANANAS), ("hyp", 'system="Entry"', output)]
    body = "".join(f'<{tag} {rest}><p><seg id="1">{t}</seg></p></{tag}>' for tag, rest, t in parts)
    return f'<doc id="{id}" origlang="{language}" domain="{domain}">{body}</doc>'


@pytest.fixture
def run(write, tmp_path):
    """Runs a module whose wmt22 de-en has two segments. Its official reference is A."""
    documents = (
        document("x", "de", "news", FERRY, FERRY),
        document("y", "en", "chat", TICKETS, "no"),
    )
    write("cache/wmt22/raw/wmt22.v1.1.tar.gz", "stands for the download")
    xml = f"<dataset>{''.join(documents)}</dataset>"
    write("cache/wmt22/raw/wmt22-news-systems-1.1/xml/wmttest2022.de-en.all.xml", xml)
    write("out", [FERRY, BANANAS])
    # sacreBLEU orders the references by their hashes.
    environment = {**os.environ, "SACREBLEU": str(tmp_path / "cache"), "PYTHONHASHSEED": "1"}

    def run(line):
        command = [sys.executable, "-m", *line.split(), "-t", "wmt22", "-l", "de-en"]
        done = subprocess.run(command, env=environment, capture_output=True, input=b"", check=True)
        return done.stdout.decode()

    return run


def test_scoring_on_a_named_set(run):
    [score] = json.loads(run("mtgauge score out -m bleu --by domain --format json"))["scores"]
    whole = sacrebleu.corpus_bleu([FERRY, BANANAS], [[FERRY, TICKETS]]).score
    assert score["score"] == pytest.approx(whole)
    chat = sacrebleu.corpus_bleu([BANANAS], [[TICKETS]]).score
    assert score["groups"] == pytest.approx({"news": 100, "chat": chat})
    line = "mtgauge score out -m ter --reference-column B --system-column entry --format json"
    scores = json.loads(run(line))["scores"]
    assert [(s["system"], s["score"]) for s in scores] == [
        (name, pytest.approx(sacrebleu.corpus_ter([FERRY, second], [[BANANAS] * 2]).score))
        for name, second in (("out", BANANAS), ("Entry", "no"))
    ]


@pytest.mark.parametrize(
    "line",
    ["-i out -d -m chrf bleu", "-i out -ol non-de --subset ch", "--echo src ref docid", "--list"],
)
def test_the_drop_in_on_a_named_set(run, line):
    expected = run(f"sacrebleu {line}").replace("2.6.0", f"mtgauge-{__version__}")
    assert run(f"mtgauge sacrebleu {line}") == expected


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-t wmt222", "Did you mean 'wmt22'"),
        ("-t wmt22", "needs a language pair"),
        ("-t wmt22 -l de-xx", "has no pair 'de-xx'"),
        ("-t gone.xlsx", "gone.xlsx: No such file"),
    ],
)
def test_unknown_names(cli, arguments, message):
    assert message in cli.error("score", *arguments.split())


def test_the_extra_is_named(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "sacrebleu.dataset", None)
    assert 'pip install ".[test-sets]"' in cli.error("score", "-t", "wmt22", "-l", "de-en")


def test_a_failed_download(cli, monkeypatch):
    def offline(_):
        raise URLError("no route")

    monkeypatch.setattr(sacrebleu.DATASETS["wmt22"], "fieldnames", offline)
    assert "no route>. Check the network" in cli.error("score", "-t", "wmt22", "-l", "de-en")
