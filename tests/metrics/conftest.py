import json
from importlib.util import find_spec

import pytest

from mtgauge.metrics.resources import wordnet as wordnet_places
from support import require


@pytest.fixture
def wordnet():
    place = wordnet_places.find_wordnet()
    require(place, "install WordNet: `mtgauge wordnet fetch`, or Debian's wordnet-base")
    return place


@pytest.fixture
def parser():
    require(find_spec("spacy") and find_spec("en_core_web_sm"), "run .ci/parser.sh")


@pytest.fixture
def encoder(neural, monkeypatch, tmp_path):
    """For tests that run multilingual BERT. They leave the user's score cache alone."""
    monkeypatch.setenv("MTGAUGE_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def no_wordnet(monkeypatch, tmp_path):
    """A machine without WordNet, whose user's home is empty."""
    monkeypatch.setattr(wordnet_places, "SYSTEM_FOLDERS", ())
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("WNSEARCHDIR", "NLTK_DATA", "XDG_DATA_HOME", "LOCALAPPDATA", "APPDATA"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def lectures(data):
    return json.loads((data / "lectures/examples.json").read_text(encoding="utf-8"))
