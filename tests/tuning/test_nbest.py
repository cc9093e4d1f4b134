"""Reading lists and weights, and reranking with them."""

import gzip
import json
from dataclasses import dataclass

import numpy as np
import pytest
import sacrebleu

import mtgauge
from mtgauge.tuning import oracle, read_nbest, rerank, tune
from support import lines

NEW = [
    "0 ||| a b ||| lm= -1 tm= -2 -3 ||| -6 ||| 0=0 1=1",
    "0 ||| b a ||| lm= -4 tm= -1 -0.5 ||| -5.5",
    "1 |||  ||| tm= 0 0 lm= -9 ||| -9",
]
RECORDS = [
    {"id": 0, "text": "a b", "features": {"lm": -1, "tm": [-2, -3]}, "score": -6},
    {"id": 0, "text": "b a", "features": {"lm": -4, "tm": [-1, -0.5]}, "score": -5.5},
    {"id": 1, "text": "", "features": {"tm": [0, 0], "lm": -9}, "score": -9},
]
BLEU = "bleu:lowercase=true,tokenize=none"


@pytest.mark.parametrize(
    "content",
    [
        NEW,
        [
            line.replace("lm=", "lm:").replace("tm=", "tm:").replace(" |||", "|||", 1)
            for line in NEW
        ],
        [line.replace("= ", "=") for line in NEW],
        [json.dumps(record) for record in RECORDS],
        [json.dumps({"candidates": RECORDS[:2]}), json.dumps({"id": 1, "candidates": RECORDS[2:]})],
        gzip.compress("\r\n\r\n".join(["", *NEW, ""]).encode("utf-16")),
    ],
)
def test_all_formats_give_the_same_list(write, content):
    nbest = read_nbest(write("list", content))
    assert nbest.layout.sizes == {"lm": 1, "tm": 2}
    assert [(p.texts, p.features.tolist(), p.scores.tolist()) for p in nbest] == [
        (["a b", "b a"], [[-1, -2, -3], [-4, -1, -0.5]], [-6, -5.5]),
        ([""], [[-9, 0, 0]], [-9]),
    ]


def test_plain_text_has_n_lines_a_source(cli, write):
    write("list.txt", ["x", "a", "a", "", "b", "b"])
    write("source.txt", ["one", "two"])
    assert cli("mbr", "list.txt", "-n", 3).stdout == "a\nb\n"
    assert cli("mbr", "list.txt", "-s", "source.txt").stdout == "a\nb\n"
    assert cli("mbr", "-", "-n", 6, stdin="x\na\nb\na\nb\nb\n").stdout == "b\n"
    assert "6 lines, which is no multiple of 4" in cli.error("mbr", "list.txt", "-n", 4)
    assert "--candidates N" in cli.error("mbr", "list.txt")
    assert "3 segments in list.txt, but 2" in cli.error(
        "mbr", "list.txt", "-n", 2, "-s", "source.txt"
    )


@pytest.mark.parametrize(("in_list", "in_source"), [(1, 0), (0, 1), (1, 1)])
def test_blank_lines_at_the_end_are_left_out_of_the_shares(cli, write, in_list, in_source):
    write("list.txt", [*"xaaaabbbby", *[""] * in_list])
    write("source.txt", ["one", "two", *[""] * in_source])
    assert cli("mbr", "list.txt", "-s", "source.txt").stdout == "a\nb\n"


