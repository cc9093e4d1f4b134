"""Estimating the models, and the whole cycle of estimating, decoding and tuning."""

from itertools import combinations, product
from pathlib import Path
from random import Random

import pytest

import mtgauge
from mtgauge.smt import language_model
from mtgauge.smt.estimation import SentencePair, extract
from mtgauge.smt.language_model import read_arpa
from support import ROOT, lines

TOY = ROOT / "examples" / "tuning"


def test_extraction_equals_the_definition():
    random = Random(1)
    for _ in range(200):
        source, target = (
            tuple("abcdef"[: random.randint(1, 6)]),
            tuple("uvwxyz"[: random.randint(1, 6)]),
        )
        cells = product(range(len(source)), range(len(target)))
        links, longest = (
            tuple(cell for cell in cells if random.random() < 0.2),
            random.randint(1, 6),
        )
        spans = (combinations(range(len(side) + 1), 2) for side in (source, target))
        expected = [
            (source[a:b], target[c:d])
            for (a, b), (c, d) in product(*spans)
            if max(b - a, d - c) <= longest
            and any(a <= i < b for i, _ in links)
            and all((a <= i < b) == (c <= j < d) for i, j in links)
        ]
        found = extract(SentencePair(source, target, links), longest)
        assert sorted(occurrence[:2] for occurrence in found) == sorted(expected)


def test_probabilities_by_arithmetic(cli, write):
    write("f", ["a b", "a", "a c", "d"])
    write("e", ["y x", "x the", "z", "x"])
    write("links", ["0-1 1-0", "0-0", "0-0 1-0", "0-0"])
    cli("smt", "train", "f", "e", "links", "model")

    def table(name):
        rows = [line.split(" ||| ") for line in lines(f"model/{name}")]
        return {(s, t): [*map(float, p.split()), *rest] for s, t, p, *rest in rows}

    # The words: w(x|a) = 2/3, w(z|a) = 1/3, w(a|x) = 2/3, w(a|z) = w(c|z) = 1/2, w(the|NULL) = 1.
    third, two_thirds = pytest.approx(1 / 3, abs=1e-6), pytest.approx(2 / 3, abs=1e-6)
    assert table("phrase-table") == {
        ("a", "x"): [two_thirds, two_thirds, two_thirds, two_thirds, "0-0", "3 3 2"],
        ("a", "x the"): [1, two_thirds, third, two_thirds, "0-0", "1 3 1"],
        ("a b", "y x"): [1, two_thirds, 1, two_thirds, "0-1 1-0", "1 1 1"],
        ("a c", "z"): [1, 1 / 4, 1, two_thirds, "0-0 1-0", "1 1 1"],
        ("b", "y"): [1, 1, 1, 1, "0-0", "1 1 1"],
        ("d", "x"): [third, third, 1, 1, "0-0", "3 1 1"],
    }
    turns = table("reordering-table")
    assert turns["b", "y"] == [0.2, 0.2, 0.6, 0.2, 0.6, 0.2]  # a jump, and then a swap
    assert turns["a", "x"] == pytest.approx([n / 7 for n in (3, 3, 1, 1, 1, 5)], abs=1e-6)
    assert "the NULL 1" in lines("model/lex.f2e")


def test_kneser_ney_by_arithmetic():
    """So small a text has the discounts 0.5, 1 and 1.5."""
    model = language_model.estimate([("a", "b"), ("a",), ("b",)], 2)
    # a follows 1 word; b and </s> follow 2. That frees 2.5 of 5, for four words with <unk>.
    a, b, unknown = 0.5 / 5 + 0.5 / 4, 1 / 5 + 0.5 / 4, 0.5 / 4
    expected = {("a",): a, ("b",): b, ("<unk>",): unknown, ("<s>", "a"): 1 / 3 + 1.5 / 3 * a}
    expected["a", "b"] = 0.5 / 2 + 1 / 2 * b
    assert {ngram: 10 ** model[ngram][0] for ngram in expected} == pytest.approx(expected)


