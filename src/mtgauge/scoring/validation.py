"""What must hold before texts are scored, and what their owner should hear about them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal, Self

from mtgauge import _core
from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.metric import Host, Metric
from mtgauge.phrases import format_count, join_names, segments_named
from mtgauge.text.columns import LONGEST_SEGMENT, too_long
from mtgauge.text.tokenizers import TOKEN_LISTS, are_token_lists
from mtgauge.text.unicode_forms import forms_differ, is_composed

_Kind = Literal[
    "empty output", "empty reference", "unicode forms", "byte-order mark", "token lists"
]

_EXAMPLES = 5
_FORM_CHECKS_A_SHARD = 200


def check_needs(metric: Metric, corpus: Corpus) -> None:
    if "reference" in metric.inputs() and not corpus.references:
        raise InputError(
            f"{metric.name} needs a reference. Give one with -r, or name a table's with "
            "--reference-column. In Python it is references=."
        )
    if "source" in metric.inputs() and corpus.sources is None:
        raise InputError(f"{metric.name} needs the source. Give it with -s (or sources=).")


def check_same_facts(metric: Metric, facts: Mapping[str, object]) -> None:
    """Refuse a cluster's worker whose metric has other `facts` than where the run began."""
    if metric.facts() != facts:
        raise InputError(
            f"On a worker {metric.name} has {dict(metric.facts())}, but here {dict(facts)}. "
            "Give every worker the same files and packages."
        )


def check_lengths(systems: Mapping[str, Sequence[str]], corpus: Corpus) -> None:
    if not systems:
        raise InputError("There is no system to score. Give the output of at least one.")
    length = len(corpus)
    if length and {*map(len, systems.values())} == {length}:
        return
    for name, outputs in systems.items():
        if len(outputs) != len(corpus) and corpus.references:
            raise InputError(
                f"There {'is' if len(outputs) == 1 else 'are'} "
                f"{format_count(len(outputs), 'segment')} in {name} but {len(corpus):,} in the "
                "references. references[i] belongs to "
                'hypotheses[i]: for two segments give ["ref 1", "ref 2"], or with several '
                'references [["ref 1a", "ref 1b"], ["ref 2a", "ref 2b"]].'
            )
    lengths = {name: len(outputs) for name, outputs in systems.items()}
    if len(corpus):
        lengths["the test set"] = len(corpus)
    if len(set(lengths.values())) > 1:
        counts = join_names(f"{length:,} in {name}" for name, length in lengths.items())
        raise InputError(f"The numbers of segments differ: {counts}. Give one output for each.")
    if not any(lengths.values()):
        raise InputError("There are no segments to score. Give at least one.")


@dataclass
class Findings:
    """What was noticed, by kind and by system or reference: how often, and the first places."""

    counts: dict[tuple[_Kind, str], int] = field(default_factory=dict)
    places: dict[tuple[_Kind, str], list[int]] = field(default_factory=dict)
    references_a_segment: set[int] = field(default_factory=set)
    # What metrics have flagged, by problem and system: how often, and the first places.
    flags: dict[tuple[str, str], tuple[int, tuple[int, ...]]] = field(default_factory=dict)

    def __bool__(self) -> bool:
        """Whether there is anything to report."""
        return bool(self.counts or self.flags)

    @property
    def reference_count(self) -> int | str:
        return "varying" if len(self.references_a_segment) > 1 else max(self.references_a_segment)

    def add(self, kind: _Kind, name: str, start: int, positions: Sequence[int]) -> None:
        if positions:
            places = [start + position for position in positions[:_EXAMPLES]]
            self._count((kind, name), len(positions), places)

    def _count(self, key: tuple[_Kind, str], count: int, places: list[int]) -> None:
        self.counts[key] = self.counts.get(key, 0) + count
        self.places[key] = (self.places.get(key, []) + places)[:_EXAMPLES]

    def flag(self, problem: str, name: str, places: Sequence[int], count: int = 0) -> None:
        so_far, first = self.flags.get((problem, name), (0, ()))
        named = (*first, *places)[: Host.MOST_NAMED]
        self.flags[problem, name] = so_far + (count or len(places)), named

    def merge(self, later: Self) -> None:
        for (problem, name), (count, first) in later.flags.items():
            self.flag(problem, name, first, count)
        for key, count in later.counts.items():
            self._count(key, count, later.places[key])
        self.references_a_segment |= later.references_a_segment

    def report(self, ids: Sequence[str] | None = None) -> None:
        for (kind, name), count in self.counts.items():
            places = self.places[kind, name]
            if kind == "unicode forms":
                warn(
                    f"In segment {places[0] + 1}, {name} and a reference are in different Unicode "
                    "forms (composed and decomposed), whose characters do not match. "
                    'Use --normalize nfc (or normalize="nfc").'
                )
            elif kind == "token lists":
                warn(TOKEN_LISTS)
            elif kind == "byte-order mark":
                warn(
                    f"In {name}, a byte-order mark (U+FEFF) spoils the first word of "
                    f"{segments_named(places, count, ids)}, as where files were joined. Remove it."
                )
            else:
                warn(
                    f"{format_count(count, 'segment')} of {name} {'is' if count == 1 else 'are'} "
                    f"empty, and scored as such: {segments_named(places, count, ids)}."
                )
        alike: dict[tuple[str, int, tuple[int, ...]], list[str]] = {}
        for (problem, name), (count, first) in self.flags.items():
            alike.setdefault((problem, count, first), []).append(name)
        for (problem, count, first), names in alike.items():
            warn(Host.describe(problem, join_names(names), first, count))


