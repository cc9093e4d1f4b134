"""A segment's tokeniser does not depend on the other segments."""

import pytest
import sacrebleu

import mtgauge

CHINESE = "渡轮今天早上九点从码头出发。", "渡轮今天上午九点从码头开出。"
JAPANESE = "フェリーは今日九時に出発します。", "フェリーは今日の九時に出ます。"
GERMAN = "Die Fähre „Nord“ legt heute am 5.", "Die Fähre „Nord“ fährt heute am 5."
TOKENIZERS = {CHINESE: "zh", JAPANESE: "ja-mecab", GERMAN: "13a"}


@pytest.mark.parametrize(
    "batch",
    [
        [GERMAN] * 700 + [CHINESE] + [GERMAN] * 5000,
        [CHINESE, GERMAN],
        [CHINESE] * 5 + [JAPANESE] * 2,
        [CHINESE, JAPANESE] * 2 + [GERMAN],
    ],
    ids=range(4),
)
def test_as_if_alone(batch):
    expected = {
        (output, reference): sacrebleu.sentence_bleu(output, [reference], tokenize=name).score
        for (output, reference), name in TOKENIZERS.items()
    }
    outputs, references = map(list, zip(*batch, strict=True))
    result = mtgauge.score(outputs, references, "bleu")
    assert result.segments == pytest.approx([expected[own] for own in batch])
    assert "tokenize=mixed-13a" in result.warnings[0]
    assert mtgauge.score(outputs, references, result.signature).score == result.score
    alone = [mtgauge.score(*own, "wer").score for own in dict.fromkeys(batch)]
    found = dict(zip(batch, mtgauge.score(outputs, references, "wer").segments, strict=True))
    assert list(found.values()) == alone


def test_a_named_language_has_one_tokeniser():
    outputs, references = map(list, zip(CHINESE, GERMAN, strict=True))
    found = mtgauge.score(outputs, references, "bleu", language="en-zh").score
    assert found == pytest.approx(sacrebleu.corpus_bleu(outputs, [references], tokenize="zh").score)


def test_word_ngrams_warn_of_a_single_line():
    outputs, references = map(list, zip(*[GERMAN] * 99, CHINESE, strict=True))
    assert (
        "Part of the references is in Chinese"
        in mtgauge.score(outputs, references, "chrf++").warnings[0]
    )
