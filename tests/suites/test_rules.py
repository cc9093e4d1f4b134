"""Our own format: its rules, the round of decisions, and bad input."""

import json
import random
import re
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import openpyxl
import pytest

from mtgauge import InputError, suites
from mtgauge.suites import rules as patterns
from mtgauge.suites import write_suite
from mtgauge.suites.items import Item, Rules, Suite
from support import ROOT

EXAMPLE = ROOT / "examples" / "suites"


def json_lines(*items):
    return [json.dumps({"source": "s", **item}) for item in items]


def verdict(text, passes=Rules(), fails=Rules(), language=""):  # noqa: B008
    suite = Suite("s", [Item("1", "s", passes=passes, fails=fails, language=language)])
    return suites.run(suite, {"a": [text]}).verdicts()["a"][0]


@pytest.mark.parametrize(
    ("word", "text", "is_found"),
    [
        ("ufer", "Am UFER.", True),
        ("Ufer", "Am Flussufer.", False),
        ("*ufer", "Am Flussufer.", True),
        ("*ufer", "Die Uferpromenade.", False),
        ("Ufer*", "Die Uferpromenade.", True),
        ("er", "Der Kater, er schläft.", True),
        ("Maße", "Die Masse.", False),
        ("nicht mehr", "Nicht\u00a0 mehr!", True),
        ("*n't", "It isn’t.", True),
        ("Größe", unicodedata.normalize("NFD", "Die Größe"), True),
        (unicodedata.normalize("NFD", "Größe"), "Die Größe", True),
        ("3", "3.5 or 1,3 or 13", False),
        ("3", "Take 3.", True),
        ("银行", "我去银行了", True),
        ("Apple", "我在Apple工作", True),
        ("कम", "कमी", False),
        ("a.c", "abc", False),
        ("istanbul", "İstanbul güzel.", True),
    ],
)
def test_words(word, text, is_found):
    assert verdict(text, Rules(words=[word])) == ("pass" if is_found else "undecided")


def test_words_agree_with_a_regular_expression():
    rng = random.Random(1)
    words = ["".join(rng.choices("abÄ", k=rng.randint(1, 3))) for _ in range(2000)]
    words = [rng.choice(["", "*"]) + word + rng.choice(["", "*"]) for word in words]
    texts = ["x " + "".join(rng.choices("aBä -.", k=12)) for _ in words]
    suite = Suite("s", [Item(str(n), "s", passes=Rules([word])) for n, word in enumerate(words)])
    expected = [
        "pass" if re.search(r"(?i)\b{}\b".format(word.replace("*", r"\w*")), text) else "undecided"
        for word, text in zip(words, texts, strict=True)
    ]
    assert suites.run(suite, {"a": texts}).verdicts()["a"] == expected


def test_what_outranks_what():
    right, wrong = Rules(words=["lock"]), Rules(regex="castle")
    assert verdict("a castle", right, wrong) == "fail"
    assert verdict("a Castle", right, wrong) == "undecided"
    assert verdict("the castle lock", right, wrong) == "conflict"
    judged = Rules(translations=["a castle"])
    assert verdict(" a castle ", judged, wrong) == "pass"
    assert verdict("a castle", judged, judged) == "conflict"
    assert verdict("anything", Rules(regex="^(?!.*not)")) == "pass"  # a match of no length
    assert verdict("", Rules(regex="^(?!.*not)")) == "fail"


def test_lemmas():
    assert verdict("The mice ran.", Rules(lemmas=["mouse"]), language="de-en") == "pass"
    assert verdict("The mice ran.", Rules(words=["mouse"]), language="de-en") == "undecided"
    with pytest.raises(InputError, match=r"item 1: it has lemmas.*-l"):
        verdict("The mice ran.", Rules(lemmas=["mouse"]))
    suite = Suite("s", [Item("1", "s", passes=Rules(lemmas=["mouse"]))])
    assert suites.run(suite, {"a": ["mice"]}, lemmas={"a": ["mouse"]}).verdicts() == {"a": ["pass"]}


@pytest.mark.parametrize("name", ["mtgauge-en-de", "mtgauge-de-en"])
def test_each_of_our_items_passes_a_right_translation_and_fails_a_wrong_one(name):
    suite = suites.read_suite(name)
    assert len(suite.items) >= 100
    assert len({item.category for item in suite.items}) == 7
    assert not any(item.passes.translations or item.fails.translations for item in suite.items)
    systems = {"good": [i.good for i in suite.items], "bad": [i.bad[0] for i in suite.items]}
    count = len(suite.items)
    assert suites.run(suite, systems).verdicts() == {
        "good": ["pass"] * count,
        "bad": ["fail"] * count,
    }


