import numpy as np
import pytest
import sacrebleu

import mtgauge
from mtgauge import Corpus, InputError, Scores
from support import BANANAS, EXAMPLE, FERRY, TICKETS, lines

REFERENCES = lines(EXAMPLE / "reference.txt")
SYSTEMS = {path.stem: lines(path) for path in sorted((EXAMPLE / "systems").iterdir())}
POOR = SYSTEMS["word-for-word"]


def only(result):
    [ranking] = result.comparisons
    return ranking


@pytest.mark.parametrize("test", ["randomisation", "bootstrap"])
def test_a_system_does_not_differ_from_its_copy(test):
    result = mtgauge.compare({"a": POOR, "b": POOR}, REFERENCES, ["chrf", "bleu", "ter"], test=test)
    assert len(result.comparisons) == 3
    for ranking in result.comparisons:
        [pair] = ranking.pairs
        assert (pair.delta, pair.p, pair.p_adjusted, pair.winner) == (0, 1, 1, None)
        assert [(s.rank, s.cluster) for s in ranking.systems] == [((1, 2), 1)] * 2
    assert "no clear winner. a has the same score as b" in result.verdict


def test_a_clear_winner_under_an_error_rate():
    result = mtgauge.compare({"poor": POOR, "perfect": REFERENCES, "copy": POOR}, REFERENCES, "ter")
    ranking = only(result)
    assert [(s.system, s.rank, s.cluster) for s in ranking.systems] == [
        ("perfect", (1, 1), 1),
        ("poor", (2, 3), 2),
        ("copy", (2, 3), 2),
    ]
    assert ranking.pair("perfect", "poor").delta == -sacrebleu.corpus_ter(POOR, [REFERENCES]).score
    assert result.verdict.startswith("By ter, perfect is the best system")


def test_results_repeat_whatever_the_order_of_systems():
    first = mtgauge.compare(SYSTEMS, REFERENCES, seed=1).to_dict()
    assert mtgauge.compare(dict(reversed(SYSTEMS.items())), REFERENCES, seed=1).to_dict() == first
    other = mtgauge.compare(SYSTEMS, REFERENCES, seed=2).to_dict()
    assert other["comparisons"] != first["comparisons"]


def test_against_a_baseline():
    systems = {"empty": [""] * 40, "old": POOR, "perfect": REFERENCES, "copy": POOR}
    result = mtgauge.compare(systems, REFERENCES, "chrf", baseline="old")
    outcomes = [(pair.a, pair.b, pair.winner) for pair in only(result).pairs]
    assert outcomes == [
        ("perfect", "old", "perfect"),
        ("copy", "old", None),
        ("empty", "old", "old"),
    ]
    assert result.worse_than_baseline() == [("empty", "chrf")]
    assert "empty is significantly worse than old" in result.verdict


@pytest.mark.parametrize("test", ["randomisation", "bootstrap"])
def test_thirty_systems_can_all_be_told_apart(test):
    values = np.random.default_rng(0).normal(np.arange(30)[:, None] * 10, size=(30, 50))
    result = mtgauge.compare({}, scores={"m": dict(enumerate(values))}, test=test)
    assert [standing.rank for standing in only(result).systems] == [(n, n) for n in range(1, 31)]


def test_documents_are_resampled_whole():
    """Three documents of four favour a: as 200 segments that is decisive, as 4 documents not."""
    documents = np.repeat(list("wxyz"), 50)
    scores = {"m": {"a": np.where(documents == "z", -1, 1), "b": np.zeros(200)}}
    whole = mtgauge.compare({}, Corpus(documents=documents), scores=scores)
    assert only(whole).pairs[0].p == pytest.approx(10 / 16, abs=0.02)
    assert "with 4 documents, no difference can be significant" in whole.warnings[0]
    apart = mtgauge.compare({}, Corpus(documents=documents), scores=scores, unit="segment")
    assert only(apart).pairs[0].winner == "a"


@pytest.mark.parametrize("test", ["randomisation", "bootstrap"])
@pytest.mark.parametrize("segments", [1, 2, 5])
def test_a_handful_of_segments_proves_nothing(test, segments):
    systems = {"right": [FERRY] * segments, "wrong": [BANANAS] * segments}
    result = mtgauge.compare(systems, [FERRY] * segments, "chrf", test=test)
    assert only(result).pairs[0].winner is None
    assert "Too little data" in result.warnings[0]
    assert (only(result).systems[0].interval is None) == (segments == 1)


def test_the_winner_changes_with_the_metric():
    scores = {"m": {"a": [1, 1], "b": [0, 0]}, "n": {"a": [0, 0], "b": [1, 1]}}
    result = mtgauge.compare({}, scores=scores)
    assert "The winner changes with the metric: a by m; b by n." in result.warnings
    assert "By n, b comes first instead" in result.verdict


def test_the_winner_changes_with_the_reference():
    corpus = Corpus({"A": [FERRY], "B": [TICKETS]})
    result = mtgauge.compare({"x": [FERRY], "y": [TICKETS]}, corpus, "chrf")
    assert "changes with the reference" in result.warnings[-1]
    assert "x against A; y against B" in result.warnings[-1]


def test_missing_scores_are_not_zeros():
    result = mtgauge.compare({}, scores={"m": {"a": [5, None, 7], "b": [4, 100, 6]}})
    assert [(s.system, s.score) for s in only(result).systems] == [("a", 6), ("b", 5)]
    assert any("the 2 segments that every system has" in warning for warning in result.warnings)


