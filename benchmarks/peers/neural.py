"""The peers' side of `../neural.py`. It reads texts as JSON, and prints times and scores."""

import json
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

TEXTS = json.load(sys.stdin)
SYSTEMS, REFERENCES = list(TEXTS["systems"].values()), TEXTS["references"]


def timed(name: str, call: Callable[[Any], Iterable[float]], inputs: Iterable[Any]) -> Any:
    start = time.process_time()
    scores = [float(score) for each in inputs for score in call(each)]
    return {"name": name, "seconds": time.process_time() - start, "scores": scores}


def bertscore() -> dict[str, Any]:
    from bert_score import BERTScorer

    scorer = BERTScorer("FacebookAI/roberta-base", num_layers=10, device="cpu")
    scorer.score(["Warm"], ["up"])

    def call(outputs: list[str]) -> Any:
        return scorer.score(outputs, REFERENCES * (len(outputs) // len(REFERENCES)))[2]

    if TEXTS["way"] == "per_system":
        return {"per_system": timed("bert-score per system", call, SYSTEMS)}
    everything = [output for outputs in SYSTEMS for output in outputs]
    return {"single_call": timed("bert-score in one call", call, [everything])}


def comet() -> dict[str, Any]:
    """XLM-R base's real weights under a random head, which costs what a trained one does."""
    import pytorch_lightning
    import yaml
    from comet.models import RegressionMetric

    model = RegressionMetric(
        pretrained_model="FacebookAI/xlm-roberta-base",
        layer_transformation="sparsemax",
        layer_norm=False,
    )
    trainer = pytorch_lightning.Trainer(accelerator="cpu", logger=False)
    trainer.strategy.connect(model)
    trainer.save_checkpoint(Path(sys.argv[2], "checkpoints", "model.ckpt"))
    Path(sys.argv[2], "hparams.yaml").write_text(yaml.safe_dump(dict(model.hparams)))

    def call(outputs: list[str]) -> Any:
        triples = zip(TEXTS["sources"], outputs, REFERENCES, strict=False)
        samples = [{"src": source, "mt": output, "ref": ref} for source, output, ref in triples]
        return model.predict(samples, gpus=0, progress_bar=False, num_workers=0).scores

    call(["Warm up"])
    return {"per_system": timed("unbabel-comet per system", call, SYSTEMS)}


print(json.dumps({"bertscore": bertscore, "comet": comet}[sys.argv[1]]()))
