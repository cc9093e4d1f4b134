"""`Scorer` gives sacreBLEU's scores whatever the batch, and never stops for an empty output."""

import math
import multiprocessing
import pickle
import socket
import warnings
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass
from random import Random

import numpy as np
import pandas as pd
import pytest
import sacrebleu
import sentencepiece

import mtgauge
from mtgauge import InputError, Scorer
from support import EXAMPLE, FERRY, TICKETS, awkward_corpus, lines

OUTPUTS = lines(EXAMPLE / "systems" / "forgetful.txt")
REFERENCES = lines(EXAMPLE / "reference.txt")
SENTENCE = {
    "bleu": sacrebleu.sentence_bleu,
    "chrf": sacrebleu.sentence_chrf,
    "ter": sacrebleu.sentence_ter,
}
CORPUS = {"bleu": sacrebleu.corpus_bleu, "chrf": sacrebleu.corpus_chrf, "ter": sacrebleu.corpus_ter}
# An output, its reference, their language, and its tokeniser.
MIXED = [
    ("渡轮今天早上九点从码头出发。", "渡轮今天上午九点从码头开出。", "en-zh", "zh"),
    ("Die Fähre „Nord“ legt heute am 5.", "Die Fähre „Nord“ fährt heute am 5.", "en-de", "13a"),
    ("フェリーは今日九時に出発します。", "フェリーは今日の九時に出ます。", "ja", "ja-mecab"),
    ("The “Nord” leaves at 9.", "“Nord”号渡轮今天上午九点从码头开出。", "zh", "zh"),
    (
        "Der Ort heißt 上海 und „liegt“ am Meer.",
        "Ein Ort, der 上海 heißt, „liegt“ am Meer.",
        "de",
        "13a",
    ),
]


def expected(name, outputs=OUTPUTS, references=REFERENCES, **options):
    pairs = zip(outputs, references, strict=True)
    return [SENTENCE[name](output, [reference], **options).score for output, reference in pairs]


def warnings_of(work):
    with warnings.catch_warnings(record=True, action="always") as caught:
        work()
    return [str(warning.message) for warning in caught]


@pytest.mark.kernel
@pytest.mark.parametrize("name", SENTENCE)
@pytest.mark.parametrize("references", [1, 3])
def test_awkward_batches(name, references):
    random, scorer = Random(name), Scorer(name, "de-en")
    for size in [1, 1, 2, 16, 40]:
        outputs, rows = awkward_corpus(random, size, references)
        given = [row[0] for row in rows] if references == 1 else rows
        theirs = [
            SENTENCE[name](output, [text for text in row if text is not None]).score
            for output, row in zip(outputs, rows, strict=True)
        ]
        assert scorer(outputs, given).tolist() == pytest.approx(theirs, abs=1e-11)


def test_several_metrics_and_sums_over_batches():
    scorer = Scorer(list(CORPUS), "en")
    assert scorer(OUTPUTS, REFERENCES)["ter"].tolist() == pytest.approx(expected("ter"))
    whole = {name: score(OUTPUTS, [REFERENCES]).score for name, score in CORPUS.items()}
    assert scorer.corpus_score(OUTPUTS, REFERENCES) == pytest.approx(whole)
    parts = [slice(0, 0), slice(0, 7), slice(7, None)]
    batches = [scorer.statistics(OUTPUTS[part], REFERENCES[part]) for part in parts]
    totals = {name: sum(batch[name].sum(axis=0) for batch in batches) for name in CORPUS}
    assert Scorer(list(CORPUS), "en").reduce(totals) == pytest.approx(whole)


def test_one_sentence_and_none():
    scorer = Scorer("bleu")
    assert scorer(FERRY, FERRY).tolist() == pytest.approx([100])
    assert scorer([], []).shape == (0,)
    with pytest.raises(InputError, match="no segments"):
        scorer.corpus_score([], [])


