"""Where WordNet may be on this machine, and fetching it for one that has none."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from mtgauge.exceptions import InputError
from mtgauge.formats.files import atomic_write, expanded, open_bytes
from mtgauge.formats.wordnet import WordNet

WORDNET_URL = (
    "https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora/wordnet.zip"
)
SYSTEM_FOLDERS = ("/usr/share", "/usr/local/share", "/usr/lib", "/usr/local/lib")

_LARGEST_ARCHIVE = 100_000_000
_PATIENCE = 30  # seconds of silence


def find_wordnet() -> str | None:
    """$WNSEARCHDIR if set; else the first that exists of our own, the system's and NLTK's."""
    if named := os.environ.get("WNSEARCHDIR"):
        return named
    return next((str(place) for place in _usual_places() if _holds_wordnet(place)), None)


def fetch_wordnet(source: str = WORDNET_URL) -> Path:
    """Keep the zip archive at a URL or path where `find_wordnet` looks first, if it is sound."""
    from tempfile import TemporaryDirectory

    content = _download(source)
    with TemporaryDirectory() as folder:
        trial = Path(folder, "wordnet.zip")
        trial.write_bytes(content)
        try:
            WordNet(str(trial)).nltk_synonyms("good")  # reads every file
        except InputError as error:
            cause = str(error).replace(str(trial), source).rpartition(". ")[0]
            raise InputError(f"{cause}. Name a zip archive of WordNet with --from.") from error
    target = _own_place()
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot make {target.parent}: {error.strerror}. Set XDG_DATA_HOME to another place."
        ) from error
    with atomic_write(str(target)) as stream:
        stream.write(content)
    return target


def _download(source: str) -> bytes:
    from http.client import HTTPException
    from urllib.request import urlopen

    is_url = source.startswith(("https://", "http://"))
    try:
        stream: BinaryIO = urlopen(source, timeout=_PATIENCE) if is_url else open_bytes(source)
        with stream:
            content = stream.read(_LARGEST_ARCHIVE + 1)
    except (OSError, HTTPException) as error:
        raise InputError(
            f"Cannot fetch {source}: {getattr(error, 'reason', error)}. Download it elsewhere and "
            "name the file with --from, or install your system's package (Debian: wordnet-base)."
        ) from error
    if len(content) > _LARGEST_ARCHIVE:
        raise InputError(
            f"{source} is over the limit of {_LARGEST_ARCHIVE // 10**6} MB. Name a zip archive "
            "of WordNet's database alone."
        )
    return content


def _own_place() -> Path:
    home = os.environ.get("XDG_DATA_HOME") or os.environ.get("LOCALAPPDATA")
    return Path(home or _home() / ".local" / "share", "mtgauge", "wordnet.zip")


def _home() -> Path:
    return expanded("~")  # Path.home() fails where there is none


def _usual_places() -> Iterator[Path]:
    yield _own_place()
    yield from (Path(folder, "wordnet") for folder in SYSTEM_FOLDERS)
    named = filter(None, os.environ.get("NLTK_DATA", "").split(os.pathsep))
    parents = [str(_home()), *(sys.prefix + inner for inner in ("", "/share", "/lib"))]
    parents += filter(None, [os.environ.get("APPDATA"), *SYSTEM_FOLDERS])
    for folder in [*named, *(f"{parent}/nltk_data" for parent in parents)]:
        yield from (Path(folder, "corpora", name) for name in ("wordnet", "wordnet.zip"))


def _holds_wordnet(place: Path) -> bool:
    return os.access(place if place.suffix == ".zip" else place / "index.noun", os.R_OK)
