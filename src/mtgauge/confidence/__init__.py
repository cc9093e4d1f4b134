"""Estimating quality without a reference, for words, n-grams, sentences and systems."""

from mtgauge.confidence.evaluation import evaluate, gold_tags
from mtgauge.confidence.formats import TokenScores
from mtgauge.confidence.labels import Labels
from mtgauge.confidence.prediction import predict
from mtgauge.confidence.signals import Signals
from mtgauge.confidence.training import train

__all__ = ["Labels", "Signals", "TokenScores", "evaluate", "gold_tags", "predict", "train"]
