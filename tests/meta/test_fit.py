import json
from pathlib import Path

import numpy as np
import pytest
from scipy import optimize

import mtgauge
from mtgauge import meta
from mtgauge.stats.regression import folds_of
from support import EXAMPLE, lines

SYSTEMS = {path.stem: lines(path) for path in sorted(EXAMPLE.glob("systems/*"))}
REFERENCES = lines(EXAMPLE / "reference.txt")
TEXTS = EXAMPLE / "systems", "-r", EXAMPLE / "reference.txt"
FILES = "meta", "fit", "--human", "human.tsv", "--scores", "scores.tsv"


def scored(metric):
    return {
        name: np.array(mtgauge.score(outputs, REFERENCES, metric, language="de-en").segments)
        for name, outputs in SYSTEMS.items()
    }


def weights(result):
    return {feature["name"]: feature["weight"] for feature in result["features"]}


@pytest.fixture
def model(write):
    """Fitted to people who give chrF - TER / 2 + 7."""
    chrf, ter = scored("chrf"), scored("ter")
    human = {name: chrf[name] - ter[name] / 2 + 7 for name in SYSTEMS}
    fit = meta.fit(SYSTEMS, REFERENCES, ["chrf", "ter"], None, "de-en", human=human)
    fit.save("model.json")
    return human


def fit_pairs_with_scipy(features, human):
    """Give the weights of a logistic regression on people's preferences within each segment.

    `features` are [system, segment, metric], and `human` is [system, segment].
    """
    first, second = np.triu_indices(len(human), 1)
    signs = np.sign(human[first] - human[second])
    leads = ((features[first] - features[second]) * signs[..., None])[signs != 0]
    scale = np.abs(leads).mean(axis=0)
    best = optimize.minimize(
        lambda weights: np.logaddexp(0, -(leads / scale) @ weights).mean(), 0 * scale, tol=1e-8
    )
    return best.x / scale


def test_the_combination_on_wmt23_is_scipys_and_beats_comets_published_accuracy(cli, wmt23):
    human = np.array([*wmt23.human.values()])
    features = np.stack([[*by_system.values()] for by_system in wmt23.scores.values()], axis=-1)
    documents = np.unique([line.split("\t")[1] for line in wmt23.documents], return_inverse=True)[1]
    folds, held_out = folds_of(documents, 5, 12345), np.empty(human.shape)
    for is_held_out in folds == np.arange(5)[:, None]:
        seen = features[:, ~is_held_out], human[:, ~is_held_out]
        held_out[:, is_held_out] = features[:, is_held_out] @ fit_pairs_with_scipy(*seen)
    # test_correlate.py holds this measure to the published table.
    scores = {"scipy": dict(zip(wmt23.human, held_out, strict=True))}
    [expected] = meta.correlate({}, human=wmt23.human, scores=scores, resamples=1).to_dict()[
        "metrics"
    ]

    result = cli.json("meta", "fit", *wmt23.options)
    assert (result["best_single"], result["unit"]) == ("COMET", "document")
    ours = np.array([weights(result)[name] for name in wmt23.scores])
    theirs = fit_pairs_with_scipy(features, human)
    assert ours / ours.sum() == pytest.approx(theirs / theirs.sum(), abs=0.002)
    accuracy, of_comet = (
        result["learned"]["calibrated_accuracy"],
        wmt23.published["COMET"]["seg_acc_t"],
    )
    assert accuracy == pytest.approx(expected["segment"]["calibrated_accuracy"], abs=0.001)
    assert accuracy > of_comet + 0.004

    pooled = cli.json("meta", "fit", *wmt23.options, "--objective", "scores")
    assert pooled["learned"]["calibrated_accuracy"] < of_comet


