"""The matrices and MBR selection, against the obvious double loop."""

import math
from importlib.util import find_spec
from random import Random

import numpy as np
import pytest
import sacrebleu

import mtgauge
from mtgauge.metrics import ngram_matrix
from mtgauge.registry import BUILT_IN, metric_class
from mtgauge.tuning import consensus, mbr
from support import AWKWARD, EXAMPLE, awkward_text, lines, mutated, require

SYSTEMS = [lines(path) for path in sorted((EXAMPLE / "systems").iterdir())]
POOLS = [list(pool) for pool in zip(*SYSTEMS, lines(EXAMPLE / "reference.txt"), strict=True)]
# Those that score one output against one reference, with no model or parser.
OVERLAP = [
    name
    for name in BUILT_IN
    if not (hasattr(metric_class(name), "model") or metric_class(name).extra)
    and name not in ("ulc", "queen")
]


def awkward_pool(random, size):
    """Near copies, so that n-grams are common, rare and repeated."""
    seeds = [awkward_text(random, 40), "ab " * 40, ""]
    return ["".join(mutated(random, random.choice(seeds), AWKWARD, n % 4)) for n in range(size)]


@pytest.mark.kernel
@pytest.mark.parametrize(
    "spec",
    [
        "chrf",
        "chrf++:lowercase=true,whitespace=true,beta=1",
        "chrf:eps_smoothing=true,word_order=1",
        "chrf:char_order=0,word_order=9",
        "bleu",
        "bleu:tokenize=intl,smooth=add-k,lowercase=true",
        "bleu:tokenize=zh,order=9,smooth=floor",
        "ngram:unit=char,mean=geometric",
    ],
)
def test_compiled_matrices_equal_the_pairs_scored_one_by_one(spec, monkeypatch):
    pool = awkward_pool(Random(spec), 60)
    metric = mtgauge.get_metric(spec).fit(mtgauge.Corpus(pool, language="en"))
    expected = mtgauge.Metric.pairwise(metric, pool, pool)
    np.testing.assert_allclose(metric.pairwise(pool, pool), expected, rtol=1e-13, equal_nan=False)
    np.testing.assert_allclose(
        metric.pairwise(pool[:45], pool[20:]), expected[:45, 20:], rtol=1e-13, equal_nan=False
    )
    monkeypatch.setattr(ngram_matrix, "_MOST_COUNTS", 9000)
    monkeypatch.setattr(ngram_matrix, "_CACHED_COUNTS", 2000)
    np.testing.assert_allclose(metric.pairwise(pool, pool), expected, rtol=1e-13, equal_nan=False)


@pytest.mark.parametrize(
    ("spec", "peer"), [("chrf", sacrebleu.sentence_chrf), ("bleu", sacrebleu.sentence_bleu)]
)
def test_matrices_equal_sacrebleu(spec, peer):
    pool = [*POOLS[0], *POOLS[1], "", "The"]
    expected = [[peer(h, [r]).score for r in pool[3:]] for h in pool]
    np.testing.assert_allclose(
        mtgauge.pairwise(pool, spec, references=pool[3:]), expected, equal_nan=False
    )


@pytest.mark.kernel
@pytest.mark.parametrize("spec", ["chrf", "bleu", "ter"])
def test_an_empty_side_gives_an_empty_matrix(spec):
    assert mtgauge.pairwise([], spec, references=["a"]).shape == (0, 1)
    assert mtgauge.pairwise(["a"], spec, references=[]).shape == (1, 0)
    assert mtgauge.pairwise([], spec).shape == (0, 0)


@pytest.mark.parametrize("name", OVERLAP)
def test_mbr_equals_the_double_loop(name):
    pools = [POOLS[0], [*POOLS[3], POOLS[3][0], POOLS[3][0]], ["", *POOLS[7]]]
    choices = mbr(pools, name, language="de-en").choices
    for pool, choice in zip(pools, choices, strict=True):
        metric = mtgauge.get_metric(name).fit(mtgauge.Corpus(pool, language="de-en"))
        means = []
        for hypothesis in pool:
            rows = [metric.statistics([hypothesis], mtgauge.Corpus([r]))[0] for r in pool]
            means.append(sum(float(metric.segment_scores(row)) for row in rows) / len(pool))
        best = (max if metric.higher_is_better else min)(means)
        assert choice.score == pytest.approx(best)
        assert choice.position == means.index(pytest.approx(best))
        assert choice.text == pool[choice.position]


def test_model_weights_and_pseudo_references():
    voters = [[{"text": "aa", "score": -1001}] * 2 + [{"text": "bb", "score": -1000}]]
    assert mbr([["bb", "aa"]], pseudo_references=voters).choices == [
        ("aa", 1, pytest.approx(200 / 3))
    ]
    [weighted] = mbr([["bb", "aa"]], pseudo_references=voters, scale=2).choices
    assert weighted == ("bb", 0, pytest.approx(100 / (1 + 2 * math.exp(-2))))
    with pytest.raises(mtgauge.InputError, match="no model scores"):
        mbr([["a", "b"]], scale=1)
    with pytest.raises(mtgauge.InputError, match="pseudo-references for 1"):
        mbr([["a"], ["b"]], pseudo_references=voters)


def test_normalising_changes_the_choice_but_not_the_text():
    pool = [["Grosse", "Gro\u0308ße", "Größe", "Grosse!"]]
    assert mbr(pool, "wer").texts == ["Grosse"]
    assert mbr(pool, "wer", normalize="nfc").texts == ["Gro\u0308ße"]


def test_too_many_pairs_are_refused(monkeypatch):
    monkeypatch.setattr(consensus, "MOST_PAIRS", 8)
    with pytest.raises(mtgauge.InputError, match="Segment 2 has 3 × 3 distinct pairs"):
        mbr([["a", "b", "a"], ["a", "b", "c"]])


def test_systems_are_combined(cli):
    result = cli.json("mbr", EXAMPLE / "systems")["translations"]
    for record, pool in zip(result, POOLS, strict=True):
        sums = [sum(sacrebleu.sentence_chrf(h, [r]).score for r in pool[:4]) for h in pool[:4]]
        assert record["score"] == pytest.approx(max(sums) / 4)
    assert all(r["text"] in lines(EXAMPLE / "systems" / f"{r['system']}.txt") for r in result)
    assert cli("mbr", EXAMPLE / "systems").stdout.splitlines() == [r["text"] for r in result]


def test_a_cluster_of_local_workers_gives_the_same(monkeypatch):
    require(find_spec("distributed"), "install the cluster extra")
    import distributed

    from mtgauge.scoring import cluster, pools

    monkeypatch.setattr(pools, "_SHARD_CANDIDATES", 30)
    expected = mbr(POOLS, "ter"), mtgauge.pairwise(POOLS[0], "ter")
    with cluster.local_cluster(distributed, 1) as local:
        there = mtgauge.Execution(cluster=local.scheduler_address)
        monkeypatch.setattr(type(mtgauge.get_metric("ter")), "statistics", None)  # but not there
        assert mbr(POOLS, "ter", execution=there) == expected[0]
        np.testing.assert_array_equal(
            mtgauge.pairwise(POOLS[0], "ter", execution=there), expected[1]
        )