@pytest.mark.parametrize(("in_list", "in_source"), [(2, 0), (0, 1)])
def test_blank_lines_that_could_shift_the_shares_are_refused(cli, write, in_list, in_source):
    write("list.txt", [*"xaabby", *[""] * in_list])
    write("source.txt", ["one", "two", *[""] * in_source])
    assert "ends in blank lines, so each" in cli.error("mbr", "list.txt", "-s", "source.txt")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ([NEW[0], "b a"], "line 2: 'b a' lacks its id"),
        (["junk", NEW[0]], "line 1: 'junk' lacks its id"),
        ([NEW[2]], "line 1: the first id is 1"),
        ([*NEW, NEW[0]], "line 4: id 0 is out of order"),
        ([NEW[0], "2" + NEW[0][1:]], "line 2: id 2 follows id 0, so id 1 is missing"),
        ([NEW[0], "0 ||| c ||| lm= 1 tm= 2 ||| 3"], "line 2: the feature tm has 1 value, but"),
        ([NEW[0], "1 ||| c ||| lm= 1 tm= 2 3 x= 1 ||| 3"], "line 2: the feature x has 1 value"),
        ([NEW[0], "1 ||| c"], "line 2: the feature lm has 0 values"),
        ([NEW[0], NEW[1].replace("-4", "nan")], "line 2: lm has the value 'nan'"),
        ([NEW[0], NEW[1].replace("-5.5", "-inf")], "line 2: the score has the value '-inf'"),
        ([NEW[0], NEW[1].replace("||| -5.5", "")], "line 2: only some candidates have a score"),
        (["0 ||| a ||| lm= tm= 1 ||| 1"], "line 1: the label 'lm' lacks"),
        (['{"id": 0, "text": "a"}', '{"id": 0, "text'], "line 2: this is not JSON"),
        (['{"id": 0, "text": "a", "score": NaN}'], "line 1: the score has the value 'nan'"),
        (['{"id": 0, "text": 7}'], "line 1: a candidate has no text"),
        (['[["a", "b"]]'], "line 1: this is no JSON object"),
        (["[", '{"id": 0, "text": "a"}', "]"], "line 1: this is not JSON"),
        (['{"text": "a"}'], 'line 1: "id" is missing'),
        (['{"candidates": []}'], "line 1: there is no list of candidates"),
    ],
)
@pytest.mark.parametrize("command", ["mbr", "rerank"])
def test_a_bad_list_is_refused_by_its_line(cli, write, command, content, message):
    assert f"list, {message}" in cli.error(command, write("list", content))


def test_what_is_not_used_or_cannot_be_printed_is_announced(cli, write):
    result = cli("mbr", write("list", ['{"candidates": ["a\\nb", "a\\nb"], "prompt": "p"}']))
    assert result.stdout == "a b\n"
    assert "no use is made of 'prompt'" in result.stderr
    assert "Line breaks have become spaces in segment 1" in result.stderr


@pytest.mark.parametrize(
    "weights",
    [
        "lm= 2\n# the two directions\ntm= 1 0.5\n",
        "2 1 0.5",
        '{"lm": 2, "tm": [1, 0.5]}',
        "[feature]\nOSM\n[weight]\nlm= 2\ntm= 1 0.5\nUnknownWordPenalty0= 1",
    ],
)
def test_rerank_applies_weights_of_any_format(cli, write, weights):
    result = cli.json("rerank", write("list", NEW), "--weights", write("weights", weights))
    assert [(t["text"], t["score"]) for t in result["translations"]] == [("a b", -5.5), ("", -18)]


@pytest.mark.parametrize("weights", ["# none", "{}", '{"format": 1, "weights": {}}'])
def test_a_file_without_weights_is_refused(cli, write, weights):
    assert "no weights" in cli.error("rerank", write("list", NEW), "--weights", write("w", weights))


@pytest.mark.parametrize("weights", [{"lm": 2, "tm": np.array([1, 0.5])}, np.array([2, 1, 0.5])])
def test_arrays_will_do_for_lists(weights):
    features = {"lm": np.float32(-1), "tm": np.array([-2, -3])}
    assert rerank([[{"text": "a", "features": features}]], weights).choices == [("a", 0, -5.5)]


def test_weights_must_fit_the_features(cli, write):
    write("list", NEW)
    assert (
        cli("rerank", "list").stdout == cli("rerank", "list", "-w", "score=1").stdout == "b a\n\n"
    )
    assert "No weight is given for tm" in cli("rerank", "list", "-w", "lm=1").stderr
    assert "ml is no feature" in cli.error("rerank", "list", "-w", "ml=1")
    assert "tm has 2 values, but was given 1" in cli.error("rerank", "list", "-w", "tm=1")
    assert "'nan'" in cli.error("rerank", "list", "-w", "lm=nan")
    assert "w, line 2: lm has its" in cli.error(
        "rerank", "list", "--weights", write("w", ["lm= 1"] * 2)
    )
    assert "cannot be a feature" in cli.error("rerank", "list", "--feature", "chrf")
    assert "needs a reference" in cli.error("rerank", "list", "--oracle")


