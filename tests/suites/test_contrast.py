"""Contrastive suites: scores from files, from metrics and from a model."""

import json
from importlib.util import find_spec

import pytest

from mtgauge import suites
from mtgauge.suites.items import Item, Suite, candidates
from mtgauge.suites.scorers import model_scores
from support import require

T5 = "google-t5/t5-small"


@pytest.fixture
def suite(write):
    items = [
        {"good": "the bank", "bad": ["the bench", "a shore"], "reference": "the bank is"},
        {"good": "a lock", "bad": "a castle", "reference": "a castle"},
    ]
    return write("s.jsonl", [json.dumps({"source": "s", **item}) for item in items])


@pytest.mark.parametrize(
    ("scores", "options", "verdicts"),
    [
        ("1 2 3 2 1", [], ["pass", "fail"]),
        ("1 2 3 2 1", ["--better", "higher"], ["fail", "pass"]),
        ("2 3 1 1,5 1.5", [], ["fail", "fail"]),
        ("1 2 nan 0 1e-9", [], ["undecided", "pass"]),
    ],
)
def test_scores_from_a_file(cli, write, suite, scores, options, verdicts):
    result = cli.json(
        "suite", "contrast", suite, write("m", scores.split()), "--verdicts", *options
    )
    assert result["systems"][0]["verdicts"] == verdicts


def test_log_probabilities_taken_for_costs_are_pointed_out(cli, write, suite):
    result = cli.json("suite", "contrast", suite, write("m", ["-1", "-2", "-3", "-1", "-2"]))
    assert "--better higher" in result["warnings"][0]


def test_metrics_keep_their_own_direction(cli, suite):
    result = cli.json("suite", "contrast", suite, "-m", "chrf", "-m", "ter", "--verdicts")
    assert [system["verdicts"] for system in result["systems"]] == [["pass", "fail"]] * 2


def test_bad_input(cli, write, suite):
    contrast = ["suite", "contrast", suite]
    assert "m has 4 scores, but s.jsonl has 5" in cli.error(*contrast, write("m", list("1234")))
    assert "m, line 2: 'x'" in cli.error(*contrast, write("m", list("1x345")))
    assert "nothing to test" in cli.error(*contrast)
    assert "needs a reference apart" in cli.error(
        "suite", "contrast", "mtgauge-de-en", "-m", "chrf"
    )
    write("rules.csv", ["source,pass_words", "s,x"])
    assert "item 1: there are no translations" in cli.error("suite", "contrast", "rules.csv")


@pytest.fixture(scope="module")
def t5():
    require(find_spec("torch") and find_spec("transformers"), "run .ci/neural.sh")
    from huggingface_hub import try_to_load_from_cache

    require(isinstance(try_to_load_from_cache(T5, "model.safetensors"), str), "run .ci/neural.sh")
    return T5


def test_a_models_scores_are_those_of_transformers(t5):
    import torch
    import transformers

    item = Item(
        "1", "It is old.", good="Er ist alt.", bad=["Sie ist sehr alt."], language="en-de",
        context=["I have a table."], target_context=["Ich habe einen Tisch."],
    )  # fmt: skip
    tokenizer = transformers.AutoTokenizer.from_pretrained(t5, local_files_only=True)
    network = transformers.AutoModelForSeq2SeqLM.from_pretrained(t5, local_files_only=True)

    def log_probabilities(source, target):
        batch = tokenizer(
            f"translate English to German: {source}", text_target=target, return_tensors="pt"
        )
        with torch.no_grad():
            return network(**batch).logits.log_softmax(-1)[0].gather(1, batch["labels"].T)[:, 0]

    found = candidates(Suite("s", [item]))
    alone = [log_probabilities(item.source, text) for text in found.texts]
    assert model_scores(found, t5, None).segments == pytest.approx(
        [float(row.mean()) for row in alone], abs=1e-4
    )
    in_context = [
        log_probabilities("I have a table. It is old.", f"Ich habe einen Tisch. {text}")[
            -len(row) :
        ]
        for text, row in zip(found.texts, alone, strict=True)
    ]
    scores = model_scores(found, suites.Model(t5, context=True, total=True), None)
    assert scores.segments == pytest.approx([float(row.sum()) for row in in_context], abs=1e-4)


def test_a_model_blind_to_context_gets_half_of_discevalmt(cli, write, data, t5):
    """Its authors balanced each block so."""
    blocks = json.loads((data / "suites/discourse/anaphora.json").read_text(encoding="utf-8"))
    write("some.json", json.dumps({key: blocks[key] for key in "123"}))
    result = cli.json("suite", "contrast", "some.json", "--mt-model", t5)
    assert (result["systems"][0]["passed"], result["systems"][0]["failed"]) == (6, 6)
    assert "--with-context" in result["warnings"][0]
