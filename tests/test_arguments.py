"""Mistakes that callers make in Python: each gets a message that says what to give."""

import warnings
from pathlib import Path

import numpy as np
import pytest

import mtgauge
from mtgauge import InputError, InputWarning, human, meta, suites, tuning
from mtgauge.compat import sacrebleu
from mtgauge.metric import options_of
from mtgauge.registry import BUILT_IN, metric_class
from support import FERRY, TICKETS

BLEU = metric_class("bleu")
TEXTS = [FERRY, TICKETS]
TOKENS = [text.split() for text in TEXTS]


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_option_refuses_a_value_of_the_wrong_type(name):
    kind = metric_class(name)
    for option in options_of(kind):
        is_text = option.type in (str, str | None)
        for wrong in (len, {"a": 1}, [len], b"x", 3 if is_text else "3"):
            with pytest.raises(InputError, match=rf"{option.name} cannot be .*\. (Give|Apply)"):
                kind(**{option.name: wrong})


def test_ones_own_tokeniser_is_pointed_to_tokenize_none():
    with pytest.raises(InputError, match='set tokenize="none"'):
        BLEU(tokenize=str.split)
    with pytest.raises(InputError, match=r"order cannot be 2\.5\. Give a whole number"):
        BLEU(order=2.5)


def test_values_that_mean_the_same_are_taken():
    assert str(BLEU(order=np.int64(2), lowercase=1)) == str(BLEU(order=2, lowercase=True))
    assert metric_class("learned")(model=Path("model.json")).model == "model.json"
    assert metric_class("meteor")(stages=["exact"]).stages == ("exact",)


@pytest.mark.parametrize(
    "call",
    [
        lambda: mtgauge.score(TEXTS, TOKENS, "bleu"),
        lambda: mtgauge.score(["渡轮今天九点出发"], [["渡轮", "今天", "九点", "出发"]]),
        lambda: mtgauge.compare({"a": TEXTS, "b": TEXTS[::-1]}, mtgauge.Corpus(TOKENS)),
        lambda: mtgauge.errors({"a": TEXTS}, TOKENS),
        lambda: mtgauge.pairwise(TEXTS, references=TOKENS[0]),
        lambda: mtgauge.get_metric("ter").edit_script(FERRY, TOKENS[0]),
        lambda: meta.correlate({"a": TEXTS}, TOKENS, human={"a": [1, 2]}),
        lambda: tuning.oracle([TEXTS, TEXTS], TOKENS),
        lambda: tuning.rerank([[{"text": text, "score": 1}] for text in TEXTS], None, TOKENS),
        lambda: sacrebleu.sentence_bleu(FERRY, TOKENS[0]),
        lambda: sacrebleu.corpus_chrf([FERRY], [[token] for token in TOKENS[0]]),
    ],
)
def test_token_lists_as_references_get_a_warning(call):
    with pytest.warns(InputWarning) as caught:
        call()
    assert sum("lists of tokens" in str(warning.message) for warning in caught) == 1


@pytest.mark.parametrize(
    ("outputs", "references"),
    [
        (["ferry"], [["ferry", "boat", "ship", "vessel"]]),
        (["Fernsprechapparat"], [["Handy", "Telefon", "Apparat"]]),
        (
            ["big", "a small one", "red"],
            [["big", "large"], ["small", "tiny"], ["red", "ruby"]],
        ),
        ([FERRY], [[FERRY, TICKETS, "ferry"]]),
        (["渡轮今天九点出发"], [["渡轮今天九点出发", "渡船九点开", "今天九点开船"]]),
    ],
)
def test_real_sets_of_references_get_none(outputs, references):
    with warnings.catch_warnings(action="error"):
        assert not mtgauge.score(outputs, references).warnings


@pytest.mark.parametrize("path", ["file.csv", Path("file.csv")])
@pytest.mark.parametrize(
    ("call", "remedy"),
    [
        *((getattr(human, name), "read_judgments") for name in human.__all__),
        (lambda path: meta.correlate({"a": TEXTS}, TEXTS, human=path), "read_judgments"),
        (lambda path: suites.run(path, {"a": TEXTS}), "read_suite"),
        (lambda path: mtgauge.write_judgments(path, "new.csv"), "read_judgments"),
        (suites.contrast, "read_suite"),
        (suites.lines, "read_suite"),
        (lambda path: suites.merge(path, []), "read_suite"),
        (lambda path: suites.write_suite(path, "new.csv"), "read_suite"),
        (suites.extract, "mtgauge.Corpus"),
        (tuning.mbr, "read_nbest"),
        (lambda path: mtgauge.write_report(path, "report.html"), "mtgauge.compare"),
    ],
)
def test_a_path_in_place_of_what_it_holds_says_what_to_call(call, remedy, path):
    with pytest.raises(InputError, match=remedy):
        call(path)
