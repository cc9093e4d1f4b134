"""Has the original programs build small checkpoints and score texts with them.

It runs in the oracles' own environment (see `.ci/neural.sh`): `python originals.py FOLDER`. The
folder holds `texts.json`, and gets the checkpoints and `scores.json`.
"""

import json
import math
import shutil
import sys
from pathlib import Path

import bert_score
import comet
import pytorch_lightning
import sentencepiece
import torch
import transformers
import yaml
from bert_score.utils import model2layers
from bleurt_pytorch import BleurtConfig, BleurtForSequenceClassification, BleurtTokenizer
from bleurt_pytorch.bleurt.tokenization_bleurt_sp import BleurtSPTokenizer
from comet.models import ReferencelessRegression, RegressionMetric, UnifiedMetric, XCOMETMetric
from nmtscore import NMTScorer
from nmtscore.models.m2m100 import M2M100Model
from nmtscore.models.small100 import SMALL100Model
from transformers.models.m2m_100.tokenization_m2m_100 import M2M100Tokenizer

FOLDER = Path(sys.argv[1]).resolve()
TEXTS = json.loads((FOLDER / "texts.json").read_text(encoding="utf-8"))
SOURCES, OUTPUTS, REFERENCES = (TEXTS[role] for role in ("sources", "outputs", "references"))
SHORT = slice(TEXTS["short"])  # the segments before those that no model has room for

MULTILINGUAL_BERT = "google-bert/bert-base-multilingual-cased"
# Wide initial weights make a small random model's scores differ from text to text.
SMALL = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2}
SMALL |= {"intermediate_size": 48, "initializer_range": 0.2}
SEQ2SEQ = {"d_model": 32, "init_std": 0.2, "max_position_embeddings": 512}
for side in ("encoder", "decoder"):
    SEQ2SEQ |= {f"{side}_layers": 2, f"{side}_attention_heads": 2, f"{side}_ffn_dim": 48}

KIWI = {"input_segments": ["mt", "src"], "layer_norm": False}
COMETS = {
    "regression": (RegressionMetric, {"layer_transformation": "sparsemax", "layer_norm": False}),
    "standardized": (RegressionMetric, {}),
    "one-layer": (RegressionMetric, {"layer": 2, "pool": "max", "final_activation": "Sigmoid"}),
    "referenceless": (ReferencelessRegression, {"pool": "default"}),
    "kiwi": (UnifiedMetric, KIWI),
    "unified": (UnifiedMetric, {"word_level_training": True, "word_layer": 3}),
    "unified-bert": (UnifiedMetric, {"encoder_model": "BERT", "sent_layer": 3}),
}


def pieces(name, **options):
    """A SentencePiece model of the texts."""
    (FOLDER / name).parent.mkdir(exist_ok=True)
    with (FOLDER / name).open("wb") as stream:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(SOURCES + OUTPUTS + REFERENCES), model_writer=stream,
            vocab_size=400, hard_vocab_limit=False, minloglevel=2, num_threads=1, **options,
        )  # fmt: skip
    return str(FOLDER / name)


def vocabulary(model, first):
    """A `vocab.json` beside a SentencePiece model, of the tokens `first` and then its own."""
    processor = sentencepiece.SentencePieceProcessor(model_file=model)
    tokens = dict.fromkeys([*first, *map(processor.id_to_piece, range(len(processor)))])
    path = Path(model).with_name("vocab.json")
    path.write_text(json.dumps({token: n for n, token in enumerate(tokens)}))
    return str(path)


def bertscores():
    for name, language in (("FacebookAI/roberta-base", "en"), (MULTILINGUAL_BERT, "de")):
        short = name.partition("/")[2]
        baseline = Path(bert_score.__file__).parent / f"rescale_baseline/{language}/{short}.tsv"
        scorer = bert_score.BERTScorer(
            name, model2layers[short], batch_size=4, nthreads=0, lang=language,
            baseline_path=baseline,
        )  # fmt: skip
        count = len(OUTPUTS) if language == "en" else SHORT.stop
        yield short, [part.tolist() for part in scorer.score(OUTPUTS[:count], REFERENCES[:count])]
    several = [list(pair) for pair in zip(REFERENCES[SHORT], SOURCES[SHORT], strict=True)]
    scorer._idf = scorer._rescale_with_baseline = True
    scorer.compute_idf([text for pair in several for text in pair])
    yield "idf", [part.tolist() for part in scorer.score(OUTPUTS[SHORT], several)]


