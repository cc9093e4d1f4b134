"""The result of a comparison in three sentences: which to choose, how sure that is, what next."""

from collections.abc import Sequence
from dataclasses import dataclass

from mtgauge.comparison.audit import Finding
from mtgauge.comparison.combined import Combined
from mtgauge.comparison.ranking import RankedPair, Ranking
from mtgauge.metric import Metric, is_overlap
from mtgauge.phrases import (
    UNLINKED_RATERS,
    decimals_for,
    format_count,
    join_names,
    left_unproven,
    only_system,
)
from mtgauge.scores import Reduction, Scores
from mtgauge.stats.ranks import Method
from mtgauge.stats.sequential import smallest_anytime_p
from mtgauge.stats.significance import smallest_p

_MOST_NAMED = 6
_MOST_DISSENTS = 3
_CHANCE_AGREEMENT = 0.55  # below it, people agree with a lead about as often as a coin would
_CONFIRM = "check with -m comet or with people (mtgauge campaign)"
ONLY_OVERLAP = f"only measures overlap with the reference's wording, so {_CONFIRM}"


@dataclass(frozen=True)
class Evidence:
    """A ranking, and the scores of one of its systems, which tell what kind of measure it is."""

    ranking: Ranking
    example: Scores

    @property
    def name(self) -> str:
        if isinstance(self.example.reduction, Combined):
            labels = [part.label for part in self.example.reduction.parts]
            return f"{join_names(labels) if len(labels) < 4 else f'{len(labels)} metrics'} combined"
        if not self.example.is_human:
            return self.ranking.label
        criterion = self.ranking.metric.partition(" ")[2]
        return "people's judgments" + f" of {criterion}" * bool(criterion)

    @property
    def is_by_people(self) -> bool:
        return self.example.is_human or self.example.is_post_edited

    @property
    def reductions(self) -> list[Reduction]:
        own = self.example.reduction
        return [part.reduction for part in own.parts] if isinstance(own, Combined) else [own]

    @property
    def is_overlap(self) -> bool:
        return not self.is_by_people and all(map(is_overlap, self.reductions))

    @property
    def may_use_reference(self) -> bool:
        """Whether the measure may depend on the reference, as another tool's scores always may."""
        return not self.is_by_people and any(
            not isinstance(own, Metric) or "reference" in own.inputs() for own in self.reductions
        )

    def amount(self, difference: float) -> str:
        """Write a difference as the table does, or with more digits if it would show as 0."""
        text = f"{abs(difference):.{decimals_for(s.score for s in self.ranking.systems)}f}"
        return text if float(text) else f"{abs(difference):.1g}"


def verdict(measures: Sequence[Evidence], method: Method, audit: Sequence[Finding] = ()) -> str:
    """Give the verdict by people if they judged, and else by the first metric."""
    if not measures:
        return "The systems are not ranked, as there is no reference or metric to score them by."
    main = main_evidence(measures)
    if len(main.ranking.systems) == 1:
        return only_system(main.ranking.systems[0].system)
    writer = _VerdictWriter(main, [m for m in measures if m is not main], method, audit)
    sentences = (
        writer.of_all_pairs() if method.baseline is None else writer.against(method.baseline)
    )
    return " ".join(f"{sentence}." for sentence in sentences)


def main_evidence(measures: Sequence[Evidence]) -> Evidence:
    return next((m for m in measures if m.example.is_human and m.ranking.pairs), measures[0])


