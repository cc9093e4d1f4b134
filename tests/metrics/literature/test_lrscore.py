import math

import pytest

import mtgauge
from mtgauge.metrics.literature.lrscore import ranks

WORDS = list("abcdefghij")
FILES = "alignments=[ref.txt=ref.align,out.txt=out.align]"


@pytest.fixture
def reordered(write):
    """Scores an output that has the source's ten words in this order."""

    def score(order, options, reference_order=range(10)):
        texts = []
        for name, own in (("out", order), ("ref", reference_order)):
            texts.append(" ".join(WORDS[i] for i in own))
            write(f"{name}.txt", [texts[-1]])
            write(f"{name}.align", [" ".join(f"{i}-{j}" for j, i in enumerate(own)), ""])
        return mtgauge.score(*texts, f"lrscore:{FILES},{options}", " ".join(WORDS).upper())

    return score


SWAP, HALVES = [0, 1, 2, 3, 5, 4, 6, 7, 8, 9], [5, 6, 7, 8, 9, 0, 1, 2, 3, 4]


@pytest.mark.parametrize(
    ("order", "hamming", "kendall"), [(range(10), 100, 100), (SWAP, 80, 85.1), (HALVES, 0, 25.5)]
)
def test_the_published_distances(reordered, order, hamming, kendall):
    assert reordered(order, "alpha=1,distance=hamming").score == pytest.approx(hamming)
    assert reordered(order, "alpha=1").score == pytest.approx(kendall, abs=0.05)


def test_lrkb4_by_arithmetic(reordered):
    result = reordered(SWAP, "order=4", reference_order=HALVES)
    alpha = 0.2623 ** ((1 - math.sqrt(25 / 45)) / 0.661)
    assert result.reduction.alpha == pytest.approx(alpha, abs=1e-6)
    order = 1 - math.sqrt(24 / 45)
    bleu = (10 / 10 * 6 / 9 * 4 / 8 * 2 / 7) ** 0.25
    smoothed = (10 / 10 * 7 / 10 * 5 / 9 * 3 / 8) ** 0.25
    assert result.score == pytest.approx(100 * (alpha * order + (1 - alpha) * bleu), abs=1e-3)
    assert result.segments == pytest.approx(
        [100 * (alpha * order + (1 - alpha) * smoothed)], abs=1e-3
    )


def test_it_falls_when_only_the_order_changes(reordered):
    same, near, far = (reordered(order, "order=1").score for order in (range(10), SWAP, HALVES))
    assert pytest.approx(100) == same
    assert same > near > far


def test_a_short_output_is_penalised(reordered):
    assert reordered(range(5), "alpha=1").score == pytest.approx(100 * math.exp(1 - 10 / 5))


def test_unaligned_and_doubly_aligned_words():
    # Places: 0 (no predecessor), 1 (the lower of two), 1 (its predecessor's), 0.
    assert ranks(4, [(1, 3), (1, 1), (3, 0)]).tolist() == [0, 2, 3, 1]


@pytest.mark.parametrize(
    ("links", "spec", "message"),
    [
        (["0-0", "0-0"], FILES, "out.align has 2 lines, but the source has 1"),
        (["0-0 1-2"], FILES, "out.align, line 1: the link 1-2 lies outside its sentences"),
        (["0:0"], FILES, "out.align, line 1: '0:0' is no link"),
        (["0-0"], "alignments=ref.txt=ref.align", "no alignment for 1 segment of out (segment 1)"),
        (["0-0"], "alignments=out.txt=out.align", "no alignment for segment 1 of reference"),
        (["0-0"], "alignments=out.align", "cannot tell whose alignments"),
    ],
)
def test_bad_alignments(cli, write, links, spec, message):
    files = {"src.txt": "A B", "ref.txt": "a b", "out.txt": "b a", "ref.align": "0-0 1-1"}
    for name, line in files.items():
        write(name, [line])
    write("out.align", links)
    arguments = "score", "out.txt", "-r", "ref.txt", "-s", "src.txt", "-m", f"lrscore:{spec}"
    assert message in cli.error(*arguments)


@pytest.mark.usefixtures("encoder")
def test_the_encoder_aligns_across_languages():
    source = "Heute besucht Maria Berlin"
    outputs = ["Maria visits Berlin today", "Today Maria visits Berlin"]
    result = mtgauge.score(outputs, [outputs[0]] * 2, "lrscore:alpha=1", [source] * 2, "de-en")
    assert result.segments == pytest.approx([100, 100 * (1 - math.sqrt(3 / 6))])


@pytest.mark.usefixtures("encoder")
def test_a_text_over_the_encoder_s_limit_is_reported():
    result = mtgauge.score("word " * 600, "word", "lrscore:layer=1", "Wort")
    assert "at most 512 tokens" in result.warnings[0]
