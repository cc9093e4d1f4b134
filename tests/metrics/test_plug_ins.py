"""What a metric from another package may count on."""

from dataclasses import dataclass

import numpy as np
import pytest

import mtgauge
from mtgauge.tuning import mbr


@dataclass(frozen=True, kw_only=True)
class Surplus(mtgauge.Metric):
    """How many characters the output has more than its reference."""

    name = "surplus"

    def statistics(self, hypotheses, corpus):
        pairs = zip(hypotheses, corpus.segment_references(), strict=True)
        return np.array([[len(output) - len(reference), 1] for output, [reference] in pairs])


class AllAtOnce(Surplus):
    def statistics(self, hypotheses, corpus):
        raise AssertionError("the pairs are scored one by one")

    def pairwise(self, hypotheses, references, source=None):
        return np.subtract.outer(*([len(text) for text in s] for s in (hypotheses, references)))


def test_intervals_are_not_held_to_a_range_that_it_never_declared():
    systems = {"long": ["x" * 205, "x" * 207] * 10, "short": ["x", "xxx"] * 10}
    [ranking] = mtgauge.compare(systems, ["xxxxx"] * 20, [Surplus()]).to_dict()["comparisons"]
    long, short = (system["interval"] for system in ranking["systems"])
    assert 200 < long[0] < 201 < long[1] < 202
    assert -4 < short[0] < -3 < short[1] < -2


@pytest.mark.parametrize("metric", [Surplus(), AllAtOnce()])
def test_one_method_serves_every_pool(metric):
    assert mtgauge.pairwise(["a", "abc"], metric).tolist() == [[0, -2], [2, 0]]
    assert mtgauge.pairwise(["a", "abc"], metric, references=["ab"]).tolist() == [[-1], [1]]
    assert mtgauge.pairwise([], metric, references=["ab"]).shape == (0, 1)
    assert mbr([["a", "abc"]], metric).choices == [("abc", 1, 1)]
    assert mbr([["a", "abc"]], metric, pseudo_references=[["abcd"]]).choices == [("abc", 1, -1)]
