"""False alarms and coverage, in seeded studies of two equal systems that are hard to judge."""

import sys
from collections.abc import Callable

import numpy as np

from mtgauge import Judgment, Judgments, human
from mtgauge.feedback import recorded_warnings

RUNS = 1000
Generator = np.random.Generator
# An MQM penalty: most segments are flawless, and a few are very bad.
PENALTIES, CHANCES = np.array([0, 1, 2, 5, 10, 25]), np.array([0.55, 0.2, 0.08, 0.1, 0.05, 0.02])


def skewed(counts: tuple[int, int], *, shared: bool) -> Callable[[Generator], list[Judgment]]:
    def study(generator: Generator) -> list[Judgment]:
        return [
            Judgment(system, n + 1 + 1000 * (system == "b" and not shared), "r", score=score)
            for system, count in zip("ab", counts, strict=True)
            for n, score in enumerate(
                PENALTIES @ CHANCES - generator.choice(PENALTIES, count, p=CHANCES)
            )
        ]

    return study


def documents(count: int) -> Callable[[Generator], list[Judgment]]:
    def study(generator: Generator) -> list[Judgment]:
        labels = np.repeat(np.arange(count), generator.integers(4, 20, count))
        scores = generator.normal(0, 5, (2, count))[:, labels]
        scores += generator.normal(0, 10, scores.shape)
        return [
            Judgment("ab"[system], n + 1, "r", score=score, document=str(labels[n]))
            for (system, n), score in np.ndenumerate(scores)
        ]

    return study


def raters(
    share: float, count: int = 2, judged: float = 1
) -> Callable[[Generator], list[Judgment]]:
    """The harsher half of `count` raters judge this `share` of a, and the rest of b."""

    def study(generator: Generator) -> list[Judgment]:
        harshness, rows = np.linspace(-7.5, 7.5, count), []
        for n, difficulty in enumerate(generator.normal(0, 10, 100)):
            for system, own in (("a", share), ("b", 1 - share)):
                rater = generator.integers(count // 2) + count // 2 * (generator.random() > own)
                score = difficulty + harshness[rater] + generator.normal(0, 8)
                if generator.random() < judged:
                    rows.append(Judgment(system, n + 1, str(rater), score=score))
        return rows

    return study


def raters_by_document(generator: Generator) -> list[Judgment]:
    """One of 12 raters judges each of 30 documents of a system, and a gets more harsh ones."""
    harshness, rows = np.linspace(-7.5, 7.5, 12), []
    for document, difficulty in enumerate(generator.normal(0, 8, 30)):
        for system, own in (("a", 0.7), ("b", 0.3)):
            rater = generator.integers(6) + 6 * (generator.random() > own)
            level = difficulty + harshness[rater] + generator.normal(0, 5)
            rows += [
                Judgment(system, 5 * document + n, str(rater), score=score, document=str(document))
                for n, score in enumerate(generator.normal(level, 8, 5), 1)
            ]
    return rows


STUDIES = {
    "Skewed, 30 segments": skewed((30, 30), shared=True),
    "Skewed, 100 segments": skewed((100, 100), shared=True),
    "Skewed, 30 of the other's 200 segments": skewed((30, 200), shared=True),
    "Skewed, 30 against 200 other segments": skewed((30, 200), shared=False),
    "8 documents": documents(8),
    "20 documents": documents(20),
    "A harsh and a kind rater, 80% to 20%": raters(0.8),
    "The same, 98% to 2%": raters(0.98),
    "The same, 80% to 20%, half judged": raters(0.8, judged=0.5),
    "40 raters, 80% to 20%": raters(0.8, count=40),
    "10 raters at random": raters(0.5, count=10),
    "12 raters of whole documents, 70% to 30%": raters_by_document,
}


def false_alarms(test: str = "randomisation") -> None:
    print("| Study | False alarms | Coverage | Warned |")
    print("| --- | --- | --- | --- |")
    for name, study in STUDIES.items():
        generator, outcomes = np.random.default_rng(0), []
        for seed in range(RUNS):
            judgments = Judgments(study(generator), higher_is_better={"overall": True})
            with recorded_warnings(pass_on=False):
                usual = human.rank(judgments, test=test, resamples=1000, seed=seed)
            is_alarm = usual.rankings[0].pairs[0].winner is not None
            covers = [place.interval[0] <= 0 <= place.interval[1] for place in usual.systems]
            outcomes.append([is_alarm, np.mean(covers), bool(usual.warnings)])
        shares = " | ".join(f"{share:.1%}" for share in np.mean(outcomes, axis=0))
        print(f"| {name} | {shares} |", flush=True)


if __name__ == "__main__" and sys.argv[1:] in ([], [false_alarms.__name__]):
    false_alarms()
