"""What the neural metrics share: batches, limits, devices and the contract of a metric."""

import logging
import os
import subprocess
import sys
from itertools import groupby

import numpy as np
import pytest

import mtgauge
from mtgauge.feedback import Listener, listening
from mtgauge.scoring import passes, score_systems
from support import EXAMPLE, lines

SOURCES = lines(EXAMPLE / "source.txt")
REFERENCES = lines(EXAMPLE / "reference.txt")
OUTPUTS = lines(EXAMPLE / "systems" / "paraphrasing.txt")
LONG = "the " * 39  # one over the small BERT's limit, with its two special tokens
AFRESH = mtgauge.Execution(cache=False)

MODELS = {
    "bertscore": "bertscore:model={bert},layer=2,idf=true",
    "comet": "comet:model={folder}/comet-regression",
    "comet-qe": "comet-qe:model={folder}/comet-kiwi",
    "bleurt": "bleurt:model={folder}/bleurt-20",
    "prism": "prism:model={folder}/m2m100",
}


def score(spec, outputs=OUTPUTS, references=REFERENCES, execution=AFRESH):
    sources = SOURCES[: len(outputs)]
    return mtgauge.score(outputs, references, spec, sources, "de-en", execution=execution)


@pytest.fixture
def batches(bert, monkeypatch):
    """The shape of each batch that BERT is given."""
    import transformers

    shapes, forward = [], transformers.BertModel.forward

    def spy(self, input_ids, **others):
        shapes.append(tuple(input_ids.shape))
        return forward(self, input_ids, **others)

    monkeypatch.setattr(transformers.BertModel, "forward", spy)
    return shapes


@pytest.mark.parametrize("name", MODELS)
def test_the_contract_of_a_metric(name, bert, originals):
    first = score(MODELS[name].format(bert=bert, folder=originals.folder))
    again = score(first.signature, execution=mtgauge.Execution(cache=False, batch_tokens=1))
    assert (again.signature, again.warnings) == (first.signature, [])
    assert again.segments == pytest.approx(first.segments, abs=1e-5)

    metric, corpus = first.reduction, mtgauge.Corpus(REFERENCES, sources=SOURCES)
    parts = [metric.statistics(OUTPUTS[s], corpus[s]) for s in (slice(0, 7), slice(7, None))]
    np.testing.assert_allclose(np.vstack(parts), first.statistics, atol=1e-5, equal_nan=False)

    candidates = [OUTPUTS[0], "", REFERENCES[0]]
    alone = [mtgauge.Corpus([text], sources=["Ja"]) for text in candidates]
    expected = [[metric.statistics([h], r)[0, 0] for r in alone] for h in candidates]
    np.testing.assert_allclose(
        metric.pairwise(candidates, candidates, "Ja"), expected, atol=1e-5, equal_nan=False
    )


def test_an_empty_side_scores_0_and_a_copy_1(spec):
    outputs, references = ["", "the", "the ferry"], ["the", " ", "the ferry"]
    assert score(spec, outputs, references).segments == pytest.approx([0, 0, 1], abs=1e-6)
    rescaled = score(f"{spec},rescale=true,baseline=[0,0,0.75]", outputs, references)
    assert rescaled.segments == pytest.approx([-3, -3, 1], abs=1e-5)


def test_the_best_reference_counts_and_a_missing_one_does_not(spec):
    references = [[REFERENCES[0], OUTPUTS[0]], [None, REFERENCES[1]]]
    expected = [1, score(spec).segments[1]]
    assert score(spec, OUTPUTS[:2], references).segments == pytest.approx(expected, abs=1e-6)


def test_each_distinct_text_is_encoded_once_longest_first_within_the_budget(spec, batches):
    systems = {"a": OUTPUTS, "copy": OUTPUTS, "b": [*REFERENCES[:20], *OUTPUTS[20:]]}
    execution = mtgauge.Execution(cache=False, batch_tokens=64)
    score_systems(systems, mtgauge.Corpus(REFERENCES), [spec], execution=execution)
    assert sum(rows for rows, _ in batches) == len({*OUTPUTS, *REFERENCES})
    assert max(rows * width for rows, width in batches) in range(33, 65)
    assert batches == sorted(batches, key=lambda shape: -shape[1])


def test_batches_shrink_when_memory_runs_out(spec, monkeypatch):
    import torch
    import transformers

    expected, forward, room = score(spec).segments, transformers.BertModel.forward, 50

    def cramped(self, input_ids, **others):
        if input_ids.numel() > room:
            torch.empty(2**60, dtype=torch.uint8)  # the allocator's real error
        return forward(self, input_ids, **others)

    monkeypatch.setattr(transformers.BertModel, "forward", cramped)
    result = score(spec, execution=mtgauge.Execution(cache=False, batch_tokens=999))
    assert result.segments == pytest.approx(expected, abs=1e-6)
    assert "batches are smaller" in result.warnings[0]
    room = 3
    with pytest.raises(mtgauge.InputError, match=r"too small for one text of \d+ tokens"):
        score(spec, execution=mtgauge.Execution(cache=False, batch_tokens=998))