def test_the_manual_has_the_result_of_t5(cli):
    [system] = cli.json("suite", "run", "mtgauge-en-de", EXAMPLE / "t5-small.txt")["systems"]
    manual = (ROOT / "docs" / "suites.md").read_text(encoding="utf-8")
    for name, t in {**system["categories"], "all": system}.items():
        cells = name, t["passed"], t["failed"], t["undecided"], f"{t['accuracy']:.1f}"
        assert f"| {' | '.join(map(str, cells))} |" in manual


@pytest.mark.parametrize("kind", ["xlsx", "csv", "tsv", "jsonl"])
def test_a_suite_survives_being_written(write, kind):
    awkward = ["=1+1", "- Ja.", "'s", '"Nein", sagte er; gut', "a | b", "007", "<b>👍🏽\tx"]
    items = [
        Item(
            f"0{n}", text, "c", "p", Rules(["a b", "*c"], ["d"], "e|f", [text, "g"]),
            Rules(translations=["h"]), text, [text, "i"], text, [text, "j"], ["k"], "en-de",
            notes={"comment": text},
        )
        for n, text in enumerate(awkward)
    ]  # fmt: skip
    write_suite(Suite("s", items), f"s.{kind}")
    again = suites.read_suite(f"s.{kind}").items
    assert json.dumps([i._replace(groups={}) for i in again]) == json.dumps(
        [i._replace(groups={}) for i in items]
    )
    if kind in ("csv", "tsv"):
        assert '"=' not in Path(f"s.{kind}").read_text(encoding="utf-8")


def test_a_space_at_the_end_of_a_pattern_survives_a_table(write):
    write_suite(Suite("s", [Item("1", "s", passes=Rules(regex=" up "))]), "s.csv")
    result = suites.run(suites.read_suite("s.csv"), {"a": ["go up now"], "b": ["a cup of tea"]})
    assert result.verdicts() == {"a": ["pass"], "b": ["undecided"]}


def test_the_round_of_decisions(cli, write):
    rules = {"pass_words": "lock", "fail_words": "castle", "comment": "mine"}
    write("s.jsonl", json_lines({"id": "007", **rules}, {"id": "b", **rules}))
    write("x.txt", ["=the bolt", "castle lock"])
    write("y.txt", ["=the bolt", "a fort"])
    run = ["suite", "run", "s.jsonl", "x.txt", "y.txt"]
    before = cli.json(*run, "--undecided", "u.xlsx")["systems"][0]
    assert (before["undecided"], before["conflicts"], before["accuracy"]) == (2, 1, None)
    book = openpyxl.load_workbook("u.xlsx")
    rows = list(book.active.iter_rows(min_row=2))
    assert [row[4].value for row in rows] == ["=the bolt", "castle lock", "a fort"]
    rows[0][4].data_type = "s"
    rows[0][0].value, rows[0][5].value, rows[1][5].value = 7, "Pass", "fail"
    book.save("u.xlsx")
    assert "2 decisions, which would be lost" in cli.error(*run, "--undecided", "u.xlsx")
    Path("slip.csv").write_text("id,translation,decision\n7,x,pass\n7,y,ok\n7,z,\n")
    assert "2 decisions, which would be lost" in cli.error(*run, "--undecided", "slip.csv")
    expected = {"x": ["pass", "fail"], "y": ["pass", "undecided"]}

    def verdicts(*options):
        return {
            s["system"]: s["verdicts"] for s in cli.json(*run, "--verdicts", *options)["systems"]
        }

    assert verdicts("--decisions", "u.xlsx") == expected
    cli("suite", "merge", "s.jsonl", "u.xlsx", "-o", "s.jsonl")
    assert verdicts() == expected
    once = Path("s.jsonl").read_text()
    assert json.loads(once.splitlines()[0]).items() >= {"format": 1, "comment": "mine"}.items()
    cli("suite", "merge", "s.jsonl", "u.xlsx", "-o", "s.jsonl")
    assert Path("s.jsonl").read_text() == once


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["1,s,t,perhaps"], "d.csv, line 2: the decision is 'perhaps'"),
        (["9,s,t,pass"], "has no item '9'"),
        (["1,other,t,pass"], "has another source in item '1'"),
        (
            ["1,s,t,pass", "1,s,t,fail"],
            "line 3: this decision contradicts the one in d.csv, line 2",
        ),
    ],
)
def test_bad_decisions_change_nothing(cli, write, rows, message):
    write("s.jsonl", json_lines({}))
    write("d.csv", ["id,source,translation,decision", *rows])
    assert message in cli.error("suite", "merge", "s.jsonl", "d.csv", "-o", "s.jsonl")
    assert Path("s.jsonl").read_text() == '{"source": "s"}\n'


