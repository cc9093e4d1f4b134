"""All the files of a study, and the reading of them: for the commands and for Python alike."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from copy import copy
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING

from mtgauge.exceptions import InputError
from mtgauge.feedback import recording
from mtgauge.io.files import is_folder
from mtgauge.io.options import ReadOptions, checking_labels
from mtgauge.scores import ScoresByMetric, document_labels
from mtgauge.study.study import Study
from mtgauge.testsets.files import Files
from mtgauge.testsets.inputs import Inputs

if TYPE_CHECKING:
    from mtgauge.judgments import Judgments

_NUMBER = r"-?\d+(?:\.\d+)?"


# While several pairs are read: the names to exclude in all, and the raters that were met so far.
_exclusions: ContextVar[tuple[Sequence[str], list[str]] | None] = ContextVar("raters", default=None)


@contextmanager
def excluding_in_any_pair(names: Sequence[str]) -> Iterator[None]:
    """Let the block read several language pairs, where each name need be a rater of only one."""
    seen: list[str] = []
    token = _exclusions.set((names, seen))
    try:
        yield
    finally:
        _exclusions.reset(token)
    if seen:
        from mtgauge.judgments import check_raters

        check_raters(names, seen)


@dataclass(frozen=True, kw_only=True)
class StudyFiles(Files):
    """The texts, and what other tools and people said of them. The fields are `load`'s keywords."""

    scores: Sequence[str] = ()
    post_edits: Sequence[str] = ()
    judgments: Sequence[str] = ()
    items: str | None = None
    scale: tuple[float, float] | None = None
    error_weights: Mapping[str, float] = field(default_factory=dict)
    criterion: str | None = None
    exclude_rater: Sequence[str] = ()
    unlisted: str | None = None
    unconfirmed: bool = False
    words: int | None = None
    pass_at: float | None = None

    def load(self, *, pools: bool = True) -> Study:
        with recording() as said:
            study = self.read_one_pair(StudyFiles.load_all, pools=pools)
        return replace(study, warnings=said.messages, notes=said.notes)

    def load_all(self) -> Study:
        """Read the files, which are known to be of one language pair."""
        is_eval_set = self.test_set and is_folder(Path(self.test_set, "system-outputs"))
        with checking_labels(self):
            files, inputs = self._eval_set() if is_eval_set else (self, self.read_all())
            scores = files._scores(inputs, only_given=bool(is_eval_set))
            judgments = files.read_judgments(inputs) if files.judgments else None
        files.check_directions(scores, judgments)
        post_edits = files.read_post_edits(inputs)
        inputs = _with_named_domains(_with_named_documents(inputs, scores, judgments), scores)
        texts = {each.name: getattr(inputs, each.name) for each in fields(Inputs)}
        return Study(
            **texts, scores=scores, post_edits=post_edits, judgments=judgments,
            criterion=self.criterion, error_weights=self.error_weights,
        )  # fmt: skip

    def paths_by_role(self) -> dict[str, Sequence[str]]:
        own = {"scores": self.scores, "judgments": self.judgments, "post_edits": self.post_edits}
        return super().paths_by_role() | own

    def pairs_in(self, role: str, path: str) -> dict[str, str]:
        if role == "scores":
            from mtgauge.scoring.score_files import pairs_of_scores

            return pairs_of_scores(path, self)
        if role == "judgments":
            from mtgauge.human.formats.reading import pairs_of_judgments

            return pairs_of_judgments(path, self, self._severities)
        return super().pairs_in(role, path)

    def columns_of_texts(self) -> list[tuple[str, str]]:
        named = self.named_columns()
        is_shared = self.scores or self.judgments  # labels may be meant for those tables
        return [
            own for own in named if own[0] in ("source", "reference", "system") or not is_shared
        ]

    def read_post_edits(self, inputs: Inputs) -> dict[str, list[Sequence[str]]]:
        if not self.post_edits:
            return {}
        from mtgauge.testsets.post_edits import read_post_edits

        return read_post_edits(self.post_edits, inputs, self)

    def read_judgments(self, inputs: Inputs, *, review_forms: bool = False) -> "Judgments":
        """Read the judgments, check them against the texts, and number them as those are."""
        from mtgauge.human.error_lists import as_reviews_of_all
        from mtgauge.human.formats.reading import read_judgments

        options = {each.name: getattr(self, each.name) for each in fields(ReadOptions)}
        options["lower_is_better"] = self._of_judgments(self.lower_is_better)
        judgments = read_judgments(
            self.judgments,
            items=self.items,
            documents=inputs.corpus.documents,
            scale=self.scale,
            severities=self._severities,
            criterion=self.criterion,
            review_forms=review_forms,
            systems=list(inputs.systems),
            unlisted=self.unlisted,
            unconfirmed=self.unconfirmed,
            **options,
        )
        if self.words:
            # One count for each system, in place of those of its forms.
            one_each = {review.system: review for review in judgments.reviews}
            judgments = replace(judgments, reviews=[*one_each.values()])
            judgments = judgments.with_reviews(words=self.words)
        if self.pass_at is not None:
            judgments = judgments.with_reviews(pass_mark=self.pass_at)
        if review_forms and inputs.segments and not self.unlisted:
            judgments = as_reviews_of_all(judgments)
        return self.align(judgments, inputs)

    @property
    def _severities(self) -> list[str]:
        return [rule.partition("/")[0].strip().lower() for rule in self.error_weights]

    def align(self, judgments: "Judgments", inputs: Inputs) -> "Judgments":
        """Leave out the excluded raters, and join the other rows to the texts."""
        from mtgauge.human.alignment import align_to_corpus
        from mtgauge.judgments import check_raters

        if self.exclude_rater:
            known = [*judgments.raters, *judgments.roster]
            shared, seen = _exclusions.get() or ((), [])
            seen += known
            check_raters([name for name in self.exclude_rater if name not in shared], known)
            if set(judgments.raters) <= set(self.exclude_rater):
                raise InputError("Every rater is excluded. Keep at least one.")
            judgments = judgments.where(lambda row: row.rater not in self.exclude_rater)
        return align_to_corpus(judgments, inputs, self.segments_are)

    def check_directions(self, scores: ScoresByMetric, judgments: "Judgments | None") -> None:
        if self.lower_is_better or self.higher_is_better:
            from mtgauge.human.formats.reading import names_of
            from mtgauge.io.score_rows import check_named

            criteria = judgments.criteria if judgments else ()
            names = [name for each in criteria for name in names_of(each)]
            check_named(self, [*scores, *self._of_judgments(names)])

    def _of_judgments(self, names: Sequence[str]) -> Sequence[str]:
        """Beside other files of scores, "score" means their column. People's is "overall"."""
        from mtgauge.io.score_rows import specific_names

        is_apart = self.scores and set(self.scores).isdisjoint(self.judgments)
        return specific_names(names) if is_apart else names

    def _scores(self, inputs: Inputs, *, only_given: bool) -> ScoresByMetric:
        """Read other tools' scores. With `only_given`, keep just those of the study's systems."""
        if not self.scores:
            return {}
        from mtgauge.scoring.score_files import read_score_files

        return {
            metric: {
                name: own[name] for name in (inputs.systems if only_given else own) if name in own
            }
            for metric, own in read_score_files(self.scores, inputs, self).items()
        }

    def _eval_set(self) -> tuple["StudyFiles", Inputs]:
        """Read a folder of mt-metrics-eval. Systems, references and judgments are names in it."""
        from mtgauge.testsets.metrics_eval import EvalSet

        if self.source or self.documents:
            raise InputError(f"{self.test_set} has its own source and documents. Give neither.")
        folder = EvalSet.find(str(self.test_set), self.language)
        inputs = self.prepare(folder.read(self.systems, self.references, self.encoding))
        scores = self.scores or folder.score_files(list(inputs.corpus.references))
        names = self.judgments or folder.usual_human_scores()
        paths = [name if Path(name).is_file() else folder.human_file(name) for name in names]
        return replace(self, scores=scores, judgments=paths), inputs


