"""The usual titles of the columns in a table of judgments, and what stands in for absent ones."""

from collections.abc import Sequence
from pathlib import Path

from mtgauge.human.formats.sheet import PER_CENT, Reading, Sheet
from mtgauge.io.language_pairs import LANGUAGE_TITLES, PAIR_TITLES
from mtgauge.io.table import plain_title
from mtgauge.judgments import CRITERIA, Scale

SYSTEM = """system sys systemid sysid systemname engine enginename model modelname mtsystem mtengine
provider"""
SEGMENT = """segment globalsegid segid segmentid seg sid docsegid sentenceid sentid sentence itemid
item stringid unitid tuid line id key index"""
RATER = """rater raterid annotator annotatorid judge judgeid evaluator reviewer editor workerid user
linguist ratername annotatorname evaluatorname reviewername"""
DOCUMENT = "document doc documentid docname"
DOMAIN = "domain"
CRITERION = "criterion"
SCORE = "score rating quality overallquality mqmavgscore"
RANK = "rank ranking"
SOURCE = "source src original sourcetext"
TARGET = "target mt translation output hypothesis targettext"
POST_EDIT = "postedit postedited pe"
SECONDS = "seconds time duration"
SEVERITY = "severity errorseverity"
CATEGORY = "category errorcategory errortype issuetype maincategory errorclass"
SUBCATEGORY = "subcategory errorsubcategory subtype errorsubtype"
OTHERS = "screen control errors sameoutput comment timestamp date docid"

KNOWN = frozenset(
    " ".join(
        [SYSTEM, SEGMENT, RATER, DOCUMENT, DOMAIN, CRITERION, SCORE, RANK, SOURCE, TARGET,
         POST_EDIT, SECONDS, LANGUAGE_TITLES, PAIR_TITLES, SEVERITY, CATEGORY, SUBCATEGORY, OTHERS,
         *CRITERIA, "system1id system2id username itemtype"]
    ).split()
)  # fmt: skip

UNNAMED_SYSTEM = "system"
_FIVE_POINTS: Scale = (1, 5)


def is_known_title(title: str) -> bool:
    return plain_title(title) in KNOWN


def systems(sheet: Sheet) -> Sequence[str]:
    return sheet.required(SYSTEM) if sheet.column(SYSTEM) else [UNNAMED_SYSTEM] * len(sheet)


def raters(sheet: Sheet, reading: Reading) -> Sequence[str]:
    """A table that names no raters is one rater's, who is named after the file."""
    if sheet.column(RATER):
        return sheet.required(RATER)
    stem = Path(sheet.name).stem
    has_namesake = sum(Path(file).stem == stem for file in reading.files) > 1
    return [sheet.name if has_namesake else stem] * len(sheet)


def documents(sheet: Sheet) -> Sequence[str]:
    """Beside `doc`, Google's `doc_id` counts segments.

    A `file` may as well be a system's or a rater's. It counts where nothing else tells rows apart.
    """
    if named := sheet.column(DOCUMENT) or sheet.column("docid"):
        return named
    if files := sheet.column("file filename"):
        keys = list(zip(*map(sheet.optional, (SYSTEM, SEGMENT, RATER, CRITERION)), strict=True))
        if len({*zip(files, keys, strict=True)}) > len(set(keys)):
            return files
    return [""] * len(sheet)


def likely_scale(scores: Sequence[float | None]) -> Scale | None:
    """1 to 5 or 0 to 100, if all scores fit it but a few, which are then taken for slips."""
    given = [score for score in scores if score is not None]
    slips = max(len(given) // 10, len(given) >= 3)
    is_stepped = sum(not (2 * score).is_integer() for score in given) <= slips
    if given and is_stepped and sum(not 1 <= score <= 5 for score in given) <= slips:
        return _FIVE_POINTS
    is_wide = any(10 < score <= 100 for score in given)
    return PER_CENT if is_wide and sum(not 0 <= s <= 100 for s in given) <= slips else None
