"""ForcedOutput decoding: how likely a translation model finds each token of a given output."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import transformers
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from mtgauge.exceptions import InputError
from mtgauge.neural.files import ModelFiles
from mtgauge.neural.languages import model_code, short_code
from mtgauge.neural.loading import encode, load_config, load_network, load_tokenizer, token_limit
from mtgauge.neural.runtime import Ids, Runtime
from mtgauge.scores import Array

_MOST_LOGITS = 2**27  # in a batch: half a gigabyte
_TAGGED = ("m2m_100", "nllb-moe", "mbart")  # their tokenisers add a tag for the language


class ForcedOutput(NamedTuple):
    tokens: list[str]
    log_probabilities: Array
    cut_at: int  # the limit, if the input or the output is over it, else 0


class Translator:
    def __init__(self, files: ModelFiles, runtime: Runtime) -> None:
        self._files = files
        self._runtime = runtime
        self._config = load_config(files)
        if not self._config.is_encoder_decoder:
            raise InputError(
                f"{files.name} is no translation model. prism takes a sequence-to-sequence one, "
                "such as M2M100, NLLB, Marian or T5."
            )
        self._tokenizer = load_tokenizer(files)
        self._limit = token_limit(self._tokenizer, self._config)
        self._tags_the_input = (files.folder() / "tokenization_small100.py").exists()

    @cached_property
    def _network(self) -> Any:
        """The network. It is loaded last, so that a wrong language does not cost a download."""
        kind = transformers.AutoModelForSeq2SeqLM
        return load_network(kind, self._config, self._files, self._runtime)

    def force(
        self, pairs: Sequence[tuple[str, str]], source: str | None, target: str | None, prefix: str
    ) -> list[ForcedOutput]:
        """For each pair (input, output) of these languages, the output's log-probabilities."""
        prefix = self._choose_languages(source, target, prefix)
        distinct = list(dict.fromkeys(pairs))
        inputs = {text: n for n, text in enumerate(dict.fromkeys(text for text, _ in distinct))}
        # SentencePiece ignores white space at the ends, but some ports of it do not.
        prompts = [(prefix + text.strip()).strip() for text in inputs]
        outputs = [output.strip() for _, output in distinct]
        input_ids, input_cut = encode(self._tokenizer, prompts, self._limit)
        labels, cut = encode(self._tokenizer, outputs, self._limit, as_target=True)
        if self._tags_the_input:
            labels = [row[1:] for row in labels]
        states = self._encode(input_ids)
        values = self._decode([states[inputs[text]] for text, _ in distinct], labels)
        kept = self._scored_labels()
        forced = {}
        for pair, row, numbers, is_cut in zip(distinct, labels, values, cut, strict=True):
            forced[pair] = ForcedOutput(
                self._tokenizer.convert_ids_to_tokens(row[kept]),
                numbers[kept].double().numpy(),
                self._limit * (is_cut or input_cut[inputs[pair[0]]]),
            )
        return [forced[pair] for pair in pairs]

    def _choose_languages(self, source: str | None, target: str | None, prefix: str) -> str:
        """Tell the tokeniser the languages, and return what must go before the input."""
        if self._config.model_type == "marian":
            return self._marian_prefix(source, target, prefix)
        if self._config.model_type not in _TAGGED:
            return prefix
        if source is None or target is None:
            raise InputError(
                f"{self._files.name} must be told the languages. Give them with -l, as in -l de-en."
            )
        tokenizer, name = self._tokenizer, self._files.name
        known = getattr(tokenizer, "lang_code_to_id", None) or [
            token for token in tokenizer.get_added_vocab() if token[3:4] == "_"
        ]
        tokenizer.tgt_lang = model_code(target, known, name)
        tokenizer.src_lang = model_code(target if self._tags_the_input else source, known, name)
        return prefix

    def _marian_prefix(self, source: str | None, target: str | None, prefix: str) -> str:
        tokenizer, name = self._tokenizer, self._files.name
        if tags := [tag.strip("<>") for tag in tokenizer.supported_language_codes]:
            if not prefix and target is None:
                raise InputError(f"{name} must be told the target language. Give it with -l.")
            return prefix or f">>{model_code(target or '', tags, name)}<< "
        sides = [(target, tokenizer.target_lang)]
        sides += [(source, tokenizer.source_lang)] * (source != target)
        for tag, own in sides:
            # Longer codes may stand for whole families, such as "roa".
            if tag and own and len(own) == 2 and short_code(own) != short_code(tag):
                raise InputError(
                    f"{name} translates {tokenizer.source_lang}-{tokenizer.target_lang}, and does "
                    f"not know the language {tag!r} on that side. Use another model."
                )
        return prefix

    def _scored_labels(self) -> slice:
        """Select the labels to score. A language's tag is given, and so is left out."""
        if self._config.model_type not in _TAGGED or self._tags_the_input:
            return slice(None)
        template = self._tokenizer(text_target="")["input_ids"]
        is_last = template[-1] != self._tokenizer.eos_token_id
        return slice(-1) if is_last else slice(1, None)

    def _encode(self, rows: Sequence[Ids]) -> list[Tensor]:
        encoder = self._network.get_encoder()

        def forward(batch: list[int]) -> list[Tensor]:
            ids, mask = self._runtime.pad([rows[n] for n in batch], self._tokenizer.pad_token_id)
            states = encoder(input_ids=ids, attention_mask=mask.long())[0].cpu()
            return [state[: len(rows[n])] for n, state in zip(batch, states, strict=True)]

        return self._runtime.map(forward, [len(row) for row in rows], shown=False)

    def _decode(self, states: Sequence[Tensor], labels: Sequence[Ids]) -> list[Tensor]:
        device = self._runtime.device

        def forward(batch: list[int]) -> list[Tensor]:
            wanted, _ = self._runtime.pad([labels[n] for n in batch], self._config.pad_token_id)
            _, mask = self._runtime.pad([[0] * len(states[n]) for n in batch], 0)
            logits = self._network(
                encoder_outputs=(pad_sequence([states[n] for n in batch], True).to(device),),
                attention_mask=mask.long(),
                decoder_input_ids=self._decoder_input(wanted),
                use_cache=False,
            ).logits.float()
            chosen = logits.log_softmax(dim=-1).gather(-1, wanted[..., None])[..., 0].cpu()
            return [row[: len(labels[n])] for n, row in zip(batch, chosen, strict=True)]

        # A short output of a long input still attends to all of it.
        costs = [max(len(row), len(state) // 4) for row, state in zip(labels, states, strict=True)]
        most = _MOST_LOGITS // self._config.vocab_size
        return self._runtime.map(forward, costs, most_tokens=most)

    def _decoder_input(self, labels: Tensor) -> Any:
        """What the decoder has seen when it predicts each label."""
        if self._config.model_type == "mbart":  # it starts from the last label
            return self._network.prepare_decoder_input_ids_from_labels(labels)
        shifted = labels.roll(1, dims=1)
        shifted[:, 0] = self._config.decoder_start_token_id
        return shifted
