"""What every registered metric must do."""

import math
import pickle
from random import Random

import numpy as np
import pytest

import mtgauge
from mtgauge.metrics.tables import describe
from mtgauge.registry import BUILT_IN, metric_class
from mtgauge.scoring import score_systems
from support import EXAMPLE, awkward_text, lines

SOURCES = lines(EXAMPLE / "source.txt")
REFERENCES = lines(EXAMPLE / "reference.txt")
OUTPUTS = lines(EXAMPLE / "systems" / "word-for-word.txt")

# A large model's metric is held to the contract by its own tests, on a small one.
NO_MODEL = [name for name in BUILT_IN if not hasattr(metric_class(name), "model")]
WITH_EXTRAS = ["lrscore", "meant", *(name for name in NO_MODEL if metric_class(name).extra)]
LIGHT = [name for name in NO_MODEL if name not in WITH_EXTRAS]
QUICK_SPECS = {
    "lrscore": "lrscore:layer=1",
    "meant": "meant:layer=1",
    "ulc": "ulc:metrics=[bleu,per],segment_scale=[0,100,-100,0]",
    "queen": "queen:metrics=[bleu,per]",
}
# The sanitizers run without the extras.
with_kernels = pytest.mark.parametrize(
    "name",
    [*(pytest.param(n, marks=pytest.mark.kernel) for n in LIGHT), *WITH_EXTRAS],
    indirect=True,
)


@pytest.fixture(params=[*LIGHT, *WITH_EXTRAS])
def name(request, tmp_path_factory, monkeypatch):
    for extra in (metric_class(request.param).extra or "").split(","):
        if extra:
            request.getfixturevalue({"parser": "parser", "neural": "encoder"}[extra])
    monkeypatch.setenv("MTGAUGE_CACHE", str(tmp_path_factory.getbasetemp() / "contract"))
    return request.param


def quick(spec):
    return QUICK_SPECS.get(spec, spec)


def corpus_for(spec, references):
    """QUEEN needs three references."""
    if spec.startswith("queen"):
        references = [[text, text.lower(), text.replace("e ", " ")] for text in references]
    return mtgauge.Corpus(references, sources=SOURCES[: len(references)], language="de-en")


def score(spec, outputs=OUTPUTS, references=REFERENCES):
    return mtgauge.score(outputs, corpus_for(spec, references), quick(spec))


def test_describes_itself(name):
    description = describe(metric_class(name))
    assert description["name"] == name
    assert all(description[key] for key in ("summary", "citation", "checked_against"))
    assert all(option["help"] for option in description["options"])


def test_is_a_value_that_its_spec_rebuilds(name):
    metric = mtgauge.get_metric(name)
    assert {mtgauge.get_metric(str(metric))} == {metric}


def test_signature_reproduces_the_score(name):
    first = score(name)
    again = score(first.signature)
    assert (again.score, again.signature) == (first.score, first.signature)
    assert not [warning for warning in again.warnings if "signature" in warning]


def test_rows_do_not_depend_on_the_shard(name):
    corpus = corpus_for(name, REFERENCES)
    metric = mtgauge.get_metric(quick(name)).fit(corpus)
    parts = [metric.statistics(OUTPUTS[s], corpus[s]) for s in (slice(0, 7), slice(7, None))]
    np.testing.assert_allclose(
        np.vstack(parts), metric.statistics(OUTPUTS, corpus), equal_nan=False
    )


def test_can_be_sent_to_a_cluster(name):
    result = score(name)
    sent = pickle.loads(pickle.dumps(result.reduction))
    rows = sent.statistics(OUTPUTS[:3], corpus_for(name, REFERENCES)[:3])
    np.testing.assert_allclose(rows, result.statistics[:3], equal_nan=False)
    assert sent.facts() == result.reduction.facts()  # a worker refuses the metric otherwise


def test_reduce_is_vectorised(name):
    result = score(name)
    totals = result.statistics.cumsum(axis=0).reshape(4, 10, -1)
    one_by_one = [[float(result.reduction.reduce(row)) for row in block] for block in totals]
    np.testing.assert_allclose(result.reduction.reduce(totals), one_by_one, equal_nan=False)
    assert one_by_one[-1][-1] == pytest.approx(result.score)


def test_the_reference_beats_a_poor_output(name):
    sign = 1 if metric_class(name).higher_is_better else -1
    systems = {"reference": REFERENCES, "poor": OUTPUTS}
    [scores] = score_systems(systems, corpus_for(name, REFERENCES), [quick(name)]).values()
    assert sign * scores["reference"].score > sign * scores["poor"].score


@with_kernels
def test_empty_and_tiny_segments_get_scores_in_range(name):
    result = score(name, ["", "word", "", "word", ".", "a b"], ["word", "", "", "word", "x", "\f"])
    low, high = metric_class(name).range
    assert all(
        math.isfinite(s) and low <= s <= high + 1e-9 for s in [result.score, *result.segments]
    )


@with_kernels
@pytest.mark.parametrize("vocabulary", [1, 3, 5000])
def test_a_line_of_20000_words_is_scored_or_meets_a_stated_limit(name, vocabulary):
    random = Random(vocabulary)
    words = [f"w{n}" for n in range(vocabulary)]
    output, reference = (" ".join(random.choices(words, k=k)) for k in (20_000, 19_990))
    try:
        outcome = score(name, [output], [reference]).score
    except mtgauge.InputError as error:
        outcome = str(error)
    assert "limit" in outcome if isinstance(outcome, str) else math.isfinite(outcome)


@with_kernels
def test_awkward_texts_get_scores_in_range(name):
    random = Random(0)
    outputs, references = ([awkward_text(random) for _ in range(12)] for _ in range(2))
    low, high = metric_class(name).range
    spec = "hyter:syntax=plain" if name == "hyter" else name
    assert all(low <= s <= high + 1e-9 for s in score(spec, outputs, references).segments)


def test_pairwise_holds_the_segment_scores(name):
    candidates = [OUTPUTS[0], REFERENCES[0], OUTPUTS[5]]
    if name == "queen":
        with pytest.raises(mtgauge.InputError, match="at least three"):
            mtgauge.pairwise(candidates, name)
        return
    corpus = mtgauge.Corpus(candidates, sources=[SOURCES[0]] * 3, language="de-en")
    metric = mtgauge.get_metric(quick(name)).fit(corpus)
    expected = [
        [metric.segment_scores(metric.statistics([h], corpus[r : r + 1]))[0] for r in range(3)]
        for h in candidates
    ]
    found = mtgauge.pairwise(candidates, quick(name), SOURCES[0], language="de-en")
    np.testing.assert_allclose(found, expected, equal_nan=False)
