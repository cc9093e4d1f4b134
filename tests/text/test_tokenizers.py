import io
import sys
import unicodedata
from itertools import product
from random import Random

import pytest
import sacrebleu
import sentencepiece
from sacrebleu.tokenizers.tokenizer_spm import TokenizerSPM
from sacrebleu.tokenizers.tokenizer_ter import TercomTokenizer

import mtgauge
from mtgauge import _core
from mtgauge.text.language import base_language, parse_language
from mtgauge.text.tokenizers import get_tokenizer
from support import EXAMPLE, awkward_text, lines

EVERY_CHARACTER = [chr(code) for code in range(sys.maxunicode + 1)]


def original(name):
    tokenizer = sacrebleu.BLEU(tokenize=name).tokenizer
    return lambda text: tokenizer(text.rstrip()).split()


@pytest.mark.kernel
@pytest.mark.parametrize("name", ["13a", "intl", "zh", "char", "none", "ja-mecab", "ko-mecab"])
def test_awkward_text_is_split_as_sacrebleu_splits_it(name):
    random, ours, theirs = Random(1), get_tokenizer(name), original(name)
    for _ in range(3000):
        text = awkward_text(random)
        assert ours(text) == theirs(text), ascii(text)


@pytest.mark.kernel
@pytest.mark.parametrize("name", ["13a", "zh", "intl"])
def test_every_short_mix_of_digits_and_marks(name):
    ours, theirs = get_tokenizer(name), original(name)
    for length in range(7):
        for text in map("".join, product("a1.- ", repeat=length)):
            assert ours(text) == theirs(text), text


@pytest.mark.kernel
@pytest.mark.parametrize("name", ["13a", "zh", "intl", "char", "none"])
def test_every_character_of_the_basic_plane_and_some_beyond(name):
    text = "x".join(EVERY_CHARACTER[:0x10000] + EVERY_CHARACTER[0x10000::257])
    assert get_tokenizer(name)(text) == original(name)(text)


@pytest.mark.kernel
@pytest.mark.parametrize("asian", [False, True])
def test_tercom_splits_as_sacrebleu_does(asian):
    theirs = TercomTokenizer(normalized=True, asian_support=asian, case_sensitive=True)
    pieces = ["'s", "a", "1", ".", "-", " ", "\n", "\t", "("]
    texts = ["".join(mix) for length in range(5) for mix in product(pieces, repeat=length)]
    texts.append("x".join(EVERY_CHARACTER[:0x10000]))
    splitting = _core.Splitting.TERCOM_ASIAN if asian else _core.Splitting.TERCOM
    assert _core.join_tokens(texts, splitting) == [theirs(text.rstrip()) for text in texts]


@pytest.mark.kernel
@pytest.mark.parametrize("name", ["13a", "zh", "char"])
def test_every_place_in_the_blocks_that_are_scanned_at_once(name):
    ours, theirs = get_tokenizer(name), original(name)
    for before, piece, after in product(range(135), ["我", "\u3000", "é", ". ", "!"], [0, 1, 20]):
        for text in ("a" * before + piece + "b" * after, "!" * before + piece * after):
            assert ours(text) == theirs(text), text


@pytest.mark.kernel
def test_survey_agrees_with_python_about_every_character():
    survey = _core.survey(EVERY_CHARACTER[:0x10100])
    assert survey.blank == [code for code in range(0x10100) if chr(code).isspace()]
    safe = "".join(set(EVERY_CHARACTER[:0x10100]) - set(map(chr, survey.maybe_decomposed)))
    assert set("aé上ж") <= set(safe)
    assert not any(map(unicodedata.combining, safe))
    assert unicodedata.is_normalized("NFC", "e".join(safe))


def test_sentencepiece_model_from_a_file(tmp_path):
    references = lines(EXAMPLE / "reference.txt")
    hypotheses = lines(EXAMPLE / "systems" / "forgetful.txt")
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(references), model_writer=model, vocab_size=120, minloglevel=2
    )
    path = tmp_path / "a, b.model"
    path.write_bytes(model.getvalue())
    peer = sacrebleu.BLEU()
    peer.tokenizer = object.__new__(TokenizerSPM)  # its constructor would download a model
    peer.tokenizer.sp = sentencepiece.SentencePieceProcessor(model_file=str(path))

    result = mtgauge.score(hypotheses, references, f'bleu:tokenize="spm:{path}"')
    assert result.score == pytest.approx(peer.corpus_score(hypotheses, [references]).score)
    again = mtgauge.score(hypotheses, references, result.signature)
    assert (again.score, again.warnings) == (result.score, [])
    random, ours = Random(2), get_tokenizer(f"spm:{path}")
    for text in [awkward_text(random) for _ in range(500)]:
        assert ours(text) == peer.tokenizer(text.rstrip()).split()


@pytest.mark.parametrize(("content", "cause"), [(None, "No such file"), (b"x", "not a Sentence")])
def test_bad_sentencepiece_model(tmp_path, content, cause):
    if content:
        (tmp_path / "m").write_bytes(content)
    with pytest.raises(mtgauge.InputError, match=cause):
        mtgauge.score("a", "a", f"bleu:tokenize=spm:{tmp_path / 'm'}")


@pytest.mark.parametrize(
    ("text", "source", "target", "base"),
    [
        ("de-en", "de", "en", "en"),
        ("EN-ZH", "EN", "ZH", "zh"),
        ("en:fr-CA", "en", "fr-CA", "fr"),
        ("zh", None, "zh", "zh"),
        ("zh-CN", None, "zh-CN", "zh"),
        ("zh-tw", None, "zh-tw", "zh"),
        ("en-zh_TW", "en", "zh_TW", "zh"),
        ("en-US-zh-Hant", "en-US", "zh-Hant", "zh"),
        ("eng_Latn-jpn_Jpan", "eng_Latn", "jpn_Jpan", "ja"),
    ],
)
def test_language_codes(text, source, target, base):
    assert parse_language(text) == (source, target)
    assert base_language(target) == base


@pytest.mark.parametrize("text", ["", "chinese", "de-en-fr", "de:en:fr", "de en"])
def test_unreadable_language(text):
    with pytest.raises(mtgauge.InputError, match="such as de-en"):
        parse_language(text)
