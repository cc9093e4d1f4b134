"""Results in a notebook, and DataFrames as input."""

import sys

import lxml.html
import nbformat
import pandas as pd
import pytest
import sacrebleu
from nbclient import NotebookClient

import mtgauge
from mtgauge import suites
from support import BANANAS, EXAMPLE, FERRY, ROOT, TICKETS

EXAMPLES = ROOT / "examples"


def test_the_example_notebook_runs():
    notebook = nbformat.read(EXAMPLES / "notebook.ipynb", as_version=4)
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": EXAMPLES}}).execute()
    outputs = [own for cell in notebook.cells for own in cell.get("outputs", ())]
    assert sum("<table" in own.get("data", {}).get("text/html", "") for own in outputs) >= 4
    assert sum("image/png" in own.get("data", {}) for own in outputs) == 2


def test_a_frame_has_full_precision_and_a_notebook_shows_text_as_text():
    name = "<img src=x> & co"
    comparison = mtgauge.compare({name: [FERRY, BANANAS], "b": [FERRY, TICKETS]}, [FERRY, TICKETS])
    scores = comparison.to_frame().pivot(index="system", columns="metric", values="score")
    expected = sacrebleu.corpus_chrf([FERRY, BANANAS], [[FERRY, TICKETS]]).score
    assert scores.loc[name, "chrf"] == pytest.approx(expected, abs=1e-9)
    page = lxml.html.fromstring(comparison._repr_html_())
    assert page.findtext("p") == comparison.verdict
    assert name in [cell.text for cell in page.iter("td")]
    assert page.find(".//img") is None


def test_missing_is_nan_and_a_long_table_is_cut():
    frame = mtgauge.Scores.from_values("qe", [0.5, None]).to_frame()
    assert frame["score"].isna().tolist() == [False, True]
    judgments = mtgauge.Judgments([mtgauge.Judgment("a", n, "r", score=n) for n in range(1, 101)])
    assert "The first 60 of 100 rows." in judgments._repr_html_()
    assert judgments.to_frame()["score"].sum() == 5050


def test_without_pandas_a_result_still_shows(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    scores = mtgauge.score([FERRY], [FERRY])
    assert "100.00" in scores._repr_html_()
    with pytest.raises(mtgauge.InputError, match=r"\[pandas\]"):
        scores.to_frame()


@pytest.mark.parametrize(
    ("file", "read"),
    [
        ("formats/results.csv", lambda t: mtgauge.load(test_set=t).compare("chrf").to_frame()),
        ("formats/results.csv", lambda t: mtgauge.load(t).to_frame()),
        ("formats/engines.csv", lambda t: mtgauge.leaderboard(test_set=t).to_frame()),
        ("formats/engines.csv", lambda t: mtgauge.load(test_set=t, language="fr").to_frame()),
        ("judgments/ratings.csv", lambda t: mtgauge.read_judgments([t]).to_frame()),
        ("judgments/mqm.tsv", lambda t: mtgauge.load(judgments=t).judgments.to_frame()),
        ("suites/suite.csv", lambda t: suites.read_suite(t).to_frame()),
        ("suites/decisions.csv", lambda t: pd.DataFrame([d[:4] for d in suites.read_decisions(t)])),
    ],
)
@pytest.mark.parametrize("index", [range(1000), range(2000, 0, -2)], ids=["new", "filtered"])
def test_a_frame_is_read_as_its_file_is(file, read, index):
    frame = pd.read_csv(EXAMPLES / file, sep="\t" if file.endswith(".tsv") else ",")
    frame.index = index[: len(frame)]
    before = frame.copy()
    ours, theirs = (
        read(own).drop(columns="id", errors="ignore") for own in (frame, str(EXAMPLES / file))
    )
    assert not theirs.empty
    pd.testing.assert_frame_equal(ours, theirs)
    pd.testing.assert_frame_equal(frame, before)


def test_scores_with_gaps_an_index_and_ids_that_became_floats():
    texts = pd.DataFrame({"id": [7, 3], "reference": [FERRY, TICKETS], "mt": [FERRY, BANANAS]})
    scores = pd.DataFrame({"system": "mt", "id": [3.0, 7.0], "qe": [pd.NA, 0.25]})
    study = mtgauge.load(test_set=texts.set_index("id"), scores=scores.set_index(["system", "id"]))
    assert list(study.ids) == ["7", "3"]
    assert study.scores["qe"]["mt"].segments == [0.25, None]


def test_frames_by_name_are_joined_by_their_index():
    references = pd.DataFrame({"reference": [FERRY, TICKETS]}, index=["x", "y"])
    outputs = pd.DataFrame({"translation": [BANANAS, FERRY]}, index=["y", "x"])
    study = mtgauge.load({"mine": outputs}, references)
    pairs = zip(study.systems["mine"], study.corpus.segment_references(), strict=True)
    assert {(output, *own) for output, own in pairs} == {(FERRY, FERRY), (BANANAS, TICKETS)}


def test_a_glossary():
    glossary = pd.DataFrame({"en": ["ferry"], "de": ["Fähre"]})
    analysis = mtgauge.errors(
        {"a": [FERRY, "the boat"]}, None, ["die Fähre"] * 2, "de-en", glossary=glossary
    )
    assert list(analysis.systems["a"].findings["terminology"]) == [1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"test_set": pd.DataFrame(columns=["source", "mt"])}, "<DataFrame> has no rows"),
        ({"test_set": pd.DataFrame([["a", "b"]], columns=["mt", "mt"])}, "two columns called 'mt'"),
        (
            {"judgments": pd.DataFrame({"system": "a", "segment": [1, 2], "score": [1, "x"]})},
            "row 2",
        ),
        ({"systems": EXAMPLE / "systems", "documents": pd.DataFrame({"a": [1]})}, "file of lines"),
    ],
)
def test_a_bad_frame_is_refused_with_its_place(options, message):
    with pytest.raises(mtgauge.InputError, match=message):
        mtgauge.load(**options)
