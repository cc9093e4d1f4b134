"""What the kernels owe any caller: an ear for Ctrl-C, and an error in place of a stray read."""

import math
import signal
from functools import partial
from random import Random

import pytest

from mtgauge import _core

pytestmark = pytest.mark.kernel


def unlike_texts(count, words):
    return [" ".join(f"{text}w{n}" for n in range(words)) for text in range(count)]


def meteor_without_matches():
    output, reference = unlike_texts(2, 2000)
    return partial(_core.meteor, [output] * 90, [reference] * 90, [[]] * 90)


def ngrams_that_no_pair_shares():
    random = Random(1)
    texts = ["".join(random.choices("abcdefghijklmnopqrstuvwxyz", k=25_000)) for _ in range(20)]
    return partial(_core.shared_ngrams, texts, 20, 0, None, False, 6)


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs POSIX timers")
@pytest.mark.parametrize("prepare", [meteor_without_matches, ngrams_that_no_pair_shares])
def test_signals_are_heard_even_where_nothing_matches(prepare):
    """A kernel that never listens lets the handler run once, when it is over."""
    kernel, heard = prepare(), []
    usual = signal.signal(signal.SIGALRM, lambda *_: heard.append(True))
    signal.setitimer(signal.ITIMER_REAL, 0.001, 0.001)
    try:
        kernel()
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, usual)
    assert len(heard) >= 6


@pytest.mark.parametrize(
    "place", [(-1, 1, 0, 1), (1, 2, 0, 1), (0, 1, -1, 2), (0, 1, 1, 2), (0, 0, 1, 1)]
)
def test_a_substitute_must_lie_within_both_texts(place):
    with pytest.raises(IndexError):
        _core.terp(["a b"], ["c d"], [([(*place, 0.5)], [False, False])], 1, 1, 1, 1)


@pytest.mark.parametrize(
    ("start", "end", "error"), [(0, 1, ValueError), (1, 3, IndexError), (-1, 1, IndexError)]
)
def test_the_options_must_cover_the_sentence_and_no_more(start, end, error):
    settings = [], [0] * (7 + _core.MOST_LANGUAGE_MODELS), -1, False, 10, math.inf, 1, False
    with pytest.raises(error):
        _core.decode(2, [(start, end, ["x"], 0, 0, [0] * 6)], settings)
