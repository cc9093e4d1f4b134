"""Choosing among candidate translations with a metric, and tuning a model's weights for one."""

from mtgauge.tuning.candidates import read_nbest
from mtgauge.tuning.consensus import mbr
from mtgauge.tuning.loop import tune_decoder
from mtgauge.tuning.reranking import oracle, rerank
from mtgauge.tuning.training import tune
from mtgauge.tuning.weights import read_weights

__all__ = ["mbr", "oracle", "read_nbest", "read_weights", "rerank", "tune", "tune_decoder"]
