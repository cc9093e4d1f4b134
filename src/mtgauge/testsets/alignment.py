"""Lining files up: by id where they have ids, and else by position."""

from collections import Counter
from collections.abc import Mapping, Sequence

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.phrases import format_count, join_names, segments_named
from mtgauge.testsets.contents import Contents
from mtgauge.testsets.reading import PLAIN_TEXT


def align_files(files: Mapping[str, Contents], scored: Sequence[int] | None) -> dict[str, Contents]:
    """All files in the order of the first. `scored` are those of its segments that will be kept.

    A file without ids has an entry for each segment, or for each that is kept.
    """
    first, *_ = files.values()
    # If the first has no ids, the next that has some stands in for it, position by position.
    keyed = next((file for file in files.values() if file.ids), first)
    result = {}
    for path, file in files.items():
        if file is not keyed and file.ids and keyed.ids:
            file = _by_id(file, keyed)
        if len(file) != len(first):
            file = _by_position(file, first, scored, files)
        _compare_sources(file, first)
        result[path] = file
    return result


def named_segments(contents: Contents, positions: Sequence[int]) -> str:
    """Such as "ids a7 and b2", or "segments 1 and 4" in a file without ids."""
    if not contents.ids:
        return segments_named(positions)
    ids = [contents.ids[at][:60] for at in positions]
    return f"{'id' if len(ids) == 1 else 'ids'} {join_names(ids, most=5)}"


def _by_id(file: Contents, keyed: Contents) -> Contents:
    ids, wanted = list(file.ids or ()), list(keyed.ids or ())
    if ids == wanted:
        return file
    places = {id: at for at, id in enumerate(ids)}
    positions = [places.get(id) for id in wanted]
    matched = file.taken(positions)
    shares_ids = any(at is not None for at in positions)
    if _differing_sources(file, keyed) == [] and (
        not shares_ids or _differing_sources(matched, keyed)
    ):
        warn(
            f"{file.name} and {keyed.name} have different ids for the same sources, in the same "
            "order. They are aligned by position."
        )
        return file
    if not shares_ids:
        raise InputError(
            f"{file.name} and {keyed.name} share no id: one begins with {ids[0]!r}, the other with "
            f"{wanted[0]!r}. Give them the same ids, or align them by position as plain text: "
            "mtgauge extract FILE --role target."
        )
    for contents in (file, keyed):
        _check_distinct(contents)
    if missing := [at for at, found in enumerate(positions) if found is None]:
        warn(
            f"{file.name} is missing {format_count(len(missing), 'segment')} of {keyed.name}: "
            f"{named_segments(keyed, missing)}."
        )
    if surplus := sorted(set(range(len(ids))).difference(positions)):
        warn(
            f"{file.name} has {format_count(len(surplus), 'surplus segment')}, not in {keyed.name} "
            f"and so left out: {named_segments(file, surplus)}."
        )
    return matched


def _check_distinct(contents: Contents) -> None:
    [(id, count)] = Counter(contents.ids).most_common(1)
    if count > 1:
        places = [at for at, other in enumerate(contents.ids or ()) if other == id]
        raise InputError(
            f"{contents.name}: {segments_named(places)} have the same id, {id!r}, so they cannot "
            "be aligned. Give each its own, or name another column with --id-column."
        )


def _by_position(
    file: Contents, first: Contents, scored: Sequence[int] | None, files: Mapping[str, Contents]
) -> Contents:
    if file.format == PLAIN_TEXT and len(file) > len(first):
        if not any(file.columns[0].texts[len(first) :]):  # blank lines at the end
            return file.taken(range(len(first)))
    elif scored and len(file) == len(scored):
        places = {segment: at for at, segment in enumerate(scored)}
        return file.taken([places.get(segment) for segment in range(len(first))])
    counts = "".join(f"\n  {f.name}: {format_count(len(f), 'segment')}" for f in files.values())
    raise InputError(
        "The files differ in length, and not all have ids to align them by. Each needs one entry "
        f"a segment; mtgauge extract FILE shows what was read.{counts}"
    )


def _differing_sources(file: Contents, other: Contents) -> list[int] | None:
    """Where the sources differ in more than spacing, or None if they cannot be compared."""
    if not file.source or not other.source or len(file) != len(other):
        return None
    return file.source.differences(other.source)


def _compare_sources(file: Contents, first: Contents) -> None:
    if file is not first and (differing := _differing_sources(file, first)):
        warn(
            f"{file.name} and {first.name} have different sources in "
            f"{format_count(len(differing), 'segment')}, so they may not belong together: "
            f"{named_segments(first, differing)}."
        )
