"""The worked examples of Popović's and Yvon's lectures, and published HTER."""

import pytest

import mtgauge
from support import lines


def test_ngram_counts_and_means(cli, write, lectures):
    bridge = lectures["bridge"]
    files = write("out", [bridge["systems"]["4"]]), "-r", write("ref", [bridge["reference"]])
    [row] = cli.json("score", *files, "-m", "ngram")["scores"]
    assert row["details"]["matches"] == [7, 3, 1, 0]
    assert row["details"]["output_ngrams"] == [7, 6, 5, 4]
    assert row["details"]["reference_ngrams"] == [8, 7, 6, 5]
    precision, recall = 42.5, 100 * (7 / 8 + 3 / 7 + 1 / 6) / 4
    expected = {
        "ngram": 2 * precision * recall / (precision + recall),
        "ngram:beta=2": 5 * precision * recall / (4 * precision + recall),
        "ngram:measure=precision": precision,
        "ngram:measure=recall": recall,
        "ngram:mean=geometric": 0,
        "ngram:mean=geometric,order=3,measure=precision": 100 * 0.1 ** (1 / 3),
        "ngram:unit=char,order=1,measure=recall": 100 * 21 / 22,
        "wer": 37.5,
        "ter": 25,
    }
    result = cli.json("score", *files, *(f"-m{spec}" for spec in expected))
    assert {row["metric"]: row["score"] for row in result["scores"]} == pytest.approx(expected)
    assert f"{recall:.2f}" in cli("score", *files, "-m", "ngram").stdout


@pytest.mark.parametrize("mean", ["arithmetic", "geometric"])
def test_ngram_of_a_short_text_against_itself(mean):
    assert mtgauge.score("Save file", "Save file", f"ngram:mean={mean}").score == 100


def test_six_optimal_alignments(cli, write, lectures):
    bridge = lectures["bridge"]
    files = write("out", [bridge["systems"]["2"]]), "-r", write("ref", [bridge["reference"]])
    [segment] = cli.json("align", *files, "--list", 100)["segments"]
    assert (segment["score"], segment["optimal_alignments"]) == (50, 6)
    ways = [[step["kind"] for step in s] for s in [segment["steps"], *segment["other_alignments"]]]
    counts = {tuple(map(way.count, ("substitution", "deletion", "insertion"))) for way in ways}
    assert (len(ways), counts) == (6, {(3, 1, 0), (1, 2, 1)})


def test_block_shift(lectures):
    texts = lectures["block_shift"]["hypothesis"], lectures["block_shift"]["reference"]
    assert [mtgauge.score(*texts, metric).score for metric in ("wer", "ter")] == [70, 20]


def test_meteor_2005(write, lectures):
    texts = lectures["chocolate"]["hypothesis"], lectures["chocolate"]["reference"]
    result = mtgauge.score(*texts, f"meteor:variant=2005,synonyms={write('list', ['tasty nice'])}")
    details = result.reduction.details(result.totals)
    assert (details["matches"], details["chunks"], details["precision"]) == (6, 4, 75)
    precision, recall, penalty = 6 / 8, 6 / 9, 0.5 * (4 / 6) ** 3  # Banerjee and Lavie's formula
    assert result.score == pytest.approx(
        100 * 10 * precision * recall / (recall + 9 * precision) * (1 - penalty)
    )


def test_which_system_to_post_edit(cli, write, lectures):
    bridge, arguments = lectures["bridge"], []
    for name, output in bridge["systems"].items():
        edited = write(f"{name}.edited", [bridge["post_edits"][name]])
        arguments += [write(f"{name}.txt", [output]), "--post-edit", f"{name}={edited}"]
    scores = {row["system"]: row["score"] for row in cli.json("score", *arguments)["scores"]}
    assert sorted(scores, key=scores.get)[:2] == ["2", "3"]
    assert (scores["2"], scores["3"]) == (0, pytest.approx(100 / 7))


def test_every_published_hter(cli, data):
    folder = data / "post-edits"
    arguments = folder / "dev.mt", "--post-edit", folder / "dev.pe", "--segments"
    capped, free = cli.json("score", *arguments, "-m", "ter:cap=true", "-m", "ter")["scores"]
    published = [100 * float(line) for line in lines(folder / "dev.hter")]
    assert capped["segments"] == pytest.approx(published, abs=1e-3)
    assert free["score"] == pytest.approx(100 * 3739 / 17814)  # TERCOM 0.8.0's edits and words
