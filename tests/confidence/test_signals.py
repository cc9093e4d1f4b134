"""Tags, subwords and posteriors, against published files and arithmetic."""

import math

import numpy as np
import pytest

from mtgauge import InputError, confidence
from mtgauge.confidence import Signals, TokenScores
from mtgauge.confidence.labels import hter_of
from support import lines


def probabilities(text, tokens, values):
    signals = Signals(log_probabilities={"mt": [TokenScores(np.log(values), tokens)]})
    result = confidence.predict({"mt": [text]}, signals=signals, tokenize="none")
    return result.systems["mt"][0].word_confidence.tolist(), result.warnings


def test_gold_tags_and_hter_equal_those_of_mlqe_pe(cli, data):
    folder = data / "post-edits"
    result = cli("confidence", "tags", folder / "dev.mt", "--post-edit", folder / "dev.pe")
    assert result.stdout.splitlines() == lines(folder / "dev.tags")
    words = ([line.split() for line in lines(folder / name)] for name in ("dev.mt", "dev.pe"))
    assert hter_of(*words) == pytest.approx(list(map(float, lines(folder / "dev.hter"))), abs=1e-5)


@pytest.mark.parametrize(
    ("output", "post_edit", "tags"),
    [
        ("the ferry leaves", "The ferry really leaves", "0100100"),
        ("a b", "", "01010"),
        ("", "a b", "1"),
        ("", "", "0"),
        ("我去上海", "我去北京", "000001010"),
    ],
)
def test_gold_tags_of_small_cases(output, post_edit, tags):
    assert confidence.gold_tags([output], [post_edit]) == [[tag == "1" for tag in tags]]


@pytest.mark.parametrize(
    "tokens",
    [
        ["Grö@@", "ße", "&apos;s", "@-@"],
        ["▁Grö", "ße", "▁'s", "▁-", "</s>"],
        ["Grö", "##ße", "'s", "-", "[SEP]"],
        ["GrÃ¶", "ÃŁe", "Ġ's", "Ġ-", "<|endoftext|>"],
        ["Grö", "ße", " 's", " -"],
        ["Gro\u0308", "ße</w>", "'s</w>", "<0x2D>"],
    ],
)
def test_subwords_of_every_kind_multiply_to_words(tokens):
    found, warnings = probabilities("Größe 's -", tokens, [0.5, 0.4, 0.9, 0.8, 0.1])
    assert (found, warnings) == (pytest.approx([0.2, 0.9, 0.8]), [])


def test_tokens_that_span_words_stand_alone_or_are_unknown():
    assert probabilities("a b c", ["ab", "c"], [0.25, 0.9])[0] == pytest.approx([0.5, 0.5, 0.9])
    tokens = ["__en__", "▁a", "▁", "b"]
    assert probabilities("a b", tokens, [0.1, 0.9, 0.5, 0.4])[0] == pytest.approx([0.9, 0.2])
    tokens = ["▁the", "▁ferry", "▁", "<unk>", "▁leaves", "▁today"]
    found, warnings = probabilities(
        "the ferry ж leaves today", tokens, [0.9, 0.8, 1, 0.1, 0.7, 0.6]
    )
    assert found == pytest.approx([0.9, 0.8, 0.1, 0.7, 0.6])
    assert warnings == ["In segment 1 of mt, the tokens only nearly spell the output."]
    found, _ = probabilities("Das Haus ist rot", ["▁Das", "▁<unk>", "▁ist", "▁rot"], [1, 0.1, 1, 1])
    assert found == pytest.approx([1, 0.1, 1, 1])


@pytest.mark.parametrize(
    "content",
    [
        "-1 -2\n-0.5 -0.1\n",
        "-1,0  -2e0\r\n−0,5\t-0,1\r\n\r\n".encode("utf-16"),
        '{"tokens": ["a", "b"], "logprobs": [-1, -2]}\n{"log_probabilities": [-0.5]}\n',
    ],
)
def test_files_of_log_probabilities(cli, write, content):
    files = write("mt.txt", ["a b", "c"]), "--log-probs", write("scores", content)
    [system] = cli.json("confidence", "predict", *files)["systems"]
    expected = [(math.exp(-1) + math.exp(-2)) / 2, math.exp(-0.5)]
    assert [segment["score"] for segment in system["segments"]] == pytest.approx(expected)
    assert system["score"] == pytest.approx(np.mean(expected))


