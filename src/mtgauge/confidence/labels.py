"""People's labels of the outputs: sentence scores, and OK or BAD for words and gaps."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self, TypeVar

import numpy as np

from mtgauge.confidence.posteriors import matches_and_gaps
from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.judgments import Judgments
from mtgauge.metrics.ter import TER
from mtgauge.phrases import format_count, join_names
from mtgauge.scores import Array, Scores
from mtgauge.spec import parse_spec
from mtgauge.text.edits import edit_letters
from mtgauge.text.tokenizers import Tokenizer

T = TypeVar("T")
Words = Sequence[str]

HTER, RATING, BAD_SHARE = "hter", "rating", "share of BAD words"
ERROR_SHARES = (HTER, BAD_SHARE)  # the targets that run from 0 for the best to 1 for the worst


@dataclass(frozen=True, kw_only=True)
class Labels:
    """What is known of the outputs' quality, to train or evaluate a confidence model with.

    Each field maps a system's name to a list with one entry for each segment, and None where there
    is no label. `tags` are True for BAD; an output of n words has n, or 2n + 1 with the gaps.
    Without them, they are derived from the `post_edits`. The score of a sentence is its rating, or
    else its HTER as a fraction, or else its share of BAD words.
    """

    post_edits: Mapping[str, Sequence[str | None]] = field(default_factory=dict)
    tags: Mapping[str, Sequence[Sequence[bool] | None]] = field(default_factory=dict)
    ratings: Mapping[str, Scores | Iterable[float | None]] = field(default_factory=dict)
    hter: Mapping[str, Sequence[float | None]] = field(default_factory=dict)

    def with_judgments(self, judgments: Judgments, scores: Mapping[str, Scores]) -> Self:
        """Return a copy that also has the post-edits and ratings from people's `judgments`.

        If several people edited an output, the first post-edit is used. `scores` are what
        `human_scores` gives for the judgments. They become the ratings, unless they only count
        edits.
        """
        edits: dict[str, list[str | None]] = {}
        for row in reversed(list(judgments.credited())):
            if row.post_edit is not None and row.system in scores:
                if row.system not in edits:
                    edits[row.system] = [None] * len(scores[row.system].rows)
                edits[row.system][int(row.segment) - 1] = row.post_edit
        kind = parse_spec(next(iter(scores.values())).signature).facts["measure"]
        ratings = {} if kind == "post-edit" else scores
        return replace(self, post_edits={**edits, **self.post_edits}, ratings=ratings)


class Truth(NamedTuple):
    """The labels of all systems end to end. 1 is BAD, and NaN is unknown."""

    sentences: Array
    words: Array
    gaps: Array
    target: str
    higher_is_better: bool


def tags_of(output: Words, post_edit: Words) -> list[bool]:
    """Tag the gaps and words of an output in turn, as MLQE-PE does.

    The alignment ignores case, but a word in another case is BAD.
    """
    letters = edit_letters([word.lower() for word in output], [word.lower() for word in post_edit])
    _, gaps = matches_and_gaps(letters)
    tags, ours, theirs = [gaps[0]], iter(zip(output, gaps[1:], strict=True)), iter(post_edit)
    for letter in letters:
        partner = None if letter == "I" else next(theirs)
        if letter != "D":
            word, gap = next(ours)
            tags += [word != partner, gap]
    return tags


def hter_of(outputs: Sequence[Words], post_edits: Sequence[Words]) -> Array:
    """Compute each output's HTER as a fraction that is at most 1, as MLQE-PE does."""
    metric, corpus = TER(tokenize="none"), Corpus(list(map(" ".join, post_edits)))
    rows = metric.statistics(list(map(" ".join, outputs)), corpus)
    return np.minimum(metric.segment_scores(np.asarray(rows, dtype=float)) / 100, 1)