def test_a_model_is_a_metric_on_peoples_scale(cli, model):
    spec = "learned:model=model.json"
    found = cli.json("score", *TEXTS, "-m", spec, "--segments")["scores"]
    for record in found:
        assert record["segments"] == pytest.approx(model[record["system"]], abs=1.5)
    again = cli.json("compare", *TEXTS, "-m", found[0]["signature"])
    assert again["comparisons"][0]["signature"] == found[0]["signature"]
    assert not [warning for warning in again["warnings"] if "signature" in warning]

    texts = [outputs[0] for outputs in SYSTEMS.values()]
    expected = [[mtgauge.score(h, r, spec).score for r in texts] for h in texts]
    np.testing.assert_allclose(mtgauge.pairwise(texts, spec), expected, equal_nan=False)
    judged = meta.correlate(SYSTEMS, REFERENCES, spec, human=model, resamples=100)
    assert any("its figures flatter" in warning for warning in judged.warnings)
    assert "into en, not fr" in cli("score", *TEXTS, "-m", spec, "-l", "de-fr").stderr


def test_differences_ignore_what_a_segments_outputs_share(cli, write_scores):
    quality, noise = np.random.default_rng(0).normal(size=(2, 4, 100))
    length = np.broadcast_to(np.arange(100.0), quality.shape)
    write_scores("human.tsv", score=quality - length)
    write_scores("scores.tsv", good=quality, wordy=noise - length, flat=0 * noise)
    by_differences, by_scores = cli.json(*FILES), cli.json(*FILES, "--objective", "scores")
    assert weights(by_differences) == pytest.approx({"good": 1, "wordy": 0, "flat": 0}, abs=0.03)
    assert weights(by_scores)["wordy"] == pytest.approx(1, abs=0.03)
    assert "The scores of flat are constant, and get no weight." in by_scores["warnings"]


def test_with_one_output_a_segment_it_fits_the_scores(cli, write_scores):
    x, y = np.random.default_rng(0).normal(size=(2, 1, 300))
    write_scores("human.tsv", score=2 * x - y + 50)
    write_scores("scores.tsv", x=x, y=y)
    result = cli.json(*FILES, "-o", "model.json")
    assert result["objective"] == "scores"
    assert [*weights(result).values(), result["intercept"]] == pytest.approx([2, -1, 50], abs=0.02)
    assert "two rated outputs" in cli.error(*FILES, "--objective", "differences")


def test_figures_are_of_documents_that_the_fit_has_not_seen():
    """Each feature marks one document, so it explains everything there and nothing elsewhere."""
    documents = np.repeat(np.arange(20), 10)
    human = np.random.default_rng(0).normal(size=20)[documents]
    scores = {f"in {n}": {"a": documents == n} for n in range(20)}

    def pearson(corpus):
        fit = meta.fit({}, corpus, human={"a": human}, scores=scores)
        return fit.to_dict()["learned"]["pearson"]

    assert pearson(None) > 0.95
    assert pearson(mtgauge.Corpus(documents=documents)) < 0


def test_it_learns_from_rankings(cli, write, write_scores):
    good, noise = np.random.default_rng(0).normal(size=(2, 3, 60))
    ranks = 3 - good.argsort(axis=0).argsort(axis=0)
    rows = [f"{'abc'[s]}\t{n + 1}\tr\t{ranks[s, n]}" for s, n in np.ndindex(ranks.shape)]
    write("human.tsv", ["system\tsegment\trater\trank", *rows])
    write_scores("scores.tsv", noisy=good + noise, noise=noise)
    result = cli.json(*FILES)
    assert result["learned"]["tau_like"] > 0.9
    assert weights(result)["noise"] == pytest.approx(-weights(result)["noisy"], rel=0.15)


def test_meteors_parameters_are_found_again(write):
    spec = "meteor:stages=[exact,stem]"
    human = {"all": np.concatenate(list(scored(f"{spec},alpha=0.3,beta=1.5,gamma=0.8").values()))}
    outputs = {"all": [text for texts in SYSTEMS.values() for text in texts]}
    fit = meta.fit(outputs, REFERENCES * 4, spec, None, "de-en", human=human, tune_meteor=True)
    tuned = mtgauge.get_metric(fit.model.features[0].signature)
    assert [tuned.alpha, tuned.beta, tuned.gamma] == pytest.approx([0.3, 1.5, 0.8], abs=0.02)
    fit.save("model.json")
    found = mtgauge.score(outputs["all"], REFERENCES * 4, "learned:model=model.json")
    assert found.segments == pytest.approx(human["all"], abs=0.6)


