"""The base of the metrics that read parses, whether spaCy's or the user's."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.metric import current_host, option
from mtgauge.metrics.language_metric import LanguageMetric
from mtgauge.metrics.limits import check_length
from mtgauge.metrics.literature.paper_metric import MOST_WORDS, PaperMetric
from mtgauge.metrics.references import mean_rows
from mtgauge.metrics.resources.parses import (
    ByText,
    Parse,
    Treebank,
    installed_parser,
    join_sentences,
    load_parser,
)
from mtgauge.phrases import segments_named
from mtgauge.scores import Array

_MOST_CHARACTERS = 20 * MOST_WORDS


@dataclass(frozen=True, kw_only=True)
class ParsedMetric(LanguageMetric, PaperMetric):
    extra = "parser"
    reads_relations: ClassVar[bool] = False  # and so must understand their names

    parser: str = option("auto", "a spaCy pipeline's name or folder; auto goes by the language")
    conllu: tuple[str, ...] | None = option(
        None, "CoNLL-U files with parses of the references and outputs, in place of a parser"
    )
    fitted_treebank: Treebank | None = field(default=None, repr=False, compare=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.conllu and self.parser not in ("auto", "none"):
            raise InputError(f"{self.name} takes parses from one place. Drop parser or conllu.")

    def fit(self, corpus: Corpus) -> Self:
        return super().fit(corpus).with_parser(corpus)

    def with_parser(self, corpus: Corpus) -> Self:
        if self.conllu:
            treebank = Treebank(self.conllu)
            check_references(treebank.sentences, corpus, "conllu")
            self._check_labels(treebank.is_universal, self.conllu[0])
            return replace(self, parser="none", fitted_treebank=treebank)
        name = installed_parser(self.name, self.language) if self.parser == "auto" else self.parser
        parser = load_parser(name)
        if parser.language != self.language:
            raise InputError(
                f"The parser {name} is for the language {parser.language!r}, but the target is "
                f"{self.language!r}. Give {self.name} another parser, or set the language with -l."
            )
        self._check_labels(parser.is_universal, name)
        return replace(self, parser=name)

    def facts(self) -> Mapping[str, object]:
        if self.parser == "none" and self.fitted_treebank is None:
            return super().facts()
        return {
            **super().facts(),
            "parses": (self.fitted_treebank or load_parser(self.parser)).name,
        }

    def parses(self, texts: Sequence[str]) -> list[Parse]:
        check_length(self.name, texts, MOST_WORDS, str.split)
        check_length(self.name, texts, _MOST_CHARACTERS)
        if self.fitted_treebank is not None:
            parses = list(
                map(join_sentences, look_up(self.fitted_treebank.sentences, texts, "conllu"))
            )
        elif self.conllu or self.parser == "auto":
            raise InputError(f"{self.name} chooses its parser for a corpus. Call its fit() first.")
        else:
            parses = load_parser(self.parser).parse(texts)
        spaced = [" ".join(w.form for w in parse) for parse in parses if len(parse) > MOST_WORDS]
        check_length(self.name, spaced, MOST_WORDS, str.split)
        return parses

    def _check_labels(self, are_understood: bool, origin: str) -> None:
        if self.reads_relations and not are_understood:
            raise InputError(
                f"{self.name} does not cover the dependency labels of {origin}. Give parses with "
                "the labels of Universal Dependencies, as conllu=FILE."
            )


@dataclass(frozen=True, kw_only=True)
class ParseComparison(ParsedMetric):
    """A metric that scores an output's parse against its references'. A row is `[score, 1]`."""

    @abstractmethod
    def compare(self, outputs: Sequence[Parse], references: Sequence[Sequence[Parse]]) -> Array:
        """The score of each output against its references, as a fraction."""

    def statistics(self, hypotheses: Sequence[str], corpus: Corpus) -> Array:
        return self.joint_statistics([hypotheses], corpus)[0]

    def joint_statistics(self, outputs: Sequence[Sequence[str]], corpus: Corpus) -> list[Array]:
        rows = list(corpus.segment_references())
        texts = [text for row in rows for text in row]
        if self.fitted_treebank is not None:
            for hypotheses in outputs:  # one by one, so that the message can name the system
                look_up(self.fitted_treebank.sentences, hypotheses, "conllu")
        texts += [text for hypotheses in outputs for text in hypotheses]
        parses = dict(zip(texts, self.parses(texts), strict=True))
        references = [[parses[text] for text in row] for row in rows]
        return [mean_rows(self.compare([parses[t] for t in own], references)) for own in outputs]


def look_up(known: ByText[Any], texts: Sequence[str], option_name: str) -> list[list[Any]]:
    """The annotated sentences of each text. A system with a text that has none is refused."""
    found = list(map(known.find, texts))
    if lacking := [position for position, sentences in enumerate(found) if sentences is None]:
        problem = _not_found("{segments}", texts[lacking[0]], option_name)
        current_host.get().flag(problem, texts, lacking, refuse=True)
    return [sentences or [] for sentences in found]


def check_references(known: ByText[Any], corpus: Corpus, option_name: str) -> None:
    for name, column in corpus.references.items():
        if lacking := [n for n, text in enumerate(column) if text and known.find(text) is None]:
            where = f"{segments_named(lacking)} of reference {name}"
            raise InputError(_not_found(where, column[lacking[0]] or "", option_name))


def _not_found(where: str, first: str, option_name: str) -> str:
    return (
        f"The files of {option_name}= do not hold {where}, beginning with {first[:50]!r}. Annotate "
        "the very texts that are scored, and list the file of every reference and system."
    )
