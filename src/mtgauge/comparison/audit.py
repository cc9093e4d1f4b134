"""An audit of the test itself: a tainted reference, systems that are twins, and shifted lines."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any, Literal

import numpy as np

from mtgauge import _core
from mtgauge.corpus import Corpus
from mtgauge.feedback import note, warn
from mtgauge.metrics.chrf import ChrF
from mtgauge.phrases import join_names
from mtgauge.scores import Array
from mtgauge.scoring.shifts import Column, find_shifts, find_shifts_by_length

_MOST_SEGMENTS = 2000  # of a larger test set, an even sample is enough
_SHIFT_PROBES = 200

# Translations of a short line often coincide, but those of a long one do not.
_LONG_LINE = 70
_LONG_LINE_WITHOUT_SPACES = 25
_NEAR_COPY = 90  # chrF
# Over the references of WMT22 to WMT24, these set apart about one in five.
_LEAST_SHARE = 0.1
_TIMES_THE_OTHERS = 3
_FEWEST_COPIES = 8

# Good systems that are unrelated stay below 88.
_TWINS = 90  # chrF
# Most pairs are plainly no twins after a few segments: so many, and the chrF that keeps them in.
_ROUNDS = ((12, 76), (40, 83), (150, 87), (_MOST_SEGMENTS, _TWINS))
_FEWEST_CHARACTERS = 500


@dataclass(frozen=True)
class Finding:
    """A fault that the audit found in the test.

    `message` says what it means for the verdict and what to do. `figures` holds the numbers behind
    it, whose names depend on the `kind`.
    """

    kind: Literal["reference_from_system", "twin_systems", "shifted_lines"]
    systems: Sequence[str]
    message: str
    figures: Mapping[str, Any] = field(default_factory=dict)

    def to_dict(self) -> dict[str, Any]:
        record = {"kind": self.kind, "systems": list(self.systems), "message": self.message}
        return record | dict(self.figures)


def audit(outputs: Mapping[str, Sequence[str]], corpus: Corpus) -> list[Finding]:
    """Look for faults in the test, and warn of those that distort scores."""
    if not outputs:
        return []
    sample = {name: _sample(outputs[name], _MOST_SEGMENTS) for name in sorted(outputs)}
    faults = _find_shifted_lines(outputs, corpus)
    for name in corpus.references:
        faults += _find_post_edited_reference(sample, corpus, name)
    twins = _find_twins(sample)
    for finding in faults:
        warn(finding.message)
    for finding in twins:
        note(finding.message)
    return faults + twins


def _sample(column: Column, size: int) -> list[str]:
    return [text or "" for text in column[:: max(-(-len(column) // size), 1)]]


def _find_shifted_lines(outputs: Mapping[str, Sequence[str]], corpus: Corpus) -> list[Finding]:
    shifts = (
        find_shifts(outputs, corpus, _SHIFT_PROBES)
        if corpus.references
        else find_shifts_by_length(outputs, corpus)
    )
    return [
        Finding(
            "shifted_lines",
            [name for name in shift.names if name in outputs],
            str(shift),
            {"first": shift.first, "last": shift.last, "lines": shift.lines},
        )
        for shift in shifts
    ]


def _find_post_edited_reference(
    sample: Mapping[str, list[str]], corpus: Corpus, name: str
) -> list[Finding]:
    """Find the systems that nearly copy far more of the reference's long lines than the rest do."""
    reference = _sample(corpus.references[name], _MOST_SEGMENTS)
    shortest = _LONG_LINE_WITHOUT_SPACES if corpus.script and corpus.script.dominant else _LONG_LINE
    long = [at for at, text in enumerate(reference) if len(text) >= shortest]
    if len(sample) < 2 or len(long) < _FEWEST_COPIES:
        return []
    lines, shares = [reference[at] for at in long], {}
    for system, texts in sample.items():
        scores = ChrF().reduce(_statistics([texts[at] for at in long], lines))
        shares[system] = float(np.mean(scores >= _NEAR_COPY))
    which = "The reference" if len(corpus.references) == 1 else f"Reference {name}"
    findings = []
    for system, share in sorted(shares.items(), key=lambda item: -item[1]):
        # The lower median, so that a twin of the system does not hide it among three.
        others = sorted(own for other, own in shares.items() if other != system)
        usual = others[(len(others) - 1) // 2] if len(others) < 3 else float(np.median(others))
        if share >= max(_LEAST_SHARE, _TIMES_THE_OTHERS * usual, _FEWEST_COPIES / len(long)):
            message = (
                f"{which} looks post-edited from {system}: {share:.0%} of its long lines nearly "
                f"copy that system, against {usual:.0%} for a typical other. Every metric that "
                f"uses it then favours {system}. Ask how it was made, and judge {system} by an "
                "independent reference, by -m comet-qe or by people."
            )
            figures = {"reference": name, "share": share, "usual_share": usual}
            findings.append(Finding("reference_from_system", [system], message, figures))
    return findings


def _find_twins(sample: Mapping[str, list[str]]) -> list[Finding]:
    """Group the systems that a chain of near-identical pairs joins."""
    samples = [{name: _sample(own, size) for name, own in sample.items()} for size, _ in _ROUNDS]
    names = [name for name, own in sample.items() if sum(map(len, own)) >= _FEWEST_CHARACTERS]
    pairs = list(combinations(names, 2))
    symmetric = ChrF(beta=1)

    def totals(texts: Mapping[str, list[str]], a: str, b: str) -> Array:
        return np.asarray(_statistics(texts[a], texts[b]).sum(axis=0))

    if not pairs:
        return []
    first_look = symmetric.reduce(np.array([totals(samples[0], *pair) for pair in pairs]))
    groups, likeness = {name: [name] for name in names}, dict.fromkeys(names, 100.0)
    for (a, b), score in zip(pairs, first_look.tolist(), strict=True):
        if score < _ROUNDS[0][1] or groups[a] is groups[b]:
            continue
        for texts, (_, least) in zip(samples[1:], _ROUNDS[1:], strict=True):
            if (found := float(symmetric.reduce(totals(texts, a, b)))) < least:
                break
        else:
            joined = sorted(groups[a] + groups[b])
            likeness |= dict.fromkeys(joined, min(found, likeness[a], likeness[b]))
            groups |= dict.fromkeys(joined, joined)
    return [
        Finding(
            "twin_systems",
            group,
            f"{join_names(group, most=5)} are near twins: scored against each other they reach a "
            f"chrF of {likeness[name]:.0f}. They may be one engine, so their order says little. "
            "Check that the files are the right ones, and count them as one choice.",
            {"chrf": likeness[name]},
        )
        for name, group in groups.items()
        if len(group) > 1 and name == group[0]
    ]


def _statistics(outputs: Sequence[str], references: Sequence[str]) -> Array:
    return _core.chrf(outputs, references, 6, 0, False)
