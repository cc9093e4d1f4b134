"""The figures over all pairs, the verdict and the gate; and the published results of WMT."""

import csv

import numpy as np
import pytest

import mtgauge
from mtgauge.leaderboards.tables import paper_tables, scores_table
from support import FERRY


def board_of(means, segments=40, **options):
    """Scores with so little noise that any difference of 1 is significant, and none of 0."""
    noise = np.random.default_rng(0).normal(size=(8, segments)) / 10
    noise -= noise.mean(axis=1, keepdims=True)
    return mtgauge.leaderboard(
        {
            language: mtgauge.compare(
                {},
                scores={"m": {name: mean + noise[n] for n, (name, mean) in enumerate(own.items())}},
                **options,
            )
            for language, own in means.items()
        }
    )


def rows(path):
    with path.open(encoding="utf-8") as stream:
        return list(csv.DictReader(stream, delimiter="\t"))


def test_wmt25_autorank(cli, data):
    result = cli.json("leaderboard", "--scores", data / "wmt25/automatic_scores")
    found = {
        (pair["language"], name): f"{value:.1f}"
        for pair in result["languages"]
        for name, value in pair["autorank"].items()
    }
    published = rows(data / "wmt25/published-autorank.tsv")
    assert len(published) == 116
    assert found == {(row["pair"], row["system"]): row["AutoRank"] for row in published}
    assert "The metrics together, though, put first Shy in ja-zh_CN" in result["verdict"]


def test_wmt22_in_one_run(cli, data, write):
    def entry(pair, references, bleu):
        folder = data / "wmt22" / pair
        paths = [str(folder / f"ref.{name}.txt") for name in references]
        lines = ["[[pairs]]", f"language = '{pair}'", f"systems = '{folder}/systems'"]
        return [*lines, f"references = {paths}", f"metrics = ['chrf', '{bleu}']"]

    pairs = [("de-en", "AB", "bleu"), ("en-zh", "BA", "bleu"), ("en-ja", "A", "bleu:tokenize=char")]
    write("mtgauge.toml", [line for pair in pairs for line in entry(*pair)])
    found = {
        (pair["language"], own["system"], ranking["metric"][:4]): own["score"]
        for pair in cli.json("leaderboard")["languages"]
        for ranking in pair["comparisons"]
        for own in ranking["systems"]
    }
    published = {
        (pair, row["system"], row["metric"][:4]): float(row["score"])
        for pair, references, _ in pairs
        for row in rows(data / "wmt22" / pair / "published-scores.tsv")
        if row["metric"] in [f"{m}-{'A' if references == 'A' else 'all'}" for m in ("bleu", "chrf")]
    }
    assert len(published) == 30
    assert found == pytest.approx(published, abs=1e-9)


def test_skipping_a_pair_gives_no_advantage():
    easy, hard = {"a": 3, "b": 2, "c": 1}, {"b": 2, "c": 1}
    skipped = board_of({"de": easy, "is": hard, "fr": {"a": 1}}).overall
    entered = board_of({"de": easy, "is": hard | {"a": 0}}).overall
    ranks = {"a": (1 + 3) / 2, "b": (2 + 1) / 2, "c": (3 + 2) / 2}
    assert [{own.system: own.mean_rank for own in o} for o in (skipped, entered)] == [ranks] * 2
    assert [(own.system, own.languages, own.wins) for own in skipped[:2]] == [
        ("b", 2, 1),
        ("a", 2, 1),
    ]
    assert [own.means for own in skipped] == [{}] * 3
    assert entered[0].means == {"m": pytest.approx(2)}


def test_no_mean_over_different_tokenisers():
    pairs = {"en-de": FERRY, "en-zh": "渡轮今天九点出发"}
    board = mtgauge.leaderboard(
        {p: mtgauge.compare({"a": [t], "b": ["x"]}, [t], language=p) for p, t in pairs.items()}
    )
    assert board.overall[0].means == {"chrf": 100}


@pytest.mark.parametrize(
    ("second", "words"),
    [
        ({"a": 2, "b": 1}, "a is the best system in both pairs, so one will do for all."),
        ({"a": 2, "b": 2.001}, "one system will do for all: a is in the top group in both pairs."),
        ({"a": 1, "b": 2}, "none is in the top group in both pairs. Use a for de; b for fr."),
        ({"b": 2, "c": 1}, "none is in the top group in both pairs. Use a for de; b for fr."),
    ],
)
def test_the_verdict(second, words):
    assert words in board_of({"de": {"a": 2, "b": 1}, "fr": second}).verdict


