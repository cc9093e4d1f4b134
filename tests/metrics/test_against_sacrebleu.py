"""Seeded property tests: BLEU, chrF and TER give sacreBLEU's statistics, segment by segment."""

from itertools import product
from random import Random

import numpy as np
import pytest
import sacrebleu

import mtgauge
from mtgauge.metrics.bleu import BLEU
from mtgauge.metrics.chrf import ChrF
from mtgauge.metrics.ter import TER
from support import awkward_corpus, mutated

pytestmark = pytest.mark.kernel


def assert_same(ours, theirs, hypotheses, references):
    result = mtgauge.score(hypotheses, references, ours)
    expected = theirs._extract_corpus_statistics(hypotheses, list(zip(*references, strict=True)))
    np.testing.assert_array_equal(result.statistics, expected)
    assert result.score == pytest.approx(theirs._aggregate_and_compute(expected).score, abs=1e-11)
    theirs.effective_order = True  # as sacreBLEU's sentence_bleu has it; only BLEU reads it
    segments = [theirs._compute_score_from_stats(list(row)).score for row in expected]
    assert result.segments == pytest.approx(segments, abs=1e-11)


def related_words(random, length, vocabulary, edits, references=1):
    words = [f"w{n}" for n in range(vocabulary)]
    hypothesis = random.choices(words, k=length)
    others = [mutated(random, hypothesis, words, edits) for _ in range(references)]
    return " ".join(hypothesis), [" ".join(other) for other in others]


@pytest.mark.parametrize("tokenize", ["13a", "intl", "zh", "char", "none", "ja-mecab", "ko-mecab"])
@pytest.mark.parametrize("smooth", ["exp", "floor", "add-k", "none"])
def test_bleu(tokenize, smooth):
    random = Random(tokenize + smooth)
    for order, references in zip([1, 2, 3, 4, 5, 6, 9], [2, 1, 3, 1, 2, 1, 2], strict=True):
        value = random.choice([None, 0, 0.5, 2]) if smooth in ("floor", "add-k") else None
        shared = {"tokenize": tokenize, "smooth_value": value}
        shared |= {name: random.random() < 0.5 for name in ("lowercase", "effective_order")}
        assert_same(
            BLEU(order=order, smooth=smooth, **shared),
            sacrebleu.BLEU(max_ngram_order=order, smooth_method=smooth, **shared),
            *awkward_corpus(random, random.choice([1, 2, 40]), references),
        )


@pytest.mark.parametrize("flags", list(product([False, True], repeat=3)))
def test_chrf(flags):
    random = Random(str(flags))
    options = dict(zip(["lowercase", "whitespace", "eps_smoothing"], flags, strict=True))
    for char_order, word_order in [(6, 0), (6, 2), (1, 1), (0, 3), (3, 0), (5, 1), (10, 7)]:
        options |= {"char_order": char_order, "word_order": word_order}
        options["beta"] = random.choice([0, 1, 2, 3])
        corpus = awkward_corpus(random, 40, random.randint(1, 3))
        assert_same(ChrF(**options), sacrebleu.CHRF(**options), *corpus)


@pytest.mark.parametrize("flags", list(product([False, True], repeat=4)))
def test_ter(flags):
    random = Random(str(flags))
    names = ["normalized", "no_punct", "asian_support", "case_sensitive"]
    options = dict(zip(names, flags, strict=True))
    for references in (1, 2):
        corpus = awkward_corpus(random, 60, references)
        assert_same(TER(tokenize="none", **options), sacrebleu.TER(**options), *corpus)


@pytest.mark.parametrize("references", [1, 3])
@pytest.mark.parametrize("order", [2, 4, 6])
def test_ngrams_at_every_width_of_mask_and_beyond(order, references):
    random = Random(order)
    lengths = [edge + offset for edge in range(64, 640, 64) for offset in (-1, 0, 1)]
    pairs = [related_words(random, n, random.choice([2, 5, 900]), 9, references) for n in lengths]
    # The first text has the exact length, so it goes on the reference side.
    hypotheses = [others[0] for _, others in pairs]
    rows = [[text, *others[1:]] for text, others in pairs]
    assert_same(BLEU(order=order), sacrebleu.BLEU(max_ngram_order=order), hypotheses, rows)
    options = {"char_order": order, "word_order": order}
    assert_same(ChrF(**options), sacrebleu.CHRF(**options), hypotheses, rows)


