"""What a difference means, margins, combined metrics, and the words of the verdict."""

import csv
import json
from dataclasses import replace

import mt_thresholds
import numpy as np
import pytest
import scipy.stats

import mtgauge
from mtgauge import InputError, Judgment, Judgments, Scores, human
from mtgauge.comparison.agreement import human_agreement
from mtgauge.comparison.combined import combine_scores
from mtgauge.registry import get_metric
from support import EXAMPLE, lines

REFERENCES = lines(EXAMPLE / "reference.txt")
SYSTEMS = {path.stem: lines(path) for path in sorted((EXAMPLE / "systems").iterdir())}


def normal(seed=0, size=200, **means):
    generator = np.random.default_rng(seed)
    return {name: generator.normal(mean, 1, size) for name, mean in means.items()}


def test_agreement_with_people_equals_the_oracle():
    specs = ["bleu", "chrf", "ter", "chrf++", "bleu:order=2", "bleu:tokenize=char", "chrf:beta=1"]
    outside = {"BLEU": {name: [n] * 40 for n, name in enumerate(SYSTEMS)}}
    result = mtgauge.compare(SYSTEMS, REFERENCES, specs, scores=outside)
    for ranking in result.comparisons[:2]:
        expected = [mt_thresholds.accuracy(p.delta, ranking.metric) / 100 for p in ranking.pairs]
        assert [pair.human_agreement for pair in ranking.pairs] == pytest.approx(expected)
    assert {pair.human_agreement for r in result.comparisons[2:] for pair in r.pairs} == {None}


@pytest.mark.parametrize(
    ("spec", "curve"),
    [
        ("comet", "comet22"),
        ("comet:model=Unbabel/wmt20-comet-da", "comet20"),
        ("comet-qe", "cometkiwi22"),
        ("comet-qe:model=Unbabel/wmt23-cometkiwi-da-xl", "cometkiwi23-xl-src"),
        ("bleurt", "bleurt20"),
        ("comet:model=mine", None),
    ],
)
def test_a_model_has_only_its_own_curve(spec, curve):
    scores = replace(Scores.from_values(spec, [0]), reduction=get_metric(spec))
    [share] = human_agreement(scores, np.array([-0.004]))
    assert share == (curve and pytest.approx(mt_thresholds.accuracy(0.4, curve) / 100))


def test_the_detectable_difference_is_the_textbooks():
    scores = normal(a=0.05, b=0)
    result = mtgauge.compare({}, scores={"m": scores})
    reach = scipy.stats.t.ppf([0.975, 0.8], 199).sum() * scipy.stats.sem(scores["a"] - scores["b"])
    assert result.comparisons[0].pairs[0].detectable == pytest.approx(reach)
    assert f"can detect a difference of about {reach:.4f}" in result.verdict


@pytest.mark.parametrize("sign", [1, -1])
def test_the_margin_is_a_one_sided_t_test(sign):
    noise = np.random.default_rng(0).normal(size=100)
    new = np.concatenate([noise, -noise]) - 0.1  # symmetric, so there is no skew to allow for
    scores = {
        name: Scores.from_values("m", sign * values, higher_is_better=sign > 0)
        for name, values in {"old": 0 * new, "new": new}.items()
    }
    for margin in (0.15, 0.3):
        expected = scipy.stats.ttest_1samp(new, -margin, alternative="greater").pvalue
        for baseline in ("old", None):
            result = mtgauge.compare({}, scores={"m": scores}, baseline=baseline, margin=margin)
            [pair] = result.comparisons[0].pairs
            assert (pair.p_no_worse, pair.no_worse) == (pytest.approx(expected), margin == 0.3)
            assert ("new is no worse than old" in result.verdict) == (margin == 0.3)


@pytest.mark.parametrize(
    ("margins", "status"),
    [([], 0), (["0.01"], 1), (["1"], 0), (["1", "m=0.01"], 1), (["-1"], 2), (["x=1"], 2)],
)
def test_a_gate_with_a_margin_wants_proof(cli, write, margins, status):
    scores = normal(old=5, new=5)
    rows = [f"{name},{n + 1},{v}" for name, own in scores.items() for n, v in enumerate(own)]
    gate = ["--scores", write("s.csv", ["system,segment,m", *rows]), "--baseline", "old"]
    cli("compare", *gate, "--fail-if-worse", *(f"--margin={m}" for m in margins), status=status)


