import json
import math
from pathlib import Path
from random import Random

import numpy as np
import pytest
from scipy import stats

from mtgauge import confidence
from mtgauge.confidence import Labels, Signals
from mtgauge.confidence.formats import read_log_probabilities, read_segment_numbers
from mtgauge.stats.classification import cut_at_precision
from support import EXAMPLE, lines

TRAIN = "confidence", "train", "mt.txt", "--log-probs", "lp"
PREDICT = "confidence", "predict", "mt.txt", "--log-probs", "lp", "--model", "model.json"


@pytest.fixture
def invented(write):
    """Outputs whose wrong words are just those of low probability. It gives their tags."""
    random = Random(0)
    tags = [[random.random() < 0.15 for _ in range(8)] for _ in range(150)]
    outputs = [random.sample([f"w{n}" for n in range(50)], 8) for _ in tags]
    edits = [
        ["other" if is_bad else word for word, is_bad in zip(*row, strict=True)]
        for row in zip(outputs, tags, strict=True)
    ]
    write("mt.txt", list(map(" ".join, outputs)))
    write("pe.txt", list(map(" ".join, edits)))
    write("src.txt", [f"Satz {n}" for n in range(150)])
    write("lp", [" ".join(str(-2 * bad - random.random() / 9) for bad in row) for row in tags])
    return np.array(tags)


@pytest.fixture
def model(cli, invented):
    return cli.json(*TRAIN, "--post-edit", "pe.txt", "-o", "model.json")


def test_a_model_beats_the_published_baseline_of_mlqe_pe(cli, data):
    """The baseline is the data's column `model_scores`. The other bounds are our own targets."""
    folder = data / "post-edits"
    result = cli.json(
        *("confidence", "train", folder / "dev.mt", "-s", folder / "dev.src"),
        *("--log-probs", folder / "word_probas.dev.roen", "--tokens", folder / "mt.dev.roen"),
        *("--ratings", folder / "dev.roen.df.short.tsv", "--rating-column", "z_mean"),
        *("--post-edit", folder / "dev.pe"),
    )
    table = str(folder / "dev.roen.df.short.tsv")
    columns = (read_segment_numbers(table, name) for name in ("model_scores", "z_mean"))
    assert result["sentences"]["pearson"] >= max(stats.pearsonr(*columns)[0] + 0.05, 0.70)
    assert result["words"]["mcc"] >= 0.50
    assert result["words"]["calibration_error"] < 0.02
    words = sum(len(line.split()) for line in lines(folder / "dev.mt"))
    assert (result["words"]["count"], result["gaps"]["count"]) == (words, words + 1000)


def test_the_precision_holds_on_text_that_the_model_has_not_seen(data):
    folder = data / "post-edits"
    scores = read_log_probabilities(
        *(str(folder / f) for f in ("word_probas.dev.roen", "mt.dev.roen"))
    )
    ratings = np.array(read_segment_numbers(str(folder / "dev.roen.df.short.tsv"), "mean"))

    def given(part):
        texts = {"mt": lines(folder / "dev.mt")[part]}, lines(folder / "dev.src")[part], "ro-en"
        return texts, Signals(log_probabilities={"mt": scores[part]})

    texts, signals = given(slice(500))
    model = confidence.train(
        *texts, labels=Labels(ratings={"mt": ratings[:500]}), signals=signals
    ).model
    texts, signals = given(slice(500, None))
    result = confidence.predict(*texts, model=model, signals=signals, precision=0.85, good=70)
    published = [result.triage.decision(s.score) == "publish" for s in result.systems["mt"]]
    assert np.mean(ratings[500:] >= 70) < 0.6
    assert np.mean(ratings[500:][published] >= 70) >= 0.85
    assert sum(published) > 50


