"""MetricX against the original programs' scores on a small checkpoint."""

import json
import shutil
import tarfile

import pytest

import mtgauge
from mtgauge import InputError
from support import lines

SPECS = {
    "24": "metricx",
    "24-qe": "metricx-qe",
    "23": "metricx:version=23",
    "23-qe": "metricx-qe:version=23",
}


@pytest.fixture(scope="module")
def tiny(neural, data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    with tarfile.open(data / "metricx" / "tiny-metricx.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="module")
def cases(data):
    return [json.loads(line) for line in lines(data / "metricx" / "input.jsonl")]


@pytest.fixture(scope="module")
def expected(data):
    rows = map(json.loads, lines(data / "metricx" / "computed-scores.jsonl"))
    return {(row["mode"], row["case"]): row["score"] for row in rows}


def score(spec, cases, **options):
    outputs, references, sources = (
        [case[role] for case in cases] for role in ("hypothesis", "reference", "source")
    )
    written = [f"{name}={value}" for name, value in options.items()]
    spec = ",".join([spec, *written]) if ":" in spec else f"{spec}:{','.join(written)}"
    return mtgauge.score(outputs, references, spec, sources)


@pytest.mark.parametrize("mode", SPECS)
def test_the_originals_scores(tiny, cases, expected, mode):
    result = score(SPECS[mode], cases, model=tiny / "model", tokenizer=tiny / "tokenizer")
    assert len(cases) == 20
    assert result.segments == pytest.approx([expected[mode, c["case"]] for c in cases], abs=1e-4)
    assert not result.reduction.higher_is_better
    assert ("references=1" in result.signature) == ("qe" not in mode)
    limit = 1536 if "24" in mode else 1024
    assert any(f"at most {limit} tokens" in warning for warning in result.warnings)


def test_shards_of_safetensors_with_their_own_tokeniser_and_a_telling_name(
    tiny, cases, expected, tmp_path
):
    import torch
    from safetensors.torch import save_file

    folder = tmp_path / "metricx-23-qe-tiny"
    shutil.copytree(tiny / "tokenizer", folder)
    shutil.copy(tiny / "model" / "config.json", folder)
    weights = torch.load(tiny / "model" / "pytorch_model.bin", weights_only=True)
    names = [name for name in weights if "embed_tokens" not in name]  # safetensors has no aliases
    for n in (0, 1):
        shard = {name: weights[name].clone() for name in names[n::2]}
        save_file(shard, folder / f"model-0000{n + 1}-of-00002.safetensors")
    result = score("metricx-qe", cases[:4], model=folder)
    assert result.segments == pytest.approx(
        [expected["23-qe", c["case"]] for c in cases[:4]], abs=1e-4
    )
    again = score(result.signature.partition("|")[0], cases[:4])
    assert again.signature == result.signature
    with pytest.raises(InputError, match=r"trained with no reference\. Use -m metricx-qe"):
        score("metricx", cases, model=folder)
    with pytest.raises(InputError, match="is of version 23"):
        score("metricx-qe", cases, model=folder, version=24)


def test_the_lowest_penalty_of_several_references_counts(tiny, cases):
    spec = f"metricx:model={tiny / 'model'},tokenizer={tiny / 'tokenizer'}"
    output, source = [cases[0]["hypothesis"]], [cases[0]["source"]]
    references = [cases[0]["reference"], cases[3]["reference"]]
    single = [mtgauge.score(output, [text], spec, source).score for text in references]
    assert abs(single[0] - single[1]) > 0.01
    assert mtgauge.score(output, [references], spec, source).score == min(single)


def test_the_model_stays_loaded_from_one_corpus_to_the_next(tiny, cases, monkeypatch):
    from mtgauge.neural import metricx

    options = {"model": tiny / "model", "tokenizer": tiny / "tokenizer"}
    score("metricx", cases[:1], **options)
    monkeypatch.setattr(metricx, "read_all_weights", lambda files: pytest.fail("loaded again"))
    assert len(score("metricx", cases[1:3], **options).segments) == 2


def test_what_is_no_metricx_is_refused(tiny, bert, cases):
    with pytest.raises(InputError, match="of the type bert"):
        score("metricx", cases, model=bert)
    with pytest.raises(InputError, match="tokenizer=FOLDER names another place"):
        score("metricx", cases, model=tiny / "model", tokenizer=tiny)