@pytest.mark.parametrize("named", [False, True])
def test_a_score_does_not_depend_on_the_batch(named):
    alone = [sacrebleu.sentence_bleu(o, [r], tokenize=name).score for o, r, _, name in MIXED]
    random, scorer = Random(1), Scorer("bleu")
    for size in [1, 1, 2, 3, 5, 30] * 3:
        chosen = random.choices(range(len(MIXED)), k=size)
        outputs, references, languages, _ = map(list, zip(*(MIXED[n] for n in chosen), strict=True))
        found = scorer(outputs, references, language=languages if named else None)
        assert found.tolist() == pytest.approx([alone[n] for n in chosen])


def test_a_named_language_outranks_the_script():
    outputs, references, _, _ = map(list, zip(*MIXED[:2], strict=True))
    as_chinese, as_german = (
        expected("bleu", outputs, references, tokenize=t) for t in ("zh", "13a")
    )
    scorer = Scorer("bleu", "en-zh")
    assert scorer(outputs, references).tolist() == pytest.approx(as_chinese)
    assert scorer(outputs, references, language="de").tolist() == pytest.approx(as_german)
    found = scorer(outputs, references, language=[None, "de"])
    assert found.tolist() == pytest.approx([as_chinese[0], as_german[1]])


@pytest.mark.parametrize(("name", "worst"), [("bleu", 0), ("chrf", 0), ("ter", 100), ("wer", 100)])
def test_empty_and_missing_outputs_warn_once(name, worst):
    scorer, outputs = Scorer(name, "en"), ["", None, math.nan, pd.NA, " \n"]

    def train():
        for count in range(1, 6):
            assert scorer(outputs[-count:], [FERRY] * count).tolist() == [worst] * count

    [message] = warnings_of(train)
    assert "empty" in message
    scorer = pickle.loads(pickle.dumps(scorer))
    assert warnings_of(train) == []


def test_the_choice_of_a_tokeniser_is_told_once():
    scorer, (output, reference, *_) = Scorer("bleu", "zh"), MIXED[0]
    [message] = warnings_of(lambda: [scorer([output] * n, [reference] * n) for n in (1, 2, 3)])
    assert "tokenize=zh" in message


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([FERRY, FERRY], [FERRY]), "2 segments in the output but 1"),
        (([], [FERRY]), "0 segments in the output but 1"),
        (([FERRY], [FERRY], ["a", "b"]), "numbers of segments differ"),
        (([FERRY], [FERRY], None, ["de", "en"]), "2 languages for 1"),
        (([FERRY], [FERRY], None, "german"), "Cannot read the language"),
        (([[5, 6]], [FERRY]), "Segment 1 of the output is"),
        (([FERRY], [None]), "no reference for segment 1"),
        (([FERRY], None), "needs a reference"),
        ((["a" * 1_000_001], [FERRY]), "over the limit"),
    ],
)
def test_bad_batches(arguments, cause):
    scorer = Scorer("bleu")
    scorer([FERRY], [FERRY])
    with pytest.raises(InputError, match=cause):
        scorer(*arguments)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"metrics": "blue"}, "no metric"),
        ({"metrics": []}, "one metric or more"),
        ({"language": ["de", "en"]}, "to the call"),
        ({"tokenize": "zh"}, "has a tokeniser"),
        ({"metrics": "bleu:tokenize=spm:none.model"}, "No such file"),
        ({"execution": mtgauge.Execution(cluster="local")}, "in this process"),
    ],
)
def test_bad_settings_fail_before_the_first_batch(arguments, cause):
    with pytest.raises(InputError, match=cause):
        Scorer(**arguments)


def test_series_are_aligned_and_texts_normalised():
    references = pd.Series(["caf\u00e9 ouvert", TICKETS], index=["a", "b"])
    outputs = pd.Series([None, "cafe\u0301 ouvert"], index=["b", "a"])
    assert Scorer(normalize="nfc")(outputs, references).tolist() == [100, 0]


