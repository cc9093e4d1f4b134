from random import Random

import pytest

from mtgauge.metrics.meteor_words import nltk_stem
from mtgauge.text.base_forms import stemmer


@pytest.mark.parametrize(
    ("code", "name", "word"),
    [("en-GB", "english", "ferries"), ("de", "german", "häuser"), ("nb", "norwegian", "bilene")],
)
def test_snowball_is_nltks(code, name, word):
    from nltk.stem import SnowballStemmer

    assert stemmer(code)(word) == SnowballStemmer(name).stem(word) != word


def test_a_lone_surrogate_is_its_own_stem():
    assert stemmer("en")("\ud800") == "\ud800"


def test_a_language_without_a_stemmer():
    assert stemmer("zh") is None


def test_porter_is_nltks():
    from nltk.stem import PorterStemmer

    pieces = """a e i o u y b l s t w x z é 1 ll ss ed eed ied ies ing sses at bl iz ational tional
    enci anci izer bli alli entli eli ousli ization ation ator alism iveness fulness ousness aliti
    iviti biliti fulli logi icate ative alize iciti ical ful ness al ance ence er ic able ible ant
    ement ment ent sion tion ou ism ate iti ous ive ize con hop sky"""
    random = Random(1)
    words = ["".join(random.choices(pieces.split(), k=random.randint(1, 4))) for _ in range(8_000)]
    assert list(map(nltk_stem, words)) == list(map(PorterStemmer().stem, words))


@pytest.mark.parametrize("code", ["ar", "de", "el", "en", "ne", "no", "sr", "yi"])
def test_a_code_finds_the_stemmer_that_pystemmer_has_for_it(code):
    theirs = pytest.importorskip("Stemmer").Stemmer(code)
    words = "ferries häuser bilene kućama καράβια الكتاب घरहरू ביכער".split()  # noqa: SIM905
    assert list(map(stemmer(code), words)) == theirs.stemWords(words) != words