def test_too_little_data_names_no_system_for_all():
    verdict = board_of({"de": {"a": 2, "b": 1}, "fr": {"a": 2, "b": 1}}, segments=3).verdict
    assert "no clear winner" in verdict


def gate(cli, write, losses, *options, status):
    """The new system loses every one of so many segments, which has the exact p of 2 / 2^n."""
    rows = [
        f"{code},{name},{n},{n + gain}"
        for code, count in losses.items()
        for n in range(1, 21)
        for name, gain in (("old", 0), ("new", -(n <= count)))
        if count >= 0 or name == "old"
    ]
    write("t.csv", ["locale,system,segment,m", *rows])
    arguments = ["--scores", "t.csv", "--baseline", "old", "--fail-if-worse", *options]
    return cli("leaderboard", *arguments, status=status).stderr


def test_the_gate_corrects_over_the_pairs(cli, write):
    others = dict.fromkeys(["fr", "it", "es", "ja", "ko", "nl", "pl"], 0)
    assert "In de, by m, new is significantly worse" in gate(
        cli, write, {"de": 7, "fr": 0}, status=1
    )  # 2 × 0.016
    gate(cli, write, {"de": 7, **others}, status=0)  # 8 × 0.016
    gate(cli, write, {"de": 12, **others}, status=1)


def test_the_gate_with_a_margin_or_a_missing_pair(cli, write):
    gate(cli, write, {"de": 12, "fr": 0}, "--margin", "2", status=0)
    assert "In de" in gate(cli, write, {"de": 3, "fr": 0}, "--margin", "0.2", status=1)
    assert "new has no result for fr" in gate(cli, write, {"de": 0, "fr": -1}, status=1)


def test_the_earliest_checkpoint_for_all_pairs():
    names = ["step-500", "step-1000", "step-2000", "step-10000"]
    curves = {"de": [1, 3, 3, 3], "fr": [1, 2, 3, 3]}
    board = board_of({code: dict(zip(names, own, strict=True)) for code, own in curves.items()})
    assert [pair.checkpoints.earliest for pair in board.languages] == names[1:3]
    assert "step-2000 is the earliest checkpoint that is in no pair" in board.verdict


@pytest.mark.usefixtures("neural")
def test_one_local_cluster_serves_all_pairs(cli, write, monkeypatch):
    from mtgauge.scoring import cluster

    starts, start = [], cluster.local_cluster
    monkeypatch.setattr(cluster, "local_cluster", lambda *how: starts.append(how) or start(*how))
    for code in ("de", "fr"):
        write(f"a/{code}.txt", [FERRY])
        write(f"r/{code}.txt", [FERRY])
    result = cli.json("leaderboard", "a", "-r", "r", "--cluster", "local", "--workers", 1)
    assert result["overall"][0]["means"] == pytest.approx({"chrf": 100, "bleu": 100})
    assert len(starts) == 1


def test_a_tie_names_both_systems():
    def pair(**means):
        scores = {name: [mean + n % 2 / 10 for n in range(40)] for name, mean in means.items()}
        return mtgauge.compare({}, scores={"m": scores})

    pairs = {"de": pair(a=9, b=5, c=1), "fr": pair(a=5, b=9, c=1), "is": pair(a=0, b=1, c=1)}
    board = mtgauge.leaderboard(pairs)
    assert "Use a for de; b for fr; b or c (tie) for is." in board.verdict
    assert "To keep fewer" not in board.verdict
    # Scores under 2 would have four decimals, if their pair stood alone.
    for table in (scores_table(board, board.languages), *paper_tables(board)):
        assert {row[0]: row[3].shown[:5].strip("*") for row in table.rows}["b"] == "1.05"


def test_an_excluded_rater_need_not_have_rated_every_pair(cli, write):
    scores = {("de", "ann"): 10, ("de", "bo"): 30, ("fr", "cy"): 50}
    rows = [f"{pair},a,1,{rater},{score}" for (pair, rater), score in scores.items()]
    write("ratings.csv", ["language,system,segment,rater,score", *rows])
    arguments = ["leaderboard", "--human", "ratings.csv", "--exclude-rater"]
    pairs = cli.json(*arguments, "ann")["languages"]
    assert [pair["comparisons"][0]["systems"][0]["score"] for pair in pairs] == [30, 50]
    assert "no rater 'anne' to exclude. Did you mean 'ann'?" in cli.error(*arguments, "anne")
