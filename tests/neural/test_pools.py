"""Neural metrics over pools of candidates."""

import json

import numpy as np
import pytest

import mtgauge
from mtgauge import meta
from mtgauge.metrics import neural_metric
from mtgauge.metrics.chrf import ChrF
from mtgauge.metrics.encoder import Encoder
from mtgauge.scoring import score_systems
from mtgauge.tuning import mbr, rerank
from support import EXAMPLE, lines

POOL = lines(EXAMPLE / "reference.txt")[:5]


@pytest.fixture
def comet(bert, tmp_path):
    """Writes a random checkpoint of a class, whose head reads this many vectors."""
    import torch
    import transformers

    def write(kind, vectors):
        encoder = transformers.BertModel.from_pretrained(bert, add_pooling_layer=False)
        weights = {f"encoder.model.{k}": v for k, v in encoder.state_dict().items()}
        torch.manual_seed(0)
        weights["estimator.ff.0.weight"] = torch.randn(1, 32 * vectors) / 10
        weights["estimator.ff.0.bias"] = torch.zeros(1)
        settings = {"class_identifier": kind, "encoder_model": "BERT", "layer": 2}
        settings |= {"pretrained_model": str(bert), "hidden_sizes": []}
        (tmp_path / "comet/checkpoints").mkdir(parents=True)
        torch.save({"state_dict": weights}, tmp_path / "comet/checkpoints/model.ckpt")
        (tmp_path / "comet/hparams.yaml").write_text(json.dumps(settings))
        return tmp_path / "comet"

    return write


def test_comet_encodes_each_candidate_once_and_keeps_the_scores(comet, monkeypatch):
    from mtgauge.neural.comet import Estimator

    spec, encoded, embed = f"comet:model={comet('regression_metric', 6)}", [], Estimator._embed
    monkeypatch.setattr(Estimator, "_embed", lambda s, rows: encoded.extend(rows) or embed(s, rows))
    monkeypatch.setattr(neural_metric, "_MOST_CASES", 6)  # fewer than the pairs
    matrix = mtgauge.pairwise(POOL, spec, "Ja")
    assert len(encoded) == 6
    [choice] = mbr([POOL], spec, ["Ja"]).choices
    assert len(encoded) == 6
    assert choice.score == pytest.approx(matrix.mean(axis=1).max())
    fewer = mtgauge.pairwise(POOL, spec, "Ja", references=POOL[3:])
    columns = [mtgauge.score(POOL, [text] * 5, spec, ["Ja"] * 5).segments for text in POOL]
    np.testing.assert_allclose(matrix, np.transpose(columns), atol=1e-5, equal_nan=False)
    np.testing.assert_allclose(fewer, matrix[:, 3:], atol=1e-5, equal_nan=False)


def test_quality_estimation_reranks(comet):
    spec = f"comet-qe:model={comet('referenceless_regression_metric', 4)}"
    estimates = mtgauge.score(POOL, None, spec, ["Ja"] * 5).segments
    assert rerank([POOL], sources=["Ja"], features=[spec]).texts == [POOL[np.argmax(estimates)]]


def test_a_cut_candidate_is_named_by_its_segment(spec):
    with pytest.warns(mtgauge.InputWarning, match=r"of the candidates \(segment 2\)"):
        mbr([["the", "ferry"], ["the " * 50, "the", "ferry"]], spec)


@pytest.mark.usefixtures("write")
@pytest.mark.parametrize("has_head", [False, True])
def test_a_learned_metric_takes_its_features_quick_way(bert, monkeypatch, has_head):
    systems = {path.stem: lines(path) for path in sorted(EXAMPLE.glob("systems/*"))}
    human = {name: np.arange(40) % (n + 2) for n, name in enumerate(systems)}
    encoder = str(bert) if has_head else None
    references = lines(EXAMPLE / "reference.txt")
    meta.fit(systems, references, "chrf", human=human, encoder=encoder).save("model.json")
    spec = "learned:model=model.json"
    columns = [mtgauge.score(POOL, [text] * 5, spec).segments for text in POOL[3:]]
    monkeypatch.setattr(ChrF, "statistics", None)
    found = mtgauge.pairwise(POOL, spec, references=POOL[3:])
    np.testing.assert_allclose(found, np.transpose(columns), atol=1e-5, equal_nan=False)


def test_confidence_encodes_the_candidates_once_for_all_references(bert, monkeypatch):
    spec, calls, similarities = f"confidence:encoder={bert}", [], Encoder.similarities
    expected = mtgauge.score(POOL, None, spec, ["Ja"] * 5).segments
    monkeypatch.setattr(Encoder, "similarities", lambda *a: calls.append(a) or similarities(*a))
    found = mtgauge.pairwise(POOL, spec, "Ja", references=POOL[2:])
    np.testing.assert_allclose(found, np.transpose([expected] * 3), atol=1e-5, equal_nan=False)
    assert len(calls) == 1


def test_a_combination_runs_its_model_only_once_the_quick_metrics_have_passed(spec, measured):
    systems = {"a": ["the " * 3000], "b": ["ferry"]}
    metrics = [f"ulc:metrics=[chrf,{spec}]", "character"]
    with pytest.raises(mtgauge.InputError, match="limit"):
        score_systems(systems, mtgauge.Corpus(["the ferry"]), metrics)
    assert measured == []
