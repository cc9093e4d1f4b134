"""The line search against brute force, and the optimiser against Moses's."""

from fractions import Fraction
from itertools import combinations, pairwise

import numpy as np
import pytest

import mtgauge
from mtgauge.tuning import read_nbest, tune
from mtgauge.tuning.mert import Problem, optimize
from mtgauge.tuning.search import DIRECTIONS
from support import ROOT, lines

TOY = ROOT / "examples" / "tuning"
BLEU = "bleu:lowercase=true,tokenize=none"


def share(totals):
    return totals[..., 0] / totals[..., 1]


@pytest.mark.kernel
@pytest.mark.parametrize("spread", [1, 3, 1000])  # small ones make ties and parallel lines
def test_the_line_search_equals_brute_force(spread):
    random = np.random.default_rng(spread)
    for _ in range(60):
        sizes = random.integers(1, 9, size=random.integers(1, 4))
        pools = [random.integers(-spread, spread + 1, size=(size, 2)) for size in sizes]
        statistics = [random.integers(1, 50, size=(size, 2)).astype(float) for size in sizes]
        exact = [pool.tolist() for pool in pools]

        def merit(step, exact=exact, statistics=statistics):
            heights = [[a + step * b for a, b in pool] for pool in exact]
            return share(sum(s[h.index(max(h))] for s, h in zip(statistics, heights, strict=True)))

        pairs = [pair for pool in exact for pair in combinations(pool, 2)]
        crossings = {Fraction(a - c, d - b) for (a, b), (c, d) in pairs if b != d}
        edges = sorted({-(10**6), *crossings, 10**6})
        expected = max(merit(Fraction(low + high, 2)) for low, high in pairwise(edges))

        problem = Problem([pool.astype(float) for pool in pools], statistics, share)
        found, step = problem.line_search(*map(problem.model_scores, np.eye(2)))
        assert found == merit(Fraction(step)) == expected


def test_the_optimiser_reaches_the_bleu_that_moses_recorded(data):
    def blocks(name):
        rows = [line.split() for line in lines(data / "moses/mert" / name) if "_TXT_" not in line]
        return np.array(rows, dtype=float).reshape(10, 100, -1)

    moses = blocks("SCORESTAT.txt")  # matches and n-grams by order, then the reference's length
    bleu = mtgauge.get_metric("bleu")
    problem = Problem(
        blocks("FEATSTAT.txt"), moses[..., [1, 8, 0, 2, 4, 6, 1, 3, 5, 7]], bleu.reduce
    )
    start, recorded = (
        np.array(lines(data / "moses/mert" / name)[0].split(), dtype=float)
        for name in ("INIT", "weights.txt")
    )
    # The BLEU of the starting weights and of the optimum in Moses's regression test mert.basic.
    assert problem.at(start).merit == pytest.approx(20.3991, abs=1e-4)
    assert problem.at(recorded).merit == pytest.approx(30.4339, abs=1e-4)
    fixed = np.zeros(14, dtype=bool)
    best = optimize(problem, start, fixed=fixed, restarts=20, directions=DIRECTIONS, seed=12345)
    assert problem.at(best.weights).merit == best.merit >= 30.4339


def test_tuning_raises_bleu_on_moses_list_and_rerank_repeats_it(cli, data, write):
    folder = data / "moses" / "nbest"
    common = folder / "nbest.txt", "-r", folder / "reference.txt", "-m", BLEU
    tuned = cli.json("tune", *common, "--restarts", 3, "--save", "weights.json")
    assert tuned["before"] == pytest.approx(10.66, abs=0.005)  # sacreBLEU's, of each first best
    assert tuned["after"] > tuned["before"] + 2
    assert {name: len(w) for name, w in tuned["weights"].items()} == {
        "d": 7,
        "lm": 2,
        "tm": 5,
        "w": 1,
    }
    assert cli.json("rerank", *common, "--weights", "weights.json")["score"] == tuned["after"]


def test_the_seed_decides_and_the_threads_do_not():
    def weights(seed, workers):
        execution = mtgauge.Execution(workers=workers)
        nbest, references = read_nbest(TOY / "nbest.txt"), lines(TOY / "dev.en")
        return tune(nbest, references, restarts=3, seed=seed, execution=execution).weights

    assert weights(1, 1) == weights(1, 3) != weights(2, 1)


def pool(*features):
    return [{"text": text, "features": {"f": f, "g": g}} for text, f, g in features]


def test_an_error_rate_is_lowered_and_a_fixed_weight_stays():
    pools = [pool(("x", 1, 0), ("a", 0, 1)), pool(("y", 3, 0), ("b", 0, 1))]
    tuned = tune(pools, ["a", "b"], "ter", weights={"f": 2, "g": 0}, fixed=["f"])
    assert (tuned.before, tuned.after, tuned.weights["f"]) == (100, 0, [2])
    assert tuned.weights["g"][0] > 6


def test_the_held_out_part_has_no_say():
    """The two segments want opposite weights, so whichever is tuned on, the other loses."""
    pools = [pool(("a", 1, 0), ("x", 0, 0)), pool(("y", 1, 0), ("b", 0, 0))]
    tuned = tune(pools, ["a", "b"], "chrf", held_out=0.5)
    assert (tuned.segments, tuned.after, tuned.held_out.segments, tuned.held_out.after) == (
        1,
        100,
        1,
        0,
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--held-out", "1"], "Cannot hold out 1 of 6"),
        (["--held-out", "nan"], "Cannot hold out nan"),
        (["--fix", "LM"], "Did you mean 'LM0'"),
        (["--iterations", "3"], "is for --decoder"),
        (["--decoder", "moses.ini"], "Leave out NBEST"),
        (["--save", "nowhere/weights.json"], "Cannot write nowhere"),
        (["-m", "ter", "-m", "bleu"], "takes one metric"),
        (["-r", TOY / "train.en"], "differ in length"),
    ],
)
def test_bad_settings(cli, arguments, message):
    assert message in cli.error("tune", TOY / "nbest.txt", "-r", TOY / "dev.en", *arguments)


def test_a_list_without_features_or_with_too_few_segments(cli):
    assert "no features" in cli.error("tune", TOY / "dev.en", "-r", TOY / "dev.en")
    assert "id 6 is missing" in cli.error("tune", TOY / "nbest.txt", "-r", TOY / "train.en")
