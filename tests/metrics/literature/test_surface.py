"""NCD, BLANC and ATEC, which need nothing but the texts."""

import bz2
import math
from itertools import combinations, pairwise
from random import Random

import pytest

import mtgauge
from mtgauge.metrics.literature import blanc
from support import BANANAS, FERRY, TICKETS


def score(output, reference, spec, language="en"):
    return mtgauge.score([output], [reference], spec, language=language).score


def size(text):
    return len(bz2.compress(text.encode(), 9))


def test_ncd_is_its_formula():
    own, theirs = size(FERRY), size(TICKETS)
    expected = 1 - (size(FERRY + TICKETS) - min(own, theirs)) / max(own, theirs)
    assert score(FERRY, TICKETS, "ncd") == pytest.approx(100 * expected)


def test_ncd_with_two_references_is_its_formula():
    given_all = size(FERRY + TICKETS + BANANAS) - size(TICKETS + BANANAS)
    given_output = min(size(TICKETS + FERRY), size(BANANAS + FERRY)) - size(FERRY)
    most = max(size(FERRY), min(size(TICKETS), size(BANANAS)))
    expected = 1 - max(given_all, given_output) / most
    assert score(FERRY, [TICKETS, BANANAS], "ncd") == pytest.approx(100 * expected)


def test_ncd_finds_shared_text_without_words():
    reference = "渡轮今天九点从北码头出发，船票在码头出售。"
    near, far = reference.replace("九", "十"), "香蕉生长在遥远的山丘上，每年秋天由农民收获。"
    assert score(near, reference, "ncd", "zh") > score(far, reference, "ncd", "zh") + 10


@pytest.mark.usefixtures("wordnet")
def test_mncd_is_ncd_against_the_adapted_reference():
    output, reference = "the car stops, Anna says", "The Automobile stopped; Anna says."
    adapted = score(output, "The car stops; Anna says.", "ncd")
    assert score(output, reference, "ncd:variant=mncd") == adapted > score(output, reference, "ncd")


def test_blanc_by_arithmetic():
    # "a b" skips one word in the output and none in the reference: e^-(1 + 2).
    # The output's own pairs weigh 1, 1 and e^-1, and the reference has one.
    pair = math.exp(-3)
    f1, f2 = 2 * (2 / 3) / (2 / 3 + 1), 2 * pair / (2 + math.exp(-1) + 1)
    spec = "blanc:order=2,gap=1,difference=2,beta=1"
    assert score("a x b", "a b", spec) == pytest.approx(100 * (f1 + f2) / 2)


def test_blanc_weighs_recall_by_beta():
    assert score("a", "a b", "blanc:order=1") == pytest.approx(100 * 10 * 0.5 / (9 + 0.5))


def test_blanc_sums_what_enumeration_finds(monkeypatch):
    monkeypatch.setattr(blanc, "_BLOCK", 5)
    random, metric = Random(0), blanc.BLANC(gap=0.3, difference=0.7)
    for _ in range(20):
        ours, theirs = (random.choices("abc", k=random.randint(0, 7)) for _ in range(2))
        expected = [
            sum(
                math.prod(
                    math.exp(-0.3 * (b - a - 1) - 0.7 * abs((b - a) - (d - c)))
                    for (a, b), (c, d) in zip(pairwise(here), pairwise(there), strict=True)
                )
                for here in combinations(range(len(ours)), n)
                for there in combinations(range(len(theirs)), n)
                if [ours[i] for i in here] == [theirs[j] for j in there]
            )
            for n in range(1, 5)
        ]
        assert metric.overlap(ours, theirs) == pytest.approx(expected)


def test_blanc_credits_order_across_gaps():
    assert score("a x b y c", "a b c", "blanc") > score("c x b y a", "a b c", "blanc")
    assert score("a x b y c", "a b c", "bleu") == score("c x b y a", "a b c", "bleu")


def test_atec_by_arithmetic():
    # In a set of one segment each word has t = 1. "ka kb" has moved by 1, and "kc" by 2.
    long = 2 * 0.66 - (0.02 * 1 * (1 - 2**1.1 / 3) + 0.15 * 1)
    short = 0.66 - (0.02 * 2 * (1 - 1 / 3) + 0.15 * 2)
    assert score("kc ka kb", "ka kb kc", "atec") == pytest.approx(100 * (long + short) / 3)


def test_atec_weighs_rare_words_and_charges_for_missing_ones():
    references = ["qq walking kb", *["qq"] * 19]
    t = math.log(20)
    matched = (1 - 0.34) + (0.95 - 0.34 / t) - (0.15 - 0.26 / t)
    result = mtgauge.score(["qq walked", *references[1:]], references, "atec", language="en")
    assert result.segments[0] == pytest.approx(100 * 2 * matched / (2 + 3))


def test_atec_caps_a_phrase_s_penalty():
    long = 5 * 0.66 - (0.02 * (1 - 5**1.1 / 6) + 0.15)
    found = score("kf ka kb kc kd ke", "ka kb kc kd ke kf", "atec")
    assert found == pytest.approx(100 * (long + 0.05 * 0.66) / 6)


def test_atec_takes_phrases_from_any_reference():
    assert score("ka kb kc kd", ["ka kb kx ky", "kx ky kc kd"], "atec") == pytest.approx(66)


@pytest.mark.usefixtures("wordnet")
def test_atec_matches_by_wu_and_palmer():
    # A taxi is a car, which is 11 synsets below "entity" by the shorter way: 22/23 = 0.957.
    assert score("taxi", "car", "atec") == pytest.approx(100 * (0.95 - 0.34))
    assert score("taxi", "car", "atec:similarity=0.97") == score("banana", "car", "atec") == 0


@pytest.mark.usefixtures("no_wordnet")
def test_a_missing_thesaurus_is_told_and_signed():
    result = mtgauge.score("car", "automobile", "atec", language="en")
    assert "|thesaurus=none" in result.signature
    assert "matches no synonyms" in result.warnings[0]


def test_a_synonym_list_s_groups_are_not_words(write):
    spec = f"atec:synonyms={write('groups.txt', ['boot, kahn'])}"
    assert score("kahn", "boot", spec, "de") == pytest.approx(61)
    assert score("0", "boot", spec, "de") == 0
