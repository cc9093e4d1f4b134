"""Phrase-based translation, compact enough to teach with: estimating the models, and decoding."""

from mtgauge.smt.decoder import Decoder, Translation
from mtgauge.smt.training import train

__all__ = ["Decoder", "Translation", "train"]
