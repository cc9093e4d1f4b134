import argparse
import json
import os
import shutil
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

import mtgauge
from mtgauge.neural.languages import model_code
from support import EXAMPLE

OUTPUT = EXAMPLE / "systems" / "forgetful.txt"
REFERENCE = ["-r", EXAMPLE / "reference.txt"]
SOURCE = ["-s", EXAMPLE / "source.txt"]
NAMES = ["bertscore", "comet", "comet-qe", "bleurt", "prism"]


@pytest.mark.parametrize("name", NAMES)
def test_a_missing_extra(cli, monkeypatch, name):
    monkeypatch.setitem(sys.modules, "torch", None)
    message = cli.error("score", OUTPUT, *REFERENCE, *SOURCE, "-m", name, "-l", "de-en")
    assert 'pip install ".[neural]"' in message


def test_a_missing_extra_for_the_cluster(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert ".[cluster]" in cli.error("score", OUTPUT, *REFERENCE, "--cluster", "local")


def test_metrics_shows_size_licence_and_what_was_checked_without_torch():
    command = [sys.executable, "-X", "importtime", "-m", "mtgauge", "metrics", "--format", "json"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert not {"torch", "transformers", "huggingface_hub"} & set(done.stderr.split())
    listed = {metric["name"]: metric for metric in json.loads(done.stdout)["metrics"]}
    assert all("GB" in listed[name]["default_model"]["size"] for name in NAMES)
    assert "no commercial use" in listed["comet-qe"]["default_model"]["licence"]
    assert all("only the architecture" in listed[name]["checked_against"] for name in NAMES[1:])


@pytest.mark.parametrize(
    ("spec", "arguments", "message"),
    [
        ("comet", REFERENCE, "comet needs the source. Give it with -s"),
        ("comet", SOURCE, "comet needs a reference"),
        ("comet-qe", REFERENCE, "comet-qe needs the source"),
        ("comet:model={}/comet-kiwi", REFERENCE, "comet needs the source"),
        ("comet:model={}/comet-regression", SOURCE, "needs a reference. Give one with -r"),
        ("comet-qe:model={}/comet-regression", SOURCE + REFERENCE, "needs a reference. Use comet"),
        ("comet:model={}/m2m100", SOURCE, "There is no hparams.yaml in"),
        ("comet:model={}/comet-kiwi,encoder=./gone", SOURCE, "encoder=FOLDER names another"),
        ("bleurt:model=./gone", REFERENCE, "There is no folder './gone'"),
        ("bleurt:model={}/m2m100", REFERENCE, "not bleurt"),
        ("bleurt:model={}/bleurt,revision=main", REFERENCE, "has no revisions"),
        ("bleurt:model={}/bleurt", [*REFERENCE, "--device", "cuda:99"], "no device 'cuda:99'"),
        ("prism:model={}/BERT", REFERENCE, "is no translation model"),
        ("prism:model={}/m2m100", REFERENCE, "must be told the languages"),
        ("prism:model={}/m2m100", [*SOURCE, "-l", "en"], "must be told the languages"),
        ("prism:model={}/m2m100", [*SOURCE, "-l", "de-tlh"], "does not know the language 'tlh'"),
        ("prism:model={}/nllb", [*SOURCE, "-l", "tlh-en"], "does not know the language 'tlh'"),
        ("prism:model={}/marian", [*SOURCE, "-l", "fr-en"], "translates de-en"),
        ("prism:model=google-t5/t5-small", [*SOURCE, "-l", "de-en"], "en-de, en-fr and en-ro"),
        ("bertscore:model={}/BERT", REFERENCE, "no usual layer. Give bertscore one from 0 to 3"),
        ("bertscore:model={}/BERT,layer=4", REFERENCE, "has no layer 4"),
        ("bertscore:model={}/BERT,layer=1", REFERENCE, "has no weights"),
        ("bertscore:rescale=true", [*REFERENCE, "-l", "en-sw"], "baseline only for cs, de"),
        ("bertscore:rescale=true,baseline=[1,1,1]", REFERENCE, "three numbers under 1"),
    ],
)
def test_what_cannot_be_scored_says_what_to_do(cli, originals, spec, arguments, message):
    assert message in cli.error("score", OUTPUT, "-m", spec.format(originals.folder), *arguments)


def test_half_a_surrogate_pair_is_a_replacement_character(spec):
    cut, replaced = (mtgauge.score(f"ferry {c}", "the ferry", spec) for c in "\ud83d\ufffd")
    assert cut.score == replaced.score


def test_idf_of_a_single_reference(spec):
    with pytest.raises(mtgauge.InputError, match="needs references that differ"):
        mtgauge.score("the ferry", "the ferry", f"{spec},idf=true")


@pytest.mark.parametrize(
    ("tag", "expected"),
    [("zh", "zho_Hans"), ("zh-TW", "zho_Hant"), ("ar", "arb_Arab"), ("sr", "srp_Cyrl"),
     ("pt-BR", "por_Latn"), ("yue", "yue_Hant"), ("ko", "kor_Hang"),
     ("gsw", None), ("sr-Latn", None), ("af", None)],
)  # fmt: skip
@pytest.mark.usefixtures("neural")
def test_language_codes_match_only_the_same_language(tag, expected):
    known = "zho_Hans zho_Hant yue_Hant arb_Arab arz_Arab srp_Cyrl por_Latn deu_Latn nld_Latn"
    try:
        found = model_code(tag, [*known.split(), "kor_Hang"], "the model")
    except mtgauge.InputError:
        found = None
    assert found == expected


@pytest.mark.parametrize(
    ("tag", "in_m2m100", "in_nllb"),
    [("nb", "no", "nob_Latn"), ("no", "no", "nob_Latn"), ("nb-NO", "no", "nob_Latn"),
     ("nso", "ns", "nso_Latn"), ("ps", "ps", "pbt_Arab"), ("ff", "ff", "fuv_Latn")],
)  # fmt: skip
def test_languages_that_the_models_call_by_different_codes(tag, in_m2m100, in_nllb):
    nllb = ["nno_Latn", "nob_Latn", "nso_Latn", "sot_Latn", "pbt_Arab", "fuv_Latn"]
    assert model_code(tag, ["da", "ff", "no", "ns", "ps"], "M2M100") == in_m2m100
    assert model_code(tag, nllb, "NLLB") == in_nllb


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda w: w.pop("encoder.model.encoder.layer.1.output.dense.bias"), "1 weight missing"),
        (lambda w: w.pop("layerwise_attention.gamma"), "1 weight missing"),
        (lambda w: w.pop("estimator.ff.3.weight"), "1 weight missing"),
        (lambda w: w.update(adapter=w["estimator.ff.3.weight"]), "1 weight left over"),
        (lambda w: w["estimator.ff.3.weight"].fill_(float("nan")), "not numbers"),
        (lambda w: w.update(options=argparse.Namespace()), "hold Python objects"),
    ],
)
def test_comet_loads_strictly_and_only_weights(cli, originals, tmp_path, change, message):
    import torch

    folder = shutil.copytree(originals.folder / "comet-kiwi", tmp_path / "model")
    path = folder / "checkpoints" / "model.ckpt"
    checkpoint = torch.load(path, weights_only=True)
    change(checkpoint["state_dict"])
    torch.save(checkpoint, path)
    assert message in cli.error("score", OUTPUT, *SOURCE, "-m", f"comet-qe:model={path}")


