"""The base of the metrics that need the target language, and where their synonyms come from."""

from dataclasses import dataclass, replace
from typing import Self

from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.metric import Metric, option
from mtgauge.metrics.resources.word_lists import Thesaurus, read_synonym_list
from mtgauge.metrics.resources.wordnet import find_wordnet, read_wordnet
from mtgauge.text.function_words import guess_language
from mtgauge.text.language import LanguagePair, base_language, parse_language

# A signature lists the options in the order of the fields, so each class declares these two itself.
WORDNET_HELP = "WordNet's folder or zip file; by default it is looked for in the usual places"
SYNONYMS_HELP = "a file with one group of synonyms on each line, to use instead of WordNet"

_LANGUAGE_SAMPLE = 200  # segments


@dataclass(frozen=True, kw_only=True)
class LanguageMetric(Metric):
    """A metric whose `fit` settles the target language."""

    language: str = option(
        "auto", "the code of the target language; auto takes it from -l, or else the references"
    )

    def fit(self, corpus: Corpus) -> Self:
        with_language = replace(self, language=language_of(self.name, self.language, corpus))
        return super(LanguageMetric, with_language).fit(corpus)

    def _learns_from_texts(self, language: LanguagePair | None) -> bool:
        is_guessed = self.language == "auto" and language is None
        return is_guessed or super()._learns_from_texts(language)


def language_of(metric: str, asked: str, corpus: Corpus) -> str:
    if asked != "auto":
        code = base_language(parse_language(asked).target)
    elif corpus.target_language:
        code = corpus.target_language
    elif corpus.script and corpus.script.dominant:
        code = corpus.script.language
    else:
        step = len(corpus) // _LANGUAGE_SAMPLE or 1
        columns = corpus.references.values()
        code = guess_language(text for column in columns for text in column[::step] if text)
        if code != "en":
            warn(f"{metric} uses language={code}, going by the references. -l sets it.")
    return code


def check_one_thesaurus(metric: str, wordnet: str | None, synonyms: str | None) -> None:
    if wordnet is not None and synonyms is not None:
        raise InputError(f"{metric} takes synonyms from one place. Drop wordnet or synonyms.")


def read_thesaurus(language: str, wordnet: str | None, synonyms: str | None) -> Thesaurus | None:
    """Read the list or the WordNet that is named, or else for English any WordNet at hand."""
    if synonyms is not None:
        return read_synonym_list(synonyms)
    place = wordnet or (find_wordnet() if language == "en" else None)
    return read_wordnet(place) if place else None


def how_to_get_synonyms(language: str) -> str:
    fetch = "run `mtgauge wordnet fetch`, or " if language == "en" else ""
    return f"For synonyms, {fetch}set wordnet=FOLDER or synonyms=FILE."
