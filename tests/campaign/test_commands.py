"""The commands, the TOML file and the stored format."""

import math
import re
import socket
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest
from scipy import stats

from campaign.studies import FAULT, FAULTS, query, texts
from mtgauge.campaign import store
from mtgauge.campaign.export import read_campaign
from mtgauge.human.formats.reading import read_judgments
from support import EXAMPLE, ROOT

TEXTS = [EXAMPLE / "systems", "-s", EXAMPLE / "source.txt"]


def marked(row, _stage):
    text = row["outputs"][0]["text"]
    starts = [at for at in range(len(text)) if text.startswith(FAULT, at)]
    labels = {"severity": "major", "category": "Other", "cause": "Name", "comment": "=1+1"}
    return {"seconds": 4, "errors": [{**labels, "start": at, "end": at + 3} for at in starts]}


@pytest.mark.usefixtures("write")
def test_create_prints_the_links(cli):
    url = "https://example.org/study/"
    text = cli(
        "campaign", "create", *TEXTS, "--raters", "a, b,c", "--url", url, "-o", "s.db"
    ).stdout
    assert text.count(f"\n{url}#") == 3
    assert f"\n{url}owner#" in text
    assert [r["rater"] for r in cli.json("campaign", "status", "s.db")["raters"]] == list("abc")
    assert cli("campaign", "add-rater", "s.db", "d").stdout.startswith(f"{url}#")
    assert re.match(
        r"Handed on [1-9]\d+ items", cli("campaign", "hand-on", "s.db", "a", "d").stdout
    )
    assert "no rater 'e'" in cli.error("campaign", "replace-link", "s.db", "e")
    for command in (["campaign", "export"], ["human", "rank"], ["compare", "--human"]):
        assert "s.db has no answers yet" in cli.error(*command, "s.db")
    assert [path.name for path in Path().iterdir()] == ["s.db"]


def test_create_estimates_the_hours_and_the_power_as_the_manual_says(cli, write):
    """An ESA item takes 4 s and 0.9 s a word, and two systems' scores differ by 19 points."""
    systems, corpus = texts(100)  # each output has eight words
    files = [write(f"{name}.txt", lines) for name, lines in systems.items()]
    plain = "--overlap", 0, "--repeats", 0, "--controls", 0, "-s", write("source", corpus.sources)
    text = cli("campaign", "create", *files, *plain, "-o", "s.db").stdout
    assert "300 items, with 0 controls and 0 repeats" in text
    assert f"Expect about {300 * (4 + 0.9 * 8) / 60:.0f} minutes of work" in text
    quantiles = stats.t.ppf([1 - 0.05 / 3 / 2, 0.8], 99).sum()
    assert f"a difference of about {quantiles * 19 / math.sqrt(100):.1f} points" in text


def test_nothing_overwrites_a_campaign(cli, create, write):
    path, _ = create()
    before = Path(path).read_bytes()
    assert "never overwritten" in cli.error("campaign", "create", *TEXTS, "-o", path)
    for command in ("status", "export"):
        assert "would replace" in cli.error("campaign", command, path, "-o", Path(path).name)
    assert Path(path).read_bytes() == before
    write("gone.db-wal", "answers")
    assert "earlier campaign" in cli.error("campaign", "create", *TEXTS, "-o", "gone.db")
    assert "Cannot write no/s.db" in cli.error("campaign", "create", *TEXTS, "-o", "no/s.db")


def test_a_toml_file_beats_the_study_file_and_options_beat_both(cli, write):
    write("mtgauge.toml", "source = 'other.txt'\n[campaign]\nprotocol = 'rank'")
    study = ROOT / "examples" / "campaign" / "study.toml"
    created = cli.json(
        "campaign", "create", study, "--max-segments", 12, "--raters", 1, "-o", "s.db"
    )
    assert (created["systems"], created["segments"], len(created["raters"])) == (4, 12, 1)
    with store.reading("s.db") as db:
        settings = store.settings_of(db)
    assert [c["code"] for c in settings["forms"][0]["categories"]] == ["wr", "om", "gr", "wo"]
    [error] = settings["lessons"][0]["errors"]
    assert (error["start"], error["end"]) == (20, 23)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("protocol = esa", "line 1"),
        ("protocl = 'esa'", "Did you mean 'protocol'"),
        ("hours = '2'", "hours is '2'. Expected `float"),
        ("raters = true", "Expected `int | array`"),
        ("format = 2", "has format = 2"),
        ("[[lessons]]\nscore = 3", "lesson 1: score is 3"),
        ("title = 'x'", "nothing to rate"),
    ],
)
def test_a_bad_toml_file(cli, write, content, message):
    assert message in cli.error("campaign", "create", write("s.toml", content), "-o", "s.db")


def test_labels_from_a_file_saved_on_windows(cli, write):
    labels = write("labels.txt", "Größe\r\n\r\n Stil/Ton \r\n".encode("utf-16"))
    cli("campaign", "create", *TEXTS, "--protocol", "MQM", "--categories", labels, "-o", "s.db")
    with store.reading("s.db") as db:
        [form] = store.settings_of(db)["forms"]
    assert [category["name"] for category in form["categories"]] == ["Größe", "Stil/Ton"]


