"""The published parameters of METEOR's variants, languages and tasks."""

from typing import NamedTuple

from mtgauge.exceptions import InputError
from mtgauge.text.base_forms import stemmer


class Parameters(NamedTuple):
    """One published setting. `weights` are by stage, with None for a stage that it lacks."""

    alpha: float
    beta: float
    gamma: float
    delta: float
    weights: tuple[float | None, ...]


OLDER_VARIANTS = Parameters(0.9, 3.0, 0.5, 0.5, (1, 1, 1, None))
UNTUNED_WEIGHT = 0.5  # of a stage that the user adds to a setting, as in "independent"

_RANK = {
    "en": Parameters(0.85, 0.2, 0.6, 0.75, (1, 0.6, 0.8, 0.6)),
    "cs": Parameters(0.95, 0.2, 0.6, 0.8, (1, None, None, 0.4)),
    "fr": Parameters(0.9, 1.4, 0.6, 0.65, (1, 0.2, None, 0.4)),
    "de": Parameters(0.95, 1.0, 0.55, 0.55, (1, 0.8, None, 0.2)),
    "es": Parameters(0.65, 1.3, 0.5, 0.8, (1, 0.8, None, 0.6)),
}
_ENGLISH = {
    "adequacy": Parameters(0.75, 1.4, 0.45, 0.7, (1, 1, 0.6, 0.8)),
    "hter": Parameters(0.4, 1.5, 0.35, 0.55, (1, 0.2, 0.6, 0.8)),
}
_UNIVERSAL = Parameters(0.7, 1.4, 0.3, 0.7, (1, None, None, 0.6))

TASKS = ("rank", *_ENGLISH, "independent", "universal")


def usual_task(language: str) -> str:
    return "rank" if language in _RANK else "independent" if stemmer(language) else "universal"


def parameters_of(task: str, language: str) -> Parameters:
    if task == "universal":
        return _UNIVERSAL
    if task == "independent":
        return Parameters(0.75, 1.4, 0.7, 0.5, (1, 0.5, 0.5 if language == "en" else None, 0.5))
    if task == "rank" and language in _RANK:
        return _RANK[language]
    if language == "en":
        return _ENGLISH[task]
    raise InputError(
        f"meteor:task={task} has no parameters for language={language}. Leave the task out."
    )
