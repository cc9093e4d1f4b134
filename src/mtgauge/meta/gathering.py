"""From what a caller gives to a panel: texts, metrics, outside scores and people's judgments."""

from collections.abc import Iterable, Mapping
from typing import TypeAlias

from mtgauge.corpus import Corpus, Texts, text_column
from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.human.preferences import preferences
from mtgauge.human.scores import LABEL, human_scores
from mtgauge.judgments import Judgments
from mtgauge.meta.panel import Gold, Panel, line_up
from mtgauge.metric import Metric
from mtgauge.phrases import listed
from mtgauge.scores import Scores, ScoresByMetric
from mtgauge.scoring import Execution
from mtgauge.scoring.outside import OutsideScores, all_scores
from mtgauge.spec import parse_spec

Metrics: TypeAlias = str | Metric | Iterable[str | Metric] | None
Human: TypeAlias = Judgments | Gold | Mapping[str, Scores | Iterable[float | None]]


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
    if not isinstance(systems, Mapping):
        raise InputError('Give the systems by name, as in {"old": outputs, "new": outputs}.')
    outputs = {name: text_column(texts, name) for name, texts in systems.items()}
    gold = _as_gold(human, len(corpus) or next(map(len, outputs.values()), 0))
    results = all_scores(
        outputs, corpus, metrics, scores, normalize=normalize, execution=execution, tell_gaps=False
    )
    return line_up(results, gold, outputs, corpus, by_document=unit == "document")


def gold_of(judgments: Judgments, by_criterion: ScoresByMetric) -> Gold:
    """From the judgments and their `human_scores`, of which the first criterion counts."""
    first, *others = by_criterion
    if others:
        warn(f"Of {listed(by_criterion)}, {first} is used. Choose another with --criterion.")
    quoted = {int(r.segment): r.source for r in judgments.credited() if r.source is not None}
    gold = Gold(by_criterion[first], sources=quoted)
    if not gold.scores:
        raise InputError("The judgments give no system a score. Check what was left out of them.")
    facts = parse_spec(gold.example.signature).facts
    if facts["measure"] != "rank":
        return gold
    pairs = preferences(judgments.where(lambda row: row.criterion == facts["criterion"]))
    return gold._replace(
        preferences=[(int(p.segment), p.better, p.worse, not p.is_tie) for p in pairs]
    )


def is_human(by_system: Mapping[str, Scores]) -> bool:
    """Whether `human_scores` gave them."""
    return any(s.signature.startswith(f"{LABEL}|origin=people") for s in by_system.values())


def _as_gold(human: Human, segments: int) -> Gold:
    if isinstance(human, Gold):
        return human
    if isinstance(human, Judgments):
        return gold_of(human, human_scores(human, segments))
    if not isinstance(human, Mapping):
        raise InputError('Give the human scores by system, as in {"old": [80, None, 95]}.')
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