def test_cut_segments_are_named_across_shards_and_from_the_cache(spec, monkeypatch, measured):
    monkeypatch.setattr(passes, "MODEL_SHARD_OUTPUTS", 9)
    references = [*REFERENCES[:-1], LONG]
    own = [LONG if n in (4, 17) else LONG[4:] if n == 5 else o for n, o in enumerate(OUTPUTS)]
    systems, corpus = {"a": OUTPUTS, "b": own, "c": OUTPUTS}, mtgauge.Corpus(references)
    for is_first_run in (True, False):
        measured.clear()
        with pytest.warns(mtgauge.InputWarning) as caught:
            score_systems(systems, corpus, [spec])
        assert bool(measured) == is_first_run
        assert [str(w.message).partition(". ")[0] for w in caught] == [
            f"bertscore reads at most 40 tokens at once, and cut a text in {where}"
            for where in (
                "3 segments of b (segments 5, 18 and 40)",
                "1 segment of a and c (segment 40)",
            )
        ]
    with pytest.raises(mtgauge.InputError, match=r"limit in 1 segment of b \(segment 5\)"):
        score_systems(systems, corpus, [f"{spec},truncate=false"])


def test_pairwise_names_the_long_candidate(spec):
    with pytest.warns(mtgauge.InputWarning, match=r"\(segment 2\)"):
        mtgauge.pairwise(["the", LONG, "ferry"], spec)


def test_half_precision_is_signed_and_cached_apart(spec):
    full, half = (score(s, execution=None) for s in (spec, f"{spec},precision=bf16"))
    assert "precision=bf16" in half.signature
    assert half.segments != full.segments
    assert half.segments == pytest.approx(full.segments, abs=0.02)


def test_progress_rises_batch_by_batch_to_the_end(spec, monkeypatch):
    steps = []

    class Watcher(Listener):
        def progress(self, task, done, total):
            steps.append((task, done, total))

    monkeypatch.setattr(passes, "MODEL_SHARD_OUTPUTS", 20)
    with listening(Watcher()):
        score(spec, execution=mtgauge.Execution(batch_tokens=64))
    done = [n for n, _ in groupby(n for task, n, _ in steps if "bertscore" in task)]
    assert done == sorted(done)
    assert len(done) > 6
    assert steps[-1] == ("Scoring with bertscore", 40, 40)


@pytest.mark.parametrize(
    ("cuda", "mps", "expected"), [(2, 1, "cuda:0"), (0, 1, "mps"), (0, 0, "cpu")]
)
@pytest.mark.usefixtures("neural")
def test_auto_prefers_cuda_then_mps(monkeypatch, cuda, mps, expected):
    import torch

    from mtgauge.neural.runtime import choose_device

    monkeypatch.setattr(torch.cuda, "is_available", lambda: bool(cuda))
    monkeypatch.setattr(torch.cuda, "device_count", lambda: cuda)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: bool(mps))
    assert str(choose_device("auto")) == expected


@pytest.mark.usefixtures("neural")
def test_the_command_lines_single_blas_thread_does_not_hold_torch_back():
    clean = {key: value for key, value in os.environ.items() if not key.endswith("_NUM_THREADS")}
    command = [sys.executable, "-c", "import numpy, torch; print(torch.get_num_threads())"]
    free, held = (
        subprocess.run(command, env=clean | setting, capture_output=True, check=True).stdout
        for setting in ({}, {"OPENBLAS_NUM_THREADS": "1"})
    )
    assert held == free


@pytest.mark.usefixtures("neural")
def test_looking_for_a_kind_of_weights_that_a_model_lacks_prints_nothing(monkeypatch, caplog):
    from mtgauge.neural import files

    monkeypatch.setattr(files, "_WEIGHTS", (files.COMET_WEIGHTS, "model*.safetensors"))
    monkeypatch.setattr(logging.getLogger("huggingface_hub"), "propagate", True)
    folder = files.ModelFiles.find("google-t5/t5-small", None, files.CONFIG).folder(weights=True)
    assert (folder / "model.safetensors").exists()
    assert "No files matched" not in caplog.text


def test_a_scorer_keeps_no_cache_and_takes_a_missing_output(spec, measured):
    scorer, expected = mtgauge.Scorer(spec, "de-en"), score(spec).segments
    assert scorer.statistics([], []).shape == (0, 2)
    for _ in range(2):
        measured.clear()
        found = scorer([*OUTPUTS[:3], None], REFERENCES[:4])
        assert found.tolist() == pytest.approx([*expected[:3], 0], abs=1e-6)
        assert measured
