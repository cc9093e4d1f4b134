"""The columns of a table of judgments: what stands in for absent ones, and signs of misreading."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.human.formats.common import PER_CENT, Reading
from mtgauge.io.score_rows import LABELS, segments_in
from mtgauge.io.table import TextTable, holds_names, holds_numbers
from mtgauge.io.vocabulary import has_role
from mtgauge.judgments import CRITERIA, UNNAMED_SYSTEM, Judgment, Scale, Segment
from mtgauge.phrases import join_names
from mtgauge.text.unicode_forms import letters_of

SCHEMA = (
    *LABELS,
    *CRITERIA,
    *("criterion", "score", "rank", "seconds", "severity", "category", "subcategory"),
    *("source", "judged-text", "marked-target", "post-edit", "comment", "bookkeeping"),
    *("system1id", "system2id", "username", "itemtype"),
)

_MAY_HOLD_NAMES = ("system-name", "rater", "judged-text")
_FIVE_POINTS: Scale = (1, 5)
_MOST_NAMES = 50
_VENDOR = ("vendor", "vendor name", "supplier", "agency", "lsp")


def bind_systems(table: TextTable) -> TextTable:
    """Take a column "MT" for the systems' names, where the outputs are under "Target"."""
    engines, outputs = table.column("mt"), table.column("target")
    if not engines or not outputs or engines == outputs or table.find("system-name") is not None:
        return table
    places = table.column("segment", "id") or table.optional("source")
    # A text repeats too, for each rater and error, so it counts once in a segment.
    keys = set(zip(engines, table.optional("document"), places, strict=True))
    names = [key[0] for key in keys]
    if len(keys) > len({key[1:] for key in keys}):
        are_names = holds_names(names, outputs)
    else:  # with one in each segment, single words may be the texts of an interface
        are_names = 2 * len(set(names)) <= len(names) and all(names)
    return table.bind("system-name", table.heading("mt")) if are_names else table


def check_vendors(table: TextTable, reading: Reading) -> None:
    """Notice several vendors where no system is named. They may have translated, or reviewed."""
    if table.find("system-name") is not None:
        return
    if len(names := dict.fromkeys(filter(None, table.optional(*_VENDOR)))) > 1:
        message = (
            f"{table.name}: the rows of {join_names(names, most=4)} would count as one system's. "
            f"If they translated, add --system-name-column {table.heading(*_VENDOR)!r}. If they "
            "reviewed, give that column another title, such as Reviewer."
        )
        if reading.are_forms:
            raise InputError(message)
        warn(message)


def systems(table: TextTable) -> Sequence[str]:
    if table.find("system-name") is None:
        return [UNNAMED_SYSTEM] * len(table)
    return table.names("system-name")


def raters(table: TextTable, reading: Reading) -> Sequence[str]:
    """Give each row's rater. A table that names none is one rater's, named after the file."""
    if table.column("rater"):
        return table.names("rater")
    stem = Path(table.name).stem
    has_namesake = sum(Path(file).stem == stem for file in reading.files) > 1
    name = table.name if has_namesake else stem
    reading.unnamed_raters.add(name)
    return [name] * len(table)


def segments(table: TextTable, documents: Sequence[str]) -> Sequence[Segment]:
    """Give each row's segment. Without a column for that, its source stands for it."""
    if table.find("segment", "id") is None and table.column("source"):
        return table.required("source")
    return segments_in(table, documents)


def likely_scale(scores: Sequence[float | None]) -> Scale | None:
    """Return 1 to 5 or 0 to 100, if all scores fit it but a few, which are then taken for slips."""
    given = [score for score in scores if score is not None]
    # Among a few scores, 6 is likelier on a longer scale than a slip. 44 is a slip.
    slips = max(len(given) // 10, len(given) >= 3 and max(given) > 10)
    is_stepped = sum(not (2 * score).is_integer() for score in given) <= slips
    if given and is_stepped and sum(not 1 <= score <= 5 for score in given) <= slips:
        return _FIVE_POINTS
    is_wide = any(10 < score <= 100 for score in given)
    return PER_CENT if is_wide and sum(not 0 <= s <= 100 for s in given) <= slips else None


def check_not_pooled(rows: Sequence[Judgment], name: str) -> None:
    """Refuse rows that quote different outputs for one system and segment.

    Where the systems are named, a few may differ: tools let a rater's keys slip into the text.
    """
    outputs: dict[tuple[str, Segment], list[str]] = defaultdict(list)
    for row in rows:
        if row.target and not row.control:
            outputs[row.system, row.segment].append(row.target)
    repeated = {key: set(texts) for key, texts in outputs.items() if len(texts) > 1}
    differing = [
        key for key, own in repeated.items() if len(own) > 1 and len({*map(letters_of, own)}) > 1
    ]
    if not differing:
        return
    system, segment = differing[0]
    cause = f"{name}: segment {segment!s:.60} has different outputs for one system"
    if system == UNNAMED_SYSTEM or 2 * len(differing) > len(repeated):
        raise InputError(
            f"{cause}. If a column tells them apart, name it with --system-name-column, or with "
            "--document-column if each document counts its own segments."
        )
    warn(f"{cause}, {system}. Check that all were judged on the same text.")


def warn_of_unread_names(table: TextTable, segments: Sequence[Segment]) -> bool:
    """Warn of a column that is not read, though each of its few values comes with most segments."""
    read = [own for role in ("system-name", "rater", "criterion") if (own := table.column(role))]
    for title, cells in zip(table.header or (), table.columns, strict=True):
        is_free = not has_role(title, *SCHEMA) or has_role(title, *_MAY_HOLD_NAMES)
        if not is_free or cells in read or not _crosses(cells, segments):
            continue
        if len({*zip(cells, segments, *read, strict=True)}) >= 1.5 * len(
            {*zip(segments, *read, strict=True)}
        ):
            warn(
                f"{table.name}: the column {title!r} is not read, so the rows of "
                f"{join_names(dict.fromkeys(cells), most=4)} count together. If it names systems, "
                "give it with --system-name-column; if raters, call it rater."
            )
            return True
    return False


def _crosses(cells: Sequence[str], segments: Sequence[Segment]) -> bool:
    names = set(cells)
    if not 1 < len(names) <= _MOST_NAMES or "" in names or holds_numbers(list(names)):
        return False
    covered = defaultdict(set)
    for name, segment in zip(cells, segments, strict=True):
        covered[name].add(segment)
    return min(map(len, covered.values())) >= max(0.8 * len(set(segments)), 2)
