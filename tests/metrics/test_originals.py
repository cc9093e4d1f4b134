"""The overlap metrics against the recorded outputs of their original programs."""

import csv
import json

import numpy as np
import pytest

import mtgauge
from support import lines

pytestmark = pytest.mark.kernel
both_systems = pytest.mark.parametrize("system", ["Online-W", "LT22"])


def column(path, name):
    with path.open(encoding="utf-8") as stream:
        return np.array([float(row[name]) for row in csv.DictReader(stream, delimiter="\t")])


@pytest.fixture
def score(data):
    def score(system, metric, form="txt", references="A"):
        folder = data / "segments"
        columns = {name: lines(folder / f"ref.{name}.{form}") for name in references}
        return mtgauge.score(lines(folder / f"hyp.{system}.{form}"), columns, metric)

    return score


@both_systems
@pytest.mark.parametrize(
    ("name", "metric", "form", "references", "scale", "tolerance"),
    [
        ("nist", "nist", "txt", "A", 1, 1e-8),
        ("nist_cased", "nist:case_sensitive=true", "txt", "A", 1, 1e-8),
        ("nist_2refs", "nist", "txt", "AB", 1, 1e-8),
        ("ribes", "ribes", "tok", "A", 100, 1e-6),
        ("character", "character", "txt", "A", 100, 1e-9),
        ("eed_python", "eed", "txt", "A", 100, 1e-9),
    ],
)
def test_other_metrics(data, score, system, name, metric, form, references, scale, tolerance):
    result = score(system, metric, form, references)
    expected = column(data / "other-metrics" / f"{system}.tsv", name)
    np.testing.assert_allclose(np.array(result.segments) / scale, expected, rtol=0, atol=tolerance)
    systems = json.loads((data / "other-metrics/system.json").read_text())
    assert result.score / scale == pytest.approx(systems[system][name], abs=tolerance)


@both_systems
@pytest.mark.parametrize("name", ["e1", "e2", "e3", "e1_AB", "e2_AB"])
def test_gtm(data, score, system, name):
    result = score(system, f"gtm:exponent={name[1]}", "tok", name[3:] or "A")
    expected = column(data / "gtm-per" / f"gtm.{system}.tsv", f"gtm_{name}")
    np.testing.assert_allclose([*result.segments, result.score], 100 * expected)


@both_systems
def test_per(data, score, system):
    """PER.pl pools the errors of length. Our corpus score sums its errors of each segment."""
    *segments, pooled = 100 * column(data / "gtm-per" / f"per.{system}.tsv", "per")
    lengths = [len(line.split()) for line in lines(data / "segments" / "ref.A.tok")]
    result = score(system, "per", "tok")
    expected = [*segments, np.average(segments, weights=lengths)]
    np.testing.assert_allclose([*result.segments, result.score], expected, atol=1e-9)
    assert score(system, "per:pooled=true", "tok").score == pytest.approx(pooled)


def meteor_of(data, score, system, run, more=""):
    """Our result and the original's segment scores, for a run as the data names it."""
    last, preparation, *references = run.split(".")
    stages = ["exact", "stem", "synonym", "paraphrase"][
        : ["exact", "stem", "syn", "para"].index(last) + 1
    ]
    spec = f"meteor:stages=[{','.join(stages)}],normalized={preparation == 'norm'}{more}"
    if last == "para":
        spec += f",paraphrases={data}/meteor/paraphrase-en.Online-W.gz"
    form = "txt" if preparation == "norm" else "tok"
    result = score(system, spec, form, "AB" if references else "A")
    return result, 100 * column(data / "meteor" / f"{system}.meteor15.tsv", run)


RUNS = [f"{last}.{form}" for last in ("exact", "stem", "syn") for form in ("norm", "lower")]
METEOR_RUNS = [
    *((system, run) for system in ("Online-W", "LT22") for run in RUNS),
    *[("Online-W", "para.norm"), ("Online-W", "syn.norm.2refs")],
]


@pytest.mark.parametrize(("system", "run"), METEOR_RUNS)
def test_meteor_is_the_original(data, score, system, run):
    original = json.loads((data / "meteor/meteor15-system.json").read_text())[system][run]
    result, expected = meteor_of(data, score, system, run, f",resources={data}/meteor/resources")
    np.testing.assert_allclose(result.segments, expected, atol=1e-9)
    assert result.score == pytest.approx(100 * original["score"])
    assert result.reduction.details(result.totals)["chunks"] == original["chunks"]


@both_systems
@pytest.mark.usefixtures("wordnet")
def test_meteor_with_our_own_word_lists_is_near_the_original(data, score, system):
    result, expected = meteor_of(data, score, system, "syn.norm")
    original = json.loads((data / "meteor/meteor15-system.json").read_text())[system]["syn.norm"]
    assert result.score == pytest.approx(100 * original["score"], abs=0.3)
    assert np.corrcoef(result.segments, expected)[0, 1] > 0.995


@both_systems
@pytest.mark.parametrize(
    ("name", "stages"), [("exact", "[exact]"), ("stem", "[exact,stem]"), ("syn", "none")]
)
@pytest.mark.usefixtures("wordnet")
def test_meteor_of_nltk(data, score, system, name, stages):
    result = score(system, f"meteor:variant=nltk,stages={stages}", "tok")
    expected = 100 * column(data / "meteor" / f"{system}.nltk.tsv", name)
    np.testing.assert_allclose(result.segments, expected, atol=1e-7)
    assert result.score == pytest.approx(expected.mean())


@both_systems
def test_meteors_normaliser(data, system):
    metric = mtgauge.get_metric(f"meteor:resources={data}/meteor/resources").fit(
        mtgauge.Corpus("a")
    )
    recorded = lines(data / "meteor" / f"{system}.syn.norm.alignments.txt")
    headers = [n for n, line in enumerate(recorded) if line.startswith("Alignment\t")]
    for offset, name in enumerate([f"hyp.{system}.txt", "ref.A.txt"], 1):
        expected = [recorded[n + offset].split() for n in headers]
        assert metric.split(lines(data / "segments" / name)) == expected