@pytest.mark.parametrize(
    ("count", "length", "vocabulary", "edits"),
    [(150, 8, 3, 3), (30, 20, 10, 5), (6, 70, 300, 8), (3, 45, 4, 8), (2, 150, 2000, 10)],
    ids=["ties", "sentences", "beyond the beam", "candidate cap", "paragraphs"],
)
def test_ter_shifts(count, length, vocabulary, edits):
    random = Random(length)
    pairs = [related_words(random, length, vocabulary, edits) for _ in range(count)]
    assert_same(TER(), sacrebleu.TER(), *map(list, zip(*pairs, strict=True)))


def test_ter_where_the_best_path_leaves_the_beam():
    random = Random(3)
    hypotheses, references = [], []
    for _ in range(40):
        shared = [f"w{n}" for n in range(random.randint(1, 12))]
        sides = [
            ["x" + side] * random.choice([0, 24, 26, 55])
            + shared
            + ["y" + side] * random.randint(0, 40)
            for side in "ab"
        ]
        hypotheses.append(" ".join(sides[0]))
        references.append([" ".join(sides[1])])
    assert_same(TER(), sacrebleu.TER(), hypotheses, references)


@pytest.mark.parametrize("ratio", [10, 48, 49, 50, 51, 120])
def test_ter_with_very_unequal_lengths(ratio):
    random = Random(ratio)
    words = [f"w{n}" for n in range(25)]
    short = [" ".join(random.choices(words, k=n)) for n in (1, 2, 3, 4, 6)]
    long = [
        " ".join(random.choices(words, k=n * ratio + random.randint(0, n))) for n in (1, 2, 3, 4, 6)
    ]
    assert_same(TER(), sacrebleu.TER(), short, [[text] for text in long])
    assert_same(TER(), sacrebleu.TER(), long[:2], [[text] for text in short[:2]])


def test_ter_of_a_document_with_known_edits():
    reference = [f"w{n}" for n in range(20_000)]
    hypothesis = reference.copy()
    hypothesis[100:110] = hypothesis[103:110] + hypothesis[100:103]
    hypothesis[15_000] = "wrong"
    del hypothesis[19_000]
    result = mtgauge.score(" ".join(hypothesis), " ".join(reference), "ter")
    assert result.statistics.tolist() == [[3, 20_000]]


def test_words_that_differ_in_one_byte_at_any_place():
    words = [
        "a" * at + odd + "a" * rest for at in range(26) for odd in "ab\0ÿ" for rest in range(18)
    ]
    random = Random(4)
    hypotheses, references = ([" ".join(random.sample(words, 300)) for _ in range(9)] for _ in "ab")
    assert_same(BLEU(), sacrebleu.BLEU(), hypotheses, [[text] for text in references])


def test_more_words_than_the_table_numbers_before_it_starts_again():
    texts = [" ".join(f"w{n}" for n in range(start, start + 500)) for start in (0, 100)]
    rows = mtgauge.score([texts[0]] * 2000, [texts[1]] * 2000, "bleu:order=1").statistics
    assert (rows == [500, 500, 400, 500]).all()


@pytest.mark.parametrize("length", [22, 23, 24, 25, 26, 63, 64, 65])
def test_ter_where_the_kind_of_table_changes(length):
    random = Random(length)
    pairs = [related_words(random, length, 30, 5) for _ in range(12 if length < 30 else 2)]
    hypotheses, references = [other for _, [other] in pairs], [[text] for text, _ in pairs]
    assert_same(TER(), sacrebleu.TER(), hypotheses, references)


def test_lone_surrogates_are_characters_like_any_other():
    corpus = ["a\ud800b c \udfff"], [["a\ud800b d \udfff"]]
    for ours, theirs in [(BLEU, sacrebleu.BLEU), (ChrF, sacrebleu.CHRF), (TER, sacrebleu.TER)]:
        assert_same(ours(), theirs(), *corpus)


def test_edit_script_turns_the_hypothesis_into_the_reference():
    random = Random(5)
    for _ in range(200):
        hypothesis, references = related_words(random, random.randint(0, 14), 8, 3, references=2)
        script = TER().edit_script(hypothesis, references)
        assert script.edits == sacrebleu.TER().sentence_score(hypothesis, references).num_edits
        order = list(range(len(script.hypothesis)))
        for words, start, destination in script.shifts:
            assert tuple(order[start : start + len(words)]) == words
            del order[start : start + len(words)]
            order[destination:destination] = words
        assert [step.hypothesis for step in script.steps if step.kind != "deletion"] == order
        rebuilt = [
            script.hypothesis[at] if kind == "match" else script.reference[goal]
            for kind, at, goal in script.steps
            if kind != "insertion"
        ]
        assert " ".join(rebuilt) in references
