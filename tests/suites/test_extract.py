"""Finding candidate items in a test set."""

import pytest

from mtgauge import Corpus, suites

SOURCES = ["The ferry to Oslo is late.", "It won't leave until 9:30.", "They met Anna Berg."]
REFERENCES = [
    "Die Fähre nach Oslo ist spät.",
    "Sie fährt erst um halb zehn.",
    "Sie trafen Anna Berg.",
]


@pytest.fixture
def extract(cli, write):
    write("src", SOURCES)
    write("ref", REFERENCES)
    write("docs", ["n\ta", "n\ta", "n\tb"])
    return ["suite", "extract", "-s", "src", "-r", "ref", "--documents", "docs", "-l", "en-de"]


def test_all_kinds_with_context_from_the_same_document(cli, extract):
    items = cli.json(*extract)["items"]
    assert [(i["id"], i["found"], i.get("context"), i.get("pass_words")) for i in items] == [
        ("1-entity-1", "Oslo", None, ["Oslo"]),
        ("2-pronoun-1", "it", SOURCES[:1], None),
        ("2-negation-1", "won't", SOURCES[:1], None),
        ("2-number-1", "9:30", SOURCES[:1], None),
        ("3-pronoun-1", "they", None, None),
        ("3-entity-1", "Anna Berg", None, ["Anna Berg"]),
    ]
    assert items[1]["target_context"] == REFERENCES[:1]


def test_words_and_a_pattern(cli, write, extract):
    options = ["--words", write("words", ["FERRY", "lat", "", "leav*"]), "--pattern", r"\bm\w+"]
    assert [i["found"] for i in cli.json(*extract, *options)["items"]] == ["FERRY", "leav*", "met"]
    assert "--pattern: the pattern '('" in cli.error(*extract, "--pattern", "(")
    assert "No sentence has any pattern" in cli.error(*extract, "--pattern", "zebra")


def test_what_is_written_is_a_suite(cli, extract):
    cli(*extract, "--find", "entity", "-o", "s.xlsx")
    assert cli("suite", "sources", "s.xlsx").stdout.splitlines() == SOURCES[::2]


def test_german_nouns_are_not_names():
    corpus = Corpus(
        sources=["Die Fähre bringt die Lüfterpumpe mit Anna Berg nach Brzozowo."], language="de-en"
    )
    found = [item.notes["found"] for item in suites.extract(corpus, ["entity"]).items]
    assert found == ["Anna Berg", "Brzozowo"]


def test_a_language_without_a_list(cli, write):
    extract = ["suite", "extract", "-s", write("src", ["se on 5"]), "-l", "fi-en"]
    assert "no list for pronoun in 'fi'" in cli.error(*extract, "--find", "pronoun")
    result = cli.json(*extract)
    assert ([item["found"] for item in result["items"]], len(result["warnings"])) == (["5"], 2)
