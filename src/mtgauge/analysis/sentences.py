"""A diagnosis in words. Each sentence knows the segments that show what it says."""

import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple

from mtgauge.analysis.diagnosis import Contrast, Diagnosis
from mtgauge.phrases import decimals_for, join_names
from mtgauge.render.links import Selection

# What a system with more of a class of error does. With less, it is the same with "fewer".
_DOES = {
    "inflection": "has {} words in the wrong form",
    "reordering": "has {} words in the wrong place",
    "missing": "omits {} words",
    "extra": "adds {} words",
    "lexical": "replaces {} of the reference's words",
}
_TOPICS = {
    "inflection": "word forms",
    "reordering": "word order",
    "missing": "omissions",
    "extra": "additions",
    "lexical": "word choice",
}


class Sentence(NamedTuple):
    """One statement about a system.

    `topic` says in a word or two what it is about. `lists` hold its segments, by a caption.
    """

    text: str
    topic: str
    is_worse: bool
    lists: dict[str, Selection]


class Profile(NamedTuple):
    """What is to be said of one system, with its weaknesses first."""

    system: str
    rivals: Sequence[str]
    sentences: Sequence[Sentence]

    @property
    def heading(self) -> str:
        return f"{self.system}, against {join_names(self.rivals)}"

    def __str__(self) -> str:
        lines = [f"{'Worse' if s.is_worse else 'Better'}: {s.text}" for s in self.sentences]
        return "\n  ".join([f"{self.heading}:", *lines])


def profiles(diagnosis: Diagnosis) -> list[Profile]:
    found = []
    for system, contrasts in diagnosis.contrasts.items():
        groups: dict[tuple[bool, str, str], list[Contrast]] = {}
        for own in contrasts:
            # A sentence is about one aspect, or about the n-grams against one rival.
            subject = own.rival if own.kind == "ngram" else own.name
            groups.setdefault((own.is_worse, own.kind, subject), []).append(own)
        kinds = ["marked", "class", "check", "domain", "ngram"]
        in_order = sorted(groups, key=lambda key: (not key[0], kinds.index(key[1])))
        sentences = [
            _of_ngrams(system, groups[key])
            if key[1] == "ngram"
            else _of_aspect(system, groups[key], diagnosis.measure)
            for key in in_order
        ]
        found.append(Profile(system, diagnosis.rivals[system], sentences))
    return found


def no_differences(said: Sequence[Profile]) -> list[str]:
    """Give a paragraph on the systems of which nothing is to be said, if there are any."""
    names = [own.system for own in said if not own.sentences]
    whom = join_names(names, most=len(names), last="or")
    rivals = "its rivals" if len(said) > 2 else "the other"
    whom = whom if len(names) < len(said) else "any system"
    return [f"Nothing that was tested sets {whom} apart from {rivals}."] if names else []


def describe_diagnosis(diagnosis: Diagnosis) -> str:
    nearness = f"in {diagnosis.nearness}" if diagnosis.nearness else "in flagged segments"
    rivals = f"its nearest rivals {nearness}"
    if diagnosis.baseline is not None:
        rivals = f"the baseline, and {diagnosis.baseline} against {rivals}"
    return (
        f"Each system is set against {rivals}. Only significant differences are named: tested by "
        f"{diagnosis.unit}, two equal systems would show any with a chance of at most "
        f"{100 * diagnosis.alpha:g}%."
    )


def diagnosis_records(diagnosis: Diagnosis) -> list[dict[str, Any]]:
    return [
        {
            "system": profile.system,
            "rivals": list(profile.rivals),
            "sentences": [sentence.text for sentence in profile.sentences],
            "differences": [
                own._asdict() | {"segments": [at + 1 for at in own.segments]}
                for own in diagnosis.contrasts[profile.system]
            ],
        }
        for profile in profiles(diagnosis)
    ]


def _of_aspect(system: str, contrasts: Sequence[Contrast], measure: str | None) -> Sentence:
    first = contrasts[0]
    kind, name, rivals = first.kind, first.name, join_names(own.rival for own in contrasts)
    values = [first.value, *(own.rival_value for own in contrasts)]
    decimals = {"check": 0, "domain": decimals_for(values)}.get(kind, 1)
    while decimals < 6 and any(
        round(v, decimals) == round(values[0], decimals) for v in values[1:]
    ):
        decimals += 1
    ours, *theirs = (f"{value:,.{decimals}f}" for value in values)
    more = "more" if first.is_worse else "fewer"
    claim, figure = {
        "class": (_DOES.get(name, "{}").format(more), f"{ours} in 100"),
        "check": (f"has {more} segments flagged by the check {name}", ours),
        "domain": (
            f"does {'worse' if first.is_worse else 'better'} in the domain {name}",
            f"{measure} {ours}",
        ),
        "marked": (f"has {more} errors marked as {name}", f"{ours} in 100 judgments"),
    }[kind]
    text = f"It {claim} than {rivals}: {figure}, against {join_names(theirs)}."
    topic = {"class": _TOPICS.get(name, name), "marked": f"errors marked as {name}"}.get(
        kind, f"the {kind} {name}"
    )
    lists = {
        f"against {own.rival}" if len(contrasts) > 1 else "": _selection(system, own)
        for own in contrasts
    }
    return Sentence(text, topic, first.is_worse, lists)


def _selection(system: str, contrast: Contrast) -> Selection:
    """List the segments, with the worse of the two systems first and its fault highlighted."""
    kind, name, segments = contrast.kind, contrast.name, contrast.segments
    worse, better = (system, contrast.rival)[:: 1 if contrast.is_worse else -1]
    if kind == "class":
        label = f"more {name} errors in {worse} than in {better}, most first"
        return Selection(label, segments, worse, better, error_class=name)
    if kind == "check":
        label = f"{name}: flagged in {worse}, not in {better}"
        return Selection(label, segments, worse, better, check=name)
    if kind == "marked":
        label = f"more errors marked as {name} in {worse} than in {better}, most first"
        return Selection(label, segments, worse, better, marked=name.rpartition(": ")[2])
    if kind == "domain":
        return Selection(
            f"{name}: {worse} behind {better}, farthest first", segments, worse, better
        )
    label = f"“{name}”: right in {better}, not in {worse}"
    return Selection(label, segments, better, worse, ngram=name.split(" "))


def _of_ngrams(system: str, contrasts: Sequence[Contrast]) -> Sentence:
    first = contrasts[0]
    topic = "wording"
    if all(any(map(_is_quotation_mark, own.name)) for own in contrasts):
        topic = "quotation marks"
    elif not any(character.isalnum() for own in contrasts for character in own.name):
        topic = "punctuation"
    examples = "; ".join(
        f"[{own.name}] {own.value:,.0f} times, against {own.rival_value:,.0f}" for own in contrasts
    )
    often = "less" if first.is_worse else "more"
    text = f"It matches the reference's {topic} {often} often than {first.rival}: {examples}."
    lists = {f"with [{own.name}]": _selection(system, own) for own in contrasts}
    return Sentence(text, topic, first.is_worse, lists)


def _is_quotation_mark(character: str) -> bool:
    name = unicodedata.name(character, "")
    return "QUOTATION MARK" in name or "CORNER BRACKET" in name