def _with_named_documents(
    inputs: Inputs, scores: ScoresByMetric, judgments: "Judgments | None"
) -> Inputs:
    """Give the corpus the documents that scores or judgments name, if they name every segment's.

    Those of only some segments stay with their scores, where `compare` finds them.
    """
    if inputs.corpus.documents is not None or not (scores or judgments):
        return inputs
    models = [own for by_system in scores.values() for own in list(by_system.values())[:1]]
    judged = judgments.documents() if judgments else {}
    named = {line - 1: name for line, name in judged.items() if isinstance(line, int)}
    for model in models:
        named |= model.documents
    length = inputs.segments or (len(models[0].rows) if models else 0)
    if judgments and not length:
        lines = (row.segment for row in judgments if not row.control)
        length = judgments.segments or max((n for n in lines if isinstance(n, int)), default=0)
    is_whole = len(named) == length and max(named, default=0) < length
    labels = document_labels(named, length) if is_whole else None
    return replace(inputs, corpus=inputs.corpus.with_documents(labels)) if labels else inputs


def _with_named_domains(inputs: Inputs, scores: ScoresByMetric) -> Inputs:
    """Give the corpus the domains that the scores name, if they name every segment's."""
    model = next((own for by_system in scores.values() for own in by_system.values()), None)
    if inputs.corpus.domains or model is None or len(model.domains) < len(model.rows):
        return inputs
    corpus = copy(inputs.corpus)
    corpus.domains = [model.domains[at] for at in range(len(model.rows))]
    return replace(inputs, corpus=corpus)


def parse_scale(text: str) -> tuple[float, float]:
    match = re.fullmatch(rf"({_NUMBER})\s*(?:-|–|:|\.\.)\s*({_NUMBER})", text.strip())
    if not match or float(match[1]) >= float(match[2]):
        raise InputError(f"--scale: {text!r} is not the lowest and the highest score, as in 1-7.")
    return float(match[1]), float(match[2])


def parse_weights(texts: Sequence[str], option: str = "--error-weight") -> dict[str, float]:
    if not texts:  # as at the start of most commands, which need not load `human`
        return {}
    from mtgauge.human import weights

    return weights.parse_weights(texts, option)
