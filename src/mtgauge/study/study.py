"""What a study holds once its files are read."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from mtgauge.metric import Metric
from mtgauge.phrases import format_count
from mtgauge.render.results import Result
from mtgauge.render.tables import Block, Table, number
from mtgauge.scores import ScoresByMetric
from mtgauge.testsets.inputs import Inputs

if TYPE_CHECKING:
    from mtgauge.comparison import Comparison
    from mtgauge.judgments import Judgments


@dataclass(frozen=True, kw_only=True, repr=False)
class Study(Inputs, Result):
    """The texts, scores and judgments of one language pair, as `mtgauge.load` reads them.

    `systems` has each system's outputs by name, and `corpus` the references, sources and labels.
    `scores` are those of other tools, by metric and then by system. `judgments` are people's, with
    their segments numbered as in the corpus. `post_edits` has for each system a whole post-edit
    from each editor. `warnings` and `notes` are what was said while the files were read.
    """

    scores: ScoresByMetric = field(default_factory=dict)
    post_edits: Mapping[str, Sequence[Sequence[str]]] = field(default_factory=dict)
    judgments: "Judgments | None" = None
    criterion: str | None = None
    error_weights: Mapping[str, float] = field(default_factory=dict)
    warnings: Sequence[str] = ()
    notes: Sequence[str] = ()

    @property
    def outputs(self) -> dict[str, Sequence[str]]:
        """Each system's outputs by name. It is the same as `systems`."""
        return self.systems

    def _numbered_judgments(self) -> "Judgments | None":
        """Give the judgments. Without texts or scores, number the segments that have only ids."""
        if self.judgments is None or self.segments or self.scores:
            return self.judgments
        from mtgauge.human.alignment import number_ids

        return number_ids(self.judgments)

    def human_scores(self, **options: Any) -> ScoresByMetric:
        """Turn the judgments into scores, by measure and then by system.

        `options` are those of `mtgauge.human.human_scores`. Without judgments the result is empty.
        """
        if (judgments := self._numbered_judgments()) is None:
            return {}
        from mtgauge.human import human_scores

        options = {"criterion": self.criterion, "weights": self.error_weights, **options}
        return human_scores(judgments, self.segments, **options)

    def post_edit_scores(
        self, metrics: Iterable[str | Metric] = (), **options: Any
    ) -> ScoresByMetric:
        """Score each system against its own post-edits, by default with TER.

        The result is by metric and then by system, and is empty without post-edits.
        """
        if not self.post_edits:
            return {}
        from mtgauge.scoring.post_edits import score_post_edits

        specs = list(map(str, metrics)) or ["ter"]
        return score_post_edits(self.systems, self.post_edits, self.corpus, specs, **options)

    def compare(
        self, metrics: str | Metric | Iterable[str | Metric] | None = None, **options: Any
    ) -> "Comparison":
        """Compare the systems as `mtgauge compare` does, by metrics, other scores and judgments.

        `options` are those of `mtgauge.compare`. If they include `scores`, those replace both the
        study's scores and people's.
        """
        from mtgauge.comparison import compare

        scores = options.pop("scores") if "scores" in options else self.scores | self.human_scores()
        if self.post_edits:
            wanted = [metrics] if isinstance(metrics, str | Metric) else metrics or ()
            how = {name: options.get(name) for name in ("normalize", "execution")}
            metrics, scores = [], self.post_edit_scores(wanted, **how) | scores
        return compare(self.systems, self.corpus, metrics, scores=scores, **options)

    def _blocks(self) -> list[Block]:
        return [repr(self)[1:-1], self._flat_table()]

    def _flat_table(self) -> Table:
        """Give a row for each segment, with its labels and all its texts."""
        corpus = self.corpus
        labels = {"id": corpus.ids, "document": corpus.documents, "domain": corpus.domains}
        columns: list[tuple[str, Any]] = [*labels.items(), ("source", corpus.sources)]
        for name, texts in corpus.references.items():
            columns.append(
                (f"reference {name}" if corpus.references.keys() - {name} else "reference", texts)
            )
        columns = [own for own in (*columns, *self.systems.items()) if own[1] is not None]
        rows = zip(*(texts for _, texts in columns), strict=True)
        return Table(
            ["segment", *(title for title, _ in columns)],
            [[number(n, 0), *(text or "" for text in row)] for n, row in enumerate(rows, 1)],
        )

    def __repr__(self) -> str:
        parts = [format_count(len(self.systems), "system"), format_count(self.segments, "segment")]
        parts += [f"{metric} scores" for metric in self.scores]
        parts += [format_count(len(self.judgments), "judgment")] if self.judgments else []
        return f"<Study of {', '.join(parts)}>"
