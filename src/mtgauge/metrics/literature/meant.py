import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.io.resources import digest_of_lines
from mtgauge.metric import current_host, option
from mtgauge.metrics.limits import check_length
from mtgauge.metrics.literature.encoder_metric import EncoderMetric
from mtgauge.metrics.literature.paper_metric import MOST_WORDS, f_score
from mtgauge.metrics.literature.parsed_metric import ParsedMetric, check_references, look_up
from mtgauge.metrics.neural_metric import Case
from mtgauge.metrics.references import mean_rows
from mtgauge.metrics.resources.frames import (
    PREDICATE,
    Frame,
    FrameBank,
    Framed,
    JudgedFrame,
    RoleJudgments,
    Span,
    frames_of,
)
from mtgauge.phrases import suggestion
from mtgauge.scores import Array
from mtgauge.text.language import LanguagePair

if TYPE_CHECKING:
    from mtgauge.neural.runtime import Runtime

_PREDICATE_COUNT = 0.25
_READ_AT_ONCE = 4096  # segments


class _Weights:
    """The weights of words, by their rarity in the references, and of roles, by their frequency."""

    def __init__(self) -> None:
        self._references = 0
        self._holders: Counter[str] = Counter()
        self._roles: Counter[str] = Counter()

    def add(self, reference: Framed) -> None:
        self._references += 1
        self._holders.update({word.lower() for word in reference.words})
        for frame in reference.frames:
            self._roles.update([PREDICATE, *(role for role, _ in frame.fillers)])

    def of_words(self, words: Sequence[str]) -> Array:
        holders = np.array([self._holders[word.lower()] for word in words])
        weights: Array = np.log2(1 + (self._references + 1) / (holders + 1))
        return weights

    def of_role(self, role: str) -> float:
        return 1 + self._roles[role] * (_PREDICATE_COUNT if role == PREDICATE else 1)

    def digest(self) -> str:
        counts = self._references, sorted(self._holders.items()), sorted(self._roles.items())
        return digest_of_lines(map(repr, counts))


