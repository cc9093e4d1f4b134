import numpy as np
import pytest
from scipy import stats

import mtgauge
from mtgauge import meta

FILES = "meta", "estimate", "--human", "human.tsv", "--scores", "scores.tsv"
HUMAN, NOISE = np.random.default_rng(0).normal(size=(2, 2, 400))


def sampled(values, kept):
    return np.where(np.isin(np.arange(values.shape[-1]), kept), values, np.nan)


def covers(interval, value):
    return interval[0] <= value <= interval[1]


@pytest.mark.parametrize("is_shared", [True, False])
def test_subsamples_of_wmt23_cover_the_full_mean(wmt23, is_shared):
    random, corpus = np.random.default_rng(0), mtgauge.Corpus(sources=wmt23.sources)
    names = list(wmt23.human)[::3]
    means = {name: wmt23.human[name].mean() for name in names}
    scores = {"COMET": {name: wmt23.scores["COMET"][name] for name in names}}
    systems, pairs = [], []
    for _ in range(150):
        draws = [random.choice(460, 100, replace=False) for _ in names]
        human = {
            name: sampled(wmt23.human[name], draws[0 if is_shared else n])
            for n, name in enumerate(names)
        }
        result = meta.estimate({}, corpus, human=human, scores=scores)
        systems += result.systems
        pairs += result.pairs
    assert 0.93 <= np.mean([covers(s.interval, means[s.system]) for s in systems]) <= 0.975
    assert 0.93 <= np.mean([covers(p.interval, means[p.a] - means[p.b]) for p in pairs]) <= 0.975
    errors = np.array([(s.score, s.sample_score) for s in systems])
    errors -= [[means[s.system]] for s in systems]
    helped, alone = (errors**2).reshape(150, -1, 2).mean(axis=1).T
    assert helped.mean() < 0.75 * alone.mean()
    # The share of the squared error that the stated saving leaves, within three standard errors.
    needed = 100 + np.mean([s.saved for s in systems])
    stated = (1 / needed - 1 / 460) / (1 / 100 - 1 / 460)
    assert abs(stats.ttest_1samp(helped - stated * alone, 0).statistic) < 3


def test_whole_documents_are_the_units_if_they_were_drawn_whole():
    random, documents = np.random.default_rng(0), np.repeat(np.arange(100), 4)
    values = HUMAN[0] + 2 * HUMAN[1, documents]
    corpus, scores = mtgauge.Corpus(documents=documents), {"m": {"a": HUMAN[0] + NOISE[0]}}

    def estimate(kept):
        return meta.estimate({}, corpus, human={"a": np.where(kept, values, np.nan)}, scores=scores)

    results = [estimate(np.isin(documents, random.permutation(100)[:30])) for _ in range(300)]
    assert {result.unit for result in results} == {"document"}
    assert 0.92 <= np.mean([covers(r.systems[0].interval, values.mean()) for r in results]) <= 0.98
    assert estimate(np.arange(400) % 3 == 0).unit == "segment"


@pytest.mark.parametrize("longest", [None, 10], ids=["documents", "passages"])
def test_documents_of_very_different_lengths(longest):
    """As in WMT24, most have one segment, and a few have most of the segments."""
    random = np.random.default_rng(0)
    documents = np.repeat(np.arange(150), [1] * 110 + [8] * 30 + [60] * 10)
    parts = documents if longest is None else 1000 * documents + np.arange(950) // longest
    covered = []
    for _ in range(300):
        values = random.normal(size=950) + 0.6 * random.normal(size=150)[documents]
        kept = np.isin(parts, random.choice(np.unique(parts), 15, replace=False))
        result = meta.estimate(
            {},
            mtgauge.Corpus(documents=documents),
            human={"a": np.where(kept, values, np.nan)},
            scores={"m": {"a": values + 2 * random.normal(size=950)}},
        )
        covered.append(covers(result.systems[0].interval, values.mean()))
    assert 0.92 <= np.mean(covered) <= 0.995


def test_a_perfect_metric_gives_the_mean_and_a_useless_one_saves_nothing(cli, write_scores):
    write_scores("human.tsv", penalty=sampled(HUMAN + np.array([[10], [20]]), range(100)))
    write_scores("scores.tsv", m=-5 * HUMAN)
    result = cli.json(*FILES)
    [better, worse], [pair] = result["systems"], result["pairs"]
    assert [better["score"], worse["score"]] == pytest.approx(
        np.add(HUMAN.mean(1), [10, 20]), abs=0.003
    )
    assert better["sample_score"] == pytest.approx(HUMAN[0, :100].mean() + 10)
    assert (pair["a"], pair["delta"]) == ("a", pytest.approx(better["score"] - worse["score"]))
    assert (result["judgments"], result["saved"]) == (200, pytest.approx(600, abs=1))
    assert "as precise as 800 would be alone, which saves 600" in cli(*FILES).stdout

    write_scores("scores.tsv", m=NOISE, flat=0 * NOISE)
    assert cli.json(*FILES)["saved"] == pytest.approx(0, abs=5)


def test_with_every_segment_rated_the_mean_is_exact(cli, write_scores):
    write_scores("human.tsv", score=HUMAN[:1])
    write_scores("scores.tsv", m=NOISE[:1])
    result = cli.json(*FILES)
    assert result["systems"][0]["interval"] == pytest.approx([HUMAN[0].mean()] * 2)
    assert "nothing to estimate" in result["warnings"][0]


def test_samples_that_are_too_small_or_not_random_are_told(cli, write_scores):
    write_scores("scores.tsv", m=HUMAN[:1] + NOISE[:1] / 2)
    write_scores("human.tsv", score=sampled(HUMAN[:1], range(4)))
    assert "4 segments of a: too little data" in cli.error(*FILES)
    write_scores("human.tsv", score=sampled(HUMAN[:1], HUMAN[0].argsort()[:20]))
    few, odd = cli.json(*FILES)["warnings"]
    assert "fewer than 30 segments of a" in few
    assert "Unless they were drawn at random" in odd
    write_scores("human.tsv", score=sampled(0 * HUMAN[:1] + 100, range(40)))
    assert any("all the same" in warning for warning in cli.json(*FILES)["warnings"])
