"""The parts of `learned` and `confidence` that run a model."""

import sys
from pathlib import Path

import numpy as np
import pytest

import mtgauge
from mtgauge import confidence, meta
from mtgauge.metrics.encoder import Encoder
from support import EXAMPLE, lines

SYSTEMS = {path.stem: lines(path) for path in sorted(EXAMPLE.glob("systems/*"))}
SOURCES, REFERENCES = lines(EXAMPLE / "source.txt"), lines(EXAMPLE / "reference.txt")


def states(folder, text):
    """The tokens' vectors straight from `transformers`."""
    import torch
    import transformers

    batch = transformers.AutoTokenizer.from_pretrained(folder)(text, return_tensors="pt")
    with torch.no_grad():
        return transformers.AutoModel.from_pretrained(folder)(**batch)[0][0].numpy()


def test_a_words_similarity_is_its_best_cosine_with_the_source(bert):
    output, source = "The ferry leaves", "Die Fähre legt ab"
    ours, theirs = (states(bert, text)[1:-1] for text in (output, source))
    cosines = ours @ theirs.T / np.outer(*(np.linalg.norm(side, axis=1) for side in (ours, theirs)))
    signals = confidence.Signals(encoder=str(bert))
    result = confidence.predict(
        {"mt": [output, "", "ferry " * 50]}, [source, source, ""], signals=signals
    )
    first, empty, long = result.systems["mt"]
    assert first.word_confidence == pytest.approx(cosines.max(axis=1), abs=1e-5)
    assert (empty.score, len(long.word_confidence)) == (0, 50)
    assert "(segment 3)" in result.warnings[0]
    score = mtgauge.score(output, None, f"confidence:encoder={bert}", source).score
    assert score == pytest.approx(cosines.max(axis=1).mean(), abs=1e-5)


@pytest.fixture
def one_thread(neural):
    """On small matrices, threads only get in each other's way."""
    import torch

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.mark.usefixtures("one_thread")
@pytest.mark.parametrize("objective", ["differences", "scores"])
def test_a_head_learns_what_the_encoder_sees(bert, write, objective):
    direction = np.random.default_rng(0).normal(size=32)
    encoder, corpus = Encoder.named(str(bert)), mtgauge.Corpus(sources=SOURCES)
    human = {n: encoder.head_inputs(texts, corpus, ()) @ direction for n, texts in SYSTEMS.items()}
    fit = meta.fit(
        SYSTEMS, REFERENCES, "chrf", SOURCES, human=human, encoder=str(bert), objective=objective
    )
    figures = fit.validation.figures
    assert figures["(learned)"]["tau_like"].value > figures["chrf"]["tau_like"].value + 0.2

    fit.save("model.json")
    spec, outputs = "learned:model=model.json", SYSTEMS["forgetful"]
    found = mtgauge.score(outputs, REFERENCES, spec, SOURCES).segments
    assert np.corrcoef(found, human["forgetful"])[0, 1] > 0.6
    assert np.mean(found) == pytest.approx(human["forgetful"].mean(), abs=0.3)
    write("model.safetensors", Path("model.safetensors").read_bytes()[:-1])
    with pytest.raises(mtgauge.InputError, match="is damaged, or belongs to another model"):
        mtgauge.score(outputs, REFERENCES, spec, SOURCES)


@pytest.mark.usefixtures("write")
def test_a_model_whose_features_are_not_installed_says_how_to_get_them(bert, spec, monkeypatch):
    human = {name: np.arange(40) % (n + 2) for n, name in enumerate(SYSTEMS)}
    meta.fit(SYSTEMS, REFERENCES, spec, human=human).save("learned.json")
    labels = confidence.Labels(post_edits=dict.fromkeys(SYSTEMS, REFERENCES))
    signals = confidence.Signals(encoder=str(bert))
    confidence.train(SYSTEMS, SOURCES, labels=labels, signals=signals).save("confidence.json")
    metrics = "learned:model=learned.json", "confidence:model=confidence.json"
    for metric in metrics:
        assert np.isfinite(mtgauge.score(REFERENCES, REFERENCES, metric, SOURCES).score)
    monkeypatch.setitem(sys.modules, "transformers", None)
    for metric in metrics:
        with pytest.raises(mtgauge.InputError, match=r'pip install "\.\[neural\]"'):
            mtgauge.score(REFERENCES, REFERENCES, metric, SOURCES)


@pytest.mark.usefixtures("neural")
def test_prism_doubts_the_wrong_word():
    source, output = "The house is small.", "Das Haus ist Bananenbrot."
    signals = confidence.Signals(prism="google-t5/t5-small")
    [found] = confidence.predict({"mt": output}, source, "en-de", signals=signals).systems["mt"]
    assert found.word_confidence[:3].min() > 0.5 > 0.001 > found.word_confidence[3]
    prism = mtgauge.get_metric("prism:model=google-t5/t5-small")
    [tokens] = prism.token_log_probabilities(output, source, "en-de")
    total = sum(value for _, value in tokens[:-1])
    assert np.log(found.word_confidence).sum() == pytest.approx(total)
