"""What is fetched through sacreBLEU, and kept in its cache (`$SACREBLEU`, ~/.sacrebleu)."""

import tarfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from mtgauge.exceptions import InputError, import_extra


def sacrebleu_module(name: str, purpose: str = "A test set by name") -> ModuleType:
    return import_extra(f"sacrebleu.{name}", "test-sets", purpose)


@contextmanager
def fetching(name: str) -> Iterator[None]:
    """Explain a failure of sacreBLEU to download or unpack something."""
    try:
        yield
    except BrokenPipeError:
        raise
    except (OSError, EOFError, SyntaxError, tarfile.TarError, SystemExit) as error:
        cache = sacrebleu_module("utils").SACREBLEU_DIR
        cause = "the download is not as expected" if isinstance(error, SystemExit) else error
        raise InputError(
            f"Cannot fetch {name}: {cause}. Check the network and the cache in {cache}, or copy "
            "that folder from a machine that has it."
        ) from error


def describe_model(name: str) -> Any:
    """Give the `url` and the `signature` of one of sacreBLEU's SentencePiece models."""
    return sacrebleu_module("tokenizers.tokenizer_spm", f"The tokeniser {name}").SPM_MODELS[name]


def fetch_model(name: str) -> Path:
    """Give the file of such a model, which is downloaded if the cache lacks it."""
    url, utils = describe_model(name)["url"], sacrebleu_module("utils")
    path = Path(utils.SACREBLEU_DIR, "models", url.rpartition("/")[2])
    # It is empty while another process fetches it. sacreBLEU's lock then makes this one wait.
    if not path.exists() or not path.stat().st_size:
        with fetching(f"the model of {name}"):
            utils.download_file(url, str(path))
    return path
