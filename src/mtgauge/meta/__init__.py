"""Metrics against people: judge them, learn a better one, and let them stretch a small sample."""

from mtgauge.meta.correlation import Correlation, correlate
from mtgauge.meta.estimation import Estimation, estimate
from mtgauge.meta.fitting import Fit, fit

__all__ = ["Correlation", "Estimation", "Fit", "correlate", "estimate", "fit"]
