"""Scorecards, laid out for people and for programs."""

from mtgauge.human.scorecards import Scorecard, Scorecards
from mtgauge.judgments import SEVERITIES
from mtgauge.phrases import format_count, join_names, name_winners
from mtgauge.render.links import count
from mtgauge.render.tables import Block, Cell, Table, interval_text, number


def result_text(passed: bool) -> str:
    return "PASS" if passed else "FAIL"


def scorecard_blocks(result: Scorecards) -> list[Block]:
    return [
        _categories(result),
        cards_table(result),
        *_winners(result),
        _key(result),
        _verdict(result),
    ]


def flat_scorecard_blocks(result: Scorecards, *, is_workbook: bool) -> list[Block]:
    """Lay the cards out with one value a cell. A workbook also gets winners and categories."""
    cards = cards_table(result, is_flat=True)
    tables = [*_winners(result), cards, _categories(result)] if is_workbook else [cards]
    return [*tables, _key(result), _verdict(result)]


def _whose(result: Scorecards, card: Scorecard) -> dict[str, Cell]:
    has_language = any(own.language for own in result.scorecards)
    return {"language": card.language or ""} if has_language else {}


def _table(rows: list[dict[str, Cell]], title: str) -> Table:
    return Table(list(rows[0]), [list(row.values()) for row in rows], title, sheet=title)


def cards_table(result: Scorecards, *, is_flat: bool = False) -> Table:
    is_calibrated = any(card.calibrated_score is not None for card in result.scorecards)
    rows: list[dict[str, Cell]] = []
    for card in result.scorecards:
        row = _whose(result, card)
        row |= {"system": card.system, "words": count(card.words)}
        row |= {"penalty": number(card.penalty, 1), "critical": count(card.critical)}
        row["score"] = number(card.score)
        if is_flat:
            row |= {"low": number(card.interval[0]), "high": number(card.interval[1])}
        else:
            row["95% interval"] = interval_text(card.interval, 2)
        if is_calibrated:
            row["calibrated"] = number(card.calibrated_score)
        row |= {"pass at": number(card.pass_at, 1), "result": result_text(card.passed)}
        row["settled"] = "yes" if card.is_settled else "no"
        if is_flat:
            row["reason"] = card.reason
        rows.append(row)
    return _table(rows, "Scorecards")


def _categories(result: Scorecards) -> Block:
    found = {s for card in result.scorecards for own in card.categories for s in own.errors}
    severities = [*(s for s in SEVERITIES if s in found), *sorted(found.difference(SEVERITIES))]
    rows = [
        _whose(result, card)
        | {"system": card.system, "category": own.category}
        | {severity: count(own.errors.get(severity, 0)) for severity in severities}
        | {"penalty points": number(own.penalty, 1)}
        for card in result.scorecards
        for own in card.categories
    ]
    return _table(rows, "Errors by category") if rows else "No errors were marked."


def _winners(result: Scorecards) -> list[Table]:
    """Give each language's winner, if there are several languages and several systems."""
    if not 1 < len(result.winners) < len(result.scorecards):
        return []
    rows: list[dict[str, Cell]] = []
    for best in result.winners:
        cards = [card for card in result.scorecards if card.language == best.language]
        rows.append(
            {
                "language": best.language or "",
                "winner": name_winners([best.system, *best.tied_with]),
                "clear": "yes" if best.is_clear else "no",
                "score": number(cards[0].score),
                "result": result_text(best.passed),
                "systems that pass": ", ".join(card.system for card in cards if card.passed),
            }
        )
    return [_table(rows, "Winners")]


def _key(result: Scorecards) -> str:
    return (
        f"The score is 100 less the penalty points in 100 words. Errors weigh: {result.weights}. "
        "A result is not settled if the pass mark lies within its interval; review more words to "
        "settle it. A winner is clear if its interval lies above the others'."
    )


def _verdict(result: Scorecards) -> str:
    cards, failures = result.scorecards, result.failures
    if len(cards) == 1:
        [card] = cards
        why = card.reason or f"{card.score:.2f} meets the pass mark of {card.pass_at:g}"
        return f"{card.name} {'passes' if card.passed else 'fails'}: {why}."
    text = f"{len(cards) - len(failures)} of {format_count(len(cards), 'card')} passed."
    if len(result.winners) == 1:
        [best] = result.winners
        tied = [best.system, *best.tied_with]
        doubt = "" if best.is_clear else ", but not clearly"
        text += f" {join_names(tied)} tie." if tied[1:] else f" {best.system} is the best{doubt}."
    elif lacking := [best.language for best in result.winners if not best.passed]:
        text += f" No system passes in {join_names(lacking, most=40)}."
    return "\n".join([*(f"FAIL: {failure}" for failure in failures), text])
