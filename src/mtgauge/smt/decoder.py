"""A sentence's translation options, and the derivations that `cpp/decoder.cpp` finds among them."""

import math
import os
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from mtgauge import _core
from mtgauge.corpus import Texts, text_column
from mtgauge.exceptions import InputError
from mtgauge.feedback import progress
from mtgauge.phrases import format_count
from mtgauge.scores import Array
from mtgauge.scoring.execution import map_in_threads
from mtgauge.smt import moses_ini
from mtgauge.smt.features import Features, Layout, features_from_json
from mtgauge.smt.models import Models
from mtgauge.smt.phrase_table import Phrase, warn_of_other_spaces, words_of

MOST_TRANSLATIONS = 100_000  # of one sentence

# As in Moses.
_TABLE_LIMIT, _STACK, _LONGEST_PHRASE = 20, 200, 20


class Step(NamedTuple):
    """The source words [start, end) and their translation."""

    start: int
    end: int
    words: Phrase


@dataclass(frozen=True)
class Translation:
    """One translation of a sentence, with the phrases and features that gave it.

    `score` is the weighted sum of the `features`. `steps` are the phrases in the order of the
    translation. `vector` has the features' values in one array, and `layout` says which is which.
    """

    text: str
    score: float
    steps: Sequence[Step]
    vector: Array
    layout: Layout

    @property
    def features(self) -> dict[str, list[float]]:
        """The values of each feature, by its name in the moses.ini."""
        return self.layout.grouped(self.vector.tolist())

    @property
    def segmentation(self) -> str:
        """The phrases in Moses's form: `source=target` positions from 0, such as `2-3=0`."""
        spans, written = [], 0
        for start, end, words in self.steps:
            spans.append(f"{_span(start, end)}={_span(written, written + len(words))}")
            written += len(words)
        return " ".join(spans)