def truth_of(labels: Labels, words: Mapping[str, Sequence[Words]], tokenizer: Tokenizer) -> Truth:
    ratings = {
        name: given if isinstance(given, Scores) else Scores.from_values(RATING, given)
        for name, given in labels.ratings.items()
    }
    outputs = [sentence for column in words.values() for sentence in column]
    edits = [
        None if text is None else tokenizer(text)
        for text in concatenate(labels.post_edits, words, "post-edit")
    ]
    tags = [
        tags_of(output, edit) if given is None and edit is not None else given
        for output, edit, given in zip(
            outputs, edits, concatenate(labels.tags, words, "tag line"), strict=True
        )
    ]
    of_words, of_gaps = split_tags(tags, words)
    if ratings:
        values = concatenate(
            {name: given.segments for name, given in ratings.items()}, words, RATING
        )
        is_higher = next(iter(ratings.values())).reduction.higher_is_better
        return Truth(np.array(values, dtype=float), of_words, of_gaps, RATING, is_higher)
    if labels.hter or labels.post_edits:
        hter = np.array(concatenate(labels.hter, words, "HTER"), dtype=float)
        if np.nan_to_num(hter).min() < 0 or np.mean(hter > 2) > 0.5:
            raise InputError("HTER must be a fraction, such as 0.25. Divide per cent by 100.")
        edited = {n: e for n, e in enumerate(edits) if e is not None and np.isnan(hter[n])}
        hter[list(edited)] = hter_of([outputs[n] for n in edited], list(edited.values()))
        return Truth(hter, of_words, of_gaps, HTER, False)
    if not labels.tags:
        raise InputError("Nothing says how good the outputs are. Give post-edits, ratings or tags.")
    edges = np.cumsum(list(map(len, outputs)))[:-1]
    shares = [part.mean() if len(part) else np.nan for part in np.split(of_words, edges)]
    return Truth(np.array(shares), of_words, of_gaps, BAD_SHARE, False)


def split_tags(
    tags: Sequence[Sequence[bool] | None], words: Mapping[str, Sequence[Words]]
) -> tuple[Array, Array]:
    """Separate the tags of words from those of gaps, each for all systems end to end."""
    places = ((name, n, len(w)) for name, column in words.items() for n, w in enumerate(column, 1))
    of_words: list[float] = []
    of_gaps: list[float] = []
    for given, (name, number, count) in zip(tags, places, strict=True):
        row: Sequence[float] = [np.nan] * count if given is None else given
        if len(row) not in (count, 2 * count + 1):
            raise InputError(
                f"Segment {number} of {name} has {format_count(count, 'word')}, but "
                f"{format_count(len(row), 'tag')}. Give {count}, or {2 * count + 1} with the gaps."
            )
        of_words += row if len(row) == count else row[1::2]
        of_gaps += [np.nan] * (count + 1) if len(row) == count else row[::2]
    return np.array(of_words, dtype=float), np.array(of_gaps, dtype=float)


def concatenate(
    by_system: Mapping[str, Sequence[T | None]], words: Mapping[str, Sequence[Words]], what: str
) -> list[T | None]:
    """Join the systems' entries end to end, in the order of `words`, and check their numbers."""
    if by_system and not by_system.keys() & words.keys():
        raise InputError(
            f"The {what}s are of {join_names(by_system)}, but the systems are {join_names(words)}. "
            "Use the same names for both; NAME=FILE names a file."
        )
    if surplus := [name for name in by_system if name not in words]:
        warn(f"The {what}s of {join_names(surplus)} are left out: no such system was given.")
    if by_system and (lacking := [name for name in words if name not in by_system]):
        warn(f"There are no {what}s of {join_names(lacking)}.")
    values: list[T | None] = []
    for name, column in words.items():
        values += one_each(by_system.get(name, [None] * len(column)), len(column), name, what)
    return values


def one_each(values: Sequence[T], segments: int, system: str, what: str) -> Sequence[T]:
    if len(values) != segments:
        raise InputError(
            f"{system} has {format_count(segments, 'segment')}, but "
            f"{format_count(len(values), what)}. Give one for each."
        )
    return values