def test_labels_that_are_noise_give_no_skill():
    """The words are distinct enough to be learned by heart, if held-out labels leak."""
    outputs = [" ".join(f"w{n}x{k}" for k in range(8)) for n in range(150)]
    tags = (np.random.default_rng(0).random((150, 8)) < 0.3).tolist()

    def validate(systems, tags):
        return confidence.train(systems, labels=Labels(tags=tags)).validation.figures

    found = validate({"a": outputs, "b": outputs}, {"a": tags, "b": tags})
    # On n independent tags, an MCC without skill has the standard error 1 / √n.
    assert found["words"]["mcc"] == pytest.approx(0, abs=3 / math.sqrt(150 * 8))
    assert found["sentences"]["pearson"] < 0.2

    # The control: as segments of their own, the copies do fall into other folds.
    copies = [f"{text} ." for text in outputs], [[*row, False] for row in tags]
    assert validate({"a": outputs + copies[0]}, {"a": tags + copies[1]})["words"]["mcc"] > 0.8


def test_a_model_predicts_hter_and_tags(cli, invented, model):
    assert (model["target"], model["words"]["mcc"]) == ("hter", pytest.approx(1, abs=0.01))
    segments = cli.json(*PREDICT, "--level", "word")["systems"][0]["segments"]
    errors = [s["predicted"] for s in segments] - invented.mean(axis=1)
    assert np.abs(errors).max() < 1 / 16  # half a word
    assert [s["score"] + s["predicted"] for s in segments] == pytest.approx([1] * 150)
    gold = cli("confidence", "tags", "mt.txt", "--post-edit", "pe.txt").stdout
    assert cli(*PREDICT, "--level", "tags").stdout == gold
    judged = cli.json("confidence", "evaluate", *PREDICT[2:], "--post-edit", "pe.txt")
    assert judged["words_and_gaps"]["f1_bad"] == 1

    [first, *_] = cli.json(*PREDICT, "--level", "ngram", "--order", 3)["systems"][0]["segments"]
    parts = segments[0]["word_confidence"][:3] + segments[0]["gap_confidence"][1:3]
    assert first["ngrams"][0]["confidence"] == pytest.approx(math.prod(parts))
    assert len(cli(*PREDICT, "--level", "word", "--format", "tsv").stdout.splitlines()) == 1201


@pytest.mark.usefixtures("model")
def test_the_sentence_score_is_a_metric(cli):
    expected = [s["score"] for s in cli.json(*PREDICT)["systems"][0]["segments"]]
    command, spec = (
        ("score", "mt.txt", "-s", "src.txt", "--segments"),
        "confidence:model=model.json",
    )
    [found] = cli.json(*command, "-m", f"{spec},log_probs=lp")["scores"]
    assert found["segments"] == pytest.approx(expected)
    assert cli.json(*command, "-m", found["signature"])["scores"][0]["score"] == found["score"]
    cli(*PREDICT, "--precision", 0.8, "--format", "tsv", "-o", "scores.tsv")
    [found] = cli.json("score", "--scores", "scores.tsv", "--segments")["scores"]
    assert found["segments"] == pytest.approx(expected)
    assert "add log_probs=FILE" in cli.error(*command, "-m", spec)
    assert "nothing to go by" in cli.error(*command, "-m", "confidence")


@pytest.mark.usefixtures("model")
def test_triage(cli, invented):
    [system] = cli.json(*PREDICT, "--precision", 0.9)["systems"]
    published = np.array([segment["decision"] == "publish" for segment in system["segments"]])
    is_clean = ~invented.any(axis=1)
    assert system["publish"] == published.sum() >= is_clean.sum() - 2
    assert is_clean[published].mean() >= 0.9
    strict = cli.json(*PREDICT, "--precision", 0.999)
    assert (strict["systems"][0]["publish"], strict["triage"]["threshold"]) == (0, None)
    assert "No threshold reached" in strict["warnings"][0]
    assert "Give a fraction" in cli.error(*PREDICT, "--precision", 90)
    assert "tells no output from another" in cli.error(*PREDICT, "--precision", 0.9, "--good", 10)


