"""Every public result can be pickled, shows in a notebook, and gives no warning twice."""

import pickle
import re
import warnings
from dataclasses import replace

import lxml.html
import numpy as np
import pytest

import mtgauge
from mtgauge import campaign, confidence, human, meta, smt, suites, tuning
from mtgauge.io.lines import read_lines
from mtgauge.suites.verdicts import Verdict
from mtgauge.text.columns import LazyColumn
from support import EXAMPLE, FERRY, ROOT, lines

EXAMPLES = ROOT / "examples"
SOURCES, REFERENCES = lines(EXAMPLE / "source.txt"), lines(EXAMPLE / "reference.txt")
# The last output of each system is empty, so that there is something to warn of.
SYSTEMS = {path.stem: [*lines(path)[:-1], ""] for path in sorted((EXAMPLE / "systems").iterdir())}
FIRST = next(iter(SYSTEMS.values()))
POOLS = list(zip(*SYSTEMS.values(), strict=True))
LABELS = confidence.Labels(post_edits=dict.fromkeys(SYSTEMS, REFERENCES))
TUNING = lines(EXAMPLES / "tuning/dev.en"), "bleu", lines(EXAMPLES / "tuning/dev.fr")


def lazy(texts):
    """As a large file is read, by a function that cannot be pickled."""
    return LazyColumn(len(texts), lambda start, stop: texts[start:stop])


def corpus():
    return mtgauge.Corpus(lazy(REFERENCES), sources=lazy(SOURCES), language="de-en")


def texts():
    return {name: lazy(outputs) for name, outputs in SYSTEMS.items()}, corpus()


def ratings():
    return mtgauge.read_judgments(EXAMPLES / "judgments/ratings.csv")


def post_edits():
    rows = ratings().where(lambda row: row.criterion == "adequacy")
    edited = [row._replace(score=None, target=FERRY, post_edit=f"{FERRY} !") for row in rows]
    return replace(rows, rows=edited)


def suite():
    return suites.read_suite(EXAMPLES / "suites/suite.csv")


def nbest():
    return tuning.read_nbest(EXAMPLES / "tuning/nbest.txt")


def model():
    return confidence.train(*texts(), labels=LABELS).model


RESULTS = {
    "Corpus": lambda: corpus().normalized("nfc"),
    "Judgments": ratings,
    "Study": lambda: mtgauge.load(EXAMPLE / "systems", EXAMPLE / "reference.txt"),
    "Suite": suite,
    "Suite of our own": lambda: suites.read_suite("mtgauge-en-de"),
    "score": lambda: mtgauge.score(lazy(FIRST), corpus(), "meteor", normalize="nfc"),
    "compare": lambda: mtgauge.compare(*texts(), ["bleu", "ter", "nist"], resamples=100),
    "leaderboard": lambda: mtgauge.leaderboard(test_set=EXAMPLES / "formats/engines.csv"),
    "errors": lambda: mtgauge.errors(*texts(), glossary=[("Zug", "train")]),
    "human.agreement": lambda: human.agreement(ratings()),
    "human.effort": lambda: human.effort(post_edits()),
    "human.errors": lambda: human.errors(mtgauge.read_judgments(EXAMPLES / "judgments/mqm.tsv")),
    "meta.spans": lambda: meta.spans(*[mtgauge.read_judgments(EXAMPLES / "judgments/mqm.tsv")] * 2),
    "human.human_scores": lambda: human.human_scores(ratings()),
    "human.rank": lambda: human.rank(ratings(), resamples=100),
    "human.scorecard": lambda: human.scorecard(
        mtgauge.read_judgments(EXAMPLES / "judgments/mqm.tsv")
    ),
    "human.raters": lambda: human.raters(ratings()),
    "campaign.simulate": lambda: campaign.simulate({"a": [1, 2] * 9, "b": [2, 1] * 9}, 20, runs=2),
    "meta.correlate": lambda: meta.correlate(*texts(), human=ratings(), resamples=100),
    "meta.estimate": lambda: meta.estimate(*texts(), human=ratings()),
    "meta.fit": lambda: meta.fit(*texts(), human=ratings()),
    "confidence.train": lambda: confidence.train(*texts(), labels=LABELS),
    "confidence.predict": lambda: confidence.predict(*texts(), model=model()),
    "confidence.evaluate": lambda: confidence.evaluate(*texts(), labels=LABELS, model=model()),
    "suites.run": lambda: suites.run(suite(), {"old": lines(EXAMPLES / "suites/old.txt")}),
    "suites.contrast": lambda: suites.contrast(
        own := suites.read_suite("mtgauge-en-de"), {"m": map(len, suites.lines(own, "target"))}
    ),
    "suites.extract": lambda: suites.extract(corpus()),
    "tuning.read_nbest": nbest,
    "tuning.mbr": lambda: tuning.mbr(POOLS),
    "tuning.oracle": lambda: tuning.oracle(POOLS, corpus()),
    "tuning.rerank": lambda: tuning.rerank(nbest(), references=TUNING[0]),
    "tuning.tune": lambda: tuning.tune(nbest(), *TUNING, restarts=1),
    "tuning.tune_decoder": lambda: tuning.tune_decoder(
        smt.Decoder(EXAMPLES / "tuning/model/moses.ini"), *TUNING, nbest=5, iterations=1
    ),
}


