"""The file of a confidence model."""

from dataclasses import dataclass

from mtgauge.exceptions import InputError
from mtgauge.io.models import read_model, write_model
from mtgauge.io.resources import cache_by_file

KIND = "confidence"


@dataclass(frozen=True)
class Setup:
    """The signals that a model uses, and how to compute them. Models are named by signature."""

    signals: tuple[str, ...]
    tokenize: str
    source_language: str | None
    language: str | None
    prism: str | None
    encoder: str | None


@dataclass(frozen=True)
class Weights:
    intercept: float
    by_feature: dict[str, float]


@dataclass(frozen=True)
class Tagger:
    """Weights for the log-odds of BAD, and the probabilities from which a tag is BAD.

    `lexicon` counts for each word how often it was seen, was BAD, and came after a BAD gap. The
    empty word is the end of a sentence.
    """

    words: Weights
    word_threshold: float
    gaps: Weights | None
    gap_threshold: float
    lexicon: dict[str, tuple[int, ...]]


@dataclass(frozen=True)
class ConfidenceModel:
    """A trained model, as its file holds it.

    The weights in `sentences` predict the `target`. `predicted` and `true` are the target's values
    on held-out folds, from which thresholds for publishing are found.
    """

    setup: Setup
    target: str
    higher_is_better: bool
    sentences: Weights
    tagger: Tagger | None
    predicted: tuple[float, ...]
    true: tuple[float, ...]


@cache_by_file
def read_confidence(path: str) -> ConfidenceModel:
    model = read_model(path, KIND, ConfidenceModel)
    counts = model.tagger.lexicon.values() if model.tagger else ()
    is_whole = all(len(row) == 3 and 0 <= min(row) <= max(row) == row[0] < 2**53 for row in counts)
    if not is_whole or not model.true or len(model.true) != len(model.predicted):
        raise InputError(f"{path} is not as it was written. Train the model again.")
    return model


def write_confidence(path: str, model: ConfidenceModel, validation: object) -> None:
    write_model(path, KIND, model, validation)
