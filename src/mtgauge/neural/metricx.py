"""MetricX's network: mT5, whose first step of decoding gives the score as one token's logit."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor

from mtgauge.neural.files import CONFIG, ModelFiles
from mtgauge.neural.loading import (
    check_weights,
    load_config,
    load_network,
    loading,
    read_all_weights,
)
from mtgauge.neural.runtime import Runtime
from mtgauge.scores import Array
from mtgauge.text.unicode_forms import well_formed

_SCORE_TOKEN = 250089  # <extra_id_10>
_WORST = 25
_SPECIAL = ("<pad>", "</s>", "<unk>")


class Regressor:
    def __init__(self, files: ModelFiles, vocabulary: ModelFiles, runtime: Runtime) -> None:
        self._runtime = runtime
        with loading(vocabulary.name):
            self._tokenizer = _tokenizer(vocabulary)
        config, weights = load_config(files), read_all_weights(files)
        # Only the file can tell: transformers 5 makes every mT5's loaded settings say "tied".
        is_tied = files.settings(CONFIG).get("tie_word_embeddings", False)
        head = weights.pop("lm_head.weight", None)
        head = weights.get("shared.weight") if is_tied else head
        is_whole = head is not None and head.shape[0] > _SCORE_TOKEN
        check_weights(files.name, [] if is_whole else ["lm_head.weight"], [])
        scale = config.d_model**-0.5 if is_tied else 1
        self._row = (scale * head[_SCORE_TOKEN].float()).to(runtime.device)  # type: ignore[index]
        self._network = load_network(transformers.MT5Model, config, files, runtime, weights=weights)

    def measure(self, texts: Sequence[str], limit: int) -> Array:
        """Rows [score, limit if cut]. The limit counts an end of sentence, which is not read."""
        encoded = self._tokenizer.encode_batch(
            list(map(well_formed, texts)), add_special_tokens=False
        )
        rows = [each.ids[: limit - 1] for each in encoded]

        def forward(batch: list[int]) -> list[float]:
            ids, mask = self._runtime.pad([rows[n] for n in batch], 0)
            states: Tensor = self._network(
                input_ids=ids,
                attention_mask=mask.long(),
                decoder_input_ids=torch.zeros_like(ids[:, :1]),
                use_cache=False,
            ).last_hidden_state
            logits = states[:, 0].float() @ self._row
            # An overflow in half precision must not pass for the best or the worst score.
            return list(logits.clamp(0, _WORST).where(logits.isfinite(), torch.nan).tolist())

        scores = self._runtime.map(forward, [len(row) for row in rows])
        return np.column_stack([scores, [limit * (len(each.ids) >= limit) for each in encoded]])


def _tokenizer(files: ModelFiles) -> Any:
    """Build mT5's tokeniser as transformers 4.30 did, with which MetricX was trained and is run.

    Later ones drop the token of a trailing space, and so of an empty last text.
    """
    import tokenizers
    from sentencepiece import sentencepiece_model_pb2
    from tokenizers import normalizers

    folder = files.folder()
    if (folder / "spiece.model").exists():
        model = sentencepiece_model_pb2.ModelProto.FromString(
            (folder / "spiece.model").read_bytes()
        )
        pieces = [(piece.piece, piece.score) for piece in model.pieces]
        tokenizer = tokenizers.Tokenizer(
            tokenizers.models.Unigram(pieces, model.trainer_spec.unk_id)
        )
        table = model.normalizer_spec.precompiled_charsmap
        steps = [normalizers.Precompiled(table)] if table else []
    else:
        tokenizer = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.no_truncation()
        tokenizer.no_padding()
        steps = [tokenizer.normalizer] if tokenizer.normalizer else []
    one_space = normalizers.Replace(tokenizers.Regex(" {2,}"), " ")
    tokenizer.normalizer = normalizers.Sequence([*steps, one_space])
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Metaspace()
    tokenizer.add_special_tokens(list(_SPECIAL))
    return tokenizer
