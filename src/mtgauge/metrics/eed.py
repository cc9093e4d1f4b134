import re
from collections.abc import Sequence
from dataclasses import dataclass

from mtgauge import _core
from mtgauge.corpus import Corpus
from mtgauge.metric import Metric, option
from mtgauge.metrics.limits import check_length
from mtgauge.metrics.references import best_rows, fill_references, mean_rows
from mtgauge.scores import Array

_MOST_CHARACTERS = 20_000

_IN_NUMBER = re.compile(r"(\d) ([.,]) (\d)")
# In the original the full stop is not escaped, so whatever follows the title turns into one.
_AFTER_TITLE = re.compile(r"(Dr|Jr|Prof|Rev|Gen|Mr|Mt|Mrs|Ms) .")
_ABBREVIATIONS = {"e . g .": "e.g.", "i . e .": "i.e.", "U . S .": "U.S."}


@dataclass(frozen=True, kw_only=True)
class EED(Metric):
    """Character edits, with jumps at spaces and a penalty for uneven coverage.

    The mean over segments, each against the reference that suits it best. Even the reference
    itself scores a little above 0.
    """

    name = "eed"
    range = (0, 100)
    higher_is_better = False
    citation = "Stanchev, Wang and Ney 2019"
    checked_against = "the authors' Python function; their compiled one rounds differently"
    releases_gil = True

    lowercase: bool = option(False, "ignore case")

    def statistics(self, hypotheses: Sequence[str], corpus: Corpus) -> Array:
        outputs = self._prepare(hypotheses)
        distances = [
            _core.eed(outputs, self._prepare(column))[:, 0] for column in fill_references(corpus)
        ]
        return best_rows(self, corpus, list(map(mean_rows, distances)))

    def _prepare(self, column: Sequence[str]) -> list[str]:
        check_length(self.name, column, _MOST_CHARACTERS)
        return [_space_out(text.lower() if self.lowercase else text) for text in column]


def _space_out(text: str) -> str:
    text = text.rstrip()
    for mark in ".!?,":
        text = text.replace(mark, f" {mark}")
    indent = " " if text[:1].isspace() else ""
    text = _IN_NUMBER.sub(r"\1\2\3", indent + " ".join(text.split()))
    text = _AFTER_TITLE.sub(r"\1.", text)
    for spaced, joined in _ABBREVIATIONS.items():
        text = text.replace(spaced, joined)
    return f" {text} "
