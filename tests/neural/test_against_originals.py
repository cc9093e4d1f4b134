"""Each metric gives its original program's scores, for empty, awkward and overlong text too."""

import csv

import numpy as np
import pytest

import mtgauge
from mtgauge.scoring import score_systems
from support import lines

MULTILINGUAL_BERT = "google-bert/bert-base-multilingual-cased"


def check(originals, spec, expected, *, language="de-en", references=True, tolerance=1e-5):
    part = slice(len(expected))
    given = originals.references if references is True else references
    result = mtgauge.score(
        originals.outputs[part], given and given[part], spec, originals.sources[part], language
    )
    assert np.std(expected) > 100 * tolerance  # or else any constant would pass
    np.testing.assert_allclose(result.segments, expected, rtol=0, atol=tolerance)
    assert result.score == pytest.approx(np.mean(expected), abs=tolerance)
    return result


@pytest.mark.parametrize("model", ["FacebookAI/roberta-base", MULTILINGUAL_BERT])
def test_bertscore(originals, model):
    for part, expected in zip("prf", originals.scores[model.partition("/")[2]], strict=True):
        check(originals, f"bertscore:model={model},part={part}", expected)


def test_bertscore_with_idf_rescaling_and_several_references(originals):
    several = list(zip(originals.references, originals.sources, strict=True))
    for part, expected in zip("prf", originals.scores["idf"], strict=True):
        spec = f"bertscore:idf=true,rescale=true,part={part}"
        check(originals, spec, expected, language="de", references=several)


@pytest.mark.usefixtures("neural")
def test_bertscore_gives_the_scores_of_the_wmt23_metrics_task(data):
    folder = data / "meta" / "wmt23-en-de"
    table = csv.DictReader(lines(folder / "metric-segment-scores.tsv"), delimiter="\t")
    published = {(row["system"], int(row["segment"]) - 1): float(row["BERTscore"]) for row in table}
    chosen = sorted({segment for _, segment in published})[::120]

    def sample(path):
        return [lines(path)[segment] for segment in chosen]

    systems = {path.stem: sample(path) for path in (folder / "systems").iterdir()}
    corpus = mtgauge.Corpus(sample(folder / "ref.A.txt"), language="en-de")
    for name, scores in score_systems(systems, corpus, ["bertscore"])["bertscore"].items():
        expected = [published[name, segment] for segment in chosen]
        assert scores.segments == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    "name", ["regression", "standardized", "one-layer", "referenceless", "kiwi", "unified",
             "unified-bert"],
)  # fmt: skip
def test_comet(originals, name):
    folder = originals.folder / f"comet-{name}"
    result = check(originals, f"comet:model={folder}", originals.scores[folder.name])
    assert any("cut a text in 2 segments of the output (segments 14 and 15)" in warning
               for warning in result.warnings)  # fmt: skip
    assert ("references=1" in result.signature) == (name not in ("referenceless", "kiwi"))


@pytest.mark.parametrize("name", ["referenceless", "kiwi", "unified without reference"])
def test_comet_without_a_reference(originals, name):
    folder, expected = originals.folder / f"comet-{name.split()[0]}", originals.scores
    check(originals, f"comet-qe:model={folder}", expected[f"comet-{name}"], references=None)
    check(originals, f"comet-qe:model={folder}", expected[f"comet-{name}"])
    check(originals, f"comet:model={folder}", expected[f"comet-{name}"], references=None)


@pytest.mark.parametrize("name", ["bleurt", "bleurt-20"])
def test_bleurt(originals, name):
    result = check(originals, f"bleurt:model={originals.folder / name}", originals.scores[name])
    assert any("(segments 14 and 15)" in warning for warning in result.warnings)


@pytest.mark.parametrize("name", ["m2m100", "small100"])
def test_prism_against_the_reference(originals, name):
    spec = f"prism:model={originals.folder / name}"
    check(originals, spec, originals.scores[f"{name} reference"])


@pytest.mark.parametrize("name", ["m2m100", "small100", "nllb", "mbart", "marian"])
def test_prism_against_the_source(originals, name):
    spec, expected = f"prism:model={originals.folder / name}", originals.scores[f"{name} source"]
    check(originals, f"{spec},against=source", expected)
    check(originals, spec, expected, references=None, language="deu_Latn:en-GB")


def test_prism_with_t5_and_its_own_prefix(originals):
    expected = originals.scores["t5-small"]
    spec = "prism:model=google-t5/t5-small"
    result = check(originals, spec, expected, references=None, language="en-de")
    assert 'prefix="translate English to German: "' in result.signature


def test_token_log_probabilities_average_to_the_score(originals):
    prism = mtgauge.get_metric(f"prism:model={originals.folder / 'm2m100'}")
    part = slice(originals.short)
    rows = prism.token_log_probabilities(originals.outputs[part], originals.sources[part], "de-en")
    means = [np.mean([value for _, value in row]) for row in rows]
    assert means == pytest.approx(originals.scores["m2m100 source"], abs=1e-5)
    text = "".join(token for token, _ in rows[0]).replace("▁", " ")
    assert text == f" {originals.outputs[0]}</s>"


@pytest.mark.parametrize("name", ["bart", "deberta"])
def test_bertscore_gives_only_roberta_a_leading_space(originals, name):
    check(originals, f"bertscore:model={originals.folder / name},layer=2", originals.scores[name])


@pytest.mark.parametrize("name", ["xcomet", "xcomet without reference"])
def test_xcomet_gives_the_originals_scores_and_spans(originals, name):
    spec, expected = f"xcomet:model={originals.folder / 'xcomet'}", originals.scores[name]
    references = originals.references if name == "xcomet" else None
    result = check(originals, spec, expected["scores"], references=references)
    assert any("(segments 14 and 15)" in warning for warning in result.warnings)
    assert {s["severity"] for own in expected["spans"] for s in own} == {
        "minor",
        "major",
        "critical",
    }

    judgments = mtgauge.annotate({"a": originals.outputs}, references, spec, originals.sources)
    assert judgments.raters == ["model:xcomet"]
    for row, spans in zip(judgments, expected["spans"], strict=True):
        assert len(row.errors) == len(spans)
        for ours, theirs in zip(row.errors, spans, strict=True):
            assert theirs["start"] <= ours.start <= ours.end <= theirs["end"]
            words = row.target[theirs["start"] : theirs["end"]].strip()
            assert (row.target[ours.start : ours.end], ours.severity) == (words, theirs["severity"])
            assert float(ours.comment.split()[1]) == pytest.approx(theirs["confidence"], abs=0.006)


def test_a_copy_that_says_sparsemax_gets_a_warning(originals):
    def warnings(name):
        spec = f"comet-qe:model={originals.folder / name}"
        return " ".join(mtgauge.score("Yes", None, spec, "Ja").warnings)

    assert "write layer_transformation: sparsemax_patch" in warnings("comet-unified")
    assert "sparsemax" not in warnings("comet-kiwi") + warnings("comet-referenceless")
