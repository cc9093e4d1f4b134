"""The hooks, in the real trainers of transformers and TRL, and in two processes of TorchMetrics."""

import importlib.util
import json
import pickle
import subprocess
import sys
from datetime import timedelta

import numpy as np
import pytest
import sacrebleu

from mtgauge import InputError
from mtgauge.integrations import ComputeMetrics, Reward
from support import EXAMPLE, FERRY, ROOT, TICKETS, lines, require

# The trainers warn of what they lack, such as a GPU.
pytestmark = pytest.mark.filterwarnings("ignore")

OUTPUTS = lines(EXAMPLE / "systems" / "forgetful.txt")
REFERENCES = lines(EXAMPLE / "reference.txt")
# Three references make TER's lengths fractions.
COLUMNS = [REFERENCES, [f"{text} now" for text in REFERENCES], REFERENCES[::-1]]
ROWS = list(map(list, zip(*COLUMNS, strict=True)))
TEXTS = [FERRY, TICKETS, "the ferry leaves", "tickets are sold today"]
QUIET = {"report_to": "none", "use_cpu": True, "save_strategy": "no", "disable_tqdm": True}


@pytest.fixture(scope="module")
def libraries(neural):
    require(all(map(importlib.util.find_spec, ["trl", "torchmetrics"])), "run .ci/neural.sh")


@pytest.fixture
def tokenizer(libraries):
    import tokenizers
    import transformers

    transformers.set_seed(0)
    words = ["<pad>", "</s>", "<unk>", *sorted({*" ".join(TEXTS).split()})]
    core = tokenizers.Tokenizer(
        tokenizers.models.WordLevel({word: n for n, word in enumerate(words)}, "<unk>")
    )
    core.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=core,
        pad_token="<pad>",
        eos_token="</s>",
        unk_token="<unk>",
        chat_template="{% for message in messages %}{{ message.content }} {% endfor %}",
    )


@pytest.mark.parametrize("by_batch", [False, True])
def test_seq2seq_trainer(tokenizer, tmp_path, by_batch):
    import transformers

    sizes = {"d_model": 32, "d_kv": 8, "d_ff": 32, "num_layers": 1, "num_heads": 2}
    config = transformers.T5Config(
        vocab_size=len(tokenizer), decoder_start_token_id=0, dropout_rate=0, **sizes
    )
    model = transformers.T5ForConditionalGeneration(config)
    rows = [{"input_ids": ids, "labels": [*ids, 1]} for ids in tokenizer(TEXTS)["input_ids"]]
    arguments = transformers.Seq2SeqTrainingArguments(
        tmp_path,
        max_steps=12,
        learning_rate=0.02,
        eval_strategy="steps",
        eval_steps=6,
        per_device_eval_batch_size=3,
        predict_with_generate=True,
        generation_max_length=9,
        batch_eval_metrics=by_batch,
        include_for_metrics=["inputs", "loss"] if by_batch else ["loss"],
        **QUIET,
    )
    trainer = transformers.Seq2SeqTrainer(
        model,
        arguments,
        transformers.DataCollatorForSeq2Seq(tokenizer),
        train_dataset=rows,
        eval_dataset=rows,
        compute_metrics=ComputeMetrics(tokenizer, language="de-en"),
    )
    trainer.train()

    _, last = [entry for entry in trainer.state.log_history if "eval_bleu" in entry]
    generated = model.eval().generate(
        **tokenizer(TEXTS, padding=True, return_tensors="pt"), max_length=9
    )
    outputs = tokenizer.batch_decode(generated, skip_special_tokens=True)
    assert 0 < last["eval_bleu"] == pytest.approx(sacrebleu.corpus_bleu(outputs, [TEXTS]).score)
    assert last["eval_chrf"] == pytest.approx(sacrebleu.corpus_chrf(outputs, [TEXTS]).score)


def test_ids_with_padding_and_logits(tokenizer):
    hook = pickle.loads(pickle.dumps(ComputeMetrics(tokenizer, "ter")))
    ferry = tokenizer(FERRY)["input_ids"]
    predictions = np.array([[*ferry, 1, -100], [-100] * 8])
    labels = np.array([[*ferry, -100]] * 2)
    assert hook((predictions, labels)) == {"ter": 50}
    with pytest.raises(InputError, match="predict_with_generate"):
        hook(((np.zeros((2, 7, 15)), None), labels))


@pytest.mark.parametrize("is_chat", [False, True])
def test_grpo_trainer(tokenizer, tmp_path, monkeypatch, is_chat):
    import datasets
    import huggingface_hub
    import transformers
    import trl

    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_DISABLE_TELEMETRY", True)
    prompts = [[{"role": "user", "content": text}] if is_chat else text for text in TEXTS]
    data = {"prompt": prompts, "reference": TEXTS, "pair": ["de-en"] * len(TEXTS)}
    config = transformers.GPT2Config(
        vocab_size=len(tokenizer), n_embd=16, n_layer=1, n_head=2, bos_token_id=1, eos_token_id=1
    )

    def peer(completions, reference, **_):
        texts = [each[0]["content"] if is_chat else each for each in completions]
        return [
            sacrebleu.sentence_chrf(t, [r]).score for t, r in zip(texts, reference, strict=True)
        ]

    sizes = {"per_device_train_batch_size": 8, "num_generations": 4, "max_completion_length": 6}
    trainer = trl.GRPOTrainer(
        transformers.GPT2LMHeadModel(config),
        [Reward("chrf", language_column="pair"), peer],
        trl.GRPOConfig(tmp_path, max_steps=3, logging_steps=1, bf16=False, **sizes, **QUIET),
        datasets.Dataset.from_dict(data),
        processing_class=tokenizer,
    )
    trainer.train()

    steps = [entry for entry in trainer.state.log_history if "rewards/chrf/mean" in entry]
    assert len(steps) == 3
    for step in steps:
        assert 0 < step["rewards/chrf/mean"] == pytest.approx(step["rewards/peer/mean"])


