"""The judge as a metric: from segments to questions, and from answers to scores and marks."""

import json
import math
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import median
from typing import NamedTuple, Self

import numpy as np

from mtgauge.analysis.glossary import read_glossary
from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.feedback import note
from mtgauge.human.weights import Weights, parse_weights
from mtgauge.io.lines import read_lines
from mtgauge.io.options import ReadOptions
from mtgauge.io.resources import digest
from mtgauge.judge.answers import Answer, locate
from mtgauge.judge.asking import SAMPLING_TEMPERATURE, Inquiry, Question, Settings
from mtgauge.judge.prompts import FIELDS, Prompt, write_prompt
from mtgauge.judge.segments import Context, View
from mtgauge.judge.server import OPTIONAL
from mtgauge.judgments import ErrorSpan, Judgment
from mtgauge.metric import Metric, option
from mtgauge.phrases import format_count, suggestion
from mtgauge.scores import Array
from mtgauge.text.language import LanguagePair

_OUR_FIELDS = ("model", "messages", "stream", "n", *OPTIONAL)


class _Fitted(NamedTuple):
    prompt: Prompt
    view: View


@dataclass(frozen=True, kw_only=True)
class Judge(Metric):
    """A large language model's judgment, with the errors marked. It sends the texts to a server.

    The server is that of OPENAI_BASE_URL, and its key OPENAI_API_KEY. By mqm the score is minus the
    weight of the errors; by esa and da it is the model's own, from 0 to 100. A row is `[score, 1]`,
    and NaN where the model gave no usable answer.
    """

    name = "judge"
    range = (-math.inf, 100)
    needs = ("source",)
    costly = True
    extra = "judge"
    citation = "after Kocmi and Federmann 2023, with mtgauge's own prompts"
    checked_against = "nothing: how well our prompts agree with people is unmeasured"

    model: str = option("", "the model's name on the server of OPENAI_BASE_URL; it is required")
    protocol: str = option(
        "mqm",
        "whether the model marks errors, marks and scores, or only scores",
        choices=tuple(FIELDS),
    )
    samples: int = option(
        1, "how often to ask about an output; the median counts", between=(1, 100)
    )
    reference: bool | None = option(None, "show the reference; by default true, if there is one")
    context: int = option(0, "how many source segments to show on either side", between=(0, 1000))
    glossary: str | None = option(None, "a glossary, whose terms in the segment are shown")
    instructions: str | None = option(None, "your own rules, as a text or a file")
    prompt: str | None = option(None, "a file that replaces our description of the task")
    weights: tuple[str, ...] = option((), "what errors cost under mqm, as in [major=10,omission=3]")
    temperature: float | None = option(
        None, f"the temperature; by default 0 at first, then {SAMPLING_TEMPERATURE}", between=(0, 2)
    )
    max_tokens: int | None = option(
        None, "the longest answer; it is doubled if one is cut off", between=(1, 1e9)
    )
    retries: int = option(2, "how often to ask again after an unusable answer", between=(0, 10))
    omit: tuple[str, ...] = option((), "request fields to leave out, as in [response_format]")
    send: tuple[str, ...] = option((), "request fields to add, as in [reasoning_effort=low,seed=1]")
    fitted: _Fitted | None = field(default=None, repr=False, compare=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.model.strip():
            raise InputError(
                "judge has no default model. Name one that your server has: -m judge:model=NAME."
            )
        if unknown := [name for name in self.omit if name not in OPTIONAL]:
            raise InputError(
                f"judge cannot omit {unknown[0]!r}. {suggestion(unknown[0], OPTIONAL)}"
            )
        if self.weights and self.protocol != "mqm":
            raise InputError(
                f"judge:weights is for mqm. By {self.protocol} the model scores itself."
            )
        self._weights()  # both now, so that a mistake shows before anything is paid for
        self._settings()
        object.__setattr__(self, "range", (-math.inf, 0) if self.protocol == "mqm" else (0, 100))

    def inputs(self) -> tuple[str, ...]:
        if self.fitted:
            return self.fitted.view.inputs
        needs_source = self.reference is False or self.context or self.glossary
        return ("source",) * bool(needs_source) + ("reference",) * bool(self.reference)

    def fit(self, corpus: Corpus) -> Self:
        has_reference = bool(corpus.references) and self.reference is not False
        inputs = ("source",) * (corpus.sources is not None) + ("reference",) * has_reference
        if not inputs or not {*self.inputs()} <= {*inputs}:
            raise InputError("judge needs the source or a reference. Give it with -s or -r.")
        if self.fitted and self.fitted.view.covers(corpus, inputs):
            return self
        pair = corpus.language or (None, None)
        terms = read_glossary(self.glossary, ReadOptions()).terms(*pair) if self.glossary else ()
        context = None
        if self.context:
            context = Context(self.context, list(corpus.sources or ()), corpus.documents)
            if corpus.documents is None:
                note("No documents are given, so judge takes the context from the lines around.")
        if corpus.sources is None:
            note(
                "judge is shown no source, so it goes by the reference alone. -s gives the source."
            )
        if corpus.language is None and not has_reference:
            note("judge is not told the target language. With -l it can notice a wrong one.")
        view = View(inputs, corpus.language, terms, context)
        own = (self.prompt, _read_text(self.prompt)) if self.prompt else None
        prompt = write_prompt(self.protocol, view.placeholders, own, self._instructions())
        return replace(self, reference=has_reference, fitted=_Fitted(prompt, view))

    def _learns_from_texts(self, language: LanguagePair | None) -> bool:
        return bool(self.context)

    def facts(self) -> Mapping[str, object]:
        if self.fitted is None:
            return {}
        prompt, view = self.fitted
        wording = json.dumps([prompt.system, prompt.template, view.terms])
        named = {"language": ":".join(filter(None, view.language))} if view.language else {}
        return {"prompt_hash": digest([wording.encode()]), "inputs": view.inputs, **named}

    def statistics(self, hypotheses: Sequence[str], corpus: Corpus) -> Array:
        return self.joint_statistics([hypotheses], corpus)[0]

    def joint_statistics(self, outputs: Sequence[Sequence[str]], corpus: Corpus) -> list[Array]:
        weights = self._weights()
        scores = [
            median(_score(answer, weights) for answer in answers) if answers else math.nan
            for answers in self._answers(outputs, corpus)
        ]
        rows = np.column_stack([scores, np.ones(len(scores))])
        return list(rows.reshape(len(outputs), len(corpus), 2))

    def pairwise(
        self, hypotheses: Sequence[str], references: Sequence[str], source: str | None = None
    ) -> Array:
        if self.context:
            raise InputError("Candidates have no document. Leave out judge's context.")
        sources = None if source is None else [source] * len(references)
        outputs = [[hypothesis] * len(references) for hypothesis in hypotheses]
        if not (hypotheses and references):
            return np.empty((len(hypotheses), len(references)))
        return np.array(self.joint_statistics(outputs, Corpus(references, sources=sources)))[..., 0]

    def annotate(self, systems: Mapping[str, Sequence[str]], corpus: Corpus) -> Iterator[Judgment]:
        """Yield the judgments. Of several samples, the one nearest their median gives the marks."""
        weights, unplaced = self._weights(), 0
        found = iter(self._answers(list(systems.values()), corpus))
        for system, hypotheses in systems.items():
            for at, (output, answers) in enumerate(zip(hypotheses, found, strict=False)):
                if not answers:
                    continue
                middle = median(_score(answer, weights) for answer in answers)
                quotes, _ = min(answers, key=lambda answer: abs(_score(answer, weights) - middle))
                source = corpus.sources[at] if corpus.sources else None
                errors = None if quotes is None else locate(quotes, output, source)
                unplaced += sum(bool(span.comment) for span in errors or ())
                score = None if self.protocol == "mqm" else middle
                yield Judgment(system, at + 1, self.model, score=score, errors=errors)
        if unplaced:
            note(
                f"The words that {self.model} quotes for {format_count(unplaced, 'error')} are not "
                "in the texts. Such an error counts, but has no place."
            )

    def _count_requests(self, outputs: Sequence[Sequence[str]], corpus: Corpus) -> None:
        self._inquiry(outputs, corpus).estimate()

    def _asks_server(self) -> bool:
        return True

    def _answers(self, outputs: Sequence[Sequence[str]], corpus: Corpus) -> list[list[Answer]]:
        """Return the usable answers about each output, system by system."""
        answers, step = self._inquiry(outputs, corpus).answers(), self.samples
        return [list(filter(None, answers[n : n + step])) for n in range(0, len(answers), step)]

    def _inquiry(self, outputs: Sequence[Sequence[str]], corpus: Corpus) -> Inquiry:
        fitted = self.fitted
        if fitted is None:
            return self.fit(corpus)._inquiry(outputs, corpus)
        segments, questions = list(fitted.view.show(corpus)), []
        for hypotheses in outputs:
            for output, (shown, texts) in zip(hypotheses, segments, strict=True):
                messages = fitted.prompt.messages({**shown, "translation": output})
                questions += [Question(messages, n, [output, *texts]) for n in range(self.samples)]
        return Inquiry(self._settings(), questions)

    def _settings(self) -> Settings:
        return Settings(
            *(self.model, self.protocol, self.temperature, self.max_tokens, self.retries),
            omit=self.omit,
            fields=dict(map(_parse_field, self.send)),
        )

    def _weights(self) -> Weights:
        return Weights(parse_weights(self.weights, "judge:weights"))

    def _instructions(self) -> str | None:
        text = self.instructions or ""
        # A mistyped name must not be sent as the instructions.
        looks_like_file = " " not in text and text.endswith((".txt", ".md"))
        return _read_text(text) if looks_like_file or os.path.isfile(text) else text  # noqa: PTH113


def _score(answer: Answer, weights: Weights) -> float:
    if answer.score is not None:
        return answer.score
    errors = (ErrorSpan(error.severity, category=error.category) for error in answer.errors or ())
    return 0 - math.fsum(map(weights, errors))  # a minus sign would make -0.0


def _read_text(path: str) -> str:
    if not (text := "\n".join(read_lines(path)).strip()):
        raise InputError(f"{path} is empty. Write in it what the judge should do.")
    return text


def _parse_field(setting: str) -> tuple[str, object]:
    """Read NAME=VALUE, where the value is JSON or else a text."""
    name, equals, value = map(str.strip, setting.partition("="))
    if not (name and equals) or name in _OUR_FIELDS:
        raise InputError(
            f"judge cannot send {setting!r}. Write NAME=VALUE, for a field that is none of "
            f"{', '.join(_OUR_FIELDS)}."
        )
    try:
        return name, json.loads(value, parse_constant=str)
    except ValueError:
        return name, value
