"""Corners of the definitions that the real data does not reach."""

import math
from random import Random

import pytest

import mtgauge
from support import BANANAS, FERRY, awkward_corpus

pytestmark = pytest.mark.kernel

OVERLAP = [
    "ngram",
    "wer",
    "cer",
    "per",
    "meteor",
    "terp",
    "hyter:syntax=plain",
    "nist",
    "ribes",
    "character",
    "eed",
    "gtm",
]


@pytest.mark.parametrize(
    ("output", "reference", "expected"),
    [
        # Left context has the first say, so both "he" go to place 7: 7 8 9 10 6 7 1 2 3 4 5.
        (
            "he read the book because he was interested in world history",
            "he was interested in world history because he read the book",
            (6 + 1 + 10) / 55,
        ),
        ("a", "a", 1),
        ("a x", "a b", 0),
        ("a b x y", "a b", 0.5**0.25),
        ("a b", "a b x y", math.exp(-1) ** 0.1),
    ],
)
def test_ribes(output, reference, expected):
    assert mtgauge.score(output, reference, "ribes").score == pytest.approx(100 * expected)


def test_nist_keeps_the_originals_reading_of_zero():
    """Each word has 1 bit. The bigram has none, unless its first word is taken for no word."""
    assert [mtgauge.score(text, text, "nist").score for text in ("1 a", "0 a")] == [1, 2]


@pytest.mark.parametrize("metric", OVERLAP)
def test_a_missing_reference_is_not_an_empty_one(metric):
    outputs = ["", FERRY]
    one = mtgauge.score(outputs, [BANANAS, FERRY], metric)
    split = mtgauge.score(outputs, [[None, BANANAS], [FERRY, None]], metric)
    assert split.segments == one.segments


@pytest.mark.parametrize("metric", OVERLAP)
def test_awkward_text_scores_in_range(metric):
    outputs, references = awkward_corpus(Random(4), 80, 2)
    result = mtgauge.score([*outputs, "\ud800 \0"], [*references, ["\ud800s \0"]], metric)
    low, high = result.reduction.range
    assert all(low <= score <= high + 1e-9 for score in result.segments)


@pytest.mark.parametrize("metric", OVERLAP)
def test_chinese_is_split_into_words(metric):
    outputs = ["我明天去上海开会", "香蕉长在远处山里"]
    result = mtgauge.score(outputs, ["我明天去北京开会"] * 2, metric)
    near, far = result.segments
    assert near != far
    assert (near > far) == result.reduction.higher_is_better


@pytest.mark.parametrize("metric", ["meteor:variant=2005", "ribes", "gtm", "character"])
def test_a_search_that_would_not_end_meets_its_limit(metric):
    with pytest.raises(mtgauge.InputError, match=r"segment that begins 'a a a .* limit of"):
        mtgauge.score("a " * 1999, "a " * 1600 + "b", metric)


@pytest.mark.parametrize("metric", ["meteor", "terp", "nist"])
def test_a_metric_that_learns_from_the_corpus_must_be_fitted(metric):
    with pytest.raises(mtgauge.InputError, match="fit"):
        mtgauge.get_metric(f"{metric}:tokenize=none").statistics([FERRY], mtgauge.Corpus(FERRY))