def test_every_shape_of_completion():
    def said(content, role="assistant"):
        return {"role": role, "content": content}

    right = [
        FERRY,
        [said(FERRY)],
        [said(TICKETS), said("found", "tool"), said(FERRY), said("done", "tool")],
        [said([{"type": "image"}, {"type": "text", "text": FERRY}])],
    ]
    empty = ["", None, [], [said(None)], [{"role": "assistant", "tool_calls": []}]]
    batch = {"completions": right + empty, "reference": [FERRY] * 9, "trainer_state": None}
    assert Reward()(**batch) == [100] * 4 + [0] * 5
    assert pickle.loads(pickle.dumps(Reward("ter")))(**batch) == [0] * 4 + [-100] * 5


def test_every_shape_of_reference():
    references = [[TICKETS, FERRY], [{"role": "assistant", "content": FERRY}], None, [], [None]]
    reward = Reward(reference_column="target")
    assert reward(completions=[FERRY] * 5, target=references) == [100, 100, None, None, None]
    assert reward(completions=[FERRY], target=[float("nan")]) == [None]
    with pytest.raises(InputError, match="no list of 2 entries"):
        reward(completions=[FERRY] * 2, target=[FERRY])
    with pytest.raises(InputError, match="no column 'target'"):
        reward(completions=[FERRY], targets=[FERRY])


def share_of_process(rank, folder):
    """The first process gets few segments, in two batches, and none for chrF."""
    import torch.distributed

    from mtgauge.integrations import TorchMetric

    torch.distributed.init_process_group(
        "gloo", f"file://{folder}/store", timedelta(minutes=3), world_size=2, rank=rank
    )
    try:
        metrics = [TorchMetric(name, "de-en") for name in ("bleu", "ter", "chrf")]
        for part in [slice(0, 2), slice(2, 5)] if rank == 0 else [slice(5, None)]:
            for metric in metrics[: 2 + rank]:
                metric.update(OUTPUTS[part], ROWS[part])
        return [metric.compute().item() for metric in metrics]
    finally:
        torch.distributed.destroy_process_group()


def test_two_processes_give_the_score_of_one(libraries, tmp_path, monkeypatch):
    from mtgauge.integrations import TorchMetric

    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo0" if sys.platform == "darwin" else "lo")
    code = f"""
import runpy, sys
sys.path.append({str(ROOT / "tests")!r})
print(runpy.run_path({__file__!r})["share_of_process"](1, {str(tmp_path)!r}))
"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as other:
        first = share_of_process(0, tmp_path)
        second = json.loads(other.communicate()[0].splitlines()[-1])

    assert first == second
    assert first[:2] == [TorchMetric(name)(OUTPUTS, ROWS).item() for name in ("bleu", "ter")]
    expected = [
        sacrebleu.corpus_bleu(OUTPUTS, COLUMNS),
        sacrebleu.corpus_ter(OUTPUTS, COLUMNS),
        sacrebleu.corpus_chrf(OUTPUTS[5:], [column[5:] for column in COLUMNS]),
    ]
    assert first == pytest.approx([result.score for result in expected], abs=1e-8)


def test_a_collection_in_a_half_precision_model(libraries):
    import torch
    import torchmetrics

    from mtgauge.integrations import TorchMetric

    specs = {"cased": "bleu", "uncased": "bleu:lowercase=true", "ter": "ter"}
    metrics = torchmetrics.MetricCollection({key: TorchMetric(spec) for key, spec in specs.items()})
    metrics = torch.nn.Sequential(metrics.clone()).to(torch.bfloat16)[0]
    assert metrics["ter"].compute().isnan()
    assert [metrics[key].higher_is_better for key in specs] == [True, True, False]
    metrics.update([FERRY], [FERRY])  # on which both BLEUs agree
    outputs = [text.upper() for text in OUTPUTS] * 9
    metrics.update([*outputs, None], [*REFERENCES * 9, FERRY])
    texts = [FERRY, *outputs, ""], [[FERRY, *REFERENCES * 9, FERRY]]
    assert {key: value.item() for key, value in metrics.compute().items()} == pytest.approx(
        {
            "cased": sacrebleu.corpus_bleu(*texts).score,
            "uncased": sacrebleu.corpus_bleu(*texts, lowercase=True).score,
            "ter": sacrebleu.corpus_ter(*texts).score,
        }
    )
    metrics.reset()
    assert metrics([FERRY], [FERRY])["ter"] == 0
