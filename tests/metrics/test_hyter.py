"""Networks: their syntax, the closest path, and the commands that make them."""

from itertools import product
from random import Random

import pytest

import mtgauge
from support import EXAMPLE, FERRY, lines
from twins import distance

pytestmark = pytest.mark.kernel


def random_network(random, depth, definitions):
    """Its text, and all its paths."""
    texts, choices = [], []
    for _ in range(random.randint(0, 3)):
        kind = random.choice(["word", "word", "{", "[", "<"]) if depth else "word"
        if kind == "word":
            text = random.choice("abcd")
            paths = {(text,)}
        elif kind == "<" and definitions and random.random() < 0.5:
            name = random.choice(list(definitions))
            text, paths = f"<{name}>", definitions[name]
        else:
            inner = [random_network(random, depth - 1, definitions) for _ in range(2)]
            body, paths = " | ".join(t for t, _ in inner), set().union(*(p for _, p in inner))
            name = f"n{len(definitions)}"
            text = {"{": f"{{{body}}}", "[": f"[{body}]", "<": f"<{name}> <{name} = {body}>"}[kind]
            paths |= {()} if kind == "[" else set()
            definitions |= {name: paths} if kind == "<" else {}
        texts.append(text)
        choices.append(paths)
    return " ".join(texts), {sum(parts, ()) for parts in product(*choices)}


def reorderings(words, window):
    """Every order that exchanges within the window give, with their number."""
    if not words:
        yield 0, ()
        return
    yield from ((n, (words[0], *rest)) for n, rest in reorderings(words[1:], window))
    for end in range(2, min(window, len(words)) + 1):
        for middle, (n, rest) in product(range(1, end), reorderings(words[end:], window)):
            yield n + 1, (*words[middle:end], *words[:middle], *rest)


@pytest.mark.parametrize("window", [1, 2, 4])
def test_equals_brute_force(window):
    random = Random(window)
    for _ in range(150):
        text, paths = random_network(random, 2, {})
        if len(paths) > 200:
            continue
        words = random.choices("abcd", k=random.randint(0, 5))
        edits, shortness = min(
            (moves + distance(order, path), -len(path))
            for (moves, order), path in product(reorderings(words, window), paths)
        )
        result = mtgauge.score(" ".join(words), text, f"hyter:syntax=network,window={window}")
        assert result.totals.tolist() == [edits, -shortness]
        script = result.reduction.edit_script(" ".join(words), [text])
        assert (script.edits, tuple(script.reference) in paths) == (edits, True)


def test_a_single_path_gives_wer():
    outputs = [*lines(EXAMPLE / "systems/paraphrasing.txt"), "[sic] a > b"]
    references = [*lines(EXAMPLE / "reference.txt"), "[sic] <b> {0} | a"]
    ours, wer = (mtgauge.score(outputs, references, metric) for metric in ("hyter", "wer"))
    assert ours.segments == wer.segments
    assert any("plain text" in warning for warning in ours.warnings)


def test_paths_are_never_listed():
    network = " ".join(f"{{a{n} | b{n}}}" for n in range(100))
    output = " ".join(f"{'abbx'[n % 4]}{n}" for n in range(100))
    assert mtgauge.score(output, network, "hyter").score == 25


def test_shared_definitions_and_the_closest_path(cli, write):
    write("names", ["# vessels", "<boat = ferry | <kind> boat>", "<kind = car | night>"])
    files = write("out", ["the night boat leaves"]), "-r", write("ref", ["the <boat> sails [now]"])
    [segment] = cli.json("align", *files, "-m", "hyter:definitions=names")["segments"]
    assert (segment["reference"], segment["score"]) == (["the", "night", "boat", "sails"], 25)


DOUBLING = " ".join(f"<n{n} = <n{n + 1}> <n{n + 1}>>" for n in range(40))


@pytest.mark.parametrize(
    ("network", "message"),
    [
        ("a {b | c", "column 3: this { is never closed"),
        ("a b | c}", "column 8: this } closes nothing"),
        ("{a | [b}]", "column 8: this } stands where ] is due"),
        ("{a | b} < c", "column 9: < begins neither"),
        ("{a | <b>}", "column 6: <b> is not defined"),
        ("<a = x <b>> <b = y | <a>> <a>", "a cycle, <a> uses <b> uses <a>"),
        ("<a = x> <a = y>", "column 9: <a> is defined twice"),
        (f"{DOUBLING} <n40 = a> <n0>", "over the limit of 100,000 states"),
    ],
    ids=range(8),
)
def test_a_fault_is_placed(cli, write, network, message):
    files = write("out", ["a", "a"]), "-r", write("nets.txt", ["a", network])
    error = cli.error("score", *files, "-m", "hyter")
    assert "Reference nets, segment 2" in error
    assert message in error


def test_deep_nesting():
    assert mtgauge.score("a", "{b | " * 5000 + "a" + "}" * 5000, "hyter").score == 0


def test_building_from_references_synonyms_and_overlapping_paraphrases(cli, write):
    write("a", [FERRY]), write("b", ["Ferry [sic] at 9 {x|y}"])
    write("synonyms", ["ferry, boat, car ferry"])
    write(
        "table",
        "0.5 leaves_at departs 0.5 at_nine then 0.01 today now".replace(" ", "\n").replace(
            "_", " "
        ),
    )
    options = "--synonyms", "synonyms", "--paraphrases", "table", "--min-probability", 0.1
    cli("networks", "build", "-r", "a", "-r", "b", *options, "-o", "nets")
    edits = {
        "the car ferry departs nine today": 0,
        "the boat leaves then today": 0,
        "Boat [sic] at 9 {x|y}": 0,
        "the ferry departs then today": 1,
        "the ferry leaves at nine now": 1,
    }
    result = mtgauge.score(list(edits), lines("nets") * len(edits), "hyter")
    assert result.rows[:, 0].tolist() == list(edits.values())


def test_openfst(cli, write):
    arcs = ["0 1 the the", "1 2 ferry ferry 0.5", "1 2 boat boat", "2 3 <eps> <eps>", "1 7 x x"]
    chain = [f"{n} {n + 1} w" for n in range(2000)]
    write("a.fst", [*arcs, "3 4 sails sails", "3 1.5", "4", "7 Infinity", "", *chain, "2000"])
    first, second = cli("networks", "openfst", "a.fst").stdout.splitlines()
    outputs = ["the boat", "the ferry sails", "the x", "w"]
    result = mtgauge.score(outputs, [first, first, first, second], "hyter")
    assert result.rows.tolist() == [[0, 2], [0, 3], [1, 2], [1999, 2000]]
    write("b.fst", ["0 1 7", "1 2 0", "2"]), write("words", ["<eps> 0", "pier 7"])
    network = cli("networks", "openfst", "b.fst", "--symbols", "words").stdout
    assert mtgauge.score("pier", network, "hyter").totals.tolist() == [0, 1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (["0 1 a", "1 0 b", "1"], "line 1: the network has a cycle"),
        (["0 1 a"], "line 1: no path reaches a final state"),
        (["0 1 a", "one two three"], "line 2: this is no line"),
        (["0 1 a", "1 heavy"], "line 2: 'heavy' is no weight"),
        (["0 1 5", "1"], "--symbols"),
    ],
)
def test_bad_openfst(cli, write, content, message):
    assert message in cli.error("networks", "openfst", write("a.fst", content))
