"""What the screen asks in each stage of a campaign, and in which words."""

import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from itertools import chain, product
from string import ascii_lowercase
from typing import Any, TypeAlias

from mtgauge.campaign.design import SCALES, Design

Form: TypeAlias = Mapping[str, Any]
"""As `Form` in `static/types.d.ts`."""


@cache
def wording() -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "wording.toml").read_text(encoding="utf-8"))


def form_for(design: Design, criteria: Sequence[str]) -> Form:
    words, shown = wording(), design.shown_in(criteria)
    marks, classifies = design.task == "mark", design.protocol == "mqm"
    severities = (design.severities or ("minor", "major")) if marks else ()
    categories = (design.categories or list(words["categories"])) if classifies else ()

    def fill(text: str) -> str:
        return text.format(original=shown)

    instructions = list(words["tasks"][design.task])
    if marks:
        instructions.append(words["marking"]["source" if shown == "source" else "other"])
        instructions += [words["marking"]["score"]] if design.scale else []
        instructions += [words["marking"]["columns"]] if design.columns > 1 else []
        instructions += [words["marking"]["suggestions"]] if design.prefill else []
    if design.task == "edit":
        question = words["questions"]["edit" if shown else "edit_alone"]
    else:
        question = " ".join(words["criteria"][name][design.task] for name in criteria)
        instructions += [words["criteria"][name]["advice"] for name in criteria]
    return {
        "task": design.task,
        "question": fill(question),
        "instructions": [*map(fill, instructions), *filter(None, [design.instructions])],
        "shows": shown,
        "scales": [_scale(name, *SCALES[design.scale]) for name in criteria if design.scale],
        "severities": [{"name": s, "description": words["severities"][s]} for s in severities],
        "categories": [
            {"name": name, "code": code, "description": words["categories"].get(name, "")}
            for name, code in zip(categories, shortcuts(categories), strict=True)
        ],
        "causes": list(design.causes or words["causes"]) if classifies else [],
        **({"suggests": True} if design.prefill else {}),
    }


def shortcuts(categories: Sequence[str]) -> list[str]:
    """Choose two letters for each category, from its own name where those are free."""
    codes: list[str] = []
    for category in categories:
        letters = [letter for letter in category.rpartition("/")[2].lower() if letter.isalnum()]
        own = (letters[0] + letter for letter in letters[1:])
        spare = map("".join, product(ascii_lowercase, repeat=2))
        codes.append(next(code for code in chain(own, spare) if code not in codes))
    return codes


def _scale(criterion: str, low: int, high: int) -> dict[str, Any]:
    words = wording()["criteria"][criterion]
    step = (high - low) // (len(words["anchors"]) - 1)
    anchors = [
        {"value": low + at * step, "label": label, "description": description}
        for at, (label, description) in enumerate(words["anchors"])
    ]
    names = {"criterion": criterion, "title": words["title"]}
    return {**names, "low": low, "high": high, "anchors": anchors}