def is_plain(column: object) -> bool:
    """Whether it is a list of texts in which `inspect_shard` has nothing to find."""
    if type(column) is not list:
        return False
    survey = _core.survey(column)
    return survey.longest <= LONGEST_SEGMENT and not (
        survey.missing or survey.not_text or survey.blank or survey.maybe_decomposed
    )


def inspect_shard(systems: Mapping[str, Sequence[str]], shard: Corpus, start: int) -> Findings:
    """Look over the segments from `start` on. Raises for what cannot be scored at all."""
    findings = Findings()
    columns = [*shard.references.values(), *systems.values()]
    columns += [] if shard.sources is None else [shard.sources]
    if len(shard.references) == 1 and all(map(is_plain, columns)):
        findings.references_a_segment = {1}
        return findings
    if shard.sources is not None:
        _survey(shard.sources, "the source", start)
    missing: Counter[int] = Counter()
    decomposed: set[int] = set()
    for name, reference in shard.references.items():
        owner = "the reference" if name.lower() == "reference" else f"reference {name}"
        survey = _survey(reference, owner, start)
        findings.add("empty reference", owner, start, survey.blank)
        findings.add("byte-order mark", owner, start, _find_byte_order_marks(reference, survey))
        missing.update(survey.missing)
        decomposed |= _find_decomposed(reference, survey)
    findings.references_a_segment = _count_references(shard, missing, start)
    for name, outputs in systems.items():
        survey = _survey(outputs, name, start)
        findings.add("empty output", name, start, survey.blank)
        findings.add("byte-order mark", name, start, _find_byte_order_marks(outputs, survey))
        if start == 0 and len(shard.references) > 1:
            are_tokens = are_token_lists(zip(outputs, shard.segment_references(), strict=True))
            findings.add("token lists", name, start, [0] * are_tokens)
        own = _find_decomposed(outputs, survey)
        # Even where no match is lost, one side then has more characters than it seems to.
        is_one_sided = not (own and decomposed)
        mismatches = (
            position
            for position in sorted(decomposed | own)[:_FORM_CHECKS_A_SHARD]
            for reference in shard.references.values()
            if is_one_sided or forms_differ(outputs[position], reference[position] or "")
        )
        findings.add("unicode forms", name, start, list(islice(mismatches, 1)))
    return findings


def _survey(column: Sequence[str | None], name: str, start: int) -> _core.Survey:
    survey = _core.survey(column)
    if survey.longest > LONGEST_SEGMENT:
        position = [len(text or "") for text in column].index(survey.longest)
        cause = too_long(f"{survey.longest:,}")
        raise InputError(f"Segment {start + position + 1} of {name} has {cause}")
    return survey


def _find_byte_order_marks(column: Sequence[str | None], survey: _core.Survey) -> list[int]:
    return [at for at in survey.maybe_decomposed if (column[at] or "").startswith("\ufeff")]


def _find_decomposed(column: Sequence[str | None], survey: _core.Survey) -> set[int]:
    return {at for at in survey.maybe_decomposed if not is_composed(column[at] or "")}


def _count_references(shard: Corpus, missing: Counter[int], start: int) -> set[int]:
    columns = len(shard.references)
    if bare := [start + position for position, count in missing.items() if count == columns]:
        raise InputError(
            f"There is no reference for {segments_named(sorted(bare))}. Give every segment one, "
            "or leave these out."
        )
    counts = {columns - count for count in missing.values()}
    return counts if missing and len(missing) == len(shard) else counts | {columns}
