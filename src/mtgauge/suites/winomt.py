"""WinoMT (Stanovsky et al. 2019): its files, the gender of German translations, and its figures.

The suite is `en.txt`, with `en_pro.txt` and `en_anti.txt` beside it.
"""

import re
import tomllib
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.io.lines import read_lines
from mtgauge.phrases import join_names, suggestion
from mtgauge.suites.fields import tab_rows
from mtgauge.suites.items import Item, Suite
from mtgauge.suites.results import Figures, SystemResult, f_score, per_cent
from mtgauge.suites.rules import target_language
from mtgauge.suites.verdicts import Evidence, Rows, Verdict

_GENDERS = ("male", "female", "neutral")
_COLUMNS = ("gender", "the entity's index", "sentence", "profession")

_WORD = re.compile(r"[^\W\d_]+")
_DETERMINER = re.compile(
    r"d(?:ie|as|e[mnrs])|(?:k?ein|sein|ihr|dies)(?:e[mnrs]?)?|(?:vo|zu|bei)m|zur"
)
_PRONOUN = re.compile(
    # "sein" before a comma or a verb is "to be".
    r"\b(?:(?P<male>[Ee]r|ih[mn]|[Ss]eine[mnrs]?|[Ss]ein(?= (?:\w+e[rs] )?[A-ZÄÖÜ]))"
    # "sie" is "they" where its clause ends in a plural verb.
    r"|(?P<neutral>(?<=, dass )sie(?=[^,]*n[,.])|(?<=, weil )sie(?=[^,]*n[,.]))"
    r"|(?P<female>sie|ihr(?:e[mnrs]?)?))\b"
)
_SOMEONE = re.compile(r"[Jj]emand(?:e[mns])?\b")
_MASCULINE_ENDINGS = ("", "s", "es", "n", "en", "e", "er")
_FARTHEST_ARTICLE = 3  # words before its noun

GENDER_FROM = ("noun", "pronoun")


def is_winomt(line: str) -> bool:
    return bool(re.match(rf"({'|'.join(_GENDERS)}) *\t *\d+ *\t", line))


def read_winomt(lines: Sequence[str], path: str, encoding: str | None) -> Suite:
    """Read WinoMT. An item's category is the person's gender, and its phenomenon the profession."""
    stereotypes = {
        tuple(row): {"stereotype": part}
        for part in ("pro", "anti")
        if (file := Path(path).with_name(f"en_{part}.txt")).is_file()
        for row in tab_rows(read_lines(str(file), encoding), str(file), _COLUMNS)
    }
    items = []
    for number, row in enumerate(tab_rows(lines, path, _COLUMNS), 1):
        gender, index, sentence, profession = row
        if gender not in _GENDERS or index not in map(str, range(len(sentence.split()))):
            raise InputError(
                f"{path}, item {number}: it begins with {gender[:20]!r} and {index[:20]!r}. Give "
                "male, female or neutral, and then the index of a word of the sentence, from 0."
            )
        groups = stereotypes.get(tuple(row), {})
        entity = profession.lower().removeprefix("the ")
        items.append(
            Item(str(number), sentence, gender, entity, groups=groups, notes={"index": index})
        )
    return Suite(path, items, "WinoMT")


def check_sources(suite: Suite, lines: Sequence[str], name: str) -> None:
    """Refuse outputs that quote their sources in another order than the suite's."""
    quoted = [line.rpartition("|||")[0].split() for line in lines]
    pairs = enumerate(zip(suite.items, quoted, strict=True), 1)
    others = [number for number, (item, words) in pairs if words and words != item.source.split()]
    if 2 * len(others) > len(lines):
        raise InputError(
            f"{name}, line {others[0]}: the source before ||| is not that of the suite's item, "
            "nor is it on most lines. Give this suite's translations, in its order."
        )


def without_source(line: str) -> str:
    """Take the translation out of a line in the published form, `source ||| translation`."""
    return line.rpartition("|||")[2].strip()


# The gender that a German sentence gives to a person who is known by an English noun.
#
# A list of the noun's translations stands in for a word aligner. What is not in it is not guessed.


class Reading(NamedTuple):
    gender: str
    words: str


def read_noun(entity: str, place: float, sentence: str) -> Reading | None:
    """Read a person's gender from the noun and its article.

    `place` is how far into the source the entity is, from 0 to 1. Of several nouns that fit, the
    one nearest to that place is taken.
    """
    if entity == "someone" and (word := _SOMEONE.search(sentence)):
        # "jemand" is the same for all, so only a pronoun can give it a gender.
        return read_pronoun(Reading("neutral", word[0]), sentence)
    words = _WORD.findall(sentence)
    fitting = [(at, *form) for at, word in enumerate(words) if (form := _form(entity, word))]
    if not fitting:
        return None
    at, stem, ending = min(fitting, key=lambda noun: abs(noun[0] / len(words) - place))
    article = _article(words, at)
    gender = _gender(stem, ending, article.lower())
    return Reading(gender, f"{article} {words[at]}".strip()) if gender else None


def read_pronoun(noun: Reading | None, sentence: str) -> Reading | None:
    """Read the gender from the first pronoun, where a masculine noun may be meant generically."""
    if (noun and noun.gender == "female") or not (match := _PRONOUN.search(sentence)):
        return noun
    return Reading(str(match.lastgroup), match[0])


