"""The base of the metrics that match stems, synonyms and paraphrases as well as equal words."""

import re
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, filterfalse
from typing import Self

from mtgauge import _core
from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.io.files import expand_home
from mtgauge.io.resources import digest_of_lines
from mtgauge.metric import option
from mtgauge.metrics.language_metric import (
    SYNONYMS_HELP,
    WORDNET_HELP,
    LanguageMetric,
    check_one_thesaurus,
    how_to_get_synonyms,
    read_thesaurus,
)
from mtgauge.metrics.references import fill_references
from mtgauge.metrics.resources import word_lists
from mtgauge.metrics.resources.word_lists import Thesaurus, read_paraphrases
from mtgauge.metrics.word_metric import WordMetric
from mtgauge.phrases import join_names, suggestion
from mtgauge.scores import Array
from mtgauge.text import links
from mtgauge.text.base_forms import snowball_version, stemmer
from mtgauge.text.function_words import function_words
from mtgauge.text.links import STAGES, Link, PhraseMatcher

Words = list[str]

_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
# As Meteor's files are named.
_FILE_NAMES = {
    "cs": "czech", "da": "danish", "de": "german", "en": "english", "es": "spanish",
    "fi": "finnish", "fr": "french", "hu": "hungarian", "it": "italian", "nl": "dutch",
    "no": "norwegian", "pt": "portuguese", "ro": "romanian", "ru": "russian", "sv": "swedish",
    "tr": "turkish",
}  # fmt: skip


@dataclass(frozen=True)
class Matcher:
    """What may match what in one batch. `keys` holds, by stage, each word's stem or senses."""

    keys: Mapping[int, dict[str, str]]
    phrases: PhraseMatcher | None

    def word_links(self, outputs: Sequence[str], references: Sequence[str]) -> list[list[Link]]:
        """For each segment, the links of one stage after another. Spaces separate the words."""
        by_stage = [_core.word_links(outputs, references, k, s) for s, k in self.keys.items()]
        return [list(chain(*found)) for _, *found in zip(outputs, *by_stage, strict=True)]

    def phrase_links(self, hypothesis: Words, reference: Words) -> Iterator[tuple[Link, float]]:
        return self.phrases.links(hypothesis, reference) if self.phrases else iter(())