def test_discounts_come_from_the_counts_of_counts():
    text = [tuple("abcdeeffggghhhh")]  # with </s>, five words occur once: Y = 5 / (5 + 2 × 2)
    y, model = 5 / 9, language_model.estimate(text, 1)
    once, twice, more = 1 - 2 * y * 2 / 5, 2 - 3 * y * 1 / 2, 3 - 4 * y * 1 / 1
    even = (5 * once + 2 * twice + 2 * more) / 16 / 10
    assert 10 ** model["e",][0] == pytest.approx((2 - twice) / 16 + even)
    assert 10 ** model["h",][0] == pytest.approx((4 - more) / 16 + even)


@pytest.mark.parametrize("order", [1, 3, 9])
def test_every_context_s_probabilities_sum_to_one(cli, write, order):
    files = [TOY / f"train.{ending}" for ending in ("fr", "en", "links")]
    cli("smt", "train", *files, "model", "--order", order, "--more-text", TOY / "dev.fr")
    model = read_arpa("model/lm.arpa")

    def backed_off(ngram):
        if ngram in model:
            return model[ngram][0]
        return model.get(ngram[:-1], (0, 0))[1] + backed_off(ngram[1:])

    words = [ngram for ngram in model if len(ngram) == 1]
    assert ("juge",) in words
    for context in [(), *model]:
        assert sum(10 ** backed_off(context + word) for word in words) == pytest.approx(1)


@pytest.mark.parametrize(
    ("target", "links", "message"),
    [
        (["x"], ["0-1"], "links, line 1: the link 0-1 lies outside"),
        (["x"], ["0:0"], "links, line 1: '0:0' is no link"),
        (["x ||| y"], ["0-0"], "e, line 1: Moses's formats cannot hold"),
        (["x", "y"], ["0-0"], "differ in length"),
        (["x"], [""], "give no phrase pair"),
    ],
)
def test_bad_text_writes_nothing(cli, write, target, links, message):
    files = write("f", ["a"]), write("e", target), write("links", links)
    assert message in cli.error("smt", "train", *files, "model")
    assert not Path("model").exists()


@pytest.mark.parametrize("metric", ["bleu", "ulc"])
def test_the_loop_ends_and_its_weights_give_its_score(cli, write, metric):
    tuned = cli.json(
        "tune", "--decoder", TOY / "model/moses.ini", "-s", TOY / "dev.fr", "-r", TOY / "dev.en",
        "--save", "tuned.ini", "-m", metric,
    )  # fmt: skip
    assert (tuned["warnings"], tuned["weights"]["UnknownWordPenalty0"]) == ([], [1])
    for ini, key in ((TOY / "model/moses.ini", "before"), ("tuned.ini", "after")):
        output = cli("smt", "decode", ini, TOY / "dev.fr").stdout.splitlines()
        assert mtgauge.score(output, lines(TOY / "dev.en"), tuned["signature"]).score == tuned[key]
    assert tuned["after"] > tuned["before"]


def test_the_whole_cycle_improves_a_held_out_part(cli, data, write):
    for name in ("src", "mt", "src-mt.alignments"):
        text = lines(data / "post-edits" / f"dev.{name}")
        write(f"train.{name}", text[:700])
        write(f"dev.{name}", text[700:])
    cli(
        "smt",
        "train",
        "train.src",
        "train.mt",
        "train.src-mt.alignments",
        "model",
        "--max-phrase-length",
        3,
    )
    tuned = cli.json(
        "tune", "--decoder", "model/moses.ini", "-s", "dev.src", "-r", "dev.mt",
        "--held-out", 1 / 3, "--stack", 10, "--nbest", 30, "--iterations", 6,
    )  # fmt: skip
    assert tuned["after"] > tuned["before"]
    assert tuned["held_out"]["after"] > tuned["held_out"]["before"]


def test_an_unusual_space_in_the_text_is_named(cli, write):
    texts = write("f", ["a", "1\u00a0000"]), write("e", ["x\u2009y", "z"])
    more = write("more", ["", "", "x\u00a0z"])
    said = cli("smt", "train", *texts, write("links", ["0-0"] * 2), "m", "--more-text", more).stderr
    assert all(place in said for place in ("f, line 2: '1", "e, line 1: 'x", "more, line 3: 'x"))