class _VerdictWriter:
    """Writes the sentences. The measure `main` gives the verdict, and the `others` may dissent."""

    def __init__(
        self, main: Evidence, others: Sequence[Evidence], method: Method, audit: Sequence[Finding]
    ) -> None:
        self.main, self.others, self.method, self.ranking = main, others, method, main.ranking
        self.best = self.ranking.systems[0].system
        self.unit = (self.ranking.adaptive or method).unit
        tainted = [f for f in audit if f.kind == "reference_from_system"]
        self.favoured = [name for finding in tainted for name in finding.systems]
        shifts = [f for f in audit if f.kind == "shifted_lines" and not main.is_by_people]
        self.shifted = list(dict.fromkeys(n for f in shifts for n in f.systems or ["a reference"]))

    def of_all_pairs(self) -> list[str]:
        main, ranking, best = self.main, self.ranking, self.best
        judged = {s.system for m in self.others for s in m.ranking.systems}
        is_partial = main.example.is_human and not judged <= {s.system for s in ranking.systems}
        by = f"By {main.name}" + f" of {len(ranking.systems)} of the systems" * is_partial
        if not ranking.raters_linked:
            return self._unlinked_raters(by)
        rivals, runner_up = ranking.top[1:], ranking.systems[1].system
        pair = ranking.pair(best, rivals[0] if rivals else runner_up)
        caveat = self._caveat(ranking.top)
        if not rivals:
            is_duel = len(ranking.systems) == 2
            claim = f"significantly better than {runner_up}" if is_duel else "the best system"
            first = f"{by}, {best} is {claim}{caveat}"
            second = self._how_sure(pair, best, "" if is_duel else f" over {runner_up}")
        elif ranking.leaders == list(ranking.top) and not caveat:
            first = f"{by}, there is no clear winner"
            second = (
                f"{best} has the same score as {list_names(rivals)}{self._detectable_clause(pair)}"
            )
        else:
            top = list_names(ranking.top)
            first = f"{by}, there is no clear winner: the top group is {top}{caveat}"
            lead = self._lead(pair)
            second = f"{best}'s lead of {main.amount(lead)} over {pair.b} may be chance"
            if ranking.systems[0].adjusted is not None and lead <= 0:
                second = f"With the raters' harshness allowed for, {best} has no lead over {pair.b}"
            elif lead == 0:
                second = f"{best} has the same score as {pair.b}"
            second += self._detectable_clause(pair)
        if ranking.adaptive and ranking.adaptive.unproven:
            second += f"; {left_unproven(ranking.adaptive.unproven)}"
        if ranking.margin is not None:
            second += self._margin_of_challengers()
        third = self._next_step(self._dissent_on_best(), is_settled=not rivals)
        return [first, second, third, *self._missing_scores()]

    def against(self, baseline: str) -> list[str]:
        main, pairs = self.main, self.ranking.pairs
        if not self.ranking.raters_linked and not any(pair.winner for pair in pairs):
            return self._unlinked_raters(f"By {main.name}")
        outcomes = _outcomes(self.ranking, baseline)
        winners = [pair.winner for pair in pairs if pair.winner]
        first = f"By {main.name}, {_relations(outcomes, baseline)}{self._caveat(winners)}"
        pair = next((pair for pair in pairs if pair.winner), pairs[0])
        if (pair.winner and not pair.no_worse) or pair.winner == pair.a:
            loser = pair.a if pair.winner == baseline else baseline
            second = self._how_sure(pair, pair.winner or pair.a, f" over {loser}")
        elif pair.no_worse:
            second = f"The gap between {pair.a} and {baseline} is {main.amount(self._lead(pair))}"
            second += ", and a loss as large as the margin is unlikely"
        else:
            second = f"The gap of {main.amount(self._lead(pair))} between {pair.a} and {baseline}"
            second += f" may be chance{self._detectable_clause(pair)}"
        dissent = ""
        for other in self.others:
            own = _outcomes(other.ranking, baseline)
            if differing := {n: own[n] for n in own if own[n] != outcomes.get(n, own[n])}:
                dissent = f"By {other.name}, though, {_relations(differing, baseline)}"
                break
        is_settled = bool(winners) or any(pair.no_worse for pair in pairs)
        return [first, second, self._next_step(dissent, is_settled=is_settled)]

    def _unlinked_raters(self, by: str) -> list[str]:
        step = "Have the same raters judge every system"
        return [f"{by}, there is no clear winner", UNLINKED_RATERS, step]

    def _favoured_among(self, names: Sequence[str]) -> list[str]:
        return [name for name in self.favoured if name in names and self.main.may_use_reference]

    def _caveat(self, winners: Sequence[str]) -> str:
        """Give the audit's findings that must stand in the same sentence as the winners."""
        caveats = []
        if favoured := list(dict.fromkeys(self._favoured_among(winners))):
            caveats += [
                f"the reference looks post-edited from {list_names(favoured)}, which favours it"
            ]
        if self.shifted:
            caveats += [f"lines of {list_names(self.shifted)} look shifted"]
        return f", but {' and '.join(caveats)}" if caveats else ""

    def _lead(self, pair: RankedPair) -> float:
        adjusted = {standing.system: standing.adjusted for standing in self.ranking.systems}
        a, b = adjusted[pair.a], adjusted[pair.b]
        return pair.delta if a is None or b is None else round(a - b, 10)

    def _how_sure(self, pair: RankedPair, winner: str, over: str) -> str:
        owner = "Its lead" if self.method.baseline is None else f"{winner}'s lead"
        lead = f"{owner} of {self.main.amount(self._lead(pair))}{over}"
        if self._favoured_among([winner]) or {pair.a, pair.b} & {*self.shifted}:
            return f"{lead} may come from that alone"
        if self.ranking.systems[0].adjusted is not None:
            return f"{lead}, with the raters' harshness allowed for, is unlikely to be chance"
        share = pair.human_agreement
        lead += " is unlikely to be chance"
        if share is None:
            return lead
        if share < _CHANCE_AGREEMENT:
            return f"{lead}, but so small that people agree with it only half the time"
        return f"{lead}, and people agree with such a lead {share:.0%} of the time"

    def _detectable_clause(self, pair: RankedPair) -> str:
        """Say how large a difference this test could have found."""
        if pair.detectable is not None:
            size = self.main.amount(pair.detectable)
            return f"; this test set can detect a difference of about {size}"
        if self._has_too_few_units:
            units = format_count(self.ranking.units, self.unit)
            return f"; {units} cannot show any difference"
        return ""

    @property
    def _has_too_few_units(self) -> bool:
        smallest = smallest_anytime_p if self.ranking.adaptive else smallest_p
        return smallest(self.ranking.units) * len(self.ranking.pairs) > self.method.alpha

    def _margin_of_challengers(self) -> str:
        within = [p.b for p in self.ranking.pairs if p.a == self.best and p.no_worse]
        margin = f"within the margin of {self.ranking.margin:g}"
        if not within:
            return f"; no other system is shown to be {margin}"
        return f"; {list_names(within)} {_verb(within)} no worse than {self.best} {margin}"

    def _dissent_on_best(self) -> str:
        """Say which other measures put another system first, or that all agree with people."""
        rivals: dict[str, list[Evidence]] = {}
        voters = [m for m in self.others if m.ranking.pairs and _is_ranked(m.ranking, self.best)]
        for other in voters:
            if self.best not in other.ranking.leaders:
                rivals.setdefault(other.ranking.leaders[0], []).append(other)
        clauses = []
        for name, own in list(rivals.items())[:_MOST_DISSENTS]:
            is_favoured = name in self.favoured and any(m.may_use_reference for m in own)
            caveat = ", on a reference that looks post-edited from it" * is_favoured
            clauses += [f"{list_names([m.name for m in own])}, {name} comes first instead{caveat}"]
        if clauses:
            return "By " + "; by ".join(clauses)
        metrics = [other for other in voters if not other.example.is_human]
        if not (self.main.example.is_human and metrics):
            return ""
        wins = set(_wins(self.ranking))
        upsets = (
            f", but {other.name} has {winner} above {loser}, against people"
            for other in metrics
            for winner, loser in _wins(other.ranking)
            if (loser, winner) in wins
        )
        return f"The metrics put {self.best} first too{next(upsets, '')}"

    def _next_step(self, dissent: str, *, is_settled: bool) -> str:
        """Name the one thing to do next, after the `dissent` of the other measures."""
        main, units = self.main, f"{self.unit}s"
        is_overlap_only = all(m.is_overlap for m in [main, *self.others])
        if self.shifted:
            step = "mend the shifted lines and compare again"
        elif self._favoured_among(self.ranking.top):
            step = "compare again with an independent reference, or ask people (mtgauge campaign)"
        elif main.is_by_people and is_settled:
            step = "go by people's verdict for texts like these"
        elif main.is_by_people:
            step = f"have more {units} judged, or choose by cost and speed"
        elif self.ranking.adaptive and self.ranking.adaptive.unproven:
            step = "raise --budget, or choose by cost and speed"
        elif self._has_too_few_units:
            step = f"add more {units} and compare again"
        elif is_overlap_only and dissent:
            step = f"these metrics only measure overlap with the reference, so {_CONFIRM}"
        elif is_overlap_only:
            step = f"this {ONLY_OVERLAP}"
        elif is_settled or dissent:
            step = "if much depends on the choice, have people judge a sample (mtgauge campaign)"
        else:
            step = f"choose by cost and speed, or add more {units} or ask people (mtgauge campaign)"
        return f"{dissent}; {step}" if dissent else step[0].upper() + step[1:]

    def _missing_scores(self) -> list[str]:
        """Keep a metric that has not scored the best system from seeming to agree."""
        sentences = []
        for other in self.others:
            first = other.ranking.systems[0].system
            if not other.ranking.pairs:
                sentences += [
                    f"By {other.name}, there is nothing to compare: only {first} has scores"
                ]
            elif not _is_ranked(other.ranking, self.best):
                sentences += [
                    f"By {other.name}, {first} comes first, but {self.best} has no scores"
                ]
        return sentences[:1]


