"""Lining up people's and metrics' scores of the same outputs."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mtgauge.corpus import Corpus, Texts, output_columns
from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.human.measures import preferences
from mtgauge.human.scores import LABEL, human_scores
from mtgauge.judgments import Judgments
from mtgauge.metric import Metric
from mtgauge.phrases import format_count, join_names, segments_named
from mtgauge.scores import Array, Scores, ScoresByMetric, document_labels
from mtgauge.scoring import Execution
from mtgauge.scoring.external_scores import OutsideScores, all_scores, documents_in
from mtgauge.spec import parse_spec
from mtgauge.stats.pair_agreement import Pairs

_MOST_PAIRS = 50_000_000
_ENOUGH_SEGMENTS = 100


class Gold(NamedTuple):
    """People's scores by system. Where they ranked outputs, `preferences` has each comparison:
    the segment (from 1), two systems, and 1, 0 or -1 as the first was better, equal or worse.

    `sources` are those that the judgments quote, by segment.
    """

    scores: Mapping[str, Scores]
    preferences: Iterable[tuple[int, str, str, int]] | None = None
    sources: Mapping[int, str] | None = None

    @property
    def example(self) -> Scores:
        """One system's scores, from which to read what all share, such as the direction."""
        return next(iter(self.scores.values()))


@dataclass(frozen=True)
class Panel:
    """People's and metrics' scores of the same outputs, as arrays [system, segment].

    All are turned so that higher is better, and NaN is missing. `human` keeps only the outputs that
    every metric has scored. `lengths` count the words of each segment, and `units` number what is
    resampled: its document, or the segment itself.
    """

    systems: Sequence[str]
    human: Array
    metrics: Mapping[str, Array]
    lengths: Array | None
    units: NDArray[np.intp]
    gold: Gold
    scores: ScoresByMetric

    @cached_property
    def rated(self) -> NDArray[np.bool_]:
        return ~np.isnan(self.human)

    @property
    def outputs(self) -> int:
        return int(self.rated.sum())

    @property
    def segments(self) -> int:
        return int(self.rated.any(axis=0).sum())

    @cached_property
    def pairs(self) -> Pairs:
        """The comparisons that people made, or else those that their scores imply."""
        systems, segments = self.human.shape
        if systems * (systems - 1) // 2 * segments > _MOST_PAIRS:
            raise InputError(
                f"{systems:,} systems and {segments:,} segments give more pairs of outputs than "
                f"the limit of {_MOST_PAIRS:,}. Leave some systems out."
            )
        if self.gold.preferences is None:
            return Pairs.among(self.human)
        row = {name: n for n, name in enumerate(self.systems)}
        found = [
            (segment - 1, row[a], row[b], lead)
            for segment, a, b, lead in self.gold.preferences
            if a in row and b in row and a != b
        ]
        segment, first, second, lead = np.array(found, dtype=np.intp).reshape(-1, 4).T
        pairs = Pairs(segment, first, second, lead.astype(float))
        return pairs.where(~np.isnan(pairs.differences(self.human)))

    @property
    def has_rivals(self) -> bool:
        """Whether enough segments have two rated outputs to go by the differences between them."""
        return len(np.unique(self.pairs.segment)) >= min(self.segments / 2, _ENOUGH_SEGMENTS)

    @cached_property
    def system_scores(self) -> dict[str, Array]:
        """Each metric's system scores, over all the segments that it has, rated or not."""
        return {name: self._totals(by_system) for name, by_system in self.scores.items()}

    @cached_property
    def human_system_scores(self) -> Array:
        return self._totals(self.gold.scores)

    @property
    def sizes(self) -> Array:
        """The number of rated segments in each unit that has any."""
        return self.by_unit(np.ones(len(self.units)))

    def by_unit(self, rows: Array) -> Array:
        """The sums of rows [segment, ...] in each unit that has a rated output."""
        kept = self.rated.any(axis=0)
        distinct, units = np.unique(self.units[kept], return_inverse=True)
        sums = np.zeros((len(distinct), *rows.shape[1:]))
        np.add.at(sums, units, rows[kept])
        return sums

    def warn_of_unrated(self) -> None:
        unrated = ~self.rated & ~np.isnan(list(self.metrics.values())).any(axis=0)
        if unrated.any():
            warn(f"There is no human score for {_describe_outputs(unrated, self.systems)}.")

    def _totals(self, by_system: Mapping[str, Scores]) -> Array:
        return np.array([direction(by_system[s]) * by_system[s].score for s in self.systems])