def lose_a_weight(folder):
    from safetensors.torch import load_file, save_file

    weights = {key: w.clone() for key, w in load_file(folder / "model.safetensors").items()}
    del weights["encoder.layer.0.output.dense.bias"]
    save_file(weights, folder / "model.safetensors")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lose_a_weight, "1 weight missing"),
        (lambda folder: os.truncate(folder / "model.safetensors", 5000), "files are whole"),
        (lambda folder: os.truncate(folder / "config.json", 50), "Cannot read"),
        (lambda folder: [path.unlink() for path in folder.glob("tokenizer*")], "no tokeniser"),
    ],
)
def test_a_damaged_model(cli, bert, tmp_path, damage, message):
    damage(shutil.copytree(bert, tmp_path / "model"))
    spec = f"bertscore:model={tmp_path / 'model'},layer=1"
    assert message in cli.error("score", OUTPUT, *REFERENCE, "-m", spec)


class Hub(BaseHTTPRequestHandler):
    """Refuses each model as Hugging Face does, with the error that its name asks for."""

    def do_HEAD(self):
        code = self.path.split("/")[2]
        self.send_response({"GatedRepo": 401, "Refused": 403}.get(code, 404))
        self.send_header("X-Error-Code", code)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("GatedRepo", "is gated. Accept its terms"),
        ("RepoNotFound", "no model of that name"),
        ("RevisionNotFound", "no such revision"),
        ("EntryNotFound", "has no config.json"),
        ("Refused", "Cannot download owner/Refused"),
    ],
)
@pytest.mark.usefixtures("neural")
def test_a_model_that_the_hub_refuses(tmp_path, name, message):
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HOME": str(tmp_path)}
        arguments = ["score", OUTPUT, *REFERENCE, "-m", f"bleurt:model=owner/{name}"]
        command = [sys.executable, "-m", "mtgauge", *arguments]
        done = subprocess.run(command, env=os.environ | hub, capture_output=True, text=True)
        server.shutdown()
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert message in done.stderr


@pytest.mark.usefixtures("neural")
@pytest.mark.parametrize("key", ["num_hidden_layers", "n_layers"])  # BERT's and DistilBERT's
@pytest.mark.parametrize("name", ["bertscore", "lrscore"])
def test_a_layer_that_the_model_lacks(tmp_path, name, key):
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "config.json").write_text(f'{{"{key}": 6}}')
    (tmp_path / "model" / "model.safetensors").touch()
    with pytest.raises(mtgauge.InputError, match=f"no layer 8. Give {name} one from 0 to 6"):
        mtgauge.score("a", "a", f"{name}:model={tmp_path / 'model'},layer=8", "a")
