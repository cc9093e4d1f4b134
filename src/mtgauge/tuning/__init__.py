"""Putting metrics to work: choosing among candidates, and tuning a model's weights."""

from mtgauge.formats.candidates import read_nbest
from mtgauge.formats.weights import read_weights
from mtgauge.tuning.consensus import mbr
from mtgauge.tuning.loop import tune_decoder
from mtgauge.tuning.reranking import oracle, rerank
from mtgauge.tuning.training import tune

__all__ = ["mbr", "oracle", "read_nbest", "read_weights", "rerank", "tune", "tune_decoder"]
