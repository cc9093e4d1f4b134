"""`mtgauge.compat.sacrebleu` against the original."""

from importlib.metadata import distribution
from random import Random

import pytest
import sacrebleu as original

from mtgauge import InputError, InputWarning
from mtgauge.compat import sacrebleu as ours
from support import BANANAS, FERRY, TICKETS, awkward_corpus

FIELDS = ["name", "score", "counts", "totals", "precisions", "bp", "sys_len", "ref_len", "ratio"]
FIELDS += ["prec_str", "num_edits", "ref_length", "char_order", "word_order", "beta"]


def assert_same(score, expected):
    assert repr(score) == repr(expected)
    for field in FIELDS:
        value = getattr(expected, field, None)
        close = value if isinstance(value, str | None) else pytest.approx(value, rel=1e-12)
        assert getattr(score, field, None) == close


def corpus(seed):
    hypotheses, rows = awkward_corpus(Random(seed), 25, 2)
    return hypotheses, rows, [list(stream) for stream in zip(*rows, strict=True)]


@pytest.mark.parametrize(
    ("metric", "options"),
    [
        ("BLEU", ()),
        ("BLEU", (True, True, "intl", "floor", 0.2, 3, True)),
        ("BLEU", (False, False, "char", "add-k", None, 6)),
        ("BLEU", (False, False, None, "none", None, 4, True, "zh")),
        ("CHRF", ()),
        ("CHRF", (4, 2, 1, True, True, True)),
        ("TER", ()),
        ("TER", (True, True, True, True)),
    ],
)
def test_classes(metric, options):
    hypotheses, rows, streams = corpus(1)
    mine, theirs = (getattr(m, metric)(*options, references=streams) for m in (ours, original))
    assert_same(mine.corpus_score(hypotheses, None), theirs.corpus_score(hypotheses, None))
    for short in (False, True):
        expected = theirs.get_signature().format(short).replace("2.6.0", ours.__version__)
        assert mine.get_signature().format(short) == expected
    for hypothesis, row in zip(hypotheses, rows, strict=True):
        assert_same(mine.sentence_score(hypothesis, row), theirs.sentence_score(hypothesis, row))
    resampled = [m.corpus_score(hypotheses, streams, n_bootstrap=50) for m in (mine, theirs)]
    assert resampled[0].format(3) == resampled[1].format(3)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("bleu", {}),
        ("bleu", {"smooth_method": "floor", "lowercase": True, "use_effective_order": False}),
        ("chrf", {"word_order": 2, "remove_whitespace": False}),
        ("ter", {"no_punct": True, "case_sensitive": True}),
    ],
)
def test_functions(name, options):
    hypotheses, rows, streams = corpus(2)
    for level, texts in (("corpus", (hypotheses, streams)), ("sentence", (hypotheses[3], rows[3]))):
        assert_same(*(getattr(m, f"{level}_{name}")(*texts, **options) for m in (ours, original)))
    assert_same(*(m.raw_corpus_bleu(hypotheses, streams) for m in (ours, original)))


def test_compute_bleu():
    random = Random(3)
    for _ in range(500):
        length = random.randint(0, 7)
        total = [max(length - n, 0) for n in range(4)]
        correct = [random.randint(0, count) for count in total]
        method = random.choice(["none", "exp", "floor", "add-k"])
        rest = length, random.randint(0, 7), method, random.choice([None, 0, 0.5]), length % 2 == 0
        assert_same(*(m.BLEU.compute_bleu(correct[:], total[:], *rest) for m in (ours, original)))


@pytest.mark.parametrize(
    ("hypotheses", "references", "error"),
    [
        ([FERRY, BANANAS], [[FERRY], [TICKETS]], InputError),
        ([FERRY], [[FERRY, TICKETS]], InputError),
        ([FERRY], [[FERRY], [FERRY, TICKETS]], InputError),
        ([FERRY], [[None]], InputError),
        ([FERRY, BANANAS], [FERRY, TICKETS], TypeError),
        (FERRY, [[FERRY]], TypeError),
        ([None], [[FERRY]], TypeError),
        ([FERRY], None, RuntimeError),
    ],
)
def test_wrong_shapes_are_errors(hypotheses, references, error):
    with pytest.raises(error):
        ours.corpus_bleu(hypotheses, references)


def test_chinese_split_at_spaces_is_no_silent_zero():
    with pytest.warns(InputWarning, match="tokenize=zh"):
        assert ours.corpus_bleu(["我明天去上海开会"], [["我明天去北京开会"]]).score == 0


def test_no_script_takes_the_name_of_the_original():
    assert [point.name for point in distribution("mtgauge").entry_points] == ["mtgauge"]
