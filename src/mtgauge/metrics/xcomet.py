import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.judgments import ErrorSpan, Judgment
from mtgauge.metric import option
from mtgauge.metrics.comet import COMET, XCOMET_CLASS
from mtgauge.metrics.neural_metric import Case, NeuralMetric, Rows, model_card
from mtgauge.scores import Array

if TYPE_CHECKING:
    from mtgauge.neural.runtime import Runtime

_SEVERITIES = ("minor", "major", "critical")


@dataclass(frozen=True, kw_only=True)
class XCOMET(COMET):
    """COMET that also marks the errors; it reads the source, and a reference if there is one.

    A model's row holds the score, the limit if a text was cut, and for each error its start, end,
    severity and confidence. So scoring and annotating share the cache.
    """

    name = "xcomet"
    range = (-math.inf, 1)  # it seldom falls below 0
    needs = ("source",)
    citation = "Guerreiro et al. 2024"
    default_model = model_card(
        name="Unbabel/XCOMET-XL",
        size="14 GB",
        licence="CC-BY-NC-SA-4.0 (no commercial use), and gated",
    )

    model: str = option(default_model["name"], "a checkpoint's Hugging Face name or folder")

    def inputs(self) -> tuple[str, ...]:
        return self.fitted_inputs or self.needs

    def measure(self, cases: Sequence[Case], runtime: "Runtime") -> Rows:
        from mtgauge.neural.xcomet import Tagger

        return runtime.load_once(Tagger, self.files, self.fitted_encoder).tag(cases)

    def all_pairs(self, hypotheses: Sequence[str], contexts: Sequence[Case]) -> tuple[Array, Array]:
        return NeuralMetric.all_pairs(self, hypotheses, contexts)

    def annotate(self, systems: Mapping[str, Sequence[str]], corpus: Corpus) -> Iterator[Judgment]:
        """Yield the marked errors. Of several references, that with the best score gives them."""
        if self.fitted_files is None:
            yield from self.fit(corpus).annotate(systems, corpus)
            return
        groups = {name: self._case_groups([outputs], corpus) for name, outputs in systems.items()}
        cases = [case for own in groups.values() for group in own for case in group]
        rows = dict(zip(cases, self._uneven_rows(cases), strict=True))
        rater = Path(self.files.name).name if self.files.is_local else self.model
        for name, outputs in systems.items():
            found = [[rows[case] for case in group] for group in groups[name]]
            self.flag_cut(outputs, np.array([max(row[1] for row in own) for own in found]))
            for at, (output, own) in enumerate(zip(outputs, found, strict=True)):
                spans = max(own, key=lambda row: row[0])[2:].reshape(-1, 4).tolist()
                yield Judgment(name, at + 1, rater, errors=tuple(_span(output, *s) for s in spans))

    def _score_rows(self, cases: Sequence[Case]) -> Array:
        return np.array([row[:2] for row in self._uneven_rows(cases)])

    def _choose_inputs(self, settings: Mapping[str, object], corpus: Corpus) -> tuple[str, ...]:
        if (kind := settings.get("class_identifier")) != XCOMET_CLASS:
            raise InputError(f"{self.model} is of the class {kind}, and no xCOMET. Use -m comet.")
        if corpus.sources is None:
            raise InputError(f"{self.name} needs the source. Give it with -s (or sources=).")
        return ("source", "reference") if corpus.references else ("source",)


def _span(output: str, start: float, end: float, tag: float, confidence: float) -> ErrorSpan:
    """Make a span, without the space before its first word, which some tokenisers count in."""
    marked = output[int(start) : int(end)]
    first = int(start) + len(marked) - len(marked.lstrip())
    last = first + len(marked.strip())
    return ErrorSpan(
        _SEVERITIES[int(tag) - 1], first, last, omission=first == last,
        comment=f"confidence {confidence:.2f}",
    )  # fmt: skip