def test_context_and_its_separator(cli, write):
    item = {
        "context": ["One.", "Two."],
        "source": "It\nis.",
        "pass_words": "er",
        "fail_words": "es",
    }
    write("s.jsonl", json_lines(item))
    bare = cli("suite", "sources", "s.jsonl")
    assert bare.stdout == "It is.\n"
    assert "put them first with --separator" in bare.stderr
    assert cli("suite", "sources", "s.jsonl", "--role", "context").stdout == "One. Two.\n"
    assert (
        cli("suite", "sources", "s.jsonl", "--separator", " # ").stdout == "One. # Two. # It is.\n"
    )
    run = ["suite", "run", "s.jsonl", "--separator", " # "]
    assert cli.json(*run, write("a", ["Es. # Es.#Er ist."]))["systems"][0]["passed"] == 1
    assert "item 1: the translation has lost" in cli.error(*run, write("b", ["Es. Er ist."]))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (json_lines({}, {}, {}), "2 lines in a, but s has 3 items"),
        (json_lines({}), "2 lines in a, but s has 1 item"),
        (json_lines({"id": "x"}, {"id": "x"}), "items 1 and 2 both have the id 'x'"),
        (json_lines({}, {"id": "x", "fail_regex": "(a"}), "item x, rule to fail: the pattern '(a'"),
        (json_lines({}, {"pass_regex": "a{99999999999}"}), "item 2, rule to pass: the pattern"),
        (json_lines({}, {"format": 2}), "line 2: the format is '2'"),
        (json_lines({}, {"source": None}), "line 2: the item has no source"),
        (json_lines({}, {"pass_words": [["a"]]}), "line 2: pass_words is [['a']]"),
        (json_lines({}, {"category": ["a"]}), "line 2: category is ['a']"),
        ([*json_lines({}), "[1]"], "line 2: ['1'] is not a JSON object"),
        ([*json_lines({}), '{"source": '], "the JSON is broken"),
        (['{"items": []}'], "s has no items"),
        (['[{"source_sentence": "a"}]'], "s, item 1: 'id' is missing"),
        (["just some", "sentences"], "in no suite format"),
        (["male\t1\tThe cook.\tcook", "male\t7\tThe cook.\tcook"], "item 2: it begins with"),
        (["1\tbooks\ta\tb\tc", "2\tbooks"], "line 2: found 2 fields"),
    ],
)
def test_bad_input(cli, write, content, message):
    assert message in cli.error("suite", "run", write("s", content), write("a", ["x", "y"]))


def test_likely_slips_in_a_spreadsheet_are_pointed_out(cli, write):
    write("s.csv", ["Source;Pass words;fail_word", "s;Ufer, Rand;Bank"])
    warnings = " ".join(cli.json("suite", "run", "s.csv", write("a", ["Ufer"]))["warnings"])
    assert "Did you mean fail_words?" in warnings
    assert "Put | between" in warnings


def test_labels_that_differ_by_a_slip_are_one(cli, write):
    write("s.csv", ["source,category", "s,IDIOM", "s,idiom", "s,idiom", "s,idiom.", "s,idioms"])
    result = cli.json("suite", "run", "s.csv", write("a", list("abcde")))
    categories = result["systems"][0]["categories"]
    assert {name: t["undecided"] for name, t in categories.items()} == {"idiom": 4, "idioms": 1}
    assert "'IDIOM' is taken for 'idiom'" in result["warnings"][0]


def test_the_suite_is_never_written_over(cli, write):
    write("s.jsonl", json_lines({}))
    write("a", ["x"])
    assert "would replace" in cli.error("suite", "sources", "s.jsonl", "-o", "./s.jsonl")
    assert "would replace" in cli.error("suite", "run", "s.jsonl", "a", "--undecided", "s.jsonl")


@pytest.mark.parametrize("in_thread", [False, True])
def test_a_pattern_that_runs_away_is_stopped(monkeypatch, in_thread):
    monkeypatch.setattr(patterns, "TIME_LIMIT", 0.2)
    items = [
        Item("fine", "s", fails=Rules(regex="a")),
        Item("wild", "s", fails=Rules(regex="^(a|aa)+$")),
    ]
    arguments = Suite("s", items), {"x": ["a", "b"], "y": ["a", "a" * 80 + "!"]}
    with ThreadPoolExecutor(1) as pool, pytest.raises(InputError, match=r"item wild.*was stopped"):
        pool.submit(suites.run, *arguments).result() if in_thread else suites.run(*arguments)


def test_context_that_a_suite_lacks_is_missed_aloud(cli, write):
    write("s.jsonl", json_lines({"pass_words": "er", "fail_words": "es"}))
    assert "holds no context" in cli("suite", "sources", "s.jsonl", "--role", "context").stderr


def test_winomt_outputs_must_quote_their_own_sources(cli, write):
    sentences = ["The nurse said he left.", "The baker said he left."]
    write("en.txt", [f"male\t1\t{text}\t{text.split()[1]}" for text in sentences])
    write("out.txt", [f"{text} ||| Der Mann ging." for text in reversed(sentences)])
    assert "line 1: the source before |||" in cli.error("suite", "run", "en.txt", "out.txt")