def _outcomes(ranking: Ranking, baseline: str) -> dict[str, str]:
    """Say how each system compares with the baseline, with {} in place of the baseline's name."""
    within = f" within the margin of {ranking.margin or 0:g}"

    def outcome(pair: RankedPair) -> str:
        if pair.winner == pair.a:
            return "significantly better than {}"
        if pair.no_worse:
            return "no worse than {}" + within
        if pair.winner == baseline:
            return "significantly worse than {}"
        if pair.no_worse is None:
            return "not significantly different from {}"
        return f"not shown to be{within} from {{}}"

    return {pair.a: outcome(pair) for pair in ranking.pairs}


def _relations(outcomes: dict[str, str], baseline: str) -> str:
    groups: dict[str, list[str]] = {}
    for name, outcome in outcomes.items():
        groups.setdefault(outcome, []).append(name)
    return "; ".join(
        f"{list_names(names)} {_verb(names)} {outcome.format(baseline)}"
        for outcome, names in groups.items()
    )


def _wins(ranking: Ranking) -> list[tuple[str, str]]:
    """List the winner and the loser of each significant difference."""
    return [(p.winner, p.b if p.winner == p.a else p.a) for p in ranking.pairs if p.winner]


def _is_ranked(ranking: Ranking, system: str) -> bool:
    return any(standing.system == system for standing in ranking.systems)


def list_names(names: Sequence[str], most: int = _MOST_NAMED) -> str:
    """Join at `most` so many names, but never say "and 1 more" in place of a name."""
    return join_names(names, most=most + (len(names) == most + 1))


def _verb(names: Sequence[str]) -> str:
    return "is" if len(names) == 1 else "are"