def test_combined_scores_give_the_published_autorank(data):
    with (data / "wmt25/published-autorank.tsv").open() as file:
        table = [row for row in csv.DictReader(file, delimiter="\t") if "en-cs_CZ" in row.values()]
    metrics = [
        "CometKiwi-XL",
        "GEMBA-ESA-CMDA",
        "GEMBA-ESA-GPT4.1",
        "MetricX-24-Hybrid-XL",
        "XCOMET-XL",
    ]
    scores = {metric: {} for metric in metrics}
    for row in table:
        records = map(json.loads, lines(data / f"wmt25/automatic_scores/{row['system']}.jsonl"))
        own = [r["metric_scores"] for r in records if r["language_pair"] == "en-cs_CZ"]
        for metric in metrics:
            values = [value for document in own for value in document[metric]]
            scores[metric][row["system"]] = Scores.from_values(metric, values)
    means = np.array([own.score for own in combine_scores(scores).values()])
    autorank = 1 + 41 * (means.max() - means) / np.ptp(means)
    published = [float({k.lower(): v for k, v in row.items()}["autorank"]) for row in table]
    assert autorank.round(1).tolist() == published


def test_three_metrics_combined_order_all_systems_as_people_do(data):
    folder = data / "meta/wmt23-en-de"
    files = [folder / f"{more}metric-segment-scores.tsv" for more in ("", "more-")]
    study = mtgauge.load(scores=files, judgments=folder / "human.tsv")
    scores = {name: study.scores[name] for name in ("COMET", "MetricX-23", "GEMBA-MQM")}
    result = study.compare(scores=scores | study.human_scores(), combine=True)
    combined, *_, people = result.comparisons
    assert combined.metric == "combined"
    assert [s.system for s in combined.systems] == [s.system for s in people.systems]
    assert all(s.interval[0] < s.score < s.interval[1] for s in combined.systems)


def test_combining_follows_each_metrics_direction(cli, tmp_path):
    files = [EXAMPLE / "systems", "-r", EXAMPLE / "reference.txt", "--combine", "-m", "chrf"]
    people = ["--human", EXAMPLE.parent / "judgments/mqm.tsv", "--report", tmp_path / "r.html"]
    combined, chrf, ter, _ = cli.json("compare", *files, "-m", "ter", *people)["comparisons"]
    expected = dict.fromkeys(SYSTEMS, 0)
    for sign, ranking in ((1, chrf), (-1, ter)):
        x = sign * np.array([s["score"] for s in ranking["systems"]])
        scaled = (x - np.median(x)) / (x.max() - np.percentile(x, 25))
        for standing, z in zip(ranking["systems"], scaled, strict=True):
            expected[standing["system"]] += z / 2
    assert {s["system"]: s["score"] for s in combined["systems"]} == pytest.approx(expected)
    with pytest.raises(InputError, match="two or more metrics"):
        mtgauge.compare(SYSTEMS, REFERENCES, "chrf", combine=True)


def test_the_top_group_is_named():
    result = mtgauge.compare({}, scores={"m": normal(a=2, b=2, c=0)})
    assert sorted(result.comparisons[0].top) == ["a", "b"]
    assert "the top group is {} and {}.".format(*result.comparisons[0].top) in result.verdict


@pytest.mark.parametrize(
    ("metric", "third"),
    [
        ({"a": 0, "b": 2, "c": 1}, "By m, b comes first instead"),
        ({"a": 2, "b": 0, "c": 1}, "The metrics put a first too, but m has c above b"),
    ],
)
def test_people_come_first(metric, third):
    rows = [
        Judgment(name, n + 1, "r", score=score)
        for name, own in normal(a=62, b=61, c=60).items()
        for n, score in enumerate(own)
    ]
    scores = {"m": normal(1, **metric), **human.human_scores(Judgments(rows))}
    sentences = mtgauge.compare({}, scores=scores).verdict.split(". ")
    assert sentences[0] == "By people's judgments, a is the best system"
    assert sentences[2].startswith(third)


@pytest.mark.parametrize("options", [{}, {"baseline": "forgetful"}, {"combine": True}])
def test_three_sentences_that_say_how_far_overlap_reaches(options):
    sentences = mtgauge.compare(SYSTEMS, REFERENCES, **options).verdict.split(". ")
    assert len(sentences) == 3
    assert "overlap" in sentences[2]
    assert "-m comet" in sentences[2]
    assert not any(" p " in sentence for sentence in sentences)
