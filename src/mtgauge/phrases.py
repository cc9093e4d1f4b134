"""Small pieces of English for messages."""

from collections.abc import Iterable, Sequence

UNLINKED_RATERS = "The systems had different raters, so raters and systems cannot be told apart"


def format_count(count: int, noun: str, plural: str | None = None) -> str:
    """Such as "1 line", "2,000 lines"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def join_names(items: Iterable[object], *, most: int = 12, last: str = "and") -> str:
    """Such as "a", "a and b", "a, b and c"; past `most` items, "a, b and 7 more"."""
    words = [str(item) for item in items]
    if len(words) > most:
        words[most:] = [f"{len(words) - most:,} more"]
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def segments_named(
    positions: Sequence[int], total: int | None = None, ids: Sequence[str] | None = None
) -> str:
    """Such as "segments 1, 4 and 9", from the first positions (from 0) of `total` in all."""
    total = len(positions) if total is None else total
    numbers: list[object] = [f"{at + 1} ({ids[at]:.40})" if ids else at + 1 for at in positions[:5]]
    if total > len(numbers):
        numbers.append(f"{total - len(numbers):,} more")
    return f"{'segment' if total == 1 else 'segments'} {join_names(numbers)}"


def suggestion(word: str, choices: Iterable[str]) -> str:
    """The remedy for an unknown name: the nearest of `choices`, and all of them."""
    from difflib import get_close_matches

    by_lower_case = {choice.lower(): choice for choice in choices}
    nearest = get_close_matches(word.lower(), by_lower_case, n=1, cutoff=0.5)
    guess = f"Did you mean {by_lower_case[nearest[0]]!r}? " if nearest else ""
    return f"{guess}Choose from: {join_names(by_lower_case.values(), most=40, last='or')}."


def only_system(name: str) -> str:
    return f"{name} is the only system, so there is nothing to compare."


def no_clear_winner(measure: str, explanation: str) -> str:
    return f"By {measure}, there is no clear winner. {explanation}."


def name_winners(names: Sequence[str], last: str = "and") -> str:
    """Such as "a", or "a and b (tie)"."""
    return join_names(names, last=last) + " (tie)" * (len(names) > 1)


def not_told_apart(rivals: Iterable[str]) -> str:
    return f"cannot be told apart from {join_names(rivals)}"


def metric_title(name: str) -> str:
    """A metric's name as papers write it."""
    mixed_case = ["chrF", "chrF++", "TERp", "CharacTER", "HyTER", "BERTScore", "LRscore"]
    mixed_case += ["MetricX", "MetricX-QE", "xCOMET", "judge", "SubER"]
    return next((title for title in mixed_case if title.lower() == name.lower()), name.upper())


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def decimals_for(scores: Iterable[float]) -> int:
    """Two decimals for scores that run to 100, four for those that run to about 1."""
    return 4 if 0 < max((abs(score) for score in scores if score == score), default=0) < 2 else 2


def duration(hours: float) -> str:
    return (
        f"{hours:,.1f} hours" if hours >= 1 else format_count(max(round(60 * hours), 1), "minute")
    )


def left_unproven(names: Sequence[str]) -> str:
    verb, whose = ("was", "it is") if len(names) == 1 else ("were", "they are")
    return f"{join_names(names, most=6)} {verb} judged less, without proof that {whose} worse"
