"""Lists that hold only the faulty segments. A mean over their rows rewards having many."""

from collections.abc import Iterable
from dataclasses import replace

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.judgments import Judgment, Judgments, Segment
from mtgauge.phrases import format_count, join_names


def error_lists(judgments: Judgments) -> list[str]:
    """Name the systems of which only the errors are listed."""
    lists = {review.system for review in judgments.reviews if review.unlisted != "skipped"}
    return [system for system in judgments.systems if system in lists] if lists else []


def with_unlisted_systems(judgments: Judgments, unlisted: str | None, place: str) -> Judgments:
    """Settle the systems that a list names only in other languages: faultless, or not reviewed."""
    present = set(judgments.systems)
    absent = dict.fromkeys(r.system for r in judgments.reviews if r.system not in present)
    if not absent:
        return judgments
    if unlisted == "clean":
        first = next(row for row in judgments if not row.control)
        added = [first._replace(system=own, errors=(), score=None, target=None) for own in absent]
        return replace(judgments, rows=[*judgments.rows, *added])
    if not unlisted:
        warn(
            f"{join_names(absent, most=4)} cannot win without a row in {place}. If the review "
            "found no error there, add --unlisted clean."
        )
    return replace(judgments, reviews=[r for r in judgments.reviews if r.system in present])


def as_reviews_of_all(judgments: Judgments) -> Judgments:
    """Take the lists of errors that state no word count to be of the whole test set."""
    lists = [r for r in judgments.reviews if r.unlisted == "unknown" and not r.words]
    if lists:
        warn(
            f"Only errors are listed for {join_names((r.system for r in lists), most=4)}, so the "
            "whole test set is taken as reviewed. If it was not, add --words N."
        )
    reviews = [r._replace(unlisted="clean") if r in lists else r for r in judgments.reviews]
    return replace(judgments, reviews=reviews)


def with_clean_rows(judgments: Judgments, test_set: Iterable[Segment] = ()) -> Judgments:
    """Add a row without errors for each segment that a list of errors leaves out.

    These are the segments of the `test_set`, or without one those that any system has. Unless the
    user has said so, nothing is added where all systems list the same segments.
    """
    if not (systems := error_lists(judgments)):
        return judgments
    listed: dict[str, dict[Segment, Judgment]] = {}
    for row in judgments.credited():
        if row.errors is not None:
            listed.setdefault(row.system, {}).setdefault(row.segment, row)
    _check_same_sample(judgments)
    models = {segment: row for own in listed.values() for segment, row in own.items()}
    is_stated = all(review.unlisted != "unknown" for review in judgments.reviews)
    names = join_names(systems, most=4)
    if not is_stated and all(len(own) == len(models) for own in listed.values()):
        warn(
            f"No row of {names} is free of errors, and the means are over the listed segments. If "
            "the others were reviewed too, give the outputs and add --unlisted clean."
        )
        return judgments
    segments, added = list(test_set) or list(models), []
    for system in (system for system in systems if system in listed):
        first = next(iter(listed[system].values()))
        for segment in (segment for segment in segments if segment not in listed[system]):
            clean = Judgment(system, segment, first.rater, first.criterion, errors=())
            if model := models.get(segment):
                clean = clean._replace(
                    source=model.source, document=model.document, domain=model.domain
                )
            added.append(clean)
    if not is_stated:
        which = f"all {format_count(len(segments), 'segment')}"
        warn(
            f"Only errors are listed for {names}, so "
            f"{which if test_set else 'the segments that are listed for any system'} are taken as "
            "reviewed for each, and as clean where it has no row. If they were not reviewed, add "
            "--unlisted skipped."
        )
    reviews = [review._replace(unlisted="skipped") for review in judgments.reviews]
    return replace(judgments, rows=[*judgments.rows, *added], reviews=reviews)


def _check_same_sample(judgments: Judgments) -> None:
    words: dict[str, int] = {}
    for review in judgments.reviews:
        if review.words:
            words[review.system] = words.get(review.system, 0) + review.words
    if len(set(words.values())) > 1:
        counts = join_names((f"{count:,} for {name}" for name, count in words.items()), most=4)
        raise InputError(
            f"The forms list errors in different numbers of words, {counts}, so their segments "
            "cannot be compared. mtgauge human scorecard compares them by the word."
        )