def other_byte_pairs():
    """BERTScore on small models that split words as RoBERTa does, but get no leading space."""
    shape = {**SMALL, "max_position_embeddings": 512}
    for name, kind, config in (
        ("bart", transformers.BartTokenizer, transformers.BartConfig(**SEQ2SEQ)),
        ("deberta", transformers.DebertaTokenizer, transformers.DebertaConfig(**shape)),
    ):
        tokenizer = kind.from_pretrained("FacebookAI/roberta-base", model_max_length=512)
        config.vocab_size = len(tokenizer)
        tokenizer.save_pretrained(FOLDER / name)
        transformers.AutoModel.from_config(config).save_pretrained(FOLDER / name)
        scorer = bert_score.BERTScorer(str(FOLDER / name), 2, batch_size=1, nthreads=0)
        yield name, scorer.score(OUTPUTS[:8], REFERENCES[:8])[2].tolist()


def comets():
    for encoder, name, config in (
        ("XLM-RoBERTa", "FacebookAI/xlm-roberta-base", transformers.XLMRobertaConfig),
        ("BERT", MULTILINGUAL_BERT, transformers.BertConfig),
    ):
        transformers.AutoTokenizer.from_pretrained(name).save_pretrained(FOLDER / encoder)
        config.from_pretrained(name, **SMALL).save_pretrained(FOLDER / encoder)
    triples = zip(SOURCES, OUTPUTS, REFERENCES, strict=True)
    samples = [{"src": source, "mt": output, "ref": ref} for source, output, ref in triples]
    for name, (kind, options) in COMETS.items():
        model = comet.load_from_checkpoint(save_comet(FOLDER / f"comet-{name}", kind, options))
        run = {"gpus": 0, "progress_bar": False, "num_workers": 0, "batch_size": 2}
        yield f"comet-{name}", model.predict(samples, **run).scores
        if name == "unified":
            alone = [{"src": sample["src"], "mt": sample["mt"]} for sample in samples]
            yield "comet-unified without reference", model.predict(alone, **run).scores


def xcomets():
    encoder = FOLDER / "XLM-RoBERTa-XL"
    shutil.copytree(FOLDER / "XLM-RoBERTa", encoder)
    transformers.XLMRobertaXLConfig(250002, **SMALL).save_pretrained(encoder)
    triples = zip(SOURCES, OUTPUTS, REFERENCES, strict=True)
    samples = [{"src": source, "mt": output, "ref": ref} for source, output, ref in triples]
    run = {"gpus": 0, "progress_bar": False, "num_workers": 0, "batch_size": 2}

    def centre(model):
        """Scores near the cap of 1, and one token in five an error, or mistakes would not show."""
        inputs = model.eval().prepare_sample(samples[:8], stage="predict")[2]
        found = model(**inputs)
        model.estimator.ff[-1].bias += 1 - found.score.mean()
        logits = found.logits[:, :12].flatten(end_dim=1)
        model.hidden2tag.bias -= logits.mean(dim=0)
        logits = logits - logits.mean(dim=0)
        model.hidden2tag.bias[0] += (logits[:, 1:].amax(dim=1) - logits[:, 0]).quantile(0.7)

    options = {"encoder_model": encoder.name, "word_layer": 3}
    model = comet.load_from_checkpoint(save_comet(FOLDER / "xcomet", XCOMETMetric, options, centre))
    alone = [{"src": sample["src"], "mt": sample["mt"]} for sample in samples]
    for name, given in (("xcomet", samples), ("xcomet without reference", alone)):
        found = model.predict(given, **run)
        yield name, {"scores": found.scores, "spans": found.metadata.error_spans}


def save_comet(folder, kind, options, adjust=None):
    encoder = str(FOLDER / options.get("encoder_model", "XLM-RoBERTa"))
    model = kind(
        pretrained_model=encoder, load_pretrained_weights=False, hidden_sizes=[24, 12], **options
    )
    if model.layerwise_attention:  # equal scalars would make softmax and sparsemax alike
        for parameter in model.layerwise_attention.parameters():
            torch.nn.init.normal_(parameter, mean=1, std=0.6)
    if adjust:
        adjust(model)
    trainer = pytorch_lightning.Trainer(accelerator="cpu", logger=False)
    trainer.strategy.connect(model)
    trainer.save_checkpoint(folder / "checkpoints" / "model.ckpt")
    settings = dict(model.hparams)
    if options is KIWI:  # as the published one has it
        settings["layer_transformation"] = "sparsemax_patch"
    (folder / "hparams.yaml").write_text(yaml.safe_dump(settings))
    return folder / "checkpoints" / "model.ckpt"