@dataclass(frozen=True, kw_only=True)
class LexicalMetric(LanguageMetric, WordMetric):
    stages: tuple[str, ...] | None = option(
        None, f"how words may match, out of {', '.join(STAGES)}; by default all that are available"
    )
    resources: str | None = option(None, "a folder with Meteor's word lists and synonym files")
    wordnet: str | None = option(None, WORDNET_HELP)
    synonyms: str | None = option(None, SYNONYMS_HELP)
    paraphrases: str | None = option(None, "a paraphrase table in Meteor's format")

    def __post_init__(self) -> None:
        super().__post_init__()
        for stage in self.stages or ():
            if stage not in STAGES:
                raise InputError(f"{self.name} has no stage {stage!r}. {suggestion(stage, STAGES)}")
        check_one_thesaurus(self.name, self.wordnet, self.synonyms)

    def fit(self, corpus: Corpus) -> Self:
        fitted = super().fit(corpus)
        return replace(fitted, stages=fitted._choose_stages())

    def facts(self) -> Mapping[str, object]:
        facts = dict(super().facts())
        if self.uses("stem"):
            facts["stemmer"] = self._stemmer_name()
        if self.uses("synonym") and self._thesaurus:
            facts["thesaurus"] = self._thesaurus.name
        if self.uses("paraphrase") and self._paraphrase_path:
            facts["paraphrase_table"] = read_paraphrases(self._paraphrase_path).name
        if self._uses_function_words():
            facts["function_words"] = self._function_words[0]
        return facts

    def statistics(self, hypotheses: Sequence[str], corpus: Corpus) -> Array:
        return self.joint_statistics([hypotheses], corpus)[0]

    def joint_statistics(self, outputs: Sequence[Sequence[str]], corpus: Corpus) -> list[Array]:
        if self.stages is None or self.language == "auto":
            raise InputError(f"{self.name} chooses its stages for a corpus. Call its fit() first.")
        systems = list(map(self.split, outputs))
        references = list(map(self.split, fill_references(corpus)))
        matcher = self.matcher([*chain(*systems, *references)])
        return [
            self._join(corpus, [self._rows(words, column, matcher) for column in references])
            for words in systems
        ]

    def uses(self, stage: str) -> bool:
        return stage in (self.stages or ())

    def matcher(self, texts: Sequence[Words]) -> Matcher:
        vocabulary = set(chain.from_iterable(texts))
        keys, phrases = {}, None
        if self.uses("stem") and (stem := self._stemmer()):
            keys[links.STEM] = {word: stem(word) for word in vocabulary}
        if self.uses("synonym") and self._thesaurus:
            keys[links.SYNONYM] = {word: self._thesaurus.senses(word) for word in vocabulary}
        if self.uses("paraphrase") and self._paraphrase_path:
            phrases = PhraseMatcher(read_paraphrases(self._paraphrase_path).within(texts))
        return Matcher(keys, phrases)

    @abstractmethod
    def split(self, texts: Sequence[str]) -> list[Words]:
        """The words as they are matched, in lower case."""

    @abstractmethod
    def _rows(self, outputs: list[Words], references: list[Words], matcher: Matcher) -> Array: ...

    @abstractmethod
    def _join(self, corpus: Corpus, by_reference: Sequence[Array]) -> Array: ...

    @abstractmethod
    def _usual_stages(self) -> Sequence[str]:
        """Name the stages that the original has for this language and these options."""

    @abstractmethod
    def _uses_function_words(self) -> bool: ...

    def _stemmer(self) -> Callable[[str], str] | None:
        return stemmer(self.language)

    def _stemmer_name(self) -> str:
        return f"snowball-{snowball_version()}"

    def _choose_stages(self) -> tuple[str, ...]:
        """Choose the stages. Those that were named must be available; others may be left out."""
        given = {"synonym": self.wordnet or self.synonyms, "paraphrase": self.paraphrases}
        asked = [stage for stage, resource in given.items() if resource]
        for stage in asked if self.stages else ():
            if not self.uses(stage):
                raise InputError(
                    f"{self.name} has a file for the {stage} stage, which stages= leaves out. "
                    "Add the stage, or drop the file."
                )
        wanted = {"exact", *(self.stages or [*self._usual_stages(), *asked])}
        lacking = {stage: why for stage in STAGES if stage in wanted and (why := self._lack(stage))}
        if self.stages and lacking:
            raise InputError(f"{self.name} cannot use all its stages. {' '.join(lacking.values())}")
        stages = tuple(stage for stage in STAGES if stage in wanted and stage not in lacking)
        notes = list(lacking.values())
        if self._uses_function_words() and not self.stages and self.resources is None:
            notes.append(
                "Function words are punctuation and, from wordfreq, the commonest words; for the "
                "original's lists set resources=FOLDER."
                if self.language in function_words()
                else "There is no list of function words, so only punctuation counts as such."
            )
        if notes:
            used = f"the {'stages' if len(stages) > 1 else 'stage'} {join_names(stages)}"
            warn(f"{self.name} uses {used}, for language={self.language}. {' '.join(notes)}")
        return stages

    def _lack(self, stage: str) -> str | None:
        if stage == "stem" and self._stemmer() is None:
            return f"Snowball has no stemmer for {self.language}."
        if stage == "synonym" and self._thesaurus is None:
            return how_to_get_synonyms(self.language)
        if stage == "paraphrase" and self._paraphrase_path is None:
            return "For paraphrases, set paraphrases=FILE."
        return None

    @cached_property
    def _thesaurus(self) -> Thesaurus | None:
        if self.wordnet is None and self.synonyms is None and (path := self._resource("synsets")):
            return word_lists.read_meteor_synonyms(path)
        return read_thesaurus(self.language, self.wordnet, self.synonyms)

    @cached_property
    def _paraphrase_path(self) -> str | None:
        return self.paraphrases or self._find_resource(f"paraphrase-{self.language}.gz")

    @cached_property
    def _function_words(self) -> tuple[str, frozenset[str]]:
        """The list's name, and its words. Without `resources`, all punctuation counts too."""
        if self.resources is None:
            words = function_words().get(self.language, frozenset())
            return f"wordfreq:{digest_of_lines(sorted(words))}" if words else "punctuation", words
        if (path := self._resource("words")) is None:
            raise InputError(
                f"{self.resources} holds no {_FILE_NAMES.get(self.language, self.language)}.words. "
                "Name the folder with Meteor's resources, or leave the option out."
            )
        words = word_lists.read_function_words(path)
        return f"meteor:{digest_of_lines(sorted(words))}", words

    def _function_words_among(self, texts: Iterable[Words]) -> set[str]:
        if not self._uses_function_words():
            return set()
        vocabulary = set(chain.from_iterable(texts))
        marks = filterfalse(_LETTER_OR_DIGIT.search, vocabulary) if self.resources is None else ()
        return {*(vocabulary & self._function_words[1]), *marks}

    def _resource(self, kind: str) -> str | None:
        return self._find_resource(f"{_FILE_NAMES.get(self.language, self.language)}.{kind}")

    def _find_resource(self, name: str) -> str | None:
        """Find a file in `resources`: in the folder itself, or as deep as Meteor's own are."""
        if self.resources is None:
            return None
        folder = expand_home(self.resources)
        if not folder.is_dir():
            raise InputError(f"{folder} is no folder. Name the one with Meteor's resources.")
        found = (path for depth in range(3) for path in sorted(folder.glob("*/" * depth + name)))
        return next(map(str, found), None)
