"""Loading tokenisers and networks, with every weight checked and none of their code run."""

import pickle
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor

from mtgauge.exceptions import InputError
from mtgauge.neural.files import ModelFiles, error_summary
from mtgauge.neural.runtime import Runtime
from mtgauge.phrases import format_count, join_names
from mtgauge.text.unicode_forms import well_formed

_USUAL_LIMIT = 512  # tokens, for a model that states none


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Silence the reports of `transformers`, which we check ourselves, and explain failures."""
    logging: Any = transformers.logging
    verbosity, has_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity(logging.CRITICAL)
    logging.disable_progress_bar()
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError:
        raise
    except pickle.UnpicklingError as error:
        raise InputError(
            f"The weights of {name} are damaged, or hold Python objects, which could run code and "
            "are not loaded. Fetch them again, or save them as tensors and plain values."
        ) from error
    except Exception as error:  # damaged files raise whatever their parser happens to
        raise InputError(
            f"Cannot load {name}: {error_summary(error)}. Check that its files are whole, and "
            "that it is a model for this metric."
        ) from error
    finally:
        logging.set_verbosity(verbosity)
        if has_bars:
            logging.enable_progress_bar()


def load_config(files: ModelFiles) -> Any:
    with loading(files.name):
        return transformers.AutoConfig.from_pretrained(files.folder(), trust_remote_code=False)


@lru_cache(maxsize=4)  # a large vocabulary takes seconds, and checkpoints share them
def load_tokenizer(files: ModelFiles, kind: Any = None, **options: object) -> Any:
    folder = files.folder()
    with loading(files.name):
        tokenizer = (kind or transformers.AutoTokenizer).from_pretrained(
            folder, trust_remote_code=False, truncation_side="right", **options
        )
    # Without its files, transformers makes a tokeniser to which every word is unknown.
    vocabularies = ["tokenizer.json", *tokenizer.vocab_files_names.values()]
    if tokenizer.vocab_files_names and not any((folder / file).exists() for file in vocabularies):
        raise InputError(f"{files.name} has no tokeniser. Save the model's tokeniser there too.")
    return tokenizer


def load_network(
    kind: Any,
    config: Any,
    files: ModelFiles,
    runtime: Runtime,
    *,
    weights: Mapping[str, Tensor] | None = None,
    optional: tuple[str, ...] = (),
) -> Any:
    """The network with the `weights`, or else with those in the files.

    Only keys that begin as in `optional` may be missing. Given `weights` must all be used.
    """
    source = None if weights is not None else files.folder(weights=True)
    with loading(files.name):
        network, report = kind.from_pretrained(
            source,
            config=config,
            state_dict=weights,
            dtype=runtime.dtype,
            weights_only=True,
            output_loading_info=True,
            ignore_mismatched_sizes=True,  # so that they are reported
        )
    lacking = [*report["missing_keys"], *(key for key, *_ in report["mismatched_keys"])]
    surplus = [] if weights is None else report["unexpected_keys"]
    check_weights(files.name, [key for key in lacking if not key.startswith(optional)], surplus)
    return runtime.place(network)


def read_weights(path: Path) -> dict[str, Any]:
    with loading(str(path)):
        if path.suffix == ".safetensors":
            from safetensors.torch import load_file

            return load_file(path)
        return dict(torch.load(path, map_location="cpu", weights_only=True))


def read_all_weights(files: ModelFiles) -> dict[str, Tensor]:
    """Read a model's weights, from safetensors or else from pickles, whole or in shards."""
    folder = files.folder(weights=True)
    paths = list(folder.glob("model*.safetensors")) or folder.glob("pytorch_model*.bin")
    return {key: tensor for path in paths for key, tensor in read_weights(path).items()}


def take(weights: dict[str, Tensor], prefix: str) -> dict[str, Tensor]:
    """Remove the weights under a prefix, and return them without it."""
    keys = [key for key in weights if key.startswith(prefix)]
    return {key.removeprefix(prefix): weights.pop(key) for key in keys}


def fill(module: torch.nn.Module, weights: dict[str, Tensor], name: str) -> None:
    """Give a module of ours exactly these weights."""
    shapes = {key: tensor.shape for key, tensor in module.state_dict().items()}
    lacking = [key for key in shapes if key not in weights or weights[key].shape != shapes[key]]
    check_weights(name, lacking, weights.keys() - shapes.keys())
    module.load_state_dict(weights)


def check_weights(name: str, lacking: Iterable[str], surplus: Iterable[str]) -> None:
    for keys, problem in ((lacking, "missing or of the wrong shape"), (surplus, "left over")):
        if keys := sorted(keys):
            raise InputError(
                f"{name} has {format_count(len(keys), 'weight')} {problem} "
                f"({join_names(keys, most=3)}), so its scores would be wrong. Fetch it again, or "
                "check its settings."
            )


def token_limit(tokenizer: Any, config: Any) -> int:
    """The most tokens that the model reads, special ones included."""
    positions = getattr(config, "max_position_embeddings", None)
    if positions and config.model_type.endswith(("roberta", "roberta-xl", "camembert", "mpnet")):
        positions -= config.pad_token_id + 1  # they number positions from there
    limits = [n for n in (tokenizer.model_max_length, positions) if n and 0 < n < 1e9]
    return int(min(limits, default=_USUAL_LIMIT))


def encode(
    tokenizer: Any, texts: Sequence[str], limit: int, *, as_target: bool = False
) -> tuple[list[list[int]], list[bool]]:
    """Each text's ids, `limit` at most with the special ones, and whether that has cut it."""

    def ids_of(some: Sequence[str], most: int) -> list[list[int]]:
        texts = {"text_target" if as_target else "text": list(map(well_formed, some))}
        return list(tokenizer(**texts, truncation=True, max_length=most)["input_ids"])

    rows = ids_of(texts, limit + 1)
    cut = [len(row) > limit for row in rows]
    triples = zip(rows, texts, cut, strict=True)
    return [ids_of([text], limit)[0] if is_cut else row for row, text, is_cut in triples], cut
