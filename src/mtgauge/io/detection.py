"""Telling a file's format from its first bytes and its name. Every file passes here: be quick."""

import re
from pathlib import Path
from typing import BinaryIO, Literal, TypeAlias

Kind: TypeAlias = Literal["text", "delimited", "workbook", "parquet", "json", "xml", "sgml", "po"]

_EXTENSIONS: dict[str, Kind] = {
    **dict.fromkeys([".csv", ".tsv", ".tab"], "delimited"),
    # Programs that "export to Excel" often write tab-separated text under such a name.
    **dict.fromkeys([".xls", ".xlsx"], "delimited"),
    **dict.fromkeys([".json", ".jsonl", ".ndjson"], "json"),
    **dict.fromkeys([".xml", ".tmx", ".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff"], "xml"),
    **dict.fromkeys([".sgm", ".sgml"], "sgml"),
    **dict.fromkeys([".po", ".pot"], "po"),
    ".parquet": "parquet",
}
_PROLOG = rb"(?is)(?:\s|<\?.*?\?>|<!--.*?-->|<!doctype[^>]*>)*+"
_BEGINNING = 1 << 14


def extension(path: str) -> str:
    return Path(path.lower().removesuffix(".gz")).suffix


def detect(stream: BinaryIO, path: str) -> Kind:
    """Content that is unmistakable decides, and else the extension. Tabs and commas never do."""
    beginning = stream.read(_BEGINNING)
    stream.seek(0)
    if beginning.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return "workbook"
    if beginning.startswith(b"PAR1\x15"):
        return "parquet"
    # All that is looked for is ASCII, which UTF-16 and UTF-32 only pad with NULs.
    ascii_text = beginning.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe").lstrip()
    return _by_content(ascii_text) or _EXTENSIONS.get(extension(path), "text")


def _by_content(text: bytes) -> Kind | None:
    if text.startswith(b"<"):
        if re.match(_PROLOG + rb"<(mteval|srcset|refset|tstset)[\s>]", text):
            return "sgml"
        if re.match(_PROLOG + rb"<(!doctype )?(\w+:)?(xliff|tmx|dataset)[\s>]", text):
            return "xml"
    elif text.startswith((b"{", b"[")):
        if re.match(rb'(\[\s*)?\{\s*"[^"\n]*"\s*:|\[\s*"[^\n]*",\s*"', text):
            return "json"
    elif text.startswith((b"#", b"msg")) and re.match(rb'(#.*\n|\s)*+msg(id|ctxt)\s+"', text):
        return "po"
    return None
