"""A new campaign and a running one, as tables and paragraphs."""

from mtgauge.campaign.creation import Created
from mtgauge.campaign.power import ALPHA, POWER
from mtgauge.campaign.simulation import Simulation
from mtgauge.campaign.state import Progress, RaceState, Status, SystemState
from mtgauge.phrases import duration, format_count, join_names
from mtgauge.render.tables import Block, Cell, Number, Table, number

VERDICT = "Verdict"

_INTERIM = (
    "The campaign is still running. Stopping as soon as a difference looks significant makes "
    "false claims far likelier than the test says."
)
_ANY_TIME = "The campaign is still running. This verdict holds however often you look."
_REOPENED = (
    "The answers that count now no longer show a winner. If the budget allows, another round "
    "begins when a rater next opens their link."
)
_SPENT = "The budget is spent. To go on, raise it with `mtgauge campaign extend`."
_FEWEST_CONTROLS = 5  # with fewer, the test of a rater's controls cannot be significant


def created_blocks(created: Created) -> list[Block]:
    """Lay out a new campaign. Links get lines of their own, as a table would fold them."""
    limit = "at most " if created.budget else ""
    raters = [
        f"{rater.rater} ({limit}{format_count(rater.items, 'item')}, "
        f"{duration(rater.hours)}):\n{rater.link}"
        for rater in created.raters
    ]
    owner = f"Your own page, with the results:\n{created.owner_link}"
    return [_describe_work(created), _describe_outlook(created), "\n".join(raters), owner]


def link_table(created: Created) -> Table:
    rows: list[list[Cell]] = [
        [rater.rater, number(rater.items, 0), number(rater.hours), rater.link]
        for rater in created.raters
    ]
    owner: list[Cell] = ["owner", number(None), number(None), created.owner_link]
    return Table(["rater", "items", "hours", "link"], [*rows, owner])


def progress_table(progress: Progress) -> Table:
    rows: list[list[Cell]] = [
        [
            own.rater,
            *(Number(count, f"{count:,}") for count in (own.done, own.total)),
            number(own.hours_left, 1),
            own.last_answer or "",
        ]
        for own in progress.raters
    ]
    return Table(["rater", "done", "items", "hours left", "last answer"], rows, progress.title)


def result_sections(status: Status) -> dict[str, list[Block]]:
    """Lay out the results under their headings, beginning with the verdict."""
    race = status.progress.race
    planned: dict[str, list[Block]] = (
        {"Rounds": [_race_table(race)]} if race and race.rounds else {}
    )
    if not status.quality:
        return planned
    from mtgauge.human import tables

    sections = {
        VERDICT: status.ranking
        and [*_conclusion(status, status.ranking.verdict), *rater_cautions(status)],
        **planned,
        "Ranking": status.ranking and tables.ranking_blocks(status.ranking),
        "Rater checks": tables.rater_blocks(status.quality),
        "Errors": status.errors and tables.error_blocks(status.errors),
        "Effort": status.effort and tables.effort_blocks(status.effort),
        "Agreement": status.agreement and tables.agreement_blocks(status.agreement),
    }
    return {title: blocks for title, blocks in sections.items() if blocks}


def rater_cautions(status: Status) -> list[str]:
    """Say what a reader of the verdict must know of the raters: who is flagged, or left out."""
    raters = status.quality.raters if status.quality else ()
    flagged = [f"{own.rater} ({', '.join(own.flags)})" for own in raters if own.flags]
    unchecked = [own.rater for own in raters if own.controls < _FEWEST_CONTROLS]
    cautions = []
    if flagged:
        cautions.append(f"Flagged, and counted in the ranking: {join_names(flagged, most=10)}.")
    if unchecked and status.progress.protocol != "post-edit":  # which has none unless asked
        cautions.append(f"Too few controls answered to check {join_names(unchecked, most=10)}.")
    if status.progress.excluded:
        cautions.append(f"Excluded: {join_names(status.progress.excluded, most=10)}.")
    return cautions


