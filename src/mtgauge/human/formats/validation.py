"""Signs that a table of judgments means something else than its titles say."""

from collections import defaultdict
from collections.abc import Sequence
from unicodedata import normalize

from mtgauge.feedback import warn
from mtgauge.human.formats import columns
from mtgauge.human.formats.sheet import Sheet, whole_number
from mtgauge.io.table import SUMMARIES, is_text, plain_title
from mtgauge.judgments import Judgments, Segment
from mtgauge.phrases import join_names

_MOST_NAMES = 50
_MAY_HOLD_NAMES = {*columns.SYSTEM.split(), *columns.RATER.split(), *columns.TARGET.split()}


def without_summaries(sheet: Sheet) -> Sheet:
    """Rows such as "Average" among numbered segments, and a last row for the system "Total"."""
    segments, systems = sheet.optional(columns.SEGMENT), sheet.optional(columns.SYSTEM)
    words = {cell for cell in set(segments) if cell and whole_number(cell) is None}
    are_summaries = all(map(_is_summary, words))
    rows = {row for row, cell in enumerate(segments) if cell in words} if are_summaries else set()
    if _is_summary(systems[-1]) and systems.count(systems[-1]) == 1:
        rows.add(len(sheet) - 1)
    if not 0 < len(rows) < len(sheet):
        return sheet
    warn(f"{sheet.place(min(rows))}: this row sums up others. It is left out, like any such row.")
    return sheet.only([row for row in range(len(sheet)) if row not in rows])


def _is_summary(cell: str) -> bool:
    return cell.lower().rstrip(":") in SUMMARIES


def warn_of_pooling(sheet: Sheet, segments: Sequence[Segment]) -> bool:
    """Of a column that is not read, though each of its few values comes with most segments."""
    roles = (columns.SYSTEM, columns.RATER, columns.CRITERION)
    read = [column for titles in roles if (column := sheet.column(titles))]
    for title, cells in zip(sheet.table.header or (), sheet.table.columns, strict=True):
        is_free = not columns.is_known_title(title) or plain_title(title) in _MAY_HOLD_NAMES
        if not is_free or cells in read or not _crosses(cells, segments):
            continue
        if len({*zip(cells, segments, *read, strict=True)}) >= 1.5 * len(
            {*zip(segments, *read, strict=True)}
        ):
            warn(
                f"{sheet.name}: the column {title!r} is not read, so the rows of "
                f"{join_names(dict.fromkeys(cells), most=4)} count together. If it names systems, "
                "raters or documents, make it the one column system, rater or document."
            )
            return True
    return False


def _crosses(cells: Sequence[str], segments: Sequence[Segment]) -> bool:
    names = set(cells)
    if not 1 < len(names) <= _MOST_NAMES or "" in names or not is_text(list(names)):
        return False
    covered = defaultdict(set)
    for name, segment in zip(cells, segments, strict=True):
        covered[name].add(segment)
    return min(map(len, covered.values())) >= max(0.8 * len(set(segments)), 2)


def warn_of_spellings(judgments: Judgments, name: str) -> None:
    """Names that were typed by hand differ in letter case, spacing or the form of a letter."""
    for role in ("system", "rater"):
        spellings = defaultdict(list)
        for typed in dict.fromkeys(getattr(row, role) for row in judgments):
            plain = "".join(normalize("NFKC", typed).casefold().split()).rstrip(".")
            spellings[plain].append(repr(typed))
        for alike in (alike for alike in spellings.values() if len(alike) > 1):
            warn(
                f"{name}: {join_names(alike)} count as different {role}s. If not, spell them alike."
            )