def direction(scores: Scores) -> int:
    return 1 if scores.reduction.higher_is_better else -1


def line_up(
    scores: ScoresByMetric,
    gold: Gold,
    outputs: Mapping[str, Sequence[str]],
    corpus: Corpus,
    *,
    by_document: bool,
) -> Panel:
    """Keep the systems and outputs that both sides have, and warn of the others."""
    if not scores:
        raise InputError("There is no metric to set against people. Give -m or --scores.")
    systems = _shared_systems(scores, gold.scores)
    tables = [gold.scores, *scores.values()]
    if any(own.raced for table in tables for own in table.values()):
        warn(
            "The design was adaptive, so the systems' means are over different segments. Go by "
            "the figures for segments, not by those for systems."
        )
    longest = max(len(table[name].rows) for table in tables for name in systems)
    segments = len(corpus) or next(map(len, outputs.values()), longest)
    human, *values = (_matrix(table, systems, segments) for table in tables)
    metrics = dict(zip(scores, values, strict=True))
    human = _scored_by_all(human, metrics, systems)
    units = np.arange(segments)
    if by_document and corpus.documents is not None:
        units = np.unique(corpus.documents, return_inverse=True)[1]
    return Panel(systems, human, metrics, lengths_of(outputs, corpus), units, gold, scores)


def _shared_systems(scores: ScoresByMetric, human: Mapping[str, Scores]) -> list[str]:
    rated = [name for name, ratings in human.items() if not ratings.missing.all()]
    scored = list(dict.fromkeys(name for by_system in scores.values() for name in by_system))
    shared = [n for n in scored if n in rated and all(n in by for by in scores.values())]
    if not shared:
        raise InputError(
            f"No system has scores from people and from every metric. People rated "
            f"{join_names(rated) or 'none'}; the metrics scored {join_names(scored)}. Use the same "
            "names for both; NAME=FILE names a file."
        )
    reasons = {"no human scores": [name for name in scored if name not in rated]}
    for name in rated:
        if lacking := [metric for metric, by_system in scores.items() if name not in by_system]:
            whose = "the metrics" if len(lacking) == len(scores) else join_names(lacking)
            reasons.setdefault(f"no scores from {whose}", []).append(name)
    for reason, names in reasons.items():
        if names:
            warn(
                f"Left out {format_count(len(names), 'system')} with {reason}: {join_names(names)}."
            )
    return sorted(shared)  # so that the seed alone decides the resamples


def _matrix(by_system: Mapping[str, Scores], systems: Sequence[str], segments: int) -> Array:
    matrix = np.full((len(systems), segments), np.nan)
    for row, name in zip(matrix, systems, strict=True):
        scores = by_system[name]
        if len(scores.rows) > segments:
            raise InputError(
                f"{scores.metric} has {format_count(len(scores.rows), 'score')} for {name}, but "
                f"there are {format_count(segments, 'segment')}. Check that both are of the same "
                "test set."
            )
        row[: len(scores.rows)] = direction(scores) * scores.reduction.segment_scores(scores.rows)
    return matrix


def _scored_by_all(human: Array, metrics: Mapping[str, Array], systems: Sequence[str]) -> Array:
    rated = ~np.isnan(human)
    gaps = {name: rated & np.isnan(values) for name, values in metrics.items()}
    lost = np.any(list(gaps.values()), axis=0)
    if (lost == rated).all():
        raise InputError(
            "No rated output has a score from every metric. Check that both number the segments "
            "alike, from 1."
        )
    if lost.any():
        whose = join_names((name for name, gap in gaps.items() if gap.any()), last="or")
        warn(
            f"Left out {_describe_outputs(lost, systems)} that people rated, but {whose} did not "
            "score."
        )
    return np.where(lost, np.nan, human)