def test_given_system_scores_cannot_borrow_the_opposite_evidence():
    a = Scores.from_values("m", [1] * 40, system_score=0.1)
    b = Scores.from_values("m", [0] * 40, system_score=0.9)
    [pair] = only(mtgauge.compare({}, scores={"m": {"a": a, "b": b}})).pairs
    assert (pair.a, pair.delta, pair.winner) == ("b", 0.8, None)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"baseline": "forgetfull"}, "Did you mean 'forgetful'"),
        ({"test": "t"}, "randomisation or bootstrap"),
        ({"alpha": 5}, "such as 0.05"),
        ({"resamples": 0}, "Cannot draw 0"),
        ({"unit": "document"}, "--documents"),
        ({"scores": {"m": {"forgetful": [1, 2]}}}, "2 scores for forgetful, but there are 40"),
        ({"scores": {"m": {"other": [1] * 40}}}, "Use the same names"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        mtgauge.compare(SYSTEMS, REFERENCES, **options)


@pytest.mark.parametrize(
    ("scored", "sentence"),
    [
        ("a", "By qe, there is nothing to compare: only a has scores."),
        ("bc", "By qe, b comes first, but a has no scores."),
    ],
)
def test_a_metric_says_nothing_of_systems_that_it_has_not_scored(scored, sentence):
    values = {"a": [3] * 40, "b": [2] * 40, "c": [1] * 40}
    scores = {"main": values, "qe": {name: values[name] for name in scored}}
    assert mtgauge.compare({}, scores=scores).verdict.endswith(sentence)


@pytest.mark.parametrize(
    ("systems", "scores", "message"),
    [
        ({}, {"qe": {"a": {0: 0.9, 1: 0.8}, "b": {0: 0.1, 1: 0.2}}}, "Got dict for the scores"),
        ({}, {"qe": [0.5, 0.6]}, "by metric and system"),
        ({"a": ["x"]}, [0.5], "by metric and system"),
        ({1000: ["x"], 2000: ["y"]}, None, "systems by name"),
    ],
)
def test_arguments_of_the_wrong_shape(systems, scores, message):
    with pytest.raises(InputError, match=message):
        mtgauge.compare(systems, ["x"] if systems else None, scores=scores)


def test_a_measure_that_lacks_the_leader_does_not_contradict_it():
    low, middle, high = ([value + n / 10 for n in range(40)] for value in (1, 2, 3))
    scores = {"m": {"a": high, "b": middle, "c": low}, "n": {"b": middle, "c": low}}
    warnings = mtgauge.compare({}, scores=scores).warnings
    assert warnings == []
    scores["n"]["a"] = low
    assert "winner changes" in mtgauge.compare({}, scores=scores).warnings[0]


def test_a_winner_by_several_metrics_is_named_once():
    first, second = {"a": [1, 1], "b": [0, 0]}, {"a": [0, 0], "b": [1, 1]}
    warnings = mtgauge.compare({}, scores={"m": first, "n": second, "o": first}).warnings
    assert "The winner changes with the metric: a by m and o; b by n." in warnings


def test_documents_of_uneven_size_count_as_fewer():
    """Kish's number for 30 documents of 1 segment and one of 30 is 60² / (30 + 30²) = 3.9."""
    corpus = Corpus(documents=[min(n, 30) for n in range(60)])
    [warning] = mtgauge.compare({}, corpus, scores={"m": {"a": [1] * 60, "b": [0] * 60}}).warnings
    assert "31 documents of uneven size, which count as 4 of equal size" in warning


@pytest.mark.parametrize("option", ["--scores", "--human"])
def test_a_column_that_no_file_has_is_refused(cli, write, option):
    rows = [f"{name},{n},{n // 3},{n + len(name)}" for name in ("a", "bb") for n in range(1, 10)]
    given = ["compare", option, write("t.csv", ["system,segment,article_id,score", *rows])]
    for role in ("id", "document", "domain"):
        said = cli.error(*given, f"--{role}-column", "articel_id")
        assert f"--{role}-column: no file has 'articel_id'. Did you mean 'article_id'?" in said
    assert cli.json(*given, "--document-column", "Article_ID")["comparisons"][0]["units"] == 4
    # The column may as well be one of the texts.
    write("texts.csv", ["reference,story,a,bb", *(f"x y,{n // 5},x y,x z" for n in range(9))])
    result = cli.json(*given, "-t", "texts.csv", "--document-column", "story", "-m", "chrf")
    assert result["comparisons"][0]["units"] == 2


def test_too_little_data_is_said_once_and_of_the_verdicts_measure(cli, write):
    texts = [write(f"{name}.txt", [f"{name} {n}" for n in range(12)]) for name in "ab"]
    rows = [f"{name},{n},{n + (name == 'a')}" for name in "ab" for n in (1, 2, 3)]
    texts += ["-r", write("ref.txt", [f"a {n}" for n in range(12)]), "-m", "chrf"]
    texts += ["--human", write("ratings.csv", ["system,segment,score", *rows])]
    texts += ["--documents", write("documents.tsv", ["news\tone"] * 12), "--unit", "segment"]
    whole, domain = (cli.json("compare", *texts, *more) for more in ([], ["--by", "domain"]))
    for result in (whole, domain):
        [warning] = [own for own in result["warnings"] if "Too little data" in own]
        assert "with 3 judged segments" in warning