@pytest.mark.usefixtures("invented")
def test_predictions_do_not_depend_on_the_batch(cli, monkeypatch):
    others = "--others", "pe.txt"
    cli(*TRAIN, *others, "--post-edit", "pe.txt", "-o", "model.json")

    def figures():
        segments = cli.json(*PREDICT, *others, "--level", "word")["systems"][0]["segments"]
        return [[s["score"], *s["word_confidence"], *s["gap_confidence"]] for s in segments]

    whole = figures()
    monkeypatch.setattr("mtgauge.confidence.prediction._AT_ONCE", 7)
    np.testing.assert_allclose(figures(), whole, equal_nan=False)
    assert "which -m cannot take" in cli.error(
        "score", "mt.txt", "-m", "confidence:model=model.json"
    )


def test_the_cut_is_the_last_that_an_exact_binomial_test_allows():
    scores = np.linspace(1, 0, 200)
    is_good = np.random.default_rng(0).random(200) < scores**0.3
    allowed = [n for n in range(1, 201) if stats.binom.sf(is_good[:n].sum() - 1, n, 0.8) <= 0.05]
    cut = cut_at_precision(scores, is_good, 0.8, 0.95)
    assert cut == (scores[allowed[-1] - 1], allowed[-1] / 200, is_good[: allowed[-1]].mean())


def test_it_trains_on_judgments_with_gaps_and_penalties(cli, write, invented):
    rows = [f"mt,{n},r,{5 * row.sum()}" for n, row in enumerate(invented, 1) if n % 3]
    write("human.csv", ["system,segment,rater,penalty", *rows])
    result = cli.json(*TRAIN, "--human", "human.csv", "-o", "model.json")
    assert (result["sentences"]["count"], "words" in result) == (100, False)
    scores = [s["score"] for s in cli.json(*PREDICT)["systems"][0]["segments"]]
    assert np.corrcoef(scores, invented.sum(axis=1))[0, 1] < -0.95
    assert "with --good" in cli.error(*PREDICT, "--precision", 0.9)
    assert "trained on post-edits" in cli.error(*PREDICT, "--level", "tags")

    rows = [f"mt,{n},r,{text}" for n, text in enumerate(lines("pe.txt"), 1) if n % 3]
    result = cli.json(
        *TRAIN, "--human", write("human.csv", ["system,segment,rater,post_edit", *rows])
    )
    assert (result["target"], result["words"]["count"]) == ("hter", 800)


@pytest.mark.usefixtures("model")
def test_empty_outputs_get_scores_and_one_gap(cli, write):
    write("mt.txt", ["", "w1", ""])
    write("lp", ["-1", "-1 -1", ""])
    segments = cli.json(*PREDICT, "--level", "word")["systems"][0]["segments"]
    assert [len(segment["tags"]) for segment in segments] == [1, 3, 1]
    assert all(0 <= segment["score"] <= 1 for segment in segments)


@pytest.mark.usefixtures("invented")
def test_what_cannot_be_learned_says_why(cli, write):
    assert "Give post-edits, ratings or tags" in cli.error(*TRAIN)
    assert "is constant" in cli.error(*TRAIN, "--post-edit", "mt.txt")
    few = write("ratings", [*range(20), *["NA"] * 130])
    assert "too few examples to fit: 20 labelled" in cli.error(*TRAIN, "--ratings", few)
    assert "150 segments, but 2 ratings" in cli.error(*TRAIN, "--ratings", write("r", [1, 2]))
    assert "must be a fraction" in cli.error(*TRAIN, "--hter", write("h", [25, 50] * 75))


@pytest.mark.usefixtures("model")
def test_a_model_says_what_it_lacks(cli, write):
    assert "Give them with --log-probs" in cli.error(*PREDICT[:3], *PREDICT[5:])
    content = json.loads(Path("model.json").read_text(encoding="utf-8"))
    content["sentences"]["by_feature"]["attention entropy"] = 1
    write("model.json", json.dumps(content))
    assert "features that this mtgauge lacks: attention entropy" in cli.error(*PREDICT)


def test_an_empty_output_is_never_trusted(cli, write):
    outputs, edited = EXAMPLE / "systems/untranslated.txt", EXAMPLE / "reference.txt"
    cli("confidence", "train", outputs, "--post-edit", edited, "-o", "model.json")
    [sentence] = confidence.predict({"a": [""]}, model="model.json").systems["a"]
    assert (sentence.predicted, sentence.score) == (1, 0)