def _describe_outputs(outputs: NDArray[np.bool_], systems: Sequence[str]) -> str:
    owners = [name for name, row in zip(systems, outputs, strict=True) if row.any()]
    whose = "" if len(owners) == len(systems) else f" of {join_names(owners)}"
    places = segments_named(np.flatnonzero(outputs.any(axis=0)).tolist())
    return f"{format_count(int(outputs.sum()), 'output')}{whose} ({places})"


def lengths_of(outputs: Mapping[str, Sequence[str]], corpus: Corpus) -> Array | None:
    """The length of each source, or else the mean of its references, or else of its outputs.

    Where spaces do not separate the words, characters are counted.
    """
    texts = {"source": corpus.sources} if corpus.sources is not None else corpus.references
    side = Corpus(texts or outputs)
    has_words = not (side.script and side.script.dominant)
    lengths = [
        sum(len(text.split() if has_words else text) for text in row) / max(len(row), 1)
        for row in side.segment_references()
    ]
    return np.array(lengths) if lengths else None


Metrics: TypeAlias = str | Metric | Iterable[str | Metric] | None
Human: TypeAlias = Judgments | Gold | Mapping[str, Scores | Iterable[float | None]]


def with_named_documents(corpus: Corpus, human: Human, scores: OutsideScores | None) -> Corpus:
    """Give a corpus without documents those that people's or other tools' scores name."""
    if corpus.documents is not None:
        return corpus
    named = documents_in(scores)
    if isinstance(human, Gold):
        named = documents_in({LABEL: human.scores}) or named
    elif isinstance(human, Judgments) and len(corpus):
        lines = {n - 1: name for n, name in human.documents().items() if isinstance(n, int)}
        named = document_labels(lines, len(corpus)) or named
    return corpus.with_documents(named) if named and len(corpus) in (0, len(named)) else corpus


def gather(
    systems: Mapping[str, Texts],
    corpus: Corpus,
    metrics: Metrics,
    human: Human,
    scores: OutsideScores | None,
    unit: str | None,
    normalize: str | None,
    execution: Execution | None,
) -> Panel:
    outputs = output_columns(systems, corpus)
    gold = _as_gold(human, len(corpus) or next(map(len, outputs.values()), 0))
    results = all_scores(
        outputs, corpus, metrics, scores, normalize=normalize, execution=execution, tell_gaps=False
    )
    return line_up(results, gold, outputs, corpus, by_document=unit == "document")


def gold_of(judgments: Judgments, by_criterion: ScoresByMetric) -> Gold:
    """Gather people's side from the judgments and their `human_scores` of the first criterion."""
    first, *others = by_criterion
    if others:
        warn(f"Of {join_names(by_criterion)}, {first} is used. Choose another with --criterion.")
    quoted = {int(r.segment): r.source for r in judgments.credited() if r.source is not None}
    gold = Gold(by_criterion[first], sources=quoted)
    if not gold.scores:
        raise InputError("The judgments give no system a score. Check what was left out of them.")
    facts = parse_spec(gold.example.signature).facts
    if not gold.example.is_human:
        warn(f"The judgments that stand for people's are by {judgments.by_whom}.")
    if facts["measure"] != "rank":
        return gold
    pairs = preferences(judgments.where(lambda row: row.criterion == facts["criterion"]))
    return gold._replace(
        preferences=[(int(p.segment), p.better, p.worse, not p.is_tie) for p in pairs]
    )


def is_human(by_system: Mapping[str, Scores]) -> bool:
    """Whether these scores are people's."""
    return any(s.is_human for s in by_system.values())


def _as_gold(human: Human, segments: int) -> Gold:
    if isinstance(human, Gold):
        return human
    if isinstance(human, Judgments):
        return gold_of(human, human_scores(human, segments))
    if not isinstance(human, Mapping):
        raise InputError(
            'Give the human scores by system, as in {"old": [80, None, 95]}, or '
            "mtgauge.read_judgments(FILE)."
        )
    gold = Gold(
        {n: s if isinstance(s, Scores) else Scores.from_values(LABEL, s) for n, s in human.items()}
    )
    for name, scores in gold.scores.items():
        if segments and len(scores.rows) != segments:
            raise InputError(
                f"There are {len(scores.rows):,} human scores for {name}, but {segments:,} "
                "segments. Give one a segment, and None where it is missing."
            )
    return gold
