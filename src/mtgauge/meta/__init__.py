"""Metrics against people: judge them, learn a better one, and let them stretch a small sample."""

from mtgauge.meta.correlation import correlate
from mtgauge.meta.estimation import estimate
from mtgauge.meta.fitting import fit
from mtgauge.meta.span_agreement import spans

__all__ = ["correlate", "estimate", "fit", "spans"]
