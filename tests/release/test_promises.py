"""What users wrote against a release, and what they stored with it, keeps working."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import sacrebleu

import mtgauge
from mtgauge import ErrorSpan, Judgment
from mtgauge.metrics.neural_metric import NeuralMetric
from mtgauge.neural.cache import ScoreCache
from release import readings, surface
from support import EXAMPLE, FERRY

STORED = Path(__file__).with_name("stored")


def lacking(wanted, had):
    missing = {name: parts - had.get(name, set()) for name, parts in wanted.items()}
    return {name: parts for name, parts in missing.items() if parts or name not in had}


def test_nothing_public_goes_and_all_is_on_record():
    recorded, current = surface.recorded(), surface.current()
    assert lacking(recorded, current) == {}, "users rely on these"
    assert lacking(current, recorded) == {}, "to promise these, run tests/release/surface.py"


@pytest.mark.parametrize(
    ("folder", "command", "result"),
    [
        pytest.param(folder, command, result, id=f"{folder.name} {command}")
        for folder in readings.FOLDERS
        for command, result in readings.recorded(folder).items()
    ],
)
def test_ordinary_files_are_read_as_before(folder, command, result):
    assert readings.rounded(readings.reading(folder, command)) == result


@pytest.fixture
def stored(write, tmp_path):
    """Works on a copy, as opening a file may upgrade it."""
    shutil.copytree(STORED / "0.1", tmp_path, dirs_exist_ok=True)
    Path("mtgauge.toml").rename("unused.toml")


ERROR = ErrorSpan("major", 4, 8, category="Accuracy/Mistranslation", comment="a ferry")
TEXTS = {"source": "Die Fähre fährt um neun.", "document": "d", "domain": "travel", "seconds": 12}
ANSWERS = [
    Judgment("new", 1, "A", score=95, errors=(), target="The ferry leaves at nine.", **TEXTS),
    Judgment("old", 1, "A", score=40, errors=(ERROR,), target="The ship leaves at nine.", **TEXTS),
]


@pytest.mark.parametrize("name", ["campaign.db", "judgments.jsonl"])
def test_judgments(stored, name):
    judgments = mtgauge.read_judgments(name)
    assert (sorted(judgments), judgments.scale, judgments.language) == (ANSWERS, (0, 100), "de:en")


def test_a_campaign_can_go_on(cli, stored):
    cli("campaign", "add-rater", "campaign.db", "C")
    assert cli.json("human", "rank", "campaign.db")["systems"][0]["score"] == 95
    assert "C" in cli("campaign", "status", "campaign.db").stdout


def test_a_learned_metric(stored):
    """It was fitted to scores that are 10 plus half of chrF."""
    output = "the ferry departs at nine today"
    expected = 10 + sacrebleu.sentence_chrf(output, [FERRY]).score / 2
    ours = mtgauge.score(output, FERRY, "learned:model=learned.json").score
    assert ours == pytest.approx(expected, abs=0.2)


def test_a_confidence_model(cli, stored):
    """It was trained on outputs whose German words were edited."""
    texts = [EXAMPLE / "systems/untranslated.txt", EXAMPLE / "reference.txt"]
    arguments = [
        "-s",
        EXAMPLE / "source.txt",
        "-l",
        "de-en",
        "-m",
        "confidence:model=confidence.json",
    ]
    untranslated, reference = cli.json("score", *texts, *arguments)["scores"]
    assert untranslated["score"] < reference["score"] <= 1


@pytest.mark.parametrize("name", ["suite.jsonl", "suite.csv"])
def test_a_suite(cli, stored, write, name):
    outputs = write("a.txt", ["The key is in the lock.", "She does come."])
    [system] = cli.json("suite", "run", name, outputs, "--verdicts")["systems"]
    assert (system["verdicts"], list(system["categories"])) == (
        ["pass", "fail"],
        ["ambiguity", "negation"],
    )


def test_a_study_file(cli, stored, write):
    Path("unused.toml").rename("mtgauge.toml")
    write("systems/copy.txt", [FERRY])
    write("reference.txt", [FERRY])
    assert [(s["metric"], s["score"]) for s in cli.json("score")["scores"]] == [("ter", 0)]
    assert [place["score"] for place in cli.json("human", "rank")["systems"]] == [0, 10]


def test_a_campaign_design(cli, stored, write):
    for name in ("a.txt", "b.txt", "source.txt"):
        write(name, [f"{name} {n}" for n in range(6)])
    cli("campaign", "create", "design.toml", "-o", "new.db")
    status = cli.json("campaign", "status", "new.db")
    assert (status["protocol"], [own["rater"] for own in status["raters"]]) == ("rank", [*"ABC"])


def test_tuned_weights(stored):
    weights = mtgauge.tuning.read_weights("weights.json")
    assert {name: list(values) for name, values in weights.items()} == {
        "lm": [0.5],
        "tm": [0.25, -1],
    }


@pytest.mark.usefixtures("neural")
@pytest.mark.parametrize(
    ("model_type", "key", "score"),
    [
        ("bert", "e530d51c5e6f23c12b255c18f5b9bdd1d569aa26", 0.75),
        ("bart", "2a86b242049c36d77a4774cbc2b0b86701de4a49", 0.5),  # wrong in 0.1, so not reused
    ],
)
def test_scores_that_0_1_cached(write, monkeypatch, model_type, key, score):
    """The keys are those under which 0.1 kept this pair. A model that runs now would give 0.5."""
    write("model/config.json", json.dumps({"model_type": model_type, "num_hidden_layers": 2}))
    ScoreCache("cache").put({bytes.fromhex(key): np.array([0.25, 0.5, 0.75, 0])})
    monkeypatch.setattr(NeuralMetric, "_measure_here", lambda *_: np.array([[0.5, 0.5, 0.5, 0]]))
    spec, execution = "bertscore:model=model,layer=2", mtgauge.Execution(cache="cache")
    assert mtgauge.score("a ship", "a ferry", spec, execution=execution).score == score