class Decoder:
    """A phrase-based translator, loaded from the moses.ini at `path`.

    To save memory, give all the sentences that it will translate as `only_for`. Only the phrases
    made of their words are then kept.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        only_for: Iterable[str] | None = None,
        encoding: str | None = None,
    ) -> None:
        self.configuration = moses_ini.read_ini(os.fspath(path), encoding)
        self._vocabulary = None if only_for is None else {w for s in only_for for w in words_of(s)}
        self._models = Models(self.configuration, self._vocabulary, encoding)

    def with_weights(self, weights: Features) -> Self:
        """Return a decoder with these weights in place of its own. The models are shared."""
        layout = self.configuration.layout
        checked = features_from_json(weights)
        for name, values in checked.items():
            if len(values) != layout.sizes.get(name):
                raise InputError(
                    f"The decoder has no use for {format_count(len(values), 'weight')} of {name}. "
                    f"Its features, with their numbers of values, are: {layout}."
                )
        return self._with(weights={**self.configuration.weights, **checked})

    def with_search(self, *, stack: int | None = None, distortion_limit: int | None = None) -> Self:
        """Return a decoder with another stack size, or distortion limit (-1 for none)."""
        if stack is not None and stack < 1:
            raise InputError(f"A stack cannot hold {stack} hypotheses. Give 1 or more.")
        given = {"stack": stack, "distortion-limit": distortion_limit}
        changed = {title: str(value) for title, value in given.items() if value is not None}
        return self._with(settings={**self.configuration.settings, **changed})

    def decode(
        self,
        sentences: Texts,
        nbest: int = 1,
        *,
        distinct: bool = False,
        workers: int | None = None,
    ) -> Iterator[list[Translation]]:
        """Yield for each tokenised sentence a list of its `nbest` translations, best first.

        Several may have the same text from different phrases, unless `distinct` is set. There may
        be fewer than were asked for. `workers` is the number of threads.
        """
        column = text_column(sentences, "the source")
        check_sentences(column)
        if not 1 <= nbest <= MOST_TRANSLATIONS:
            raise InputError(
                f"Cannot give {nbest:,} translations. Ask for 1 to {MOST_TRANSLATIONS:,}."
            )
        known = self._vocabulary
        if known is not None and not all(known.issuperset(words_of(text)) for text in column):
            raise InputError("The decoder was loaded for other sentences. Leave out only_for.")
        search = _Search(self.configuration, self._models, nbest, distinct)
        for done, translations in enumerate(map_in_threads(search.run, column, workers), 1):
            progress("Decoding", done, len(column))
            yield translations

    def _with(self, **changes: object) -> Self:
        result = copy(self)
        result.configuration = replace(self.configuration, **changes)  # type: ignore[arg-type]
        return result


def check_sentences(sentences: Sequence[str]) -> None:
    warn_of_other_spaces(sentences, "The source")
    for number, sentence in enumerate(sentences, 1):
        if (length := len(words_of(sentence))) > _core.MOST_SOURCE_WORDS:
            raise InputError(
                f"Segment {number} of the source has {length:,} words, over the decoder's limit of "
                f"{_core.MOST_SOURCE_WORDS}. Split the text into sentences, one a line."
            )
        if "|||" in sentence:
            raise InputError(
                f"Segment {number} of the source holds |||, which separates the fields of Moses's "
                "formats. Write each | as &#124;."
            )


class _Search:
    """The decoder under one set of weights."""

    def __init__(
        self, configuration: moses_ini.Configuration, models: Models, count: int, distinct: bool
    ) -> None:
        self._models, self._layout = models, configuration.layout
        self._weights = np.array(self._layout.row(configuration.weights))
        [table], settings = configuration.of_kind(moses_ini.TABLE), configuration.settings
        self._table_limit = int(table.arguments.get("table-limit", _TABLE_LIMIT)) or None
        longest = int(settings.get("max-phrase-length", _LONGEST_PHRASE))
        self._longest = min(longest, models.longest_phrase)
        # The kernel's features, in its order, and which of ours each is.
        self._kernel_columns: list[int] = []
        self._columns: list[int] = []
        for first, kind in (
            (0, moses_ini.DISTORTION),
            (1, moses_ini.REORDERING),
            (7, moses_ini.LANGUAGE_MODEL),
        ):
            self._columns += (columns := models.columns(kind))
            self._kernel_columns += range(first, first + len(columns))
        kernel_weights = np.zeros(7 + _core.MOST_LANGUAGE_MODELS)
        kernel_weights[self._kernel_columns] = self._weights[self._columns]
        threshold = float(settings.get("beam-threshold", 0))
        self._settings = (
            models.language_models,
            kernel_weights.tolist(),
            int(settings.get("distortion-limit", -1)),
            configuration.is_on("early-distortion-cost"),
            int(settings.get("stack", _STACK)),
            -math.log(threshold) if threshold else math.inf,
            count,
            distinct,
        )

    def run(self, sentence: str) -> list[Translation]:
        words = words_of(sentence)
        options, rows = [], []
        for start, end in self._spans(words):
            targets, features, estimates, reorderings = self._models.options(words[start:end])
            scores, promises = (
                (features @ self._weights).tolist(),
                (estimates @ self._weights).tolist(),
            )
            for n in sorted(range(len(targets)), key=lambda n: -promises[n])[: self._table_limit]:
                options.append((start, end, targets[n], scores[n], promises[n], reorderings[n]))
                rows.append(features[n])
        table = np.reshape(rows, (len(rows), len(self._weights)))
        all_steps = [Step(*option[:3]) for option in options]
        translations = []
        for path, in_context in _core.decode(len(words), options, self._settings):
            vector = table.take(path, axis=0).sum(axis=0)
            vector[self._columns] = [in_context[column] for column in self._kernel_columns]
            steps = [all_steps[number] for number in path]
            text = " ".join([word for step in steps for word in step.words])
            translations.append(
                Translation(text, float(vector @ self._weights), steps, vector, self._layout)
            )
        return translations

    def _spans(self, words: Phrase) -> Iterator[tuple[int, int]]:
        """Each single word, known or not, and each longer phrase that is in the table."""
        for start in range(len(words)):
            for end in range(start + 1, min(start + self._longest, len(words)) + 1):
                if end == start + 1 or self._models.knows(words[start:end]):
                    yield start, end


def _span(start: int, end: int) -> str:
    return "" if end == start else str(start) if end == start + 1 else f"{start}-{end - 1}"