@dataclass(frozen=True, kw_only=True)
class LengthGap(mtgauge.Metric):
    name = "gap"
    needs = ("source",)
    higher_is_better = False

    def statistics(self, hypotheses, corpus):
        pairs = zip(hypotheses, corpus.sources, strict=True)
        return np.array([[abs(len(h) - len(s)), 1.0] for h, s in pairs])


def test_a_reference_free_metric_is_a_feature():
    pools = [[{"text": "a", "score": 0}, {"text": "abc", "score": -3}]]
    added = {"sources": ["xyz"], "features": [LengthGap()]}
    assert rerank(pools, **added).texts == ["abc"]
    assert rerank(pools, {"score": 1, "gap": -1}, **added).choices == [("a", 0, -2)]
    assert rerank(pools, {"score": 1, "gap": -2}, **added).choices == [("abc", 1, -3)]
    tuned = tune(pools, ["abc"], "chrf", **added)
    assert tuned.before < tuned.after == 100
    assert rerank(pools, tuned.weights, **added).texts == ["abc"]


def test_the_oracle_of_moses_list(cli, data):
    folder = data / "moses" / "nbest"
    command = "rerank", folder / "nbest.txt", "-r", folder / "reference.txt", "-m", BLEU
    peer = sacrebleu.BLEU(lowercase=True, tokenize="none", effective_order=True)
    references, firsts, bests = lines(folder / "reference.txt"), [], []
    for pool, reference in zip(read_nbest(folder / "nbest.txt"), references, strict=True):
        scores = {text: peer.sentence_score(text, [reference]).score for text in pool.texts}
        firsts.append(pool.texts[0])
        bests.append(max(scores, key=scores.get))

    assert cli.json(*command)["score"] == pytest.approx(
        peer.corpus_score(firsts, [references]).score
    )
    by_segment = cli.json(*command, "--oracle")["score"]
    assert by_segment == pytest.approx(peer.corpus_score(bests, [references]).score)
    assert cli.json(*command, "--oracle", "--corpus-level")["score"] > by_segment


def test_the_oracle_of_an_error_rate_is_the_lowest():
    selection = oracle([["x y", "a y", "a z"], ["c", ""]], ["a b", "c"], "wer")
    assert selection.choices == [("a y", 1, 50), ("c", 0, 0)]
    assert selection.scores.score == pytest.approx(100 / 3)


@pytest.mark.parametrize(
    ("candidates", "message"),
    [
        ("list.txt", r"or read_nbest\(FILE\)"),
        (3, r"or read_nbest\(FILE\)"),
        (["a", "b"], "Segment 1: there is no list of candidates"),
        ([[]], "Segment 1: there is no list of candidates"),
        ([], "There are no segments"),
        ([["a", None]], "Segment 1: a candidate has no text"),
    ],
)
def test_python_lists_of_the_wrong_shape_are_refused(candidates, message):
    with pytest.raises(mtgauge.InputError, match=message):
        rerank(candidates)


def test_fairseqs_log_is_not_taken_for_plain_candidates(cli, write):
    write("log", ["S-1\tx", "H-1\t-0.5\tthe dog", "S-0\ty", "H-0\t-0.4\ta cat"])
    assert "log is fairseq's log" in cli.error("mbr", "log", "--candidates", "2")


@pytest.mark.parametrize("extra", ["0-0 1-1", "WordScores= -0.1 -0.2"])
def test_marians_fields_before_the_features(cli, write, extra):
    write("list", [f"0 ||| {text} ||| {extra} ||| F0= -1 ||| -1" for text in ("a b", "c", "c")])
    assert cli("mbr", "list").stdout == "c\n"
