"""Finding a model's files, in a folder or on the Hugging Face Hub, and fixing their version."""

import hashlib
import json
import math
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache, partial
from io import StringIO
from pathlib import Path
from textwrap import shorten
from typing import Any, Self

from mtgauge.exceptions import InputError
from mtgauge.feedback import DOWNLOADING, progress, with_listener

CONFIG = "config.json"
COMET_SETTINGS = "hparams.yaml"
COMET_WEIGHTS = "checkpoints/model.ckpt"

_SETTINGS: tuple[str, ...] = ("*.json", "*.yaml", "*.model", "*.spm")
_SETTINGS += ("vocab.txt", "merges.txt", "bpe.codes")
_SETTINGS += ("tokenization_*.py",)  # never run: its name tells SMaLL-100 from M2M100
_WEIGHTS = ("model*.safetensors", "pytorch_model*.bin", COMET_WEIGHTS)  # the first that is there
_DEPTH_KEYS = ("encoder_layers", "num_hidden_layers", "num_layers", "n_layers", "n_layer")
_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")


@dataclass(frozen=True)
class ModelFiles:
    """One version of a model: a Hub name with its commit, or a folder with a hash of its files.

    It means the same files on every machine, or raises.
    """

    name: str
    version: str
    is_local: bool
    has_weights: bool = True  # false if only the tokeniser and configuration are wanted

    @classmethod
    def find(
        cls, name: str, revision: str | None, marker_file: str, *, has_weights: bool = True
    ) -> Self:
        """Find a model. `marker_file` is a small file that every model of the wanted kind has."""
        folder = Path(os.path.expanduser(name))  # noqa: PTH111, as pathlib raises for ~nobody
        if folder.is_file() and folder.match(COMET_WEIGHTS):  # as COMET's own users name it
            folder = folder.absolute().parents[1]
        if (folder / marker_file).is_file():
            if revision is not None:
                raise InputError(f"{name} is a folder, which has no revisions. Leave that out.")
            return cls(str(folder.resolve()), _folder_hash(folder, has_weights), True, has_weights)
        if folder.exists():
            raise InputError(f"There is no {marker_file} in {name}. Give the folder that holds it.")
        if not _HUB_NAME.fullmatch(name):
            raise InputError(
                f"There is no folder {name!r}. Give a model's folder, or its name on Hugging Face."
            )
        commit = _hub_file(name, revision, marker_file).parent.name
        return cls(name, commit, False, has_weights)

    def folder(self, *, weights: bool = False) -> Path:
        """The folder with the settings and the tokeniser, and with the `weights` if asked."""
        if self.is_local and _folder_hash(Path(self.name), self.has_weights) != self.version:
            raise InputError(
                f"{self.name} is missing here, or differs from the folder that the run began "
                "with. On a cluster, every worker needs the same files at this path."
            )
        folder = self._fetch(_SETTINGS)
        # With the marker files some file always matches. Else the hub's client prints a warning.
        fetched = (self._fetch([kind, CONFIG, COMET_SETTINGS]).glob(kind) for kind in _WEIGHTS)
        if not weights or any(map(any, fetched)):
            return folder
        raise InputError(
            f"{self.name} has no weights for PyTorch. It needs model.safetensors, "
            f"pytorch_model.bin or, for COMET, {COMET_WEIGHTS}."
        )

    def settings(self, file: str) -> dict[str, Any]:
        """Read one of the model's JSON or YAML files."""
        import yaml

        path = Path(self.name, file) if self.is_local else _hub_file(self.name, self.version, file)
        try:
            text = path.read_text(encoding="utf-8")
            settings = yaml.safe_load(text) if path.suffix == ".yaml" else json.loads(text)
        except (OSError, ValueError, yaml.YAMLError) as error:
            raise InputError(
                f"Cannot read {path}: {error_summary(error)}. Fetch it again."
            ) from error
        if not isinstance(settings, dict):
            raise InputError(f"{path} holds no settings. Fetch it again.")
        return settings

    def depth(self) -> float:
        """The number of the encoder's layers; infinite if the settings do not say."""
        config = self.settings(CONFIG)
        return next((config[key] for key in _DEPTH_KEYS if key in config), math.inf)

    def _fetch(self, patterns: Sequence[str]) -> Path:
        if self.is_local:
            return Path(self.name)

        from huggingface_hub import snapshot_download

        unwanted = [] if COMET_WEIGHTS in patterns else ["*/*"]
        with _hub_errors(self.name):
            folder = snapshot_download(
                self.name,
                revision=self.version,
                allow_patterns=list(patterns),
                ignore_patterns=unwanted,
                tqdm_class=_download_bar(self.name),
            )
        return Path(folder)


def error_summary(error: BaseException) -> str:
    """The start of another library's message, which may run to pages."""
    return shorten(str(error), 200, placeholder=" …").rstrip(".") or type(error).__name__


def _hub_file(name: str, revision: str | None, file: str) -> Path:
    """Get a file of a model. A downloaded copy is preferred, so that scores stay as they were."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    with _hub_errors(name, file):
        cached = try_to_load_from_cache(name, file, revision=revision)
        if isinstance(cached, str):
            return Path(cached)
        return Path(hf_hub_download(name, file, revision=revision, tqdm_class=_download_bar(name)))


def _download_bar(name: str) -> Any:
    """The hub's progress bar, made to report its bytes as our other tasks do."""
    from huggingface_hub.utils import tqdm

    report = partial(with_listener(progress), f"{DOWNLOADING} {name}")

    class Bar(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options | {"disable": False, "file": StringIO()})

        def display(self, *_: object, **__: object) -> None:
            if self.unit == "B" and self.total:
                report(int(self.n), int(self.total))

    return Bar


@contextmanager
def _hub_errors(name: str, file: str = "such file") -> Iterator[None]:
    from huggingface_hub import errors

    try:
        yield
    except errors.GatedRepoError as error:
        raise InputError(
            f"{name} is gated. Accept its terms at https://huggingface.co/{name}, then log in "
            "with `hf auth login` or set HF_TOKEN."
        ) from error
    except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
        raise InputError(
            f"There is no folder {name!r}, and no model of that name on Hugging Face. Check the "
            "spelling; for a private model, log in with `hf auth login`."
        ) from error
    except errors.RevisionNotFoundError as error:
        raise InputError(f"{name} has no such revision. Give a branch, tag or commit.") from error
    except errors.RemoteEntryNotFoundError as error:
        raise InputError(
            f"{name} has no {file}, so it is not a model for this metric. "
            "`mtgauge metrics` says which models each one takes."
        ) from error
    except Exception as error:  # the HTTP library's errors share no base with the Hub's
        cause = error_summary(error.__cause__ or error)
        raise InputError(
            f"Cannot download {name} from Hugging Face ({cause}). Check "
            "the name, the network and HF_HUB_OFFLINE, or copy the model here and give "
            "model=FOLDER."
        ) from error


def _folder_hash(folder: Path, with_weights: bool) -> str:
    patterns = _SETTINGS + _WEIGHTS if with_weights else _SETTINGS
    digest = hashlib.sha256()
    for path in sorted({path for pattern in patterns for path in folder.glob(pattern)}):
        try:
            status = path.stat()
            stamp = status.st_size, status.st_mtime_ns, status.st_ctime_ns
            digest.update(path.name.encode() + _file_hash(path.resolve(), stamp))
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    return digest.hexdigest()[:16]


@lru_cache(maxsize=256)
def _file_hash(path: Path, stamp: tuple[int, ...]) -> bytes:
    """Hash a file. `stamp` changes when the file does, so gigabytes are read only once."""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").digest()
