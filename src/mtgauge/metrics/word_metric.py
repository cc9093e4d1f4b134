"""The base of the metrics that count words, and so need a tokeniser that suits the language."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import ClassVar, Self

from mtgauge.corpus import Corpus
from mtgauge.metric import Metric, is_reusable, option
from mtgauge.text.tokenizers import (
    NAMES,
    Tokenizer,
    check_tokenizer_name,
    choose_tokenizer,
    get_tokenizer,
)


@dataclass(frozen=True, kw_only=True)
class WordMetric(Metric):
    usual_tokenizer: ClassVar[str] = "none"  # for languages that are written with spaces

    tokenize: str = option(
        "auto", f"how to split words: auto (by language or script), {', '.join(NAMES)}"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        check_tokenizer_name(self.tokenize)

    @property
    def tokenizer(self) -> Tokenizer:
        return get_tokenizer(self.tokenize)

    def fit(self, corpus: Corpus) -> Self:
        chosen = choose_tokenizer(
            self.name, self.tokenize, self.usual_tokenizer, corpus.target_language, corpus.script
        )
        if not is_reusable(self):
            return replace(self, tokenize=chosen)
        # Checking the options of a copy takes longer than scoring a sentence.
        copies: dict[str, Self] = vars(self).setdefault("_copies", {})
        return copies.get(chosen) or copies.setdefault(chosen, replace(self, tokenize=chosen))

    def facts(self) -> Mapping[str, object]:
        return self.tokenizer.facts

    def words(self, texts: Iterable[str], *, lowercase: bool = False) -> list[list[str]]:
        return list(map(self.tokenizer, map(str.lower, texts) if lowercase else texts))
