"""What is said to be wrong with each system."""

import random

import pytest

import mtgauge
from support import BANANAS, FERRY, TICKETS, awkward_text, lines

DROPPED = "the ferry leaves today"


def said(analysis, system):
    return next(own for own in analysis.to_dict()["diagnosis"] if own["system"] == system)


def test_a_difference_is_named_with_its_figures_and_segments():
    systems = {"whole": [FERRY] * 20, "short": [DROPPED] * 15 + [FERRY] * 4 + ["the ferry"]}
    analysis = mtgauge.errors(systems, [FERRY] * 20, language="en")
    short = said(analysis, "short")
    # 15 × 2 + 4 of 120 words
    assert short["sentences"][0] == "It omits more words than whole: 28.3 in 100, against 0.0."
    assert short["differences"][0]["segments"] == [20, *range(1, 16)]
    # A sign test of 16 segments, corrected for five classes, with a tenth of alpha for n-grams.
    assert short["differences"][0]["p_adjusted"] == pytest.approx(2 * 0.5**16 * 5 / 0.9, rel=0.05)
    assert said(analysis, "whole")["sentences"][0].startswith("It omits fewer words than short")


def test_documents_are_the_units_where_they_are_known():
    systems = {"whole": [FERRY] * 20, "short": [DROPPED] * 20}
    corpus = mtgauge.Corpus([FERRY] * 20, documents=list("abcd") * 5, language="en")
    assert said(mtgauge.errors(systems, corpus), "short")["sentences"] == []


def test_checks_and_domains():
    references, domains = [f"{FERRY} 12"] * 30 + [TICKETS] * 30, ["travel"] * 30 + ["sales"] * 30
    sources = ["die Fähre fährt heute um neun 12"] * 30 + ["Karten gibt es am Pier"] * 30
    systems = {"a": [f"{FERRY} 21"] * 30 + [TICKETS] * 30, "b": references[:30] + [BANANAS] * 30}
    corpus = mtgauge.Corpus(references, sources=sources, domains=domains, language="de-en")
    found = said(mtgauge.errors(systems, corpus), "a")["differences"]
    sides = {own["name"]: own["is_worse"] for own in found if own["kind"] in ("check", "domain")}
    assert sides == {"numbers": True, "travel": True, "sales": False}
    without = said(mtgauge.errors(systems, None, sources, "de-en"), "a")["sentences"]
    assert without == ["It has more segments flagged by the check numbers than b: 30, against 0."]


def test_rivals_are_the_nearest_and_order_changes_nothing():
    systems = {f"s{n}": [DROPPED] * n + [FERRY] * (40 - n) for n in (0, 3, 18, 20, 40)}
    results = [
        mtgauge.errors(dict(own), [FERRY] * 40, language="en").to_dict()["diagnosis"]
        for own in (systems.items(), reversed(systems.items()))
    ]
    assert results[0] == results[1]
    rivals = {own["system"]: own["rivals"] for own in results[0]}
    assert (rivals["s0"], rivals["s18"], rivals["s40"]) == (
        ["s3", "s18"],
        ["s20", "s3"],
        ["s20", "s18"],
    )


def test_equal_systems_are_seldom_told_apart():
    generator = random.Random(0)
    references = [" ".join(generator.choices(f"{FERRY} {TICKETS}".split(), k=8)) for _ in range(40)]

    def outputs():
        kept = ([w for w in text.split() if generator.random() > 0.2] for text in references)
        return [" ".join(words[1::-1] + words[2:]) for words in kept]

    claims = sum(
        bool(
            mtgauge.errors(
                {"a": outputs(), "b": outputs()}, references, language="en"
            ).diagnosis.contrasts["a"]
        )
        for _ in range(100)
    )
    assert claims <= 10  # with a true rate of 5%, more has a chance of 1%


def test_tiny_and_awkward_test_sets_give_no_claims():
    """Four segments can show nothing, however empty or odd they are."""
    generator = random.Random(1)
    for _ in range(25):
        size = generator.randint(1, 4)
        a, b, c = (
            [awkward_text(generator, generator.choice([0, 9])) for _ in range(size)] for _ in "abc"
        )
        analysis = mtgauge.errors({"a": a, "b": b}, [FERRY, *c[1:]], c, "de-en")
        assert analysis.diagnosis.contrasts == {"a": [], "b": []}


def test_wmt24_online_b_omits_and_differs_by_quotation_marks(data):
    folder = data / "wmt24/en-de"
    names = ["ONLINE-B", "Claude-3.5", "GPT-4"]
    systems = {name: lines(folder / f"systems/{name}.txt") for name in names}
    documents = [line.split("\t")[1] for line in lines(folder / "documents.tsv")]
    corpus = mtgauge.Corpus(lines(folder / "ref.B.txt"), documents=documents, language="en-de")
    own = said(mtgauge.errors(systems, corpus), "ONLINE-B")
    assert own["sentences"][0].startswith("It omits more words than Claude-3.5 and GPT-4")
    assert [each["name"] for each in own["differences"] if each["is_worse"]] == ["missing"] * 2
    assert any("quotation marks more often than Claude-3.5" in text for text in own["sentences"])
