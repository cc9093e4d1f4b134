"""Loading the models that a configuration names, and finding a phrase's translation options."""

import math
from collections.abc import Set
from typing import NamedTuple

import numpy as np

from mtgauge import _core
from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.scores import Array
from mtgauge.smt import moses_ini
from mtgauge.smt.language_model import UNKNOWN, read_arpa
from mtgauge.smt.phrase_table import LOWEST, Phrase, read_phrase_pairs

_NO_REORDERING = [0.0] * 6


class Options(NamedTuple):
    """The translations of one source phrase. The arrays are [translation, feature]."""

    targets: list[Phrase]
    features: Array  # those that need no context
    estimates: Array  # and also each language model's opinion of the words alone
    reorderings: list[list[float]]


class Models:
    """The tables and language models. With a `vocabulary`, only phrases of its words are kept."""

    def __init__(
        self,
        configuration: moses_ini.Configuration,
        vocabulary: Set[str] | None,
        encoding: str | None,
    ) -> None:
        self._configuration = configuration
        self._names = configuration.layout.names
        self._options: dict[Phrase, Options] = {}
        if len(configuration.of_kind(moses_ini.LANGUAGE_MODEL)) > _core.MOST_LANGUAGE_MODELS:
            raise InputError(
                f"The configuration has more language models than the limit of "
                f"{_core.MOST_LANGUAGE_MODELS}. Leave some out."
            )
        self._tables: dict[str, dict[Phrase, list[tuple[Phrase, list[float]]]]] = {}
        for kind in (moses_ini.TABLE, moses_ini.REORDERING):
            table = self._tables[kind] = {}
            for feature in configuration.of_kind(kind):
                pairs = read_phrase_pairs(feature.arguments["path"], feature.size, encoding)
                for source, target, scores in pairs:
                    if vocabulary is None or all(word in vocabulary for word in source):
                        table.setdefault(source, []).append((target, scores))
        self.longest_phrase = max(map(len, self._tables[moses_ini.TABLE]), default=1)
        self.language_models = [
            _language_model(feature, encoding)
            for feature in configuration.of_kind(moses_ini.LANGUAGE_MODEL)
        ]

    def columns(self, kind: str) -> list[int]:
        """Where the features of this kind stand in a vector."""
        names = {feature.name for feature in self._configuration.of_kind(kind)}
        return [column for column, name in enumerate(self._names) if name in names]

    def knows(self, source: Phrase) -> bool:
        return source in self._tables[moses_ini.TABLE]

    def options(self, source: Phrase) -> Options:
        """Give the phrase's translations, or a copy of it as an unknown word if it has none."""
        if source not in self._options:
            self._options[source] = self._new_options(source)
        return self._options[source]

    def _new_options(self, source: Phrase) -> Options:
        entries = self._tables[moses_ini.TABLE].get(source, [])
        targets = [target for target, _ in entries] or [source]
        features = np.zeros((len(targets), len(self._names)))
        if entries:
            features[:, self.columns(moses_ini.TABLE)] = [scores for _, scores in entries]
        else:
            features[:, self.columns(moses_ini.UNKNOWN_WORDS)] = LOWEST
        features[:, self.columns(moses_ini.WORDS)] = [[-len(target)] for target in targets]
        features[:, self.columns(moses_ini.PHRASES)] = 1
        estimates = features.copy()
        estimates[:, self.columns(moses_ini.LANGUAGE_MODEL)] = [
            [model.phrase_score(target) for model in self.language_models] for target in targets
        ]
        turns = dict(self._tables[moses_ini.REORDERING].get(source, []))
        return Options(
            targets, features, estimates, [turns.get(t, _NO_REORDERING) for t in targets]
        )


def _language_model(feature: moses_ini.Feature, encoding: str | None) -> _core.LanguageModel:
    """Load a language model, in natural logarithms as all features are."""
    path = feature.arguments["path"]
    ngrams = read_arpa(path, encoding)
    order = max(map(len, ngrams))
    if int(feature.arguments.get("order", order)) != order:
        warn(f"{path} is of order {order}, which is used, though {feature.name} says otherwise.")
    if (UNKNOWN,) not in ngrams:
        warn(
            f"{path} has no {UNKNOWN}, so as in KenLM an unknown word has a probability of 1e-100."
        )
        ngrams = {**ngrams, (UNKNOWN,): (-100, 0)}
    ten = math.log(10)
    return _core.LanguageModel((words, ten * p, ten * b) for words, (p, b) in ngrams.items())