def test_outside_scores_are_features_again_when_they_are_given(cli, write, write_scores):
    for letter, outputs in zip("abcd", SYSTEMS.values(), strict=True):
        write(f"systems/{letter}.txt", outputs)
    chrf, other = (
        np.array([*scored("chrf").values()]),
        np.random.default_rng(0).normal(size=(4, 40)),
    )
    write_scores("human.tsv", score=chrf / 10 + other)
    write_scores("scores.tsv", other=other)
    texts, spec = ("systems", *TEXTS[1:]), "learned:model=model.json"
    result = cli.json(*FILES, *texts, "-m", "chrf", "-o", "model.json")
    expected = (
        result["intercept"] + weights(result)["chrf"] * chrf + weights(result)["other"] * other
    )
    found = cli.json("score", *texts, "-m", spec, "--scores", "scores.tsv", "--segments")["scores"]
    np.testing.assert_allclose(
        [r["segments"] for r in found if r["metric"] == spec], expected, equal_nan=False
    )
    assert "another tool: other. Give them with --scores" in cli.error("score", *texts, "-m", spec)
    wrong = write_scores("wrong.tsv", comet=other)
    assert "scores named 'other'" in cli.error("score", *texts, "-m", spec, "--scores", wrong)


def test_too_few_examples_say_so_and_write_nothing(cli, write, write_scores):
    human, metric = np.random.default_rng(0).normal(size=(2, 2, 30))
    write_scores("human.tsv", score=human[:, :6])
    write_scores("scores.tsv", m=metric)
    assert "too few examples to fit: 6 untied pairs" in cli.error(*FILES, "-o", "model.json")
    write_scores("human.tsv", score=human)
    documents = write("documents.tsv", [f"news\t{n % 3}" for n in range(30)])
    assert "3 documents are rated, and 5 folds" in cli.error(*FILES, "--documents", documents)
    assert "Cannot write none/model.json" in cli.error(*FILES, "-o", "none/model.json")
    assert not Path("model.json").exists()


@pytest.mark.usefixtures("model")
@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"signature": "ter:', '"signature": "xcomet:', "needs ter, which cannot run here"),
        ("tokenize=none", "tokenize=spm:gone.model", "needs ter, which cannot run here"),
        ('"format": 1', '"format": 2', "is in format 2, and this mtgauge reads format 1"),
        ('"kind": "learned"', '"kind": "confidence"', "is no learned model"),
        ('"weight": -', '"weight": NaN, "x": ', "features[1].weight is missing or not as it was"),
        ('"outside": false', '"outside": 0', "features[0].outside is missing or not as it was"),
        ('"weight": -', '"weight": 1e99, "x": ', "features[1].weight is missing or not as it was"),
        ('"outside": false', '"inside": false', "features[0].outside is missing or not as it was"),
        ('"intercept"', '"constant"', "model.json: intercept is missing or not as it was"),
        ('"head": null', '"head": ', "is not whole JSON"),
    ],
)
def test_a_model_that_cannot_run_says_why(cli, write, old, new, message):
    text = Path("model.json").read_text(encoding="utf-8")
    assert old in text
    write("model.json", text.replace(old, new))
    assert message in cli.error("score", *TEXTS, "-m", "learned:model=model.json")


@pytest.mark.usefixtures("model")
def test_a_model_cannot_hold_itself(cli, write):
    content = json.loads(Path("model.json").read_text(encoding="utf-8"))
    content["features"][0]["signature"] = "learned:model=model.json"
    write("model.json", json.dumps(content))
    assert "cannot be part of another" in cli.error(
        "score", *TEXTS, "-m", "learned:model=model.json"
    )
    assert "give model=FILE" in cli.error("score", *TEXTS, "-m", "learned")
