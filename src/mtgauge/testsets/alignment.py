"""Lining files up: by id or by a label that they share, and else by position."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from mtgauge.exceptions import InputError
from mtgauge.feedback import note, warn
from mtgauge.phrases import format_count, join_names, segments_named
from mtgauge.testsets.contents import PLAIN_TEXT, Contents
from mtgauge.testsets.inputs import RESEGMENT_HINT


def align_files(
    files: Mapping[str, Contents], scored: Sequence[int] | None, hint: str = RESEGMENT_HINT
) -> dict[str, Contents]:
    """Put all files in the order of the first. `scored` are its segments that will be kept.

    A file without ids has an entry for each segment, or for each that is kept. If not, the error
    ends with `hint`.
    """
    first, *_ = files.values()
    # If the first has no ids, the next that has some stands in for it, position by position.
    keyed = next((file for file in files.values() if file.ids), first)
    result: dict[str, Contents] = {}
    for path, file in files.items():
        if file is not keyed and file.ids and keyed.ids:
            file = _by_id(file, keyed)
        else:
            file = _by_label(file, result.values())
        if len(file) != len(first):
            file = _by_position(file, first, scored, files, hint)
        _compare_sources(file, first)
        result[path] = file
    return result


def named_segments(contents: Contents, positions: Sequence[int]) -> str:
    """Name segments for a message: "ids a7 and b2", or without ids "segments 1 and 4"."""
    if not contents.ids:
        return segments_named(positions)
    ids = [contents.ids[at][:60] for at in positions]
    return f"{'id' if len(ids) == 1 else 'ids'} {join_names(ids, most=5)}"


def _by_label(file: Contents, earlier: Iterable[Contents]) -> Contents:
    """Align by a field such as doc_id, unless the sources show the rows to be in order."""
    for other in earlier:
        title = file.index.shared_label(other.index)
        if title is not None and _differing_sources(file, other) != []:
            aligned = f"{file.name} is aligned with {other.name} by {title or 'their index'}."
            if file.index.has_new_index(title) and len(file) == len(other):
                warn(f"{aligned} If its rows are in the same order, save it with index=False.")
            else:
                note(aligned)
            keyed = (replace(each, ids=each.labels[title]) for each in (file, other))
            return replace(_by_id(*keyed), ids=None)
    return file


def _by_id(file: Contents, keyed: Contents) -> Contents:
    ids, wanted = list(file.ids or ()), list(keyed.ids or ())
    if ids == wanted:
        return file
    positions = file.index.positions(wanted)
    matched = file.take(positions)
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
        # A PO entry's id is "msgctxt|msgid", and tools export a string's key as its msgctxt.
        own, other = ([id.partition("|")[0] for id in each] for each in (ids, wanted))
        are_keys = len({*own}) == len(own) and len({*other}) == len(other)
        if are_keys and (own == ids or other == wanted) and not {*own}.isdisjoint(other):
            return replace(_by_id(replace(file, ids=own), replace(keyed, ids=other)), ids=wanted)
        raise InputError(
            f"{file.name} and {keyed.name} share no id: one begins with {ids[0]!r}, the other with "
            f"{wanted[0]!r}. Give them the same ids, or align them by position as plain text: "
            "mtgauge extract FILE --role target."
        )
    file.index.check_distinct()
    keyed.index.check_distinct()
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


def _by_position(
    file: Contents,
    first: Contents,
    scored: Sequence[int] | None,
    files: Mapping[str, Contents],
    hint: str,
) -> Contents:
    if file.format == PLAIN_TEXT and len(file) > len(first):
        if not any(file.columns[0].texts[len(first) :]):  # blank lines at the end
            return file.take(range(len(first)))
    elif scored and len(file) == len(scored):
        places = {segment: at for at, segment in enumerate(scored)}
        return file.take([places.get(segment) for segment in range(len(first))])
    counts = "".join(f"\n  {f.name}: {format_count(len(f), 'segment')}" for f in files.values())
    raise InputError(
        "The files differ in length, and not all have ids to align them by. Each needs one entry "
        f"a segment; mtgauge extract FILE shows what was read.{hint}{counts}"
    )


def _differing_sources(file: Contents, other: Contents) -> list[int] | None:
    """List where the sources differ in more than spacing, or None if they cannot be compared."""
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