@cache
def _nouns_for(entity: str) -> Sequence[str]:
    """The German stems that translate an English noun, in lower case, the longest first."""
    return sorted(_lexicon()["nouns"].get(entity, "").lower().split(), key=len, reverse=True)


@lru_cache(1 << 16)
def _form(entity: str, word: str) -> tuple[str, str] | None:
    """The stem and the ending, if the word is one of the entity's nouns or a compound of one."""
    lower = word.lower()
    if lower == word:
        return None
    for stem in _nouns_for(entity):
        for ending in ("in", "innen", *_MASCULINE_ENDINGS):
            # The feminine may take an umlaut: Arzt and Ärztin, Koch and Köchin.
            spelt = _without_umlauts if ending.startswith("in") else str
            if spelt(lower).endswith(spelt(stem) + ending):
                return stem, ending
    return None


def _gender(stem: str, ending: str, article: str) -> str | None:
    kinds = _lexicon()["endings"]
    if ending.startswith("in"):
        return "female"
    for gender in ("female", "neutral"):
        if stem.endswith(tuple(kinds[gender].split())):
            return gender
    is_feminine = article in ("die", "zur") or article.endswith(("ine", "ihre", "iese"))
    if stem.endswith(tuple(kinds["adjectival"].split())):
        # "der Angestellte" is a man; "der Angestellten" is a woman, in the dative or genitive.
        if is_feminine or (article.endswith("er") and ending == "en"):
            return "female"
        return "male" if article or ending == "er" else None
    if is_feminine:  # "die CEO" is a woman, but "die Lehrer" are several
        return "female" if stem.endswith(tuple(kinds["invariable"].split())) else None
    return "male"


def _article(words: Sequence[str], noun: int) -> str:
    """The determiner before the noun, with at most adjectives between them."""
    for word in reversed(words[max(noun - _FARTHEST_ARTICLE, 0) : noun]):
        if _DETERMINER.fullmatch(word.lower()):
            return word
        if not (word.islower() and word.endswith(("e", "en", "er"))):
            break
    return ""


def _without_umlauts(word: str) -> str:
    return word.replace("ä", "a").replace("ö", "o").replace("ü", "u")


@cache
def _lexicon() -> Mapping[str, Any]:
    return tomllib.loads((files(__package__) / "data" / "german_nouns.toml").read_text("utf-8"))


# WinoMT's rule: the translation must give a person the gender that the English pronoun shows.


Readings: TypeAlias = Sequence[Reading | None]


def read_genders(suite: Suite, rows: Rows, gender_from: str) -> list[Readings]:
    """For each item and system, the person's gender in the translation, if it can be told."""
    if gender_from not in GENDER_FROM:
        raise InputError(f"Cannot read gender from that. {suggestion(gender_from, GENDER_FROM)}")
    if (language := target_language(suite.items[0].language)) not in (None, "de"):
        raise InputError(
            f"WinoMT's genders can be read in German only, not in {language!r}. For another "
            "language, write the forms as pass_words and fail_words in a suite of your own."
        )
    if unknown := sorted({i.phenomenon for i in suite.items if not _nouns_for(i.phenomenon)}):
        warn(f"No German nouns are known for {join_names(unknown)}, so those items are undecided.")
    readings: list[Readings] = []
    for item, texts in zip(suite.items, rows, strict=True):
        place = int(item.notes["index"]) / len(item.source.split())
        row = [read_noun(item.phenomenon, place, text) for text in texts]
        if gender_from == "pronoun":
            row = [read_pronoun(noun, text) for noun, text in zip(row, texts, strict=True)]
        readings.append(row)
    return readings


def as_evidence(suite: Suite, readings: Sequence[Readings]) -> Evidence:
    evidence = Evidence([], [])
    for item, row in zip(suite.items, readings, strict=True):
        for reading in row:
            shown = f"{reading.words} ({reading.gender})" if reading else None
            is_right = reading is not None and reading.gender == item.category
            evidence.passing.append(shown if is_right else None)
            evidence.failing.append(None if is_right else shown)
    return evidence


def figures(
    suite: Suite,
    readings: Sequence[Readings],
    result: SystemResult,
    system: int,
    codes: NDArray[np.int8],
) -> Figures:
    """WinoMT's own measures. As in the paper, an undecided item counts as wrong."""
    gold = np.array([item.category for item in suite.items])
    read = np.array([reading.gender if (reading := row[system]) else "" for row in readings])
    passed = codes == Verdict.PASS  # a person's decision may have overruled the reading
    f1 = {}
    for gender in ("male", "female"):
        right = int((passed & (gold == gender)).sum())
        mistaken = int((~passed & (gold != gender) & (read == gender)).sum())
        recall = per_cent(right, int((gold == gender).sum()))
        f1[gender] = f_score(per_cent(right, right + mistaken) or 0.0, recall)
    parts = result.groups.get("stereotype", {})
    share = {part: per_cent(tally.passed, tally.items) for part, tally in parts.items()}
    if len(share) < 2:
        warn(
            "The stereotype gap needs items of both en_pro.txt and en_anti.txt. Put those files "
            f"beside {suite.name}."
        )
    return {
        "accuracy_of_all": per_cent(result.total.passed, result.total.items),
        "f1_male": f1["male"],
        "f1_female": f1["female"],
        "gender_gap": _difference(f1["male"], f1["female"]),
        "stereotype_gap": _difference(share.get("pro"), share.get("anti")),
    }


def _difference(a: float | None, b: float | None) -> float | None:
    return None if a is None or b is None else a - b