@dataclass(frozen=True, kw_only=True)
class MEANT(ParsedMetric, EncoderMetric):
    """Whether the output still says who did what to whom, as people or an encoder judge it.

    A row is `[score, 1]`.
    """

    name = "meant"
    extra = "neural,parser"
    citation = "after Lo and Wu 2011; automatic, after Lo 2017"
    reads_relations = True
    our_choices = (
        "The human form follows the paper's formula, in which a matched predicate earns its "
        "weight, and not the paper's example. All roles weigh alike unless set.",
        "The automatic form follows YiSi, its successor, as MEANT 2.0's paper was not available.",
        "Words are compared by an encoder's vectors in context, not word2vec's. A negative cosine "
        "counts as 0.",
        "Without a file of frames, roles are read off the dependency parse, which is cruder than "
        "a role labeller: all adjuncts are one class.",
        "If either side has no frame, the whole texts' similarity alone counts. Of several "
        "references, the best counts.",
    )

    frames: tuple[str, ...] | None = option(None, "files of semantic roles, in place of a parser")
    order: int = option(
        2, "the length of the n-grams by which phrases are compared", between=(1, 10)
    )
    alpha: float | None = option(
        None, "the weight of recall; by default 1, or 0.5 with judgments", between=(0, 1)
    )
    beta: float = option(0.1, "the weight of the frames beside the whole text", between=(0, 1))
    judgments: str | None = option(None, "a table of role judgments, for the human form")
    partial: float = option(
        0.5, "what a partly correct filler earns in the human form", between=(0, 1)
    )
    weights: tuple[str, ...] | None = option(
        None, "the roles' weights in the human form, as in [predicate=2,agent=1]"
    )
    fitted_frames: FrameBank | None = field(default=None, repr=False, compare=False)
    fitted_judgments: RoleJudgments | None = field(default=None, repr=False, compare=False)
    fitted_weights: _Weights | None = field(default=None, repr=False, compare=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        has_parser = self.parser not in ("auto", "none")
        if sum(map(bool, [self.judgments, self.frames, self.conllu or has_parser])) > 1:
            raise InputError("meant takes one of judgments, frames, conllu and parser. Keep one.")
        if self.weights and not self.judgments:
            raise InputError("meant:weights is for the human form. Add judgments=FILE.")
        if self.alpha is None:
            object.__setattr__(self, "alpha", 0.5 if self.judgments else 1.0)

    def _runs_model(self) -> bool:
        return self.judgments is None

    def fit(self, corpus: Corpus) -> Self:
        if self.judgments is not None:
            table = RoleJudgments(self.judgments)
            return replace(self, model="none", parser="none", fitted_judgments=table)
        fitted, weights = super().fit(corpus), _Weights()
        for start in range(0, len(corpus), _READ_AT_ONCE):
            rows = corpus[start : start + _READ_AT_ONCE].segment_references()
            for reference in fitted._find_frames([text for row in rows for text in row]):
                weights.add(reference)
        return replace(fitted, fitted_weights=weights)

    def _learns_from_texts(self, language: LanguagePair | None) -> bool:
        return self.judgments is None

    def with_parser(self, corpus: Corpus) -> Self:
        if not self.frames:
            return super().with_parser(corpus)
        bank = FrameBank(self.frames)
        check_references(bank.sentences, corpus, "frames")
        return replace(self, parser="none", fitted_frames=bank)

    def facts(self) -> Mapping[str, object]:
        facts = {**super().facts(), "form": "automatic" if self._runs_model() else "human"}
        if self.fitted_judgments:
            facts["table"] = self.fitted_judgments.name
        if self.fitted_frames:
            facts["roles"] = self.fitted_frames.name
        if self.fitted_weights:
            facts["idf"] = self.fitted_weights.digest()
        return facts

    def joint_statistics(self, outputs: Sequence[Sequence[str]], corpus: Corpus) -> list[Array]:
        if self.fitted_judgments is not None:
            return [self._by_people(self.fitted_judgments, own, corpus) for own in outputs]
        if self.fitted_weights is None:
            return self.fit(corpus).joint_statistics(outputs, corpus)
        for hypotheses in outputs if self.frames or self.conllu else ():
            self._find_frames(hypotheses)  # so that a missing text is named with its system
        return super().joint_statistics(outputs, corpus)

    def measure(self, cases: Sequence[Case], runtime: "Runtime") -> Array:
        texts = list(dict.fromkeys(text for case in cases for text in case))
        framed = dict(zip(texts, self._find_frames(texts), strict=True))
        encoded = self.encode((text.words for text in framed.values()), runtime)
        rows = []
        for output, reference in ((framed[h], framed[r]) for h, r in cases):
            (ours, limit), (theirs, goal_limit) = encoded[output.words], encoded[reference.words]
            cosines = np.clip(ours @ theirs.T, 0, 1).astype(float)
            rows.append([100 * self._score(output, reference, cosines), max(limit, goal_limit)])
        return np.array(rows)

    def _find_frames(self, texts: Sequence[str]) -> list[Framed]:
        if self.fitted_frames is None:
            return list(map(frames_of, self.parses(texts)))
        check_length(self.name, texts, MOST_WORDS, str.split)
        return list(map(Framed.concatenate, look_up(self.fitted_frames.sentences, texts, "frames")))

    def _score(self, output: Framed, reference: Framed, cosines: Array) -> float:
        weights = self.fitted_weights or _Weights()
        of_words = weights.of_words(output.words), weights.of_words(reference.words)
        similarity = Similarity(cosines, *of_words, self.order)
        mixed = np.array(similarity.of_phrases(*map(range, cosines.shape)))
        if output.frames and reference.frames:
            of_frames = similarity.of_frames(output.frames, reference.frames, weights.of_role)
            mixed += self.beta * (of_frames - mixed)
        return self._f_score(*mixed)

    def _by_people(self, table: RoleJudgments, hypotheses: Sequence[str], corpus: Corpus) -> Array:
        weights = dict(_weight(setting, table) for setting in self.weights or ())
        scores, lacking = [], []
        for position, references in enumerate(corpus.segment_references()):
            found = [own for goal in references if (own := table.find(hypotheses[position], goal))]
            if not found and hypotheses[position].strip():
                lacking.append(position)
            pairs = (_score_judged(frames, weights, self.partial) for frames in found)
            scores.append(max((self._f_score(*pair) for pair in pairs), default=0.0))
        if lacking:
            problem = (
                f"{self.judgments} has no row for {{segments}}. Its columns output and reference "
                "must hold the very texts that are scored. Judge these, or leave them out."
            )
            current_host.get().flag(problem, hypotheses, lacking, refuse=True)
        return mean_rows(scores)

    def _f_score(self, precision: float, recall: float) -> float:
        return min(f_score(precision, recall, self.alpha or 0.0), 1.0)


def _weight(setting: str, table: RoleJudgments) -> tuple[str, float]:
    role, _, written = map(str.strip, setting.lower().partition("="))
    if role not in table.roles:
        raise InputError(
            f"The judgments have no role {role!r}. {suggestion(role, sorted(table.roles))}"
        )
    try:
        weight = float(written)
    except ValueError:
        weight = math.nan
    if not 0 <= weight < math.inf:
        raise InputError(f"meant cannot use the weight {setting!r}. Give 0 or more, as {role}=2.")
    return role, weight


# MEANT's arithmetic: from people's verdicts on role fillers, or from the similarity of words.

Pair = tuple[float, float]
"""A precision and a recall."""


def _score_judged(
    frames: Sequence[JudgedFrame], weights: Mapping[str, float], partial: float
) -> Pair:
    """Compute precision and recall from people's verdicts. A role that `weights` lacks weighs 1."""
    credits = {"correct": 1.0, "partial": partial}

    def side(absent: str) -> float:
        earned = 0.0
        for verdict, fillers in frames:
            own = [(weights.get(role, 1.0), v) for role, v in [(PREDICATE, verdict), *fillers]]
            total = sum(weight for weight, v in own if v != absent)
            if verdict == "correct" and total:
                earned += sum(weight * credits.get(v, 0.0) for weight, v in own) / total
        return earned / max(sum(frame.predicate != absent for frame in frames), 1)

    return side("missing"), side("extra")


@dataclass(frozen=True)
class Similarity:
    """Compares parts of two texts. `cosines` is [output word, reference word], from 0 to 1."""

    cosines: Array
    weights: Array
    goal_weights: Array
    order: int

    def of_phrases(self, span: Span, goal: Span) -> Pair:
        """Compare two phrases. Each n-gram takes its most similar one, weighted by its words."""
        if not (order := min(self.order, len(span), len(goal))):
            return 0.0, 0.0
        cosines = self.cosines[np.ix_(span, goal)]
        return (
            _best_ngrams(cosines, self.weights[list(span)], order),
            _best_ngrams(cosines.T, self.goal_weights[list(goal)], order),
        )

    def of_frames(
        self, ours: Sequence[Frame], theirs: Sequence[Frame], weight: Callable[[str], float]
    ) -> Pair:
        """The precision and recall of an output's frames against a reference's.

        Frames are paired by their predicates, and count by the words that they cover.
        """
        predicates = [[frame.predicate for frame in side] for side in (ours, theirs)]
        earned = np.zeros(2)
        for i, j, of_predicates in self._pair_spans(*predicates):
            frames = ours[i], theirs[j]
            credit = weight(PREDICATE) * of_predicates
            for role in dict(ours[i].fillers):
                fillers = ([span for r, span in frame.fillers if r == role] for frame in frames)
                credit += weight(role) * sum(pair for *_, pair in self._pair_spans(*fillers))
            totals = [weight(PREDICATE) + sum(weight(r) for r, _ in f.fillers) for f in frames]
            earned += credit / totals * [frame.coverage for frame in frames]
        precision, recall = earned / [sum(f.coverage for f in side) for side in (ours, theirs)]
        return precision, recall

    def _pair_spans(
        self, spans: Sequence[Span], goals: Sequence[Span]
    ) -> list[tuple[int, int, Array]]:
        """The one-to-one pairs with the highest sum of precision and recall, with those two."""
        from scipy.optimize import linear_sum_assignment

        if not goals:
            return []
        table = np.array([[self.of_phrases(span, goal) for goal in goals] for span in spans])
        chosen = linear_sum_assignment(table.sum(axis=-1), maximize=True)
        return [(i, j, table[i, j]) for i, j in zip(*chosen, strict=True)]


def _best_ngrams(cosines: Array, weights: Array, order: int) -> float:
    rows, columns = (size - order + 1 for size in cosines.shape)
    weighted = cosines * weights[:, None]
    sums = np.sum([weighted[n : n + rows, n : n + columns] for n in range(order)], axis=0)
    return float(
        sums.max(axis=1).sum() / math.fsum(weights[n : n + rows].sum() for n in range(order))
    )
