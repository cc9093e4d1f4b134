"""What a metric from another package may count on."""

import sys
from dataclasses import dataclass
from functools import wraps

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


OWN = '''
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import mtgauge

CALLS = []


@dataclass(frozen=True, kw_only=True)
class Shouting(mtgauge.Metric):
    """The words in capitals."""

    name = "shouting"
    needs = ()
    costly = True

    cost: int = mtgauge.option(1, "of each")

    def count(self, texts):
        CALLS.append(texts)
        return [self.cost * np.sum([w.isupper() for w in text.split()]) for text in texts]

    def statistics(self, hypotheses, corpus):
        counts = mtgauge.map_batches(self, self.count, hypotheses, batch_size=2, concurrent=True)
        return np.array([[count, 1] for count in counts])

    def annotate(self, systems, corpus):
        for system, outputs in systems.items():
            for number, text in enumerate(outputs, 1):
                errors = (mtgauge.ErrorSpan("minor", 0, len(text)),) * text.isupper()
                yield mtgauge.Judgment(system, number, "rules", errors=errors)
'''


@pytest.fixture
def own(write, monkeypatch, tmp_path):
    """The name of a module in the working folder, which is forgotten afterwards."""
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setenv("MTGAUGE_CACHE", str(tmp_path / "cache"))
    write("own_metrics.py", OWN)
    yield "own_metrics"
    sys.modules.pop("own_metrics", None)


@pytest.mark.parametrize(
    "spec", ["own_metrics:Shouting:cost=2", "./own_metrics.py:Shouting,cost=2"]
)
def test_a_class_needs_no_package_and_its_signature_finds_it(cli, write, own, spec):
    output = write("a", ["NO WAY", "fine"])
    [first] = cli.json("score", output, "-m", spec)["scores"]
    [again] = cli.json("score", output, "-m", first["signature"])["scores"]
    assert (first["score"], again["score"], again["signature"]) == (2, 2, first["signature"])
    assert "words in capitals" in cli("metrics", f"{own}:Shouting").stdout


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("nowhere:Shouting", "Cannot import nowhere"),
        ("nowhere.py:Shouting", "no file nowhere.py"),
        ("broken:Shouting", "ZeroDivisionError"),
        ("json.py:Shouting", "name of another module"),
        ("own_metrics:Path", "has no metric Path"),
        ("mtgauge:Metric", "is incomplete"),
        ("own_metrics:Shouting:price=2", "has no option 'price'"),
    ],
)
def test_a_class_that_cannot_serve(cli, write, own, spec, message):
    write("broken.py", "1 / 0")
    write("json.py", OWN)
    assert message in cli.error("score", write("a", ["x"]), "-m", spec)


def test_batches_are_distinct_and_kept_until_the_code_or_an_option_changes(cli, write, own):
    def asked(outputs, options=""):
        cli("score", write("a", outputs), "-m", f"{own}:Shouting{options}")
        return sorted(sys.modules.pop(own).CALLS)

    assert asked(["A", "b", "A", "c"]) == [["A", "b"], ["c"]]
    assert asked(["c", "d"]) == [["d"]]
    assert asked(["c"], ":cost=3") == [["c"]]
    write(f"{own}.py", f"{OWN}# edited\n")
    assert asked(["c"]) == [["c"]]


def test_a_batch_that_fails_loses_no_other(own):
    def lengths(texts):
        if texts == ["c"]:
            raise mtgauge.InputError("no c")
        return [len(text) or None for text in texts]

    with pytest.raises(mtgauge.InputError, match="no c"):
        mtgauge.map_batches(Surplus(), lengths, ["a", "", "c"], batch_size=2)
    lengths = wraps(lengths)(lambda texts: [7] * len(texts))
    assert mtgauge.map_batches(Surplus(), lengths, ["a", "", "c"]) == [1, 7, 7]
    with pytest.raises(mtgauge.InputError, match="gave 0 results for 1 case"):
        mtgauge.map_batches(Surplus(), lambda texts: [], ["x"])


def test_its_marks_are_numbered_through_the_shards_and_labelled_a_models(cli, write, own):
    output = write("a", ["fine"] * 600 + ["NO"])
    cli("annotate", output, "-m", f"{own}:Shouting", "-o", "marks.jsonl")
    [row] = [row for row in mtgauge.read_judgments("marks.jsonl") if row.errors]
    assert (row.segment, row.rater, row.target) == (601, "model:rules", "NO")
