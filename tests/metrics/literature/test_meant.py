import json
import math

import numpy as np
import pytest

import mtgauge
from mtgauge.metrics.literature.encoder_metric import EncoderMetric
from mtgauge.metrics.literature.meant import Similarity
from mtgauge.metrics.resources.frames import frames_of
from mtgauge.metrics.resources.parses import load_parser

JUDGMENTS = [
    "output,reference,frame,role,judgment",
    "out,ref,1,predicate,correct",
    ",,1,agent,correct",
    ",,1,patient,partial",
    ",,1,time,missing",
    ",,1,place,wrong",
    ",,2,predicate,missing",
    ",,2,agent,missing",
]


def by_people(write, rows=JUDGMENTS, options=""):
    return mtgauge.score("out", "ref", f"meant:judgments={write('roles.csv', rows)}{options}")


def test_the_human_form_by_arithmetic(write):
    precision, recall = 2.5 / 4 / 1, 2.5 / 5 / 2
    result = by_people(write)
    assert result.score == pytest.approx(200 * precision * recall / (precision + recall))
    assert "|form=human" in result.signature
    assert mtgauge.score("out", "ref", result.signature).score == result.score
    weighted = by_people(write, options=",weights=[agent=3,place=0],partial=0.25,alpha=1")
    assert weighted.score == pytest.approx(100 * (1 + 3 + 0.25) / (1 + 3 + 1 + 1) / 2)


def test_fillers_earn_nothing_under_the_wrong_predicate(write):
    assert by_people(write, [JUDGMENTS[0], "out,ref,1,predicate,wrong", JUDGMENTS[2]]).score == 0


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("partial", "partly", "line 4: 'partly' is no judgment. Did you mean 'partial'"),
        ("2,predicate", "2,time", "line 7: this frame has 0 rows with the role 'predicate'"),
        ("predicate,correct", "predicate,partial", "line 2: the predicates of a frame match or"),
        ("1,time", ",time", "line 5: the frame is empty"),
        ("judgment", "verdict", "has no column 'judgment'"),
        ("out,ref", "other,ref", r"has no row for 1 segment of the output \(segment 1\)"),
    ],
)
def test_bad_judgments(write, old, new, message):
    with pytest.raises(mtgauge.InputError, match=message):
        by_people(write, [row.replace(old, new) for row in JUDGMENTS])


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ("agnet=1", "no role 'agnet'"),
        ("agent=-1", "weight 'agent=-1'"),
        ("agent", "weight 'agent'"),
    ],
)
def test_bad_weights(write, weights, message):
    with pytest.raises(mtgauge.InputError, match=message):
        by_people(write, options=f",weights=[{weights}]")


def test_phrases_are_compared_by_weighted_ngrams():
    cosines = np.array([[1, 0.2, 0], [0, 0.5, 0.4]])
    similarity = Similarity(cosines, np.array([1.0, 3]), np.array([2.0, 1, 1]), order=2)
    precision, recall = (1 + 3 * 0.5) / 4, ((2 + 0.5) + (0.2 + 0.4)) / (3 + 2)
    assert similarity.of_phrases([0, 1], [0, 1, 2]) == pytest.approx((precision, recall))
    assert similarity.of_phrases([1], [1, 2]) == pytest.approx((0.5, 0.45))


def sentence(text, *frames):
    return json.dumps({"words": text.split(), "verbs": [{"tags": t.split()} for t in frames]})


@pytest.mark.usefixtures("encoder")
def test_the_automatic_form_by_arithmetic(write, monkeypatch):
    vocabulary = ["dogs", "bite", "old", "men", "bark"]

    def one_hot(_, texts, __):
        return {words: (np.eye(5)[list(map(vocabulary.index, words))], 0) for words in texts}

    monkeypatch.setattr(EncoderMetric, "encode", one_hot)
    labelled = [
        sentence("dogs bite men", "B-ARG0 B-V B-ARG1"),
        sentence("dogs bite old men", "B-ARG0 B-V B-ARG1 I-ARG1"),
        sentence("dogs bark", "B-ARG0 B-V"),
    ]
    spec = f"meant:frames={write('frames.jsonl', labelled)},order=1,beta=0.25"
    # All six words of the one reference weigh alike. Predicates weigh 1.5, ARG0 3 and ARG1 2.
    of_frames = (1.5 + 3 + 2 * 0.5) / (1.5 + 3 + 2) * 4 / (4 + 2)
    found = mtgauge.score("dogs bite men", "dogs bite old men dogs bark", spec).score
    assert found == pytest.approx(100 * (0.25 * of_frames + 0.75 * 4 / 6))
    # With two references, "dogs" is in both and weighs 1; "bark" is in one.
    result = mtgauge.score(["dogs bite men"] * 2, ["dogs bark", "dogs bite men"], spec[:-3])
    assert result.segments == pytest.approx([100 / (1 + math.log2(1 + 3 / 2)), 100])


@pytest.mark.usefixtures("encoder", "parser")
def test_a_passive_keeps_the_roles_and_a_swap_does_not():
    outputs = ["The thief was arrested by the police.", "The thief arrested the police."]
    references = ["The police arrested the thief."] * 2
    passive, swapped = mtgauge.score(outputs, references, "meant:beta=1", language="en").segments
    assert passive > swapped


@pytest.mark.usefixtures("parser")
def test_frames_come_from_the_parse():
    [parse] = load_parser("en_core_web_sm").parse(
        ["Anna did not sell the boat and left on Monday."]
    )
    words, frames = frames_of(parse)
    found = {
        words[predicate[0]]: {role: " ".join(words[n] for n in span) for role, span in fillers}
        for predicate, fillers in frames
    }
    assert found == {
        "sell": {"agent": "Anna", "negation": "not", "patient": "the boat"},
        "left": {"agent": "Anna", "circumstance": "on Monday"},
    }


@pytest.mark.usefixtures("encoder")
@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("a b", "line 1 holds no frames"),
        ('{"words": "a b", "verbs": []}', "line 1 holds no frames"),
        (sentence("a b", "B-V"), "line 1: a verb has 1 tags for 2 words"),
        (sentence("a b", "V O"), "line 1: 'V' is no tag"),
        (sentence("a c"), "do not hold segment 1 of reference"),
    ],
)
def test_bad_frames(write, line, message):
    with pytest.raises(mtgauge.InputError, match=message):
        mtgauge.score("a b", "a b", f"meant:frames={write('frames.jsonl', [line])}")