def status_blocks(status: Status) -> list[Block]:
    """Lay out a status for the terminal, where the verdict comes last and so stays in view."""
    sections = result_sections(status)
    verdict = sections.pop(VERDICT, [])
    results = [block for blocks in sections.values() for block in blocks]
    return [progress_table(status.progress), str(status.progress), *results, *verdict]


def simulation_blocks(result: Simulation) -> list[Block]:
    figures = {
        f"the leader is {result.best}, the best by all the ratings": result.best_found,
        "a winner is claimed": result.winner_claimed,
        "that claim is wrong": result.wrong_claims,
    }
    if result.within_margin:
        figures["the rest are shown to be within the margin"] = result.within_margin
    rows: list[list[Cell]] = [[name, number(100 * share, 1)] for name, share in figures.items()]
    design = "Adaptive" if result.adaptive else "Even"
    title = f"{design} design, with a budget of {format_count(result.budget, 'judgment')}"
    key = (
        f"{format_count(result.runs, 'run')} on {result.systems:,} systems and "
        f"{format_count(result.segments, 'segment')}, tested over {result.unit}s. A run used "
        f"{result.judgments:,.0f} of the {result.systems * result.segments:,} ratings on average."
    )
    return [Table(["outcome", "% of runs"], rows, title), key]


def _race_table(race: RaceState) -> Table:
    def state(own: SystemState) -> str:
        if own.in_race:
            return "the winner" if race.stop == "winner" else "can still win"
        if own.beaten_by:
            return f"out: significantly worse than {own.beaten_by}"
        return "out: dropped to fit the budget, but not shown to be worse"

    rows: list[list[Cell]] = [[s.system, number(s.rounds, 0), state(s)] for s in race.systems]
    return Table(["system", "rounds", "state"], rows, "The systems after the last round")


def _conclusion(status: Status, verdict: str) -> list[Block]:
    race = status.progress.race
    if race is None:
        return [_INTERIM if status.progress.is_running else verdict]
    best = status.ranking and status.ranking.systems[0]
    has_winner = best and best.rank == (1, 1)
    if race.stop == "winner" and not has_winner:
        return [verdict, _REOPENED]
    if race.stop == "budget" and not has_winner and not status.progress.is_running:
        return [verdict, _SPENT]
    return [verdict, _ANY_TIME] if status.progress.is_running else [verdict]


def _describe_work(created: Created) -> str:
    documents = f" in {format_count(created.documents, 'document')}" if created.documents else ""
    items, (limit, about) = (
        created.items,
        ("at most ", "up to") if created.budget else ("", "about"),
    )
    text = (
        f"{format_count(created.systems, 'system')}, "
        f"{format_count(created.segments, 'segment')}{documents}: "
        f"{limit}{format_count(sum(items.values()), 'item')}, with "
        f"{format_count(items['control'], 'control')} and "
        f"{format_count(items['repeat'], 'repeat')}. Expect {about} {duration(created.hours)} of "
        "work."
    )
    if created.identical_outputs and not created.budget:
        outputs = format_count(created.identical_outputs, "output")
        text += f" {outputs} will share the rating of an identical one."
    if created.suggested is not None:
        text += f" The outputs carry {format_count(created.suggested, 'suggested mark')}"
        text += f", and {created.planted:,} false to test the raters." if created.planted else "."
    return text


def _describe_outlook(created: Created) -> str:
    if created.budget:
        return (
            "The work is handed out in rounds, until the winner is clear or "
            f"{format_count(created.budget, 'output')} are judged. `mtgauge campaign simulate` "
            "shows on earlier ratings what such a budget finds."
        )
    difference, by_documents, unit, reason = created.detectable
    if difference is None:
        return f"No difference can be detected: {reason}."
    # The ranking resamples documents, where there are several.
    if created.documents not in (None, 1, created.segments):
        if by_documents is None:
            return "Its documents are too few for any difference to be significant. Add more."
        difference = by_documents
    return (
        f"The study can detect a difference of about {_rough(difference)} {unit} ({POWER:.0%} "
        f"power, alpha {ALPHA} over all pairs, raters as noisy as usual)."
    )


def _rough(value: float) -> str:
    return f"{value:.0f}" if value >= 10 else f"{value:.2g}"
