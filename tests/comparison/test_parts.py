"""Checkpoints, and a ranking for each domain."""

import pytest

import mtgauge
from mtgauge.text.checkpoints import steps_of
from support import BANANAS, FERRY


@pytest.mark.parametrize(
    ("names", "steps"),
    [
        ("ckpt-10 ckpt-9 ckpt-100 baseline", [9, 10, 100]),
        ("hyp.10k hyp.2.5k hyp.5k", [2500, 5000, 10_000]),
        ("big-lr3e-4-step2-beam5 big-lr3e-4-step1-beam5 big-lr3e-4-step10-beam5", [1, 2, 10]),
        ("epoch=0-step=313 epoch=1-step=626 epoch=2-step=939", [313, 626, 939]),
        ("model.iter1000.npz model.iter500.npz model.iter1500.npz", [500, 1000, 1500]),
        ("checkpoint1 checkpoint10 checkpoint2 checkpoint_best", [1, 2, 10]),
        ("1000 500 2000", [500, 1000, 2000]),
        ("sys1 sys2 sys3", []),
        ("wmt2020 wmt2021 wmt2022", []),
        ("nllb-600M nllb-1300M nllb-3300M", []),
        ("step1 step2", []),
    ],
)
def test_steps(names, steps):
    assert list(steps_of(names.split()).values()) == steps


def test_the_earliest_checkpoint_that_will_do(cli, write):
    for step, wrong in {1000: 1, 200: 20, 2000: 0, 10000: 15}.items():
        write(f"s/step-{step}.txt", [BANANAS] * wrong + [FERRY] * (40 - wrong))
    arguments = ["s", "-r", write("r.txt", [FERRY] * 40), "-m", "wer"]
    in_order = ["step-200", "step-1000", "step-2000", "step-10000"]
    assert [own["system"] for own in cli.json("score", *arguments)["scores"]] == in_order
    result = cli.json("compare", *arguments)
    assert list(result["checkpoints"]["steps"]) == in_order
    assert result["checkpoints"]["as_good"] == ["step-1000", "step-2000"]
    assert result["verdict"].endswith(
        "step-1000 is the earliest checkpoint that is not significantly worse than the best, "
        "step-2000."
    )
    assert "wer by step" in cli("compare", *arguments).stdout
    against = cli.json("compare", *arguments, "--baseline", "step-200")["checkpoints"]
    assert (against["best"], against["earliest"]) == ("step-2000", None)


def test_each_domain_is_compared_as_if_alone(cli, write):
    rows = [f"news,{FERRY},{FERRY},{BANANAS}"] * 12 + [f"chat,{FERRY},{BANANAS},{FERRY}"] * 9
    write("t.csv", ["domain,reference,a,b", *rows])
    result = cli.json("compare", "-t", "t.csv", "--by", "domain")
    assert [own["domain"] for own in result["domains"]] == ["news", "chat"]
    assert [own["comparisons"][0]["top"] for own in result["domains"]] == [["a"], ["b"]]
    assert result["comparisons"][0]["top"] == ["a", "b"]
    alone = cli.json("compare", "-t", write("chat.csv", ["domain,reference,a,b", *rows[12:]]))
    assert result["domains"][1]["comparisons"] == alone["comparisons"]
    assert (
        "\nchat\tchrf\tb\t100"
        in cli("compare", "-t", "t.csv", "--by", "domain", "--format", "tsv").stdout
    )


def test_domains_that_come_with_scores(cli, write):
    cells = [("a", 1, "x", 5), ("b", 1, "x", 3), ("a", 2, "y", 1), ("b", 2, "y", 2)]
    write("t.csv", ["system,segment,domain,m", *(",".join(map(str, own)) for own in cells)])
    domains = cli.json("compare", "--scores", "t.csv", "--by", "domain")["domains"]
    assert [own["comparisons"][0]["systems"][0]["score"] for own in domains] == [5, 2]


def test_no_domains():
    with pytest.raises(mtgauge.InputError, match="--documents FILE"):
        mtgauge.compare({"a": [FERRY], "b": [FERRY]}, [FERRY], by="domain")
