"""What users wrote against a release, and what they stored with it, keeps working."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import sacrebleu

import mtgauge
from campaign.conftest import serve  # noqa: F401
from campaign.studies import FAULT, careful, query
from mtgauge import ErrorSpan, Judgment
from mtgauge.metrics.neural_metric import NeuralMetric
from mtgauge.neural.cache import AnswerCache, ScoreCache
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


def copy_stored(release, folder):
    """The tests work on a copy, as opening a file may upgrade it."""
    shutil.copytree(STORED / release, folder, dirs_exist_ok=True)
    Path(folder, "mtgauge.toml").rename(folder / "unused.toml")


@pytest.fixture(params=["0.1", "0.2"])
def stored(request, write, tmp_path):
    """The files that every release has stored, with the same content."""
    copy_stored(request.param, tmp_path)


@pytest.fixture
def stored_by_0_2(write, tmp_path):
    copy_stored("0.2", tmp_path)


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


@pytest.mark.usefixtures("neural", "stored_by_0_2")
def test_scores_that_0_2_cached():
    """The model has no weights, so the score can only come from the cache."""
    spec, execution = "bertscore:model=model,layer=2", mtgauge.Execution(cache="cache")
    assert mtgauge.score("a ship", "a ferry", spec, execution=execution).score == 0.75


def test_a_judges_answers(stored_by_0_2):
    keys = [row["key"] for row in query("cache/answers-v1.sqlite", "SELECT key FROM scores")]
    [[[reply, *_]]] = AnswerCache("cache").get(keys).values()
    assert json.loads(reply)["errors"][0]["text"] == "BAD"


@pytest.mark.parametrize("name", ["campaign-running.db", "judgments-2.jsonl"])
def test_judgments_of_an_adaptive_design_with_suggested_marks(stored_by_0_2, name):
    """The first fault of an output was suggested. Each fault cost 30 points, and no mark stayed."""
    judgments = mtgauge.read_judgments(name)
    assert len(judgments) == 6
    assert any(FAULT in row.target for row in judgments)
    for row in judgments:
        suggested = [row.target[mark.start : mark.end] for mark in row.suggested_errors]
        assert suggested == [FAULT] * (FAULT in row.target)
        assert (row.score, row.errors) == (90 - 30 * row.target.count(FAULT), ())
        assert row.adaptive_unit == "document"


def test_an_adaptive_campaign_is_served_on_to_its_verdict(cli, stored_by_0_2, serve):  # noqa: F811
    """The link is the one that 0.2 printed. Its rater left a draft with the score 33."""
    links = {"raters": [{"link": "/#a04b2db8c2d8db003b50d2756c5140be"}], "owner_link": "/owner#"}
    [rater] = serve(str(Path("campaign-running.db").resolve()), links).raters
    drafts = [row["draft"] for row in rater.get("pages/next")["rows"] if row.get("draft")]
    assert [draft["scores"] for draft in drafts] == [{"overall": 33}]
    rater.work(lambda row, stage: careful(row, stage) | {"errors": []})
    places = cli.json("human", "rank", "campaign-running.db")["systems"]
    scores = {own["system"]: own["score"] for own in places}
    assert scores == pytest.approx({"Qgood": 90, "Qfair": 60, "Qpoor": 30})
    assert cli.json("campaign", "status", "campaign-running.db")["race"]["stop"] == "winner"


def test_decisions_on_a_suite(cli, stored_by_0_2, write):
    outputs = write("a.txt", ["The key is in the door.", "She stays away."])
    decided = ["--decisions", "decisions.csv", "--verdicts"]
    [system] = cli.json("suite", "run", "suite.csv", outputs, *decided)["systems"]
    assert system["verdicts"] == ["fail", "pass"]


def test_a_study_file_of_several_pairs(cli, stored_by_0_2, write):
    Path("pairs.toml").rename("mtgauge.toml")
    for language, output in {"de": "a b c d", "fr": "a b c x"}.items():
        write(f"{language}/system.txt", [output])
        write(f"{language}.txt", ["a b c d"])
    pairs = cli.json("leaderboard")["languages"]
    scores = {own["language"]: own["comparisons"][0]["systems"][0]["score"] for own in pairs}
    assert scores == {"en-de": 0, "en-fr": 25}


def test_a_result_keeps_its_fields_and_its_signature_can_be_used_again(cli, stored_by_0_2, write):
    before = json.loads(Path("results.json").read_text(encoding="utf-8"))
    [row] = before["scores"]
    texts = [write("old.txt", ["the ferry departs at nine today"]), "-r", write("r.txt", [FERRY])]
    now = cli.json("score", *texts, "-m", row["signature"], "--segments")
    assert (now["format"], now.keys() >= before.keys()) == (before["format"], True)
    assert now["scores"][0].keys() >= row.keys()
    assert now["scores"][0]["score"] == row["score"] == pytest.approx(100 / 6)