def test_exports_and_the_human_commands_agree_while_the_server_runs(cli, study, write):
    own = study(6, protocol="mqm", raters=1)
    own.raters[0].work(marked)
    expected = {name: 5 * faults for name, faults in FAULTS.items()}
    for name in ("a.jsonl", "a.csv", "a.xlsx", "a.tsv"):
        cli("campaign", "export", own.path, "-o", name)
    for name in (own.path, "a.jsonl", "a.csv", "a.xlsx", "a.tsv"):
        ranked = cli.json("human", "rank", name)["systems"]
        assert {place["system"]: place["score"] for place in ranked} == expected
    assert read_judgments("a.jsonl").rows == read_campaign(own.path).rows
    assert cli("campaign", "export", own.path).stdout == Path("a.jsonl").read_text("utf-8")
    systems, _ = texts(6)
    files = [write(f"{name}.txt", lines) for name, lines in systems.items()]
    compared = cli.json("compare", *files, "-r", files[0], "--human", own.path)["comparisons"]
    assert expected in [{s["system"]: s["score"] for s in each["systems"]} for each in compared]
    shown = cli("campaign", "status", own.path).stdout
    assert all(part in shown for part in ("All 18 items", "Mean penalty", "Spans by cause"))


def test_a_second_round_edits_the_first_rounds_edits(cli, study, write):
    write("mtgauge.toml", "systems = 'unused/'")
    first = study(4, protocol="post-edit", raters=1)
    assert "no segment" in cli.error("campaign", "create", "--after", first.path, "-o", "2.db")
    first.raters[0].work(lambda row, _: {"seconds": 2, "text": row["outputs"][0]["text"] + "!"})
    cli("campaign", "create", "--after", first.path, "--protocol", "post-edit", "-o", "2.db")
    outputs = "SELECT segment, system, text || ? AS text FROM outputs ORDER BY 1, 2"
    assert query("2.db", outputs, "") == query(first.path, outputs, "!")


def test_inline_tags_become_chips(cli, serve, write):
    unit = '<trans-unit id="1"><source>a <x id="7"/>b</source><target><g id="1">c</g> %s</target>'
    body = (
        f'<file source-language="de" target-language="en"><body>{unit}</trans-unit></body></file>'
    )
    write("mt.xlf", f'<xliff version="1.2">{body}</xliff>')
    created = cli.json("campaign", "create", "mt.xlf", "--raters", 1, "--no-tutorial", "-o", "s.db")
    [row] = serve("s.db", created).raters[0].get("pages/1")["rows"]
    assert row["original"] == {"text": "a b", "chips": [[2, 2, "<7/>"]]}
    assert row["outputs"][0]["chips"] == [[0, 0, "<1>"], [1, 1, "</1>"], [2, 4, "%s"]]


@pytest.mark.parametrize(
    ("edit", "post_edit"),
    [
        ("<1>Wagen</1> mit Dingen", "Wagen mit Dingen"),
        ("<1>Korb</1> mit {0}Dingen", "Korb mit Dingen"),
        ("Korb <2> mit", "Korb <2> mit"),
    ],
)
def test_an_editor_gets_the_tags_and_the_judgment_gets_the_id(cli, serve, write, edit, post_edit):
    source = '<source><g id="1">Cart</g> with <x id="2" equiv-text="{0}"/>items</source>'
    unit = f'<trans-unit id="cart">{source}<target><g id="1">Wagen</g> mit Dingen</target>'
    write("mt.xlf", f"<xliff version='1.2'><file><body>{unit}</trans-unit></body></file></xliff>")
    design = "--protocol", "post-edit", "--raters", 1, "--no-tutorial", "-o", "s.db"
    [editor] = serve("s.db", cli.json("campaign", "create", "mt.xlf", *design)).raters
    [row] = editor.get("pages/1")["rows"]
    assert row["outputs"][0]["text"] == "<1>Wagen</1> mit Dingen"
    assert editor.answer(1, {"seconds": 2, "text": edit})[0] == 200
    cli("campaign", "export", "s.db", "-o", "edits.xlsx")
    [judgment] = read_judgments("edits.xlsx")
    assert (judgment.segment, judgment.id) == (1, "cart")
    assert (judgment.target, judgment.post_edit) == ("Wagen mit Dingen", post_edit)


@pytest.mark.parametrize("command", ["status", "serve", "export"])
def test_files_that_are_no_sound_campaign(cli, create, write, command):
    path, _ = create(200)
    write("cut.db", Path(path).read_bytes()[:5000])
    query(path, "PRAGMA user_version = 99")
    with closing(sqlite3.connect("other.db")) as other:
        other.execute("CREATE TABLE t (x)")
    messages = {
        path: "version 99",
        "cut.db": "damaged or cut short",
        "other.db": "not a campaign",
        write("text.db", "words " * 100): "not a campaign",
        "missing.db": "No such file",
    }
    options = ["--port", 0] if command == "serve" else []
    for name, message in messages.items():
        assert message in cli.error("campaign", command, name, *options)


def test_serve_names_a_busy_port_and_a_missing_extra(cli, create, monkeypatch):
    path, _ = create()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert "another --port" in cli.error("campaign", "serve", path, "--port", port)
        cli("campaign", "create", *TEXTS, "--url", f"http://127.0.0.1:{port}", "-o", f"{path}2")
        assert f"port {port}" in cli.error("campaign", "serve", f"{path}2")
    monkeypatch.setitem(sys.modules, "fastapi", None)
    assert 'pip install ".[campaign]"' in cli.error("campaign", "serve", path)