@pytest.mark.parametrize(
    ("numbers", "tokens", "message"),
    [
        (["-1 -1", "-1 -1 -1"], None, "lp, line 2: 3 log-probabilities do not match 1 token."),
        (["-1 -1", "-1"], ["a b", "c@@ d"], "lp, line 2: 1 log-probability do"),
        (["-1 -1", "-1"], ["a b", "x"], "lp, line 2: the tokens spell 'x', but the output is 'cd'"),
        (["0.9 0.8", "0.1"], None, "lp, line 1: 0.9 is no log-probability"),
        (["-1 nan", "-1"], None, "lp, line 1: nan is no log-probability"),
        (["-1 x", "-1"], None, "lp, line 1: 'x' is not a finite number"),
        (["-1 -1"], None, "mt has 2 segments, but 1 log-probability line."),
        (['{"logprobs": [-1, "x"]}', "{}"], None, "lp, line 1: write one object a line"),
    ],
)
def test_log_probabilities_that_do_not_fit(cli, write, numbers, tokens, message):
    files = [write("mt.txt", ["a b", "cd"]), "--log-probs", write("lp", numbers)]
    files += ["--tokens", write("tokens", tokens)] if tokens else []
    assert message in cli.error("confidence", "predict", *files)


def test_posteriors_from_an_nbest_list(cli, write):
    weights = {"a b c": 0.5, "a x c": 0.3, "c a b b": 0.2}
    write("nbest", [f"0 ||| {t} ||| f= 0 ||| {math.log(w) - 9}" for t, w in weights.items()])
    command = "confidence", "predict", write("mt.txt", ["a b c"]), "--nbest-list", "nbest"

    def segment(*options):
        return cli.json(*command, *options)["systems"][0]["segments"][0]

    words = segment("--level", "word")
    assert words["word_confidence"] == pytest.approx([1, 0.7, 0.8])
    assert words["gap_confidence"] == pytest.approx([0.8, 1, 1, 1])
    ngrams = segment("--level", "ngram")["ngrams"]
    assert {n["text"]: n["posterior"] for n in ngrams} == pytest.approx({"a b": 0.7, "b c": 0.5})
    flat = segment("--level", "word", "--nbest-scale", 0)
    assert flat["word_confidence"] == pytest.approx([1, 2 / 3, 2 / 3])
    write("mt.txt", ["a b c", "d"])
    assert "mt has 2 segments, but its n-best list has 1" in cli.error(*command)


def test_a_system_is_not_its_own_witness(cli, write):
    for name, text in {"a": "the ferry leaves", "b": "the boat leaves", "c": "the ferry"}.items():
        write(f"systems/{name}.txt", [text])
    result = cli.json("confidence", "predict", "systems", "--others", "systems", "--level", "word")
    assert result["systems"][0]["segments"][0]["word_confidence"] == [1, 0.5, 0.5]
    alone = "confidence", "predict", "systems/a.txt"
    assert "needs other translations" in cli.error(*alone, "--others", "systems/a.txt")
    assert "nothing to base confidence on" in cli.error(*alone)


def test_another_tools_predictions_are_judged_by_arithmetic(cli, write):
    write("mt.txt", ["a b c d", "e f g h", "i j"])
    gold = write("gold", ["BAD BAD OK OK", "BAD OK OK OK", "OK OK"])
    mine = write("mine", ["BAD OK OK OK", "BAD BAD BAD OK", "OK OK"])
    command = "confidence", "evaluate", "mt.txt", "--tags", gold, "--predicted-tags", mine
    scores = (
        "--hter",
        write("hter", [0.5, 0.25, 0]),
        "--predicted-scores",
        write("s", [0.9, 0.1, 0.2]),
    )
    result = cli.json(*command, *scores)
    # 2 hits, 2 false alarms, 1 miss and 5 passes
    words = {
        "count": 10,
        "mcc": 8 / 504**0.5,
        "f1_bad": 4 / 7,
        "f1_ok": 10 / 13,
        "f1_mult": 40 / 91,
    }
    assert result["words"] == pytest.approx(words)
    assert result["sentences"]["pearson"] == pytest.approx(0.175 / (0.125 * 0.38) ** 0.5)
    assert [result["sentences"][key] for key in ("spearman", "mae")] == pytest.approx([0.5, 0.25])

    write("mine", ["OK OK OK OK", "OK OK OK OK", "OK OK"])
    result = cli.json(*command)
    assert result["words"]["mcc"] is None
    assert result["undefined"] == {"words": "one side's tags are all the same"}
    write("mine", ["OK OK OK OK", "OK OK OK", "OK OK"])
    assert "Segment 2 of mt has 4 words, but 3 tags. Give 4, or 9" in cli.error(*command)
    write("mine", ["OK FINE"])
    assert "mine, line 1: 'FINE' is no tag" in cli.error(*command)


def test_post_edits_must_be_as_many_as_the_outputs():
    with pytest.raises(InputError, match="has 2 segments, but 1 post-edit"):
        confidence.gold_tags(["a", "b"], ["a"])
