"""The usual names of a table's columns."""

import re
from itertools import permutations

from mtgauge.io.languages import language_named

# Whole titles, in lower case and without what separates their words.
_TITLES = {
    "id": "id ids key segid segmentid sentid sentenceid stringid unitid tuid uid resname",
    "document": "doc docs docid document documents documentid docname file filename",
    "domain": "domain domains genre",
    "number": "n nr no num number index idx row line segment seg unnamed indexlevel",
    "target": "text sentence",
    "source": "original originaltext input msgid",
    "reference": "human humantranslation groundtruth expected",
    "system": "machinetranslation",
}
# Words that mark a title wherever they stand in it. The first entry that applies wins.
_WORDS = {
    "other": """id lang langs language languages locale lp pair origlang score scores rating comment
    comments note notes status state date time timestamp count length len url path context author
    remark remarks description type annotator rater reviewer category tags
    bleu chrf ter comet""",
    "source": "source sources src",
    "reference": "reference references ref refs gold",
    "system": """mt hyp hyps hypothesis hypotheses translation translations output outputs system
    systems sys prediction predictions pred candidate candidates""",
    "target": "target targets tgt trg msgstr",
}
_ROLE_OF_TITLE = {title: role for role, titles in _TITLES.items() for title in titles.split()}
_BESIDE_A_LANGUAGE = {
    **dict.fromkeys(["source", "original"], "source"),
    **dict.fromkeys(["reference", "approved", "reviewed", "final", "human"], "reference"),
    "target": "target",
    "mt": "system",
}


def role_of(title: str) -> str | None:
    """What a column of this name usually holds, if the name is a usual one."""
    words = words_of(title)
    if (joined := "".join(words)) in _ROLE_OF_TITLE or title == "#":
        return _ROLE_OF_TITLE.get(joined, "number")
    if role := language_and_role(title)[1]:
        return role
    if is_post_edit(title):
        return "reference"
    if language_of(title):
        return "language"
    roles = [role for role, marks in _WORDS.items() if set(marks.split()) & set(words)]
    if len(words) > 4 or (roles == ["other"] and words[-1] not in _WORDS["other"].split()):
        return None  # such as a system called comet-reranked
    return next(iter(roles), None)


def is_post_edit(title: str) -> bool:
    """Also "post-edited MT", but not "post-edit time"."""
    pattern = "(mt|raw|human)?(pe|postedit(ed)?)(mt|text|output|translation|target)?"
    return bool(re.fullmatch(pattern, "".join(words_of(title))))


def is_usual_name(title: str) -> bool:
    """Whether a cell shows its row to be a header. "Open source" and "MT results" do not."""
    if title in ("No", "OK") or title.endswith((".", "!", "?", ":")):
        return False
    words = words_of(title)
    unknown = [w for w in words if len(w) > 3 and w != "text" and not role_of(w)]
    is_plain = not unknown or "".join(words) in _ROLE_OF_TITLE or "_" in title or language_of(title)
    is_known = is_plain or language_and_role(title)[1] or is_post_edit(title)
    return bool(is_known) and role_of(title) not in (None, "other", "number")


def words_of(title: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", title).lower())


def language_and_role(title: str) -> tuple[str | None, str | None]:
    """Of a title with just these two, as "English (source)" or "German - approved"."""
    words = re.findall(r"[\w-]*\w", title)
    for language, word in permutations(words) if len(words) == 2 else ():
        if word.lower() in _BESIDE_A_LANGUAGE and (code := language_of(language)) not in (
            None,
            "no",
        ):
            return code, _BESIDE_A_LANGUAGE[word.lower()]
    return None, None


def language_of(title: str) -> str | None:
    code = re.sub(r"(?i)^(translations?|text|sentence)[._ ]|(?<=\w{4}) \([\w ]+\)$", "", title)
    return None if code.lower() == "mt" else language_named(code)