@pytest.mark.parametrize("name", ["bleu", "meteor:stages=[exact,stem]"])
def test_threads(name):
    alone = mtgauge.score(OUTPUTS, REFERENCES, name, language="en").segments
    scorer = Scorer(name, "en")

    def step(n):
        at = n % len(OUTPUTS)
        assert scorer([OUTPUTS[at], None], [REFERENCES[at]] * 2).tolist() == [alone[at], 0]

    with ThreadPoolExecutor(8) as pool:
        messages = warnings_of(lambda: list(pool.map(step, range(400))))
    assert sum("empty" in message for message in messages) == 1


def test_a_worker_process():
    scorer = Scorer("bleu", "en", tokenize="intl")
    scorer(OUTPUTS, REFERENCES)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        found = pool.submit(scorer, OUTPUTS, REFERENCES).result()
    assert found.tolist() == pytest.approx(expected("bleu", tokenize="intl"))


@pytest.mark.parametrize(("name", "remedy"), [("nist", "whole test set"), ("meteor", "a language")])
def test_a_metric_that_learns_from_the_references_says_so(name, remedy):
    scorer = Scorer(name)

    def train():
        for part in (slice(0, 5), slice(5, 20)):
            batch = OUTPUTS[part], REFERENCES[part]
            with warnings.catch_warnings(action="ignore"):
                whole = mtgauge.score(*batch, name)
            assert scorer(*batch).tolist() == whole.segments

    assert sum(remedy in message for message in warnings_of(train)) == 1
    with pytest.raises(InputError, match="do not add up"):
        scorer.statistics(OUTPUTS, REFERENCES)


@dataclass(frozen=True, kw_only=True)
class Growth(mtgauge.Metric):
    """The output's length over the source's."""

    name = "growth"
    needs = ("source",)

    def statistics(self, hypotheses, corpus):
        pairs = zip(hypotheses, corpus.sources, strict=True)
        return np.array([[len(a) / len(b) if b else math.nan, 1] for a, b in pairs])


def test_a_plug_in_without_references_that_fails_on_a_segment():
    scorer, batch = Scorer(Growth()), {"hypotheses": ["aa", "a", "aaaa"], "sources": ["b", "", "b"]}
    [message] = warnings_of(lambda: [scorer(**batch, language=["de", "fr", "de"]) for _ in "ab"])
    assert "no score for 1 segment of the output (segment 2)" in message
    np.testing.assert_array_equal(scorer(**batch), [2, math.nan, 4])
    assert scorer.corpus_score(**batch) == 3


def test_flores200_comes_from_the_cache_of_sacrebleu(tmp_path, monkeypatch):
    """A small model stands in the real one's place, so nothing is downloaded."""
    from sacrebleu.tokenizers import tokenizer_spm

    monkeypatch.setattr(socket, "getaddrinfo", lambda *_: pytest.fail("it went to the network"))
    for module in (sacrebleu.utils, tokenizer_spm):
        monkeypatch.setattr(module, "SACREBLEU_DIR", str(tmp_path))
    (tmp_path / "models").mkdir()
    with (tmp_path / "models" / "flores200sacrebleuspm").open("wb") as model:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(REFERENCES), model_writer=model, vocab_size=120, minloglevel=2
        )
    peer = sacrebleu.BLEU(tokenize="flores200", effective_order=True)
    theirs = [peer.sentence_score(o, [r]).score for o, r in zip(OUTPUTS, REFERENCES, strict=True)]
    for scorer in (Scorer("bleu", tokenize="flores200"), Scorer("bleu:tokenize=flores200")):
        assert scorer(OUTPUTS, REFERENCES).tolist() == pytest.approx(theirs)
    from mtgauge.compat.sacrebleu import BLEU

    ours = BLEU(tokenize="flores200").corpus_score(OUTPUTS, [REFERENCES]).score
    assert ours == pytest.approx(peer.corpus_score(OUTPUTS, [REFERENCES]).score)
