"""Language codes as people write them."""

import re
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from mtgauge.exceptions import InputError

ALL_LANGUAGES = "mul"  # ISO's code for several. With -l, it takes a table's rows together.

_TAG = re.compile(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8})*")

# Written Cantonese and Literary Chinese are tokenised as Chinese. "cn" and "jp" are countries.
_ALIASES = {"yue": "zh", "lzh": "zh", "cn": "zh", "jp": "ja"}


class LanguagePair(NamedTuple):
    source: str | None
    target: str


def parse_language(text: str) -> LanguagePair:
    """Read `de-en`, `en:fr-CA`, `en-zh_CN`, `eng_Latn-zho_Hans`, or a target alone (`pt-BR`)."""
    return _parse_language(str(text))


@lru_cache(maxsize=1024)
def _parse_language(text: str) -> LanguagePair:
    tags = text.split(":") if ":" in text else _split_at_hyphens(text)
    if len(tags) > 2 or not all(_TAG.fullmatch(tag) for tag in tags):
        raise InputError(
            f"Cannot read the language {text!r}. Give the codes of the source and the target, "
            "such as de-en, or en:fr-CA where a code has a region."
        )
    return LanguagePair(tags[0] if len(tags) == 2 else None, tags[-1])


@lru_cache(maxsize=1024)
def base_language(tag: str) -> str:
    """Drop a tag's script and region: `zh-Hant`, `ZH_cn` and `zho_Hans` all give `zh`."""
    code = re.split(r"[-_]", tag)[0].lower()
    return _ALIASES.get(code) or short_code(code)


@cache
def short_code(code: str) -> str:
    """Turn a code of three letters into that of two, if its language has one."""
    if len(code) != 3 or not (code.isascii() and code.isalpha()):
        return code
    from langcodes import standardize_tag

    short = standardize_tag(code, macro=code == "cmn")
    return short if len(short) == 2 else code


@cache
def language_names() -> dict[str, str]:
    """Give the English name of each of about 160 languages, by its code."""
    lines = Path(__file__).with_name("language_names.txt").read_text(encoding="utf-8").splitlines()
    return dict(line.split() for line in lines if not line.startswith("#"))


def _split_at_hyphens(text: str) -> list[str]:
    tags: list[str] = []
    for part in text.split("-"):
        is_region = re.fullmatch(r"[A-Z]{2}|\d{3}", part) and not text.isupper()
        is_script = re.fullmatch(r"[A-Za-z]{4}", part)
        if tags and (is_region or is_script or f"{tags[-1]}-{part}".lower() in ("zh-tw", "zh-cn")):
            tags[-1] += f"-{part}"
        else:
            tags.append(part)
    return tags
