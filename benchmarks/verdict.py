"""Comparing many systems, the cost of the audit, and how often verdicts agree with people."""

from collections.abc import Callable
from functools import partial

import numpy as np

import mtgauge
from harness import DATA, cpu_times, duration, lines, main, median_runs, report
from mtgauge import Corpus, Judgment, Judgments, human
from mtgauge.comparison.audit import audit
from mtgauge.feedback import recorded_warnings
from mtgauge.scoring.shifts import find_shifts

WMT22, WMT23 = DATA / "wmt22/de-en", DATA / "meta/wmt23-en-de"
SEGMENTS = 1000


def _mixtures(count: int) -> dict[str, list[str]]:
    """Each system takes every segment from one of WMT22's, in proportions of its own."""
    real = [lines(path)[:SEGMENTS] for path in sorted((WMT22 / "systems").iterdir())]
    generator = np.random.default_rng(0)
    shares = generator.dirichlet(np.ones(len(real)), count)
    choices = [generator.choice(len(real), SEGMENTS, p=own) for own in shares]
    return {f"s{n}": [real[c][at] for at, c in enumerate(own)] for n, own in enumerate(choices)}


def _ratings(count: int) -> Judgments:
    generator = np.random.default_rng(0)
    scores = generator.normal(generator.normal(70, 2, (count, 1)), 15, (count, SEGMENTS))
    raters = generator.integers(20, size=scores.shape)
    return Judgments(
        [
            Judgment(f"s{system}", n + 1, f"r{raters[system, n]}", score=score)
            for (system, n), score in np.ndenumerate(scores)
        ]
    )


def _report_growth(work: str, few: Callable[[], object], many: Callable[[], object]) -> None:
    few()  # the imports are no part of it
    (ten, _), (hundred, _) = cpu_times([few, many], 3)
    factor = hundred / ten
    peer, result = f"10 systems {duration(ten)}", f"{factor:.0f}× as long"
    report(f"{work}, 100 systems", duration(hundred), peer, result, "at most 30×", factor <= 30)


def many_systems() -> None:
    reference = lines(WMT22 / "ref.A.txt")[:SEGMENTS]
    runs = [partial(mtgauge.compare, _mixtures(n), reference) for n in (10, 100)]
    _report_growth("`mtgauge.compare`, chrF and BLEU", *runs)
    _report_growth(
        "`human.rank`, 20 raters", *(partial(human.rank, _ratings(n)) for n in (10, 100))
    )


def _report_share(work: str, part: float, whole: float, target: float) -> None:
    share = part / (whole - part)
    peer, result = f"the rest {duration(whole - part)}", f"adds {share:.0%}"
    report(work, duration(part), peer, result, f"at most {target:.0%}", share <= target)


def audit_cost() -> None:
    reference = lines(WMT22 / "ref.A.txt")
    real = {path.stem: lines(path) for path in sorted((WMT22 / "systems").iterdir())}
    for systems, corpus in (
        (real, Corpus(reference)),
        (_mixtures(100), Corpus(reference[:SEGMENTS])),
    ):
        works = [partial(audit, systems, corpus), partial(mtgauge.compare, systems, corpus)]
        (part, _), (whole, _) = cpu_times(works, 3)
        _report_share(f"The audit in `mtgauge.compare`, {len(systems)} systems", part, whole, 0.25)
    [(part, _)] = cpu_times([partial(find_shifts, real, Corpus(reference), 64)], 3)
    command = ("mtgauge", "score", WMT22 / "systems", "-r", WMT22 / "ref.A.txt", "-m", "bleu")
    [whole] = median_runs([command], 5)
    _report_share("The check for shifts in `score -m bleu`, 9 systems", part, whole.seconds, 0.1)


def agreement() -> None:
    study = mtgauge.load(
        WMT23 / "systems",
        WMT23 / "ref.A.txt",
        documents=WMT23 / "documents.tsv",
        scores=[WMT23 / f"{more}metric-segment-scores.tsv" for more in ("", "more-")],
        judgments=WMT23 / "human.tsv",
    )
    [people] = study.compare([], scores=study.human_scores()).comparisons
    place = {standing.system: n for n, standing in enumerate(people.systems)}
    learned = ["COMET", "MetricX-23", "GEMBA-MQM"]
    kinds = {
        "BLEU": (["bleu"], []),
        "chrF": (["chrf"], []),
        "chrF and BLEU combined": (["chrf", "bleu"], []),
        **{name: ([], [name]) for name in learned},
        "Those three combined": ([], learned),
    }
    print("\n| Verdict by | Pairs in people's order | Significant claims | Of those, against "
          "people's order | Its top group has people's first |")  # fmt: skip
    print("| --- | --- | --- | --- | --- |")
    for kind, (metrics, names) in kinds.items():
        scores = {name: study.scores[name] for name in names}
        result = study.compare(metrics, scores=scores, combine=len(metrics + names) > 1)
        ranking = result.comparisons[0]
        alike = [place[pair.a] < place[pair.b] for pair in ranking.pairs]
        claims = [same for same, pair in zip(alike, ranking.pairs, strict=True) if pair.winner]
        found = "yes" if people.systems[0].system in ranking.top else "no"
        figures = f"{sum(alike)} of {len(alike)} | {len(claims)} | {claims.count(False)}"
        print(f"| {kind} | {figures} | {found} |")


if __name__ == "__main__":
    with recorded_warnings(pass_on=False):
        main(many_systems, audit_cost, agreement)
