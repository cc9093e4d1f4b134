"""Quality without a reference: for a word, an n-gram, a sentence and a system."""

from mtgauge.confidence.checking import evaluate, gold_tags
from mtgauge.confidence.formats import TokenScores
from mtgauge.confidence.labels import Labels
from mtgauge.confidence.prediction import predict
from mtgauge.confidence.signals import Signals
from mtgauge.confidence.training import train

__all__ = ["Labels", "Signals", "TokenScores", "evaluate", "gold_tags", "predict", "train"]