def contents(result):
    """What a user would read from it, in a form that can be compared."""
    if isinstance(result, mtgauge.Corpus):
        return list(result.segment_references()), list(result.sources)
    if isinstance(result, mtgauge.Study):
        return result.systems, result.corpus.references
    if isinstance(result, mtgauge.Scores):
        return result.signature, result.segments
    if isinstance(result, suites.results.SuiteResult):
        return result.to_dict(), list(result.outcomes(*Verdict))
    if isinstance(result, tuning.nbest.NBest):
        return [(pool.texts, pool.features.tolist()) for pool in result]
    if hasattr(result, "to_dict"):
        return result.to_dict()
    return repr(vars(result) if hasattr(result, "__dict__") else result)


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_can_be_pickled_and_warns_of_nothing_twice(name):
    with warnings.catch_warnings(record=True, action="always") as caught:
        result = RESULTS[name]()
    np.testing.assert_equal(contents(pickle.loads(pickle.dumps(result))), contents(result))
    for said in ([str(warning.message) for warning in caught], getattr(result, "warnings", ())):
        assert len(set(said)) == len(said), said


NO_RESULTS = {"Corpus", "human.human_scores", "tuning.read_nbest"}  # inputs, and a dict of Scores
PICTURED = {"compare", "leaderboard", "errors", "human.rank", "meta.correlate", "meta.estimate"}
PICTURED |= {"suites.run", "suites.contrast"}


@pytest.mark.parametrize("name", [name for name in RESULTS if name not in NO_RESULTS])
def test_a_result_shows_as_a_table_and_becomes_a_frame(name):
    result = RESULTS[name]()
    assert len(lxml.html.fromstring(result._repr_html_()).findall(".//table/tr")) > 1
    frame = result.to_frame()
    assert len(frame) > 0
    assert frame.columns.is_unique
    # No column mixes numbers with texts, or holds an interval as text.
    for title in frame.select_dtypes(exclude="number"):
        texts = frame[title].dropna()
        assert all(type(t) is str and not re.fullmatch(r"[-\d.]+ to [-\d.]+", t) for t in texts)
    assert hasattr(result, "plot") == (name in PICTURED)
    if name in PICTURED:
        assert result.plot(title="T")._repr_png_().startswith(b"\x89PNG")


def test_a_pickle_holds_the_lines_of_a_large_file_that_is_gone(write, tmp_path):
    written = [f"{number} {FERRY * 5}" for number in range(30_000)]
    column = read_lines(write("large.txt", written))
    assert isinstance(column, LazyColumn)
    saved = pickle.dumps(mtgauge.Corpus(column))
    del column
    (tmp_path / "large.txt").unlink()
    assert pickle.loads(saved).references == {"1": written}
