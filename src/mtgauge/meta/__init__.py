"""Measuring metrics against people, learning better ones, and estimating people's scores."""

from mtgauge.meta.correlation import correlate
from mtgauge.meta.estimation import estimate
from mtgauge.meta.fitting import fit
from mtgauge.meta.span_agreement import spans

__all__ = ["correlate", "estimate", "fit", "spans"]