def bleurts():
    word_pieces = transformers.AutoTokenizer.from_pretrained(MULTILINGUAL_BERT, do_lower_case=True)
    model = pieces("bleurt-20/spm.model", control_symbols=["[CLS]", "[SEP]", "[PAD]", "[MASK]"])
    for name, tokenizer, width in (
        ("bleurt", word_pieces, None),
        ("bleurt-20", BleurtSPTokenizer(model, unk_token="<unk>"), 16),
    ):
        config = BleurtConfig(vocab_size=len(tokenizer), embedding_size=width, **SMALL)
        network = BleurtForSequenceClassification(config).eval()
        network.save_pretrained(FOLDER / name)
        tokenizer.save_pretrained(FOLDER / name)
        # The slow tokenisers cut a pair as BLEURT's own code does; the fast ones break ties apart.
        kind = BleurtTokenizer if width else transformers.BertTokenizer
        inputs = kind.from_pretrained(FOLDER / name)(
            REFERENCES, OUTPUTS, padding=True, truncation=True, max_length=512, return_tensors="pt"
        )
        yield name, network(**inputs).logits.flatten().tolist()


def prisms():
    model = pieces("m2m100/sentencepiece.bpe.model")
    tokenizer = M2M100Tokenizer(vocabulary(model, ["<s>", "<pad>", "</s>", "<unk>"]), model)
    config = transformers.M2M100Config(vocab_size=600, **SEQ2SEQ)
    save(FOLDER / "m2m100", tokenizer, config)
    shutil.copytree(FOLDER / "m2m100", FOLDER / "small100")
    (FOLDER / "small100" / "tokenization_small100.py").touch()
    for name, kind in (("m2m100", M2M100Model), ("small100", SMALL100Model)):
        scorer = NMTScorer(kind(str(FOLDER / name)))

        def given(outputs, inputs, language, scorer=scorer):
            plain = {"normalize": False, "both_directions": False}
            powers = scorer.score_direct(outputs[SHORT], inputs[SHORT], "en", language, **plain)
            return [math.log2(power) for power in powers]

        both = zip(given(OUTPUTS, REFERENCES, "en"), given(REFERENCES, OUTPUTS, "en"), strict=True)
        yield f"{name} reference", [(forth + back) / 2 for forth, back in both]
        yield f"{name} source", given(OUTPUTS, SOURCES, "de")


def losses():
    """For the models that nmtscore does not take: the loss that they are trained with."""
    model = pieces("marian/source.spm")
    words = vocabulary(model, ["</s>", "<unk>", "<pad>"])
    marian = transformers.MarianTokenizer(model, model, words, source_lang="de", target_lang="en")
    ids = {"pad_token_id": 2, "decoder_start_token_id": 2, "eos_token_id": 0}
    merges = pieces("nllb/sentencepiece.bpe.model", model_type="bpe")
    nllb = transformers.NllbTokenizer(merges, src_lang="deu_Latn", tgt_lang="eng_Latn")
    mbart = transformers.MBartTokenizer(model, src_lang="de_DE", tgt_lang="en_XX")
    for name, tokenizer, config, tag in (
        ("marian", marian, transformers.MarianConfig(len(marian), **SEQ2SEQ, **ids), []),
        ("nllb", nllb, transformers.M2M100Config(len(nllb), **SEQ2SEQ), [0]),
        ("mbart", mbart, transformers.MBartConfig(len(mbart), **SEQ2SEQ), [-1]),
    ):
        network = save(FOLDER / name, tokenizer, config)
        yield f"{name} source", [-loss(network, tokenizer, n, "", tag) for n in range(SHORT.stop)]
        if tag:  # the published ones come with a tokenizer.json
            transformers.AutoTokenizer.from_pretrained(FOLDER / name).save_pretrained(FOLDER / name)
    network = transformers.AutoModelForSeq2SeqLM.from_pretrained("google-t5/t5-small")
    tokenizer = transformers.AutoTokenizer.from_pretrained("google-t5/t5-small")
    prefix = "translate English to German: "
    yield "t5-small", [-loss(network, tokenizer, n, prefix, []) for n in range(SHORT.stop)]


def loss(network, tokenizer, segment, prefix, tag):
    inputs = tokenizer(prefix + SOURCES[segment], text_target=OUTPUTS[segment], return_tensors="pt")
    labels = inputs["labels"][0].clone()
    labels[tag] = -100
    return torch.nn.functional.cross_entropy(network(**inputs).logits[0], labels).item()


def save(folder, tokenizer, config):
    network = transformers.AutoModelForSeq2SeqLM.from_config(config).eval()
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return network


torch.manual_seed(0)
torch.set_grad_enabled(False)
scores = {}
for family in (prisms, losses, bleurts, comets, xcomets, bertscores, other_byte_pairs):
    scores |= family()
(FOLDER / "scores.json").write_text(json.dumps(scores))
