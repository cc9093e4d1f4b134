"""Neural metrics over pools of candidates."""

import json

import numpy as np
import pytest

import mtgauge
from mtgauge.metrics import neural_metric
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
    np.testing.assert_allclose(matrix, np.transpose(columns), atol=1e-5)
    np.testing.assert_allclose(fewer, matrix[:, 3:], atol=1e-5)


def test_quality_estimation_reranks(comet):
    spec = f"comet-qe:model={comet('referenceless_regression_metric', 4)}"
    estimates = mtgauge.score(POOL, None, spec, ["Ja"] * 5).segments
    assert rerank([POOL], sources=["Ja"], features=[spec]).texts == [POOL[np.argmax(estimates)]]


def test_a_cut_candidate_is_named_by_its_segment(spec):
    with pytest.warns(mtgauge.InputWarning, match=r"of the candidates \(segment 2\)"):
        mbr([["the", "ferry"], ["the " * 50, "the", "ferry"]], spec)
